"""Run a function through the builder again, after a pass has replaced some of its values.

Requires: `flow.normalize` has ordered the blocks.
"""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.combine.indexing import access_again, is_indexed
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import dominator_children, preorder
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import Block, Function, Inst
from wavesmith.ir.op import MACHINE
from wavesmith.isa.target import Target


def rebuild(function: Function, target: Target) -> None:
    b = Builder(function, target)
    path: list[Block] = []
    for block in preorder(function.blocks[0], dominator_children(function.blocks)):
        while path and path[-1] is not block.idom:
            b.close(path.pop())
        path.append(block)
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            _rebuild_inst(b, inst)


def is_arithmetic(inst: Inst) -> bool:
    """Whether its one result depends on its sources alone, so that it may run anywhere."""
    op = inst.op
    return op.index >= 0 and not op.flags & MACHINE and g.SIGNATURES[op.index] != ""


def _rebuild_inst(b: Builder, inst: Inst) -> None:
    srcs = [b.adopt(resolve(src)) for src in inst.srcs]
    if is_arithmetic(inst):
        b.line = inst.line
        inst.results[0].forward = b.make(inst.op, srcs, inst.flags)
    elif is_indexed(inst):
        b.line = inst.line
        for result, value in zip(inst.results, access_again(b, inst, srcs), strict=True):
            result.forward = value
    else:
        inst.srcs = srcs
        b.append(inst)
