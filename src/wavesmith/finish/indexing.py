"""The instructions that read and write a VGPR whose number is in a scalar.

RDNA has v_movrels and v_movreld, which add M0 (RDNA3 §7.8). CDNA has a mode in which plain
moves do (CDNA3 §6.6).
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import NO_DEFS, Inst
from wavesmith.ir.operands import M0, Def, Imm, Source, Use
from wavesmith.isa.fields import DEPCTR
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.select.indexing import INDEXED_READ

# The operand that the mode applies to.
_SOURCE: Final = 1
_DESTINATION: Final = 8


def expand_indexing(inst: Inst, target: Target) -> list[Inst]:
    table = opcodes(target)
    index, array = inst.srcs[0], inst.srcs[1]
    assert isinstance(array, Use)
    is_read = inst.op.name == INDEXED_READ
    sources: list[Source] = inst.srcs[2:]
    if is_read:
        sources = [Use(array.reg + offset) for offset in range(inst.defs[0].size)]
    if "s_set_gpr_idx_on" in table:
        move = table["v_mov_b32_e32"]
        mode = Imm(_SOURCE if is_read else _DESTINATION, 16)
        before = [Inst(table["s_set_gpr_idx_on"], NO_DEFS, [index, mode])]
        after = [Inst(table["s_set_gpr_idx_off"], NO_DEFS, [])]
    else:
        move = table["v_movrels_b32_e32" if is_read else "v_movreld_b32_e32"]
        before = [Inst(table["s_mov_b32"], [Def(M0)], [index]), *_drain(target)]
        after = _drain(target) if not is_read and target.wave_size == 64 else []
    first = inst.defs[0].reg
    moves = [Inst(move, [Def(first + offset)], [src]) for offset, src in enumerate(sources)]
    for new in before + moves + after:
        new.line = inst.line
    return before + moves + after


def _drain(target: Target) -> list[Inst]:
    """RDNA3's hazards between VALU instructions go by registers, which we cannot name here."""
    if not target.has("trans_use_hazard"):
        return []
    wait = Imm(DEPCTR.pack({"va_vdst": 0}), 16)
    return [Inst(opcodes(target)["s_waitcnt_depctr"], NO_DEFS, [wait])]
