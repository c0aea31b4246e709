"""Run kernels, and check that every value we call uniform is equal in all active lanes.

Each such scalar gets a check in inline assembly, which faults if a lane differs from the first.
llc compiles the result. Every branch condition is hidden from it behind more assembly, and so is
the workgroup's shape, so that it cannot make a value uniform by keeping it in an SGPR.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable

import numpy as np

import wavesmith
from bench import corpus, llvm
from bench.applications.trial import emulate, load_study
from bench.corpus import Entry
from bench.sweep import describe, group_failures, sweep
from tests.support.random_kernels import generate, make_case
from wavesmith.codeobject.reader import CodeObject
from wavesmith.isa.target import find_target
from wavesmith.reader import syntax, types
from wavesmith.reader.module import read_module
from wavesmith.reader.syntax import Statement, Value
from wavesmith.reader.tokens import name_of
from wavesmith.uniformity.report import analyze

FEATURES = """branches loops switch returns unstructured irreducible narrow wide arguments global
    constant lds private atomics calls crosslane""".split()
MAX_STEPS = 3_000_000
# The load's address says which check failed. The branch skips three dwords.
CHECK = (
    "s_nop 7;v_readfirstlane_b32 $0, $1;s_nop 7;v_cmp_ne_u32_e32 {vcc}, $0, $1;s_nop 7;"
    "s_cbranch_vccz 3;s_mov_b64 vcc, 0;s_load_dword $0, vcc, {offset}"
).replace(";", "\\0A")
SKIP_WORDS = {"gfx942": 0xBF860003, "gfx1100": 0xBFA30003}  # that branch
SHAPE = re.compile(r"!reqd_work_group_size !\d+")


def _is_checkable(value: Value) -> bool:
    scalar = value.type.kind in (types.INT, types.FLOAT, types.POINTER)
    return scalar and value.type.bits <= 64


def _may_be_undefined(statements: list[Statement]) -> set[Value]:
    """Values that some path makes from `undef` or `poison`, which need not be equal."""
    found: set[Value] = set()
    count = -1
    while len(found) > count:
        count = len(found)
        for s in statements:
            operands = s.operands[s.opcode == "insertelement" :]
            if any(value.kind == syntax.UNDEFINED or value in found for value in operands):
                found.add(s.result)
    return found


def _check(value: Value, number: int, wave_size: int) -> list[str]:
    name, bits, new = value.name, value.type.bits, f"%check.{number}"
    cast = "ptrtoint" if value.type.kind == types.POINTER else "bitcast"
    lines = [f"{new} = {cast} {value.type.name} {name} to i{bits}"]
    lines.append(f"{new}.wide = zext i{bits} {new} to i128")
    text = CHECK.format(vcc="vcc" if wave_size == 64 else "vcc_lo", offset=4 * number)
    for shift in range(0, bits, 32):
        lines.append(f"{new}.from{shift} = lshr i128 {new}.wide, {shift}")
        lines.append(f"{new}.{shift} = trunc i128 {new}.from{shift} to i32")
        call = f'call i32 asm sideeffect "{text}", "=&s,v,~{{vcc}}"(i32 {new}.{shift}) convergent'
        lines.append(f"{new}.first{shift} = {call}")
    return lines


def _hide_condition(line: str, branch: Statement) -> str:
    value, new = branch.operands[0], f"%hidden.{branch.line}"
    type = value.type.name
    return (
        f"{new}.in = zext {type} {value.name} to i128\n"
        f'{new}.out = call i128 asm sideeffect "", "=v,0"(i128 {new}.in)\n'
        f"{new} = trunc i128 {new}.out to {type}\n"
    ) + line.replace(f"{type} {value.name},", f"{type} {new},", 1)


def instrument(text: str, target: str, also: Collection[str] = ()) -> tuple[str, list[str]]:
    """The IR with its checks, and what each checks. `also` names divergent values to check."""
    lines, checked = text.split("\n"), []
    reports, wave_size = analyze(text, target), find_target(target).wave_size
    for name, function in read_module(text).functions.items():
        uniform = reports[name].lines.keys() - set(reports[name].divergent) | set(also)
        undefined = _may_be_undefined([s for block in function.blocks for s in block.statements])
        for block in function.blocks:
            added, last = [], block.statements[-1]
            for value in (s.result for s in block.statements):
                if value and name_of(value.name) in uniform:
                    if _is_checkable(value) and value not in undefined:
                        added += _check(value, len(checked), wave_size)
                        checked.append(f"{value.name} in @{name}")
            end = lines[last.line - 1]
            if len(last.targets) > 1 and last.operands[0].kind == syntax.LOCAL:
                end = _hide_condition(end, last)
            lines[last.line - 1] = "\n".join([*added, end])
    return SHAPE.sub("", "\n".join(lines)), checked


def run_checks(
    text: str, target: str, launch: Callable[[CodeObject], Iterable], also: Collection[str] = ()
) -> tuple[Counter, str]:
    """Counts, and the value that was not uniform if there is one. `launch` gives run results."""
    probed, checked = instrument(text, target, also)
    try:
        code = CodeObject(llvm.compile_ir(probed, target))
        addresses = set().union(*(result.addresses for result in launch(code)))
    except wavesmith.ExecutionError as error:
        if failed := re.search(r"s_load_\w+ s\d+, vcc, (\w+)", str(error)):
            number = 0 if failed[1] == "null" else int(failed[1], 0) // 4
            return Counter(), f"not uniform: {checked[number]}"
        return Counter({"kernels that do not run": 1}), ""
    except (llvm.ToolError, wavesmith.Unsupported):
        return Counter({"kernels that do not run": 1}), ""
    section = next(each for each in code.sections if each.name == ".text")
    word = SKIP_WORDS[target].to_bytes(4, "little")
    reached = sum(section.data[a - section.address :][:4] == word for a in addresses)
    return Counter({"kernels": 1, "values checked": len(checked), "checks reached": reached}), ""


def check_application(entry: Entry) -> tuple[Counter, str]:
    study = load_study([entry.on(t) for t in corpus.TARGETS if entry.on(t).path.exists()])
    if not study or not study.trials:
        return Counter({"kernels without inputs": 1}), ""

    def launch(code):
        for trial in study.trials:
            arguments = study.arguments(trial.plan)
            yield emulate(
                code, study.signature, trial.plan, arguments, strict=False, max_steps=MAX_STEPS
            )

    return run_checks(study.source(entry), entry.target, launch)


def check_random(target: str, seed: int) -> tuple[Counter, str]:
    case = make_case(generate(seed, find_target(target).wave_size, set(FEATURES), 40))

    def launch(code):
        args = [
            np.frombuffer(data, np.uint8).copy() if name in case.expected else data
            for name, data in case.arguments.items()
        ]
        yield wavesmith.run(
            code, "k", case.grid, case.group, args, strict=False, max_steps=MAX_STEPS
        )

    return run_checks(case.text, target, launch)


def examine(job: Entry | tuple[str, int]) -> tuple[Counter, str]:
    try:
        return check_application(job) if isinstance(job, Entry) else check_random(*job)
    except Exception as error:
        return Counter(), describe(error)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.uniformity_run", description=__doc__)
    corpus.add_options(parser, corpus.APPLICATIONS)
    parser.add_argument("--random", type=int, metavar="N", help="N random kernels, not the corpus")
    options = parser.parse_args()
    if options.random:
        jobs = [(target, seed) for seed in range(options.random) for target in options.target]
    else:
        jobs = [entry for entry in corpus.select(options) if not entry.uses_images()]
    totals, failures = Counter(), []
    for job, (counts, failure) in sweep(examine, jobs, options.jobs):
        totals.update(counts)
        failures += [(str(job), failure)] if failure else []
    print(", ".join(f"{count} {name}" for name, count in totals.items()))
    print("\n".join(group_failures(failures)) or "no value differed between lanes")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
