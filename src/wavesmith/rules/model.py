"""A rule as plain data: two flat lists of instructions over shared names.

Both `.rules` files and TableGen are read into this form. What the author left unnamed has a name
that starts with `%`. A rule with alternatives is several `Rule`s of one name.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from wavesmith.errors import InputError

SIMPLIFY, SELECT, LLVM = "simplify", "select", "llvm"  # the stages
ROOT = "root"
UNDEF = "undef"  # in a result: any value will do
ORDERED = "ordered"  # in a match: try the operands only as they are written
REPLACE = "replace"  # the opcode that gives its result's uses to its source


class IllTyped(InputError):
    """A rule that can be read, but does not make sense."""


class Expression(NamedTuple):
    """An operator or function with its operands, or else a decimal number or a name."""

    word: str
    operands: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Operand:
    name: str
    type: str = ""  # as written: i32, v2i16 or typeof(x)
    constant: bool = False
    value: Expression | None = None  # of a constant, unless any will match
    text: str = ""  # how to speak of it, if not by name
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return self.text or self.name


@dataclass(frozen=True)
class Instruction:
    opcode: str
    results: tuple[Operand, ...]
    sources: tuple[Operand, ...]
    flags: tuple[str, ...] = ()
    modifiers: tuple[tuple[str, int], ...] = ()
    once: bool = False  # matches only if the root is its one use
    signature: str = ""  # of an imported opcode

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.results + self.sources


@dataclass(frozen=True)
class Rule:
    name: str
    stage: str
    match: tuple[Instruction, ...] = ()
    apply: tuple[Instruction, ...] = ()
    guard: tuple[Expression, ...] = ()  # all must hold, and are tested in this order
    file: str = ""
    line: int = 0
    obstacle: str = ""  # why it could not be imported


def definitions(instructions: tuple[Instruction, ...]) -> dict[str, Instruction]:
    return {result.name: inst for inst in instructions for result in inst.results}


def operands(instructions: tuple[Instruction, ...]) -> list[Operand]:
    return [operand for inst in instructions for operand in inst.operands]


def reached(names: set[str], instructions: tuple[Instruction, ...]) -> set[str]:
    """These names, and all that they are computed from."""
    defined = definitions(instructions)
    found, pending = set(), list(names)
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += [src.name for src in defined[name].sources] if name in defined else []
    return found


def fault(operand: Operand, message: str) -> IllTyped:
    place = f" (column {operand.column})" if operand.column else ""
    return IllTyped(f"`{operand}`{place} {message}", operand.line)
