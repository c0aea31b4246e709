"""Do two float sums or products in one packed instruction, on targets that have them.

Values that are stored side by side are paired, and so in turn are their operands, as long as the
two are made in the same way. A pair is packed if its operands can lie side by side without copies.
The packed instruction goes after the later of the two and serves all later uses; the old ones are
left for `remove_dead_code`.

Requires: `remove_dead_code`, and blocks in an order where dominators come first.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.combine.rebuild import is_arithmetic
from wavesmith.ir import generic as g
from wavesmith.ir.core import Function, Inst, Temp
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.optimize.cloning import replaced

_PACKED: Final = {g.FADD: g.PK_FADD, g.FMUL: g.PK_FMUL, g.FMA: g.PK_FMA}

Pairs = dict[Temp, Temp]  # the high value, by the low one


def pack_pairs(function: Function, target: Target) -> None:
    pairs = _find_pairs(function) if target.has("packed_fp32") else {}
    chosen = _choose(pairs)
    if chosen:
        _rewrite(Builder(function, target), chosen)


def _find_pairs(function: Function) -> Pairs:
    work: list[tuple[Source, Source]] = []
    for block in function.blocks:
        for inst in block.insts:
            if inst.op is g.STORE and inst.access is not None:
                data = inst.srcs[len(inst.srcs) - inst.access.size_bytes // 4 :]
                work += zip(data[::2], data[1::2], strict=False)
    pairs: Pairs = {}
    taken: set[Temp] = set()
    while work:
        low, high = work.pop()
        if isinstance(low, Temp) and isinstance(high, Temp) and _are_alike(low, high):
            if low not in taken and high not in taken:
                taken.update((low, high))
                pairs[low] = high
                _match_operands(low.inst, high.inst)
                work += zip(low.inst.srcs, high.inst.srcs, strict=True)
    return pairs


def _are_alike(low: Temp, high: Temp) -> bool:
    op = low.inst.op
    if low is high or op is not high.inst.op or low.block is not high.block:
        return False
    return low.width == high.width == 32 and (op is g.PHI or is_arithmetic(low.inst))


def _match_operands(low: Inst, high: Inst) -> None:
    """Turn the second round if that puts a shared operand in the same place."""
    if low.op in _PACKED and (low.srcs[0] is high.srcs[1] or low.srcs[1] is high.srcs[0]):
        high.srcs = [high.srcs[1], high.srcs[0], *high.srcs[2:]]


def _choose(pairs: Pairs) -> Pairs:
    """A sum and the product that would fuse with it are packed together or not at all."""
    chosen: Pairs = {}
    fused: dict[Temp, list[Temp]] = {}
    refused: list[Temp] = []
    for low, high in pairs.items():
        if low.inst.op not in _PACKED:
            continue
        chosen[low] = high
        for x, y in zip(low.inst.srcs, high.inst.srcs, strict=True):
            if not _lie_together(x, y, pairs):
                refused.append(low)
            elif low.inst.op is g.FADD and isinstance(x, Temp) and x.inst.op is g.FMUL:
                fused.setdefault(low, []).append(x)
                fused.setdefault(x, []).append(low)
    while refused:
        low = refused.pop()
        if chosen.pop(low, None) is not None:
            refused += fused.get(low, [])
    return chosen


def _lie_together(low: Source, high: Source, pairs: Pairs) -> bool:
    if low is high or (isinstance(low, Imm) and isinstance(high, Imm) and low.bits == high.bits):
        return True
    if not isinstance(low, Temp) or not isinstance(high, Temp):
        return False
    if low.inst is high.inst:
        index = low.inst.results.index(low)
        return low.inst.results.index(high) == index ^ 1
    return pairs.get(low) is high


def _rewrite(b: Builder, chosen: Pairs) -> None:
    lows = {high: low for low, high in chosen.items()}
    halves: dict[Source, Source] = {}
    waiting: set[Temp] = set()  # the low values of pairs of which one is made
    for block in b.function.blocks:
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            inst.srcs = [replaced(b, src, halves) for src in inst.srcs]
            block.insts.append(inst)
            low = lows.get(inst.results[0], inst.results[0]) if inst.results else None
            if low is not None and low in waiting:
                _pack(b, low, chosen[low], halves)
            elif low is not None and low in chosen:
                waiting.add(low)
        b.close(block)
    for block in b.function.blocks:
        for phi in block.phis:
            phi.srcs = [replaced(b, src, halves) for src in phi.srcs]


def _pack(b: Builder, low: Temp, high: Temp, halves: dict[Source, Source]) -> None:
    b.line = low.inst.line
    srcs = [
        b.pack(replaced(b, x, halves), replaced(b, y, halves))
        for x, y in zip(low.inst.srcs, high.inst.srcs, strict=True)
    ]
    packed = b.make(_PACKED[low.inst.op], srcs, low.inst.flags & high.inst.flags)
    halves[low], halves[high] = b.lo(packed), b.hi(packed)
