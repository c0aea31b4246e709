"""Record each wave's instructions, and a summary of its addresses, for `timing` to replay."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.emulator.addressing import Part
from wavesmith.emulator.dispatch import Geometry
from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort, Machine
from wavesmith.emulator.memory import Lds, Scratch
from wavesmith.emulator.program import Program
from wavesmith.errors import InputError
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.isa.target import find_target
from wavesmith.model.costs import Model
from wavesmith.timing.memory import check_figures
from wavesmith.timing.recording import Recording, Track
from wavesmith.timing.steps import MEMORY_FLAGS

MOST_ENTRIES = 50_000_000  # wave instructions, and the cache lines that they touch

_WAVE_ENTRIES = 50  # what a wave costs before it has run anything
_NO_LINE = 1 << 62
_MOST_REMEMBERED_BYTES = 64 << 20
# Where a 128-bit read is interleaved, each 32 lanes reach the banks in this order of quads.
_QUADS = np.array([0, 5, 3, 6, 1, 4, 2, 7])
_INTERLEAVED = (np.arange(0, 64, 32)[:, None, None] + 4 * _QUADS[:, None] + np.arange(4)).ravel()


class Recorder:
    """An observer of the scheduler. `Machine.accessed` brings it each instruction's addresses."""

    def __init__(self, program: Program, geometry: Geometry, machine: Machine, model: Model):
        check_figures(model.machine)
        self.program = program
        self.machine = machine
        self.figures = model.machine
        self.line_bytes = model.machine["l1_line_bytes"]
        self.recording = _empty_recording(program.kernel, geometry, machine.lds.size_bytes)
        self.recording.read_only = [
            (region.base // self.line_bytes, region.end // self.line_bytes)
            for region in machine.memory.regions
            if not region.data.flags.writeable
        ]
        self.entries = 0
        self._count(geometry.groups * geometry.waves_per_group * _WAVE_ENTRIES)
        self.indices: dict[Inst, int] = {}
        self.batch: list[Track] = []
        self.cohort: Cohort | None = None
        self.tracks: list[Track] = []  # the cohort's
        self.stretch: list[int] = []  # what it has run since its tracks were last extended
        self.bank_cycles: dict[tuple[Any, ...], Array] = {}
        self.remembered_bytes = 0

    def start_batch(self) -> None:
        self.machine.accessed = []
        ranks = self.machine.rank_in_group.tolist()
        self.batch = [Track() for _ in ranks]
        for track, rank in zip(self.batch, ranks, strict=True):
            if rank == 0:
                self.recording.groups.append([])
            self.recording.groups[-1].append(track)

    def finish(self) -> Recording:
        self._flush()
        return self.recording

    def _flush(self) -> None:
        for track in self.tracks:
            track.path += self.stretch
        self.stretch = []

    def __call__(self, waves: Cohort, inst: Inst) -> None:
        if waves is not self.cohort:
            self._flush()
            self.cohort, self.tracks = waves, [self.batch[wave] for wave in waves.ids.tolist()]
        index = self.indices.get(inst)
        if index is None:
            index = self.indices[inst] = len(self.indices)
            self.recording.insts.append(inst)
            self.recording.following.append(self.program.decode(inst.offset_bytes)[1])
        self.stretch.append(index)
        self._count(waves.count)
        if inst.op.flags & MEMORY_FLAGS:
            parts, waves.machine.accessed = waves.machine.accessed or [], []
            self._note(waves, inst, parts)

    def _count(self, entries: int) -> None:
        self.entries += entries
        if self.entries > MOST_ENTRIES:
            raise InputError(
                f"the run is too long to time: the limit is {MOST_ENTRIES:,} wave instructions "
                "and cache lines. Timing simulates one compute unit, so a small grid will do"
            )

    def _note(self, waves: Cohort, inst: Inst, parts: list[Part]) -> None:
        bank_cycles = np.zeros(waves.count, int)
        columns: list[Array] = []
        for part in parts:
            if isinstance(part.space, Lds):
                bank_cycles += self._bank_cycles(waves, inst, part)
            elif part.mask is None:
                columns += self._lines(waves, part)
            else:
                columns += [
                    np.where(part.mask, each, _NO_LINE) for each in self._lines(waves, part)
                ]
        rows = np.concatenate(columns, axis=1).tolist() if columns else [()] * waves.count
        touched = 0
        for track, cycles, row in zip(self.tracks, bank_cycles.tolist(), rows, strict=True):
            lines = dict.fromkeys(row)
            lines.pop(_NO_LINE, None)
            track.accesses += (cycles, len(lines), *lines)
            touched += len(lines)
        self._count(touched)

    def _lines(self, waves: Cohort, part: Part) -> list[Array]:
        """Arrays of [wave, lane] that together hold every line that the part touches."""
        address = part.address.astype(np.int64)
        if isinstance(part.space, Scratch):  # a row holds the same dword of every lane
            lanes = waves.shape[1]
            first = 4 * (waves.spread(address) // 4 * lanes + np.arange(lanes))
            rows = range(0, part.size, 4)
            return [~((first + row * lanes) // self.line_bytes) for row in rows]
        address = np.broadcast_to(address, (waves.count, address.shape[-1]))
        first, last = address // self.line_bytes, (address + part.size - 1) // self.line_bytes
        return [first] if (first == last).all() else [first, last]

    def _bank_cycles(self, waves: Cohort, inst: Inst, part: Part) -> Array:
        """For each wave. Loops repeat their patterns, so we remember the answers."""
        address = waves.spread(part.address).astype(np.int32)
        if part.mask is not None:
            address = np.where(part.mask, address, -1)
        is_read = not inst.op.flags & (flags.STORES | flags.LDS_DMA)
        is_atomic = bool(inst.op.flags & flags.ATOMIC)
        key = (address.tobytes(), part.size, is_read, is_atomic)
        if key not in self.bank_cycles:
            if self.remembered_bytes > _MOST_REMEMBERED_BYTES:
                self.bank_cycles, self.remembered_bytes = {}, 0
            self.remembered_bytes += address.nbytes
            if is_read and part.size > 8 and self.figures["lds_interleaves_wide_reads"]:
                address = address[:, _INTERLEAVED[: waves.shape[1]]]
            banks = self.figures["lds_banks" if is_read else "lds_write_banks"]
            self.bank_cycles[key] = count_bank_cycles(address, part.size, banks, is_atomic)
        return self.bank_cycles[key]


def _empty_recording(kernel: KernelInfo, geometry: Geometry, lds_bytes: int) -> Recording:
    """Hardware goes by the descriptor, whatever the metadata says."""
    target = kernel.target
    if not kernel.descriptor.get("workgroup_processor_mode", 1):
        target = find_target(f"{target.id}:cumode+", kernel.wave_size)
    waves = min(
        target.waves_by_vgprs(kernel.descriptor["next_free_vgpr"]),
        target.waves_by_sgprs(kernel.sgprs),
    )
    groups = target.resident_groups(math.prod(geometry.group), lds_bytes)
    return Recording(kernel.name, target, waves, groups)


def count_bank_cycles(address: Array, size: int, banks: int, is_atomic: bool) -> Array:
    """The cycles that each wave's access takes. An address of -1 stands for an inactive lane.

    As many lanes go together as fill the banks once. Different addresses in one bank take turns,
    as do atomics on the same address (CDNA3 §11.1).
    """
    waves, lanes = address.shape
    width = 4 if size <= 4 else 8 if size == 8 else 16
    columns = max(1, 4 * banks // width)
    cells = np.sort(address.reshape(-1, np.gcd(columns, lanes)) // width, axis=1)
    counted = cells >= 0
    if not is_atomic:
        counted[:, 1:] &= cells[:, 1:] != cells[:, :-1]
    places = cells % columns + columns * np.arange(len(cells))[:, np.newaxis]
    turns = np.bincount(places[counted], minlength=len(cells) * columns)
    return turns.reshape(waves, -1, columns).max(axis=2).sum(axis=1)
