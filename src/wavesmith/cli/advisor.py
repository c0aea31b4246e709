"""`wavesmith advisor`: log an eviction policy's decisions, train one, or compare several."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from wavesmith.advisor import evaluate, train
from wavesmith.advisor.kernels import Source, read_sources
from wavesmith.advisor.plot import plot
from wavesmith.advisor.policies import COLUMNS, HEURISTIC, LEARNED
from wavesmith.advisor.record import write_log
from wavesmith.advisor.workers import Progress, open_workers
from wavesmith.cli.shared_options import add_jobs_option, count_processes
from wavesmith.errors import InputError
from wavesmith.files import refuse_overwrite, replace_file, write_bytes
from wavesmith.pipeline.options import checked_cap

_ACTIONS = {
    "log": "write each eviction's features, choice and reward in MLGO's format",
    "train": "learn an eviction policy from LLVM IR",
    "eval": "compare eviction policies' spill traffic and compile time",
}
_SHOWN_SKIPS = 3


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for name, summary in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary)
        add = action.add_argument
        add("paths", nargs="+", metavar="PATH", help="files of LLVM IR, or folders of them")
        add("--target", default="", help="default: the one that each file names")
        add("--fp-contract", action="store_true", help="let any product fuse with a sum")
        add("--format", choices=("text", "json"), default="text")
        {"log": _configure_log, "train": _configure_train, "eval": _configure_eval}[name](action)


def _configure_log(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="LOG", help="the log to write")
    add("--eviction", default=HEURISTIC, metavar="POLICY", help="heuristic, learned or a file")
    add("--max-vgprs", type=int, metavar="N", help="cap VGPRs and AGPRs together")
    add("--columns", type=int, default=COLUMNS, metavar="N", help="the candidates, and one more")
    add("--no-instructions", action="store_true", help="leave out the instruction features")


def _configure_train(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, train.Settings()
    add("-o", "--output", required=True, metavar="POLICY", help="the policy to write")
    add("--method", choices=train.METHODS, default=default.method)
    add("--seed", type=_count, default=default.seed, metavar="N", help="of all random choices")
    add("--generations", type=_count, default=default.generations, metavar="N", help="to evolve")
    add("--largest", type=_count, default=default.largest, metavar="N", help="in instructions")
    add("--no-instructions", action="store_true", help="learn without the instruction features")
    add("--state", metavar="FILE", help="keep finished work here; default: POLICY.state, till done")
    _configure_work(parser, default.caps, default.trials)


def _configure_eval(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="PLOT.svg", help="draw the result")
    add(
        "--policies",
        nargs="+",
        default=[HEURISTIC, LEARNED],
        metavar="POLICY",
        help="heuristic, learned, search or files; the first is the baseline",
    )
    _configure_work(parser, evaluate.CAPS, evaluate.TRIALS)


def _configure_work(parser: argparse.ArgumentParser, caps: tuple[float, ...], trials: int) -> None:
    add = parser.add_argument
    shares = f"of each kernel's registers; default: {' '.join(map(str, caps))}"
    add("--caps", nargs="+", type=_share, default=caps, metavar="SHARE", help=shares)
    add("--trials", type=_count, default=trials, metavar="N", help="of the look-ahead search")
    add_jobs_option(parser, default=0)
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


def _share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a share above 0 and up to 1")
    return float(text)


def execute(args: argparse.Namespace) -> int:
    sources = read_sources(args.paths, args.target, args.fp_contract)
    if args.output is not None:
        _check_output(args.output, sources)
    if args.action != "log":
        args.jobs = count_processes(args.jobs)
    report, lines = {"log": _log, "train": _train, "eval": _eval}[args.action](args, sources)
    if skipped := report.get("skipped"):
        lines.append(f"{len(skipped)} skipped; --format json lists them all")
        lines += [f"  {reason}" for reason in skipped[:_SHOWN_SKIPS]]
    print(json.dumps(report, indent=1) if args.format == "json" else "\n".join(lines))
    return 0


def _check_output(path: str, sources: list[Source]) -> None:
    """Before the work, which can take long."""
    refuse_overwrite(path, [source.name for source in sources])
    real = os.path.realpath(path)
    if path == "-" or (os.path.exists(real) and not os.path.isfile(real)):
        raise InputError("the output must be an ordinary file", 0, path)
    if not os.access(os.path.dirname(real), os.W_OK):
        raise InputError("its folder does not exist, or cannot be written", 0, path)


def _log(args: argparse.Namespace, sources: list[Source]) -> tuple[dict[str, Any], list[str]]:
    kernels: list[dict[str, Any]] = []

    def write(stream: BinaryIO) -> None:
        kernels[:] = write_log(
            stream,
            sources,
            policy=args.eviction,
            max_vgprs=checked_cap(args.max_vgprs),
            columns=args.columns,
            with_instructions=not args.no_instructions,
        )

    replace_file(args.output, write)
    lines = ["{file}: @{kernel}: {decisions} decisions, cost {reward}".format(**k) for k in kernels]
    if not any(kernel["decisions"] for kernel in kernels):
        lines.append("Nothing was evicted; --max-vgprs makes a kernel spill.")
    return {"kernels": kernels}, lines


def _train(args: argparse.Namespace, sources: list[Source]) -> tuple[dict[str, Any], list[str]]:
    settings = train.Settings(
        seed=args.seed,
        method=args.method,
        caps=tuple(args.caps),
        trials=args.trials,
        generations=args.generations,
        with_instructions=not args.no_instructions,
        largest=args.largest,
    )
    state = args.state or f"{args.output}.state"
    with show_progress() as progress:
        with open_workers(args.jobs, args.scheduler, state, progress) as workers:
            result = train.train(sources, workers, settings)
    scope = f"{result.episodes} episodes of {result.kernels} kernels"
    write_bytes(args.output, result.policy_text(settings).encode())
    if not args.state:
        os.remove(state)
    lines = [f"Cost over the heuristic's, on the {scope} that it learned from:"]
    for stage, cost in result.costs.items():
        lines.append(f"  {stage:16} {cost:.4f}{'  (kept)' if stage == result.kept else ''}")
    report = {name: value for name, value in vars(result).items() if name != "network"}
    return report | {"reused": workers.reused}, lines


def _eval(args: argparse.Namespace, sources: list[Source]) -> tuple[dict[str, Any], list[str]]:
    contenders = [evaluate.load_contender(name, args.trials) for name in args.policies]
    if args.output and not args.output.lower().endswith(".svg"):
        raise InputError("the plot is SVG, so its name must end in .svg", 0, args.output)
    with show_progress() as progress:
        with open_workers(args.jobs, args.scheduler, progress=progress) as workers:
            report = evaluate.evaluate(sources, contenders, workers, tuple(args.caps))
    if args.output:
        write_bytes(args.output, plot(report).encode())
    return report, format_policies(report["policies"], len(report["cases"]))


def format_policies(policies: list[dict[str, Any]], cases: int) -> list[str]:
    width = max(len("policy"), *(len(policy["name"]) for policy in policies))
    row = "{name:{width}}  {traffic:7.3f}  {better:6}  {worse:5}  {time:12.2f}"
    return [
        f"{cases} cases that spill, against {policies[0]['name']}:",
        f"{'policy':{width}}  traffic  better  worse  compile time",
        *(row.format(width=width, **policy) for policy in policies),
    ]


@contextmanager
def show_progress() -> Iterator[Progress]:
    """Bars on a terminal; elsewhere a line for each tenth of a stage."""
    if not sys.stderr.isatty():
        yield _print_progress
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True)) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def update(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done)

        yield update


def _print_progress(stage: str, done: int, total: int) -> None:
    if 10 * done // total > 10 * (done - 1) // total:
        print(f"{stage}: {done} of {total}", file=sys.stderr, flush=True)
