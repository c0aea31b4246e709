"""Matrix instructions: MFMA and SMFMAC (CDNA3 and CDNA4 §7), and WMMA and SWMMAC (RDNA3 §7.9,
RDNA4 §7.12). They ignore EXEC.

Single and double factors go through a chain of fused multiply-adds. For narrower ones the manuals
do not say how hardware rounds inside a sum; we add in double precision and round once.
"""

from __future__ import annotations

import re
from functools import cache

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import (
    Action,
    Operands,
    Reader,
    join_dwords,
    join_elements,
    source_named,
    split_elements,
)
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.op import MFMA
from wavesmith.ir.operands import V0, Source, Use
from wavesmith.semantics import bits, floats, packed
from wavesmith.semantics.algebra import Mode
from wavesmith.semantics.concrete import Concrete, as_bits, as_float, as_signed
from wavesmith.semantics.small_floats import OCP_FORMATS, SmallFloat, formats_of

_NAME = re.compile(
    r"v_(?:mfma(?:_scale)?|smfmac|wmma|swmmac)_(?P<result>[a-z]+\d+)_(?P<m>\d+)x\d+x(?P<k>\d+)_?"
    r"(?P<a>f8f6f4|[a-z]+\d+)(?:_1k|_(?P<b>\w+))?"
)
_NEAREST = Concrete(Mode())  # the mode's rounding and, for most, its flushing do not apply

_SUM_TYPES = {"i32": np.float64, "f32": np.float32, "bf16": np.float32, "f16": np.float16}
_SCALES = np.append(2.0 ** np.arange(-127, 128), np.nan)  # by their 8-bit code

# For each blgp, the lane from which a lane takes B (CDNA3 §7.1.5.2).
_LANE = np.arange(64)
_B_LANES = [_LANE, _LANE % 32, _LANE % 32 + 32, (_LANE + 16) % 64]
_B_LANES += [_LANE % 16 + first for first in (0, 16, 32, 48)]


@cache
def _values_of(kind: str, small: SmallFloat | None) -> Array:
    """What each bit pattern of a narrow type stands for, as a double."""
    size = _element_bits(kind)
    patterns = np.arange(1 << size, dtype=np.uint32)
    if small:
        values = as_float(small.decode(_NEAREST, patterns))
    elif kind == "bf16":
        values = as_float(packed.from_bfloat(_NEAREST, patterns))
    elif kind == "f16":
        values = as_float(patterns.astype(np.uint16))
    else:
        values = as_signed(bits.field(_NEAREST, patterns, 0, size, kind[0] == "i"))
    return values.astype(np.float64)


def _element_bits(kind: str) -> int:
    return int(kind.lstrip("bfipux"))


def _factor(
    source: Source, kind: str, flip: int, operands: Operands, lanes: Array | None = None
) -> Reader:
    """Reads [wave, element, lane], with the bits of `flip` inverted in each dword.

    Of a narrow type, only `lanes` are read if they are given.
    """
    read, size = operands.dwords(source), _element_bits(kind)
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


def _in_one_run(read: Reader, size: int) -> Reader:
    """CDNA4's factors of eight dwords give each lane two runs of k, half of K apart (§7.5.1).

    This moves the elements to where they would be with one run. `size` is M or N.
    """

    def rearranged(waves: Cohort) -> Array:
        factor = read(waves)
        runs = factor.reshape(waves.count, 2, -1, 64 // size, size).transpose(0, 1, 3, 2, 4)
        by_lane = runs.reshape(waves.count, 64 // size, -1, size)
        return by_lane.swapaxes(1, 2).reshape(factor.shape)

    return rearranged


def _scaled_factor(inst: Inst, index: int, size: int, operands: Operands) -> Reader:
    """A factor of an f8f6f4 MFMA. Each lane scales one run of 32 elements (CDNA4 §7.2)."""
    kind = list(OCP_FORMATS)[inst.mods.get(("cbsz", "blgp")[index], 0)]
    read = _factor(inst.srcs[index], kind, 0, operands)
    read = _in_one_run(read, size) if _element_bits(kind) == 8 else read
    scale = source_named(inst, f"scale_src{index}")
    if scale is None:
        return read
    low, high = (inst.mods.get(name, 0) >> index & 1 for name in ("op_sel", "op_sel_hi"))
    read_scale, start = operands.reader(scale), 8 * low + 16 * high
    return lambda waves: read(waves) * _SCALES[read_scale(waves) >> start & 0xFF][:, np.newaxis]


def _expand(a: Array, indices: Array, chosen: int) -> Array:
    """Each two elements of a sparse A go to the places in a group of four that they name."""
    waves, count, lanes = a.shape
    dense = np.zeros((waves, 2 * count, lanes))
    for element in range(count):
        place = element // 2 * 4 + (indices >> 2 * (chosen % (16 // count) * count + element) & 3)
        dense[np.arange(waves)[:, np.newaxis], place, _LANE[:lanes]] += a[:, element]
    return dense


def _accumulator(inst: Inst, width: int, operands: Operands) -> Reader:
    """Reads [element, wave, lane] as bits. A constant goes to every element."""
    source, count = source_named(inst, "srcTiedDef", "src2"), inst.defs[0].size * 32 // width
    if not isinstance(source, Use) or source.reg < V0:
        constant = operands.reader(source, width)
        return lambda waves: np.broadcast_to(constant(waves), (count, *waves.shape))
    read = operands.dwords(source)
    return read if width == 32 else lambda waves: join_dwords(read(waves)[::2], read(waves)[1::2])


def _multiply_add(a: Array, b: Array, c: Array, result: str) -> Array:
    """[..., i, k] by [..., k, j], in doubles, which hold any sum of integers exactly too.

    `c` may have its axes split. The sum is laid out in memory as `c` is, which saves copies.
    """
    product = a.astype(np.float64, copy=False) @ b.astype(np.float64, copy=False)
    total = np.empty_like(c, _SUM_TYPES[result])
    return np.add(product.reshape(c.shape), c, out=total, casting="same_kind")


def _fused_chain(a: Array, b: Array, c: Array) -> Array:
    for k in range(a.shape[-1]):
        c = _NEAREST.fma(a[..., k, np.newaxis], b[..., np.newaxis, k, :], c)
    return c


def _to_integers(total: Array, clamp: int) -> Array:
    return (np.clip(total, -(2**31), 2**31 - 1) if clamp else total).astype(np.int64).astype("u4")


class _Mfma:
    """Each of the blocks is a product of its own; the layouts are those of CDNA3 §7.1.4."""

    def __init__(self, inst: Inst, shape: re.Match[str], operands: Operands) -> None:
        self.kind, self.result, self.size = shape["a"], shape["result"], int(shape["m"])
        self.mods, self.algebra = inst.mods, operands.algebra
        self.width = 64 if self.result == "f64" else 32
        if self.kind == "f8f6f4":
            self.read_a, self.read_b = (
                _scaled_factor(inst, at, self.size, operands) for at in (0, 1)
            )
        else:
            self.read_a = _factor(inst.srcs[0], self.kind, 0, operands)
            self.read_b = _factor(inst.srcs[1], shape["b"] or self.kind, 0, operands)
            if inst.op.srcs[1].size == 8:
                self.read_b = _in_one_run(self.read_b, self.size)
        self.read_c = _accumulator(inst, self.width, operands)
        indices = source_named(inst, "idx")
        self.read_indices = operands.reader(indices) if indices else None
        self.rows = operands.rows(inst.defs[0])
        self.blocks = inst.defs[0].size * 32 // self.width * 64 // self.size**2
        height = 4 if self.width == 32 else 1  # consecutive rows that one lane holds
        blocks_across = -(-64 * height // self.size**2)
        rows_across = 64 // blocks_across // self.size
        # Registers are [block, row, row] and lanes [block, row, column], outer parts first.
        self.outer = (self.blocks // blocks_across, self.size // height // rows_across, height)
        self.inner = (blocks_across, rows_across, self.size)
        self.axes = (3, 0, 4, 1, 5, 2, 6)  # to [wave, block, row, column]
        if self.width == 64 and self.blocks > 1:
            # The manual's formula has block and row the other way round. This is the layout of
            # AMD's matrix instruction calculator.
            self.axes = (3, 0, 5, 1, 4, 2, 6)
        self.axes_back = np.argsort(self.axes).tolist()

    def __call__(self, waves: Cohort) -> None:
        a, b = self.read_a(waves), self.read_b(waves)
        if self.read_indices:
            chosen = 0 if self.mods.get("cbsz", 0) & 3 else self.mods.get("abid", 0)
            a = _expand(a, self.read_indices(waves), chosen)
        elif self.width == 32 and self.kind != "f8f6f4":
            span = 64 >> self.mods.get("cbsz", 0)
            a = a[..., (_LANE % span + span * self.mods.get("abid", 0)) % 64] if span < 64 else a
            b = b[..., _B_LANES[blgp]] if (blgp := self.mods.get("blgp")) else b
        stored = self.read_c(waves).reshape(*self.outer, waves.count, *self.inner)
        c = stored.transpose(self.axes)
        d = self._product(self._by_block(a).swapaxes(2, 3), self._by_block(b), c)
        items = d.reshape(c.shape).transpose(self.axes_back).reshape(-1, *waves.shape)
        if self.width == 64:
            items = np.stack((items, items >> 32), axis=1).reshape(-1, *waves.shape)
        waves.v[self.rows, waves.rows] = items

    def _by_block(self, factor: Array) -> Array:
        """From [wave, element, lane] to [wave, block, k, row or column], with k in some order."""
        count = len(factor)
        return factor.reshape(count, -1, self.blocks, self.size).swapaxes(1, 2)

    def _product(self, a: Array, b: Array, c: Array) -> Array:
        if self.result == "i32":
            return _to_integers(_multiply_add(a, b, c.view(np.int32), "i32"), 0)
        if self.kind not in ("f64", "f32"):
            return as_bits(_multiply_add(a, b, as_float(c), "f32"))
        c = c.reshape(-1, self.blocks, self.size, self.size)
        if self.kind == "f64":
            neg = self.mods.get("neg", 0)
            a, b, c = (as_bits(x) ^ (neg >> at & 1) << 63 for at, x in enumerate((a, b, c)))
            return _fused_chain(a, b, c)
        a, b = as_bits(a), as_bits(b)
        if self.algebra.mode.flushes_input[32]:
            a, b = floats.flush(_NEAREST, a), floats.flush(_NEAREST, b)
        return _fused_chain(a, b, c)


class _Wmma:
    """Each 16 lanes hold all of A and B, and compute their rows of D from their own copy."""

    def __init__(self, inst: Inst, shape: re.Match[str], operands: Operands) -> None:
        self.result, self.mods = shape["result"], inst.mods
        self.read_a, self.read_b = (
            self._factor(inst, at, kind or shape["a"], operands)
            for at, kind in enumerate((shape["a"], shape["b"]))
        )
        self.read_c = _accumulator(inst, 32, operands)
        self.rows = operands.rows(inst.defs[0])
        # A 16-bit result takes one half of each register, and a constant stands for both.
        self.start = 16 * (inst.mods.get("op_sel", 0) >> 2 & 1)
        self.c_start = self.start if isinstance(inst.srcs[2], Use) else 0

    def _factor(self, inst: Inst, index: int, kind: str, operands: Operands) -> Reader:
        low, high = (inst.mods.get(name, 0) >> index & 1 for name in ("neg", "neg_hi"))
        lanes = None if index else self._lanes_of_a(operands.target.wave_size)
        if kind.startswith("iu"):  # neg means signed
            return _factor(inst.srcs[index], "ui"[low] + kind[2:], 0, operands, lanes)
        return _factor(inst.srcs[index], kind, low << 15 | high << 31, operands, lanes)

    def _lanes_of_a(self, wave_size: int) -> Array | None:
        """Those that hold, in each copy, the rows that are computed from it."""
        copies = wave_size // 16
        return np.concatenate([16 * copy + np.arange(copy, 16, copies) for copy in range(copies)])

    def __call__(self, waves: Cohort) -> None:
        copies = waves.shape[1] // 16
        a = self.read_a(waves).reshape(waves.count, 16, copies, -1).transpose(0, 2, 3, 1)
        b = self.read_b(waves).reshape(waves.count, 16, copies, 16).swapaxes(1, 2)
        c = self._decode(self.read_c(waves)).reshape(-1, waves.count, copies, 16)
        d = _multiply_add(a, b, c.transpose(1, 2, 0, 3), self.result).transpose(2, 0, 1, 3)
        d = self._encode(d).reshape(-1, *waves.shape)
        if d.itemsize == 2:
            kept = waves.v[self.rows, waves.rows] & 0xFFFF0000 >> self.start
            d = kept | d.astype(np.uint32) << self.start
        waves.v[self.rows, waves.rows] = d

    def _decode(self, c: Array) -> Array:
        if self.result == "i32":
            return c.view(np.int32)
        if self.result != "f32":
            c = (c >> self.c_start).astype(np.uint16)
        c = as_float(packed.from_bfloat(_NEAREST, c) if self.result == "bf16" else c)
        c = np.abs(c) if self.mods.get("neg_hi", 0) & 4 else c
        return -c if self.mods.get("neg", 0) & 4 else c

    def _encode(self, d: Array) -> Array:
        if self.result == "i32":
            return _to_integers(d, self.mods.get("clamp", 0))
        return packed.to_bfloat(_NEAREST, as_bits(d)) if self.result == "bf16" else as_bits(d)


class _SharedWmma(_Wmma):
    """On RDNA4 the lanes share one copy of A and B, and 16-bit results lie two to a register."""

    def __init__(self, inst: Inst, shape: re.Match[str], operands: Operands) -> None:
        super().__init__(inst, shape, operands)
        is_sparse = inst.op.base.startswith("v_swmmac")
        self.read_indices = operands.reader(source_named(inst, "src2")) if is_sparse else None
        self.depth = int(shape["k"])
        self.is_packed = self.result in ("f16", "bf16")
        self.is_constant = not isinstance(inst.srcs[2], Use)
        if is_sparse and inst.op.srcs[1].size != 2 * inst.op.srcs[0].size:
            raise Unsupported("is not emulated in waves of this size")
        # The rows of D are dealt to the groups of 16 lanes in this order, which is its own inverse.
        self.order = [0, 1] if operands.target.wave_size == 32 else [0, 2, 1, 3]

    def __call__(self, waves: Cohort) -> None:
        a, b, c = self.read_a(waves), self.read_b(waves), self.read_c(waves)
        if self.read_indices:
            a = _expand(a, self.read_indices(waves), self.mods.get("index_key", 0))
        if self.is_packed:
            c = np.repeat(c, 2, axis=0) if self.is_constant else split_elements(c, 16)
        c = self._decode(c).reshape(-1, waves.count, len(self.order), 16)[:, :, self.order]
        d = _multiply_add(
            self._by_k(a).swapaxes(1, 2), self._by_k(b), c.transpose(1, 2, 0, 3), self.result
        )
        d = self._encode(d).reshape(waves.count, len(self.order), -1, 16)[:, self.order]
        d = d.transpose(2, 0, 1, 3).reshape(-1, *waves.shape)
        waves.v[self.rows, waves.rows] = (
            join_elements(d.astype(np.uint32), 16) if self.is_packed else d
        )

    def _lanes_of_a(self, wave_size: int) -> Array | None:
        return None

    def _by_k(self, factor: Array) -> Array:
        """[wave, k, row or column], with k in some order. Lanes past K take no part."""
        by_group = factor.reshape(len(factor), factor.shape[1], -1, 16).swapaxes(1, 2)
        return by_group.reshape(len(factor), -1, 16)[:, : self.depth]


def translate(inst: Inst, operands: Operands) -> Action:
    shape = _NAME.fullmatch(inst.op.base)
    if shape is None:
        raise Unsupported("is not emulated")
    if inst.op.flags & MFMA:
        return _Mfma(inst, shape, operands)
    return (_SharedWmma if operands.target.has("rdna4") else _Wmma)(inst, shape, operands)
