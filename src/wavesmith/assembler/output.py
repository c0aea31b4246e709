"""The sections that an assembly file fills, and the fields in them that wait for later names."""

from __future__ import annotations

from typing import Final

from wavesmith.assembler.source import Statement
from wavesmith.assembler.symbols import Expression, Symbols, Value
from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import Relocation, Section
from wavesmith.errors import InputError, Unsupported

# What a field is part of.
DATA: Final = 0
LITERAL: Final = 1
BRANCH: Final = 2

MAX_OUTPUT_BYTES: Final = 1 << 28  # of all sections with contents


class Field:
    def __init__(
        self, section: Section, offset_bytes: int, size_bytes: int, role: int, value: Expression
    ) -> None:
        self.section = section
        self.offset_bytes = offset_bytes
        self.size_bytes = size_bytes
        self.role = role
        self.expression = value


class Output:
    def __init__(self) -> None:
        text = elf.standard_section(".text")
        self.symbols = Symbols(text)
        self.sections = {text.name: text}
        self.previous = text
        self.pushed: list[tuple[Section, Section]] = []
        # For each section of code: where each statement's bytes start.
        self.statements: dict[Section, list[tuple[int, Statement]]] = {}
        self._bytes_left = MAX_OUTPUT_BYTES

    @property
    def section(self) -> Section:
        return self.symbols.section

    def switch_to(self, section: Section) -> None:
        """A section that has been seen before keeps its flags."""
        self.previous = self.section
        self.symbols.section = self.sections.setdefault(section.name, section)

    def add(self, data: bytes, statement: Statement, count: int = 1) -> None:
        section = self.section
        if section.type == elf.NOBITS:
            if data.strip(b"\0"):
                raise InputError(f"{section.name} can hold only zeros")
            section.add_zeros(len(data) * count)
            return
        self._bytes_left -= len(data) * count
        if self._bytes_left < 0:
            raise Unsupported(f"the output is larger than the limit of {MAX_OUTPUT_BYTES} bytes")
        if section.flags & elf.EXECUTE and data and count:
            self.statements.setdefault(section, []).append((len(section.data), statement))
        section.data += data * count

    def fill(self, field: Field) -> Relocation | None:
        """Store the field's value, or return the relocation that the linker needs for it."""
        value = self.symbols.resolve(field.expression)
        if value.is_number() and not field.expression.kind:
            store_number(field.section.data, field.offset_bytes, field.size_bytes, value.addend)
            return None
        relocation = _relocation(field, value)
        symbol = value.symbol
        if relocation.kind == elf.REL16 and symbol and symbol.section is field.section:
            distance = symbol.offset_bytes + value.addend - field.offset_bytes
            if distance % 4:
                raise InputError("the target of the branch is not on a dword boundary")
            elf.store_field(field.section.data, field.offset_bytes, elf.REL16, distance)
            return None
        field.section.relocations.append(relocation)
        return relocation


def number_bytes(number: int, size_bytes: int) -> bytes:
    """Signed and unsigned numbers both fit."""
    bits = 8 * size_bytes
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise InputError(f"{number} does not fit in {bits} bits")
    return (number % (1 << bits)).to_bytes(size_bytes, "little")


def store_number(data: bytearray, offset_bytes: int, size_bytes: int, number: int) -> None:
    data[offset_bytes : offset_bytes + size_bytes] = number_bytes(number, size_bytes)


def _relocation(field: Field, value: Value) -> Relocation:
    text, symbol = field.expression.text, value.symbol
    if symbol is None or (value.origin is not None and value.origin is not field.section):
        raise InputError(f"'{text}' is not an address that the linker can compute")
    kind = field.expression.kind
    if symbol.section is None:
        declared = symbol.binding != elf.LOCAL or kind != 0 or field.role == DATA
        if not declared or field.role == BRANCH or symbol.name.startswith(".L"):
            raise InputError(f"'{text if ':' in symbol.name else symbol.name}' is not defined")
    elif not symbol.section.flags & elf.ALLOC:
        raise InputError(f"'{text}' is in {symbol.section.name}, which is not loaded")
    addend = value.addend
    if value.origin is not None:  # a distance from somewhere in the field's own section
        addend += field.offset_bytes
        kind = kind or (elf.REL64 if field.size_bytes == 8 else elf.REL32)
    elif field.role == BRANCH:
        kind = kind or elf.REL16
    elif field.role == LITERAL:  # as in llvm-mc, a bare label is its distance from the literal
        kind = kind or elf.REL32
    kind = kind or (elf.ABS64 if field.size_bytes == 8 else elf.ABS32)
    if elf.field_bytes(kind) != field.size_bytes:
        raise InputError(f"the address '{text}' does not fit in {8 * field.size_bytes} bits")
    return Relocation(field.offset_bytes, kind, symbol, addend)
