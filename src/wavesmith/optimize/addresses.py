"""Regroup each address as the hardware wants it: base + 32-bit offset + constant.

A front end writes `base + 4 * sext(group * 4096 + lane * 256 + trip)`, which is 64-bit vector
arithmetic on every trip. Here the address is taken apart into a sum of terms, looking through an
extension wherever the arithmetic under it cannot wrap. Terms with a small known range are added in
32 bits, and the rest to the base. Each sum starts with the terms that change least, so that its
partial sums can be hoisted, shared between accesses, and kept on the scalar unit.

Requires: `flow.normalize`, and `remove_dead_code` for `Temp.block`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Function, Inst, Temp
from wavesmith.ir.evaluate import DWORD, maximum
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target

_SPACES: Final = (g.GLOBAL_SPACE, g.CONSTANT_SPACE, g.LDS_SPACE)  # whose sums may wrap on the way
_MAX_STEPS: Final = 48  # for one address
_SIGN: Final = 1 << 31


def regroup_addresses(function: Function, target: Target) -> None:
    b = Builder(function, target)
    per_lane = _guess_divergence(function)
    for block in function.blocks:
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            access = inst.access
            if access is not None and access.space in _SPACES and inst.op in (g.LOAD, g.STORE):
                b.line = inst.line
                address = _Sum(inst.srcs[0].width)
                address.add(inst.srcs[0], 1)
                inst.srcs[0] = address.build(b, per_lane)
            block.insts.append(inst)
        b.close(block)


def _guess_divergence(function: Function) -> set[Source]:
    """The values made from a lane's id. It only orders terms, so it need not be right."""
    per_lane: set[Source] = set()
    for block in function.blocks:
        for inst in block.phis + block.insts:
            if inst.flags & g.PER_LANE or any(src in per_lane for src in inst.srcs):
                per_lane.update(inst.results)
    return per_lane


class _Sum:
    """`constant` plus each term times its factor. A narrower term is extended by its sign."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.constant = 0
        self.factors: dict[Temp, int] = {}
        self.steps = 0

    def add(self, value: Source, factor: int) -> None:
        if isinstance(value, Imm):
            self.constant += factor * value.signed()
            return
        assert isinstance(value, Temp)
        self.steps += 1
        if self.steps > _MAX_STEPS or not self._add_parts(value.inst, factor):
            self.factors[value] = self.factors.get(value, 0) + factor

    def _add_parts(self, inst: Inst, factor: int) -> bool:
        op = inst.op
        if op is g.PACK and _is_extension(inst):
            self.add(inst.srcs[0], factor)
            return True
        if op not in (g.ADD, g.OR, g.SHL, g.MUL, g.SMULW, g.UMULW):
            return False
        x, y = inst.srcs
        may_wrap = inst.results[0].width == self.width or inst.flags & g.NSW != 0
        if op is g.ADD or op is g.OR:
            is_sum = op is g.ADD or not maximum(x) & maximum(y)
            if not is_sum or not (may_wrap or maximum(x) + maximum(y) < _SIGN):
                return False
            self.add(x, factor)
            self.add(y, factor)
            return True
        if not isinstance(y, Imm) or (op is g.UMULW and (maximum(x) | y.bits) & _SIGN):
            return False
        times = 1 << y.bits % x.width if op is g.SHL else y.signed()
        if not (may_wrap or 0 <= maximum(x) * times < _SIGN):
            return False
        self.add(x, factor * times)
        return True

    def build(self, b: Builder, per_lane: set[Source]) -> Source:
        ranks = sorted(
            [
                (_rank(term, per_lane), term.id, term)
                for term, times in self.factors.items()
                if times
            ]
        )
        base: Source = b.const(0, self.width)
        offset: Source = b.const(0)
        room = _SIGN - 1 if self.width == 64 else 0
        for rank, _, term in ranks:
            factor = self.factors[term]
            largest = maximum(term) * factor
            if rank and term.width == 32 and 0 < largest <= room:
                offset = b.binary(g.ADD, offset, b.with_number(g.MUL, term, factor))
                room -= largest
            else:
                wide = term if term.width == self.width else _extend(b, term)
                base = b.binary(g.ADD, base, b.with_number(g.MUL, wide, factor))
        if self.width == 64:
            base = b.binary(g.ADD, base, b.pack(offset, b.const(0)))
        return b.with_number(g.ADD, base, self.constant)


def _rank(term: Temp, per_lane: set[Source]) -> int:
    return 2 * term.block.depth() + (term in per_lane)


def _extend(b: Builder, value: Source) -> Source:
    return b.pack(value, b.with_number(g.ASHR, value, 31))


def _is_extension(pack: Inst) -> bool:
    """Whether the high dword repeats the sign of the low one."""
    low, high = pack.srcs
    if high.zeros == DWORD:
        return low.zeros & _SIGN != 0
    if not isinstance(high, Temp) or high.inst.op is not g.ASHR:
        return False
    value, amount = high.inst.srcs
    return value is low and isinstance(amount, Imm) and amount.bits == 31
