"""Guards and computed constants as z3 terms.

The matchers compute with unbounded integers. Here each number is a signed bit vector wide enough
for every value that it can have, so nothing wraps. What the compiler knows of a value, such as its
zeros, is a variable that is bound only to be true of that value.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import z3

from wavesmith.errors import Unsupported
from wavesmith.rules.expressions import BINARY, MAX_SHIFT, OF_NAMES, canonical
from wavesmith.rules.model import ROOT, Expression
from wavesmith.semantics.symbolic import Symbolic, Term, resized

MAX_BITS = 2048
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_BITWISE = ("&", "|", "^")


class Number(NamedTuple):
    term: Term
    lowest: int
    highest: int

    def at(self, width: int) -> Term:
        return resized(self.term, width, signed=True)

    def holds(self) -> Term:
        return self.term != 0


def _size(lowest: int, highest: int) -> int:
    size = max(max(~bound, bound).bit_length() for bound in (lowest, highest)) + 1
    if size > MAX_BITS:
        raise Unsupported(f"an expression can have more than {MAX_BITS} bits")
    return size


def _exactly(value: int) -> Number:
    return Number(z3.BitVecVal(value, _size(value, value)), value, value)


def _unsigned(term: Term) -> Number:
    return Number(z3.ZeroExt(1, term), 0, (1 << term.size()) - 1)


def as_bits(value: Any) -> Term:
    """A word or a truth value as a bit vector."""
    return z3.If(value, z3.BitVecVal(1, 1), 0) if z3.is_bool(value) else value.term


def _truth(condition: Term) -> Number:
    return _unsigned(as_bits(condition))


class Numbers:
    def __init__(self, m: Symbolic, values: Mapping[str, Any], widths: Mapping[str, int]) -> None:
        self.m = m
        self.values = values
        self.widths = widths
        self.facts: list[Term] = []  # what the variables for known bits promise
        self.crashes: list[Term] = []  # when a shift's count is out of range
        self.reached = z3.BoolVal(True)  # whether the matcher gets to the current expression

    def require(self, condition: Expression) -> None:
        self.reached = self.reached & self.number(condition).holds()

    def number(self, expression: Expression) -> Number:
        word, operands = expression
        if not operands:
            return self._leaf(word)
        if word in OF_NAMES:
            return self._of_name(expression, operands[0].word)
        if word in ("and", "or"):
            return self._short_circuit(word, operands)
        numbers = [self.number(operand) for operand in operands]
        return self._binary(word, *numbers) if len(numbers) == 2 else self._unary(word, *numbers)

    def _leaf(self, word: str) -> Number:
        if word.isdigit():
            return _exactly(int(word))
        if word in ("width", "ones"):
            return _exactly(self.widths[ROOT] if word == "width" else (1 << self.widths[ROOT]) - 1)
        if word in ("vector", "scalar"):
            return _truth(z3.Bool("vector") == (word == "vector"))
        return _unsigned(as_bits(self.values[word]))

    def _of_name(self, call: Expression, name: str) -> Number:
        if call.word == "size":
            return _exactly(self.widths[name])
        if call.word not in ("signed", "zeros", "largest", "significant"):
            return _truth(z3.Bool(canonical(call, {})))
        value = as_bits(self.values[name])
        width = value.size()
        if call.word == "signed":
            return Number(value, -1 << width - 1, (1 << width - 1) - 1)
        if call.word == "significant":
            count = z3.BitVec(f"significant({name})", width.bit_length() + 1)
            above = value >> resized(count - 1, width)
            self.facts += [count >= 1, count <= width, (above == 0) | (above == -1)]
            return Number(count, 1, width)
        zeros = z3.BitVec(f"zeros({name})", width)
        self.facts.append(zeros & value == 0)
        return _unsigned(zeros if call.word == "zeros" else ~zeros)

    def _short_circuit(self, word: str, operands: tuple[Expression, ...]) -> Number:
        before = self.reached
        result = self.number(operands[0])
        for operand in operands[1:]:
            goes_on = result.holds() if word == "and" else ~result.holds()
            self.reached = self.reached & goes_on
            other = self.number(operand)
            bounds = min(result.lowest, other.lowest), max(result.highest, other.highest)
            size = _size(*bounds)
            result = Number(z3.If(goes_on, other.at(size), result.at(size)), *bounds)
        self.reached = before
        return result

    def _unary(self, word: str, x: Number) -> Number:
        if word == "not":
            return _truth(~x.holds())
        if word == "~":
            return Number(~x.term, ~x.highest, ~x.lowest)
        if word == "-":
            return self._binary("-", _exactly(0), x)
        if word == "whole_bytes":
            lowest = self._binary("&", x, _exactly(0x01010101))
            spread = self._binary("-", self._binary("<<", lowest, _exactly(8)), lowest)
            return self._binary("==", spread, x)
        size = x.term.size() + 1
        term = x.at(size)
        if word == "low_ones":
            return _truth((term >= 0) & (term & term + 1 == 0))
        if word == "power_of_two":
            return _truth((term > 0) & (term & term - 1 == 0))
        magnitude = z3.If(term < 0, -term, term) if x.lowest < 0 else term
        length = z3.BitVecVal(0, _size(0, size))
        for at in range(size - 1):
            length = z3.If(z3.Extract(at, at, magnitude) == 1, at + 1, length)
        return Number(length, 0, size - 1)

    def _binary(self, word: str, a: Number, b: Number) -> Number:
        function = BINARY[word]
        size = max(a.term.size(), b.term.size())
        if word in _COMPARISONS:
            return _truth(function(a.at(size), b.at(size)))
        if word in _BITWISE:
            term = function(a.at(size), b.at(size))
            lowest = 0 if min(a.lowest, b.lowest) >= 0 else -1 << size - 1
            return Number(term, lowest, (1 << size - 1) - 1)
        if word == "*" and min(a.lowest, b.lowest) >= 0 and max(a.highest, b.highest) < 1 << 32:
            return _unsigned(self.m.wide_product(a.at(32), b.at(32)))
        if word in ("<<", ">>"):
            b = self._count(b)
        corners = [function(x, y) for x in (a.lowest, a.highest) for y in (b.lowest, b.highest)]
        bounds = min(corners), max(corners)
        size = max(a.term.size(), b.term.size(), _size(*bounds))
        return Number(resized(function(a.at(size), b.at(size)), _size(*bounds)), *bounds)

    def _count(self, count: Number) -> Number:
        if count.lowest >= 0 and count.highest <= MAX_SHIFT:
            return count
        term = count.at(max(count.term.size(), _size(0, MAX_SHIFT)))
        self.crashes.append(self.reached & ((term < 0) | (term > MAX_SHIFT)))
        return Number(resized(term, _size(0, MAX_SHIFT)), 0, MAX_SHIFT)
