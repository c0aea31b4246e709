"""A module as its text has it. Names are without their sigil and quotes."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Block
from wavesmith.reader.tokens import without_comment
from wavesmith.reader.types import Type, Types

# Kinds of value.
LOCAL: Final = 0
NUMBER: Final = 1  # an integer, the bits of a float, or null
ZERO: Final = 2
UNDEFINED: Final = 3
GLOBAL: Final = 4
AGGREGATE: Final = 5
EXPRESSION: Final = 6
STRING: Final = 7
METADATA: Final = 8

NO_VALUES: Final[list[Value]] = []
NO_NUMBERS: Final[list[int]] = []
NO_WORDS: Final[dict[str, str]] = {}
NO_TARGETS: Final[list[BasicBlock]] = []


class Value:
    def __init__(self, kind: int, type: Type, name: str = "", number: int = 0) -> None:
        self.kind = kind
        self.type = type
        self.name = name  # for STRING, the bytes as Latin-1
        self.number = number  # for LOCAL, its index in the function
        self.elements = NO_VALUES
        self.statement: Statement | None = None  # that defines it; None for a parameter


class Statement:
    """One instruction or constant expression."""

    def __init__(self, opcode: str, type: Type, line: int) -> None:
        self.opcode = opcode
        self.type = type  # of the result
        self.line = line
        self.result: Value | None = None
        self.operands = NO_VALUES
        self.flags = 0
        self.detail = ""  # a predicate, an atomic operation, a callee or an assembly template
        self.subject = type  # what is allocated, or what a getelementptr steps over
        self.numbers = NO_NUMBERS  # the indices of extractvalue and insertvalue
        self.targets = NO_TARGETS  # successors, or the blocks that a phi's operands come from
        self.words = NO_WORDS  # align, volatile, ordering, scope, constraints, metadata by kind


class BasicBlock(Block):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(name)
        self.line = line  # of its label, or until that is read, of the first branch to it
        self.defined = False
        self.statements: list[Statement] = []


class Parameter:
    def __init__(self, value: Value) -> None:
        self.value = value
        self.attributes: dict[str, str] = {}
        self.pointee: Type | None = None  # of byref and byval


class Definition:
    """A function with a body."""

    def __init__(self, name: str, line: int, returns: Type) -> None:
        self.name = name
        self.line = line
        self.returns = returns
        self.convention = ""
        self.parameters: list[Parameter] = []
        self.attributes: dict[str, str] = {}  # attached metadata too, under `!kind`
        self.blocks: list[BasicBlock] = []
        self.value_count = 0
        self.unoptimized = False  # see `optimize.module`
        self.makes_flat_pointers = False  # by an addrspacecast, or an alloca in address space 0
        self.references: dict[str, int] = {}  # the globals and functions it names, with a line


class Global:
    def __init__(self, name: str, line: int, type: Type, space: int) -> None:
        self.name = name
        self.line = line
        self.symbol = name  # differs if another module has a private variable of this name
        self.type = type
        self.space = space
        self.constant = False
        self.exported = True
        self.align_bytes = type.align_bytes
        self.initializer: Value | None = None
        self.references: dict[str, int] = {}  # as in Definition


class Module:
    def __init__(self) -> None:
        self.types = Types()
        self.triple = ""
        self.makes_private_flat = False  # somewhere, by an addrspacecast
        self.functions: dict[str, Definition] = {}
        self.globals: dict[str, Global] = {}
        self.metadata: dict[str, str] = {}  # each node's text, by `!name`

    def free_bodies(self) -> None:
        """Once they are lowered. To break their cycles is quicker than to collect them."""
        for function in self.functions.values():
            for block in function.blocks:
                for statement in block.statements:
                    if statement.result is not None:
                        statement.result.statement = None
                block.statements = []

    def node(self, reference: str) -> list[str]:
        """The items of a metadata tuple, as text; none if there is no such node."""
        text = without_comment(self.metadata.get(reference, reference))
        inner = text.partition("{")[2].rpartition("}")[0]
        items: list[str] = []
        for piece in inner.split(","):
            if items and items[-1].count('"') % 2:
                items[-1] += "," + piece
            else:
                items.append(piece)
        return [item.strip() for item in items if item.strip()]
