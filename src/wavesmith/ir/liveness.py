"""Which dwords of one bank are live at the edges of blocks, and how many at most in between.

Each value is walked back from its uses to its definition, so the time is that of the answer.

Requires: legal operands, and every block after one of its predecessors.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import Block, Function, Inst, Temp
from wavesmith.ir.generic import APART, REPLAYED
from wavesmith.ir.op import EARLY_CLOBBER, MFMA, WMMA

DEAD: Final = -1
LIVE_OUT: Final = 1 << 40


class _Ends:
    """What is live at the two ends of one block."""

    def __init__(self) -> None:
        self.preds: list[_Ends] = []
        self.live_in: list[Temp] = []
        self.live_out: list[Temp] = []
        self.last_in = 0  # the id of the value that was last added to each list
        self.last_out = 0


class Liveness:
    """`live_in` leaves out a block's phis; `live_out` takes in its successors' phi sources."""

    def __init__(self, function: Function, bank: int) -> None:
        self.function = function
        self.bank = bank
        ends = [_Ends() for _ in function.blocks]
        self.live_in = [each.live_in for each in ends]
        self.live_out = [each.live_out for each in ends]
        if len(ends) > 1:
            for block in function.blocks:
                ends[block.index].preds = [ends[pred.index] for pred in block.preds]
            for value, uses in self._find_distant_uses().items():
                _walk(value, uses, ends)
            for each in ends:
                each.preds = []  # so that no cycle keeps the lists alive

    def _find_distant_uses(self) -> dict[Temp, list[int]]:
        """The blocks that need each value on entry; or, as complements, at their end."""
        bank = self.bank
        uses: dict[Temp, list[int]] = {}
        for block in self.function.blocks:
            for phi in block.phis:
                if phi.results[0].bank == bank:
                    for part in phi.results[0].parts:
                        part.block = block
                    for pred, src in zip(block.preds, phi.srcs, strict=True):
                        if isinstance(src, Temp):
                            for part in src.parts:
                                _note_use(uses, part, ~pred.index)
            for inst in block.insts:
                if inst.flags & APART << bank:
                    continue
                for src in inst.srcs:
                    if isinstance(src, Temp) and src.bank == bank:
                        for part in src.parts:
                            if part.block is not block:
                                _note_use(uses, part, block.index)
                for result in inst.results:
                    if result.bank == bank:
                        for part in result.parts:
                            part.block = block
        return uses

    def phi_results(self, block: Block) -> list[Temp]:
        return [phi.results[0] for phi in block.phis if phi.results[0].bank == self.bank]

    def mark_last_uses(self, block: Block) -> None:
        """Set `mark` of each value in the block to the index of its last use there."""
        bank = self.bank
        for value in self.phi_results(block):
            value.mark = DEAD
        for index, inst in enumerate(block.insts):
            if inst.flags & APART << bank:
                continue
            for src in inst.srcs:
                if isinstance(src, Temp) and src.bank == bank:
                    for part in src.parts:
                        part.mark = index
            for result in inst.results:
                if result.bank == bank:
                    for part in result.parts:
                        part.mark = DEAD
        for value in self.live_out[block.index]:
            value.mark = LIVE_OUT

    def peak(self, block: Block, profile: list[int] | None = None) -> int:
        """The most registers that one of the block's instructions needs. `profile` gains all."""
        bank = self.bank
        self.mark_last_uses(block)
        phis = self.phi_results(block)
        live = peak = len(self.live_in[block.index]) + len(phis)
        live -= len([value for value in phis if value.mark == DEAD])
        for index, inst in enumerate(block.insts):
            before = live
            for src in inst.srcs:
                if isinstance(src, Temp) and src.bank == bank:
                    for part in src.parts:
                        if part.mark == index:
                            part.mark = DEAD
                            live -= 1
            written = dead = 0
            for result in inst.results:
                if result.bank == bank:
                    for part in result.parts:
                        written += 1
                        dead += part.mark == DEAD
            needed = before
            if written:
                needed = max(live + written, before + room_needed(inst, bank, written))
                peak = max(peak, needed)
                live += written - dead
            if profile is not None:
                profile.append(needed)
        return peak


def _note_use(uses: dict[Temp, list[int]], value: Temp, place: int) -> None:
    places = uses.get(value)
    if places is None:
        uses[value] = [place]
    elif places[-1] != place:
        places.append(place)


def _walk(value: Temp, uses: list[int], ends: list[_Ends]) -> None:
    number = value.id
    home = ends[value.block.index]
    home.last_in = number  # the walk stops there
    entered: list[_Ends] = []
    for place in uses:
        block = ends[~place if place < 0 else place]
        if place < 0 and block.last_out != number:
            block.last_out = number
            block.live_out.append(value)
        if block.last_in != number:
            block.last_in = number
            entered.append(block)
    for block in entered:
        block.live_in.append(value)
        for pred in block.preds:
            if pred.last_out != number:
                pred.last_out = number
                pred.live_out.append(value)
            if pred.last_in != number:
                pred.last_in = number
                entered.append(pred)
    if home is not ends[0] and ends[0].last_in == number:
        raise InputError("this value is used on a path that does not define it", value.inst.line)


def clobbers_early(inst: Inst) -> bool:
    """Whether its results must keep off the registers of its sources."""
    return inst.op.flags & EARLY_CLOBBER != 0 or inst.flags & REPLAYED != 0


def tied_source(inst: Inst, result: int) -> int:
    """The source whose registers this result must take over, or -1.

    A matrix instruction may write elsewhere, but never so as to overlap its accumulator in part.
    """
    slots = inst.op.srcs
    for index in range(len(slots) - 1, -1, -1):
        if slots[index].tied == result:
            return index
    if inst.op.flags & (MFMA | WMMA):
        addend = inst.op.source_index("src2")
        return addend if isinstance(inst.srcs[addend], Temp) else -1
    return -1


def room_needed(inst: Inst, bank: int, written: int) -> int:
    """How many registers must be free while the sources are still live.

    Results that take several registers count in full, so that making room for them never has to
    break up a source.
    """
    if written == 1 and not clobbers_early(inst):
        return 0
    for index, result in enumerate(inst.results):
        if result.bank == bank and tied_source(inst, index) >= 0:
            written -= len(result.parts)
    return written
