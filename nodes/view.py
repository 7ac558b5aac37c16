import sys

from facs_au.ros.viewer import main

sys.exit(main())
