"""List scheduling from the end of a block, within a number of vector registers.

Time counts cycles back from the end. A node is released once all that depend on it are placed,
and is ready once enough time has passed to cover its latency. Of those that are ready, the one
of highest rank is placed; but a unit that stays busy after an issue, such as the matrix core, is
served first whenever it is free, so that other work falls into its shadow. When the choice would
take more registers than the limit, a node that frees some goes first.

Each step takes logarithmic time.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final

from wavesmith.schedule.graph import Graph, Node, Value

NO_LIMIT: Final = 1 << 20
SCALAR_ROOM: Final = 24  # SGPRs for lane masks; beyond them, each is made just before its use

_MAX_SCANNED: Final = 64
_INDEX_BITS: Final = 24
_INDEX_MASK: Final = (1 << _INDEX_BITS) - 1


class Order:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.cycles = 0  # for one wave alone
        self.peak = 0  # of the vector registers
        self.scalar_peak = 0  # of the SGPRs that the block's vector instructions write
        self.was_limited = False


def place(graph: Graph, ranked: list[Node], limit: int, slack: int = 0) -> Order:
    """`ranked` is the graph's nodes in the order that they would best keep.

    Loads may keep `slack` registers in flight even where the limit cannot be met.
    """
    return _Placer(graph, ranked, limit, slack).run()


def peak_of(graph: Graph, nodes: list[Node]) -> int:
    """The vector registers that they take in just this order."""
    for value in graph.values:
        value.is_live = value.is_live_out
    peak = pressure = graph.live_out
    for node in reversed(nodes):
        for value in node.results:
            pressure -= value.is_live
        for value in node.sources:
            pressure += not value.is_live
            value.is_live = True
        peak = max(peak, pressure)
    return peak


class _Unit:
    """A resource that an instruction holds for longer than it takes to issue."""

    def __init__(self, resource: int) -> None:
        self.resource = resource
        self.ready: list[int] = []
        self.last_time = -NO_LIMIT


class _Placer:
    def __init__(self, graph: Graph, ranked: list[Node], limit: int, slack: int) -> None:
        self.ranked = ranked
        self.limit = limit
        self.slack = slack
        self.in_flight = 0  # registers of the released loads
        self.order = Order()
        self.time = 0
        self.pressure = self.order.peak = graph.live_out
        self.scalars = 0
        self.next_mask = 0
        self.last: Node | None = None
        # Heaps of released nodes. An entry stays until it surfaces.
        self.ready: list[int] = []  # by rank
        self.early: list[int] = []  # likewise, but not ready or waiting for a unit
        self.pending: list[int] = []  # by when they will be ready
        # Likewise, those that free as many registers as they need; kept once the limit is met.
        self.freeing: list[int] = []
        self.units: list[_Unit] = []
        self.masks: list[Node] = []  # released vector instructions that write SGPRs
        for rank, node in enumerate(ranked):
            node.rank = rank
            node.waiting_on = node.dependents
            node.ready_time = node.tail
            node.gain = 0
            node.done = False
        for value in graph.values:
            value.is_live = value.is_live_out
            if not value.is_live:
                for reader in value.readers:
                    reader.gain -= 1

    def run(self) -> Order:
        for node in self.ranked:
            if node.dependents == 0:
                self._release(node)
        for _ in range(len(self.ranked)):
            self._place(self._choose())
        self.order.nodes.reverse()
        self.order.cycles = self.time
        return self.order

    def _release(self, node: Node) -> None:
        for value in node.results:
            node.gain += value.is_live
        if node.figures.is_load:
            self.in_flight += len(node.results)
        if node.scalar_results and node.figures.is_valu:
            self.masks.append(node)
        if node.ready_time - node.issue <= self.time:
            self._make_ready(node)
        else:
            heappush(self.early, -node.rank)
            heappush(self.pending, _by_time(node))
        if self.order.was_limited and node.gain >= 0:
            heappush(self.freeing, _by_time(node))

    def _make_ready(self, node: Node) -> None:
        if node.figures.resource < 0:
            heappush(self.ready, -node.rank)
        else:
            heappush(self._unit(node).ready, -node.rank)
            heappush(self.early, -node.rank)

    def _unit(self, node: Node) -> _Unit:
        for unit in self.units:
            if unit.resource == node.figures.resource:
                return unit
        self.units.append(_Unit(node.figures.resource))
        return self.units[-1]

    def _top(self, heap: list[int]) -> Node | None:
        while heap:
            node = self.ranked[-heap[0]]
            if not node.done:
                return node
            heappop(heap)
        return None

    def _pop_soonest(self, heap: list[int]) -> Node:
        return self.ranked[_INDEX_MASK - (heappop(heap) & _INDEX_MASK)]

    def _choose(self) -> Node:
        partner = self._partner()
        node = partner or self._oldest_mask() or self._quickest()
        if self.pressure - node.gain <= self.limit or (
            node is partner and node.figures.accumulates
        ):
            return node
        if not self.order.was_limited:
            self.order.was_limited = True
            self.freeing = sorted([_by_time(each) for each in self.ranked if _is_freeing(each)])
        while self.freeing:
            other = self.ranked[_INDEX_MASK - (self.freeing[0] & _INDEX_MASK)]
            if not other.done and self._may_fly_on(other):
                break
            heappop(self.freeing)
            if not other.done:
                return other
        for held in (self._top(self.ready), self._top(self.early)):
            if held is not None and held.rank > node.rank and not self._may_fly_on(held):
                node = held
        return self._thriftiest(node) if node.figures.accumulates else node

    def _may_fly_on(self, node: Node) -> bool:
        is_early = node.ready_time - node.issue > self.time
        return node.figures.is_load and is_early and 0 < self.in_flight <= self.slack

    def _partner(self) -> Node | None:
        partner = None if self.last is None else self.last.partner
        return None if partner is None or partner.waiting_on or partner.done else partner

    def _oldest_mask(self) -> Node | None:
        while self.scalars > SCALAR_ROOM and self.next_mask < len(self.masks):
            node = self.masks[self.next_mask]
            if not node.done:
                return node
            self.next_mask += 1
        return None

    def _quickest(self) -> Node:
        """The best of those that can be placed with the least stall."""
        now = self.time
        pending = self.pending
        while True:
            while pending and pending[0] >> _INDEX_BITS <= now:
                self._make_ready(self._pop_soonest(pending))
            soonest = pending[0] >> _INDEX_BITS if pending else 1 << 60
            for unit in self.units:
                node = self._top(unit.ready)
                if node is not None:
                    free_time = unit.last_time + node.figures.occupancy - node.issue
                    if free_time <= now:
                        return node
                    soonest = min(soonest, free_time)
            node = self._top(self.ready)
            if node is not None:
                return node
            assert soonest < 1 << 60, "the dependences have a cycle"
            now = soonest

    def _thriftiest(self, node: Node) -> Node:
        """Among multiply-adds, one that shares a live operand: so tiles are used up whole."""
        for entry in self.ready[:_MAX_SCANNED] + self.early[:_MAX_SCANNED]:
            other = self.ranked[-entry]
            if not other.done and other.figures.accumulates:
                if other.gain > node.gain or (other.gain == node.gain and other.rank > node.rank):
                    node = other
        return node

    def _place(self, node: Node) -> None:
        node.done = True
        self.last = node
        self.order.nodes.append(node)
        self.time = max(self.time + node.issue, node.ready_time)
        if node.figures.resource >= 0:
            unit = self._unit(node)
            unit.last_time = self.time = max(self.time, unit.last_time + node.figures.occupancy)
        self.pressure -= node.gain
        if node.figures.is_load:
            self.in_flight -= len(node.results)
        self.order.peak = max(self.order.peak, self.pressure)
        for value in node.sources:
            if not value.is_live:
                self._make_live(value)
        if node.scalar_sources or node.scalar_results:
            self._count_scalars(node)
        for index, earlier in enumerate(node.before):
            earlier.ready_time = max(earlier.ready_time, self.time + node.delays[index])
            earlier.waiting_on -= 1
            if earlier.waiting_on == 0:
                self._release(earlier)

    def _make_live(self, value: Value) -> None:
        value.is_live = True
        for reader in value.readers:
            reader.gain += 1
            if self.order.was_limited and reader.gain == 0 and _is_freeing(reader):
                heappush(self.freeing, _by_time(reader))

    def _count_scalars(self, node: Node) -> None:
        for value in node.scalar_results:
            self.scalars -= value.is_live
        for value in node.scalar_sources:
            self.scalars += not value.is_live
            value.is_live = True
        self.order.scalar_peak = max(self.order.scalar_peak, self.scalars)


def _is_freeing(node: Node) -> bool:
    return node.gain >= 0 and node.waiting_on == 0 and not node.done


def _by_time(node: Node) -> int:
    """A heap entry: soonest ready first, and then highest rank."""
    return max(node.ready_time - node.issue, 0) << _INDEX_BITS | _INDEX_MASK - node.rank
