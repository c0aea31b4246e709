"""Compute a uniform value on the vector unit when only a VGPR will do for its readers.

The vector instruction takes the place of the copy, and the scalar one is saved.

Requires: banks and use counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, VECTOR, Function, Inst, Temp
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target

_AS_QUICK_AS_A_COPY: Final = frozenset(
    (g.ADD, g.SUB, g.AND, g.OR, g.XOR, g.SHL, g.LSHR, g.ASHR, g.SMIN, g.SMAX, g.UMIN, g.UMAX)
    + (g.POPCOUNT, g.CLZ, g.CTZ, g.REVERSE)
)


def finish_on_vector_unit(function: Function, target: Target) -> None:
    for block in function.blocks:
        reads: dict[Temp, int] = {}
        for inst in block.insts:
            if inst.access is not None:
                for src in _vector_operands(inst):
                    if isinstance(src, Temp) and src.bank == SCALAR and src.block is block:
                        reads[src] = reads.get(src, 0) + 1
        for value, count in reads.items():
            if count == value.uses and value.width == 32 and _is_as_quick(value.inst, target):
                value.bank = VECTOR


def _vector_operands(inst: Inst) -> list[Source]:
    access = inst.access
    if access is None or inst.op is g.LOAD_TO_LDS:
        return []
    if access.space == g.LDS_SPACE:
        return inst.srcs
    return inst.srcs[3 if access.space == g.BUFFER_SPACE else 1 :]


def _is_as_quick(inst: Inst, target: Target) -> bool:
    on_bus = [s for s in inst.srcs if not (isinstance(s, Imm) and -16 <= s.signed() <= 64)]
    return inst.op in _AS_QUICK_AS_A_COPY and len(on_bus) <= target.constant_bus_limit
