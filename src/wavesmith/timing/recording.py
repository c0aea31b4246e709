"""What the waves of a launch did, as plain data. `emulator.recorder` makes one."""

from __future__ import annotations

from wavesmith.ir.core import Inst
from wavesmith.isa.target import Target


class Track:
    """One wave's run.

    Each memory instruction of `path` has an entry in `accesses`: the cycles for which it keeps
    the LDS banks, the number of cache lines that it touches, and those lines. The lines of the
    wave's own scratch are negative.
    """

    def __init__(self) -> None:
        self.path: list[int] = []  # indices into `Recording.insts`
        self.accesses: list[int] = []


class Recording:
    def __init__(self, kernel: str, target: Target, waves_per_simd: int, most_groups: int) -> None:
        self.kernel = kernel
        self.target = target
        self.waves_per_simd = waves_per_simd  # as registers allow
        self.most_groups = most_groups  # on the unit, as LDS and barriers allow
        self.insts: list[Inst] = []
        self.following: list[int] = []  # the address after each
        self.groups: list[list[Track]] = []
        self.read_only: list[tuple[int, int]] = []  # ranges of lines, both ends included

    def common_lines(self) -> set[int]:
        """What further workgroups would share with these: what is read-only, or used by all."""
        users: dict[int, int] = {}
        for group in self.groups:
            for line in _lines_of(group):
                users[line] = users.get(line, 0) + 1
        everyone = max(2, len(self.groups))
        return {line for line in users if users[line] == everyone or self._is_read_only(line)}

    def _is_read_only(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.read_only)


def _lines_of(group: list[Track]) -> set[int]:
    lines: set[int] = set()
    for track in group:
        accesses, at = track.accesses, 0
        while at < len(accesses):
            end = at + 2 + accesses[at + 1]
            lines.update(accesses[at + 2 : end])
            at = end
    return lines
