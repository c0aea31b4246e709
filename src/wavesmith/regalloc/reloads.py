"""Issue reloads from scratch as early in their block as free registers allow.

The spiller puts a reload just before its reader, which would then wait for all of its latency.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Function, Inst, Temp
from wavesmith.regalloc.ranges import STEP, Ranges

_LEAD: Final = 64  # instructions


def raise_reloads(function: Function, ranges: Ranges, limit: int) -> bool:
    """If it says that it moved any, the ranges are outdated, though not the liveness."""
    has_moved = False
    for block in function.blocks:
        first = ranges.starts[block.index] // STEP
        insts: list[Inst] = []
        pressure: list[int] = []  # at each of those
        waiting: list[Inst] = []
        for index, inst in enumerate(block.insts):
            if inst.op is g.RELOAD and not inst.defs:  # one to an AGPR has its register already
                waiting.append(inst)
                continue
            level = ranges.pressure[first + index - 1] if waiting else 0
            for run in _by_operand(waiting, inst):
                has_moved = _insert(insts, pressure, run, level, limit) or has_moved
            waiting = []
            insts.append(inst)
            pressure.append(ranges.pressure[first + index])
        block.insts = insts
    return has_moved


def _by_operand(reloads: list[Inst], reader: Inst) -> list[list[Inst]]:
    """A tuple rises whole, since part of one would keep all of its registers from others."""
    if not reloads:
        return []
    runs: dict[int, list[Inst]] = {}
    for reload in reloads:
        operand = -1
        for index, src in enumerate(reader.srcs):
            if isinstance(src, Temp) and reload.results[0] in src.parts:
                operand = index
        runs.setdefault(operand, []).append(reload)
    return list(runs.values())


def _insert(
    insts: list[Inst], pressure: list[int], run: list[Inst], level: int, limit: int
) -> bool:
    """Reloads stay in order, which is the order in which they return."""
    makers = [src.inst for inst in run for src in inst.srcs if isinstance(src, Temp)]
    limit -= len(run) - 1  # free registers may be too scattered for a tuple
    place = len(insts)
    while place > max(len(insts) - _LEAD, 0) and pressure[place - 1] + len(run) <= limit:
        above = insts[place - 1]
        if above.op is g.RELOAD or above.op.index < 0 or above in makers:
            break
        place -= 1
    while place < len(insts) and insts[place].flags & g.GLUED:
        place += 1
    for index in range(place, len(insts)):
        pressure[index] += len(run)
    has_moved = place < len(insts)
    pressure[place:place] = [level] * len(run)
    insts[place:place] = run
    return has_moved
