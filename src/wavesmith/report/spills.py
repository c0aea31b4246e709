"""Where a routine keeps values outside their registers, and why."""

from __future__ import annotations

from dataclasses import dataclass

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.ir import pressure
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


@dataclass
class Spilled:
    """Values from one line of the input that another line forced out of their registers."""

    file: str
    place: str
    line: int
    forced_line: int
    values: int = 0
    reloads: int = 0
    depth: int = 0  # of the deepest loop with a reload


def spilled_values(compiled: KernelFunction | None) -> list[Spilled]:
    """Our allocator's record, the dearest first."""
    groups: dict[tuple[str, str, int, int], Spilled] = {}
    for spill in compiled.spills if compiled else []:
        key = (spill.file, spill.place, spill.line, spill.forced_line)
        group = groups.setdefault(key, Spilled(*key))
        group.values += 1
        group.reloads += len(spill.reloads)
        group.depth = max(group.depth, spill.loop_depth)
    return sorted(
        groups.values(), key=lambda g: (g.place != pressure.SCRATCH, -g.depth, -g.reloads)
    )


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
        start = f"remark: @{kernel.name} spills"
        return [
            "It spills" + each[len(start) :] for each in compiled.remarks if each.startswith(start)
        ]
    target, reasons = kernel.target, []
    if kernel.vgpr_spills:
        most = target.max_vgprs(target.min_waves(max(kernel.max_group_size, 1)))
        if kernel.total_vgprs + target.vgpr_granule <= most:
            held = f"Its compiler held it to {kernel.total_vgprs} vector registers of {most}"
            reasons.append(f'{held}, as "amdgpu-waves-per-eu" or a cap would')
        elif most == target.max_vgprs(1):
            reasons.append(f"No kernel on {target.name} can have more than {most} vector registers")
        else:
            group = f"A workgroup of {kernel.max_group_size} work-items"
            reasons.append(f"{group} leaves each wave {most} vector registers")
    if kernel.sgpr_spills:
        reasons.append(f"It takes {kernel.sgprs} SGPRs, and can name {target.sgprs} at most")
    return reasons
