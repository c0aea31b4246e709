"""`python -m bench.plugins`."""

import sys

from bench.plugins import main

if __name__ == "__main__":
    sys.exit(main())
