"""What one trip of each loop asks of the machine, by the scheduling model."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from wavesmith.errors import Unsupported
from wavesmith.model.costs import Model
from wavesmith.report.code import Code, Loop

_TRIPS = 8  # that a loop is taken to make, to say which one matters most
_UNITS = {
    "valu": "vector ALU",
    "salu": "scalar ALU",
    "matrix": "matrix core",
    "control": "branch and wait unit",
    "lds": "LDS port",
    "scalar_memory": "scalar memory port",
    "vector_memory": "vector memory port",
    "lds_banks": "LDS bandwidth",
    "l1_bandwidth": "L1 bandwidth",
    "l2_bandwidth": "L2 bandwidth",
}


@dataclass
class LoopCost:
    """All paths through the loop count, and each inner loop once."""

    start: int
    end: int
    depth: int
    instructions: int
    mix: dict[str, int]
    busiest: str  # the unit that is held longest; "" if the model cannot say
    busy_cycles: int


def unit_name(resource: str) -> str:
    return _UNITS.get(resource, resource.replace("_", " "))


def cost_loops(code: Code, model: Model, weights: list[int] | None) -> list[LoopCost]:
    """The loop that matters most comes first. `weights` are by instruction, from a run."""
    weights = weights or [_TRIPS**depth for depth in code.depths]

    def own_weight(loop: Loop) -> int:
        return sum(weights[at] for at in code.body(loop) if code.depths[at] == loop.depth)

    return [_cost(code, loop, model) for loop in sorted(code.loops, key=own_weight, reverse=True)]


def _cost(code: Code, loop: Loop, model: Model) -> LoopCost:
    body = code.body(loop)
    held: Counter[str] = Counter()
    try:
        for cost in [model.cost(code.insts[at]) for at in body]:
            for resource, cycles in [(cost.resource, cost.occupancy), *cost.also]:
                held[unit_name(model.resources[resource])] += cycles
    except Unsupported:
        held.clear()
    [(busiest, cycles)] = held.most_common(1) or [("", 0)]
    return LoopCost(loop.start, loop.end, loop.depth, len(body), code.mix(body), busiest, cycles)
