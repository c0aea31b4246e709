"""Shorthand for building arithmetic on floats of one width."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.control import FlowBuilder
from wavesmith.reader.floats import float_bits

# The classes that v_cmp_class and llvm.is.fpclass test.
INFINITIES: Final = 1 << 2 | 1 << 9
POSITIVE_INFINITY: Final = 1 << 9
ZEROS: Final = 1 << 5 | 1 << 6
_EXPONENT_FIELD: Final = 0xFF << 23  # of a single
_HALF_EXPONENT: Final = 126  # that field in 0.5


class Floats:
    def __init__(self, b: FlowBuilder, width: int, flushes: bool = False) -> None:
        self.b = b
        self.width = width
        self.flushes = flushes  # denormals of this width

    def number(self, value: float) -> Source:
        return self.b.const(float_bits(value, self.width), self.width)

    def add(self, x: Source, y: Source) -> Source:
        return self.b.binary(g.FADD, x, y)

    def sub(self, x: Source, y: Source) -> Source:
        return self.add(x, self.neg(y))

    def mul(self, x: Source, y: Source) -> Source:
        return self.b.binary(g.FMUL, x, y)

    def fma(self, x: Source, y: Source, z: Source) -> Source:
        return self.b.make(g.FMA, [x, y, z])

    def neg(self, x: Source) -> Source:
        return self.b.unary(g.FNEG, x)

    def abs(self, x: Source) -> Source:
        return self.b.unary(g.FABS, x)

    def compare(self, outcomes: int, x: Source, y: Source) -> Source:
        return self.b.make(g.FCMP, [x, y, self.b.const(outcomes)])

    def is_below(self, x: Source, bound: float) -> Source:
        return self.compare(g.LESS, x, self.number(bound))

    def is_class(self, x: Source, classes: int) -> Source:
        return self.call("cmp_class", [x, self.b.const(classes)])

    def call(self, name: str, srcs: list[Source]) -> Source:
        """The vector instruction of this name and width."""
        return self.b.machine(f"v_{name}_f{self.width}", srcs)

    def canonical(self, x: Source) -> Source:
        """With a signalling NaN made quiet, and a denormal flushed if the mode says so."""
        return self.call("max" if self.b.has(f"v_max_f{self.width}") else "max_num", [x, x])

    def scale_if(self, condition: Source, x: Source, exponent: int) -> Source:
        return self.call(
            "ldexp", [x, self.b.select(condition, self.b.const(exponent), self.b.const(0))]
        )

    def mantissa(self, x: Source) -> Source:
        if isinstance(x, Imm) and self._is_normal_single(x):
            return self.b.const(x.bits & ~_EXPONENT_FIELD | _HALF_EXPONENT << 23)
        return self.call("frexp_mant", [x])

    def exponent(self, x: Source) -> Source:
        if isinstance(x, Imm) and self._is_normal_single(x):
            return self.b.const(((x.bits & _EXPONENT_FIELD) >> 23) - _HALF_EXPONENT)
        return self.call("frexp_exp_i16" if self.width == 16 else "frexp_exp_i32", [x])

    def _is_normal_single(self, x: Imm) -> bool:
        return self.width == 32 and 0 < x.bits & _EXPONENT_FIELD < _EXPONENT_FIELD

    def copy_sign(self, x: Source, sign: Source) -> Source:
        b = self.b
        if self.width == 64:
            return b.pack(b.lo(x), Floats(b, 32).copy_sign(b.hi(x), b.hi(sign)))
        bit = 1 << self.width - 1
        size = b.with_number(g.AND, b.word(x), ~bit)
        merged = b.binary(g.OR, size, b.with_number(g.AND, b.word(sign), bit))
        return b.half(merged) if self.width == 16 else merged
