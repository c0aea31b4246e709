"""Read the output of `llvm-tblgen --print-records`, which needs far less memory than JSON."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

# Selection patterns are most of the text and say nothing about encodings.
_SKIPPED_CLASSES = {"Pattern", "Intrinsic", "SDPatternOperator", "PatFrags", "GICombineRule"}
_SKIPPED_FIELDS = {"Pattern", "TSFlags"}
_FIELD = re.compile(r"  (?:field )?\S+ (\w+) = (.*);$")


class Record:
    """A `def`, with its fields as text. Bits that are 0 are left out."""

    def __init__(self, name: str, classes: list[str]) -> None:
        self.name = name
        self.classes = frozenset(classes)
        self.fields: dict[str, str] = {}

    def flag(self, field: str) -> bool:
        return self.fields.get(field) == "1"

    def text(self, field: str) -> str:
        return self.fields.get(field, "").strip('"')

    def items(self, field: str) -> list[str]:
        """The elements of a list, or the bits of a bit string from the highest down."""
        return _split_commas(self.fields.get(field, "[]")[1:-1].strip())

    def operands(self, field: str) -> list[tuple[str, str]]:
        """The (name, type) pairs of an operand list."""
        return [(name, kind) for kind, name in re.findall(r"(\w+):\$(\w+)", self.fields[field])]


def _split_commas(text: str) -> list[str]:
    """Split at the commas that are outside parentheses."""
    items: list[str] = []
    depth = 0
    for piece in text.split(", ") if text else []:
        if depth:
            items[-1] += ", " + piece
        else:
            items.append(piece)
        depth += piece.count("(") - piece.count(")")
    return items


def run_tblgen(llvm: Path, cache: Path) -> None:
    """Write the records of the AMDGPU target under `llvm` to `cache`."""
    includes = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
    folder = llvm / "lib/Target/AMDGPU"
    command = ["llvm-tblgen-22", "--print-records", "-I", folder, "-I", includes]
    subprocess.run([*command, folder / "AMDGPU.td", "-o", cache], check=True)


def read_records(path: Path) -> dict[str, Record]:
    records: dict[str, Record] = {}
    record = None
    with path.open() as lines:
        for line in lines:
            if line.startswith("def "):
                record = Record(line.split()[1], line.partition("//")[2].split())
                if record.classes & _SKIPPED_CLASSES:
                    record = None
                else:
                    records[record.name] = record
            elif record and not line.endswith(" = 0;\n") and (match := _FIELD.match(line)):
                if match[1] not in _SKIPPED_FIELDS:
                    record.fields[match[1]] = match[2]
    return records
