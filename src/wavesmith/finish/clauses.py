"""Mark each run of vector loads as a clause, so that no other wave's loads come between them.

Loads that stand together mostly share cache lines and DRAM pages (RDNA3 §5.2, RDNA4 §5.3).

Requires: finished code, since nothing may be put inside a clause afterwards.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Function, Inst
from wavesmith.ir.op import BUFFER, GLOBAL, LOADS, SCRATCH, STORES
from wavesmith.ir.operands import Imm
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

_SHORTEST: Final = 2
_LONGEST: Final = 32  # the field holds more, but LLVM's AMDGPU.td allows no more on these chips


def form_clauses(function: Function, target: Target) -> None:
    if not target.has("clauses"):
        return
    clause = opcodes(target)["s_clause"]
    for block in function.blocks:
        insts: list[Inst] = []
        length = 0
        for inst in block.insts:
            if length and (length == _LONGEST or not _is_plain_load(inst)):
                if length >= _SHORTEST:
                    marker = Inst(clause, NO_DEFS, [Imm(length - 1, 16)], line=insts[-length].line)
                    insts.insert(-length, marker)
                length = 0
            length += _is_plain_load(inst)
            insts.append(inst)
        block.insts = insts


def _is_plain_load(inst: Inst) -> bool:
    flags = inst.op.flags
    is_vector = flags & (GLOBAL | SCRATCH | BUFFER) != 0
    return is_vector and flags & (LOADS | STORES) == LOADS and not inst.flags & g.AUTHORED
