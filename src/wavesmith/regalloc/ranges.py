"""Where each value is live, as segments of the code laid end to end.

A list of segments is flat and sorted: start, end, start, end. An end is exclusive. Instruction
`i` of a block reads at `position(block, i)` and writes one later, so a result can take over the
register of a source that dies there.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Block, Temp
from wavesmith.ir.generic import SQUEEZED
from wavesmith.ir.liveness import Liveness, clobbers_early, tied_source

STEP: Final = 4
NO_SEGMENTS: Final[list[int]] = []


class Ranges:
    def __init__(self, liveness: Liveness) -> None:
        function = liveness.function
        self.starts: list[int] = []  # of each block, and of the end
        self.segments = [NO_SEGMENTS] * function.id_count
        self.crossing: list[Temp] = []  # the values that are live in more than one block
        position = 0
        for block in function.blocks:
            self.starts.append(position)
            position += STEP * (len(block.insts) + 1)
            self._add_block(liveness, block, position)
        self.starts.append(position)

    def position(self, block: Block, index: int) -> int:
        return self.starts[block.index] + STEP * index + 2

    def add(self, value: Temp, start: int, end: int) -> None:
        """For a value made after the others."""
        self.segments += [NO_SEGMENTS] * (value.id + 1 - len(self.segments))
        self.segments[value.id] = [start, end]

    def _add_block(self, liveness: Liveness, block: Block, end: int) -> None:
        segments = self.segments
        bank = liveness.bank
        start = self.starts[block.index]
        for value in liveness.live_in[block.index]:
            own = segments[value.id]
            if own is NO_SEGMENTS:
                segments[value.id] = [start, start]
            elif own[-1] != start:
                own += [start, start]
        for value in liveness.phi_results(block):
            segments[value.id] = [start, start + 1]
        reads = start + 2
        for inst in block.insts:
            inst.flags &= ~SQUEEZED
            for src in inst.srcs:
                if isinstance(src, Temp) and src.bank == bank:
                    for part in src.parts:
                        segments[part.id][-1] = reads + 1
            for result in inst.results:
                if result.bank == bank:
                    first = (
                        reads if clobbers_early(inst) and tied_source(inst, 0) < 0 else reads + 1
                    )
                    for part in result.parts:
                        segments[part.id] = [first, reads + 2]
            reads += STEP
        for value in liveness.live_out[block.index]:
            segments[value.id][-1] = end
            if value.block is block:
                self.crossing.append(value)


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
        place = first_after(into, start)
        if place and into[place - 1] == start:
            into[place - 1] = end
        else:
            into.insert(place, end)
            into.insert(place, start)
