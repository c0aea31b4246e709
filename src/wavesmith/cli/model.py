"""`wavesmith model`: check a scheduling model, or show what it says."""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter
from typing import Any

from wavesmith.errors import Error, InputError
from wavesmith.isa.target import TARGET_NAMES, find_target
from wavesmith.model.check import ERROR, GAPS, NOTE, Finding, check_processor, excuse_gaps
from wavesmith.model.processor import Processor
from wavesmith.model.reader import read_description, shipped_path
from wavesmith.model.resolve import COVERED, NO_DATA

_ACTIONS = {
    "check": "list what a model leaves uncovered, and its faulty rules",
    "show": "print what a model says of some instructions, or of all",
}
_FILE_HELP = ".toml or .td; default: the shipped model"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary in _ACTIONS.items():
        add = actions.add_parser(name, help=summary, description=summary).add_argument
        if name == "check":
            add("file", nargs="?", default="", metavar="FILE", help=_FILE_HELP)
            add("--kernels", nargs="+", default=[], metavar="FILE", help="need cover only these")
        else:
            add("words", nargs="*", metavar="[FILE] OPCODE", help=f"FILE is {_FILE_HELP}")
            add("--wave-size", type=int, choices=(32, 64), default=0)
        add("--target", default="", help="for a .td file, the name of one SchedMachineModel")
        add("-I", dest="includes", action="append", default=[], metavar="DIR", help="for TableGen")
        add("--format", choices=("text", "json"), default="text")


def execute(args: argparse.Namespace) -> int:
    return _check(args) if args.action == "check" else _show(args)


def _read(file: str, args: argparse.Namespace, wave_size: int = 0) -> list[Processor]:
    if not file:
        names = [find_target(args.target).name] if args.target else TARGET_NAMES
        return [Processor(read_description(shipped_path(name)), "", wave_size) for name in names]
    try:
        if not file.lower().endswith(".td"):
            return [Processor(read_description(file), args.target, wave_size)]
        from wavesmith.model.tablegen import read_tablegen

        models = {model["target"]: model for model in read_tablegen(file, args.includes)}
        if args.target and args.target not in models:
            raise InputError(f"there is no model {args.target}; there are {', '.join(models)}")
        return [Processor(models[name]) for name in ([args.target] if args.target else models)]
    except Error as error:
        error.file = error.file or file
        raise


def _only(processors: list[Processor]) -> Processor:
    if len(processors) > 1:
        raise InputError(f"choose with --target: {', '.join(each.name for each in processors)}")
    return processors[0]


def _check(args: argparse.Namespace) -> int:
    processors = _read(args.file, args)
    reports = []
    for processor in [_only(processors)] if args.kernels else processors:
        findings = check_processor(processor)
        if args.kernels:
            from wavesmith.cli.model_kernels import check_kernels

            findings = excuse_gaps(findings)
            for file in args.kernels:
                findings += check_kernels(processor, args.file, file)
        reports.append(_report(processor, processor.name or args.file, findings))
    if args.format == "json":
        print(json.dumps({"models": reports}, indent=1))
    else:
        for report in reports:
            _print_report(report, bool(args.kernels))
    return int(any(each["severity"] == ERROR for report in reports for each in report["findings"]))


def _report(processor: Processor, name: str, findings: list[Finding]) -> dict[str, Any]:
    statuses = Counter(
        processor.explain(each)["status"] for each in processor.instructions.values()
    )
    return {
        "name": name,
        "complete": not any(each.kind in (*GAPS, "overlap") for each in findings),
        "instructions": dict(statuses),
        "findings": [finding._asdict() for finding in findings],
    }


def _print_report(report: dict[str, Any], has_kernels: bool) -> None:
    name, findings = report["name"], report["findings"]
    for each in findings:
        if each["severity"] != NOTE or not has_kernels:
            print(f"{name}: {each['severity']}: {each['subject']}: {each['message']}")
    counts = ", ".join(f"{count} {status}" for status, count in report["instructions"].items())
    verdict = "complete" if report["complete"] else "incomplete"
    if has_kernels:
        fails = any(each["kind"] == "kernel" for each in findings)
        verdict += "; it does not cover the kernels" if fails else "; it covers the kernels"
    print(f"{name}: {verdict} ({counts or 'no instructions'})")


def _show(args: argparse.Namespace) -> int:
    words = list(args.words)
    has_file = words and (os.path.splitext(words[0])[1].lower() in (".toml", ".td"))
    processor = _only(_read(words.pop(0) if has_file else "", args, args.wave_size))
    chosen = [each for word in words for each in processor.find(word)]
    answers = [processor.explain(each) for each in chosen or processor.instructions.values()]
    figures = {} if words else processor.description.get("machine", {})
    if args.format == "json":
        print(json.dumps({"machine": figures, "instructions": answers}, indent=1))
    else:
        for name, entry in figures.items():
            print(f"{name} = {entry['value']} ({processor.sources('machine', name)['value']})")
        for answer in answers:
            _print_answer(answer, bool(words))
    return int(bool(words) and any(each["status"] not in (COVERED, NO_DATA) for each in answers))


def _print_answer(answer: dict[str, Any], with_sources: bool) -> None:
    if answer["status"] != COVERED:
        print(f"{answer['name']}: {answer['status']}: {answer['rule']}")
        return
    figures = [f"latency {answer['latency']}", f"issue {answer['issue']}"]
    figures += [f"holds {name} for {cycles}" for name, cycles in answer["holds"].items()]
    print(f"{answer['name']}: {', '.join(figures)}; by {answer['rule']}")
    if with_sources:
        for write in answer["writes"]:
            print(f"  write {write['name']}, latency {write['latency']}")
            for figure, source in write["sources"].items():
                print(f"    {figure}: {source}")
        for read in answer["reads"]:
            after = f" after {', '.join(read['writes'])}" if "writes" in read else ""
            print(f"  source {read['source_index']} is read {read['advance']} cycles late{after}")
