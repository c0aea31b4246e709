"""The register files that banks stand for. Spill slots are numbered past the real registers."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import ACCUMULATOR, SCALAR, VECTOR, Inst, Temp
from wavesmith.ir.operands import A0, V0, Imm
from wavesmith.isa.target import Target

FIRST_SCALAR_SLOT: Final = 1 << 12
FIRST_VECTOR_SLOT: Final = 1 << 24
FIRST_REGISTER: Final = (0, V0, A0, FIRST_SCALAR_SLOT, FIRST_VECTOR_SLOT)  # by bank
WIDEST: Final = 4  # dwords that one scratch instruction moves
_MOVES: Final = ("s_mov_b32", "v_mov_b32_e32", "v_accvgpr_write_b32_e64")


def alignment(target: Target, bank: int, size: int) -> int:
    if bank == SCALAR:
        return target.sgpr_alignment(size)
    return target.vgpr_alignment(size) if bank == VECTOR or bank == ACCUMULATOR else 1


def constant_of(value: Temp) -> Imm | None:
    """The constant that it was set to, which costs no more to set again than to copy."""
    inst = value.inst
    if len(inst.srcs) == 1 and inst.op.name in _MOVES:
        src = inst.srcs[0]
        if isinstance(src, Imm):
            return src
    return None


def pinned_register(inst: Inst, index: int, is_result: bool, bank: int) -> int:
    """Where in its bank an operand must be, or -1."""
    slots = inst.op.defs if is_result else inst.op.srcs
    fixed = slots[index].fixed if index < len(slots) else -1
    return fixed - FIRST_REGISTER[bank] if fixed >= 0 else -1
