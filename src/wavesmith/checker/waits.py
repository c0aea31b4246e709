"""Check one family of counters: turn conflicts into faults, and say how loose a wait could be."""

from __future__ import annotations

from wavesmith.checker import classes, memory
from wavesmith.checker.fault import Fault, tightest
from wavesmith.checker.flow import Flow
from wavesmith.checker.inflight import Conflict, Effect, Model, path_from_cause, trace_queues
from wavesmith.checker.registers import describe, folded
from wavesmith.checker.slack import Slack
from wavesmith.ir.core import Inst


class Waits:
    """`source` is given for ALU counters, whose faults are hazards."""

    def __init__(
        self, flow: Flow, model: Model, effects: list[Effect], excused: set[int], source: str = ""
    ) -> None:
        self.flow = flow
        self.model = model
        self.effects = effects
        self.source = source
        entry = model.on_entry if flow.is_callee else model.nothing
        self.trace = trace_queues(flow, model, effects, entry, excused)
        self.slack = Slack(flow, model, effects, self.trace)

    def faults(self) -> list[Fault]:
        faults: list[Fault] = []
        indexed: set[Inst | None] = set()
        for position in sorted(self.trace.conflicts):
            for certain in (True, False):
                found = [each for each in self.trace.conflicts[position] if each.certain == certain]
                if not found:
                    continue
                fault = self._fault(position, found)
                if fault.kind == "indexed-register":
                    if fault.cause in indexed:
                        continue
                    indexed.add(fault.cause)
                faults.append(fault)
        return faults

    def loosest(self, position: int, name: str, cautious: bool, adopt: bool) -> int:
        """For one counter of a wait; see `Slack.loosest`."""
        counter, count = self.model.counters.index(name), self.flow.steps[position].waits[name]
        loosest = self.slack.loosest(position, counter, count, cautious)
        if adopt and loosest != count:
            self.slack.loosen(position, counter, loosest)
        return loosest

    def _fault(self, position: int, conflicts: list[Conflict]) -> Fault:
        first = conflicts[0]
        path = path_from_cause(self.flow, self.model, self.effects, position, first)
        kind, reason = self._describe(position, first)
        if len(path) == 1:
            reason += " the caller"
        fault = self.flow.fault("hazard" if self.source else kind, path, reason)
        fault.source = self.source
        for conflict in conflicts:
            name = self.model.counters[self.model.queues[conflict.queue].counter]
            fault.waits = tightest(fault.waits, {name: conflict.count})
        if self._passes_idle_wait(path, first):
            fault.rule = (
                "operations that finish in any order are pending, so only a wait for 0 counts"
            )
        return fault

    def _passes_idle_wait(self, path: list[int], conflict: Conflict) -> bool:
        counter = self.model.queues[conflict.queue].counter
        for position in path[1:]:
            if any(each == counter for each, _ in self.effects[position].waits):
                if not self.model.counts_in_order(counter, self.trace.before_wait[position]):
                    return True
        return False

    def _describe(self, position: int, conflict: Conflict) -> tuple[str, str]:
        step = self.flow.steps[position]
        registers = folded(conflict.held)
        if not conflict.certain:
            if step.classes & classes.BARRIER:
                return "barrier", "lets other waves use LDS that may still be in use by"
            if registers and step.classes & classes.MEMORY:
                return "disputed-hazard", f"overwrites {describe(registers)}, yet to be written by"
            if registers:
                return "indexed-register", f"may reach {describe(registers)}, yet to be written by"
            return "lds-dma", "may use LDS that is yet to be written by"
        if registers & step.reads and not conflict.held >> memory.SOURCES_AT & step.writes:
            return "missing-wait", f"reads {describe(registers & step.reads)}, yet to be written by"
        if registers & step.writes:
            name = describe(registers & step.writes)
            how = "read" if conflict.held >> memory.SOURCES_AT & step.writes else "written"
            return "missing-wait", f"overwrites {name}, yet to be {how} by"
        if conflict.held & memory.WRITEBACK:
            return "writeback", "may overtake"
        return "missing-wait", "does not wait for"
