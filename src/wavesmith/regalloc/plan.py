"""Choose a register for each group, and for each value that crosses blocks, ahead of time.

The widest go first, each to the lowest place that is free wherever it is live. What the plan has
no room for is left to `assign`, which also fits the short-lived values in between.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Temp
from wavesmith.ir.operands import VCC
from wavesmith.regalloc.groups import Group, Groups
from wavesmith.regalloc.ranges import FOREVER, STEP, absorb, first_after

_VCC_SPAN: Final = 24 * STEP  # a longer-lived mask would keep too many others out
_POSITION_BITS: Final = 32
_FIRST_FIT: Final = 256  # places that are always searched in order


class Plan:
    """Which segments each of a file's registers is promised for. Placing a group sets its base."""

    def __init__(self, groups: Groups, size: int, limit: int, reserved: list[int]) -> None:
        self.groups = groups
        self.limit = limit  # past this, a register is used only if it is pinned, or VCC
        self.reserved = reserved
        self.segments: list[list[int]] = [[] for _ in range(size)]
        self.shadows: dict[int, int] = {}  # those of `Ranges` that can be afforded
        self.shadow_limit = 0  # the registers within which they are
        # The segment of each register that was last in the way, and likely will be again.
        self._busy_from = [0] * size
        self._busy_until = [0] * size
        self._rover = _FIRST_FIT
        self._peak = max(groups.ranges.peaks)
        for reg in reserved:
            self.segments[reg] = [0, FOREVER]
        for value in groups.ranges.crossing:
            groups.own(value)

    def place_pinned(self, pins: dict[Temp, int]) -> None:
        """`pins` are the results that must be written to one register."""
        for value in pins:
            group = self.groups.own(value)
            if group.base < 0 and 0 <= group.pinned <= len(self.segments) - len(group.places):
                self._try_base(group, group.places, group.pinned)
        for value, reg in pins.items():
            segments = self.groups.ranges.segments[value.id]
            if self.groups.own(value).base < 0 and self._is_free(reg, segments):
                absorb(self.segments[reg], segments)

    def place_masks(self, masks: list[Temp]) -> None:
        """With a short-lived mask in VCC, instructions have short encodings."""
        for mask in masks:
            group = self.groups.own(mask.parts[0])
            if group.base < 0 and len(group.places) == len(mask.parts):
                if group.end() - group.start() <= _VCC_SPAN:
                    self._try_base(group, group.places, VCC)

    def waiting(self) -> list[Group]:
        """The groups without a place: widest first, and then in the order of the code."""
        groups = [group for group in self.groups.all if group.members and group.base < 0]
        keys = [group.start() - (len(group.places) << _POSITION_BITS) for group in groups]
        return [groups[index] for index in sorted(range(len(groups)), key=keys.__getitem__)]

    def place(self, group: Group) -> None:
        if self.shadows:
            places = [self._shadowed(segments) for segments in group.places]
            if self._search(group, places, 0, self.shadow_limit - len(places)):
                return
        self._first_fit(group, group.places)

    def _shadowed(self, segments: list[int]) -> list[int]:
        """The same segments, each drawn out to the end of its shadow."""
        longer: list[int] = []
        for index in range(0, len(segments), 2):
            end = self.shadows.get(segments[index + 1], segments[index + 1])
            if longer and longer[-1] >= segments[index]:
                longer[-1] = max(longer[-1], end)
            else:
                longer += [segments[index], end]
        return longer

    def _first_fit(self, group: Group, places: list[list[int]]) -> bool:
        last = self.limit - len(places)
        if self._search(group, places, 0, min(last, _FIRST_FIT - 1)):
            return True
        if last < _FIRST_FIT:
            return False
        # Only slots go further. There the search goes on from where the last one ended, and
        # starts over before it takes more of them than are ever live at once.
        rover = self._rover
        turn = min(last, max(self._peak, rover))
        for first, end in ((rover, turn), (_FIRST_FIT, min(rover, last)), (turn + 1, last)):
            if self._search(group, places, first, end):
                self._rover = group.base
                return True
        return False

    def _search(self, group: Group, places: list[list[int]], base: int, last: int) -> bool:
        while base <= last:
            if self._try_base(group, places, base):
                return True
            base += group.align
        return False

    def _try_base(self, group: Group, places: list[list[int]], base: int) -> bool:
        for offset, segments in enumerate(places):
            if not self._is_free(base + offset, segments):
                return False
        for offset, segments in enumerate(places):
            absorb(self.segments[base + offset], segments)
        group.base = base
        group.is_planned = True
        return True

    def _is_free(self, reg: int, segments: list[int]) -> bool:
        if not segments:
            return True
        if segments[0] < self._busy_until[reg] and self._busy_from[reg] < segments[1]:
            return False
        taken = self.segments[reg]
        for index in range(0, len(segments), 2):
            other = first_after(taken, segments[index])
            if other == len(taken):
                break
            if taken[other] < segments[index + 1]:
                self._busy_from[reg] = taken[other]
                self._busy_until[reg] = taken[other + 1]
                return False
        return True
