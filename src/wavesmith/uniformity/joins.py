"""Find the blocks where lanes that parted ways meet again.

A block is a join of a branch if two paths from the branch first meet there. Each successor
carries its own label forward, and a block that gets two is a join. Three things keep these walks
short: a label steps over all that its block dominates; none goes past the latch of the loop that
it started in; and a walk ends when no phi is left for it to find.

Requires: `flow.normalize`.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final

from wavesmith.ir.cfg import Tree, dominator_children
from wavesmith.ir.core import Block, Loop

_MAX_STEP: Final = 8  # blocks that one step may lead to


class Joins:
    """Each join that has phis is given once, to the first who asks for it."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._end = end = len(blocks)  # stands for the end of the function
        self._steps = _find_steps(blocks)
        self._exits: dict[Loop, list[Block]] = {}  # each under the outermost loop that it leaves
        # Post-dominators, numbered from the end. From a latch, the paths are the loop's exits.
        self._tree = Tree(end + 1)
        self._find_meetings()
        # Each block links towards the next that may yet be given.
        self._next = [b.index if _merges_paths(b) else b.index + 1 for b in blocks] + [end]

    def _find_meetings(self) -> None:
        tree, end = self._tree, self._end
        past_loop: dict[Loop, int] = {}
        for block in reversed(self._blocks):
            node = end - block.index
            loop = block.loop
            if loop is not None and loop.latch is block:
                parent = past_loop.get(loop, 0)
            else:
                parent = end - block.succs[0].index if block.succs else 0
                for succ in block.succs:
                    parent = tree.meet(parent, end - succ.index)
            tree.attach(node, parent)
            left = block.preds[0].loop if len(block.preds) == 1 else None
            while left is not None and not left.holds(block):
                past_loop[left] = tree.meet(past_loop.get(left, node), node)
                if left.parent is None or left.parent.holds(block):
                    self._exits.setdefault(left, []).append(block)
                left = left.parent

    def _meeting(self, block: Block) -> int:
        """The first block that is on every path onward."""
        return self._end - self._tree.parents[self._end - block.index]

    def splits(self, block: Block, loop: Loop) -> bool:
        """Whether some paths from a branch, or an inner latch, leave before they meet the rest."""
        return self._meeting(block) > loop.latch.index

    def of_branch(self, branch: Block) -> list[Block]:
        """The joins within the branch's own loop."""
        return self._walk(branch, branch.succs, branch.loop)

    def of_exits(self, loop: Loop) -> list[Block]:
        """The joins of lanes that left by different exits, within the next loop out."""
        return self._walk(loop.latch, self._exits.get(loop, []), loop.parent)

    def _walk(self, origin: Block, starts: list[Block], within: Loop | None) -> list[Block]:
        last = min(self._meeting(origin), self._end - 1 if within is None else within.latch.index)
        labels = {block.index: block.index for block in starts if block.index <= last}
        pending = sorted(labels)
        joins: list[Block] = []
        while len(pending) > 1 and self._next_wanted(pending[0] + 1) <= last:
            source = heappop(pending)
            label = labels[source]
            for index in self._steps[source]:
                if index <= last and index not in labels:
                    labels[index] = label
                    heappush(pending, index)
                elif labels.get(index, label) != label:
                    labels[index] = index
                    if self._next[index] == index:
                        self._next[index] = index + 1
                        joins.append(self._blocks[index])
        return joins

    def _next_wanted(self, index: int) -> int:
        links = self._next
        while links[index] != index:
            links[index] = links[links[index]]
            index = links[index]
        return index


def _merges_paths(block: Block) -> bool:
    return bool(block.phis) and len(block.preds) > 1 and block.preds[-1].index < block.index


def _find_steps(blocks: list[Block]) -> list[list[int]]:
    """For each block its dominance frontier if that is small, else its successors. All forward."""
    children = dominator_children(blocks)
    steps: list[list[int]] = [[] for _ in blocks]
    frontiers: dict[Block, set[int]] = {}
    for block in reversed(blocks):
        succs = [succ.index for succ in block.succs if succ.index > block.index]
        frontier = set(succs)
        for child in children[block.index]:
            other = frontiers.pop(child)
            if len(other) > len(frontier):
                frontier, other = other, frontier
            frontier |= other
        for child in children[block.index]:
            frontier.discard(child.index)
        frontiers[block] = frontier
        steps[block.index] = sorted(frontier) if len(frontier) <= _MAX_STEP else succs
    return steps
