"""What a wave has outstanding, and whether its next instruction may issue.

A History holds the memory operations not yet waited for and the instructions whose hazards have
not yet run out. It follows the path that the wave really took. Histories never change and equal
ones are shared, so each step from one to the next is worked out once, however often it is taken.

The rules are the tables of `isa.counters` and `hazards`, as the static checker reads them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple, TypeAlias

from wavesmith.checker import classes, loads
from wavesmith.checker.disputed import certain_states
from wavesmith.checker.flow import Step as Facts
from wavesmith.checker.memory import events_of
from wavesmith.checker.pairs import Matcher, matrix_need, reads_other_half
from wavesmith.checker.registers import describe
from wavesmith.emulator.faults import Fault
from wavesmith.hazards import matrix, rules
from wavesmith.ir.core import Inst
from wavesmith.isa import counters as events
from wavesmith.isa.target import Target

_MOST_HISTORIES = 200_000


class Pending(NamedTuple):
    facts: Facts
    event: int


class Recent(NamedTuple):
    """An instruction, with the wait states since, or what is left of an interlock's limits."""

    facts: Facts
    states: int
    interlock: int = -1
    left: tuple[int, ...] = ()


Queues: TypeAlias = tuple[tuple[Pending, ...], ...]  # by counter, oldest first


class History:
    def __init__(self, queues: Queues, recent: tuple[Recent, ...]) -> None:
        self.queues = queues
        self.recent = recent
        self.next: dict[Facts, History] = {}

    def unfinished_in_lds(self) -> list[Inst]:
        touches_lds = (events.LDS, events.FLAT_LDS, events.LDS_TRANSFER)
        return [p.facts.inst for queue in self.queues for p in queue if p.event in touches_lds]


class Historian:
    """Makes the histories of one kernel. `name` puts an instruction into words."""

    def __init__(self, target: Target, allow: Collection[str], name: Callable[[Inst], str]) -> None:
        self.waits = _Waits(target, name, raises="wait" not in allow)
        self.hazards = None if "hazard" in allow else _Hazards(target, name)
        self.known: dict[tuple[Queues, tuple[Recent, ...]], History] = {}
        self.start = self._history(((),) * len(self.waits.table.counters), ())

    def advance(self, history: History, facts: Facts) -> History:
        """Raises Fault if the instruction comes too early."""
        queues = self.waits.advance(history.queues, facts)
        recent = self.hazards.advance(history.recent, facts) if self.hazards else ()
        following = history.next[facts] = self._history(queues, recent)
        return following

    def _history(self, queues: Queues, recent: tuple[Recent, ...]) -> History:
        if len(self.known) > _MOST_HISTORIES:
            forgotten, self.known = self.known, {}
            for history in (self.start, *forgotten.values()):
                history.next = {}
        return self.known.setdefault((queues, recent), History(queues, recent))


class _Waits:
    def __init__(self, target: Target, name: Callable[[Inst], str], raises: bool) -> None:
        self.table = events.ACCEPTED[target.name]
        self.name = name
        self.raises = raises
        self.keeps_halves = target.has("rdna")

    def advance(self, queues: Queues, facts: Facts) -> Queues:
        counters = self.table.counters
        if facts.waits:
            queues = tuple(
                self._after_wait(queue, facts.waits.get(counter.name, counter.maximum))
                for counter, queue in zip(counters, queues, strict=True)
            )
        raised = [event for event in events_of(facts) if self.table.counter_of[event] >= 0]
        for counter, queue in zip(counters, queues, strict=True) if self.raises else ():
            for pending in reversed(queue):
                if pending.facts.results & facts.touches:
                    self._check(queue, pending, facts, raised, counter.name)
        for event in raised:
            index = self.table.counter_of[event]
            queue = self._issue(queues[index], Pending(facts, event), counters[index].maximum)
            queues = (*queues[:index], queue, *queues[index + 1 :])
        return queues

    def _in_order(self, queue: tuple[Pending, ...]) -> bool:
        kinds = {self.table.queue_of[pending.event] for pending in queue}
        return len(kinds) == 1 and events.ANY_ORDER not in kinds

    def _after_wait(self, queue: tuple[Pending, ...], count: int) -> tuple[Pending, ...]:
        if count == 0:
            return ()
        return queue[-count:] if len(queue) > count and self._in_order(queue) else queue

    def _issue(self, queue: tuple[Pending, ...], new: Pending, most: int) -> tuple[Pending, ...]:
        kind = self.table.queue_of[new.event]
        if kind == events.ANY_ORDER:
            return queue if new in queue else (*queue, new)
        alike = [at for at, old in enumerate(queue) if self.table.queue_of[old.event] == kind]
        if len(alike) >= most:  # a full counter stalls issue until the oldest is done
            queue = queue[: alike[0]] + queue[alike[0] + 1 :]
        # The oldest store of an ordered queue can never be what a later instruction needs.
        return (*queue, new) if queue or new.event != events.STORE else ()

    def _check(
        self,
        queue: tuple[Pending, ...],
        old: Pending,
        facts: Facts,
        raised: list[int],
        counter: str,
    ) -> None:
        touched, read = facts.touches, facts.reads
        if self._writes_after(old.event, raised):
            touched = read = loads.really_read(facts)
        elif self._moves_other_half(old.facts, facts):
            if not facts.results:
                touched = read = loads.read_for_address(facts)
            elif raised == [old.event]:
                touched = read = loads.really_read(facts)
        if shared := old.facts.results & touched:
            count = queue[::-1].index(old) if self._in_order(queue) else 0
            raise Fault(
                f"{'reads' if shared & read else 'overwrites'} {describe(shared)} before "
                f"{self.name(old.facts.inst)} has delivered it; wait for {counter}({count})",
                kind="wait",
            )

    def _moves_other_half(self, load: Facts, facts: Facts) -> bool:
        parts = (loads.part_moved(each.inst.op) for each in (load, facts))
        return self.keeps_halves and loads.are_opposite(*parts)

    def _writes_after(self, old: int, raised: list[int]) -> bool:
        """Whether a new load is sure to write its result after a pending one has."""
        if raised == [events.LOAD]:  # the LDS side of a flat load is an event of its own
            return self.table.loads_write_in_order and old in (events.LOAD, events.FLAT_LOAD)
        return raised == [old] == [events.LDS]


class _Hazards:
    def __init__(self, target: Target, name: Callable[[Inst], str]) -> None:
        self.target = target
        self.name = name
        self.rows = [
            (row, Matcher(row.pair))
            for row in rules.WAIT_STATES
            if target.name in row.targets and not row.tolerated
        ]
        self.interlocks = [
            (row, Matcher(row.pair)) for row in rules.INTERLOCKS if target.name in row.targets
        ]
        self._starts: dict[int, list[tuple[rules.WaitStates, Matcher]]] = {}
        self._reach: dict[Facts, int] = {}

    def advance(self, recent: tuple[Recent, ...], facts: Facts) -> tuple[Recent, ...]:
        kept = []
        follows_f64 = any(not e.states and _is(e.facts, classes.MFMA_F64) for e in recent)
        for entry in recent:
            if entry.interlock >= 0:
                left = self._pass_interlock(entry, facts)
                kept += [entry._replace(left=left)] if all(left) else []
                continue
            self._check_distance(entry, facts, follows_f64 and entry.states > 0)
            if entry.states + facts.states < self._reach[entry.facts]:
                kept.append(Recent(entry.facts, entry.states + facts.states))
        if self._reach_of(facts):
            kept.append(Recent(facts, 0))
        for index, (row, matcher) in enumerate(self.interlocks):
            if _is(facts, matcher.first) and row.pair.second != "lds_direct":  # not emulated
                kept.append(Recent(facts, 0, index, tuple(row.ended_by.values())))
        return tuple(kept)

    def _rules_started_by(self, facts: Facts) -> list[tuple[rules.WaitStates, Matcher]]:
        if facts.classes not in self._starts:
            self._starts[facts.classes] = [row for row in self.rows if _is(facts, row[1].first)]
        return self._starts[facts.classes]

    def _reach_of(self, facts: Facts) -> int:
        """After how many wait states all that the instruction starts is over."""
        if facts not in self._reach:
            reaches = [row.states for row, _ in self._rules_started_by(facts)]
            if facts.classes & classes.MFMA:
                timing = matrix.timing_of(facts.inst, self.target.name)
                reaches += [timing.read, timing.memory_read]
            self._reach[facts] = max(reaches, default=0)
        return self._reach[facts]

    def _check_distance(self, entry: Recent, second: Facts, across_f64: bool) -> None:
        first = entry.facts
        needs = [
            (certain_states(row, first, second, shared), matcher.reason(shared))
            for row, matcher in self._rules_started_by(first)
            if row.states > entry.states
            and (across_f64 or row.pair.condition != rules.ACROSS_MFMA_F64)
            and _is(second, matcher.second)
            and (shared := matcher.shared(first, second))
        ]
        if first.classes & classes.MFMA:
            needs.append(self._matrix_need(first, second))
        states, reason = max(needs, default=(0, ""))
        if states > entry.states:
            raise Fault(
                f"{reason} {self.name(first.inst)}, after {entry.states} of the {states} wait "
                "states that it needs",
                kind="hazard",
            )

    def _matrix_need(self, first: Facts, second: Facts) -> tuple[int, str]:
        timing, other = (
            matrix.timing_of(facts.inst, self.target.name) if facts.classes & classes.MFMA else None
            for facts in (first, second)
        )
        assert timing is not None
        states, reason = matrix_need(first, second, timing, other)
        shared = (first.results | first.sources) & second.touches
        return states, reason.format(describe(first.results & shared or shared)) if states else ""

    def _pass_interlock(self, entry: Recent, second: Facts) -> tuple[int, ...]:
        row, matcher = self.interlocks[entry.interlock]
        shared = matcher.shared(entry.facts, second) if _is(second, matcher.second) else 0
        reads = row.pair.second_part == rules.SOURCES
        if shared and not (reads and reads_other_half(entry.facts, second)):
            remedy = row.remedy if row.remedy.startswith("v_") else f"wait for {row.remedy}(0)"
            raise Fault(
                f"{matcher.reason(shared)} {self.name(entry.facts.inst)}, with no {remedy} between",
                kind="hazard",
            )
        return tuple(
            left - _is(second, classes.BITS[name])
            for name, left in zip(row.ended_by, entry.left, strict=True)
        )


def _is(facts: Facts, wanted: int) -> bool:
    return facts.classes & wanted == wanted
