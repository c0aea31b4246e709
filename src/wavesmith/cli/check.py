"""`wavesmith check`: find missing waits and hazards."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from wavesmith.checker.fault import ERROR, NOTE
from wavesmith.checker.finding import Finding
from wavesmith.checker.inputs import Reader, check
from wavesmith.checker.report import FORMATS, format_report
from wavesmith.cli.shared_options import add_assembly_options, add_jobs_option, count_processes
from wavesmith.errors import Error, printable
from wavesmith.files import refuse_overwrite, write_bytes

_Outcome = list[Finding] | str  # or why the file could not be checked


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="assembly, a code object, a bundle or a library"
    )
    add_input_options(parser)
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument("-o", "--output", default="-", help="the report (default: print it)")
    add_jobs_option(parser)
    parser.add_argument("--no-notes", action="store_true", help="only errors and warnings")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on warnings too")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", default="", help="such as gfx942 (default: the file's own)")
    add_assembly_options(parser)
    parser.add_argument(
        "--wave-size", type=int, choices=(32, 64), default=0, help="for code with no descriptor"
    )


def input_options(args: argparse.Namespace) -> dict[str, Any]:
    return {
        "target": args.target,
        "include_dirs": args.include_dirs,
        "defines": dict(args.defsym),
        "wave_size": args.wave_size,
    }


def execute(args: argparse.Namespace) -> int:
    refuse_overwrite(args.output, args.files)
    Reader(**input_options(args))  # a bad option is one error, not one for each file
    options = input_options(args) | {"notes": not args.no_notes}
    outcomes = list(_with_progress(_check_files(args.files, options, args.jobs), len(args.files)))
    failures = [outcome for outcome in outcomes if isinstance(outcome, str)]
    findings = [each for outcome in outcomes if not isinstance(outcome, str) for each in outcome]
    for failure in failures:
        for line in f"wavesmith: error: {failure}".split("\n"):
            print(printable(line), file=sys.stderr)
    write_bytes(args.output, format_report(findings, failures, args.format).encode())
    if failures:
        return 2
    severities = {finding.severity for finding in findings} - {NOTE}
    return int(bool(severities) if args.strict else ERROR in severities)


def _check_file(options: dict[str, Any], file: str) -> _Outcome:
    try:
        return check(Path(file), **options)
    except Error as error:
        return str(error)
    except OSError as error:
        return f"{error.filename or file}: {error.strerror}"


def _check_files(files: list[str], options: dict[str, Any], jobs: int) -> Iterator[_Outcome]:
    jobs = min(count_processes(jobs), len(files))
    if jobs == 1 or "-" in files:  # only this process has the standard input
        yield from map(partial(_check_file, options), files)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs)
    try:
        yield from pool.map(partial(_check_file, options), files)
    finally:
        pool.shutdown(cancel_futures=True)


def _with_progress(outcomes: Iterable[_Outcome], total: int) -> Iterable[_Outcome]:
    if total == 1 or not sys.stderr.isatty():
        return outcomes
    from rich.console import Console
    from rich.progress import track

    # No thread of its own: workers are forked while it runs.
    console = Console(stderr=True)
    return track(outcomes, "Checking", total, auto_refresh=False, console=console, transient=True)
