"""Run the applications' kernels on generated inputs, and compare the results with llc's code's.

The first run searches for inputs, and keeps them with llc's results in the corpus's cache.
"""

import argparse
import functools
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import wavesmith
from bench import corpus
from bench.applications.pocl import run_on_pocl
from bench.applications.search import Budget, find_study
from bench.applications.trial import Study, emulate
from bench.corpus import Entry
from bench.corpus.pressured import original_of, with_attribute
from bench.llvm import ToolError
from bench.sweep import describe, group_failures, sweep

STEP_ALLOWANCE = 4  # our code may take this many times llc's steps
LEAST_STEPS = 50_000


@dataclass
class Verdict:
    entry: Entry
    coverage: float = 0
    edited: bool = False
    not_run: str = ""  # the reason
    fault: str = ""


def run_ours(entry: Entry, study: Study, vgprs: int | None) -> Iterator[list]:
    """The arguments after each trial."""
    text = study.source(entry)
    text = with_attribute(text, "amdgpu-num-vgpr", vgprs) if vgprs else text
    code = wavesmith.compile(text, target=entry.target)
    for trial in study.trials:
        arguments = study.arguments(trial.plan)
        limit = max(LEAST_STEPS, STEP_ALLOWANCE * trial.steps)
        emulate(code, study.signature, trial.plan, arguments, max_steps=limit)
        yield arguments


def judge(entry: Entry, study: Study, code: str, vgprs: int | None) -> Verdict:
    verdict = Verdict(entry, study.coverage, bool(study.edit), study.obstacle)
    if not study.trials or code == "llc":
        return verdict
    try:
        runs = run_ours(entry, study, vgprs) if code == "ours" else run_on_pocl(entry, study)
        for trial, after in zip(study.trials, runs, strict=True):
            if mismatch := study.mismatch(trial, entry.target, after):
                verdict.fault = f"{mismatch}; {trial.plan}"
                break
    except ToolError as error:
        verdict.not_run = str(error)
    except Exception as error:
        verdict.fault = describe(error)
    return verdict


def examine(options: argparse.Namespace, entries: list[Entry]) -> list[Verdict]:
    budget = Budget(options.tries, options.seconds, options.max_steps)
    study = find_study(original_of(entries[0]), budget, options.improve)
    return [judge(entry, study, options.code, options.vgprs) for entry in entries]


def print_summary(verdicts: list[Verdict], code: str) -> None:
    print(f"{'':22} kernels    ran  edited  coverage" + "  agree" * (code != "llc"))
    groups: dict[str, list[Verdict]] = {}
    for verdict in sorted(verdicts, key=lambda verdict: verdict.entry):
        groups.setdefault(f"{verdict.entry.target}/{verdict.entry.suite}", []).append(verdict)
    for name, members in (groups | {"all": verdicts}).items():
        ran = [verdict for verdict in members if not verdict.not_run]
        coverage = statistics.fmean([verdict.coverage for verdict in ran] or [0])
        edited, agree = sum(v.edited for v in ran), sum(not v.fault for v in ran)
        row = f"{name:22} {len(members):7} {len(ran):6} {edited:7} {coverage:9.0%}"
        print(row + f" {agree:6}" * (code != "llc"))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.applications", description=__doc__)
    corpus.add_options(parser, (*corpus.APPLICATIONS, corpus.PRESSURED))
    add = parser.add_argument
    add("--code", choices=("ours", "pocl", "llc"), default="ours", help="llc: only find inputs")
    add("--vgprs", type=int, metavar="N", help="cap our code's registers, to make it spill")
    add("-v", "--verbose", action="store_true", help="a line for every kernel")
    add("--improve", type=float, default=0, metavar="C", help="search again below this coverage")
    add("--tries", type=int, default=Budget.tries, metavar="N", help="plans; 4N if none works")
    add("--seconds", type=float, default=Budget.seconds, metavar="S", help="likewise, CPU time")
    add("--max-steps", type=int, default=Budget.steps, metavar="N", help="for llc's waves")
    options = parser.parse_args()
    if unknown := set(options.suite) - {*corpus.APPLICATIONS, corpus.PRESSURED}:
        parser.error(f"{min(unknown)} is not a suite of applications")
    return options


def main() -> int:
    options = parse_options()
    kernels: dict[tuple[str, str], list[Entry]] = {}
    for entry in corpus.select(options):
        kernels.setdefault((entry.suite, entry.name), []).append(entry)
    verdicts = []
    for _, found in sweep(functools.partial(examine, options), kernels.values(), options.jobs):
        verdicts += found
        for verdict in found:
            if options.verbose or verdict.fault.startswith("wrong result"):
                text = verdict.fault or verdict.not_run or f"{verdict.coverage:.0%} executed"
                print(f"{verdict.entry}: {text}", flush=True)
    faults = [(str(v.entry), v.fault) for v in verdicts if v.fault]
    for line in group_failures(pair for pair in faults if not pair[1].startswith("wrong result")):
        print(line)
    print_summary(verdicts, options.code)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
