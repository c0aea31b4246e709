"""Where registers are short, compute cheap values again next to their readers.

A value qualifies if one plain instruction makes it from constants, from the other register file,
or from values that stay in registers anyway or that many such values share: a base address, say,
with dozens of offsets. So do kernel arguments and other scalars that are loaded from memory that
never changes. Those that relieve the most for the fewest instructions go first, and only as many
as it takes.

Requires: SSA form and legal operands, with no copies made since the ranges were measured.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import Block, Function, Inst, Temp
from wavesmith.ir.pressure import FILES, RECOMPUTED, Spill
from wavesmith.isa.table import Table, opcodes
from wavesmith.isa.target import Target
from wavesmith.regalloc.profile import Profile
from wavesmith.regalloc.ranges import Ranges, covers, difference, entry_to
from wavesmith.regalloc.recipes import Read, Recipe, find_recipes

_FAMILY: Final = 3  # values that a base must serve, to be worth a register of its own


class _Copy:
    """The original instruction, or one place where it is repeated, and the reads it serves."""

    def __init__(self, block: Block, before: Inst | None, position: int) -> None:
        self.block = block
        self.before = before
        self.extent = [position, position + 1]
        self.reads: list[Read] = []


def rematerialize(function: Function, target: Target, ranges: Ranges, limit: int) -> list[Spill]:
    """Gives the values that are now computed again. If there are any, the ranges are outdated."""
    return _Rematerializer(function, ranges, limit).run(opcodes(target))


class _Rematerializer:
    def __init__(self, function: Function, ranges: Ranges, limit: int) -> None:
        self.function = function
        self.ranges = ranges
        self.profile = Profile(function, ranges, limit)
        self.kept: dict[Temp, list[int]] = {}  # where each base that is in use is now live
        self.remade: set[Temp] = set()
        self.additions: dict[Inst, list[Inst]] = {}  # to go before each
        self.dropped: set[Inst] = set()
        self.spills: list[Spill] = []

    def run(self, table: Table) -> list[Spill]:
        recipes = self._worthwhile(find_recipes(self.function, self.ranges, self.profile, table))
        prices = [self._price(recipe) for recipe in recipes]
        for index in sorted(range(len(recipes)), key=prices.__getitem__):
            recipe = recipes[index]
            is_base = any(part in self.kept for part in recipe.parts)
            if not is_base and self.remade.isdisjoint(recipe.bases):
                if self.profile.worst_cell(recipe.segments) >= 0:
                    self._apply(recipe)
        if self.spills:
            for block in self.function.blocks:
                self._rewrite(block)
        return self.spills

    def _worthwhile(self, recipes: list[Recipe]) -> list[Recipe]:
        """Those whose bases, where it matters most, are live anyway or serve enough others."""
        cells = [self.profile.worst_cell(recipe.segments) for recipe in recipes]
        served: dict[tuple[int, int], int] = {}
        for recipe, cell in zip(recipes, cells, strict=True):
            for base in recipe.bases:
                served[base.id, cell] = served.get((base.id, cell), 0) + len(recipe.parts)
        shared = {base for (base, _), count in served.items() if count >= _FAMILY}
        chosen: list[Recipe] = []
        for recipe, cell in zip(recipes, cells, strict=True):
            is_worthwhile = not any(part.id in shared for part in recipe.parts)
            for base in recipe.bases:
                if served[base.id, cell] < _FAMILY * len(recipe.bases):
                    is_live = covers(self.ranges.segments[base.id], cell * self.profile.span)
                    is_worthwhile = is_worthwhile and is_live
            if is_worthwhile:
                chosen.append(recipe)
        return chosen

    def _price(self, recipe: Recipe) -> float:
        copies = self._copies(recipe)
        runs = sum([frequency(copy.block) for copy in copies if copy.reads])
        runs -= frequency(recipe.block) - 1
        return runs / len(recipe.parts) / self.profile.relief(recipe.segments)

    def _copies(self, recipe: Recipe) -> list[_Copy]:
        """The first is the original. A new one is needed after each stretch that is crowded."""
        copies = [_Copy(recipe.block, None, recipe.segments[0])]
        for read in recipe.reads:
            last = copies[-1]
            end = self._needed_until(read, last.block)
            is_reached = last.before is None or last.block is read.block or _precedes(last, read)
            if not is_reached or self.profile.is_crowded(last.extent[1], end):
                last = self._new_copy(recipe, read)
                copies.append(last)
                end = self._needed_until(read, last.block)
            last.reads.append(read)
            last.extent[1] = max(last.extent[1], end)
        return copies

    def _needed_until(self, read: Read, maker: Block) -> int:
        """A value that is read in a loop, and made before it, is live throughout."""
        end = read.position + 1
        loop = read.block.loop
        while loop is not None and not loop.holds(maker):
            end = self.ranges.starts[loop.latch.index + 1]
            loop = loop.parent
        return end

    def _new_copy(self, recipe: Recipe, read: Read) -> _Copy:
        """Just before the read, or before the loops around it that have room."""
        starts = self.ranges.starts
        copy = _Copy(read.block, read.before, read.position - 1)
        loop = read.block.loop
        while loop is not None and not loop.holds(recipe.block):
            preheader = entry_to(loop)
            start, end = starts[loop.header.index], starts[loop.latch.index + 1]
            if preheader is None or self.profile.is_crowded(start, end):
                break
            position = self.ranges.position(preheader, len(preheader.insts) - 1)
            copy = _Copy(preheader, preheader.insts[-1], position)
            loop = loop.parent
        return copy

    def _apply(self, recipe: Recipe) -> None:
        copies = self._copies(recipe)
        if len(copies) == 1 or not all(recipe.suits(copy.block) for copy in copies[1:]):
            return
        for part in recipe.parts:
            self.remade.add(part)
            self.profile.take_out(self.ranges.segments[part.id])
        for base in recipe.bases:
            self._keep(base, recipe.segments)
        if not copies[0].reads and len(recipe.parts) == len(recipe.inst.results[0].parts):
            self.dropped.add(recipe.inst)
        line = copies[1].reads[0].before.line
        spill = Spill(FILES[self.ranges.bank], recipe.inst.line, line, RECOMPUTED)
        self.spills.append(spill)
        for copy in copies:
            if copy.reads:
                self.profile.put_in(copy.extent, len(recipe.parts))
            if copy.before is not None:
                inst = recipe.follow(self.function)
                self.additions.setdefault(copy.before, []).append(inst)
                spill.add_reload(inst, copy.block)
                new = dict(zip(recipe.parts, inst.results[0].parts, strict=True))
                for read in copy.reads:
                    read.replace(self.function, new)

    def _keep(self, base: Temp, segments: list[int]) -> None:
        live = self.kept.get(base) or self.ranges.segments[base.id]
        more = difference(segments, live)
        self.profile.put_in(more)
        self.kept[base] = sorted(live + more)

    def _rewrite(self, block: Block) -> None:
        insts: list[Inst] = []
        for inst in block.insts:
            if inst in self.additions:
                insts += self.additions[inst]
            if inst not in self.dropped:
                insts.append(inst)
        block.insts = insts


def _precedes(copy: _Copy, read: Read) -> bool:
    """Whether the copy stands just before a loop that holds the read."""
    loop = read.block.loop
    while loop is not None and entry_to(loop) is not copy.block:
        loop = loop.parent
    return loop is not None
