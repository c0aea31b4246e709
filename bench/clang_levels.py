"""Compile piglit's OpenCL source through clang at low optimisation levels, and run it.

Only the subtests that llc's code passes count.
"""

import argparse
import functools
import sys
import tempfile
from collections import Counter
from pathlib import Path

import wavesmith
from bench import corpus
from bench.corpus import opencl
from bench.piglit import BUILDERS, run_subtest
from bench.piglit_format import parse_subtests
from bench.sweep import describe, group_failures, sweep

LEVELS = {
    "O0": ["-O0"],
    "O1": ["-O1"],
    "unoptimised": ["-Xclang", "-disable-llvm-passes"],  # -O3's IR before any pass
}


@functools.cache
def _programs(cache: Path) -> dict:
    return {program.name: program for program in opencl.programs(cache, "piglit")}


def _compile(entry: corpus.Entry, level: str) -> wavesmith.CodeObject:
    cache = entry.root / "cache"
    program = _programs(cache)[entry.name]
    libraries = f"--rocm-device-lib-path={opencl.fetch_device_libs(cache)}"
    options = [libraries, "-w", "-Wno-incompatible-pointer-types", *program.flags.split()]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "k.cl")
        source.write_text(program.source, "utf-8")
        return wavesmith.compile(
            source,
            entry.target,
            include_dirs=[program.include],
            clang_options=options + LEVELS[level],
        )


def examine(job: tuple[corpus.Entry, str]) -> list[str]:
    """Why each subtest fails, or ""."""
    entry, level = job
    baseline = BUILDERS["llc"](entry)
    tests = parse_subtests(entry.beside(".test").read_text("utf-8"))
    tests = [test for test in tests if not run_subtest(baseline, test)]
    try:
        code = _compile(entry, level)
    except Exception as error:
        return [describe(error)] * len(tests)
    return [run_subtest(code, test) for test in tests]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.clang_levels", description=__doc__)
    corpus.add_options(parser, ["piglit"])
    parser.add_argument("--level", nargs="+", choices=LEVELS, default=list(LEVELS))
    options = parser.parse_args()
    jobs = [(entry, level) for level in options.level for entry in corpus.select(options)]
    passed, tried, failures = Counter(), Counter(), []
    for (entry, level), faults in sweep(examine, jobs, options.jobs):
        tried[entry.target, level] += len(faults)
        passed[entry.target, level] += faults.count("")
        failures += [(f"{entry} {level}", fault) for fault in faults if fault]
    print(*group_failures(failures), sep="\n")
    for (target, level), count in tried.items():
        print(f"{target} {level}: {passed[target, level]} of {count}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
