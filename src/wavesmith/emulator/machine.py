"""The state of a batch of workgroups, and the cohorts of waves that run together.

Vector registers are held as [register, wave, lane], and each scalar one as [wave, 1], so that one
NumPy operation executes an instruction for many waves and scalars broadcast over lanes.
"""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.ir.operands import EXEC

if TYPE_CHECKING:
    from wavesmith.emulator.addressing import Part
    from wavesmith.emulator.history import History
    from wavesmith.emulator.memory import GlobalMemory, Lds, Scratch
    from wavesmith.emulator.races import Races

_SCALARS = EXEC + 2
_GARBAGE_WORDS = 65521  # a prime, so that the pattern never lines up with a register


class Garbage:
    """Seeded noise for whatever a kernel has not written: zeros would hide its faults."""

    def __init__(self, seed: int) -> None:
        self._source = np.random.PCG64(seed)

    def words(self, *shape: int) -> Array:
        count = min(int(np.prod(shape)), _GARBAGE_WORDS)
        return np.resize(self._source.random_raw(count).astype(np.uint32), shape)


class Machine:
    """Room for `waves` waves. Each batch of a launch uses it in turn."""

    memory: GlobalMemory
    lds: Lds
    scratch: Scratch
    races: Races | None
    accessed: list[Part] | None = None  # by the current instruction, while a run is recorded

    # By wave, set for each batch.
    group_of: Array  # counted from the batch's first
    rank_in_group: Array
    first_group: int

    def __init__(self, waves: int, wave_size: int, vectors: int, garbage: Garbage) -> None:
        self.wave_size = wave_size
        self.v = garbage.words(vectors, waves, wave_size)
        # The halves of an aligned pair lie side by side, so a 64-bit operand is a view too.
        pairs = garbage.words(_SCALARS // 2, waves, 2)
        self.s = [pairs[reg // 2, :, reg % 2 : reg % 2 + 1] for reg in range(_SCALARS)]
        self.pairs = list(pairs.view(np.uint64))
        self.scc = garbage.words(waves, 1) & 1 == 1
        self.signalled = np.zeros((waves, 1), bool)  # a split barrier, and not yet waited for it
        self.exec = self.s[EXEC] if wave_size == 32 else self.pairs[EXEC // 2]
        self.all_lanes = (1 << wave_size) - 1
        self.clock = 0  # steps taken
        self.visited: set[int] = set()  # the addresses of those steps


class Divergence(Exception):
    """The waves differ in a value that steers the instruction, so they must run it apart."""

    def __init__(self, values: Array) -> None:
        self.values = values.ravel()


class Cohort:
    """Waves at one program counter, in one mode. `rows` indexes them in the machine's arrays."""

    def __init__(
        self, machine: Machine, ids: Array, pc: int, mode: int, histories: dict[History, int]
    ) -> None:
        self.machine = machine
        self.ids = ids  # ascending
        self.count = len(ids)
        low, high = int(ids[0]), int(ids[-1]) + 1
        self.rows: Any = slice(low, high) if high - low == self.count else ids
        self.shape = (self.count, machine.wave_size)
        self.pc = pc
        self.mode = mode
        # What the waves have outstanding. Each history has a bit set for the waves that share it.
        self.histories = histories
        self.parked_at = 0
        self.v, self.s, self.pairs = machine.v, machine.s, machine.pairs
        self.exec_changed()

    def exec_changed(self) -> None:
        self._known = False
        self._active: Array | None = None
        self._blend: Array | None = None

    def exec_mask(self) -> Array:
        return self.machine.exec[self.rows]

    def active(self) -> Array | None:
        """Which lanes are active, or None if all are."""
        if not self._known:
            self._known = True
            mask = self.exec_mask()
            if mask.min() != self.machine.all_lanes:
                self._active = unpack_lanes(mask)
        return self._active

    def write_vector(self, row: int, value: Array) -> None:
        """Write the active lanes of one register."""
        active = self._active if self._known else self.active()
        if active is None:
            self.v[row, self.rows] = value
            return
        if self.count == 1:  # one call, though a slow one for each lane
            np.copyto(self.v[row, self.rows], value, where=active)
            return
        if self._blend is None:
            self._blend = -active.astype(np.uint32)
        old = self.v[row, self.rows]
        self.v[row, self.rows] = old ^ (old ^ value) & self._blend

    def confined(self, lanes: Array) -> Cohort:
        """The same waves as if only these lanes were active, for one instruction."""
        other = copy.copy(self)
        other._known, other._active, other._blend = True, lanes, None
        return other

    def spread(self, values: Array) -> Array:
        """One value for each lane."""
        return values if values.shape == self.shape else np.broadcast_to(values, self.shape)

    def agreed(self, values: Array) -> int:
        """The one value that all these waves have. Call it before changing any state."""
        value = values.item(0)
        if values.size > 1 and (values != value).any():
            raise Divergence(values)
        return int(value)

    def subset(self, chosen: Array) -> Cohort:
        ids = self.ids[chosen]
        members = wave_set(ids)
        histories = {
            key: kept for key, waves in self.histories.items() if (kept := waves & members)
        }
        return Cohort(self.machine, ids, self.pc, self.mode, histories)

    def merged(self, other: Cohort) -> Cohort:
        histories = dict(self.histories)
        for key, waves in other.histories.items():
            histories[key] = histories.get(key, 0) | waves
        ids = np.sort(np.concatenate((self.ids, other.ids)))
        return Cohort(self.machine, ids, self.pc, self.mode, histories)

    def among(self, members: int) -> Array:
        """Which of the waves are in a set."""
        size = max(members.bit_length(), int(self.ids[-1])) // 8 + 1
        packed = np.frombuffer(members.to_bytes(size, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(bool)[self.ids]


def wave_set(ids: Array) -> int:
    """An int with these bits set."""
    present = np.zeros(int(ids[-1]) + 1, bool)
    present[ids] = True
    return int.from_bytes(np.packbits(present, bitorder="little").tobytes(), "little")


def unpack_lanes(masks: Array) -> Array:
    """From a mask for each wave to a truth value for each lane."""
    octets = np.ascontiguousarray(masks).reshape(-1).view(np.uint8)
    return np.unpackbits(octets, bitorder="little").view(bool).reshape(len(masks), -1)


def pack_lanes(lanes: Array) -> Array:
    octets = np.packbits(lanes.reshape(-1), bitorder="little")
    return octets.view(np.uint64 if lanes.shape[1] == 64 else np.uint32).reshape(-1, 1)


def restrict(mask: Array | None, condition: Array) -> Array:
    """The lanes of a mask, where None stands for all, that meet a condition."""
    return condition if mask is None else mask & condition
