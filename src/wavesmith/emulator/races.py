"""Find LDS accesses that conflict with another wave's, or with a transfer still on its way.

Waves that run in step would hide a missing barrier, so we look for it. Barriers divide a
workgroup's run into epochs. Each cell of LDS remembers its last writer and its last reader, and
an access conflicts with another wave's of the same epoch. One that has not been waited for at a
barrier belongs to the next epoch as well.

A write that leaves the bytes as they were conflicts with no earlier access. Once waves synchronise
by other means, with a spin loop or an LDS atomic that returns a value, we stop looking.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from wavesmith.emulator.addressing import Part
from wavesmith.emulator.faults import Array, Fault, first
from wavesmith.emulator.machine import Cohort, Machine, restrict
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst

if TYPE_CHECKING:
    from wavesmith.emulator.program import Program

# A stamp holds, from the top, the epoch, the instruction's number, whether it crossed a barrier,
# and the wave's rank in its group.
_EPOCH, _NUMBER, _CROSSED, _RANK = 30, 7, 1 << 6, 63
_MOST_UNSTAMPED = 128


class _Access:
    """One execution of an instruction."""

    def __init__(
        self, waves: Cohort, inst: Inst, parts: list[Part], stamps: Array, writes: bool
    ) -> None:
        self.inst = inst
        self.ids = waves.ids
        self.parts = parts
        self.stamps = stamps  # by wave
        self.writes = writes

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The first address of any lane, and the end of the last."""
        start = min(int(part.address.min()) for part in self.parts)
        return start, max(int(part.address.max()) + part.size for part in self.parts)


class Races:
    """The watch over one batch. Reads are only stamped when a write comes, since few meet one."""

    def __init__(self, machine: Machine, groups: int, program: Program) -> None:
        self.machine = machine
        self.program = program
        self.between_waves = groups < len(machine.group_of)
        self.epochs = np.ones(groups, np.int64)
        self.written_in = np.zeros(groups, np.int64)  # the last epoch with a write
        self.cell_bytes = 16  # until an access is finer
        cells = groups * machine.lds.stride_bytes // self.cell_bytes + 1  # the last is for no lane
        self.writers, self.readers = np.zeros(cells, np.int64), np.zeros(cells, np.int64)
        self.numbers: dict[Inst, int] = {}
        self.latest: dict[Inst, _Access] = {}
        self.unstamped: list[_Access] = []
        self.has_transfers = False

    def watch(self, waves: Cohort, inst: Inst, parts: list[Part], data: Array | None) -> None:
        """Call before the access. `data` is None for a read, and for an atomic."""
        if inst.op.flags & flags.ATOMIC and inst.defs:
            self.between_waves = False
        is_transfer = bool(inst.op.flags & flags.LDS_DMA)
        self.has_transfers |= is_transfer
        if not self.between_waves and not self.has_transfers:
            return
        group = self.machine.group_of[waves.rows]
        epochs = self.epochs[group]
        number = self.numbers.setdefault(inst, len(self.numbers))
        stamps = epochs << _EPOCH | number << _NUMBER | self.machine.rank_in_group[waves.rows]
        access = _Access(waves, inst, parts, stamps, data is not None)
        if self.has_transfers and not is_transfer:
            self._check_transfers(waves, access)
        self.latest[inst] = access
        if not self.between_waves:
            return
        if data is not None:
            self._stamp_reads()
            self._write(waves, access, data)
            self.written_in[group] = epochs
            return
        if (self.written_in[group] == epochs).any():
            for part, cells in self._cells(access):
                self._check(access, part, self.writers[cells], "reads", "writes")
        self.unstamped.append(access)
        if len(self.unstamped) > _MOST_UNSTAMPED:
            del self.unstamped[0]

    def arrive(self, waves: Cohort) -> None:
        """At a barrier: what the waves have not waited for goes on into the next epoch."""
        for access, chosen in self._unfinished(waves) if self.between_waves else ():
            group = self.machine.group_of[access.ids]
            following = self.epochs[group] + 1
            stamps = access.stamps & (1 << _EPOCH) - 1 | following << _EPOCH | _CROSSED
            self._stamp_reads()
            self._stamp(access, stamps, chosen)
            if access.writes:
                self.written_in[group[chosen]] = following[chosen]

    def release(self, groups: Array) -> None:
        self.epochs[groups] += 1

    def _unfinished(
        self, waves: Cohort, matters: Callable[[_Access], bool] = lambda _: True
    ) -> Iterator[tuple[_Access, Array]]:
        """Accesses, and which of their waves are among these and still have them pending."""
        for history, members in waves.histories.items():
            for inst in dict.fromkeys(history.unfinished_in_lds()):
                if (access := self.latest.get(inst)) and matters(access):
                    yield access, np.isin(access.ids, waves.ids[waves.among(members)])

    def _refine(self, access: _Access) -> None:
        for part in access.parts:
            low_bits = int(np.bitwise_or.reduce(part.address, None, where=_lanes(part)))
            low_bits |= part.size | self.cell_bytes
            if (size := low_bits & -low_bits) < self.cell_bytes:
                factor, self.cell_bytes = self.cell_bytes // size, size
                self.writers, self.readers = (
                    self.writers.repeat(factor),
                    self.readers.repeat(factor),
                )

    def _cells(self, access: _Access, chosen: Array | None = None) -> Iterator[tuple[Part, Array]]:
        """The cells of each part, as [cell, wave, lane]."""
        self._refine(access)
        stride = self.machine.lds.stride_bytes
        bases = self.machine.group_of[access.ids, np.newaxis] * stride
        for part in access.parts:
            steps = np.arange(part.size // self.cell_bytes).reshape(-1, 1, 1)
            cells = (part.address + bases >> self.cell_bytes.bit_length() - 1) + steps
            lanes = restrict(part.mask, part.address <= stride - part.size)
            lanes = lanes if chosen is None else lanes & chosen[:, np.newaxis]
            yield part._replace(mask=lanes), cells if lanes.all() else np.where(lanes, cells, -1)

    def _stamp(self, access: _Access, stamps: Array, chosen: Array | None = None) -> None:
        for _, cells in self._cells(access, chosen):
            (self.writers if access.writes else self.readers)[cells] = stamps[:, np.newaxis]

    def _stamp_reads(self) -> None:
        for access in self.unstamped:
            current = access.stamps >> _EPOCH == self.epochs[self.machine.group_of[access.ids]]
            if current.any():
                self._stamp(access, access.stamps, current)
        self.unstamped = []

    def _write(self, waves: Cohort, access: _Access, data: Array) -> None:
        for part, cells in self._cells(access):
            dwords = data[part.first_dword : part.first_dword + (part.size + 3) // 4]
            dwords = dwords & (1 << 8 * part.size) - 1 if part.size < 4 else dwords
            writers, readers = self.writers[cells], self.readers[cells]
            self.writers[cells] = access.stamps[:, np.newaxis]
            together = self.writers[cells]
            clashes = [self._conflicts(access, part, seen) for seen in (writers, readers, together)]
            if not any(clash.any() for clash in clashes):
                continue
            lds, lanes = self.machine.lds, part.mask
            changes = (lds.read(waves, lanes, part.address, part.size) != dwords).any(axis=0)
            self._check(access, part._replace(mask=lanes & changes), writers, "writes", "writes")
            self._check(access, part._replace(mask=lanes & changes), readers, "writes", "reads")
            lds.write(waves, lanes, part.address, dwords, part.size)
            lost = (lds.read(waves, lanes, part.address, part.size) != dwords).any(axis=0)
            self._check(access, part._replace(mask=lanes & lost), together, "writes", "writes")
            # Waves that all wrote the same bytes may each read them back.
            self.writers[cells[clashes[0] | clashes[2]]] = 0

    def _conflicts(self, access: _Access, part: Part, seen: Array) -> Array:
        stamps = access.stamps[:, np.newaxis]
        current = seen >= stamps >> _EPOCH << _EPOCH
        if not current.any():
            return current
        return current & (seen & _RANK != stamps & _RANK) & part.mask

    def _check(self, access: _Access, part: Part, seen: Array, verb: str, other_verb: str) -> None:
        conflicts = self._conflicts(access, part, seen)
        if not conflicts.any():
            return
        lanes = conflicts.any(axis=0)
        stamp = first((seen * conflicts).max(axis=0), lanes)
        other = list(self.numbers)[stamp % (1 << _EPOCH) >> _NUMBER]
        if self.program.has_spin_loop or self.program.is_in_spin_loop(access.inst):
            self.between_waves = False
            return
        gap = (
            "which it did not wait for before the barrier"
            if stamp & _CROSSED
            else "with no barrier between"
        )
        raise Fault(
            f"{verb} LDS address {first(part.address, lanes)}, which wave {stamp & _RANK} "
            f"{other_verb} in {self.program.name(other)}, {gap}",
            lanes,
            kind="race",
        )

    def _check_transfers(self, waves: Cohort, access: _Access) -> None:
        """The lanes of a transfer fill consecutive dwords, or consecutive groups of four."""

        def may_overlap(other: _Access) -> bool:
            if not other.inst.op.flags & flags.LDS_DMA:
                return False
            return other.bounds[0] < access.bounds[1] and access.bounds[0] < other.bounds[1]

        for transfer, chosen in self._unfinished(waves, may_overlap):
            filled = transfer.parts[0]
            step = 4 if filled.size == 4 else 16
            row = np.searchsorted(transfer.ids, waves.ids).clip(max=len(transfer.ids) - 1)
            pending = ((transfer.ids[row] == waves.ids) & chosen[row])[:, np.newaxis]
            for part in access.parts:
                offset = part.address.astype(np.int64) - filled.address[row, :1]
                lane = (offset // step).clip(0, waves.shape[1] - 1)
                hit = (offset > -part.size) & (offset < step * waves.shape[1]) & pending
                hit &= (offset % step < filled.size) | (offset % step + part.size > step)
                if filled.mask is not None:
                    hit &= np.take_along_axis(filled.mask[row], lane, axis=1)
                if (hit := restrict(part.mask, hit)).any():
                    raise Fault(
                        f"accesses LDS address {first(part.address, hit)} before "
                        f"{self.program.name(transfer.inst)} has filled it; wait for vmcnt",
                        hit,
                        kind="race",
                    )


def _lanes(part: Part) -> Array:
    return True if part.mask is None else part.mask
