"""Run the waves of a batch to their end, as many at a time as are at one instruction.

Waves that branch apart form separate cohorts. The one furthest behind runs first, so that they
meet again. A cohort that has waited too long gets a turn regardless, which lets a wave that
others spin on make progress.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wavesmith.checker.flow import Step as Facts
from wavesmith.emulator import control
from wavesmith.emulator.dispatch import Geometry
from wavesmith.emulator.faults import Fault
from wavesmith.emulator.history import History
from wavesmith.emulator.machine import Cohort, Divergence, Machine
from wavesmith.emulator.program import Program
from wavesmith.errors import ExecutionError, Unsupported
from wavesmith.ir.core import Inst

# Called after each instruction with the waves that ran it.
Observer: TypeAlias = Callable[[Cohort, Inst], None]

# In steps.
_TURN = 128
_PATIENCE = 8192
_NOWHERE = 1 << 62


class Scheduler:
    def __init__(
        self,
        program: Program,
        machine: Machine,
        geometry: Geometry,
        max_steps: int,
        observers: list[Observer],
    ) -> None:
        self.program = program
        self.machine = machine
        self.geometry = geometry
        self.max_steps = max_steps
        self.observers = observers
        self.ready: dict[tuple[int, int], Cohort] = {}  # by address and mode
        self.blocked: list[Cohort] = []  # past a barrier, until the rest of their groups arrive
        self.running = np.bincount(machine.group_of)  # by group: neither blocked nor ended
        self.executed = np.zeros(len(machine.group_of), np.int64)
        self.spun = False  # whether the last turn went round a spin loop

    def run(self, mode: int) -> int:
        """Returns the number of wave instructions."""
        count = len(self.executed)
        histories = {self.program.historian.start: (1 << count) - 1}
        entry = self.program.kernel.entry_address
        self._park(Cohort(self.machine, np.arange(count), entry, mode, histories))
        while self.ready:
            oldest = min(self.ready, key=lambda key: self.ready[key].parked_at)
            waited = self.machine.clock - self.ready[oldest].parked_at
            if self.spun or waited > _PATIENCE:
                self._run_turn(self.ready.pop(oldest), _NOWHERE, _TURN)
            else:
                waves = self.ready.pop(min(self.ready))
                self._run_turn(waves, min(self.ready)[0] if self.ready else _NOWHERE, _TURN)
        return int(self.executed.sum())

    def _park(self, waves: Cohort) -> None:
        other = self.ready.get((waves.pc, waves.mode))
        waves = other.merged(waves) if other else waves
        waves.parked_at = other.parked_at if other else self.machine.clock
        self.ready[waves.pc, waves.mode] = waves

    def _run_turn(self, waves: Cohort, stop: int, budget: int) -> None:
        started = self.machine.clock
        signal, parts = None, []
        try:
            signal = self._execute(waves, stop, started + budget)
        except Divergence as divergence:
            values = divergence.values
            parts = [waves.subset(values == value) for value in np.unique(values)]
        except Fault as fault:
            raise ExecutionError(self._explain(waves, fault)) from None
        except Unsupported as error:
            raise Unsupported(f"{self._place(waves.pc)} {error.message}") from None
        self.executed[waves.rows] += self.machine.clock - started
        for part in parts:
            self._run_turn(part, _NOWHERE, 1)
        if signal in (control.END, control.BARRIER):
            self._leave(waves, blocks=signal == control.BARRIER)
        elif not parts:
            self._check_limit(waves)
            self._park(waves)

    def _execute(self, waves: Cohort, stop: int, deadline: int) -> int | None:
        """Step until the address `stop` or beyond, the deadline, or a signal, which is returned."""
        machine, program, observers = self.machine, self.program, self.observers
        steps = program.steps(waves.mode)
        self.spun = False
        while True:
            step = steps.get(waves.pc) or program.translate(waves.pc, waves.mode)
            histories: dict[History, int] = {}
            for history, members in waves.histories.items():
                after = history.next.get(step.facts) or self._advance(waves, history, step.facts)
                histories[after] = histories.get(after, 0) | members
            outcome = step.action(waves)
            waves.histories = histories
            machine.clock += 1
            machine.visited.add(waves.pc)
            for observer in observers:
                observer(waves, step.facts.inst)
            if outcome is None:
                waves.pc = step.following
            elif outcome >= 0:
                waves.pc = outcome
                if step.spins:
                    self.spun = True
                    return None
            else:
                waves.pc = step.following
                return outcome
            if waves.pc >= stop or machine.clock >= deadline:
                return None

    def _advance(self, waves: Cohort, history: History, facts: Facts) -> History:
        try:
            return self.program.historian.advance(history, facts)
        except Fault as fault:
            fault.where = waves.among(waves.histories[history])[:, np.newaxis]
            raise

    def _leave(self, waves: Cohort, blocks: bool) -> None:
        """The waves end, or arrive at a barrier. Either may be what others are waiting for."""
        group_of, races = self.machine.group_of, self.machine.races
        self.running -= np.bincount(group_of[waves.rows], minlength=len(self.running))
        if blocks:
            self.blocked.append(waves)
            if races:
                races.arrive(waves)
        complete = self.running == 0
        if not self.blocked or not complete.any():
            return
        if races:
            races.release(complete)
        blocked, self.blocked = self.blocked, []
        for cohort in blocked:
            free = complete[group_of[cohort.rows]]
            if not free.all():
                self.blocked.append(cohort.subset(~free) if free.any() else cohort)
            if free.any():
                freed = cohort if free.all() else cohort.subset(free)
                self.running += np.bincount(group_of[freed.rows], minlength=len(self.running))
                self._check_limit(freed)
                self._park(freed)

    def _check_limit(self, waves: Cohort) -> None:
        over = self.executed[waves.rows, np.newaxis] > self.max_steps
        if over.any():
            message = (
                f"comes after the limit of {self.max_steps} instructions for a wave (max_steps)"
            )
            raise ExecutionError(self._explain(waves, Fault(message, over)))

    def _place(self, pc: int) -> str:
        try:
            what = self.program.name(self.program.decode(pc)[0])
        except Fault:
            what = f"address {pc:#x}"
        return f"kernel '{self.program.kernel.name}': {what}"

    def _explain(self, waves: Cohort, fault: Fault) -> str:
        where = np.ones((1, 1), bool) if fault.where is None else fault.where
        row, lane = np.unravel_index(np.argmax(where), where.shape)
        group, rank = self.geometry.locate(self.machine, waves.ids[row])
        who = f"workgroup {','.join(map(str, group))}, wave {rank}"
        who += f", lane {lane}" if where.shape[1] > 1 else ""
        kind = f" [{fault.kind}]" if fault.kind else ""
        return f"{self._place(waves.pc)} {fault.message} ({who}){kind}"
