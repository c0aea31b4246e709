"""Collect the IR that tinygrad 0.14 renders for a set of workloads, with no GPU.

NAME.raw.ll is the IR as tinygrad hands it to its compiler, and NAME.ll the same after LLVM's
default<O2>, the pipeline that tinygrad runs. tinygrad's own LLVM binding is not loaded.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.llvm import run


def _workloads():
    from tinygrad import Tensor, dtypes

    def f32(*shape):
        return Tensor.empty(*shape)

    def f16(*shape):
        return Tensor.empty(*shape, dtype=dtypes.half)

    def bf16(*shape):
        return Tensor.empty(*shape, dtype=dtypes.bfloat16)

    return {
        "add": lambda: f32(1 << 20) + f32(1 << 20),
        "gelu": lambda: f16(1024, 4096).gelu(),
        "sum": lambda: f32(1 << 22).sum(),
        "row_max": lambda: f32(1024, 4096).max(1),
        "argmax": lambda: f32(64, 32000).argmax(1),
        "cumsum": lambda: f32(64, 1024).cumsum(1),
        "softmax": lambda: f32(1024, 4096).softmax(),
        "layer_norm": lambda: f32(1024, 4096).layernorm(),
        "matvec_f16": lambda: f16(1, 4096) @ f16(4096, 4096),
        "matmul_f32": lambda: f32(2048, 2048) @ f32(2048, 2048),
        "matmul_f16": lambda: f16(4096, 4096) @ f16(4096, 4096),
        "matmul_bf16": lambda: bf16(4096, 4096) @ bf16(4096, 4096),
        "conv3x3_f32": lambda: f32(8, 64, 56, 56).conv2d(f32(64, 64, 3, 3), padding=1).relu(),
        "conv3x3_f16": lambda: f16(8, 64, 56, 56).conv2d(f16(64, 64, 3, 3), padding=1).relu(),
        "attention": lambda: f16(2, 8, 1024, 64).scaled_dot_product_attention(
            f16(2, 8, 1024, 64), f16(2, 8, 1024, 64), is_causal=True
        ),
    }


def _render(target: str) -> dict[str, str]:
    # The NULL device renders kernels and runs nothing. PARALLEL=0 keeps compilation in this
    # process, where the recorder is.
    os.environ.update(DEV=f"NULL:AMDLLVM:{target}", CACHELEVEL="0", PARALLEL="0")
    from tinygrad.device import Compiler
    from tinygrad.runtime.support import compiler_llvm

    rendered = []

    class Recorder(Compiler):
        def __init__(self, arch):
            super().__init__(None)

        def compile(self, src):
            rendered.append(src)
            return src.encode()

    compiler_llvm.AMDLLVMCompiler = Recorder
    kernels = {}
    for name, workload in _workloads().items():
        rendered.clear()
        workload().realize()
        for index, text in enumerate(rendered):
            kernels[name if len(rendered) == 1 else f"{name}_{index}"] = text + "\n"
    return kernels


def build_tinygrad(target: str, folder: Path) -> None:
    # tinygrad chooses its device on import, so each target needs a fresh process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        kernels = pool.submit(_render, target).result()
    machine = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-mattr=+cumode"]
    # The raw IR has allocas in address space 0, which the verifier refuses under an AMD triple.
    # The pipeline promotes them, and llc verifies the result.
    passes = ["-disable-verify", "-passes=default<O2>"]
    for name, raw in kernels.items():
        optimised = run("opt-22", *machine, *passes, "-S", stdin=raw)
        (folder / f"{name}.raw.ll").write_text(raw, "utf-8")
        (folder / f"{name}.ll").write_text(optimised, "utf-8")
