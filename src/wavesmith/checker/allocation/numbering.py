"""Number the dwords that a function computes, so that equal numbers mean equal values.

A copy has its source's number. A pure instruction's results are numbered by its opcode, modifiers
and operands, and those of an invariant load by their address. So an allocator may compute a value
again, from wherever the operands are by then, or load only a part of it.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst
from wavesmith.ir.op import (
    BRANCH,
    CONVERGENT,
    EFFECTS,
    LOADS,
    MFMA,
    SALU,
    SMEM,
    STORES,
    WMMA,
)
from wavesmith.ir.operands import EXEC, NULL, PRIVATE_LIMIT, SHARED_BASE, Imm, Source, Symbol, Undef

UNDEFINED: Final = 0  # the number of a value for which anything will do

Numbers = tuple[int, ...]

_COPIES: Final = frozenset(
    """s_mov_b32 s_mov_b64 v_mov_b32_e32 v_mov_b32_e64 v_mov_b64_e32 v_mov_b64_e64
    v_accvgpr_mov_b32 v_accvgpr_read_b32_e64 v_accvgpr_write_b32_e64""".split()
)
_IMPURE: Final = STORES | EFFECTS | CONVERGENT | BRANCH | MFMA | WMMA


class Numbering:
    def __init__(self) -> None:
        self.count = UNDEFINED
        self.constants: dict[int, int] = {}  # the bits of each number that is a constant
        self._numbers: dict[tuple[str, Numbers], int] = {}

    def new(self) -> int:
        self.count += 1
        return self.count

    def number(self, recipe: str, operands: Numbers) -> int:
        known = self._numbers.get((recipe, operands))
        if known is None:
            known = self._numbers[recipe, operands] = self.new()
        return known

    def find(self, recipe: str, operands: Numbers) -> int:
        """UNDEFINED if the function never computes this."""
        return self._numbers.get((recipe, operands), UNDEFINED)

    def constant(self, source: Source, size: int) -> list[int]:
        """A constant operand of `size` dwords. One of 32 bits in a wider slot is a value apart."""
        if isinstance(source, Undef):
            return [UNDEFINED] * size
        if isinstance(source, Symbol):
            name = f"{source.name}@{source.kind}"
            return [self.number(name, (source.addend, index)) for index in range(size)]
        if not isinstance(source, Imm):
            return [self.number("label", ())] * size
        if size > 1 and source.width != 32 * size:
            return [self.number("widened", (source.bits, index)) for index in range(size)]
        return [self._dword(source.bits >> 32 * index & 0xFFFFFFFF) for index in range(size)]

    def _dword(self, bits: int) -> int:
        number = self.number("constant", (bits,))
        self.constants[number] = bits
        return number

    def fixed_register(self, reg: int, size: int) -> list[int]:
        return [self.number("register", (reg, index)) for index in range(size)]


def never_changes(reg: int) -> bool:
    return reg == NULL or SHARED_BASE <= reg <= PRIVATE_LIMIT


def is_copy(inst: Inst) -> bool:
    return inst.op.name in _COPIES and not inst.mods


def is_per_lane(inst: Inst) -> bool:
    """Whether it runs on a vector unit, so that a scalar result would depend on EXEC."""
    return inst.op is not g.ADDRESS and not inst.op.flags & (SALU | SMEM)


def is_pure(inst: Inst) -> bool:
    """Whether its results follow from its operands alone, as far as memory does not change."""
    op = inst.op
    if op is g.ADDRESS:
        return True
    if op.index < 0 or op.flags & _IMPURE or inst.flags & g.CROSS_LANE:
        return False
    for use in op.implicit_reads:
        if use.reg != EXEC or not is_per_lane(inst):
            return False
    return len(op.defs) > 0


def recipe(inst: Inst, result: int, dword: int) -> str:
    """How one dword of a pure instruction's result follows from the operands."""
    mods = inst.mods
    name, place = inst.op.name, f"{result}.{dword}"
    if inst.op.flags & LOADS and "_dword" in name:
        name = inst.op.base.partition("_dword")[0] + inst.op.form
        place = str(mods.get("offset", 0) + 4 * dword)
        mods = {key: value for key, value in mods.items() if key != "offset" and value}
    return f"{name} {place} {sorted(mods.items())}"
