"""The stream of lines that macros, repetition, conditions and included files make.

Expansion is bounded, so that a few lines of input cannot ask for endless work.
"""

from __future__ import annotations

import os
import re
from typing import Final

from wavesmith.assembler.macros import Body, Macro, split_arguments
from wavesmith.assembler.source import (
    NAME,
    Expansion,
    Line,
    Statement,
    split_lines,
    split_operands,
    string_bytes,
    string_text,
)
from wavesmith.assembler.symbols import Symbols, symbol_name
from wavesmith.errors import InputError, Unsupported
from wavesmith.files import decode_text, read_bytes

MAX_DEPTH: Final = 256
MAX_EXPANDED_LINES: Final = 2_000_000
MAX_EXPANDED_CHARACTERS: Final = 200_000_000

_NO_LINE: Final = Line("", "", "", 0)
_DIRECTIVE: Final = re.compile(r"\s*(\.\w+)(?![\w.$:])")
_NAME_AND_REST: Final = re.compile(rf"({NAME})\s*,?\s*(.*)")
_PLAIN_COUNT: Final = re.compile(r"[1-9][0-9]{0,17}")
_REPEATS: Final = (".rept", ".rep", ".irp", ".irpc")
_MACRO_ENDS: Final = (".endm", ".endmacro")
# The signs of the value for which each numeric condition holds.
_SIGNS: Final = {
    ".if": (-1, 1),
    ".ifne": (-1, 1),
    ".ifeq": (0,),
    ".ifge": (0, 1),
    ".ifgt": (1,),
    ".ifle": (-1, 0),
    ".iflt": (-1,),
}
_NEGATED: Final = (".ifndef", ".ifnotdef", ".ifnb", ".ifnc", ".ifnes")
_OPENS_CONDITION: Final = (*_SIGNS, *_NEGATED, ".ifdef", ".ifb", ".ifc", ".ifeqs")
_BRANCHES: Final = (".else", ".elseif")


class _Frame:
    def __init__(self, lines: list[Line], expansion: Expansion | None, conditions: int) -> None:
        self.lines = lines
        self.expansion = expansion
        self.conditions = conditions  # how many were open when it began
        self.index = 0


class Expander:
    def __init__(self, lines: list[Line], symbols: Symbols, include_dirs: list[str]) -> None:
        self.symbols = symbols
        self.include_dirs = include_dirs
        self.macros: dict[str, Macro] = {}
        self.line = _NO_LINE  # the one that errors point at
        self.expansion: Expansion | None = None  # that it belongs to
        self._frames = [_Frame(lines, None, 0)]
        self._conditions: list[Line] = []
        self._alternate = False
        self._macro_uses = 0
        self._lines_left = MAX_EXPANDED_LINES
        self._characters_left = MAX_EXPANDED_CHARACTERS

    def next_line(self) -> Line | None:
        while self._frames:
            frame = self._frames[-1]
            if frame.index < len(frame.lines):
                self.line, self.expansion = frame.lines[frame.index], frame.expansion
                frame.index += 1
                return self.line
            if len(self._conditions) > frame.conditions:
                self.line, self.expansion = self._conditions[-1], frame.expansion
                raise InputError("this condition has no .endif")
            self._frames.pop()
        return None

    def return_to(self, statement: Statement | None) -> None:
        """Make errors point at a statement that was read earlier, or at none."""
        self.line = statement.line if statement else _NO_LINE
        self.expansion = statement.expansion if statement else None

    def _take_block(self, openers: tuple[str, ...], closers: tuple[str, ...]) -> list[Line]:
        """The lines up to the matching closer, which is left as the next line."""
        frame = self._frames[-1]
        depth = 0
        for index in range(frame.index, len(frame.lines)):
            directive = _directive_of(frame.lines[index])
            if depth == 0 and directive in closers:
                block = frame.lines[frame.index : index]
                frame.index = index
                return block
            depth += (directive in openers) - (directive in closers and directive not in _BRANCHES)
        raise InputError(f"this block has no {closers[0]}")

    def take_body(self, openers: tuple[str, ...], closers: tuple[str, ...]) -> list[Line]:
        """The lines up to the matching closer, which is dropped."""
        block = self._take_block(openers, closers)
        self._frames[-1].index += 1
        return block

    def use_macro(self, macro: Macro, arguments: str) -> None:
        values = macro.bind(arguments, self.symbols if self._alternate else None)
        self._push(macro.name, self._substitute(macro.body, values))
        self._macro_uses += 1

    def run_directive(self, name: str, rest: str) -> bool:
        """Returns whether the directive is one of ours."""
        if name in _OPENS_CONDITION:
            self._conditions.append(self.line)
            self._choose_branch(name, rest)
        elif name == ".endif" or name in _BRANCHES:
            self._leave_branch(name)
        elif name == ".macro":
            self._define_macro(rest)
        elif name in _REPEATS:
            self._repeat(name, rest)
        elif name == ".include":
            self._include(self.find_file(rest))
        elif name == ".exitm":
            self._exit_macro()
        elif name == ".purgem":
            if self.macros.pop(rest, None) is None:
                raise InputError(f"there is no macro '{rest}'")
        elif name in (".altmacro", ".noaltmacro"):
            self._alternate = name == ".altmacro"
        elif name == ".end":
            self._frames.clear()
        elif name == ".endr" or name in _MACRO_ENDS:
            raise InputError(f"{name} ends nothing")
        else:
            return False
        return True

    def find_file(self, quoted: str) -> str:
        name = string_text(quoted)
        for folder in [os.path.dirname(self.line.file), "", *self.include_dirs]:
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                self._spend(0, os.path.getsize(path))
                return path
        raise InputError(f"cannot find the file '{name}'; add its folder with -I")

    def _include(self, path: str) -> None:
        lines = split_lines(decode_text(read_bytes(path), path), path)
        self._spend(len(lines) + 100, 0)  # opening a file costs as much as many lines
        self._push(".include", lines)

    def _push(self, name: str, lines: list[Line]) -> None:
        if len(self._frames) > MAX_DEPTH:
            raise Unsupported(f"macros and includes nest deeper than the limit of {MAX_DEPTH}")
        expansion = Expansion(name, self.line, self.expansion)
        self._frames.append(_Frame(lines, expansion, len(self._conditions)))

    def _spend(self, lines: int, characters: int) -> None:
        self._lines_left -= lines
        self._characters_left -= characters
        if self._lines_left < 0 or self._characters_left < 0:
            limits = f"{MAX_EXPANDED_LINES} lines or {MAX_EXPANDED_CHARACTERS} characters"
            raise Unsupported(f"expansion goes beyond the limit of {limits}")

    def _substitute(self, body: Body, values: dict[str, str]) -> list[Line]:
        self._spend(len(body.lines) + 1, body.substituted_size(values, self._alternate))
        return body.substitute(values, self._macro_uses, self._alternate)

    def _define_macro(self, rest: str) -> None:
        name, parameters = _name_and_rest(".macro", rest)
        if name in self.macros:
            raise InputError(f"macro '{name}' is already defined")
        self.macros[name] = Macro(name, parameters, Body(self.take_body((".macro",), _MACRO_ENDS)))

    def _exit_macro(self) -> None:
        frame = self._frames[-1]
        if frame.expansion is None:
            raise InputError(".exitm is outside any macro")
        del self._conditions[frame.conditions :]
        self._frames.pop()

    def _repeat(self, name: str, rest: str) -> None:
        body = Body(self.take_body(_REPEATS, (".endr",)))
        lines: list[Line] = []
        if name in (".rept", ".rep"):
            lines = self._copies(body, self.symbols.constant(rest))
        else:
            parameter, listed = _name_and_rest(name, rest)
            values = split_arguments(listed, self.symbols if self._alternate else None)
            for value in values if name == ".irp" else list("".join(values)):
                lines += self._substitute(body, {parameter: value})
        self._push(name, lines)

    def _copies(self, body: Body, count: int) -> list[Line]:
        if count < 0:
            raise InputError(f".rept needs a count of 0 or more, not {count}")
        foreseen = count * _least_lines(body.lines)
        if foreseen > self._lines_left:
            self._spend(foreseen, 0)
        if any("\\" in line.text for line in body.lines):
            return [line for _ in range(count) for line in self._substitute(body, {})]
        self._spend(count * len(body.lines), count * body.size)
        return body.lines * count if body.lines else []

    def _choose_branch(self, name: str, rest: str) -> None:
        """Skip to the first branch whose condition holds, or to the `.endif`."""
        while not self._holds(name, rest):
            self._take_block(_OPENS_CONDITION, (".endif", *_BRANCHES))
            frame = self._frames[-1]
            name = _directive_of(frame.lines[frame.index])
            if name == ".endif":
                return
            self.next_line()
            if name == ".else":
                return
            name, rest = ".if", self.line.text.strip()[len(name) :]

    def _leave_branch(self, name: str) -> None:
        if len(self._conditions) <= self._frames[-1].conditions:
            raise InputError(f"{name} has no .if")
        if name != ".endif":
            self.take_body(_OPENS_CONDITION, (".endif",))
        self._conditions.pop()

    def _holds(self, name: str, rest: str) -> bool:
        if name in _SIGNS:
            value = self.symbols.constant(rest)
            return (value > 0) - (value < 0) in _SIGNS[name]
        if name.endswith("def"):
            holds = self.symbols.is_defined(symbol_name(rest))
        elif name.endswith("b"):
            holds = not rest
        elif name.endswith("c"):
            first, _, second = rest.partition(",")
            holds = first.strip() == second.strip()
        else:
            strings = [string_bytes(part) for part in split_operands(rest)]
            if len(strings) != 2:
                raise InputError(f"{name} compares two strings")
            holds = strings[0] == strings[1]
        return holds != (name in _NEGATED)


def _directive_of(line: Line) -> str:
    match = _DIRECTIVE.match(line.text)
    return match.group(1).lower() if match else ""


def _least_lines(lines: list[Line]) -> int:
    """How many these will become at least, so that nested repeats are refused before they run."""
    total = 0
    repeats = [1]
    for line in lines:
        directive = _directive_of(line)
        total += repeats[-1]
        if directive in _REPEATS or directive in _OPENS_CONDITION or directive == ".macro":
            count = line.text.strip()[len(directive) :].strip()
            is_plain = directive == ".rept" and _PLAIN_COUNT.fullmatch(count)
            repeats.append(min(repeats[-1] * int(count), MAX_EXPANDED_LINES) if is_plain else 0)
        elif directive in (".endr", ".endif", ".endm", ".endmacro") and len(repeats) > 1:
            repeats.pop()
    return total


def _name_and_rest(directive: str, text: str) -> tuple[str, str]:
    match = _NAME_AND_REST.fullmatch(text)
    if match is None:
        raise InputError(f"{directive} needs a name")
    return match.group(1), match.group(2)
