"""Translate a rule's guard, or a computed constant, to Python.

Only arithmetic, comparisons, the rule's own names and the words listed here are let through, so
a rule can run no code of its own.
"""

from __future__ import annotations

import ast

from wavesmith.errors import InputError

# In a template, `{0}` is an operand and `{n0}` a number.
_FUNCTIONS = {
    "zeros": "{0}.zeros",
    "largest": "r.maximum({0})",
    "significant": "r.significant_bits({0})",
    "size": "{0}.width",
    "constant": "isinstance({0}, Imm)",
    "undefined": "isinstance({0}, Undef)",
    "once": "b.once({0})",
    "uniform": "r.is_scalar({0})",
    "signed": "{0}.signed()",
    "length": "({n0}).bit_length()",
    "low_ones": "r.is_low_ones({n0})",
    "power_of_two": "(({n0}).bit_count() == 1)",
    "fits": "b.fits({0}, {1}, {2})",
}
_WORDS = {
    "width": "width",
    "ones": "r.ones(width)",
    "vector": "b.vector",
    "scalar": "(not b.vector)",
}
FLAG_NAMES = ("nuw", "nsw", "disjoint", "nnan", "nsz", "contract")
_OPERATORS = {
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
    ast.Not: "not ",
    ast.USub: "-",
    ast.Invert: "~",
}


class Translator:
    def __init__(self, names: dict[str, str], constants: set[str], line: int) -> None:
        self.names = names  # the Python variable of each matched name
        self.constants = constants
        self.line = line

    def translate(self, text: str) -> str:
        try:
            return self._number(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, KeyError, IndexError):
            raise InputError(f"cannot read the expression '{text}'", self.line) from None

    def _number(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int(value)):
                return hex(value) if value > 64 else str(value)
            case ast.Name(name) if name in self.constants:
                return f"{self.names[name]}.bits"
            case ast.Name(name):
                return _WORDS[name]
            case ast.UnaryOp(op, operand):
                return f"({_OPERATORS[type(op)]}{self._number(operand)})"
            case ast.BinOp(left, op, right):
                return f"({self._number(left)} {_OPERATORS[type(op)]} {self._number(right)})"
            case ast.BoolOp(op, values):
                return "(" + f" {_OPERATORS[type(op)]} ".join(map(self._number, values)) + ")"
            case ast.Compare(left, ops, rights):
                steps = zip(ops, rights, strict=True)
                rest = [f" {_OPERATORS[type(op)]} {self._number(right)}" for op, right in steps]
                return f"({self._number(left)}{''.join(rest)})"
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
        raise SyntaxError

    def _call(self, function: str, arguments: list[ast.expr]) -> str:
        if "{n0}" in _FUNCTIONS.get(function, ""):
            return _FUNCTIONS[function].format(n0=self._number(arguments[0]))
        words = [argument.id for argument in arguments if isinstance(argument, ast.Name)]
        if function == "has":
            return f'b.has("{words[0]}")'
        if function in FLAG_NAMES:
            flags = "flags" if words[0] == "root" else f"{self.names[words[0]]}.inst.flags"
            return f"({flags} & g.{function.upper()} != 0)"
        return _FUNCTIONS[function].format(*[self.names[word] for word in words])
