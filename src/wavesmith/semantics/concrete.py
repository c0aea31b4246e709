"""The algebra on NumPy arrays of unsigned integers, which broadcast against each other.

Callers silence NumPy's floating-point warnings. The sign and payload of a NaN that arithmetic
produces are the host's.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from wavesmith.semantics.algebra import FORMATS, Algebra, Bit, Bits, Mode, Rounding
from wavesmith.semantics.rounding import (
    FLOAT_TYPES,
    Floats,
    fused,
    fused_double,
    fused_single,
    round_to,
)

UNSIGNED: dict[int, np.dtype[Any]] = {width: np.dtype(f"u{width // 8}") for width in (16, 32, 64)}
_AS_UNSIGNED = {size: np.dtype(f"u{size}") for size in (2, 4, 8)}
_AS_SIGNED = {size: np.dtype(f"i{size}") for size in (2, 4, 8)}
_AS_FLOAT = {size: np.dtype(f"f{size}") for size in (2, 4, 8)}

_ROUNDERS = {
    Rounding.NEAREST: np.rint,
    Rounding.UP: np.ceil,
    Rounding.DOWN: np.floor,
    Rounding.ZERO: np.trunc,
}
_DOUBLE_ERROR_BITS = 29  # v_rcp_f64, v_rsq_f64 and v_sqrt_f64 are good to 2 ** 29 ULP
_LARGE = 2048  # elements from which np.where's branches cost more than three plain passes


def as_float(x: Bits) -> Floats:
    return x.view(_AS_FLOAT[x.itemsize])


def as_bits(x: Floats) -> Bits:
    return x.view(_AS_UNSIGNED[x.itemsize])


def as_signed(x: Bits) -> Any:
    return x.view(_AS_SIGNED[x.itemsize])


def _sine(turns: Floats) -> Floats:
    """Reduced by hand, so that whole and half turns give exactly 0."""
    angle = np.where(np.abs(turns) <= 0.5, turns, turns - np.rint(turns))
    angle = np.where(np.abs(angle) > 0.25, np.copysign(0.5, angle) - angle, angle)
    return np.sin(angle * (2 * np.pi))


_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "rcp": np.reciprocal,
    "rsq": lambda x: 1 / np.sqrt(x),
    "sqrt": np.sqrt,
    "exp2": np.exp2,
    "log2": np.log2,
    "sin": _sine,
    "cos": lambda turns: _sine(0.25 - np.abs(turns - np.rint(turns))),
}


@cache
def _array_of(table: tuple[int, ...], width: int) -> Bits:
    return np.array(table, UNSIGNED[width])


class Concrete(Algebra):
    """With a `perturb` seed, approximate instructions err as far as the manual lets them."""

    def __init__(self, mode: Mode, perturb: int | None = None) -> None:
        super().__init__(mode)
        self.perturb = perturb

    def width(self, x: Bits) -> int:
        return int(x.itemsize) * 8

    def const(self, value: int, width: int) -> Bits:
        return np.array([value % (1 << width)], UNSIGNED[width])

    def resize(self, x: Bits | Bit, width: int) -> Bits:
        return x.astype(UNSIGNED[width], copy=False)

    def sign_extend(self, x: Bits, width: int) -> Bits:
        return as_signed(x).astype(UNSIGNED[width])

    def select(self, condition: Bit, yes: Bits, no: Bits) -> Bits:
        if condition.size < _LARGE:
            return np.where(condition, yes, no)
        difference = yes ^ no
        return no ^ difference * condition.astype(difference.dtype)

    def ever(self, condition: Bit) -> bool:
        return bool(condition.any())

    def less_signed(self, a: Bits, b: Bits) -> Bit:
        return as_signed(a) < as_signed(b)

    def shift_signed(self, x: Bits, amount: Bits | int) -> Bits:
        return as_bits(as_signed(x) >> (amount if isinstance(amount, int) else as_signed(amount)))

    def minimum(self, a: Bits, b: Bits, signed: bool) -> Bits:
        return as_bits(np.minimum(as_signed(a), as_signed(b))) if signed else np.minimum(a, b)

    def maximum(self, a: Bits, b: Bits, signed: bool) -> Bits:
        return as_bits(np.maximum(as_signed(a), as_signed(b))) if signed else np.maximum(a, b)

    def count_ones(self, x: Bits) -> Bits:
        return np.bitwise_count(x).astype(np.uint32)

    def lookup(self, table: tuple[int, ...], index: Bits, width: int) -> Bits:
        return _array_of(table, width)[index]

    def fadd(self, a: Bits, b: Bits) -> Bits:
        width = a.itemsize * 8
        if self.mode.rounding[width]:
            return self.fma(a, self.const(FORMATS[width].one, width), b)
        return as_bits(as_float(a) + as_float(b))

    def fmul(self, a: Bits, b: Bits) -> Bits:
        width = a.itemsize * 8
        if self.mode.rounding[width]:
            # Adding a zero of the product's own sign changes nothing.
            return self.fma(a, b, (a ^ b) & FORMATS[width].sign)
        return as_bits(as_float(a) * as_float(b))

    def fma(self, a: Bits, b: Bits, c: Bits, scale: Bits | None = None) -> Bits:
        width = a.itemsize * 8
        rounding = self.mode.rounding[width]
        a, b, c = as_float(a), as_float(b), as_float(c)
        if rounding or scale is not None:
            return as_bits(fused(a, b, c, 0 if scale is None else as_signed(scale), rounding))
        if width > 16:
            return as_bits((fused_single if width == 32 else fused_double)(a, b, c))
        # A double has room for every sum of halves that comes near a tie.
        return as_bits((a.astype(np.float64) * b + c).astype(np.float16))

    def ldexp(self, x: Bits, scale: Bits) -> Bits:
        width = x.itemsize * 8
        bounded = np.clip(as_signed(scale), -4096, 4096)
        if rounding := self.mode.rounding[width]:
            return as_bits(round_to(width, rounding, as_float(x).astype(np.float64), 0, bounded))
        return as_bits(np.ldexp(as_float(x), bounded))

    def fless(self, a: Bits, b: Bits) -> Bit:
        return as_float(a) < as_float(b)

    def fequal(self, a: Bits, b: Bits) -> Bit:
        return as_float(a) == as_float(b)

    def round_integral(self, x: Bits, rounding: Rounding) -> Bits:
        return self._quiet(_ROUNDERS[rounding](as_float(x)))

    def convert(self, x: Bits, width: int, rounding: Rounding | None = None) -> Bits:
        return self._quiet(self._narrow(as_float(x), width, rounding))

    def from_integer(self, x: Bits, signed: bool, width: int) -> Bits:
        return as_bits(self._narrow(as_signed(x) if signed else x, width))

    def to_integer(self, x: Bits, signed: bool, width: int) -> Bits:
        lowest = -(1 << width - 1) if signed else 0
        bounded = np.clip(as_float(x).astype(np.float64), lowest, lowest + (1 << width) - 1)
        bounded[np.isnan(bounded)] = 0
        return bounded.astype(np.int64).astype(UNSIGNED[width])

    def approximate(self, function: str, x: Bits) -> Bits:
        width = x.itemsize * 8
        exact = _FUNCTIONS[function](as_float(x).astype(np.float64))
        nearest = as_bits(exact.astype(FLOAT_TYPES[width]))
        if self.perturb is None:
            return nearest
        # A hash of the operand, for hardware gives equal operands equal results.
        noise = (x.astype(np.uint64) ^ self.perturb % 2**64) * 0x9E3779B97F4A7C15
        noise = (noise ^ noise >> 32) * 0xD6E8FEB86659FD93
        if width == 64:
            erring = nearest ^ noise >> 64 - _DOUBLE_ERROR_BITS
        else:
            up, down = (self._narrow(exact, width, way) for way in (Rounding.UP, Rounding.DOWN))
            erring = as_bits(np.where(noise >> 63 == 1, up, down))
        ordinary = np.isfinite(as_float(nearest)) & (as_float(nearest) != 0)
        return np.where(ordinary, erring, nearest)

    def _narrow(self, value: Floats, width: int, rounding: Rounding | None = None) -> Floats:
        rounding = self.mode.rounding[width] if rounding is None else rounding
        if rounding:
            return round_to(width, rounding, value.astype(np.float64), 0, 0)
        return value.astype(FLOAT_TYPES[width])

    def _quiet(self, value: Floats) -> Bits:
        """NumPy's software conversions let a signalling NaN through."""
        bits = as_bits(value)
        layout = FORMATS[value.itemsize * 8]
        nan = bits & layout.sign - 1 > layout.infinity
        return np.where(nan, bits | layout.quiet, bits) if nan.any() else bits
