"""Move values about so that an instruction's tuples and pinned operands get their registers.

Every value is one dword, so whatever is in the way can go to any free register.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.liveness import clobbers_early, tied_source
from wavesmith.isa.target import Target
from wavesmith.regalloc.files import alignment, pinned_register
from wavesmith.regalloc.registers import NOTHING_DIES, NOWHERE, RESERVED, Registers

_PINNED_FIRST: Final = 1 << 20
_PART_OF_A_TUPLE: Final = 4  # moves that it is likely to take


class _Window:
    """Consecutive registers for a source, or cleared for a result."""

    def __init__(self, parts: list[Temp], align: int, pinned: int, result: int) -> None:
        self.parts = parts
        self.align = align
        self.pinned = pinned
        self.result = result  # its index, or -1 for a source
        self.first = NOWHERE

    def urgency(self) -> int:
        return -len(self.parts) - (_PINNED_FIRST if self.pinned >= 0 else 0)


class Shuffle:
    def __init__(
        self, registers: Registers, target: Target, bank: int, inst: Inst, index: int, writes: bool
    ) -> None:
        """Unless it `writes`, only the sources are seen to."""
        self.registers = registers
        self.inst = inst
        self.index = index
        self.results = [NOWHERE] * len(inst.results)  # the registers of those that needed room
        self.windows: list[_Window] = []
        ties = [tied_source(inst, result) for result in range(len(inst.results))]
        for number, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.bank == bank:
                pinned = pinned_register(inst, number, False, bank)
                is_known = any(window.parts == src.parts for window in self.windows)
                if (len(src.parts) > 1 or pinned >= 0) and not is_known:
                    align = alignment(target, bank, len(src.parts))
                    self.windows.append(_Window(src.parts, align, pinned, -1))
        own = [(n, result) for n, result in enumerate(inst.results) if result.bank == bank]
        for number, result in own if writes else []:
            pinned = pinned_register(inst, number, True, bank)
            is_simple = len(own) == 1 and len(result.parts) == 1 and not clobbers_early(inst)
            if ties[number] < 0 and (pinned >= 0 or not is_simple):
                align = alignment(target, bank, len(result.parts))
                self.windows.append(_Window(result.parts, align, pinned, number))
        self.windows.sort(key=_Window.urgency)

    def run(self) -> None:
        registers = self.registers
        registers.dying = NOTHING_DIES
        if not self._choose(tightly=False) and not self._choose(tightly=True):
            raise Unsupported(
                "this instruction needs more registers than the kernel may have", self.inst.line
            )
        sources = [window for window in self.windows if window.result < 0]
        for window in sources:
            for part in window.parts:
                registers.lift(part)
        homeless: list[Temp] = []
        for window in self.windows:
            for reg in range(window.first, window.first + len(window.parts)):
                holder = registers.holders[reg]
                if holder is not None and not (window.result >= 0 and self._may_stay(holder)):
                    registers.lift(holder)
                    homeless.append(holder)
        for window in self.windows:
            registers.rebase(window.parts[0], window.first)
            if window.result >= 0:
                self.results[window.result] = window.first
            else:
                for offset, part in enumerate(window.parts):
                    registers.put(part, window.first + offset)
        for value in homeless:
            registers.take_one(value)

    def _may_stay(self, holder: Temp) -> bool:
        """Whether a result may overwrite it."""
        is_plain = len(self.inst.results) <= 2 and self.inst.op.index >= 0
        return holder.mark == self.index and is_plain and not clobbers_early(self.inst)

    def _choose(self, tightly: bool) -> bool:
        """The cheapest place for each window in turn; `tightly`, the lowest."""
        registers = self.registers
        registers.stamp += 1
        for window in self.windows:
            size = len(window.parts)
            window.first = window.pinned
            if window.pinned < 0:
                window.first = self._cheapest(window, tightly)
                if window.first < 0:
                    return False
            registers.lock(window.first, size)
        return True

    def _cheapest(self, window: _Window, tightly: bool) -> int:
        registers = self.registers
        size = len(window.parts)
        here = window.parts[0].reg
        if window.result < 0 and not tightly and self._cost(window, here) == 0:
            return here
        planned = registers.planned_for(window.parts[0])
        best, best_cost = NOWHERE, _PINNED_FIRST
        for first in range(0, registers.limit - size + 1, window.align):
            cost = self._cost(window, first)
            if cost < _PINNED_FIRST and tightly:
                return first
            cost = 2 * cost + (first != planned) * size
            if cost < best_cost:
                best, best_cost = first, cost
        return best

    def _cost(self, window: _Window, first: int) -> int:
        """The moves that it takes."""
        registers = self.registers
        if first % window.align or first + len(window.parts) > len(registers.holders):
            return _PINNED_FIRST
        cost = 0
        for offset, part in enumerate(window.parts):
            holder = registers.holders[first + offset]
            if registers.locks[first + offset] == registers.stamp or holder is RESERVED:
                return _PINNED_FIRST
            if holder is not part:
                cost += window.result < 0
                if holder is not None and not (window.result >= 0 and self._may_stay(holder)):
                    cost += self._displacing(holder)
        return cost

    def _displacing(self, value: Temp) -> int:
        """One that is where it should be will have to come back, and disturb others then."""
        group = self.registers.groups.find(value)
        if group is None or self.registers.planned_for(value) != value.reg:
            return 1
        return 2 if len(group.places) == 1 else _PART_OF_A_TUPLE
