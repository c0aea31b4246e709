"""Note `.file` and `.loc` directives, to make sense of them if anyone asks.

They never make a file unusable: one that we cannot read gives no location.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.source import STRING, string_text
from wavesmith.codeobject.elf import Section
from wavesmith.debuginfo.directives import LocReader
from wavesmith.debuginfo.location import LineTable
from wavesmith.errors import InputError

_FILE: Final = re.compile(rf"(\d{{1,9}})\s++({STRING})(?:\s++({STRING}))?")


class SourceLines:
    def __init__(self) -> None:
        self._files: dict[int, tuple[str, str]] = {}
        self._locs: list[tuple[Section, int, str, str]] = []

    def add_file(self, operands: str) -> None:
        match = _FILE.match(operands)
        if match is None:
            return
        number, first, second = match.groups()
        try:
            directory = string_text(first) if second else ""
            self._files[int(number)] = (directory, string_text(second or first))
        except InputError:
            return

    def add_loc(self, section: Section, operands: str, comment: str) -> None:
        self._locs.append((section, section.size_bytes, operands, comment))

    def table(self) -> LineTable:
        """Requires: the sections have their addresses."""
        reader = LocReader(self._files)
        sections = {section for section, _, _, _ in self._locs}
        return LineTable(
            [(section.address + section.size_bytes, None) for section in sections]
            + [
                (section.address + offset_bytes, reader.read(operands, comment))
                for section, offset_bytes, operands, comment in self._locs
            ]
        )
