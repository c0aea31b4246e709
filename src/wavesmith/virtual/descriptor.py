"""What a hand-written kernel's descriptor tells the allocator, and what we tell the descriptor."""

from __future__ import annotations

import re
from typing import Final

from wavesmith.codeobject.descriptor import DESCRIPTOR_SUFFIX, enabled_user_sgprs, total_sgprs
from wavesmith.codeobject.elf import align_up
from wavesmith.errors import InputError, Unsupported
from wavesmith.finish.descriptor import count, scratch_switches, used_registers
from wavesmith.finish.scratch import point_at_scratch, set_up_scratch, sets_up_scratch
from wavesmith.ir.kernel import WORKGROUP_IDS, KernelFunction
from wavesmith.ir.operands import A0, V0, VCC
from wavesmith.isa.target import Target

# Of the keys that every kernel's metadata needs, those that an author may leave out.
SUPPLIED_METADATA: Final = (
    ".group_segment_fixed_size",
    ".private_segment_fixed_size",
    ".wavefront_size",
    ".sgpr_count",
    ".vgpr_count",
)
# Without architected scratch, spills need these two from the launch; see `finish.scratch`.
_BASE: Final = "user_sgpr_flat_scratch_init"
_WAVE_OFFSET: Final = "system_sgpr_private_segment_wavefront_offset"
_IN_THE_WAY: Final = ("user_sgpr_private_segment_size", "system_sgpr_workgroup_info")
# The allocator's remarks name the attributes of IR.
_SPELLINGS: Final = {
    '"amdgpu-num-vgpr"': "max_vgprs",
    '"amdgpu-num-sgpr"': "max_sgprs",
    '"amdgpu-waves-per-eu"(?:(=)"(\\d+)")?': r"waves\1\2",
    '"amdgpu-flat-work-group-size"="1,(\\d+)"': r".max_flat_workgroup_size: \1",
}


def read_descriptor(kernel: KernelFunction, target: Target, written: dict[str, int]) -> None:
    if written.get("user_sgpr_kernarg_preload_length"):
        raise Unsupported("a kernel with virtual registers cannot have preloaded arguments")
    kernel.lds_bytes = written.get("group_segment_fixed_size", 0)
    kernel.scratch_bytes = align_up(written.get("private_segment_fixed_size", 0), 4)
    kernel.user_sgprs = written.get("user_sgpr_count", enabled_user_sgprs(written))
    if written.get("wavefront_size32", target.wave_size == 32) != (target.wave_size == 32):
        raise Unsupported("a file's kernels must have one wave size, written as a plain number")
    for name in [] if target.has("architected_sgprs") else WORKGROUP_IDS:
        if written.get(f"system_sgpr_{name}", name == WORKGROUP_IDS[0]):
            kernel.inputs.append(name)


def read_limits(
    kernel: KernelFunction, metadata: dict[str, object], settings: dict[str, int], max_vgprs: int
) -> None:
    """`settings` are those of `.allocate`, and `max_vgprs` is the caller's cap."""
    entries = metadata.get("amdhsa.kernels")
    for entry in entries if isinstance(entries, list) else []:
        if entry[".symbol"] == kernel.name + DESCRIPTOR_SUFFIX:
            size = entry[".max_flat_workgroup_size"]
            if not 1 <= size <= kernel.max_workgroup_size:
                raise InputError(f".max_flat_workgroup_size must be 1 to 1024, not {size}")
            kernel.max_workgroup_size = size
    kernel.vgpr_cap = min([cap for cap in (settings.get("max_vgprs"), max_vgprs) if cap], default=0)
    kernel.sgpr_cap = settings.get("max_sgprs", 0)
    kernel.min_waves = settings.get("waves", 1)


def respell(remark: str) -> str:
    for attribute, setting in _SPELLINGS.items():
        remark = re.sub(attribute, setting, remark)
    return remark


def spills_to_scratch(kernel: KernelFunction, written: dict[str, int]) -> bool:
    return kernel.scratch_bytes > align_up(written.get("private_segment_fixed_size", 0), 4)


def provide_scratch(
    kernel: KernelFunction, target: Target, written: dict[str, int]
) -> dict[str, int]:
    """Gives the directives that the spills need."""
    directives = dict.fromkeys(scratch_switches(target), 1)
    directives["private_segment_fixed_size"] = kernel.scratch_bytes
    if not sets_up_scratch(kernel, target):
        return directives
    if kernel.user_sgprs != enabled_user_sgprs(written) or any(map(written.get, _IN_THE_WAY)):
        raise _cannot_spill(kernel, target)
    if written.get(_BASE) and written.get(_WAVE_OFFSET):
        point_at_scratch(kernel, target, kernel.user_sgprs - 2, _at_launch(kernel, written) - 1)
    elif written.get(_BASE) or written.get(_WAVE_OFFSET):
        raise _cannot_spill(kernel, target)
    else:
        set_up_scratch(kernel, target)
    return directives | {"user_sgpr_count": kernel.user_sgprs}


def _cannot_spill(kernel: KernelFunction, target: Target) -> Unsupported:
    problem = f"spills on {target.name} need the scratch base as the last user SGPRs"
    return Unsupported(
        f"{problem}, and the wave's offset just after the workgroup ids", kernel.line
    )


def _at_launch(kernel: KernelFunction, directives: dict[str, int]) -> int:
    """How many SGPRs the launch fills."""
    others = directives.get("system_sgpr_workgroup_info", 0) + directives.get(_WAVE_OFFSET, 0)
    return kernel.user_sgprs + len(kernel.inputs) + others


def count_registers(
    kernel: KernelFunction, target: Target, directives: dict[str, int]
) -> dict[str, int]:
    """Sets the counts in `directives`, and gives the metadata that follows from them."""
    used = used_registers(kernel)
    vgprs, agprs = max(count(used, V0, target.vgprs), 1), count(used, A0, target.agprs)
    directives["next_free_vgpr"] = target.total_vgprs(vgprs, agprs)
    directives["next_free_sgpr"] = max(count(used, 0, target.sgprs), _at_launch(kernel, directives))
    directives["reserve_vcc"] = int(used[VCC] or used[VCC + 1])
    metadata = {
        ".group_segment_fixed_size": kernel.lds_bytes,
        ".private_segment_fixed_size": directives.get("private_segment_fixed_size", 0),
        ".wavefront_size": target.wave_size,
        ".sgpr_count": total_sgprs(directives, target),
        ".vgpr_count": directives["next_free_vgpr"],
        ".sgpr_spill_count": kernel.spilled_sgprs,
        ".vgpr_spill_count": kernel.spilled_vgprs,
    }
    if target.has("agprs"):
        directives["accum_offset"] = align_up(vgprs, target.accum_granule)
        metadata[".agpr_count"] = agprs
    return metadata
