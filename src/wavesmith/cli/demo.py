"""`wavesmith demo`: compile, check and run the built-in kernels, and compare with NumPy."""

from __future__ import annotations

import argparse
import json
from typing import Any

from rich.console import Console
from rich.table import Table

import wavesmith
from wavesmith.demo.cases import GROUP_SIZE, cases, source


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", help="default: gfx942 and gfx1100")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def execute(args: argparse.Namespace) -> int:
    targets = [args.target] if args.target else ["gfx942", "gfx1100"]
    rows = [row for target in targets for row in _try_target(target)]
    passed = all(row["matches_numpy"] and not row["faults"] for row in rows)
    if args.format == "json":
        print(json.dumps({"kernels": rows, "passed": passed}, indent=2))
    else:
        _print_table(rows, passed)
    return 0 if passed else 1


def _try_target(target: str) -> list[dict[str, Any]]:
    code = wavesmith.compile(source(), target)
    faults = [finding for finding in wavesmith.check(code) if finding.severity != "note"]
    rows = []
    for case in cases():
        result = wavesmith.run(code, case.kernel, (case.work_items,), (GROUP_SIZE,), case.args)
        rows.append(
            {
                "target": target,
                "kernel": case.kernel,
                "vgprs": code.kernels[case.kernel].vgprs,
                "sgprs": code.kernels[case.kernel].sgprs,
                "faults": sum(finding.kernel == case.kernel for finding in faults),
                "wave_instructions": result.instructions,
                "matches_numpy": case.matches(),
            }
        )
    return rows


def _print_table(rows: list[dict[str, Any]], passed: bool) -> None:
    table = Table("target", "kernel", "VGPRs", "SGPRs", "faults", "instructions run", "NumPy")
    for row in rows:
        *figures, matches = row.values()
        table.add_row(*map(str, figures), "[green]matches" if matches else "[red]differs")
    console = Console()
    console.print(table)
    verdict = "Every kernel is clean and matches NumPy." if passed else "[red]A kernel failed."
    console.print(f"{verdict} They ran on the emulator, not on a GPU.")
