import sys

from facs_au.live.check import check, tried_options

sys.exit(check(sys.argv[1:], tried_options))
