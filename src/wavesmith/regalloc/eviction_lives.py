"""Where each value of one bank is referred to, and where the live values do not fit.

A position counts instructions from the start of the function. A point is a position at which
registers are short; points have a numbering of their own. Ranges leave out their ends, and a list
of them is flat: first, end, first, end.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Final

from wavesmith.ir.core import Block, Inst, Loop, Temp
from wavesmith.ir.generic import APART
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.op import MFMA, WMMA

NEVER: Final = 1 << 40
_UNIT: Final = 4  # dwords, in the widest load or store
_WMMA_UNIT: Final = 8  # all its operands are this wide, so a smaller hole is of no use
_NO_PHIS: Final[dict[int, Temp]] = {}


class Life:
    def __init__(self, value: Temp, block: Block, born: int) -> None:
        self.value = value
        self.block = block
        self.born = born  # for a phi, the position before its block
        self.reads: list[int] = []  # a phi reads at the last position of the predecessor
        self.feeds = _NO_PHIS  # by index in `reads`: the phi that it becomes over a back edge
        self.passes: list[int] = []  # ranges of the points in the blocks that it outlives
        self.width = 1  # of the widest tuple in which it is wanted
        self.unit = 0  # shared with its neighbours there, which should leave when it does
        self.gaps = 0  # how many it has; see `eviction_gaps`
        self.covered = 0  # the points in them
        self.paid = 0  # what the plan has spent on storing it

    def next_read(self, position: int) -> int:
        index = bisect_left(self.reads, position)
        return self.reads[index] if index < len(self.reads) else NEVER


class Lives:
    def __init__(self, liveness: Liveness, peaks: list[int], limit: int) -> None:
        """`peaks` is each block's pressure."""
        self.liveness = liveness
        self.peaks = peaks
        self.limit = limit
        self.starts: list[int] = []  # of each block, and the end of the last
        self.blocks: list[Block] = []  # by position
        self.points: list[int] = []  # the position of each
        self.excess: list[int] = []  # the registers lacking at each point
        self.before: list[int] = [0]  # by position, the points before it
        self.of: dict[Temp, Life] = {}
        self._units = 0
        for block in liveness.function.blocks:
            self._find_points(block)
            self._find_references(block)
            if peaks[block.index] > limit:
                first = self.before[self.starts[block.index]]
                for value in liveness.live_out[block.index]:
                    add_range(self.of[value].passes, first, len(self.points))
        self.starts.append(len(self.blocks))

    def inst_at(self, position: int) -> Inst:
        """Until the spiller changes the code."""
        block = self.blocks[position]
        return block.insts[position - self.starts[block.index]]

    def start_of(self, loop: Loop) -> int:
        return self.starts[loop.header.index]

    def end_of(self, loop: Loop) -> int:
        return self.starts[loop.latch.index + 1]

    def _find_points(self, block: Block) -> None:
        self.starts.append(len(self.blocks))
        if self.peaks[block.index] <= self.limit:
            self.before += [len(self.points)] * len(block.insts)
        else:
            profile: list[int] = []
            self.liveness.peak(block, profile)
            for index, pressure in enumerate(profile):
                if pressure > self.limit:
                    self.points.append(len(self.blocks) + index)
                    self.excess.append(pressure - self.limit)
                self.before.append(len(self.points))
        self.blocks += [block] * len(block.insts)

    def _find_references(self, block: Block) -> None:
        position = self.starts[block.index]
        for value in self.liveness.phi_results(block):
            self.of[value] = Life(value, block, position - 1)
        for inst in block.insts:
            if not inst.flags & APART << self.liveness.bank:
                self._find_operands(block, inst, position)
            position += 1
        for succ in block.succs:
            if succ.phis:
                self._find_phi_reads(block, succ, position - 1)

    def _find_operands(self, block: Block, inst: Inst, position: int) -> None:
        bank = self.liveness.bank
        for src in inst.srcs:
            if isinstance(src, Temp) and src.bank == bank:
                for part in src.parts:
                    self.of[part].reads.append(position)
                if len(src.parts) > 1:
                    self._join(inst, src.parts)
        for result in inst.results:
            if result.bank == bank:
                for part in result.parts:
                    self.of[part] = Life(part, block, position)
                if len(result.parts) == 2 or inst.op.flags & (MFMA | WMMA):
                    self._join(inst, result.parts)

    def _join(self, inst: Inst, parts: list[Temp]) -> None:
        size = _WMMA_UNIT if inst.op.flags & WMMA else _UNIT
        for index, part in enumerate(parts):
            self._units += index % size == 0
            life = self.of[part]
            if life.width < len(parts):
                life.width, life.unit = len(parts), self._units

    def _find_phi_reads(self, block: Block, succ: Block, position: int) -> None:
        place = succ.preds.index(block)
        for phi in succ.phis:
            src = phi.srcs[place]
            if isinstance(src, Temp) and src.bank == self.liveness.bank:
                life = self.of[src]
                if succ.index <= block.index:
                    life.feeds = {**life.feeds, len(life.reads): phi.results[0]}
                life.reads.append(position)


def add_range(ranges: list[int], first: int, end: int) -> None:
    if first >= end:
        return
    if ranges and ranges[-1] == first:
        ranges[-1] = end
    else:
        ranges.append(first)
        ranges.append(end)
