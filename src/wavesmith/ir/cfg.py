"""Edges, orders and dominators of a control-flow graph."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Block, Inst

_TRIPS_LOG2: Final = 3
_DEEPEST: Final = 16


def frequency(block: Block) -> int:
    """How often it is taken to run."""
    return 1 << _TRIPS_LOG2 * min(block.depth(), _DEEPEST)


def add_edge(source: Block, target: Block) -> None:
    source.succs.append(target)
    target.preds.append(source)


def remove_pred(block: Block, index: int) -> None:
    del block.preds[index]
    for phi in block.phis:
        phi.srcs = phi.srcs[:index] + phi.srcs[index + 1 :]


def end_with_jump(block: Block, line: int = 0) -> None:
    block.insts.append(Inst(g.JUMP, NO_DEFS, [], line=line))


def split_edge(source: Block, target: Block, place: int = 0) -> Block:
    """A new, empty block on the edge. The caller puts it in the function.

    `place` is where to start looking among the target's predecessors.
    """
    middle = Block("")
    end_with_jump(middle)
    middle.preds = [source]
    middle.succs = [target]
    source.succs[source.succs.index(target)] = middle
    target.preds[target.preds.index(source, place)] = middle
    return middle


def reverse_postorder(entry: Block) -> list[Block]:
    """The reachable blocks, numbered in `index`. A first successor precedes a second."""
    order: list[Block] = []
    seen = {entry}
    stack = [entry]
    remaining = [len(entry.succs)]
    while stack:
        if remaining[-1] == 0:
            order.append(stack.pop())
            remaining.pop()
            continue
        remaining[-1] -= 1
        succ = stack[-1].succs[remaining[-1]]
        if succ not in seen:
            seen.add(succ)
            stack.append(succ)
            remaining.append(len(succ.succs))
    order.reverse()
    for index, block in enumerate(order):
        block.index = index
    return order


def common_dominator(a: Block, b: Block) -> Block:
    """Needs `index` to put every block after its dominators."""
    while a is not b:
        if a.index < b.index:
            a, b = b, a
        above = a.idom
        assert above is not None
        a = above
    return a


class Tree:
    """Nodes are numbered after their parents, from the root at 0.

    Each has a second link, further up, which makes a climb logarithmic (Myers's skew-binary jumps).
    """

    def __init__(self, count: int) -> None:
        self.parents = [0] * count
        self._jumps = [0] * count
        self._depths = [0] * count

    def attach(self, node: int, parent: int) -> None:
        jumps, depths = self._jumps, self._depths
        above = jumps[parent]
        is_even = depths[parent] - depths[above] == depths[above] - depths[jumps[above]]
        self.parents[node] = parent
        jumps[node] = jumps[above] if is_even else parent
        depths[node] = depths[parent] + 1

    def meet(self, a: int, b: int) -> int:
        """Their nearest common ancestor."""
        while a != b:
            if a < b:
                a, b = b, a
            a = self._jumps[a] if self._jumps[a] >= b else self.parents[a]
        return a


def find_dominators(order: list[Block]) -> None:
    """Set `idom`, given reverse postorder. Only irreducible cycles need a second pass."""
    tree = Tree(len(order))
    order[0].idom = None
    back_edges: list[tuple[int, int]] = []
    for block in order[1:]:
        idom = -1
        for pred in block.preds:
            if not _is_among(pred, order):
                continue
            if pred.index >= block.index:
                back_edges.append((pred.index, block.index))
            else:
                idom = pred.index if idom < 0 else tree.meet(pred.index, idom)
        tree.attach(block.index, idom)
        block.idom = order[idom]
    if any(tree.meet(latch, header) != header for latch, header in back_edges):
        _settle_dominators(order)


def _is_among(block: Block, order: list[Block]) -> bool:
    """A block that cannot be reached has a stale index."""
    return block.index < len(order) and order[block.index] is block


def _settle_dominators(order: list[Block]) -> None:
    """After Cooper, Harvey and Kennedy."""
    changed = True
    while changed:
        changed = False
        for block in order[1:]:
            idom = block.idom
            assert idom is not None
            for pred in block.preds:
                if _is_among(pred, order):
                    idom = common_dominator(pred, idom)
            changed = changed or idom is not block.idom
            block.idom = idom


def dominance_frontiers(order: list[Block]) -> list[list[Block]]:
    """For each block, the joins where what it dominates meets other paths. Needs `idom`."""
    frontiers: list[list[Block]] = [[] for _ in order]
    for join in order:
        for pred in join.preds if len(join.preds) > 1 else []:
            block: Block | None = pred
            while block is not None and block is not join.idom:
                frontier = frontiers[block.index]
                if frontier and frontier[-1] is join:
                    break
                frontier.append(join)
                block = block.idom
    return frontiers


def dominator_children(order: list[Block]) -> list[list[Block]]:
    children: list[list[Block]] = [[] for _ in order]
    for block in order:
        if block.idom is not None:
            children[block.idom.index].append(block)
    return children


def preorder(entry: Block, children: list[list[Block]]) -> list[Block]:
    order: list[Block] = []
    stack = [entry]
    while stack:
        block = stack.pop()
        order.append(block)
        stack.extend(reversed(children[block.index]))
    return order


class Dominance:
    """Says in constant time whether one block dominates another."""

    def __init__(self, order: list[Block]) -> None:
        find_dominators(order)
        self.preorder = preorder(order[0], dominator_children(order))
        self.first = [0] * len(order)
        self.size = [1] * len(order)
        for position, block in enumerate(self.preorder):
            self.first[block.index] = position
        for block in reversed(order):
            if block.idom is not None:
                self.size[block.idom.index] += self.size[block.index]

    def holds(self, above: Block, below: Block) -> bool:
        return 0 <= self.first[below.index] - self.first[above.index] < self.size[above.index]
