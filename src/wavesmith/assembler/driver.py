"""Assemble a file in one pass, then fill in the fields that waited for later names.

An instruction's size never depends on a label, so every label is placed as it is read.

Ensures: the author's instructions are encoded as written; nothing is added, moved or relaxed.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.assembly import Assembly
from wavesmith.assembler.directives import Directives
from wavesmith.assembler.expander import Expander
from wavesmith.assembler.instructions import Instructions
from wavesmith.assembler.kernels import Kernels
from wavesmith.assembler.lines import SourceLines
from wavesmith.assembler.output import Field, Output
from wavesmith.assembler.source import (
    HEAD,
    Statement,
    split_lines,
    split_operands,
    string_text,
)
from wavesmith.assembler.symbols import symbol_name
from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol, Module
from wavesmith.codeobject.linker import link, loader_fault
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, InputError, NeedsAllocation, Unsupported

_WAVE64: Final = re.compile(r"^[ \t]*\.amdhsa_wavefront_size32[ \t]+0\b", re.MULTILINE)
VIRTUAL_DIRECTIVES: Final = (".vreg", ".sreg", ".areg", ".mreg", ".undef", ".allocate")
_IGNORED: Final = (".ident", ".line", ".loc_label", ".addrsig", ".addrsig_sym")


def assemble(
    text: str,
    target: str = "",
    file: str = "",
    include_dirs: list[str] | None = None,
    defines: dict[str, int] | None = None,
    wave_size: int = 0,
) -> Assembly:
    """Without a `target` the text must name one. `file` is for messages and for `.include`.

    `defines` are set before the first line, as by llvm-mc's --defsym. The wave size decides how
    lane masks are spelled; by default it is 64 if a descriptor says so, else the target's own.
    """
    assembler = Assembler(text, file, include_dirs or [], wave_size)
    assembler.read(target, defines or {})
    return assembler.finish()


class Assembler:
    """First `read`, then `finish`. A subclass may take over each kind of statement."""

    def __init__(self, text: str, file: str, include_dirs: list[str], wave_size: int) -> None:
        self.file = file
        self.output = Output()
        self.symbols = self.output.symbols
        self.expander = Expander(split_lines(text, file), self.symbols, include_dirs)
        self.directives = Directives(self.output)
        self.instructions = Instructions(self.output)
        wave_size = wave_size or (64 if _WAVE64.search(text) else 0)
        self.kernels = Kernels(self.output, self.expander, wave_size)
        self.source_lines = SourceLines()
        self.messages: list[str] = []

    def read(self, target: str, defines: dict[str, int]) -> None:
        if target:
            self.kernels.choose_target(target)
        for name, value in defines.items():
            self.symbols.set_number(name, value)
        expander = self.expander
        try:
            while (line := expander.next_line()) is not None:
                statement = Statement(line, expander.expansion)
                at = 0
                while at < len(line.text):
                    at = self._statement(line.text, at, statement)
        except Error as error:
            raise self.locate(error) from None
        self.symbols.complete = True

    def locate(self, error: Error) -> Error:
        """The error again, at the statement that we are working on, unless it has a line."""
        if error.line:
            return error
        line = self.expander.line
        message = Statement(line, self.expander.expansion).explain(error.message)
        return type(error)(message, line.number, line.file or self.file)

    def _statement(self, text: str, at: int, statement: Statement) -> int:
        """Handle a label, or else the rest of the line. Returns where to go on."""
        head = HEAD.match(text, at)
        assert head is not None
        word, mark, rest = head.group(1), head.group(2), text[head.end() :].rstrip()
        if word is None:
            if rest:
                raise InputError(f"expected an instruction, a directive or a label at '{rest}'")
        elif mark == ":":
            self.label(word)
            return head.end()
        elif mark == "=":
            self.symbols.set(symbol_name(word), rest)
        elif word in self.expander.macros:
            self.expander.use_macro(self.expander.macros[word], rest)
        elif word.startswith("."):
            self.directive(word.lower(), rest, statement)
        else:
            self.instruction(text[head.start(1) :], statement)
        return len(text)

    def label(self, word: str) -> ElfSymbol:
        if word.isdigit():
            return self.symbols.define_numbered_label(word)
        return self.symbols.define_label(symbol_name(word))

    def instruction(self, text: str, statement: Statement) -> None:
        self.instructions.add(text, self.kernels.target(), statement)

    def directive(self, name: str, rest: str, statement: Statement) -> None:
        if name in (".set", ".equ", ".equiv"):
            self._assign(name, split_operands(rest))
        elif name == ".loc":
            self.source_lines.add_loc(self.output.section, rest, statement.line.comment)
        elif name == ".file":
            self.source_lines.add_file(rest)
        elif name in _IGNORED or name.startswith(".cfi_"):
            pass
        elif name in (".err", ".error"):
            raise InputError(string_text(rest) if rest else f"{name} was reached")
        elif name in (".warning", ".print"):
            self.messages.append(string_text(rest) if rest else f"{name} was reached")
        elif name in VIRTUAL_DIRECTIVES:
            raise NeedsAllocation("this file has virtual registers; compile it first")
        elif name == ".incbin":
            path, *operands = split_operands(rest) or [""]
            self.directives.include_bytes(self.expander.find_file(path), operands, statement)
        elif not (
            self.directives.run(name, rest, statement)
            or self.expander.run_directive(name, rest)
            or self.kernels.run_directive(name, rest, statement)
        ):
            raise Unsupported(f"unknown directive or macro '{name}'")

    def _assign(self, directive: str, operands: list[str]) -> None:
        if len(operands) != 2:
            raise InputError(f"{directive} takes a name and a value, with a comma between")
        name = symbol_name(operands[0])
        if directive == ".equiv" and self.symbols.is_defined(name):
            raise InputError(f"'{name}' is already defined")
        self.symbols.set(name, operands[1])

    def finish(self) -> Assembly:
        try:
            return self._link()
        except Error as error:
            raise self.locate(error) from None

    def _link(self) -> Assembly:
        unresolved = self._fill(self.directives.fields + self.instructions.fields)
        for symbol, size, statement in self.directives.sizes:
            self.expander.return_to(statement)
            symbol.size_bytes = self.symbols.number(size) % (1 << 64)
        self.kernels.write_descriptors()
        self.expander.return_to(None)

        labels = self._labels()
        module = Module(self.kernels.target(), self.kernels.version)
        module.sections = [s for s in self.output.sections.values() if s.flags & elf.ALLOC]
        module.symbols = [label for label in labels if not label.name.startswith(".L")]
        module.metadata = self.kernels.metadata
        assembly = Assembly(CodeObject(link(module, strict=False), lines=self.source_lines.table))
        assembly.unresolved, assembly.labels = unresolved, labels
        assembly.messages = self.messages
        self._list_statements(assembly)
        return assembly

    def _fill(self, fields: list[tuple[Field, Statement]]) -> list[Error]:
        """Returns an error for each field that neither we nor a loader can fill in."""
        unresolved: list[Error] = []
        for field, statement in fields:
            self.expander.return_to(statement)
            relocation = self.output.fill(field)
            if relocation is not None and (fault := loader_fault(relocation)):
                unresolved.append(self.locate(InputError(fault)))
        return unresolved

    def _labels(self) -> list[ElfSymbol]:
        """The symbols in loaded sections. A name that is set to an address is one too."""
        labels: list[ElfSymbol] = []
        for name in list(self.symbols.names.values()):
            symbol = name.symbol
            if name.expression is not None and symbol.binding != elf.LOCAL:
                value = self.symbols.resolve(name.expression)
                if value.symbol is not None and value.origin is None:
                    symbol.section = value.symbol.section
                    symbol.offset_bytes = value.symbol.offset_bytes + value.addend
                    symbol.kind = symbol.kind or value.symbol.kind
                    symbol.size_bytes = symbol.size_bytes or value.symbol.size_bytes
            if symbol.section is not None and symbol.section.flags & elf.ALLOC:
                if not 0 <= symbol.offset_bytes <= symbol.section.size_bytes:
                    raise InputError(f"'{symbol.name}' lies outside {symbol.section.name}")
                labels.append(symbol)
        return labels

    def _list_statements(self, assembly: Assembly) -> None:
        for _, section in sorted([(s.address, s.name) for s in self.output.statements]):
            start = self.output.sections[section].address
            for offset_bytes, statement in self.output.statements[self.output.sections[section]]:
                assembly.addresses.append(start + offset_bytes)
                assembly.statements.append(statement)
                if statement.is_instruction:
                    assembly.instructions.append(start + offset_bytes)
