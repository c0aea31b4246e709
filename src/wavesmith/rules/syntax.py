"""Parse a `.rules` file into trees. docs/rules.md describes the language."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from wavesmith.errors import InputError
from wavesmith.rules.expressions import conjuncts, parse_expression
from wavesmith.rules.model import Expression

MAX_DEPTH = 32
MAX_TOKENS = 1000
_TOKEN = re.compile(r"->|\[[^\]]*\]|\{[^}]*\}|[-#]?\w+|\S", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


@dataclass
class Tree:
    """An opcode with its operands, or a leaf: a name, `#name`, a number or `[expression]`."""

    word: str
    line: int
    column: int
    operands: list[Tree] | None = None
    type: str = ""
    once: bool = False
    labels: list[str] = field(default_factory=list)  # the names of its results
    options: list[str] = field(default_factory=list)  # from `{...}`


class Statement:
    """The tokens of a line and of the indented lines after it."""

    def __init__(self, text: str, line: int) -> None:
        self.text = text
        self.line = line
        self.tokens = list(_TOKEN.finditer(text))
        self.position = 0
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(f"a rule has at most {MAX_TOKENS} tokens", line)

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.tokens[index][0] if index < len(self.tokens) else ""

    def take(self) -> str:
        self.position += 1
        return self.peek(-1)

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.position += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"'{token}'" if token else "the end of the rule")

    def unexpected(self, wanted: str) -> InputError:
        found = repr(self.peek()) if self.peek() else "the end of the rule"
        return InputError(f"expected {wanted}, found {found}", self._place()[0])

    def _offset(self) -> int:
        return self.tokens[self.position].start() if self.peek() else len(self.text.rstrip())

    def _place(self) -> tuple[int, int]:
        offset = self._offset()
        return self.line + self.text.count("\n", 0, offset), offset - self.text.rfind(
            "\n", 0, offset
        )

    def name(self) -> str:
        if not _NAME.fullmatch(self.peek()):
            raise self.unexpected("a name")
        return self.take()

    def names(self) -> list[str]:
        """`(a, b, ...)`"""
        self.expect("(")
        names = [self.name()]
        while self.accept(","):
            names.append(self.name())
        self.expect(")")
        return names

    def guard(self) -> tuple[Expression, ...]:
        """An optional `if ...`, up to the arrow."""
        if not self.accept("if"):
            return ()
        start, line = self._offset(), self._place()[0]
        while self.peek() not in ("->", ""):
            self.take()
        return conjuncts(parse_expression(self.text[start : self._offset()], line))

    def pattern(self) -> list[Tree]:
        """Any number of `name = tree,` or `(name, name) = tree,` and then the root."""
        trees = []
        while self.peek() == "(" or self.peek(1) == "=":
            labels = self.names() if self.peek() == "(" else [self.name()]
            self.expect("=")
            trees.append(self.tree())
            trees[-1].labels = labels
            self.expect(",")
        return [*trees, self.tree()]

    def tree(self, depth: int = 0) -> Tree:
        if depth > MAX_DEPTH:
            raise InputError(f"a pattern nests at most {MAX_DEPTH} deep", self.line)
        labels = []
        if self.peek(1) == "@":
            labels.append(self.name())
            self.take()
        if not re.fullmatch(r"\[.*\]|-?\d\w*|#?[A-Za-z_]\w*", self.peek(), re.DOTALL | re.ASCII):
            raise self.unexpected("an operand")
        tree = Tree(self.peek(), *self._place(), labels=labels)
        self.take()
        if self.accept("."):
            tree.type = self._type()
        if _NAME.fullmatch(tree.word) and self.peek() in ("!", "("):
            tree.once = self.accept("!")
            self.expect("(")
            tree.operands = [self.tree(depth + 1)]
            while self.accept(","):
                tree.operands.append(self.tree(depth + 1))
            self.expect(")")
            if self.peek().startswith("{") and self.peek() != "{":
                tree.options = self.take()[1:-1].replace(",", " ").split()
        return tree

    def _type(self) -> str:
        if self.accept("typeof"):
            return f"typeof({', '.join(self.names())})"
        if not re.fullmatch(r"[1-9][0-9]{0,3}", self.peek()):
            raise self.unexpected("a width or typeof(name)")
        return f"i{self.take()}"


def split_statements(text: str) -> list[Statement]:
    groups: list[tuple[int, list[str]]] = []
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        code = line.partition(";")[0].rstrip()
        if code and not (groups and code[0].isspace()):
            groups.append((number, [code]))
        elif groups:
            groups[-1][1].append(code)
    return [Statement("\n".join(lines), number) for number, lines in groups]
