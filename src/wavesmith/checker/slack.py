"""How loose could a wait be?

We take the entries that the wait removes from a queue, and let these ghosts travel on as if it had
not. The youngest ghost that some instruction runs into is the count that the wait must keep. Most
waits are needed by the very next instruction, so most journeys are short.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.fault import NO_WAIT
from wavesmith.checker.flow import Flow
from wavesmith.checker.inflight import Effect, Model, Trace, overlay, union, youngest

# Steps that all journeys together may take, for each step of the function. Past that, waits are
# taken to be needed, which keeps the time linear.
_BUDGET_PER_STEP: Final = 200


class Slack:
    def __init__(self, flow: Flow, model: Model, effects: list[Effect], trace: Trace) -> None:
        self.flow = flow
        self.model = model
        self.effects = effects
        self.before_wait = trace.before_wait
        self.budget = _BUDGET_PER_STEP * len(effects)
        self.caught: list[tuple[int, int, int, list[int]]] = []  # position, queue, age, ghosts

    def loosest(self, position: int, counter: int, count: int, cautious: bool) -> int:
        """The greatest count that causes no error, or NO_WAIT if the wait could go.

        If `cautious`, it must also cause no warning and keep the order of memory accesses.
        """
        contents = self.before_wait[position]
        in_order = self.model.counts_in_order(counter, contents)
        self.caught = []
        if count and not in_order:
            return NO_WAIT
        if cautious:
            in_order = self.model.trusts(counter, contents)
        loosest = NO_WAIT
        for index in self.model.queues_of[counter]:
            ghosts = contents[index][count:]
            if ghosts:
                safe = self._travel(position, index, count, ghosts, cautious)
                if safe < len(ghosts):
                    loosest = min(loosest, count + safe) if in_order else count
        return loosest

    def loosen(self, position: int, counter: int, count: int) -> None:
        """Adopt the last answer of `loosest`. Later waits inherit the ghosts that they caught."""
        effect = self.effects[position]
        effect.waits = [
            (each, count if each == counter else old)
            for each, old in effect.waits
            if each != counter or count != NO_WAIT
        ]
        for catcher, index, age, ghosts in self.caught:
            contents = self.before_wait[catcher]
            contents[index] = overlay(contents[index], [0] * age + ghosts)

    def _travel(self, start: int, index: int, age: int, ghosts: list[int], cautious: bool) -> int:
        """How many of the ghosts, from the youngest, nothing runs into."""
        safe = len(ghosts)
        # By block: the least age, the most ghosts and all that they held, on entering it so far.
        seen: dict[int, tuple[int, int, int]] = {}
        work = [(start, age, ghosts)]  # a position that has been passed, and the youngest's age
        while work and safe:
            position, age, ghosts = work.pop()
            ghosts = ghosts[:safe]
            held = union(ghosts)
            for successor in self.flow.after(position):
                age_then, count_then, held_then = seen.get(successor, (NO_WAIT, 0, 0))
                if age < age_then or len(ghosts) > count_then or held & ~held_then:
                    seen[successor] = (age, len(ghosts), held | held_then)
                    safe = min(safe, self._cross(successor, index, age, ghosts, cautious, work))
        return safe

    def _cross(
        self,
        position: int,
        index: int,
        age: int,
        ghosts: list[int],
        cautious: bool,
        work: list[tuple[int, int, list[int]]],
    ) -> int:
        """Go to the end of the block. Returns the youngest ghost that was met, or NO_WAIT."""
        queue = self.model.queues[index]
        met = NO_WAIT
        held = union(ghosts)
        while True:
            self.budget -= 1
            if self.budget < 0:
                return 0
            effect = self.effects[position]
            alive = len(ghosts)
            for counter, count in effect.waits:
                if counter != queue.counter:
                    continue
                if count and self._spoils(position, index, count):
                    return 0
                if count == 0 or self._counts(position, index):
                    self.caught.append((position, index, age, ghosts))
                    alive = max(0, min(alive, count - age))
            wanted = effect.needs
            if cautious and not effect.plain:
                wanted |= effect.risks | effect.orders
            if wanted & held:
                first = youngest(ghosts, wanted)
                if first < alive:
                    alive = met = first
            if effect.releases and effect.releases & held:
                ghosts = [ghost & ~effect.releases for ghost in ghosts]
                held = union(ghosts)
            for pushed, _ in effect.holds:
                if pushed == index and queue.ordered and effect.issues:
                    age += 1
                    alive = min(alive, queue.depth - age)
            if alive <= 0 or effect.calls:
                return met
            if alive < len(ghosts):
                ghosts = ghosts[:alive]
                held = union(ghosts)
            if self.flow.steps[position].ends_block:
                work.append((position, age, ghosts))
                return met
            position += 1

    def _counts(self, position: int, index: int) -> bool:
        """Whether the counter is in order at a wait, with ghosts in this queue."""
        contents = list(self.before_wait[position])
        contents[index] = [0]
        return self.model.counts_in_order(self.model.queues[index].counter, contents)

    def _spoils(self, position: int, index: int, count: int) -> bool:
        """Whether ghosts in this queue would put a wait that does something out of order."""
        counter = self.model.queues[index].counter
        contents = self.before_wait[position]
        if self._counts(position, index) or not self.model.counts_in_order(counter, contents):
            return False
        return any(len(contents[other]) > count for other in self.model.queues_of[counter])
