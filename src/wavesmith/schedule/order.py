"""Schedule each block from its end, hiding latency as far as the registers allow.

Instructions keep the order of the input, except that each waits until enough others stand
between it and its first reader; so loads rise. When that would take more vector registers than
the limit, an instruction that frees some goes first; so values sink to their readers. The limit
is the top of an occupancy step: the best one that the kernel's peak can reach.

Requires: legal operands.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import VECTOR, Block, Inst, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.op import BRANCH, EFFECTS
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.schedule.graph import Node, build_graph

_MARGIN: Final = 6  # registers left for copies, and for the gaps between tuples
_DELAYED_VALU_SLOTS: Final = 3  # where a vector result cannot be read at once
_MAX_SCANNED: Final = 64
_INDEX_BITS: Final = 24
_INDEX_MASK: Final = (1 << _INDEX_BITS) - 1


def schedule(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    scheduler = _Scheduler(kernel, _DELAYED_VALU_SLOTS if target.has("delay_alu") else 1)
    best = budget.vector_step(0)
    peak = scheduler.run(best - _MARGIN)
    reachable = budget.vector_step(peak)
    if reachable > best:
        scheduler.run(reachable - _MARGIN)
    for block in kernel.blocks:
        block.insts = [inst for inst in block.insts if not _is_marker(inst)]


def _is_marker(inst: Inst) -> bool:
    return inst.op in (g.SCHEDULE_BARRIER, g.SCHEDULE_GROUP, g.WAVE_BARRIER)


def _is_boundary(inst: Inst) -> bool:
    op = inst.op
    if not op.flags & (EFFECTS | BRANCH):
        return False
    return (
        op.flags & BRANCH != 0 or op is g.SCHEDULE_BARRIER or op.index < 0 or op.name == "s_setprio"
    )


def _by_time(node: Node) -> int:
    """A heap entry: soonest ready first, and then latest in the input."""
    return node.ready_time << _INDEX_BITS | _INDEX_MASK - node.index


def _pop_index(heap: list[int]) -> int:
    return _INDEX_MASK - (heappop(heap) & _INDEX_MASK)


class _Scheduler:
    def __init__(self, kernel: KernelFunction, valu_slots: int) -> None:
        self.valu_slots = valu_slots
        self.kernel = kernel
        self.liveness = Liveness(kernel, VECTOR)
        self.makers: list[Node | None] = [None] * kernel.id_count
        self.live = [0] * kernel.id_count  # by value: `stamp` if it is live below this point
        self.stamp = 0
        self.pressure = 0
        self.peak = 0
        self.limit = 0

        self.nodes: list[Node] = []
        self.readers: dict[Temp, list[Node]] = {}  # of the values that are not yet live
        self.time = 0
        # Heaps of the nodes whose dependents are all placed. Entries stay until they surface.
        self.ready: list[int] = []  # latest in the input first
        self.early: list[int] = []  # likewise, but their latency is not yet covered
        self.pending: list[int] = []  # the same nodes, by when it will be
        self.freeing: list[int] = []  # those that need no more registers than they free

    def run(self, limit: int) -> int:
        """Gives the peak pressure of the new order."""
        self.limit = limit
        self.peak = 0
        for block in self.kernel.blocks:
            self._schedule_block(block)
        return self.peak

    def _schedule_block(self, block: Block) -> None:
        self.stamp += 1
        live_out = self.liveness.live_out[block.index]
        for value in live_out:
            self.live[value.id] = self.stamp
        self.pressure = len(live_out)
        insts = block.insts
        placed: list[Inst] = []
        end = len(insts)
        while end:
            start = end - 1
            if _is_boundary(insts[start]):
                while insts[start].flags & g.GLUED:
                    start -= 1
            else:
                while start and not _is_boundary(insts[start - 1]):
                    start -= 1
            self._schedule_run(insts[start:end], placed)
            end = start
        placed.reverse()
        block.insts = placed

    def _schedule_run(self, insts: list[Inst], placed: list[Inst]) -> None:
        nodes = self.nodes = build_graph(insts, self.makers, self.valu_slots)
        self.readers = {}
        self.time = 0
        self.ready, self.early, self.pending, self.freeing = [], [], [], []
        for node in nodes:
            for value in node.vector_sources:
                if self.live[value.id] != self.stamp:
                    node.gain -= 1
                    self.readers.setdefault(value, []).append(node)
        for node in nodes:
            if node.waiting_on == 0:
                node.ready_time = node.latency - 1 if node.vector_results else 0
                self._release(node)
        for _ in range(len(nodes)):
            node = self._choose()
            self._place(node)
            for position in range(node.end - 1, node.start - 1, -1):
                placed.append(insts[position])

    def _release(self, node: Node) -> None:
        for value in node.vector_results:
            node.gain += self.live[value.id] == self.stamp
        if node.ready_time <= self.time:
            heappush(self.ready, -node.index)
        else:
            heappush(self.early, -node.index)
            heappush(self.pending, _by_time(node))
        if node.gain >= 0:
            heappush(self.freeing, _by_time(node))

    def _latest(self, heap: list[int]) -> Node | None:
        while heap:
            node = self.nodes[-heap[0]]
            if not node.done:
                return node
            heappop(heap)
        return None

    def _choose(self) -> Node:
        pending = self.pending
        while pending and pending[0] >> _INDEX_BITS <= self.time:
            heappush(self.ready, -_pop_index(pending))
        node = self._latest(self.ready)
        while node is None:  # nothing can hide the latency
            self.time = max(self.time, pending[0] >> _INDEX_BITS)
            heappush(self.ready, -_pop_index(pending))
            node = self._latest(self.ready)
        if self.pressure - node.gain <= self.limit:
            return node
        while self.freeing:
            other = self.nodes[_pop_index(self.freeing)]
            if not other.done:
                return other
        held = self._latest(self.early)
        if held is not None and held.index > node.index:
            node = held
        return self._thriftiest(node) if node.accumulates else node

    def _thriftiest(self, node: Node) -> Node:
        """Among multiply-adds, one that shares a live operand: so tiles are used up whole."""
        for entry in self.ready[:_MAX_SCANNED] + self.early[:_MAX_SCANNED]:
            other = self.nodes[-entry]
            if not other.done and other.accumulates:
                if (other.gain, other.index) > (node.gain, node.index):
                    node = other
        return node

    def _place(self, node: Node) -> None:
        node.done = True
        self.time += node.cost
        self.pressure -= node.gain
        self.peak = max(self.peak, self.pressure)
        for value in node.vector_sources:
            if self.live[value.id] != self.stamp:
                self.live[value.id] = self.stamp
                for reader in self.readers[value]:
                    reader.gain += 1
                    if reader.gain == 0 and reader.waiting_on == 0 and not reader.done:
                        heappush(self.freeing, _by_time(reader))
        for earlier in node.reads:
            earlier.ready_time = max(earlier.ready_time, self.time + earlier.latency - earlier.cost)
            self._satisfy(earlier)
        for earlier in node.follows:
            self._satisfy(earlier)

    def _satisfy(self, node: Node) -> None:
        node.waiting_on -= 1
        if node.waiting_on == 0:
            self._release(node)
