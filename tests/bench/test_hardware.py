"""The plumbing of `bench.hardware`, against a mock runtime. No GPU takes part."""

import json

import pytest
from support.mock_hip import MockHip

import wavesmith
from bench import hardware, piglit

pytestmark = pytest.mark.needs("llc-22", "llvm-mc-22", "ld.lld-22")

KERNEL = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, i8 %small, i32 %n) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %q
  %y = add i32 %x, %n
  store i32 %y, ptr addrspace(1) %q
  ret void
}
"""
SUBTEST = """[test]
name: {}
arg_in: 0 buffer int[2] 1 2
arg_in: 1 char 9
arg_in: 2 int 10
arg_out: 0 buffer int[2] 11 12
"""
DESCRIPTION = "[config]\nkernel_name: k\ndimensions: 1\nglobal_size: 2 0 0\n"
DESCRIPTION += SUBTEST.format("adds once") + SUBTEST.format("moved") + "global_offset: 1 0 0\n"


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "gfx942/piglit"
    folder.mkdir(parents=True)
    (folder / "add.ll").write_text(KERNEL)
    (folder / "add.test").write_text(DESCRIPTION)
    return ["--suite", "piglit", "--corpus", str(tmp_path)]


def run(capsys, options, gpu="gfx942"):
    runtime = MockHip(gpu)
    options = ["--target", "gfx942", "--repeats", "1", "--format", "json", *options]
    status = hardware.main(options, lambda _: runtime)
    assert not runtime.live
    return status, json.loads(capsys.readouterr().out)


def test_the_demo(capsys):
    status, summary = run(capsys, ["--suite", "demo"])
    assert (status, summary["llc"], summary["ours"]) == (0, {"passed": 4}, {"passed": 4})
    assert 0.2 < summary["time_ratio"] < 5


def test_piglit(corpus, capsys):
    status, summary = run(capsys, corpus)
    assert (status, summary["ours"]) == (0, {"passed": 1, "skipped": 1})


def test_wrong_code_is_reported(corpus, capsys, monkeypatch):
    wrong = wavesmith.compile(KERNEL.replace("add i32", "sub i32"), "gfx942")
    monkeypatch.setitem(piglit.BUILDERS, "ours", lambda _: wrong)
    status, summary = run(capsys, corpus)
    assert (status, summary["only_llc_passes"]) == (1, ["piglit/add: adds once"])


def test_another_gpu_is_no_success(corpus, capsys):
    status, summary = run(capsys, corpus, gpu="gfx1100")
    assert status == 2 and "hipModuleLoadData" in summary["launches"][0]["llc"]["why"]
