"""Schedule before allocation: hide as much latency as the best reachable occupancy allows.

Blocks go in order of their pressure. Each is first squeezed towards the register limit of the
occupancy chosen so far, and the occupancy drops a step only if that fails. Then the block is
ordered for speed within the limit. So the limit never costs a wave that some order would keep.

Requires: legal operands.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import VECTOR, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.op import MFMA
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.schedule.costs import Costs
from wavesmith.schedule.graph import Graph, Node
from wavesmith.schedule.placer import SCALAR_ROOM, Order, place
from wavesmith.schedule.ranks import by_depth, by_loads
from wavesmith.schedule.values import GraphBuilder

_MARGIN: Final = 6  # registers left for copies, and for the gaps between tuples
_GOOD_ENOUGH_PERCENT: Final = 105  # of the cycles that it takes just to issue a block
_MAX_RETRIED: Final = 2000  # instructions in a block for which several orders are tried


def schedule(kernel: KernelFunction, target: Target, model: Model) -> None:
    liveness = Liveness(kernel, VECTOR)
    limits = _Limits(kernel, target, liveness)
    builder = GraphBuilder(kernel.id_count, Costs(model, target))
    peaks = [liveness.peak(block) for block in kernel.blocks]
    searches: dict[int, _Search] = {}
    for index in sorted(range(len(peaks)), key=peaks.__getitem__, reverse=True):
        if peaks[index] > limits.registers:
            graph = builder.build(kernel.blocks[index], liveness.live_out[index])
            searches[index] = _Search(graph, peaks[index])
            limits.allow(searches[index].squeeze(limits.registers))
    for block in kernel.blocks:
        search = searches.pop(block.index, None)
        if search is None and len(block.insts) > 2:
            graph = builder.build(block, liveness.live_out[block.index])
            search = _Search(graph, peaks[block.index])
        if search is not None:
            order = search.quickest(limits.registers, block.loop is not None)
            block.insts = search.graph.instructions(order.nodes)
        block.insts = [inst for inst in block.insts if inst.op is not g.WAVE_BARRIER]


class _Limits:
    """The vector registers that the best occupancy still within reach allows."""

    def __init__(self, kernel: KernelFunction, target: Target, liveness: Liveness) -> None:
        self.budget = Budget(kernel, target)
        self.target = target
        self.ceiling = self.budget.vgprs
        if self.budget.agprs:
            accumulators = max([_accumulators(values) for values in liveness.live_out])
            self.ceiling += min(accumulators, self.budget.agprs)
        self.registers = 0
        self.allow(0)

    def allow(self, peak: int) -> None:
        waves = min(self.budget.waves, self.target.waves_by_vgprs(peak))
        step = min(self.ceiling, self.target.max_vgprs(waves))
        self.registers = max(self.registers, step - _MARGIN)


def _accumulators(values: list[Temp]) -> int:
    return len([value for value in values if value.inst.op.flags & MFMA])


class _Search:
    """The best order found so far for one block."""

    def __init__(self, graph: Graph, peak: int) -> None:
        self.graph = graph
        self.peak = peak  # as it is written
        self.best: Order | None = None
        self.squeezed_to = 0

    def squeeze(self, limit: int) -> int:
        """Gives the fewest registers that it was found to need."""
        self.best = place(self.graph, self.graph.nodes, limit)
        self.squeezed_to = limit
        return self.best.peak

    def quickest(self, limit: int, is_in_loop: bool) -> Order:
        best = self.best
        start = self.graph.nodes
        if best is not None and self.peak > limit:
            if best.peak > limit and limit == self.squeezed_to:
                return best
            start = best.nodes
        best = self._try(by_loads(start), limit)
        if best.peak > limit or (is_in_loop and self._stalls(best)):
            best = self._try(start, limit)
        if is_in_loop and self._stalls(best):
            best = self._try(by_depth(start), limit)
        return best

    def _stalls(self, order: Order) -> bool:
        if len(order.nodes) > _MAX_RETRIED:
            return False
        busy = sum([node.issue for node in order.nodes])
        return 100 * order.cycles > _GOOD_ENOUGH_PERCENT * busy

    def _try(self, ranked: list[Node], limit: int) -> Order:
        order = place(self.graph, ranked, limit)
        if self.best is None or _badness(order, limit) < _badness(self.best, limit):
            self.best = order
        return self.best


def _badness(order: Order, limit: int) -> tuple[int, int, int]:
    return max(order.peak, limit), max(order.scalar_peak, SCALAR_ROOM), order.cycles
