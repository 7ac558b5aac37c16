import sys

from facs_au.live.check import check
from facs_au.live.replay_eval import tried_job

sys.exit(check(sys.argv[1:], tried_job))
