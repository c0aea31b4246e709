"""`wavesmith rules`: check the types of rewrite rules, or prove them."""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter
from dataclasses import asdict

from wavesmith.cli.shared_options import add_jobs_option, count_processes
from wavesmith.errors import InputError
from wavesmith.rules.model import Rule
from wavesmith.rules.reader import BUILT_IN, built_in_rules, read_rules
from wavesmith.rules.review import DEFAULT_SECONDS, check_rules, prove_rules
from wavesmith.rules.verdict import ILL_TYPED, OK, PROVED, STATUSES, Verdict

_ACTIONS = {
    "check": "infer types, and find shadowed rules and rewrite cycles",
    "prove": "prove that each rule's result refines what it matches",
}
_MAX_SECONDS = 1e6


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary)
        add = action.add_argument
        add("file", nargs="?", metavar="FILE", help=".rules or .td; default: the built-in rules")
        add("--explain", action="store_true", help="list every rule, with its classes and types")
        add("--rule", action="append", default=[], metavar="NAME", help="only this rule")
        add("-I", dest="includes", action="append", default=[], metavar="DIR", help="for TableGen")
        add("--format", choices=("text", "json"), default="text")
        if name == "prove":
            add_jobs_option(action, default=0)
            add(
                "--timeout",
                type=float,
                default=DEFAULT_SECONDS,
                metavar="SECONDS",
                help="per width",
            )
            add("--no-cache", action="store_true", help="neither use nor keep earlier proofs")


def execute(args: argparse.Namespace) -> int:
    rules = _read(args.file, args.includes)
    if missing := set(args.rule) - {rule.name for rule in rules}:
        raise InputError(f"there is no rule called {min(missing)}", 0, args.file or "")
    wanted = set(args.rule) or {rule.name for rule in rules}
    if args.action == "check":
        is_own = args.file and os.path.realpath(args.file) not in map(
            os.path.realpath, BUILT_IN.values()
        )
        verdicts = check_rules(rules, built_in_rules() if is_own else [])
        verdicts = [verdict for verdict in verdicts if verdict.name in wanted]
        failed = any(verdict.status == ILL_TYPED or verdict.warning() for verdict in verdicts)
    else:
        if not 0 < args.timeout <= _MAX_SECONDS:
            raise InputError(f"--timeout takes a positive number, up to {_MAX_SECONDS:.0f}")
        chosen = [rule for rule in rules if rule.name in wanted]
        verdicts = prove_rules(chosen, args.timeout, count_processes(args.jobs), not args.no_cache)
        failed = any(verdict.status != PROVED for verdict in verdicts)
    if args.format == "json":
        print(json.dumps({"rules": [asdict(verdict) for verdict in verdicts]}, indent=1))
    else:
        _print(verdicts, args.explain, args.explain or bool(args.file or args.rule))
    return int(failed)


def _read(path: str | None, includes: list[str]) -> list[Rule]:
    if path is None:
        return built_in_rules()
    if path.lower().endswith(".td"):
        from wavesmith.rules.tablegen.reader import read_tablegen

        return read_tablegen(path, includes)
    return read_rules(path)


def _print(verdicts: list[Verdict], explain: bool, list_all: bool) -> None:
    for verdict in verdicts:
        if list_all or verdict.warning() or verdict.status not in (OK, PROVED):
            status = f"warning: it {verdict.warning()}" if verdict.warning() else verdict.status
            parts = [f"{verdict.file}:{verdict.line}", verdict.name, status, verdict.details()]
            print(": ".join(filter(None, parts)))
        for line in verdict.explanation if explain else ():
            print(f"    {line}")
    counts = Counter(verdict.status for verdict in verdicts)
    parts = [f"{counts[status]} {status}" for status in STATUSES if counts[status]]
    if warnings := sum(bool(verdict.warning()) for verdict in verdicts):
        parts.append(f"{warnings} with a warning")
    print(", ".join(parts) or "no rules")
