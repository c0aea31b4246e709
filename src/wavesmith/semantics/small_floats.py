"""Floats of 8, 6 and 4 bits (CDNA3 §7.2, CDNA4 §7.3, RDNA4 §7.6.2).

The same opcodes work on two pairs of 8-bit formats: the OCP's where the target has `ocp_fp8`, and
otherwise those of CDNA3, which have no -0 and no infinity.
"""

from __future__ import annotations

from functools import cached_property

from wavesmith.isa.target import Target
from wavesmith.semantics import bits, floats, packed
from wavesmith.semantics.algebra import FORMATS, Algebra, Bits
from wavesmith.semantics.conversions import single
from wavesmith.semantics.definition import Definition, Definitions, Function

_SINGLE = FORMATS[32]
_NAN = _SINGLE.sign | _SINGLE.infinity | _SINGLE.quiet


class SmallFloat:
    """`largest` is the greatest finite code. After it come `overflow`, and then NaNs up to `nan`.

    Both are `largest` in a format with neither. A `nan` that is the sign bit takes -0's place.
    """

    def __init__(
        self, width: int, fraction_bits: int, bias: int, largest: int, overflow: int, nan: int
    ) -> None:
        self.width = width
        self.fraction_bits = fraction_bits
        self.bias = bias
        self.largest = largest
        self.overflow = overflow
        self.nan = nan
        self.sign = 1 << width - 1

    @cached_property
    def singles(self) -> tuple[int, ...]:
        return tuple(self._as_single(code) for code in range(1 << self.width))

    def _as_single(self, code: int) -> int:
        sign, size = code >> self.width - 1 << 31, code & self.sign - 1
        if size == self.overflow != self.nan:
            return sign | _SINGLE.infinity
        if size > self.largest or code == self.nan == self.sign:
            return _NAN
        exponent, fraction = divmod(size, 1 << self.fraction_bits)
        significand = fraction / (1 << self.fraction_bits) + (exponent > 0)
        return sign | single(significand * 2.0 ** (max(exponent, 1) - self.bias))

    def decode(self, m: Algebra, x: Bits) -> Bits:
        return m.lookup(self.singles, x & (1 << self.width) - 1, 32)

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
        too_large = self.largest if m.mode.fp16_overflow else self.overflow
        code = m.select(code > self.largest, too_large, code)
        code = m.select(floats.is_nan(m, x), self.nan, code)
        signed = code | x >> 31 << self.width - 1
        return m.select(code == 0, 0, signed) if self.nan == self.sign else signed


_CDNA3_FORMATS = {
    "fp8": SmallFloat(8, 3, 8, largest=0x7F, overflow=0x80, nan=0x80),
    "bf8": SmallFloat(8, 2, 16, largest=0x7F, overflow=0x80, nan=0x80),
}
# In the order that the f8f6f4 MFMAs number them.
OCP_FORMATS = {
    "fp8": SmallFloat(8, 3, 7, largest=0x7E, overflow=0x7F, nan=0x7F),
    "bf8": SmallFloat(8, 2, 15, largest=0x7B, overflow=0x7C, nan=0x7E),
    "fp6": SmallFloat(6, 3, 1, largest=0x1F, overflow=0x1F, nan=0x1F),
    "bf6": SmallFloat(6, 2, 3, largest=0x1F, overflow=0x1F, nan=0x1F),
    "fp4": SmallFloat(4, 1, 1, largest=7, overflow=7, nan=7),
}
_HALF = SmallFloat(16, 10, 15, largest=0x7BFF, overflow=0x7C00, nan=0x7E00)


def formats_of(target: Target) -> dict[str, SmallFloat]:
    return OCP_FORMATS if target.has("ocp_fp8") else _CDNA3_FORMATS


def _conversions(name: str, layout: SmallFloat) -> Definitions:
    """CDNA picks a source's byte or word with SDWA, and RDNA with byte_sel or op_sel."""

    def pack(m: Algebra, a: Bits, b: Bits, old: Bits, op_sel: int) -> Bits:
        pair = layout.encode(m, a) | layout.encode(m, b) << 8
        return bits.insert(m, old, pair, 16 * (op_sel >> 3), 16)

    def stochastic(m: Algebra, a: Bits, noise: Bits, old: Bits, op_sel: int, byte: int) -> Bits:
        return bits.insert(m, old, layout.encode(m, a, noise), 8 * (op_sel >> 2 | byte), 8)

    def unpack(m: Algebra, a: Bits, op_sel: int) -> Bits:
        a = a >> 16 * (op_sel & 1)
        return bits.join(m, layout.decode(m, a), layout.decode(m, a >> 8))

    return {
        f"v_cvt_f32_{name}": Definition(
            "b32 byte_sel -> f32", lambda m, a, byte: layout.decode(m, a >> 8 * byte)
        ),
        f"v_cvt_pk_f32_{name}": Definition("b32 op_sel -> b64", unpack),
        f"v_cvt_pk_{name}_f32": Definition("f32 f32 old32 op_sel -> b32", pack),
        f"v_cvt_sr_{name}_f32": Definition("f32 b32 old32 op_sel byte_sel -> b32", stochastic),
    }


def _stochastic_short(encode: Function) -> Definition:
    """The manual does not say which bits of the noise count. We take the top ones, as for bytes."""

    def convert(m: Algebra, a: Bits, noise: Bits, old: Bits, op_sel: int) -> Bits:
        return bits.insert(m, old, m.resize(encode(m, a, noise), 32), 16 * (op_sel >> 3), 16)

    return Definition("f32 b32 old32 op_sel -> b32", convert)


def _dot(first: SmallFloat, second: SmallFloat) -> Definition:
    """Rounded once, as the other dot products are here."""

    def dot(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
        total = m.convert(c, 64)
        for start in range(0, 32, 8):
            x, y = first.decode(m, a >> start), second.decode(m, b >> start)
            total = m.fadd(total, m.fmul(m.convert(x, 64), m.convert(y, 64)))
        return m.convert(total, 32)

    return Definition("b32 b32 d32 -> d32", dot)


def _of_formats(formats: dict[str, SmallFloat]) -> Definitions:
    return _conversions("fp8", formats["fp8"]) | _conversions("bf8", formats["bf8"])


DEFINITIONS: Definitions = {
    **_of_formats(_CDNA3_FORMATS),
    "v_cvt_sr_f16_f32": _stochastic_short(_HALF.encode),
    "v_cvt_sr_bf16_f32": _stochastic_short(packed.to_bfloat),
    **{
        f"v_dot4_f32_{a}_{b}": _dot(OCP_FORMATS[a], OCP_FORMATS[b])
        for a in ("fp8", "bf8")
        for b in ("fp8", "bf8")
    },
}
OCP_DEFINITIONS: Definitions = _of_formats(OCP_FORMATS)  # in place of those above
