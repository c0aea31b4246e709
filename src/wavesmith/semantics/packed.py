"""Packed math, mixed precision and dot products (CDNA3 §6.7 and §12.10, RDNA3 §7.5)."""

from __future__ import annotations

from wavesmith.semantics import bits, floats
from wavesmith.semantics.algebra import Algebra, Bits, Rounding
from wavesmith.semantics.definition import Definition, Definitions, Function

# Opcodes that apply another to both halves of their operands.
ELEMENTWISE = {
    f"v_pk_{name}": f"v_{name}"
    for name in (
        *("add_f16", "mul_f16", "fma_f16", "fmac_f16", "min_f16", "max_f16"),
        *("minimum_f16", "maximum_f16", "minimum3_f16", "maximum3_f16"),
        *("add_f32", "mul_f32", "fma_f32"),
        *("add_i16", "sub_i16", "mad_i16", "min_i16", "max_i16", "ashrrev_i16"),
        *("add_u16", "sub_u16", "mad_u16", "min_u16", "max_u16", "mul_lo_u16"),
        *("lshlrev_b16", "lshrrev_b16"),
    )
}

# Opcodes whose sources are each a single or a half, and the bit at which a half result goes.
MIXED = {"v_fma_mix_f32": None, "v_fma_mixlo_f16": 0, "v_fma_mixhi_f16": 16}


def from_bfloat(m: Algebra, x: Bits) -> Bits:
    return m.resize(x, 32) << 16


def to_bfloat(m: Algebra, x: Bits, noise: Bits | None = None) -> Bits:
    """Round a single to nearest even, or add the top bits of the noise and truncate."""
    nudged = x + 0x7FFF + (x >> 16 & 1) if noise is None else x + (noise >> 16)
    return bits.half(m, m.select(floats.is_nan(m, x), x | 0x400000, nudged), 1)


def _from_half(m: Algebra, x: Bits) -> Bits:
    return m.convert(x, 32)


def _float_dot(widen: Function) -> Function:
    """The manuals disagree on the order of the additions; we round once, from double."""

    def dot(m: Algebra, a_low: Bits, a_high: Bits, b_low: Bits, b_high: Bits, c: Bits) -> Bits:
        total = m.convert(c, 64)
        for a, b in ((a_low, b_low), (a_high, b_high)):
            total = m.fadd(total, m.fmul(m.convert(widen(m, a), 64), m.convert(widen(m, b), 64)))
        return m.convert(total, 32, Rounding.NEAREST)

    return dot


def _short_dot(kind: str, widen: Function, narrow: Function) -> Definition:
    dot = _float_dot(widen)
    return Definition(
        f"h2 h2 {kind} -> {kind}", lambda m, *xs: narrow(m, dot(m, *xs[:4], widen(m, xs[4])))
    )


def _integer_dot(count: int, signs: int | None) -> Definition:
    """Bits 0 and 1 of `signs` say which sources are signed; None leaves that to `neg`."""
    size = 32 // count

    def wrapping(m: Algebra, a: Bits, b: Bits, c: Bits, neg: int) -> Bits:
        signed = neg if signs is None else signs
        for start in range(0, 32, size):
            x = bits.field(m, a, start, size, bool(signed & 1))
            c = c + x * bits.field(m, b, start, size, bool(signed & 2))
        return c

    def saturating(m: Algebra, a: Bits, b: Bits, c: Bits, neg: int) -> Bits:
        a, b, c = (bits.extend(m, x, 64, signs != 0) for x in (a, b, c))
        return m.resize(bits.saturate(m, wrapping(m, a, b, c, neg), 32, signs != 0), 32)

    return Definition("b32 b32 b32 neg -> b32", wrapping, saturating)


def _move(m: Algebra, a: Bits, b: Bits, op_sel: int) -> Bits:
    return bits.join(m, bits.half(m, a, op_sel & 1), bits.half(m, b, op_sel & 2))


_HALF_DOT = Definition("h2 h2 d32 -> d32", _float_dot(_from_half))
_BFLOAT_DOT = Definition("h2 h2 d32 -> d32", _float_dot(from_bfloat))

DEFINITIONS: Definitions = {
    "v_pk_mov_b32": Definition("b64 b64 op_sel -> b64", _move),
    "v_cvt_f32_bf16": Definition("d16 -> d32", from_bfloat),
    "v_cvt_pk_bf16_f32": Definition(
        "f32 f32 -> b32", lambda m, a, b: bits.join(m, to_bfloat(m, a), to_bfloat(m, b))
    ),
    "v_dot2_f32_f16": _HALF_DOT,
    "v_dot2c_f32_f16": _HALF_DOT,
    "v_dot2_f32_bf16": _BFLOAT_DOT,
    "v_dot2c_f32_bf16": _BFLOAT_DOT,
    "v_dot2_f16_f16": _short_dot("d16", _from_half, lambda m, x: m.convert(x, 16)),
    "v_dot2_bf16_bf16": _short_dot("b16", from_bfloat, to_bfloat),
    **{f"v_dot{n}_u32_u{32 // n}": _integer_dot(n, 0) for n in (2, 4, 8)},
    **{f"v_dot{n}_i32_i{32 // n}": _integer_dot(n, 3) for n in (2, 4, 8)},
    **{f"v_dot{n}c_i32_i{32 // n}": _integer_dot(n, 3) for n in (2, 4, 8)},
    **{f"v_dot{n}_i32_iu{32 // n}": _integer_dot(n, None) for n in (4, 8)},
}
