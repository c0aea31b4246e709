"""A code object, ours or anyone's. Nothing is parsed until it is asked for.

Addresses count from the start of the loaded image. A relocatable object is linked first.
"""

from __future__ import annotations

from wavesmith.codeobject import elf
from wavesmith.errors import Unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from wavesmith.codeobject.elf import ElfSymbol, Module, Section
    from wavesmith.codeobject.kernel import KernelInfo
    from wavesmith.codeobject.routines import Routine
    from wavesmith.debuginfo.location import LineTable, Location
    from wavesmith.isa.target import Target


class CodeObject:
    """`assembly`, if given, prints the text that the object was made from.

    `lines`, if given, finds the source locations that this text had.
    """

    def __init__(
        self,
        data: bytes,
        assembly: Callable[[], str] | None = None,
        lines: Callable[[], LineTable] | None = None,
    ) -> None:
        self._data = bytes(data)
        self._print = assembly
        self._assembly: str | None = None
        self._find_lines = lines
        self._lines: LineTable | None = None
        self._module: Module | None = None
        self._kernels: dict[str, KernelInfo] = {}
        self._routines: dict[str, Routine] | None = None

    def __bytes__(self) -> bytes:
        return self._data

    def __repr__(self) -> str:
        return f"<code object for {self.target.id}: {', '.join(self.kernels) or 'no kernels'}>"

    def _repr_html_(self) -> str:
        from wavesmith.codeobject.resources import notebook_html

        return notebook_html(self)

    def __reduce__(self) -> tuple[object, ...]:
        return CodeObject, (self._data,)

    @property
    def module(self) -> Module:
        """Sections, symbols and metadata. Raises InputError if the object is malformed."""
        return self._parse()

    @property
    def target(self) -> Target:
        """At the wave size of the first kernel. Each kernel also has a `target` of its own."""
        return self.module.target

    @property
    def version(self) -> int:
        return self.module.version

    @property
    def metadata(self) -> dict[str, object]:
        return self.module.metadata

    @property
    def sections(self) -> list[Section]:
        return self.module.sections

    @property
    def symbols(self) -> dict[str, ElfSymbol]:
        return {symbol.name: symbol for symbol in self.module.symbols}

    @property
    def kernels(self) -> dict[str, KernelInfo]:
        self._parse()
        return self._kernels

    @property
    def routines(self) -> dict[str, Routine]:
        """The decoded code of the kernels and functions, and of whatever they call."""
        if self._routines is None:
            from wavesmith.codeobject.routines import find_routines

            self._routines = find_routines(self.module, self.kernels)
        return self._routines

    @property
    def assembly(self) -> str:
        if self._assembly is None:
            self._assembly = self._print() if self._print else self.disassemble()
        return self._assembly

    def source_at(self, address: int) -> Location | None:
        """Where in the user's source the instruction at this address comes from, if we know."""
        if self._lines is None:
            from wavesmith.debuginfo.dwarf import read_line_table

            self._lines = self._find_lines() if self._find_lines else read_line_table(self._data)
        return self._lines.at(address)

    def disassemble(self) -> str:
        """Assembly that assembles back to the same code, data and metadata."""
        from wavesmith.codeobject.disassembler import disassemble

        return disassemble(self.module, self.kernels, self.routines)

    def image(self, base: int = 0) -> bytearray:
        """The memory that a loader makes at address `base`, with relocations applied."""
        image = bytearray(max((s.address + s.size_bytes for s in self.sections), default=0))
        for section in self.sections:
            image[section.address : section.address + len(section.data)] = section.data
            for relocation in section.relocations:
                place = section.address + relocation.offset_bytes
                value = _loaded_address(relocation.symbol, base) + relocation.addend
                if relocation.kind in elf.PC_RELATIVE:
                    value -= base + place
                elf.store_field(image, place, relocation.kind, value)
        return image

    def _parse(self) -> Module:
        if self._module is None:
            from wavesmith.codeobject.kernel import find_kernels
            from wavesmith.codeobject.linker import link
            from wavesmith.codeobject.parser import parse_module

            module = parse_module(self._data)
            if not module.linked:
                target = module.target
                module = parse_module(link(module, strict=False))
                module.target = target  # version 3 spells its settings in another way
            self._kernels = find_kernels(module)
            if self._kernels:
                module.target = next(iter(self._kernels.values())).target
            self._module = module
        return self._module


def _loaded_address(symbol: ElfSymbol | None, base: int) -> int:
    if symbol is None:
        return base
    if symbol.section:
        return base + symbol.address
    if symbol.binding == elf.WEAK:
        return 0
    raise Unsupported(f"the code object uses '{symbol.name}', which it does not define")
