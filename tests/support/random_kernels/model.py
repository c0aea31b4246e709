"""Kernels as the generator makes them: blocks of assignments of expressions to variables.

A variable may be assigned anywhere, and is zero until it is. So any statement or edge can be
dropped and a well-formed kernel remains, which makes shrinking simple. A value is its bits as an
unsigned int, or a tuple of values for a vector or a struct.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field


class Undefined(Exception):
    """The kernel has undefined behaviour, makes poison, or has more than one right result."""


@dataclass(frozen=True)
class Int:
    bits: int

    def __str__(self):
        return f"i{self.bits}"


@dataclass(frozen=True)
class Float:
    name: str
    bits: int
    fraction_bits: int

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Vector:
    length: int
    element: Int | Float

    @property
    def bits(self):
        return self.length * self.element.bits

    def __str__(self):
        return f"<{self.length} x {self.element}>"


@dataclass(frozen=True)
class Struct:
    fields: tuple[Int | Float | Vector, ...]

    @property
    def bits(self):
        return sum(member.bits for member in self.fields)

    def __str__(self):
        return f"{{ {', '.join(map(str, self.fields))} }}"


@dataclass(frozen=True)
class Pointer:
    space: int

    def __str__(self):
        return f"ptr addrspace({self.space})" if self.space else "ptr"


Type = Int | Float | Vector | Struct | Pointer

I1, I8, I16, I32, I64, I128 = map(Int, (1, 8, 16, 32, 64, 128))
HALF, BFLOAT = Float("half", 16, 10), Float("bfloat", 16, 7)
FLOAT, DOUBLE = Float("float", 32, 23), Float("double", 64, 52)
FLAT, GLOBAL, LDS, CONSTANT, PRIVATE = map(Pointer, (0, 1, 3, 4, 5))


def scalar_of(type: Type) -> Type:
    return type.element if isinstance(type, Vector) else type


def shaped_like(type: Type, element: Int | Float) -> Type:
    return Vector(type.length, element) if isinstance(type, Vector) else element


def members(type: Vector | Struct) -> tuple[Type, ...]:
    return type.fields if isinstance(type, Struct) else (type.element,) * type.length


def zero(type: Type):
    if isinstance(type, Vector | Struct):
        return tuple(map(zero, members(type)))
    return None if isinstance(type, Pointer) else 0


def mangle(type: Type) -> str:
    """The type as an intrinsic's name spells it."""
    if isinstance(type, Vector):
        return f"v{type.length}{mangle(type.element)}"
    if isinstance(type, Float):
        return "bf16" if type == BFLOAT else f"f{type.bits}"
    return f"p{type.space}" if isinstance(type, Pointer) else str(type)


@dataclass(eq=False)
class Variable:
    name: str
    type: Type


@dataclass(eq=False)
class Node:
    """An operation. Within one statement, a node that is used twice is evaluated once.

    `op` is an LLVM instruction, an intrinsic (`detail` is then its name's suffix), or one of:
    const, read (a Variable), address (of a Global), copy, build (a vector or struct from its
    members), seq (its operands in order, giving the last), far (a getelementptr that may leave its
    allocation), and settle (1.0 in place of a NaN, whose bits LLVM leaves open).
    """

    op: str
    type: Type | None
    args: list[Node] = field(default_factory=list)
    detail: object = None
    flags: tuple[str, ...] = ()
    rigid: bool = False  # keeps work-items' memory apart, or is an immediate: never shrunk

    def walk(self, seen: set[Node]) -> Iterator[Node]:
        if self not in seen:
            seen.add(self)
            yield self
            for arg in self.args:
                yield from arg.walk(seen)


@dataclass(frozen=True)
class Access:
    """The detail of a load or a store."""

    align_bytes: int
    volatile: bool = False
    ordering: str = ""  # of an atomic one, with its scope


@dataclass(eq=False)
class Statement:
    target: Variable | None
    value: Node
    rigid: bool = False  # dropped only when nothing reads its target


@dataclass(eq=False)
class Block:
    """With no target it returns `selector`; with one it jumps. Otherwise it goes to the target
    after the case that `selector` equals, or else to the first."""

    statements: list[Statement] = field(default_factory=list)
    selector: Node | None = None
    cases: list[int] = field(default_factory=list)
    targets: list[Block] = field(default_factory=list)

    def roots(self) -> list[Node]:
        values = [statement.value for statement in self.statements]
        return [*values, self.selector] if self.selector else values


@dataclass(eq=False)
class Function:
    """Blocks are in an order in which diverged lanes meet again: a loop's latch is its last."""

    name: str
    result: Type | None = None
    parameters: list[Variable] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    attributes: str = ""

    def reachable_blocks(self) -> list[Block]:
        reached, pending = set(), [self.blocks[0]]
        while pending:
            if (block := pending.pop()) not in reached:
                reached.add(block)
                pending += block.targets
        return [block for block in self.blocks if block in reached]

    def nodes(self) -> list[Node]:
        seen: set[Node] = set()
        roots = [root for block in self.reachable_blocks() for root in block.roots()]
        return [node for root in roots for node in root.walk(seen)]


@dataclass(eq=False)
class Global:
    name: str
    pointer: Pointer
    size_bytes: int
    data: bytes | None = None  # LDS has none


@dataclass(eq=False)
class Kernel:
    main: Function
    arguments: list  # for each parameter its value, or a buffer's bytes
    group: tuple[int, int, int]
    groups: int  # along x
    wave_size: int
    noalias: bool = False
    fixed_group: bool = False  # whether the IR states the workgroup's shape

    @property
    def group_size(self) -> int:
        return math.prod(self.group)

    def functions(self) -> list[Function]:
        found = [self.main]
        for function in found:
            for node in function.nodes():
                if node.op == "call" and node.detail not in found:
                    found.append(node.detail)
        return found

    def nodes(self) -> list[Node]:
        return [node for function in self.functions() for node in function.nodes()]


def const(type: Type, value) -> Node:
    """A constant. An int is wrapped to the width, and repeated to fill a vector."""
    if isinstance(value, int):
        value %= 1 << scalar_of(type).bits
        value = (value,) * type.length if isinstance(type, Vector) else value
    return Node("const", type, detail=value)


def immediate(type: Type, value: int) -> Node:
    return rigid(const(type, value))


def rigid(node: Node) -> Node:
    node.rigid = True
    return node


def read(variable: Variable) -> Node:
    return Node("read", variable.type, detail=variable)


def binary(op: str, left: Node, right: Node | int) -> Node:
    return Node(op, left.type, [left, const(left.type, right) if isinstance(right, int) else right])


def compare(predicate: str, left: Node, right: Node | int) -> Node:
    node = binary("fcmp" if isinstance(scalar_of(left.type), Float) else "icmp", left, right)
    node.type, node.detail = shaped_like(left.type, I1), predicate
    return node


def select(condition: Node, chosen: Node, other: Node) -> Node:
    return Node("select", chosen.type, [condition, chosen, other])


def intrinsic(name: str, type: Type | None, args: list[Node], overloads=None) -> Node:
    """A call of llvm.NAME, overloaded on its result unless other types are given."""
    suffix = "".join(f".{mangle(each)}" for each in ([type] if overloads is None else overloads))
    return Node(f"llvm.{name}", type, args, suffix)


def settled(node: Node) -> Node:
    """The value, fit to have its bits looked at."""
    return Node("settle", node.type, [node]) if isinstance(scalar_of(node.type), Float) else node
