"""When a memory instruction is done: the LDS, the caches, and the channels between them.

A latency is the whole round trip of a dword that the level holds. Queueing, and the transfer of
further data, add to it.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import op as flags
from wavesmith.isa.target import Target
from wavesmith.model.costs import Machine
from wavesmith.timing.cache import ABSENT, Cache
from wavesmith.timing.steps import Step

_LEAST_STORE_BYTES: Final = 32
_POSITIVE: Final = """issue_period simds_per_lds lds_banks lds_write_banks l1_line_bytes
    l1_bytes_per_cycle l2_bytes_per_cycle memory_bytes_per_cycle""".split()


def check_figures(machine: Machine) -> None:
    for name in _POSITIVE:
        if machine[name] == 0:
            raise InputError(f"the model's machine figure {name} cannot be 0")


class Channel:
    """Carries `rate` units of work in a cycle, first come first served."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.end = 0  # of the work taken so far, in units since cycle 0
        self.free = 0  # the same in cycles
        self.carried = 0

    def take(self, now: int, units: int) -> int:
        """The cycle in which the work starts."""
        start = max(now, self.free)
        self.end = max(now * self.rate, self.end) + units
        self.free = self.end // self.rate
        self.carried += units
        return start


class Path:
    """An LDS array and a first-level cache, which some of the SIMDs share."""

    def __init__(self, machine: Machine) -> None:
        self.lds = Channel(1)
        self.l1 = Channel(1)
        self.cache = Cache(machine["l1_bytes"] // machine["l1_line_bytes"])


class Memory:
    def __init__(self, machine: Machine, target: Target, latency_scale: float) -> None:
        self.wave_size = wave_size = target.wave_size
        self.line_bytes = machine["l1_line_bytes"]
        self.l1_rate = machine["l1_bytes_per_cycle"]
        self.least_l1_cycles = max(1, 4 * wave_size // self.l1_rate)
        self.least_lds_cycles = max(1, wave_size // machine["lds_banks"])
        self.lds_latency = machine["lds_latency"]
        self.scalar_latency = int(machine["scalar_cache_latency"] * latency_scale)
        self.l1_latency = int(machine["l1_latency"] * latency_scale)
        self.l2_latency = int(machine["l2_latency"] * latency_scale)
        self.memory_latency = int(machine["memory_latency"] * latency_scale)
        self.paths = [Path(machine) for _ in range(0, target.simds, machine["simds_per_lds"])]
        self.scalar_cache = Cache(machine["scalar_cache_bytes"] // self.line_bytes)
        self.l2_cache = Cache(machine["l2_bytes"] // self.line_bytes)
        self.l2 = Channel(machine["l2_bytes_per_cycle"])
        self.dram = Channel(machine["memory_bytes_per_cycle"])

    def access_lds(self, path: Path, now: int, bank_cycles: int) -> int:
        extra = max(0, bank_cycles - self.least_lds_cycles)
        return path.lds.take(now, self.least_lds_cycles + extra) + self.lds_latency + extra

    def access_scalar(self, now: int, lines: list[int]) -> int:
        done = now + self.scalar_latency
        for line in lines:
            done = max(done, self._read(self.scalar_cache, line, now))
        return done

    def access_vector(self, path: Path, step: Step, now: int, lines: list[int]) -> int:
        """The first-level cache serves a line in a cycle, and moves data at its own rate."""
        if step.invalidates:
            path.cache.clear()
        size_bytes = step.lane_bytes * self.wave_size
        cycles = max(len(lines), max(self.least_l1_cycles, size_bytes // self.l1_rate))
        start = path.l1.take(now, cycles)
        done = start + self.l1_latency + cycles - self.least_l1_cycles
        for line in lines:
            if step.skips_cache:
                arrival = self._fetch(line, start)
            elif step.flags & flags.LOADS:
                arrival = self._read(path.cache, line, start)
            else:
                arrival = self._write(path.cache, line, start, size_bytes // len(lines))
            done = max(done, arrival)
        return done

    def _read(self, cache: Cache, line: int, now: int) -> int:
        arrival = cache.find(line)
        if arrival == ABSENT:
            arrival = self._fetch(line, now)
            cache.fill(line, arrival)
        return arrival

    def _fetch(self, line: int, now: int) -> int:
        start = self.l2.take(now, self.line_bytes)
        arrival = self.l2_cache.find(line)
        if arrival == ABSENT:
            arrival = self.dram.take(start, self.line_bytes) + self.memory_latency
            self.l2_cache.fill(line, arrival)
        return max(arrival, start + self.l2_latency)

    def _write(self, cache: Cache, line: int, now: int, size_bytes: int) -> int:
        """Through to L2. A line that is new there will have to be written back."""
        start = self.l2.take(now, min(self.line_bytes, max(_LEAST_STORE_BYTES, size_bytes)))
        if cache.find(line) == ABSENT:
            cache.fill(line, now)
        if self.l2_cache.find(line) == ABSENT:
            self.l2_cache.fill(line, now)
            start = self.dram.take(start, self.line_bytes)
        return start + self.l2_latency
