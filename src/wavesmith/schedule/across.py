"""Overlap the loads on either side of a short branch.

The block before a branch and the block where its arms meet run for the same lanes, so an
instruction may move from one to the other. Loads rise over the arms. What waits for a load sinks
below them if they load too: in a row of guarded loads, all then go out before the first is awaited.

Requires: `memory.prepare`, and `remove_dead_code` for `Temp.block`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.flow.speculate import is_pure
from wavesmith.ir import generic as g
from wavesmith.ir.alias import is_ordered
from wavesmith.ir.core import Block, Function, Inst, Temp
from wavesmith.ir.operands import Source
from wavesmith.schedule.loads import IMPURE, awaited_load, commutes, is_slow_load

_MAX_DWORDS: Final = 16  # loaded, and in registers across one branch
_MAX_BLOCKS: Final = 12  # in the arms, here and in the next
_MAX_INSTRUCTIONS: Final = 300


def overlap_loads(function: Function) -> None:
    diamonds: list[_Diamond] = []
    for block in function.blocks:
        top = block.idom
        if len(block.preds) > 1 and top is not None and _is_closed(function, top, block):
            diamonds.append(_Diamond(function.blocks[top.index + 1 : block.index], top, block))
    for diamond in reversed(diamonds):
        diamond.raise_loads()
    for diamond in diamonds:
        diamond.sink_readers()


def _is_closed(function: Function, top: Block, bottom: Block) -> bool:
    """Whether every lane goes from one to the other, soon and through no loop."""
    if bottom.index - top.index > _MAX_BLOCKS:
        return False
    size = 0
    for block in function.blocks[top.index : bottom.index]:
        size += 0 if block is top else len(block.insts)
        if not block.succs or block.loop is not bottom.loop or size > _MAX_INSTRUCTIONS:
            return False
        if not all(block.index < succ.index <= bottom.index for succ in block.succs):
            return False
    return True


class _Diamond:
    def __init__(self, arms: list[Block], top: Block, bottom: Block) -> None:
        self.arms = arms
        self.top = top
        self.bottom = bottom

    def _obstacles(self) -> list[Inst]:
        return [inst for arm in self.arms for inst in arm.insts[:-1] if inst.op.flags & IMPURE]

    def raise_loads(self) -> None:
        insts = self.bottom.insts[: min(len(self.bottom.insts) - 1, _MAX_INSTRUCTIONS)]
        if not any(is_slow_load(inst) for inst in insts):
            return
        obstacles = self._obstacles()
        movable: set[Inst] = set()  # arithmetic on what the top has
        needed: set[Inst] = set()
        dwords = 0
        for inst in insts:
            is_available = all(self._is_available(src, movable) for src in inst.srcs)
            if is_available and is_pure(inst):
                movable.add(inst)
            elif is_available and is_slow_load(inst) and commutes(inst, obstacles):
                dwords += len(inst.results)
                if dwords > _MAX_DWORDS:
                    break
                needed.add(inst)
            elif inst.op.flags & IMPURE:
                obstacles.append(inst)
        for inst in reversed(insts):
            if inst in needed:
                needed.update(
                    [s.inst for s in inst.srcs if isinstance(s, Temp) and s.inst in movable]
                )
        self.top.insts[-1:-1] = _take(self.bottom, needed, self.top)

    def _is_available(self, source: Source, movable: set[Inst]) -> bool:
        if not isinstance(source, Temp):
            return True
        return source.block.index <= self.top.index or source.inst in movable

    def sink_readers(self) -> None:
        obstacles = self._obstacles()
        if not any(is_slow_load(inst) for inst in obstacles):
            return
        top = self.top
        waiting = self._waiting()
        if not waiting:
            return
        wanted: set[Source] = set(top.insts[-1].srcs)  # by what stays
        for inst in self.bottom.phis + [i for arm in self.arms for i in arm.phis + arm.insts]:
            wanted.update(inst.srcs)
        sunk: set[Inst] = set()
        read_below: set[Source] = set()
        for inst in reversed(top.insts[-_MAX_INSTRUCTIONS:-1]):
            goes = inst in waiting or _only_unpacks_for(inst, read_below)
            is_free = goes and not any(result in wanted for result in inst.results)
            if is_free and (is_pure(inst) or _is_plain_store(inst, obstacles)):
                sunk.add(inst)
                read_below.update(inst.srcs)
                continue
            if inst in waiting:
                return  # the wait stays, whatever else goes
            if inst.op.flags & IMPURE:
                obstacles.append(inst)
            wanted.update(inst.srcs)
        kept = {s for i in sunk for s in i.srcs if isinstance(s, Temp) and s.inst not in sunk}
        if len([value for value in kept if value.divergent]) <= 2 * _MAX_DWORDS:
            self.bottom.insts[:0] = _take(top, sunk, self.bottom)

    def _waiting(self) -> set[Inst]:
        """The instructions of the top that need a load which may still be in flight there."""
        loaded: set[Source] = set()
        waiting: set[Inst] = set()
        for inst in self.top.insts[-_MAX_INSTRUCTIONS:-1]:
            if any(src in loaded or awaited_load(src) is not None for src in inst.srcs):
                if is_slow_load(inst):  # what its address needed has arrived
                    loaded.clear()
                    waiting.clear()
                else:
                    waiting.add(inst)
                loaded.update(inst.results)
            elif is_slow_load(inst):
                loaded.update(inst.results)
        return waiting


def _only_unpacks_for(inst: Inst, read: set[Source]) -> bool:
    """A dword takes fewer registers across the branch than its halves do."""
    return (inst.op is g.LO16 or inst.op is g.HI16) and inst.results[0] in read


def _is_plain_store(inst: Inst, obstacles: list[Inst]) -> bool:
    access = inst.access
    if inst.op is not g.STORE or access is None or is_ordered(access):
        return False
    return commutes(inst, obstacles)


def _take(block: Block, chosen: set[Inst], home: Block) -> list[Inst]:
    taken = [inst for inst in block.insts if inst in chosen]
    block.insts = [inst for inst in block.insts if inst not in chosen]
    for inst in taken:
        for result in inst.results:
            result.block = home
    return taken
