"""Turn a variable that is assigned in many places into SSA values (after Braun et al.).

First say what each block leaves in the variable, then ask what it holds on entry to a block.
Phis are made on demand; `ir.cleanup.remove_trivial_phis` removes the needless ones afterwards.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_BANK, Block, Function, Temp, define
from wavesmith.ir.operands import Source, Undef


class Variable:
    def __init__(self, function: Function, width: int, bank: int = NO_BANK) -> None:
        """With a bank, the variable is one dword of machine code."""
        self.function = function
        self.width = width
        self.bank = bank
        self.assigned: dict[Block, Source] = {}
        self._on_entry: dict[Block, Source] = {}
        self._promises: dict[Block, Temp] = {}
        self._joins: set[Block] | None = None  # those that may need a phi, if known

    def assign(self, block: Block, value: Source) -> None:
        self.assigned[block] = value

    def read(self, block: Block) -> Source:
        """Its value after the block's assignments so far. Call `finish` when all are known."""
        value = self.assigned.get(block)
        if value is not None:
            return value
        promise = self._promises.get(block)
        if promise is None:
            promise = self._promises[block] = self._new_temp()
        return promise

    def finish(self, frontiers: list[list[Block]] | None = None) -> None:
        """Given the dominance frontiers, it steps over the joins that no assignment leads to."""
        if frontiers is not None and self._promises:
            self._joins = joins = set()
            work = list(self.assigned)
            while work:
                for join in frontiers[work.pop().index]:
                    if join not in joins:
                        joins.add(join)
                        work.append(join)
        for block, promise in self._promises.items():
            promise.forward = self.on_entry(block)
        self._on_entry = {}

    def on_entry(self, block: Block) -> Source:
        unfilled: list[Block] = []
        value = self._look_up(block, unfilled)
        while unfilled:
            join = unfilled.pop()
            result = self._on_entry[join]
            assert isinstance(result, Temp)
            for pred in join.preds:
                assigned = self.assigned.get(pred)
                result.inst.srcs.append(
                    self._look_up(pred, unfilled) if assigned is None else assigned
                )
        return value

    def _look_up(self, block: Block, unfilled: list[Block]) -> Source:
        passed: list[Block] = []
        value = self._on_entry.get(block)
        while value is None:
            passed.append(block)
            if not block.preds:
                value = Undef(0, self.width)
            elif len(block.preds) > 1 and (self._joins is None or block in self._joins):
                result = self._new_temp()
                result.block = block
                block.phis.append(define(g.PHI, result, []))
                unfilled.append(block)
                value = result
            else:
                above = block.preds[0] if len(block.preds) == 1 else block.idom
                assert above is not None
                block = above
                value = self.assigned.get(block)
                if value is None:
                    value = self._on_entry.get(block)
        for block in passed:
            self._on_entry[block] = value
        return value

    def _new_temp(self) -> Temp:
        if self.bank == NO_BANK:
            return self.function.new_temp(self.width)
        return self.function.new_dword(self.bank)
