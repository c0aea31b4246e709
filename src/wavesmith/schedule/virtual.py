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
from wavesmith.schedule.placer import Order
from wavesmith.schedule.search import Search
from wavesmith.schedule.throughput import busiest_cycles, cycles_per_wave
from wavesmith.schedule.values import GraphBuilder

_MARGIN: Final = 6  # registers left for copies, and for the gaps between tuples
_MODEST_EXTRA: Final = 24  # registers beyond a quarter more than are needed
_WORTH_REGISTERS: Final = 0.95  # of the estimated cycles, here and in the next
_WORTH_A_WAVE: Final = 0.85
_MAX_WAVES_LOST: Final = 4


def schedule(kernel: KernelFunction, target: Target, model: Model) -> None:
    scheduler = _Scheduler(kernel, target, model)
    needed = scheduler.fewest_registers()
    waves = scheduler.waves(needed)
    limit = min(scheduler.limit(waves), needed + needed // 4 + _MODEST_EXTRA)
    orders = [search.quickest(limit) for search in scheduler.searches]
    if any(order.was_limited for order in orders):
        orders = scheduler.spend_registers(orders, waves, limit)
    for block, search, order in zip(scheduler.blocks, scheduler.searches, orders, strict=True):
        insts = search.graph.instructions(order.nodes)
        block.insts = [inst for inst in insts if inst.op is not g.WAVE_BARRIER]


class _Scheduler:
    def __init__(self, kernel: KernelFunction, target: Target, model: Model) -> None:
        self.target = target
        self.model = model
        self.budget = Budget(kernel, target)
        liveness = Liveness(kernel, VECTOR)
        builder = GraphBuilder(kernel.id_count, Costs(model, target))
        self.searches: list[Search] = []
        self.blocks = [block for block in kernel.blocks if _has_a_choice(block)]
        self.carried = max([len(values) for values in liveness.live_out])
        for block in self.blocks:
            graph = builder.build(block, liveness.live_out[block.index])
            self.searches.append(Search(graph, liveness.peak(block), block.loop is not None))
        self.ceiling = self.budget.vgprs
        if self.budget.agprs:
            accumulators = max([_accumulators(values) for values in liveness.live_out])
            self.ceiling += min(accumulators, self.budget.agprs)

    def limit(self, waves: int) -> int:
        return min(self.ceiling, self.target.max_vgprs(waves)) - _MARGIN

    def waves(self, registers: int) -> int:
        waves = min(self.budget.waves, self.target.waves_by_vgprs(registers))
        return max(waves, self.budget.min_waves)

    def fewest_registers(self) -> int:
        """A block is squeezed only if it fits neither full occupancy nor what another needs."""
        free = self.limit(self.target.max_waves)
        needed = self.carried
        for search in sorted(self.searches, key=_peak, reverse=True):
            room = min(max(free, needed), self.limit(self.waves(needed)))
            needed = max(needed, search.squeeze() if search.peak > room else search.peak)
        return needed

    def spend_registers(self, orders: list[Order], waves: int, limit: int) -> list[Order]:
        """Try the rest of this step of occupancy, and then the next few steps."""
        busiest = [busiest_cycles(each.graph, self.model, self.target) for each in self.searches]
        best, best_cycles = orders, self._cycles(busiest, orders, waves)
        least_cycles = sum([busiest[index] * frequency(b) for index, b in enumerate(self.blocks)])
        for fewer in range(waves, max(waves - _MAX_WAVES_LOST, self.budget.min_waves) - 1, -1):
            wanted = best_cycles * (_WORTH_REGISTERS if fewer == waves else _WORTH_A_WAVE)
            if self.limit(fewer) > limit and least_cycles < wanted:
                limit = self.limit(fewer)
                orders = [
                    search.quickest(limit) if order.was_limited else order
                    for search, order in zip(self.searches, orders, strict=True)
                ]
                cycles = self._cycles(busiest, orders, fewer)
                if cycles < wanted:
                    best, best_cycles = orders, cycles
        return best

    def _cycles(self, busiest: list[int], orders: list[Order], waves: int) -> float:
        total = 0.0
        for index, block in enumerate(self.blocks):
            total += cycles_per_wave(busiest[index], orders[index].cycles, waves) * frequency(block)
        return total


def _has_a_choice(block: Block) -> bool:
    """Most blocks are only a branch, with at most the comparison for it."""
    insts = block.insts
    return len(insts) > 2 or insts[0].op.flags & (LOADS | STORES | EFFECTS) != 0


def _peak(search: Search) -> int:
    return search.peak


def _accumulators(values: list[Temp]) -> int:
    return len([value for value in values if value.inst.op.flags & MFMA])
