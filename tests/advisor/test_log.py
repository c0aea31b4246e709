"""Logs in MLGO's format, and the stream of llc's interactive channel."""

import io
import json
import os
import select
import struct
import subprocess
from pathlib import Path

import pytest
from support.ir import mapping
from support.pressured_kernels import mixing_loop

from wavesmith import InputError
from wavesmith.advisor.log import LogReader, LogWriter, TensorSpec, read_log
from wavesmith.cli.main import main

VERSION_1 = Path(__file__).with_name("version1.log")


def log(tmp_path, capsys, text, *options):
    (tmp_path / "k.ll").write_text(text)
    paths = [str(tmp_path / "k.ll"), "-o", str(tmp_path / "k.log")]
    assert main(["advisor", "log", *paths, "--target", "gfx1100", "--format=json", *options]) == 0
    return json.loads(capsys.readouterr().out)["kernels"], list(read_log(tmp_path / "k.log"))


def test_the_bytes_are_those_of_the_format():
    stream = io.BytesIO()
    writer = LogWriter(
        stream, [TensorSpec("a", "int64_t", (2,)), TensorSpec("b", "float", (1,))], 1
    )
    writer.context("f\n")
    writer.observation({"a": [10, 2570], "b": [0.5]}, 1)  # newlines, among the tensors' bytes
    writer.outcome(3)
    header, rest = stream.getvalue().split(b"\n", 1)
    assert json.loads(header)["features"][0] == {
        "name": "a",
        "type": "int64_t",
        "port": 0,
        "shape": [2],
    }
    assert rest == (
        b'{"context":"f\\n"}\n{"observation":0}\n'
        + struct.pack("<qqfq", 10, 2570, 0.5, 1)
        + b'\n{"outcome":0}\n'
        + struct.pack("<f", 3)
        + b"\n"
    )
    [record] = LogReader(io.BytesIO(stream.getvalue()))
    assert (record.context, record.advice, record.reward) == ("f\n", 1, 3)
    assert record.tensors["a"].tolist() == [10, 2570]


def test_the_reward_comes_with_the_last_decision(tmp_path, capsys):
    [kernel], records = log(tmp_path, capsys, mixing_loop(), "--max-vgprs", "24")
    assert [record.number for record in records] == list(range(kernel["decisions"]))
    assert [record.reward for record in records[:-1]] == [0] * (len(records) - 1)
    assert records[-1].reward == pytest.approx(kernel["reward"]) and kernel["reward"] > 4 * 8 * 17
    assert all(record.tensors["mask"][0, record.advice] == 1 for record in records)
    assert list(records[0].tensors)[-5:-3] == ["instructions", "instructions_mapping"]


def test_a_kernel_that_is_compiled_twice_is_logged_once(tmp_path, capsys):
    """Its scalars spill too, and find no VGPR left for their lanes."""
    scalars = [f'%u{i} = call i32 asm sideeffect "s_mov_b32 $0, {i}", "=s"()' for i in range(130)]
    uses = [f"%z{i + 1} = mul i32 %z{i}, %u{129 - i}" for i in range(130)]
    text = mixing_loop().replace("br label %loop\n", "\n".join([*scalars, "br label %loop\n"]), 1)
    text = text.replace(
        "%r = add i32 %s20, 0", "\n".join(["%z0 = add i32 %s20, 0", *uses, "%r = add i32 %z130, 0"])
    )
    [kernel], records = log(tmp_path, capsys, text, "--max-vgprs", "24", "--no-instructions")
    assert [record.number for record in records] == list(range(kernel["decisions"]))
    assert {record.tensors["register_file"][0, 0] for record in records} == {0, 1}


def test_a_kernel_that_fits_has_no_decisions(tmp_path, capsys):
    [kernel], records = log(tmp_path, capsys, mapping("%r = add i32 %x, %y"))
    assert (kernel["decisions"], records) == (0, [])


def test_a_failure_leaves_the_old_log(tmp_path, capsys):
    (tmp_path / "k.ll").write_text("define nonsense")
    (tmp_path / "k.log").write_text("old")
    assert main(["advisor", "log", str(tmp_path), "-o", str(tmp_path / "k.log")]) == 2
    assert "k.ll:1" in capsys.readouterr().err
    assert {path.name: path.stat().st_size for path in tmp_path.glob("*log")} == {"k.log": 3}


def test_version_1_opens():
    records = list(read_log(VERSION_1))
    assert {record.context for record in records} == {"k"} and records[-1].reward > 0
    assert records[0].tensors["mask"].tolist() == [[1, 1, 0]]


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda data: b"", "not an MLGO log"),
        (lambda data: b"\x7fELF" + data, "is a JSON object"),
        (lambda data: data[:-3], "ends inside the tensor 'reward'"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "only version 1"),
        (lambda data: data.replace(b"[1,3]", b"[1,4]", 1), "do not end where the header says"),
        (lambda data: data.replace(b"[1,3]", b"[1,3000000000]", 1), "not a tensor"),
        (lambda data: data.replace(b"int64_t", b"string", 1), "not a tensor"),
        (lambda data: data.replace(b'"outcome":0', b'"outcome":7'), "out of place"),
    ],
)
def test_a_damaged_log_is_refused(tmp_path, damage, message):
    (tmp_path / "k.log").write_bytes(damage(VERSION_1.read_bytes()))
    with pytest.raises(InputError, match=f"k.log: .*{message}"):
        list(read_log(tmp_path / "k.log"))


@pytest.mark.needs("llc-22")
def test_the_reader_follows_llcs_interactive_channel(tmp_path):
    (tmp_path / "k.ll").write_text(mixing_loop().replace(")  {", ') "amdgpu-num-vgpr"="24" {'))
    os.mkfifo(tmp_path / "ch.in")
    os.mkfifo(tmp_path / "ch.out")
    # Opened so, neither pipe waits for llc, which may have failed.
    answers = os.fdopen(os.open(tmp_path / "ch.in", os.O_RDWR), "wb", 0)
    stream = os.fdopen(os.open(tmp_path / "ch.out", os.O_RDONLY | os.O_NONBLOCK), "rb")
    command = "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -regalloc-enable-advisor=release"
    command += " -regalloc-evict-interactive-channel-base=ch k.ll"
    records = []
    with subprocess.Popen(command.split(), cwd=tmp_path) as llc, answers, stream:
        assert select.select([stream], [], [], 60)[0]
        os.set_blocking(stream.fileno(), True)
        reader = LogReader(stream, interactive=True)
        for record in reader:
            records.append(record)
            answers.write(reader.advice.encode(record.tensors["mask"].argmax()))
    assert llc.returncode == 0 and "s_endpgm" in (tmp_path / "k.s").read_text()
    assert len(reader.features) == 21 and reader.advice.name == "index_to_evict"
    assert [record.number for record in records] == list(range(len(records))) != []
    for record in records:
        assert record.context == "k" and record.tensors["mask"].shape == (1, 33)
        assert set(record.tensors["mask"].flat) == {0, 1} and 0 <= record.tensors["progress"][0]
