"""Schedule before allocation: choose an occupancy, and order each block for speed within it.

The occupancy is the best that the thriftiest order of every block allows, and the first try takes
only a few more registers than that order. If that starves the kernel of loads in flight, more are
spent, and then waves given up, as far as each is estimated to win by a margin.

Requires: legal operands.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import VECTOR, Block, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.op import EFFECTS, LOADS, MFMA, STORES
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.schedule.costs import Costs
from wavesmith.schedule.graph import Graph
from wavesmith.schedule.placer import Order
from wavesmith.schedule.search import Search
from wavesmith.schedule.throughput import Throughput, cycles_per_wave
from wavesmith.schedule.values import GraphBuilder
from wavesmith.select.pairs import HALVES

_MARGIN: Final = 6  # registers left for copies, and for the gaps between tuples
_GAPS_SHARE: Final = 12  # of the registers, that many aligned pairs leave unused between them
_MODEST_EXTRA: Final = 24  # registers beyond a quarter more than are needed
_WORTH_REGISTERS: Final = 0.95  # of the estimated cycles, here and in the next
_WORTH_A_WAVE: Final = 0.85
_MAX_WAVES_LOST: Final = 4


def schedule(kernel: KernelFunction, target: Target, model: Model) -> None:
    scheduler = _Scheduler(kernel, target, model)
    needed = scheduler.fewest_registers()
    waves = scheduler.waves(needed)
    limit = scheduler.first_limit(waves, needed)
    orders = [part.quickest(limit) for part in scheduler.parts]
    if any(order.was_limited for order in orders):
        orders = scheduler.spend_registers(orders, waves, limit)
    for index, part in enumerate(scheduler.parts):
        part.block.insts = [inst for inst in orders[index].insts if inst.op is not g.WAVE_BARRIER]
        part.drop_graph()


class _Part:
    """A block. Its graph is kept only while needed, so that the next reuses memory in the cache."""

    def __init__(
        self, block: Block, liveness: Liveness, builder: GraphBuilder, throughput: Throughput
    ) -> None:
        self.block = block
        self.live_out = liveness.live_out[block.index]
        self.peak = liveness.peak(block)
        self.builder = builder
        self.throughput = throughput
        self.busiest = -1  # see `Throughput`; known after `quickest`
        self._search: Search | None = None

    def search(self) -> Search:
        if self._search is None:
            graph = self.builder.build(self.block, self.live_out)
            self._search = Search(graph, self.peak, self.block.loop is not None)
        return self._search

    def quickest(self, limit: int) -> _Result:
        search = self.search()
        result = _Result(search.graph, search.quickest(limit))
        if self.busiest < 0:
            self.busiest = self.throughput.busiest_cycles(search.graph)
        if not result.was_limited:  # more registers would be of no use
            self.drop_graph()
        return result

    def drop_graph(self) -> None:
        if self._search is not None:
            self._search.graph.break_cycles()
            self._search = None


class _Result:
    """An order that does not hold on to its graph."""

    def __init__(self, graph: Graph, order: Order) -> None:
        self.insts = graph.instructions(order.nodes)
        self.cycles = order.cycles
        self.was_limited = order.was_limited


class _Scheduler:
    def __init__(self, kernel: KernelFunction, target: Target, model: Model) -> None:
        self.target = target
        self.budget = Budget(kernel, target)
        liveness = Liveness(kernel, VECTOR)
        builder = GraphBuilder(kernel.id_count, Costs(model, target))
        throughput = Throughput(model, target)
        blocks = [block for block in kernel.blocks if _has_a_choice(block)]
        self.parts = [_Part(block, liveness, builder, throughput) for block in blocks]
        self.carried = max([len(values) for values in liveness.live_out])
        self.ceiling = self.budget.vgprs
        if self.budget.agprs:
            accumulators = max([_accumulators(values) for values in liveness.live_out])
            self.ceiling += min(accumulators, self.budget.agprs)

    def limit(self, waves: int) -> int:
        return min(self.ceiling, self.target.max_vgprs(waves)) - _MARGIN

    def first_limit(self, waves: int, needed: int) -> int:
        most = self.limit(waves)
        limit = min(most, needed + needed // 4 + _MODEST_EXTRA)
        roomy = max(most - most // _GAPS_SHARE, (most + needed) // 2)
        if roomy >= limit:
            return limit
        crowded = [part for part in self.parts if 2 * part.peak > limit]
        return roomy if any(_is_full_of_pairs(part.block) for part in crowded) else limit

    def waves(self, registers: int) -> int:
        waves = min(self.budget.waves, self.target.waves_by_vgprs(registers))
        return max(waves, self.budget.min_waves)

    def fewest_registers(self) -> int:
        """A block is squeezed only if it fits neither full occupancy nor what another needs."""
        free = self.limit(self.target.max_waves)
        needed = self.carried
        for part in sorted(self.parts, key=_peak, reverse=True):
            room = min(max(free, needed), self.limit(self.waves(needed)))
            needed = max(needed, part.search().squeeze() if part.peak > room else part.peak)
        return needed

    def spend_registers(self, orders: list[_Result], waves: int, limit: int) -> list[_Result]:
        """Try the rest of this step of occupancy, and then the next few steps."""
        best, best_cycles = orders, self._cycles(orders, waves)
        least_cycles = sum([part.busiest * frequency(part.block) for part in self.parts])
        for fewer in range(waves, max(waves - _MAX_WAVES_LOST, self.budget.min_waves) - 1, -1):
            wanted = best_cycles * (_WORTH_REGISTERS if fewer == waves else _WORTH_A_WAVE)
            if self.limit(fewer) > limit and least_cycles < wanted:
                limit = self.limit(fewer)
                orders = [
                    part.quickest(limit) if order.was_limited else order
                    for part, order in zip(self.parts, orders, strict=True)
                ]
                cycles = self._cycles(orders, fewer)
                if cycles < wanted:
                    best, best_cycles = orders, cycles
        return best

    def _cycles(self, orders: list[_Result], waves: int) -> float:
        total = 0.0
        for part, order in zip(self.parts, orders, strict=True):
            total += cycles_per_wave(part.busiest, order.cycles, waves) * frequency(part.block)
        return total


def _has_a_choice(block: Block) -> bool:
    """Most blocks are only a branch, with at most the comparison for it."""
    insts = block.insts
    return len(insts) > 2 or insts[0].op.flags & (LOADS | STORES | EFFECTS) != 0


def _is_full_of_pairs(block: Block) -> bool:
    """Whether over a fifth of it is packed arithmetic on floats."""
    return 5 * len([inst for inst in block.insts if inst.op.name in HALVES]) > len(block.insts)


def _peak(part: _Part) -> int:
    return part.peak


def _accumulators(values: list[Temp]) -> int:
    return len([value for value in values if value.inst.op.flags & MFMA])
