"""Choose the gaps for which values leave their registers, so that they fit at every point.

The plan lowers the pressure in a few sweeps over the points, highest peaks first. Where a point is
over the sweep's level it takes a gap that covers it: the one with the most relief for its cost,
unless a network or an advisor says otherwise. Relief is the sum of the registers lacking at a gap's
points. At the end, gaps that later choices have made needless are given back.

Scores are logarithms in integers, so that every machine makes the same plan.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final

from wavesmith.regalloc.eviction_features import GapFeatures, log2
from wavesmith.regalloc.eviction_gaps import Gap, find_gaps
from wavesmith.regalloc.eviction_lives import Lives
from wavesmith.regalloc.eviction_network import Network

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SWEEPS: Final = 3  # more gain nothing
_NUMBER_BITS: Final = 28  # a key of the heap is a negated score, and then a gap's number
_UNSCORED: Final = -(1 << 30)  # lower than any score


class Problem:
    """All that one run of the spiller can choose from. Many plans may be made for it."""

    def __init__(self, lives: Lives) -> None:
        self.lives = lives
        self.gaps = find_gaps(lives)
        self.features = GapFeatures(lives)
        # The ranges of all covers by their first points: a gap's number and the range's end.
        self.firsts = [0] * (len(lives.points) + 1)
        for gap in self.gaps:
            for index in range(0, len(gap.cover), 2):
                self.firsts[gap.cover[index]] += 1
        for point in range(len(lives.points)):
            self.firsts[point + 1] += self.firsts[point]
        self.numbers = [0] * self.firsts[-1]
        self.ends = [0] * self.firsts[-1]
        for gap in self.gaps:
            for index in range(0, len(gap.cover), 2):
                place = self.firsts[gap.cover[index]] - 1
                self.firsts[gap.cover[index]] = place
                self.numbers[place], self.ends[place] = gap.number, gap.cover[index + 1]


class Policy:
    """With nothing set, it is the heuristic."""

    def __init__(self, network: Network | None = None) -> None:
        self.network = network
        self.prepare: Callable[[Problem], object] | None = None  # sees each problem first
        self.advise: Callable[[Plan, list[Gap]], Gap] | None = None  # picks among the best
        self.candidates = 1  # how many of them


class Plan:
    def __init__(self, problem: Problem, policy: Policy) -> None:
        self.problem = problem
        self.policy = policy
        self.taken: list[Gap] = []
        self.is_taken = [False] * len(problem.gaps)
        self.point = 0  # where the sweep is
        self.lack = 0  # the registers still lacking there
        self._freed = [0] * (len(problem.lives.points) + 1)  # as steps from point to point
        self._biases = [_UNSCORED] * len(problem.gaps)
        self._heap: list[int] = []
        self._ahead: list[int] = []  # running sums of the lack, as the sweep found it
        self._behind: list[int] = []  # and as it will leave it
        self._total = sum(problem.lives.excess)
        for life in problem.lives.of.values():
            life.paid = 0
        top = max(problem.lives.excess, default=0)
        for step in range(_SWEEPS - 1, -1, -1):
            level = top * step * step // (_SWEEPS * _SWEEPS)
            if level or not step:
                self._sweep(level)
        self._give_back()

    def cost(self, gap: Gap) -> int:
        """A store counts for more than it costs: that favours values with gaps to come."""
        return 2 * gap.reload + 3 * max(gap.store - gap.life.paid, 0)

    def relief(self, gap: Gap) -> int:
        """0 unless the gap covers the present point."""
        cover, point = gap.cover, self.point
        relief = 0
        is_covered = False
        for index in range(0, len(cover), 2):
            first, end = cover[index], cover[index + 1]
            is_covered = is_covered or first <= point < end
            middle = min(max(first, point), end)
            relief += self._behind[middle] - self._behind[first]
            relief += self._ahead[end] - self._ahead[middle]
        return relief if is_covered else 0

    def score(self, gap: Gap) -> int:
        relief = 0 if self.is_taken[gap.number] else self.relief(gap)
        if not relief:
            return _UNSCORED
        bias = self._biases[gap.number]
        if bias == _UNSCORED:
            network = self.policy.network
            bias = 0 if network is None else network.weigh(self.problem.features.of(gap))
            bias = self._biases[gap.number] = bias + gap.nudge
        return log2(relief) - log2(self.cost(gap)) + bias

    def remaining_share(self) -> float:
        """Of the registers that were lacking over all points, roughly."""
        left = self._behind[self.point] + self._ahead[-1] - self._ahead[self.point]
        return left / self._total

    def _remaining(self) -> list[int]:
        lacks = list(self.problem.lives.excess)
        freed = 0
        for point in range(len(lacks)):
            freed += self._freed[point]
            lacks[point] -= freed
        return lacks

    def _sweep(self, level: int) -> None:
        self._ahead, self._behind, self._heap = [0], [0], []
        ahead = behind = 0
        for lack in self._remaining():
            if lack > 0:
                ahead += lack
                behind += min(lack, level)
            self._ahead.append(ahead)
            self._behind.append(behind)
        excess = self.problem.lives.excess
        freed = offered = 0
        for point in range(len(excess)):
            freed += self._freed[point]
            if excess[point] - freed > level:
                self.point, self.lack = point, excess[point] - freed
                offered = self._offer(offered)
                self._lower(level)
                freed = excess[point] - self.lack

    def _offer(self, offered: int) -> int:
        """Put on the heap the gaps that have begun since the last choice and still last."""
        problem = self.problem
        begun = problem.firsts[self.point + 1]
        for index in range(offered, begun):
            if problem.ends[index] > self.point:
                gap = problem.gaps[problem.numbers[index]]
                self._push(gap, self.score(gap))
        return begun

    def _push(self, gap: Gap, score: int) -> None:
        if score != _UNSCORED:
            heappush(self._heap, -score * (1 << _NUMBER_BITS) + gap.number)

    def _pop_best(self) -> Gap | None:
        """Scores fall as the sweep goes on, so only the one on top need be brought up to date."""
        while self._heap:
            key: int = heappop(self._heap)
            gap = self.problem.gaps[key & (1 << _NUMBER_BITS) - 1]
            score = self.score(gap)
            if score >= -(key >> _NUMBER_BITS):
                return gap
            self._push(gap, score)
        return None

    def _lower(self, level: int) -> None:
        while self.lack > level:
            gap = self._choose()
            if gap is None:  # the spiller will say that the instruction cannot fit
                return
            self.is_taken[gap.number] = True
            self.taken.append(gap)
            for member in gap.members():
                self._take(member)

    def _take(self, gap: Gap) -> None:
        for index in range(0, len(gap.cover), 2):
            first, end = gap.cover[index], gap.cover[index + 1]
            self._freed[first] += 1
            self._freed[end] -= 1
            self.lack -= first <= self.point < end
        for span in gap.spans:
            span.life.paid = max(span.life.paid, gap.store)

    def _choose(self) -> Gap | None:
        advise = self.policy.advise
        if advise is None:
            return self._pop_best()
        best: dict[int, Gap] = {}
        while len(best) < self.policy.candidates:
            gap = self._pop_best()
            if gap is None:
                break
            best[gap.number] = gap
        candidates = [best[number] for number in sorted(best)]
        for candidate in candidates:
            self._push(candidate, self.score(candidate))
        return advise(self, candidates) if candidates else None

    def _give_back(self) -> None:
        lacks = self._remaining()
        is_tight = bytearray([lack >= 0 for lack in lacks])
        for gap in sorted(self.taken, key=_dearness):
            if is_tight.find(1, gap.cover[0], gap.cover[1]) >= 0:  # most end here, at little cost
                continue
            ranges = [each for member in gap.members() for each in _ranges(member)]
            if _all_below(lacks, ranges, -len(gap.neighbours)):
                self.is_taken[gap.number] = False
                for first, end in ranges:
                    for point in range(first, end):
                        lacks[point] += 1
                        if lacks[point] == 0:
                            is_tight[point] = 1
        self.taken = [gap for gap in self.taken if self.is_taken[gap.number]]


def _ranges(gap: Gap) -> list[tuple[int, int]]:
    return [(gap.cover[index], gap.cover[index + 1]) for index in range(0, len(gap.cover), 2)]


def _all_below(lacks: list[int], ranges: list[tuple[int, int]], bound: int) -> bool:
    for first, end in ranges:
        for point in range(first, end):
            if lacks[point] >= bound:
                return False
    return True


def _dearness(gap: Gap) -> int:
    return -gap.reload
