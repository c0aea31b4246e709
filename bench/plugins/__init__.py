"""Compare each plug-in with the tool's own LLVM, in one run. Ratios are ours over stock.

Triton: the CPU time of `triton.compile` from Python source to code object, and of its last two
stages alone. tinygrad: the CPU time of its compiler, and what the kernels cost on the emulator,
where the results of both must match NumPy's.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from bench import corpus, llvm
from bench.measure.timing import build_kind
from bench.sweep import describe

Costs = dict[str, float]
Pairs = dict[str, tuple[Costs, Costs]]  # ours and stock, by kernel


def measure_triton(target: str, only: re.Pattern[str]) -> Pairs:
    import triton

    import wavesmith.triton
    from bench.corpus.triton_suite import all_cases, compile_case

    def cost(case, switch) -> Costs:
        clock = {}

        def timed(name, stage):
            def run(*args):
                clock[name] = time.process_time()
                result = stage(*args)
                clock[f"after {name}"] = time.process_time()
                return result

            return run

        def watch(backend=None, stages=None, *_):
            for name in ("amdgcn", "hsaco") if stages else ():
                stages[name] = timed(name, stages[name])
            return "timed", "timed"

        triton.knobs.runtime.add_stages_inspection_hook = watch
        switch()
        start = time.process_time()
        compile_case(case, target)
        back_end = clock["after hsaco"] - clock["amdgcn"]
        return {"end to end": time.process_time() - start, "back end": back_end}

    cases = [case for case in all_cases() if only.search(case.name)]
    sides = (wavesmith.triton.enable, wavesmith.triton.disable)
    with tempfile.TemporaryDirectory() as cache:
        triton.knobs.cache.dir = cache
        triton.knobs.compilation.always_compile = True
        for switch in sides:  # both load their libraries
            cost(next(all_cases()), switch)
        return {case.name: tuple(cost(case, switch) for switch in sides) for case in cases}


def measure_tinygrad(target: str, only: re.Pattern[str]) -> Pairs:
    library = Path(llvm.run("llvm-config-22", "--libdir").strip(), "libLLVM.so")
    os.environ.update(LLVM_PATH=str(library), CACHELEVEL="0", PARALLEL="0")
    from tinygrad import Context
    from tinygrad.renderer.llvmir import AMDLLVMRenderer

    import wavesmith.tinygrad
    from bench.plugins.tinygrad_problems import PROBLEMS

    sides = (wavesmith.tinygrad.WavesmithRenderer, AMDLLVMRenderer)
    # tinygrad gives gfx90a the matrix instructions of RDNA3, and LLVM then ends the process.
    with Context(DEV=f"WAVESMITH::{target}", TC=int(target != "gfx90a")):
        return {
            name: tuple(_tinygrad_cost(name, problem, renderer) for renderer in sides)
            for name, problem in PROBLEMS.items()
            if only.search(name)
        }


def _tinygrad_cost(name: str, problem, renderer: type) -> Costs:
    from unittest.mock import patch

    from tinygrad import Device
    from tinygrad.codegen import to_program_cache

    import wavesmith

    wavesmith.tinygrad.enable("WAVESMITH", renderer)
    device, costs = Device["WAVESMITH"], Counter()
    compile_source, run = device.compiler.compile, wavesmith.run

    def timed_compile(source):
        compile_source(source)  # the first call of all loads libraries and tables
        start = time.process_time()
        binary = compile_source(source)
        costs["compile time"] += time.process_time() - start
        return binary

    def timed_run(code, kernel, *args, **_):
        result = run(code, kernel, *args, timing=True)
        costs.update({"executed instructions": result.instructions, "cycles": result.cycles})
        costs["registers"] = max(costs["registers"], code.kernels[kernel].total_vgprs)
        return result

    to_program_cache.clear()
    with patch.object(device.compiler, "compile", timed_compile), patch("wavesmith.run", timed_run):
        try:
            fault = problem.solve("WAVESMITH")
        except Exception as error:
            fault = describe(error)
    if fault:
        print(f"{name}, with {renderer.__name__}: {fault}", file=sys.stderr)
    return {} if fault else dict(costs)


def summarise(pairs: Pairs) -> dict:
    right = {name: pair for name, pair in pairs.items() if all(pair)}
    ratios = {}
    for measure in next(iter(right.values()))[0] if right else ():
        each = {name: ours[measure] / stock[measure] for name, (ours, stock) in right.items()}
        ours, stock = (sum(pair[side][measure] for pair in right.values()) for side in (0, 1))
        worst = max(each, key=each.get)
        ratios[measure] = {
            "geometric mean": geometric_mean(each.values()),
            "total": ours / stock,
            "worst": each[worst],
            "worst kernel": worst,
        }
    failed = [name for name, (ours, _) in pairs.items() if not ours]
    return {"compared": len(right), "failed": failed, "ratios": ratios, "kernels": pairs}


def format_summary(title: str, summary: dict) -> str:
    lines = [f"{title}: {summary['compared']} compared, {len(summary['failed'])} failed"]
    for measure, row in summary["ratios"].items():
        figures = ", ".join(f"{key} {row[key]:.2f}" for key in ("geometric mean", "total", "worst"))
        lines.append(f"  {measure:22} {figures} ({row['worst kernel']})")
    return "\n".join(lines)


TOOLS = {"triton": measure_triton, "tinygrad": measure_tinygrad}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.plugins", description=__doc__)
    parser.add_argument("--tool", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--target", nargs="+", default=corpus.TARGETS)
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    options = parser.parse_args()
    report = {}
    for tool, target in ((tool, target) for tool in options.tool for target in options.target):
        summary = report[f"{tool} {target}"] = summarise(TOOLS[tool](target, options.only))
        if options.format == "text":
            print(format_summary(f"{tool} {target}, {build_kind()}", summary), flush=True)
    if options.format == "json":
        print(json.dumps({"build": build_kind(), **report}, indent=1))
    return int(any(summary["failed"] for summary in report.values()))
