"""What uniformity gains: the scalar unit's share of the work, and registers on GEMM kernels."""

import argparse
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import corpus
from bench.corpus import Entry
from bench.measure.listing import read_kernels, read_listing
from bench.measure.weights import weigh
from bench.sweep import describe, group_failures, sweep
from wavesmith.codeobject.program import Program
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.writer import write_object
from wavesmith.finish.descriptor import describe_kernel
from wavesmith.ir.core import Function, Temp
from wavesmith.ir.generic import INPUT, PER_LANE
from wavesmith.isa.target import find_target
from wavesmith.lower.kernel import find_kernels, lower_kernel
from wavesmith.pipeline.passes import PASSES
from wavesmith.reader.module import read_module
from wavesmith.regalloc.allocate import TooFewLanes
from wavesmith.uniformity import plain

GEMM = re.compile("gemm|matmul", re.I)
# These compute nothing: waits, branches, and the upkeep of lane masks.
NOT_WORK = re.compile(
    r"s_(wait|nop|delay|clause|c?branch|barrier|endpgm|sendmsg|set|code_end)|v_nop|.*\bexec|.*saveexec"
)


def scalar_share(data: bytes) -> float:
    """Of the weighted instructions that do work. A dual-issue pair is two."""
    with tempfile.NamedTemporaryFile(suffix=".hsaco") as file:
        file.write(data)
        file.flush()
        listing, kernels = read_listing(Path(file.name)), read_kernels(Path(file.name))
    weights = weigh(listing, [kernel[".symbol"].removesuffix(".kd") for kernel in kernels])
    scalar = total = 0
    for inst in listing.instructions:
        if not NOT_WORK.match(f"{inst.mnemonic} {inst.operands}"):
            scalar += weights[inst.address] * inst.mnemonic.startswith("s_")
            total += weights[inst.address] * (1 + inst.mnemonic.startswith("v_dual"))
    return scalar / max(total, 1)


def _as_plain(function: Function) -> dict:
    def values(sources):
        return [source for source in sources if isinstance(source, Temp)]

    return {
        block: plain.Block(
            [plain.Instruction(inst.results, values(inst.srcs)) for inst in block.insts],
            block.succs,
            phis={p.results[0]: dict(zip(block.preds, p.srcs, strict=True)) for p in block.phis},
        )
        for block in function.blocks
    }


def nothing(function: Function) -> list[Temp]:
    return []


def written_in_loops(function: Function) -> list[Temp]:
    """extraLiveOut, whether or not the exits are divergent."""
    return [v for found in plain.extra_live_out(_as_plain(function)).values() for v in found]


def live_after_loops(function: Function) -> list[Temp]:
    """Also the values that only pass through."""
    blocks = _as_plain(function)
    values = {v for block in blocks for inst in block.phis + block.insts for v in inst.results}
    live = plain.live_on_exits(blocks, plain.find_cycles(blocks), values)
    return [value for found in live.values() for value in found]


def registers(entry: Entry, forced: Callable[[Function], list[Temp]], lane_vgprs: int = 0) -> int:
    """VGPRs, AGPRs and spilled values, when the values that `forced` picks are per lane."""
    module, program = read_module(entry.text()), Program(find_target(entry.target), 6)
    target = program.target
    kernel = lower_kernel(module, find_kernels(module)[0], target, entry.fp_contract)
    kernel.set_blocks(kernel.blocks)
    kernel.lane_vgprs = lane_vgprs
    try:
        for step in PASSES:
            for value in forced(kernel) if step.name == "uniformity" else []:
                if value.inst.op is not INPUT:  # the launch decides where those are
                    value.inst.flags |= PER_LANE
            step.run(kernel, target)
    except TooFewLanes as shortage:
        return registers(entry, forced, max(shortage.vgprs, lane_vgprs + 1))
    program.kernels = [describe_kernel(kernel, target)]
    return CodeObject(write_object(program)).kernels[kernel.name].vgprs + kernel.spilled_vgprs


def measure(entry: Entry) -> dict[str, float] | str:
    try:
        row = {
            "scalar share": 100 * scalar_share(bytes(entry.compile())),
            "baseline's": 100 * scalar_share(entry.baseline_object().read_bytes()),
        }
        if GEMM.search(entry.name):
            row["GEMM registers"] = registers(entry, nothing)
            row["forcing written"] = registers(entry, written_in_loops)
            row["forcing all live"] = registers(entry, live_after_loops)
    except Exception as error:
        return describe(error)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.uniformity_gain", description=__doc__)
    corpus.add_options(parser, (*corpus.APPLICATIONS, "triton"))
    options = parser.parse_args()
    entries = [entry for entry in corpus.select(options) if not entry.uses_images()]
    groups: dict[str, list[dict[str, float]]] = {}
    failures = []
    for entry, row in sweep(measure, entries, options.jobs):
        if isinstance(row, str):
            failures.append((str(entry), row))
            continue
        for key in (f"{entry.target}/{entry.suite}", f"{entry.target}, all"):
            groups.setdefault(key, []).append(row)
    print("means over files; shares are percentages")
    for key, rows in sorted(groups.items()):
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row[name] for row in rows if name in row] for name in names}
        means = [f"{name} {statistics.fmean(v):.1f} ({len(v)})" for name, v in columns.items()]
        print(f"{key:22}{', '.join(means)}")
    for line in group_failures(failures):
        print(line)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
