"""Turn an instruction's operands into functions that read and write them for a cohort."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort, pack_lanes, unpack_lanes
from wavesmith.emulator.memory import PRIVATE_APERTURE, SHARED_APERTURE
from wavesmith.errors import Unsupported
from wavesmith.ir import operands as names
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import A0, EXEC, EXECZ, NULL, SCC, V0, VCC, VCCZ, Def, Imm, Source, Use
from wavesmith.semantics.concrete import UNSIGNED, Concrete
from wavesmith.semantics.instruction import LANE

Reader: TypeAlias = Callable[[Cohort], Array]
Writer: TypeAlias = Callable[[Cohort, Array], None]
# Executes an instruction. It returns None to go on, else an address or one of `control`'s signals.
Action: TypeAlias = Callable[[Cohort], "int | None"]

_CONSTANTS = {
    NULL: 0,
    names.SHARED_BASE: SHARED_APERTURE << 32,
    names.SHARED_LIMIT: SHARED_APERTURE << 32 | 0xFFFFFFFF,
    names.PRIVATE_BASE: PRIVATE_APERTURE << 32,
    names.PRIVATE_LIMIT: PRIVATE_APERTURE << 32 | 0xFFFFFFFF,
}


def do_nothing(waves: Cohort) -> None:
    pass


def source_named(inst: Inst, *slot_names: str) -> Source | None:
    """The source in the first of these slots that the opcode has."""
    indices = [inst.op.source_index(name) for name in slot_names]
    return next((inst.srcs[index] for index in indices if index >= 0), None)


def register(source: Source | None) -> Use:
    assert isinstance(source, Use)
    return source


def immediate(source: Source | None) -> int:
    assert isinstance(source, Imm)
    return source.bits


def join_dwords(low: Array, high: Array) -> Array:
    wide = high.astype(np.uint64)
    wide <<= 32
    wide |= low.astype(np.uint64)
    return wide


def split_elements(dwords: Array, width: int) -> Array:
    """From [dword, ...] to [element, ...], for elements of up to 32 bits that lie end to end."""
    if width == 32:
        return dwords
    starts = np.arange(0, 32 * len(dwords) - width + 1, width)
    shifts = (starts % 32).astype(np.uint32).reshape(-1, *[1] * (dwords.ndim - 1))
    low = dwords[starts // 32] >> shifts
    if 32 % width:  # some lie in two dwords
        low |= dwords[(starts + width - 1) // 32] << 1 << 31 - shifts
    return low & (1 << width) - 1


def join_elements(elements: Array, width: int) -> Array:
    """The inverse of `split_elements`."""
    dwords = np.zeros((len(elements) * width // 32, *elements.shape[1:]), np.uint32)
    for index, element in enumerate(elements):
        deposit(dwords, element, index * width, width)
    return dwords


def deposit(dwords: Array, element: Array, start: int, width: int) -> None:
    """Replace `width` bits in a run of dwords."""
    for at in range(start // 32, (start + width - 1) // 32 + 1):
        shift = start - 32 * at
        mask = ((1 << width) - 1 << start) >> 32 * at & 0xFFFFFFFF
        moved = element << shift if shift >= 0 else element >> -shift
        dwords[at] = dwords[at] & (mask ^ 0xFFFFFFFF) | moved & mask


class Operands:
    """What a translation needs to know: the kernel's registers, and the algebra in one mode."""

    def __init__(self, kernel: KernelInfo, algebra: Concrete) -> None:
        self.target = kernel.target
        self.algebra = algebra
        self.sgprs = kernel.descriptor["next_free_sgpr"]
        self.vectors = kernel.descriptor["next_free_vgpr"]
        self.vgprs = min(kernel.descriptor.get("accum_offset", self.vectors), self.vectors)
        self.lanes = np.arange(self.target.wave_size, dtype=np.uint32)

    def rows(self, operand: Use | Def) -> slice:
        """Where a vector operand is in the machine."""
        if operand.reg >= A0:
            file, number, first, count = (
                "a",
                operand.reg - A0,
                self.vgprs,
                self.vectors - self.vgprs,
            )
        else:
            file, number, first, count = "v", operand.reg - V0, 0, self.vgprs
        if number + operand.size > count:
            last = number + operand.size - 1
            raise Fault(f"uses {file}{last}, but the descriptor gives {count} {file.upper()}GPRs")
        return slice(first + number, first + number + operand.size)

    def scalar(self, operand: Use | Def) -> int:
        last = operand.reg + operand.size - 1
        if last >= self.sgprs and operand.reg < self.target.sgprs or last > EXEC + 1:
            raise Fault(f"uses s{last}, but the descriptor gives {self.sgprs} SGPRs")
        return operand.reg

    def reader(self, source: Source | None, width: int = 32) -> Reader:
        """A width of 1 reads SCC, or each lane's bit of a mask. An absent operand reads as 0."""
        if width == 1:
            if isinstance(source, Use) and source.reg == SCC:
                return lambda waves: waves.machine.scc[waves.rows]
            mask = self.reader(source, self.target.wave_size)
            return lambda waves: unpack_lanes(mask(waves))
        if source is LANE:
            return lambda waves: self.lanes
        if not isinstance(source, Use) or source.reg in _CONSTANTS:
            constant = np.array([[_constant(source) % (1 << width)]], UNSIGNED[width])
            return lambda waves: constant
        if source.reg >= V0:
            row = self.rows(source).start
            if width == 32:
                return lambda waves: waves.v[row, waves.rows]
            return lambda waves: join_dwords(waves.v[row, waves.rows], waves.v[row + 1, waves.rows])
        if source.reg > EXEC + 1:
            flag = self.flag(source.reg)
            return lambda waves: flag(waves).astype(UNSIGNED[width])
        reg = self.scalar(source)
        if width == 32:
            return lambda waves: waves.s[reg][waves.rows]
        pair = _pair(reg)
        return lambda waves: waves.pairs[pair][waves.rows]

    def flag(self, reg: int) -> Reader:
        if reg == SCC:
            return self.reader(Use(SCC), 1)
        if reg not in (VCCZ, EXECZ):
            raise Unsupported(f"reads operand {reg}, which is not emulated")
        mask = self.reader(Use(VCC if reg == VCCZ else EXEC), self.target.wave_size)
        return lambda waves: mask(waves) == 0

    def dwords(self, source: Source | None) -> Reader:
        """A vector operand as [dword, wave, lane]."""
        rows = self.rows(register(source))
        return lambda waves: waves.v[rows, waves.rows]

    def writer(self, destination: Def, width: int = 32) -> Writer:
        """A width of 1 writes SCC, or a lane mask in which inactive lanes get 0."""
        if destination.reg == NULL:
            return lambda waves, value: None
        if destination.reg == SCC:
            return _write_scc
        if width == 1:
            return _mask_writer(self.writer(destination, self.target.wave_size))
        if destination.reg >= V0:
            return _vector_writer(self.rows(destination).start, width)
        reg = self.scalar(destination)
        index = reg if width == 32 else _pair(reg)

        def write(waves: Cohort, value: Array) -> None:
            (waves.s if width == 32 else waves.pairs)[index][waves.rows] = value
            if reg >= EXEC:
                waves.exec_changed()

        return write

    def dword_writer(self, destination: Def) -> Writer:
        """Takes [dword, wave, lane]."""
        if destination.reg == NULL:
            return self.writer(destination)
        if destination.reg >= V0:
            self.rows(destination)
        writers = [self.writer(Def(destination.reg + index)) for index in range(destination.size)]

        def write(waves: Cohort, dwords: Array) -> None:
            for write_one, dword in zip(writers, dwords, strict=False):
                write_one(waves, dword)

        return write


def _constant(source: Source | None) -> int:
    if isinstance(source, Use):
        return _CONSTANTS[source.reg]
    return 0 if source is None else immediate(source)


def _pair(reg: int) -> int:
    if reg % 2:
        raise Fault(f"uses a pair of SGPRs that starts at the odd number {reg}")
    return reg // 2


def _write_scc(waves: Cohort, value: Array) -> None:
    waves.machine.scc[waves.rows] = value


def _mask_writer(write: Writer) -> Writer:
    def write_mask(waves: Cohort, lanes: Array) -> None:
        active = waves.active()
        if active is not None:
            lanes = lanes & active
        write(waves, pack_lanes(waves.spread(lanes)))

    return write_mask


def _vector_writer(row: int, width: int) -> Writer:
    def write_pair(waves: Cohort, value: Array) -> None:
        waves.write_vector(row, value.astype(np.uint32))
        waves.write_vector(row + 1, (value >> 32).astype(np.uint32))

    return write_pair if width == 64 else lambda waves, value: waves.write_vector(row, value)
