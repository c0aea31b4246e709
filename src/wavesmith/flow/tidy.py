"""Remove the control flow that does nothing: constant branches, dead blocks, straight jumps.

Ensures: blocks are in reverse postorder, and have their dominators.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import end_with_jump, find_dominators, remove_pred, reverse_postorder
from wavesmith.ir.cleanup import remove_trivial_phis, resolve, same_value
from wavesmith.ir.core import Block, Function, Inst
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
        if len(block.phis) > 1:
            _share_equal_phis(block)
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


def _share_equal_phis(block: Block) -> None:
    """LLVM often carries a counter round a loop twice: in 64 bits, and cut to 32."""
    by_ends: dict[int, Inst] = {}
    kept: list[Inst] = []
    for phi in block.phis:
        first = by_ends.setdefault(resolve(phi.srcs[0]).id << 32 | resolve(phi.srcs[-1]).id, phi)
        if first is not phi and _are_equal(first, phi):
            phi.results[0].forward = first.results[0]
        else:
            kept.append(phi)
    block.phis = kept


def _are_equal(a: Inst, b: Inst) -> bool:
    pairs = zip(a.srcs, b.srcs, strict=True)
    is_as_wide = a.results[0].width == b.results[0].width
    return is_as_wide and all(same_value(resolve(x), resolve(y)) for x, y in pairs)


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
