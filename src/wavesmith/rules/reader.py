"""Read a `.rules` file: expand its fragments, and flatten its trees into `Rule`s."""

from __future__ import annotations

import itertools
import re
from dataclasses import replace
from pathlib import Path

from wavesmith.errors import InputError
from wavesmith.files import read_text
from wavesmith.rules.expressions import FLAGS, WORDS, parse_expression
from wavesmith.rules.model import (
    ORDERED,
    REPLACE,
    ROOT,
    SELECT,
    SIMPLIFY,
    UNDEF,
    Instruction,
    Operand,
    Rule,
)
from wavesmith.rules.opcodes import is_opcode
from wavesmith.rules.syntax import Statement, Tree, split_statements

VERSION = 1
MAX_ALTERNATIVES = 64
MAX_INSTRUCTIONS = 64
_FLAGS = (*FLAGS, ORDERED)
_PACKAGE = Path(__file__).parents[1]
BUILT_IN = {SIMPLIFY: _PACKAGE / "combine/simplify.rules", SELECT: _PACKAGE / "select/select.rules"}


def built_in_rules() -> list[Rule]:
    return [rule for path in BUILT_IN.values() for rule in read_rules(str(path))]


def read_rules(path: str) -> list[Rule]:
    return parse_rules(read_text(path), path)


def parse_rules(text: str, file: str = "") -> list[Rule]:
    try:
        statements = split_statements(text)
        _check_version(statements)
        reader = _Reader(file)
        return [rule for statement in statements[1:] for rule in reader.read(statement)]
    except InputError as error:
        error.file = file
        raise


def _check_version(statements: list[Statement]) -> None:
    if not statements or not statements[0].accept("version"):
        line = statements[0].line if statements else 0
        raise InputError(f"a rules file starts with the line `version {VERSION}`", line)
    first = statements[0]
    if not first.accept(str(VERSION)):
        message = f"this release reads version {VERSION} of the rule language, not '{first.peek()}'"
        raise InputError(message, first.line)
    first.expect("")


class _Reader:
    def __init__(self, file: str) -> None:
        self.file = file
        self.stage = SIMPLIFY
        self.names: set[str] = set()
        self.fragments: dict[str, tuple[list[str], list[Tree]]] = {}
        self.expansions = 0

    def read(self, s: Statement) -> list[Rule]:
        rules = []
        if s.peek(1) != ":" and s.accept("stage"):
            if s.peek() not in (SIMPLIFY, SELECT):
                raise s.unexpected(f"{SIMPLIFY} or {SELECT}")
            self.stage = s.take()
        elif s.peek(1) != ":" and s.accept("fragment"):
            self._fragment(s)
        else:
            rules = self._rule(s)
        s.expect("")
        return rules

    def _fragment(self, s: Statement) -> None:
        name, parameters = s.name(), s.names()
        if name in self.fragments or is_opcode(name):
            raise InputError(f"there is already a fragment or opcode called {name}", s.line)
        s.expect("=")
        bodies = self._expand(s.tree())
        while s.accept("|"):
            bodies += self._expand(s.tree())
        self.fragments[name] = (parameters, bodies)

    def _rule(self, s: Statement) -> list[Rule]:
        name = s.name()
        s.expect(":")
        if name in self.names:
            raise InputError(f"there are two rules called {name}", s.line)
        self.names.add(name)
        matches, guard = self._expand_all(s.pattern()), s.guard()
        s.expect("->")
        apply, *others = self._expand_all(s.pattern())
        if others:
            raise InputError("a fragment with alternatives cannot stand in a result", s.line)
        rules = []
        for match in matches:
            flattener = _Flattener()
            sides = flattener.match(match), flattener.apply(apply)
            rules.append(Rule(name, self.stage, *sides, guard, self.file, s.line))
        return rules

    def _expand_all(self, trees: list[Tree]) -> list[list[Tree]]:
        product = itertools.product(*map(self._expand, trees))
        choices = [list(each) for each in itertools.islice(product, MAX_ALTERNATIVES + 1)]
        if len(choices) > MAX_ALTERNATIVES:
            raise InputError(f"a rule has at most {MAX_ALTERNATIVES} alternatives", trees[0].line)
        return choices

    def _expand(self, tree: Tree) -> list[Tree]:
        """The tree without fragments, once for each choice among their alternatives."""
        if tree.operands is None:
            return [tree]
        choices = self._expand_all(tree.operands)
        if tree.word not in self.fragments:
            return [replace(tree, operands=operands) for operands in choices]
        parameters, bodies = self.fragments[tree.word]
        if len(parameters) != len(tree.operands):
            raise InputError(f"{tree.word} takes {len(parameters)} operand(s)", tree.line)
        trees = []
        for operands, body in itertools.product(choices, bodies):
            self.expansions += 1
            arguments = dict(zip(parameters, operands, strict=True))
            top = _substitute(body, arguments, f"_{self.expansions}_", [4 * MAX_INSTRUCTIONS])
            labels, once = tree.labels or top.labels, tree.once or top.once
            options = top.options + tree.options
            trees.append(
                replace(top, labels=labels, once=once, type=tree.type or top.type, options=options)
            )
        return trees


def _substitute(body: Tree, arguments: dict[str, Tree], prefix: str, room: list[int]) -> Tree:
    """A fragment's other names get a prefix, which keeps them apart from the rule's."""
    argument = arguments.get(body.word) if body.operands is None else None
    room[0] -= _size(argument) if argument else 1
    if room[0] < 0:
        raise InputError("this fragment expands to too large a pattern", body.line)
    if argument:
        return replace(argument, type=body.type or argument.type)
    labels = [prefix + label for label in body.labels]
    if body.operands is None:
        word = re.sub(rf"^(#?)(?=[A-Za-z_])(?!{UNDEF}$)", rf"\1{prefix}", body.word)
        return replace(body, word=word, labels=labels)
    operands = [_substitute(operand, arguments, prefix, room) for operand in body.operands]
    return replace(body, operands=operands, labels=labels)


def _size(tree: Tree) -> int:
    return 1 + sum(map(_size, tree.operands or []))


class _Flattener:
    """Lists instructions so that each follows those that it reads."""

    def __init__(self) -> None:
        self.count = 0
        self.instructions: list[Instruction] = []

    def match(self, trees: list[Tree]) -> tuple[Instruction, ...]:
        *bindings, root = trees
        if root.operands is None or root.labels:
            raise InputError("a pattern ends in an instruction without a name", root.line)
        return self._side(bindings, root)

    def apply(self, trees: list[Tree]) -> tuple[Instruction, ...]:
        *bindings, root = trees
        if root.operands is None or root.labels:
            root = Tree(REPLACE, root.line, root.column, [root])
        return self._side(bindings, root)

    def _side(self, bindings: list[Tree], root: Tree) -> tuple[Instruction, ...]:
        self.instructions = []
        for tree in bindings:
            if tree.operands is None:
                raise InputError("only an instruction can follow `=`", tree.line)
            self._operand(tree)
        self._instruction(root, [ROOT])
        if len(self.instructions) > MAX_INSTRUCTIONS:
            raise InputError(f"a pattern has at most {MAX_INSTRUCTIONS} instructions", root.line)
        return tuple(self.instructions)

    def _operand(self, tree: Tree) -> Operand:
        word = tree.word.removeprefix("#")
        is_name = tree.operands is None and word.isidentifier() and tree.word != UNDEF
        for name in [word] * is_name + tree.labels:
            if name in (*WORDS, ROOT, UNDEF):
                raise InputError(f"'{name}' is a reserved word", tree.line)
        if is_name:
            if tree.labels:
                raise InputError(f"{word} has a name already", tree.line)
            return Operand(word, tree.type, word != tree.word, None, "", tree.line, tree.column)
        self.count += 1
        names = tree.labels or [f"%{self.count}"]
        if tree.operands is not None:
            return self._instruction(tree, names)
        value = parse_expression(word.strip("[]"), tree.line)
        text = "" if tree.labels else " ".join(word.split())
        return Operand(names[0], tree.type, True, value, text, tree.line, tree.column)

    def _instruction(self, tree: Tree, names: list[str]) -> Operand:
        sources = tuple(self._operand(operand) for operand in tree.operands or [])
        text = f"{tree.word}(..)" if names[0][0] == "%" else ""
        results = [Operand(n, tree.type, False, None, text, tree.line, tree.column) for n in names]
        flags = tuple(option for option in tree.options if option in _FLAGS)
        modifiers = tuple(_modifier(o, tree.line) for o in tree.options if o not in _FLAGS)
        inst = Instruction(tree.word, tuple(results), sources, flags, modifiers, tree.once)
        self.instructions.append(inst)
        return results[0]


def _modifier(option: str, line: int) -> tuple[str, int]:
    parts = re.fullmatch(r"([a-z_]+3?)(?:=([0-7]|0x[0-9a-f]{2}))?", option)
    if parts is None:
        raise InputError(f"'{option}' is neither a flag nor `modifier=0..7` or `bitop3=0xNN`", line)
    return parts[1], int(parts[2] or "1", 0)
