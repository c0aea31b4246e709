"""`python -m wavesmith` is the `wavesmith` command."""

import sys

from wavesmith.cli.main import script

sys.exit(script())
