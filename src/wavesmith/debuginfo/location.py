"""A place in a source file, and a table of them by address."""

from __future__ import annotations

import os
from bisect import bisect_right
from typing import NamedTuple


class Position(NamedTuple):
    """`file` is as the front end spelled it, relative to `directory`. Column 0 is unknown."""

    directory: str
    file: str
    line: int
    column: int

    @property
    def path(self) -> str:
        return os.path.join(self.directory, self.file)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")


class Location(NamedTuple):
    """Where code was written, and the calls through which it was inlined, innermost first."""

    position: Position
    inlined_at: tuple[Position, ...] = ()

    def positions(self) -> list[Position]:
        return [self.position, *self.inlined_at]

    def __str__(self) -> str:
        return ", inlined at ".join(map(str, self.positions()))

    def to_json(self) -> dict[str, object]:
        return self.position._asdict() | {"inlined_at": [at._asdict() for at in self.inlined_at]}


class LineTable:
    """Each row holds from its address to the next row's. Of rows at one address, the last holds."""

    def __init__(self, rows: list[tuple[int, Location | None]]) -> None:
        self._rows = sorted(rows, key=_address)

    def at(self, address: int) -> Location | None:
        after = bisect_right(self._rows, address, key=_address)
        return self._rows[after - 1][1] if after else None


def _address(row: tuple[int, Location | None]) -> int:
    return row[0]
