import json
import pickle
import struct
import zlib
from pathlib import Path

import pytest
import yaml
from support.bundles import make_bundle

import wavesmith
from wavesmith.assembler import assemble
from wavesmith.checker.function import check_hazards, check_waits
from wavesmith.checker.inputs import check
from wavesmith.cli.main import main
from wavesmith.errors import InputError

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "cases"
BAD = CASES / "wait_on_one_path_gfx942.bad.s"
GOOD = CASES / "wait_on_one_path_gfx942.ok.s"
WARNED = CASES / "store_before_barrier_gfx942.bad.s"
LOAD = "global_load_dword v2, v0, s[0:1]"
USE = "v_mov_b32 v3, v2"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["check", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def code_object(path):
    return bytes(assemble(path.read_text()).code())


def test_the_python_interface():
    (found,) = wavesmith.check(wavesmith.load(code_object(BAD)))
    assert (found.severity, found.kind, found.kernel) == ("error", "missing-wait", "k")
    assert not wavesmith.check(bytes(wavesmith.fix(BAD)), notes=False)


def test_exit_status(run):
    assert [run(path)[0] for path in (GOOD, BAD, WARNED)] == [0, 1, 0]
    assert run("--strict", WARNED)[0] == 1
    assert run("--strict", GOOD)[0] == 0


def test_text_shows_the_cause_the_path_and_the_mend(run):
    assert run(BAD)[1].replace(str(BAD), "k.s").splitlines() == [
        "k.s:23: error: v_add_u32_e32 reads v2, yet to be written by global_load_dword at line 15;"
        " add `s_waitcnt vmcnt(0)` before it [missing-wait]",
        "  15 | global_load_dword v2, v1, s[4:5]  <- issued",
        "  19 | s_cbranch_scc1 .Ljoin             <- goes to line 23",
        "  23 | v_add_u32_e32 v3, v3, v2          <- too early",
        "1 error, 0 warnings, 0 notes",
    ]


def test_json(run):
    (found,) = json.loads(run(BAD, "--format", "json")[1])["findings"]
    fixed = {"severity": "error", "kind": "missing-wait", "kernel": "k", "line": 23, "offset": 56}
    assert found.items() >= fixed.items() and "vmcnt(0)" in found["message"]
    assert json.loads(run(GOOD, "--format", "json")[1]) == {"findings": []}


def test_sarif(run, tmp_path):
    (tmp_path / "k 1.hsaco").write_bytes(code_object(BAD))
    run(BAD, tmp_path / "k 1.hsaco", "--format", "sarif", "-o", tmp_path / "out")
    (report,) = json.loads((tmp_path / "out").read_text())["runs"]
    text, binary = [result["locations"][0]["physicalLocation"] for result in report["results"]]
    assert text["region"] == {"startLine": 23}
    assert binary["artifactLocation"]["uri"].endswith("/k%201.hsaco") and "address" in binary
    assert report["results"][0]["ruleId"] in [r["id"] for r in report["tool"]["driver"]["rules"]]


def test_jobs_give_the_same_report(run):
    files = sorted(CASES.glob("*gfx942*.s"))
    assert run(*files, "-j", 2, "--format", "json") == run(*files, "--format", "json")
    assert str(pickle.loads(pickle.dumps(check(BAD)))[0]) == str(check(BAD)[0])


def test_a_bad_file_does_not_stop_the_others(run, tmp_path):
    (tmp_path / "typo.s").write_text(
        '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\nv_mvo_b32 v0, 0\n'
    )
    (tmp_path / "noise").write_bytes(b"\xff\xfe\0\1")
    (tmp_path / "cut.co").write_bytes(code_object(BAD)[:300])
    (tmp_path / "k.ll").write_text("define void @k() { ret void }")
    names = ["typo.s", "noise", "cut.co", "k.ll", "absent.s"]
    status, out, err = run(*[tmp_path / name for name in names], BAD)
    assert status == 2 and out.endswith("1 error, 0 warnings, 0 notes, 5 files not checked\n")
    assert "typo.s:2:" in err and all(name in err for name in names)


def test_macros_includes_and_symbols(run, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "use.inc").write_text(".macro USE reg\n v_mov_b32 v3, \\reg\n.endm\n")
    main_file = tmp_path / "k.s"
    main_file.write_text(f'.include "use.inc"\n{LOAD}\n.if WAIT\ns_waitcnt 0\n.endif\nUSE v2\n')
    options = [main_file, "--target", "gfx942", "-I", tmp_path / "lib", "--format", "json"]
    assert run(*options, "--defsym", "WAIT=1")[0] == 0
    (found,) = json.loads(run(*options, "--defsym", "WAIT=0")[1])["findings"]
    assert (Path(found["file"]).name, found["line"]) == ("use.inc", 2)
    assert f"in macro USE, used at {main_file}:6" in found["message"]


def test_line_endings_and_letter_case_do_not_matter():
    text = "\ufeff" + BAD.read_text().replace("\n", "\r\n").replace("v_add_u32", "V_ADD_U32")
    assert [(each.line, each.kind) for each in check(text)] == [(23, "missing-wait")]


def lines(text):
    return [each.line for each in check(text, "gfx942")]


def test_allow_silences_one_finding():
    allow = "; wavesmith: allow missing-wait"
    assert lines(f"{LOAD}\n{USE} {allow} as v2 is unused here") == []
    assert lines(f"{LOAD}\n{allow}\n{USE}") == []
    assert (
        lines(f".macro M\n{USE}\n.endm\n{LOAD}\nM // wavesmith: allow hazard, missing-wait") == []
    )
    assert lines(f"{LOAD}\n{USE} ; wavesmith: allow hazard") == [2]
    # The wait that it excuses would have covered the older load too.
    assert lines(f"{LOAD.replace('v2', 'v4')}\n{LOAD}\n{USE} {allow}\nv_mov_b32 v5, v4") == [4]
    with pytest.raises(InputError, match="line 2: 'wait' is not a kind"):
        lines(f"{LOAD}\n{USE} ; wavesmith: allow wait")


def test_instructions_written_as_numbers_are_checked():
    assert lines(f"{LOAD}\n.long 0x7e060302") == [2]


@pytest.mark.parametrize("code", ["s_setpc_b64 s[4:5]", ".long 0xffffffff", "s_branch 999"])
def test_what_cannot_be_followed_is_an_error(code):
    (found,) = check(f"s_waitcnt 0\n{code}\n", "gfx942")
    assert (found.severity, found.kind, found.line) == ("error", "unanalysed", 2)


def test_a_workgroup_of_one_wave_shares_no_lds():
    text = WARNED.read_text().replace("workgroup_size: 128", "workgroup_size: 64")
    assert not check(text, notes=False)


def test_bundles():
    good = code_object(CASES / "trans_use_gfx1100.ok.s")
    unknown = good[:48] + b"\x36" + good[49:]
    prefix = "hipv4-amdgcn-amd-amdhsa--"
    entries = {"gfx942": code_object(BAD), "gfx1100": good, "gfx1030": unknown}
    plain = make_bundle({prefix + name: data for name, data in entries.items()})
    packed = zlib.compress(plain)
    compressed = b"CCOB" + struct.pack("<HHIIQ", 2, 0, 24 + len(packed), len(plain), 0) + packed
    for data in (plain, compressed):
        assert [(each.file, each.kind) for each in check(data, notes=False)] == [
            (f"({prefix}gfx942)", "missing-wait"),
            (f"({prefix}gfx1030)", "unanalysed"),
        ]
    assert not check(plain, "gfx1100", notes=False)
    with pytest.raises(InputError, match="no code for gfx950"):
        check(plain, "gfx950")
    with pytest.raises(InputError, match="is for gfx1100, not gfx942"):
        check(good, "gfx942")


def test_names_cannot_steer_the_terminal(run, tmp_path):
    path = tmp_path / "\x1b[2J.s"
    path.write_text(BAD.read_text())
    assert "\x1b" not in run(path)[1]


def test_the_compilers_functions_are_checked_apart():
    (routine,) = (
        assemble(f"{LOAD}\nv_rcp_f32 v1, v2\nv_mov_b32 v3, v1", "gfx942").routines().values()
    )
    routine.code.is_kernel = True
    assert [fault.inst.line for fault in check_waits(routine.code, routine.target)] == [2]
    assert [fault.inst.line for fault in check_hazards(routine.code, routine.target)] == [3]


def test_the_pre_commit_hook_runs(run):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, command, *options = hook["entry"].split()
    assert (program, command) == ("wavesmith", "check")
    assert run(*options, BAD)[0] == 1
