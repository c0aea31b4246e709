"""`wavesmith run`."""

import json

import numpy as np
import pytest
from emulator.kernels import kernel

from wavesmith.cli.main import main

SCALE = """
    s_load_dword s8, s[0:1], 16
    global_load_dword v2, v1, s[4:5]
    s_waitcnt 0
    v_mul_f32 v2, s8, v2
    global_store_dword v1, v2, s[6:7]
    global_store_dword v1, v2, s[4:5]"""
GOOD = "k.hsaco --grid 4 in.npy zeros:f32:2x2 f32:-1.5"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = kernel("gfx942", SCALE, args=["{.offset: 16, .size: 4, .value_kind: by_value}"])
    (tmp_path / "k.hsaco").write_bytes(bytes(code))
    (tmp_path / "text.npy").write_text("1 2 3")
    np.save("in.npy", np.array([1, 2, 4, np.inf], ">f4"))
    np.save("pickled.npy", np.array([{}]))


def command(line):
    return main(["run", *line.split()])


def test_saves_only_what_is_asked(capsys):
    assert command(f"{GOOD} --save 1=out.npy") == 0
    assert np.load("out.npy").tolist() == [[-1.5, -3], [-6, -np.inf]]
    assert np.load("in.npy")[0] == 1
    assert "argument 0 (--save 0=OUT.npy keeps it):\n[-1.5 -3." in capsys.readouterr().out


def test_json_with_a_trace(capsys):
    assert command(f"{GOOD} --trace --format json") == 0
    report = json.loads(capsys.readouterr().out)
    assert report["buffers"][1]["values"] == [[-1.5, -3], [-6, "-inf"]]
    assert report["instructions"] == len(report["trace"]) == 10
    assert report["trace"][3]["writes"] == {"s8": 0xBFC00000}


def test_trace_shows_lanes(capsys):
    command(f"{GOOD} --trace")
    assert "v_lshlrev_b32_e32 v1, 2, v0\n    v1 = 00000000 00000004 " in capsys.readouterr().out


def test_a_fault_saves_nothing(capsys, tmp_path):
    assert command(f"{GOOD} --grid 5 --save 1=out.npy") == 1
    assert "offset 16 of argument 0, which has 16 bytes" in capsys.readouterr().err
    assert not (tmp_path / "out.npy").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("k.hsaco --grid 4", "takes 3 arguments, but got 0"),
        (GOOD.replace("f32:-1.5", "5"), "cannot read the argument '5'"),
        (GOOD.replace("f32:-1.5", "u8:300"), "does not fit"),
        (GOOD.replace("f32:-1.5", "f32:1e60"), "does not fit"),
        (GOOD.replace("f32:-1.5", "f64:1"), "value of 4 bytes"),
        (GOOD.replace("in.npy", "text.npy"), "text.npy: not a usable"),
        (GOOD.replace("in.npy", "pickled.npy"), "pickled.npy: not a usable"),
        (GOOD.replace("in.npy", "missing.npy"), "missing.npy: No such file"),
        (f"{GOOD} --save 2=out.npy", "not the number or name of a buffer"),
        (f"{GOOD} --save 1=k.hsaco", "write 1=FILE.npy"),
        (f"{GOOD} --save 1=no/out.npy", "cannot write there"),
        (f"{GOOD} --save 0=out.npy --save 1=./out.npy", "named twice"),
        (f"{GOOD} --kernel other", "no kernel 'other'"),
        (f"{GOOD} --target gfx1100", "it is for gfx942"),
    ],
)
def test_mistake(line, message, capsys):
    assert command(line) == 2
    assert message in capsys.readouterr().err
