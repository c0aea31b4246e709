"""Add two-armed branches to a graph in the form of `flow.normalize`, and keep it in that form."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import add_edge, end_with_jump, find_dominators
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst
from wavesmith.ir.operands import Source


class Diamond:
    """The arms only jump so far. The join has no phis, and no instructions."""

    def __init__(self, top: Block, condition: Source, line: int) -> None:
        self.taken, self.other, self.join = Block(""), Block(""), Block("")
        self.join.succs, top.succs = top.succs, []
        for succ in self.join.succs:
            succ.preds[succ.preds.index(top)] = self.join
        top.insts.append(Inst(g.IF, NO_DEFS, [condition], line=line))
        for arm in (self.taken, self.other):
            add_edge(top, arm)
            add_edge(arm, self.join)
            end_with_jump(arm, line)
        loop = self.taken.loop = self.other.loop = self.join.loop = top.loop
        if loop is not None and loop.latch is top:
            loop.latch = self.join


def lay_out(function: Function, diamonds: dict[Block, Diamond]) -> None:
    """Put each after its top, which may be the join of another."""
    blocks: list[Block] = []
    for block in function.blocks:
        blocks.append(block)
        while blocks[-1] in diamonds:
            diamond = diamonds[blocks[-1]]
            blocks += [diamond.taken, diamond.other, diamond.join]
    function.set_blocks(blocks)
    find_dominators(blocks)
