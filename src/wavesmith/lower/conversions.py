"""Conversions between float formats, and between floats and integers. Each rounds once."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.evaluate import maximum, ones, significant_bits
from wavesmith.ir.operands import Source
from wavesmith.lower import integers, wide
from wavesmith.lower.bits import extend, resize, scalar_dwords, scalar_parts
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.float_builder import Floats
from wavesmith.reader import types
from wavesmith.reader.types import Type

_LAST_BIT_OF_F32: Final = 29  # in a double's low dword
_BELOW_BFLOAT: Final = 12  # bits of a double's high dword, after bfloat's and the one that rounds


def widen_float(b: FlowBuilder, x: Source, type: Type, bits: int) -> Source:
    """A float of any format as an f32 or an f64 that is at least as wide."""
    if type.kind == types.BFLOAT:
        x = b.with_number(g.SHL, b.word(x), 16)
    elif type.bits == 16:
        x = b.unary(g.FPEXT, b.half(x))
    return b.machine("v_cvt_f64_f32", [x]) if bits > x.width else x


def narrow_float(b: FlowBuilder, x: Source, type: Type) -> Source:
    """An f32 or an f64 in a format that is at most as wide."""
    if x.width == type.bits:
        return x
    if x.width == 64:
        if type.bits == 32:
            return b.machine("v_cvt_f32_f64", [x])
        x = b.machine("v_cvt_f32_f64", [_round_to_odd(b, x, type)])
    if type.kind != types.BFLOAT:
        return b.unary(g.FPTRUNC, x)
    if b.has("v_cvt_pk_bf16_f32"):
        return b.unary(g.BFTRUNC, x)
    odd = b.with_number(g.AND, b.with_number(g.LSHR, x, 16), 1)
    rounded = b.with_number(g.ADD, b.binary(g.ADD, x, odd), 0x7FFF)
    is_nan = Floats(b, 32).compare(g.UNORDERED, x, x)
    return b.unary(g.HI16, b.select(is_nan, b.const(0x7FFF0000), rounded))


def _round_to_odd(b: FlowBuilder, x: Source, type: Type) -> Source:
    """A double that f32 holds exactly, and that rounds to the same value of the 16-bit type.

    One bit stands for all that are cut. These are integer instructions, since RDNA is slow at f64.
    """
    low, high = b.split(x)
    if type.kind != types.BFLOAT:
        return b.pack(b.with_number(g.SHL, b.with_number(g.UMIN, low, 1), _LAST_BIT_OF_F32), high)
    # Where bfloat is denormal so is f32, which then holds fewer bits.
    cut = b.binary(g.OR, low, b.with_number(g.AND, high, ones(_BELOW_BFLOAT)))
    sticky = b.with_number(g.SHL, b.with_number(g.UMIN, cut, 1), _BELOW_BFLOAT - 1)
    kept = b.with_number(g.AND, high, ~ones(_BELOW_BFLOAT))
    return b.pack(b.const(0), b.binary(g.OR, kept, sticky))


def int_to_float(b: FlowBuilder, x: list[Source], bits: int, signed: bool, type: Type) -> Source:
    if bits <= 64:
        x = [extend(b, x[0], bits, signed)]
        fits = significant_bits(x[0]) <= 32 if signed else not maximum(x[0]) >> 32
        if fits or _is_sign_extension(x[0], signed):
            x, bits = [b.split(x[0])[0]], min(bits, 32)
    if type.bits == 64 and bits <= 64:
        return _int_to_double(b, x[0], signed)
    # An integer that f32 cannot hold is past the range of f16, but not of bfloat.
    if type.kind == types.BFLOAT and bits > 24:
        return narrow_float(b, _normalize(b, x, bits, signed, 32, to_odd=True), type)
    if bits > 32:
        return narrow_float(b, _normalize(b, x, bits, signed, max(type.bits, 32)), type)
    single = b.machine("v_cvt_f32_i32", [x[0]]) if signed else b.unary(g.UITOFP, x[0])
    return narrow_float(b, single, type)


def _is_sign_extension(x: Source, signed: bool) -> bool:
    if not (signed and isinstance(x, Temp) and x.inst.op is g.PACK):
        return False
    low, high = x.inst.srcs
    return (
        isinstance(high, Temp)
        and high.inst.op is g.ASHR
        and high.inst.srcs[0] is low
        and significant_bits(high) == 1
    )


def _int_to_double(b: FlowBuilder, x: Source, signed: bool) -> Source:
    top = b.machine("v_cvt_f64_i32" if signed else "v_cvt_f64_u32", [b.split(x)[-1]])
    if x.width == 32:
        return top
    double = Floats(b, 64)
    return double.fma(top, double.number(2.0**32), b.machine("v_cvt_f64_u32", [b.lo(x)]))


def _normalize(
    b: FlowBuilder, x: list[Source], bits: int, signed: bool, width: int, to_odd: bool = False
) -> Source:
    """Shift the leading one to the top, and fold the bits that do not fit into the last one."""
    full = (bits + 31) // 32 * 32
    x = resize(b, x, bits, full, signed)
    sign = scalar_dwords(b, x)[-1]
    if signed:
        x = integers.absolute(b, x, full)
    shift = wide.count_zeros(b, g.CLZ, scalar_dwords(b, x), full - 1)
    dwords = scalar_dwords(
        b, integers.binary(b, "shl", x, resize(b, [shift], 32, full, False), full)
    )
    kept, lost = dwords[-width // 32 :], dwords[: -width // 32]
    if to_odd:
        lost.append(b.with_number(g.AND, kept[0], 0xFF))
        kept[0] = b.with_number(g.AND, kept[0], ~0xFF)
    sticky = b.word(b.invert(wide.equal(b, lost, [b.const(0)] * len(lost))))
    kept[0] = b.binary(g.OR, kept[0], b.with_number(g.SHL, sticky, 8 if to_odd else 0))
    top = _int_to_double(b, b.join(kept), False) if width == 64 else b.unary(g.UITOFP, kept[0])
    f = Floats(b, width)
    result = f.call("ldexp", [top, b.binary(g.SUB, b.const(full - width), shift)])
    return f.copy_sign(result, b.join([sign] * (width // 32))) if signed else result


def float_to_int(b: FlowBuilder, x: Source, type: Type, bits: int, signed: bool) -> list[Source]:
    """Cut towards zero. Up to 32 bits the hardware saturates, and gives 0 for a NaN."""
    x = widen_float(b, x, type, 32)
    f = Floats(b, x.width)
    if bits <= 32 or (type.bits == 16 and type.kind == types.FLOAT):
        return resize(b, [f.call("cvt_i32" if signed else "cvt_u32", [x])], 32, bits, signed)
    # Peel off a dword at a time from the top. Each step is exact.
    rest = f.call("trunc", [f.abs(x)])
    dwords: list[Source] = []
    for low in range((bits - 1) // 32 * 32, 0, -32):
        digit = f.call("floor", [f.call("ldexp", [rest, b.const(-low)])])
        rest = f.sub(rest, f.call("ldexp", [digit, b.const(low)]))
        dwords.insert(0, f.call("cvt_u32", [digit]))
    size = scalar_parts(b, [f.call("cvt_u32", [rest]), *dwords], bits)
    if not signed:
        return size
    sign = resize(b, [b.with_number(g.ASHR, b.split(x)[-1], 31)], 32, bits, True)
    return integers.binary(b, "sub", integers.binary(b, "xor", size, sign, bits), sign, bits)


def saturate_to_int(b: FlowBuilder, x: Source, type: Type, bits: int, signed: bool) -> list[Source]:
    result = float_to_int(b, x, type, bits, signed)
    if bits == 32:
        return result
    x = widen_float(b, x, type, 32)
    f = Floats(b, x.width)
    size = bits - 1 if signed else bits
    bound = 2.0**size if size < (128 if x.width == 32 else 1024) else float("inf")
    limits = (
        (g.GREATER | g.EQUAL, bound, (1 << size) - 1),
        (g.LESS | g.EQUAL, -bound if signed else 0.0, -(1 << size) if signed else 0),
        (g.UNORDERED, 0.0, 0),
    )
    for outcomes, limit, value in limits:
        beyond = f.compare(outcomes, x, f.number(limit))
        result = integers.choose(b, beyond, integers.constant(b, value, bits), result)
    return result
