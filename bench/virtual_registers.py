"""Run random assembly with virtual registers under small caps, against code with fixed ones.

Even seeds are programs with divergent EXEC, and odd ones are compiled kernels made virtual.
"""

import argparse
import sys

import wavesmith
from bench.sweep import add_jobs_option, describe, sweep
from tests.support.random_kernels import FEATURES, generate, make_case
from tests.virtual.kernels import WAVES
from tests.virtual.programs import compare, virtualize
from wavesmith.isa.target import find_target

SETTINGS = (
    "",
    "max_vgprs=16, max_sgprs=32",
    "max_vgprs=24, schedule=1",
    "max_vgprs=12, max_sgprs=24, schedule=1",
    "max_vgprs=28, max_sgprs=40",
)


def try_compiled(seed: int, target: str, settings: str) -> str | None:
    case = make_case(generate(seed, find_target(target).wave_size, FEATURES, 14))
    assembly = wavesmith.compile(case.text, target).assembly
    if "movrel" in assembly or "gpr_idx" in assembly:  # refused by design
        return None
    return case.run(wavesmith.compile(virtualize(assembly, settings), validate=True))


def try_seed(seed: int) -> str | None:
    number = seed // 2
    target, wave = WAVES[number // 2 % len(WAVES)]
    settings = SETTINGS[number % len(SETTINGS)]
    fault = None
    try:
        if seed % 2:
            fault = try_compiled(number, target, settings.replace("sgprs=24", "sgprs=32"))
        else:
            compare(number, target, wave, settings)
    except Exception as error:
        fault = describe(error)
    return fault and f"seed {seed}, {target}, {settings}: {fault}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.virtual_registers", description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="seed")
    add_jobs_option(parser)
    options = parser.parse_args()
    seeds = list(range(options.first, options.first + options.count))
    faults = [fault for _, fault in sweep(try_seed, seeds, options.jobs) if fault]
    print(*faults, f"{len(faults)} of {len(seeds)} failed", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
