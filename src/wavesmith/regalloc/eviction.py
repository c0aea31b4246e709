"""Tell the spiller which values leave their registers, and which are in them when a block starts.

The answers follow a plan that the kernel's policy makes for the whole function (`eviction_plan`).
Where the plan falls short, the value that is read last leaves. The spiller keeps the books, so any
plan gives right code. Nothing here changes the function.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Block, Loop, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.regalloc.eviction_gaps import Span
from wavesmith.regalloc.eviction_lives import NEVER, Lives
from wavesmith.regalloc.eviction_network import shipped_network
from wavesmith.regalloc.eviction_plan import Plan, Policy, Problem

Resident = dict[Temp, bool]  # the values in registers, and whether each is also in its slot

_NO_SPANS: Final[list[Span]] = []


def plan_evictions(liveness: Liveness, peaks: list[int], limit: int) -> Evictor:
    """`peaks` is each block's pressure."""
    function = liveness.function
    policy = function.eviction if isinstance(function, KernelFunction) else None
    if not isinstance(policy, Policy):
        policy = Policy(shipped_network())
    problem = Problem(Lives(liveness, peaks, limit))
    prepare = policy.prepare
    if prepare is not None:
        prepare(problem)
    return Evictor(Plan(problem, policy))


class Evictor:
    """The answers for one run of the spiller, which asks in the order of the code."""

    def __init__(self, plan: Plan) -> None:
        self.lives = plan.problem.lives
        self.limit = self.lives.limit
        gaps = [gap for unit in plan.taken for gap in unit.members()]
        self._spans = sorted([span for gap in gaps for span in gap.spans], key=_begin)
        self._spans_of: dict[Temp, list[Span]] = {}
        self._forks: dict[int, list[Temp]] = {}  # the values to reload at each branch
        for span in self._spans:
            self._spans_of.setdefault(span.life.value, []).append(span)
            if span.ends_at_fork:
                self._forks.setdefault(span.end, []).append(span.life.value)
        self._begun = 0  # of the spans
        self._out_until: dict[Temp, int] = {}
        self._asked_in = -1  # the block of the last victims

    def enter(self, block: Block, values: list[Temp], states: list[Resident]) -> list[Temp]:
        """Which of its live phis and live-in `values` are in registers at the start of a join.

        `states` are those at the ends of its predecessors, a loop's latch aside.
        """
        position = self.lives.starts[block.index]
        self._advance(position)
        loop = block.loop
        if loop is not None and loop.header is block:
            chosen = [value for value in values if self._enters_loop(value, loop, states[0])]
        else:
            chosen = [value for value in values if self._enters_join(value, block, states)]
        if len(chosen) <= self.limit:
            return chosen
        return self._by_need(chosen, position)[: self.limit]

    def reloads_before_branch(self, block: Block, reads: list[Temp]) -> list[Temp]:
        """What should be in registers at the end of a block with several successors.

        They fit beside `reads`, the branch's own operands, and are not among them.
        """
        position = self.lives.starts[block.index + 1] - 1
        values = self._forks.get(position)
        if values is None:
            return []
        is_wanted = [v not in reads and not self._begins_by(v, position, position) for v in values]
        wanted = [value for index, value in enumerate(values) if is_wanted[index]]
        return wanted[: max(self.limit - len(reads), 0)]

    def victims(
        self, block: Block, index: int, resident: Resident, reads: list[Temp], count: int
    ) -> list[Temp]:
        """At least `count` values that leave before instruction `index`, which needs `reads`."""
        position = self.lives.starts[block.index] + index
        begun = self._begun
        self._advance(position)
        if self._asked_in == block.index:  # the others have left already
            due = [span.life.value for span in self._spans[begun : self._begun]]
            due = list(dict.fromkeys([value for value in due if value in resident]))
        else:
            due = list(resident)
        self._asked_in = block.index
        victims = [value for value in due if self._is_out(value, position) and value not in reads]
        if len(victims) >= count:
            return victims
        others = [value for value in resident if value not in reads and value not in victims]
        if len(victims) + len(others) < count:
            problem = "this instruction needs more registers than the kernel may have"
            raise Unsupported(problem, block.insts[index].line)
        return victims + self._by_need(others, position)[len(victims) - count :]

    def _advance(self, position: int) -> None:
        while self._begun < len(self._spans) and self._spans[self._begun].begin <= position:
            span = self._spans[self._begun]
            # A value that a loop reads first may still start the loop in memory.
            self._out_until[span.life.value] = max(span.end, span.begin + 1)
            self._begun += 1

    def _is_out(self, value: Temp, position: int) -> bool:
        return self._out_until.get(value, 0) > position

    def _begins_by(self, value: Temp, first: int, last: int) -> bool:
        """Whether the plan has it leave at a position from `first` to `last`."""
        for span in self._spans_of.get(value, _NO_SPANS):
            if span.begin >= first:
                return span.begin <= last
        return False

    def _enters_loop(self, value: Temp, loop: Loop, before: Resident) -> bool:
        """Not if it would leave before its first read, since the latch would have to reload it."""
        start, end = self.lives.start_of(loop), self.lives.end_of(loop)
        life = self.lives.of[value]
        read = life.next_read(start)
        if self._is_out(value, start) or self._begins_by(value, start, min(read, end - 1)):
            return False
        return read < end or value in before or life.block is loop.header

    def _enters_join(self, value: Temp, block: Block, states: list[Resident]) -> bool:
        """A value that the plan has out stays for now if that takes no reload."""
        is_phi = self.lives.of[value].block is block
        held = 0
        for place, state in enumerate(states):
            src = value.inst.srcs[place] if is_phi else value
            held += not isinstance(src, Temp) or src in state
        if self._is_out(value, self.lives.starts[block.index]):
            return held == len(states)
        return is_phi or held > 0

    def _by_need(self, values: list[Temp], position: int) -> list[Temp]:
        """Those that are read soonest come first, and those that the plan has out last."""
        order: list[tuple[int, int]] = []
        for index, value in enumerate(values):
            due = self.lives.of[value].next_read(position)
            order.append((due + NEVER * self._is_out(value, position), index))
        return [values[index] for _, index in sorted(order)]


def _begin(span: Span) -> int:
    return span.begin
