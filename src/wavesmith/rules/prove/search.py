"""Look for inputs on which no choice of the match gives what the result gives.

The solver is never asked a quantified question. It is told some choices that the match might make,
and any inputs that it finds are tried against all other choices; a choice that works is added, and
it is asked again.
"""

from __future__ import annotations

import itertools
import time
from dataclasses import dataclass, field

import z3

from wavesmith.semantics.symbolic import Term

MAX_GUESSES = 64
MAX_ROUNDS = 24


class Undecided(Exception):
    """The search found neither a proof nor a counterexample."""


@dataclass
class Claim:
    premise: Term
    wrong: Term  # the two sides differ
    choices: list[Term] = field(default_factory=list)  # the match's
    hints: list[Term] = field(default_factory=list)  # terms that it may be good to choose


def solve(formula: Term, deadline: float) -> z3.ModelRef | None:
    solver = z3.Solver()
    solver.set("timeout", max(1, int((deadline - time.monotonic()) * 1000)))
    solver.add(formula)
    answer = solver.check()
    if answer == z3.unknown:
        if solver.reason_unknown() == "interrupted from keyboard":
            raise KeyboardInterrupt
        raise Undecided("the solver ran out of time")
    return solver.model() if answer == z3.sat else None


def find_counterexample(claim: Claim, deadline: float) -> z3.ModelRef | None:
    """None is a proof. Raises Undecided."""
    guesses = itertools.product(*(_guesses(choice, claim.hints) for choice in claim.choices))
    tried = [_with(claim, values) for values in itertools.islice(guesses, MAX_GUESSES)]
    for _ in range(MAX_ROUNDS):
        model = solve(z3.And(claim.premise, *tried), deadline)
        if model is None or not claim.choices:
            return model
        chosen = {choice.get_id() for choice in claim.choices}
        inputs = [x for x in variables(claim.wrong) if x.get_id() not in chosen]
        fixed = [x == model.eval(x, model_completion=True) for x in inputs]
        escape = solve(z3.And(~claim.wrong, *fixed), deadline)
        if escape is None:
            return model
        tried.append(
            _with(claim, tuple(escape.eval(x, model_completion=True) for x in claim.choices))
        )
    raise Undecided("it depends on a choice of undefined bits that was not found")


def _with(claim: Claim, values: tuple[Term, ...]) -> Term:
    return z3.substitute(claim.wrong, *zip(claim.choices, values, strict=True))


def _guesses(choice: Term, hints: list[Term]) -> list[Term]:
    if z3.is_bool(choice):
        return [z3.BoolVal(True), z3.BoolVal(False), *filter(z3.is_bool, hints)]
    width = choice.size()
    parts = [
        z3.Extract(start + width - 1, start, hint)
        for hint in filter(z3.is_bv, hints)
        for start in range(0, hint.size() - width + 1, width)
    ]
    return [*parts, z3.BitVecVal(-1, width), z3.BitVecVal(0, width)]


def variables(term: Term) -> list[Term]:
    """Its free variables, by name."""
    seen, found, pending = set(), [], [term]
    while pending:
        term = pending.pop()
        if term.get_id() not in seen:
            seen.add(term.get_id())
            pending += term.children()
            if z3.is_const(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                found.append(term)
    return sorted(found, key=str)


def value_in(model: z3.ModelRef, term: Term) -> int:
    value = model.eval(term, model_completion=True)
    return int(z3.is_true(value)) if z3.is_bool(value) else int(value.as_long())
