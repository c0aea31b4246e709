"""Give every cycle one header, one preheader and one latch.

A cycle with several entries gets a new header that all edges to those entries pass through, and
that sends each lane on to the entry it was going to.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import Dominance, add_edge, end_with_jump, reverse_postorder, split_edge
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Temp, define
from wavesmith.ir.operands import Imm, Source, Undef


def shape_loops(function: Function) -> None:
    """Leaves the blocks in reverse postorder. New phis may be trivial."""
    while True:
        order = reverse_postorder(function.blocks[0])
        cycles = _irreducible_cycles(order)
        if not cycles:
            break
        for entries in cycles:
            _add_dispatch(function, entries)
    for header in order:
        latches = [pred for pred in header.preds if pred.index >= header.index]
        if latches:
            entries = [pred for pred in header.preds if pred.index < header.index]
            _funnel(function, header, entries)
            _funnel(function, header, latches)
    function.blocks = reverse_postorder(function.blocks[0])


def _irreducible_cycles(order: list[Block]) -> list[list[Block]]:
    """The entries of each outermost cycle that can be entered other than at its top."""
    dominance = Dominance(order)
    cycles: list[list[Block]] = []
    taken: set[Block] = set()
    for top in order:
        latches = [pred for pred in top.preds if pred.index >= top.index]
        if top not in taken and not all(dominance.holds(top, latch) for latch in latches):
            cycle = _cycle(top, latches)
            taken |= cycle
            entries = [block for block in cycle if any(p not in cycle for p in block.preds)]
            cycles.append(sorted(entries, key=lambda block: block.index))
    return cycles


def _cycle(top: Block, latches: list[Block]) -> set[Block]:
    """The blocks on paths from `top` to its latches that pass no earlier block."""
    behind = set(latches)
    work = list(latches)
    while work:
        for pred in work.pop().preds:
            if pred.index > top.index and pred not in behind:
                behind.add(pred)
                work.append(pred)
    cycle = {top}
    work = [top]
    while work:
        for succ in work.pop().succs:
            if succ in behind and succ not in cycle:
                cycle.add(succ)
                work.append(succ)
    return cycle


def _new_phi(function: Function, block: Block, width: int, srcs: list[Source]) -> Temp:
    result = function.new_temp(width)
    block.phis.append(define(g.PHI, result, srcs))
    return result


def _funnel(function: Function, block: Block, preds: list[Block]) -> None:
    """Leave one edge in place of those from `preds`, as the last of the block's."""
    middle = Block("")
    end_with_jump(middle)
    chosen = set(preds)
    moved = [index for index, pred in enumerate(block.preds) if pred in chosen]
    kept = [index for index, pred in enumerate(block.preds) if pred not in chosen]
    for phi in block.phis:
        value = phi.srcs[moved[0]]
        if len(moved) > 1:
            value = _new_phi(function, middle, value.width, [phi.srcs[index] for index in moved])
        phi.srcs = [*[phi.srcs[index] for index in kept], value]
    if len(preds) == 1 and len(preds[0].succs) == 1:
        middle = preds[0]
    else:
        middle.index = preds[0].index
        middle.preds = preds
        middle.succs = [block]
        for pred in preds:
            pred.succs[pred.succs.index(block)] = middle
    block.preds = [*[block.preds[index] for index in kept], middle]


def _add_dispatch(function: Function, entries: list[Block]) -> None:
    hub = Block("")
    edges: list[tuple[int, int]] = []  # for each of the hub's: the entry, and its place there
    for number, entry in enumerate(entries):
        for place, pred in enumerate(list(entry.preds)):
            middle = split_edge(pred, entry, place)
            middle.succs = []
            add_edge(middle, hub)
            edges.append((number, place))
    wanted = _new_phi(function, hub, 32, [Imm(number) for number, _ in edges])
    block = hub
    for number, entry in enumerate(entries):
        for phi in entry.phis:
            width = phi.results[0].width
            srcs = [phi.srcs[place] if to == number else Undef(0, width) for to, place in edges]
            phi.srcs = [_new_phi(function, hub, width, srcs)]
        entry.preds = []
        add_edge(block, entry)
        if entry is entries[-1]:
            end_with_jump(block)
            break
        chosen = function.new_temp(1)
        block.insts += [define(g.EQ, chosen, [wanted, Imm(number)]), Inst(g.IF, NO_DEFS, [chosen])]
        following = Block("")
        add_edge(block, following)
        block = following
