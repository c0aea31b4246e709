"""The steps that allocate one bank: coalesce, spill if need be, plan and assign."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import SCALAR, Function
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.operands import A0, V0, VCC
from wavesmith.ir.pressure import RECOMPUTED, Spill
from wavesmith.isa.target import Target
from wavesmith.regalloc.assign import assign_registers
from wavesmith.regalloc.coalesce import NO_COPIES, coalesce
from wavesmith.regalloc.files import FIRST_REGISTER
from wavesmith.regalloc.groups import Groups
from wavesmith.regalloc.plan import Plan
from wavesmith.regalloc.ranges import Ranges

_SLACK: Final = 2  # with none to spare, every tuple needs a shuffle
_ROOMY: Final = 32  # registers, so that the slack can be afforded
_SHADOW_ROOM: Final = 8  # spare registers that let memory instructions keep their sources longer


class Bank:
    def __init__(self, function: Function, target: Target, bank: int, reserved: list[int]) -> None:
        """`reserved` are physical registers, of any bank, that no value may have."""
        self.function = function
        self.target = target
        self.bank = bank
        first = FIRST_REGISTER[bank]
        size = VCC + 2 if bank == SCALAR else A0 - V0
        self.reserved = [reg - first for reg in reserved if first <= reg < first + size]
        self.analyse()

    def analyse(self) -> None:
        """Call this whenever the code has changed."""
        self.liveness = Liveness(self.function, self.bank)
        self._measure()

    def _measure(self) -> None:
        self.ranges = Ranges(self.liveness, self.target.has("cdna"))
        self.groups: Groups | None = None
        self.peak = max(self.ranges.peaks)

    def _named(self) -> list[int]:
        return [reg for reg in self.reserved if self.bank != SCALAR or reg < VCC]

    def needed(self) -> int:
        """The registers that it takes without spilling, the reserved ones included."""
        named = self._named()
        return max(self.peak + len(named), max(named) + 1) if named else self.peak

    def coalesce(self, room: int) -> Groups:
        """Copies that are made before loops may raise the pressure to `room`."""
        room = room if room == NO_COPIES else max(room - len(self._named()), 0)
        self.groups = groups = coalesce(self.liveness, self.ranges, self.target, room)
        self.peak = max(self.ranges.peaks)
        return groups

    def spill(self, limit: int, slot_bank: int, spills: list[Spill], is_slow: bool) -> int:
        """Requires `coalesce`. Adds to `spills`, and gives how many of them went to slots."""
        from wavesmith.regalloc.reloads import raise_reloads
        from wavesmith.regalloc.spill import spill

        limit -= len(self._named())
        slack = _SLACK if limit > _ROOMY else 0
        new = spill(self.liveness, self.ranges.peaks, limit - slack, slot_bank)
        self.analyse()
        if is_slow and raise_reloads(self.function, self.ranges, limit - slack):
            self._measure()
        self.coalesce(NO_COPIES)
        spills += new
        return len([each for each in new if each.place != RECOMPUTED])

    def assign(self, limit: int, file_size: int) -> int:
        """Requires `coalesce`. Gives the number of registers up to the last one used."""
        groups = self.groups
        assert groups is not None
        plan = Plan(groups, file_size, limit, self.reserved)
        if self.needed() + _SHADOW_ROOM <= limit:
            plan.shadows = self.ranges.shadows
            plan.shadow_limit = min(limit, self.needed() + 2 * _SHADOW_ROOM)
        plan.place_pinned(groups.pins)
        plan.place_masks(groups.carries + groups.masks)
        for group in plan.waiting():
            plan.place(group)
        return assign_registers(self.liveness, plan, self.target)
