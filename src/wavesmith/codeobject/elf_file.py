"""Give sections their addresses, and write them out as an ELF shared object.

Sections that are loaded with the same permissions share a segment. Each segment starts on a new
page of memory but follows the last one directly in the file. These are ld.lld's rules, so the
same sections get the same addresses from both.
"""

from __future__ import annotations

from struct import pack
from typing import Final

from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import Module, Section, align_up
from wavesmith.codeobject.symbol_tables import SYMBOL_BYTES, Strings, symbol_table
from wavesmith.errors import Unsupported

RELOCATION_BYTES: Final = 24
DYNAMIC_ENTRY_BYTES: Final = 16

_PAGE_BYTES: Final = 0x1000
_FILE_HEADER_BYTES: Final = 64
_PROGRAM_HEADER_BYTES: Final = 56
_SECTION_HEADER_BYTES: Final = 64
_SHARED_OBJECT: Final = 3

# Program headers.
_LOAD: Final = 1
_DYNAMIC: Final = 2
_NOTE: Final = 4
_HEADERS: Final = 6
_STACK: Final = 0x6474E551
_RELRO: Final = 0x6474E552
_RUN: Final = 1
_WRITE: Final = 2
_READ: Final = 4

# By section type: the size of an entry, and the table that the entries refer to.
_TABLES: Final = {
    elf.SYMTAB: (SYMBOL_BYTES, ".strtab"),
    elf.DYNSYM: (SYMBOL_BYTES, ".dynstr"),
    elf.RELA: (RELOCATION_BYTES, ".dynsym"),
    elf.HASH: (4, ".dynsym"),
    elf.GNU_HASH: (0, ".dynsym"),
    elf.DYNAMIC: (DYNAMIC_ENTRY_BYTES, ".dynstr"),
}


class ElfFile:
    """`segments` lists the loaded sections in order. The first segment also holds the headers."""

    def __init__(self, module: Module, segments: list[list[Section]]) -> None:
        self.module = module
        self.segments = [segment for segment in segments if segment]
        self.sections = [section for segment in self.segments for section in segment]
        if len(self.sections) > elf.MAX_SECTIONS:
            raise Unsupported(f"more loaded sections than the limit of {elf.MAX_SECTIONS}")
        self.indices = {section: index for index, section in enumerate(self.sections, 1)}
        self.offsets: dict[Section, int] = {}
        # Besides the segments: the headers themselves, dynamic, relro, stack, and any note.
        self.header_count = len(self.segments) + 4 + len(self._of_type(elf.NOTE))
        self._place()

    def _place(self) -> None:
        address = offset = _FILE_HEADER_BYTES + self.header_count * _PROGRAM_HEADER_BYTES
        shift = 0  # from a file offset to its address
        for segment in self.segments:
            if self.offsets:
                address = align_up(address, _PAGE_BYTES) + address % _PAGE_BYTES
                address = align_up(address, segment[0].align_bytes)
                shift = address - offset - (address - offset) % _segment_alignment(segment)
            for section in segment:
                section.address = align_up(address, section.align_bytes)
                address = section.address + section.size_bytes
                self.offsets[section] = section.address - shift
                if section.type != elf.NOBITS:
                    offset = address - shift
            offset = max(offset, self.offsets[segment[0]])
        if address > elf.MAX_IMAGE_BYTES:
            raise Unsupported(f"the image is larger than the limit of {elf.MAX_IMAGE_BYTES} bytes")

    def write(self) -> bytes:
        out = bytearray(_FILE_HEADER_BYTES) + self._program_headers()
        for section in self.sections:
            if section.type != elf.NOBITS:
                out += bytes(self.offsets[section] - len(out)) + section.data
        symbols = self.module.symbols
        local = [symbol for symbol in symbols if symbol.binding == elf.LOCAL]
        ordered = local + [symbol for symbol in symbols if symbol.binding != elf.LOCAL]
        strings = Strings([symbol.name for symbol in ordered])
        names = Strings([s.name for s in self.sections] + [".symtab", ".strtab", ".shstrtab"])
        sections = [
            *self.sections,
            self._append(out, ".symtab", elf.SYMTAB, symbol_table(ordered, strings, self.indices)),
            self._append(out, ".strtab", elf.STRTAB, bytes(strings.data)),
            self._append(out, ".shstrtab", elf.STRTAB, bytes(names.data)),
        ]
        out += bytes(-len(out) % 8)
        out[:_FILE_HEADER_BYTES] = self._file_header(len(out), len(sections) + 1)
        return bytes(out + self._section_headers(sections, names, len(local)))

    def _of_type(self, type: int) -> list[Section]:
        return [section for section in self.sections if section.type == type]

    def _append(self, out: bytearray, name: str, type: int, data: bytes) -> Section:
        """Add a section that is not loaded."""
        section = Section(name, 0, 8 if type == elf.SYMTAB else 1, type)
        section.data += data
        out += bytes(-len(out) % section.align_bytes)
        self.offsets[section] = len(out)
        out += data
        return section

    def _file_header(self, section_headers_at: int, section_count: int) -> bytes:
        abi_version = self.module.version - elf.ABI_VERSION_BIAS
        identity = elf.MAGIC + bytes([2, 1, 1, elf.OSABI_HSA, abi_version])
        return b"".join(
            [
                pack("<16sHHI", identity, _SHARED_OBJECT, elf.MACHINE_AMDGPU, 1),
                pack("<QQQ", 0, _FILE_HEADER_BYTES, section_headers_at),
                pack("<IH", self.module.target.elf_flags, _FILE_HEADER_BYTES),
                pack("<HH", _PROGRAM_HEADER_BYTES, self.header_count),
                pack("<HHH", _SECTION_HEADER_BYTES, section_count, section_count - 1),
            ]
        )

    def _program_headers(self) -> bytes:
        size = self.header_count * _PROGRAM_HEADER_BYTES
        start = _FILE_HEADER_BYTES
        headers = [_program_header(_HEADERS, _READ, start, start, size, size, 8)]
        dynamic = self._of_type(elf.DYNAMIC)
        for segment in self.segments:
            flags = segment[0].flags
            access = _READ | (_WRITE if flags & elf.WRITE else 0)
            access |= _RUN if flags & elf.EXECUTE else 0
            headers.append(self._cover(_LOAD, access, segment, _segment_alignment(segment)))
        headers.append(self._cover(_DYNAMIC, _READ | _WRITE, dynamic, 8))
        headers += [self._cover(_RELRO, _READ, s, 1) for s in self.segments if dynamic[0] in s]
        headers.append(_program_header(_STACK, _READ | _WRITE, 0, 0, 0, 0, 0))
        headers += [self._cover(_NOTE, _READ, [note], 4) for note in self._of_type(elf.NOTE)]
        return b"".join(headers)

    def _cover(self, type: int, access: int, sections: list[Section], align_bytes: int) -> bytes:
        """The program header that spans these sections."""
        from_start = sections is self.segments[0]
        address = 0 if from_start else sections[0].address
        offset = 0 if from_start else self.offsets[sections[0]]
        stored = [s.address + s.size_bytes for s in sections if s.type != elf.NOBITS]
        file_bytes = stored[-1] - address if stored else 0
        memory_bytes = sections[-1].address + sections[-1].size_bytes - address
        return _program_header(type, access, offset, address, file_bytes, memory_bytes, align_bytes)

    def _section_headers(self, sections: list[Section], names: Strings, locals: int) -> bytes:
        tables = {s.name: index for index, s in enumerate(sections, 1) if s.type != elf.PROGBITS}
        first_global = {elf.SYMTAB: locals + 1, elf.DYNSYM: 1}
        headers = [bytes(_SECTION_HEADER_BYTES)]
        for section in sections:
            entry_bytes, table = _TABLES.get(section.type, (0, ""))
            headers += [
                pack("<IIQ", names.offsets[section.name], section.type, section.flags),
                pack("<QQQ", section.address, self.offsets[section], section.size_bytes),
                pack("<II", tables.get(table, 0), first_global.get(section.type, 0)),
                pack("<QQ", section.align_bytes, entry_bytes),
            ]
        return b"".join(headers)


def _segment_alignment(segment: list[Section]) -> int:
    return max([_PAGE_BYTES] + [section.align_bytes for section in segment])


def _program_header(
    type: int, access: int, offset: int, address: int, stored: int, loaded: int, align_bytes: int
) -> bytes:
    return pack("<II6Q", type, access, offset, address, address, stored, loaded, align_bytes)
