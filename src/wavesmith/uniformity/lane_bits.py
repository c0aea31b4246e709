"""Which bits of the work-item ids, and of values made from them, differ within a wave.

A wave takes consecutive work-items, with x changing fastest. So in a workgroup of known shape
`x >> 6`, `y` or `x < 128` can be the same in all lanes. The masks here assume that all other
sources are uniform; `divergence` finds out whether they are.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.evaluate import maximum, ones
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.operands import Imm, Source

ID_BITS: Final = 10
UNKNOWN: Final = -1


def varying_id_bits(kernel: KernelFunction, wave_size: int) -> list[int]:
    """A mask for each of x, y and z.

    Without "uniform-work-group-size", a workgroup at the edge of the grid may be smaller than the
    required shape. Its rows are then shorter, and wrap at any lane.
    """
    shape = kernel.required_shape
    if not shape:
        return [ones(ID_BITS)] * 3
    masks = [ones((size - 1).bit_length()) for size in shape]
    if masks.count(0) >= 2:
        return [mask & wave_size - 1 for mask in masks]
    if ".uniform_work_group_size" not in kernel.metadata:
        return masks
    width, height, depth = shape
    masks = [0, 0, 0]
    for item in range(width * height * depth):
        first = item & -wave_size
        masks[0] |= item % width ^ first % width
        masks[1] |= item // width % height ^ first // width % height
        masks[2] |= item // (width * height) ^ first // (width * height)
    return masks


def varying_result_bits(inst: Inst, varying: dict[Temp, int]) -> int:
    """The result's mask, given those of its sources; UNKNOWN if no rule applies."""
    op = inst.op
    srcs = inst.srcs
    if len(inst.results) != 1 or not 1 <= len(srcs) <= 2:
        return UNKNOWN
    a, b = srcs[0], srcs[-1]
    in_a, in_b = _mask(a, varying), _mask(b, varying)
    if op is g.AND or op is g.OR or op is g.XOR or op is g.LO or op is g.LO16:
        bits = in_a | in_b
    elif op is g.PACK:
        bits = in_a | in_b << a.width
    elif op is g.ADD:
        bits = _in_sum(a, b, in_a | in_b)
    elif op is g.SHL and isinstance(b, Imm):
        bits = in_a << b.bits % a.width
    elif (op is g.LSHR or (op is g.ASHR and not in_a >> a.width - 1)) and isinstance(b, Imm):
        bits = in_a >> b.bits % a.width
    elif op is g.ULT or op is g.SLT:
        return 0 if _ignores_low_bits(a, b, in_a, in_b) else UNKNOWN
    elif op is g.ULE or op is g.SLE:
        return 0 if _ignores_low_bits(b, a, in_b, in_a) else UNKNOWN
    else:
        return UNKNOWN
    return bits & maximum(inst.results[0])


def _mask(source: Source, varying: dict[Temp, int]) -> int:
    return varying.get(source, 0) if isinstance(source, Temp) else 0


def _in_sum(a: Source, b: Source, bits: int) -> int:
    """A difference spreads upwards, as far as a carry can."""
    if not maximum(a) & maximum(b):
        return bits
    low = ones(bits.bit_length())
    can_carry = (maximum(a) & low) + (maximum(b) & low) > low
    return -(bits & -bits) & (ones(a.width) if can_carry else low)


def _ignores_low_bits(a: Source, b: Source, in_a: int, in_b: int) -> bool:
    """Whether `a < b` is settled above the bits that vary."""
    low = ones((in_a | in_b).bit_length())
    if low >> a.width - 1:
        return False
    return not maximum(b) & low or (isinstance(a, Imm) and a.bits & low == low)
