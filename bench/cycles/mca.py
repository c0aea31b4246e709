"""Compare the simulation with llvm-mca, on the hottest innermost loops of the gfx942 baselines.

Both see one wave on a SIMD. llvm-mca counts a wave's turns to issue, which are four clocks apart.
"""

import argparse
import re
import sys
from statistics import geometric_mean

from bench import corpus, llvm
from bench.cycles.launches import SUITES, NoLaunch, baseline_of, find_launch
from bench.measure.report import format_table
from bench.sweep import sweep
from wavesmith.codeobject.reader import CodeObject

TARGET = "gfx942"
CLOCKS_PER_TURN = 4
ITERATIONS = 20
LEAST_ROUNDS = 4
BRANCH = re.compile(r"s_c?branch\w* (\d+)")
# Stalls that llvm-mca does not know of, or for which it has fixed latencies of its own.
MEMORY_CAUSES = ("loads", "stores", "lds", "scalar_loads", "lds_busy", "vector_memory_busy")
UNCOMPARED = (*MEMORY_CAUSES, "barrier", "branch")


def hottest_loop(instructions: dict) -> list:
    """The body, without its closing branch, of the busiest loop that is a single block."""
    loops, block = [], {}
    for address, each in instructions.items():
        if not (branch := BRANCH.fullmatch(each.text)):
            block[address] = each
            continue
        start = address + 4 + 4 * ((int(branch[1]) ^ 0x8000) - 0x8000)
        if start in block and each.executions >= LEAST_ROUNDS:
            loops.append([inst for at, inst in block.items() if at >= start])
        block = {}
    return max(loops, key=lambda body: sum(each.executions for each in body), default=[])


def mca_clocks(lines: list[str]) -> float:
    options = ["-mtriple=amdgcn", f"-mcpu={TARGET}", f"-iterations={ITERATIONS}"]
    report = llvm.run("llvm-mca-22", *options, stdin="\n".join(lines))
    return CLOCKS_PER_TURN * int(re.search(r"Total Cycles: +(\d+)", report)[1]) / ITERATIONS


def simulated_clocks(body: list, skipped: tuple[str, ...]) -> float:
    stalls = sum(n for each in body for cause, n in each.stalls.items() if cause not in skipped)
    issuing = sum(not each.text.startswith("s_nop") for each in body)  # a nop is all stall
    return CLOCKS_PER_TURN * issuing + stalls / body[0].executions


def compare(entry: corpus.Entry) -> list[float] | None:
    """The loop's length, then both tools' clocks for a round: whole, and without memory."""
    try:
        launch = find_launch(entry)
    except NoLaunch:
        return None
    result = launch.run(CodeObject(baseline_of(entry, launch)), timing=True, strict=False)
    body = hottest_loop(result.timing.replay(workgroups=1).instructions)
    if not body or result.waves > 4 * result.workgroups:
        return None
    lines = [each.text for each in body]
    is_memory = re.compile(r"(ds|global|buffer|scratch|flat|s_load|s_barrier|s_waitcnt)").match
    # A nop takes a turn and nothing else, as a memory instruction does if nobody waits for it.
    computing = ["s_nop 0" if is_memory(line) else line for line in lines]
    return [
        len(body),
        *(simulated_clocks(body, ()), mca_clocks(lines)),
        *(simulated_clocks(body, UNCOMPARED), mca_clocks(computing)),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.cycles.mca", description=__doc__)
    corpus.add_options(parser, ("clblast", "leela", "triton"))
    parser.set_defaults(target=[TARGET])
    options = parser.parse_args()
    if list(options.target) != [TARGET] or set(options.suite) - set(SUITES):
        parser.error(f"this compares {TARGET} only, on the suites {' '.join(SUITES)}")
    found = {e: row for e, row in sweep(compare, corpus.select(options), options.jobs) if row}
    rows = [["clocks a round", "instructions", "simulated", "mca", "without memory", "mca"]]
    rows += [[f"{e.suite}/{e.name}", *(f"{x:,.0f}" for x in row)] for e, row in found.items()]
    print(*format_table(rows), sep="\n")
    for name, at in (("whole", 1), ("without memory", 3)) if found else ():
        ratios = [row[at] / row[at + 1] for row in found.values()]
        spread = f"from {min(ratios):.2f} to {max(ratios):.2f}"
        print(f"simulated over llvm-mca, {name}: {geometric_mean(ratios):.2f}, {spread}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
