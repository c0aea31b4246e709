"""Link one module into the shared object that the HSA runtime loads.

Sections such as `.rodata.cst16` join their parent, pc-relative fields are filled in, and absolute
addresses are left to the loader as dynamic relocations.

Requires: every relocation lies inside its section. The module's sections get their addresses.
Ensures:  the addresses are those that `ld.lld -shared` gives, where it merges no constants.
"""

from __future__ import annotations

from struct import pack
from typing import Final

from wavesmith.codeobject import elf, symbol_tables
from wavesmith.codeobject.elf import ElfSymbol, Module, Relocation, Section
from wavesmith.codeobject.elf_file import DYNAMIC_ENTRY_BYTES, RELOCATION_BYTES, ElfFile
from wavesmith.codeobject.message_pack import pack_metadata
from wavesmith.errors import InputError

_FIXED_AFTER_LOADING: Final = (".data.rel.ro", ".init_array", ".fini_array")

# Tags of the dynamic section.
_DT_HASH: Final = 4
_DT_STRTAB: Final = 5
_DT_SYMTAB: Final = 6
_DT_RELA: Final = 7
_DT_RELASZ: Final = 8
_DT_RELAENT: Final = 9
_DT_STRSZ: Final = 10
_DT_SYMENT: Final = 11
_DT_GNU_HASH: Final = 0x6FFFFEF5
_DT_RELACOUNT: Final = 0x6FFFFFF9


def link(module: Module, strict: bool = True) -> bytes:
    """Without `strict`, what cannot be resolved goes to the loader too, though none takes it.

    That lets us read one part of a larger program.
    """
    return _Linker(module, strict).link()


def loader_fault(relocation: Relocation) -> str:
    """Why neither the linker nor a loader can fill in this field, or "" if one can."""
    kind, symbol = relocation.kind, relocation.symbol
    if kind == elf.ABS64 or kind in elf.THROUGH_GOT:
        return ""
    if symbol and not symbol.section:
        return f"'{symbol.name}' is used but never defined"
    if kind in elf.PC_RELATIVE:
        return ""
    return "an address does not fit in 32 bits; use s_getpc_b64 with @rel32@lo and @rel32@hi"


class _Linker:
    def __init__(self, module: Module, strict: bool) -> None:
        self.module = module
        self.strict = strict
        self.got = Section(".got", elf.ALLOC | elf.WRITE, 8)
        self.got_slots: dict[ElfSymbol, ElfSymbol] = {}
        self.static: list[tuple[Section, Relocation]] = []
        self.relative: list[tuple[Section, Relocation]] = []  # the loader adds its base
        self.symbolic: list[tuple[Section, Relocation]] = []  # the loader looks up the symbol
        self.exported: list[ElfSymbol] = []
        self.dynsym = Section(".dynsym", elf.ALLOC, 8, elf.DYNSYM)
        self.gnu_hash = Section(".gnu.hash", elf.ALLOC, 8, elf.GNU_HASH)
        self.hash = Section(".hash", elf.ALLOC, 4, elf.HASH)
        self.dynstr = Section(".dynstr", elf.ALLOC, 1, elf.STRTAB)
        self.rela = Section(".rela.dyn", elf.ALLOC, 8, elf.RELA)
        self.dynamic = Section(".dynamic", elf.ALLOC | elf.WRITE, 8, elf.DYNAMIC)

    def link(self) -> bytes:
        sections, places = _merge_sections(self.module)
        for section in [*sections, self.got]:
            for relocation in section.relocations:
                self._classify(section, relocation)
        self.exported = symbol_tables.gnu_hash_order(self._exports())
        strings = symbol_tables.Strings([symbol.name for symbol in self.exported])
        self.dynstr.data = strings.data
        self.hash.data += symbol_tables.sysv_hash_table(self.exported)
        self.gnu_hash.data += symbol_tables.gnu_hash_table(self.exported)
        # These three hold addresses, so they get their size now and their contents later.
        self.dynsym.add_zeros(symbol_tables.SYMBOL_BYTES * (len(self.exported) + 1))
        self.rela.add_zeros(RELOCATION_BYTES * (len(self.relative) + len(self.symbolic)))
        self.dynamic.add_zeros(DYNAMIC_ENTRY_BYTES * len(self._dynamic_entries()))

        file = ElfFile(self.module, self._segments(sections))
        for section, (parent, start) in places.items():
            section.address = parent.address + start
            file.indices[section] = file.indices.get(parent, 0)
        for section, relocation in self.static:
            distance = _destination(relocation) - section.address - relocation.offset_bytes
            elf.store_field(section.data, relocation.offset_bytes, relocation.kind, distance)
        self.dynsym.data[:] = symbol_tables.symbol_table(self.exported, strings, file.indices)
        self.rela.data[:] = self._dynamic_relocations()
        self.dynamic.data[:] = b"".join([pack("<QQ", *e) for e in self._dynamic_entries()])
        return file.write()

    def _classify(self, section: Section, relocation: Relocation) -> None:
        """Decide who fills in the field: we, or the loader."""
        fault = loader_fault(relocation)
        if fault and self.strict:
            raise InputError(fault)
        symbol = relocation.symbol
        if relocation.kind in elf.THROUGH_GOT and symbol:
            relocation.symbol = self._got_slot(symbol)
        if relocation.kind in elf.PC_RELATIVE and not fault:
            self.static.append((section, relocation))
        elif fault or (symbol and symbol.is_replaceable()):
            self.symbolic.append((section, relocation))
        else:
            self.relative.append((section, relocation))

    def _got_slot(self, symbol: ElfSymbol) -> ElfSymbol:
        if symbol not in self.got_slots:
            self.got_slots[symbol] = ElfSymbol("", self.got, self.got.size_bytes)
            self.got.relocations.append(Relocation(self.got.size_bytes, elf.ABS64, symbol, 0))
            self.got.add_zeros(8)
        return self.got_slots[symbol]

    def _exports(self) -> list[ElfSymbol]:
        for symbol in self.module.symbols:
            if symbol.section and symbol.visibility in (elf.HIDDEN, elf.INTERNAL):
                symbol.binding = elf.LOCAL
        exported = {symbol: True for symbol in self.module.symbols if symbol.binding != elf.LOCAL}
        for _, relocation in self.symbolic:
            if relocation.symbol:
                relocation.symbol.binding = relocation.symbol.binding or elf.GLOBAL
                exported[relocation.symbol] = True
        return list(exported)

    def _segments(self, sections: list[Section]) -> list[list[Section]]:
        constants = [self.dynsym, self.gnu_hash, self.hash, self.dynstr]
        if self.module.metadata:
            constants.insert(0, _metadata_note(self.module.metadata))
        if self.rela.data:
            constants.append(self.rela)
        code: list[Section] = []
        writable_code: list[Section] = []
        fixed: list[Section] = []
        data: list[Section] = []
        zeros: list[Section] = []
        for section in sections:
            if section.flags & elf.EXECUTE:
                (writable_code if section.flags & elf.WRITE else code).append(section)
            elif not section.flags & elf.WRITE:
                constants.append(section)
            elif section.name in _FIXED_AFTER_LOADING:
                fixed.append(section)
            else:
                (zeros if section.type == elf.NOBITS else data).append(section)
        fixed += [self.dynamic, self.got] if self.got.data else [self.dynamic]
        return [constants, code, writable_code, fixed, data + zeros]

    def _dynamic_relocations(self) -> bytes:
        entries: list[bytes] = []
        for section, relocation in self.relative:
            address = section.address + relocation.offset_bytes
            entries.append(_relocation_entry(address, elf.RELATIVE64, 0, _destination(relocation)))
        indices = {symbol: index for index, symbol in enumerate(self.exported, 1)}
        for section, relocation in self.symbolic:
            address = section.address + relocation.offset_bytes
            index = indices[relocation.symbol] if relocation.symbol else 0
            entries.append(_relocation_entry(address, relocation.kind, index, relocation.addend))
        return b"".join(entries)

    def _dynamic_entries(self) -> list[tuple[int, int]]:
        entries: list[tuple[int, int]] = []
        if self.rela.data:
            entries.append((_DT_RELA, self.rela.address))
            entries.append((_DT_RELASZ, self.rela.size_bytes))
            entries.append((_DT_RELAENT, RELOCATION_BYTES))
        if self.relative:
            entries.append((_DT_RELACOUNT, len(self.relative)))
        return [
            *entries,
            (_DT_SYMTAB, self.dynsym.address),
            (_DT_SYMENT, symbol_tables.SYMBOL_BYTES),
            (_DT_STRTAB, self.dynstr.address),
            (_DT_STRSZ, self.dynstr.size_bytes),
            (_DT_GNU_HASH, self.gnu_hash.address),
            (_DT_HASH, self.hash.address),
            (0, 0),
        ]


def _merge_sections(module: Module) -> tuple[list[Section], dict[Section, tuple[Section, int]]]:
    """The parents that are not empty, and where in them each section went."""
    merged: dict[tuple[str, int, int], Section] = {}
    places: dict[Section, tuple[Section, int]] = {}
    for section in module.sections:
        name = elf.parent_section(section.name)
        if section.type == elf.NOBITS and section.flags != elf.ALLOC | elf.WRITE:
            raise InputError(f"{section.name} has no contents, so it must be writable data")
        key = (name, section.flags, section.type)
        parent = merged.setdefault(key, Section(name, section.flags, 1, section.type))
        parent.align(section.align_bytes)
        places[section] = (parent, parent.size_bytes)
        for relocation in section.relocations:
            relocation.offset_bytes += parent.size_bytes
        parent.relocations += section.relocations
        parent.data += section.data
        parent.add_zeros(section.zero_bytes)
    occupied = {places[symbol.section][0] for symbol in module.symbols if symbol.section}
    return [parent for parent in merged.values() if parent.size_bytes or parent in occupied], places


def _destination(relocation: Relocation) -> int:
    return relocation.addend + (relocation.symbol.address if relocation.symbol else 0)


def _relocation_entry(address: int, kind: int, symbol_index: int, addend: int) -> bytes:
    return pack("<QIIQ", address, kind, symbol_index, addend % (1 << 64))


def _metadata_note(metadata: dict[str, object]) -> Section:
    body = pack_metadata(metadata)
    note = Section(".note", elf.ALLOC, 4, elf.NOTE)
    note.data += pack("<III", len(elf.NOTE_OWNER), len(body), elf.NOTE_METADATA) + elf.NOTE_OWNER
    note.align(4)
    note.data += body
    note.align(4)
    return note
