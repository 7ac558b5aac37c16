import sys

from facs_au.ros.replay_eval import main

sys.exit(main())
