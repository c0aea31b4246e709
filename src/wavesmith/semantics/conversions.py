"""Conversions between integers, floats and the 8-bit floats of CDNA3 (§7.2)."""

from __future__ import annotations

import struct

from wavesmith.semantics import bits, floats
from wavesmith.semantics.algebra import FORMATS, Algebra, Bits, Rounding
from wavesmith.semantics.definition import Definition, Definitions, Function

_SINGLE = FORMATS[32]


def single(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


class ByteFloat:
    """An 8-bit format without infinities or -0, whose only NaN is 0x80."""

    NAN = 0x80

    def __init__(self, fraction_bits: int, bias: int) -> None:
        self.fraction_bits = fraction_bits
        self.bias = bias
        self.singles = tuple(self._as_single(code) for code in range(256))

    def _as_single(self, code: int) -> int:
        if code == self.NAN:
            return _SINGLE.sign | _SINGLE.infinity | _SINGLE.quiet
        exponent, fraction = divmod(code & 0x7F, 1 << self.fraction_bits)
        significand = fraction / (1 << self.fraction_bits) + (exponent > 0)
        return single(significand * 2.0 ** (max(exponent, 1) - self.bias)) | code >> 7 << 31

    def decode(self, m: Algebra, x: Bits) -> Bits:
        return m.lookup(self.singles, x & 0xFF, 32)

    def encode(self, m: Algebra, x: Bits, noise: Bits | None = None) -> Bits:
        """Round a single to nearest even, or add the top bits of the noise and truncate."""
        size = floats.magnitude(m, x)
        lowest = _SINGLE.bias - self.bias + 1  # the exponent field of our smallest normal
        exponent = m.maximum(size >> 23, m.const(lowest, 32), False)
        spare_bits = 23 - self.fraction_bits
        dropped = m.minimum(exponent - (size >> 23) + spare_bits, m.const(31, 32), False)
        significand = size & _SINGLE.smallest_normal - 1 | _SINGLE.smallest_normal
        if noise is None:
            nudge = bits.low_ones(m, dropped - 1) + (significand >> dropped & 1)
        else:
            nudge = noise >> 32 - spare_bits
        code = (exponent - lowest << self.fraction_bits) + (significand + nudge >> dropped)
        sign = x >> 31 << 7
        too_large = sign | 0x7F if m.mode.fp16_overflow else self.NAN
        code = m.select(code > 0x7F, too_large, m.select(code == 0, 0, code | sign))
        return m.select(floats.is_nan(m, x), self.NAN, code)


BYTE_FLOATS = {"fp8": ByteFloat(3, 8), "bf8": ByteFloat(2, 16)}


def _of_byte_float(name: str, layout: ByteFloat) -> Definitions:
    def pack(m: Algebra, a: Bits, b: Bits, old: Bits, op_sel: int) -> Bits:
        pair = layout.encode(m, a) | layout.encode(m, b) << 8
        return bits.insert(m, old, pair, 16 * (op_sel >> 3), 16)

    def stochastic(m: Algebra, a: Bits, noise: Bits, old: Bits, op_sel: int) -> Bits:
        return bits.insert(m, old, layout.encode(m, a, noise), 8 * (op_sel >> 2), 8)

    def unpack(m: Algebra, a: Bits) -> Bits:
        return bits.join(m, layout.decode(m, a), layout.decode(m, a >> 8))

    return {
        f"v_cvt_f32_{name}": Definition("b32 -> f32", layout.decode),
        f"v_cvt_pk_f32_{name}": Definition("b32 -> b64", unpack),
        f"v_cvt_pk_{name}_f32": Definition("f32 f32 old32 op_sel -> b32", pack),
        f"v_cvt_sr_{name}_f32": Definition("f32 b32 old32 op_sel -> b32", stochastic),
    }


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


def _truncate_to_half(m: Algebra, x: Bits) -> Bits:
    result = m.convert(x, 16, Rounding.ZERO)
    return floats.flush(m, result) if m.mode.flushes_output[16] else result


_SIXTEENTHS = tuple(single(((nibble ^ 8) - 8) / 16) for nibble in range(16))

DEFINITIONS: Definitions = {
    **_of_sign("i"),
    **_of_sign("u"),
    **_of_byte_float("fp8", BYTE_FLOATS["fp8"]),
    **_of_byte_float("bf8", BYTE_FLOATS["bf8"]),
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
    "v_cvt_pkrtz_f16_f32": _pair("f32", _truncate_to_half),
    "v_pack_b32_f16": _pair("f16", lambda m, x: x),
}
