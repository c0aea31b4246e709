"""Move arithmetic out of the loops in which it does not change.

Requires: `flow.normalize`, and `remove_dead_code` for `Temp.block`.
"""

from __future__ import annotations

from wavesmith.combine.rebuild import is_arithmetic
from wavesmith.ir.core import Block, Function, Inst, Temp


def hoist_invariants(function: Function) -> None:
    for block in function.blocks:
        if block.loop is None:
            continue
        kept: list[Inst] = []
        for inst in block.insts:
            home = _outermost_place(inst, block) if is_arithmetic(inst) else block
            if home is block:
                kept.append(inst)
            else:
                home.insts.insert(-1, inst)
                inst.results[0].block = home
        block.insts = kept


def _outermost_place(inst: Inst, block: Block) -> Block:
    loop = block.loop
    while loop is not None:
        for src in inst.srcs:
            if isinstance(src, Temp) and loop.holds(src.block):
                return block
        block = loop.header.preds[0]
        loop = loop.parent
    return block
