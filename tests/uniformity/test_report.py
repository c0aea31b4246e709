import json
from pathlib import Path

import pytest

from bench.uniformity_llvm import divergent_for_llvm
from tests.support.random_kernels import generate, make_case
from tests.support.small_kernels import kernel
from wavesmith import InputError
from wavesmith.cli.main import main
from wavesmith.uniformity.report import analyze

LOOP = """\
  %k = mul i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %w = add i32 %n, 7
  %more = icmp ult i32 %j, LIMIT
  br i1 %more, label %loop, label %done
done:
  %a = add i32 %j, 1
  %b = add i32 %k, 1
  %e = add i32 %w, 1
  ret void"""
DIVERGENT_LOOP = kernel(LOOP.replace("LIMIT", "%t"))


def divergent(body):
    return set(analyze(kernel(body))["k"].divergent) - {"t", "p"}


def test_only_what_changes_in_a_loop_diverges_after_it():
    report = analyze(DIVERGENT_LOOP)["k"]
    assert report.divergent == ["t", "p", "more", "a"]
    assert report.extra_live_out == ["j", "w"]


def test_a_uniform_exit_forces_nothing():
    report = analyze(kernel(LOOP.replace("LIMIT", "%n")))["k"]
    assert report.divergent == ["t", "p"]
    assert report.extra_live_out == ["j", "w"]


@pytest.mark.needs("opt-22")
def test_llvm_differs_only_on_the_invariant():
    assert divergent_for_llvm(DIVERGENT_LOOP, "gfx942") == {"k": {"t", "p", "more", "a", "e"}}


def test_a_load_is_not_invariant():
    body = LOOP.replace("add i32 %n, 7", "load volatile i32, ptr addrspace(1) %in")
    assert divergent(body.replace("LIMIT", "%t")) == {"more", "a", "e"}


def test_a_phi_with_one_source_carries_a_value_out():
    body = LOOP.replace("%a = add i32 %j, 1", "%a = phi i32 [ %j, %loop ]")
    assert divergent(body.replace("LIMIT", "%t")) == {"more", "a"}


def test_only_phis_with_a_choice_diverge_at_a_join():
    body = """
  %c = icmp eq i32 %t, 0
  br i1 %c, label %then, label %join
then:
  %x = add i32 %n, 1
  br label %join
join:
  %two = phi i32 [ 1, %entry ], [ 2, %then ]
  %same = phi float [ 1.0, %entry ], [ 1.0, %then ]
  %other = phi float [ 1.0, %entry ], [ 2.0, %then ]
  %free = phi i32 [ poison, %entry ], [ %x, %then ]
  ret void"""
    assert divergent(body) == {"c", "two", "other"}


def test_sources_of_divergence():
    body = """
  %slot = alloca i32, addrspace(5)
  %private = load i32, ptr addrspace(5) %slot
  %global = load i32, ptr addrspace(1) %in
  %old = atomicrmw add ptr addrspace(1) %in, i32 1 monotonic
  %called = call i32 @elsewhere()
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t)
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %both = call {i32, i32} asm "", "=s,=v,v"(i32 %t)
  %s = extractvalue {i32, i32} %both, 0
  %v = extractvalue {i32, i32} %both, 1
  %texel = call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %n, <8 x i32> zeroinitializer)
  ret void"""
    assert divergent(body) == {"private", "old", "called", "lane", "both", "v"}


def test_parameters_of_ordinary_functions():
    text = 'define i32 @f(i32 %"a b", i32 inreg %s, i32) {\n  %2 = add i32 %s, %0\n  ret i32 %2\n}'
    assert analyze(text)["f"].divergent == ["a b", "0", "2"]


def test_the_chain_of_reasons_ends_at_a_source():
    steps = analyze(DIVERGENT_LOOP)["k"].why("a")
    assert [(step.value, step.line) for step in steps] == [
        ("a", 15),
        ("", 13),
        ("more", 12),
        ("t", 4),
    ]
    assert "reads %j after the loop at 'loop'" in steps[0].reason
    assert analyze(DIVERGENT_LOOP)["k"].why("e") == []


@pytest.mark.parametrize("seed", range(25))
def test_every_divergent_value_of_a_random_kernel_has_a_chain(seed):
    features = {"branches", "loops", "switch", "irreducible", "unstructured", "calls", "arguments"}
    for report in analyze(make_case(generate(seed, 64, features, 25)).text).values():
        for name in report.divergent:
            steps = report.why(name)
            assert steps[0].value == name
            assert steps[-1].reason.startswith(("is ", "comes from"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%a = add i32 %a, 1\nret void", "line 6: %a is used on a path that does not define it"),
        ("%a = phi i32 [ 0, %entry ]\nret void", "line 6: a phi must stand at the start"),
        ("br label %b\nb:\n%a = phi i32 [ 0, %b ]\nret void", "no value for the block 'entry'"),
    ],
)
def test_malformed_ir(body, message):
    with pytest.raises(InputError, match=message):
        analyze(kernel(body))


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "k.ll"
    path.write_bytes(b"\xef\xbb\xbf" + DIVERGENT_LOOP.replace("\n", "\r\n").encode())
    return str(path)


def test_json(file, capfd):
    assert main(["uniformity", file, "--format", "json"]) == 0
    expected = {"divergent": ["t", "p", "more", "a"], "extra_live_out": ["j", "w"]}
    assert json.loads(capfd.readouterr().out) == {"functions": {"k": expected}}


def test_annotated_source(file, capfd):
    assert main(["uniformity", file]) == 0
    lines = capfd.readouterr().out.splitlines()
    assert "DIVERGENT |   br i1 %more, label %loop, label %done" in lines
    assert "          |   %j = add i32 %i, 1  ; live out of its loop" in lines


def test_why(file, capfd):
    assert main(["uniformity", file, "--why", "%a"]) == 0
    assert capfd.readouterr().out.endswith(f"{file}:4: %t is a work-item id\n")
    assert main(["uniformity", file, "--why", "nothing"]) == 2
    assert main(["uniformity", file, "--function", "nothing"]) == 2
    assert "there is no function @nothing; there is: k" in capfd.readouterr().err


def test_the_examples_in_the_manual_hold():
    text = (Path(__file__).parents[2] / "docs" / "uniformity.md").read_text("utf-8")
    examples = [part.partition("```")[0] for part in text.split("```python\n")[1:]]
    assert any("assert" in example for example in examples)
    names = {}
    for example in examples:
        exec(example, names)
