"""Turn parallel copies, spills and reloads into machine instructions."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Function
from wavesmith.ir.operands import Source, Use
from wavesmith.regalloc.slots import Copier


def lower_copies(function: Function, copier: Copier) -> None:
    for block in function.blocks:
        old = block.insts
        block.insts = copier.start_block()
        for index, inst in enumerate(old):
            if inst.op is g.MOVES:
                copier.line = inst.line
                copier.following = old[index + 1]
                _sequence(
                    copier,
                    {write.reg: src for write, src in zip(inst.defs, inst.srcs, strict=True)},
                )
            elif inst.op is g.SPILL or inst.op is g.RELOAD:
                copier.line = inst.line
                copier.copy(inst.defs[0].reg, inst.srcs[0])
            else:
                block.insts.append(inst)


def _sequence(copier: Copier, moves: dict[int, Source]) -> None:
    """A register is written once nothing still needs it. What is left then is cycles."""
    readers: dict[int, int] = {}
    for src in moves.values():
        if isinstance(src, Use):
            readers[src.reg] = readers.get(src.reg, 0) + 1
    free = sorted([reg for reg in moves if reg not in readers])
    for reg in free:
        src = moves.pop(reg)
        copier.copy(reg, src)
        if isinstance(src, Use):
            readers[src.reg] -= 1
            if readers[src.reg] == 0 and src.reg in moves:
                free.append(src.reg)
    while moves:
        cycle = [next(iter(moves))]
        while True:
            src = moves.pop(cycle[-1])
            assert isinstance(src, Use)
            if src.reg == cycle[0]:
                break
            cycle.append(src.reg)
        copier.rotate(cycle)
