"""The static measures of a code object, and of the IR that it came from."""

import functools
import hashlib
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import llvm
from bench.corpus import Entry
from bench.measure.costs import overheads, scratch_dwords, scratch_resource
from bench.measure.listing import Instruction, Listing, read_kernels, read_listing
from bench.measure.occupancy import CHIPS, occupancy, register_cap
from bench.measure.weights import weigh
from wavesmith.files import write_bytes

SCHEDULING_SWITCHES = (
    "-amdgpu-sched-strategy=max-ilp",
    "-amdgpu-sched-strategy=max-memory-clause",
    "-amdgpu-sched-strategy=iterative-minreg",
    "-amdgpu-sched-strategy=iterative-maxocc",
    "-amdgpu-use-amdgpu-trackers",
)
IR_INSTRUCTION = re.compile(r"^  [%a-z]", re.M)
IR_LABEL = re.compile(r"^[\w.]+:", re.M)
MATRIX_CALL = re.compile(r"(%[\w.]+) = .*call.* <(\d+) x \w+> @llvm\.amdgcn\.(?:mfma|wmma)(.*)")


@dataclass(frozen=True)
class CodeMeasures:
    """For a file of several kernels, counts are summed and the rest is the worst kernel's."""

    instructions: int  # weighted
    overhead: float  # weighted
    scratch_dwords: int  # weighted
    spilled_vgprs: int
    registers: int  # VGPRs and AGPRs
    occupancy: int
    group_size: int


def read_weighted(data: bytes) -> tuple[Listing, list[dict], Counter[int]]:
    """The listing, the kernels' metadata, and the weights."""
    with tempfile.NamedTemporaryFile(suffix=".hsaco") as file:
        file.write(data)
        file.flush()
        listing, kernels = read_listing(Path(file.name)), read_kernels(Path(file.name))
    names = [kernel[".symbol"].removesuffix(".kd") for kernel in kernels]
    return listing, kernels, weigh(listing, names)


def count_reachable(data: bytes) -> int:
    _, _, weights = read_weighted(data)
    return len(weights)


def resource_of_scratch(code: list[Instruction], kernels: list[dict], target: str) -> str:
    """The SGPRs by which buffer instructions reach scratch, or "" if they cannot."""
    has_scratch = any(kernel[".private_segment_fixed_size"] for kernel in kernels)
    return scratch_resource(code) if has_scratch and target == "gfx90a" else ""


def measure_object(data: bytes, target: str, dynamic_lds_bytes: int = 0) -> CodeMeasures:
    listing, kernels, weights = read_weighted(data)
    code = [inst for inst in listing.instructions if weights[inst.address]]
    if undecoded := [inst for inst in code if inst.mnemonic.startswith((".", "<"))]:
        raise llvm.ToolError(f"llvm-objdump-22 cannot decode the word {undecoded[0].word:08x}")
    resource = resource_of_scratch(code, kernels, target)
    costs = zip(code, overheads(code), strict=True)
    return CodeMeasures(
        instructions=weights.total(),
        overhead=sum(weights[inst.address] * cost for inst, cost in costs),
        scratch_dwords=sum(weights[inst.address] * scratch_dwords(inst, resource) for inst in code),
        spilled_vgprs=sum(kernel.get(".vgpr_spill_count", 0) for kernel in kernels),
        registers=max(kernel[".vgpr_count"] for kernel in kernels),
        occupancy=min(_occupancy(kernel, target, dynamic_lds_bytes) for kernel in kernels),
        group_size=max(kernel[".max_flat_workgroup_size"] for kernel in kernels),
    )


def _occupancy(kernel: dict, target: str, dynamic_lds_bytes: int) -> int:
    return occupancy(
        CHIPS[target],
        vgprs=kernel[".vgpr_count"],
        sgprs=kernel[".sgpr_count"],
        lds_bytes=kernel[".group_segment_fixed_size"] + dynamic_lds_bytes,
        group_size=kernel[".max_flat_workgroup_size"],
    )


def measure_entry(entry: Entry, data: bytes) -> CodeMeasures:
    return measure_object(data, entry.target, entry.facts().get("dynamic_lds_bytes", 0))


@functools.cache
def _measuring_code() -> bytes:
    names = ("code", "costs", "listing", "occupancy", "weights")
    return b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in names)


def _cached(entry: Entry, suffix: str, compute: Callable[[], object]):
    """A result kept beside the file until its baseline or the measuring code changes."""
    path = entry.beside(suffix)
    key = hashlib.sha256(_measuring_code() + entry.baseline_object().read_bytes()).hexdigest()
    if not path.exists() or key not in json.loads(path.read_bytes()):
        write_bytes(str(path), json.dumps({key: compute()}).encode())
    return json.loads(path.read_bytes())[key]


def measure_baseline(entry: Entry) -> CodeMeasures:
    def compute():
        return asdict(measure_entry(entry, entry.baseline_object().read_bytes()))

    return CodeMeasures(**_cached(entry, ".ref.measures", compute))


def least_llc_traffic(entry: Entry) -> int:
    """The least spill traffic that llc reaches, by default or with one scheduling switch."""

    def compute():
        traffic = [measure_baseline(entry).scratch_dwords]
        for switch in SCHEDULING_SWITCHES:
            try:
                data = llvm.compile_ir(entry.text(), entry.target, switch)
            except llvm.ToolError:
                continue  # the experimental schedulers crash on some kernels
            traffic.append(measure_entry(entry, data).scratch_dwords)
        return min(traffic)

    return _cached(entry, ".ref.switches", compute)


def count_ir_instructions(text: str) -> int:
    return len(IR_INSTRUCTION.findall(text))


def accumulator_dwords(text: str) -> int:
    """What the chains of matrix instructions in a block accumulate, per lane.

    A chain that starts from zero is left out: it need not be live together with the others. Of
    several blocks the smallest counts, since a peeled loop updates each accumulator repeatedly.
    """
    totals = []
    for block in IR_LABEL.split(text):
        chains: dict[str, int] = {}
        for result, length, arguments in MATRIX_CALL.findall(block):
            dwords = 0 if "zeroinitializer" in arguments else int(length)
            for name in re.findall(r"%[\w.]+", arguments):
                dwords = chains.pop(name, dwords)
            chains[result] = dwords
        totals.append(sum(chains.values()))
    return min(filter(None, totals), default=0)


def accumulators_fill_cap(text: str, target: str, group_size: int) -> bool:
    """Whether the kernel must spill however it is compiled."""
    asked = re.search(r'"amdgpu-waves-per-eu"="(\d+)', text)
    cap = register_cap(CHIPS[target], waves=int(asked[1]) if asked else 1, group_size=group_size)
    return accumulator_dwords(text) >= cap
