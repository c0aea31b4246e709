"""A kernel's arguments: where each lies, how it is loaded, and its metadata."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access
from wavesmith.lower import origins
from wavesmith.lower.context import Context
from wavesmith.lower.memory import load_value
from wavesmith.reader import types
from wavesmith.reader.syntax import Definition, Parameter
from wavesmith.reader.tokens import name_of, text_of
from wavesmith.reader.types import round_up

HIDDEN_BYTES: Final = 256
_SPACE_NAMES: Final = {0: "generic", 1: "global", 3: "local", 4: "constant", 5: "private"}
# AMDGPUUsage, "Code Object V5 Metadata": offset, size, and the attribute that says it is unused.
_HIDDEN: Final = (
    ("block_count_x", 0, 4, ""),
    ("block_count_y", 4, 4, ""),
    ("block_count_z", 8, 4, ""),
    ("group_size_x", 12, 2, ""),
    ("group_size_y", 14, 2, ""),
    ("group_size_z", 16, 2, ""),
    ("remainder_x", 18, 2, ""),
    ("remainder_y", 20, 2, ""),
    ("remainder_z", 22, 2, ""),
    ("global_offset_x", 40, 8, ""),
    ("global_offset_y", 48, 8, ""),
    ("global_offset_z", 56, 8, ""),
    ("grid_dims", 64, 2, ""),
    ("hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"),
    ("multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"),
    ("heap_v1", 96, 8, "amdgpu-no-heap-ptr"),
    ("default_queue", 104, 8, "amdgpu-no-default-queue"),
    ("completion_action", 112, 8, "amdgpu-no-completion-action"),
    ("dynamic_lds_size", 120, 4, ""),
    ("queue_ptr", 200, 8, "amdgpu-no-queue-ptr"),
)
_QUALIFIERS: Final = ("const", "restrict", "volatile", "pipe")

Entry = dict[str, object]


class Arguments:
    def __init__(self, c: Context, definition: Definition) -> None:
        self.c = c
        self.definition = definition
        self.entries: list[Entry] = []
        self.align_bytes = 4
        self.names = self._opencl_column("name")
        self.type_names = self._opencl_column("type")
        self.qualifiers = self._opencl_column("type_qual")
        self.accesses = self._opencl_column("access_qual")

    def _opencl_column(self, kind: str) -> list[str]:
        items = self.c.module.node(self.definition.attributes.get(f"!kernel_arg_{kind}", ""))
        column = [text_of(item) if item.count('"') == 2 else "" for item in items]
        return column + [""] * len(self.definition.parameters)

    def load(self) -> None:
        c = self.c
        for index, parameter in enumerate(self.definition.parameters):
            value = parameter.value
            type = parameter.pointee or value.type
            if "byval" in parameter.attributes or (
                type is not value.type and value.type.bits != 64
            ):
                raise c.refuse("a kernel argument that is byval, or byref in private memory,")
            align_bytes = type.align_bytes
            if parameter.pointee is not None:
                align_bytes = int(parameter.attributes.get("align", "0")) or align_bytes
            offset = round_up(c.explicit_kernarg_bytes, align_bytes)
            c.explicit_kernarg_bytes = offset + type.size_bytes
            self.align_bytes = max(self.align_bytes, align_bytes)
            self.entries.append(self._describe(index, parameter, offset, type.size_bytes))
            self._load_one(index, parameter, offset)

    def _load_one(self, index: int, parameter: Parameter, offset: int) -> None:
        c = self.c
        value = parameter.value
        address = c.b.with_number(g.ADD, c.input("kernarg_segment_ptr", 64), offset)
        if parameter.pointee is not None:
            c.frame.values[value.number] = [address]
            c.frame.origins[value] = origins.KERNARG
            return
        c.check_size(value.type)
        access = Access(g.CONSTANT_SPACE)
        access.object = origins.KERNARG
        access.invariant = True
        access.size_bytes = value.type.store_bytes
        c.frame.values[value.number] = load_value(c.b, address, access, value.type)
        if value.type.kind == types.POINTER and value.type.space != g.PRIVATE_SPACE:
            c.frame.origins[value] = origins.of_argument(
                index, parameter.attributes, value.type.space
            )

    def _describe(self, index: int, parameter: Parameter, offset: int, size: int) -> Entry:
        entry: Entry = {".offset": offset, ".size": size, ".value_kind": "by_value"}
        type_name = self.type_names[index]
        name = self.names[index] or name_of(parameter.value.name)
        if not name.isdigit():
            entry[".name"] = name
        if type_name:
            entry[".type_name"] = type_name
        for word in self.qualifiers[index].split():
            if word in _QUALIFIERS:
                entry[f".is_{word}"] = True
        if self.accesses[index] not in ("", "none"):
            entry[".access"] = self.accesses[index]
        type = parameter.value.type
        if type.kind == types.POINTER and parameter.pointee is None and type.space in _SPACE_NAMES:
            _describe_pointer(entry, type.space, parameter.attributes)
        if type_name == "sampler_t" or (type_name.startswith("image") and type_name.endswith("_t")):
            entry = {key: value for key, value in entry.items() if key != ".address_space"}
            entry[".value_kind"] = "sampler" if type_name == "sampler_t" else "image"
        return entry

    def finish(self, uses_dynamic_lds: bool) -> None:
        """Add the hidden arguments, if the code reads them, and complete the metadata."""
        kernel = self.c.kernel
        kernel.kernarg_bytes = self.c.explicit_kernarg_bytes
        kinds = [entry[".value_kind"] for entry in self.entries]
        uses_dynamic_lds = uses_dynamic_lds or "dynamic_shared_pointer" in kinds
        if self.c.uses_hidden_arguments:
            start = round_up(kernel.kernarg_bytes, 8)
            kernel.kernarg_bytes = start + HIDDEN_BYTES
            self.align_bytes = max(self.align_bytes, 8)
            for name, offset, size, unused in _HIDDEN:
                if unused in self.definition.attributes:
                    continue
                if uses_dynamic_lds or name != "dynamic_lds_size":
                    kind = f"hidden_{name}"
                    self.entries.append(
                        {".offset": start + offset, ".size": size, ".value_kind": kind}
                    )
        kernel.kernarg_bytes = round_up(kernel.kernarg_bytes, 4)  # scalar loads read whole dwords
        kernel.metadata[".args"] = self.entries
        kernel.metadata[".kernarg_segment_align"] = self.align_bytes
        kernel.metadata[".kernarg_segment_size"] = kernel.kernarg_bytes


def _describe_pointer(entry: Entry, space: int, attributes: dict[str, str]) -> None:
    entry[".address_space"] = _SPACE_NAMES[space]
    entry[".value_kind"] = "dynamic_shared_pointer" if space == g.LDS_SPACE else "global_buffer"
    if space == g.LDS_SPACE:
        entry[".pointee_align"] = int(attributes.get("align", "1"))
    if "noalias" in attributes and "readonly" in attributes:
        entry[".actual_access"] = "read_only"
    elif "noalias" in attributes and "writeonly" in attributes:
        entry[".actual_access"] = "write_only"
