"""Functions that hold only what the analysis needs: who reads what, and the branches.

LLVM IR and plain data both become such a function, so one analysis serves them and the compiler.
"""

from __future__ import annotations

from typing import Final

from wavesmith.flow.normalize import normalize
from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Temp
from wavesmith.ir.op import EFFECTS, Op
from wavesmith.ir.operands import Source

# How a result depends on what its instruction reads.
PURE: Final = "pure"  # on nothing else
EFFECT: Final = "effect"  # also on when it runs, as a load's does
LANE: Final = "lane"  # also on the lane
UNIFORM: Final = "uniform"  # it is one value for the wave, whatever they are

_OPS: Final = {PURE: Op(PURE), EFFECT: Op(EFFECT, EFFECTS), LANE: Op(LANE), UNIFORM: g.BALLOT}
_FLAGS: Final = {PURE: 0, EFFECT: 0, LANE: g.PER_LANE, UNIFORM: g.CROSS_LANE}
KINDS: Final = tuple(_OPS)


def new_inst(kind: str, results: list[Temp], srcs: list[Source], line: int = 0) -> Inst:
    inst = Inst(_OPS[kind], NO_DEFS, srcs, line=line)
    inst.flags = _FLAGS[kind]
    inst.results = results
    for result in results:
        result.inst = inst
    return inst


def end_block(block: Block, conditions: list[Source], line: int = 0) -> Inst:
    """Its edges must be there already."""
    op = (g.RETURN, g.JUMP, g.IF)[min(len(block.succs), 2)]
    block.insts.append(Inst(op, NO_DEFS, conditions if op is g.IF else [], line=line))
    return block.insts[-1]


def prepare(function: Function) -> None:
    """Give it the form that `Divergence` requires. None of its own values is lost."""
    normalize(function, keep_phis=True)
    for block in function.blocks:
        for inst in block.phis + block.insts:
            inst.srcs = [resolve(src) for src in inst.srcs]
            for result in inst.results:
                result.block = block
