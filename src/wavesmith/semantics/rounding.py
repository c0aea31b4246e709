"""Rounding once, on NumPy arrays, which have neither a fused multiply-add nor rounding modes.

A result is first held with more precision than any format has: as the nearest double (`head`), the
sign of what that leaves out (`tail`), and a power of two. `round_to` then rounds it.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from wavesmith.semantics.algebra import FORMATS, Rounding

Floats: TypeAlias = Any  # a NumPy array, or a number that stands for one

FLOAT_TYPES: dict[int, type[np.floating[Any]]] = {16: np.float16, 32: np.float32, 64: np.float64}

# A term this many binary places below the other affects the rounding only through its sign.
_NEGLIGIBLE = -200


def round_to(width: int, rounding: Rounding, head: Floats, tail: Floats, scale: Floats) -> Floats:
    """Round (head + tail) * 2 ** scale to the format of this width."""
    layout = FORMATS[width]
    fraction, places = np.frexp(head)
    ulp = np.maximum(places + scale, 2 - layout.bias) - 1 - layout.fraction_bits
    units = np.ldexp(fraction, np.maximum(places + scale - ulp, _NEGLIGIBLE))
    nearest = np.rint(units)
    excess = units - nearest
    past_tie = (np.abs(excess) == 0.5) & (np.sign(tail) == np.sign(excess))
    nearest = np.where(past_tie, units + excess, nearest)
    result = np.ldexp(nearest, ulp).astype(FLOAT_TYPES[width])
    if rounding == Rounding.NEAREST:
        return result
    error = np.where(units == nearest, tail, units - nearest)
    error = np.where(np.isinf(result), -head, error)
    goal = {Rounding.UP: np.inf, Rounding.DOWN: -np.inf, Rounding.ZERO: 0.0}[rounding]
    wrong_side = np.isfinite(head) & (np.sign(error) * np.sign(goal or -head) > 0)
    return np.where(wrong_side, np.nextafter(result, result.dtype.type(goal)), result)


def fused(a: Floats, b: Floats, c: Floats, scale: Floats, rounding: Rounding) -> Floats:
    """(a * b + c) * 2 ** scale, rounded once, for any format and any operands."""
    width = a.itemsize * 8
    a, b, c = (x.astype(np.float64) for x in (a, b, c))
    # Bring the terms near 1, where nothing below can overflow or underflow.
    (a, a_exponent), (b, b_exponent), (c, c_exponent) = np.frexp(a), np.frexp(b), np.frexp(c)
    product_exponent = np.where(a * b == 0, c_exponent, a_exponent + b_exponent)
    common = np.where(c == 0, product_exponent, np.maximum(product_exponent, c_exponent))
    a = np.ldexp(a, np.maximum(product_exponent - common, _NEGLIGIBLE))
    c = np.ldexp(c, np.maximum(c_exponent - common, _NEGLIGIBLE))
    head, tail = _fused_in_range(a, b, c)
    product = a * b
    total = product + c
    # The sign of an exact zero depends on the rounding; infinities and NaN need no care.
    plain = -(-product - c) if rounding == Rounding.DOWN else total
    head = np.where((head == 0) | ~np.isfinite(total), plain, head)
    return round_to(width, rounding, head, tail, common + scale)


def fused_double(a: Floats, b: Floats, c: Floats) -> Floats:
    """a * b + c in double precision, rounded once to nearest."""
    result = _fused_in_range(a, b, c)[0]
    # An overflow on the way leaves NaN, and near the denormals the product's error is not exact.
    product = np.abs(a * b)
    doubtful = ~np.isfinite(result) | (result == 0) | (product < 2.0**-900) & (a != 0) & (b != 0)
    if doubtful.any():
        lanes, (a, b, c) = _select(doubtful, a, b, c)
        result[lanes] = fused(a, b, c, 0, Rounding.NEAREST)
    return result


def fused_single(a: Floats, b: Floats, c: Floats) -> Floats:
    """a * b + c in single precision, rounded once to nearest.

    The product is exact as a double. Rounding the sum twice goes wrong only when the first
    rounding lands halfway between two singles, so only those lanes and denormals are redone.
    """
    product = a.astype(np.float64) * b.astype(np.float64)
    total = product + c.astype(np.float64)
    result = total.astype(np.float32)
    doubtful = total.view(np.uint64).astype(np.uint32) << 3 == 1 << 31
    doubtful |= (result.view(np.uint32) << 1) - 1 < 1 << 24
    if doubtful.any():
        lanes, (product, c) = _select(doubtful, product, c)
        result[lanes] = _sum_to_odd(product, c.astype(np.float64))
    return result


def _select(condition: Floats, *arrays: Floats) -> tuple[Any, list[Floats]]:
    """An index of the places where the condition holds, and the arrays' values there."""
    lanes = np.unravel_index(np.flatnonzero(condition), condition.shape)
    return lanes, [np.broadcast_to(x, condition.shape)[lanes] for x in arrays]


def _fused_in_range(a: Floats, b: Floats, c: Floats) -> tuple[Floats, Floats]:
    """Boldo and Melquiond, "Emulation of a FMA and correctly rounded sums" (2008)."""
    product, product_error = _two_product(a, b)
    total, total_error = _two_sum(product, c)
    return _two_sum(total, _sum_to_odd(total_error, product_error))


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded sum and its exact error (Knuth)."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded product and its exact error (Dekker)."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _split(a), _split(b)
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _split(x: Floats) -> tuple[Floats, Floats]:
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _sum_to_odd(a: Floats, b: Floats) -> Floats:
    """The sum if it is exact, else its odd neighbour, which can safely be rounded again."""
    total, error = _two_sum(a, b)
    inexact = np.abs(error) > 0
    too_large = inexact & (np.signbit(error) != np.signbit(total))
    return ((total.view(np.int64) - too_large) | inexact).view(np.float64)
