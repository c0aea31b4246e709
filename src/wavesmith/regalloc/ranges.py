"""Where each value is live, as segments of the code laid end to end.

A list of segments is flat and sorted: start, end, start, end. An end is exclusive. Instruction
`i` of a block reads at `position(block, i)` and writes one later, so a result can take over the
register of a source that dies there.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import ACCUMULATOR, NO_BANK, SCALAR, VECTOR_SLOT, Block, Inst, Loop, Temp
from wavesmith.ir.generic import APART, SQUEEZED
from wavesmith.ir.liveness import Liveness, clobbers_early, room_needed, tied_source
from wavesmith.ir.op import LOADS, SMEM, STORES, VMEM

STEP: Final = 4
FOREVER: Final = 1 << 60
NO_SEGMENTS: Final[list[int]] = []
_NOT_LIVE: Final = -1  # the `reg` of any value before it is assigned
_APART_FROM_ALL: Final = (APART << VECTOR_SLOT + 1) - APART
_LOAD_SHADOW: Final = 24 * STEP  # by then the rest of it has likely been awaited
_STORE_SHADOW: Final = 2 * STEP  # CDNA3 ISA 4.5: a wide store's data is read two states late


class Ranges:
    def __init__(self, liveness: Liveness, has_hazards: bool = False) -> None:
        """`has_hazards` if it takes a nop to overwrite the sources of a memory instruction."""
        function = liveness.function
        self.bank = liveness.bank
        self.starts = [0]  # of each block, and of the end
        for block in function.blocks:
            self.starts.append(self.starts[-1] + STEP * (len(block.insts) + 1))
        self.segments = [NO_SEGMENTS] * function.id_count
        self.crossing: list[Temp] = []  # the values that are live in more than one block
        self.pressure = [0] * (self.starts[-1] // STEP)  # registers needed, by position // STEP
        self.peaks: list[int] = []  # the most of that, by block
        # By the end of a segment at a memory instruction: until when writing its register would
        # cost a nop, or a wait for a dword that is loaded and never read.
        self.shadows: dict[int, int] = {}
        self.has_accumulators = False  # whether the function has any, whatever the bank
        self._clause_end = 0
        self._hazards = (SMEM if self.bank == SCALAR else VMEM) if has_hazards else 0
        for block in function.blocks:
            self._add_block(liveness, block)
        for value in self.crossing:
            self.segments[value.id][-1] = value.mark

    def position(self, block: Block, index: int) -> int:
        return self.starts[block.index] + STEP * index + 2

    def add(self, value: Temp, start: int, end: int) -> None:
        """For a value made after the others."""
        self.segments += [NO_SEGMENTS] * (value.id + 1 - len(self.segments))
        self.segments[value.id] = [start, end]

    def _add_block(self, liveness: Liveness, block: Block) -> None:
        """Most values only pass through, so that touches no list: `reg` is where a value that is
        live at this point of the walk ends in the block, and `mark` where its last segment ends."""
        start, end = self.starts[block.index], self.starts[block.index + 1]
        live_out = liveness.live_out[block.index]
        for value in live_out:
            value.reg = end
            if value.block is block:
                self.crossing.append(value)
        self.pressure[end // STEP - 1] = len(live_out)
        self._walk_back(block, len(live_out))
        live_in = liveness.live_in[block.index]
        for value in live_in:
            if value.mark != start:
                own = self.segments[value.id]
                own[-1] = value.mark
                own += [start, start]
            value.mark = value.reg
            value.reg = _NOT_LIVE
        phis = liveness.phi_results(block)
        for value in phis:
            self._begin(value, start)
        peak = max(self.pressure[start // STEP], len(live_in) + len(phis))
        self.pressure[start // STEP] = peak
        for cell in range(start // STEP, end // STEP):
            peak = max(peak, self.pressure[cell])
        self.peaks.append(peak)

    def _walk_back(self, block: Block, live: int) -> None:
        apart = APART << self.bank
        reads = self.position(block, len(block.insts))
        for inst in reversed(block.insts):
            reads -= STEP
            if inst.flags & apart:
                self.pressure[reads // STEP] = live
            else:
                live = self._step_back(inst, reads, live)
            inst.flags &= ~SQUEEZED
            if not inst.flags & APART << ACCUMULATOR:
                self.has_accumulators = True
            if inst.op.flags & self._hazards:
                self._cast_shadow(inst, reads)
            else:
                self._clause_end = 0

    def _step_back(self, inst: Inst, reads: int, live: int) -> int:
        """From the number of values that are live after it to that before it."""
        bank = self.bank
        banks = written = 0
        for result in inst.results:
            banks |= _flag_of(result)
            if result.bank == bank:
                written += len(result.parts)
                live -= self._define(inst, result, reads)
        needed = live + written
        for src in inst.srcs:
            if isinstance(src, Temp):
                banks |= _flag_of(src)
                if src.bank == bank:
                    for part in src.parts:
                        if part.reg == _NOT_LIVE:
                            part.reg = reads + 1
                            live += 1
        inst.flags = (inst.flags | _APART_FROM_ALL) ^ banks
        if written > 1 or (written and clobbers_early(inst)):
            needed = max(needed, live + room_needed(inst, bank, written))
        self.pressure[reads // STEP] = max(needed, live)
        return live

    def _define(self, inst: Inst, result: Temp, reads: int) -> int:
        """Gives how many of its dwords were live."""
        first = reads if clobbers_early(inst) and tied_source(inst, 0) < 0 else reads + 1
        live = 0
        for part in result.parts:
            if part.reg == _NOT_LIVE:
                part.reg = reads + 2
            else:
                live += 1
            self._begin(part, first)
        if 0 < live < len(result.parts) and inst.op.flags & LOADS:
            self.shadows[reads + 2] = reads + _LOAD_SHADOW
        return live

    def _begin(self, value: Temp, start: int) -> None:
        value.mark = max(value.reg, start + 1)
        value.reg = _NOT_LIVE
        self.segments[value.id] = [start, value.mark]

    def _cast_shadow(self, inst: Inst, reads: int) -> None:
        """A clause that may be replayed must not overwrite any of its sources."""
        until = self._clause_end
        self._clause_end = until or reads + 2
        if inst.op.flags & STORES:
            until = max(until, reads + 2 + _STORE_SHADOW)
        if until:
            self.shadows[reads + 1] = until


def _flag_of(value: Temp) -> int:
    return 0 if value.bank == NO_BANK else APART << value.bank


def first_after(segments: list[int], position: int) -> int:
    """The index of the first segment that ends after `position`."""
    low, high = 0, len(segments) // 2
    while low < high:
        middle = (low + high) // 2
        if segments[2 * middle + 1] <= position:
            low = middle + 1
        else:
            high = middle
    return 2 * low


def overlap(a: list[int], b: list[int]) -> bool:
    if len(a) > len(b):
        a, b = b, a
    if not a or a[0] >= b[-1]:
        return False
    for index in range(0, len(a), 2):
        other = first_after(b, a[index])
        if other == len(b):
            return False
        if b[other] < a[index + 1]:
            return True
    return False


def absorb(into: list[int], segments: list[int]) -> None:
    """Add segments that overlap none of those there."""
    for index in range(0, len(segments), 2):
        start, end = segments[index], segments[index + 1]
        place = len(into) if not into or into[-1] <= start else first_after(into, start)
        if place and into[place - 1] == start:
            into[place - 1] = end
        elif place == len(into):
            into.append(start)
            into.append(end)
        else:
            into[place:place] = [start, end]


def covers(segments: list[int], position: int) -> bool:
    index = first_after(segments, position)
    return index < len(segments) and segments[index] <= position


def difference(a: list[int], b: list[int]) -> list[int]:
    """The parts of `a` that `b` does not have."""
    rest: list[int] = []
    for index in range(0, len(a), 2):
        start, end = a[index], a[index + 1]
        other = first_after(b, start)
        while other < len(b) and b[other] < end:
            if start < b[other]:
                rest += [start, b[other]]
            start = b[other + 1]
            other += 2
        if start < end:
            rest += [start, end]
    return rest


def entry_to(loop: Loop) -> Block | None:
    """The block that ends just where the loop starts, if that is the only way in."""
    preds = loop.header.preds
    return preds[0] if len(preds) == 2 and preds[0].index + 1 == loop.header.index else None
