"""Which values can be computed again, how, and who reads them."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, Block, Function, Inst, Temp, define
from wavesmith.ir.op import (
    CONVERGENT,
    DOT,
    DOUBLE,
    EFFECTS,
    MFMA,
    SALU,
    SMEM,
    TRANS,
    VALU,
    WMMA,
    Op,
)
from wavesmith.ir.operands import EXEC, Imm, Source
from wavesmith.isa.table import Table
from wavesmith.regalloc.profile import Profile
from wavesmith.regalloc.ranges import STEP, Ranges

_DEAR_OR_IMPURE: Final = TRANS | DOUBLE | DOT | MFMA | WMMA | EFFECTS | CONVERGENT
_NEAR_BYTES: Final = 1 << 19  # so that the offset of any piece fits its field
_PAIR_LOAD: Final = "s_load_dwordx2_imm"


class Read:
    """One operand that has a part of the value. That of a phi is read in its predecessor."""

    def __init__(self, inst: Inst, index: int, block: Block, before: Inst, position: int) -> None:
        self.inst = inst
        self.index = index
        self.block = block
        self.before = before  # the last instruction that a new one may go in front of
        self.position = position

    def replace(self, function: Function, new: dict[Temp, Temp]) -> None:
        src = self.inst.srcs[self.index]
        assert isinstance(src, Temp)
        self.inst.srcs[self.index] = function.join([new.get(part, part) for part in src.parts])


class Recipe:
    """The result of an instruction, or two dwords of a wide scalar load."""

    def __init__(self, inst: Inst, block: Block, first: int, op: Op) -> None:
        self.inst = inst
        self.block = block
        self.op = op
        self.first = first
        self.parts = inst.results[0].parts[first : first + op.defs[0].size]
        self.srcs = list(inst.srcs)
        temps = [src for src in inst.srcs if isinstance(src, Temp)]
        self.bases = [part for src in temps if src.bank == self.parts[0].bank for part in src.parts]
        self.scalars = [part for src in temps if src.bank == SCALAR for part in src.parts]
        self.segments: list[int] = []  # of the part that lives longest
        self.reads: list[Read] = []

    def suits(self, block: Block) -> bool:
        """A load is too slow for a loop. A loop's scalars change after some lanes have left it."""
        if self.op.flags & SMEM and block.loop is not None:
            return False
        for value in self.scalars:
            loop = value.block.loop
            if loop is not None and not loop.holds(block):
                return False
        return True

    def follow(self, function: Function) -> Inst:
        old = self.inst
        result = function.new_operand(self.parts[0].bank, len(self.parts))
        inst = define(self.op, result, list(self.srcs), old.line)
        for part in result.parts:
            part.inst = inst
        inst.mods = old.mods
        inst.flags = old.flags
        if old.access is not None:
            inst.mods = {**old.mods, "offset": old.mods.get("offset", 0) + 4 * self.first}
            inst.access = old.access.piece(4 * self.first, 4 * len(self.parts))
        return inst


def find_recipes(
    function: Function, ranges: Ranges, profile: Profile, table: Table
) -> list[Recipe]:
    """Those of the values that are live where the code is crowded."""
    recipes: list[Recipe] = []
    recipe_of: dict[Temp, Recipe] = {}
    for block in function.blocks:
        for phi in block.phis:
            phi.results[0].block = block
        before = block.insts[0]
        for number, inst in enumerate(block.insts):
            before = before if inst.flags & g.GLUED else inst
            position = ranges.position(block, number)
            if number == len(block.insts) - 1:
                _add_phi_reads(recipe_of, block, before, position)
            if recipe_of and not inst.flags & g.APART << ranges.bank:
                for index in range(len(inst.srcs)):
                    _add_read(recipe_of, inst, index, block, before, position)
            for result in inst.results:
                for part in result.parts:
                    part.block = block
            if _spans_crowd(inst, ranges, profile) and not block.insts[number + 1].flags & g.GLUED:
                for recipe in _recipes_for(inst, block, table):
                    if _measure(recipe, ranges, profile):
                        recipes.append(recipe)
                        recipe_of.update(dict.fromkeys(recipe.parts, recipe))
    return [recipe for recipe in recipes if recipe.reads]


def _spans_crowd(inst: Inst, ranges: Ranges, profile: Profile) -> bool:
    """Whether it has one result, which is live where the bank is crowded."""
    if len(inst.results) != 1 or inst.results[0].bank != ranges.bank:
        return False
    for part in inst.results[0].parts:
        segments = ranges.segments[part.id]
        if segments[-1] - segments[0] > 2 * STEP and profile.relief(segments):
            return True
    return False


def _measure(recipe: Recipe, ranges: Ranges, profile: Profile) -> bool:
    for part in recipe.parts:
        segments = ranges.segments[part.id]
        if not recipe.segments or segments[-1] > recipe.segments[-1]:
            recipe.segments = segments
    return profile.relief(recipe.segments) > 0


def _add_phi_reads(recipe_of: dict[Temp, Recipe], block: Block, before: Inst, at: int) -> None:
    for succ in block.succs:
        place = succ.preds.index(block) if succ.phis else 0
        for phi in succ.phis:
            _add_read(recipe_of, phi, place, block, before, at)


def _add_read(
    recipe_of: dict[Temp, Recipe], inst: Inst, index: int, block: Block, before: Inst, at: int
) -> None:
    src = inst.srcs[index]
    if isinstance(src, Temp):
        for part in src.parts:
            recipe = recipe_of.get(part)
            if recipe is not None:
                recipe.reads.append(Read(inst, index, block, before, at))


def _recipes_for(inst: Inst, block: Block, table: Table) -> list[Recipe]:
    op = inst.op
    size = len(inst.results[0].parts)
    access = inst.access
    if access is not None:
        is_plain = op.base.startswith("s_load") and op.form == "imm" and not access.volatile
        if not (is_plain and access.invariant and 0 <= inst.mods.get("offset", 0) < _NEAR_BYTES):
            return []
        piece = op if size == 1 else table[_PAIR_LOAD]
        return [Recipe(inst, block, first, piece) for first in range(0, size - 1 or 1, 2)]
    return [Recipe(inst, block, 0, op)] if size <= 2 and _is_cheap(inst) else []


def _is_cheap(inst: Inst) -> bool:
    """Also pure, and of the same result in each lane whichever lanes are active."""
    op = inst.op
    unit = SALU if inst.results[0].bank == SCALAR else VALU
    if op.index < 0 or not op.flags & unit or op.flags & _DEAR_OR_IMPURE:
        return False
    if inst.flags & (g.GLUED | g.CROSS_LANE) or op.form.startswith("dpp") or len(op.defs) != 1:
        return False
    if unit == VALU and op.implicit_writes:
        return False
    if any("f" in slot.type for slot in op.defs + op.srcs):  # the float mode may change in between
        return False
    for use in op.implicit_reads:
        if unit == SALU or use.reg != EXEC:
            return False
    for slot, src in zip(op.srcs, inst.srcs, strict=True):
        if slot.tied >= 0 or slot.fixed >= 0 or (slot.type == "mask" and unit == VALU):
            return False
        if not _is_plain(src):
            return False
    return True


def _is_plain(src: Source) -> bool:
    return isinstance(src, Imm) or (
        isinstance(src, Temp) and src.parts[0].inst.op is not g.IMPLICIT
    )
