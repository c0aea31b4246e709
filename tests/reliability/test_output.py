"""Output is whole or absent, and the same however the compile is run."""

import gc
import hashlib
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import wavesmith
from wavesmith.cli.main import main
from wavesmith.files import write_bytes
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import find_target

DEMO = Path(wavesmith.__file__).parent / "demo/kernels.ll"
CASES = Path(__file__).parents[1] / "cases"
NAMES = ("barrier_fence", "temporal_divergence", "spill_default_workgroup")
INPUTS = [DEMO, *(CASES / f"{name}.ll" for name in NAMES)]
COMMAND = [sys.executable, "-m", "wavesmith", "compile", "--target", "gfx942"]


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out.hsaco").write_bytes(b"old")
    return tmp_path / "out.hsaco"


def is_untouched(output):
    return list(output.parent.iterdir()) == [output] and output.read_bytes() == b"old"


def test_no_room_for_the_output(output):
    def leave_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    command = [sys.executable, "-B", *COMMAND[1:], DEMO, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=leave_little_room)
    assert (done.returncode, done.stderr) == (2, f"wavesmith: error: {output}: File too large\n")
    assert is_untouched(output)


@pytest.mark.parametrize("path, name", [("/dev/full", "/dev/full"), ("-", "<stdout>")])
def test_a_full_device(path, name):
    with open("/dev/full", "wb") as full:
        command = [*COMMAND, INPUTS[1], "-o", path]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == f"wavesmith: error: {name}: No space left on device\n"
    assert done.returncode == 2


def test_a_closed_pipe_is_quiet_but_not_success():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, INPUTS[1], "-o", "-"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("fault, status", [(KeyboardInterrupt, 130), (MemoryError, 2)])
def test_stopped_at_the_last_moment(fault, status, output, monkeypatch):
    def stop(*_):
        raise fault

    monkeypatch.setattr(os, "replace", stop)
    assert main([*COMMAND[3:], str(INPUTS[1]), "-o", str(output)]) == status
    assert is_untouched(output)


def test_the_longest_name(tmp_path):
    path = tmp_path / ("a" * os.pathconf(tmp_path, "PC_NAME_MAX"))
    write_bytes(str(path), b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_hash_seeds_jobs_and_earlier_compiles_change_nothing(target, tmp_path):
    expected = [bytes(wavesmith.compile(path, target)) for path in INPUTS]
    for seed, jobs, inputs in [("1", "1", INPUTS[::-1]), ("2", "3", INPUTS)]:
        folder = tmp_path / seed
        command = [*COMMAND[:-1], target, *inputs, "-j", jobs, "-o", f"{folder}/"]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        assert [(folder / f"{path.stem}.hsaco").read_bytes() for path in INPUTS] == expected


THREADS = """
import gc, hashlib, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import wavesmith

def work(job):
    code = wavesmith.compile(Path(job[0]), job[1])
    again = wavesmith.compile(code.assembly)
    assert bytes(again) == bytes(code) and wavesmith.check(again, notes=False) == []
    return hashlib.sha256(bytes(code)).hexdigest()

sys.setswitchinterval(1e-5)
jobs = [(path, target) for path in sys.argv[1:] for target in ("gfx942", "gfx1100")] * 2
with ThreadPoolExecutor(len(jobs)) as pool:
    print(*pool.map(work, jobs))
assert gc.isenabled()
"""


def test_threads_in_a_new_process():
    """There they also race to import modules and to fill caches."""
    paths = INPUTS[:3]
    done = subprocess.run([sys.executable, "-c", THREADS, *paths], capture_output=True, text=True)
    codes = [wavesmith.compile(path, target) for path in paths for target in ("gfx942", "gfx1100")]
    assert done.stderr == ""
    assert done.stdout.split() == [hashlib.sha256(bytes(code)).hexdigest() for code in codes] * 2


def test_an_opcode_is_found_when_another_thread_has_just_read_its_row(monkeypatch):
    table = opcodes(find_target("gfx942"))
    op = table["v_fmac_f32_e64"]

    class FilledJustTooLate(dict):
        def get(self, name):
            self[name] = op
            return None

    monkeypatch.setattr(table, "_named", FilledJustTooLate())
    assert table.get("v_fmac_f32_e64") is op


@pytest.mark.parametrize("function", [wavesmith.compile, wavesmith.check])
def test_the_collector_stays_on_when_another_thread_has_just_resumed_it(function, monkeypatch):
    source = wavesmith.compile(INPUTS[1], "gfx942") if function is wavesmith.check else INPUTS[1]
    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", lambda: False)  # as it was a moment ago
        function(source, "gfx942")
    was_on = gc.isenabled()
    gc.enable()
    assert was_on
