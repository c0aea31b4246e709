"""What all matrix instructions share: reading their elements, and summing the products.

The manuals do not say how hardware rounds inside a sum of factors narrower than a single. We add in
double precision and round once.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import (
    Operands,
    Reader,
    join_dwords,
    source_named,
    split_elements,
)
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import V0, Source, Use
from wavesmith.semantics import bits, packed
from wavesmith.semantics.algebra import Mode
from wavesmith.semantics.concrete import Concrete, as_float, as_signed
from wavesmith.semantics.small_floats import SmallFloat, formats_of

NEAREST = Concrete(Mode())  # the mode's rounding and, for most, its flushing do not apply

_SUM_TYPES = {"i32": np.float64, "f32": np.float32, "bf16": np.float32, "f16": np.float16}


@cache
def _values_of(kind: str, small: SmallFloat | None) -> Array:
    """What each bit pattern of a narrow type stands for, as a double."""
    size = element_bits(kind)
    patterns = np.arange(1 << size, dtype=np.uint32)
    if small:
        values = as_float(small.decode(NEAREST, patterns))
    elif kind == "bf16":
        values = as_float(packed.from_bfloat(NEAREST, patterns))
    elif kind == "f16":
        values = as_float(patterns.astype(np.uint16))
    else:
        values = as_signed(bits.field(NEAREST, patterns, 0, size, kind[0] == "i"))
    return values.astype(np.float64)


def element_bits(kind: str) -> int:
    return int(kind.lstrip("bfipux"))


def read_factor(
    source: Source, kind: str, flip: int, operands: Operands, lanes: Array | None = None
) -> Reader:
    """Reads [wave, element, lane], with the bits of `flip` inverted in each dword.

    Of a narrow type, only `lanes` are read if they are given.
    """
    read, size = operands.dwords(source), element_bits(kind)
    if size == 64:
        return lambda waves: as_float(join_dwords(*read(waves)))[:, np.newaxis]
    if size == 32:
        kept = 0xFFFFE000 if kind == "xf32" else 0xFFFFFFFF
        return lambda waves: as_float(read(waves) & kept).swapaxes(0, 1)
    values = _values_of(kind, formats_of(operands.target).get(kind))

    def read_narrow(waves: Cohort) -> Array:
        dwords = read(waves) if lanes is None else read(waves).take(lanes, axis=2, mode="wrap")
        dwords = dwords ^ flip if flip else dwords
        if size % 8:
            return values.take(split_elements(dwords, size).swapaxes(0, 1))
        codes = dwords.view(f"u{size // 8}").reshape(*dwords.shape, -1).transpose(1, 0, 3, 2)
        return values.take(codes, mode="wrap").reshape(waves.count, -1, dwords.shape[2])

    return read_narrow


def expand_sparse(a: Array, indices: Array, chosen: int) -> Array:
    """Each two elements of a sparse A go to the places in a group of four that they name."""
    waves, count, lanes = a.shape
    dense = np.zeros((waves, 2 * count, lanes))
    for element in range(count):
        place = element // 2 * 4 + (indices >> 2 * (chosen % (16 // count) * count + element) & 3)
        dense[np.arange(waves)[:, np.newaxis], place, np.arange(lanes)] += a[:, element]
    return dense


def read_accumulator(inst: Inst, width: int, operands: Operands) -> Reader:
    """Reads [element, wave, lane] as bits. A constant goes to every element."""
    source, count = source_named(inst, "srcTiedDef", "src2"), inst.defs[0].size * 32 // width
    if not isinstance(source, Use) or source.reg < V0:
        constant = operands.reader(source, width)
        return lambda waves: np.broadcast_to(constant(waves), (count, *waves.shape))
    read = operands.dwords(source)
    return read if width == 32 else lambda waves: join_dwords(read(waves)[::2], read(waves)[1::2])


def multiply_add(a: Array, b: Array, c: Array, result: str) -> Array:
    """[..., i, k] by [..., k, j], in doubles, which hold any sum of integers exactly too.

    `c` may have its axes split. The sum is laid out in memory as `c` is, which saves copies.
    """
    product = a.astype(np.float64, copy=False) @ b.astype(np.float64, copy=False)
    total = np.empty_like(c, _SUM_TYPES[result])
    return np.add(product.reshape(c.shape), c, out=total, casting="same_kind")


def to_integers(total: Array, clamp: int) -> Array:
    return (np.clip(total, -(2**31), 2**31 - 1) if clamp else total).astype(np.int64).astype("u4")
