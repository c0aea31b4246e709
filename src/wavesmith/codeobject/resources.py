"""What each kernel takes, and how many waves that leaves room for: `--stats` and notebooks."""

from __future__ import annotations

import json
from html import escape

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import printable

VECTOR_REGISTERS = "vector registers"
SCALAR_REGISTERS = "scalar registers"
LDS = "LDS"
GROUP_SIZE = "workgroup size"

_HEADINGS = {
    "instructions": "instructions",
    "vgprs": "VGPRs",
    "agprs": "AGPRs",
    "sgprs": "SGPRs",
    "vgpr_spills": "VGPR spills",
    "sgpr_spills": "SGPR spills",
    "scratch_bytes": "scratch",
    "lds_bytes": "LDS",
    "waves": "waves",
    "limited_by": "limited by",
}
_NOTEBOOK_LINES = 2000

Stats = dict[str, int | str]


class Occupancy:
    """Waves per SIMD. Without a `group_size`, that of the largest workgroup that it may have."""

    def __init__(self, kernel: KernelInfo, group_size: int = 0, dynamic_lds: int = 0) -> None:
        target = kernel.target
        self.group_size = group_size or max(
            1, min(kernel.max_group_size, target.max_workgroup_size)
        )
        self.lds_bytes = kernel.lds_bytes + dynamic_lds
        # What each would allow if it were the only limit.
        self.allowed = {
            VECTOR_REGISTERS: target.waves_by_vgprs(kernel.total_vgprs),
            SCALAR_REGISTERS: target.waves_by_sgprs(kernel.sgprs),
            GROUP_SIZE: target.waves_by_workgroup(self.group_size),
        }
        by_lds = target.waves_by_workgroup(self.group_size, self.lds_bytes)
        self.allowed[LDS] = by_lds if by_lds < self.allowed[GROUP_SIZE] else target.max_waves
        self.waves = min(self.allowed.values())
        self.limits = [
            name for name, waves in self.allowed.items() if waves == self.waves < target.max_waves
        ]


def kernel_stats(code: CodeObject) -> list[Stats]:
    return [
        stats_of(kernel, Occupancy(kernel), len(code.routines[name].insts()))
        for name, kernel in code.kernels.items()
    ]


def stats_of(kernel: KernelInfo, occupancy: Occupancy, instructions: int) -> Stats:
    return {
        "kernel": kernel.name,
        "instructions": instructions,
        **{name: getattr(kernel, name) for name in _HEADINGS if hasattr(kernel, name)},
        "lds_bytes": occupancy.lds_bytes,
        "waves": occupancy.waves,
        "max_waves": kernel.target.max_waves,
        "limited_by": ", ".join(occupancy.limits),
    }


def _cells(kernels: list[Stats]) -> list[list[str]]:
    rows = [["kernel", *_HEADINGS.values()]]
    for stats in kernels:
        shown = stats | {"waves": f"{stats['waves']}/{stats['max_waves']}"}
        rows.append([printable(str(shown[name])) or "-" for name in ("kernel", *_HEADINGS)])
    return rows


def format_stats(code: CodeObject, file: str, format: str) -> str:
    """One line of JSON, or a table. Names come last: a mangled one can outgrow the terminal."""
    kernels = kernel_stats(code)
    if format == "json":
        return json.dumps({"file": file, "target": code.target.id, "kernels": kernels})
    rows = _cells(kernels)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [printable(f"{file}: {code.target.id}")]
    for name, *numbers, limit in rows:
        cells = [cell.rjust(width) for cell, width in zip(numbers, widths[1:], strict=False)]
        lines.append("  ".join([*cells, limit.ljust(widths[-1]), name]))
    return "\n".join(lines)


def notebook_html(code: CodeObject) -> str:
    """With no colours of its own, so that it follows the notebook's theme."""
    headings, *rows = _cells(kernel_stats(code))
    table = [_html_row("th", headings), *[_html_row("td", row) for row in rows]]
    lines = code.assembly.split("\n")
    if len(lines) > _NOTEBOOK_LINES:
        lines[_NOTEBOOK_LINES:] = [f"; {len(lines) - _NOTEBOOK_LINES:,} more lines in .assembly"]
    listing = escape("\n".join(lines))
    return (
        f"<p>Code object for <b>{escape(code.target.id)}</b>, {len(bytes(code)):,} bytes</p>"
        f"<table>{''.join(table)}</table><details><summary>Assembly</summary>"
        f'<pre style="max-height: 30em; overflow: auto">{listing}</pre></details>'
    )


def _html_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
