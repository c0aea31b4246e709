"""Compile the hot modules with mypyc. Without a C compiler, or when editable, stay pure Python."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("src/wavesmith")
COMPILED = """ir isa reader combine lower optimize flow uniformity memory select schedule regalloc
    finish waits hazards pipeline assembler virtual codeobject checker checker/allocation timing
    model/resolve.py model/costs.py model/load.py model/shipped.py
    advisor/problem.py advisor/replay.py advisor/search.py""".split()
# These hold public classes and functions, which should behave as ordinary Python ones.
INTERPRETED = """timing/report.py codeobject/reader.py
    checker/inputs.py checker/report.py checker/allow.py
    regalloc/plain.py uniformity/plain.py uniformity/report.py pipeline/parallel.py""".split()
FINAL = "from typing import Final"
# GCC's flags to inline across files. Clang, which would do that on one core, refuses the second.
WHOLE_PROGRAM = ["-flto=auto", "-flto-partition=balanced", "-fno-plt", "-O2"]


class BuildInParallel(build_ext):
    """Nearly all the C files belong to one library, which setuptools would compile one by one."""

    def build_extensions(self):
        compile_files = self.compiler.compile

        def compile_each(sources, **options):
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                objects = pool.map(lambda source: compile_files([source], **options), sources)
                return [path for paths in objects for path in paths]

        if self.compiler.compiler_type == "unix":
            self.compiler.compile = compile_each
        super().build_extensions()


def can_build(flags):
    if sys.platform == "win32":
        return False
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text("#include <Python.h>\n")
        command = [*compiler.split(), "-I", sysconfig.get_path("include"), *flags, "probe.c"]
        try:
            return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
        except OSError:
            return False


def without_typing(files):
    """Options that show mypyc each file with `Final` imported for the type checker alone.

    Compiled code never reads that name, and importing `typing` takes a fifth of a small compile.
    """
    options = []
    for file in files:
        shadow = Path("build/shadow", file)
        shadow.parent.mkdir(parents=True, exist_ok=True)
        text = Path(file).read_text("utf-8").replace(f"\n{FINAL}\n", f"\nif False: {FINAL}\n")
        shadow.write_text(text, "utf-8")
        options += ["--shadow-file", file, str(shadow)]
    return options


def extensions():
    building = any(command.startswith(("bdist", "build")) for command in sys.argv[1:])
    if not building or os.environ.get("WAVESMITH_PURE") == "1" or not can_build(["-c"]):
        return []
    from mypyc.build import mypycify

    paths = [PACKAGE / name for name in COMPILED]
    files = [file for path in paths for file in ([path] if path.is_file() else path.glob("*.py"))]
    skipped = {PACKAGE / name for name in INTERPRETED}
    chosen = sorted(str(f) for f in files if f not in skipped)
    options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    options += without_typing(chosen)
    modules = mypycify(
        [*options, *chosen], opt_level="2", debug_level="0", multi_file=True, group_name="wavesmith"
    )
    if can_build(["-shared", "-Werror", *WHOLE_PROGRAM]):
        library = max(modules, key=lambda module: len(module.sources))
        library.extra_compile_args = library.extra_compile_args + WHOLE_PROGRAM
        library.extra_link_args = WHOLE_PROGRAM
    return modules


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildInParallel})
