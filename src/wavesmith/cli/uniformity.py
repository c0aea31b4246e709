"""`wavesmith uniformity`: which values of LLVM IR may differ between lanes, and why."""

from __future__ import annotations

import argparse
import json

from wavesmith.errors import Error, InputError, printable
from wavesmith.files import read_text, refuse_overwrite, write_bytes
from wavesmith.uniformity.report import FunctionReport, Step, analyze

_Reports = dict[str, FunctionReport]
_Chains = dict[str, list[Step]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="LLVM IR")
    parser.add_argument("--target", default="", help="gives the wave size (default: the file's)")
    parser.add_argument("--why", metavar="NAME", help="the reasons why this value is divergent")
    parser.add_argument("--function", metavar="NAME", help="only this function")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("-o", "--output", default="-", metavar="OUT", help="default: print it")


def execute(args: argparse.Namespace) -> int:
    refuse_overwrite(args.output, [args.file])
    try:
        text = read_text(args.file)
        reports = _choose(analyze(text, args.target), args.function)
        name = args.why and args.why.removeprefix("%").strip('"')
        chains = {} if name is None else _find_chains(reports, name)
    except Error as error:
        error.file = error.file or args.file
        raise
    if args.format == "json":
        lines = [_as_json(reports, chains)]
    elif chains:
        lines = _explain(args.file, name, chains)
    else:
        lines = _annotate(text, reports)
    write_bytes(args.output, "".join(f"{line}\n" for line in lines).encode("utf-8", "replace"))
    return 0


def _choose(reports: _Reports, wanted: str | None) -> _Reports:
    if not reports:
        raise InputError("there is no function with a body")
    if wanted is None:
        return reports
    name = wanted.removeprefix("@")
    if name not in reports:
        raise InputError(f"there is no function @{name}; there is: {', '.join(reports)}")
    return {name: reports[name]}


def _find_chains(reports: _Reports, name: str) -> _Chains:
    chains = {key: report.why(name) for key, report in reports.items() if name in report.lines}
    if not chains:
        raise InputError(f"no code that can be reached defines %{name}")
    return chains


def _as_json(reports: _Reports, chains: _Chains) -> str:
    functions: dict[str, dict[str, object]] = {
        name: {"divergent": report.divergent, "extra_live_out": report.extra_live_out}
        for name, report in reports.items()
    }
    for name, steps in chains.items():
        functions[name]["why"] = [
            {"value": step.value or None, "line": step.line, "reason": step.reason}
            for step in steps
        ]
    return json.dumps({"functions": functions}, indent=2)


def _explain(file: str, name: str, chains: _Chains) -> list[str]:
    lines: list[str] = []
    for function, steps in chains.items():
        lines.append(f"%{name} in @{function} is {'divergent' if steps else 'uniform'}")
        lines += [f"  {file}:{step.line}: {step}" for step in steps]
    return [printable(line) for line in lines]


def _annotate(text: str, reports: _Reports) -> list[str]:
    """The source, with a margin that marks divergence, and comments that say the rest."""
    marked: set[int] = set()
    notes: dict[int, str] = {}
    for report in reports.values():
        parameters = [f"%{name}" for name in report.divergent if report.lines[name] <= report.line]
        if parameters:
            notes[report.line] = f"  ; divergent: {', '.join(parameters)}"
        marked.update(report.lines[name] for name in report.divergent)
        marked.update(report.divergent_branches)
        for name in report.extra_live_out:
            notes[report.lines[name]] = "  ; live out of its loop"
    lines = []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        margin = "DIVERGENT" if number in marked else ""
        lines.append(f"{margin:9} | {line.rstrip().expandtabs()}{notes.get(number, '')}".rstrip())
    return [printable(line) for line in lines]
