"""Put the control-flow graph in the form that every later stage relies on.

Ensures: every cycle is a Loop with one preheader and one latch; no edge is critical; blocks are
in an order where every edge but a latch's goes forward, each loop is contiguous, and so are the
blocks that a block dominates, as far as the loops allow. The return comes last.
"""

from __future__ import annotations

from wavesmith.flow.loops import shape_loops
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import find_dominators, preorder, reverse_postorder, split_edge
from wavesmith.ir.cleanup import remove_trivial_phis
from wavesmith.ir.core import Block, Function, Loop


def normalize(function: Function, keep_phis: bool = False) -> None:
    """`keep_phis` spares the function's own phis that merge only one value."""
    if len(function.blocks) == 1:
        return
    first_id = function.id_count if keep_phis else 0
    shape_loops(function)
    remove_trivial_phis(function, first_id)
    for block in function.blocks:
        if len(block.preds) > 1:
            for place, pred in enumerate(block.preds):
                if len(pred.succs) > 1:
                    split_edge(pred, block, place)
    order = reverse_postorder(function.blocks[0])
    find_dominators(order)
    _find_loops(order)
    layout = preorder(order[0], _layout_children(order))
    function.set_blocks(sorted(layout, key=lambda block: block.insts[-1].op is g.RETURN))


def normalize_again(function: Function) -> None:
    """After a pass has linked new blocks into the graph."""
    function.blocks = reverse_postorder(function.blocks[0])
    for block in function.blocks:
        block.loop = None
    normalize(function)


def _find_loops(order: list[Block]) -> None:
    """Inner loops first. A walk back from the latch steps over each loop that it meets."""
    loops: list[Loop] = []
    for header in reversed(order):
        if not header.preds or header.preds[-1].index < header.index:
            continue
        loop = header.loop = Loop(header, header.preds[-1])
        loops.append(loop)
        work = [loop.latch]
        while work:
            block = work.pop()
            inner = block.loop
            if inner is None:
                block.loop = loop
                work += block.preds
                continue
            while inner.parent is not None:
                inner = inner.parent
            if inner is not loop:
                inner.parent = loop
                work.append(inner.header.preds[0])
    for loop in reversed(loops):
        if loop.parent is not None:
            loop.depth = loop.parent.depth + 1


def _layout_children(order: list[Block]) -> list[list[Block]]:
    """The dominator tree, but a block after a loop hangs from the header, behind the body."""
    children: list[list[Block]] = [[] for _ in order]
    exits: list[tuple[Block, Block]] = []
    for block in order[1:]:
        parent = block.idom
        assert parent is not None
        own = block.loop
        depth = block.depth() - (own is not None and own.header is block)
        left = parent.loop
        if left is None or left.depth <= depth:
            siblings = children[parent.index]
            siblings.insert(0 if _only_feeds_phis(block) else len(siblings), block)
            continue
        while left.parent is not None and left.parent.depth > depth:
            left = left.parent
        exits.append((left.header, block))
    for header, block in exits:
        children[header.index].append(block)
    return children


def _only_feeds_phis(block: Block) -> bool:
    """Such an arm goes first. Its copies would else wait for the other arm's loads, which write
    the same registers."""
    if len(block.insts) > 1 or len(block.preds) != 1 or len(block.succs) != 1:
        return False
    join = block.succs[0]
    is_header = join.loop is not None and join.loop.header is join
    return bool(join.phis) and not is_header and join.loop is block.loop
