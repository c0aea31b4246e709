"""Conversions between integers and floats of 16 bits or more."""

from __future__ import annotations

import struct

from wavesmith.semantics import bits, floats
from wavesmith.semantics.algebra import Algebra, Bits, Rounding
from wavesmith.semantics.definition import Definition, Definitions, Function


def single(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


def _pair(kind: str, function: Function) -> Definition:
    """Convert two sources to 16 bits each, and pack them."""
    return Definition(
        f"{kind} {kind} -> b32", lambda m, a, b: bits.join(m, function(m, a), function(m, b))
    )


def _with_integer(letter: str, integer_width: int, float_width: int) -> Definitions:
    signed, integer, real = letter == "i", f"{letter}{integer_width}", f"f{float_width}"
    return {
        f"v_cvt_{real}_{integer}": Definition(
            f"b{integer_width} -> {real}", lambda m, x: m.from_integer(x, signed, float_width)
        ),
        f"v_cvt_{integer}_{real}": Definition(
            f"{real} -> b{integer_width}", lambda m, x: m.to_integer(x, signed, integer_width)
        ),
    }


def _of_sign(letter: str) -> Definitions:
    signed = letter == "i"
    largest = 0x7FFF if signed else 0xFFFF

    def normalised(m: Algebra, x: Bits) -> Bits:
        scaled = m.fmul(m.convert(x, 64), m.from_integer(m.const(largest, 32), False, 64))
        result = m.to_integer(m.round_integral(scaled, Rounding.NEAREST), signed, 16)
        return m.maximum(result, m.const(-largest, 16), True) if signed else result

    def narrowed(m: Algebra, x: Bits) -> Bits:
        return m.resize(bits.saturate(m, bits.extend(m, x, 64, signed), 16, signed), 16)

    return {
        **_with_integer(letter, 16, 16),
        **_with_integer(letter, 32, 32),
        **_with_integer(letter, 32, 64),
        f"v_cvt_norm_{letter}16_f16": Definition("f16 -> b16", normalised),
        f"v_cvt_pknorm_{letter}16_f16": _pair("f16", normalised),
        f"v_cvt_pknorm_{letter}16_f32": _pair("f32", normalised),
        f"v_cvt_pk_{letter}16_{letter}32": _pair("b32", narrowed),
        f"v_cvt_pk_{letter}16_f32": _pair("f32", lambda m, x: m.to_integer(x, signed, 16)),
    }


def _between(source: int, result: int) -> Definition:
    return Definition(f"f{source} -> f{result}", lambda m, x: m.convert(x, result))


def _from_byte(index: int) -> Definition:
    return Definition(
        "b32 -> f32", lambda m, x: m.from_integer(bits.field(m, x, 8 * index, 8), False, 32)
    )


def _floor_to_integer(m: Algebra, x: Bits) -> Bits:
    return m.to_integer(m.round_integral(x, Rounding.DOWN), True, 32)


def _round_half_up(m: Algebra, x: Bits) -> Bits:
    return _floor_to_integer(m, m.fadd(x, m.const(single(0.5), 32)))


def _to_byte(m: Algebra, x: Bits, index: Bits, old: Bits) -> Bits:
    rounded = m.to_integer(m.round_integral(x, m.mode.rounding[32]), True, 32)
    start = (index & 3) * 8
    return old & ~(m.const(0xFF, 32) << start) | bits.saturate(m, rounded, 8, False) << start


def _to_half(rounding: Rounding) -> Function:
    def to_half(m: Algebra, x: Bits) -> Bits:
        result = m.convert(x, 16, rounding)
        return floats.flush(m, result) if m.mode.flushes_output[16] else result

    return to_half


_SIXTEENTHS = tuple(single(((nibble ^ 8) - 8) / 16) for nibble in range(16))

DEFINITIONS: Definitions = {
    **_of_sign("i"),
    **_of_sign("u"),
    **{f"v_cvt_f32_ubyte{index}": _from_byte(index) for index in range(4)},
    "v_cvt_f16_f32": _between(32, 16),
    "v_cvt_f32_f16": _between(16, 32),
    "v_cvt_f32_f64": _between(64, 32),
    "v_cvt_f64_f32": _between(32, 64),
    "v_cvt_flr_i32_f32": Definition("f32 -> b32", _floor_to_integer),
    "v_cvt_rpi_i32_f32": Definition("f32 -> b32", _round_half_up),
    "v_cvt_off_f32_i4": Definition("b32 -> f32", lambda m, x: m.lookup(_SIXTEENTHS, x & 15, 32)),
    "v_cvt_pk_u8_f32": Definition("f32 b32 b32 -> b32", _to_byte),
    "v_cvt_pkaccum_u8_f32": Definition("f32 b32 old32 -> b32", _to_byte),
    "v_cvt_pkrtz_f16_f32": _pair("f32", _to_half(Rounding.ZERO)),
    "v_cvt_pk_f16_f32": _pair("f32", _to_half(Rounding.NEAREST)),
    "v_pack_b32_f16": _pair("f16", lambda m, x: x),
}
