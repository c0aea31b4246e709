"""What a hand-written kernel's descriptor tells the allocator, and what we tell the descriptor."""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject.descriptor import DESCRIPTOR_SUFFIX, enabled_user_sgprs, total_sgprs
from wavesmith.codeobject.elf import align_up
from wavesmith.errors import InputError, Unsupported
from wavesmith.finish.descriptor import count, scratch_switches, used_registers
from wavesmith.finish.scratch import set_up_scratch, sets_up_scratch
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
# Without architected scratch, these are in the way of the SGPRs that spills need from the launch.
_OTHER_INPUTS: Final = (
    "user_sgpr_flat_scratch_init",
    "user_sgpr_private_segment_size",
    "system_sgpr_workgroup_info",
    "system_sgpr_private_segment_wavefront_offset",
)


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


def spills_to_scratch(kernel: KernelFunction, written: dict[str, int]) -> bool:
    return kernel.scratch_bytes > align_up(written.get("private_segment_fixed_size", 0), 4)


def provide_scratch(
    kernel: KernelFunction, target: Target, written: dict[str, int]
) -> dict[str, int]:
    """Gives the directives that the spills need."""
    directives = dict.fromkeys(scratch_switches(target), 1)
    directives["private_segment_fixed_size"] = kernel.scratch_bytes
    if sets_up_scratch(kernel, target):
        if kernel.user_sgprs != enabled_user_sgprs(written):
            problem = f"on {target.name}, a kernel with spare user SGPRs cannot spill to scratch"
            raise Unsupported(problem, kernel.line)
        for name in _OTHER_INPUTS:
            if written.get(name):
                problem = f"on {target.name}, a kernel with .amdhsa_{name} cannot spill to scratch"
                raise Unsupported(problem, kernel.line)
        set_up_scratch(kernel, target)
        directives["user_sgpr_count"] = kernel.user_sgprs
    return directives


def count_registers(
    kernel: KernelFunction, target: Target, directives: dict[str, int]
) -> dict[str, int]:
    """Sets the counts in `directives`, and gives the metadata that follows from them."""
    used = used_registers(kernel)
    vgprs, agprs = max(count(used, V0, target.vgprs), 1), count(used, A0, target.agprs)
    at_launch = kernel.user_sgprs + len(kernel.inputs)
    at_launch += sum([directives.get(name, 0) for name in _OTHER_INPUTS if "system" in name])
    directives["next_free_vgpr"] = target.total_vgprs(vgprs, agprs)
    directives["next_free_sgpr"] = max(count(used, 0, target.sgprs), at_launch)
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
