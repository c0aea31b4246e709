"""Find the blocks where lanes that parted ways meet again.

A block is a join of a branch if two paths from the branch first meet there. Each successor
carries its own label forward, and a block that gets two is a join. A label steps over all that
its block dominates, and none goes past the latch of the loop that it started in, so the walks
stay short.

Requires: `flow.normalize`.
"""

from __future__ import annotations

from heapq import heappop, heappush

from wavesmith.ir.core import Block, Loop


class Joins:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self.end = len(blocks)  # stands for the end of the function
        self.frontiers = _dominance_frontiers(blocks)
        self.exits: dict[Loop, list[Block]] = {}  # each under the outermost loop that it leaves
        # The first block on every path onward. From a latch, the paths are the loop's exits.
        self.meeting = [self.end] * (self.end + 1)
        self._find_meetings()

    def _find_meetings(self) -> None:
        past_loop: dict[Loop, int] = {}
        for block in reversed(self.blocks):
            loop = block.loop
            if loop is not None and loop.latch is block:
                self.meeting[block.index] = past_loop.get(loop, self.end)
            elif block.succs:
                index = block.succs[0].index
                for succ in block.succs:
                    index = self._meet(index, succ.index)
                self.meeting[block.index] = index
            left = block.preds[0].loop if len(block.preds) == 1 else None
            while left is not None and not left.holds(block):
                past_loop[left] = self._meet(past_loop.get(left, block.index), block.index)
                if left.parent is None or left.parent.holds(block):
                    self.exits.setdefault(left, []).append(block)
                left = left.parent

    def _meet(self, a: int, b: int) -> int:
        while a != b:
            if a < b:
                a = self.meeting[a]
            else:
                b = self.meeting[b]
        return a

    def splits(self, block: Block, loop: Loop) -> bool:
        """Whether some paths from a branch, or an inner latch, leave before they meet the rest."""
        return self.meeting[block.index] > loop.latch.index

    def of_branch(self, branch: Block) -> list[Block]:
        """The joins within the branch's own loop."""
        return self._walk(branch.succs, branch.loop)

    def of_exits(self, loop: Loop) -> list[Block]:
        """The joins of lanes that left by different exits, within the next loop out."""
        return self._walk(self.exits.get(loop, []), loop.parent)

    def _walk(self, starts: list[Block], within: Loop | None) -> list[Block]:
        last = self.end if within is None else within.latch.index
        labels = {block.index: block.index for block in starts if block.index <= last}
        pending = sorted(labels)
        joins: list[Block] = []
        while len(pending) > 1:
            source = heappop(pending)
            label = labels[source]
            for index in self.frontiers[source]:
                if index > last:
                    break
                if index not in labels:
                    labels[index] = label
                    heappush(pending, index)
                elif labels[index] != label and labels[index] != index:
                    labels[index] = index
                    joins.append(self.blocks[index])
        return joins


def _dominance_frontiers(blocks: list[Block]) -> list[list[int]]:
    """In ascending order, and of forward edges only, so no header is in one."""
    frontiers: list[list[int]] = [[] for _ in blocks]
    for block in blocks:
        for pred in block.preds:
            above: Block | None = pred if pred.index < block.index else None
            while above is not None and above is not block.idom:
                frontier = frontiers[above.index]
                if frontier and frontier[-1] == block.index:
                    break
                frontier.append(block.index)
                above = above.idom
    return frontiers
