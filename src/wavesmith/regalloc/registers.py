"""One register file at one point in the code: what each register holds, and where there is room."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InternalError
from wavesmith.ir.core import Temp
from wavesmith.ir.liveness import LIVE_OUT
from wavesmith.regalloc.groups import Group
from wavesmith.regalloc.plan import Plan
from wavesmith.regalloc.ranges import FOREVER, STEP

NOWHERE: Final = -1
NOTHING_DIES: Final = -2
RESERVED: Final = Temp(0, 32)  # holds the registers that the code names itself
RESERVED.mark = LIVE_OUT


class Registers:
    def __init__(self, plan: Plan) -> None:
        size = len(plan.segments)
        self.groups = plan.groups
        self.planned = plan.segments
        self.shadows = plan.shadows
        self.limit = plan.limit
        self.holders: list[Temp | None] = [None] * size
        self.cursors = [0] * size  # the first planned segment that is not over
        self.promised = [0] * size  # until when it is better left alone, though not planned
        self.locks = [0] * size  # `stamp` if an operand of this instruction needs it
        self.stamp = 1
        self.position = 0
        self.dying = NOTHING_DIES  # a register counts as free if its holder has this mark
        self.origins: dict[Temp, int] = {}  # where the values that this instruction moves were
        for reg in plan.reserved:
            self.holders[reg] = RESERVED
        self._blank = list(self.holders)

    def empty(self) -> None:
        self.holders = list(self._blank)

    def put(self, value: Temp, reg: int) -> None:
        self.holders[reg] = value
        value.reg = reg

    def lift(self, value: Temp) -> None:
        """Take a value out of its register, to put it in another."""
        self.origins.setdefault(value, value.reg)
        self.holders[value.reg] = None

    def release(self, value: Temp) -> None:
        """After its last read, which is at this position."""
        self.holders[value.reg] = None
        if self.shadows:
            until = self.shadows.get(self.position + 1, 0) - 2
            self.promised[value.reg] = max(self.promised[value.reg], until + 1)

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
        return segments[cursor] if cursor < len(segments) else FOREVER

    def end_of(self, value: Temp) -> int:
        end = self.groups.ranges.segments[value.id][-1]
        return self.shadows.get(end, end) if self.shadows else end

    def planned_for(self, value: Temp) -> int:
        group = self.groups.find(value)
        if group is None or group.base < 0:
            return NOWHERE
        return group.base + self.groups.offset_of[value.id]

    def is_as_planned(self, value: Temp) -> bool:
        group = self.groups.find(value)
        return group is not None and group.is_planned and self.planned_for(value) == value.reg

    def intended(self, parts: list[Temp], align: int) -> int:
        """The registers that these values should have, free or not."""
        group = self.groups.find(parts[0])
        if group is None:
            return NOWHERE
        if group.base < 0 and len(group.places) > 1:
            self._improvise(parts[0])
        reg = self.planned_for(parts[0])
        is_usable = reg >= 0 and reg % align == 0 and reg + len(parts) <= len(self.holders)
        return reg if is_usable else NOWHERE

    def find_one(self, end: int) -> int:
        """The free register that is least in the plan's way until `end`."""
        best, best_until = NOWHERE, -1
        holders = self.holders
        for reg in range(self.limit):
            holder = holders[reg]
            if (holder is None or holder.mark == self.dying) and self.locks[reg] != self.stamp:
                until = self.wanted_from(reg)
                if until >= end:
                    return reg
                if until > best_until:
                    best, best_until = reg, until
        return best

    def find_window(self, size: int, align: int, end: int) -> int:
        if size == 1:
            return self.find_one(end)
        best, best_until = NOWHERE, -1
        for first in range(0, self.limit - size + 1, align):
            if self.is_window_free(first, size):
                until = self.window_wanted_from(first, size)
                if until >= end:
                    return first
                if until > best_until:
                    best, best_until = first, until
        return best

    def window_wanted_from(self, first: int, size: int) -> int:
        until = FOREVER
        for reg in range(first, first + size):
            until = min(until, self.wanted_from(reg))
        return until

    def _improvise(self, value: Temp) -> None:
        """Settle a group that the plan had no room for, and keep others off it for a while."""
        group = self.groups.own(value)
        end = self.end_of(value)
        self._promise(group, self.find_window(len(group.places), group.align, end), end)

    def _promise(self, group: Group, base: int, end: int) -> None:
        group.base = base
        group.is_planned = False
        for offset, segments in enumerate(group.places if base >= 0 else []):
            self.promised[base + offset] = min(end, segments[-1]) if segments else 0

    def replan(self, group: Group) -> bool:
        """Give a group that starts here another place, if one is free for all of its life."""
        size, end = len(group.places), group.end()
        if group.start() < self.position - STEP:
            return False
        base = self.find_window(size, group.align, end)
        if base < 0 or self.window_wanted_from(base, size) < end:
            return False
        self._promise(group, base, end)
        return True

    def rebase(self, value: Temp, reg: int) -> None:
        """The rest of a group without a plan follows this value to its new place."""
        group = self.groups.find(value)
        if group is not None and not group.is_planned:
            base = reg - self.groups.offset_of[value.id]
            if 0 <= base <= self.limit - len(group.places) and base % group.align == 0:
                group.base = base

    def find_home(self, value: Temp) -> int:
        reg = self.planned_for(value)
        return reg if reg >= 0 and self.is_free(reg) else self.find_one(self.end_of(value))

    def take_one(self, value: Temp) -> None:
        reg = self.find_home(value)
        if reg < 0:
            raise InternalError("the spiller left no register free")
        self.put(value, reg)

    def clear(self, first: int, size: int, fixed: list[Temp]) -> bool:
        """Move the values that are in this window against the plan, if they have anywhere to go."""
        squatters: list[Temp] = []
        for reg in range(first, first + size):
            holder = self.holders[reg]
            if self.locks[reg] == self.stamp or holder is RESERVED:
                return False
            if holder is not None and holder.mark != self.dying:
                if holder in fixed or self.is_as_planned(holder):
                    return False
                squatters.append(holder)
        room = 0
        for reg in range(self.limit):
            if self.holders[reg] is None and self.locks[reg] != self.stamp:
                room += not first <= reg < first + size
        if room < len(squatters):
            return False
        dying, self.dying = self.dying, NOTHING_DIES
        self.lock(first, size)
        for value in squatters:
            if first <= value.reg < first + size and not self._move_with_neighbours(value, fixed):
                self.lift(value)
                self.take_one(value)
        self.dying = dying
        return True

    def _move_with_neighbours(self, value: Temp, fixed: list[Temp]) -> bool:
        """Keep a tuple whole, rather than gather it again later."""
        groups = self.groups
        group = groups.find(value)
        if group is None or len(group.places) == 1:
            return False
        base = value.reg - groups.offset_of[value.id]
        row: list[Temp] = []
        for reg in range(max(base, 0), min(base + len(group.places), len(self.holders))):
            holder = self.holders[reg]
            if holder is not None and groups.find(holder) is group:
                if reg - groups.offset_of[holder.id] == base:
                    row.append(holder)
        new = self.find_window(len(group.places), group.align, self.end_of(value))
        if new < 0 or any(member in fixed for member in row):
            return False
        for member in row:
            self.lift(member)
            self.put(member, new + groups.offset_of[member.id])
        self.rebase(value, value.reg)
        return True
