"""Follow EXEC through hand-written code, as far as it is built from the mask at launch.

A wave may start with some lanes off. As long as the code never turns those on, the mask at launch
is as good as all ones.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Block, Function, Inst
from wavesmith.ir.op import SALU
from wavesmith.ir.operands import EXEC, Imm, Source, Use
from wavesmith.isa.target import Target

# What may be known of a lane mask.
_WITHIN_LAUNCH: Final = 1
_WITHIN_EXEC: Final = 2  # as EXEC was just before the instruction
_COVERS_LAUNCH: Final = 4
_ALL_ONES: Final = 8
_WITHIN: Final = _WITHIN_LAUNCH | _WITHIN_EXEC
_COVERS: Final = _COVERS_LAUNCH | _ALL_ONES

_Known = dict[int, int]  # by a mask's first register


class Masks:
    def __init__(self, function: Function, target: Target) -> None:
        self.size = target.mask_size
        self.on_entry: dict[Block, int] = {}  # what is known of EXEC, here and in the next
        self.after: dict[Inst, int] = {}
        self.widening: set[Inst] = set()  # these may turn lanes on
        self._settle(function)
        self.keeps_to_launch = all(known & _WITHIN_LAUNCH for known in self.after.values())

    def covers(self, known: int, keeps_to_launch: bool) -> bool:
        """Whether such an EXEC has every lane that can hold a value."""
        return known & (_COVERS if keeps_to_launch and self.keeps_to_launch else _ALL_ONES) != 0

    def _settle(self, function: Function) -> None:
        exits: dict[Block, _Known] = {}
        changed = True
        while changed:
            changed = False
            for block in function.blocks:
                known = _meet([exits[pred] for pred in block.preds if pred in exits])
                self.on_entry[block] = known.get(EXEC, 0)
                for inst in block.insts:
                    self._step(inst, known)
                    self.after[inst] = known.get(EXEC, 0)
                changed = changed or exits.get(block) != known
                exits[block] = known

    def _step(self, inst: Inst, known: _Known) -> None:
        result = self._evaluate(inst, known)
        saved = known.get(EXEC, 0)
        for write in inst.writes():
            for reg in range(write.reg - self.size + 1, write.reg + write.size):
                known.pop(reg, None)
        for write in inst.writes():
            value = result if write.size == self.size else 0
            if write.reg & ~1 == EXEC:
                if not value & _WITHIN_EXEC:
                    self.widening.add(inst)
            elif write not in inst.defs:
                continue
            elif "_saveexec_" in inst.op.name:
                value = saved
            if value & ~_WITHIN_EXEC:
                known[write.reg] = value & ~_WITHIN_EXEC

    def _evaluate(self, inst: Inst, known: _Known) -> int:
        """What is known of the mask that it computes."""
        active = known.get(EXEC, 0) | _WITHIN_EXEC
        name = inst.op.name
        if name.startswith("v_cmp"):
            return active & _WITHIN
        if not inst.op.flags & SALU or not name.endswith(f"_b{32 * self.size}"):
            return 0
        masks = [self._mask(src, known) for src in inst.srcs]
        if "exec_" in name:  # saveexec and wrexec
            masks.append(active)
        return _combine(name.split("_")[1], masks) if masks else 0

    def _mask(self, src: Source, known: _Known) -> int:
        if isinstance(src, Use):
            return known.get(src.reg, 0) | (_WITHIN_EXEC if src.reg == EXEC else 0)
        if isinstance(src, Imm) and src.width == 32 * self.size:
            return _WITHIN if src.bits == 0 else _COVERS if src.signed() == -1 else 0
        return 0


def _combine(operation: str, masks: list[int]) -> int:
    a, b = masks[0], masks[-1]
    if operation == "mov" or operation == "cselect":
        return a & b
    if operation == "and":
        return (a | b) & _WITHIN | a & b & _COVERS
    if operation == "or":
        return a & b & _WITHIN | (a | b) & _COVERS
    if operation == "xor":
        return a & b & _WITHIN
    if operation == "andn2":
        return a & _WITHIN
    return b & _WITHIN if operation == "andn1" else 0


def _meet(states: list[_Known]) -> _Known:
    if not states:
        return {EXEC: _WITHIN_LAUNCH | _COVERS_LAUNCH}
    both = dict(states[0])
    for state in states[1:]:
        for reg in list(both):
            both[reg] &= state.get(reg, 0)
            if not both[reg]:
                del both[reg]
    return both
