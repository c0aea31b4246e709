"""Move values to the AGPRs, when the VGPRs cannot hold everything.

Matrix instructions, loads and stores take operands from either file; all else needs a copy. A web
is the dwords that must share a file, because operands, ties and phis join them. The webs that
relieve the VGPRs most for the fewest copies go first, as long as they cost less than spilling.

Requires: SSA form and legal operands, with no copies made since the ranges were measured.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import ACCUMULATOR, VECTOR, Block, Function, Inst, Temp, define
from wavesmith.ir.liveness import Liveness, tied_source
from wavesmith.ir.op import AGPR, MFMA, VALU, Slot
from wavesmith.ir.operands import Source
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.regalloc.files import constant_of
from wavesmith.regalloc.profile import Profile
from wavesmith.regalloc.ranges import Ranges, covers

_REUSE_DISTANCE: Final = 16  # instructions, for which a copy in a VGPR is kept


class _Web:
    def __init__(self) -> None:
        self.members: list[Temp] = []
        self.copies = 0  # by frequency
        self.heat = 0  # the frequency of the hottest instruction that can have it in an AGPR


def move_to_agprs(
    function: Function, target: Target, ranges: Ranges, vgprs: int, agprs: int
) -> bool:
    """Aims at `vgprs`, with at most `agprs`. Says whether it moved any, outdating the ranges."""
    vectors = Profile(function, ranges, vgprs)
    accumulators = Profile(function, Ranges(Liveness(function, ACCUMULATOR)), agprs)
    webs: list[_Web] = []
    prices: list[float] = []
    for web in _Webs(function).find():
        relief = sum([vectors.relief(ranges.segments[value.id]) for value in web.members])
        if relief:
            webs.append(web)
            prices.append((web.copies + 1) / relief)
    is_scarce = max(ranges.peaks) > vgprs + agprs
    moved: list[Temp] = []
    for index in sorted(range(len(webs)), key=prices.__getitem__):
        lives = [ranges.segments[value.id] for value in webs[index].members]
        if _beats_spilling(webs[index], lives, vectors, is_scarce) and _fits(lives, accumulators):
            moved += webs[index].members
            for segments in lives:
                vectors.take_out(segments)
    if moved:
        _Mover(function, target, moved).run()
    return bool(moved)


def _beats_spilling(web: _Web, lives: list[list[int]], vectors: Profile, is_scarce: bool) -> bool:
    """A spilled dword costs a store and a reload, or in a loop at least a reload for each trip."""
    cells = [cell for cell in [vectors.worst_cell(segments) for segments in lives] if cell >= 0]
    if not cells:
        return False
    cell = max(cells, key=vectors.frequencies.__getitem__)
    dwords = len([segments for segments in lives if covers(segments, cell * vectors.span)])
    if is_scarce and web.heat < vectors.frequencies[cell]:
        return False  # it can wait in scratch, and leave the AGPRs to the spills of hotter code
    return web.copies < dwords * max(vectors.frequencies[cell], 2)


def _fits(lives: list[list[int]], accumulators: Profile) -> bool:
    """If so, they are put in."""
    before = list(accumulators.levels)
    # Values that follow each other in one register would count twice in the cell where they meet.
    for segments in _laid_end_to_end(lives):
        accumulators.put_in(segments)
    if accumulators.is_relieved():
        return True
    accumulators.levels = before
    return False


def _laid_end_to_end(lives: list[list[int]]) -> list[list[int]]:
    rows: list[list[int]] = []
    pieces = [(life[at], life[at + 1]) for life in lives for at in range(0, len(life), 2)]
    for start, end in sorted(pieces):
        for row in rows:
            if row[-1] <= start:
                row += [start, end]
                break
        else:
            rows.append([start, end])
    return rows


def _takes_either(inst: Inst, slots: list[Slot], index: int) -> bool:
    op = inst.op
    is_able = op.index >= 0 and (op.flags & MFMA != 0 or not op.flags & VALU)
    return is_able and index < len(slots) and slots[index].accepts & AGPR != 0


class _Webs:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.parents = list(range(function.id_count))
        self.values: list[Temp] = []
        self.copies = [0] * function.id_count
        self.heats = [0] * function.id_count

    def find(self) -> list[_Web]:
        for block in self.function.blocks:
            for phi in block.phis:
                if phi.results[0].bank == VECTOR:
                    self.values.append(phi.results[0])
                    self._unite(phi.results + [src for src in phi.srcs if isinstance(src, Temp)])
            for inst in block.insts:
                self._scan(inst, frequency(block))
        webs: dict[int, _Web] = {}
        for value in self.values:
            root = self._root(value.id)
            if root not in webs:
                webs[root] = _Web()
            web = webs[root]
            web.members.append(value)
            web.copies += self.copies[value.id]
            web.heat = max(web.heat, self.heats[value.id])
        return [web for web in webs.values() if web.heat]

    def _scan(self, inst: Inst, weight: int) -> None:
        """One bit says which file all the data of a memory instruction is in."""
        together: list[Temp] = []
        for index, result in enumerate(inst.results):
            if result.bank == VECTOR:
                self.values += result.parts
                is_free = inst.op is g.IMPLICIT or _is_inline_constant(result)
                if self._note(
                    result, _takes_either(inst, inst.op.defs, index), 0 if is_free else weight
                ):
                    together += result.parts
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.bank == VECTOR:
                if self._note(src, _takes_either(inst, inst.op.srcs, index), weight):
                    if inst.op.flags & MFMA and index != tied_source(inst, 0):
                        self._unite(src.parts)
                    else:
                        together += src.parts
        self._unite(together)

    def _note(self, operand: Temp, takes_either: bool, weight: int) -> bool:
        for part in operand.parts:
            if takes_either:
                self.heats[part.id] = max(self.heats[part.id], weight)
            else:
                self.copies[part.id] += weight
        return takes_either

    def _root(self, id: int) -> int:
        parents = self.parents
        while parents[id] != id:
            parents[id] = parents[parents[id]]
            id = parents[id]
        return id

    def _unite(self, values: list[Temp]) -> None:
        for value in values:
            self.parents[self._root(value.id)] = self._root(values[0].id)


def _is_inline_constant(value: Temp) -> bool:
    constant = constant_of(value)
    return constant is not None and -16 <= constant.signed() <= 64


class _Mover:
    """Each moved value gets a twin in the AGPRs. It stays itself only where a VGPR must make it."""

    def __init__(self, function: Function, target: Target, moved: list[Temp]) -> None:
        self.function = function
        self.table = opcodes(target)
        self.twins = {value: function.new_dword(ACCUMULATOR) for value in moved}
        self.insts: list[Inst] = []
        self.recent: dict[Temp, tuple[Temp, int]] = {}  # a copy in a VGPR, and where it was read

    def run(self) -> None:
        for block in self.function.blocks:
            for phi in block.phis:
                if phi.results[0] in self.twins:
                    phi.results = [self._as_result(phi.results[0], phi)]
                    phi.srcs = [self.twins[s] if isinstance(s, Temp) else s for s in phi.srcs]
            self._move_block(block)

    def _move_block(self, block: Block) -> None:
        self.insts = []
        self.recent = {}
        for inst in block.insts:
            for index, src in enumerate(inst.srcs):
                if isinstance(src, Temp) and any(part in self.twins for part in src.parts):
                    if _takes_either(inst, inst.op.srcs, index):
                        parts = [self.twins[part] for part in src.parts]
                    else:
                        parts = [self._in_vgpr(part, inst) for part in src.parts]
                    inst.srcs[index] = self.function.join(parts)
            self.insts.append(inst)
            for index, result in enumerate(inst.results):
                if inst.op is g.IMPLICIT or _takes_either(inst, inst.op.defs, index):
                    if result.parts[0] in self.twins:
                        inst.results = list(inst.results)
                        inst.results[index] = self._as_result(result, inst)
                else:
                    self._copy_in(result, inst)
        block.insts = self.insts

    def _as_result(self, result: Temp, inst: Inst) -> Temp:
        twin = self.function.join([self.twins[part] for part in result.parts])
        for part in [twin, *twin.parts]:
            part.inst = inst
        return twin

    def _copy_in(self, result: Temp, inst: Inst) -> None:
        for part in result.parts:
            if part in self.twins:
                source: Source = inst.srcs[0] if _is_inline_constant(part) else part
                write = self.table["v_accvgpr_write_b32_e64"]
                self.insts.append(define(write, self.twins[part], [source], inst.line))
                self.recent[part] = part, len(self.insts)

    def _in_vgpr(self, value: Temp, reader: Inst) -> Temp:
        if value not in self.twins:
            return value
        copy, position = self.recent.get(value, (value, -_REUSE_DISTANCE))
        if len(self.insts) - position >= _REUSE_DISTANCE:
            copy = self.function.new_dword(VECTOR)
            read = self.table["v_accvgpr_read_b32_e64"]
            self.insts.append(define(read, copy, [self.twins[value]], reader.line))
        self.recent[value] = copy, len(self.insts)
        return copy
