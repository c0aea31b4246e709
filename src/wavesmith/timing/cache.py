"""A fully associative cache that drops the line used longest ago.

The order of use is a ring of entries, which under mypyc is much quicker than an OrderedDict.
"""

from __future__ import annotations

from typing import Final

ABSENT: Final = -1


class _Entry:
    def __init__(self) -> None:
        self.line = 0
        self.arrival = 0
        self.older: _Entry = self
        self.newer: _Entry = self


class Cache:
    def __init__(self, lines: int) -> None:
        self.capacity = lines
        self.entries: dict[int, _Entry] = {}
        self.ends = _Entry()  # holds no line: the newest is before it, and the oldest after

    def find(self, line: int) -> int:
        """The cycle from which the line is here, which may be still to come, or ABSENT."""
        entry = self.entries.get(line)
        if entry is None:
            return ABSENT
        self._make_newest(entry)
        return entry.arrival

    def fill(self, line: int, arrival: int) -> None:
        """Add a line that is absent."""
        if len(self.entries) < self.capacity:
            entry = _Entry()
        elif self.capacity:
            entry = self.ends.newer
            del self.entries[entry.line]
        else:
            return
        entry.line = line
        entry.arrival = arrival
        self.entries[line] = entry
        self._make_newest(entry)

    def clear(self) -> None:
        self.entries = {}
        self.ends = _Entry()

    def _make_newest(self, entry: _Entry) -> None:
        entry.older.newer = entry.newer
        entry.newer.older = entry.older
        entry.older = self.ends.older
        entry.newer = self.ends
        entry.older.newer = entry
        self.ends.older = entry
