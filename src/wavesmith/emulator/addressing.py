"""Where the lanes of a memory instruction go, for each way of addressing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort, restrict
from wavesmith.emulator.memory import (
    PRIVATE_APERTURE,
    SCRATCH_BASE,
    SCRATCH_RESOURCE,
    SHARED_APERTURE,
    Space,
    scratch_offset,
)
from wavesmith.emulator.operands import Operands, register, source_named
from wavesmith.errors import Unsupported
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import FLAT_SCRATCH, M0, NULL, Use


class Part(NamedTuple):
    """Some lanes' access to `size` bytes of one space, for their data from `first_dword` on."""

    space: Space
    mask: Array | None
    address: Array
    size: int
    first_dword: int = 0


Addressing: TypeAlias = Callable[[Cohort], list[Part]]

_ADDRESS_MASK = (1 << 48) - 1


def addressing_of(inst: Inst, size: int, operands: Operands) -> Addressing:
    """`size` is the number of bytes that each lane transfers."""
    if inst.op.flags & flags.BUFFER:
        return _Buffer(inst, size, operands)
    forms = {flags.DS: _lds, flags.GLOBAL: _global, flags.SCRATCH: _scratch, flags.FLAT: _flat}
    return forms[inst.op.flags & flags.MACHINE](inst, size, operands)


def _offset(inst: Inst, width: int) -> int:
    return inst.mods.get("offset", 0) % (1 << width)


def _lds(inst: Inst, size: int, operands: Operands) -> Addressing:
    if inst.mods.get("gds"):
        raise Unsupported("uses GDS, which is not emulated")
    read = operands.reader(source_named(inst, "addr") or Use(M0))
    if "offset0" in inst.op.modifiers:
        half = size // 2
        step = half * (64 if "st64" in inst.op.base else 1)
        offsets = [inst.mods.get(name, 0) * step for name in ("offset0", "offset1")]
        return lambda waves: [
            Part(waves.machine.lds, waves.active(), read(waves) + offset, half, index * half // 4)
            for index, offset in enumerate(offsets)
        ]
    offset = _offset(inst, 32)
    if source_named(inst, "addr"):
        return lambda waves: [Part(waves.machine.lds, waves.active(), read(waves) + offset, size)]
    lanes = operands.lanes * (4 if "addtid" in inst.op.base else 0) + offset
    return lambda waves: [
        Part(waves.machine.lds, waves.active(), (read(waves) & 0xFFFF) + lanes, size)
    ]


def _global(inst: Inst, size: int, operands: Operands) -> Addressing:
    scalar, vector = source_named(inst, "saddr"), source_named(inst, "vaddr")
    read_vector = operands.reader(vector, 32 if scalar else 64)
    read_scalar, offset = operands.reader(scalar, 64), _offset(inst, 64)

    def parts(waves: Cohort) -> list[Part]:
        address = read_vector(waves) if vector else operands.lanes * 4  # the addtid forms
        address = address.astype(np.uint64, copy=False)
        if scalar or offset:
            address = address + (read_scalar(waves) + offset)
        return [Part(waves.machine.memory, waves.active(), waves.spread(address), size)]

    return parts


def _own_scratch(waves: Cohort) -> Array:
    return SCRATCH_BASE + scratch_offset(waves.ids[:, np.newaxis])


def _check_flat_scratch(waves: Cohort) -> None:
    wrong = waves.pairs[FLAT_SCRATCH // 2][waves.rows].view(np.int64) != _own_scratch(waves)
    if wrong.any():
        raise Fault("needs FLAT_SCRATCH to be the scratch base plus the wave's offset", wrong)


def _scratch(inst: Inst, size: int, operands: Operands) -> Addressing:
    read_scalar, read_vector = (operands.reader(source_named(inst, n)) for n in ("saddr", "vaddr"))
    offset, is_manual = _offset(inst, 32), not operands.target.has("architected_flat_scratch")

    def parts(waves: Cohort) -> list[Part]:
        if is_manual:
            _check_flat_scratch(waves)
        address = read_scalar(waves) + offset + read_vector(waves)
        return [Part(waves.machine.scratch, waves.active(), address, size)]

    return parts


def _flat(inst: Inst, size: int, operands: Operands) -> Addressing:
    """The register alone decides the aperture, before the offset is added."""
    read, offset = operands.reader(source_named(inst, "vaddr"), 64), _offset(inst, 64)
    is_manual = not operands.target.has("architected_flat_scratch")

    def parts(waves: Cohort) -> list[Part]:
        machine, active, base = waves.machine, waves.active(), read(waves)
        shared, private = (base >> 32 == top for top in (SHARED_APERTURE, PRIVATE_APERTURE))
        if is_manual and restrict(active, private).any():
            _check_flat_scratch(waves)
        address = base + offset
        low = address.astype(np.uint32)
        candidates = (
            Part(machine.lds, restrict(active, shared), low, size),
            Part(machine.scratch, restrict(active, private), low, size),
            Part(machine.memory, restrict(active, ~(shared | private)), address, size),
        )
        return [part for part in candidates if np.any(part.mask)]

    return parts


class _Buffer:
    """Lanes out of the resource's range take no part (CDNA3 §9.1.5, RDNA3 §9.4)."""

    def __init__(self, inst: Inst, size: int, operands: Operands) -> None:
        form = inst.op.form
        if "tfe" in form:
            raise Unsupported("uses tfe, which is not emulated")
        self.may_be_scratch = not operands.target.has("architected_flat_scratch")
        self.size, self.lanes, self.offset = size, operands.lanes, _offset(inst, 32)
        self.selects_check = operands.target.has("rdna")
        self.whole = bool(inst.op.flags & flags.ATOMIC) or size <= 4  # else checked by dword
        self.indexed = "idxen" in form or "bothen" in form
        address = source_named(inst, "vaddr")
        first = register(address).reg if address else NULL
        has_offset = "offen" in form or "bothen" in form
        self.read_index = operands.reader(Use(first) if self.indexed else None)
        self.read_offset = operands.reader(Use(first + self.indexed) if has_offset else None)
        self.read_scalar_offset = operands.reader(source_named(inst, "soffset"))
        resource = operands.scalar(register(source_named(inst, "srsrc")))
        self.read_base = operands.reader(Use(resource, 2), 64)
        self.read_records, self.read_control = (operands.reader(Use(resource + n)) for n in (2, 3))

    def __call__(self, waves: Cohort) -> list[Part]:
        base, control = self.read_base(waves), waves.agreed(self.read_control(waves))
        swizzle, stride = divmod(waves.agreed(base >> 48), 1 << 14)
        if self.may_be_scratch and swizzle & 2 and control == SCRATCH_RESOURCE >> 96:
            return [self._in_scratch(waves, base)]
        if swizzle & (3 if self.selects_check else 2):
            raise Unsupported("uses a swizzled buffer, which is not emulated")
        adds_lane = control >> 23 & 1
        index = self.read_index(waves).astype(np.int64) + (self.lanes if adds_lane else 0)
        offset = (self.read_offset(waves) + self.offset).astype(np.int64)
        scalar_offset = self.read_scalar_offset(waves).astype(np.int64)
        address = (base & _ADDRESS_MASK).view(np.int64) + scalar_offset + index * stride + offset
        address = waves.spread(address.view(np.uint64))
        records = self.read_records(waves).astype(np.int64)
        if self.selects_check:
            limit = (stride, 1 << 40, 1 << 40, records - scalar_offset)[control >> 28 & 3]
            exists = (index < records, index < records, records > 0, True)[control >> 28 & 3]
            room = (limit - offset) * exists
        elif self.indexed or adds_lane:
            room = ((index < records) | (not self.indexed)) * self.size
        else:
            # CDNA compares the first byte of each dword, and leaves out the scalar offset.
            room = records - offset + min(self.size, 4) - 1
        return self._parts(waves, address, waves.spread(room))

    def _in_scratch(self, waves: Cohort, base: Array) -> Part:
        """The base and the scalar offset count the bytes of all lanes, and the rest one lane's."""
        start = (base & _ADDRESS_MASK).view(np.int64) - _own_scratch(waves)
        if start.any():
            raise Fault("needs the wave's offset added to its scratch resource", start != 0)
        frame = self.read_scalar_offset(waves) // waves.shape[1]
        address = frame + self.read_offset(waves) + self.offset
        return Part(waves.machine.scratch, waves.active(), address, self.size)

    def _parts(self, waves: Cohort, address: Array, room: Array) -> list[Part]:
        """`room` is how many of a lane's bytes are in range."""
        memory, active = waves.machine.memory, waves.active()
        if room.min() >= self.size:
            return [Part(memory, active, address, self.size)]
        parts = [Part(memory, restrict(active, room >= self.size), address, self.size)]
        cut = restrict(active, (room >= 4) & (room < self.size))
        if not self.whole and cut.any():
            parts += [
                Part(memory, cut & (room >= at + 4), address + at, 4, at // 4)
                for at in range(0, self.size - 4, 4)
            ]
        return parts
