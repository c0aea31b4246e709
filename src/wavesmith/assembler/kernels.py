"""The directives that are AMD's own: the target, kernel descriptors and metadata."""

from __future__ import annotations

from typing import Final

from wavesmith.assembler.expander import Expander
from wavesmith.assembler.functions import builtin_functions
from wavesmith.assembler.output import Output
from wavesmith.assembler.source import Statement, string_text
from wavesmith.assembler.symbols import Expression, symbol_name
from wavesmith.codeobject import descriptor, elf
from wavesmith.codeobject.elf import ElfSymbol
from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target, find_target

_PREFIX: Final = ".amdhsa_"
_DEFAULT_VERSION: Final = 6
_OLD_DIRECTIVES: Final = (".amd_kernel_code_t", ".amdgpu_hsa_kernel", ".hsa_code_object_version")


class Descriptor:
    def __init__(self, symbol: ElfSymbol, entry: ElfSymbol, statement: Statement) -> None:
        self.symbol = symbol
        self.entry = entry
        self.statement = statement
        self.fields: dict[str, tuple[Expression, Statement]] = {}


class Kernels:
    def __init__(self, output: Output, expander: Expander, wave_size: int) -> None:
        self.output = output
        self.symbols = output.symbols
        self.expander = expander
        self.wave_size = wave_size
        self.version = _DEFAULT_VERSION
        self.metadata: dict[str, object] = {}
        # By kernel: directives and metadata that stand in for the author's. The metadata under ""
        # is for every kernel that has none of its own here.
        self.supplied_directives: dict[str, dict[str, int]] = {}
        self.supplied_metadata: dict[str, dict[str, int]] = {}
        self._target: Target | None = None
        self.descriptors: list[Descriptor] = []

    def target(self) -> Target:
        if self._target is None:
            raise InputError("no target: pass --target, or begin the file with .amdgcn_target")
        return self._target

    def choose_target(self, id: str) -> None:
        """A second choice may only add settings to the first."""
        target, known = find_target(id, self.wave_size), self._target
        if known is not None:
            settings = {*known.id.split(":"), *target.id.split(":")}
            merged = max(known, target, key=_settings_count)
            if len(settings) > _settings_count(merged):
                raise InputError(f"the file is for {target.id}, but the target is {known.id}")
            self._target = merged
            return
        self._target = target
        self.symbols.functions = builtin_functions(target)
        self.symbols.set_number(".amdgcn.gfx_generation_number", target.generation)
        self.symbols.set_number(".amdgcn.gfx_generation_minor", int(target.name[-2], 16))
        self.symbols.set_number(".amdgcn.gfx_generation_stepping", int(target.name[-1], 16))

    def run_directive(self, name: str, rest: str, statement: Statement) -> bool:
        """Returns whether the directive is one of ours."""
        if name == ".amdgcn_target":
            self.choose_target(_target_id(string_text(rest)))
        elif name == ".amdhsa_code_object_version":
            self.version = self.symbols.constant(rest)
            if not 4 <= self.version <= 6:
                raise Unsupported(f"code object version {self.version}; use 4, 5 or 6")
        elif name == ".amdhsa_kernel":
            self._read_descriptor(symbol_name(rest), statement)
        elif name == ".amdgpu_metadata":
            self._read_metadata()
        elif name == ".amdgpu_lds":
            raise Unsupported("LDS variables that the linker is to place (.amdgpu_lds)")
        elif name in _OLD_DIRECTIVES:
            raise Unsupported(f"{name} is of code object version 2; use .amdhsa_kernel")
        else:
            return False
        return True

    def write_descriptors(self) -> None:
        """Their fields may use names from further on, so this waits for the end of the file."""
        for block in self.descriptors:
            values = self.evaluate(block) | self.supplied_directives.get(block.entry.name, {})
            code, section = block.entry.section, block.symbol.section
            if code is None or not code.flags & elf.EXECUTE:
                raise InputError(f"there is no label '{block.entry.name}' in the code")
            assert section is not None
            start = block.symbol.offset_bytes
            packed = descriptor.pack_descriptor(values, self.target())
            section.data[start : start + len(packed)] = packed
            section.relocations.append(descriptor.place_descriptor(block.symbol, block.entry))

    def evaluate(self, block: Descriptor) -> dict[str, int]:
        """The directives that the author wrote. Errors then point at the block."""
        values: dict[str, int] = {}
        for key, (expression, statement) in block.fields.items():
            self.expander.return_to(statement)
            values[key] = self.symbols.number(expression)
            descriptor.check_directive(key, values[key], self.target())
        self.expander.return_to(block.statement)
        return values

    def _read_descriptor(self, name: str, statement: Statement) -> None:
        section = self.output.section
        if section.type == elf.NOBITS or not section.flags & elf.ALLOC:
            raise InputError(f"a kernel descriptor cannot go in {section.name}; use .rodata")
        symbol = self.symbols.define_label(name + descriptor.DESCRIPTOR_SUFFIX)
        block = Descriptor(symbol, self.symbols.name(name).symbol, statement)
        self.output.add(bytes(descriptor.DESCRIPTOR_BYTES), statement)
        for line in self.expander.take_body((), (".end_amdhsa_kernel",)):
            if line.text.strip():
                self._read_field(block, Statement(line, statement.expansion))
        self.descriptors.append(block)

    def _read_field(self, block: Descriptor, statement: Statement) -> None:
        self.expander.return_to(statement)
        directive, *value = statement.line.text.split(maxsplit=1)
        key = directive.lower().removeprefix(_PREFIX)
        if key == directive.lower() or not value:
            raise InputError(f"expected an .amdhsa_ directive and its value at '{directive}'")
        if key in block.fields:
            raise InputError(f"{directive} is repeated")
        block.fields[key] = (self.symbols.capture(value[0]), statement)

    def _read_metadata(self) -> None:
        from wavesmith.assembler.metadata import parse_metadata

        lines = self.expander.take_body((), (".end_amdgpu_metadata",))
        elf.merge_metadata(self.metadata, parse_metadata(lines, self.supplied_metadata))


def _settings_count(target: Target) -> int:
    return len(target.id.split(":"))


def _target_id(triple: str) -> str:
    """The last part of amdgcn-amd-amdhsa--gfx942:xnack-, or of amdgpu9.42-amd-amdhsa-unknown-..."""
    parts = triple.split("-", 4)
    if len(parts) < 5 or parts[2] != "amdhsa":
        raise Unsupported(f"the target '{triple}'; expected one like {elf.TRIPLE_PREFIX}gfx942")
    return parts[4]
