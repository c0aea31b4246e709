"""Look for one block's thriftiest order, and for its quickest within a number of registers."""

from __future__ import annotations

from typing import Final

from wavesmith.schedule.graph import Graph, Node
from wavesmith.schedule.placer import SCALAR_ROOM, Order, peak_of, place
from wavesmith.schedule.ranks import by_demand, by_depth, by_loads
from wavesmith.schedule.tiles import fewest_passes

_GOOD_ENOUGH_PERCENT: Final = 105  # of the cycles that it takes just to issue the block
_MAX_RETRIED: Final = 2000  # instructions in a block for which several orders are tried
_FEWEST_SUMS: Final = 16  # in a block that may be a tile of a matrix product
_SLACK_SHARE: Final = 16  # of the limit, for loads in flight where a loop is over it anyway


class Search:
    def __init__(self, graph: Graph, peak: int, is_in_loop: bool) -> None:
        self.graph = graph
        self.peak = peak  # as it is written
        self.is_in_loop = is_in_loop
        self.thriftiest: Order | None = None
        self.issue_cycles = self.loads = self.sums = 0
        for node in graph.nodes:
            self.issue_cycles += node.issue
            self.loads += node.figures.is_load
            self.sums += node.figures.accumulates

    def squeeze(self) -> int:
        """Gives the fewest registers that it was found to need.

        Sums that are written one after another need all their terms at once. Taken side by side,
        which is the order of their depth, they need few. Where much is made before any of it is
        stored, it helps to make each value on demand.
        """
        nodes = self.graph.nodes
        best = place(self.graph, nodes, 0)
        if self.sums >= _FEWEST_SUMS:
            best = self._thriftier(best, by_depth(nodes))
        lazy = by_demand(nodes)
        if peak_of(self.graph, lazy) < best.peak:  # far cheaper than to place them
            best = self._thriftier(best, lazy)
        self.thriftiest = best
        return min(best.peak, self.peak)

    def quickest(self, limit: int) -> Order:
        thriftiest = self.thriftiest
        if thriftiest is None or self.peak <= limit:
            start = self.graph.nodes
            best = place(self.graph, by_loads(start) if self.loads else start, limit)
            if self.loads and (best.peak > limit or self._stalls(best)):
                best = self._better(best, start, limit)
        else:
            start = thriftiest.nodes
            if thriftiest.peak > limit:
                return self._overflowing(thriftiest, limit)
            best = self._better(thriftiest, start, limit)
            if self.loads and self._stalls(best):
                best = self._better(best, by_loads(start), limit)
        return self._better(best, by_depth(start), limit) if self._stalls(best) else best

    def _overflowing(self, thriftiest: Order, limit: int) -> Order:
        if self.is_in_loop and self.sums >= _FEWEST_SUMS:
            thriftiest = fewest_passes(self.graph, thriftiest, limit)
        slack = limit // _SLACK_SHARE if self.is_in_loop else 0
        order = place(self.graph, thriftiest.nodes, limit, slack)
        return order if order.peak <= thriftiest.peak + slack else thriftiest

    def _stalls(self, order: Order) -> bool:
        """Whether another try is worth its time."""
        if not self.is_in_loop or len(order.nodes) > _MAX_RETRIED:
            return False
        return 100 * order.cycles > _GOOD_ENOUGH_PERCENT * self.issue_cycles

    def _thriftier(self, best: Order, ranked: list[Node]) -> Order:
        order = place(self.graph, ranked, 0)
        return order if order.peak < best.peak else best

    def _better(self, best: Order, ranked: list[Node], limit: int) -> Order:
        order = place(self.graph, ranked, limit)
        return order if _badness(order, limit) < _badness(best, limit) else best


def _badness(order: Order, limit: int) -> tuple[int, int, int]:
    return max(order.peak, limit), max(order.scalar_peak, SCALAR_ROOM), order.cycles
