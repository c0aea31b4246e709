"""One wave's way along its track, and all that holds it up apart from other waves."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import op as flags
from wavesmith.ir.operands import REGISTERS
from wavesmith.isa.counters import counters_of
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.timing import causes, steps
from wavesmith.timing.memory import Memory, Path
from wavesmith.timing.pending import Counter, Scoreboard
from wavesmith.timing.recording import Track
from wavesmith.timing.steps import Step

NEVER: Final = 1 << 60
MOST_SPANS: Final = 500_000

# Lines are moved apart by these many bits: scratch by the wave's slot, buffers by their copy.
_SLOT_SHIFT: Final = 24
_COPY_SHIFT: Final = 44


class Span:
    """A stretch of a trace: a wave issues an instruction, or stalls at it."""

    def __init__(self, slot: int, step: Step, cause: int, start: int, end: int) -> None:
        self.slot = slot
        self.step = step
        self.cause = cause
        self.start = start
        self.end = end


class Context:
    """What all waves of a simulation share."""

    def __init__(self, program: list[Step], model: Model, target: Target, memory: Memory) -> None:
        self.program = program
        self.model = model
        self.target = target
        self.memory = memory
        self.written = _written_registers(program)
        self.period = model.machine["issue_period"]
        self.branch_cycles = model.machine["taken_branch_cycles"]
        self.common_lines: set[int] = set()
        self.is_traced = False
        self.spans: list[Span] = []

    def turn(self, cycle: int) -> int:
        """The first cycle from this one on in which a SIMD may issue."""
        return cycle if self.period == 1 else cycle + -cycle % self.period


def _written_registers(program: list[Step]) -> list[int]:
    is_written = [False] * REGISTERS
    for step in program:
        for write in step.writes:
            for reg in range(write.reg, write.end):
                is_written[reg] = True
    return [reg for reg in range(REGISTERS) if is_written[reg]]


class Port:
    """One resource of a SIMD."""

    def __init__(self) -> None:
        self.free = 0
        self.busy = 0  # cycles so far
        self.owner = -1  # the slot of the wave whose clause has it


class Group:
    def __init__(self, waves: int) -> None:
        self.alive = waves
        self.arrived = 0  # at the barrier
        self.barriers_passed = 0
        self.waiting: list[Wave] = []


class Wave:
    """A wave slot, with the wave that is in it now. `step` is the next to need a resource."""

    def __init__(self, slot: int, context: Context, ports: list[Port], path: Path) -> None:
        self.slot = slot
        self.context = context
        self.ports = ports
        self.memory_path = path
        self.counters = [Counter() for _ in counters_of(context.target).counters]
        self.scoreboard = Scoreboard(
            context.model, context.target.has("delay_alu"), context.written
        )
        self.step = context.program[0]
        self.port = ports[0]  # that of `step`
        self.ready = NEVER  # when nothing of its own keeps it from issuing `step`
        self.track = Track()
        self.group = Group(0)
        self.copy = 0
        self.started = 0
        self.position = 0  # in the track's path, after `step`
        self.next_access = 0
        self.priority = 0
        self.clause_left = 0
        self.awaited_barrier = 0
        self.blocked_since = 0
        self.has_released = False
        self.delay = 0  # the instid for the next instruction
        self.later_delay = 0
        self.later_delay_at = 0  # a position

    def start(self, track: Track, group: Group, copy: int, now: int) -> None:
        self.track, self.group, self.copy, self.started = track, group, copy, now
        self.position = self.next_access = self.priority = self.clause_left = 0
        self.awaited_barrier = self.delay = self.later_delay_at = 0
        self.has_released = False
        self.counters = [Counter() for _ in self.counters]
        self.advance(now)

    def advance(self, now: int) -> None:
        """Go on to the next step that needs a resource, and work out when it is ready."""
        while True:
            step = self.context.program[self.track.path[self.position]]
            self.position += 1
            step.executions += 1
            if self.delay or self.later_delay_at == self.position:
                now = self._obey_delays(step, now)
            if step.kind <= steps.END:
                break
            now = self._sequence(step, now)
        now = self.stall(step, causes.DEPENDENCY, now, self.scoreboard.earliest_issue(step, now))
        if step.kind == steps.MEMORY:
            for event in step.events:  # a full counter stalls issue
                now = self._wait(step, self.counters[event.counter], event.limit - 1, now)
        elif step.kind == steps.END and not self.has_released:
            for counter in self.counters:
                now = self._wait(step, counter, 0, now)
        self.step = step
        self.port = self.ports[step.resource]
        self.ready = now

    def stall(self, step: Step, cause: int, now: int, until: int) -> int:
        """Charge the step with the time up to `until`, if that is later. Returns the new time."""
        if until <= now:
            return now
        until = self.context.turn(until)
        step.stalls[cause] += until - now
        self.log(step, cause, now, until)
        return until

    def log(self, step: Step, cause: int, start: int, end: int) -> None:
        context = self.context
        if context.is_traced and start < end and len(context.spans) < MOST_SPANS:
            context.spans.append(Span(self.slot, step, cause, start, end))

    def _obey_delays(self, step: Step, now: int) -> int:
        until = self.scoreboard.after_delay(self.delay) if self.delay else 0
        if self.later_delay_at == self.position:
            until = max(until, self.scoreboard.after_delay(self.later_delay))
        self.delay = 0
        return self.stall(step, causes.DEPENDENCY, now, until)

    def _sequence(self, step: Step, now: int) -> int:
        """Run an instruction that needs no resource."""
        self.clause_left = step.amount if step.kind == steps.CLAUSE else self.clause_left - 1
        if step.kind == steps.PAUSE:
            return self.stall(step, causes.NOP, now, now + step.amount)
        self.log(step, causes.ISSUING, now, now + step.issue)
        now += step.issue
        if step.kind == steps.DELAY:
            self.delay, self.later_delay = step.delay[0], step.delay[2]
            self.later_delay_at = self.position + 1 + step.delay[1] if self.later_delay else 0
        elif step.kind == steps.PRIORITY:
            self.priority = step.amount
        elif step.kind == steps.WAIT:
            for index, count in step.waits:
                now = self._wait(step, self.counters[index], count, now)
            for name, count in step.alu_waits:
                until = self.scoreboard.after_wait(name, count)
                now = self.stall(step, causes.DEPENDENCY, now, until)
        return now

    def _wait(self, step: Step, counter: Counter, count: int, now: int) -> int:
        until = counter.reaches(count)
        return self.stall(step, counter.cause, now, until)

    def after_branch(self, issued: int, now: int) -> int:
        context = self.context
        if context.program[self.track.path[self.position]].address == self.step.following:
            return now
        return self.stall(self.step, causes.BRANCH, now, issued + context.branch_cycles)

    def access_memory(self, now: int) -> None:
        step, memory, path = self.step, self.context.memory, self.memory_path
        bank_cycles = self.track.accesses[self.next_access]
        lines = self._next_lines()
        if step.flags & flags.SMEM:
            done = memory.access_scalar(now, lines)
        elif step.flags & flags.DS:
            done = memory.access_lds(path, now, bank_cycles)
            self.scoreboard.sources_read = max(self.scoreboard.sources_read, path.lds.free)
        else:
            done = memory.access_vector(path, step, now, lines)
            if bank_cycles:  # a flat access to LDS, or a transfer into it
                done = max(done, memory.access_lds(path, now, bank_cycles))
            self.scoreboard.sources_read = max(self.scoreboard.sources_read, path.l1.free)
        for event in step.events:
            self.counters[event.counter].add(event, now, done)

    def _next_lines(self) -> list[int]:
        first = self.next_access + 2
        self.next_access = first + self.track.accesses[first - 1]
        lines = self.track.accesses[first : self.next_access]
        for index, line in enumerate(lines):
            if line < 0:
                lines[index] = line - (self.slot << _SLOT_SHIFT)
            elif self.copy and line not in self.context.common_lines:
                lines[index] = line + (self.copy << _COPY_SHIFT)
        return lines
