"""Work out the path of a wave whose lanes part ways (after Diamos et al., "thread frontiers").

The wave always runs the first block, in layout order, at which any lane stands. For each block
this finds the later blocks where lanes may be waiting meanwhile, by their indices. A uniform
branch stays a real branch, and costs nothing.

Requires: the order of `flow.normalize`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Function

# Each place where lanes wait takes a mask, in each block. Time and memory grow with this sum.
MAX_WAITING: Final = 1_000_000


class Frontiers:
    def __init__(self, function: Function) -> None:
        self.blocks = function.blocks
        self.waiting: list[set[int]] = [set() for _ in self.blocks]
        self.masked: set[int] = set()  # the blocks at which lanes ever wait
        self.twin = find_twins(self.blocks)
        while self._sweep():
            pass

    def is_masked(self, block: Block) -> bool:
        return block.index in self.masked

    def may_be_empty(self, block: Block) -> bool:
        """Whether the wave can come to it with no lane, and so may go straight on."""
        if not self.waiting[block.index] or _is_header(block):
            return False
        if self.is_masked(block):
            return self.twin[block.index] is None
        return any(pred.insts[-1].op is g.IF for pred in block.preds)

    def _sweep(self) -> bool:
        """Says whether a header has learnt of lanes that wait from an earlier trip."""
        again = False
        total = 0
        for block in self.blocks:
            waiting = self.waiting[block.index]
            total += len(waiting)
            if total > MAX_WAITING:
                problem = f"divergent branches nest or overlap {len(waiting)} deep here"
                raise Unsupported(f"{problem}, over too much code", block.insts[-1].line)
            if self.may_be_empty(block):
                self._go_on(waiting)
            later = [succ.index for succ in block.succs if succ.index > block.index]
            if block.insts[-1].op is g.IF:
                waiting = waiting.union(later)
                self._go_on(waiting)
            else:
                for index in later:
                    self._go_on(waiting | {index})
            for succ in block.succs:
                if succ.index <= block.index:
                    again = again or not waiting <= self.waiting[succ.index]
                    self.waiting[succ.index] |= waiting
                    self.masked |= waiting
        return again

    def _go_on(self, waiting: set[int]) -> None:
        if len(waiting) > 1:
            first = min(waiting)
            rest = waiting - {first}
            self.waiting[first] |= rest
            self.masked |= rest


def _is_header(block: Block) -> bool:
    return block.loop is not None and block.loop.header is block


def find_twins(blocks: list[Block]) -> list[Block | None]:
    """For each block, an earlier one that exactly the same lanes run, if there is one.

    That is a dominator in the same loop, such that no edge from the blocks between the two leads
    past the later one. They all lie in the dominator's part of the order.
    """
    count = len(blocks)
    meeting = [count] * count  # the first later block that no edge from here to there jumps over
    for block in reversed(blocks):
        reach = max([max(succ.index, block.index + 1) for succ in block.succs], default=count)
        index = block.index + 1
        while index < reach:
            index = meeting[index]
            reach = max(reach, index)
        meeting[block.index] = reach
    twins: list[Block | None] = [None] * count
    for block in blocks:
        above = block.idom
        while above is not None and above.loop is not None and not above.loop.holds(block):
            above = above.loop.header.preds[0]
        if above is not None and above.loop is block.loop:
            index = above.index
            while index < block.index:
                index = meeting[index]
            twins[block.index] = above if index == block.index else None
    return twins
