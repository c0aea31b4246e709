"""Read and write an element of an array that is held in registers.

An array is a list of dwords, and its elements are equal runs of them. With a constant index an
access is nothing, and with few elements to choose from it is a few selects. Otherwise it stays one
instruction, GET or SET, until `select.indexing` knows whether the index is uniform. An index that
is out of range reads anything, and writes any element or none.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Function, Inst
from wavesmith.ir.evaluate import ones
from wavesmith.ir.operands import Imm, Source

_FEW: Final = 4  # elements


def get_element(b: Builder, array: list[Source], index: Source, size: int) -> list[Source]:
    if isinstance(index, Imm):
        return array[index.bits * size : (index.bits + 1) * size] or [b.undef()] * size
    if count_choices(index, len(array) // size) <= _FEW:
        return get_by_selects(b, array, index, size)
    return list(b.emit(g.GET, [index, *array], size).results)


def set_element(
    b: Builder, array: list[Source], index: Source, value: list[Source]
) -> list[Source]:
    """Gives the new array."""
    size = len(value)
    if isinstance(index, Imm):
        start = index.bits * size
        return array[:start] + value + array[start + size :] if start < len(array) else array
    if count_choices(index, len(array) // size) <= _FEW:
        return set_by_selects(b, array, index, value)
    return list(b.emit(g.SET, [index, *array, *value], len(array)).results)


def get_bits(b: Builder, array: list[Source], offset_bytes: Source, bits: int) -> Source:
    """A dword that starts with the bits at this offset, which do not cross into another dword."""
    dword = get_element(b, array, b.with_number(g.LSHR, offset_bytes, 2), 1)[0]
    return dword if bits == 32 else b.binary(g.LSHR, dword, _shift(b, offset_bytes))


def set_bits(
    b: Builder, array: list[Source], offset_bytes: Source, value: Source, bits: int
) -> list[Source]:
    index = b.with_number(g.LSHR, offset_bytes, 2)
    if bits < 32:
        shift = _shift(b, offset_bytes)
        mask = b.binary(g.SHL, b.const(ones(bits)), shift)
        value = merge_bits(
            b, get_element(b, array, index, 1)[0], b.binary(g.SHL, value, shift), mask
        )
    return set_element(b, array, index, [value])


def merge_bits(b: Builder, old: Source, new: Source, mask: Source) -> Source:
    return b.binary(g.OR, b.binary(g.AND, old, b.invert(mask)), b.binary(g.AND, new, mask))


def _shift(b: Builder, offset_bytes: Source) -> Source:
    return b.with_number(g.SHL, b.with_number(g.AND, offset_bytes, 3), 3)


def count_choices(index: Source, count: int) -> int:
    """How many of `count` elements the index can name, by its known bits."""
    return len([position for position in range(count) if not position & index.zeros])


def get_by_selects(b: Builder, array: list[Source], index: Source, size: int) -> list[Source]:
    """One comparison for each bit of the index, and a tree of choices."""
    level = [array[start : start + size] for start in range(0, len(array), size)]
    bit = 1
    while len(level) > 1:
        is_odd = b.with_number(g.NE, b.with_number(g.AND, index, bit), 0)
        level = [
            _choose(b, is_odd, level[i + 1], level[i]) if i + 1 < len(level) else level[i]
            for i in range(0, len(level), 2)
        ]
        bit *= 2
    return level[0]


def set_by_selects(
    b: Builder, array: list[Source], index: Source, value: list[Source]
) -> list[Source]:
    size = len(value)
    changed: list[Source] = []
    for start in range(0, len(array), size):
        is_here = b.with_number(g.EQ, index, start // size)
        changed += _choose(b, is_here, value, array[start : start + size])
    return changed


def _choose(b: Builder, condition: Source, x: list[Source], y: list[Source]) -> list[Source]:
    return [b.select(condition, p, q) for p, q in zip(x, y, strict=True)]


def is_indexed(inst: Inst) -> bool:
    return inst.op is g.GET or inst.op is g.SET


def has_indexing(function: Function) -> bool:
    for block in function.blocks:
        for inst in block.insts:
            if is_indexed(inst):
                return True
    return False


def access_again(b: Builder, inst: Inst, srcs: list[Source]) -> list[Source]:
    """The results of a GET or a SET that has these sources in place of its own."""
    count = len(inst.results)
    if inst.op is g.GET:
        return get_element(b, srcs[1:], srcs[0], count)
    return set_element(b, srcs[1 : 1 + count], srcs[0], srcs[1 + count :])
