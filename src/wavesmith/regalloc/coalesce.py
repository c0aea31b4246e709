"""Group the values that tuples, ties and phis want in related registers, hottest code first.

Where an operand's dword cannot join, it is copied: before the loop if it is the same on every trip
and a register can be spared, or else just before the instruction. Last, the values that lead from
a loop's phi to its next one join it, so that an accumulator stays in place.

Ensures, when it may copy: within an instruction, no dword is wanted in two places, and a source
that a result overwrites dies there.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, VECTOR, Block, Inst, Temp
from wavesmith.ir.liveness import Liveness, clobbers_early, tied_source
from wavesmith.ir.op import MFMA, WMMA
from wavesmith.ir.operands import VCC
from wavesmith.isa.target import Target
from wavesmith.regalloc.chains import join_chains
from wavesmith.regalloc.files import alignment, pinned_register
from wavesmith.regalloc.groups import Group, Groups
from wavesmith.regalloc.ranges import STEP, Ranges, first_after
from wavesmith.regalloc.tuple_copies import TupleCopies

NO_COPIES: Final = -1
_REUSE_SPAN: Final = 64 * STEP
_MAX_REMEMBERED: Final = 4
_TIE: Final = 0
_PHI: Final = 1
_TUPLE: Final = 2


class _Wish:
    def __init__(self, kind: int, block: Block, inst: Inst, position: int, index: int) -> None:
        self.kind = kind
        self.block = block
        self.inst = inst
        self.position = position
        self.index = index  # of the source
        self.result = 0  # that it is tied to


class _LinedUp:
    """A tuple that needed copies, and the last instruction to read them."""

    def __init__(self, parts: list[Temp], wish: _Wish) -> None:
        self.parts = parts
        self.wish = wish


def coalesce(liveness: Liveness, ranges: Ranges, target: Target, room: int) -> Groups:
    """Copies before loops may fill `room` registers. With NO_COPIES, there are none at all.

    `liveness` and `ranges.peaks` take in the copies.
    """
    return _Coalescer(liveness, ranges, target, room).run()


class _Coalescer:
    def __init__(self, liveness: Liveness, ranges: Ranges, target: Target, room: int) -> None:
        self.liveness = liveness
        self.function = liveness.function
        self.bank = liveness.bank
        self.ranges = ranges
        self.target = target
        self.may_copy = room != NO_COPIES
        self.groups = Groups(ranges)
        self.copies = TupleCopies(liveness, self.groups, target, room)
        self.wishes: dict[int, list[_Wish]] = {}  # by priority
        self.lined_up: dict[Temp, list[_LinedUp]] = {}  # by first part

    def run(self) -> Groups:
        for block in self.function.blocks:
            self._scan(block)
        for priority in sorted(self.wishes):
            for wish in self.wishes[priority]:
                if wish.kind == _PHI:
                    src = wish.inst.srcs[wish.index]
                    assert isinstance(src, Temp)
                    self.groups.unite(wish.inst.results[0], src)
                else:
                    self._line_up(wish)
        if self.bank == VECTOR:
            join_chains(self.function, self.groups)
        self.copies.insert()
        return self.groups

    def _wish(self, wish: _Wish) -> None:
        self.wishes.setdefault(wish.kind - 4 * wish.block.depth(), []).append(wish)

    def _scan(self, block: Block) -> None:
        bank = self.bank
        for phi in block.phis:
            if phi.results[0].bank == bank:
                if block.loop is not None and block.loop.header is block:
                    self.groups.own(phi.results[0]).is_carried = True
                for index, src in enumerate(phi.srcs):
                    if isinstance(src, Temp):
                        self._wish(_Wish(_PHI, block.preds[index], phi, 0, index))
        for number, inst in enumerate(block.insts):
            if inst.flags & g.APART << bank:
                continue
            for index, result in enumerate(inst.results):
                if result.bank == bank:
                    self._scan_result(inst, index, result)
            if self._is_constrained(inst):
                self._scan_operands(block, inst, self.ranges.position(block, number))

    def _scan_result(self, inst: Inst, index: int, result: Temp) -> None:
        groups = self.groups
        size = len(result.parts)
        pinned = pinned_register(inst, index, True, self.bank)
        if size > 1 or pinned >= 0:
            group = groups.new(size, alignment(self.target, self.bank, size))
            group.pinned = pinned
            for offset, part in enumerate(result.parts):
                groups.place(part, group, offset)
                if pinned >= 0:
                    groups.pins[part] = pinned + offset
        if self.bank == SCALAR and pinned < 0 and index < len(inst.op.defs):
            if inst.op.defs[index].type == "mask":
                groups.masks.append(result)

    def _is_constrained(self, inst: Inst) -> bool:
        slots = inst.op.srcs
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.bank == self.bank and index < len(slots):
                if len(src.parts) > 1 or slots[index].tied >= 0 or slots[index].fixed >= 0:
                    return True
        return inst.op.flags & (MFMA | WMMA) != 0

    def _scan_operands(self, block: Block, inst: Inst, position: int) -> None:
        ties = [tied_source(inst, index) for index in range(len(inst.results))]
        has_pinned_result = any(slot.fixed >= 0 for slot in inst.op.defs)
        claimed: list[Temp] = []
        whole: list[list[Temp]] = []  # operands that another may equal
        for index, src in enumerate(inst.srcs):
            if not isinstance(src, Temp) or src.bank != self.bank:
                continue
            pinned = pinned_register(inst, index, False, self.bank)
            is_pinned = pinned >= 0
            if pinned == VCC and self.bank == SCALAR:
                self.groups.carries.append(src)
            is_free = self._is_free(inst, index)
            if is_free and (len(src.parts) == 1 or src.parts in whole):
                continue
            wish = _Wish(_TIE if index in ties else _TUPLE, block, inst, position, index)
            wish.result = ties.index(index) if index in ties else 0
            overwritten = index in ties or (is_pinned and has_pinned_result)
            for offset in range(len(src.parts)):
                part = _operand(wish).parts[offset]
                if part in claimed or (overwritten and not self._may_overwrite(wish, part)):
                    part = self._copy(wish, offset)
                claimed.append(part)
            if is_free:
                whole.append(_operand(wish).parts)
            self._wish(wish)

    def _may_overwrite(self, wish: _Wish, value: Temp) -> bool:
        inst = wish.inst
        if clobbers_early(inst):
            for index, src in enumerate(inst.srcs):
                if index != wish.index and isinstance(src, Temp) and value in src.parts:
                    return False
        segments = self.ranges.segments[value.id]
        return segments[first_after(segments, wish.position) + 1] == wish.position + 1

    def _line_up(self, wish: _Wish) -> None:
        parts = _operand(wish).parts
        if wish.kind == _TIE:
            results = wish.inst.results[wish.result].parts
            for offset, part in enumerate(parts):
                if not self.groups.unite(results[offset], part) and self.may_copy:
                    self.groups.unite(results[offset], self._copy(wish, offset))
            return
        if self._reuse_copies(wish):
            return
        group, start = self._container(parts, wish)
        for offset, part in enumerate(parts):
            own = self.groups.find(part)
            is_welcome = own is None or own is group or self._brings_no_rival(own, offset, wish)
            if (
                not (is_welcome and self.groups.place(part, group, start + offset))
                and self.may_copy
            ):
                self._stand_in(wish, offset, group, start + offset)
        if _operand(wish).parts is not parts:
            self.lined_up.setdefault(parts[0], []).append(_LinedUp(parts, wish))

    def _brings_no_rival(self, own: Group, offset: int, wish: _Wish) -> bool:
        """Whether the group of one part leaves the places of the other parts free."""
        parts = _operand(wish).parts
        start = self.groups.offset_of[parts[offset].id] - offset
        return len(own.places) == 1 or self._has_room(own, start, parts, wish)

    def _stand_in(self, wish: _Wish, offset: int, group: Group, place: int) -> None:
        """For a dword of the operand that cannot have its place in the group."""
        part = _operand(wish).parts[offset]
        other: Temp | None = None
        if _is_filler(part, wish):
            other = self.groups.occupant(group, place, wish.position)
        elif self._is_free(wish.inst, wish.index):
            other = self.copies.before_loop(part, wish.block, group, place)
        if other is None:
            self.groups.place(self._copy(wish, offset), group, place)
        else:
            self._replace_part(wish, offset, other)

    def _reuse_copies(self, wish: _Wish) -> bool:
        """Take the copies that were made for the same tuple a little earlier, if they can last."""
        parts = _operand(wish).parts
        for earlier in self.lined_up.get(parts[0], [])[-_MAX_REMEMBERED:]:
            if earlier.parts == parts:
                operand = _operand(earlier.wish)
                copies = [p for p in operand.parts if p not in parts and not self._lasts(p, wish)]
                if any(not copy.inst.flags & g.SQUEEZED for copy in copies):  # it is a filler
                    continue
                distance = wish.position - earlier.wish.position
                is_near = earlier.wish.block is wish.block and 0 < distance < _REUSE_SPAN
                if not copies or (is_near and self.groups.extend(copies, wish.position + 1)):
                    self._replace_operand(wish, operand)
                    earlier.wish = wish
                    return True
        return False

    def _lasts(self, copy: Temp, wish: _Wish) -> bool:
        """Whether the copy was made before a loop that holds the instruction."""
        loop = self.copies.loops.get(copy)
        return loop is not None and loop.holds(wish.block)

    def _container(self, parts: list[Temp], wish: _Wish) -> tuple[Group, int]:
        """The group of one of the parts, if it has room for them all; else a new one."""
        align = alignment(self.target, self.bank, len(parts))
        for offset, part in enumerate(parts):
            group = self.groups.find(part)
            if group is not None:
                start = self.groups.offset_of[part.id] - offset
                is_aligned = start % align == 0 and max(group.pinned, 0) % align == 0
                if 0 <= start <= len(group.places) - len(parts) and is_aligned:
                    if self._has_room(group, start, parts, wish):
                        group.align = max(group.align, align)
                        return group, start
        return self.groups.new(len(parts), align), 0

    def _has_room(self, group: Group, start: int, parts: list[Temp], wish: _Wish) -> bool:
        """Whether the places of the parts that are not yet there are free at the instruction."""
        groups, position = self.groups, wish.position
        for offset, part in enumerate(parts):
            if groups.find(part) is group and groups.offset_of[part.id] == start + offset:
                continue
            if not 0 <= start + offset < len(group.places):
                continue
            segments = group.places[start + offset]
            index = first_after(segments, position - 1)
            if index < len(segments) and segments[index] <= position:
                if not (self.may_copy and _is_filler(part, wish)):
                    return False
                if groups.occupant(group, start + offset, position) is None:
                    return False
        return True

    def _copy(self, wish: _Wish, offset: int) -> Temp:
        part = _operand(wish).parts[offset]
        copy = self.copies.before(part, wish.block, wish.inst, wish.position)
        self._replace_part(wish, offset, copy)
        return copy

    def _replace_part(self, wish: _Wish, offset: int, part: Temp) -> None:
        old = _operand(wish).parts
        self._replace_operand(wish, self.function.join([*old[:offset], part, *old[offset + 1 :]]))

    def _replace_operand(self, wish: _Wish, operand: Temp) -> None:
        inst = wish.inst
        old = _operand(wish).parts
        for index, src in enumerate(inst.srcs):
            is_twin = isinstance(src, Temp) and len(old) > 1 and src.parts == old
            if index == wish.index or (
                is_twin and wish.kind == _TUPLE and self._is_free(inst, index)
            ):
                inst.srcs[index] = operand

    def _is_free(self, inst: Inst, index: int) -> bool:
        ties = [tied_source(inst, result) for result in range(len(inst.results))]
        return index not in ties and pinned_register(inst, index, False, self.bank) < 0


def _is_filler(part: Temp, wish: _Wish) -> bool:
    """Whether any value will do for it, even one that the instruction reads anyway."""
    if part.inst.op is not g.IMPLICIT or wish.inst.op.index < 0 or tied_source(wish.inst, 0) >= 0:
        return False
    tuples = [src for src in wish.inst.srcs if isinstance(src, Temp) and len(src.parts) > 1]
    return len(tuples) == 1


def _operand(wish: _Wish) -> Temp:
    src = wish.inst.srcs[wish.index]
    assert isinstance(src, Temp)
    return src
