import sys

from facs_au.ros.replay_eval import check

sys.exit(check(sys.argv[1:]))
