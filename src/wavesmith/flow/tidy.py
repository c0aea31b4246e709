"""Remove the control flow that does nothing: constant branches, dead blocks, straight jumps.

Ensures: blocks are in reverse postorder, and have their dominators.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import end_with_jump, find_dominators, remove_pred, reverse_postorder
from wavesmith.ir.cleanup import remove_trivial_phis, resolve
from wavesmith.ir.core import Block, Function
from wavesmith.ir.operands import Imm


def tidy(function: Function) -> None:
    for block in function.blocks:
        _fold_constant_branch(block)
    order = reverse_postorder(function.blocks[0])
    reachable = set(order)
    for block in order:
        for index in range(len(block.preds) - 1, -1, -1):
            if block.preds[index] not in reachable:
                remove_pred(block, index)
    function.blocks = order
    remove_trivial_phis(function)
    for block in order:
        while len(block.succs) == 1 and len(block.succs[0].preds) == 1:
            absorb_successor(block)
    function.set_blocks([block for block in order if block.insts])
    find_dominators(function.blocks)


def _fold_constant_branch(block: Block) -> None:
    last = block.insts[-1]
    if last.op is g.IF:
        condition = resolve(last.srcs[0])
        if isinstance(condition, Imm):
            dropped = block.succs.pop(1 if condition.bits else 0)
            remove_pred(dropped, dropped.preds.index(block))
            block.insts.pop()
            end_with_jump(block, last.line)


def absorb_successor(block: Block) -> None:
    """Take in the only successor, which has no other predecessor. It is left empty."""
    succ = block.succs[0]
    for phi in succ.phis:
        phi.results[0].forward = phi.srcs[0]
    block.insts.pop()
    block.insts += succ.insts
    block.succs = succ.succs
    for following in succ.succs:
        following.preds[following.preds.index(succ)] = block
    succ.phis, succ.insts, succ.preds, succ.succs = [], [], [], []
