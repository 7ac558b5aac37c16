import sys

from facs_au.cli import main

sys.exit(main())
