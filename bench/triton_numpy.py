"""Run the Triton kernels on the emulator, and compare their results with NumPy's."""

import argparse
import functools
import sys

import numpy as np

from bench import corpus
from bench.sweep import describe, sweep
from bench.triton_problems import PROBLEMS, UNTOUCHED, Output, Problem, widen
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.launch import Result, run

MAX_STEPS = 200_000
UNUSED_SCRATCH_POINTERS = [None, None]  # Triton appends these to every signature


def mismatch(output: Output) -> str | None:
    actual, expected = widen(output.actual), output.expected
    written = expected != UNTOUCHED
    typical = np.abs(expected[written]).mean()
    allowed = output.tolerance * (np.abs(expected) + typical) * written
    wrong = np.argwhere(~(np.abs(actual - expected) <= allowed))
    if not len(wrong):
        return None
    first = tuple(wrong[0].tolist())
    values = f"{actual[first]:.7g}, not {expected[first]:.7g}"
    count = f"{len(wrong)} of {expected.size} differ"
    return f"wrong result: {output.name}{list(first)} is {values} ({count})"


def make_problem(entry: corpus.Entry, seed: int = 0, long: bool = False) -> Problem:
    facts = entry.facts()
    return PROBLEMS[facts["symbol"]](np.random.default_rng(seed), **facts["constants"], long=long)


def run_problem(entry: corpus.Entry, code: CodeObject, problem: Problem, **options) -> Result:
    facts = entry.facts()
    size, (columns, rows) = facts["workgroup_size"], problem.programs
    return run(
        code,
        facts["symbol"],
        grid=(columns * size, rows),
        group=(size, 1),
        args=problem.args + UNUSED_SCRATCH_POINTERS,
        dynamic_lds=facts["dynamic_lds_bytes"],
        **options,
    )


def fault(seed: int, job: tuple[corpus.Entry, str]) -> str | None:
    entry, side = job
    problem = make_problem(entry, seed)
    try:
        ours = side == "ours"
        code = entry.compile() if ours else CodeObject(entry.baseline_object().read_bytes())
        run_problem(entry, code, problem, seed=seed, max_steps=MAX_STEPS)
    except Exception as error:
        return describe(error)
    return next(filter(None, map(mismatch, problem.outputs)), None)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.triton_numpy", description=__doc__)
    corpus.add_options(parser, ["triton"])
    parser.set_defaults(target=corpus.ALL_TARGETS)
    sides = ("ours", "triton")
    parser.add_argument("--code", nargs="+", choices=sides, default=sides, help="whose code to run")
    parser.add_argument("--seed", type=int, default=0, help="of the inputs and the garbage")
    options = parser.parse_args()
    if set(options.suite) != {"triton"}:
        parser.error("only the suite triton has NumPy references")
    files, status = corpus.select(options), 0
    for side in options.code:
        right, jobs = 0, [(entry, side) for entry in files]
        for (entry, _), message in sweep(
            functools.partial(fault, options.seed), jobs, options.jobs
        ):
            right += message is None
            if message:
                print(f"{side}: {entry}: {message}", flush=True)
        print(f"{side}: {right} of {len(files)} match NumPy", flush=True)
        status |= right < len(files)
    return status


if __name__ == "__main__":
    sys.exit(main())
