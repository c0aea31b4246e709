"""IEEE arithmetic by exact fractions, rounded once to nearest even."""

import math
import struct
from fractions import Fraction

from .model import BFLOAT, Float

_FORMATS = {16: struct.Struct("<e"), 32: struct.Struct("<f"), 64: struct.Struct("<d")}


def sign_bit(type: Float) -> int:
    return 1 << type.bits - 1


def infinity(type: Float) -> int:
    return sign_bit(type) - (1 << type.fraction_bits)


def quiet_bit(type: Float) -> int:
    return 1 << type.fraction_bits - 1


def is_nan(type: Float, bits: int) -> bool:
    return bits & ~sign_bit(type) > infinity(type)


def is_signalling(type: Float, bits: int) -> bool:
    return is_nan(type, bits) and not bits & quiet_bit(type)


def decode(type: Float, bits: int) -> float:
    if type is BFLOAT:
        return _FORMATS[32].unpack((bits << 16).to_bytes(4, "little"))[0]
    return _FORMATS[type.bits].unpack(bits.to_bytes(type.bits // 8, "little"))[0]


def encode(type: Float, value: float | int | Fraction) -> int:
    if value != value:
        return infinity(type) | quiet_bit(type)
    negative = math.copysign(1, value) < 0 if value == 0 else value < 0
    sign = sign_bit(type) * negative
    if value == 0 or abs(value) == math.inf:
        return sign | infinity(type) * (value != 0)
    top, bottom = abs(value).as_integer_ratio()
    exponent = top.bit_length() - bottom.bit_length()
    exponent -= top << max(0, -exponent) < bottom << max(0, exponent)
    bias = infinity(type) >> type.fraction_bits + 1
    exponent = max(exponent, 1 - bias)
    shift = type.fraction_bits - exponent
    bottom <<= max(0, -shift)
    significand, rest = divmod(top << max(0, shift), bottom)
    significand += 2 * rest + (significand & 1) > bottom
    return sign | min(infinity(type), (exponent + bias - 1 << type.fraction_bits) + significand)


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and not math.isinf(a) else math.nan


def square_root(a: float) -> float:
    return math.nan if a < 0 else math.sqrt(a)


def fused(a: float, b: float, c: float) -> float | Fraction:
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    return Fraction(a) * Fraction(b) + Fraction(c) or a * b + c  # a zero needs its sign


def scale(a: float, exponent: int) -> float | Fraction:
    if not a or not math.isfinite(a):
        return a
    return Fraction(a) * Fraction(2) ** max(-3000, min(3000, exponent))


def to_integral(rounding, a: float) -> float:
    return math.copysign(rounding(a), a) if math.isfinite(a) else a


def round_away(a: float) -> int:
    return math.floor(abs(Fraction(a)) + Fraction(1, 2))


def choose(extreme, a: float, b: float, *, nan_wins: bool) -> float:
    """The minimum or maximum, with -0 below +0."""
    if a != a or b != b:
        return math.nan if nan_wins else b if a != a else a
    return extreme(a, b, key=lambda x: (x, math.copysign(1, x)))


def class_bit(type: Float, bits: int) -> int:
    """The bit of llvm.is.fpclass's mask that the value matches."""
    if is_nan(type, bits):
        return 1 if is_signalling(type, bits) else 2
    magnitude = bits & ~sign_bit(type)
    rank = sum(magnitude >= least for least in (1, 1 << type.fraction_bits, infinity(type)))
    return 1 << (5 - rank if bits & sign_bit(type) else 6 + rank)
