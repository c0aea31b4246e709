"""Follow what is in flight along every path, and find the instructions that do not wait for it.

The inserter stamps each register with a score. This works the other way round: it keeps the
hardware's queues, each entry being the set of things that one operation holds, youngest first. A
wait for N cuts a queue to N entries. At a join, queues are laid over each other from the young end.
Nothing here knows an opcode: an `Effect` says what a step holds, needs and waits for.

After a fault we go on as if it had been mended, so a missing wait is found once, at its first use.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.flow import Flow
from wavesmith.checker.registers import ALL

EMPTY: Final[list[int]] = []
NO_PAIRS: Final[list[tuple[int, int]]] = []
_EXACT_ROUNDS: Final = 3  # of a loop, before its queues are widened


class Queue:
    """Operations of one counter. If `ordered`, they finish in order and `depth` can be pending."""

    def __init__(self, counter: int, ordered: bool, depth: int) -> None:
        self.counter = counter
        self.ordered = ordered
        self.depth = depth if ordered else 1


class Model:
    """The counters, and what is pending in each queue when a function or a callee hands over."""

    def __init__(self, counters: list[str], queues: list[Queue]) -> None:
        self.counters = counters
        self.queues = queues
        self.queues_of = [
            [index for index, queue in enumerate(queues) if queue.counter == counter]
            for counter in range(len(counters))
        ]
        self.nothing = [EMPTY] * len(queues)
        self.on_entry = self.nothing
        self.after_call = self.nothing
        self.doubts = 0  # while any of this is held, code may count on order, but we do not

    def trusts(self, counter: int, contents: list[list[int]]) -> bool:
        """Whether we would write a wait for more than zero ourselves."""
        if self.doubts:
            for index in self.queues_of[counter]:
                if union(contents[index]) & self.doubts:
                    return False
        return self.counts_in_order(counter, contents)

    def counts_in_order(self, counter: int, contents: list[list[int]]) -> bool:
        """Whether a wait for more than zero proves anything."""
        pending = 0
        for index in self.queues_of[counter]:
            if contents[index]:
                pending += 1 if self.queues[index].ordered else 2
        return pending < 2


class Effect:
    """What a step does, in the order of the fields. The sets are integers."""

    def __init__(self, needs: int) -> None:
        self.waits = NO_PAIRS  # counter and count
        self.needs = needs  # an error while any of it is held
        self.risks = 0  # a warning
        self.orders = 0  # never a fault, but a wait that stands in between may be meant
        self.releases = 0  # no longer held by anything
        self.holds = NO_PAIRS  # queue and set
        self.issues = True  # False if the operation may not count, and so pushes nothing along
        self.calls = False
        self.plain = True  # it has nothing but needs


class Conflict:
    """A step that comes while `held` is in a queue."""

    def __init__(self, queue: int, held: int, count: int, certain: bool) -> None:
        self.queue = queue
        self.held = held
        self.count = count  # the wait that mends it
        self.certain = certain  # needed, not just risked


class Trace:
    """The result. Both maps are by position."""

    def __init__(self) -> None:
        self.conflicts: dict[int, list[Conflict]] = {}
        self.before_wait: dict[int, list[list[int]]] = {}  # the contents of the queues


def trace_queues(
    flow: Flow, model: Model, effects: list[Effect], entry: list[list[int]], excused: set[int]
) -> Trace:
    """A fault at a position in `excused` is taken to be harmless, rather than to be mended."""
    walker = _Walker(flow, model, effects, excused)
    arriving = {0: entry}
    rounds: dict[int, int] = {}
    number_of = {start: number for number, start in enumerate(flow.starts)}
    stale = [number == 0 for number in range(len(flow.starts))]
    number = 0
    while number < len(stale):
        if not stale[number]:
            number += 1
            continue
        stale[number] = False
        start = flow.starts[number]
        last = walker.run_block(start, arriving[start])
        for successor in flow.steps[last].successors:
            known = arriving.get(successor)
            joined = walker.contents if known is None else _join(known, walker.contents)
            if known is not None and joined == known:
                continue
            if known is not None and successor <= start:
                rounds[successor] = rounds.get(successor, 0) + 1
                if rounds[successor] > _EXACT_ROUNDS:
                    joined = _widen(known, joined, model)
            arriving[successor] = joined
            stale[number_of[successor]] = True
            number = min(number, number_of[successor])
    return walker.trace


def overlay(first: list[int], second: list[int]) -> list[int]:
    if len(first) < len(second):
        first, second = second, first
    if not second or first is second:
        return first
    return [first[age] | second[age] for age in range(len(second))] + first[len(second) :]


def _join(known: list[list[int]], new: list[list[int]]) -> list[list[int]]:
    return [overlay(known[index], new[index]) for index in range(len(known))]


def _widen(known: list[list[int]], joined: list[list[int]], model: Model) -> list[list[int]]:
    """A loop that never waits fills a queue one entry a round. Fill it at once.

    Repeating a set at greater ages changes no fault, since the youngest decides.
    """
    widened = list(joined)
    for index, entries in enumerate(joined):
        if entries != known[index]:
            filled = [entries[0]]
            for age in range(1, model.queues[index].depth):
                filled.append(filled[-1] | entries[age] if age < len(entries) else filled[-1])
            widened[index] = filled
    return widened


def union(sets: list[int]) -> int:
    found = 0
    for each in sets:
        found |= each
    return found


class _Walker:
    """Queues are never changed once made, so states share them."""

    def __init__(self, flow: Flow, model: Model, effects: list[Effect], excused: set[int]) -> None:
        self.steps = flow.steps
        self.model = model
        self.effects = effects
        self.excused = excused
        self.trace = Trace()
        self.contents = model.nothing
        self.unions = [0] * len(model.queues)  # at least what each queue holds
        self.busy = 0  # likewise, for all of them

    def run_block(self, position: int, contents: list[list[int]]) -> int:
        """Returns the position of the block's last step."""
        self._enter(contents)
        conflicts = self.trace.conflicts
        while True:
            effect = self.effects[position]
            if conflicts and position in conflicts:
                del conflicts[position]
            if not effect.plain:
                self._run(position, effect)
            elif effect.needs & self.busy:
                self._collide(position, effect.needs, True)
            if self.steps[position].ends_block:
                return position
            position += 1

    def _enter(self, contents: list[list[int]]) -> None:
        for index, entries in enumerate(contents):
            if entries is not self.contents[index]:
                self.unions[index] = union(entries)
        self.contents = list(contents)
        self.busy = union(self.unions)

    def _run(self, position: int, effect: Effect) -> None:
        if effect.waits:
            self.trace.before_wait[position] = list(self.contents)
            for counter, count in effect.waits:
                self._wait(counter, count)
        if effect.needs & self.busy:
            self._collide(position, effect.needs, True)
        if effect.risks and effect.risks & self.busy:
            self._collide(position, effect.risks, False)
        if effect.releases and effect.releases & self.busy:
            for index in range(len(self.contents)):
                self._release(index, effect.releases)
        if effect.calls:
            self._enter(self.model.after_call)
        for index, held in effect.holds:
            queue = self.model.queues[index]
            if queue.ordered and effect.issues:
                # A full counter stalls issue, so the oldest has finished (RDNA4 §5.7.1).
                self.contents[index] = [held] + self.contents[index][: queue.depth - 1]
            else:
                self.contents[index] = overlay(self.contents[index], [held])
            self.unions[index] |= held
            self.busy |= held

    def _wait(self, counter: int, count: int) -> None:
        if count == 0 or self.model.counts_in_order(counter, self.contents):
            for index in self.model.queues_of[counter]:
                if len(self.contents[index]) > count:
                    self._replace(index, self.contents[index][:count])

    def _replace(self, index: int, entries: list[int]) -> None:
        self.contents[index] = entries
        self.unions[index] = union(entries)
        self.busy = union(self.unions)

    def _release(self, index: int, released: int) -> None:
        self._replace(index, [held & ~released for held in self.contents[index]])

    def _collide(self, position: int, wanted: int, certain: bool) -> None:
        found: list[Conflict] = []
        for index, entries in enumerate(self.contents):
            if self.unions[index] & wanted:
                age = youngest(entries, wanted)
                if age == len(entries):
                    self._replace(index, entries)
                    continue
                counts = self.model.trusts(self.model.queues[index].counter, self.contents)
                found.append(Conflict(index, entries[age] & wanted, age if counts else 0, certain))
        for conflict in found:
            self.trace.conflicts.setdefault(position, []).append(conflict)
            if certain and position not in self.excused:
                self._wait(self.model.queues[conflict.queue].counter, conflict.count)
            else:  # the code may be right as it is, and an imagined wait would hide later errors
                self._release(conflict.queue, wanted if certain else wanted & ~ALL)


def youngest(entries: list[int], wanted: int) -> int:
    """The age of the first entry that holds any of `wanted`, or the number of entries."""
    for age, held in enumerate(entries):
        if held & wanted:
            return age
    return len(entries)


def path_from_cause(
    flow: Flow, model: Model, effects: list[Effect], position: int, conflict: Conflict
) -> list[int]:
    """A shortest path to a conflict from an operation behind it that no wait on the way covers.

    It is the position alone if the operation is the caller's.
    """
    queue = model.queues[conflict.queue]
    # An operation is still pending if fewer than `room` others lie between it and here.
    visits = [(position, queue.depth, -1)]
    most_room: dict[int, int] = {}
    for number, (later, room_later, _) in enumerate(visits):
        for earlier in flow.before(later):
            effect, room = effects[earlier], room_later
            for index, held in effect.holds:
                if index == conflict.queue and held & conflict.held:
                    path = [earlier]
                    while number >= 0:
                        path.append(visits[number][0])
                        number = visits[number][2]
                    return path
                # A conflict that asks for zero may be one of a counter that is out of order.
                if index == conflict.queue and conflict.count and effect.issues:
                    room -= 1
            for counter, count in effect.waits:
                if counter == queue.counter:
                    room = min(room, count)
            if room > most_room.get(earlier, 0) and not effect.calls:
                most_room[earlier] = room
                visits.append((earlier, room, number))
    return [position]
