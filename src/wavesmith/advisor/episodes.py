"""The tasks of training, which workers run. Each is a pure function of plain data.

A kernel is compiled once, as far as the spiller. An episode is that function under one limit.
"""

from __future__ import annotations

import gc
from random import Random
from typing import Any

from wavesmith.advisor.kernels import FEWEST_VGPRS, Source
from wavesmith.advisor.problem import pack_function, unpack_function
from wavesmith.advisor.replay import replay
from wavesmith.advisor.search import search
from wavesmith.errors import Error, Unsupported
from wavesmith.ir.core import VECTOR
from wavesmith.ir.liveness import Liveness
from wavesmith.regalloc.eviction_gaps import Gap
from wavesmith.regalloc.eviction_lives import Lives
from wavesmith.regalloc.eviction_network import Network
from wavesmith.regalloc.eviction_plan import Plan, Policy, Problem

Rows = list[list[int]]  # a network's weights

_CANDIDATES = 16
_EXAMPLES = 60  # from one episode, at most


class _Collected(BaseException):
    """Ends a compile, past the driver's handling of errors."""


def collect(source: Source) -> dict[str, Any]:
    """The first kernel of the file that spills under the lowest cap; or why there is none."""
    found: dict[str, Any] = {"skipped": f"{source.name}: it fits in {FEWEST_VGPRS} registers"}

    def keep(problem: Problem) -> None:
        lives = problem.lives
        if lives.liveness.bank == VECTOR:
            found.clear()
            found["function"] = pack_function(lives.liveness.function)
            found["peak"], found["instructions"] = max(lives.peaks), len(lives.blocks)
            raise _Collected

    gc.collect()
    policy = Policy()
    policy.prepare = keep
    try:
        source.compile(lambda kernel, target: policy, FEWEST_VGPRS)
    except _Collected:
        pass
    except Error as error:
        return {"skipped": str(error)}
    return found


def _problem(function: bytes, limit: int) -> Problem:
    gc.collect()
    liveness = Liveness(unpack_function(function), VECTOR)
    peaks = [liveness.peak(block) for block in liveness.function.blocks]
    return Problem(Lives(liveness, peaks, limit))


def play(function: bytes, limit: int, networks: list[Rows | None]) -> list[int]:
    """The cost under each network, or the heuristic for None. Empty if nothing would fit."""
    problem = _problem(function, limit)
    policies = [Policy(None if rows is None else Network(rows)) for rows in networks]
    try:
        return [replay(Plan(problem, policy)) for policy in policies]
    except Unsupported:
        return []


def demonstrate(function: bytes, limit: int, trials: int, seed: int) -> dict[str, Any]:
    """The search's cost, and decisions on the way to its plan.

    An example lists the candidates: whether the search took each, its score, and its features.
    """
    problem = _problem(function, limit)
    best = search(problem, Policy(), trials, seed)
    cost = replay(best)
    for gap in problem.gaps:
        gap.nudge = 0
    examples: list[list[tuple[Gap, int]]] = []

    def follow(plan: Plan, candidates: list[Gap]) -> Gap:
        right = [gap for gap in candidates if best.is_taken[gap.number]]
        if 0 < len(right) < len(candidates):
            examples.append([(gap, plan.score(gap)) for gap in candidates])
        return max(right or candidates, key=plan.score)

    pupil = Policy()
    pupil.advise, pupil.candidates = follow, _CANDIDATES
    Plan(problem, pupil)
    rows = [
        [[best.is_taken[gap.number], score, *problem.features.of(gap)] for gap, score in example]
        for example in Random(seed).sample(examples, min(len(examples), _EXAMPLES))
    ]
    return {"cost": cost, "examples": rows}
