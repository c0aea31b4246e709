"""Regroup each address as the hardware wants it: base + 32-bit offset + constant.

A front end writes `base + 4 * sext(group * 4096 + lane * 256 + trip)`, which is 64-bit vector
arithmetic on every trip. Here the address is taken apart into a sum of terms. Those with a small
known range are added in 32 bits, and the rest to the base. Each sum starts with the terms that
change least, so that its partial sums can be hoisted, shared, and kept on the scalar unit.

Requires: `flow.normalize`, and `remove_dead_code` for `Temp.block`.
"""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Function, Temp
from wavesmith.ir.evaluate import maximum
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.optimize.counters import guess_divergence
from wavesmith.optimize.sums import SIGN, Sum, extend, has_free_address


def regroup_addresses(function: Function, target: Target) -> None:
    b = Builder(function, target)
    per_lane = guess_divergence(function)
    for block in function.blocks:
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            if has_free_address(inst):
                b.line = inst.line
                inst.srcs[0] = _build(b, Sum(inst.srcs[0]), per_lane)
            block.insts.append(inst)
        b.close(block)


def _build(b: Builder, address: Sum, per_lane: set[Source]) -> Source:
    ranks = sorted(
        [
            (_rank(term, per_lane), term.id, extension, term)
            for (term, extension), times in address.factors.items()
            if times
        ]
    )
    base: Source = b.const(0, address.width)
    offset: Source = b.const(0)
    room = SIGN - 1 if address.width == 64 else 0
    for rank, _, extension, term in ranks:
        factor = address.factors[term, extension]
        largest = maximum(term) * factor
        if rank and term.width == 32 and 0 < largest <= room:
            offset = b.binary(g.ADD, offset, b.with_number(g.MUL, term, factor))
            room -= largest
        else:
            wide = extend(b, term, extension) if extension else term
            base = b.binary(g.ADD, base, b.with_number(g.MUL, wide, factor))
    if address.width == 64:
        base = b.binary(g.ADD, base, b.pack(offset, b.const(0)))
    return b.with_number(g.ADD, base, address.constant)


def _rank(term: Temp, per_lane: set[Source]) -> int:
    return 2 * term.block.depth() + (term in per_lane)
