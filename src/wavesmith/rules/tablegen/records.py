"""Run llvm-tblgen on a file, with LLVM's own `.td` files in reach."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wavesmith.errors import InputError, Unsupported
from wavesmith.files import read_text

TARGET_TD, COMBINE_TD = "llvm/Target/Target.td", "llvm/Target/GlobalISel/Combine.td"
_NAMES = ("llvm-tblgen-22", "llvm-tblgen")


def find_tablegen() -> tuple[str, list[str]]:
    """The program, and the include folder of its installation if it has one."""
    wanted = os.environ.get("LLVM_TBLGEN")
    program = next(filter(None, map(shutil.which, [wanted] if wanted else _NAMES)), None)
    if program is None:
        raise Unsupported("a .td file needs llvm-tblgen: put it on PATH, or name it in LLVM_TBLGEN")
    prefix = Path(program).resolve().parents[1]
    # The second is where it lies beside a build folder in LLVM's own tree.
    folders = [prefix / "include", prefix.parent / "llvm/include"]
    return program, [str(folder) for folder in folders if (folder / COMBINE_TD).exists()][:1]


def dump_records(path: str, include_dirs: Sequence[str] = ()) -> dict[str, Any]:
    """A file that does not stand alone is tried again after LLVM's includes."""
    text = read_text(path)
    program, found = find_tablegen()
    folders = [*include_dirs, os.path.dirname(path) or ".", *found]
    command = [program, "--dump-json", *(f"-I{folder}" for folder in folders)]
    lacking = [name for name in (TARGET_TD, COMBINE_TD) if name not in text]
    if "class GICombineRule" in text:
        lacking = [name for name in lacking if name != COMBINE_TD]
    for includes in [[], lacking] if lacking else [[]]:
        # On the first line, so that the others keep their numbers.
        source = "".join(f'include "{name}" ' for name in includes) + text
        done = subprocess.run(command, input=source.encode(), capture_output=True)
        if done.returncode == 0:
            records: dict[str, Any] = json.loads(done.stdout)
            return records
    complaint = done.stderr.decode(errors="replace").replace("<stdin>", path).strip()
    hint = "" if found or include_dirs else "; name LLVM's include folder with -I"
    first = next((line for line in complaint.splitlines() if "error" in line), complaint)
    first = re.sub(r":\d+: error:", ":", first)  # the includes shift the first line's columns
    raise InputError(f"llvm-tblgen failed: {first}{hint}")
