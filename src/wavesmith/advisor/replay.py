"""Run the spiller on a problem without changing its code, and count what it would add."""

from __future__ import annotations

from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import NO_BANK, NO_INST, Block, Function, Inst, Temp
from wavesmith.regalloc.eviction import Evictor
from wavesmith.regalloc.eviction_gaps import REMAKE, TRANSFER
from wavesmith.regalloc.eviction_plan import Plan
from wavesmith.regalloc.spill import decide
from wavesmith.regalloc.spill_code import SpillCode, costs_nothing


def replay(plan: Plan) -> int:
    """The cost of the loads, stores and remade values, each weighted by its block's frequency."""
    liveness = plan.problem.lives.liveness
    blocks = liveness.function.blocks
    code = [block.insts for block in blocks]
    tally = _Tally(liveness.function, liveness.bank)
    try:
        decide(liveness, Evictor(plan), tally)
    finally:
        for block, insts in zip(blocks, code, strict=True):
            block.insts = insts
    return tally.total()


class _Tally(SpillCode):
    def __init__(self, function: Function, bank: int) -> None:
        super().__init__(function, bank, NO_BANK)
        self.reloads = 0
        self.stores: dict[Temp, int] = {}  # of each value, if it is stored wherever it leaves
        self.in_memory: list[Temp] = []

    def store(self, value: Temp, block: Block, line: int) -> list[Inst]:
        if not costs_nothing(value):
            self.stores[value] = self.stores.get(value, 0) + frequency(block)
        return []

    def reload(self, value: Temp, block: Block, line: int) -> Inst:
        self.reloads += frequency(block) * (REMAKE if costs_nothing(value) else TRANSFER)
        return NO_INST

    def keep_in_memory(self, phi: Inst, block: Block) -> None:
        self.in_memory.append(phi.results[0])

    def total(self) -> int:
        for value in self.in_memory:
            self.stores.pop(value, 0)
        stores = [min(runs, frequency(value.block)) for value, runs in self.stores.items()]
        return self.reloads + TRANSFER * sum(stores)
