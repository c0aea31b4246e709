"""What a learned policy knows of a gap. The numbers are integers, in which `ONE` stands for 1.

None of them changes while a plan is made, so each gap is weighed once. The instruction features
are those of `advisor.instructions` for the gap's own column, summed by kind of opcode.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst
from wavesmith.ir.op import DS, MFMA, SALU, SMEM, STORES, VALU, VMEM, WMMA
from wavesmith.regalloc.eviction_gaps import Gap
from wavesmith.regalloc.eviction_lives import Lives

ONE: Final = 256
MOST_INSTRUCTIONS: Final = 300

KINDS: Final[tuple[str, ...]] = ("other", "matrix", "valu", "store", "lds", "load", "scalar")
_KIND_FLAGS: Final = [0, MFMA | WMMA, VALU, STORES, DS, VMEM, SALU | SMEM]  # the first that fits

BASE_FEATURES: Final[tuple[str, ...]] = (
    "is_cyclic",
    "is_carried",
    "is_remat",
    "is_first",
    "is_last",
    "store_share",
    "loop_depth",
    "def_depth",
    "width",
    "reads",
    "gaps",
    "points",
    "share_of_life",
    "share_of_points",
    "mean_excess",
    "excess_at_begin",
    "excess_at_end",
    "overload",
)
INSTRUCTION_FEATURES: Final = tuple(
    f"{relation}_{kind}" for relation in ("covers", "made_by", "read_by") for kind in KINDS
)
FEATURES: Final = BASE_FEATURES + INSTRUCTION_FEATURES


def log2(number: int) -> int:
    """Of a number from 1 up; exact at powers of two, and straight between them."""
    bits = number.bit_length() - 1
    return ONE * (bits - 1) + (number * ONE >> bits)


def kind_of(inst: Inst) -> int:
    for kind in range(1, len(_KIND_FLAGS)):
        if inst.op.flags & _KIND_FLAGS[kind]:
            return kind
    return 0


class GapFeatures:
    def __init__(self, lives: Lives) -> None:
        self.lives = lives
        self._top = 1
        self._sums = [0]  # running, of the excess by point
        self._kinds: list[int] = []  # by position
        self._counts: list[list[int]] = []  # running, of each kind by position

    def of(self, gap: Gap) -> list[int]:
        """In the order of `FEATURES`."""
        if not gap.features:
            if not self._kinds:
                self._survey()
            gap.features = self._of_value(gap) + self._of_pressure(gap) + self._of_code(gap)
        return gap.features

    def _survey(self) -> None:
        for excess in self.lives.excess:
            self._top = max(self._top, excess)
            self._sums.append(self._sums[-1] + excess)
        for block in self.lives.liveness.function.blocks:
            self._kinds += [kind_of(inst) for inst in block.insts]
        for wanted in range(len(KINDS)):
            counts = [0] * (len(self._kinds) + 1)
            count = 0
            for position, kind in enumerate(self._kinds):
                count += kind == wanted
                counts[position + 1] = count
            self._counts.append(counts)

    def _of_value(self, gap: Gap) -> list[int]:
        life, head = gap.life, gap.spans[0]
        return [
            ONE * (len(gap.spans) > 1),
            ONE * (head.life is not life),
            ONE * (gap.store == 0),
            ONE * (gap.spans[-1].begin == life.born + 1),
            ONE * (head.end >= head.life.reads[-1]),
            ONE * gap.store // gap.reload,
            ONE * min(gap.depth, 4) // 2,
            ONE * min(life.block.depth(), 4) // 2,
            log2(1 + len(gap.neighbours)) // 4,
            log2(len(head.life.reads)) // 4,
            log2(life.gaps) // 4,
        ]

    def _of_pressure(self, gap: Gap) -> list[int]:
        lives, cover = self.lives, gap.cover
        size = gap.size()
        total = 0
        for index in range(0, len(cover), 2):
            total += self._sums[cover[index + 1]] - self._sums[cover[index]]
        return [
            log2(size) // 8,
            ONE * size // gap.life.covered,
            ONE * size // len(lives.points),
            ONE * total // (size * self._top),
            self._excess_at(gap.spans[-1].begin - 1),
            self._excess_at(gap.spans[0].end),
            ONE * self._top // (self._top + lives.limit),
        ]

    def _excess_at(self, position: int) -> int:
        before = self.lives.before
        if not 0 <= position < len(self._kinds):
            return 0
        excess = self._sums[before[position + 1]] - self._sums[before[position]]
        return ONE * excess // self._top

    def _of_code(self, gap: Gap) -> list[int]:
        kinds = len(KINDS)
        features = [0] * (3 * kinds)
        seen = 0
        segments = segments_of(gap, len(self._kinds) - 1)
        for begin, last in segments:
            end = min(last + 1, begin + MOST_INSTRUCTIONS - seen)
            seen += end - begin
            for kind in range(kinds):
                features[kind] += self._counts[kind][end] - self._counts[kind][begin]
        for kind in range(kinds):
            features[kind] = ONE * features[kind] // seen
        features[kinds + kind_of(gap.life.value.inst)] = ONE
        features[2 * kinds + self._kinds[segments[0][1]]] = ONE
        return features


def segments_of(gap: Gap, last_position: int) -> list[tuple[int, int]]:
    """The gap's positions with both ends included, the read that ends it being the last."""
    head = gap.spans[0]
    segments = [(head.begin, min(head.end, last_position))]
    if len(gap.spans) > 1:
        begin = max(gap.spans[1].begin, head.end + 1)
        if begin < gap.spans[1].end:
            segments.append((begin, gap.spans[1].end - 1))
    return segments
