"""RDNA's s_clause keeps the memory instructions after it together, and no wait may come between.

So a wait for one of them goes before the s_clause. If it waits for another of the same clause, the
s_clause has to go, which is safe: it is only a hint.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.classes import facts_of
from wavesmith.checker.fault import Fault
from wavesmith.checker.flow import Step
from wavesmith.checker.memory import events_of
from wavesmith.checker.unit import instructions
from wavesmith.codeobject.routines import Routine
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Imm
from wavesmith.isa.counters import ACCEPTED

_LENGTH_BITS: Final = 63


class Clauses:
    def __init__(self, routine: Routine) -> None:
        self.target = routine.target
        self.before: dict[Inst, list[Inst]] = {}  # each member's s_clause and earlier members
        insts = instructions(routine) if routine.target.has("clauses") else []
        for start, inst in enumerate(insts):
            if inst.op.base == "s_clause" and isinstance(inst.srcs[0], Imm):
                clause = insts[start : start + 2 + (inst.srcs[0].bits & _LENGTH_BITS)]
                self.before |= {member: clause[:n] for n, member in enumerate(clause) if n}

    def around(self, inst: Inst) -> Inst | None:
        return self.before[inst][0] if inst in self.before else None

    def hoist(self, fault: Fault) -> Fault | None:
        """The same fault at the s_clause, if a wait there mends it."""
        earlier = self.before.get(fault.inst)
        if not earlier or not fault.waits or fault.cause in earlier:
            return None
        hoisted = Fault(fault.kind, earlier[0], fault.reason)
        hoisted.cause, hoisted.jumps, hoisted.waits = fault.cause, fault.jumps, dict(fault.waits)
        table = ACCEPTED[self.target.name]
        for inst in earlier:
            for event in events_of(Step(inst, facts_of(inst.op), self.target)):
                name = table.counters[table.counter_of[event]].name
                if hoisted.waits.get(name):
                    hoisted.waits[name] -= 1
        return hoisted
