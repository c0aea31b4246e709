"""Write `shipped.py`, the shipped models as plain data: `python -m wavesmith.model.generate`.

A compile cannot afford to import tomllib, let alone to parse with it.
"""

from __future__ import annotations

from pathlib import Path

from wavesmith.isa.target import TARGET_NAMES
from wavesmith.model.reader import read_description, shipped_path
from wavesmith.model.schema import FIGURES, SECTIONS

OUTPUT = Path(__file__).with_name("shipped.py")
_HEADER = '''\
"""Generated from models/*.toml by `python -m wavesmith.model.generate`. Do not edit."""

# fmt: off
# ruff: noqa: E501

from __future__ import annotations

from wavesmith.model.resolve import Description


def shipped_description(name: str) -> Description:'''


def generate() -> str:
    lines = [_HEADER]
    for name in TARGET_NAMES:
        lines += [f"    if name == {name!r}:", "        return {"]
        lines += [f"            {line}" for line in _items(name)]
        lines.append("        }")
    return "\n".join([*lines, "    raise KeyError(name)\n"])


def _items(target: str) -> list[str]:
    lines = []
    for key, value in read_description(shipped_path(target)).items():
        if key not in SECTIONS:
            lines.append(f"{key!r}: {value!r},")
            continue
        lines.append(f"{key!r}: {{")
        for name, entry in value.items():
            if key in FIGURES:
                entry = {field: item for field, item in entry.items() if field != "source"}
            lines.append(f"    {name!r}: {entry!r},")
        lines.append("},")
    return lines


if __name__ == "__main__":
    OUTPUT.write_text(generate())
