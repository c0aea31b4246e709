"""Code as the wait planner sees it: plain steps in a graph, and the waits that come out.

A step waits on *resources*. The registers are resources, under their own numbers. So is each kind
of event, which stands for all pending events of that kind; and so are a few names that the caller
is free to give to pieces of memory.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import REGISTERS, Def, Source, Use
from wavesmith.isa.counters import EVENTS

FIRST_EVENT: Final = REGISTERS  # FIRST_EVENT + LDS stands for all pending LDS events
FIRST_NAME: Final = FIRST_EVENT + EVENTS
NAMES: Final = 64
# Asynchronous loads: all so far, then those up to the last mark, to the one before it, and so on.
ASYNC_LOADS: Final = FIRST_NAME + NAMES
MARKS: Final = 16
RESOURCES: Final = ASYNC_LOADS + 1 + MARKS


NOTHING: Final[list[int]] = []
_NO_USES: Final[list[Use]] = []


class Step:
    """One instruction. Its `events` finish later, and `writes` are not written until they do."""

    def __init__(self, reads: list[Source], writes: list[Def], events: list[int] = NOTHING) -> None:
        self.reads = reads
        self.writes = writes
        self.events = events
        self.holds = _NO_USES  # not to be overwritten until its source event finishes
        self.marks = NOTHING  # names that stay pending until its events finish
        self.awaits = NOTHING  # resources that must not be pending when it issues
        self.counts = NOTHING  # for a wait that is already in the code: its count, by counter
        self.is_mark = False  # it closes a batch of asynchronous loads
        self.is_call = False  # the callee waits for everything that was pending


class Node:
    """A basic block. `successors` are positions in the list of nodes; node 0 is the entry."""

    def __init__(self, steps: list[Step], successors: list[int], branches: bool = False) -> None:
        self.steps = steps
        self.successors = successors
        # Where a wait on the way out belongs: before the last step, if that is the branch.
        self.exit = len(steps) - 1 if branches else len(steps)


class Reason:
    """Why a wait has its count on one counter: `resource` is pending since an earlier step."""

    def __init__(self, counter: int, resource: int, node: int, position: int) -> None:
        self.counter = counter
        self.resource = resource
        self.node = node
        self.position = position


class Wait:
    """A wait to put before the step at `position`, or at the end of the node."""

    def __init__(self, position: int, counts: list[int], reasons: list[Reason]) -> None:
        self.position = position
        self.counts = counts  # by counter, with NO_WAIT for those that it leaves alone
        self.reasons = reasons
        self.is_early = False  # on the way out of a node, for a step of a later one
