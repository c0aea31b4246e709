"""Run piglit's OpenCL tests on the emulator, with llc's code and with ours.

    python -m bench.piglit [--code llc ours] [--target gfx942] [--only REGEX] [-j N]

Exits with status 1 if llc's code passes under 97% of the subtests on a target, or if ours fails
one that llc's passes.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from functools import partial

import numpy as np

from bench import corpus
from bench.piglit_format import Buffer, Subtest, parse_subtests
from bench.sweep import describe, sweep
from wavesmith.codeobject.reader import CodeObject
from wavesmith.emulator.arguments import explicit_parameters
from wavesmith.emulator.image_arguments import Image, Sampler
from wavesmith.emulator.launch import Local, run

REQUIRED_SHARE = 0.97
UNWRITTEN = 0xCD  # fills a buffer that is only an output

BUILDERS = {
    "llc": lambda entry: CodeObject(entry.baseline_object().read_bytes()),
    "ours": lambda entry: entry.compile(),
}


def _argument(given, parameter):
    if not isinstance(given, Buffer):
        return given if isinstance(given, Sampler) else given.tobytes()
    if parameter[".value_kind"] == "dynamic_shared_pointer":
        return Local(given.size_bytes)
    if given.is_null:
        return None
    memory = np.full(given.size_bytes, UNWRITTEN, np.uint8)
    if given.values is not None:
        memory[:] = given.values.view(np.uint8).ravel()
    if given.image:
        shape, dtype = given.image
        return Image(memory.view(dtype).reshape(shape))
    return memory


def _ordinal(values):
    """Floats as Python ints whose differences count units in the last place."""
    bits = values.view(f"i{values.itemsize}").astype(object)
    return np.where(bits < 0, -(bits + 2 ** (8 * values.itemsize - 1)), bits)


def mismatch(expected: Buffer, memory: np.ndarray | Image) -> str:
    """The first element that is out of tolerance, or ""."""
    if isinstance(memory, Image):
        memory = memory.texels.view(np.uint8).ravel()
    wanted = expected.values
    found = memory[: wanted.nbytes].view(wanted.dtype).reshape(wanted.shape)
    wanted, found = (values[:, : expected.width].ravel() for values in (wanted, found))
    if wanted.dtype.kind != "f":
        close = abs(found.astype(object) - wanted.astype(object)) <= expected.tolerance
    elif isinstance(expected.tolerance, float):
        close = (found == wanted) | (abs(found - wanted) <= expected.tolerance)
    else:
        close = (abs(_ordinal(found) - _ordinal(wanted)) <= expected.tolerance) & ~np.isnan(found)
    if wanted.dtype.kind == "f":
        close = np.where(np.isnan(wanted), np.isnan(found), close)
    if close.all():
        return ""
    index = np.argmin(close)
    return f"element {index} is {found[index]!s}, not {wanted[index]!s}"


def prepare_subtest(code, test: Subtest):
    """Its arguments, and the shape of its workgroups."""
    kernel = code.kernels[test.kernel]
    parameters = explicit_parameters(kernel)
    args = [_argument(test.argument(index), p) for index, p in enumerate(parameters)]
    group = test.group or kernel.metadata.get(".reqd_workgroup_size") or _some_group(test.grid)
    return args, group


def launch_subtest(code, test: Subtest, **options):
    """The arguments after the run, and the emulator's result."""
    args, group = prepare_subtest(code, test)
    return args, run(code, test.kernel, test.grid, group, args, offset=test.offset, **options)


def run_subtest(code, test: Subtest, **options) -> str:
    """Why the subtest fails, or ""."""
    try:
        if test.unsupported:
            return test.unsupported
        args, _ = launch_subtest(code, test, **options)
    except Exception as error:
        return describe(error)
    return verify(test, args)


def verify(test: Subtest, args) -> str:
    """What is wrong with the arguments after a run, or ""."""
    for index, expected in test.outputs.items():
        if not expected.is_null and (problem := mismatch(expected, args[index])):
            return f"argument {index}: {problem}"
    return ""


def _some_group(grid):
    """OpenCL leaves the choice to the runtime, as long as it divides the grid."""
    group, room = [], 256
    for size in grid:
        group.append(max(step for step in range(1, room + 1) if size % step == 0))
        room //= group[-1]
    return group


def examine(entry, sides, pattern, **options):
    """For each subtest: its name, and by side why it fails."""
    tests = parse_subtests(entry.beside(".test").read_text("utf-8"))
    tests = [test for test in tests if re.search(pattern, test.name)]
    outcomes = [(test.name, {}) for test in tests]
    for side in sides:
        try:
            code, problem = BUILDERS[side](entry), ""
        except Exception as error:
            code, problem = None, describe(error)
        for test, (_, by_side) in zip(tests, outcomes, strict=True):
            by_side[side] = problem or run_subtest(code, test, **options)
    return outcomes


def _listed(names):
    return "; ".join(names[:3]) + (f"; and {len(names) - 3} more" if len(names) > 3 else "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    corpus.add_options(parser, ["piglit"])
    parser.set_defaults(target=corpus.ALL_TARGETS)
    parser.add_argument("--code", nargs="+", choices=BUILDERS, default=list(BUILDERS))
    parser.add_argument(
        "--subtest", default="", metavar="REGEX", help="subtests whose name matches"
    )
    parser.add_argument("--perturb", type=int, metavar="SEED", help="let v_rcp and its kin err")
    parser.add_argument("--max-steps", type=int, default=1_000_000, help="for each wave")
    options = parser.parse_args()
    passed_on = {"perturb": options.perturb, "max_steps": options.max_steps}
    job = partial(examine, sides=options.code, pattern=options.subtest, **passed_on)
    totals, passes, regressions = Counter(), Counter(), defaultdict(list)
    for entry, outcomes in sweep(job, corpus.select(options), options.jobs):
        failures = defaultdict(list)  # a file that does not compile fails all its subtests alike
        for name, by_side in outcomes:
            totals[entry.target] += 1
            for side, problem in by_side.items():
                passes[entry.target, side] += not problem
                if problem:
                    failures[side, problem].append(name)
            if by_side.get("ours") and by_side.get("llc") == "":
                regressions[entry].append(name)
        for (side, problem), names in failures.items():
            print(f"FAIL {side} {entry} [{_listed(names)}]: {problem}", flush=True)
    for entry, names in regressions.items():
        print(f"ONLY LLC PASSES {entry} [{_listed(names)}]")
    for (target, side), passed in passes.items():
        print(f"{target} {side}: {passed} of {totals[target]} ({passed / totals[target]:.1%})")
    short = "llc" in options.code and any(
        passes[target, "llc"] < REQUIRED_SHARE * total for target, total in totals.items()
    )
    return int(short or bool(regressions))


if __name__ == "__main__":
    sys.exit(main())
