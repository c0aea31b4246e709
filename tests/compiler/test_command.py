"""`wavesmith compile` and `wavesmith demo`, and the Python functions beside them."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from support.ir import apply, kernel, launch, mapping

import wavesmith
from wavesmith.cli.main import main
from wavesmith.demo.cases import source

TABLE = "@table = internal addrspace(4) constant [2 x i32] [i32 {0}, i32 {0}]"
LOOK_UP = """  %i = and i32 %x, 1
  %p = getelementptr i32, ptr addrspace(4) @table, i32 %i
  %r = load i32, ptr addrspace(4) %p"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, number in (("a", 5), ("b", 6)):
        text = mapping(LOOK_UP, top=TABLE.format(number), attributes='"target-cpu"="gfx942"')
        (tmp_path / f"{name}.ll").write_text(text.replace("@k(", f"@{name}("))
    return tmp_path


def first_result(path, name):
    out = np.zeros(64, np.int32)
    wavesmith.run(wavesmith.load(path), name, (64,), (64,), [np.zeros(128, np.int32), out])
    return out[0]


def test_files_share_one_object_and_keep_their_private_variables(folder):
    assert main(["compile", "a.ll", "b.ll", "-o", "both.hsaco"]) == 0
    assert [first_result(folder / "both.hsaco", name) for name in "ab"] == [5, 6]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_folder_gets_an_object_for_each_file(folder, jobs):
    assert main(["compile", "a.ll", "b.ll", "-o", "out", "-j", jobs]) == 0
    assert [first_result(folder / "out" / f"{name}.hsaco", name) for name in "ab"] == [5, 6]


def test_assembly_compiles_to_a_working_object(folder):
    assert main(["compile", "a.ll", "-S"]) == 0
    assert main(["compile", "a.s", "-o", "again.hsaco"]) == 0
    assert first_result(folder / "again.hsaco", "a") == 5


def test_llc_spellings_through_pipes_under_any_hash_seed():
    command = [
        sys.executable,
        "-m",
        "wavesmith",
        "compile",
        "-mcpu=gfx1100",
        "-O3",
        "-filetype=asm",
    ]
    for seed in "12":
        done = subprocess.run(
            [*command, "-", "-o", "-"],
            input=source(),
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stdout == wavesmith.compile(source(), "gfx1100").assembly


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (kernel("%v = va_arg ptr null, i32").encode(), "bad.ll:6: the instruction 'va_arg'"),
        (b"", "no amdgpu_kernel"),
        (b"BC\xc0\xde", "bitcode"),
        ("define".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_input_leaves_the_output_alone(folder, capsys, content, message):
    (folder / "bad.ll").write_bytes(content)
    (folder / "old").write_text("old")
    assert main(["compile", "bad.ll", "--target", "gfx942", "-o", "old"]) == 2
    assert message in capsys.readouterr().err
    assert (folder / "old").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.ll", "-o", "a.ll"], "overwrite an input"),
        (["missing.ll"], "missing.ll: No such file"),
        (["a.ll", "-o", "no/such/folder.hsaco"], "No such file"),
        (["a.ll", "a.ll", "-o", "twice.hsaco"], "@a is defined in an earlier file"),
        (["a.ll", "--target", "sm_90"], "unknown target"),
        (["a.ll", "--print-after", "lunch"], "there is no pass 'lunch'"),
    ],
)
def test_mistakes_on_the_command_line(capsys, arguments, message):
    assert main(["compile", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_every_stage_prints(capsys):
    assert main(["compile", "a.ll", "--print-after", "all", "--validate"]) == 0
    listings = capsys.readouterr().err.split("; after ")
    assert "load" in listings[1] and "global_load_dword" not in listings[1]
    assert "s_endpgm" in listings[-1]


def test_the_demo_passes(capsys):
    assert main(["demo", "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["passed"] and len(report["kernels"]) == 8


def test_a_file_name_in_a_str_is_explained():
    with pytest.raises(wavesmith.Error, match="pass Path"):
        wavesmith.compile("a.ll")


def test_a_kernel_name_stays_text_in_assembly():
    name = "k; s_endpgm #, {x}"
    code = wavesmith.compile(kernel("").replace("@k(", f'@"{name}"('), "gfx942")
    assert list(wavesmith.compile(code.assembly).kernels) == [name]


def test_fusing_is_the_callers_choice():
    text = mapping("%p = fmul float %x, %x\n%r = fsub float %p, %y", "float")
    x, y = np.float32([1 + 2**-12]), np.float32([1 + 2**-11])
    assert apply(text, "gfx942", x, y)[0] == 0
    out = np.zeros(64, np.float32)
    launch(wavesmith.compile(text, "gfx942", fp_contract=True), np.repeat([x, y], 64), out)
    assert out[0] == 2**-24
