"""Replace a branch around a few pure instructions with selects.

A divergent branch costs three or more scalar instructions and runs both arms anyway. Inner
branches go first, and what they became does not count against the outer ones, so the ladder that
a switch makes collapses whole.

Requires: `tidy`, and no dead code.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.combine.indexing import is_indexed
from wavesmith.flow.tidy import absorb_successor
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import end_with_jump, remove_pred
from wavesmith.ir.cleanup import has_effect, resolve, same_value
from wavesmith.ir.core import Block, Function, Inst
from wavesmith.ir.op import BRANCH, CONVERGENT, DOUBLE, EFFECTS, LOADS, STORES, TRANS
from wavesmith.isa.target import Target

_MAX_COST: Final = 8  # of both arms and the selects
_NEVER: Final = 1 << 20
_IMPURE: Final = LOADS | STORES | EFFECTS | BRANCH | CONVERGENT
FREE_OPS: Final = (g.PACK, g.LO, g.HI, g.LO16, g.WIDEN, g.FNEG, g.FABS)


def speculate(function: Function, target: Target) -> None:
    b = Builder(function, target)
    for block in function.blocks:
        block.mark = _cost(block)
    for block in reversed(function.blocks):
        if len(block.succs) == 2:
            _flatten(b, block)
    function.set_blocks([block for block in function.blocks if block.insts])


def _cost(block: Block) -> int:
    cost = 0
    for inst in block.insts[:-1]:
        if has_effect(inst) or inst.op.flags & LOADS or inst.flags & g.CROSS_LANE:
            return _NEVER
        if is_indexed(inst):
            cost += len(inst.srcs)
        if inst.op not in FREE_OPS:
            cost += 4 if inst.op.flags & (TRANS | DOUBLE) else 1
    return cost


def is_pure(inst: Inst) -> bool:
    """Whether it may run in another block, and for other lanes.

    Not inline assembly, nor the copy that carries a value out of a loop.
    """
    op = inst.op
    if op.flags & _IMPURE or op.index < 0 or op is g.COPY:
        return False
    return not inst.flags & (g.CROSS_LANE | g.GLUED) and not inst.defs


def _is_arm(block: Block) -> bool:
    return len(block.preds) == 1 and len(block.succs) == 1


def _flatten(b: Builder, block: Block) -> None:
    arms = [succ for succ in block.succs if _is_arm(succ)]
    ends = [succ if succ in arms else block for succ in block.succs]  # the join's predecessors
    join, other = [succ.succs[0] if succ in arms else succ for succ in block.succs]
    if join is not other:
        return
    yes, no = join.preds.index(ends[0]), join.preds.index(ends[1])
    differing = [p for p in join.phis if not same_value(resolve(p.srcs[yes]), resolve(p.srcs[no]))]
    if sum([arm.mark for arm in arms]) + len(differing) > _MAX_COST:
        return
    branch = block.insts.pop()
    for arm in arms:
        block.insts += arm.insts[:-1]
        arm.insts = []
    b.enter(block)
    b.line = branch.line
    for phi in differing:
        srcs = [b.adopt(resolve(src)) for src in (branch.srcs[0], phi.srcs[yes], phi.srcs[no])]
        phi.srcs[yes] = b.make(g.SELECT, srcs)
    b.close(block)
    end_with_jump(block, branch.line)
    join.preds[yes] = block
    remove_pred(join, no)
    block.succs = [join]
    if len(join.preds) == 1:
        block.mark += join.mark
        absorb_successor(block)
