"""The look-ahead search: change a choice, play all the others out, and keep what costs less.

Each trial nudges the scores of a few gaps, so that the plan drops one that it had or takes one that
it had not. The plan is then made again and the spiller is replayed. The nudges stay on the gaps,
so whoever plans next with the same policy gets the best plan that was found.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from random import Random
from typing import Final

from wavesmith.advisor.replay import replay
from wavesmith.regalloc.eviction_features import ONE
from wavesmith.regalloc.eviction_gaps import Gap
from wavesmith.regalloc.eviction_plan import Plan, Policy, Problem

_NUDGES: Final = [ONE // 4, ONE, 4 * ONE]
_REACHES: Final = [0, 3, 16, 48, -1, -1]  # in gaps on either side; -1 is all that are alike


def search(problem: Problem, policy: Policy, trials: int, seed: int) -> Plan:
    random = Random(seed)
    best = Plan(problem, policy)
    if not best.taken:
        return best
    cost, estimate = replay(best), _estimate(best)
    sizes = list(accumulate([gap.size() for gap in problem.gaps]))
    for _ in range(trials):
        changed, amount = _change(problem, best, sizes, random)
        for gap in changed:
            gap.nudge += amount
        plan = Plan(problem, policy)
        # The spiller takes longer than the plan, so only a plan that looks no worse is replayed.
        if plan.is_taken != best.is_taken and _estimate(plan) <= estimate:
            if (tried := replay(plan)) <= cost:
                best, cost, estimate = plan, tried, _estimate(plan)
                continue
        for gap in changed:
            gap.nudge -= amount
    return best


def _estimate(plan: Plan) -> int:
    stores: dict[object, int] = {}
    gaps = [gap for unit in plan.taken for gap in unit.members()]
    for gap in gaps:
        stores[gap.life] = max(stores.get(gap.life, 0), gap.store)
    return sum([gap.reload for gap in gaps]) + sum(stores.values())


def _change(
    problem: Problem, plan: Plan, sizes: list[int], random: Random
) -> tuple[list[Gap], int]:
    """Some gaps, and a nudge. One seldom matters alone, since unrolled code has many alike."""
    gap = problem.gaps[bisect_right(sizes, random.randrange(sizes[-1]))]
    is_taken = plan.is_taken[gap.number]
    amount = random.choice(_NUDGES) * (-1 if is_taken else 1)
    reach = random.choice(_REACHES)
    if reach < 0:
        return [other for other in problem.gaps if _are_alike(gap, other)], amount
    near = problem.gaps[max(gap.number - reach, 0) : gap.number + reach + 1]
    return [other for other in near if plan.is_taken[other.number] == is_taken], amount


def _are_alike(a: Gap, b: Gap) -> bool:
    if (a.reload, a.store, len(a.spans)) != (b.reload, b.store, len(b.spans)):
        return False
    return 4 * abs(a.size() - b.size()) <= a.size()
