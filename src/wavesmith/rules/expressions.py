"""Guards and computed constants: arithmetic on unbounded integers.

The text is only parsed, never run. What comes out holds nothing but the operators and functions
listed here, numbers and identifiers.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from wavesmith.combine.runtime import is_low_ones, is_power_of_two, is_whole_bytes
from wavesmith.errors import InputError
from wavesmith.rules.model import Expression

MAX_SHIFT = 128
MAX_LENGTH = 600
FLAGS = ("nuw", "nsw", "disjoint", "nnan", "nsz", "contract")
WORDS = ("width", "ones", "vector", "scalar")
OF_NUMBERS = ("length", "low_ones", "power_of_two", "whole_bytes")
# The functions whose arguments are names, and how many each takes.
OF_NAMES = {
    **dict.fromkeys(("zeros", "largest", "significant", "size", "signed"), 1),
    **dict.fromkeys(("constant", "undefined", "once", "uniform", "has", *FLAGS), 1),
    "fits": 3,
}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.USub: "-",
    ast.Invert: "~",
}
OPERATORS = frozenset(_OPERATORS.values())
_SYMMETRIC = ("+", "*", "&", "|", "^", "==", "!=", "fits")


def parse_expression(text: str, line: int) -> Expression:
    text = " ".join(text.split())
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression has at most {MAX_LENGTH} characters", line)
    try:
        return _convert(ast.parse(text, mode="eval").body, line)
    except (SyntaxError, ValueError, KeyError, RecursionError, MemoryError):
        raise InputError(f"cannot read the expression '{text}'", line) from None


def _convert(node: ast.expr, line: int) -> Expression:
    def joined(word: str, *parts: ast.expr) -> Expression:
        return Expression(word, tuple(_convert(part, line) for part in parts))

    match node:
        case ast.Constant(int(value)):
            return Expression(str(int(value)))
        case ast.Name(name):
            return Expression(name)
        case ast.UnaryOp(op, operand):
            return joined(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return joined(_OPERATORS[type(op)], left, right)
        case ast.BoolOp(op, values):
            return joined(_OPERATORS[type(op)], *values)
        case ast.Compare(left, ops, rights):
            steps = zip(ops, [left, *rights], rights, strict=False)
            return Expression("and", tuple(joined(_OPERATORS[type(o)], a, b) for o, a, b in steps))
        case ast.Call(ast.Name(name), [argument], []) if name in OF_NUMBERS:
            return joined(name, argument)
        case ast.Call(ast.Name(name), arguments, []) if name in OF_NAMES:
            names = [argument for argument in arguments if isinstance(argument, ast.Name)]
            if not len(names) == len(arguments) == OF_NAMES[name]:
                raise InputError(f"the arguments of {name} are {OF_NAMES[name]} name(s)", line)
            return joined(name, *names)
        case ast.Call(ast.Name(name)) if name not in OF_NUMBERS:
            raise InputError(f"there is no function '{name}'", line)
    raise SyntaxError


def literal(expression: Expression | None) -> int | None:
    """The value of a plain number, with or without a sign."""
    match expression:
        case Expression(word, ()) if word.isdigit():
            return int(word)
        case Expression("-", (Expression(word, ()),)) if word.isdigit():
            return -int(word)
    return None


def number(value: int) -> Expression:
    return Expression(str(value)) if value >= 0 else Expression("-", (number(-value),))


def conjuncts(expression: Expression) -> tuple[Expression, ...]:
    if expression.word != "and":
        return (expression,)
    return tuple(part for operand in expression.operands for part in conjuncts(operand))


def walk(*expressions: Expression) -> Iterator[Expression]:
    """Every part, down to the calls that take names."""
    for expression in expressions:
        yield expression
        if expression.word not in OF_NAMES:
            yield from walk(*expression.operands)


def canonical(expression: Expression, names: Mapping[str, str]) -> str:
    """Text with the names replaced, which is the same however symmetric operands are ordered."""
    word, operands = expression
    if not operands:
        return names.get(word, word)
    parts = [canonical(operand, {} if word == "has" else names) for operand in operands]
    return f"{word}({', '.join(sorted(parts) if word in _SYMMETRIC else parts)})"


# For integers, and for the terms of the prover.
BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "~": operator.invert,
    "not": operator.not_,
    "length": int.bit_length,
    "low_ones": is_low_ones,
    "power_of_two": is_power_of_two,
    "whole_bytes": is_whole_bytes,
}


def fold(expression: Expression, numbers: Mapping[str, int]) -> int | None:
    """Its value, if that follows from these names and calls, which are spelled as `canonical`."""
    word, operands = expression
    if not operands or word in OF_NAMES:
        return int(word) if word.isdigit() else numbers.get(canonical(expression, {}))
    values = []
    for operand in operands:
        value = fold(operand, numbers)
        if value is None or (word, bool(value)) in (("and", False), ("or", True)):
            return value
        values.append(value)
    if word in ("and", "or"):
        return values[-1]
    if word in ("<<", ">>") and not 0 <= values[1] <= MAX_SHIFT:
        return None
    return int(BINARY[word](*values) if len(values) == 2 else _UNARY[word](*values))
