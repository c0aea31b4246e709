"""Print a digest of what the installed wavesmith makes of many inputs, to compare two builds.

The argument, `compiled` or `pure`, is the build that it must be.
"""

import hashlib
import sys
from pathlib import Path

import wavesmith
from wavesmith.demo.cases import source
from wavesmith.pipeline import driver

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))

from tests.support.random_kernels import FEATURES, generate, make_case  # noqa: E402

build = "pure" if driver.__file__.endswith(".py") else "compiled"
if build != sys.argv[1] or ROOT / "src" in Path(driver.__file__).parents:
    sys.exit(f"{driver.__file__} is not an installed {sys.argv[1]} build")

inputs = [(path, "gfx942") for path in sorted(ROOT.glob("tests/cases/*.ll"))]
inputs += [(path, None) for path in sorted(ROOT.glob("tests/cases/*.s"))]
for target, wave_size in (("gfx942", 64), ("gfx1100", 32)):
    inputs.append((source(), target))
    for seed in range(60):
        inputs.append((make_case(generate(seed, wave_size, set(FEATURES), 40)).text, target))
for number, (text, target) in enumerate(inputs):
    print(number, hashlib.sha256(bytes(wavesmith.compile(text, target))).hexdigest())
