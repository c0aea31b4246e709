"""Loads, stores and atomics of the vector memory, LDS and scalar memory units."""

from __future__ import annotations

import re

import numpy as np

from wavesmith.emulator.addressing import Addressing, Part, addressing_of
from wavesmith.emulator.atomics import Atomic
from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.memory import Scratch
from wavesmith.emulator.operands import (
    Action,
    Operands,
    Reader,
    register,
    source_named,
)
from wavesmith.errors import Unsupported
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import M0, Def, Use
from wavesmith.isa.target import OFF
from wavesmith.semantics import bits

_TRANSFER = re.compile(
    r"(?:ds_(?:read|write)(?P<pair>2|2st64)?|[a-z]+_(?:load|store)(?:_lds)?)(?:_addtid)?"
    r"_(?P<type>[a-z]+\d*)(?P<d16>_d16)?(?P<high>_hi)?(?:_addtid)?"
)
_SIZES = {"byte": 1, "short": 2, "dword": 4, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16}
_SIZES |= {"ubyte": 1, "sbyte": 1, "ushort": 2, "sshort": 2}
_SIZES |= {f"{kind}{8 * size}": size for kind in "bui" for size in (1, 2, 4, 8, 12, 16)}
_SIGNED = ("sbyte", "sshort", "i8", "i16")
_SCALAR_TRANSFER = re.compile(r"s_(buffer_)?((load|store)_(dword(x\d+)?|[iu]\d+)|atomic_\w+)")


class _Transfer:
    """What a load's or store's name says."""

    def __init__(self, match: re.Match[str]) -> None:
        self.size = _SIZES[match["type"]] * (2 if match["pair"] else 1)
        self.signed = match["type"] in _SIGNED
        self.is_half = bool(match["d16"])
        self.start = 16 if match["high"] else 0


def translate(inst: Inst, operands: Operands) -> Action:
    if inst.op.flags & flags.SMEM:
        return _translate_scalar(inst, operands)
    if inst.op.base in ("ds_append", "ds_consume"):
        return _translate_counter(inst, operands)
    match = _TRANSFER.fullmatch(inst.op.base)
    if match is None or match["type"] not in _SIZES:
        return _translate_atomic(inst, operands)
    transfer = _Transfer(match)
    locate = addressing_of(inst, transfer.size, operands)
    if inst.op.flags & flags.LDS_DMA:
        return _translate_to_lds(inst, transfer, locate, operands)
    return (_translate_load if inst.defs else _translate_store)(inst, transfer, locate, operands)


def watch(waves: Cohort, inst: Inst, parts: list[Part], data: Array | None = None) -> None:
    """Tell the recorder and the race detector of an access. A store gives its `data`."""
    if waves.machine.accessed is not None:
        waves.machine.accessed += parts
    races, lds = waves.machine.races, waves.machine.lds
    if races and (in_lds := [part for part in parts if part.space is lds]):
        races.watch(waves, inst, in_lds, data)


def _loader(inst: Inst, transfer: _Transfer, locate: Addressing, operands: Operands) -> Reader:
    m, size = operands.algebra, transfer.size

    def load(waves: Cohort) -> Array:
        parts = locate(waves)
        watch(waves, inst, parts)
        pieces = [part.space.read(waves, part.mask, part.address, part.size) for part in parts]
        if len(parts) == 1:
            data = pieces[0]
        else:
            data = np.zeros(((size + 3) // 4, *waves.shape), np.uint32)
            for part, piece in zip(parts, pieces, strict=True):
                data[part.first_dword : part.first_dword + len(piece)] |= piece
        return bits.field(m, data, 0, 8 * size, True) if transfer.signed else data

    return load


def _translate_load(inst: Inst, transfer: _Transfer, locate: Addressing, ops: Operands) -> Action:
    load, write = _loader(inst, transfer, locate, ops), ops.dword_writer(inst.defs[0])
    if not transfer.is_half:
        return lambda waves: write(waves, load(waves))
    # With ECC on, which "any" allows, the other half is cleared (CDNA3 §9.1.6).
    clears = ops.target.has("sramecc") and ops.target.sramecc != OFF
    read_old = ops.reader(None if clears else Use(inst.defs[0].reg))
    return lambda waves: write(
        waves, bits.insert(ops.algebra, read_old(waves), load(waves), transfer.start, 16)
    )


def _store(waves: Cohort, inst: Inst, parts: list[Part], data: Array) -> None:
    watch(waves, inst, parts, data)
    for part in parts:
        dwords = data[part.first_dword : part.first_dword + (part.size + 3) // 4]
        part.space.write(waves, part.mask, part.address, dwords, part.size)


def _translate_store(inst: Inst, transfer: _Transfer, locate: Addressing, ops: Operands) -> Action:
    read = ops.dwords(source_named(inst, "vdata", "data0"))
    read_second = ops.dwords(second) if (second := source_named(inst, "data1")) else None

    def run(waves: Cohort) -> None:
        data = np.concatenate((read(waves), read_second(waves))) if read_second else read(waves)
        _store(waves, inst, locate(waves), data >> 16 if transfer.start else data)

    return run


def _translate_to_lds(inst: Inst, transfer: _Transfer, locate: Addressing, ops: Operands) -> Action:
    """Each lane has one dword or four, from M0 plus the offset on (CDNA4 §9.1.9 and §10.3)."""
    if "store" in inst.op.base:
        raise Unsupported("is not emulated")
    load, read_m0 = _loader(inst, transfer, locate, ops), ops.reader(Use(M0))
    size = max(transfer.size, 4)
    lanes = ops.lanes * (4 if size == 4 else 16) + inst.mods.get("offset", 0) % 2**32

    def run(waves: Cohort) -> None:
        part = Part(waves.machine.lds, waves.active(), (read_m0(waves) & 0x3FFFC) + lanes, size)
        _store(waves, inst, [part], load(waves))

    return run


def _atomic_data(inst: Inst, size: int, operands: Operands) -> list[Reader]:
    """The data, and then what is compared with."""
    if packed := source_named(inst, "vdata", "vdata_in", "sdata"):
        first, step = register(packed), size // 4
        uses = [Use(first.reg + at, step) for at in range(0, first.size, step)]
    else:
        uses = [register(use) for name in ("data0", "data1") if (use := source_named(inst, name))]
    if inst.op.base.startswith("ds_cmpst_"):  # unlike its successor ds_cmpstore
        uses.reverse()
    return [operands.reader(use, 8 * size) for use in uses]


def _translate_atomic(inst: Inst, operands: Operands) -> Action:
    base = re.sub(r"wrxchg2(st64)?", "wrxchg", inst.op.base)
    atomic = Atomic(base, operands.algebra.mode)
    count, step = 1 if base == inst.op.base else 2, atomic.size // 4
    locate = addressing_of(inst, atomic.size * count, operands)
    readers = _atomic_data(inst, atomic.size, operands)
    writers = [
        operands.writer(Def(result.reg + index * step, step), 8 * atomic.size)
        for result in inst.defs
        for index in range(count)
    ]

    def run(waves: Cohort) -> None:
        parts, data = locate(waves), [read(waves) for read in readers]
        watch(waves, inst, parts)
        found = np.zeros((count, *waves.shape), data[0].dtype)
        for part in parts:
            if isinstance(part.space, Scratch):
                raise Fault("is an atomic operation on scratch, which has none", part.mask)
            index = part.first_dword // step
            own = data if count == 1 else [data[index]]
            found[index] |= atomic.apply(part.space, waves, part.mask, part.address, own)
        for write, old in zip(writers, found, strict=False):
            write(waves, old)

    return run


def _translate_counter(inst: Inst, operands: Operands) -> Action:
    """Add or take away the number of active lanes, once for the wave."""
    verb = "add" if inst.op.base == "ds_append" else "sub"
    atomic = Atomic(f"ds_{verb}_u32", operands.algebra.mode)
    locate, write = addressing_of(inst, 4, operands), operands.writer(inst.defs[0])

    def run(waves: Cohort) -> None:
        (part,) = parts = locate(waves)
        watch(waves, inst, parts)
        amount = operands.algebra.count_ones(waves.exec_mask())
        write(waves, atomic.apply(part.space, waves, amount != 0, part.address[:, :1], [amount]))

    return run


def _translate_scalar(inst: Inst, operands: Operands) -> Action:
    if not _SCALAR_TRANSFER.fullmatch(inst.op.base):
        raise Unsupported("is not emulated")
    base = register(source_named(inst, "sbase"))
    read_base = operands.reader(base, 64)
    read_offset = operands.reader(source_named(inst, "soffset"))
    constant = inst.mods.get("offset", 0) % 2**64
    read_records = operands.reader(Use(base.reg + 2)) if base.size == 4 else None

    def locate(waves: Cohort, size: int) -> list[Part]:
        """The address is aligned down, to a dword at most. A buffer is checked dword by dword."""
        unit = min(size, 4)
        memory, start = waves.machine.memory, read_base(waves)
        offset = read_offset(waves).astype(np.uint64) + constant
        if read_records is None:
            return [Part(memory, None, (start + offset) // unit * unit, size)]
        limit = np.maximum(start >> 48 & 0x3FFF, 1) * read_records(waves)
        address = ((start << 16 >> 16) + offset) // unit * unit
        return [
            Part(memory, offset + at < limit, address + at, unit, at // 4)
            for at in range(0, size, 4)
        ]

    if inst.op.flags & flags.ATOMIC:
        atomic = Atomic(inst.op.base, operands.algebra.mode)
        readers = _atomic_data(inst, atomic.size, operands)
        writers = [operands.writer(result, 8 * atomic.size) for result in inst.defs]

        def update(waves: Cohort) -> None:
            space, mask, address, _, _ = locate(waves, atomic.size)[0]
            found = atomic.apply(space, waves, mask, address, [read(waves) for read in readers])
            for write_old in writers:
                write_old(waves, found)

        return update
    if not inst.defs:
        data = register(source_named(inst, "sdata"))
        readers = [operands.reader(Use(data.reg + at)) for at in range(data.size)]
        return lambda waves: _store(
            waves, inst, locate(waves, 4 * data.size), np.stack([read(waves) for read in readers])
        )
    kind = inst.op.base.rpartition("_")[2]
    write, size = operands.dword_writer(inst.defs[0]), _SIZES.get(kind, 4 * inst.defs[0].size)

    def load(waves: Cohort) -> None:
        read, parts = waves.machine.memory.read_scalar, locate(waves, size)
        watch(waves, inst, parts)
        pieces = [read(waves, part.mask, part.address, part.size) for part in parts]
        data = np.concatenate(pieces)
        write(
            waves,
            bits.field(operands.algebra, data, 0, 8 * size, True) if kind in _SIGNED else data,
        )

    return load
