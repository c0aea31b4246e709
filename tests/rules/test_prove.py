"""The prover, and the models that it rests on. `wavesmith rules prove` does the built-in rules."""

import random

import numpy as np
import pytest
import z3
from support.rule_trials import array, pick, run_trials

from bench import rules_division, rules_mutants
from wavesmith.combine import runtime
from wavesmith.ir.operands import Imm
from wavesmith.rules import cache
from wavesmith.rules.expressions import fold, parse_expression
from wavesmith.rules.generate import to_python
from wavesmith.rules.prove import native
from wavesmith.rules.prove.numbers import Numbers
from wavesmith.rules.reader import built_in_rules, parse_rules
from wavesmith.rules.review import prove_rules
from wavesmith.rules.typed import check_rule
from wavesmith.semantics import floats
from wavesmith.semantics.algebra import Mode
from wavesmith.semantics.concrete import Concrete
from wavesmith.semantics.instruction import DEFINITIONS
from wavesmith.semantics.symbolic import Symbolic, product_lemmas


def rules(text):
    return parse_rules(f"version 1\nstage select\nr: {text}")


def prove(text, **options):
    (verdict,) = prove_rules(rules(text), **options)
    return verdict


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("fcmp(x.32, y, 1) -> fcmp(y, x, 4)", "fcmp(x.32, y, 1) -> fcmp(y, x, 20)"),
        ("shl.32(x, 32) -> x", "shl(x, 32) -> x"),
        ("widen(lo16(x)) -> x", "and.32(x, 0xffff) -> widen(lo16(x))"),
        ("hi16(widen(x)) -> 7", "hi16(t@widen(x)) -> lo16(add(widen(hi16(t)), 1))"),
        ("add(x, y) if nuw(root) -> add(y, x){nuw}", "add(x, y) if nsw(root) -> add(y, x){nuw}"),
        ("or(x, y) if disjoint(root) -> xor(x, y)", "or(x, y) if not disjoint(root) -> xor(x, y)"),
        ("select(k, a, b) if undefined(b) -> a", "select(k, a, b) if undefined(b) -> b"),
        ("and.32(x, 255) if largest(x) < 256 -> x", "and.32(x, 255) if largest(x) < 512 -> x"),
        ("lo(x) -> lo(pack(lo(x), undef))", "lo(x) -> hi(pack(lo(x), undef))"),
        ("fcmp.1(x.32, x, 7) if nnan(root) -> 1", "fcmp.1(x.32, x, 7) -> 1"),
        (
            "fadd.16(x, 0) if nsz(root) -> fadd(x, 0x8000)",
            "fadd.16(x, 0) -> fadd(x, 0x8000)",
        ),
        (
            "fadd(p@fmul(a, b), c) if contract(root) and contract(p) -> fma(a, b, c)",
            "fadd(p@fmul(a, b), c) if contract(root) -> fma(a, b, c)",
        ),
        (
            "mul.32(a, #c) if c > 2 and power_of_two(c - 1) -> add(shl(a, [length(c) - 1]), a)",
            "mul.32(a, #c) if power_of_two(c - 1) -> add(shl(a, [length(c) - 1]), a)",
        ),
        (
            "ashr.32(shl(a, 16), 24) -> v_bfe_i32(a, 8, 8)",
            "and.32(ashr(shl(a, 16), 24), 0xffff) -> v_bfe_i32(a, 8, 8)",
        ),
        ("add.32(a, b) -> v_add_u32(a, b)", "add.32(a, b) -> v_add_u32(a, b){clamp}"),
        ("add.32(a, b) -> s_add_u32(a, b)", "add.32(a, b) -> s_addc_u32(a, b)"),
        (
            "(a, b, c) = split(x), tuple(a, b, c) -> x",
            "(a, b, c) = split(x), tuple(a, c, b) -> x",
        ),
    ],
)
def test_a_right_rule_is_proved_and_its_wrong_twin_refuted(right, wrong):
    assert prove(right).status == "proved"
    verdict = prove(wrong)
    assert verdict.status == "refuted" and verdict.counterexample


def test_the_counterexample_is_concrete():
    verdict = prove("lshr.32(add(x, x), 1) -> x")
    x = int(verdict.counterexample["x"], 16)
    assert x >> 31 and f"gives {x & 0x7FFFFFFF:#x} but the result {x:#x}" in verdict.message


def test_widths_are_stated():
    assert prove("xor(x, x) -> 0").message == "i1, i32, i64"
    assert prove("eq(x, x) -> 1").message == "i1; x: i32, i64"


def test_a_rule_must_hold_when_denormals_are_flushed():
    assert "flushing" in prove("fmin.32(x, 0x7f800000) if nnan(root) -> x").message


def test_a_guard_that_would_crash_the_matcher_is_refuted():
    assert "count outside" in prove("shl(x, #n) if 1 << n == 1 -> x").message
    assert prove("shl(x, #n) if n < 9 and 1 << n == 1 -> x").status == "proved"


def test_a_time_out_is_unknown_and_is_not_remembered():
    hard = "mul(a, b) -> add(mul(and(a, b), or(a, b)), mul(xor(a, and(a, b)), xor(b, and(a, b))))"
    assert prove(hard, seconds=0.05).status == "unknown"
    assert not cache.recall(rules(hard)[0])


def test_proofs_are_cached_by_content(monkeypatch):
    assert prove("sub(x, x) -> 0").status == "proved"
    monkeypatch.setattr(native, "prove_rule", lambda *_: pytest.fail("proved again"))
    assert (
        prove_rules(parse_rules("version 1\n\nstage select\nb:  sub(x,x)->0"))[0].status == "proved"
    )
    assert not cache.recall(rules("sub(x, x) -> 1")[0])
    assert not cache.recall(rules("sub(x, x) if constant(x) -> 0")[0])


def test_mutants_are_refuted_unless_equivalent():
    chosen = built_in_rules()[::29]
    outcomes = [rules_mutants.judge(item) for item in rules_mutants.sample(chosen, 1)]
    assert set(outcomes) <= {"refuted and replayed", "refuted: shift count", "equivalent"}
    assert outcomes.count("refuted and replayed") > len(outcomes) * 0.6


def test_generated_matchers_keep_values():
    fired = set()
    for rule in built_in_rules():
        for went_wrong in run_trials(check_rule(rule), 12):
            assert not went_wrong, rule.name
            fired.add(rule.name)
    assert len(fired) > 280
    assert any(run_trials(check_rule(rules("sub(x, y) -> sub(y, x)")[0])))


def test_the_facts_assumed_of_products_are_true():
    a, b, c, d = z3.BitVecs("a b c d", 4)
    first, second = (z3.ZeroExt(4, x) * z3.ZeroExt(4, y) for x, y in ((a, b), (c, d)))
    assert z3.Solver().check(~z3.And(product_lemmas(a, b, first, [(c, d, second)]))) == z3.unsat


def random_expression(generator, depth):
    if depth == 0:
        return generator.choice(["a", "b", "signed(a)", "ones", "width", "0", "1", "7", "255"])
    left, right = (random_expression(generator, generator.randrange(depth)) for _ in range(2))
    operator = generator.choice("+ - * & | ^ < <= == != > >= and or".split())
    unary = generator.choice("- ~ not length low_ones power_of_two whole_bytes".split())
    shift = f"{generator.choice(('<<', '>>'))} ({right} & 63)"
    return generator.choice(
        [f"({left} {operator} {right})", f"({unary}({left}))", f"({left} {shift})"]
    )


def test_expressions_mean_the_same_to_the_matcher_and_the_prover():
    generator = random.Random(0)
    m = Symbolic(Mode(), exact=True)
    for _ in range(300):
        expression = parse_expression(random_expression(generator, 3), 1)
        a, b = Imm(pick(generator, 32)), Imm(pick(generator, 32))
        scope = {"x": a, "y": b, "r": runtime, "width": 32}
        expected = eval(to_python(expression, {"a": "x", "b": "y"}), scope)
        numbers = Numbers(m, {"a": m.const(a.bits, 32), "b": m.const(b.bits, 32)}, {"root": 32})
        assert z3.simplify(numbers.number(expression).term).as_signed_long() == expected
        known = {"a": a.bits, "b": b.bits, "signed(a)": a.signed(), "width": 32, "ones": 2**32 - 1}
        assert fold(expression, known) == expected


def test_the_symbolic_algebra_agrees_with_the_emulators():
    generator = random.Random(0)
    concrete, compared = Concrete(Mode()), 0
    for name, definition in list(DEFINITIONS.items())[::2]:
        kinds = definition.arguments
        if "trig" in name or not all(kind[0] in "bfd" and kind[1:].isdigit() for kind in kinds):
            continue
        symbolic = Symbolic(Mode(), exact=generator.random() < 0.7)
        inputs = [(pick(generator, int(kind[1:])), int(kind[1:])) for kind in kinds]
        with np.errstate(all="ignore"):
            expected = definition.function(concrete, *(array([x], width) for x, width in inputs))
        got = definition.function(symbolic, *(symbolic.const(*each) for each in inputs))
        expected, got = (x[0] if isinstance(x, tuple) else x for x in (expected, got))
        term = z3.simplify(getattr(got, "term", got))
        if z3.is_bv_value(term):
            is_nan = definition.results[0][0] == "f" and floats.is_nan(concrete, expected)[0]
            assert term.as_long() == expected[0] or is_nan, (name, inputs)
        elif z3.is_true(term) or z3.is_false(term):
            assert z3.is_true(term) == expected[0], (name, inputs)
        else:  # an unknown function
            continue
        compared += 1
    assert compared > 200


@pytest.mark.parametrize("target, start", [("gfx942", 0), ("gfx1100", 1)])
def test_division_expansions(target, start):
    cases = list(rules_division.all_cases(quick=True))[start::2]
    assert [line for case in cases for line in rules_division.failures(case, target, [1])] == []
