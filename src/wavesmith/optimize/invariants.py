"""Move costly arithmetic out of the loops in which it does not change.

LLVM has hoisted what it safely could and wanted to. What is left was under a branch, or is part of
an expansion of ours, such as a divisor's reciprocal. Each value that is hoisted takes a register
all through the loop, so a loop gets only a few: those that save most. `hoist` takes everything.

Requires: `flow.normalize`. Requires and ensures: `Temp.block`, and use counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.flow.speculate import FREE_OPS, is_pure
from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import remove_dead_code, resolve
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp
from wavesmith.ir.op import MFMA, WMMA, Op
from wavesmith.ir.operands import Imm, Source, Undef

_LEAST_COST: Final = 2  # instructions that a register must save
_MOST_COST: Final = 64  # past this, sums that count shared parts twice mean nothing
_MAX_DWORDS: Final = 10  # for one loop
_MAX_SIZE: Final = 1500  # instructions; a longer loop has better uses for its registers


def hoist_costly_invariants(function: Function) -> None:
    """Each loop gives up only what is in none of its inner loops."""
    bodies: dict[Loop, list[Block]] = {}
    for block in function.blocks:
        if block.loop is not None:
            bodies.setdefault(block.loop, []).append(block)
    merged = False
    for loop in reversed(bodies):
        size = sum([len(block.insts) for block in bodies[loop]])
        chosen = _choose(loop, bodies[loop]) if size <= _MAX_SIZE else None
        if chosen:
            merged = _move(chosen, bodies[loop], loop.header.preds[0]) or merged
    if merged:
        remove_dead_code(function)


def _choose(loop: Loop, blocks: list[Block]) -> set[Inst]:
    costs: dict[Temp, int] = {}  # of each invariant, with those of the loop that it is made of
    wanted: dict[Temp, int] = {}  # the same, for those that something variable reads
    for block in blocks:
        for inst in block.insts:
            if inst.op.flags & (MFMA | WMMA):  # their tiles leave no register to spare
                return set()
            cost = _cost(inst, loop, costs)
            if cost >= 0:
                costs[inst.results[0]] = cost
            elif costs:
                for src in inst.srcs:
                    if isinstance(src, Temp) and costs.get(src, 0) >= _LEAST_COST:
                        wanted[src] = costs[src]
    work: list[Temp] = []
    dwords = 0
    for value in sorted(wanted, key=wanted.__getitem__, reverse=True):
        dwords += 1 if value.width in (16, 32) else 2
        if dwords <= _MAX_DWORDS:
            work.append(value)
    chosen: set[Inst] = set()
    while work:
        inst = work.pop().inst
        if inst not in chosen:
            chosen.add(inst)
            work += [src for src in inst.srcs if isinstance(src, Temp) and src in costs]
    return chosen


def _cost(inst: Inst, loop: Loop, costs: dict[Temp, int]) -> int:
    """-1 if it has to stay."""
    cost = 0
    for src in inst.srcs:
        if isinstance(src, Temp) and loop.holds(src.block):
            if src not in costs:
                return -1
            cost += costs[src]
    if len(inst.results) != 1 or inst.op is g.TUPLE or inst.access is not None or not is_pure(inst):
        return -1
    return min(cost + (inst.op not in FREE_OPS), _MOST_COST)


def _move(chosen: set[Inst], blocks: list[Block], preheader: Block) -> bool:
    """Equal values, from different arms, become one. Says whether any did."""
    known: dict[tuple[Op, int, tuple[int, ...]], Temp] = {}
    moved: list[Inst] = []
    for block in blocks:
        for inst in block.insts:
            if inst in chosen:
                result = inst.results[0]
                result.block = preheader
                inst.srcs = [resolve(src) for src in inst.srcs]  # an outer loop will look at them
                key = inst.op, inst.flags, tuple([_identity(src) for src in inst.srcs])
                equal = known.setdefault(key, result) if not inst.mods else result
                if equal is result:
                    moved.append(inst)
                else:
                    result.forward = equal
        block.insts = [inst for inst in block.insts if inst not in chosen]
    preheader.insts[-1:-1] = moved
    return len(moved) < len(chosen)


def _identity(value: Source) -> int:
    if isinstance(value, Imm):
        return -(value.bits << 8 | isinstance(value, Undef) << 7 | value.width)
    return value.id if isinstance(value, Temp) else id(value)
