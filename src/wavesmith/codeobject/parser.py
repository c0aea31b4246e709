"""Parse anyone's code object, of version 3 to 6 and linked or not, into a `Module`."""

from __future__ import annotations

import io
import struct
from typing import Any

import msgpack
from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.elffile import ELFFile

from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol, Module, Relocation, Section
from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target, find_target, target_from_elf_flags

# What pyelftools raises on a damaged file.
ELF_FAULTS = (ELFError, ConstructError, ValueError, OverflowError, struct.error)

_PROGRAM_TYPES = {"SHT_PROGBITS": elf.PROGBITS, "SHT_NOBITS": elf.NOBITS}
_PROGRAM_TYPES |= {"SHT_INIT_ARRAY": elf.PROGBITS, "SHT_FINI_ARRAY": elf.PROGBITS}
_RELOCATIONS = {*elf.RELOCATION_KINDS.values(), elf.ABS32, elf.RELATIVE64, elf.REL16}
_MAX_METADATA_DEPTH = 32
_VERSION_3_XNACK = 0x100
_VERSION_3_SRAMECC = 0x200


def parse_module(data: bytes) -> Module:
    if not data.startswith(elf.MAGIC):
        raise InputError("not a code object: the file does not start as ELF does")
    try:
        return _Parser(data).parse()
    except ELF_FAULTS as error:
        raise InputError(f"the code object is damaged: {error}") from None


class SectionTable:
    """The sections of any 64-bit ELF file. Raises ELF_FAULTS."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.file = ELFFile(io.BytesIO(data))
        start, count = self.file["e_shoff"], self.file.num_sections()
        layout = self.file.structs.Elf_Shdr
        size = layout.sizeof()
        table = self.slice(start, count * size)
        self.headers: list[Any] = [
            layout.parse(table[at : at + size]) for at in range(0, len(table), size)
        ]
        self.names = self.contents(self.header(self.file.get_shstrndx())) if count else b""

    def slice(self, start: int, size: int) -> bytes:
        if start + size > len(self.data):
            raise ValueError("it is cut short")
        return self.data[start : start + size]

    def header(self, index: int) -> Any:
        if index >= len(self.headers):
            raise ValueError(f"there is no section {index}")
        return self.headers[index]

    def contents(self, header: Any) -> bytes:
        return self.slice(header.sh_offset, header.sh_size)

    def name(self, header: Any) -> str:
        return _string_at(self.names, header.sh_name)


class _Parser:
    def __init__(self, data: bytes) -> None:
        self.table = SectionTable(data)
        self.module = _empty_module(self.table.file, data)
        self.sections: dict[int, Section] = {}
        self.symbol_tables: dict[int, list[ElfSymbol | None]] = {}

    def parse(self) -> Module:
        headers = self.table.headers
        if not headers:
            raise Unsupported("the code object has no section headers")
        read = [header for header in headers if header.sh_type not in ("SHT_NOBITS", "SHT_NULL")]
        if sum(header.sh_size for header in read) > len(self.table.data):
            raise ValueError("its sections are larger than the file")
        for index, header in enumerate(headers):
            if header.sh_flags & elf.ALLOC and header.sh_type in _PROGRAM_TYPES:
                if self.table.name(header) != ".relro_padding":  # only fills up a page
                    self.sections[index] = self._read_section(header)
            elif header.sh_type == "SHT_NOTE":
                self._read_notes(self.table.contents(header))
        self.module.sections = list(self.sections.values())
        if self.module.linked and len(self.sections) > elf.MAX_SECTIONS:
            raise Unsupported(f"more loaded sections than the limit of {elf.MAX_SECTIONS}")
        for index, header in enumerate(headers):
            if header.sh_type in ("SHT_SYMTAB", "SHT_DYNSYM"):
                self.symbol_tables[index] = self._read_symbols(header)
        for header in headers:
            if header.sh_type in ("SHT_RELA", "SHT_REL"):
                self._read_relocations(header)
        self._list_symbols()
        return self.module

    def _read_section(self, header: Any) -> Section:
        name = self.table.name(header)
        align_bytes = header.sh_addralign or 1
        if max(header.sh_addr + header.sh_size, align_bytes) > elf.MAX_IMAGE_BYTES:
            raise Unsupported(f"{name} ends beyond the limit of {elf.MAX_IMAGE_BYTES} bytes")
        if align_bytes & (align_bytes - 1):
            raise ValueError(f"the alignment of {name} is not a power of two")
        flags = header.sh_flags & (elf.ALLOC | elf.WRITE | elf.EXECUTE)
        section = Section(name, flags, align_bytes, _PROGRAM_TYPES[header.sh_type])
        section.address = header.sh_addr if self.module.linked else 0
        if section.type == elf.NOBITS:
            section.add_zeros(header.sh_size)
        else:
            section.data += self.table.contents(header)
        return section

    def _read_notes(self, data: bytes) -> None:
        at = 0
        while at + 12 <= len(data):
            owner_bytes, body_bytes, kind = struct.unpack_from("<III", data, at)
            body_at = at + 12 + elf.align_up(owner_bytes, 4)
            if kind == elf.NOTE_METADATA and data.startswith(elf.NOTE_OWNER, at + 12):
                metadata = _unpack_metadata(data[body_at : body_at + body_bytes])
                elf.merge_metadata(self.module.metadata, metadata)
            at = body_at + elf.align_up(body_bytes, 4)

    def _read_symbols(self, header: Any) -> list[ElfSymbol | None]:
        """None stands for a symbol that names no part of the program, such as a constant."""
        strings = self.table.contents(self.table.header(header.sh_link))
        symbols: list[ElfSymbol | None] = []
        name_budget = 16 * len(self.table.data)  # names may overlap, but not without end
        # pyelftools takes 50 times longer over a symbol, and libraries have thousands.
        for entry in struct.iter_unpack("<IBBHQQ", self.table.contents(header)):
            name_at, info, other, index, value, size_bytes = entry
            section = self.sections.get(index)
            name = _string_at(strings, name_at)
            name_budget -= len(name)
            if name_budget < 0:
                raise ValueError("its symbol names are larger than the file")
            if section is None and (index or not name):
                symbols.append(None)
                continue
            symbol = ElfSymbol(name, section, value - section.address if section else 0)
            if section and not 0 <= symbol.offset_bytes <= section.size_bytes:
                symbols.append(None)
                continue
            symbol.size_bytes = size_bytes
            symbol.kind, symbol.binding, symbol.visibility = info & 15, info >> 4, other & 3
            symbols.append(symbol)
        return symbols

    def _read_relocations(self, header: Any) -> None:
        linked = self.module.linked
        if not (header.sh_flags & elf.ALLOC if linked else header.sh_info in self.sections):
            return
        explicit = header.sh_type == "SHT_RELA"
        symbols = self.symbol_tables.get(header.sh_link, [])
        layout = "<QIIq" if explicit else "<QII"
        for at, kind, index, *addend in struct.iter_unpack(layout, self.table.contents(header)):
            if kind == 0:
                continue
            if kind not in _RELOCATIONS:
                raise Unsupported(f"unknown relocation type {kind}")
            section = self.module.section_at(at) if linked else self.sections[header.sh_info]
            end = at - (section.address if section else 0) + elf.field_bytes(kind)
            if section is None or end > len(section.data):
                raise ValueError(f"the relocation at {at:#x} is outside its section")
            start = at - section.address
            addend = addend or [int.from_bytes(section.data[start:end], "little", signed=True)]
            symbol = symbols[index] if index < len(symbols) else None
            if index and symbol is None:
                raise Unsupported(f"the relocation at {at:#x} refers to nothing that is loaded")
            section.relocations.append(Relocation(start, kind, symbol, addend[0]))

    def _list_symbols(self) -> None:
        """A linked object has most symbols twice, in its static and its dynamic table."""
        unique: dict[tuple[str, Section | None, int], ElfSymbol] = {}
        for symbols in self.symbol_tables.values():
            for symbol in symbols:
                if symbol and symbol.name and symbol.kind != elf.SECTION:
                    unique.setdefault((symbol.name, symbol.section, symbol.offset_bytes), symbol)
        self.module.symbols = list(unique.values())


def _empty_module(file: ELFFile, data: bytes) -> Module:
    if file["e_machine"] != "EM_AMDGPU" or file.elfclass != 64 or not file.little_endian:
        raise InputError("not a code object: this ELF file is for another kind of processor")
    os_abi, abi_version = data[7:9]
    if os_abi != elf.OSABI_HSA:
        raise Unsupported("the code object is not for the HSA runtime (amdhsa)")
    version = abi_version + elf.ABI_VERSION_BIAS
    if not 3 <= version <= 6:
        raise Unsupported(f"code object version {version}; versions 3 to 6 can be read")
    if file["e_type"] not in ("ET_DYN", "ET_REL"):
        raise InputError("the code object is neither a shared nor a relocatable object")
    flags = file["e_flags"]
    target = _version_3_target(flags) if version == 3 else target_from_elf_flags(flags)
    module = Module(target, version)
    module.linked = file["e_type"] == "ET_DYN"
    return module


def _version_3_target(flags: int) -> Target:
    """Version 3 has one bit for each setting, and no way to say "any"."""
    target = target_from_elf_flags(flags & 0xFF)
    id = target.name
    for feature, bit in (("sramecc", _VERSION_3_SRAMECC), ("xnack", _VERSION_3_XNACK)):
        if target.has(feature):
            id += f":{feature}{'+' if flags & bit else '-'}"
    return find_target(id)


def _string_at(table: bytes, start: int) -> str:
    end = table.find(b"\0", start)
    if end < 0:
        raise ValueError("a name lies outside its string table")
    return table[start:end].decode("utf-8", "surrogateescape")


def _unpack_metadata(packed: bytes) -> dict[str, object]:
    try:
        metadata = msgpack.unpackb(packed, unicode_errors="surrogateescape")
    except (ValueError, TypeError, msgpack.UnpackException):
        metadata = None
    if not isinstance(metadata, dict) or not _is_plain(metadata, _MAX_METADATA_DEPTH):
        raise ValueError("its metadata is not a MessagePack map")
    return metadata


def _is_plain(value: object, depth: int) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) for key in value) and _is_plain([*value.values()], depth)
    if isinstance(value, list):
        return depth > 0 and all(_is_plain(item, depth - 1) for item in value)
    return value is None or isinstance(value, str | int | float)
