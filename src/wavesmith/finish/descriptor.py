"""What a loader needs to know of a finished kernel: its descriptor and its metadata."""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject.descriptor import total_sgprs
from wavesmith.codeobject.program import Kernel
from wavesmith.ir.kernel import USER_INPUTS, WORKGROUP_IDS, KernelFunction
from wavesmith.ir.operands import A0, REGISTERS, V0, VCC, Use
from wavesmith.isa.target import Target

_DENORMALS_KEPT: Final = 3


def used_registers(kernel: KernelFunction) -> list[bool]:
    """The last register of each operand, which is all that the counts need."""
    used = [False] * REGISTERS
    for block in kernel.blocks:
        for inst in block.insts:
            for write in inst.defs:
                used[write.reg + write.size - 1] = True
            for src in inst.srcs:
                if isinstance(src, Use):
                    used[src.reg + src.size - 1] = True
            for use in inst.op.implicit_reads:
                used[use.reg] = True
    return used


def count(used: list[bool], first: int, size: int) -> int:
    registers = used[first : first + size]
    return size - registers[::-1].index(True) if True in registers else 0


def scratch_switches(target: Target) -> list[str]:
    """The directives that are on just when the kernel has scratch; see `finish.scratch`."""
    if target.has("architected_flat_scratch"):
        return ["enable_private_segment"]
    return [
        "user_sgpr_flat_scratch_init",
        "system_sgpr_private_segment_wavefront_offset",
        "reserve_flat_scratch",
    ]


def describe_kernel(kernel: KernelFunction, target: Target) -> Kernel:
    used = used_registers(kernel)
    vgprs = max(count(used, V0, target.vgprs), kernel.vgprs, 1)  # indexed ones go unnamed
    agprs = count(used, A0, target.agprs)
    initial_sgprs = kernel.user_sgprs
    if not target.has("architected_sgprs"):
        initial_sgprs += len([name for name in WORKGROUP_IDS if name in kernel.inputs])
    directives = {
        "group_segment_fixed_size": kernel.lds_bytes,
        "private_segment_fixed_size": kernel.scratch_bytes,
        "kernarg_size": kernel.kernarg_bytes,
        "user_sgpr_count": kernel.user_sgprs,
        **{f"user_sgpr_{name}": int(name in kernel.inputs) for name in USER_INPUTS},
        **dict.fromkeys(scratch_switches(target), int(kernel.scratch_bytes > 0)),
        **{f"system_sgpr_{name}": int(name in kernel.inputs) for name in WORKGROUP_IDS},
        "system_vgpr_workitem_id": kernel.workitem_dimensions - 1,
        "next_free_vgpr": target.total_vgprs(vgprs, agprs),
        "next_free_sgpr": max(count(used, 0, target.sgprs), initial_sgprs),
        "reserve_vcc": int(used[VCC] or used[VCC + 1]),
        "fp16_overflow": int(kernel.saturates_halves),
        "float_denorm_mode_32": 0 if kernel.flushes_f32 else _DENORMALS_KEPT,
        "float_denorm_mode_16_64": 0 if kernel.flushes_f16_f64 else _DENORMALS_KEPT,
    }
    metadata = {
        **kernel.metadata,
        ".name": kernel.name,
        ".symbol": f"{kernel.name}.kd",
        ".group_segment_fixed_size": kernel.lds_bytes,
        ".private_segment_fixed_size": kernel.scratch_bytes,
        ".uses_dynamic_stack": False,
        ".max_flat_workgroup_size": kernel.max_workgroup_size,
        ".wavefront_size": target.wave_size,
        ".vgpr_count": directives["next_free_vgpr"],
        ".sgpr_spill_count": kernel.spilled_sgprs,
        ".vgpr_spill_count": kernel.spilled_vgprs,
    }
    if target.has("agprs"):
        directives["accum_offset"] = -(-vgprs // target.accum_granule) * target.accum_granule
        metadata[".agpr_count"] = agprs
    if target.has("wave32"):
        directives["wavefront_size32"] = int(target.wave_size == 32)
        directives["workgroup_processor_mode"] = int(not target.cu_mode)
        metadata[".workgroup_processor_mode"] = int(not target.cu_mode)
    metadata[".sgpr_count"] = total_sgprs(directives, target)
    return Kernel(kernel, directives, metadata)
