"""The copies that put a dword where an operand wants it, when the dword itself cannot be there."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Inst, Loop, Temp, define
from wavesmith.ir.liveness import Liveness
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.regalloc.files import constant_of
from wavesmith.regalloc.groups import Group, Groups
from wavesmith.regalloc.ranges import entry_to, overlap

_COPIES: Final = ("s_mov_b32", "v_mov_b32_e32", "v_accvgpr_mov_b32")  # by bank
_GAPS: Final = 4  # registers that are left for the gaps between tuples


class TupleCopies:
    """The code changes only at `insert`, so until then the ranges hold."""

    def __init__(self, liveness: Liveness, groups: Groups, target: Target, room: int) -> None:
        self.liveness = liveness
        self.groups = groups
        self.ranges = groups.ranges
        self.target = target
        self.room = room - _GAPS
        self.loops: dict[Temp, Loop] = {}  # that each copy before a loop lasts through
        self._spare: dict[Loop, int] = {}
        self._pending: dict[Inst, list[Inst]] = {}  # to go before each
        self._changed: dict[Block, None] = {}

    def before(self, value: Temp, block: Block, inst: Inst, position: int) -> Temp:
        """A copy that lasts until the instruction has read it."""
        function = self.liveness.function
        copy = function.new_dword(value.bank)
        copy.block = block
        self.ranges.add(copy, position - 1, position + 1)
        if value.inst.op is g.IMPLICIT or constant_of(value) is not None:
            define(value.inst.op, copy, list(value.inst.srcs), inst.line)
        else:
            define(opcodes(self.target)[_COPIES[value.bank]], copy, [value], inst.line)
        copy.inst.flags = g.SQUEEZED
        self._pending.setdefault(inst, []).append(copy.inst)
        self._changed[block] = None
        return copy

    def before_loop(self, value: Temp, block: Block, group: Group, offset: int) -> Temp | None:
        """A copy that has this place in the group throughout the block's loop, if one can."""
        loop = block.loop
        if loop is None or (loop.holds(value.block) and constant_of(value) is None):
            return None
        preheader = entry_to(loop)
        if preheader is None:
            return None
        first, last = loop.header.index, loop.latch.index
        if loop not in self._spare:
            self._spare[loop] = self.room - max(self.ranges.peaks[first : last + 1])
        position = self.ranges.position(preheader, len(preheader.insts) - 1)
        extent = [position - 1, self.ranges.starts[last + 1]]
        if self._spare[loop] <= 0 or overlap(group.places[offset], extent):
            return None
        copy = self.before(value, preheader, preheader.insts[-1], position)
        self.ranges.segments[copy.id] = extent
        self.groups.place(copy, group, offset)
        self._keep_through(copy, loop)
        return copy

    def _keep_through(self, copy: Temp, loop: Loop) -> None:
        liveness = self.liveness
        self.loops[copy] = loop
        liveness.live_out[loop.header.index - 1].append(copy)
        for index in range(loop.header.index, loop.latch.index + 1):
            liveness.live_in[index].append(copy)
            liveness.live_out[index].append(copy)
            self.ranges.peaks[index] += 1
        self._spare = {loop: self._spare[loop] - 1}

    def insert(self) -> None:
        for block in self._changed:
            insts: list[Inst] = []
            for inst in block.insts:
                if inst in self._pending:
                    insts += self._pending[inst]
                insts.append(inst)
            block.insts = insts
            self.ranges.peaks[block.index] = self.liveness.peak(block)
