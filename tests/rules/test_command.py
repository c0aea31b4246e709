"""`wavesmith rules`, and compiling with a user's rules."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.small_kernels import TARGETS, kernel

import wavesmith
from wavesmith.cli.main import main
from wavesmith.rules.tablegen.records import COMBINE_TD, find_tablegen

SAMPLE = Path(__file__).with_name("version1.rules")
ABSORB = "absorb: or(x, and(x, y)) -> x"
BODY = kernel("""
  %a = and i32 %n, %t
  %o = or i32 %a, %t
  %w = zext i32 %o to i64
  %v = sext i32 %n to i64
  %d = sub i64 %v, %w
  %h = lshr i64 %d, 9
  %r = trunc i64 %h to i32
  store i32 %r, ptr addrspace(1) %p
  ret void""")


@pytest.fixture
def write(tmp_path):
    def write(text, name="my.rules"):
        path = tmp_path / name
        path.write_text("version 1\n" * name.endswith(".rules") + text)
        return str(path)

    return write


def statuses(capsys, *arguments):
    status = main(["rules", *arguments, "--format", "json"])
    report = json.loads(capsys.readouterr().out)
    return status, {rule["name"]: rule["status"] for rule in report["rules"]}


def test_statuses(write, capsys):
    path = write(f"{ABSORB}\nwrong: sub(x, y) -> x\nill: lo(x) -> x")
    others = {"absorb": "ok", "wrong": "ok", "ill": "ill-typed"}
    assert statuses(capsys, "check", path) == (1, others)
    others |= {"absorb": "proved", "wrong": "refuted"}
    assert statuses(capsys, "prove", path, "-j2") == (1, others)
    assert statuses(capsys, "prove", "--rule", "mad_u24") == (0, {"mad_u24": "proved"})
    assert main(["rules", "check", write("r: add(x")]) == 2
    assert "my.rules:2: expected ')'" in capsys.readouterr().err


def test_explain(write, capsys):
    assert main(["rules", "check", "--explain", write("r: sub(x, x) -> and(x, 0)")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:3] == ["    class {root, x, 0}", "    infer 0: typeof(root)"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_users_rules_fire_and_the_result_is_right(target):
    fired = {}
    code = wavesmith.compile(BODY, target, rules=[SAMPLE], rule_stats=fired, validate=True)
    assert fired["absorb"] == fired["carry"] == 1 and fired["lo_pack"]
    assert bytes(wavesmith.compile(BODY, target, rules=[SAMPLE])) == bytes(code)
    out = np.zeros(64, np.uint32)
    wavesmith.run(code, "k", 64, 64, [out, None, np.int32(20)])
    assert out.tolist() == [(20 - t) >> 9 & 0xFFFFFFFF for t in range(64)]


def test_counting_changes_no_code():
    counted = wavesmith.compile(BODY, "gfx942", rule_stats={})
    assert bytes(counted) == bytes(wavesmith.compile(BODY, "gfx942"))


@pytest.mark.parametrize(
    "rules, message",
    [
        ("r: or(x, y) -> x", r"my.rules:2: the rule r is not proved \(refuted\)"),
        ("r: lo(x) -> x", "ill-typed"),
        ("r: shl(x, 1) -> mul(x, 2)", "rewrites without end: r -> mul_power -> r"),
        ("r: and(x, y) if not constant(y) -> and(y, x)", "rewrites without end"),
        ("stage select\nr: and.32(x, y) if not constant(y) -> and(y, x)", "rewrites without end"),
    ],
)
def test_refused_rules_leave_the_output_alone(write, capsys, rules, message):
    output = write("before", "k.hsaco")
    arguments = [write(BODY, "k.ll"), "--target=gfx942", "-o", output, "--rules", write(rules)]
    assert main(["compile", *arguments]) == 2
    assert re.search(message, capsys.readouterr().err)
    assert Path(output).read_text() == "before"


def test_only_what_is_needed_is_imported(write):
    def imported(*options):
        arguments = ["compile", write(BODY, "k.ll"), "--target=gfx942", *options]
        script = f"import sys, wavesmith.cli.main as m; print(m.main({arguments}), *sys.modules)"
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert done.stdout.startswith("0 ")
        return {name for name in done.stdout.split() if name == "z3" or ".rules." in name}

    assert imported() == set()
    assert main(["rules", "prove", write(ABSORB)]) == 0
    assert "z3" not in imported("--rules", write(ABSORB))


TABLEGEN = {
    "fine": ("(G_MUL $d, $x, 2)", "(G_ADD $d, $x, $x)", "proved"),
    "wrong": ("(G_MUL $d, $x, 3)", "(G_ADD $d, $x, $x)", "refuted"),
    "untyped": ("(G_SHL $d, $x, $y)", "(G_SHL $d, $x, 1)", "ill-typed"),
    "code": ("(G_ADD $d, $x, $y), [{ return true; }]", "(COPY $d, $x)", "unknown"),
    "poison": ("(G_SELECT i1:$d, i1:$c, $x, 0)", "(G_AND $d, $c, $x)", "refuted"),
    "gains": ("(G_ADD $d, $x, $y)", "(G_ADD $d, $y, $x, (MIFlags NoUWrap))", "refuted"),
    "thaws": ("(G_FREEZE $d, $x)", "(COPY $d, $x)", "refuted"),
    "misfit": ("(G_ZEXT $d, $x)", "(G_TRUNC $d, $x)", "refuted"),
    "flag": (
        "(G_SHL $t, $x, $n, (MIFlags NoUWrap)), (G_LSHR $d, $t, $n)",
        "(GIReplaceReg $d, $x)",
        "proved",
    ),
    "pieces": (
        "(G_UNMERGE_VALUES $a, $b, $v), (G_MERGE_VALUES $d, $a, $b)",
        "(GIReplaceReg $d, $v)",
        "proved",
    ),
}


@pytest.mark.needs("llvm-tblgen-22")
def test_tablegen_rules_without_includes(write, capsys):
    lines = [
        f"def {name}_rule : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>;"
        for name, (match, apply, _) in TABLEGEN.items()
    ]
    lines[-2] = lines[-2].replace("$x", "i16:$x")  # which is quicker
    expected = {f"{name}_rule": status for name, (_, _, status) in TABLEGEN.items()}
    assert statuses(capsys, "prove", write("\n".join(lines), "my.td"), "-j1") == (1, expected)


@pytest.mark.needs("llvm-tblgen-22")
def test_every_pure_rule_of_llvm_is_proved(capsys):
    _, found = statuses(capsys, "prove", f"{find_tablegen()[1][0]}/{COMBINE_TD}", "-j1")
    assert sorted(found.values()) == ["proved"] * 27 + ["unknown"] * 205


def test_tablegen_is_asked_for_by_name(write, capsys, monkeypatch):
    monkeypatch.setenv("LLVM_TBLGEN", "no-such-program")
    assert main(["rules", "check", write("", "my.td")]) == 2
    assert "needs llvm-tblgen" in capsys.readouterr().err
