"""Reduce the files' cycles to geometric means by kind of kernel, and write them out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from statistics import geometric_mean

from bench.corpus import APPLICATIONS, PRESSURED
from bench.cycles.measure import Timed
from bench.measure.report import format_table
from bench.sweep import group_failures

_OPENCL = (*APPLICATIONS, "piglit")
_SHOWN_SHARE = 0.005

KINDS: dict[str, Callable[[Timed], bool]] = {
    "OpenCL with loops": lambda t: t.suite in _OPENCL and t.baseline["has_loop"],
    "  without piglit": lambda t: t.suite in APPLICATIONS and t.baseline["has_loop"],
    "OpenCL without loops": lambda t: t.suite in _OPENCL and not t.baseline["has_loop"],
    "  and without piglit": lambda t: t.suite in APPLICATIONS and not t.baseline["has_loop"],
    "Triton": lambda t: t.suite == "triton",
    "baseline spills in a loop": lambda t: t.baseline["spills_in_loop"],
    f"  without {PRESSURED}": lambda t: t.baseline["spills_in_loop"] and t.suite != PRESSURED,
}


def _ratio(timed: Timed, scale: float) -> float:
    ours, baseline = timed.cycles(scale)
    return ours / baseline


def _means(files: Sequence[Timed], scales: Sequence[float]) -> dict[str, dict]:
    groups = {name: list(filter(belongs, files)) for name, belongs in KINDS.items()}
    for timed in files:
        groups.setdefault(f"suite {timed.suite}", []).append(timed)
    return {
        name: {"files": len(members)}
        | {f"x{scale:g}": geometric_mean(_ratio(t, scale) for t in members) for scale in scales}
        for name, members in groups.items()
        if members
    }


def main_scale(scales: Sequence[float]) -> float:
    return 1.0 if 1.0 in scales else scales[0]


def summarise(files: Sequence[Timed], scales: Sequence[float], worst: int) -> dict:
    ran, scale = [timed for timed in files if timed.ours], main_scale(scales)
    targets = sorted({timed.target for timed in ran})
    return {
        "targets": {t: _means([each for each in ran if each.target == t], scales) for t in targets},
        "worst": [_line(t, scale) for t in sorted(ran, key=lambda t: -_ratio(t, scale))[:worst]],
        "not_run": {timed.name: timed.not_run for timed in files if timed.not_run},
        "failed": {timed.name: timed.error for timed in files if timed.error},
        "files": [asdict(timed) for timed in ran],
    }


def _line(timed: Timed, scale: float) -> list[str]:
    sides = [side[str(scale)] for side in (timed.ours, timed.baseline)]
    busiest = [max(side["busy"].items(), key=lambda item: item[1]) for side in sides]
    return [
        timed.name + (" (loop)" if timed.baseline["has_loop"] else ""),
        *(f"{cycles:,}" for cycles in timed.cycles(scale)),
        f"{_ratio(timed, scale):.2f}",
        f"{timed.ours['instructions'] / timed.baseline['instructions']:.2f}",
        "/".join(str(side["resident_waves"]) for side in sides),
        " / ".join(f"{name} {share:.0%}" for name, share in busiest),
    ]


def format_report(report: dict) -> str:
    sections = [["Simulated cycles, ours over the baseline's, by memory latency; lower is better."]]
    for target, means in report["targets"].items():
        rows = [[target, *next(iter(means.values()))]]
        for name, row in means.items():
            files, *ratios = row.values()
            rows.append([name, str(files), *(f"{ratio:.3f}" for ratio in ratios)])
        sections.append(format_table(rows))
    if report["worst"]:
        head = ["worst cycles", "ours", "baseline", "ratio", "executed", "waves", "busiest"]
        sections.append(format_table([head, *report["worst"]]))
    if report["not_run"]:
        sections.append([f"{len(report['not_run'])} files have no launch, or one that is too long"])
    sections.append(group_failures(report["failed"].items()))
    return "\n\n".join(filter(None, map("\n".join, sections)))


def format_details(timed: Timed, scale: float) -> Iterator[str]:
    """Both sides' stalls by cause and by instruction."""
    ours, baseline = sides = [side[str(scale)] for side in (timed.ours, timed.baseline)]
    rows = [[f"{timed.name}, {timed.ours['workgroups']} workgroups", "ours", "baseline"]]
    rows += [[f"  {n}", f"{ours[n]:,}", f"{baseline[n]:,}"] for n in ("cycles", "resident_waves")]
    rows.append(["  executed", *(f"{s['instructions']:,}" for s in (timed.ours, timed.baseline))])
    for name in ours["busy"]:
        if max(side["busy"][name] for side in sides) >= _SHOWN_SHARE:
            rows.append([f"  busy: {name}", *(f"{side['busy'][name]:.0%}" for side in sides)])
    for name in ours["stalls"] | baseline["stalls"]:
        rows.append([f"  stall: {name}", *(f"{side['stalls'].get(name, 0):,}" for side in sides)])
    yield from format_table(rows)
    for label, side in zip(("ours", "baseline"), sides, strict=True):
        yield f"  most stalled, {label}:"
        for text, stalls in side["most_stalled"].items():
            yield f"  {sum(stalls.values()):14,}  {max(stalls, key=stalls.get):19} {text}"
