"""MFMA and SMFMAC (CDNA3 and CDNA4 §7).

Single and double factors go through a chain of fused multiply-adds.
"""

from __future__ import annotations

import re

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.matrix.elements import (
    NEAREST,
    element_bits,
    expand_sparse,
    multiply_add,
    read_accumulator,
    read_factor,
    to_integers,
)
from wavesmith.emulator.operands import (
    Operands,
    Reader,
    source_named,
)
from wavesmith.ir.core import Inst
from wavesmith.semantics import floats
from wavesmith.semantics.concrete import as_bits, as_float
from wavesmith.semantics.small_floats import OCP_FORMATS

_SCALES = np.append(2.0 ** np.arange(-127, 128), np.nan)  # by their 8-bit code

# For each blgp, the lane from which a lane takes B (CDNA3 §7.1.5.2).
_LANE = np.arange(64)
_B_LANES = [_LANE, _LANE % 32, _LANE % 32 + 32, (_LANE + 16) % 64]
_B_LANES += [_LANE % 16 + first for first in (0, 16, 32, 48)]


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
    read = read_factor(inst.srcs[index], kind, 0, operands)
    read = _in_one_run(read, size) if element_bits(kind) == 8 else read
    scale = source_named(inst, f"scale_src{index}")
    if scale is None:
        return read
    low, high = (inst.mods.get(name, 0) >> index & 1 for name in ("op_sel", "op_sel_hi"))
    read_scale, start = operands.reader(scale), 8 * low + 16 * high
    return lambda waves: read(waves) * _SCALES[read_scale(waves) >> start & 0xFF][:, np.newaxis]


def _fused_chain(a: Array, b: Array, c: Array) -> Array:
    for k in range(a.shape[-1]):
        c = NEAREST.fma(a[..., k, np.newaxis], b[..., np.newaxis, k, :], c)
    return c


class Mfma:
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
            self.read_a = read_factor(inst.srcs[0], self.kind, 0, operands)
            self.read_b = read_factor(inst.srcs[1], shape["b"] or self.kind, 0, operands)
            if inst.op.srcs[1].size == 8:
                self.read_b = _in_one_run(self.read_b, self.size)
        self.read_c = read_accumulator(inst, self.width, operands)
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
            a = expand_sparse(a, self.read_indices(waves), chosen)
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
            return to_integers(multiply_add(a, b, c.view(np.int32), "i32"), 0)
        if self.kind not in ("f64", "f32"):
            return as_bits(multiply_add(a, b, as_float(c), "f32"))
        c = c.reshape(-1, self.blocks, self.size, self.size)
        if self.kind == "f64":
            neg = self.mods.get("neg", 0)
            a, b, c = (as_bits(x) ^ (neg >> at & 1) << 63 for at, x in enumerate((a, b, c)))
            return _fused_chain(a, b, c)
        a, b = as_bits(a), as_bits(b)
        if self.algebra.mode.flushes_input[32]:
            a, b = floats.flush(NEAREST, a), floats.flush(NEAREST, b)
        return _fused_chain(a, b, c)
