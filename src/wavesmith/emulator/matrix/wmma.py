"""WMMA and SWMMAC (RDNA3 §7.9, RDNA4 §7.12)."""

from __future__ import annotations

import re

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.matrix.elements import (
    NEAREST,
    expand_sparse,
    multiply_add,
    read_accumulator,
    read_factor,
    to_integers,
)
from wavesmith.emulator.operands import (
    Operands,
    Reader,
    join_elements,
    source_named,
    split_elements,
)
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Use
from wavesmith.semantics import packed
from wavesmith.semantics.concrete import as_bits, as_float


class Wmma:
    """Each 16 lanes hold all of A and B, and compute their rows of D from their own copy."""

    def __init__(self, inst: Inst, shape: re.Match[str], operands: Operands) -> None:
        self.result, self.mods = shape["result"], inst.mods
        self.read_a, self.read_b = (
            self._factor(inst, at, kind or shape["a"], operands)
            for at, kind in enumerate((shape["a"], shape["b"]))
        )
        self.read_c = read_accumulator(inst, 32, operands)
        self.rows = operands.rows(inst.defs[0])
        # A 16-bit result takes one half of each register, and a constant stands for both.
        self.start = 16 * (inst.mods.get("op_sel", 0) >> 2 & 1)
        self.c_start = self.start if isinstance(inst.srcs[2], Use) else 0

    def _factor(self, inst: Inst, index: int, kind: str, operands: Operands) -> Reader:
        low, high = (inst.mods.get(name, 0) >> index & 1 for name in ("neg", "neg_hi"))
        lanes = None if index else self._lanes_of_a(operands.target.wave_size)
        if kind.startswith("iu"):  # neg means signed
            return read_factor(inst.srcs[index], "ui"[low] + kind[2:], 0, operands, lanes)
        return read_factor(inst.srcs[index], kind, low << 15 | high << 31, operands, lanes)

    def _lanes_of_a(self, wave_size: int) -> Array | None:
        """Those that hold, in each copy, the rows that are computed from it."""
        copies = wave_size // 16
        return np.concatenate([16 * copy + np.arange(copy, 16, copies) for copy in range(copies)])

    def __call__(self, waves: Cohort) -> None:
        copies = waves.shape[1] // 16
        a = self.read_a(waves).reshape(waves.count, 16, copies, -1).transpose(0, 2, 3, 1)
        b = self.read_b(waves).reshape(waves.count, 16, copies, 16).swapaxes(1, 2)
        c = self._decode(self.read_c(waves)).reshape(-1, waves.count, copies, 16)
        d = multiply_add(a, b, c.transpose(1, 2, 0, 3), self.result).transpose(2, 0, 1, 3)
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
        c = as_float(packed.from_bfloat(NEAREST, c) if self.result == "bf16" else c)
        c = np.abs(c) if self.mods.get("neg_hi", 0) & 4 else c
        return -c if self.mods.get("neg", 0) & 4 else c

    def _encode(self, d: Array) -> Array:
        if self.result == "i32":
            return to_integers(d, self.mods.get("clamp", 0))
        return packed.to_bfloat(NEAREST, as_bits(d)) if self.result == "bf16" else as_bits(d)


class SharedWmma(Wmma):
    """On RDNA4 the lanes share one copy of A and B, and 16-bit results lie two to a register."""

    def __init__(self, inst: Inst, shape: re.Match[str], operands: Operands) -> None:
        super().__init__(inst, shape, operands)
        is_sparse = inst.op.base.startswith("v_swmmac")
        self.read_indices = operands.reader(source_named(inst, "src2")) if is_sparse else None
        self.depth = int(shape["k"])
        self.is_packed = self.result in ("f16", "bf16")
        self.is_constant = not isinstance(inst.srcs[2], Use)
        # A sparse A of half a register in wave64 lies as in wave32, and B is brought to that form.
        self.folds_b = is_sparse and inst.op.srcs[1].size == inst.op.srcs[0].size
        # The rows of D are dealt to the groups of 16 lanes in this order, which is its own inverse.
        self.order = [0, 1] if operands.target.wave_size == 32 else [0, 2, 1, 3]

    def __call__(self, waves: Cohort) -> None:
        a, b, c = self.read_a(waves), self.read_b(waves), self.read_c(waves)
        if self.read_indices:
            a = expand_sparse(a, self.read_indices(waves), self.mods.get("index_key", 0))
        if self.folds_b:
            b = np.concatenate((b[..., :32], b[..., 32:]), axis=1)
        if self.is_packed:
            c = np.repeat(c, 2, axis=0) if self.is_constant else split_elements(c, 16)
        c = self._decode(c).reshape(-1, waves.count, len(self.order), 16)[:, :, self.order]
        d = multiply_add(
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
