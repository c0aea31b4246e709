"""Find the literals that hold a distance from the program counter.

They must be printed as labels, or the code breaks once an instruction is added. We know the
sequences that LLVM and Tensile write:

    s_getpc_b64 s[0:1]                      s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, LOW                   s_add_i32 s2, DISTANCE, 4
    s_addc_u32 s1, s1, HIGH                 ...
"""

from __future__ import annotations

from wavesmith.ir.core import Inst
from wavesmith.ir.op import BRANCH
from wavesmith.ir.operands import Imm, Use
from wavesmith.isa.encode import size_bytes

_MAX_LENGTH = 64  # instructions that a scheduler may have put within one sequence
_LITERAL_AT = 4


class Reference:
    """`pc` and `goal` are offsets in the instructions' section; `goal` may lie outside it."""

    def __init__(self, getpc: Inst) -> None:
        self.getpc = getpc
        self.pc = getpc.offset_bytes + 4
        self.goal: int | None = None  # None if we do not know the sequence
        self.low: Inst | None = None
        self.high: Inst | None = None  # only if it has a literal
        self.from_literal = False  # Tensile's: counted from the literal, and with no high half


def find_references(insts: list[Inst]) -> list[Reference]:
    """One for each `s_getpc_b64` among these instructions, which are in address order."""
    references: list[Reference] = []
    for index, inst in enumerate(insts):
        if inst.op.base == "s_getpc_b64":
            reference = Reference(inst)
            _complete(reference, insts[index + 1 : index + _MAX_LENGTH])
            references.append(reference)
    return references


def constant_index(inst: Inst) -> int:
    """The first source that is a constant."""
    return next(index for index, src in enumerate(inst.srcs) if isinstance(src, Imm))


def _complete(reference: Reference, following: list[Inst]) -> None:
    reg = reference.getpc.defs[0].reg
    if following and (distance := _tensile_distance(following[0])) is not None:
        reference.low, reference.from_literal = following[0], True
        reference.goal = reference.pc + _LITERAL_AT + distance
        return
    low: tuple[Inst, Imm] | None = None
    for inst in following:
        if low is None:
            addend = _addend(inst, "s_add_u32", reg)
            low = (inst, addend) if addend and size_bytes(inst) > 4 else None
            if low:
                continue
        elif addend := _addend(inst, "s_addc_u32", reg + 1):
            reference.low = low[0]
            reference.high = inst if size_bytes(inst) > 4 else None
            reference.goal = reference.pc + (addend.signed() << 32) + low[1].bits
            return
        needed = range(reg + (low is not None), reg + 2)
        clobbers = any(d.reg <= r < d.reg + d.size for d in inst.defs for r in needed)
        if inst.op.flags & BRANCH or (clobbers and inst.op.base != "s_sext_i32_i16"):
            return


def _addend(inst: Inst, base: str, reg: int) -> Imm | None:
    """The constant, if this is that addition of a constant to the register."""
    if inst.op.base == base:
        for register, constant in (inst.srcs, inst.srcs[::-1]):
            if isinstance(register, Use) and register.reg == reg and isinstance(constant, Imm):
                return constant
    return None


def _tensile_distance(inst: Inst) -> int | None:
    if inst.op.base == "s_add_i32" and size_bytes(inst) > 4:
        distance, correction = inst.srcs
        if isinstance(distance, Imm) and isinstance(correction, Imm) and correction.bits == 4:
            return distance.signed()
    return None
