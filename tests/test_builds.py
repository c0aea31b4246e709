"""What the compiled build needs of the source."""

import re
from pathlib import Path

from wavesmith import errors

ROOT = Path(__file__).parents[1]


def test_no_compiled_module_subclasses_our_errors():
    listed = re.search(r'COMPILED = """(.*?)"""', (ROOT / "setup.py").read_text(), re.S).group(1)
    paths = [ROOT / "src" / "wavesmith" / name for name in listed.split()]
    files = [file for path in paths for file in ([path] if path.is_file() else path.glob("*.py"))]
    names = "|".join(name for name, value in vars(errors).items() if isinstance(value, type))
    subclass = re.compile(rf"^class \w+\((?:{names})\)", re.M)
    assert len(files) > 100
    assert [file.name for file in files if subclass.search(file.read_text())] == []
