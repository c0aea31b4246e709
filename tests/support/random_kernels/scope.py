"""The state of one function while it is generated: its open block and its live variables."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from .choices import Choices
from .expressions import Expressions
from .model import (
    I8,
    I32,
    Access,
    Block,
    Float,
    Function,
    Node,
    Statement,
    Type,
    Variable,
    binary,
    const,
    read,
    rigid,
    scalar_of,
)

SECTION_BYTES = 256  # of read-only data, for each kind of value


def dwords(type: Type) -> int:
    return math.ceil(type.bits / 32)


def offset_by(pointer: Node, index: Node | int, element: Type = I8) -> Node:
    index = const(I32, index) if isinstance(index, int) else index
    return Node("getelementptr", pointer.type, [pointer, rigid(index)], element)


def section_types(choices: Choices) -> list[Type]:
    """Read-only data has one section of integers, and one for each float type."""
    return [I32, *dict.fromkeys(type for type in choices.scalars if isinstance(type, Float))]


@dataclass
class Array:
    pointer: Variable
    length: int
    element: Type


class Scope:
    def __init__(self, choices: Choices, function: Function) -> None:
        self.random = choices
        self.function = function
        self.block = Block()
        function.blocks.append(self.block)
        self.count = 0
        self.invariants: list[Variable] = []  # certainly equal throughout the workgroup
        self.fixed: list[Variable] = []  # never assigned again
        self.uniform: list[Variable] = []  # made from uniform values, perhaps in divergent code
        self.varying: list[Variable] = []
        self.inputs: list[Variable] = []  # pointers to read-only data
        self.slices: list[Variable] = []  # pointers to memory of the work-item's own
        self.cursors: list[Variable] = []  # the same, but assigned again and again
        self.arrays: list[Array] = []
        self.callees: list[Function] = []
        self.observe: Callable[[Node], None] = lambda value: None  # makes a value matter

    def variable(self, type: Type) -> Variable:
        self.count += 1
        return Variable(f"v{self.count}", type)

    def assign(self, target: Variable | None, value: Node) -> None:
        self.block.statements.append(Statement(target, value))

    def define(self, value: Node, *, rigid: bool = False) -> Variable:
        variable = self.variable(value.type)
        self.block.statements.append(Statement(variable, value, rigid))
        return variable

    def start(self, block: Block) -> None:
        self.function.blocks.append(block)
        self.block = block

    def over(self, pool: list[Variable]) -> Expressions:
        return Expressions(self.random, pool, self.load_input)

    def invariant_values(self) -> Expressions:
        return self.over(self.invariants)

    def uniform_values(self) -> Expressions:
        return self.over(self.invariants + self.uniform)

    def any_values(self) -> Expressions:
        uniform = self.invariants + self.uniform
        return self.over(self.fixed + self.varying + self.random.choices(uniform, k=3))

    def place(self, values: Expressions, base: Node, size: int, type: Type) -> tuple[Node, Access]:
        """Somewhere for a value in the `size` bytes at `base`, which is aligned to 16."""
        type_bytes = type.bits // 8
        align = min(16, 1 << (type_bytes - 1).bit_length())
        if self.random.has("unaligned") and self.random.chance(0.5):
            align = 1 << self.random.randrange(align.bit_length())
        elif align > 4 and self.random.chance(0.3):
            align = 8 if scalar_of(type).bits > 32 else 4
        places = (size - type_bytes) // align + 1
        moving = 1 << self.random.randrange(places.bit_length())
        if moving > 1:
            index = rigid(values.index(moving))
            base = offset_by(base, binary("shl", index, rigid(const(I32, align.bit_length() - 1))))
        constant = align * self.random.randrange(places - moving + 1)
        access = Access(align, volatile=self.random.chance(0.03))
        return offset_by(base, constant) if constant else base, access

    def load_input(self, values: Expressions, type: Type) -> Node:
        sections = section_types(self.random)
        section = sections.index(scalar_of(type)) if scalar_of(type) in sections else 0
        base = read(self.random.choice(self.inputs))
        if section:
            base = offset_by(base, section * SECTION_BYTES)
        pointer, access = self.place(values, base, SECTION_BYTES, type)
        return Node("load", type, [pointer], access)
