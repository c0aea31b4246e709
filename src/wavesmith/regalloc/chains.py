"""Keep what a loop accumulates in one place from its phi to its next value.

Between the last read of a phi and the definition of its next value, its register is free. Left to
chance, the sums in between would wander, and would have to be moved back at the end of each trip.
"""

from __future__ import annotations

from wavesmith.ir.core import VECTOR, Function, Inst, Temp
from wavesmith.regalloc.groups import Groups


def join_chains(function: Function, groups: Groups) -> None:
    for block in function.blocks:
        if block.loop is not None:
            for inst in block.insts:
                if inst.results and inst.results[0].bank == VECTOR and inst.access is None:
                    _join(groups, inst, inst.results[0])


def _join(groups: Groups, inst: Inst, result: Temp) -> None:
    """The result takes the place of a carried source that dies here: of an addend, by choice."""
    first = result.parts[0]
    own = groups.find(first)
    if own is not None and own.is_carried:
        return
    for src in reversed(inst.srcs):
        if isinstance(src, Temp) and src.bank == VECTOR and len(src.parts) == len(result.parts):
            group = groups.find(src.parts[0])
            if group is not None and group.is_carried:
                if groups.place(first, group, groups.offset_of[src.parts[0].id]):
                    return
