"""The measure of simulated cycles, on a corpus of one piglit test."""

import pytest

from bench import corpus
from bench.cycles import measure, report
from bench.cycles.measure import Settings, time_file
from bench.measure.emulator import KERNEL

pytestmark = pytest.mark.needs("llc-22", "ld.lld-22", "llvm-objdump-22", "llvm-readelf-22")

TEST = """
[config]
[test]
kernel_name: k
dimensions: 1
global_size: 256 0 0
local_size: 256 0 0
arg_in: 0 buffer float[4096] repeat 1
arg_out: 1 buffer float[256] repeat 0
arg_in: 2 int 3
"""


@pytest.fixture
def entry(tmp_path):
    folder = tmp_path / "gfx942" / "piglit"
    folder.mkdir(parents=True)
    (folder / "k.ll").write_text(KERNEL)
    (folder / "k.test").write_text(TEST)
    return corpus.entries(tmp_path)[0]


def test_both_sides_fill_the_unit_alike_and_feel_the_latency(entry):
    timed = time_file(entry, Settings())
    assert not timed.error and not timed.not_run
    assert timed.ours["workgroups"] == timed.baseline["workgroups"] == 4 * 32 // 4
    assert (timed.baseline["has_loop"], timed.baseline["spills_in_loop"]) == (True, False)
    assert timed.cycles(0.5)[1] < timed.cycles(1.0)[1] < timed.cycles(2.0)[1]
    means = report.summarise([timed], measure.LATENCY_SCALES, 1)["targets"]["gfx942"]
    ours, baseline = timed.cycles(2.0)
    assert means["OpenCL with loops"]["x2"] == pytest.approx(ours / baseline)
    assert "OpenCL without loops" not in means


def test_the_same_code_ties_and_results_last_until_the_model_changes(entry, monkeypatch, tmp_path):
    monkeypatch.setattr(measure, "_compile", lambda *_: entry.baseline_object().read_bytes())
    first = time_file(entry, Settings((1.0,)))
    assert len(set(first.cycles(1.0))) == 1
    monkeypatch.setattr(measure, "_run", lambda *_: 1 / 0)
    assert time_file(entry, Settings((1.0,))) == first
    (tmp_path / "m.toml").write_text('version = 1\ninclude = "gfx942"\n')
    assert "ZeroDivision" in time_file(entry, Settings((1.0,), str(tmp_path / "m.toml"))).error
