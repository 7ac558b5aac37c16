import sys

from facs_au.ros.check import main

sys.exit(main(sys.argv[1:]))
