"""Compute an address from an earlier one in its block, if the two are a constant apart.

Unrolled loops and stencils bury that constant deep in the index, as in `((i | 2) - r) * 4 + p`.
Once it is the last step it costs nothing, and the accesses can be merged and told apart.

Requires: no forwarded values. It leaves dead code.
"""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.core import Block, Function, Inst, Temp
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.optimize.sums import Sum, has_free_address


def share_addresses(function: Function, target: Target) -> None:
    b = Builder(function, target)
    for block in function.blocks:
        moved = _find_neighbours([inst for inst in block.insts if has_free_address(inst)])
        if moved:
            _rewrite(b, block, moved)


def _find_neighbours(accesses: list[Inst]) -> dict[Inst, tuple[Source, int]]:
    """For each access that is to change, its new base and the bytes to add to that."""
    moved: dict[Inst, tuple[Source, int]] = {}
    firsts: dict[tuple[tuple[int, int, int], ...], tuple[Source, int]] = {}  # with its constant
    known: dict[Source, tuple[Source, int]] = {}
    for inst in accesses if len(accesses) > 1 else []:
        base, offset = split_constant(inst.srcs[0], 0)
        if not isinstance(base, Temp) or base.inst.op is g.INPUT:
            continue
        if base not in known:
            whole = Sum(base)
            first, constant = firsts.setdefault(whole.terms(), (base, whole.constant))
            known[base] = first, whole.constant - constant
        first, apart = known[base]
        if first is not base:
            moved[inst] = first, apart + offset
    return moved


def _rewrite(b: Builder, block: Block, moved: dict[Inst, tuple[Source, int]]) -> None:
    old = block.insts
    block.insts = []
    b.enter(block)
    for inst in old:
        if inst in moved:
            base, offset = moved[inst]
            b.line = inst.line
            inst.srcs = [b.with_number(g.ADD, base, offset), *inst.srcs[1:]]
        block.insts.append(inst)
    b.close(block)
