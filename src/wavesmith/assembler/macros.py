"""Macros as llvm-mc reads them: their parameters, the arguments of a use, and substitution."""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.source import NAME, STRING, Line
from wavesmith.assembler.symbols import Symbols
from wavesmith.errors import InputError

_PARAMETER: Final = re.compile(rf"\s*({NAME})\s*(?::\s*(\w+))?\s*(=)?")
_KEYWORD: Final = re.compile(rf"({NAME})\s*=(?!=)\s*")
_TOKEN: Final = re.compile(rf"{STRING}?|'(?:\\.|[^'\\])'|\s+|[\w.$]+|.")
_SEPARATOR: Final = re.compile(r"\s*,?\s*")
_BRACKETED: Final = re.compile(r"<((?:!.|[^!>])*+)>")
_BANG: Final = re.compile(r"!(.)")
_REFERENCE: Final = re.compile(r"(\\(?:@|\+|\(\)|[\w.$]*))")
_BARE_REFERENCE: Final = re.compile(r"(\\(?:@|\+|\(\))|\\?[\w.$]+&?)")
_OPERATORS: Final = frozenset("+-~/*=|^&!<>")  # a space next to one does not end an argument


class Body:
    """Lines in which names are to be replaced."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.size = sum([len(line.text) for line in lines])
        self.uses = 0
        self._pieces: dict[bool, list[list[str]]] = {}

    def substituted_size(self, values: dict[str, str], bare: bool) -> int:
        """At least the characters that `substitute` would make, found without making them."""
        table = _replacements(values, bare)
        pieces = [piece for line in self._split(bare) for piece in line[1::2]]
        return self.size + sum([len(table.get(piece, "")) for piece in pieces])

    def substitute(self, values: dict[str, str], serial: int, bare: bool) -> list[Line]:
        """With `bare`, as under .altmacro, a name needs no backslash."""
        table = _replacements(values, bare) | {"\\@": str(serial), "\\+": str(self.uses)}
        self.uses += 1
        lines: list[Line] = []
        for line, pieces in zip(self.lines, self._split(bare), strict=True):
            if len(pieces) > 1:
                text = "".join([table.get(piece, piece) for piece in pieces])
                line = Line(text, line.comment, line.file, line.number)
            lines.append(line)
        return lines

    def _split(self, bare: bool) -> list[list[str]]:
        """Each line in pieces, of which every second one may be a reference."""
        if bare not in self._pieces:
            pattern = _BARE_REFERENCE if bare else _REFERENCE
            self._pieces[bare] = [pattern.split(line.text) for line in self.lines]
        return self._pieces[bare]


def _replacements(values: dict[str, str], bare: bool) -> dict[str, str]:
    table = {"\\()": ""}
    for name, value in values.items():
        table["\\" + name] = value
        if bare:
            table[name] = table[name + "&"] = table[f"\\{name}&"] = value
    return table


class Macro:
    def __init__(self, name: str, parameters: str, body: Body) -> None:
        self.name = name
        self.body = body
        self.defaults: dict[str, str] = {}  # of every parameter, in order
        self.required: list[str] = []
        self.takes_rest = False  # the last parameter is :vararg
        at = 0
        while at < len(parameters):
            at = _skip_separator(parameters, self._add_parameter(parameters, at))

    def _add_parameter(self, text: str, at: int) -> int:
        match = _PARAMETER.match(text, at)
        if match is None or match.group(1) in self.defaults or self.takes_rest:
            raise InputError(f"bad parameter of macro '{self.name}' at '{text[at:]}'")
        name, qualifier, equals = match.groups()
        if qualifier not in (None, "req", "vararg"):
            raise InputError(f"a parameter can be :req or :vararg, but not :{qualifier}")
        if qualifier == "req":
            self.required.append(name)
        self.takes_rest = qualifier == "vararg"
        self.defaults[name], at = _argument(text, match.end()) if equals else ("", match.end())
        return at

    def bind(self, text: str, alternate: Symbols | None) -> dict[str, str]:
        """Each parameter's value in one use. `alternate` is given under .altmacro."""
        names = list(self.defaults)
        values = dict(self.defaults)
        at = position = 0
        by_name = False
        while at < len(text):
            keyword = _KEYWORD.match(text, at)
            if keyword and keyword.group(1) not in values:
                raise InputError(f"macro '{self.name}' has no parameter '{keyword.group(1)}'")
            if not keyword and by_name:
                raise InputError("an argument without a name cannot follow one with a name")
            if not keyword and position >= len(names):
                raise InputError(f"too many arguments for macro '{self.name}'")
            by_name = keyword is not None
            name, at = (keyword.group(1), keyword.end()) if keyword else (names[position], at)
            is_rest = self.takes_rest and name == names[-1]
            value, at = (text[at:], len(text)) if is_rest else _next_value(text, at, alternate)
            if value is not None:
                values[name] = value
            at, position = _skip_separator(text, at), position + 1
        for name in self.required:
            if not values[name]:
                raise InputError(f"macro '{self.name}' needs a value for '{name}'")
        return values


def split_arguments(text: str, alternate: Symbols | None) -> list[str]:
    """The values of an `.irp`."""
    values: list[str] = []
    at = 0
    while at < len(text):
        value, at = _next_value(text, at, alternate)
        values.append(value or "")
        at = _skip_separator(text, at)
    return values


def _skip_separator(text: str, at: int) -> int:
    match = _SEPARATOR.match(text, at)
    return match.end() if match else at


def _next_value(text: str, at: int, alternate: Symbols | None) -> tuple[str | None, int]:
    """The argument at `at`, or None if it is left out, and where it ends."""
    if alternate is not None and text.startswith("%", at):
        expression, end = _argument(text, at + 1, joined_by="%")
        return str(alternate.constant(expression)), end
    bracketed = _BRACKETED.match(text, at) if alternate is not None else None
    if bracketed:
        return _BANG.sub(r"\1", bracketed.group(1)), bracketed.end()
    value, end = _argument(text, at)
    return value if end > at else None, end


def _argument(text: str, at: int, joined_by: str = "") -> tuple[str, int]:
    """Up to a comma or a space outside parentheses. Strings lose their quotes.

    In a virtual register, brackets count as parentheses.
    """
    openers, closers = (("(", "["), (")", "]")) if text.startswith("%", at) else (("(",), (")",))
    parts: list[str] = []
    depth = 0
    joined = True
    while match := _TOKEN.match(text, at):
        token = match.group()
        if depth == 0 and token == ",":
            break
        if depth == 0 and token.isspace():
            following = text[match.end() : match.end() + 1]
            if not joined and following not in _OPERATORS and following != joined_by:
                break
        else:
            depth += (token in openers) - (token in closers and depth > 0)
            joined = token in _OPERATORS or token == joined_by
            parts.append(token[1:-1] if token.startswith('"') else token)
        at = match.end()
    if depth:
        raise InputError("a macro argument has a ( without a ), or a [ without a ]")
    return "".join(parts), at
