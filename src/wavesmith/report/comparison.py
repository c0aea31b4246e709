"""The same measures of two compilers' code for one kernel."""

from __future__ import annotations

from dataclasses import dataclass

from wavesmith.report.code import KINDS
from wavesmith.report.view import View

_STATS = {
    "vgprs": "VGPRs",
    "agprs": "AGPRs",
    "sgprs": "SGPRs",
    "vgpr_spills": "spilled VGPRs",
    "sgpr_spills": "spilled SGPRs",
    "scratch_bytes": "bytes of scratch",
    "lds_bytes": "bytes of LDS",
}
_WAVES = "waves on each SIMD"


@dataclass
class Row:
    measure: str
    this: int
    other: int
    better: bool | None  # for this one; None if they are equal


@dataclass
class Comparison:
    """`this` and `other` are numbers of views."""

    this: int
    other: int
    rows: list[Row]


def compare(views: list[View]) -> list[Comparison]:
    """Routines pair up by name. If each side has one kernel, so do those."""
    these, others = ({v.name: n for n, v in enumerate(views) if v.subject == s} for s in (0, 1))
    pairs = [(number, others[name]) for name, number in these.items() if name in others]
    kernels = [number for number, view in enumerate(views) if view.launch]
    if not pairs and [views[number].subject for number in kernels] == [0, 1]:
        pairs = [(kernels[0], kernels[1])]
    return [Comparison(this, other, _rows(views[this], views[other])) for this, other in pairs]


def _rows(this: View, other: View) -> list[Row]:
    ours, theirs = _measures(this), _measures(other)
    pairs = {name: (ours[name], theirs[name]) for name in ours if name in theirs}
    return [
        Row(name, a, b, None if a == b else (a > b) == (name == _WAVES))
        for name, (a, b) in pairs.items()
        if a or b
    ]


def _measures(view: View) -> dict[str, int]:
    measures: dict[str, int] = {}
    if view.stalls:
        measures["simulated cycles"] = view.stalls.run_cycles
    if view.launch:
        measures[_WAVES] = int(view.launch.stats["waves"])
        measures |= {label: int(view.launch.stats[name]) for name, label in _STATS.items()}
    measures["vector registers live at the peak"] = sum(held.count for held in view.pressure.held)
    measures["instructions"] = len(view.texts)
    in_loops = [kind for kind, depth in zip(view.kinds, view.depths, strict=True) if depth]
    measures["instructions in loops"] = len(in_loops)
    return measures | {f"{label} in loops": in_loops.count(kind) for kind, label in KINDS.items()}
