"""The steps that allocate one bank: coalesce, spill if need be, plan and assign."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Function
from wavesmith.ir.liveness import Liveness
from wavesmith.isa.target import Target
from wavesmith.regalloc.assign import assign_registers
from wavesmith.regalloc.coalesce import NO_COPIES, coalesce
from wavesmith.regalloc.groups import Groups
from wavesmith.regalloc.plan import Plan
from wavesmith.regalloc.ranges import Ranges
from wavesmith.regalloc.spill import spill

_SLACK: Final = 2  # with none to spare, every tuple needs a shuffle
_ROOMY: Final = 32  # registers, so that the slack can be afforded
_SHADOW_ROOM: Final = 8  # spare registers that let memory instructions keep their sources longer


class Bank:
    def __init__(self, function: Function, target: Target, bank: int) -> None:
        self.function = function
        self.target = target
        self.bank = bank
        self.reserved: list[int] = []
        self.analyse()

    def analyse(self) -> None:
        """Call this whenever the code has changed."""
        self.liveness = Liveness(self.function, self.bank)
        self.ranges = Ranges(self.liveness)
        self.groups: Groups | None = None
        self.peak = max(self.ranges.peaks)

    def coalesce(self, room: int) -> None:
        """Copies that are made before loops may raise the pressure to `room`."""
        self.groups = coalesce(self.liveness, self.ranges, self.target, room)
        self.peak = max(self.ranges.peaks)

    def spill(self, limit: int, slot_bank: int) -> int:
        """Requires `coalesce`."""
        slack = _SLACK if limit > _ROOMY else 0
        count = spill(self.liveness, self.ranges.peaks, limit - slack, slot_bank)
        self.analyse()
        self.coalesce(NO_COPIES)
        return count

    def assign(self, limit: int, file_size: int) -> int:
        """Requires `coalesce`. Gives the number of registers up to the last one used."""
        groups = self.groups
        assert groups is not None
        plan = Plan(groups, file_size, limit, self.reserved)
        if self.target.has("cdna") and self.peak + _SHADOW_ROOM <= limit:
            plan.shadows = self.ranges.shadows
        plan.place_pinned(groups.pins)
        plan.place_masks(groups.masks)
        for group in plan.waiting():
            plan.place(group)
        return assign_registers(self.liveness, plan, self.target)


def assign_slots(function: Function, target: Target, bank: int) -> int:
    slots = Bank(function, target, bank)
    slots.coalesce(NO_COPIES)
    return slots.assign(2 * slots.peak, 2 * slots.peak)
