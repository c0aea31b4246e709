"""`wavesmith fix`: add missing waits and nops."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from wavesmith.checker.report import count, finding_text
from wavesmith.cli.check import add_input_options, input_options
from wavesmith.errors import printable
from wavesmith.files import write_bytes
from wavesmith.repair.driver import Fixed, fix


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="assembly or a code object")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="may be FILE, or -")
    parser.add_argument("--tighten", action="store_true", help="also relax needless waits and nops")
    add_input_options(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")


def execute(args: argparse.Namespace) -> int:
    fixed = fix(Path(args.file), tighten=args.tighten, **input_options(args))
    write_bytes(args.output, bytes(fixed))
    for finding in fixed.remaining:  # their lines are those of the new file
        for place in [finding.place, *finding.trail]:
            place.file = args.output if place.file == args.file else place.file
    report = _json(fixed) if args.format == "json" else _text(fixed)
    (sys.stderr if args.output == "-" else sys.stdout).write(report)
    return int(bool(fixed.remaining))


def _json(fixed: Fixed) -> str:
    changes = [{"line": each.line, "old": each.old, "new": each.new} for each in fixed.changes]
    findings = [finding.to_json() for finding in fixed.remaining]
    return json.dumps({"changes": changes, "findings": findings}, indent=1) + "\n"


def _text(fixed: Fixed) -> str:
    lines: list[str] = []
    for change in fixed.changes:
        old, new = change.old.splitlines(), change.new.splitlines()
        edits = [("-", row) for row in old if row not in new]
        edits += [("+", row) for row in new if row not in old]
        lines += [f"line {change.line}: {sign} {' '.join(row.split())}" for sign, row in edits]
    report = "".join(printable(line) + "\n" for line in lines)
    report += "".join(finding_text(finding) for finding in fixed.remaining)
    changes, faults = count(len(fixed.changes), "change"), count(len(fixed.remaining), "fault")
    return f"{report}{changes}, {faults} left\n"
