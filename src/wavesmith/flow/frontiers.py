"""Work out the path of a wave whose lanes part ways (after Diamos et al., "thread frontiers").

The wave always runs the first block, in layout order, at which any lane stands. For each block
this finds the later blocks where lanes may be waiting meanwhile, as a set of bits. A uniform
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


def first_of(blocks: int) -> int:
    return (blocks & -blocks).bit_length() - 1


class Frontiers:
    def __init__(self, function: Function) -> None:
        self.blocks = function.blocks
        count = len(self.blocks)
        self.waiting = [0] * count
        self.masked = 0  # the blocks at which lanes ever wait
        self.twin = _find_twins(self.blocks)
        while self._sweep():
            pass
        if sum([waiting.bit_count() for waiting in self.waiting]) > MAX_WAITING:
            busiest = max(self.blocks, key=self._count_waiting)
            problem = f"divergent branches nest or overlap {self._count_waiting(busiest)} deep here"
            raise Unsupported(f"{problem}, over too much code", busiest.insts[-1].line)

    def _count_waiting(self, block: Block) -> int:
        return self.waiting[block.index].bit_count()

    def is_masked(self, block: Block) -> bool:
        return self.masked >> block.index & 1 != 0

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
        for block in self.blocks:
            waiting = self.waiting[block.index]
            if self.may_be_empty(block):
                self._go_on(waiting)
            is_divergent = block.insts[-1].op is g.IF
            for succ in block.succs:
                if succ.index > block.index and is_divergent:
                    waiting |= 1 << succ.index
                elif succ.index > block.index:
                    self._go_on(waiting | 1 << succ.index)
            if is_divergent:
                self._go_on(waiting)
            for succ in block.succs:
                if succ.index <= block.index:
                    again = again or waiting & ~self.waiting[succ.index] != 0
                    self.waiting[succ.index] |= waiting
                    self.masked |= waiting
        return again

    def _go_on(self, waiting: int) -> None:
        rest = waiting & waiting - 1
        self.waiting[first_of(waiting)] |= rest
        self.masked |= rest


def _is_header(block: Block) -> bool:
    return block.loop is not None and block.loop.header is block


def _find_twins(blocks: list[Block]) -> list[Block | None]:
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
