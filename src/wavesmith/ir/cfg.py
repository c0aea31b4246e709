"""Edges, orders and dominators of a control-flow graph."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Block, Inst


def add_edge(source: Block, target: Block) -> None:
    source.succs.append(target)
    target.preds.append(source)


def remove_pred(block: Block, index: int) -> None:
    del block.preds[index]
    for phi in block.phis:
        phi.srcs = phi.srcs[:index] + phi.srcs[index + 1 :]


def end_with_jump(block: Block, line: int = 0) -> None:
    block.insts.append(Inst(g.JUMP, NO_DEFS, [], line=line))


def split_edge(source: Block, target: Block) -> Block:
    """A new, empty block on the edge. The caller puts it in the function."""
    middle = Block("")
    end_with_jump(middle)
    middle.preds = [source]
    middle.succs = [target]
    source.succs[source.succs.index(target)] = middle
    target.preds[target.preds.index(source)] = middle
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


def find_dominators(order: list[Block]) -> None:
    """Set `idom`, given reverse postorder (Cooper, Harvey and Kennedy)."""
    entry = order[0]
    for block in order:
        block.idom = None
    changed = True
    while changed:
        changed = False
        for block in order[1:]:
            idom: Block | None = None
            # Later predecessors first: on a ladder of exits, each step up is then short.
            for pred in reversed(block.preds):
                if pred is entry or pred.idom is not None:
                    idom = pred if idom is None else common_dominator(pred, idom)
            if idom is not block.idom:
                block.idom = idom
                changed = True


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
