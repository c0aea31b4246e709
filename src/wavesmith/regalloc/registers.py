"""One register file at one point in the code: what each register holds, and where there is room."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InternalError
from wavesmith.ir.core import Temp
from wavesmith.regalloc.groups import Groups

NOWHERE: Final = -1


class Registers:
    def __init__(self, groups: Groups, planned: list[list[int]], limit: int) -> None:
        self.groups = groups
        self.planned = planned
        self.limit = limit  # past this, a register is used only if it is planned or pinned
        self.holders: list[Temp | None] = [None] * len(planned)
        self.cursors = [0] * len(planned)  # the first planned segment that is not over
        self.promised = [0] * len(planned)  # until when a group without a plan wants it
        self.locks = [0] * len(planned)  # `stamp` if an operand of this instruction needs it
        self.stamp = 1
        self.position = 0
        self.dying = NOWHERE - 1  # a register counts as free if its holder has this mark

    def put(self, value: Temp, reg: int) -> None:
        self.holders[reg] = value
        value.reg = reg

    def lock(self, first: int, size: int) -> None:
        for reg in range(first, first + size):
            self.locks[reg] = self.stamp

    def is_free(self, reg: int) -> bool:
        holder = self.holders[reg]
        return (holder is None or holder.mark == self.dying) and self.locks[reg] != self.stamp

    def is_window_free(self, first: int, size: int) -> bool:
        for reg in range(first, first + size):
            if not self.is_free(reg):
                return False
        return True

    def wanted_from(self, reg: int) -> int:
        """When another value is next meant to be there."""
        if self.promised[reg] > self.position:
            return self.position
        segments = self.planned[reg]
        cursor = self.cursors[reg]
        while cursor < len(segments) and segments[cursor + 1] <= self.position + 1:
            cursor += 2
        self.cursors[reg] = cursor
        return segments[cursor] if cursor < len(segments) else 1 << 60

    def end_of(self, value: Temp) -> int:
        return self.groups.ranges.segments[value.id][-1]

    def planned_for(self, value: Temp) -> int:
        group = self.groups.find(value)
        if group is None or group.base < 0:
            return NOWHERE
        return group.base + self.groups.offset_of[value.id]

    def find_room(self, parts: list[Temp], align: int) -> int:
        """Free registers for these values: the planned ones, or those least in the plan's way."""
        first = parts[0]
        group = self.groups.find(first)
        if group is not None:
            if group.base < 0 and len(group.places) > 1:
                self._improvise(first)
            reg = self.planned_for(first)
            if reg >= 0 and reg % align == 0 and reg + len(parts) <= len(self.holders):
                if self.is_window_free(reg, len(parts)):
                    return reg
        if len(parts) == 1:
            return self.find_one(self.end_of(first))
        return self._find_window(len(parts), align, self.end_of(first))

    def find_one(self, end: int) -> int:
        best, best_until = NOWHERE, -1
        for reg in range(self.limit):
            if self.is_free(reg):
                until = self.wanted_from(reg)
                if until >= end:
                    return reg
                if until > best_until:
                    best, best_until = reg, until
        return best

    def _find_window(self, size: int, align: int, end: int) -> int:
        best, best_until = NOWHERE, -1
        for first in range(0, self.limit - size + 1, align):
            if self.is_window_free(first, size):
                until = min([self.wanted_from(reg) for reg in range(first, first + size)])
                if until >= end:
                    return first
                if until > best_until:
                    best, best_until = first, until
        return best

    def _improvise(self, value: Temp) -> None:
        """Settle a group that the plan had no room for, and keep others off it for a while."""
        group = self.groups.own(value)
        end = self.end_of(value)
        group.base = self._find_window(len(group.places), group.align, end)
        if group.base >= 0:
            for offset, segments in enumerate(group.places):
                self.promised[group.base + offset] = min(end, segments[-1]) if segments else 0

    def take_one(self, value: Temp) -> None:
        reg = self.find_one(self.end_of(value))
        if reg < 0:
            raise InternalError("the spiller left no register free")
        self.put(value, reg)
