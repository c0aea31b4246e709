"""A compute unit (on RDNA, a workgroup processor) that runs recorded workgroups.

Workgroups start in order, each as soon as there is room for all its waves. On its turn a SIMD
goes through its waves, by priority and then oldest first (RDNA3 §5.1, S_SETPRIO), and each one
that is ready issues if its resources are free. Cycles in which nothing can issue are skipped.
"""

from __future__ import annotations

from wavesmith.errors import InputError
from wavesmith.ir import op as flags
from wavesmith.model.costs import Model
from wavesmith.timing import causes, steps
from wavesmith.timing.memory import Memory
from wavesmith.timing.recording import Recording, Track
from wavesmith.timing.steps import Step
from wavesmith.timing.wave import NEVER, Context, Group, Port, Wave


class Simd:
    def __init__(self, ports: list[Port], slots: list[Wave]) -> None:
        self.ports = ports
        self.vacant = slots
        self.waves: list[Wave] = []  # in the order of arbitration; replaced, never changed
        self.time = NEVER  # of its next turn that may issue something

    def arrange(self, waves: list[Wave]) -> None:
        self.waves = sorted(waves, key=_precedence)


def _precedence(wave: Wave) -> tuple[int, int]:
    return -wave.priority, wave.started


class Unit:
    """Runs `groups` workgroups. If the recording has fewer, it is repeated on other buffers."""

    def __init__(
        self, recording: Recording, model: Model, groups: int, latency_scale: float
    ) -> None:
        target = recording.target
        self.recording = recording
        self.groups = groups
        self.program = [
            Step(inst, recording.following[index], model, target)
            for index, inst in enumerate(recording.insts)
        ]
        self.memory = Memory(model.machine, target, latency_scale)
        self.context = Context(self.program, model, target, self.memory)
        if groups > len(recording.groups):
            self.context.common_lines = recording.common_lines()
        self.queue_cycles = model.machine["memory_queue_cycles"]
        self.launch_cycles = model.machine["wave_launch_cycles"]
        self.simds = [self._make_simd(index) for index in range(target.simds)]
        self.started_groups = 0
        self.resident_groups = 0
        self.most_resident_waves = 0
        self.next_launch = 0
        self.next_simd = 0
        self.cycles = 0
        self.wave_cycles = 0

    def _make_simd(self, index: int) -> Simd:
        count = self.recording.waves_per_simd
        path = self.memory.paths[index // self.context.model.machine["simds_per_lds"]]
        ports = [Port() for _ in self.context.model.resources]
        slots = range(index * count, (index + 1) * count)
        return Simd(ports, [Wave(slot, self.context, ports, path) for slot in slots])

    def run(self) -> None:
        self._launch(0)
        while True:
            first = self.simds[0]
            for simd in self.simds:
                if simd.time < first.time:
                    first = simd
            if first.time >= NEVER:
                break
            self._take_turn(first)
        if self.resident_groups or self.started_groups < self.groups:
            name = self.recording.kernel
            raise InputError(f"a workgroup of '{name}' does not fit a compute unit, or never ends")

    def stalls_by_cause(self) -> list[int]:
        totals = [0] * (causes.FIRST_RESOURCE + len(self.context.model.resources))
        for step in self.program:
            totals[causes.FIRST_RESOURCE + step.resource] += step.queued
            for cause, cycles in enumerate(step.stalls):
                totals[cause] += cycles
        return totals

    def _launch(self, now: int) -> None:
        recorded = self.recording.groups
        while self.started_groups < self.groups:
            tracks = recorded[self.started_groups % len(recorded)]
            vacant = sum([len(simd.vacant) for simd in self.simds])
            if len(tracks) > vacant or self.resident_groups == self.recording.most_groups:
                break
            group = Group(len(tracks))
            for track in tracks:
                self._start_wave(track, group, self.started_groups // len(recorded), now)
            self.started_groups += 1
            self.resident_groups += 1
        resident = sum([len(simd.waves) for simd in self.simds])
        self.most_resident_waves = max(self.most_resident_waves, resident)

    def _start_wave(self, track: Track, group: Group, copy: int, now: int) -> None:
        """On the emptiest SIMD, or the next in turn among equals."""
        count, best = len(self.simds), self.next_simd
        for index in range(self.next_simd, self.next_simd + count):
            if len(self.simds[index % count].vacant) > len(self.simds[best].vacant):
                best = index % count
        self.next_simd = (best + 1) % count
        now = self.context.turn(max(now, self.next_launch))
        self.next_launch = now + self.launch_cycles
        simd = self.simds[best]
        wave = simd.vacant.pop(0)
        wave.start(track, group, copy, now)
        simd.arrange([*simd.waves, wave])
        simd.time = min(simd.time, self.context.turn(wave.ready))

    def _take_turn(self, simd: Simd) -> None:
        now = simd.time
        simd.time = NEVER
        soonest = NEVER
        for wave in simd.waves:
            time = max(wave.ready, wave.port.free)
            if time <= now:
                time = self._other_resources_free(wave, now)
                if time <= now:
                    self._issue(simd, wave, now)
                    time = max(wave.ready, wave.port.free)
            soonest = min(soonest, time)
        simd.time = min(simd.time, self.context.turn(max(soonest, now + 1)))

    def _other_resources_free(self, wave: Wave, now: int) -> int:
        step = wave.step
        if wave.port.owner >= 0 and wave.port.owner != wave.slot:
            return now + 1
        time = 0
        for hold in step.also:
            time = max(time, wave.ports[hold.resource].free)
        if step.flags & flags.DS:
            time = max(time, wave.memory_path.lds.free - self.queue_cycles)
        elif step.flags & flags.VMEM:
            time = max(time, wave.memory_path.l1.free - self.queue_cycles)
        return time

    def _issue(self, simd: Simd, wave: Wave, now: int) -> None:
        step, port = wave.step, wave.port
        step.queued += now - wave.ready
        wave.log(step, causes.FIRST_RESOURCE + step.resource, wave.ready, now)
        start = wave.stall(step, causes.HELD_ALU, now, wave.scoreboard.operands_ready)
        _occupy(port, start, step.occupancy)
        for hold in step.also:
            _occupy(wave.ports[hold.resource], start, hold.cycles)
        wave.scoreboard.issue(step, start)
        after = start + step.issue
        wave.log(step, causes.ISSUING, start, after)
        if step.kind == steps.MEMORY:
            wave.access_memory(start)
        elif step.kind == steps.BRANCH:
            after = wave.after_branch(start, after)
        elif step.kind > steps.BRANCH and not self._synchronise(simd, wave, after):
            return
        wave.clause_left -= 1
        in_clause = wave.clause_left > 0
        self._advance(simd, wave, after)
        # A clause keeps the resource from other waves (RDNA3 §5.2).
        goes_on = in_clause and wave.port is port and wave.step.kind <= steps.MEMORY
        port.owner = wave.slot if goes_on else -1

    def _advance(self, simd: Simd, wave: Wave, now: int) -> None:
        priority = wave.priority
        wave.advance(now)
        if wave.priority != priority:
            simd.arrange(simd.waves)

    def _synchronise(self, simd: Simd, wave: Wave, now: int) -> bool:
        """Barriers and the wave's end. Returns whether the wave goes on at once."""
        kind, group = wave.step.kind, wave.group
        if kind == steps.RELEASE:
            wave.has_released = True
            return True
        if kind == steps.END:
            self._end(simd, wave, now)
            return False
        if kind != steps.AWAIT:
            wave.awaited_barrier = group.barriers_passed + 1
            group.arrived += 1
            self._open_barrier(group, now)
        if kind == steps.SIGNAL or group.barriers_passed >= wave.awaited_barrier:
            return True
        wave.ready = NEVER
        wave.blocked_since = now
        group.waiting.append(wave)
        return False

    def _open_barrier(self, group: Group, now: int) -> None:
        """If all waves that have not ended have arrived."""
        if group.arrived < group.alive:
            return
        group.arrived = 0
        group.barriers_passed += 1
        for wave in group.waiting:
            simd = self.simds[wave.slot // self.recording.waves_per_simd]
            self._advance(
                simd, wave, wave.stall(wave.step, causes.BARRIER, wave.blocked_since, now)
            )
            simd.time = min(simd.time, self.context.turn(wave.ready))
        group.waiting = []

    def _end(self, simd: Simd, wave: Wave, now: int) -> None:
        self.wave_cycles += now - wave.started
        self.cycles = max(self.cycles, now)
        for counter in wave.counters:
            self.cycles = max(self.cycles, counter.reaches(0))
        wave.ready = NEVER
        simd.waves = [other for other in simd.waves if other is not wave]
        simd.vacant.append(wave)
        wave.group.alive -= 1
        if wave.group.alive:
            self._open_barrier(wave.group, now)
        else:
            self.resident_groups -= 1
        self._launch(now)


def _occupy(port: Port, start: int, cycles: int) -> None:
    port.free = start + cycles
    port.busy += cycles
