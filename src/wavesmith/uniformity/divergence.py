"""Find the values that may differ between the active lanes of a wave.

Divergence starts at lane ids, atomics and private memory, and follows operands. It reaches the
phis where two paths from a divergent branch first meet. If lanes can leave a loop on different
trips, whatever reads one of its values afterwards diverges too, unless that value is the same on
every trip. The value itself stays uniform.

Requires: `flow.normalize`, and `Temp.block`.
Ensures:  `Temp.divergent` and `Loop.divergent`. The code is not changed.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import same_value
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp
from wavesmith.ir.op import CONVERGENT, EFFECTS, LOADS, SGPR, STORES
from wavesmith.ir.operands import Source
from wavesmith.uniformity.joins import Joins
from wavesmith.uniformity.lane_bits import UNKNOWN, varying_result_bits
from wavesmith.uniformity.spread import Spread

_IMPURE: Final = LOADS | STORES | EFFECTS | CONVERGENT


class Escape:
    """A read, outside a loop, of a value made in it."""

    def __init__(self, inst: Inst, index: int, value: Temp, block: Block) -> None:
        self.inst = inst
        self.index = index
        self.value = value
        self.block = block  # for a phi, the predecessor


def is_always_uniform(inst: Inst, index: int) -> bool:
    """Whether result `index` is one scalar for the wave, as those of v_readlane are."""
    slots = inst.op.defs
    return inst.op is g.BALLOT or (
        index < len(slots) and slots[index].accepts == SGPR and slots[index].type != "mask"
    )


def _starts_divergence(inst: Inst) -> bool:
    access = inst.access
    if access is not None and (access.space == g.PRIVATE_SPACE or access.space == g.FLAT_SPACE):
        return True
    return inst.flags & g.PER_LANE != 0 or inst.op is g.ATOMIC


class Divergence(Spread):
    """`ids` gives the bits that vary in each work-item id, where that is known."""

    def __init__(self, function: Function, ids: dict[Temp, int]) -> None:
        super().__init__()
        self.blocks = function.blocks
        # Values that vary only in these bits do not count as divergent until the end.
        self.varying = dict(ids)
        self.escapes: dict[Loop, list[Escape]] = {}
        self._branches: dict[Inst, Block] = {}  # those not yet known to diverge
        self._joins: Joins | None = None
        self._anchors: dict[Temp, int] = {}

    def run(self) -> None:
        in_loops = False
        follows_bits = bool(self.varying)
        for block in self.blocks:
            in_loops = in_loops or block.loop is not None
            if len(block.succs) > 1:
                self._branches[block.insts[-1]] = block
            for inst in block.phis + block.insts:
                escaped = in_loops and self._note_escapes(inst, block)
                if inst.results or inst.op is g.IF:
                    starts = self._follow_bits(inst) if follows_bits else _starts_divergence(inst)
                    self.visit(inst, escaped or starts)
        for value, bits in self.varying.items():
            value.divergent = value.divergent or bits != 0

    def _follow_bits(self, inst: Inst) -> bool:
        """Says whether the instruction diverges even if none of its sources does in full."""
        if inst.results and inst.results[0] in self.varying:
            return False
        for src in inst.srcs:
            if isinstance(src, Temp) and self.varying.get(src, 0):
                bits = varying_result_bits(inst, self.varying)
                if bits == UNKNOWN:
                    return True
                result = inst.results[0]
                self.varying[result] = bits
                for phi in self.waiting_on(result) if bits else []:  # it came round a loop
                    self.queue(phi)
                self.settle()
                return False
        return _starts_divergence(inst)

    def _note_escapes(self, inst: Inst, block: Block) -> bool:
        escaped = False
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.block is not block:
                loop = src.block.loop
                while loop is not None and not loop.holds(block):
                    reader = block.preds[index] if inst.op is g.PHI else block
                    self.escapes.setdefault(loop, []).append(Escape(inst, index, src, reader))
                    escaped = escaped or (loop.divergent and not self.is_invariant(src, loop))
                    loop = loop.parent
        return escaped

    def holds(self, value: Temp) -> bool:
        return value.divergent

    def give(self, inst: Inst) -> None:
        for index, result in enumerate(inst.results):
            if not result.divergent and not is_always_uniform(inst, index):
                result.divergent = True
                self.wake(result)
        if inst.op is g.IF and inst in self._branches:
            self._part_ways(self._branches.pop(inst))

    def _part_ways(self, branch: Block) -> None:
        joins = self._joins = self._joins or Joins(self.blocks)
        for block in joins.of_branch(branch):
            self.join(block, branch)
        loop, source = branch.loop, branch
        while loop is not None and not loop.divergent and joins.splits(source, loop):
            self.split(loop, branch)
            for block in joins.of_exits(loop):
                self.join(block, branch)
            source = loop.latch
            loop = loop.parent

    def join(self, block: Block, branch: Block) -> None:
        """Lanes that `branch` parted come to the block by different edges."""
        for phi in block.phis:
            if has_a_choice(phi):
                self.queue(phi)

    def split(self, loop: Loop, branch: Block) -> None:
        """Because of `branch`, some lanes go round again while others have left."""
        loop.divergent = True
        for escape in self.escapes.get(loop, []):
            if not self.is_invariant(escape.value, loop):
                self.queue(escape.inst)

    def left_apart(self, value: Temp, reader: Block) -> Loop | None:
        """A loop whose lanes bring different trips' values to the reader, if there is one."""
        loop = value.block.loop
        while loop is not None and not loop.holds(reader):
            if loop.divergent and not self.is_invariant(value, loop):
                return loop
            loop = loop.parent
        return None

    def is_invariant(self, value: Temp, loop: Loop) -> bool:
        """Whether it is a pure function of values from before the loop."""
        anchors = self._anchors  # the last block that has a phi or an effect that it depends on
        work = [value]
        while value not in anchors:
            top = work[-1]
            if top in anchors or not _is_pure(top.inst):
                anchors.setdefault(work.pop(), top.block.index)
                continue
            sources = [src for src in top.inst.srcs if isinstance(src, Temp)]
            unknown = [src for src in sources if src not in anchors]
            if not unknown:
                anchors[top] = max([anchors[src] for src in sources], default=0)
            work += unknown
        return anchors[value] < loop.header.index


def _is_pure(inst: Inst) -> bool:
    return not (inst.op is g.PHI or inst.op.flags & _IMPURE or inst.flags & g.CROSS_LANE)


def has_a_choice(phi: Inst) -> bool:
    """Whether its value depends on the edge."""
    only: Source | None = None
    for src in phi.srcs:
        if src is not phi.results[0]:
            if only is not None and not same_value(only, src):
                return True
            only = src
    return False
