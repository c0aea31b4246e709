"""Cut each value's life into gaps: the stretches for which it could leave its register.

A gap runs from one reference to the next. More places count as references, because a reload there
can save several later: the start and end of a loop that refers to the value, and a branch that has
reads on both sides. In a loop, the gap after the last reference and the gap before the first are
one, joined over the back edge. A gap that holds no point is left out, as is a short one in a block.

Neighbours in a tuple leave together, since part of one leaves a hole that the next cannot use. One
of their gaps stands for the unit, and lists the others.
"""

from __future__ import annotations

from bisect import bisect_left
from typing import Final

from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import Block, Loop, Temp
from wavesmith.regalloc.eviction_lives import Life, Lives, add_range
from wavesmith.regalloc.spill_code import costs_nothing

TRANSFER: Final = 10  # the cost of one load or store outside loops
REMAKE: Final = 1  # and of setting a constant again
_SHORTEST_SHARE: Final = 8  # of the limit: with so many values held, another is needed later
_DEEPEST_FORK: Final = 8  # branches to look back over
_NO_FEATURES: Final[list[int]] = []
_NO_GAPS: Final[list[Gap]] = []


class Span:
    """The positions of a gap that lie on one side of a back edge."""

    def __init__(self, life: Life, begin: int, end: int, ends_at_fork: bool = False) -> None:
        self.life = life
        self.begin = begin
        self.end = end
        self.ends_at_fork = ends_at_fork  # so the reload there has to be asked for


class Gap:
    def __init__(self, number: int, spans: list[Span], cover: list[int], depth: int) -> None:
        self.number = number
        self.spans = spans  # two if it crosses a back edge: the loop's start, then its end
        self.life = spans[-1].life  # what would be stored
        self.cover = cover  # ranges of the points at which it frees a register
        self.depth = depth  # of its reload, in loops
        self.reload = 0  # costs, here and in the next
        self.store = 0
        self.neighbours = _NO_GAPS
        self.features = _NO_FEATURES  # once a network has asked for them
        self.nudge = 0  # what a search adds to its score

    def members(self) -> list[Gap]:
        return [self, *self.neighbours]

    def size(self) -> int:
        points = 0
        for index in range(0, len(self.cover), 2):
            points += self.cover[index + 1] - self.cover[index]
        return points


def find_gaps(lives: Lives) -> list[Gap]:
    cutter = _Cutter(lives)
    for life in lives.of.values():
        if life.reads and cutter.may_matter(life):
            cutter.cut(life)
    for phi, head in cutter.phi_heads.items():
        tail = cutter.phi_tails.get(phi)
        cutter.add([head] if tail is None else [head, tail], head.life.block.loop)
    return cutter.gaps


class _Cutter:
    def __init__(self, lives: Lives) -> None:
        self.lives = lives
        self.gaps: list[Gap] = []
        self.shortest = lives.limit // _SHORTEST_SHARE
        self.detours = _find_detours(lives.liveness.function.blocks)
        self.heads: dict[Loop, Span] = {}  # of the value in hand, in loops that it comes into
        self.units: dict[int, Gap] = {}  # by unit, and either end of the cover
        self.phi_heads: dict[Temp, Span] = {}
        self.phi_tails: dict[Temp, Span] = {}

    def may_matter(self, life: Life) -> bool:
        """A phi may owe its points to the value that comes round the loop."""
        lives, last = self.lives, life.reads[-1]
        if life.passes or life.born < lives.starts[life.block.index]:
            return True
        if last - life.born <= self.shortest and lives.blocks[last] is life.block:
            return False
        return lives.before[life.born + 1] < lives.before[last + 1]

    def cut(self, life: Life) -> None:
        """Follow one value from read to read, into and out of loops."""
        lives = self.lives
        loop = life.block.loop
        begin = life.born + 1
        if loop is not None and begin == lives.start_of(loop):
            self.phi_heads[life.value] = Span(life, begin, begin)  # if only phis read it
        for index, read in enumerate(life.reads):
            while loop is not None and read >= lives.end_of(loop):
                begin = self._leave(life, loop, begin)
                loop = loop.parent
            while loop is not lives.blocks[read].loop:
                inner = _child_holding(loop, lives.blocks[read])
                self._cut_within(life, loop, begin, lives.start_of(inner))
                loop, begin = inner, lives.start_of(inner)
            if life.feeds and index in life.feeds:
                self.phi_tails[life.feeds[index]] = Span(life, begin, read + 1)
            elif begin <= max(read - self.shortest, lives.starts[lives.blocks[read].index]):
                self._cut_within(life, loop, begin, read)
            begin = read + 1
        while loop is not None and not loop.holds(life.block):
            begin = self._leave(life, loop, begin)
            loop = loop.parent

    def _leave(self, life: Life, loop: Loop, begin: int) -> int:
        tail = Span(life, begin, self.lives.end_of(loop))
        self.add([self.heads.pop(loop), tail] if loop in self.heads else [tail], loop)
        return tail.end

    def _cut_within(self, life: Life, loop: Loop | None, begin: int, end: int) -> None:
        fork = self._find_fork(life, loop, begin, end)
        if fork >= 0:
            self._place(Span(life, begin, fork, True), loop)
            begin = fork
        is_head = loop is not None and begin == self.lives.start_of(loop)
        if is_head or self.lives.before[begin] < self.lives.before[end]:
            self._place(Span(life, begin, end), loop)

    def _place(self, span: Span, loop: Loop | None) -> None:
        """A span from the start of a loop waits for the one that ends the loop."""
        if loop is None or span.begin != self.lives.start_of(loop):
            self.add([span], loop)
        elif span.life.block is loop.header:
            self.phi_heads[span.life.value] = span
        else:
            self.heads[loop] = span

    def _find_fork(self, life: Life, loop: Loop | None, begin: int, end: int) -> int:
        """The first branch from which the value is live on a path round `end`, or -1."""
        lives = self.lives
        fork = -1
        source = lives.blocks[end].index
        for _ in range(_DEEPEST_FORK):
            if lives.starts[source] <= begin:
                break
            source, target = self.detours[source]
            branch = lives.starts[source + 1] - 1
            if branch <= begin or target < 0:
                break
            block = lives.blocks[branch]
            if len(block.succs) > 1 and block.loop is loop and lives.starts[target] > end:
                if life.value in lives.liveness.live_in[target]:
                    fork = branch
        return fork

    def add(self, spans: list[Span], loop: Loop | None) -> None:
        cover: list[int] = []
        for span in spans:
            self._cover(span, cover)
        if not cover:
            return
        gap = Gap(len(self.gaps), spans, cover, 0 if loop is None else loop.depth)
        runs = 1 if loop is None else frequency(loop.header)
        if costs_nothing(spans[0].life.value):
            gap.reload = REMAKE * runs
        else:
            gap.reload = TRANSFER * runs
            gap.store = TRANSFER * min(runs, frequency(gap.life.block))
        gap.life.gaps += 1
        gap.life.covered += gap.size()
        if not self._join_unit(gap):
            self.gaps.append(gap)

    def _join_unit(self, gap: Gap) -> bool:
        """Whether a neighbour's gap covers nearly the same points, and now stands for this too."""
        unit = gap.spans[0].life.unit
        if not unit:
            return False
        middle = (2 * unit + 1) * (len(self.lives.points) + 1)
        keys = [middle - 1 - gap.cover[0], middle + gap.cover[-1]]
        for key in keys:
            other = self.units.get(key)
            if other is not None and other.reload == gap.reload:
                if 4 * abs(other.size() - gap.size()) <= gap.size():
                    other.neighbours = [*other.neighbours, gap]
                    return True
        for key in keys:
            self.units[key] = gap
        return False

    def _cover(self, span: Span, cover: list[int]) -> None:
        """A span's points, but for those on paths where its value is dead."""
        lives = self.lives
        first, end = lives.before[span.begin], lives.before[span.end]
        if first >= end:
            return
        last = end  # from here on, the points are in the block of the read
        if span.end < len(lives.blocks):
            last = max(first, lives.before[lives.starts[lives.blocks[span.end].index]])
        if first < last:
            passes = span.life.passes
            index = bisect_left(passes, first + 1) & ~1
            while index < len(passes) and passes[index] < last:
                add_range(cover, max(passes[index], first), min(passes[index + 1], last))
                index += 2
        add_range(cover, last, end)


def _child_holding(loop: Loop | None, block: Block) -> Loop:
    inner = block.loop
    while inner is not None and inner.parent is not loop:
        inner = inner.parent
    assert inner is not None
    return inner


def _find_detours(blocks: list[Block]) -> list[tuple[int, int]]:
    """For each block, the source and target of the latest edge that jumps over it; or 0 and -1."""
    detours: list[tuple[int, int]] = []
    edges: list[tuple[int, int]] = []
    for block in blocks:
        while edges and edges[-1][1] <= block.index:
            edges.pop()
        detours.append(edges[-1] if edges else (0, -1))
        for succ in block.succs:
            if succ.index > block.index + 1:
                edges.append((block.index, succ.index))
    return detours
