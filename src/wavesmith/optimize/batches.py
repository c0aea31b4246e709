"""Run the trips of a short loop several at a time, so that their loads share one wait.

A loop of one block whose trips are counted at run time gets a copy before it, which makes a batch
of trips for as long as more than a batch is left. The loop itself makes the rest, and so always the
last trip: nothing after it changes. It makes all the trips if the counter is to wrap on its way to
the bound, or if a batch before the bound would.

Requires: `flow.normalize`, and `Temp.block`. Ensures: SSA form; the graph must be normalized again.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.flow.speculate import FREE_OPS, is_pure
from wavesmith.ir import generic as g
from wavesmith.ir.alias import is_load
from wavesmith.ir.cfg import add_edge, end_with_jump
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp, define
from wavesmith.ir.evaluate import maximum
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.optimize.cloning import clone, replaced
from wavesmith.optimize.counters import guess_divergence, loops_of

_TRIPS: Final = 4  # in a batch
_MAX_SIZE: Final = 10  # generic instructions in a trip
_MAX_LOADED_DWORDS: Final = 4  # likewise
_MAX_STEP: Final = 1 << 24


class _Count:
    """The loop goes on at least for as long as `phi` has not come to `bound`, in this order."""

    def __init__(self, phi: Inst, bound: Source, order: Op) -> None:
        self.phi = phi
        self.bound = bound
        self.order = order
        self.stride = _TRIPS * _step_of(phi)  # of a batch

    def is_before(self, b: Builder, counter: Source, bound: Source) -> Source:
        low, high = (counter, bound) if self.stride > 0 else (bound, counter)
        return b.binary(self.order, b.adopt(low), b.adopt(high))

    def is_often_long(self, per_lane: set[Source]) -> bool:
        """Where each lane has a count of its own, the wave makes the most batches of any lane
        and then the most single trips of any: seldom fewer than before."""
        start = self.phi.srcs[0]
        if start in per_lane or self.bound in per_lane:
            return False
        return maximum(self.bound if self.stride > 0 else start) > 2 * abs(self.stride)

    def no_wrap(self) -> int:
        """What holds for each step in a batch."""
        return g.NSW if self.order is g.SLT else g.NUW if self.stride > 0 else 0


def batch_trips(function: Function, target: Target) -> bool:
    """Says whether any loop changed."""
    counts: dict[Block, _Count] = {}
    for loop in loops_of(function):
        count = _find_count(loop) if _is_short(loop) else None
        if count is not None and _waits_on_each_trip(loop.header):
            counts[loop.header] = count
    per_lane = guess_divergence(function) if counts else set()
    chosen = [block for block, count in counts.items() if count.is_often_long(per_lane)]
    for block in chosen:
        _add_batches(Builder(function, target), block, counts[block])
    return bool(chosen)


def _is_short(loop: Loop) -> bool:
    block = loop.header
    branch = block.insts[-1]
    if loop.latch.preds != [block] or len(loop.latch.insts) > 1 or branch.op is not g.IF:
        return False
    size = len([inst for inst in block.insts[:-1] if inst.op not in FREE_OPS])
    return size <= _MAX_SIZE and not branch.flags & g.ROLLED


def _step_of(phi: Inst) -> int:
    """0 unless each trip adds a constant."""
    stepped = phi.srcs[1]
    if not isinstance(stepped, Temp) or stepped.inst.op is not g.ADD:
        return 0
    start, step = stepped.inst.srcs
    if start is not phi.results[0] or not isinstance(step, Imm):
        return 0
    return step.signed() if abs(step.signed()) <= _MAX_STEP else 0


def _find_count(loop: Loop) -> _Count | None:
    block = loop.header
    test = block.insts[-1].srcs[0]
    if not isinstance(test, Temp) or test.inst.op not in (g.EQ, g.NE, g.ULT, g.ULE, g.SLT, g.SLE):
        return None
    op, stays = test.inst.op, block.succs[0] is loop.latch
    for phi in block.phis:
        step = _step_of(phi)
        for side, value in enumerate(test.inst.srcs if step else []):
            bound = test.inst.srcs[1 - side]
            if value is not phi.results[0] and value is not phi.srcs[1]:
                continue
            if isinstance(bound, Temp) and loop.holds(bound.block):
                continue
            if op is g.EQ or op is g.NE:
                return _Count(phi, bound, g.SLT) if stays == (op is g.NE) else None
            stays_below = stays == (side == 0)
            order = g.ULT if op is g.ULT or op is g.ULE else g.SLT
            return _Count(phi, bound, order) if stays_below == (step > 0) else None
    return None


def _waits_on_each_trip(block: Block) -> bool:
    """Whether it only computes and loads, from addresses that no earlier trip has loaded."""
    body = block.insts[:-1]
    dwords = sum([len(inst.results) for inst in body if is_load(inst)])
    if not 0 < dwords <= _MAX_LOADED_DWORDS or not all(is_load(i) or is_pure(i) for i in body):
        return False
    loaded: set[Source] = set()
    for inst in body:
        if is_load(inst) or any(src in loaded for src in inst.srcs):
            loaded.update(inst.results)
    late: set[Source] = {phi.results[0] for phi in block.phis if phi.srcs[1] in loaded}
    for inst in body:
        if any(src in late for src in inst.srcs):
            if is_load(inst):
                return False
            late.update(inst.results)
    return True


def _add_batches(b: Builder, block: Block, count: _Count) -> None:
    preheader, batch, rest = block.preds[0], Block(""), Block("")
    b.line = block.insts[-1].line
    preheader.insts.pop()
    preheader.succs = []
    b.enter(preheader)
    bound = b.adopt(count.bound)
    limit = b.with_number(g.ADD, bound, -count.stride)
    tests = [count.is_before(b, count.phi.srcs[0], limit), count.is_before(b, limit, bound)]
    _branch(b, b.make(g.AND, tests), batch, rest)
    b.enter(batch)
    starts: list[Source] = [_new_phi(b, batch, phi, [phi.srcs[0]]) for phi in block.phis]
    ends = _run_batch(b, block, count, starts)
    _branch(b, count.is_before(b, ends[block.phis.index(count.phi)], limit), batch, rest)
    for phi, carried, end in zip(block.phis, batch.phis, ends, strict=True):
        carried.srcs.append(end)
        phi.srcs[0] = _new_phi(b, rest, phi, [phi.srcs[0], end])
    end_with_jump(rest, b.line)
    rest.succs = [block]
    block.preds[0] = rest


def _branch(b: Builder, condition: Source, taken: Block, other: Block) -> None:
    b.emit(g.IF, [condition])
    add_edge(b.block, taken)
    add_edge(b.block, other)


def _new_phi(b: Builder, block: Block, like: Inst, srcs: list[Source]) -> Temp:
    result = b.function.new_temp(like.results[0].width)
    result.zeros = like.results[0].zeros
    block.phis.append(define(g.PHI, result, srcs, like.line))
    return result


def _run_batch(b: Builder, block: Block, count: _Count, starts: list[Source]) -> list[Source]:
    """Gives the phis' values for the next trip. Counters are counted from the batch's start, and
    keep their promise not to wrap: that is how neighbouring loads are recognised."""
    values = starts
    for trip in range(1, _TRIPS + 1):
        copies: dict[Source, Source] = {}
        for phi, start, value in zip(block.phis, starts, values, strict=True):
            copies[phi.results[0]] = value
            stepped = phi.srcs[1]
            if isinstance(stepped, Temp) and _step_of(phi):
                step = b.const(trip * _step_of(phi))
                flags = stepped.inst.flags | (count.no_wrap() if phi is count.phi else 0)
                copies[stepped] = b.value(g.ADD, [start, step], 32, flags)
        body = [i for i in block.insts[:-1] if not i.results or i.results[0] not in copies]
        clone(b, body, copies)
        values = [replaced(b, phi.srcs[1], copies) for phi in block.phis]
    return values
