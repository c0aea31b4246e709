"""Rule-wide inference, on plain data and against llvm-tblgen."""

import doctest

import pytest

from bench import rules_inference
from wavesmith.rules import inference, review
from wavesmith.rules.inference import infer_types
from wavesmith.rules.model import IllTyped

SIGNATURES = {
    **dict.fromkeys(("ADD", "SUB", "MUL"), "T0 T0 -> T0"),
    **dict.fromkeys(("ZEXT", "ANYEXT", "TRUNC"), "T1 -> T0"),
    **dict.fromkeys(("FNEG", "COPY"), "T0 -> T0"),
    "SHL": "T0 T1 -> T0",
    "BUILD_VECTOR": "T1 T1... -> T0",
    "CONCAT": "T1 ?... -> T0",
    "UNMERGE": "T1 -> T0 T0...",
    "CONSTANT": "? -> T0",
    "SEXT_INREG": "T0 imm -> T0",
}


def infer(rule):
    sides = [[inst.replace(",", " ").split() for inst in s.split(";")] for s in rule.split("->")]
    classes, apply = infer_types(*sides, SIGNATURES)
    names = " ".join(sorted("".join(sorted(names)) for names in classes))
    return names, "; ".join(f"{opcode} {','.join(rest)}" for opcode, *rest in apply)


@pytest.mark.parametrize(
    "rule, classes, apply",
    [
        ("MUL d,x,-1 -> SUB d,0,x", "dx", "SUB d,typeof(d):0,x"),
        (
            "ADD d,a,b -> MUL t,b,2; SUB d,t,a",
            "abdt",
            "MUL typeof(d):t,b,typeof(d):2; SUB d,typeof(d):t,a",
        ),
        ("BUILD_VECTOR d,x,y -> BUILD_VECTOR d,x,0", "d xy", "BUILD_VECTOR d,x,typeof(x):0"),
        (
            "ZEXT d,x -> ANYEXT i64:t,x; ADD u,t,1; TRUNC d,u",
            "d tu x",
            "ANYEXT i64:t,x; ADD i64:u,t,i64:1; TRUNC d,i64:u",
        ),
        ("FNEG d,x -> COPY t,x; COPY d,t", "dtx", "COPY typeof(d):t,x; COPY d,typeof(d):t"),
        ("UNMERGE a,b,c,v; FNEG d,c -> ADD d,a,z=0", "abcdz v", "ADD d,a,typeof(a):z=0"),
        ("ZEXT d,x -> TRUNC typeof(x):t,x; ZEXT d,t", "d tx", "TRUNC typeof(x):t,x; ZEXT d,t"),
        ("FNEG d,x -> SEXT_INREG d,x,8", "dx", "SEXT_INREG d,x,8"),
        ("ZEXT i32:d,i32:x -> COPY d,x", "dx", "COPY d,x"),
    ],
)
def test_inferred(rule, classes, apply):
    assert infer(rule) == (classes, apply)


@pytest.mark.parametrize(
    "rule, message",
    [
        ("ZEXT d,x -> ANYEXT t,x; TRUNC d,t", "`t` has no type"),
        ("ADD d,i32:x,i64:x -> SUB d,x,x", "`x` has conflicting types"),
        ("ADD i32:d,i64:x,y -> SUB d,x,y", "`d` is i32 .* `x` is i64 .* `d` = `x` by ADD"),
        ("ZEXT d,x -> ADD d,x,x", "never guarantees: `d` = `x` by ADD"),
        ("SHL d,x,y -> SHL d,x,1", "`1` has no type"),
        ("CONCAT d,x,y -> CONCAT d,x,0", "`0` has no type"),
        ("FNEG d,x -> CONSTANT d,3", "`3` has no type"),
        ("FNEG typeof(x):d,x -> COPY d,x", "only for the result"),
        ("FNEG d,x -> COPY typeof(u):t,x; COPY d,t", "`u`, which is not matched"),
        ("FNEG d,x -> COPY d,y", "`y` is neither matched nor defined"),
        ("FNEG d,x -> COPY i32:t,x; COPY d,t", "never guarantees"),
        ("FNEG d,x,y -> COPY d,x", "FNEG has 1 source"),
        (
            "ZEXT d,x -> FNEG t,x; FNEG u,t; FNEG d,u",
            "`d` = `u` by FNEG, `u` = `t` by FNEG, `t` = `x` by FNEG",
        ),
    ],
)
def test_rejected(rule, message):
    with pytest.raises(IllTyped, match=message):
        infer(rule)


@pytest.mark.parametrize("module", [inference, review])
def test_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


@pytest.mark.needs("llvm-tblgen-22")
def test_agrees_with_llvm_but_for_the_listed_differences():
    outcomes, unlisted = rules_inference.run(300)
    assert unlisted == []
    assert outcomes["both accept"] > 150 and outcomes["both reject"]
