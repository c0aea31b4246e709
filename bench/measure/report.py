"""The benchmark's report as text."""

from collections.abc import Iterator, Sequence

from bench.measure.summary import MEASURES
from bench.sweep import group_failures


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, int) or value >= 100:
        return f"{value:,.0f}"
    return f"{value:.2f}"


def format_table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for label, *cells in rows:
        yield "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def _ratios(target: str, suites: dict[str, dict]) -> Iterator[str]:
    shown = [m.name for m in MEASURES if any(row[m.name] is not None for row in suites.values())]
    rows = [[target, "compiled", "failed", *shown, "spilling"]]
    for suite, row in suites.items():
        cells = [_number(row[name]) for name in rows[0][1:-1]]
        rows.append([suite, *cells, f"{row['spilling']}/{row['baseline_spilling']}"])
    return format_table(rows)


def _worst(measure: str, files: list[dict]) -> Iterator[str]:
    rows = [[f"worst {measure}", "ours", "baseline", "ratio"]]
    for file in files:
        ours, baseline = file["ours"], file["baseline"]
        ratio = ours / baseline if baseline else None
        rows.append([f"  {file['file']}", *map(_number, (ours, baseline, ratio))])
    return format_table(rows)


def format_report(report: dict) -> str:
    sections = [[f"Ours over the baseline; lower is better. Build: {report['build']}."]]
    sections += [_ratios(target, suites) for target, suites in report["targets"].items()]
    sections += [_worst(measure, files) for measure, files in report["worst"].items() if files]
    sections.append(
        f"emulator, {target}: {speed / 1e6:.1f} million wave instructions a second"
        for target, speed in report["emulator"].items()
    )
    failed = [(file["name"], file["error"]) for file in report["files"] if file["error"]]
    sections.append(group_failures(failed))
    return "\n\n".join(filter(None, map("\n".join, sections)))
