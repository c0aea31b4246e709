"""Reading `.rules` files, and what `check` finds in them."""

import random
from pathlib import Path

import pytest

from wavesmith.errors import InputError
from wavesmith.rules.generate import built_in_matchers, generate
from wavesmith.rules.reader import built_in_rules, parse_rules
from wavesmith.rules.review import check_rules, prove_rules
from wavesmith.rules.typed import check_rule

SAMPLE = Path(__file__).with_name("version1.rules").read_text()


def check(text, later=()):
    return check_rules(parse_rules(f"version 1\n{text}"), later)


def matchers(text):
    return generate([check_rule(rule) for rule in parse_rules(text)], "sample")


def test_the_committed_matchers_are_current():
    stale = [path for path, code in built_in_matchers().items() if path.read_text() != code]
    assert not stale, "run python -m wavesmith.rules.generate"


def test_the_built_in_rules_are_well_typed_named_apart_and_all_useful():
    verdicts = check_rules(built_in_rules())
    assert [v.name for v in verdicts if v.status != "ok" or v.warning()] == []
    assert len({v.name for v in verdicts}) == len(verdicts) > 150


def test_version_1_still_opens_and_is_proved():
    assert [verdict.status for verdict in prove_rules(parse_rules(SAMPLE))] == ["proved"] * 13


def test_line_ends_tabs_and_a_byte_order_mark_change_nothing():
    untidy = "\ufeff" + SAMPLE.replace("    ", "\t").replace("\n", " \r\n\r\n")
    assert matchers(untidy) == matchers(SAMPLE)


def test_a_root_is_matched_by_the_same_code_however_many_rules_other_roots_have():
    own = "version 1\nr: add(x, 0) -> x\n"
    others = "".join(f"r{n}: xor(x, {n}) -> xor(x, {n})\n" for n in range(50))
    alone, among = (matchers(text).split("def _add")[1] for text in (own, own + others))
    assert among.startswith(alone)


@pytest.mark.parametrize(
    "text, line, message",
    [
        ("", 0, "starts with the line `version 1`"),
        ("r: add(x, 0) -> x", 1, "starts with the line"),
        ("version 2", 1, "reads version 1"),
        ("version 1\nstage late", 2, "expected simplify or select"),
        ("version 1\nr: add(x, 0)", 2, "expected '->'"),
        ("version 1\nr: add(x,\n\n  , 0) -> x", 4, "expected an operand, found ','"),
        ("version 1\nr: x -> x", 2, "ends in an instruction"),
        ("version 1\nr: lo(x) -> x\nr: hi(x) -> x", 3, "two rules called r"),
        ("version 1\nr: add(x, width) -> x", 2, "reserved"),
        ("version 1\nr: add(x, #c) if __import__('os') -> x", 2, "no function '__import__'"),
        ("version 1\nr: add(x, #c) if c.real -> x", 2, "cannot read the expression"),
        ("version 1\nr: add(x, #c) -> [(lambda: 0)()]", 2, "cannot read the expression"),
        ("version 1\nr: " + "lo(" * 99 + "x" + ")" * 99 + " -> x", 2, "nests at most"),
        ("version 1\nfragment f(a) = lo(a) | hi(a)\nr: lo(x) -> f(x)", 3, "alternatives"),
        ("version 1\nfragment f(a) = lo(a)|hi(a)\nr: f(f(f(f(f(f(f(x))))))) -> x", 3, "at most 64"),
    ],
)
def test_unreadable(text, line, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_rules(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "rule, message",
    [
        ("r: add(lo(x), x) -> x", "`x` (column 15) has conflicting types"),
        ("r: eq(x, y) -> x", "`x` = `root` by replace"),
        ("r: add(x, y) -> lo(pack(x, y))", "must be i32 by pack, which the match never guarantees"),
        ("r: fneg(x) -> add(x, x)", "can have 16 bits, which add cannot"),
        ("r: ADD(x, y) -> x", "'ADD' is not a generic opcode"),
        ("r: add(x, y) -> plus(x, y)", "no opcode 'plus'"),
        ("r: add(x, y) if y == 0 -> x", "write #y"),
        ("r: add(x, y) if has(wings) -> x", "no feature or opcode 'wings'"),
        ("r: add(x, y) if nnan(root) -> x", "add has no flag nnan"),
        ("r: add(x, y) if vector -> x", "needs `stage select`"),
        ("r: add.32(x, y) -> v_add_u32(x, y)", "a machine instruction needs `stage select`"),
        ("r: add(x, t@sub(y, t)) -> x", "defined twice"),
        ("stage select\nr: add.32(x, y) -> v_add_u32(s_not_b32(x), y)", "cannot mix"),
        ("stage select\nr: xor.32(x, 0) -> s_or_saveexec_b32(x)", "does not just compute"),
        ("stage select\nr: fadd.32(x, y) -> v_add_f32(x, y){omod=1}", "no modifier 'omod'"),
    ],
)
def test_ill_typed(rule, message):
    (verdict,) = check(rule)
    assert verdict.status == "ill-typed" and message in verdict.message


def test_shadowing():
    verdicts = check(
        "wide: add(x, sub(y, x)) -> y\n"
        "swapped: add.32(sub(0, a), a) -> 0\n"
        "guarded: shl(x, #n) if n > 64 -> x\n"
        "within: shl(x, 99) -> x\n"
        "outside: shl(x, 9) -> x\n"
        "narrow: sub.32(x, x) -> 0\n"
        "any_width: sub(x, x) -> 0\n"
    )
    shadowed = {v.name: v.shadowed_by for v in verdicts if v.shadowed_by}
    assert shadowed == {"swapped": ["wide"], "within": ["guarded"]}


def test_cycles():
    there, back, settles = check(
        "there: sub(x, y) -> add(x, sub(0, y))\n"
        "back: add(x, sub(0, y)) -> sub(x, y)\n"
        "settles: xor(xor(x, #a), #b) -> xor(x, [a ^ b])\n"
    )
    assert "there" in there.cycle and not settles.cycle
    (against,) = check("r: shl(x, #n) if 0 < n < 32 -> mul(x, [1 << n])", built_in_rules())
    assert against.cycle == ["r", "mul_power"]


def test_damaged_files_give_a_verdict_or_a_message():
    generator = random.Random(0)
    pieces = [*"(),.@#![]{}=|-x0 ", "->", " if ", "undef", "root", "tuple(", "split(", ".16", "é"]
    statuses = set()
    for _ in range(250):
        at = generator.randrange(100, len(SAMPLE))
        text = SAMPLE[:at] + generator.choice(pieces) + SAMPLE[at + generator.randrange(4) :]
        try:
            statuses |= {verdict.status for verdict in check_rules(parse_rules(text))}
        except InputError:
            statuses.add("unreadable")
    assert statuses == {"ok", "ill-typed", "unreadable"}
