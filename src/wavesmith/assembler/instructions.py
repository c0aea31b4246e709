"""Encode instruction statements. Code repeats itself, so each text is parsed only once."""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.output import BRANCH, LITERAL, Field, Output
from wavesmith.assembler.source import Statement
from wavesmith.codeobject import elf
from wavesmith.errors import InputError
from wavesmith.ir.core import Inst
from wavesmith.ir.op import LABEL
from wavesmith.ir.operands import A0, V0, Symbol, Use
from wavesmith.isa.encode import encode
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.target import Target

# These grow to one past the highest register written so far, and the author may reset them.
_NEXT_FREE_VGPR: Final = ".amdgcn.next_free_vgpr"
_NEXT_FREE_SGPR: Final = ".amdgcn.next_free_sgpr"
_MOST_REMEMBERED: Final = 100_000
# Elsewhere, the sign stands for a remainder.
_VIRTUAL_REGISTER: Final = re.compile(r"(?:^\w++|[-,(|\[])\s*+(%[A-Za-z_]\w*+)")


class _Encoding:
    """What a text came to, while its names had these values."""

    def __init__(self, inst: Inst, target: Target, values: dict[str, int | None]) -> None:
        self.inst = inst
        self.values = values
        self.code = encode(inst, target)
        self.vgprs = self.sgprs = 0
        self.pending = ""  # an operand that mentions labels or later names
        self.role = LITERAL
        for dest in inst.defs:
            self._count(dest.reg, dest.size, target)
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Use) and inst.op.srcs[index].fixed < 0:
                self._count(src.reg, src.size, target)
            elif isinstance(src, Symbol):
                self.pending = src.name
                self.role = BRANCH if inst.op.srcs[index].accepts & LABEL else LITERAL

    def _count(self, reg: int, size: int, target: Target) -> None:
        if reg < target.sgprs:
            self.sgprs = max(self.sgprs, reg + size)
        elif V0 <= reg < A0:
            self.vgprs = max(self.vgprs, reg + size - V0)


class Instructions:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.symbols = output.symbols
        self.fields: list[tuple[Field, Statement]] = []
        self._known: dict[str, _Encoding] = {}
        self._values: dict[str, int | None] = {}
        self.symbols.set_number(_NEXT_FREE_VGPR, 0)
        self.symbols.set_number(_NEXT_FREE_SGPR, 0)

    def add(self, text: str, target: Target, statement: Statement) -> Inst:
        """The result is shared by all the statements with this text."""
        encoding = self._known.get(text)
        if encoding is None or not self._still_holds(encoding):
            encoding = self._parse(text, target)
        self._emit(encoding, statement)
        return encoding.inst

    def add_parsed(self, inst: Inst, target: Target, statement: Statement) -> None:
        self._emit(_Encoding(inst, target, {}), statement)

    def _emit(self, encoding: _Encoding, statement: Statement) -> None:
        section = self.output.section
        if not section.flags & elf.EXECUTE or not section.flags & elf.ALLOC:
            raise InputError(f"an instruction in {section.name}, which is not code; add .text")
        if len(section.data) % 4:
            raise InputError("an instruction must start on a dword boundary; add .p2align 2")
        if encoding.pending:
            at = len(section.data) + len(encoding.code) - 4
            size_bytes = 2 if encoding.role == BRANCH else 4
            value = self.symbols.capture(encoding.pending)
            self.fields.append((Field(section, at, size_bytes, encoding.role, value), statement))
        statement.is_instruction = True
        self.output.add(encoding.code, statement)
        self._raise_count(_NEXT_FREE_VGPR, encoding.vgprs)
        self._raise_count(_NEXT_FREE_SGPR, encoding.sgprs)

    def _still_holds(self, encoding: _Encoding) -> bool:
        for word, value in encoding.values.items():
            if self.symbols.number_of(word) != value:
                return False
        return True

    def _parse(self, text: str, target: Target) -> _Encoding:
        if len(self._known) == _MOST_REMEMBERED:
            self._known.clear()
        self._values = {}
        try:
            inst = parse_inst(text, target, self._look_up, functions=self.symbols.functions)
        except InputError:
            found = _VIRTUAL_REGISTER.search(text)
            if found is None:
                raise
            hint = "declare it with .vreg, .sreg, .areg or .mreg"
            raise InputError(f"{found.group(1)} is not declared; {hint}") from None
        encoding = self._known[text] = _Encoding(inst, target, self._values)
        return encoding

    def _look_up(self, word: str) -> int | None:
        value = self._values[word] = self.symbols.number_of(word)
        return value

    def _raise_count(self, name: str, count: int) -> None:
        if count > self.symbols.constants.get(name, count):
            self.symbols.set_number(name, count)
