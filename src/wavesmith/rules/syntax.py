"""Parse a `.rules` file. docs/rules.md describes the language."""

from __future__ import annotations

import re

from wavesmith.errors import InputError

_TOKEN = re.compile(r"\s*(\[[^\]]*\]|\{[^}]*\}|[-#]?\w+(?:\.\d+)?!?|[(),@])")
_RULE = re.compile(r"(\w+):(.*?)(?:\sif\s(.*?))?->(.*)")


class Node:
    """An opcode with its operands, or a leaf: a name, `#name`, a number or `[expression]`."""

    def __init__(self, word: str) -> None:
        self.once = word.endswith("!")
        self.word, _, width = word.rstrip("!").partition(".") if word[0] != "[" else (word, "", "")
        self.width = int(width or 0)
        self.operands: list[Node] | None = None
        self.label = ""  # from `label@`
        self.options: list[str] = []  # from `{...}`

    def is_constant(self) -> bool:
        return self.word[0] in "#[-0123456789"


class Rule:
    def __init__(self, name: str, match: Node, guard: str, apply: Node, line: int) -> None:
        self.name = name
        self.match = match
        self.guard = guard
        self.apply = apply
        self.line = line


def parse_rules(text: str) -> list[Rule]:
    statements: list[tuple[int, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        code = line.partition(";")[0].rstrip()
        if code[:1].isspace() and statements:
            statements[-1] = (statements[-1][0], f"{statements[-1][1]} {code.strip()}")
        elif code:
            statements.append((number, code))
    rules: dict[str, Rule] = {}
    for number, code in statements:
        parts = _RULE.fullmatch(code)
        if parts is None:
            raise InputError("a rule is `name: pattern [if guard] -> result`", number)
        name, match, guard, apply = parts.groups("")
        if name in rules:
            raise InputError(f"there are two rules called {name}", number)
        rules[name] = Rule(name, _tree(match, number), guard.strip(), _tree(apply, number), number)
    return list(rules.values())


def _tree(text: str, line: int) -> Node:
    tokens = _TOKEN.findall(text)
    if "".join("".join(tokens).split()) != "".join(text.split()):
        raise InputError(f"cannot read '{text.strip()}'", line)
    tokens = ["", *reversed(tokens)]
    node = _node(tokens, line)
    if tokens != [""]:
        raise InputError(f"unexpected '{tokens[-1]}'", line)
    return node


def _node(tokens: list[str], line: int) -> Node:
    word = tokens.pop()
    if word in "(),@":
        raise InputError(f"expected an operand, found '{word}'", line)
    if tokens[-1] == "@":
        tokens.pop()
        node = _node(tokens, line)
        node.label = word
        return node
    node = Node(word)
    if tokens[-1] == "(":
        node.operands = []
        while tokens[-1] == ("," if node.operands else "("):
            tokens.pop()
            node.operands.append(_node(tokens, line))
        if tokens.pop() != ")":
            raise InputError(f"the operands of {node.word} are not closed", line)
    if tokens[-1].startswith("{"):
        node.options = tokens.pop()[1:-1].replace(",", " ").split()
    return node
