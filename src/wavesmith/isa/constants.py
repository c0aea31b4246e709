"""Which bit patterns an operand can have for free, and which need the 32-bit literal.

An inline constant is a small integer, sign-extended to the operand's width, or one of nine floats
in the operand's format. A literal is the high half of an f64, and is otherwise extended: with its
sign for the signed 64-bit operations, else with zeros (RDNA3 manual, 4.1).
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import INLINE, Slot
from wavesmith.ir.operands import Imm
from wavesmith.isa.layout import Operand

LITERAL_CODE: Final = 255
FIRST_FLOAT_CODE: Final = 240
_DWORD: Final = 0xFFFFFFFF

# 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi).
_F16: Final = [0x3800, 0xB800, 0x3C00, 0xBC00, 0x4000, 0xC000, 0x4400, 0xC400, 0x3118]
_BF16: Final = [0x3F00, 0xBF00, 0x3F80, 0xBF80, 0x4000, 0xC000, 0x4080, 0xC080, 0x3E22]
_F32: Final = [bits << 16 for bits in _BF16[:8]] + [0x3E22F983]
_F64_TOPS: Final = [0x3FE0, 0xBFE0, 0x3FF0, 0xBFF0, 0x4000, 0xC000, 0x4010, 0xC010]
_F64: Final = [bits << 48 for bits in _F64_TOPS] + [0x3FC45F306DC9C882]

# A packed operand gets a float in its low half only, and 16-bit integers get the f32 pattern.
# With `_twice` after the style, the low half is in both halves (RDNA3 manual, 7.5.1).
_STYLES: Final = {
    "b16": (16, _F32),
    "f16": (16, _F16),
    "bf16": (16, _BF16),
    "v2f16": (32, _F16),
    "v2bf16": (32, _BF16),
    "v2f16_splat": (32, [bits * 0x10001 for bits in _F16]),
    "b64": (64, _F64),
    "i64": (64, _F64),
    "f64": (64, _F64),
}


class Literal(Imm):
    """A constant that takes the literal even though it could be inline: `lit(1)` in assembly."""


class Constants:
    """The constants of one style of operand."""

    def __init__(self, style: str) -> None:
        self.style = style
        width, floats = _STYLES.get(style.removesuffix("_twice"), (32, _F32))
        self.width = width
        self.values: dict[int, Imm] = {}  # by operand code
        self.codes: dict[int, int] = {}  # by bit pattern
        self.written: dict[int, int] = {}  # by the bit pattern that stands for them in assembly
        for value in range(-16, 65):
            code = 128 + value if value >= 0 else 192 - value
            self._add(code, value & ((1 << width) - 1))
            if width == 16:
                self.codes[value & _DWORD] = self.written[value & _DWORD] = code
        for index, bits in enumerate(floats):
            self._add(FIRST_FLOAT_CODE + index, bits)

    def _add(self, code: int, bits: int) -> None:
        self.written[bits] = code
        if self.style.endswith("_twice"):
            bits = (bits & 0xFFFF) * 0x10001
        self.codes[bits] = code
        self.values[code] = Imm(bits, 32 if bits >> self.width else self.width)

    def to_literal(self, bits: int) -> int:
        """The literal that gives the operand these bits, or -1."""
        if self.style == "f64":
            return -1 if bits & _DWORD or bits >> 64 else bits >> 32
        if self.style == "i64" and bits >> 31:
            return bits & _DWORD if bits >> 31 == 0x1FFFFFFFF else -1
        return -1 if bits >> 32 else bits

    def from_literal(self, literal: int) -> Imm:
        bits = literal
        if self.style == "f64":
            bits = literal << 32
        elif self.style == "i64" and literal >> 31:
            bits = _DWORD << 32 | literal
        width = 32 if bits >> self.width else self.width
        return Literal(bits, width) if bits in self.codes else Imm(bits, width)


_CONSTANTS: Final[dict[str, Constants]] = {}


def constants(style: str) -> Constants:
    found = _CONSTANTS.get(style)
    if found is None:
        found = _CONSTANTS[style] = Constants(style)
    return found


def source_constants(operand: Operand, index: int, mods: dict[str, int]) -> Constants:
    """Those of source `index`. A source of v_fma_mix is f32, or f16 if op_sel_hi says so."""
    if operand.style == "mix" and mods.get("op_sel_hi", 0) >> index & 1:
        return constants("f16")
    return constants(operand.style)


def is_inline(bits: int, slot: Slot) -> bool:
    """Whether the slot can have this bit pattern without a literal or a register."""
    return bool(slot.accepts & INLINE) and bits in _slot_constants(slot).codes


def fits_literal(bits: int, slot: Slot) -> bool:
    """Whether a literal can give the slot this bit pattern, if the slot takes one at all."""
    return _slot_constants(slot).to_literal(bits) >= 0


def _slot_constants(slot: Slot) -> Constants:
    return constants(slot.style if isinstance(slot, Operand) else slot.type)
