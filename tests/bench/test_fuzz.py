import subprocess
import sys
from pathlib import Path

import pytest

from bench.fuzz.targets import TARGETS

# A reader with a fault that only a changed seed reaches.
PLANTED = """
import sys
from bench import fuzz
fuzz.TARGETS["log"] = fuzz.TARGETS["log"]._replace(seeds=lambda: [b"12"], read=int)
sys.exit(fuzz.main())
"""


@pytest.mark.parametrize("name", ["object", "model", "log", "policy"])
def test_the_seeds_are_accepted(name):
    seeds = TARGETS[name].seeds()
    assert seeds
    for seed in seeds:
        TARGETS[name].read(seed)


@pytest.mark.needs("atheris")
def test_a_planted_fault_is_found_and_kept(tmp_path):
    command = [sys.executable, "-c", PLANTED, "log", "--seconds", "0.1", "--out", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    (kept,) = tmp_path.iterdir()
    assert done.returncode == 1
    with pytest.raises(ValueError):
        int(kept.read_bytes())
