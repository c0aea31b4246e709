"""Recognise a value plus a constant."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.evaluate import maximum
from wavesmith.ir.operands import Imm, Source


def split_constant(value: Source, no_wrap: int) -> tuple[Source, int]:
    """A value and a signed number that add up to `value`; the number is 0 if there is none.

    `no_wrap` is NUW or NSW if the sum must not wrap in that sense, or else 0.
    """
    if not isinstance(value, Temp):
        return value, 0
    inst = value.inst
    if inst.op is not g.ADD and inst.op is not g.OR:
        return value, 0
    rest, constant = inst.srcs
    if not isinstance(constant, Imm):
        return value, 0
    if inst.op is g.OR:
        holds = inst.flags & g.DISJOINT != 0 or constant.bits & ~rest.zeros == 0
    else:
        is_small = not maximum(rest) + constant.bits >> value.width - 1
        holds = inst.flags & no_wrap == no_wrap or is_small
    return (rest, constant.signed()) if holds else (value, 0)
