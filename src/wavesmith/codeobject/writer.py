"""Lay out and encode a finished program, and link it.

Requires: physical registers; waits and hazards in place; branches within reach.
Ensures:  the image is the one that llvm-mc and ld.lld make of `print_program`'s text. The
          descriptors are the first thing in `.rodata`, where some loaders look for them.
Checker:  codeobject.validate
"""

from __future__ import annotations

from wavesmith.codeobject import elf
from wavesmith.codeobject.branches import FAR_HI, FAR_LO
from wavesmith.codeobject.descriptor import (
    DESCRIPTOR_BYTES,
    DESCRIPTOR_SUFFIX,
    pack_descriptor,
    place_descriptor,
)
from wavesmith.codeobject.elf import ElfSymbol, Module, Relocation, Section
from wavesmith.codeobject.linker import link
from wavesmith.codeobject.program import Kernel, Program, References, Variable
from wavesmith.errors import BranchTooFar, InputError, InternalError, Unsupported
from wavesmith.ir.core import Block, Label
from wavesmith.ir.operands import Symbol
from wavesmith.isa.encode import encode
from wavesmith.isa.target import Target


def write_object(program: Program) -> bytes:
    if program.version not in (5, 6):
        raise Unsupported(f"code object version {program.version}; versions 5 and 6 can be written")
    writer = _Writer(program)
    for kernel in program.kernels:
        writer.add_kernel(kernel)
    writer.pad_code()
    for variable in program.variables:
        writer.add_variable(variable)
    data = link(writer.finish())
    program.text_address = writer.text.address
    return data


class _Writer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.target = program.target
        self.sections = {name: elf.standard_section(name) for name in elf.STANDARD_SECTIONS}
        self.text = self.sections[".text"]
        self.symbols: dict[str, ElfSymbol] = {}

    def add_kernel(self, kernel: Kernel) -> None:
        name = kernel.code.name
        entry = self._define(name, self.text, self.target.kernel_align_bytes)
        entry.kind, entry.binding, entry.visibility = elf.FUNC, elf.GLOBAL, elf.PROTECTED
        self._add_code(kernel)
        entry.size_bytes = self.text.size_bytes - entry.offset_bytes
        rodata = self.sections[".rodata"]
        symbol = self._define(name + DESCRIPTOR_SUFFIX, rodata, DESCRIPTOR_BYTES)
        rodata.data += pack_descriptor(kernel.directives, self.target)
        rodata.relocations.append(place_descriptor(symbol, entry))

    def pad_code(self) -> None:
        word = self.target.end_padding_word
        self.text.align(self.target.end_align_bytes, word)
        self.text.data += word.to_bytes(4, "little") * (self.target.end_padding_bytes // 4)

    def add_variable(self, variable: Variable) -> None:
        section = self.sections[variable.section_name()]
        symbol = self._define(variable.name, section, max(variable.align_bytes, 1))
        symbol.kind, symbol.size_bytes = elf.OBJECT, len(variable.data)
        if variable.exported:
            symbol.binding, symbol.visibility = elf.GLOBAL, elf.PROTECTED
        if section.type == elf.NOBITS:
            section.add_zeros(len(variable.data))
        else:
            section.data += variable.data
        for offset_bytes, name, addend in variable.pointers:
            at = symbol.offset_bytes + offset_bytes
            elf.store_field(section.data, at, elf.ABS64, 0)
            section.relocations.append(Relocation(at, elf.ABS64, self._symbol(name), addend))

    def finish(self) -> Module:
        module = Module(self.target, self.program.version)
        module.sections = list(self.sections.values())
        module.symbols = list(self.symbols.values())
        module.metadata = self.program.metadata()
        return module

    def _symbol(self, name: str) -> ElfSymbol:
        if name not in self.symbols:
            if not name or "\0" in name:
                raise Unsupported(f"a code object cannot hold the name {name!r}")
            self.symbols[name] = ElfSymbol(name)
            self.symbols[name].binding = elf.GLOBAL  # for as long as it is undefined
        return self.symbols[name]

    def _define(self, name: str, section: Section, align_bytes: int) -> ElfSymbol:
        symbol = self._symbol(name)
        if symbol.section:
            raise InputError(f"two things in the code object are called '{name}'")
        section.align(align_bytes, elf.S_NOP if section is self.text else 0)
        symbol.section, symbol.offset_bytes = section, section.size_bytes
        symbol.binding = elf.LOCAL
        return symbol

    def _add_code(self, kernel: Kernel) -> None:
        start = self.text.size_bytes
        code, references = kernel.encoded or encode_kernel(kernel, self.target, start)
        self.text.data += code
        for at, kind, name, addend in references:
            self.text.relocations.append(Relocation(start + at, kind, self._symbol(name), addend))


def encode_kernel(kernel: Kernel, target: Target, start: int) -> tuple[bytes, References]:
    """Its code, which is the same wherever it goes. `start` is only for each `offset_bytes`."""
    pieces: list[bytes] = []
    references: References = []
    starts: dict[Block, int] = {}
    fields: list[tuple[int, int, Block, int]] = []  # where, in what form, to what, from where
    offset = 0
    for block in kernel.code.blocks:
        if block is kernel.preloaded_entry:
            pieces.append(_nops_to_preloaded_entry(offset, target))
            offset += len(pieces[-1])
        pc = starts[block] = offset
        for inst in block.insts:
            inst.offset_bytes = start + offset
            code = encode(inst, target)
            pieces.append(code)
            offset += len(code)
            for src in inst.srcs:
                if isinstance(src, Label):
                    fields.append((offset - 4, elf.REL16, src.block, offset - 4))
                elif isinstance(src, Symbol):
                    if src.kind == FAR_LO or src.kind == FAR_HI:
                        kind = elf.REL32_LO if src.kind == FAR_LO else elf.REL32_HI
                        fields.append((offset - 4, kind, block.succs[0], pc))
                    else:
                        kind = elf.RELOCATION_KINDS[src.kind]
                        references.append((offset - 4, kind, src.name, src.addend))
            if not inst.srcs and inst.op.base == "s_getpc_b64":
                pc = offset
    data = bytearray(b"".join(pieces))
    for at, kind, goal, origin in fields:
        distance = starts[goal] - origin
        if not elf.fits_field(kind, distance):
            raise BranchTooFar(f"in {kernel.code.name}, a branch cannot reach {goal.name}")
        elf.store_field(data, at, kind, distance)
    return bytes(data), references


def _nops_to_preloaded_entry(offset_bytes: int, target: Target) -> bytes:
    if not 0 < offset_bytes <= target.kernarg_preload_skip_bytes:
        raise InternalError("the code that loads preloaded arguments must take 4 to 256 bytes")
    count = (target.kernarg_preload_skip_bytes - offset_bytes) // 4
    return elf.S_NOP.to_bytes(4, "little") * count
