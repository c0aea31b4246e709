"""Unroll the short loops whose counters index an array in registers.

Every index is then a constant, and the accesses cost nothing. The trips are found by running the
loop on the values that are constants, so it does not matter how it counts.

Requires: `flow.normalize`. Ensures: SSA form; the graph must be tidied and normalized again.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.combine.indexing import is_indexed
from wavesmith.combine.rebuild import is_arithmetic
from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import Block, Function, Loop
from wavesmith.ir.evaluate import evaluate, ones
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.optimize.counters import loops_of
from wavesmith.optimize.unroll import can_copy, peel

_MAX_TRIPS: Final = 64
_MAX_SIZE: Final = 2048  # generic instructions, afterwards


def unroll_indexing_loops(function: Function, target: Target) -> bool:
    """Says whether there were any."""
    b = Builder(function, target)
    changed = False
    for loop in loops_of(function):
        block = loop.header
        trips = _count_trips(block, loop) if _is_one_block(loop) else 0
        if trips:
            peel(b, block, trips - 1)
            block.insts[-1].srcs = [b.const(block.succs[1] is loop.latch, 1)]
            changed = True
    return changed


def _is_one_block(loop: Loop) -> bool:
    block = loop.header
    if loop.latch.preds != [block] or len(loop.latch.insts) > 1 or block.insts[-1].op is not g.IF:
        return False
    return all(can_copy(inst) for inst in block.insts)


def _count_trips(block: Block, loop: Loop) -> int:
    """0 unless there are few, and on each the index of some access is known."""
    indices = [inst.srcs[0] for inst in block.insts if is_indexed(inst)]
    known: dict[Source, int] = {}
    for trip in range(min(_MAX_TRIPS, _MAX_SIZE // len(block.insts)) if indices else 0):
        starts = [(phi.results[0], _value(phi.srcs[min(trip, 1)], known)) for phi in block.phis]
        known = {value: bits for value, bits in starts if bits >= 0}
        _run(block, known)
        condition = _value(block.insts[-1].srcs[0], known)
        if condition < 0 or all(_value(index, known) < 0 for index in indices):
            return 0
        if block.succs[0 if condition else 1] is not loop.latch:
            return trip + 1
    return 0


def _run(block: Block, known: dict[Source, int]) -> None:
    for inst in block.insts:
        if is_arithmetic(inst) and not g.is_float_arithmetic(inst.op):
            bits = [_value(src, known) for src in inst.srcs] + [0, 0]
            if min(bits) >= 0:
                result = evaluate(inst.op, inst.srcs[0].width, bits[0], bits[1], bits[2])
                known[inst.results[0]] = result & ones(inst.results[0].width)


def _value(source: Source, known: dict[Source, int]) -> int:
    """Its bits, or -1."""
    value = resolve(source)
    return value.bits if isinstance(value, Imm) else known.get(value, -1)
