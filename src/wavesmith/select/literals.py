"""On CDNA only the 32-bit encodings have a literal. Switch to one where that saves a copy."""

from __future__ import annotations

from wavesmith.ir.core import VECTOR, Inst, Temp
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.constants import is_inline
from wavesmith.isa.forms import commuted, sibling
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target


def use_short_literal(inst: Inst, values: list[list[Source]], target: Target) -> None:
    """`values` are the dwords of each source, and are reordered to suit the new opcode."""
    op = inst.op
    if inst.mods or op.form != "e64":
        return
    if "vop3_literal" in target.features and op.base != "v_fma_f32":  # which can then be paired
        return
    place = -1
    for index, dwords in enumerate(values):
        first = dwords[0]
        if len(dwords) > 1:
            return
        if isinstance(first, Imm) and not is_inline(first.bits, op.srcs[index]):
            if place >= 0:
                return
            place = index
        elif not (isinstance(first, Temp) and first.bank == VECTOR):
            return
    if place < 0:
        return
    if op.base == "v_fma_f32" and "v_fmaak_f32" in opcodes(target):
        inst.op = opcodes(target)["v_fmaak_f32" if place == 2 else "v_fmamk_f32"]
        if place == 0:
            values[0], values[1] = values[1], values[0]
        return
    twin = commuted(op, target) if place == 1 else op
    short = None if twin is None or len(values) > 2 else sibling(twin, "e32", target)
    if short is not None and len(short.defs) == 1 and short.defs[0].fixed < 0:
        inst.op = short
        if place == 1:
            values.reverse()
