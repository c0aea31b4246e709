"""Prove a rule of ours at each of its widths, on each target, and in each denormal mode.

A rule is proved on its own: it may not count on the rules before it. It is refuted only by a
counterexample that replays on the emulator's arithmetic.
"""

from __future__ import annotations

import random
import time
from collections.abc import Iterator

import z3

from wavesmith.errors import Unsupported
from wavesmith.isa.target import Target
from wavesmith.rules import opcodes
from wavesmith.rules.expressions import MAX_SHIFT
from wavesmith.rules.model import ROOT, Operand, operands
from wavesmith.rules.prove.meaning import Meaning
from wavesmith.rules.prove.numbers import Numbers, as_bits
from wavesmith.rules.prove.replay import replay
from wavesmith.rules.prove.search import (
    Claim,
    Undecided,
    find_counterexample,
    solve,
    value_in,
    variables,
)
from wavesmith.rules.typed import TypedRule
from wavesmith.rules.verdict import PROVED, REFUTED, UNKNOWN, Verdict
from wavesmith.semantics.algebra import FIXED_BEHAVIOUR, Bit, Bits, Mode
from wavesmith.semantics.symbolic import Symbolic, Term, Word

# Kernels round to nearest, in IEEE mode where there is one, but choose which denormals to flush.
_MODES = {"none": 0x3F0, "f32": 0x3C0, "f16 and f64": 0x330, "all": 0x300}
_PINNED_TRIES = 6


class _Case(Meaning):
    """One instance of a rule as a claim."""

    def __init__(
        self, typed: TypedRule, widths: dict[str, int], target: Target, flushed: str, exact: bool
    ) -> None:
        fixed = 0 if target.has("ieee_mode") else FIXED_BEHAVIOUR
        self.algebra = Symbolic(Mode(_MODES[flushed] | fixed), exact)
        super().__init__(typed, widths, target, self.algebra)
        self.flushed = flushed
        self.constants: dict[str, Term] = {}
        self.numbers = Numbers(self.algebra, self.values, widths)
        self.before = self.matched()
        for condition in typed.rule.guard:
            self.numbers.require(condition)
        self.after = self.applied()
        # A lemma may speak of a choice, so it is repeated for each that is tried.
        wrong = z3.And(self.differ(self.before, self.after), *self.algebra.lemmas)
        hints = [self.after, *(self.values[s.name] for s in typed.rule.apply[-1].sources)]
        if self.choices and typed.root.opcode in ("add", "sub"):
            # What one source must be, given the other.
            a, b = (self.values[src.name] for src in typed.root.sources)
            is_sum = typed.root.opcode == "add"
            hints += (
                [self.after - a, self.after - b] if is_sum else [self.after + b, a - self.after]
            )
        self.claim = Claim(
            z3.And(self.numbers.reached, *self.numbers.facts),
            wrong,
            list({term.get_id(): term for term in map(_term, self.choices)}.values()),
            list(map(_term, hints)),
        )
        self.formula = self.claim.premise & wrong

    def variable(self, name: str, width: int) -> Bits | Bit:
        return z3.Bool(name) if width == 1 else self.algebra.word(z3.BitVec(name, width))

    def computed(self, operand: Operand) -> Bits | Bit:
        assert operand.value is not None
        width = self.widths[operand.name]
        term = self.constants[operand.name] = self.numbers.number(operand.value).at(width)
        return term == 1 if width == 1 else self.algebra.word(term)


def _term(value: Bits | Bit) -> Term:
    return value.term if isinstance(value, Word) else value


def prove_rule(typed: TypedRule, seconds: float) -> Verdict:
    """Each instance gets that many seconds, until one is undecided; then a tenth, to refute."""
    doubt = ""
    try:
        for case in _cases(typed):
            try:
                refutation = _refute(case, seconds / 10 if doubt else seconds)
            except Undecided as reason:
                doubt = doubt or f"{reason}, at {_describe(typed, [case.widths])}"
                continue
            if refutation:
                return refutation
    except Unsupported as reason:
        doubt = reason.message
    if doubt:
        return Verdict.of(typed.rule, UNKNOWN, doubt)
    return Verdict.of(typed.rule, PROVED, _describe(typed, typed.instances))


def _cases(typed: TypedRule) -> Iterator[_Case]:
    """Most targets and modes give the same formula, which is proved once."""
    names = [inst.opcode for inst in typed.rule.match + typed.rule.apply]
    has_floats = any(name.startswith(("f", "pk_")) or "_f" in name for name in names)
    targets = typed.targets()[: None if has_floats or any(map(opcodes.is_machine, names)) else 1]
    seen: list[Term] = []
    for widths in typed.instances:
        for flushed in _MODES if has_floats else ["none"]:
            for target in targets:
                case = _Case(typed, widths, target, flushed, exact=False)
                if not any(case.formula.eq(formula) for formula in seen):
                    seen.append(case.formula)
                    yield case


def _refute(abstract: _Case, seconds: float) -> Verdict | None:
    start = time.monotonic()
    numbers = abstract.numbers
    if numbers.crashes:
        crash = z3.And(z3.Or(numbers.crashes), *numbers.facts, *abstract.algebra.lemmas)
        if (model := solve(crash, start + seconds)) is not None:
            message = f"a shift in an expression can have a count outside 0 to {MAX_SHIFT}"
            shown = _shown(abstract, _inputs(abstract, model))
            return Verdict.of(abstract.typed.rule, REFUTED, message, shown)
    case = _Case(abstract.typed, abstract.widths, abstract.target, abstract.flushed, exact=True)
    if not case.formula.eq(abstract.formula):
        try:
            if find_counterexample(abstract.claim, start + seconds / 2) is None:
                return None
        except Undecided:
            pass
        if refutation := _try_pinned(case, seconds / 4):
            return refutation
    model = find_counterexample(case.claim, start + seconds)
    if model is None:
        return None
    if refutation := _confirm(case, model):
        return refutation
    raise Undecided("it depends on a NaN's payload or on an approximate instruction's error")


def _try_pinned(case: _Case, seconds: float) -> Verdict | None:
    """With most inputs fixed at random, products and floats are mere evaluation."""
    generator = random.Random(0)
    constants = case.typed.constants()
    free = [x for x in variables(case.formula) if z3.is_bv(x) and str(x).isidentifier()]
    for attempt in range(_PINNED_TRIES):
        size = 64 if attempt % 2 == 0 else 4 * attempt
        pins = [x == generator.getrandbits(size) for x in free if str(x) not in constants]
        claim = Claim(z3.And(case.claim.premise, *pins), case.claim.wrong, case.claim.choices)
        try:
            model = find_counterexample(claim, time.monotonic() + seconds / _PINNED_TRIES)
        except Undecided:
            continue
        if model is not None and (refutation := _confirm(case, model)):
            return refutation
    return None


def _inputs(case: _Case, model: z3.ModelRef) -> dict[str, int]:
    terms = {str(x): x for x in variables(case.formula)} | case.constants
    return {name: value_in(model, term) for name, term in terms.items()}


def _confirm(case: _Case, model: z3.ModelRef) -> Verdict | None:
    inputs = _inputs(case, model)
    if max(case.widths.values()) > 64:  # a tuple, which is more than the emulator's ALU holds
        sides = value_in(model, as_bits(case.before)), value_in(model, as_bits(case.after))
    elif replayed := replay(case.typed, case.widths, case.target, case.m.mode, inputs):
        sides = replayed
    else:
        return None
    where = [_describe(case.typed, [case.widths])]
    if case.typed.conditions:
        where.append(f"on {case.target.name}")
    if case.flushed != "none":
        where.append(f"flushing denormals of {case.flushed}")
    message = f"the match gives {sides[0]:#x} but the result {sides[1]:#x} ({', '.join(where)})"
    return Verdict.of(case.typed.rule, REFUTED, message, _shown(case, inputs))


def _shown(case: _Case, inputs: dict[str, int]) -> dict[str, str]:
    """The inputs under the names that the author knows."""
    rule = case.typed.rule
    hidden = {operand.name: str(operand) for operand in operands(rule.match + rule.apply)}
    shown = {}
    for name, value in inputs.items():
        if not name.endswith("in the match"):
            shown[" ".join(hidden.get(word, word) for word in name.split()).lstrip("%")] = hex(
                value
            )
    return shown


def _describe(typed: TypedRule, instances: list[dict[str, int]]) -> str:
    """The widths of the root, and of each other type that is free."""
    root = typed.typing.class_of[ROOT]
    free = [
        group.members[0] for group in typed.typing.classes if not group.type and group is not root
    ]
    parts = []
    for name, text in [(ROOT, ""), *((member.name, f"{member}: ") for member in free)]:
        widths = sorted({widths[name] for widths in instances})
        parts.append(f"{text}{', '.join(f'i{width}' for width in widths)}")
    return "; ".join(parts)
