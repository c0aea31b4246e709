"""Facts about loops: above all, which have their trips counted by constants.

Requires: `flow.normalize`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import Block, Function, Loop, Temp
from wavesmith.ir.evaluate import zeros_of_range
from wavesmith.ir.operands import Imm, Source

_TILE_DWORDS: Final = 16


class Counter:
    """It is `start` on the first trip, and never negative. `trips` is exact if nothing else ends
    the loop."""

    def __init__(self, value: Temp, start: int, step: int, trips: int) -> None:
        self.value = value
        self.start = start
        self.step = step
        self.trips = trips


def loops_of(function: Function) -> list[Loop]:
    return [b.loop for b in function.blocks if b.loop is not None and b.loop.header is b]


def is_crowded(block: Block) -> bool:
    """Whether its loop carries a whole tile, so that registers count for more than time."""
    return block.loop is not None and len(block.loop.header.phis) >= _TILE_DWORDS


def guess_divergence(function: Function) -> set[Source]:
    """The values made from a lane's id. It only guides choices, so it need not be right."""
    per_lane: set[Source] = set()
    for block in function.blocks:
        for inst in block.phis + block.insts:
            if inst.flags & g.PER_LANE or any(src in per_lane for src in inst.srcs):
                per_lane.update(inst.results)
    return per_lane


def find_counter(loop: Loop) -> Counter | None:
    """For a loop that ends with `if counter + step < bound, go round again`."""
    bottom = loop.latch.preds[0]
    branch = bottom.insts[-1]
    if len(loop.latch.preds) > 1 or branch.op is not g.IF or loop.latch is not bottom.succs[0]:
        return None
    test = resolve(branch.srcs[0])
    if not isinstance(test, Temp) or test.inst.op not in (g.ULT, g.SLT, g.ULE, g.SLE):
        return None
    stepped, bound = [resolve(src) for src in test.inst.srcs]
    if not isinstance(stepped, Temp) or stepped.inst.op is not g.ADD or not isinstance(bound, Imm):
        return None
    value, step = [resolve(src) for src in stepped.inst.srcs]
    if not isinstance(value, Temp) or not isinstance(step, Imm):
        return None
    if value.inst not in loop.header.phis or resolve(value.inst.srcs[1]) is not stepped:
        return None
    start = resolve(value.inst.srcs[0])
    end = bound.bits + (test.inst.op is g.ULE or test.inst.op is g.SLE)
    if not isinstance(start, Imm) or not start.bits < end or not step.bits:
        return None
    if end + step.bits >= 1 << value.width - 1 or loop.holds(bottom.succs[1]):
        return None
    return Counter(value, start.bits, step.bits, -((start.bits - end) // step.bits))


def bound_counters(function: Function) -> None:
    """Note the bits that each counter never sets. `combine.rebuild` then spreads them."""
    for loop in loops_of(function):
        counter = find_counter(loop)
        if counter is not None:
            moving = counter.start | counter.step
            low_zeros = (moving & -moving).bit_length() - 1
            last = counter.start + (counter.trips - 1) * counter.step
            counter.value.zeros = zeros_of_range(last, low_zeros, counter.value.width)
