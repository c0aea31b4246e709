"""What is pending at one point of the code, and what a step has to wait for there.

Each counter numbers its events. A resource carries the number, or stamp, of the last event of each
kind that it is pending on; those up to `finished` are over. To wait for an event is to wait until
no more than the events younger than it remain.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import Use
from wavesmith.isa import counters as events
from wavesmith.isa.counters import NO_WAIT, Counters
from wavesmith.waits.steps import ASYNC_LOADS, FIRST_EVENT, MARKS, RESOURCES, Reason, Step, Wait

# An entry maps `resource << 5 | event` to `stamp << 40 | node << 20 | position`. Between nodes
# the youngest event of every counter has the stamp _YOUNGEST. That aligns the states that meet at
# a join, and the larger entry is the stricter.
State = dict[int, int]
_EVENT_BITS: Final = 5
_EVENT_MASK: Final = (1 << _EVENT_BITS) - 1
_PLACE_BITS: Final = 20
_PLACE_MASK: Final = (1 << _PLACE_BITS) - 1
_STAMP_SHIFT: Final = 40
_ORIGIN_MASK: Final = (1 << _STAMP_SHIFT) - 1
_YOUNGEST: Final = 64
MOST_PLACES: Final = 1 << _PLACE_BITS  # nodes in a function, and steps in a node

_SOURCE_EVENTS: Final = events.mask_of(events.SOURCE_EVENTS)
_FLAT_EVENTS: Final = events.mask_of([events.FLAT_LOAD, events.FLAT_STORE, events.FLAT_LDS])
_NON_FLAT_LOADS: Final = events.mask_of([events.LOAD, events.SAMPLE, events.BVH])


def join(state: State, other: State) -> State:
    """The stricter of each pair of entries. That is `state` itself if `other` adds nothing."""
    if other is state or not other:
        return state
    if not state:
        return other
    joined = state
    for key, entry in other.items():
        if entry >> _STAMP_SHIFT > state.get(key, 0) >> _STAMP_SHIFT:
            if joined is state:
                joined = state.copy()
            joined[key] = entry
    return joined


class Scoreboard:
    def __init__(self, counters: Counters) -> None:
        size = len(counters.counters)
        self.counter_of = counters.counter_of
        self.longest = [counter.maximum - 1 for counter in counters.counters]
        self.events_of = [events.mask_of(counter.events) for counter in counters.counters]
        self.disorder = _disorder(counters)
        self.overwrites_in_order = _NON_FLAT_LOADS if counters.loads_write_in_order else 0
        self.issued = [0] * size
        self.finished = [0] * size
        self.active = 0  # a bit for each kind of event that may be pending
        self.entries: State = {}
        self.saved: State | None = None  # the same in another form, if nothing has happened since
        self.kinds = [0] * RESOURCES  # by resource, a bit for each event that has an entry
        self.counts = [NO_WAIT] * size  # what the current step needs, and why
        self.reasons: list[Reason] = []

    def load(self, state: State) -> None:
        """Neither this state nor one from `save` may be changed afterwards."""
        if state is self.saved:
            return
        self.saved = state
        kinds = self.kinds
        for key in self.entries:
            kinds[key >> _EVENT_BITS] = 0
        self.entries = state.copy()
        self.active = 0
        for key in state:
            bit = 1 << (key & _EVENT_MASK)
            kinds[key >> _EVENT_BITS] |= bit
            self.active |= bit
        for counter in range(len(self.issued)):
            self.issued[counter] = _YOUNGEST
            self.finished[counter] = 0

    def save(self) -> State:
        if self.saved is not None:
            return self.saved
        state: State = {}
        self.saved = state
        if self.active:
            for key, entry in self.entries.items():
                counter = self.counter_of[key & _EVENT_MASK]
                stamp = entry >> _STAMP_SHIFT
                if stamp > self.finished[counter]:
                    younger = min(self.issued[counter] - stamp, self.longest[counter])
                    state[key] = (_YOUNGEST - younger) << _STAMP_SHIFT | entry & _ORIGIN_MASK
        return state

    def pending_registers(self, kinds: int) -> list[int]:
        """The registers that events of these kinds have yet to write."""
        return [
            key >> _EVENT_BITS
            for key, entry in self.entries.items()
            if key >> _EVENT_BITS < FIRST_EVENT
            and kinds >> (key & _EVENT_MASK) & 1
            and entry >> _STAMP_SHIFT > self.finished[self.counter_of[key & _EVENT_MASK]]
        ]

    def require_operands(self, step: Step) -> None:
        kinds = self.kinds
        for source in step.reads:
            if isinstance(source, Use):
                for reg in range(source.reg, source.reg + source.size):
                    if kinds[reg]:
                        self.require(reg, _SOURCE_EVENTS)
        for written in step.writes:
            for reg in range(written.reg, written.reg + written.size):
                if kinds[reg]:
                    own = 1 << step.events[0] if step.events else 0
                    self.require(reg, own & self.overwrites_in_order)
        for resource in step.awaits:
            if kinds[resource]:
                self.require(resource, 0)

    def require(self, resource: int, harmless: int) -> None:
        """Note that the current step needs a resource, whatever but `harmless` it is pending on."""
        left = self.kinds[resource] & ~harmless
        while left:
            event = left.bit_length() - 1
            left ^= 1 << event
            key = resource << _EVENT_BITS | event
            entry = self.entries[key]
            counter = self.counter_of[event]
            stamp = entry >> _STAMP_SHIFT
            if stamp <= self.finished[counter]:
                del self.entries[key]
                self.kinds[resource] ^= 1 << event
            elif self.active & self.disorder[event]:
                self._tighten(counter, 0, resource, entry)
            else:
                younger = min(self.issued[counter] - stamp, self.longest[counter])
                self._tighten(counter, younger, resource, entry)

    def _tighten(self, counter: int, count: int, resource: int, entry: int) -> None:
        if count >= self.counts[counter]:
            return
        if self.counts[counter] != NO_WAIT:
            self.reasons = [reason for reason in self.reasons if reason.counter != counter]
        self.counts[counter] = count
        node = entry >> _PLACE_BITS & _PLACE_MASK
        self.reasons.append(Reason(counter, resource, node, entry & _PLACE_MASK))

    def take_wait(self, position: int) -> Wait:
        """Make and apply the wait for all that has been required since the last one."""
        wait = Wait(position, self.counts, self.reasons)
        self.counts = [NO_WAIT] * len(self.counts)
        self.reasons = []
        self.apply(wait.counts)
        return wait

    def apply(self, counts: list[int]) -> None:
        for counter, count in enumerate(counts):
            pending = self.active & self.events_of[counter]
            if not pending or count > self.longest[counter]:
                continue
            self.saved = None
            if count == 0:
                self.finished[counter] = self.issued[counter]
                self.active ^= pending
            elif not self.active & self.disorder[pending.bit_length() - 1]:
                self.finished[counter] = max(self.finished[counter], self.issued[counter] - count)

    def issue(self, step: Step, node: int, position: int) -> None:
        for event in step.events:
            counter = self.counter_of[event]
            if counter < 0:
                continue
            self.saved = None
            self.issued[counter] += 1
            self.active |= 1 << event
            entry = self.issued[counter] << _STAMP_SHIFT | node << _PLACE_BITS | position
            self._stamp(FIRST_EVENT + event, 1, event, entry)
            if _SOURCE_EVENTS >> event & 1:
                for held in step.holds:
                    self._stamp(held.reg, held.size, event, entry)
                continue
            for written in step.writes:
                self._stamp(written.reg, written.size, event, entry)
            for name in step.marks:
                self._stamp(name, 1, event, entry)

    def add_mark(self) -> None:
        """Each mark grows one older. The oldest is dropped, for a wait for the next covers it."""
        self.saved = None
        for resource in range(ASYNC_LOADS + MARKS, ASYNC_LOADS, -1):
            younger = self.entries.get(resource - 1 << _EVENT_BITS | events.LOAD, 0)
            if younger:
                self._stamp(resource, 1, events.LOAD, younger)
            elif self.kinds[resource]:
                del self.entries[resource << _EVENT_BITS | events.LOAD]
                self.kinds[resource] = 0

    def _stamp(self, first: int, size: int, event: int, entry: int) -> None:
        for resource in range(first, first + size):
            self.kinds[resource] |= 1 << event
            self.entries[resource << _EVENT_BITS | event] = entry


def _disorder(counters: Counters) -> list[int]:
    """For each event, the kinds of event whose being pending leaves only a wait for zero."""
    masks = [0] * events.EVENTS
    # Where FLAT is out of order, it is so on the load and LDS counters until it has left both.
    linked = [counters.counters[counters.counter_of[event]] for event in (events.LOAD, events.LDS)]
    flat = events.mask_of(linked[0].unordered + linked[1].unordered) & _FLAT_EVENTS
    for counter in counters.counters:
        everything = events.mask_of(counter.events) | (flat if counter in linked else 0)
        for event in counter.unordered:
            masks[event] = everything
        for queue in counter.queues:
            others = everything & ~events.mask_of(queue)
            for event in queue:
                masks[event] = others
    return masks
