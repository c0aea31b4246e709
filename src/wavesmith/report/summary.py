"""Say in a few sentences what limits a kernel. The first point is the one that matters most."""

from __future__ import annotations

from dataclasses import dataclass

from wavesmith.checker.fault import ERROR
from wavesmith.checker.report import count
from wavesmith.codeobject.resources import GROUP_SIZE, LDS, SCALAR_REGISTERS, VECTOR_REGISTERS
from wavesmith.report.code import KINDS
from wavesmith.report.spills import SCRATCH
from wavesmith.report.stalls import Stalls
from wavesmith.report.view import Launch, View
from wavesmith.report.waits import Wait

BAD, WARNING, NOTE, GOOD = "bad", "warning", "note", "good"
_ORDER = (BAD, WARNING, NOTE, GOOD)
_SOON = 8  # instructions between a load and its wait, which hide next to none of its latency
_SATURATED_PERCENT = 75
_MANY_MOVES = 0.2  # of a loop's instructions
_LDS_ACCESSES = ("ds_read", "ds_write", "ds_load", "ds_store")
_HOLDERS = {
    "vector": "results of arithmetic",
    "matrix": "matrix accumulators",
    "memory": "loaded from memory",
    "lds": "read from LDS",
    "scratch": "loaded from scratch",
    "move": "copies and constants",
}


@dataclass
class Point:
    """`section` of the page has the details, and `at` is the instruction to look at first."""

    level: str
    title: str
    text: str
    section: str
    at: int | None = None


def summarize(view: View) -> list[Point]:
    launch = view.launch
    points = [
        _faults(view),
        _stalls(view, view.stalls) if view.stalls else None,
        _spills(view),
        _occupancy(view, launch) if launch else None,
        _unknown_lds(view, launch) if launch else None,
        _early_waits(view),
        _main_loop(view),
        _moves(view),
        _divergence(view),
    ]
    found = sorted(filter(None, points), key=lambda point: _ORDER.index(point.level))
    size = count(len(view.texts), "instruction")
    return found or [Point(NOTE, f"{size} with no loop", "It has no kernel descriptor.", "code")]


def holders(view: View) -> dict[str, int]:
    """The registers that are live at the peak, by the kind of instruction that wrote them."""
    counts: dict[str, int] = {}
    for held in view.pressure.held:
        kind = "move" if held.writer is None else view.kinds[held.writer]
        counts[kind] = counts.get(kind, 0) + held.count
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def waits_for_memory(view: View, wait: Wait) -> bool:
    """Not for LDS or the scalar cache, which answer much sooner."""
    return any(
        view.kinds[at] in ("memory", "scratch") and not view.texts[at].startswith("s_")
        for at in wait.accesses
    )


def _faults(view: View) -> Point | None:
    if not view.faults:
        return None
    errors = [fault for fault in view.faults if fault.severity == ERROR]
    first = (errors or view.faults)[0]
    found = count(len(errors or view.faults), first.severity)
    level = BAD if errors else NOTE
    return Point(level, f"The checker finds {found}", f"{first.message}.", "findings", first.at)


def _stalls(view: View, stalls: Stalls) -> Point | None:
    """A unit that is nearly always busy is the limit. Otherwise what the waves wait for is."""
    if not stalls.causes or not stalls.busy:
        return None
    (cause, cycles), (unit, percent) = (
        next(iter(stalls.causes.items())),
        next(iter(stalls.busy.items())),
    )
    waiting = f"Waves spend {cycles / stalls.wave_cycles:.0%} of their time {cause}"
    length = f"The run takes {stalls.run_cycles:,} simulated cycles"
    worst = max(stalls.causes_at, key=lambda at: stalls.causes_at[at].get(cause, 0))
    if percent >= _SATURATED_PERCENT:
        title, text = (
            f"The {unit} is the limit, busy {percent}% of the time",
            f"{length}. {waiting}.",
        )
    else:
        title, text = waiting, f"{length}. The {unit} is busiest, for {percent}% of them."
    return Point(WARNING, title, text, "stalls", worst)


def _spills(view: View) -> Point | None:
    scratch = next((each for each in view.traffic if each.what == SCRATCH), None)
    if scratch is None:
        return None
    spilled = view.launch.stats["vgpr_spills"] if view.launch else 0
    title = f"It spills {count(int(spilled), 'VGPR')} to" if spilled else "It keeps private data in"
    title += " scratch memory, inside a loop" if scratch.in_loops else " scratch memory"
    text = f"{len(scratch.places):,} instructions use scratch, {scratch.in_loops:,} in loops."
    for reason in view.launch.spill_reasons[:1] if view.launch and spilled else []:
        text += f" {reason}."
    return Point(BAD if scratch.in_loops else WARNING, title, text, "spills", scratch.places[0])


def _occupancy(view: View, launch: Launch) -> Point:
    waves, most = int(launch.stats["waves"]), int(launch.stats["max_waves"])
    if not launch.limits:
        spare = launch.steps[0].registers - launch.total_vgprs
        text = f"It takes {launch.total_vgprs} vector registers, and could take {spare} more."
        return Point(GOOD, f"Occupancy is full: {most} waves on each SIMD", text, "peak")
    causes = " and ".join(launch.limits)
    verb = "limits" if launch.limits in ([LDS], [GROUP_SIZE]) else "limit"
    title = f"{causes[0].upper()}{causes[1:]} {verb} occupancy to {waves} of {most} waves"
    text = " ".join(_limit(view, launch, limit) for limit in launch.limits)
    at = view.pressure.peak if VECTOR_REGISTERS in launch.limits else None
    return Point(WARNING if 2 * waves <= most else NOTE, title, text, "peak", at)


def _unknown_lds(view: View, launch: Launch) -> Point | None:
    at = next((at for at, text in enumerate(view.texts) if text.startswith(_LDS_ACCESSES)), None)
    if at is None or launch.stats["lds_bytes"]:
        return None
    text = "Occupancy may be lower than shown. Give the size with --dynamic-lds."
    return Point(NOTE, "Its LDS is sized at launch", text, "peak", at)


def _limit(view: View, launch: Launch, limit: str) -> str:
    stats = launch.stats
    if limit == LDS:
        return f"A workgroup of {launch.group_size} takes {stats['lds_bytes']:,} bytes of LDS."
    if limit == GROUP_SIZE:
        return f"Workgroups of {launch.group_size} work-items do not fill the compute unit evenly."
    if limit == SCALAR_REGISTERS:
        return f"It takes {stats['sgprs']} SGPRs."
    step = [step for step in launch.steps if step.registers < launch.total_vgprs][-1]
    fewer = launch.total_vgprs - step.registers
    text = f"It takes {launch.total_vgprs}; {fewer} fewer would make room for {step.waves} waves."
    held = [(kind, number) for kind, number in holders(view).items() if kind in _HOLDERS]
    parts = ", ".join(f"{number} are {_HOLDERS[kind]}" for kind, number in held[:3])
    return (
        f"{text} Of the {sum(holders(view).values())} live at the peak, {parts}." if held else text
    )


def _early_waits(view: View) -> Point | None:
    if not view.loops or view.stalls:  # a run tells better
        return None
    loop = view.loops[0]
    early = [
        wait
        for wait in view.waits
        if loop.start <= wait.at < loop.end
        and wait.distance is not None
        and wait.distance < _SOON
        and waits_for_memory(view, Wait(wait.at, wait.accesses[:1], 0))
    ]
    if not early:
        return None
    text = (
        f"{count(len(early), 'wait')} within {_SOON} instructions of the access, "
        "so only other waves can hide its latency."
    )
    return Point(WARNING, "The main loop stops to wait for memory", text, "waits", early[0].at)


def _main_loop(view: View) -> Point | None:
    if not view.loops or not view.loops[0].busiest or view.stalls:
        return None
    loop = view.loops[0]
    largest = sorted(loop.mix.items(), key=lambda item: -item[1])[:3]
    mix = ", ".join(f"{number:,} {KINDS[kind]}" for kind, number in largest)
    text = (
        f"One wave's trip holds it for {loop.busy_cycles:,} simulated cycles. "
        f"The loop has {loop.instructions:,} instructions: {mix}."
    )
    title = f"The busiest unit in the main loop is the {loop.busiest}"
    return Point(NOTE, title, text, "loops", loop.start)


def _moves(view: View) -> Point | None:
    loop = view.loops[0] if view.loops else None
    moves = loop.mix.get("move", 0) if loop else 0
    if loop is None or moves < max(_MANY_MOVES * loop.instructions, _SOON):
        return None
    title = f"{moves / loop.instructions:.0%} of the main loop only moves registers"
    text = f"That is {moves:,} of its {loop.instructions:,} instructions."
    return Point(WARNING, title, text, "spills", view.kinds.index("move", loop.start))


def _divergence(view: View) -> Point | None:
    inside = [at for at in view.mask_changes if view.depths[at]]
    if not inside:
        return None
    text = (
        f"{count(len(inside), 'change')} of EXEC in loops: the wave runs every path of its lanes."
    )
    return Point(NOTE, "Lanes may take different paths in a loop", text, "divergence", inside[0])
