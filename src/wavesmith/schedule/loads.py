"""Which loads are slow enough to move between blocks, and what they may pass.

Requires: `memory.prepare`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.alias import is_load, is_ordered, may_overlap
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.op import BRANCH, EFFECTS, LOADS, STORES
from wavesmith.ir.operands import Source
from wavesmith.memory.prepare import NEARBY_SCOPES

IMPURE: Final = LOADS | STORES | EFFECTS | BRANCH
_SPACES: Final = (g.GLOBAL_SPACE, g.CONSTANT_SPACE, g.BUFFER_SPACE)


def is_slow_load(inst: Inst) -> bool:
    access = inst.access
    if access is None or inst.flags & g.SCALAR_LOAD:
        return False
    return access.space in _SPACES and is_load(inst)


def awaited_load(value: Source) -> Inst | None:
    """The slow load that gives this value, if there is one, directly or through a phi."""
    if not isinstance(value, Temp):
        return None
    if value.inst.op is not g.PHI:
        return value.inst if is_slow_load(value.inst) else None
    for src in value.inst.srcs:
        if isinstance(src, Temp) and is_slow_load(src.inst):
            return src.inst
    return None


def commutes(inst: Inst, others: list[Inst]) -> bool:
    """Whether a plain load may rise above these impure ones, or a plain store sink below."""
    access = inst.access
    assert access is not None
    is_untouched = is_load(inst) and (access.invariant or access.unwritten)
    for other in others:
        if is_untouched and _only_joins_the_workgroup(other):
            continue
        theirs = other.access
        if theirs is None or is_ordered(theirs) or other.op.flags & EFFECTS:
            return False
        writes = (inst.op.flags | other.op.flags) & STORES != 0
        if writes and not is_untouched and not theirs.invariant and may_overlap(access, theirs):
            return False
    return True


def _only_joins_the_workgroup(inst: Inst) -> bool:
    access = inst.access
    if inst.op is g.FENCE and access is not None:
        return access.scope.startswith(NEARBY_SCOPES)
    return inst.op is g.WAVE_BARRIER or inst.op.name.startswith("s_barrier")
