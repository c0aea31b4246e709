"""The registers that a few instructions read and write, to test others against."""

from __future__ import annotations

from wavesmith.ir.core import Inst
from wavesmith.ir.operands import REGISTERS, Use


class Footprint:
    """Emptying it takes no time: a register is in it only while it has the current generation."""

    def __init__(self) -> None:
        self.generation = 1
        self.read = [0] * REGISTERS
        self.written = [0] * REGISTERS

    def clear(self) -> None:
        self.generation += 1

    def add(self, inst: Inst) -> None:
        for source in inst.srcs:
            if isinstance(source, Use):
                self._mark(self.read, source.reg, source.size)
        for use in inst.op.implicit_reads:
            self._mark(self.read, use.reg, use.size)
        for written in inst.defs:
            self._mark(self.written, written.reg, written.size)
        for written in inst.op.implicit_writes:
            self._mark(self.written, written.reg, written.size)

    def feeds(self, inst: Inst) -> bool:
        """Whether an instruction reads what is written here."""
        for source in inst.srcs:
            if isinstance(source, Use) and self._has(self.written, source.reg, source.size):
                return True
        for use in inst.op.implicit_reads:
            if self._has(self.written, use.reg, use.size):
                return True
        return False

    def is_overwritten_by(self, inst: Inst, marks: list[int]) -> bool:
        """Whether an instruction writes a register of `read`, or of `written`."""
        for written in inst.defs:
            if self._has(marks, written.reg, written.size):
                return True
        for written in inst.op.implicit_writes:
            if self._has(marks, written.reg, written.size):
                return True
        return False

    def commutes_with(self, inst: Inst) -> bool:
        return not (
            self.feeds(inst)
            or self.is_overwritten_by(inst, self.read)
            or self.is_overwritten_by(inst, self.written)
        )

    def _mark(self, marks: list[int], first: int, size: int) -> None:
        for reg in range(first, first + size):
            marks[reg] = self.generation

    def _has(self, marks: list[int], first: int, size: int) -> bool:
        for reg in range(first, first + size):
            if marks[reg] == self.generation:
                return True
        return False
