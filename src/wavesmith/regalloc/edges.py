"""Copy values on the edges where two blocks hold them in different registers."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import VECTOR, Block, Inst, Temp
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.operands import Def, Source, Undef, Use
from wavesmith.regalloc.files import FIRST_REGISTER

_MAX_HOISTED: Final = 12


class Moves:
    """A parallel copy within one bank."""

    def __init__(self, bank: int) -> None:
        self.first = FIRST_REGISTER[bank]
        self.defs: list[Def] = []
        self.srcs: list[Source] = []

    def add(self, reg: int, origin: int) -> None:
        if reg != origin:
            self.set(reg, Use(self.first + origin))

    def set(self, reg: int, source: Source) -> None:
        self.defs.append(Def(self.first + reg))
        self.srcs.append(source)

    def instructions(self, line: int) -> list[Inst]:
        return [Inst(g.MOVES, self.defs, self.srcs, line=line)] if self.defs else []


def connect_blocks(
    liveness: Liveness, on_entry: list[dict[Temp, int]], on_exit: list[dict[Temp, int]]
) -> None:
    bank = liveness.bank
    hoisted: set[Block] = set()
    for block in liveness.function.blocks:
        if len(block.preds) < 2:
            continue
        wanted = on_entry[block.index]
        for place, pred in enumerate(block.preds):
            held = on_exit[pred.index]
            moves = Moves(bank)
            for value in liveness.live_in[block.index]:
                moves.add(wanted[value], held[value])
            for phi in block.phis:
                src = phi.srcs[place]
                if phi.results[0] in wanted and isinstance(src, Temp):
                    moves.add(wanted[phi.results[0]], held[src])
                elif phi.results[0] in wanted and not isinstance(src, Undef):
                    moves.set(wanted[phi.results[0]], src)
            if moves.defs:
                if bank == VECTOR and _can_hoist(liveness, pred, moves, on_exit):
                    if pred.preds[0] not in hoisted:
                        pred = pred.preds[0]
                        hoisted.add(pred)
                pred.insts[-1:-1] = moves.instructions(pred.insts[-1].line)
        block.phis = [phi for phi in block.phis if phi.results[0].bank != bank]


def _can_hoist(
    liveness: Liveness, edge: Block, moves: Moves, on_exit: list[dict[Temp, int]]
) -> bool:
    """Whether all lanes may make the copies before a divergent branch, sparing the edge a mask."""
    if len(edge.insts) > 1 or len(edge.preds) != 1 or len(moves.defs) > _MAX_HOISTED:
        return False
    branch = edge.preds[0]
    if branch.insts[-1].op is not g.IF or branch.loop is not edge.loop:
        return False
    other = branch.succs[1] if branch.succs[0] is edge else branch.succs[0]
    needed = {moves.first + on_exit[branch.index][value] for value in liveness.live_in[other.index]}
    return not any(write.reg in needed for write in moves.defs)
