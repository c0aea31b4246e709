"""What a wave has in flight: memory operations by counter, and the results of its ALU work."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import REGISTERS
from wavesmith.isa.fields import DELAY_IDS
from wavesmith.model.costs import Model
from wavesmith.timing import steps
from wavesmith.timing.steps import NO_WRITE, Event, Step

_FIRST_TRANS_ID: Final = DELAY_IDS.index("TRANS32_DEP_1")
_ACCUMULATE_ID: Final = DELAY_IDS.index("FMA_ACCUM_CYCLE_1")
_CAUSE_BITS: Final = 4


class Counter:
    """The operations that one hardware counter counts."""

    def __init__(self) -> None:
        self.ends: list[int] = []  # ascending; each is a cycle, with a cause in its low bits
        self.last_in_order = 0
        self.cause = 0  # of the answer that `reaches` gave last

    def add(self, event: Event, now: int, done: int) -> None:
        if event.in_order:
            done = max(done, self.last_in_order)
            self.last_in_order = done
        ends = self.ends
        while ends and ends[0] >> _CAUSE_BITS <= now:
            ends.pop(0)
        end = done << _CAUSE_BITS | event.cause
        at = len(ends)
        while at and ends[at - 1] > end:
            at -= 1
        ends.insert(at, end)

    def reaches(self, count: int) -> int:
        """The cycle from which at most `count` operations are outstanding."""
        if len(self.ends) <= count:
            return 0
        end = self.ends[len(self.ends) - 1 - count]
        self.cause = end & (1 << _CAUSE_BITS) - 1
        return end >> _CAUSE_BITS


class _Register:
    def __init__(self) -> None:
        self.producer = NO_WRITE
        self.issued = 0


class _Recent:
    """When the last four results of a pipeline arrive."""

    def __init__(self) -> None:
        self.first = 0  # the youngest
        self.second = 0
        self.third = 0
        self.fourth = 0

    def add(self, arrival: int) -> None:
        self.fourth = self.third
        self.third = self.second
        self.second = self.first
        self.first = arrival

    def back(self, skipped: int) -> int:
        if skipped < 2:
            return self.second if skipped else self.first
        if skipped == 2:
            return self.third
        return self.fourth if skipped == 3 else 0


class Scoreboard:
    """When ALU results can be used.

    Where there is s_delay_alu, hardware issues an ALU instruction whether or not its operands are
    ready, and it then stalls in the ALU (RDNA3 §16.5, S_DELAY_ALU). Other instructions wait before
    they issue, as does a scalar one for a vector result.
    """

    def __init__(self, model: Model, stalls_in_alu: bool, written: list[int]) -> None:
        """`written` lists the registers that the program's ALU instructions write."""
        self.model = model
        self.stalls_in_alu = stalls_in_alu
        self.registers = [_Register()] * REGISTERS
        for reg in written:
            self.registers[reg] = _Register()
        self.read_delay = model.longest_read_delay()
        self.settled = 0  # from then on no instruction has to wait for any result so far
        self.valus = _Recent()
        self.transcendentals = _Recent()
        self.vector_done = 0
        self.vector_to_scalar_done = 0
        self.scalar_issued = 0
        self.scalar_done = 0
        self.sources_read = 0  # by vector memory and LDS instructions
        self.operands_ready = 0  # for the step given to `earliest_issue`

    def earliest_issue(self, step: Step, now: int) -> int:
        self.operands_ready = 0
        if now >= self.settled:
            return now
        earliest = 0
        ready = 0
        for read in step.reads:
            register = self.registers[read.reg]
            producer = register.producer
            if producer is not read.producer:
                read.producer = producer
                read.latency = self.model.latency_between(
                    producer.cost, producer.index, step.cost, read.index
                )
            arrival = register.issued + read.latency
            if self.stalls_in_alu and (
                step.kind <= steps.TRANS or step.kind == steps.SALU == producer.kind
            ):
                ready = max(ready, arrival)
            else:
                earliest = max(earliest, arrival)
        self.operands_ready = ready
        return earliest

    def issue(self, step: Step, now: int) -> None:
        if step.kind == steps.MEMORY:  # its result is a matter for the counters alone
            return
        done = now + step.latency
        self.settled = max(self.settled, done + self.read_delay)
        if self.settled > now + step.issue:  # else nothing that follows could notice
            for write in step.writes:
                for reg in range(write.reg, write.end):
                    register = self.registers[reg]
                    register.producer = write
                    register.issued = now
        if not self.stalls_in_alu:
            return
        if step.kind == steps.SALU:
            self.scalar_issued = now
            self.scalar_done = max(self.scalar_done, done)
        elif step.kind <= steps.TRANS:
            (self.valus if step.kind == steps.VALU else self.transcendentals).add(done)
            self.vector_done = max(self.vector_done, done)
            if step.writes_scalar:
                self.vector_to_scalar_done = max(self.vector_to_scalar_done, done)

    def after_delay(self, dependency: int) -> int:
        """The cycle for which an `instid` of s_delay_alu waits (RDNA3 §5.7)."""
        if dependency < _FIRST_TRANS_ID:
            return self.valus.back(dependency - 1)
        if dependency < _ACCUMULATE_ID:
            return self.transcendentals.back(dependency - _FIRST_TRANS_ID)
        return self.scalar_issued + 1 + dependency - _ACCUMULATE_ID

    def after_wait(self, counter: str, count: int) -> int:
        """The cycle for which a field of s_waitcnt_depctr waits."""
        if counter == "va_vdst":
            return self.valus.back(count) if count else self.vector_done
        if count:
            return 0
        if counter == "sa_sdst":
            return self.scalar_done
        if counter == "vm_vsrc":
            return self.sources_read
        return self.vector_to_scalar_done if counter in ("va_sdst", "va_vcc") else 0
