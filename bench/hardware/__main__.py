"""`python -m bench.hardware`."""

import sys

from bench.hardware import main

if __name__ == "__main__":
    sys.exit(main())
