"""`python -m bench.mir_referee`."""

import sys

from bench.mir_referee import main

if __name__ == "__main__":
    sys.exit(main())
