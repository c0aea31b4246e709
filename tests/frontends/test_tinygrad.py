import os
import subprocess
import sys

import pytest
from support.pages import run_examples

import wavesmith
from bench.plugins.tinygrad_problems import PROBLEMS

pytestmark = pytest.mark.needs("tinygrad")

WITH_A_TABLE = """
@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]
define amdgpu_kernel void @k(i32* %out, i32 %i) #0 {
  %p = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %x = load i32, ptr addrspace(4) %p
  store i32 %x, i32* %out
  ret void
}
"""


@pytest.fixture(autouse=True)
def plugin():
    from tinygrad import Context

    import wavesmith.tinygrad

    with Context(PARALLEL=0, CACHELEVEL=0):
        yield wavesmith.tinygrad


def test_the_page_s_example_runs(tmp_path):
    assert run_examples("tinygrad.md", tmp_path)["product"].any()


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("softmax", "gfx1201"),
        ("matmul_f16", "gfx942"),
        ("matmul_f16", "gfx1100"),
        ("matvec_f16", "gfx950"),
        ("conv3x3_f16", "gfx90a"),
    ],
)
def test_results_match_numpy(name, target):
    from tinygrad import Context

    with Context(DEV=f"WAVESMITH::{target}"):
        assert PROBLEMS[name].solve("WAVESMITH") is None


def test_a_symbolic_size():
    from tinygrad import Tensor, Variable

    data = Tensor(list(range(100)), device="WAVESMITH").realize()
    sums = [data[: Variable("n", 1, 100).bind(n)].sum().item() for n in (1, 37)]
    assert sums == [0, 666]


def test_worker_processes_compile_without_llvm():
    script = """
import wavesmith.tinygrad
from tinygrad import Tensor
from tinygrad.engine import worker
x = Tensor([1.0, 2.0, 5.0]).realize()
print((x - x.max()).contiguous().sum().item(), worker.worker_pool is not None)
"""
    settings = {"DEV": "WAVESMITH", "PARALLEL": "2", "CACHELEVEL": "0", "LLVM_PATH": os.devnull}
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | settings)
    assert printed.split() == [b"-7.0", b"True"]


def test_enable_replaces_another_device_s_compiler(plugin):
    from tinygrad import Context, Device

    with Context(DEV="NULL::gfx942"):
        plugin.enable("NULL")
        assert isinstance(Device["NULL"].compiler, plugin.WavesmithCompiler)


def test_its_loader_finds_the_descriptor_and_the_code(plugin):
    from tinygrad.runtime.support.elf import elf_loader

    binary = plugin.WavesmithCompiler("gfx1100").compile(WITH_A_TABLE)
    image, sections, relocations = elf_loader(binary)
    (start,) = [section.header.sh_addr for section in sections if section.name == ".rodata"]
    code = wavesmith.load(binary)
    kernel = code.kernels["k"]
    assert bytes(image[start : start + 64]) == kernel.descriptor_bytes and not relocations
    assert start == kernel.descriptor_address and kernel.entry_address % 256 == 0
    assert bytes(image[kernel.entry_address :][:32]) == code.image()[kernel.entry_address :][:32]


def test_a_refusal_is_a_compile_error(plugin):
    from tinygrad.device import CompileError

    with pytest.raises(CompileError, match="line 5: .*va_arg"):
        plugin.WavesmithCompiler("gfx942").compile(WITH_A_TABLE.replace("= load", "= va_arg"))
