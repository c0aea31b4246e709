"""Movement between lanes: DPP, permlane, the lane accessors and the LDS crossbar."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import Action, Operands, do_nothing
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Use
from wavesmith.isa.target import Target

_NO_LANE = -1


def _active(waves: Cohort) -> Array:
    active = waves.active()
    return np.ones(waves.shape, bool) if active is None else active


def _quad_permutation(lane: Array, selects: int) -> Array:
    return lane & ~3 | selects >> 2 * (lane & 3) & 3


def _dpp_sources(control: int, lane: Array) -> Array:
    """The lane that each lane reads (CDNA3 §13.3.9, RDNA3 §7.7.1)."""
    if control < 0x100:
        return _quad_permutation(lane, control)
    row, column, amount, size = lane & ~15, lane & 15, control & 15, len(lane)
    in_row = {
        0x100: column + amount,
        0x110: column - amount,
        0x120: column - amount & 15,
        0x150: column * 0 + amount,
        0x160: column ^ amount,
    }.get(control & ~15)
    if in_row is not None:
        return np.where((in_row >= 0) & (in_row < 16), row + in_row, _NO_LANE)
    sources = {
        0x130: np.where(lane + 1 < size, lane + 1, _NO_LANE),
        0x134: (lane + 1) % size,
        0x138: lane - 1,
        0x13C: (lane - 1) % size,
        0x140: lane ^ 15,
        0x141: lane ^ 7,
        0x142: row - 1,
        0x143: (lane & 32) - 1,
    }.get(control)
    if sources is None:
        raise Unsupported(f"has the reserved DPP control {control:#x}")
    return sources


def dpp(inst: Inst, target: Target) -> Callable[[Cohort, Array], tuple[Array, Array]]:
    """A function from the first source to its shuffled value and the lanes that are written."""
    lane, mods = np.arange(target.wave_size), inst.mods
    if "dpp8" in mods:
        sources, zero_fills = lane & ~7 | mods["dpp8"] >> 3 * (lane & 7) & 7, True
    else:
        sources, zero_fills = _dpp_sources(mods["dpp_ctrl"], lane), bool(mods.get("bound_ctrl"))
    rows, banks = mods.get("row_mask", 15), mods.get("bank_mask", 15)
    enabled = (rows >> lane // 16) & (banks >> lane // 4 % 4) & 1 == 1
    exists = sources != _NO_LANE

    def shuffle(waves: Cohort, value: Array) -> tuple[Array, Array]:
        active = _active(waves)
        valid = exists if mods.get("fi") else exists & active[:, sources]
        value = waves.spread(value)[:, sources]
        return (
            (value * valid, active & enabled) if zero_fills else (value, active & enabled & valid)
        )

    return shuffle


def _gather(waves: Cohort, value: Array, sources: Array) -> Array:
    """Each lane's source may depend on the wave."""
    return value.reshape(-1)[sources + np.arange(0, value.size, waves.shape[1])[:, np.newaxis]]


def _translate_permlane(inst: Inst, operands: Operands) -> Action:
    read, *read_selects = (operands.reader(source) for source in inst.srcs[:-1])
    write, lane = operands.writer(inst.defs[0]), operands.lanes
    row = lane & 0x30 ^ (16 if inst.op.base.startswith("v_permlanex") else 0)
    fetches_inactive, zero_fills = (inst.mods.get("op_sel", 0) >> bit & 1 for bit in (0, 1))

    def run(waves: Cohort) -> None:
        selects, *high = (read_select(waves) for read_select in read_selects)
        if high:  # two scalars hold four bits for each lane; the `var` forms have a VGPR
            selects = np.where(lane & 8, high[0], selects) >> 4 * (lane & 7)
        sources = row | selects & 15
        value, active = _gather(waves, read(waves), sources), waves.active()
        if active is None or fetches_inactive:
            write(waves, value)
            return
        valid = _gather(waves, active, sources)
        write(waves if zero_fills else waves.confined(active & valid), value * valid)

    return run


def _translate_permlane_swap(inst: Inst, operands: Operands) -> Action:
    """The first register's upper rows change places with the second's lower ones."""
    distance = 16 if "16" in inst.op.base else 32
    is_upper, partner = operands.lanes & distance != 0, operands.lanes ^ distance
    readers = [operands.reader(Use(register.reg)) for register in inst.defs]
    writers = [operands.writer(register) for register in inst.defs]
    fetches_inactive, zero_fills = inst.mods.get("fi"), inst.mods.get("bound_ctrl")

    def run(waves: Cohort) -> None:
        active = _active(waves)
        valid = True if fetches_inactive else active[:, partner]
        written = active if zero_fills else active & valid
        first, second = (read(waves)[:, partner] * valid for read in readers)
        writers[0](waves.confined(written & is_upper), second)
        writers[1](waves.confined(written & ~is_upper), first)

    return run


def _translate_permlane64(inst: Inst, operands: Operands) -> Action:
    if operands.target.wave_size == 32:
        return do_nothing
    read, write = operands.reader(inst.srcs[0]), operands.writer(inst.defs[0])
    return lambda waves: write(waves, read(waves)[:, operands.lanes ^ 32])


def _translate_read_lane(inst: Inst, operands: Operands) -> Action:
    read, write = operands.reader(inst.srcs[0]), operands.writer(inst.defs[0])
    last = operands.target.wave_size - 1

    def first_active(waves: Cohort) -> Array:
        """Lane 0 if none is."""
        mask = waves.exec_mask()
        return np.bitwise_count(~mask & mask - 1)

    select = operands.reader(inst.srcs[1]) if len(inst.srcs) > 1 else first_active
    return lambda waves: write(
        waves, _gather(waves, waves.spread(read(waves)), select(waves) & last)
    )


def _translate_write_lane(inst: Inst, operands: Operands) -> Action:
    read, select = operands.reader(inst.srcs[0]), operands.reader(inst.srcs[1])
    row, last = operands.rows(inst.defs[0]).start, operands.target.wave_size - 1

    def run(waves: Cohort) -> None:
        waves.v[row, waves.ids[:, np.newaxis], select(waves) & last] = read(waves)

    return run


def _swizzle_sources(pattern: int, lane: Array) -> Array:
    """The four modes of ds_swizzle_b32, each within 32 lanes."""
    mask, middle, top = pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31
    if pattern >= 0xE000:
        reversed_bits = sum((lane >> bit & 1) << 4 - bit for bit in range(5))
        sources = reversed_bits >> mask.bit_count() | lane & mask
    elif pattern >= 0xC000:
        sources = lane & mask | lane + (-middle if top & 1 else middle) & ~mask
    elif pattern >= 0x8000:
        sources = _quad_permutation(lane, pattern)
    else:
        sources = (lane & mask | middle) ^ top
    return lane & 32 | sources & 31


def _from_active(waves: Cohort, value: Array) -> Array:
    """An inactive lane supplies zero."""
    active = waves.active()
    return value if active is None else value * active


def _translate_swizzle(inst: Inst, operands: Operands) -> Action:
    read, write = operands.reader(inst.srcs[0]), operands.writer(inst.defs[0])
    sources = _swizzle_sources(inst.mods.get("offset", 0), operands.lanes.astype(int))
    return lambda waves: write(waves, _from_active(waves, read(waves))[:, sources])


def _translate_permute(inst: Inst, operands: Operands) -> Action:
    read_address, read = (operands.reader(source) for source in inst.srcs)
    write, offset = operands.writer(inst.defs[0]), inst.mods.get("offset", 0)
    span = operands.target.wave_size if operands.target.has("wave_wide_permute") else 32
    fetches_inactive = inst.op.base == "ds_bpermute_fi_b32"
    first_lane = operands.lanes // span * span

    def others(waves: Cohort) -> Array:
        return read_address(waves) + offset >> 2 & span - 1 | first_lane

    def pull(waves: Cohort) -> None:
        value = read(waves) if fetches_inactive else _from_active(waves, read(waves))
        write(waves, _gather(waves, value, others(waves)))

    def push(waves: Cohort) -> None:
        active, result = _active(waves), np.zeros(waves.shape, np.uint32)
        result[np.nonzero(active)[0], others(waves)[active]] = read(waves)[active]
        write(waves, result)

    return pull if inst.op.base.startswith("ds_bpermute") else push


TRANSLATORS = {
    "v_permlane16_b32": _translate_permlane,
    "v_permlanex16_b32": _translate_permlane,
    "v_permlane16_var_b32": _translate_permlane,
    "v_permlanex16_var_b32": _translate_permlane,
    "v_permlane16_swap_b32": _translate_permlane_swap,
    "v_permlane32_swap_b32": _translate_permlane_swap,
    "v_permlane64_b32": _translate_permlane64,
    "v_readlane_b32": _translate_read_lane,
    "v_readfirstlane_b32": _translate_read_lane,
    "v_writelane_b32": _translate_write_lane,
    "ds_swizzle_b32": _translate_swizzle,
    "ds_permute_b32": _translate_permute,
    "ds_bpermute_fi_b32": _translate_permute,
    "ds_bpermute_b32": _translate_permute,
}
