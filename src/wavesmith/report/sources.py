"""The source files that debug information names, and the places in them.

A code object may come from anyone and a report may go to anyone, so only files that are named like
source code are read into it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from wavesmith.debuginfo.location import Location, Position

MAX_SOURCE_BYTES = 4 << 20
_SUFFIXES = frozenset(".c .cc .cl .cpp .cu .cuh .cxx .h .hh .hip .hpp .inc .inl .py".split())


@dataclass
class SourceFile:
    name: str
    path: str
    lines: list[str]  # none if the file was not found


class Sources:
    """`places[n]` has the file's number and the line, for the code and then for each inlined call.

    Place 0 is nowhere.
    """

    def __init__(self, folders: list[Path]) -> None:
        self._folders = folders
        self.files: list[SourceFile] = []
        self.places: list[list[tuple[int, int]]] = [[]]
        self._file_numbers: dict[str, int] = {}
        self._place_numbers: dict[Location | None, int] = {None: 0}

    def number(self, location: Location | None) -> int:
        if location is not None and location not in self._place_numbers:
            self._place_numbers[location] = len(self.places)
            self.places.append([(self._file(each), each.line) for each in location.positions()])
        return self._place_numbers[location]

    def _file(self, position: Position) -> int:
        if position.path not in self._file_numbers:
            self._file_numbers[position.path] = len(self.files)
            name = Path(position.file).name
            self.files.append(SourceFile(name, position.path, self._read(position)))
        return self._file_numbers[position.path]

    def _read(self, position: Position) -> list[str]:
        names = (position.file, Path(position.file).name)
        elsewhere = [folder / name for folder in self._folders for name in names]
        for candidate in (Path(position.path), *elsewhere):
            try:
                path = candidate.resolve()
                if path.suffix.lower() in _SUFFIXES and path.is_file():
                    if path.stat().st_size <= MAX_SOURCE_BYTES:
                        return split_lines(path.read_text("utf-8-sig", "replace"))
            except (OSError, ValueError, RuntimeError):  # no name that a file can have, or a loop
                continue
        return []


def place_name(place: list[tuple[int, int]], files: list[SourceFile]) -> str:
    """The innermost line that we can show, which is the user's and not a library's."""
    shown = [(file, line) for file, line in place if files[file].lines] or place
    return f"{files[shown[0][0]].name}:{shown[0][1]}" if shown else ""


def split_lines(text: str) -> list[str]:
    """As compilers count them: `str.splitlines` would also break at a form feed."""
    return re.split(r"\r\n|\r|\n", text) if text else []
