"""The pressure along the code, for choosing which values to take out of a register file.

A long function is seen in cells of several instructions, each with the highest pressure among
them, so that no question costs more than a fixed amount.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import Function
from wavesmith.regalloc.ranges import STEP, Ranges

_MAX_CELLS: Final = 2048


class Profile:
    """Taking a value out counts in the cells that it spans; putting one in, in all it touches."""

    def __init__(self, function: Function, ranges: Ranges, limit: int) -> None:
        pressure = ranges.pressure
        width = (len(pressure) + _MAX_CELLS - 1) // _MAX_CELLS
        self.limit = limit
        self.span = STEP * width
        self.levels = [max(pressure[at : at + width]) for at in range(0, len(pressure), width)]
        self.frequencies = [0] * len(self.levels)
        for block in function.blocks:
            start, end = ranges.starts[block.index], ranges.starts[block.index + 1]
            for cell in range(start // self.span, self._above(end)):
                self.frequencies[cell] = max(self.frequencies[cell], frequency(block))
        self._crowded_before = [0]  # the frequencies of the cells that were over the limit at first
        for level, weight in zip(self.levels, self.frequencies, strict=True):
            self._crowded_before.append(self._crowded_before[-1] + weight * (level > limit))

    def _above(self, position: int) -> int:
        return (position + self.span - 1) // self.span

    def relief(self, segments: list[int]) -> int:
        """How much of the code that was crowded at first they span, by frequency."""
        total = 0
        for index in range(0, len(segments), 2):
            first, last = self._above(segments[index]), segments[index + 1] // self.span
            if first < last:
                total += self._crowded_before[last] - self._crowded_before[first]
        return total

    def worst_cell(self, segments: list[int]) -> int:
        """The most crowded cell that they span, in the hottest code; -1 if none is crowded."""
        worst, worst_key = -1, (0, 0)
        for index in range(0, len(segments), 2):
            first, last = self._above(segments[index]), segments[index + 1] // self.span
            cell = self._fullest(first, last)
            if cell >= 0 and (self.frequencies[cell], self.levels[cell]) > worst_key:
                worst, worst_key = cell, (self.frequencies[cell], self.levels[cell])
        return worst

    def _fullest(self, first: int, last: int) -> int:
        """The first cell with the highest level, if that is over the limit; else -1."""
        fullest, level = -1, self.limit
        for cell in range(first, last):
            if self.levels[cell] > level:
                fullest, level = cell, self.levels[cell]
        return fullest

    def is_crowded(self, start: int, end: int) -> bool:
        return self._fullest(self._above(start), end // self.span) >= 0

    def take_out(self, segments: list[int]) -> None:
        for index in range(0, len(segments), 2):
            for cell in range(self._above(segments[index]), segments[index + 1] // self.span):
                self.levels[cell] -= 1

    def put_in(self, segments: list[int], count: int = 1) -> None:
        done = 0
        for index in range(0, len(segments), 2):
            last = self._above(segments[index + 1])
            for cell in range(max(done, segments[index] // self.span), last):
                self.levels[cell] += count
            done = last

    def is_relieved(self) -> bool:
        return max(self.levels) <= self.limit
