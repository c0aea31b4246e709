"""The state that lowering shares: the builder, and the values of the function being inlined."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.operands import Source, Symbol
from wavesmith.isa.target import Target
from wavesmith.lower import integers
from wavesmith.lower.bits import part_widths
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.floats import FloatLowering
from wavesmith.reader import syntax
from wavesmith.reader.syntax import Definition, Module, Statement, Value
from wavesmith.reader.types import Type

MAX_PARTS: Final = 1 << 14
UNSET: Final[list[Source]] = []


class Frame:
    """One call of one function."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.values = [UNSET] * definition.value_count
        self.origins: dict[Value, str] = {}  # see `lower.origins`
        self.clobbered: list[int] = []  # registers that its assembly, or a caller's, has written


class Context:
    def __init__(
        self,
        module: Module,
        definition: Definition,
        kernel: KernelFunction,
        target: Target,
        float_flags: int,
    ) -> None:
        self.module = module
        self.kernel = kernel
        self.b = FlowBuilder(kernel, target)
        self.floats = FloatLowering(self.b, kernel, float_flags)
        self.frame = Frame(definition)
        self.lds_offsets: dict[str, int] = {}
        self.explicit_kernarg_bytes = 0
        self.uses_hidden_arguments = False
        self.private_objects = 0
        self._inputs: dict[str, Temp] = {}
        self._constants: dict[Value, list[Source]] = {}

    def get(self, value: Value) -> list[Source]:
        """The value's parts. The list is shared."""
        if value.kind == syntax.LOCAL:
            parts = self.frame.values[value.number]
            if parts is UNSET:
                raise InputError(f"{value.name} is used before it is defined", self.b.line)
            return parts
        if value.kind == syntax.NUMBER:
            known = self._constants.get(value)
            if known is None:
                known = integers.constant(self.b, value.number, value.type.bits)
                self._constants[value] = known
            return known
        if value.kind == syntax.AGGREGATE:
            return [part for element in value.elements for part in self.get(element)]
        if value.kind == syntax.GLOBAL:
            return [self._address(value)]
        if value.kind == syntax.STRING:
            return [self.b.const(ord(character)) for character in value.name]
        if value.statement is not None:
            return self.compute(value.statement)
        self.check_size(value.type)
        if value.kind == syntax.ZERO:
            return [self.b.const(0, width) for width in part_widths(value.type)]
        return [self.b.undef(width) for width in part_widths(value.type)]

    def one(self, value: Value) -> Source:
        return self.get(value)[0]

    def elements(self, value: Value) -> list[list[Source]]:
        """The parts of each element of a vector, or of a scalar."""
        parts = self.get(value)
        step = value.type.element.parts
        return [parts[start : start + step] for start in range(0, len(parts), step)]

    def compute(self, s: Statement) -> list[Source]:
        """Lower an instruction that neither branches nor is a phi."""
        raise NotImplementedError

    def check_size(self, type: Type) -> None:
        if type.leaves > MAX_PARTS:
            raise self.refuse(f"a value with more than {MAX_PARTS} scalars")

    def _address(self, value: Value) -> Source:
        variable = self.module.globals.get(value.name)
        if variable is None:
            raise self.refuse(f"taking the address of @{value.name}, which is not a variable,")
        if variable.space != value.type.space:
            raise InputError(f"@{value.name} is in address space {variable.space}", self.b.line)
        if variable.space == g.LDS_SPACE:
            return self.b.const(self.lds_offsets[value.name])
        return self.b.value(g.ADDRESS, [Symbol(variable.symbol, "", 0)], 64)

    def input(self, name: str, width: int = 32) -> Temp:
        """A register that the launch fills."""
        known = self._inputs.get(name)
        if known is None:
            b = self.b
            known = self._inputs[name] = b.value(g.INPUT, [], width)
            known.inst.mods = {name: 1}
            known.block = self.kernel.blocks[0]
            known.block.insts.insert(0, b.insts.pop())
        return known

    def number(self, value: Value) -> int:
        """An operand that must be a constant."""
        if value.kind != syntax.NUMBER and value.kind != syntax.ZERO:
            raise InputError("an operand of this call must be a constant", self.b.line)
        return value.number

    def lacks(self, s: Statement) -> Unsupported:
        """For a call that needs an instruction of other targets."""
        return self.refuse(f"on {self.b.target.name}, the intrinsic @{s.detail}")

    def refuse(self, construct: str) -> Unsupported:
        return Unsupported(f"{construct} is not supported", self.b.line)
