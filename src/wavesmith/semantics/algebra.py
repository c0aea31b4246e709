"""The operations that instruction semantics are written in.

A value is a bit vector of 16, 32 or 64 bits (`Bits`) or a truth value (`Bit`). A float is its bit
pattern, and its width gives its format. Bit vectors support `+ - * & | ^ ~ << >>` and the six
comparisons, all unsigned and wrapping; the other operand has the same width or is a non-negative
int that fits, and a shift by the width or more gives 0. Truth values support `& | ^ ~`.

Definitions never branch on a value, so an implementation may be symbolic.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

Bits: TypeAlias = Any
Bit: TypeAlias = Any


class Rounding(IntEnum):
    """Numbered as in the MODE register."""

    NEAREST = 0
    UP = 1
    DOWN = 2
    ZERO = 3


class Format(NamedTuple):
    """An IEEE 754 binary format."""

    width: int
    fraction_bits: int
    bias: int
    sign: int
    infinity: int
    quiet: int  # the bit that makes a NaN quiet
    smallest_normal: int
    one: int


def _format(width: int, fraction_bits: int) -> Format:
    sign, normal = 1 << (width - 1), 1 << fraction_bits
    bias = (sign >> (fraction_bits + 1)) - 1
    return Format(
        width, fraction_bits, bias, sign, sign - normal, normal >> 1, normal, bias * normal
    )


FORMATS = {16: _format(16, 10), 32: _format(32, 23), 64: _format(64, 52)}


# Beyond MODE's own bits: the target has no IEEE and DX10_CLAMP bits, and behaves as RDNA4 §7.2.3
# and its `_num` opcodes say.
FIXED_BEHAVIOUR = 1 << 32


class Mode:
    """The floating-point fields of the MODE register (CDNA3 §3.5)."""

    def __init__(self, bits: int = 0x3F0) -> None:
        self.bits = bits
        self.is_fixed = bool(bits & FIXED_BEHAVIOUR)
        self.dx10_clamp = bool(bits >> 8 & 1) or self.is_fixed
        self.ieee = bool(bits >> 9 & 1) and not self.is_fixed
        self.fp16_overflow = bool(bits >> 23 & 1)
        # By width. Half precision shares its fields with double precision.
        shifts = {16: 2, 32: 0, 64: 2}
        self.rounding = {width: Rounding(bits >> at & 3) for width, at in shifts.items()}
        self.flushes_input = {width: not bits >> at & 0x10 for width, at in shifts.items()}
        self.flushes_output = {width: not bits >> at & 0x20 for width, at in shifts.items()}


class Algebra(ABC):
    """Float operations keep denormals, and round as `mode` says unless they take a rounding."""

    def __init__(self, mode: Mode) -> None:
        self.mode = mode

    @abstractmethod
    def width(self, x: Bits) -> int: ...

    @abstractmethod
    def const(self, value: int, width: int) -> Bits:
        """A constant; a negative one wraps."""

    @abstractmethod
    def resize(self, x: Bits | Bit, width: int) -> Bits:
        """Truncate, or extend with zeros."""

    @abstractmethod
    def sign_extend(self, x: Bits, width: int) -> Bits: ...

    @abstractmethod
    def select(self, condition: Bit, yes: Bits, no: Bits) -> Bits:
        """One of the two values may be an int."""

    @abstractmethod
    def ever(self, condition: Bit) -> bool:
        """False only if the condition cannot hold: lets a definition skip its rare cases."""

    @abstractmethod
    def less_signed(self, a: Bits, b: Bits) -> Bit: ...

    @abstractmethod
    def shift_signed(self, x: Bits, amount: Bits | int) -> Bits:
        """Shift right, copying the sign, by less than the width."""

    @abstractmethod
    def minimum(self, a: Bits, b: Bits, signed: bool) -> Bits: ...

    @abstractmethod
    def maximum(self, a: Bits, b: Bits, signed: bool) -> Bits: ...

    @abstractmethod
    def count_ones(self, x: Bits) -> Bits:
        """The result has 32 bits."""

    @abstractmethod
    def lookup(self, table: tuple[int, ...], index: Bits, width: int) -> Bits: ...

    @abstractmethod
    def fadd(self, a: Bits, b: Bits) -> Bits: ...

    @abstractmethod
    def fmul(self, a: Bits, b: Bits) -> Bits: ...

    @abstractmethod
    def fma(self, a: Bits, b: Bits, c: Bits, scale: Bits | None = None) -> Bits:
        """(a * b + c) * 2 ** scale, rounded once. The scale is signed and has 32 bits."""

    @abstractmethod
    def ldexp(self, x: Bits, scale: Bits) -> Bits: ...

    @abstractmethod
    def fless(self, a: Bits, b: Bits) -> Bit: ...

    @abstractmethod
    def fequal(self, a: Bits, b: Bits) -> Bit: ...

    @abstractmethod
    def round_integral(self, x: Bits, rounding: Rounding) -> Bits: ...

    @abstractmethod
    def convert(self, x: Bits, width: int, rounding: Rounding | None = None) -> Bits:
        """From one float format to another."""

    @abstractmethod
    def from_integer(self, x: Bits, signed: bool, width: int) -> Bits:
        """The integer has at most 32 bits."""

    @abstractmethod
    def to_integer(self, x: Bits, signed: bool, width: int) -> Bits:
        """Truncate and saturate to at most 32 bits. NaN gives 0."""

    @abstractmethod
    def approximate(self, function: str, x: Bits) -> Bits:
        """Any value within the manual's bound of rcp, rsq, sqrt, exp2, log2, sin or cos.

        The last two take their angle in turns.
        """
