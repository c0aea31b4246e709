"""Run the demo kernels and piglit on an AMD GPU, with our code and with llc's, and compare.

    python -m bench.hardware --target gfx942 [--suite demo piglit] [--only REGEX] [--format json]

THIS HAS NEVER BEEN RUN ON A GPU: only against a mock of the HIP runtime, backed by our emulator.
Neither has any code that wavesmith makes, so use a GPU that you can afford to reset. A fault on the
GPU ends the process; the last name on standard error is the one that was running.

It needs ROCm's libamdhip64, llc-22 and ld.lld-22, and for piglit the corpus. The exit status is 1
if our code fails where llc's passes.
"""

import argparse
import ctypes
import json
import re
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wavesmith
from bench import corpus, llvm, piglit
from bench.hardware.hip import Device, HipError
from bench.piglit_format import parse_subtests
from wavesmith.demo.cases import GROUP_SIZE, cases, source

SIDES = ("llc", "ours")
SUITES = ("demo", "piglit")
NOTICE = "This script had never been run on a GPU when it was written."


class Launch(NamedTuple):
    name: str
    kernel: str
    grid: list[int]  # in work-items
    group: list[int]
    args: list
    verify: Callable[[], str]  # what is wrong with `args` after the run, or ""
    obstacle: str = ""  # why hipModuleLaunchKernel cannot run it


class Program(NamedTuple):
    name: str
    build: Callable[[str], wavesmith.CodeObject]  # by side
    launches: Callable[[wavesmith.CodeObject], list[Launch]]  # with new arguments each time


def _demo(target):
    def build(side):
        if side == "ours":
            return wavesmith.compile(source(), target)
        return wavesmith.load(llvm.compile_ir(source(), target, "-mtriple=amdgcn-amd-amdhsa"))

    def launch(case):
        def verify():
            return "" if case.matches() else "the result is not NumPy's"

        return Launch(case.kernel, case.kernel, [case.work_items], [GROUP_SIZE], case.args, verify)

    return Program("demo", build, lambda _: [launch(case) for case in cases()])


def _piglit(entry):
    tests = parse_subtests(entry.beside(".test").read_text("utf-8"))
    return Program(
        f"piglit/{entry.name}",
        lambda side: piglit.BUILDERS[side](entry),
        lambda code: [_piglit_launch(code, test) for test in tests],
    )


def _piglit_launch(code, test):
    if test.unsupported:
        return Launch(test.name, test.kernel, [], [], [], str, test.unsupported)
    args, group = piglit.prepare_subtest(code, test)
    obstacle = ""
    if not all(arg is None or isinstance(arg, bytes | np.ndarray) for arg in args):
        obstacle = "it has a local, image or sampler argument"
    elif any(test.offset):
        obstacle = "it has a global offset"
    elif any(size % step for size, step in zip(test.grid, group, strict=False)):
        obstacle = "its last workgroup is not whole"
    return Launch(
        test.name, test.kernel, test.grid, group, args, lambda: piglit.verify(test, args), obstacle
    )


def _outcome(device, module, launch, repeats):
    if launch.obstacle:
        return {"status": "skipped", "why": launch.obstacle}
    groups = [size // step for size, step in zip(launch.grid, launch.group, strict=False)]
    try:
        time = device.run(module, launch.kernel, groups, launch.group, launch.args, repeats)
    except HipError as error:
        return {"status": "failed", "why": str(error)}
    if problem := launch.verify():
        return {"status": "failed", "why": problem}
    return {"status": "passed", "microseconds": time}


def compare(device, program, repeats):
    """A row for each launch, with each side's outcome. One row, if a side cannot be loaded."""
    rows = {}
    for side in SIDES:
        print(f"{program.name}, {side}", file=sys.stderr, flush=True)
        try:
            code = program.build(side)
            image = bytes(code)
            with device.load(image) as module:
                for index, launch in enumerate(program.launches(code)):
                    row = rows.setdefault(index, {"name": f"{program.name}: {launch.name}"})
                    row[side] = _outcome(device, module, launch, repeats)
        except (wavesmith.Error, llvm.ToolError, HipError) as error:
            rows = rows or {0: {"name": program.name}}
            for row in rows.values():
                row[side] = {"status": "failed", "why": str(error)}
            if side == SIDES[0]:  # without the baseline there is nothing to compare with
                return [rows[0] | {"ours": {"status": "skipped", "why": "llc's code failed"}}]
    return list(rows.values())


def summarize(rows):
    both = [row for row in rows if all(row[side].get("microseconds") for side in SIDES)]
    ratios = [row["ours"]["microseconds"] / row["llc"]["microseconds"] for row in both]
    statuses = {row["name"]: (row["llc"]["status"], row["ours"]["status"]) for row in rows}
    return {
        "notice": NOTICE,
        **{side: dict(Counter(row[side]["status"] for row in rows)) for side in SIDES},
        "only_llc_passes": [
            name for name, pair in statuses.items() if pair == ("passed", "failed")
        ],
        "time_ratio": statistics.geometric_mean(ratios) if ratios else None,
        "launches": rows,
    }


def _print(summary):
    for row in summary["launches"]:
        for side in SIDES:
            if row[side]["status"] == "failed":
                print(f"FAIL {side} {row['name']}: {row[side]['why']}")
        if row["name"].startswith("demo") and all("microseconds" in row[side] for side in SIDES):
            print(row["name"], *(f"{side} {row[side]['microseconds']:.1f} us" for side in SIDES))
    for side in SIDES:
        print(f"{side}:", ", ".join(f"{n} {status}" for status, n in summary[side].items()))
    print(f"only llc's code passes: {len(summary['only_llc_passes'])}")
    if summary["time_ratio"]:
        print(f"time, ours over llc's, geometric mean: {summary['time_ratio']:.3f}")
    print(NOTICE)


def _programs(options):
    if "demo" in options.suite and re.search(options.only, "demo"):
        yield _demo(options.target)
    if "piglit" in options.suite:
        for entry in corpus.entries(options.corpus, [options.target], ["piglit"]):
            if re.search(options.only, f"piglit/{entry.name}"):
                yield _piglit(entry)


def main(argv=None, open_library=ctypes.CDLL) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench.hardware",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--target", required=True, help="your GPU's, as rocminfo names it")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--only", default="", metavar="REGEX", help="files whose name matches")
    parser.add_argument("--corpus", type=Path, default=corpus.default_root())
    parser.add_argument("--library", default="libamdhip64.so")
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--repeats", type=int, choices=range(1, 1001), default=5, metavar="N")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options = parser.parse_args(argv)
    if "piglit" in options.suite and not corpus.entries(
        options.corpus, [options.target], ["piglit"]
    ):
        parser.error("the corpus lacks piglit: run `python -m bench.corpus`, or pass --suite demo")
    try:
        device = Device(open_library(options.library), options.device)
    except (OSError, HipError) as error:
        parser.error(f"the HIP runtime cannot be used: {error}")
    rows = [row for each in _programs(options) for row in compare(device, each, options.repeats)]
    summary = summarize(rows)
    if options.format == "json":
        print(json.dumps(summary, indent=1))
    else:
        _print(summary)
    return 1 if summary["only_llc_passes"] else 0 if "passed" in summary["llc"] else 2
