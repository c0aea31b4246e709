"""Timing through `wavesmith.run` and `wavesmith run`."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.timed_kernels import kernel, timed

import wavesmith
from wavesmith.cli.main import main

BODY = "global_load_dword v2, v1, s[4:5]\ns_waitcnt vmcnt(0)\nv_add_f32 v2, v2, v2"
COMMAND = "run k.hsaco --grid 256 --group 128 zeros:u32:64".split()
MODEL = 'version = 1\ninclude = "gfx942"\n[machine]\n{} = {{ value = {}, source = "estimate" }}\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.hsaco").write_bytes(bytes(kernel("gfx942", BODY)))


def run(grid=64, **options):
    return wavesmith.run(kernel("gfx942", BODY), "k", grid, 64, [np.zeros(4, "u4")], **options)


def test_only_a_timed_run_has_cycles():
    assert run().cycles is None
    result = run(timing=True)
    assert result.cycles == result.timing.cycles > 2 * 900
    assert sum(result.timing.executions.values()) == result.instructions
    assert set(result.timing.stalls) <= set(result.timing.causes)


def test_the_emulators_batches_do_not_show():
    assert run(640, timing=True, resident_groups=3).cycles == run(640, timing=True).cycles


def test_the_command_names_the_stall_and_its_place(capsys):
    assert main([*COMMAND, "--timing"]) == 0
    text = capsys.readouterr().out
    assert "simulated cycles" in text
    assert any("loads" in line and "s_waitcnt vmcnt(0)" in line for line in text.splitlines())


def test_the_timeline_accounts_for_every_cycle_of_every_wave(capsys):
    assert main([*COMMAND, "--timeline", "t.json", "--format", "json"]) == 0
    timing = json.loads(capsys.readouterr().out)["timing"]
    spans = [e for e in json.loads(Path("t.json").read_text())["traceEvents"] if e["ph"] == "X"]
    assert sum(span["dur"] for span in spans) == timing["wave_cycles"]
    assert sum(s["dur"] for s in spans if s["name"] == "stall: loads") == timing["stalls"]["loads"]
    for thread in {span["tid"] for span in spans}:
        own = [span for span in spans if span["tid"] == thread]
        assert [span["ts"] + span["dur"] for span in own[:-1]] == [span["ts"] for span in own[1:]]


def test_a_model_of_ones_own():
    Path("slow.toml").write_text(MODEL.format("memory_latency", 1900))
    assert timed("gfx942", BODY, model="slow.toml").cycles == timed("gfx942", BODY).cycles + 2000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--timeline k.hsaco", "name a .json file"),
        ("--timeline missing/t.json", "cannot write there"),
        ("--model missing.toml", "missing.toml"),
        ("--model zero.toml", "l1_line_bytes cannot be 0"),
        ("--timing --grid 4000000000", "too long to time"),
    ],
)
def test_bad_options_are_refused(options, message, capsys):
    Path("zero.toml").write_text(MODEL.format("l1_line_bytes", 0))
    assert main([*COMMAND, *options.split()]) == 2
    assert message in capsys.readouterr().err


def test_bad_requests_are_refused():
    with pytest.raises(wavesmith.InputError, match="needs timing=True"):
        run(model="slow.toml")
    for options in ({"workgroups": 0}, {"latency_scale": float("nan")}, {"latency_scale": "2"}):
        with pytest.raises(wavesmith.InputError, match="must be"):
            run(timing=True).timing.replay(**options)
    with pytest.raises(wavesmith.InputError, match="does not fit"):
        timed("gfx942", BODY, waves=16, next_free_vgpr=256)
