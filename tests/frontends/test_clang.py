import shlex
import subprocess
import sys

import numpy as np
import pytest
from support.pages import examples, run_examples

import wavesmith
from wavesmith.cli.main import main

pytestmark = pytest.mark.needs("clang-22")

OPENCL = """
#include "step.h"
kernel void k(global int *data) { data[__builtin_amdgcn_workitem_id_x()] += STEP * TIMES * ON; }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Where clang finds nothing of ROCm."""
    monkeypatch.chdir(tmp_path)
    for name in ("HIP_DEVICE_LIB_PATH", "HIP_PATH", "ROCM_PATH"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def compile_source(folder, name, text, **options):
    (folder / name).write_text(text)
    return wavesmith.compile(folder / name, "gfx942", **options)


def test_the_page_s_examples_run(folder):
    (folder / "scale.hip").write_text(*examples("clang.md", "cpp"))
    assert main(shlex.split(*examples("clang.md", "sh"))[1:]) == 0
    assert "bias" in wavesmith.load(folder / "scale.hsaco").symbols
    assert run_examples("clang.md", folder)["data"][1] == 3.5


@pytest.mark.parametrize("name", ["k.cl", "K.CL", "@a b.cl"])
def test_macros_and_headers_reach_clang(folder, name):
    (folder / "my headers").mkdir()
    (folder / "my headers/step.h").write_text("#define STEP 5\n")
    (folder / name).write_bytes(("\ufeff" + OPENCL.replace("\n", "\r\n")).encode())
    options = ["-mcpu=gfx1100", "-I", "my headers", "-DTIMES=(1 + 2)", "-D", "ON", "-o", "k.hsaco"]
    assert main(["compile", name, *options]) == 0
    data = np.arange(32, dtype=np.int32)
    wavesmith.run(wavesmith.load(folder / "k.hsaco"), "k", 32, 32, [data])
    assert (data == np.arange(32) + 15).all()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("k.cl", "kernel void k() { nonsense; }", "k.cl:1:19: error: use of undeclared"),
        ("k.cl", "kernel void k(global int *p) { *p = get_global_id(0); }", "rocm-device-libs"),
        ("k.hip", "#include <hip/hip_runtime.h>", "install HIP"),
        ("k.cl", "kernel void k(global int *p) {\n *p = __builtin_pow(*p, 1.7); }", r"k\.cl:2"),
    ],
)
def test_what_cannot_compile_says_why(folder, name, text, message):
    with pytest.raises(wavesmith.Error, match=message):
        compile_source(folder, name, text)


def test_a_missing_clang_or_target_is_named(folder, monkeypatch):
    (folder / "k.cl").write_text("")
    with pytest.raises(wavesmith.InputError, match="--target"):
        wavesmith.compile(folder / "k.cl")
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(wavesmith.Unsupported, match="apt install clang"):
        wavesmith.compile(folder / "k.cl", "gfx942")


def test_a_constructor_on_the_device_is_refused(folder):
    text = "struct S { volatile int x; __device__ S() { x = 1; } }; __device__ S s;"
    text += "__global__ void k() { s.x = 2; }"
    with pytest.raises(wavesmith.Unsupported, match="global_ctors"):
        compile_source(folder, "k.hip", text, clang_options=["-fgpu-allow-device-init"])


def test_a_used_variable_is_kept(folder):
    text = "static __device__ int kept __attribute__((used)) = 0x12345678; __global__ void k() {}"
    assert bytes.fromhex("78563412") in compile_source(folder, "k.hip", text).image()


@pytest.mark.needs("llvmlite", "llvm-as-22")
def test_bitcode_gives_the_same_code_as_its_text(folder, monkeypatch):
    text = "define amdgpu_kernel void @k(ptr %p) {\n store i8 7, ptr %p\n ret void }"
    subprocess.run(["llvm-as-22", "-o", "k.bc"], input=text.encode(), check=True)
    expected = bytes(wavesmith.compile(text, "gfx942"))
    assert bytes(wavesmith.compile(folder / "k.bc", "gfx942")) == expected
    (folder / "cut.bc").write_bytes((folder / "k.bc").read_bytes()[:100])
    with pytest.raises(wavesmith.InputError, match="cut.bc: LLVM .* cannot read"):
        wavesmith.compile(folder / "cut.bc", "gfx942")
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    with pytest.raises(wavesmith.Unsupported, match="pip install llvmlite"):
        wavesmith.compile(folder / "k.bc", "gfx942")
