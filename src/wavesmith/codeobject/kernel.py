"""What a code object says about each of its kernels."""

from __future__ import annotations

from typing import Any

from wavesmith.codeobject import descriptor, elf
from wavesmith.codeobject.descriptor import DESCRIPTOR_SUFFIX
from wavesmith.codeobject.elf import ElfSymbol, Module
from wavesmith.errors import InputError
from wavesmith.isa.target import Target, find_target


class KernelInfo:
    """One kernel. Register counts come from the metadata, or without it from the descriptor."""

    def __init__(
        self, name: str, symbol: ElfSymbol, raw: bytes, metadata: dict[str, Any], target: Target
    ) -> None:
        self.name = name
        self.metadata = metadata  # its entry in `amdhsa.kernels`, or {}
        self.args: list[dict[str, Any]] = _arguments(metadata, name)
        self.descriptor_bytes = raw
        self.descriptor = descriptor.unpack_descriptor(raw, target)  # by `.amdhsa_` directive
        self.descriptor_address = symbol.address
        distance = raw[descriptor.ENTRY_OFFSET_AT : descriptor.ENTRY_OFFSET_AT + 8]
        self.entry_address = symbol.address + int.from_bytes(distance, "little", signed=True)

        self.wave_size = descriptor.wave_size(self.descriptor)
        mode = "" if self.descriptor.get("workgroup_processor_mode", 1) else ":cumode+"
        self.target = find_target(target.id + mode, self.wave_size)
        self.lds_bytes = self.descriptor["group_segment_fixed_size"]
        self.scratch_bytes = self.descriptor["private_segment_fixed_size"]  # per lane
        self.kernarg_bytes = self._number(".kernarg_segment_size", self.descriptor["kernarg_size"])
        self.max_group_size = self._number(".max_flat_workgroup_size", target.max_workgroup_size)

        self.total_vgprs = self._number(".vgpr_count", self.descriptor["next_free_vgpr"])
        beyond = self.total_vgprs - self.descriptor.get("accum_offset", self.total_vgprs)
        self.agprs = self._number(".agpr_count", max(beyond, 0))
        self.vgprs = self.total_vgprs - self.agprs
        self.sgprs = self._number(".sgpr_count", descriptor.total_sgprs(self.descriptor, target))
        self.vgpr_spills = self._number(".vgpr_spill_count", 0)
        self.sgpr_spills = self._number(".sgpr_spill_count", 0)

    def _number(self, key: str, default: int) -> int:
        value = self.metadata.get(key, default)
        if not isinstance(value, int) or value < 0:
            raise InputError(f"in the metadata of '{self.name}', {key} is not a count")
        return value

    def __repr__(self) -> str:
        registers = f"{self.vgprs} VGPRs, {self.agprs} AGPRs, {self.sgprs} SGPRs"
        memory = f"{self.lds_bytes} bytes of LDS, {self.scratch_bytes} of scratch"
        return f"<kernel {self.name}: {registers}, {memory}>"


def find_kernels(module: Module) -> dict[str, KernelInfo]:
    """The kernels of a linked module, in the order of their descriptors."""
    entries = module.metadata.get("amdhsa.kernels", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError("in the metadata, amdhsa.kernels is not a list of maps")
    by_symbol = {str(entry.get(".symbol")): entry for entry in entries}
    kernels: dict[str, KernelInfo] = {}
    for symbol in sorted(module.symbols, key=lambda symbol: symbol.address):
        if symbol.section and symbol.kind == elf.OBJECT and symbol.name.endswith(DESCRIPTOR_SUFFIX):
            name = symbol.name.removesuffix(DESCRIPTOR_SUFFIX)
            start = symbol.offset_bytes
            raw = bytes(symbol.section.data[start : start + descriptor.DESCRIPTOR_BYTES])
            if len(raw) < descriptor.DESCRIPTOR_BYTES:
                raise InputError(f"the descriptor of '{name}' is cut short")
            metadata = by_symbol.get(symbol.name, {})
            kernel = kernels[name] = KernelInfo(name, symbol, raw, metadata, module.target)
            code = module.section_at(kernel.entry_address)
            if code is None or not code.flags & elf.EXECUTE:
                raise InputError(f"the descriptor of '{name}' does not point at code")
    return kernels


def _arguments(metadata: dict[str, Any], name: str) -> list[dict[str, Any]]:
    args = metadata.get(".args") or []
    if not isinstance(args, list) or not all(_is_argument(arg) for arg in args):
        raise InputError(f"each argument of '{name}' needs an .offset, a .size and a .value_kind")
    return args


def _is_argument(arg: object) -> bool:
    if not isinstance(arg, dict) or not isinstance(arg.get(".value_kind"), str):
        return False
    return all(isinstance(arg.get(key), int) and arg[key] >= 0 for key in (".offset", ".size"))
