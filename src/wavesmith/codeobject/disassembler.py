"""Print a code object as assembly.

Ensures: our assembler, or llvm-mc with ld.lld, makes the same code, data, descriptors and
         metadata of it. Branches, calls and addresses of data are labels, so the text can be
         edited. What has no exact spelling is printed as numbers. Debug information is dropped.
"""

from __future__ import annotations

from wavesmith.codeobject import descriptor, elf, syntax
from wavesmith.codeobject.descriptor import DESCRIPTOR_BYTES, DESCRIPTOR_SUFFIX, ENTRY_OFFSET_AT
from wavesmith.codeobject.elf import ElfSymbol, Module, Section
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.listing import Listing
from wavesmith.codeobject.names import Names
from wavesmith.codeobject.routines import Routine
from wavesmith.codeobject.syntax import symbol_text
from wavesmith.errors import InputError

_OLDEST_VERSION = 4  # that assemblers still write; version 3 has the same descriptors


def disassemble(
    module: Module, kernels: dict[str, KernelInfo], routines: dict[str, Routine]
) -> str:
    return _Disassembler(module, kernels, list(routines.values())).text()


class _Disassembler:
    def __init__(
        self, module: Module, kernels: dict[str, KernelInfo], routines: list[Routine]
    ) -> None:
        self.module = module
        self.target = module.target
        self.names = Names(module)
        self.listings = {
            section: Listing(
                section, [r for r in routines if r.section is section], self.names, self.target
            )
            for section in self.names.sections
            if section.flags & elf.EXECUTE
        }
        # Directives that stand for some bytes, by address: how many bytes, and the lines.
        self.fields: dict[int, tuple[int, list[str]]] = {}
        self.implied: dict[str, ElfSymbol] = {}  # descriptors that `.amdhsa_kernel` defines
        self.aligned: set[int] = set()  # addresses where hardware may start a kernel
        symbols = {name: symbol for symbol, name in self.names.spelled.items()}
        for kernel in kernels.values():
            self._add_kernel(kernel, symbols)
        for section in self.names.sections:
            listing = self.listings.get(section)
            for relocation in listing.data_relocations if listing else section.relocations:
                size_bytes = elf.field_bytes(relocation.kind)
                line = f"\t.{size_bytes}byte {self.names.relocated(relocation)}"
                self.fields[section.address + relocation.offset_bytes] = (size_bytes, [line])

    def text(self) -> str:
        lines = syntax.header_lines(self.target, max(self.module.version, _OLDEST_VERSION))
        for symbol in self.module.symbols:
            if symbol.section is None:
                lines += syntax.declaration_lines(symbol)
        # Code comes first, because a descriptor takes its binding from its kernel's symbol.
        for section in sorted(self.names.sections, key=lambda s: s not in self.listings):
            lines += self._section_lines(section)
        if self.module.metadata:
            lines += ["", *syntax.metadata_lines(self.module.metadata)]
        return "\n".join([*lines, ""])

    def _add_kernel(self, kernel: KernelInfo, symbols: dict[str, ElfSymbol]) -> None:
        self.aligned.add(kernel.entry_address)
        if kernel.descriptor.get("user_sgpr_kernarg_preload_length"):
            self.aligned.add(kernel.entry_address + self.target.kernarg_preload_skip_bytes)
        entry = symbols.get(kernel.name)
        if entry and entry.address == kernel.entry_address and _has_directives(kernel):
            lines = syntax.descriptor_lines(kernel.name, kernel.descriptor)
            self.fields[kernel.descriptor_address] = (DESCRIPTOR_BYTES, lines)
            self.implied[kernel.name] = symbols[kernel.name + DESCRIPTOR_SUFFIX]
        else:
            name, _, addend = self.names.reach(kernel.entry_address)
            line = "\t.quad " + syntax.reference_text(name, "rel64", addend + ENTRY_OFFSET_AT)
            self.fields[kernel.descriptor_address + ENTRY_OFFSET_AT] = (8, [line])

    def _section_lines(self, section: Section) -> list[str]:
        lines = ["", syntax.section_line(section), syntax.align_line(section.align_bytes)]
        symbols, labels = self.names.symbols[section], self.names.labels[section]
        sizes = self._size_lines(section)
        places = {address - section.address for address in (*self.fields, *self.aligned)}
        marks = {0, section.size_bytes, *symbols, *labels, *sizes}
        marks |= {offset for offset in places if 0 <= offset < section.size_bytes}
        done = 0
        for offset in sorted(marks):
            if offset > done:
                lines += self._span_lines(section, done, offset)
            # A mark inside a descriptor or a pointer is given by its distance from the end.
            back = max(done - offset, 0)
            if offset in labels:
                lines.append(_label_line(labels[offset], back))
            lines += sizes.get(offset, [])
            if section.address + offset in self.aligned and not back:
                lines += self._alignment_lines(section.address + offset)
            for symbol in symbols.get(offset, []):
                lines += self._symbol_lines(symbol, back)
            done = max(done, offset)
            if section.address + offset in self.fields and not back and offset < section.size_bytes:
                size_bytes, field = self.fields[section.address + offset]
                lines += field
                done += size_bytes
        return lines

    def _size_lines(self, section: Section) -> dict[int, list[str]]:
        """`.size` directives, by where they go. A function's follows its code when that grows."""
        sizes: dict[int, list[str]] = {}
        for symbols in self.names.symbols[section].values():
            for symbol in symbols:
                if not symbol.size_bytes or self._is_implied(symbol):
                    continue
                name = symbol_text(self.names.spelled[symbol])
                end = min(symbol.offset_bytes + symbol.size_bytes, section.size_bytes)
                exact = section in self.listings and end - symbol.offset_bytes == symbol.size_bytes
                size = f".-{name}" if exact else str(symbol.size_bytes)
                sizes.setdefault(end, []).append(f"\t.size {name}, {size}")
        return sizes

    def _is_implied(self, symbol: ElfSymbol) -> bool:
        return self.implied.get(symbol.name.removesuffix(DESCRIPTOR_SUFFIX)) is symbol

    def _symbol_lines(self, symbol: ElfSymbol, back: int) -> list[str]:
        if self._is_implied(symbol):
            return []
        name = self.names.spelled[symbol]
        declared = ElfSymbol(name)
        declared.kind, declared.binding = symbol.kind, symbol.binding
        # A descriptor copies its kernel's visibility, and then makes the kernel protected.
        declared.visibility = self.implied.get(name, symbol).visibility
        return [*syntax.declaration_lines(declared), _label_line(name, back)]

    def _alignment_lines(self, address: int) -> list[str]:
        align_bytes = self.target.kernel_align_bytes
        section = self.module.section_at(address)
        kept = section is not None and section.align_bytes >= align_bytes
        return [syntax.align_line(align_bytes)] if kept and address % align_bytes == 0 else []

    def _span_lines(self, section: Section, start: int, end: int) -> list[str]:
        if section.type == elf.NOBITS:
            return [f"\t.zero {end - start}"]
        listing, target = self.listings.get(section), self.target
        if listing is None:
            return syntax.data_lines(bytes(section.data[start:end]))
        address = section.address + end
        named = end in self.names.labels[section]
        if address in self.aligned and self._alignment_lines(address) and not named:
            return listing.lines(
                start, listing.padding_start(start, end, elf.S_NOP, target.kernel_align_bytes - 4)
            )
        if end == section.size_bytes and end % target.end_align_bytes == 0:
            most_bytes = target.end_padding_bytes + target.end_align_bytes - 4
            padding = listing.padding_start(start, end, target.end_padding_word, most_bytes)
            if end - padding >= target.end_padding_bytes:
                return listing.lines(start, padding) + syntax.padding_lines(target)
        return listing.lines(start, end)


def _label_line(name: str, back: int) -> str:
    return f"{symbol_text(name)} = .-{back}" if back else f"{symbol_text(name)}:"


def _has_directives(kernel: KernelInfo) -> bool:
    """Whether an `.amdhsa_kernel` block can give exactly this descriptor."""
    raw = bytearray(kernel.descriptor_bytes)
    elf.store_field(raw, ENTRY_OFFSET_AT, elf.REL64, 0)
    try:
        return descriptor.pack_descriptor(kernel.descriptor, kernel.target) == raw
    except InputError:
        return False
