"""Compile liger-kernel's Triton kernels with us and with LLVM, run both, and compare the memory."""

import argparse
import functools
import json
import re
import sys
from collections import Counter

import numpy as np

import wavesmith.triton
from bench import corpus
from bench.liger.arguments import DTYPES, make_arguments
from bench.liger.kernels import fetch, find_kernels
from bench.sweep import describe
from bench.triton_problems import BFLOAT, HALF, widen

GRID = (2, 2, 1)
MAX_STEPS = 300_000
TOLERANCES = {"fp32": 2e-5, "fp16": 2 * HALF, "bf16": 2 * BFLOAT}  # we fuse other products
SAME, CLOSE, NO_REFEREE, FAILED = "same bits", "within rounding", "no referee", "failed"


def execute(kernel, arguments: dict, target: str):
    """The compiled kernel. Programs run one at a time, in case the made-up strides overlap."""
    with wavesmith.triton.emulate(target, resident_groups=1, max_steps=MAX_STEPS):
        return kernel[GRID](**arguments, enable_fp_fusion=True)


def memory(arguments: dict) -> dict[str, np.ndarray]:
    tensors = {name: getattr(value, "base", value) for name, value in arguments.items()}
    return {name: each.array for name, each in tensors.items() if hasattr(each, "array")}


def compare(ours: dict, theirs: dict, before: dict, tolerance: float) -> tuple[str, str]:
    verdict = SAME
    for name, expected in theirs.items():
        if ours[name].tobytes() != expected.tobytes():
            verdict = CLOSE
            actual, wanted = widen(ours[name]), widen(expected)
            written = wanted[(expected != before[name]) & np.isfinite(wanted)]
            typical = np.abs(written).mean() if written.size else 0
            rtol = tolerance if expected.dtype.kind != "i" else 0
            wrong = np.flatnonzero(~np.isclose(actual, wanted, rtol, rtol * typical, True))
            if wrong.size:
                values = f"{actual[wrong[0]]:.7g}, not {wanted[wrong[0]]:.7g}"
                return FAILED, f"{name}[{wrong[0]}] is {values} ({wrong.size} differ)"
    if all(theirs[name].tobytes() == before[name].tobytes() for name in theirs):
        return NO_REFEREE, "it writes nothing with these arguments"
    return verdict, ""


def examine(name: str, kernel, target: str, dtype: str, seed: int) -> tuple[str, str]:
    make = functools.partial(make_arguments, name.partition(".")[0], kernel.arg_names, dtype, seed)
    theirs, ours = make(), make()
    wavesmith.triton.disable()
    try:
        execute(kernel, theirs, target)
    except Exception as error:
        return NO_REFEREE, f"with LLVM: {describe(error)}"
    wavesmith.triton.enable()
    try:
        compiled = execute(kernel, ours, target)
    except Exception as error:
        return FAILED, describe(error)
    for finding in wavesmith.check(wavesmith.load(compiled.kernel)):
        if finding.severity == "error":
            return FAILED, f"check: {finding.message}"
    return compare(memory(ours), memory(theirs), memory(make()), TOLERANCES[dtype])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.liger", description=__doc__)
    add = parser.add_argument
    add("--target", nargs="+", default=corpus.TARGETS)
    add("--dtype", nargs="+", choices=DTYPES, default=["bf16"], help="of the tensors")
    add("--only", type=re.compile, default="", metavar="REGEX", help="matches MODULE.KERNEL")
    add("--seed", type=int, default=0)
    add("--format", choices=("text", "json"), default="text")
    options = parser.parse_args()
    kernels = find_kernels(fetch(corpus.default_root() / "cache"))
    report = {}
    for target, dtype in ((t, d) for t in options.target for d in options.dtype):
        results = report[f"{target} {dtype}"] = {}
        for name in filter(options.only.search, kernels):
            verdict, reason = examine(name, kernels[name], target, dtype, options.seed)
            results[name] = {"verdict": verdict, "reason": reason}
            if reason and options.format == "text":
                print(f"{target} {dtype} {name}: {verdict}: {reason}", flush=True)
    if options.format == "json":
        print(json.dumps(report, indent=1))
    counts = {run: Counter(each["verdict"] for each in report[run].values()) for run in report}
    for run, counted in counts.items() if options.format == "text" else ():
        print(f"{run}: " + ", ".join(f"{count} {verdict}" for verdict, count in counted.items()))
    return int(any(counted[FAILED] for counted in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
