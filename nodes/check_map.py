import sys

from facs_au.ros.steps.robot import check_map

sys.exit(check_map(sys.argv[1]))
