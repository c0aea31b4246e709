"""What the views say, on code that is small enough to work out by hand."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.ir import kernel
from support.pages import run_examples

import wavesmith
from wavesmith.cli.main import main

DEMO = Path(wavesmith.__file__).parent / "demo" / "kernels.ll"


def view_of(assembly, target="gfx942"):
    [view] = wavesmith.explain(assembly, target).views
    return view


def joined(assembly, target="gfx942"):
    return {wait.at: wait.accesses for wait in view_of(assembly, target).waits}


def pressured(values=60):
    """Every value is live between the loads and the stores."""
    lines = [f"%v{i} = load volatile i32, ptr addrspace(1) %p" for i in range(values)]
    lines += [f"store volatile i32 %v{i}, ptr addrspace(1) %p" for i in range(values)]
    body = "\n".join(["%p = getelementptr i32, ptr addrspace(1) %in, i32 %t", *lines])
    return kernel(body, attributes='"amdgpu-flat-work-group-size"="1,256"')


def timed(code):
    args = [np.zeros(64, np.int32), None]
    return wavesmith.run(code, "k", grid=(64,), group=(64,), args=args, timing=True)


def test_a_wait_is_joined_to_the_accesses_that_it_ends():
    assembly = """
        global_load_dword v1, v[8:9], off
        global_load_dword v2, v[8:9], off
        ds_read_b32 v4, v0
        global_load_dword v3, v[8:9], off
        s_waitcnt vmcnt(1)
        s_waitcnt vmcnt(0) lgkmcnt(0)
        s_waitcnt vmcnt(0)
        s_endpgm"""
    assert joined(assembly) == {4: [1, 0], 5: [3, 2], 6: []}


def test_a_count_proves_nothing_of_scalar_loads():
    assembly = """
        s_load_dword s4, s[0:1], 0
        s_load_dword s5, s[0:1], 4
        s_waitcnt lgkmcnt(1)
        s_waitcnt lgkmcnt(0)
        s_endpgm"""
    assert joined(assembly) == {2: [], 3: [1, 0]}


def test_a_wait_in_a_loop_is_joined_to_the_last_trips_load():
    assembly = """
        global_load_b32 v1, v[8:9], off
        s_nop 0
        s_nop 0
        s_nop 0
    again:
        s_wait_loadcnt 0
        v_add_f32 v2, v2, v1
        global_load_b32 v1, v[8:9], off
        s_cbranch_scc1 again
        s_endpgm"""
    [wait] = view_of(assembly, "gfx1201").waits
    assert (wait.at, wait.accesses, wait.distance) == (4, [6, 0], 1)


def test_pressure_and_what_is_live_at_the_peak():
    pressure = view_of("""
        v_mov_b32 v1, 1
        v_mov_b64 v[2:3], 0
        v_accvgpr_write_b32 a0, v1
        v_add_f32 v1, v1, v2
        global_store_dword v[2:3], a0, off
        s_endpgm""").pressure
    assert (pressure.vgprs, pressure.agprs) == ([1, 3, 3, 3, 0, 0], [0, 0, 1, 1, 0, 0])
    held = [(each.registers, each.writer, each.reader) for each in pressure.held]
    assert pressure.peak == 2 and held == [("v[2:3]", 1, 3), ("v1", 0, 3), ("a0", 2, 4)]


def test_nested_and_irreducible_loops_keep_values_live():
    view = view_of("""
        v_mov_b32 v1, 1
    outer:
        v_mov_b32 v2, v1
        s_cbranch_vccz middle
    inner:
        s_nop 0
    middle:
        s_cbranch_scc0 inner
        s_cbranch_execz outer
        s_endpgm""")
    assert view.depths == [0, 1, 1, 2, 2, 1, 0]
    assert view.pressure.vgprs == [1, 2, 1, 1, 1, 1, 0]
    assert [loop.depth for loop in view.loops] == [2, 1]


def test_the_headline_is_the_worst_thing():
    def headline(source, **options):
        return wavesmith.explain(source, "gfx942", **options).summaries[0][0]

    assert headline(pressured(8)).title == "Occupancy is full: 8 waves on each SIMD"
    limited = headline(pressured(100))
    assert limited.title == "Vector registers limit occupancy to 4 of 8 waves"
    assert "room for 5 waves" in limited.text and "100 are loaded from memory" in limited.text
    assert headline(pressured(8), dynamic_lds=32768).title == "LDS limits occupancy to 2 of 8 waves"
    assert headline(pressured(), max_vgprs=32).title.endswith("VGPRs to scratch memory")
    unwaited = "global_load_dword v1, v[8:9], off\nv_mov_b32 v2, v1\ns_endpgm"
    assert (headline(unwaited).title, headline(unwaited).at) == ("The checker finds 1 error", 1)


def test_spills_come_with_their_reason():
    [view] = wavesmith.explain(pressured(), "gfx1100", max_vgprs=32).views
    [traffic] = view.traffic
    assert all(view.texts[at].startswith("scratch_") for at in traffic.places)
    assert "may have 32 registers" in view.launch.spill_reasons[0]
    lines = pressured().split("\n")
    spilled = [each for each in view.launch.spilled if each.place == "scratch"]
    assert sum(each.values for each in spilled) >= 60 - 32
    assert all("load" in lines[each.line - 1] and each.line < each.forced_line for each in spilled)


def test_another_compilers_spills_and_unknown_lds():
    code = wavesmith.compile(pressured(), "gfx942", max_vgprs=32)
    held = f"held it to {code.kernels['k'].total_vgprs} vector registers of 512"
    assert held in wavesmith.explain(code).summaries[0][0].text
    text = kernel("store i32 %t, ptr addrspace(3) %lds", params=", ptr addrspace(3) %lds")
    assert "sized at launch" in wavesmith.explain(text, "gfx942").headlines()[0]
    assert "is full" in wavesmith.explain(text, "gfx942", dynamic_lds=4).headlines()[0]


def test_divergence_leads_back_to_its_start():
    text = kernel("%c = icmp eq i32 %t, 0\nbr i1 %c, label %a, label %b\na:\nbr label %b\nb:")
    steps = [
        (d.line, d.is_branch, d.earlier)
        for d in wavesmith.explain(text, "gfx942").inputs[0].divergent
    ]
    assert steps == [(5, False, 0), (6, False, 5), (7, True, 6)]


def test_runs_find_their_own_code():
    roomy, tight = (wavesmith.compile(pressured(), "gfx942", max_vgprs=n) for n in (None, 32))
    runs = [timed(tight), timed(roomy)]
    report = wavesmith.explain(roomy, against=tight, run=runs)
    stalls = report.views[0].stalls
    assert stalls.run_cycles == runs[1].cycles
    assert sum(stalls.cycles) == sum(runs[1].timing.stalls.values()) > 0
    rows = {row.measure: row for row in report.comparisons[0].rows}
    assert rows["simulated cycles"].other == runs[0].cycles
    assert rows["bytes of scratch"].better and not rows["VGPRs"].better
    with pytest.raises(wavesmith.InputError, match="the run is of other code"):
        wavesmith.explain(roomy, run=runs[0])


def test_the_manuals_example(tmp_path):
    assert run_examples("explain.md", tmp_path)["report"].views[0].loops


def test_assembly_with_virtual_registers():
    text = """k:
        .vreg %x
        v_mov_b32 %x, 7
        ds_write_b32 v0, %x
        s_endpgm
        .rodata
        .amdhsa_kernel k
        .end_amdhsa_kernel"""
    [view] = wavesmith.explain(text, "gfx942").views
    assert view.passes[-1].name == "hazards" and view.lines[:2] == [3, 4]


@pytest.mark.needs("clang-22")
def test_opencl_comes_with_its_source(tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int *p) {\n  *p *= FACTOR;\n}\n")
    report = wavesmith.explain(tmp_path / "k.cl", "gfx942", defines={"FACTOR": 77})
    [view] = report.views
    [at] = [at for at, text in enumerate(view.texts) if "mul" in text]
    file, line = report.places[view.places[at]][0]
    assert report.sources[file].lines[line - 1] == "  *p *= FACTOR;"


def test_only_files_named_like_source_are_read(tmp_path):
    (tmp_path / "k.cl").write_text("source")
    (tmp_path / "notes").write_text("private")
    (tmp_path / "link.cl").symlink_to(tmp_path / "notes")
    names = enumerate(["/moved/k.cl", tmp_path / "notes", tmp_path / "link.cl", "\\0.cl"], 1)
    text = "".join(f'.file {n} "{name}"\n.loc {n} 1\ns_nop 0\n' for n, name in names) + "s_endpgm"
    report = wavesmith.explain(text, "gfx942", source_dirs=[tmp_path])
    assert [file.lines for file in report.sources] == [["source"], [], [], []]


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.ll").write_bytes(b"\xef\xbb\xbf" + pressured(4).replace("\n", "\r\n").encode())
    launch = "--grid 64 zeros:i32:64 null --timing --format json".split()
    assert main(["run", "k.ll", "--target", "gfx942", *launch]) == 0
    Path("run.json").write_text(capsys.readouterr().out)
    assert main("explain k.ll --target gfx942 --run run.json".split()) == 0
    assert capsys.readouterr().out.startswith("k: Waves spend")
    assert Path("k.html").read_text().startswith("<!doctype html>")
    assert main(f"explain {DEMO} --target gfx942 -k gcd --format json -o r.json".split()) == 0
    assert [view["name"] for view in json.loads(Path("r.json").read_text())["views"]] == ["gcd"]


@pytest.mark.parametrize(
    "options, message",
    [
        ("-k missing", "there is no kernel 'missing'; there are k"),
        ("--run k.ll", "k.ll: a run is the result of"),
        ("--run plain.json", "plain.json: a run is the result of"),
        ("--against absent.hsaco", "absent.hsaco: No such file"),
        (f"--against {DEMO}", "none of the kernels to compare"),
        ("--against empty.s", "empty.s: there is no kernel or function"),
        ("--dynamic-lds -1", "from 0 up"),
        ("-o k.ll", "would overwrite an input"),
    ],
)
def test_bad_input_leaves_the_output_alone(tmp_path, capsys, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    files = {"k.ll": pressured(1), "plain.json": "{}", "empty.s": "", "k.html": "old"}
    for name, text in files.items():
        Path(name).write_text(text)
    assert main(["explain", "k.ll", "--target", "gfx942", *options.split()]) == 2
    assert message in capsys.readouterr().err
    assert {name: Path(name).read_text() for name in files} == files
