"""Plan the waits of a program that is given as plain data.

Memory instructions finish after they issue. We track what each pending event will write, merge
that state at joins, and repeat loops until it settles. A wait goes just before the first step
that needs it, with the largest count that is enough, unless an earlier place is cheaper:

- the preheader flush drains loads before a loop in which their wait would also catch the loop's
  own accesses, on every iteration;
- with `hoist`, every wait for a value that a loop only reads goes before the loop, and a wait that
  a skipped branch would have to repeat goes before the branch.

>>> from wavesmith.ir.operands import V0, Def, Use
>>> from wavesmith.isa.counters import EMITTED, LOAD
>>> from wavesmith.waits.steps import Node, Step
>>> load_a, load_b = Step([], [Def(V0)], [LOAD]), Step([], [Def(V0 + 1)], [LOAD])
>>> [[wait]] = plan_waits([Node([load_a, load_b, Step([Use(V0)], [])], [])], EMITTED["gfx942"])
>>> wait.position, wait.counts[0], wait.reasons[0].position  # vmcnt(1) at step 2, for step 0
(2, 1, 0)

Ensures: on no path does a step read or overwrite a pending register, or pass a pending resource
         that it awaits.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.isa import counters as events
from wavesmith.isa.counters import Counters
from wavesmith.waits.loops import Graph, Loop
from wavesmith.waits.scoreboard import MOST_PLACES, Scoreboard, State, join
from wavesmith.waits.steps import FIRST_EVENT, NOTHING, Node, Wait

_VECTOR_LOADS: Final = events.mask_of(events.VECTOR_LOADS)
_VECTOR_STORES: Final = events.mask_of([events.STORE, events.FLAT_STORE])
_RESULTS: Final = (1 << events.EVENTS) - 1 & ~events.mask_of(events.SOURCE_EVENTS)

# A wait moves above a branch only from among the first steps after it, which bounds the overlap
# that is lost; and above no more than a few branches.
_HOIST_STEPS: Final = 12
_HOIST_ROUNDS: Final = 3


def plan_waits(nodes: list[Node], counters: Counters, hoist: bool = False) -> list[list[Wait]]:
    """The waits that each node needs, in order, besides those that it has."""
    if len(nodes) >= MOST_PLACES or any(len(node.steps) >= MOST_PLACES for node in nodes):
        raise Unsupported(f"a function or a block has more than {MOST_PLACES - 1} parts")
    planner = _Planner(nodes, counters, hoist)
    planner.settle(planner.graph.order)
    for _ in range(_HOIST_ROUNDS if hoist else 0):
        forks = planner.hoist_repeated_waits()
        if not forks:
            break
        planner.settle(forks)
    return planner.waits


class _Planner:
    def __init__(self, nodes: list[Node], counters: Counters, hoist: bool) -> None:
        self.nodes = nodes
        self.counters = counters
        self.hoist = hoist
        self.graph = Graph(nodes)
        self.board = Scoreboard(counters)
        empty: State = {}
        self.exits = [empty] * len(nodes)
        self.header_entries = [empty] * len(nodes)  # stays empty for other nodes
        self.hoisted = [NOTHING] * len(nodes)  # resources to await on the way out
        self.waits: list[list[Wait]] = [[] for _ in nodes]

    def settle(self, changed: list[int]) -> None:
        """Sweep in reverse post-order over the nodes whose entry state may have changed."""
        graph = self.graph
        size = len(self.nodes)
        queue = sorted([graph.rank[index] for index in changed])  # of sweep * size + rank
        queued = [False] * size
        for index in changed:
            queued[index] = True
        while queue:
            turn: int = heappop(queue)
            rank = turn % size
            index = graph.order[rank]
            queued[index] = False
            state = self._visit(index)
            if state == self.exits[index]:
                continue
            self.exits[index] = state
            for successor in self.nodes[index].successors:
                if self._arrive(successor, state) and not queued[successor]:
                    queued[successor] = True
                    ahead = graph.rank[successor] - rank
                    heappush(queue, turn + (ahead if ahead > 0 else ahead + size))

    def _arrive(self, index: int, state: State) -> bool:
        """Tell whether a node needs another visit.

        More pending on entry can mean a stricter wait and so less pending on exit. States could
        swing for ever, so at loop headers they only ever grow.
        """
        if self.graph.loop_at[index] is None:
            return True
        known = self.header_entries[index]
        self.header_entries[index] = join(known, state)
        return self.header_entries[index] is not known

    def _entry_state(self, index: int) -> State:
        state = self.header_entries[index]
        if self.graph.loop_at[index] is None:
            for predecessor in self.graph.predecessors[index]:
                state = join(state, self.exits[predecessor])
        return state

    def _visit(self, index: int) -> State:
        board = self.board
        board.load(self._entry_state(index))
        node = self.nodes[index]
        waits: list[Wait] = []
        for position, step in enumerate(node.steps):
            if board.active:
                if position == node.exit:
                    self._leave(index, waits)
                board.require_operands(step)
                if board.reasons:
                    waits.append(board.take_wait(position))
                if step.counts:
                    board.apply(step.counts)
                if step.is_mark:
                    board.add_mark()
                if step.is_call:
                    board.apply([0] * len(self.counters.counters))
            if step.events:
                board.issue(step, index, position)
        if board.active and node.exit == len(node.steps):
            self._leave(index, waits)
        self.waits[index] = waits
        return board.save()

    def _leave(self, index: int, waits: list[Wait]) -> None:
        """Add the wait that later nodes would rather have on the way out of this one."""
        board = self.board
        node = self.nodes[index]
        for resource in self.hoisted[index]:
            board.require(resource, 0)
        for successor in node.successors:
            loop = self.graph.loop_at[successor]
            if loop is None or self.graph.depth(index) >= loop.depth:
                continue
            if self.hoist:
                self._require_invariants(loop)
            elif len(node.successors) == 1:
                self._flush(loop)
        if board.reasons:
            wait = board.take_wait(node.exit)
            wait.is_early = True
            waits.append(wait)

    def _require_invariants(self, loop: Loop) -> None:
        for reg in self._still_loading(loop, _RESULTS):
            if reg not in loop.vector_loads and reg not in loop.other_loads:
                self.board.require(reg, 0)

    def _flush(self, loop: Loop) -> None:
        """LLVM's preheader flush."""
        counters = self.counters
        if self._still_loading(loop, _VECTOR_LOADS) and loop.reads.isdisjoint(loop.vector_loads):
            if loop.events & _VECTOR_LOADS:
                worthwhile = counters.flushes_for_loads
            else:
                shared = counters.counter_of[events.STORE] == counters.counter_of[events.LOAD]
                worthwhile = shared and loop.events & _VECTOR_STORES != 0
            if worthwhile:
                for event in counters.counters[counters.counter_of[events.LOAD]].events:
                    self.board.require(FIRST_EVENT + event, 0)
        own_counter = counters.counter_of[events.LDS] != counters.counter_of[events.SCALAR]
        if own_counter and self._still_loading(loop, 1 << events.LDS):
            if not loop.uses_own_lds_load and not loop.leaves_lds_store:
                self.board.require(FIRST_EVENT + events.LDS, 0)

    def _still_loading(self, loop: Loop, kinds: int) -> list[int]:
        """The registers that a loop reads and events of these kinds have yet to write."""
        pending = self.board.pending_registers(kinds)
        if pending:
            self.graph.summarise(loop)
        return [reg for reg in pending if reg in loop.reads]

    def hoist_repeated_waits(self) -> list[int]:
        """Move a wait above a fork if a later node waits for the same load. Return the forks.

        The path that skips the first wait forces the second, which on the other path catches all
        that was issued in between.
        """
        forks: list[int] = []
        awaited_later: set[int] = set()
        for index in reversed(self.graph.order):
            fork = self._fork_before(index)
            for wait in self.waits[index]:
                for reason in wait.reasons:
                    load = reason.node * MOST_PLACES + reason.position
                    if reason.resource >= FIRST_EVENT or reason.node == index:
                        continue
                    if fork >= 0 and wait.position < _HOIST_STEPS and load in awaited_later:
                        self.hoisted[fork] = [*self.hoisted[fork], reason.resource]
                        if not forks or forks[-1] != fork:
                            forks.append(fork)
                    awaited_later.add(load)
        return forks

    def _fork_before(self, index: int) -> int:
        """A node's only predecessor, if that forks and is in the same loop; otherwise -1."""
        predecessors = self.graph.predecessors[index]
        if len(predecessors) != 1:
            return -1
        fork = predecessors[0]
        same_loop = self.graph.loop_of[fork] is self.graph.loop_of[index]
        return fork if same_loop and len(self.nodes[fork].successors) > 1 else -1
