"""Compile random kernels, run them on the emulator, and compare with the reference evaluation.

Failures are grouped, and the smallest of each group are shrunk and saved.
"""

import argparse
import functools
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import wavesmith
from bench import corpus, llvm
from bench.sweep import add_jobs_option, describe, failure_kind, group_failures, sweep, time_limit
from tests.support.random_kernels import FEATURES, Case, Kernel, generate, make_case, shrink
from wavesmith.codeobject.reader import CodeObject
from wavesmith.isa.target import find_target

CASE_SECONDS = 60
RUN_FAULTS = ("wrong result", "ExecutionError")


@dataclass(frozen=True)
class Failure:
    target: str
    seed: int
    message: str
    lines: int


def compile_with(compiler: str, text: str, target: str) -> CodeObject:
    if compiler == "llc":
        return CodeObject(llvm.compile_ir(text, target))
    return wavesmith.compile(text, target=target, validate=True)


def fault(case: Case, target: str, compiler: str, check: bool = False) -> str | None:
    """What is wrong with this compiler's code for the case, if anything."""
    try:
        with time_limit(CASE_SECONDS):
            code = compile_with(compiler, case.text, target)
            findings = wavesmith.check(code) if check else []
            errors = [f"check: {each.message}" for each in findings if each.severity == "error"]
            return errors[0] if errors else case.run(code)
    except Exception as error:
        return describe(error)


def kernel_for(options: argparse.Namespace, target: str, seed: int) -> Kernel:
    features = set(options.features) - set(options.without)
    return generate_for(target, seed, features, options.size)


def generate_for(target: str, seed: int, features: Collection[str], size: int) -> Kernel:
    chip = find_target(target)
    in_halves = chip.wave_size == 64 and not chip.has("wave_wide_permute")
    return generate(seed, chip.wave_size, features, size, permutes_in_halves=in_halves)


def try_seed(options: argparse.Namespace, job: tuple[str, int]) -> Failure | None:
    target, seed = job
    case = make_case(kernel_for(options, target, seed))
    message = fault(case, target, options.compiler, options.check)
    return Failure(target, seed, message, case.text.count("\n")) if message else None


def symptom(message: str | None) -> str | None:
    """What must stay the same while a kernel shrinks."""
    return (
        "run" if message and message.startswith(RUN_FAULTS) else message and failure_kind(message)
    )


def save_shrunk(options: argparse.Namespace, failure: Failure) -> str:
    target, compiler = failure.target, options.compiler

    def fails(case: Case) -> bool:
        return symptom(fault(case, target, compiler, options.check)) == symptom(failure.message)

    case = shrink(kernel_for(options, target, failure.seed), fails, options.shrink_seconds)
    path = options.out / f"{target}-{failure.seed}.ll"
    options.out.mkdir(parents=True, exist_ok=True)
    case.save(path)
    lines = [f"{path} ({len(case.text.splitlines())} lines)"]
    lines.append(fault(case, target, compiler, options.check) or "does not fail every time")
    if compiler != "llc" and symptom(failure.message) == "run":
        lines.append(f"llc's code: {fault(case, target, 'llc') or 'right'}")
    flags = " --compiler llc" * (compiler == "llc") + " --check" * options.check
    lines.append(f"python -m bench.random_kernels --target {target}{flags} --replay {path}")
    return "\n  ".join(lines)


def worth_shrinking(failures: list[Failure], count: int) -> list[Failure]:
    """The smallest of each kind. Wrong results all look alike, so each counts as a kind."""
    kinds: dict[object, Failure] = {}
    for failure in sorted(failures, key=lambda failure: failure.lines):
        wrong = failure.message.startswith("wrong result")
        kinds.setdefault(failure.seed if wrong else failure_kind(failure.message), failure)
    return list(kinds.values())[:count]


def search(options: argparse.Namespace) -> int:
    seeds = range(options.seed, options.seed + options.count)
    jobs = [(target, seed) for seed in seeds for target in options.target]
    deadline = time.monotonic() + 60 * options.minutes
    failures, done = [], 0
    for _, failure in sweep(functools.partial(try_seed, options), jobs, options.jobs):
        done += 1
        failures += [failure] if failure else []
        if time.monotonic() > deadline or len(failures) >= options.max_failures:
            break
    print(f"{done - len(failures)} of {done} kernels right ({', '.join(options.target)})")
    failures.sort(key=lambda failure: failure.lines)
    named = [(f"--target {f.target} --seed {f.seed} -n 1", f.message) for f in failures]
    for line in group_failures(named):
        print(line, flush=True)
    chosen = worth_shrinking(failures, options.shrink)
    for _, text in sweep(functools.partial(save_shrunk, options), chosen, options.jobs):
        print(text, flush=True)
    return 1 if failures else 0


def replay(options: argparse.Namespace) -> int:
    status = 0
    for path in options.replay:
        for target in options.target:
            message = fault(Case.load(path), target, options.compiler, options.check)
            print(f"{path}: {target}: {message or 'right'}")
            status |= message is not None
    return status


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench.random_kernels",
        description=__doc__,
        epilog="features:\n" + "\n".join(f"  {name:13} {text}" for name, text in FEATURES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--target", nargs="+", default=corpus.ALL_TARGETS + corpus.WAVE64_TARGETS)
    add("-n", "--count", type=int, default=100, help="seeds to try on each target")
    add("--seed", type=int, default=0, help="the first seed")
    add("--minutes", type=float, default=float("inf"), help="stop after this long")
    add("--max-failures", type=int, default=50, metavar="N", help="stop after this many")
    add("--features", nargs="*", choices=FEATURES, default=FEATURES, metavar="F", help="only these")
    add("--without", nargs="+", choices=FEATURES, default=(), metavar="F", help="all but these")
    add("--size", type=int, default=40, help="statements in a kernel, at most")
    add("--compiler", choices=("ours", "llc"), default="ours")
    add("--check", action="store_true", help="also run `wavesmith check` on the code")
    add("--shrink", type=int, default=3, metavar="N", help="failures to shrink and save")
    add("--shrink-seconds", type=float, default=30, metavar="S", help="for each")
    add("--out", type=Path, default=Path("build/random"), help="where failures are saved")
    add("--replay", nargs="+", type=Path, metavar="FILE", help="run saved .ll files, edited or not")
    add_jobs_option(parser)
    options = parser.parse_args()
    for path in options.replay or ():
        if not (path.is_file() and path.with_suffix(".json").is_file()):
            parser.error(f"a saved failure is {path} and {path.with_suffix('.json')} together")
    return options


if __name__ == "__main__":
    options = parse_options()
    sys.exit(replay(options) if options.replay else search(options))
