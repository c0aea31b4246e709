"""Issue two vector instructions as one where RDNA's VOPD encoding allows.

An instruction moves a short way up or down to its partner, past others that it does not depend on.

Requires: physical registers, and the shortest encodings.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_INST, Function, Inst
from wavesmith.ir.op import BRANCH, EFFECTS, LOADS, Op
from wavesmith.ir.operands import REGISTERS, V0, Use
from wavesmith.isa.forms import commute, pair
from wavesmith.isa.target import Target
from wavesmith.isa.vopd import duals

_WINDOW: Final = 40  # far enough to reach the next row of a tile, which reads other registers
_FIRST_TWO: Final = 2
_NOT_YET: Final = 1 << 40


def pair_instructions(function: Function, target: Target) -> None:
    if target.has("vopd") and target.wave_size == 32:
        pairer = _Pairer(target)
        for block in function.blocks:
            block.insts = pairer.pair_block(block.insts)


class _Load:
    def __init__(self) -> None:
        self.awaited_at = _NOT_YET  # the position of its first reader


class _Pairer:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.halves: set[Op] = set(duals(target).singles.values())
        # For each register, the position in the output of the last instruction to use it.
        self.read_at = [-1] * REGISTERS
        self.written_at = [-1] * REGISTERS
        self.loads: list[_Load | None] = [None] * REGISTERS  # that last wrote each
        self.start = 0  # the position of the block's first instruction

    def pair_block(self, insts: list[Inst]) -> list[Inst]:
        out: list[Inst] = []
        single: list[int] = []  # the positions of halves that have no partner yet
        for inst in insts:
            if inst.op in self.halves and not inst.mods and not inst.flags & g.AUTHORED:
                if self._join_partner(inst, out, single):
                    continue
                single.append(len(out))
            elif inst.op.flags & (EFFECTS | BRANCH) or inst.flags & g.AUTHORED:
                single.clear()
            self._note(inst, self.start + len(out))
            out.append(inst)
        self.start += len(out)
        return [inst for inst in out if inst is not NO_INST]

    def _join_partner(self, inst: Inst, out: list[Inst], single: list[int]) -> bool:
        earliest = self._earliest(inst) - self.start
        for index in range(len(single) - 1, -1, -1):
            position = single[index]
            if position < len(out) - _WINDOW:
                break
            partner = out[position]
            if position < earliest and not self._may_sink(partner, self.start + position):
                continue
            dual = self._pair(partner, inst)
            if dual is not None:
                del single[index]
                if position < earliest:
                    out[position] = NO_INST
                    position = len(out)
                    out.append(NO_INST)
                out[position] = dual
                self._note(dual, self.start + position)
                return True
        return False

    def _may_sink(self, inst: Inst, position: int) -> bool:
        """Whether nothing since has touched its result, or changed a source."""
        reg = inst.defs[0].reg
        if self.read_at[reg] > position or self.written_at[reg] > position:
            return False
        return all(self.written_at[use.reg] <= position for use in inst.reads())

    def _earliest(self, inst: Inst) -> int:
        """Both halves read before either writes, so it may join the last to read its result."""
        reg = inst.defs[0].reg
        earliest = max(self.read_at[reg], self.written_at[reg] + 1)
        for use in inst.reads():
            load = self.loads[use.reg]  # to rise past its first reader would bring the wait forward
            earliest = max(earliest, self.written_at[use.reg] + 1, load.awaited_at if load else 0)
        return earliest

    def _note(self, inst: Inst, position: int) -> None:
        for use in inst.reads():
            for reg in range(use.reg, use.reg + use.size):
                self.read_at[reg] = max(self.read_at[reg], position)
                load = self.loads[reg]
                if load is not None:
                    load.awaited_at = min(load.awaited_at, position)
        load = _Load() if inst.op.flags & LOADS else None
        for write in inst.writes():
            for reg in range(write.reg, write.reg + write.size):
                self.loads[reg] = load
                self.written_at[reg] = max(self.written_at[reg], position)

    def _pair(self, first: Inst, second: Inst) -> Inst | None:
        if not (first.defs[0].reg ^ second.defs[0].reg) & 1:
            return None
        if _shares_a_port(first, second):
            swapped = commute(second, self.target) if _is_vgpr(second, 0) else None
            if swapped is None or _shares_a_port(first, swapped):
                return None
            second = swapped
        return pair(first, second, self.target)


def _is_vgpr(inst: Inst, index: int) -> bool:
    src = inst.srcs[index] if index < len(inst.srcs) else None
    return isinstance(src, Use) and src.reg >= V0


def _shares_a_port(x: Inst, y: Inst) -> bool:
    """The manual asks for different banks. With equal parity an interlock can be lost, though
    (LLVM pull request 220348), so we ask for more."""
    for a, b in zip(x.srcs[:_FIRST_TWO], y.srcs[:_FIRST_TWO], strict=False):
        if isinstance(a, Use) and isinstance(b, Use) and min(a.reg, b.reg) >= V0:
            if not (a.reg ^ b.reg) & 1:
                return True
    return False
