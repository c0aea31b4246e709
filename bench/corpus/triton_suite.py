"""Compile the Triton suite ahead of time with Triton 3.9. Neither a GPU nor torch is needed.

NAME.ll is the IR that Triton hands to its code generator, and NAME.ref.s and NAME.ref.hsaco are
what that makes of it. NAME.json holds the launch facts and the seconds that each stage took.
"""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from bench.corpus import triton_kernels as kernels

# BM, BN, BK, warps, waves per execution unit (0: any)
MATMULS = (
    (64, 64, 32, 4, 0),
    (128, 128, 64, 4, 0),
    (128, 128, 64, 4, 3),
    (256, 128, 32, 4, 0),
    (256, 256, 64, 8, 0),
    (256, 256, 64, 4, 0),
)
# D, causal, waves per execution unit
ATTENTIONS = ((64, False, 0), (64, True, 0), (128, False, 0), (128, True, 0), (128, True, 2))


@dataclass
class Case:
    name: str
    kernel: triton.JITFunction
    types: str  # of the run-time arguments, in order
    constants: dict
    options: dict = field(default_factory=dict)


def _plain_cases() -> Iterator[Case]:
    for kernel, types, block in (
        (kernels.vector_add, "*fp32 *fp32 *fp32 i32", 1024),
        (kernels.softmax, "*fp32 *fp32 i32 i32", 4096),
        (kernels.layer_norm, "*fp16 *fp16 *fp16 *fp16 i32 i32 fp32", 2048),
        (kernels.rms_norm, "*bf16 *bf16 *bf16 i32 i32 fp32", 4096),
        (kernels.scan, "*fp32 *fp32 i32", 1024),
        (kernels.histogram, "*i32 *fp32 *i32 *fp32 i32 i32", 1024),
    ):
        yield Case(kernel.__name__, kernel, types, {"BLOCK": block})


def _matmul_cases() -> Iterator[Case]:
    for bm, bn, bk, warps, waves in MATMULS:
        name = f"matmul_{bm}x{bn}x{bk}_w{warps}" + (f"_occ{waves}" if waves else "")
        tile = {"BM": bm, "BN": bn, "BK": bk}
        options = {"num_warps": warps, "waves_per_eu": waves, "num_stages": 2}
        yield Case(name, kernels.matmul, "*fp16 " * 3 + "i32 " * 6, tile, options)
    types = "*fp16 *i32 *fp16 *fp16 i32 i32 i32 i32"
    yield Case("matmul_int4", kernels.matmul_int4, types, {"BM": 64, "BN": 128, "BK": 64})


def _attention_cases() -> Iterator[Case]:
    for d, causal, waves in ATTENTIONS:
        name = f"attention_fwd_d{d}" + "_causal" * causal + (f"_occ{waves}" if waves else "")
        tile = {"D": d, "BM": 128, "BN": 64, "CAUSAL": causal}
        options = {"num_warps": 4, "waves_per_eu": waves, "num_stages": 2}
        yield Case(name, kernels.attention_fwd, "*fp16 " * 4 + "*fp32 i32 fp32", tile, options)
    types = "*fp16 " * 4 + "*fp32 *fp32 *fp16 *fp16 i32 fp32"
    options = {"num_warps": 4, "num_stages": 1}
    for d in (64, 128):
        tile = {"D": d, "BM": 32, "BN": 128}
        yield Case(f"attention_bwd_kv_d{d}", kernels.attention_bwd_kv, types, tile, options)


def _source(case: Case, large_tensors: bool) -> ASTSource:
    """Specialise as the JIT does for aligned tensors and sizes that are multiples of 16."""
    types = case.types.split()
    signature = dict(zip(case.kernel.arg_names, types, strict=False))
    signature |= dict.fromkeys(case.constants, "constexpr")
    attributes = {}
    for index, kind in enumerate(types):
        if kind != "fp32":
            attributes[(index,)] = [["tt.divisibility", 16]]
        if kind.startswith("*") and not large_tensors:
            attributes[(index,)].append(["tt.pointer_range", 32])
    return ASTSource(case.kernel, signature, case.constants, attributes)


def all_cases() -> Iterator[Case]:
    yield from (*_plain_cases(), *_matmul_cases(), *_attention_cases())


def compile_case(case: Case, target: str, large_tensors: bool = False):
    gpu = GPUTarget("hip", target, 64 if target.startswith("gfx9") else 32)
    options = case.options | {"enable_fp_fusion": True}
    return triton.compile(_source(case, large_tensors), gpu, options)


def _write(case: Case, compiled, seconds: dict[str, float], folder: Path) -> None:
    metadata = compiled.metadata
    facts = {
        "symbol": metadata.name,
        "signature": case.types.split(),
        "constants": case.constants,
        "workgroup_size": metadata.num_warps * metadata.warp_size,
        "dynamic_lds_bytes": metadata.shared,
        "fp_contract": metadata.enable_fp_fusion,
        "triton": triton.__version__,
        "seconds": seconds,
    }
    (folder / f"{case.name}.ll").write_text(compiled.asm["llir"], "utf-8")
    (folder / f"{case.name}.ref.s").write_text(compiled.asm["amdgcn"], "utf-8")
    (folder / f"{case.name}.ref.hsaco").write_bytes(compiled.asm["hsaco"])
    (folder / f"{case.name}.json").write_text(json.dumps(facts, indent=1) + "\n", "utf-8")


def build_triton(target: str, folder: Path, *, large_tensors: bool, line_info: bool) -> None:
    seconds: dict[str, float] = {}

    def record(times, **_):
        seconds["frontend"] = times.ir_initialization / 1e6
        seconds.update((stage, micros / 1e6) for stage, micros in times.lowering_stages)

    with tempfile.TemporaryDirectory() as cache:
        triton.knobs.cache.dir = cache
        triton.knobs.compilation.listener = record
        triton.knobs.compilation.disable_line_info = not line_info
        for case in all_cases():
            _write(case, compile_case(case, target, large_tensors), seconds, folder)
