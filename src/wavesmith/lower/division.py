"""Integer division of 32 and 64 bits, which the hardware lacks.

A constant divisor becomes a multiplication (Granlund and Montgomery, 1994). Otherwise a float
reciprocal, scaled to stay below the true one, is refined by Newton's method in integers, and the
quotient is then at most 2 short (Rodeheffer, "Software Integer Division", 2008).
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.evaluate import maximum
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.control import FlowBuilder
from wavesmith.reader.floats import float_bits

# (n + 0.5) / d is at least 0.5 / d from any integer. Conversion, a reciprocal that is 1 ulp out
# and the product together err by less than 2**-21 of it, which below this n is under 0.5 / d.
_FLOAT_DIVIDEND_LIMIT: Final = 1 << 20


def divide(b: Builder, n: Source, d: Source, signed: bool, want_remainder: bool) -> Source:
    """The sources are extended to their full width."""
    top = n.width - 1
    if not signed or (n.zeros & d.zeros) >> top:
        return _divide_unsigned(b, n, d, want_remainder)
    if isinstance(d, Imm) and d.bits and (n.width == 32 or abs(d.signed()).bit_count() == 1):
        quotient = _signed_by_constant(b, n, d.signed())
        return _remainder(b, n, d, quotient) if want_remainder else quotient
    n_sign, d_sign = b.with_number(g.ASHR, n, top), b.with_number(g.ASHR, d, top)
    result = _divide_unsigned(b, _negate_if(b, n, n_sign), _negate_if(b, d, d_sign), want_remainder)
    return _negate_if(b, result, n_sign if want_remainder else b.binary(g.XOR, n_sign, d_sign))


def divide_long(b: FlowBuilder, n: Source, d: Source, signed: bool, want_remainder: bool) -> Source:
    """Test whether both fit 32 bits, as sizes and indices nearly always do: it is far less work."""
    fits = b.with_number(g.EQ, b.binary(g.OR, b.hi(n), b.hi(d)), 0)
    if isinstance(fits, Imm) or not (maximum(n) | maximum(d)) >> 32:
        return divide(b, n, d, signed, want_remainder)
    if not signed and not maximum(n) >> 32:  # a divisor that does not fit exceeds it
        result = _divide_unsigned(b, b.lo(n), b.lo(d), want_remainder)
        return b.pack(b.select(fits, result, b.lo(n) if want_remainder else b.const(0)), b.const(0))
    _inverse(b, b.lo(d))  # above the branch, where later divisions by d will find it too
    depth = len(b.path)
    short, long, after = b.new_block([]), b.new_block([]), b.new_block([32, 32])
    b.branch(fits, short, [], long, [])
    b.descend(short)
    b.jump(after, [_divide_unsigned(b, b.lo(n), b.lo(d), want_remainder), b.const(0)])
    b.ascend(depth)
    b.descend(long)
    b.jump(after, b.split(divide(b, n, d, signed, want_remainder)))
    b.ascend(depth)
    return b.join(b.descend(after))


def divide_small_signed(b: Builder, n: Source, d: Source, want_remainder: bool) -> Source:
    """For values that fit 16 bits: as below, with the half taking the sign of n."""
    n_float = b.machine("v_cvt_f32_i32", [n])
    half = b.with_number(g.OR, b.with_number(g.AND, n, 1 << 31), float_bits(0.5, 32))
    reciprocal = b.machine("v_rcp_iflag_f32", [b.machine("v_cvt_f32_i32", [d])])
    product = b.binary(g.FMUL, b.binary(g.FADD, n_float, half), reciprocal)
    quotient = b.machine("v_cvt_i32_f32", [product])
    if not want_remainder:
        return quotient
    return b.binary(g.SUB, n, b.machine("v_mul_i32_i24", [quotient, d]))


def _negate_if(b: Builder, x: Source, sign: Source) -> Source:
    return b.binary(g.SUB, b.binary(g.XOR, x, sign), sign)


def _remainder(b: Builder, n: Source, d: Source, quotient: Source) -> Source:
    return b.binary(g.SUB, n, b.binary(g.MUL, quotient, d))


def _divide_unsigned(b: Builder, n: Source, d: Source, want_remainder: bool) -> Source:
    if isinstance(d, Imm) and d.bits.bit_count() == 1:
        if want_remainder:
            return b.with_number(g.AND, n, d.bits - 1)
        return b.with_number(g.LSHR, n, d.bits.bit_length() - 1)
    if n.width == 64 and not (maximum(n) | maximum(d)) >> 32:
        return b.pack(_divide_unsigned(b, b.lo(n), b.lo(d), want_remainder), b.const(0))
    if isinstance(d, Imm) and d.bits:
        quotient = _unsigned_by_constant(b, n, d.bits)
    elif n.width == 32 and maximum(n) < _FLOAT_DIVIDEND_LIMIT:
        reciprocal = b.machine("v_rcp_iflag_f32", [b.unary(g.UITOFP, d)])
        biased = b.with_number(g.FADD, b.unary(g.UITOFP, n), float_bits(0.5, 32))
        quotient = b.machine("v_cvt_u32_f32", [b.binary(g.FMUL, biased, reciprocal)])
    else:
        return _divide_by_reciprocal(b, n, d, want_remainder)
    return _remainder(b, n, d, quotient) if want_remainder else quotient


def _inverse(b: Builder, d: Source) -> Source:
    inverse = _estimate_32(b, d) if d.width == 32 else _estimate_64(b, d)
    for _ in range(d.width // 32):
        error = b.binary(g.MUL, b.negate(d), inverse)
        inverse = b.binary(g.ADD, inverse, multiply_high(b, inverse, error))
    return inverse


def _divide_by_reciprocal(b: Builder, n: Source, d: Source, want_remainder: bool) -> Source:
    quotient = multiply_high(b, n, _inverse(b, d))
    remainder = _remainder(b, n, d, quotient)
    for _ in range(2):
        short = b.binary(g.ULE, d, remainder)
        quotient = b.select(short, b.with_number(g.ADD, quotient, 1), quotient)
        remainder = b.select(short, b.binary(g.SUB, remainder, d), remainder)
    return remainder if want_remainder else quotient


def _estimate_32(b: Builder, d: Source) -> Source:
    reciprocal = b.machine("v_rcp_iflag_f32", [b.unary(g.UITOFP, d)])
    scaled = b.with_number(g.FMUL, reciprocal, float_bits(2.0**32 - 2.0**9, 32))
    return b.machine("v_cvt_u32_f32", [scaled])


def _estimate_64(b: Builder, d: Source) -> Source:
    radix = b.const(float_bits(2.0**32, 32))
    as_float = b.make(g.FMA, [b.unary(g.UITOFP, b.hi(d)), radix, b.unary(g.UITOFP, b.lo(d))])
    reciprocal = b.machine("v_rcp_f32", [as_float])
    scaled = b.with_number(g.FMUL, reciprocal, float_bits(2.0**64 - 2.0**42, 32))
    high = b.machine("v_trunc_f32", [b.with_number(g.FMUL, scaled, float_bits(2.0**-32, 32))])
    low = b.make(g.FMA, [high, b.unary(g.FNEG, radix), scaled])
    return b.pack(b.machine("v_cvt_u32_f32", [low]), b.machine("v_cvt_u32_f32", [high]))


def multiply_high(b: Builder, x: Source, y: Source) -> Source:
    """The upper half of the unsigned product."""
    if x.width == 32:
        return b.binary(g.UMULH, x, y)
    zero = b.const(0)
    lowest = b.pack(b.binary(g.UMULH, b.lo(x), b.lo(y)), zero)
    first = b.binary(g.ADD, b.binary(g.UMULW, b.hi(x), b.lo(y)), lowest)
    second = b.binary(g.ADD, b.binary(g.UMULW, b.lo(x), b.hi(y)), b.pack(b.lo(first), zero))
    top = b.binary(g.ADD, b.binary(g.UMULW, b.hi(x), b.hi(y)), b.pack(b.hi(first), zero))
    return b.binary(g.ADD, top, b.pack(b.hi(second), zero))


def _unsigned_by_constant(b: Builder, n: Source, d: int) -> Source:
    width = n.width
    log = d.bit_length()
    for shift in range(log):
        scale = 1 << width + shift
        magic = scale // d + 1
        if not magic >> width and (magic * d - scale) * maximum(n) < scale:
            return b.with_number(g.LSHR, multiply_high(b, n, b.const(magic, width)), shift)
    # The multiplier needs one bit more than there is; adding n makes up for it.
    high = multiply_high(b, n, b.const((1 << width + log) // d + 1, width))
    average = b.binary(g.ADD, b.with_number(g.LSHR, b.binary(g.SUB, n, high), 1), high)
    return b.with_number(g.LSHR, average, log - 1)


def _signed_by_constant(b: Builder, n: Source, d: int) -> Source:
    top = n.width - 1
    size = abs(d)
    shift = size.bit_length() - 1
    if size == 1:
        quotient = n
    elif size.bit_count() == 1:
        bias = b.with_number(g.LSHR, b.with_number(g.ASHR, n, top), n.width - shift)
        quotient = b.with_number(g.ASHR, b.binary(g.ADD, n, bias), shift)
    else:
        while shift and size - (1 << 31 + shift) % size <= 1 << shift:
            shift -= 1
        magic = (1 << 32 + shift) // size + 1
        high = b.with_number(g.SMULH, n, magic)
        if magic >> 31:
            high = b.binary(g.ADD, high, n)
        rounded_down = b.with_number(g.ASHR, high, shift)
        quotient = b.binary(g.ADD, rounded_down, b.with_number(g.LSHR, n, 31))
    return b.negate(quotient) if d < 0 else quotient
