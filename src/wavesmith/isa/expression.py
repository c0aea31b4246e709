"""Integer expressions, as llvm-mc reads them.

Values are signed and wrap at 64 bits. The operators have GNU as's precedence, which is not C's:
`* / % << >>` bind tightest, then `| ^ & !`, then `+ -`, the comparisons, `&&` and `||`. A true
comparison is -1, and `>>` shifts in zeros.

Names go to the caller's `lookup` as they are written: `n`, `"a b"`, `.`, `1f`, `k@rel32@lo`. Where
it answers None, the expression's value is None.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from wavesmith.errors import InputError
from wavesmith.isa.scanner import Scanner

Lookup = Callable[[str], int | None]
Functions = dict[str, Callable[[list[int]], int]]

NO_FUNCTIONS: Final[Functions] = {}
_MAX_NESTING: Final = 100
_SIGN: Final = 1 << 63
_ALL_BITS: Final = (1 << 64) - 1

_LEVELS: Final = ("||", "&&", "== != <> < <= > >=", "+ -", "| ^ & !", "* / % << >>")
_PRECEDENCE: Final = {
    operator: level + 1 for level, operators in enumerate(_LEVELS) for operator in operators.split()
}
_ESCAPES: Final = {"b": 8, "t": 9, "n": 10, "f": 12, "r": 13}


def no_names(name: str) -> int | None:
    return None


def evaluate(
    text: str, lookup: Lookup = no_names, functions: Functions = NO_FUNCTIONS
) -> int | None:
    """The value of a text that is one expression."""
    reader = ExpressionReader(text, lookup, functions)
    value = reader.expression()
    if reader.peek():
        raise reader.expected("an operator")
    return value


class ExpressionReader(Scanner):
    """Reads expressions from within a longer text."""

    def __init__(self, text: str, lookup: Lookup, functions: Functions) -> None:
        super().__init__(text)
        self.lookup = lookup
        self.functions = functions
        self.unknown = ""  # the last name without a value
        self._depth = 0

    def number(self) -> int:
        """Take an expression whose value must be known."""
        value = self.expression()
        if value is None:
            raise InputError(f"'{self.unknown}' is not a constant that is known here")
        return value

    def expression(self, lowest: int = 1) -> int | None:
        """Take as much as forms an expression, with operators from precedence `lowest` up."""
        left = self.term()
        while True:
            operator = self.text[self.position : self.position + 2]
            if operator not in _PRECEDENCE:
                operator = operator[:1]
            precedence = _PRECEDENCE.get(operator, 0)
            if precedence < lowest:
                return left
            self.advance(len(operator))
            right = self.expression(precedence + 1)
            left = None if left is None or right is None else _wrap(_apply(operator, left, right))

    def term(self) -> int | None:
        """Take a number, a name, a call or a parenthesis, with its unary operators."""
        if self._depth == _MAX_NESTING:
            raise InputError(f"the expression nests deeper than {_MAX_NESTING} levels")
        self._depth += 1
        try:
            return self._term()
        finally:
            self._depth -= 1

    def _term(self) -> int | None:
        first = self.peek()
        if first in ("-", "+", "~", "!"):
            self.advance(1)
            value = self.term()
            return None if value is None else _unary(first, value)
        if self.take("("):
            value = self.expression()
            self.expect(")")
            return value
        if first == "'":
            return _character(self.quoted())
        word = self._quoted_name() if first == '"' else self.word()
        if not word:
            raise self.expected("an expression")
        if first.isdigit() and not (word[-1] in "bf" and word[:-1].isdigit()):
            return _integer(word)
        if word in self.functions and self.take("("):
            return self._call(word)
        value = self.lookup(word)
        if value is None:
            self.unknown = word
        return value

    def _quoted_name(self) -> str:
        name = self.quoted()
        return name + self.word() if self.peek() == "@" else name

    def _call(self, name: str) -> int | None:
        arguments = [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        self.expect(")")
        known = [argument for argument in arguments if argument is not None]
        return _wrap(self.functions[name](known)) if len(known) == len(arguments) else None


def _wrap(value: int) -> int:
    return value if -_SIGN <= value < _SIGN else (value + _SIGN & _ALL_BITS) - _SIGN


def _integer(word: str) -> int:
    digits = word.lower().rstrip("ul")
    base = 10
    if digits.endswith("h"):
        digits, base = digits[:-1], 16
    elif digits.startswith(("0x", "0b")):
        digits, base = digits[2:], 16 if digits[1] == "x" else 2
    elif digits.startswith("0"):
        base = 8
    try:
        value = int(digits.replace("_", "?"), base)
    except ValueError:
        raise InputError(f"'{word[:40]}' is not an integer") from None
    if value > _ALL_BITS:
        raise InputError(f"{word[:40]} does not fit in 64 bits")
    return _wrap(value)


def _character(quoted: str) -> int:
    if len(quoted) == 4 and quoted[1] == "\\":
        return _ESCAPES.get(quoted[2], ord(quoted[2]))
    if len(quoted) != 3:
        raise InputError(f"{quoted[:40]} is not one character")
    return ord(quoted[1])


def _unary(operator: str, value: int) -> int:
    if operator == "-":
        return _wrap(-value)
    if operator == "~":
        return ~value
    return int(not value) if operator == "!" else value


def _apply(operator: str, left: int, right: int) -> int:
    if operator == "+":
        return left + right
    if operator == "-":
        return left - right
    if operator == "*":
        return left * right
    if operator in ("/", "%"):
        if right == 0:
            raise InputError("division by zero")
        quotient = abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)
        return quotient if operator == "/" else left - quotient * right
    if operator == "<<":
        return left << (right & 63)
    if operator == ">>":
        return (left & _ALL_BITS) >> (right & 63)
    if operator == "&":
        return left & right
    if operator in ("|", "!"):
        return left | (right if operator == "|" else ~right)
    if operator == "^":
        return left ^ right
    if operator in ("&&", "||"):
        return int(bool(left and right if operator == "&&" else left or right))
    return -int(_compare(operator, left, right))


def _compare(operator: str, left: int, right: int) -> bool:
    if operator == "!=":
        return left != right
    return ("<" if left < right else ">" if left > right else "=") in operator
