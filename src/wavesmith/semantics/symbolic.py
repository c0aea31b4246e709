"""The algebra on z3 terms, for proofs.

Products and float arithmetic are too much for a bit-level solver, so an abstract algebra leaves
them as unknown functions with a few true facts (`lemmas`). What holds for every such function holds
for the real one; a counterexample must be sought in the exact algebra. In both, the payload of a
NaN and the result of an approximate instruction are unknown functions of the operands.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import z3

from wavesmith.errors import Unsupported
from wavesmith.semantics.algebra import FORMATS, Algebra, Bit, Bits, Mode, Rounding

Term: TypeAlias = Any

_ROUNDINGS = (z3.RNE, z3.RTP, z3.RTN, z3.RTZ)  # in the order of `Rounding`
_WIDE_EXPONENT = 16  # bits: room for any scale that does not overflow every format


def _method(function: Callable[[Term, Term], Term], reverse: bool = False) -> Any:
    def method(self: Word, other: Word | int) -> Word | Bit:
        term = z3.BitVecVal(other, self.term.size()) if isinstance(other, int) else other.term
        result = function(term, self.term) if reverse else function(self.term, term)
        return result if z3.is_bool(result) else Word(result, self.m)

    return method


class Word:
    """A bit vector whose operators are unsigned, where z3's own are signed."""

    def __init__(self, term: Term, m: Symbolic) -> None:
        self.term = term
        self.m = m

    __add__ = __radd__ = _method(operator.add)
    __sub__, __rsub__ = _method(operator.sub), _method(operator.sub, reverse=True)
    __and__ = __rand__ = _method(operator.and_)
    __or__ = __ror__ = _method(operator.or_)
    __xor__ = __rxor__ = _method(operator.xor)
    __lshift__, __rshift__ = _method(operator.lshift), _method(z3.LShR)
    __eq__, __ne__ = _method(operator.eq), _method(operator.ne)
    __lt__, __le__, __gt__, __ge__ = map(_method, (z3.ULT, z3.ULE, z3.UGT, z3.UGE))

    def __invert__(self) -> Word:
        return Word(~self.term, self.m)

    def __mul__(self, other: Word | int) -> Word:
        term = (
            self.term * other if isinstance(other, int) else self.m.product(self.term, other.term)
        )
        return Word(term, self.m)


def resized(term: Term, width: int, signed: bool = False) -> Term:
    if width <= term.size():
        return term if width == term.size() else z3.Extract(width - 1, 0, term)
    return (z3.SignExt if signed else z3.ZeroExt)(width - term.size(), term)


def as_float(term: Term) -> Term:
    return z3.fpBVToFP(term, _sort(term.size()))


def _sort(width: int) -> Term:
    precision = FORMATS[width].fraction_bits + 1
    return z3.FPSort(width - precision, precision)


def _unknown(name: str, width: int, *terms: Term) -> Term:
    sorts = [term.sort() for term in terms]
    return z3.Function(f"{name}.{sorts[0].size()}.{width}", *sorts, z3.BitVecSort(width))(*terms)


class Symbolic(Algebra):
    def __init__(self, mode: Mode, exact: bool) -> None:
        super().__init__(mode)
        self.exact = exact
        self.lemmas: list[Term] = []
        self._products: list[tuple[Term, Term, Term]] = []

    def word(self, term: Term) -> Word:
        return Word(term, self)

    def product(self, a: Term, b: Term) -> Term:
        """Abstractly, every product is put together from those of two dwords."""
        width = a.size()
        if self.exact:
            return a * b
        if width <= 32:
            return resized(self.wide_product(resized(a, 32), resized(b, 32)), width)
        (a_low, a_high), (b_low, b_high) = ((resized(x, 32), z3.Extract(63, 32, x)) for x in (a, b))
        cross = resized(self.wide_product(a_low, b_high), 32)
        cross += resized(self.wide_product(a_high, b_low), 32)
        return self.wide_product(a_low, b_low) + z3.Concat(cross, z3.BitVecVal(0, 32))

    def wide_product(self, a: Term, b: Term) -> Term:
        """All 64 bits of the product of two unsigned dwords."""
        a, b = z3.simplify(a), z3.simplify(b)
        if self.exact or z3.is_bv_value(a) or z3.is_bv_value(b):
            return resized(a, 64) * resized(b, 64)
        result = _unknown("product", 64, a, b)
        if not any(result.eq(known) for _, _, known in self._products):
            self.lemmas += product_lemmas(a, b, result, self._products)
            self._products.append((a, b, result))
        return result

    def width(self, x: Bits) -> int:
        return int(x.term.size())

    def const(self, value: int, width: int) -> Bits:
        return self.word(z3.BitVecVal(value, width))

    def resize(self, x: Bits | Bit, width: int) -> Bits:
        if isinstance(x, Word):
            return self.word(resized(x.term, width))
        return self.select(x, self.const(1, width), 0)

    def sign_extend(self, x: Bits, width: int) -> Bits:
        return self.word(resized(x.term, width, signed=True))

    def select(self, condition: Bit, yes: Bits, no: Bits) -> Bits:
        return self.word(
            z3.If(condition, *(x if isinstance(x, int) else x.term for x in (yes, no)))
        )

    def ever(self, condition: Bit) -> bool:
        return not z3.is_false(z3.simplify(condition))

    def less_signed(self, a: Bits, b: Bits) -> Bit:
        return a.term < b.term

    def shift_signed(self, x: Bits, amount: Bits | int) -> Bits:
        return self.word(x.term >> (amount if isinstance(amount, int) else amount.term))

    def minimum(self, a: Bits, b: Bits, signed: bool) -> Bits:
        return self.select(self.less_signed(a, b) if signed else a < b, a, b)

    def maximum(self, a: Bits, b: Bits, signed: bool) -> Bits:
        return self.select(self.less_signed(a, b) if signed else a < b, b, a)

    def count_ones(self, x: Bits) -> Bits:
        ones = [resized(z3.Extract(at, at, x.term), 7) for at in range(self.width(x))]
        return self.word(resized(z3.Sum(ones), 32))

    def lookup(self, table: tuple[int, ...], index: Bits, width: int) -> Bits:
        result = self.const(0, width)
        for at, value in enumerate(table):
            result = self.select(index == at, value, result)
        return result

    def fadd(self, a: Bits, b: Bits) -> Bits:
        return self._arithmetic("fadd", z3.fpAdd, a, b)

    def fmul(self, a: Bits, b: Bits) -> Bits:
        return self._arithmetic("fmul", z3.fpMul, a, b)

    def fma(self, a: Bits, b: Bits, c: Bits, scale: Bits | None = None) -> Bits:
        if scale is not None:
            raise Unsupported("a scaled fma has no symbolic form")
        if not self.exact and not self.ever(b != FORMATS[self.width(b)].one):
            return self.fadd(a, c)
        return self._arithmetic("fma", z3.fpFMA, a, b, c)

    def ldexp(self, x: Bits, scale: Bits) -> Bits:
        width = self.width(x)
        bounded = self.maximum(scale, self.const(-4096, 32), True)
        bounded = self.minimum(bounded, self.const(4096, 32), True)
        exponent = resized(bounded.term, _WIDE_EXPONENT) + (2 ** (_WIDE_EXPONENT - 1) - 1)
        power = z3.fpFP(z3.BitVecVal(0, 1), exponent, z3.BitVecVal(0, FORMATS[width].fraction_bits))
        wide = z3.fpMul(z3.RNE(), z3.fpFPToFP(z3.RNE(), as_float(x.term), power.sort()), power)
        return self._float(
            "ldexp", z3.fpFPToFP(self._rounding(width), wide, _sort(width)), x, scale
        )

    def fless(self, a: Bits, b: Bits) -> Bit:
        return z3.fpLT(as_float(a.term), as_float(b.term))

    def fequal(self, a: Bits, b: Bits) -> Bit:
        return z3.fpEQ(as_float(a.term), as_float(b.term))

    def round_integral(self, x: Bits, rounding: Rounding) -> Bits:
        value = z3.fpRoundToIntegral(_ROUNDINGS[rounding](), as_float(x.term))
        return self._float(f"round{rounding}", value, x)

    def convert(self, x: Bits, width: int, rounding: Rounding | None = None) -> Bits:
        rounding = self.mode.rounding[width] if rounding is None else rounding
        value = z3.fpFPToFP(_ROUNDINGS[rounding](), as_float(x.term), _sort(width))
        return self._float(f"convert{rounding}", value, x, is_cheap=width > self.width(x))

    def from_integer(self, x: Bits, signed: bool, width: int) -> Bits:
        convert = z3.fpSignedToFP if signed else z3.fpUnsignedToFP
        return self._float(
            f"float{signed}", convert(self._rounding(width), x.term, _sort(width)), x
        )

    def to_integer(self, x: Bits, signed: bool, width: int) -> Bits:
        value = z3.fpFPToFP(z3.RNE(), as_float(x.term), z3.Float64())
        lowest = -(1 << width - 1) if signed else 0
        highest = lowest + (1 << width) - 1
        result = self.word(resized(z3.fpToSBV(z3.RTZ(), value, z3.BitVecSort(34)), width))
        result = self.select(value < z3.FPVal(lowest, z3.Float64()), lowest, result)
        result = self.select(value > z3.FPVal(highest, z3.Float64()), highest, result)
        return self.select(z3.fpIsNaN(value), 0, result)

    def approximate(self, function: str, x: Bits) -> Bits:
        return self.word(_unknown(function, self.width(x), x.term))

    def _rounding(self, width: int) -> Term:
        return _ROUNDINGS[self.mode.rounding[width]]()

    def _arithmetic(self, name: str, function: Callable[..., Term], *xs: Word) -> Word:
        """The first two operands commute."""
        value = function(self._rounding(self.width(xs[0])), *(as_float(x.term) for x in xs))
        result = self._float(name, value, *xs)
        if not self.exact:
            self.lemmas.append(result == self._float(name, value, xs[1], xs[0], *xs[2:]))
        return result

    def _float(self, name: str, value: Term, *operands: Word, is_cheap: bool = False) -> Word:
        layout = FORMATS[value.ebits() + value.sbits()]
        unknown = _unknown(name, layout.width, *(x.term for x in operands))
        if not (self.exact or is_cheap):
            return self.word(unknown)
        nan = unknown | layout.infinity | layout.quiet
        return self.word(z3.If(z3.fpIsNaN(value), nan, z3.fpToIEEEBV(value)))


def product_lemmas(
    a: Term, b: Term, result: Term, others: list[tuple[Term, Term, Term]]
) -> list[Term]:
    """What is true if `result` is the whole product of a and b, as each of the others is of its."""
    width = a.size()
    lemmas = []
    for x, y in ((a, b), (b, a)):
        wide = resized(x, 2 * width)
        lemmas += [
            z3.Implies(y == 0, result == 0),
            z3.Implies(y == -1, resized(result, width) == -x),
        ]
        lemmas += [z3.Implies(y == 1 << at, result == wide << at) for at in range(width)]
        for c, d, other in others:
            lemmas.append(z3.Implies((x == c) & (y == d), result == other))
            lemmas.append(z3.Implies(z3.ULE(x, c) & z3.ULE(y, d), z3.ULE(result, other)))
            lemmas.append(z3.Implies(z3.UGE(x, c) & z3.UGE(y, d), z3.UGE(result, other)))
    return lemmas
