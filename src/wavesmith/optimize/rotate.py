"""Move the test of a `while` loop from its top to its bottom.

The header's arithmetic is copied into the preheader, for the first trip, and into the latch, for
the next. A trip then takes one branch, not two, and the first test usually folds away.

Requires: `flow.normalize`. Ensures: SSA form; the graph must be tidied and normalized again.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.combine.rebuild import is_arithmetic
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import end_with_jump
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import Block, Function, Loop, Temp, define
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.optimize.cloning import clone, replaced

_MAX_HEADER: Final = 16  # instructions


def rotate_loops(function: Function, target: Target) -> bool:
    """Says whether there were any."""
    b = Builder(function, target)
    exits = _count_exits(function)
    loops = [loop for loop, count in exits.items() if count == 1 and _tests_at_top(loop)]
    afterwards: dict[Source, tuple[Loop, Temp]] = {}
    for loop in loops:
        _rotate(b, loop, afterwards)
    for block in function.blocks if loops else []:
        for phi in block.phis:
            for index, pred in enumerate(block.preds):
                phi.srcs[index] = _seen_from(pred, phi.srcs[index], afterwards)
        for inst in block.insts:
            inst.srcs = [_seen_from(block, src, afterwards) for src in inst.srcs]
    return bool(loops)


def _count_exits(function: Function) -> dict[Loop, int]:
    exits: dict[Loop, int] = {}
    for block in function.blocks:
        for succ in block.succs:
            loop = block.loop
            while loop is not None and not loop.holds(succ):
                exits[loop] = exits.get(loop, 0) + 1
                loop = loop.parent
    return exits


def _tests_at_top(loop: Loop) -> bool:
    header, latch = loop.header, loop.latch
    if all(loop.holds(succ) for succ in header.succs) or len(header.insts) > _MAX_HEADER:
        return False
    has_body = latch.index > header.index + 1 or len(latch.insts) > 1
    return has_body and all(is_arithmetic(inst) for inst in header.insts[:-1])


def _rotate(b: Builder, loop: Loop, afterwards: dict[Source, tuple[Loop, Temp]]) -> None:
    header = loop.header
    branch = header.insts.pop()
    stays = 0 if loop.holds(header.succs[0]) else 1
    body, exit = header.succs[stays], header.succs[1 - stays]
    _step_at_bottom(b, loop)
    values = [inst.results[0] for inst in header.phis + header.insts]
    trips: list[list[list[Source]]] = []  # for each way in, each value in dwords
    for place, pred in enumerate(header.preds):
        copies: dict[Source, Source] = {p.results[0]: resolve(p.srcs[place]) for p in header.phis}
        pred.insts.pop()
        b.enter(pred)
        clone(b, header.insts, copies)
        trips.append([_dwords(b, replaced(b, value, copies)) for value in values])
        b.emit(g.IF, [replaced(b, branch.srcs[0], copies)]).line = branch.line
        b.close(pred)
        pred.succs = [exit, header] if stays else [header, exit]
    exit.preds = list(header.preds)
    for index, value in enumerate(values):
        afterwards[value] = (loop, _merge(b.function, exit, [trip[index] for trip in trips], value))
    header.succs = [body]
    end_with_jump(header, branch.line)


def _dwords(b: Builder, value: Source) -> list[Source]:
    return b.split(value) if value.width == 64 else [value]


def _merge(function: Function, block: Block, ways: list[list[Source]], value: Temp) -> Temp:
    """No phi is wider than a dword."""
    parts = [function.new_temp(part.width) for part in ways[0]]
    for index, part in enumerate(parts):
        block.phis.append(define(g.PHI, part, [way[index] for way in ways], value.inst.line))
    if len(parts) == 1:
        return parts[0]
    whole = function.new_temp(64)
    block.insts.insert(0, define(g.PACK, whole, list(parts), value.inst.line))
    return whole


def _step_at_bottom(b: Builder, loop: Loop) -> None:
    """A counter that is stepped in the header would need two registers all through the body."""
    copies: dict[Source, Source] = {}
    jump = loop.latch.insts.pop()
    b.enter(loop.latch)
    clone(b, loop.header.insts, copies)
    b.close(loop.latch)
    loop.latch.insts.append(jump)
    for phi in loop.header.phis:
        phi.srcs[1] = replaced(b, phi.srcs[1], copies)


def _seen_from(block: Block, source: Source, afterwards: dict[Source, tuple[Loop, Temp]]) -> Source:
    found = afterwards.get(resolve(source))
    return source if found is None or found[0].holds(block) else found[1]
