"""Say in words why a function needs each of the waits that it lacks."""

from __future__ import annotations

from wavesmith.ir.core import Function, Inst
from wavesmith.isa.counters import counters_of
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target
from wavesmith.waits.insert import Plan
from wavesmith.waits.steps import FIRST_EVENT, FIRST_NAME, Reason, Wait


def explain_waits(function: Function, target: Target) -> list[str]:
    """A sentence for each counter of each wait that `insert_waits` would add. Changes nothing."""
    plan = Plan(function, target, counters_of(target), hoist=True)
    return [
        _sentence(plan, index, wait, reason)
        for index, waits in enumerate(plan.waits)
        for wait in waits
        for reason in wait.reasons
    ]


def _sentence(plan: Plan, index: int, wait: Wait, reason: Reason) -> str:
    count = f"{plan.counters.counters[reason.counter].name}({wait.counts[reason.counter]})"
    block = plan.function.blocks[index]
    position = plan.places[index][wait.position]
    if wait.is_early or position == len(block.insts):
        place = f"at the end of {block.name}"
    else:
        place = f"before {_name(block.insts[position])}"
    origin = plan.cause(reason)
    cause = "another function's access" if origin is None else _name(origin)
    if reason.resource >= FIRST_NAME:
        return f"{count} {place}: {cause} may touch the same memory"
    if reason.resource >= FIRST_EVENT:
        return f"{count} {place}: {cause} has to finish first"
    register = register_name(reason.resource, 1, plan.target)
    return f"{count} {place}: {cause} has not finished with {register}"


def _name(inst: Inst) -> str:
    return f"{inst.op.mnemonic} on line {inst.line}" if inst.line else inst.op.mnemonic
