"""The directives that choose a section, place data in it, or describe a symbol.

Debug information is read past: nothing is kept of a section that is not loaded.
"""

from __future__ import annotations

import os
import struct
from typing import Final

from wavesmith.assembler.output import DATA, Field, Output, number_bytes
from wavesmith.assembler.source import Statement, split_operands, string_bytes, string_text
from wavesmith.assembler.symbols import Expression, symbol_name
from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol, Section
from wavesmith.errors import InputError, Unsupported

_INTEGERS: Final = {
    **{".byte": 1, ".short": 2, ".value": 2, ".hword": 2, ".2byte": 2},
    **{".long": 4, ".int": 4, ".4byte": 4, ".quad": 8, ".8byte": 8},
}
_FLOATS: Final = {".float": "<f", ".single": "<f", ".double": "<d"}
_STRING_ENDS: Final = {".ascii": b"", ".asciz": b"\0", ".string": b"\0"}
# The size of the fill value.
_ALIGNMENTS: Final = {
    **{".p2align": 1, ".p2alignw": 2, ".p2alignl": 4},
    **{".align": 1, ".balign": 1, ".balignw": 2, ".balignl": 4},
}
_BINDINGS: Final = {
    **{".globl": elf.GLOBAL, ".global": elf.GLOBAL, ".extern": elf.GLOBAL},
    **{".weak": elf.WEAK, ".local": elf.LOCAL},
}
_VISIBILITIES: Final = {
    ".internal": elf.INTERNAL,
    ".hidden": elf.HIDDEN,
    ".protected": elf.PROTECTED,
}
_KINDS: Final = {"function": elf.FUNC, "func": elf.FUNC, "object": elf.OBJECT, "notype": elf.NOTYPE}
_SECTION_FLAGS: Final = {"a": elf.ALLOC, "w": elf.WRITE, "x": elf.EXECUTE}
_SECTION_WORDS: Final = {"#alloc": elf.ALLOC, "#write": elf.WRITE, "#execinstr": elf.EXECUTE}
_SECTION_CHANGES: Final = (".section", ".pushsection", ".popsection", ".previous")
_SPACERS: Final = (".fill", ".zero", ".skip", ".space", ".org")
_ONLY_IN_DEBUG_SECTIONS: Final = (".uleb128", ".sleb128")
_MAX_ALIGN_BYTES: Final = 1 << 24


class Directives:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.symbols = output.symbols
        self.fields: list[tuple[Field, Statement]] = []
        self.sizes: list[tuple[ElfSymbol, Expression, Statement]] = []
        self._declared_local: set[ElfSymbol] = set()

    def run(self, name: str, rest: str, statement: Statement) -> bool:
        """Returns whether the directive is one of ours."""
        placed = name in _INTEGERS or name in _FLOATS or name in _STRING_ENDS
        placed = placed or name in _ALIGNMENTS or name in _SPACERS
        if not self.output.section.flags & elf.ALLOC and (
            placed or name in _ONLY_IN_DEBUG_SECTIONS
        ):
            return True
        operands = split_operands(rest)
        if placed:
            self._place(name, operands, statement)
        elif name in _SECTION_CHANGES or name in elf.STANDARD_SECTIONS:
            self._change_section(name, operands)
        elif name in _BINDINGS or name in _VISIBILITIES:
            for operand in _counted(name, operands, 1, len(operands)):
                self._declare(name, self._symbol(operand))
        elif name == ".type":
            self._set_kind(operands if len(operands) > 1 else rest.split())
        elif name == ".size":
            symbol, size = _counted(name, operands, 2, 2)
            self.sizes.append((self._symbol(symbol), self.symbols.capture(size), statement))
        elif name in (".comm", ".lcomm"):
            self._reserve(name, _counted(name, operands, 2, 3))
        else:
            return False
        return True

    def include_bytes(self, path: str, operands: list[str], statement: Statement) -> None:
        """`.incbin`, whose operands after the file are how many bytes to skip and to take."""
        skip, count = self._counts(".incbin", operands, [0, os.path.getsize(path)])
        with open(path, "rb") as file:
            self.output.add(file.read()[skip : skip + count], statement)

    def _symbol(self, text: str) -> ElfSymbol:
        return self.symbols.name(symbol_name(text)).symbol

    def _numbers(self, name: str, operands: list[str], defaults: list[int]) -> list[int]:
        """The operands' values, with a default for each that is left out."""
        numbers = list(defaults)
        for index, operand in enumerate(_counted(name, operands, 0, len(defaults))):
            if operand:
                numbers[index] = self.symbols.constant(operand)
        return numbers

    def _counts(self, name: str, operands: list[str], defaults: list[int]) -> list[int]:
        counts = self._numbers(name, operands, defaults)
        if min(counts) < 0:
            raise InputError(f"{name} takes no negative number")
        return counts

    def _place(self, name: str, operands: list[str], statement: Statement) -> None:
        if name in _ALIGNMENTS:
            self._align(name, _counted(name, operands, 1, 3), statement)
        elif name in _SPACERS:
            self._space(name, _counted(name, operands, 1, 3), statement)
        for operand in operands:
            if name in _INTEGERS:
                self._integer(operand, _INTEGERS[name], statement)
            elif name in _FLOATS:
                self.output.add(_float_bytes(operand, _FLOATS[name]), statement)
            elif name in _STRING_ENDS:
                self.output.add(string_bytes(operand) + _STRING_ENDS[name], statement)

    def _integer(self, text: str, size_bytes: int, statement: Statement) -> None:
        section = self.output.section
        expression = self.symbols.capture(text)
        number = 0
        if expression.names and section.type != elf.NOBITS:
            field = Field(section, section.size_bytes, size_bytes, DATA, expression)
            self.fields.append((field, statement))
        else:
            number = self.symbols.number(expression)
        self.output.add(number_bytes(number, size_bytes), statement)

    def _space(self, name: str, operands: list[str], statement: Statement) -> None:
        section = self.output.section
        if name == ".fill":
            count, size_bytes, value = self._numbers(name, operands, [0, 1, 0])
            size_bytes = max(0, min(size_bytes, 8))
            pattern = (value % (1 << 32)).to_bytes(8, "little")[:size_bytes]
        else:
            count, value = self._numbers(name, operands, [0, 0])
            count -= section.size_bytes if name == ".org" else 0
            pattern = number_bytes(value, 1)
        if count < 0:
            raise InputError(f"{name} cannot go backwards")
        self.output.add(pattern, statement, count)

    def _align(self, name: str, operands: list[str], statement: Statement) -> None:
        section = self.output.section
        amount, fill, most = self._numbers(name, operands, [0, 0, _MAX_ALIGN_BYTES])
        if name.startswith(".p2") and 0 <= amount < 64:
            amount = 1 << amount
        elif name.startswith(".p2") or amount < 0 or amount & (amount - 1):
            raise InputError(f"{name} {amount} does not give a power of two")
        if amount > _MAX_ALIGN_BYTES:
            raise Unsupported(f"an alignment beyond the limit of {_MAX_ALIGN_BYTES} bytes")
        section.align_bytes = max(section.align_bytes, amount)
        gap = -section.size_bytes % max(amount, 1)
        if gap > most:
            return
        pattern = number_bytes(fill, _ALIGNMENTS[name])
        if section.flags & elf.EXECUTE and pattern == b"\0":
            pattern = number_bytes(elf.S_NOP, 4)
        self.output.add(b"\0", statement, gap % len(pattern))
        self.output.add(pattern, statement, gap // len(pattern))

    def _change_section(self, name: str, operands: list[str]) -> None:
        output = self.output
        if name == ".previous":
            output.switch_to(output.previous)
        elif name == ".popsection":
            if not output.pushed:
                raise InputError(".popsection has no .pushsection")
            self.symbols.section, output.previous = output.pushed.pop()
        elif name in elf.STANDARD_SECTIONS:
            if operands:
                raise Unsupported(f"subsections, as in '{name} {operands[0]}'")
            output.switch_to(elf.standard_section(name))
        else:
            if name == ".pushsection":
                output.pushed.append((output.section, output.previous))
            output.switch_to(_section(_counted(name, operands, 1, len(operands))))

    def _declare(self, name: str, symbol: ElfSymbol) -> None:
        if name in _VISIBILITIES:
            symbol.visibility = _VISIBILITIES[name]
        elif name != ".extern" or not self.symbols.is_defined(symbol.name):
            symbol.binding = _BINDINGS[name]
        if name == ".local":
            self._declared_local.add(symbol)

    def _set_kind(self, operands: list[str]) -> None:
        name, kind = _counted(".type", operands, 2, 2)
        word = kind.strip('@%#"').lower().removeprefix("stt_")
        if word not in _KINDS:
            raise Unsupported(f"symbols of type {kind}")
        self._symbol(name).kind = _KINDS[word]

    def _reserve(self, name: str, operands: list[str]) -> None:
        size_bytes, align_bytes = self._counts(name, operands[1:], [0, 1])
        if not 0 < align_bytes <= _MAX_ALIGN_BYTES or align_bytes & (align_bytes - 1):
            raise InputError(f"{align_bytes} is not an alignment that {name} can give")
        current = self.output.section
        zeros = self.output.sections.setdefault(".bss", elf.standard_section(".bss"))
        zeros.align(align_bytes)
        self.symbols.section = zeros
        symbol = self.symbols.define_label(symbol_name(operands[0]))
        self.symbols.section = current
        zeros.add_zeros(size_bytes)
        symbol.kind, symbol.size_bytes = elf.OBJECT, size_bytes
        if name == ".comm" and symbol not in self._declared_local:
            symbol.binding = symbol.binding or elf.GLOBAL


def _counted(name: str, operands: list[str], least: int, most: int) -> list[str]:
    if not least <= len(operands) <= max(least, most):
        raise InputError(f"{name} has too {'few' if len(operands) < least else 'many'} operands")
    return operands


def _float_bytes(text: str, layout: str) -> bytes:
    try:
        return struct.pack(layout, float.fromhex(text) if "0x" in text.lower() else float(text))
    except (ValueError, OverflowError):
        raise InputError(f"'{text}' is not a floating-point number that fits") from None


def _section(operands: list[str]) -> Section:
    """Flags add to those that a standard name implies."""
    name = operands[0]
    section = elf.standard_section(string_text(name) if name.startswith('"') else name)
    for index, operand in enumerate(operands[1:]):
        if index == 0 and operand.startswith('"'):
            for letter in operand:
                section.flags |= _SECTION_FLAGS.get(letter, 0)
        section.flags |= _SECTION_WORDS.get(operand, 0)
        if operand[1:] == "nobits":
            section.type = elf.NOBITS
        elif operand[1:] == "note" and section.flags & elf.ALLOC:
            raise Unsupported("notes written as data; use .amdgpu_metadata")
    return section
