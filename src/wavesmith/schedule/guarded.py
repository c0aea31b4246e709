"""Raise loads, with the conditions that guard them, above the waits for earlier loads.

In `if (a) use(p[i]); if (b) use(p[j]);` each load is awaited before the next goes out. Here the
second gets a branch of its own at the top, `if (b) x = p[j]`, so both are in flight together. It
runs for just the lanes that it ran for; only arithmetic is done for more.

Requires: `memory.prepare`, and `remove_dead_code` for `Temp.block`.
Ensures:  `Temp.divergent`, but neither `Temp.block` nor use counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.flow.diamonds import Diamond, lay_out
from wavesmith.flow.frontiers import find_twins
from wavesmith.flow.speculate import is_pure
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Temp, define
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.optimize.counters import is_crowded
from wavesmith.schedule.loads import IMPURE, awaited_load, commutes, is_slow_load

_MAX_DWORDS: Final = 12  # raised to one place
_MAX_BLOCKS: Final = 24  # that a load passes
_MAX_OBSTACLES: Final = 48
_MAX_NEEDED: Final = 64  # instructions that rise with a block's loads
_MAX_GUARDS: Final = 3


class _Guard:
    def __init__(self, condition: Source, holds: bool) -> None:
        self.condition = condition
        self.holds = holds


class _Place:
    """The end of a block, and the branches from there to the loads."""

    def __init__(self, block: Block, guards: list[_Guard], passed: list[Inst]) -> None:
        self.block = block
        self.guards = guards
        self.passed = passed  # the instructions on the way that are not pure


class _Raise:
    def __init__(self, guard: _Guard | None, insts: list[Inst]) -> None:
        self.guard = guard
        self.insts = insts


def raise_guarded_loads(function: Function) -> bool:
    """Says whether there were any."""
    loading = [block for block in function.blocks if any(is_slow_load(i) for i in block.insts)]
    if len(loading) < 2:
        return False
    raiser = _Raiser(function, function.blocks[loading[0].index : loading[-1].index])
    for block in loading[1:]:
        if not is_crowded(block):
            raiser.raise_from(block)
    return raiser.finish()


class _Raiser:
    def __init__(self, function: Function, between: list[Block]) -> None:
        """Only the blocks `between` the first load and the last can be passed with gain."""
        self.function = function
        self.twins = find_twins(function.blocks)
        self.obstacles = [[i for i in b.insts[:-1] if i.op.flags & IMPURE] for b in function.blocks]
        self.awaited = _find_waits(between)
        self.waits = [False] * len(function.blocks)
        for index in self.awaited.values():
            self.waits[index] = True
        self.dwords = [0] * len(function.blocks)  # raised to each
        self.raises: dict[Block, list[_Raise]] = {}

    def raise_from(self, block: Block) -> None:
        own = self.obstacles[block.index][:_MAX_OBSTACLES]
        loads = [
            inst
            for position, inst in enumerate(own)
            if is_slow_load(inst) and inst.results[0].divergent and commutes(inst, own[:position])
        ]
        fits = 0 < _dwords(loads) <= _MAX_DWORDS  # more are enough to keep memory busy
        for place in reversed(self._places(block) if fits else []):
            if self._try(block, [load for load in loads if commutes(load, place.passed)], place):
                return

    def _places(self, start: Block) -> list[_Place]:
        """Going up the dominators: the first place above each wait."""
        places: list[_Place] = []
        guards: list[_Guard] = []
        passed: list[Inst] = []
        block, end = start, start.index
        while len(guards) <= _MAX_GUARDS and len(passed) <= _MAX_OBSTACLES:
            above = self.twins[block.index]
            first = block.index if above is None else above.index + 1
            if above is None and len(block.preds) == 1 and block.preds[0].loop is block.loop:
                above = block.preds[0]
                holds = above.succs[0] is block
                guards = [_Guard(src, holds) for src in above.insts[-1].srcs] + guards
            if above is None or start.index - above.index > _MAX_BLOCKS:
                break
            passed = passed + [inst for insts in self.obstacles[first:end] for inst in insts]
            if any(self.waits[first:end]):
                places.append(_Place(above, guards, passed))
            block, end = above, above.index + 1
        return places

    def _try(self, block: Block, candidates: list[Inst], place: _Place) -> bool:
        top = place.block
        if self.dwords[top.index] + _dwords(candidates) > _MAX_DWORDS:
            return False
        needed: dict[Inst, bool] = {}
        for guard in place.guards if candidates else []:
            if not self._gather(guard.condition, top, needed) or any(needed.values()):
                return False
        for_guards = len(needed)
        loads: list[Inst] = []
        for load in candidates:
            more = dict(needed)
            if all(self._gather(src, top, more) for src in load.srcs):
                needed = more
                loads.append(load)
        if loads:
            self.dwords[top.index] += _dwords(loads)
            _keep_with_loads(needed, for_guards, loads)
            _move_up([inst for inst, is_guarded in needed.items() if not is_guarded], top)
            block.insts = [inst for inst in block.insts if inst not in loads]
            guarded = [inst for inst, is_guarded in needed.items() if is_guarded]
            insts = _with_copies(self.function, guarded, loads)
            self.raises.setdefault(top, []).append(_Raise(_all_of(self.function, place), insts))
        return bool(loads)

    def _gather(self, value: Source, top: Block, needed: dict[Inst, bool]) -> bool:
        """Add what it takes to make the value at the end of `top`, if that needs no new wait.

        Sources come first. Each says whether it needs the guard: scalar loads and their readers do.
        """
        work = [value]
        opened: set[Source] = set()  # their sources are above them in `work`, or done
        for _ in range(6 * _MAX_NEEDED):
            if not work:
                return len(needed) <= _MAX_NEEDED
            last = work[-1]
            load = awaited_load(last)
            if load is not None and self.awaited.get(load, top.index + 1) > top.index:
                return False
            if not isinstance(last, Temp) or last.block.index <= top.index or last.inst in needed:
                work.pop()
                continue
            inst = last.inst
            if inst.op is g.PHI or not (is_pure(inst) or inst.flags & g.SCALAR_LOAD):
                return False
            if last in opened:
                made_of = [src.inst for src in inst.srcs if isinstance(src, Temp)]
                needed[inst] = inst.op is g.LOAD or any(needed.get(i, False) for i in made_of)
            else:
                opened.add(last)
                work += inst.srcs
        return False

    def finish(self) -> bool:
        diamonds: dict[Block, Diamond] = {}
        for block, raises in self.raises.items():
            last = block.insts.pop()
            for each in raises:
                guard = each.guard
                if guard is None:
                    block.insts += each.insts
                else:
                    diamond = diamonds[block] = Diamond(block, guard.condition, last.line)
                    _fill(self.function, diamond, guard.holds, each.insts)
                    block = diamond.join
            block.insts.append(last)
        if diamonds:
            lay_out(self.function, diamonds)
        return bool(self.raises)


def _dwords(loads: list[Inst]) -> int:
    return len([result for load in loads for result in load.results if result.uses])


def _find_waits(blocks: list[Block]) -> dict[Inst, int]:
    """For each slow load, the index of the first block that reads it."""
    awaited: dict[Inst, int] = {}
    for block in blocks:
        for inst in block.insts:
            for src in inst.srcs:
                load = awaited_load(src)
                if load is not None:
                    awaited.setdefault(load, block.index)
    return awaited


def _all_of(function: Function, place: _Place) -> _Guard | None:
    if not place.guards:
        return None
    holds = any(guard.holds for guard in place.guards)  # or else by De Morgan
    whole: Source | None = None
    for guard in place.guards:
        part = guard.condition
        if holds and not guard.holds:
            part = _append(function, place.block, g.XOR, [part, Imm(1, 1)])
        if whole is not None:
            part = _append(function, place.block, g.AND if holds else g.OR, [whole, part])
        whole = part
    return _Guard(part, holds)


def _keep_with_loads(needed: dict[Inst, bool], first: int, loads: list[Inst]) -> None:
    """From `first` on, put under the guard what nothing else reads."""
    inside = [src for load in loads for src in load.srcs]
    outside: set[Source] = set()
    for inst in reversed(list(needed)[first:]):
        if all(r not in outside and inside.count(r) >= r.uses for r in inst.results):
            needed[inst] = True
        if needed[inst]:
            inside += inst.srcs
        else:
            outside.update(inst.srcs)


def _move_up(insts: list[Inst], top: Block) -> None:
    moved = set(insts)
    for block in {inst.results[0].block for inst in insts}:
        block.insts = [inst for inst in block.insts if inst not in moved]
    top.insts[-1:-1] = insts
    for inst in insts:
        for result in inst.results:
            result.block = top


def _append(function: Function, block: Block, op: Op, srcs: list[Source]) -> Temp:
    result = function.new_temp(1)
    result.block = block
    result.divergent = any(isinstance(src, Temp) and src.divergent for src in srcs)
    block.insts.insert(-1, define(op, result, srcs, block.insts[-1].line))
    return result


def _twin_of(function: Function, value: Temp, inst: Inst) -> Temp:
    twin = function.new_temp(value.width)
    twin.inst, twin.zeros, twin.divergent = inst, value.zeros, value.divergent
    return twin


def _with_copies(function: Function, guarded: list[Inst], loads: list[Inst]) -> list[Inst]:
    """The loads, after copies of the guarded instructions, which others may read too."""
    copies: dict[Source, Source] = {}
    insts: list[Inst] = []
    for inst in guarded:
        copy = Inst(inst.op, NO_DEFS, [copies.get(s, s) for s in inst.srcs], inst.mods, inst.line)
        copy.flags = inst.flags
        if inst.access is not None:
            copy.access = inst.access.piece(0, inst.access.size_bytes)
        copy.results = [_twin_of(function, result, copy) for result in inst.results]
        copies.update(zip(inst.results, copy.results, strict=True))
        insts.append(copy)
    for load in loads:
        load.srcs = [copies.get(src, src) for src in load.srcs]
        if load.access is not None and load.access.base:
            load.access.base = load.srcs[0].id
    return insts + loads


def _fill(function: Function, diamond: Diamond, is_taken: bool, insts: list[Inst]) -> None:
    (diamond.taken if is_taken else diamond.other).insts[:0] = insts
    for load in insts:
        if is_slow_load(load):
            olds, load.results = load.results, [_twin_of(function, r, load) for r in load.results]
            for old, new in zip(olds, load.results, strict=True):
                srcs: list[Source] = [new, Undef(0)] if is_taken else [Undef(0), new]
                diamond.join.phis.append(define(g.PHI, old, srcs, load.line))
