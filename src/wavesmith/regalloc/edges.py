"""Where values are at the borders of blocks, and the copies on edges where two blocks disagree."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import same_value
from wavesmith.ir.core import VECTOR, Block, Inst, Temp
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.operands import Def, Imm, Source, Undef, Use
from wavesmith.regalloc.files import FIRST_REGISTER
from wavesmith.regalloc.registers import NOWHERE

_MAX_HOISTED: Final = 12

Strays = dict[Temp, int]  # the values that are not where they were defined


class Borders:
    """Few values ever move, so a border lists only those that have."""

    def __init__(self, liveness: Liveness) -> None:
        self.homes = [NOWHERE] * liveness.function.id_count
        self.on_entry: list[Strays] = []  # only for blocks with several predecessors
        self.on_exit: list[Strays] = []

    def strays(self, values: list[Temp]) -> Strays:
        homes = self.homes
        strays: Strays = {}
        for value in values:
            if value.reg != homes[value.id]:
                if homes[value.id] == NOWHERE:
                    homes[value.id] = value.reg
                else:
                    strays[value] = value.reg
        return strays

    def find(self, strays: Strays, value: Temp) -> int:
        home = self.homes[value.id]
        return strays.get(value, home) if strays else home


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


def connect_blocks(liveness: Liveness, borders: Borders) -> None:
    bank = liveness.bank
    hoisted: dict[Block, Moves] = {}  # by the branch that they stand before
    staying: list[tuple[Block, Moves]] = []
    for block in liveness.function.blocks:
        if len(block.preds) < 2:
            continue
        for place, pred in enumerate(block.preds):
            moves = _moves_on_edge(liveness, borders, block, place)
            if not moves.defs:
                continue
            may_rise = bank == VECTOR and _can_hoist(liveness, pred, moves, borders)
            if may_rise and pred.preds[0] not in hoisted:
                hoisted[pred.preds[0]] = moves
            else:
                staying.append((pred, moves))
        block.phis = [phi for phi in block.phis if phi.results[0].bank != bank]
    for block, moves in staying + list(hoisted.items()):
        if len(block.preds) == 1 and len(block.succs) == 1 and block.preds[0] in hoisted:
            moves = _without_repeats(moves, hoisted[block.preds[0]], block, bank)
        block.insts[-1:-1] = moves.instructions(block.insts[-1].line)


def _without_repeats(moves: Moves, earlier: Moves, block: Block, bank: int) -> Moves:
    """A sum starts at zero whether its loop runs or not. One move before the branch does both."""
    held = {write.reg: src for write, src in zip(earlier.defs, earlier.srcs, strict=True)}
    for inst in block.insts:
        for write in inst.writes():
            for reg in range(write.reg, write.reg + write.size):
                held.pop(reg, None)
    rest = Moves(bank)
    for write, src in zip(moves.defs, moves.srcs, strict=True):
        if not (isinstance(src, Imm) and same_value(src, held.get(write.reg, Use(write.reg)))):
            rest.set(write.reg - rest.first, src)
    return rest


def _moves_on_edge(liveness: Liveness, borders: Borders, block: Block, place: int) -> Moves:
    wanted = borders.on_entry[block.index]
    held = borders.on_exit[block.preds[place].index]
    moves = Moves(liveness.bank)
    if wanted != held:
        for value in liveness.live_in[block.index]:
            moves.add(borders.find(wanted, value), borders.find(held, value))
    for phi in block.phis:
        result, src = phi.results[0], phi.srcs[place]
        if result.bank == liveness.bank and borders.homes[result.id] != NOWHERE:
            if isinstance(src, Temp):
                moves.add(borders.homes[result.id], borders.find(held, src))
            elif not isinstance(src, Undef):
                moves.set(borders.homes[result.id], src)
    return moves


def _can_hoist(liveness: Liveness, edge: Block, moves: Moves, borders: Borders) -> bool:
    """Whether all lanes may make the copies before a divergent branch, sparing the edge a mask."""
    if len(edge.insts) > 1 or len(edge.preds) != 1 or len(moves.defs) > _MAX_HOISTED:
        return False
    branch = edge.preds[0]
    if branch.insts[-1].op is not g.IF or branch.loop is not edge.loop:
        return False
    other = branch.succs[1] if branch.succs[0] is edge else branch.succs[0]
    held = borders.on_exit[branch.index]
    needed = {moves.first + borders.find(held, value) for value in liveness.live_in[other.index]}
    return not any(write.reg in needed for write in moves.defs)
