"""Join each wait to the memory accesses that it waits for.

The checker follows the hardware's queues along every path. Here each access holds nothing but a
number of its own, so what a wait cuts from a queue names the accesses.
"""

from __future__ import annotations

from dataclasses import dataclass

from wavesmith.checker.inflight import Effect, trace_queues, union
from wavesmith.checker.memory import memory_effects, memory_model
from wavesmith.report.code import Code

_MOST_ACCESSES = 64  # for one wait; a counter holds no more
_NOTHING = Effect(0)


@dataclass
class Wait:
    """`accesses` has the nearest first. `distance` counts the instructions between it and `at`."""

    at: int
    accesses: list[int]
    distance: int | None  # None if it waits for nothing, or only for a caller's accesses


def join_waits(code: Code) -> list[Wait]:
    model = memory_model(code.target.name)
    effects = memory_effects(code.flow, model, False, set())
    accesses = [at for at, effect in enumerate(effects) if effect.holds]
    numbers = {at: number for number, at in enumerate(accesses)}
    numbered = [
        _numbered(effect, numbers.get(at, 0), len(model.counters))
        for at, effect in enumerate(effects)
    ]
    trace = trace_queues(code.flow, model, numbered, model.nothing, set())
    waits: list[Wait] = []
    for at, contents in sorted(trace.before_wait.items()):
        if not effects[at].waits:
            continue
        finished = 0
        for counter, count in effects[at].waits:
            if count == 0 or model.counts_in_order(counter, contents):
                for queue in model.queues_of[counter]:
                    finished |= union(contents[queue][count:])
        waits.append(_wait(code, at, [accesses[number] for number in _highest_bits(finished)]))
    return waits


def _numbered(effect: Effect, number: int, counters: int) -> Effect:
    if effect.plain:
        return _NOTHING
    numbered = Effect(0)
    numbered.plain, numbered.issues = False, effect.issues
    numbered.waits = effect.waits
    numbered.holds = [(queue, 1 << number) for queue, _ in effect.holds]
    if effect.calls:  # a callee starts by waiting for everything
        numbered.waits = [(counter, 0) for counter in range(counters)]
    return numbered


def _highest_bits(bits: int) -> list[int]:
    found: list[int] = []
    while bits and len(found) < _MOST_ACCESSES:
        found.append(bits.bit_length() - 1)
        bits ^= 1 << found[-1]
    return found


def _wait(code: Code, at: int, accesses: list[int]) -> Wait:
    distances = {access: _distance(code, access, at) for access in accesses}
    nearest = sorted(accesses, key=distances.__getitem__)
    return Wait(at, nearest, min(distances.values(), default=None))


def _distance(code: Code, access: int, wait: int) -> int:
    """In the order of the code. An access that stands later was issued on a loop's last trip."""
    if access < wait:
        return wait - access - 1
    lengths = [
        loop.end - loop.start for loop in code.loops if loop.start <= wait and access < loop.end
    ]
    return min(lengths, default=len(code.insts)) - (access - wait) - 1
