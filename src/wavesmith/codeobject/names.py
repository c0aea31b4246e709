"""Names for the places in a code object that its disassembly refers to."""

from __future__ import annotations

from wavesmith.codeobject import elf, syntax
from wavesmith.codeobject.elf import ElfSymbol, Module, Relocation, Section

GOT = ".got"  # the linker makes it, so it is never printed
_KIND_NAMES = {kind: name for name, kind in elf.RELOCATION_KINDS.items() if kind != elf.ABS64}


class Names:
    def __init__(self, module: Module) -> None:
        self.sections = [section for section in module.sections if section.name != GOT]
        self.prefix = syntax.label_prefix([symbol.name for symbol in module.symbols])
        self.symbols: dict[Section, dict[int, list[ElfSymbol]]] = {s: {} for s in self.sections}
        self.labels: dict[Section, dict[int, str]] = {s: {} for s in self.sections}
        self.spelled: dict[ElfSymbol, str] = {}
        self.slots: dict[int, Relocation] = {}  # of the global offset table, by address
        for section in module.sections:
            if section.name == GOT:
                self.slots |= {section.address + r.offset_bytes: r for r in section.relocations}
        taken: set[str] = set()
        # Local symbols from different files may share a name. A global one keeps it.
        for symbol in sorted(module.symbols, key=lambda symbol: symbol.binding == elf.LOCAL):
            name = symbol.name
            while name in taken:
                name += f".{len(taken)}"
            taken.add(name)
            self.spelled[symbol] = name
            if symbol.section in self.symbols:
                self.symbols[symbol.section].setdefault(symbol.offset_bytes, []).append(symbol)

    def label(self, section: Section, offset_bytes: int) -> str:
        """A name that pc-relative code may use for this place: a symbol's, or else a new one."""
        for symbol in self.symbols[section].get(offset_bytes, []):
            if not symbol.is_replaceable():
                return self.spelled[symbol]
        return self.own_label(section, offset_bytes)

    def own_label(self, section: Section, offset_bytes: int) -> str:
        name = f"{self.prefix}{self.sections.index(section)}_{offset_bytes:x}"
        return self.labels[section].setdefault(offset_bytes, name)

    def reach(self, address: int) -> tuple[str, str, int]:
        """The name, the kind of relocation and the addend by which code gets at an address."""
        if address in self.slots:
            name, addend = self._destination(self.slots[address])
            if not addend:
                return name, "gotpcrel32", 0
        name, addend = self._nearest(address)
        return name, "rel32", addend

    def relocated(self, relocation: Relocation) -> str:
        name, addend = self._destination(relocation)
        return syntax.reference_text(name, _KIND_NAMES.get(relocation.kind, ""), addend)

    def _destination(self, relocation: Relocation) -> tuple[str, int]:
        if relocation.symbol:
            return relocation.symbol.name, relocation.addend
        return self._nearest(relocation.addend)

    def _nearest(self, address: int) -> tuple[str, int]:
        """A label at the address or, outside all sections, the closest one and the distance."""

        def clamped(section: Section) -> int:
            return min(max(address - section.address, 0), section.size_bytes)

        def distance(section: Section) -> tuple[int, bool]:
            return abs(section.address + clamped(section) - address), not section.contains(address)

        section = min(self.sections, key=distance)
        return self.label(section, clamped(section)), address - section.address - clamped(section)
