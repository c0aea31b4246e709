"""Unroll short counted loops of one block.

A trip that makes one load waits out the whole latency of memory. Several trips in one block can
share the wait, and their neighbouring loads merge. Trips that the factor leaves over are made
before the loop. The old instructions stay as the last copy, which keeps every use after the loop
right.

Requires: `flow.normalize`. Ensures: SSA form; the graph must be tidied and normalized again.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.flow.speculate import FREE_OPS
from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import Block, Function, Inst, define
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.optimize.cloning import clone, replaced
from wavesmith.optimize.counters import find_counter, loops_of

_MAX_SIZE: Final = 256  # generic instructions, afterwards
_MAX_LOADED_DWORDS: Final = 32  # which all want a register at once


def unroll_loops(function: Function, target: Target) -> bool:
    """Says whether there were any."""
    b = Builder(function, target)
    changed = False
    for loop in loops_of(function):
        block = loop.header
        counter = find_counter(loop)
        if counter is None or loop.latch.preds[0] is not block or len(loop.latch.insts) > 1:
            continue
        factor = _choose_factor(block.insts, counter.trips)
        if factor > 1 or counter.trips == 1:
            peel(b, block, counter.trips % factor)
            _repeat(b, block, factor)
            if factor == counter.trips:
                block.insts[-1].srcs = [b.const(0, 1)]
            changed = True
    return changed


def can_copy(inst: Inst) -> bool:
    """Not inline assembly, whose labels would be defined twice."""
    return inst.op.index >= 0 and not inst.defs


def _choose_factor(insts: list[Inst], trips: int) -> int:
    if not all(can_copy(inst) for inst in insts):
        return 1
    size = len([inst for inst in insts if inst.op not in FREE_OPS])
    loaded = sum([len(inst.results) for inst in insts if inst.op is g.LOAD])
    most = min(trips, _MAX_SIZE // size, _MAX_LOADED_DWORDS // max(loaded, 1))
    exact = max([factor for factor in range(2, most + 1) if trips % factor == 0], default=1)
    return exact if 2 * exact >= most else 1 << (most // 2).bit_length() - 1


def _run_trips(
    b: Builder, phis: list[Inst], body: list[Inst], values: list[Source], count: int
) -> list[Source]:
    """Append `count` trips that start with these values of the phis. Gives those of the next."""
    for _ in range(count):
        copies: dict[Source, Source] = dict(zip([p.results[0] for p in phis], values, strict=True))
        clone(b, body, copies)
        values = [replaced(b, phi.srcs[1], copies) for phi in phis]
    return values


def peel(b: Builder, block: Block, count: int) -> None:
    preheader = block.preds[0]
    jump = preheader.insts.pop()
    b.enter(preheader)
    firsts = [resolve(phi.srcs[0]) for phi in block.phis]
    values = _run_trips(b, block.phis, block.insts[:-1], firsts, count)
    b.close(preheader)
    preheader.insts.append(jump)
    for phi, value in zip(block.phis, values, strict=True):
        phi.srcs[0] = value


def _repeat(b: Builder, block: Block, factor: int) -> None:
    phis, insts = block.phis, block.insts
    block.phis, block.insts = [], []
    for phi in phis:
        new = b.function.new_temp(phi.results[0].width)
        new.block = block
        block.phis.append(define(g.PHI, new, list(phi.srcs), phi.line))
    b.enter(block)
    values = _run_trips(b, phis, insts[:-1], [phi.results[0] for phi in block.phis], factor - 1)
    b.close(block)
    for phi, value in zip(phis, values, strict=True):
        phi.results[0].forward = value
    block.insts += insts
