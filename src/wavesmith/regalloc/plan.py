"""Choose a register for each group, and for each value that crosses blocks, ahead of time.

The widest go first, each to the lowest place that is free wherever it is live. The plan only
advises `assign`, which fits the short-lived values in between and repairs what did not work out.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import SCALAR, Function
from wavesmith.ir.operands import VCC
from wavesmith.regalloc.files import pinned_register
from wavesmith.regalloc.groups import Group, Groups
from wavesmith.regalloc.ranges import STEP, absorb, overlap

_VCC_SPAN: Final = 24 * STEP  # a longer-lived mask would keep too many others out
_POSITION_BITS: Final = 32


def plan_registers(
    function: Function, groups: Groups, bank: int, limit: int, size: int
) -> list[list[int]]:
    """Sets `Group.base`. Gives the planned segments of each of the file's `size` registers."""
    planned: list[list[int]] = [[] for _ in range(size)]
    for value in groups.ranges.crossing:
        groups.own(value)
    _honour_preferences(function, groups, bank, planned)
    waiting = [group for group in groups.all if group.members and group.base < 0]
    keys = [_start(group) - (len(group.places) << _POSITION_BITS) for group in waiting]
    for index in sorted(range(len(waiting)), key=keys.__getitem__):
        group = waiting[index]
        for base in range(0, limit - len(group.places) + 1, group.align):
            if _try_base(group, base, planned):
                break
    return planned


def _start(group: Group) -> int:
    return min([segments[0] for segments in group.places if segments])


def _try_base(group: Group, base: int, planned: list[list[int]]) -> bool:
    for offset, segments in enumerate(group.places):
        if overlap(planned[base + offset], segments):
            return False
    for offset, segments in enumerate(group.places):
        absorb(planned[base + offset], segments)
    group.base = base
    return True


def _honour_preferences(
    function: Function, groups: Groups, bank: int, planned: list[list[int]]
) -> None:
    """Pinned results, and VCC for short-lived masks: with it, instructions have short encodings."""
    for block in function.blocks:
        for inst in block.insts:
            slots = inst.op.defs
            for index, result in enumerate(inst.results):
                if result.bank != bank or index >= len(slots):
                    continue
                first = result.parts[0]
                wanted = pinned_register(inst, index, True, bank)
                if wanted < 0 and bank == SCALAR and slots[index].type == "mask":
                    segments = groups.own(first).places[0]
                    if segments and segments[-1] - segments[0] <= _VCC_SPAN:
                        wanted = VCC
                if wanted >= 0:
                    group = groups.own(first)
                    base = wanted - groups.offset_of[first.id]
                    is_exact = wanted != VCC or len(group.places) == len(result.parts)
                    fits = 0 <= base <= len(planned) - len(group.places) and base % group.align == 0
                    if group.base < 0 and is_exact and fits:
                        _try_base(group, base, planned)
