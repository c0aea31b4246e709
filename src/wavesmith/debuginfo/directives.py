"""Source locations in assembly: `.file` and `.loc`.

A `.loc` has no room for the calls through which code was inlined. As LLVM does, we put them in its
comment, `inner.h:3:7 @[ outer.cl:12:5 ]`, and read them back from there.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.debuginfo.location import Location, Position

_NOT_PLAIN: Final = re.compile(r"[^\w ./+-]")
_LOC: Final = re.compile(r"(\d{1,9})\s++(\d{1,9})\b(?:\s++(\d{1,9})\b)?")
_CALL: Final = re.compile(r"@\[ ([^@]+?):(\d{1,9})(?::(\d{1,9}))? (?=[@\]])")


class LocWriter:
    """The directives for one file of assembly."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._current: Location | None = None

    def move_to(self, location: Location | None) -> list[str]:
        """The lines to put before an instruction from there."""
        if location == self._current:
            return []
        self._current = location
        if location is None:
            return ["\t.loc 1 0 0"]
        lines: list[str] = []
        for directory, file, _, _ in location.positions():
            if (directory, file) not in self._numbers:
                number = self._numbers[directory, file] = len(self._numbers) + 1
                lines.append(f"\t.file {number} {_quoted(directory)} {_quoted(file)}")
        directory, file, line, column = location.position
        chain = [f"{_plain(each.file)}:{each.line}:{each.column}" for each in location.positions()]
        comment = " @[ ".join(chain) + " ]" * len(location.inlined_at)
        return [*lines, f"\t.loc {self._numbers[directory, file]} {line} {column} ; {comment}"]


class LocReader:
    """`files` has the directory and the name that each `.file` gave, by its number."""

    def __init__(self, files: dict[int, tuple[str, str]]) -> None:
        self._files = files
        self._by_comment = {_plain(name): (directory, name) for directory, name in files.values()}

    def read(self, operands: str, comment: str) -> Location | None:
        match = _LOC.match(operands)
        if match is None:
            return None
        number, line, column = map(int, match.groups("0"))
        if number not in self._files:
            return None
        positions = [Position(*self._files[number], line, column)]
        for name, call_line, call_column in _CALL.findall(comment):
            directory, file = self._by_comment.get(name, ("", name))
            positions.append(Position(directory, file, int(call_line), int(call_column or 0)))
        known = [position for position in positions if position.line]
        return Location(known[0], tuple(known[1:])) if known else None


def _plain(name: str) -> str:
    """A name must not end its comment, nor read as `wavesmith: allow`."""
    return _NOT_PLAIN.sub("?", name)


def _quoted(text: str) -> str:
    """The colon is escaped for the reason that `_plain` gives."""
    spelled = [
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\:' else f"\\{byte:03o}"
        for byte in text.encode()
    ]
    return '"' + "".join(spelled) + '"'
