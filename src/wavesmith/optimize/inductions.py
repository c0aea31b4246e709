"""Let a loop's offsets that advance alike share one counter.

A tile's rows each have an offset for each lane, and each trip adds the same step to all of them.
As `start + counter` they cost nothing to advance, since the sum joins the shift that scales it. The
starts do not change, so where registers are short they need never be stored.

Requires: `flow.normalize`, `Temp.block` and use counts. It leaves dead code.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Function, Inst, Loop, Temp, define
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.optimize.counters import guess_divergence, loops_of

_FEWEST: Final = 2  # offsets that repay a counter


class _Offset:
    """`shift` is all that reads the phi or its next value, besides each other."""

    def __init__(self, phi: Inst, stepped: Temp, shift: Inst) -> None:
        self.phi = phi
        self.stepped = stepped
        self.shift = shift


def share_counters(function: Function, target: Target) -> bool:
    """Says whether any loop changed."""
    families: list[tuple[Loop, list[_Offset]]] = []
    for loop in loops_of(function):
        if len(loop.header.phis) > _FEWEST:
            families += [(loop, each) for each in _find_families(loop) if len(each) >= _FEWEST]
    per_lane = guess_divergence(function) if families else set()
    changed = False
    for loop, family in families:
        offsets = [offset for offset in family if offset.phi.srcs[0] in per_lane]
        if len(offsets) >= _FEWEST and family[0].stepped.inst.srcs[1] not in per_lane:
            _rewrite(Builder(function, target), loop, offsets)
            changed = True
    return changed


def _find_families(loop: Loop) -> list[list[_Offset]]:
    """Of the offsets that the header scales, by their steps."""
    header = loop.header
    shifts = {i.srcs[0]: i for i in header.insts if i.op is g.SHL and isinstance(i.srcs[1], Imm)}
    families: dict[Source | int, list[_Offset]] = {}
    for phi in header.phis:
        value, stepped = phi.results[0], phi.srcs[1]
        if not isinstance(stepped, Temp) or stepped.inst.op is not g.ADD:
            continue
        before, step = stepped.inst.srcs
        shift = shifts.get(value) or shifts.get(stepped)
        if before is not value or shift is None or value.uses + stepped.uses != 3:
            continue
        if not (isinstance(step, Temp) and loop.holds(step.block)):
            key = step.bits if isinstance(step, Imm) else step
            families.setdefault(key, []).append(_Offset(phi, stepped, shift))
    return list(families.values())


def _rewrite(b: Builder, loop: Loop, offsets: list[_Offset]) -> None:
    header = loop.header
    old = header.insts
    header.insts = []
    b.enter(header)
    b.line = offsets[0].stepped.inst.line
    counter = b.function.new_temp(32)
    counter.block = header
    header.phis.append(define(g.PHI, counter, [b.const(0)], b.line))
    stepped = b.value(g.ADD, [counter, b.adopt(offsets[0].stepped.inst.srcs[1])], 32)
    counter.inst.srcs.append(stepped)
    by_shift = {offset.shift: offset for offset in offsets}
    for inst in old:
        offset = by_shift.get(inst)
        if offset is not None:
            b.line = inst.line
            count = stepped if inst.srcs[0] is offset.stepped else counter
            inst.srcs = [b.value(g.ADD, [offset.phi.srcs[0], count], 32), inst.srcs[1]]
        header.insts.append(inst)
