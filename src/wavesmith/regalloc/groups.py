"""Groups of values that should lie at fixed distances from each other.

A group is a row of consecutive registers. Values that are never live at once can share a place in
it. One group joins another only if it fits inside, so none grows past the widest operand.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Temp
from wavesmith.ir.generic import SQUEEZED
from wavesmith.regalloc.ranges import FOREVER, Ranges, absorb, covers, overlap

_MAX_SEARCHED: Final = 64


class Group:
    def __init__(self, size: int, align: int) -> None:
        self.places: list[list[int]] = [[] for _ in range(size)]  # the segments of each
        self.align = align
        self.members: list[Temp] = []
        self.base = -1  # its first register, once it has one
        self.is_planned = False  # or else `base` is only where it last was
        self.pinned = -1  # the base that a pinned member asks for
        self.is_carried = False  # a loop passes one of its members on from trip to trip

    def start(self) -> int:
        start = FOREVER
        for segments in self.places:
            if segments:
                start = min(start, segments[0])
        return start

    def end(self) -> int:
        return max([segments[-1] for segments in self.places if segments])


class Groups:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.group_of: list[Group | None] = [None] * len(ranges.segments)
        self.offset_of = [0] * len(ranges.segments)
        self.all: list[Group] = []  # those that have joined another are left empty
        self.pins: dict[Temp, int] = {}  # the results that only one register will do for
        self.masks: list[Temp] = []  # the results that are lane masks
        self.carries: list[Temp] = []  # the operands that are read from VCC

    def new(self, size: int, align: int) -> Group:
        self.all.append(Group(size, align))
        return self.all[-1]

    def find(self, value: Temp) -> Group | None:
        return self.group_of[value.id] if value.id < len(self.group_of) else None

    def own(self, value: Temp) -> Group:
        group = self.find(value)
        if group is None:
            group = self.new(1, 1)
            self.place(value, group, 0)
        return group

    def place(self, value: Temp, group: Group, offset: int) -> bool:
        """Put the value at this offset, and its group with it, if nothing is in the way."""
        own = self.find(value)
        if own is None:
            segments = self.ranges.segments[value.id]
            if overlap(group.places[offset], segments):
                return False
            absorb(group.places[offset], segments)
            while len(self.group_of) <= value.id:
                self.group_of.append(None)
                self.offset_of.append(0)
            self._move(value, group, offset)
            return True
        shift = offset - self.offset_of[value.id]
        if own is group:
            return shift == 0
        if not _fits(own, group, shift):
            return False
        for index, segments in enumerate(own.places):
            if overlap(group.places[shift + index], segments):
                return False
        for index, segments in enumerate(own.places):
            absorb(group.places[shift + index], segments)
        for member in own.members:
            self._move(member, group, self.offset_of[member.id] + shift)
        group.align = max(group.align, own.align)
        group.pinned = max(group.pinned, own.pinned)
        group.is_carried = group.is_carried or own.is_carried
        own.members = []
        return True

    def unite(self, a: Temp, b: Temp) -> bool:
        """Give two values one place."""
        first, second = self.own(a), self.own(b)
        if (len(first.places), len(first.members)) < (len(second.places), len(second.members)):
            return self.place(a, second, self.offset_of[b.id])
        return self.place(b, first, self.offset_of[a.id])

    def occupant(self, group: Group, offset: int, position: int) -> Temp | None:
        """The member that is in this place both before and at `position`."""
        for member in group.members[:_MAX_SEARCHED]:
            if self.offset_of[member.id] == offset and not member.inst.flags & SQUEEZED:
                segments = self.ranges.segments[member.id]
                if covers(segments, position - 1) and covers(segments, position):
                    return member
        return None

    def extend(self, values: list[Temp], end: int) -> bool:
        """Keep these values where they are until `end`, if nothing else needs their places."""
        places = [self.own(value).places[self.offset_of[value.id]] for value in values]
        extra = [[self.ranges.segments[value.id][-1], end] for value in values]
        if any(overlap(place, more) for place, more in zip(places, extra, strict=True)):
            return False
        for value, place, more in zip(values, places, extra, strict=True):
            absorb(place, more)
            self.ranges.segments[value.id][-1] = end
        return True

    def _move(self, value: Temp, group: Group, offset: int) -> None:
        group.members.append(value)
        self.group_of[value.id] = group
        self.offset_of[value.id] = offset


def _fits(inner: Group, outer: Group, shift: int) -> bool:
    if shift < 0 or shift + len(inner.places) > len(outer.places) or shift % inner.align:
        return False
    if inner.pinned < 0:
        return outer.pinned < 0 or outer.pinned % inner.align == 0
    # The neighbours of a pinned register are likely to be pinned too, but for the first of a file.
    may_widen = inner.pinned == 0 and len(inner.places) == 1
    is_whole = shift == 0 and (may_widen or len(inner.places) == len(outer.places))
    return is_whole and inner.pinned % outer.align == 0 and outer.pinned in (-1, inner.pinned)
