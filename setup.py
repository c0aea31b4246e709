"""Compile the hot modules with mypyc. Without a C compiler, or when editable, stay pure Python."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import setup

PACKAGE = Path("src/wavesmith")
COMPILED = """ir isa reader combine lower flow uniformity memory select schedule regalloc finish
    waits hazards pipeline assembler codeobject checker rules/runtime.py""".split()
# Their classes are extended or changed by interpreted code, or they spend their time in libraries.
INTERPRETED = (
    """codeobject/reader.py checker/inputs.py checker/report.py checker/allow.py""".split()
)


def has_c_compiler() -> bool:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text("#include <Python.h>\n")
        command = [*compiler.split(), "-I", sysconfig.get_path("include"), "-c", "probe.c"]
        try:
            return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
        except OSError:
            return False


def extensions() -> list:
    building = any(command.startswith(("bdist", "build")) for command in sys.argv[1:])
    if not building or os.environ.get("WAVESMITH_PURE") == "1" or not has_c_compiler():
        return []
    from mypyc.build import mypycify

    paths = [PACKAGE / name for name in COMPILED]
    files = [file for path in paths for file in ([path] if path.is_file() else path.glob("*.py"))]
    skipped = {PACKAGE / name for name in INTERPRETED}
    chosen = sorted(str(f) for f in files if f not in skipped and f.name != "__init__.py")
    options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    return mypycify(
        [*options, *chosen], opt_level="2", debug_level="0", multi_file=True, group_name="wavesmith"
    )


setup(ext_modules=extensions(), options={"build_ext": {"parallel": True}})
