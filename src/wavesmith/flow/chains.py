"""Go from one short `if` straight into the next, without restoring EXEC between them.

In a row of guarded loads, or the steps of a reduction, the block between two `if`s only works out
the next condition. `raise_conditions` moves that vector work above the first. The block then needs
no lanes, and `skip_restore` makes the next mask straight from the saved one.
"""

from __future__ import annotations

from typing import Final

from wavesmith.flow.frontiers import find_twins
from wavesmith.flow.masks import Masks
from wavesmith.flow.speculate import is_pure
from wavesmith.ir import generic as g
from wavesmith.ir.core import VECTOR, Block, Function, Inst, Temp, define
from wavesmith.ir.op import SALU, SMEM, VMEM
from wavesmith.ir.operands import EXEC, Imm, Source, Undef, Use
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

_MAX_LINKS: Final = 7  # each holds a mask from the top of the chain
_MAX_VGPRS: Final = 4  # that a chain makes live early
_MAX_LINK_SIZE: Final = 12
_MAX_ARMS_SIZE: Final = 40


def raise_conditions(function: Function, target: Target) -> None:
    """Requires: legal operands."""
    blocks = function.blocks
    links = [block for block in blocks if _may_be_link(blocks, block)]
    twins = find_twins(blocks) if links else []
    chains: dict[Block, _Chain] = {}  # by their last blocks
    for block in links:
        above = twins[block.index]
        if above is not None and above is block.idom:
            chain = chains.pop(above, None) or _Chain(function, target, above)
            if chain.extend(block):
                chains[block] = chain


def _may_be_link(blocks: list[Block], block: Block) -> bool:
    above = block.idom
    if len(block.preds) < 2 or len(block.insts) > _MAX_LINK_SIZE or above is None:
        return False
    if block.insts[-1].op is not g.IF or above.insts[-1].op is not g.IF:
        return False
    size = 0
    for index in range(above.index + 1, block.index):
        size += len(blocks[index].insts)
        if size > _MAX_ARMS_SIZE or blocks[index].loop is not block.loop:
            return False
    return True


class _Chain:
    def __init__(self, function: Function, target: Target, top: Block) -> None:
        self.function = function
        self.move = opcodes(target)["v_mov_b32_e32"]
        self.top = top
        self.late: set[Temp] = set()  # the dwords that are made below the top
        self.links = 0
        self.vgprs = 0

    def extend(self, link: Block) -> bool:
        """Raise all of the block's vector work, or none."""
        self.late.update([part for phi in link.phis for part in phi.results[0].parts])
        rising = self._find_rising(link)
        if rising is None:
            return False
        edge = _skipping_edge(link)
        constants = [] if edge is None else _constant_phis(edge)
        read = {part for inst in rising for part in _sources(inst)}
        made = [part for inst in rising for part in _results(inst)]
        self.vgprs += len(constants) + len([p for p in made if p.bank == VECTOR and p not in read])
        self.links += 1
        if self.vgprs > _MAX_VGPRS or self.links > _MAX_LINKS:
            return False
        link.insts = [inst for inst in link.insts if inst not in rising]
        self.late.update([part for inst in link.insts for part in _results(inst)])
        if edge is not None:
            place = edge.succs[0].preds.index(edge)
            rising += [self._take_constant(phi, place) for phi in constants]
        for inst in rising:
            for part in _results(inst):
                part.block = self.top
        self.top.insts[-1:-1] = rising
        return True

    def _find_rising(self, link: Block) -> list[Inst] | None:
        """What needs lanes, and what that is made of. None if some of it cannot move."""
        rising: list[Inst] = []
        wanted: set[Temp] = set()
        for inst in reversed(link.insts[:-1]):
            is_wanted = any(part in wanted for part in _results(inst))
            if is_wanted or (_needs_lanes(inst) and inst.op is not g.WAVE_BARRIER):
                if not inst.results or not is_pure(inst) or _is_glued_to(inst, link):
                    return None
                rising.insert(0, inst)
                wanted.update(_sources(inst))
        if not wanted.isdisjoint(self.late) or any(self._may_be_in_flight(v) for v in wanted):
            return None
        return rising

    def _may_be_in_flight(self, value: Temp) -> bool:
        """To wait for a load at the top would hold back the loads in the arms."""
        sources = value.inst.srcs if value.inst.op is g.PHI else [value]
        if not any(isinstance(src, Temp) and src.inst.op.flags & VMEM for src in sources):
            return False
        return not any(value in _sources(inst) for inst in self.top.insts[-_MAX_ARMS_SIZE:])

    def _take_constant(self, phi: Inst, place: int) -> Inst:
        """The allocator would put this move in the link."""
        value = self.function.new_dword(VECTOR)
        move = define(self.move, value, [phi.srcs[place]], phi.line)
        phi.srcs[place] = value
        return move


def _is_glued_to(inst: Inst, block: Block) -> bool:
    return block.insts[block.insts.index(inst) + 1].flags & g.GLUED != 0


def _skipping_edge(branch: Block) -> Block | None:
    for succ in branch.succs:
        if len(succ.insts) == len(succ.preds) == len(succ.succs) == 1 and succ.loop is branch.loop:
            return succ if succ.succs[0].idom is branch else None
    return None


def _constant_phis(edge: Block) -> list[Inst]:
    join = edge.succs[0]
    place = join.preds.index(edge)
    phis = [phi for phi in join.phis if phi.results[0].bank == VECTOR]
    return [
        p for p in phis if isinstance(p.srcs[place], Imm) and not isinstance(p.srcs[place], Undef)
    ]


def _sources(inst: Inst) -> list[Temp]:
    return [part for src in inst.srcs if isinstance(src, Temp) for part in src.parts]


def _results(inst: Inst) -> list[Temp]:
    return [part for result in inst.results for part in result.parts]


def _is_exec(source: Source) -> bool:
    return isinstance(source, Use) and source.reg & ~1 == EXEC


def _needs_lanes(inst: Inst) -> bool:
    if inst.op.index < 0 or not inst.op.flags & (SALU | SMEM):
        return True
    writes_exec = any(write.reg & ~1 == EXEC for write in inst.writes())
    return writes_exec or any(_is_exec(use) for use in inst.reads())


def skip_restore(masks: Masks, block: Block) -> None:
    """For a block of the wave's graph that starts by restoring EXEC. Leaves values forwarded."""
    saved = block.insts[0].srcs[0]
    assert isinstance(saved, Temp)
    position = 1
    while not _needs_lanes(block.insts[position]):  # as the terminator does
        position += 1
    inst = block.insts[position]
    name = masks.narrowings.get(inst)
    if name is None:
        return
    for result in inst.results:
        for copy, part in zip(result.parts, saved.parts, strict=True):
            copy.forward = part
    masks.enter(block, block.insts[1:position], inst.line)
    masks.set_exec(name, [saved, inst.srcs[-1]])
    block.insts = masks.insts + block.insts[position + 1 :]
