"""Say why a kernel spills or loses occupancy, and what would lift the limit."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import SCALAR, VECTOR
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.operands import Use
from wavesmith.ir.pressure import AGPRS, FILES, LANE, SCRATCH, Pressure
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.regalloc.bank import Bank
from wavesmith.regalloc.files import FIRST_VECTOR_SLOT
from wavesmith.regalloc.ranges import STEP

_MARGIN: Final = 4  # registers for copies, and for the gaps between tuples


def record_pressure(kernel: KernelFunction, bank: Bank, limit: int, reason: str) -> None:
    ranges = bank.ranges
    position = STEP * ranges.pressure.index(bank.peak)
    block = kernel.blocks[ranges.peaks.index(bank.peak)]
    index = min((position - ranges.starts[block.index]) // STEP, len(block.insts) - 1)
    line = block.insts[index].line or kernel.line
    pressure = Pressure(FILES[bank.bank], bank.needed(), line, block.depth())
    pressure.limit = limit
    pressure.reason = reason
    kernel.pressures.append(pressure)


def find_places(kernel: KernelFunction, spare_agprs: int) -> None:
    """Requires: the vector slots are assigned, and their copies not yet lowered."""
    for spill in kernel.spills:
        slots = [src.reg for inst in spill.reloads for src in inst.srcs if isinstance(src, Use)]
        if spill.place == SCRATCH and max(slots, default=0) < FIRST_VECTOR_SLOT + spare_agprs:
            spill.place = AGPRS if spare_agprs else SCRATCH


def explain_vector_spills(kernel: KernelFunction, target: Target, scratch_bytes: int) -> None:
    pressure = _pressure_of(kernel, VECTOR)
    if scratch_bytes:
        kernel.remarks.append(
            f"remark: @{kernel.name} spills to {scratch_bytes} bytes of scratch: it needs "
            f"{pressure.needed} {_where(pressure)} and may have {pressure.limit} registers, "
            f"because {pressure.reason}. {_lift(kernel, target, pressure)}"
        )
    elif kernel.spilled_vgprs:
        kernel.remarks.append(
            f"remark: @{kernel.name} spills {_count(kernel, AGPRS)} to AGPRs: it needs "
            f"{pressure.needed} registers {_where(pressure)}, and most instructions can use "
            f"only the {target.vgprs} VGPRs. Keep fewer values live there"
        )


def _lift(kernel: KernelFunction, target: Target, pressure: Pressure) -> str:
    """Each thing that stands between the kernel and the registers that it needs."""
    needed = pressure.needed + _MARGIN
    if needed > target.max_vgprs(1):
        return (
            f"No kernel can have more than {target.max_vgprs(1)}, so keep fewer values live there"
        )
    waves = target.waves_by_vgprs(needed)
    steps: list[str] = []
    if 0 < kernel.vgpr_cap < needed:
        steps.append(f"a cap of {needed} registers")
    if kernel.min_waves > waves:
        steps.append(f'"amdgpu-waves-per-eu"="{waves}"')
    if target.min_waves(kernel.max_workgroup_size) > waves:
        size = waves * target.simds * target.wave_size
        steps.append(f'"amdgpu-flat-work-group-size"="1,{size}"')
    if not steps:
        return "Tuples, copies and scalar spills take more, so keep fewer values live there"
    return f"It would have them with {' and '.join(steps)}"


def explain_scalar_spills(kernel: KernelFunction, vgprs: int) -> None:
    if vgprs:
        pressure = _pressure_of(kernel, SCALAR)
        kernel.remarks.append(
            f"remark: @{kernel.name} spills {_count(kernel, LANE)} to the lanes of {vgprs} "
            f"VGPR{'s' * (vgprs > 1)}: it needs {pressure.needed} SGPRs {_where(pressure)} and may "
            f"have {pressure.limit}, because {pressure.reason}. Keep fewer uniform values and "
            "conditions live there"
        )


def explain_occupancy(kernel: KernelFunction, target: Target, budget: Budget, vgprs: int) -> None:
    """Only where registers are the limit, and the kernel did not ask for so few waves."""
    total = target.total_vgprs(vgprs, kernel.agprs)
    waves = target.waves_by_vgprs(total)
    if waves < budget.waves and not kernel.remarks and not 1 < kernel.min_waves == waves:
        kernel.remarks.append(
            f"remark: @{kernel.name} runs {waves} of {budget.waves} waves on a SIMD, because it "
            f"takes {total} vector registers, most of all {_where(_pressure_of(kernel, VECTOR))}. "
            f"With {target.max_vgprs(waves + 1)} it would run more; "
            f'"amdgpu-waves-per-eu"="{waves + 1}" asks for that, and may spill'
        )


def _pressure_of(kernel: KernelFunction, bank: int) -> Pressure:
    return [pressure for pressure in kernel.pressures if pressure.file == FILES[bank]][-1]


def _where(pressure: Pressure) -> str:
    return f"{'in the loop at' if pressure.loop_depth else 'at'} line {pressure.line}"


def _count(kernel: KernelFunction, place: str) -> str:
    count = len([spill for spill in kernel.spills if spill.place == place])
    return f"{count} value{'s' * (count != 1)}"
