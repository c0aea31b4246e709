"""Where a routine keeps values outside their registers, and why."""

from __future__ import annotations

from dataclasses import dataclass

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.ir.kernel import KernelFunction
from wavesmith.report.code import Code

SCRATCH = "scratch loads and stores"
_BY_NAME = {
    "v_accvgpr": "copies to and from AGPRs",
    "v_writelane": "SGPRs written to a lane of a VGPR",
}


@dataclass
class Traffic:
    """Code alone cannot tell a spill from a private array, an accumulator or a shuffle."""

    what: str
    places: list[int]  # those in the deepest loops first
    in_loops: int


def find_traffic(code: Code) -> list[Traffic]:
    places: dict[str, list[int]] = {what: [] for what in (SCRATCH, *_BY_NAME.values())}
    for at, kind in enumerate(code.kinds):
        if kind == "scratch":
            places[SCRATCH].append(at)
        for start, what in _BY_NAME.items() if kind == "move" else ():
            if code.insts[at].op.base.startswith(start):
                places[what].append(at)
    return [
        Traffic(
            what,
            sorted(found, key=lambda at: -code.depths[at]),
            sum(code.depths[at] > 0 for at in found),
        )
        for what, found in places.items()
        if found
    ]


def spill_reasons(kernel: KernelInfo, compiled: KernelFunction | None) -> list[str]:
    """Our allocator's own account, or what the limits suggest of another compiler's."""
    if compiled is not None:
        return [remark.removeprefix("remark: ") for remark in compiled.remarks]
    target, reasons = kernel.target, []
    if kernel.vgpr_spills:
        most = target.max_vgprs(target.min_waves(max(kernel.max_group_size, 1)))
        if most == target.max_vgprs(1):
            limit = f"{target.name} has {most}"
        else:
            limit = f"a workgroup of {kernel.max_group_size} work-items leaves each wave {most}"
        reasons.append(f"It takes {kernel.total_vgprs} vector registers, and {limit}")
    if kernel.sgpr_spills:
        reasons.append(f"It takes {kernel.sgprs} SGPRs, and can name {target.sgprs} at most")
    return reasons
