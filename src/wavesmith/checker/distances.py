"""Count the wait states between the two instructions of each hazard, along every path.

From each instruction that can start a hazard we walk ahead as far as its longest one reaches.
Padding (an s_nop or a wait) does not shorten the walk, so we also meet each pair that only padding
keeps apart, and learn by how much: that is a `Margin`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.disputed import certain_states
from wavesmith.checker.fault import Fault
from wavesmith.checker.flow import Flow
from wavesmith.checker.pairs import Matcher, accumulator_of, matrix_need
from wavesmith.checker.registers import describe
from wavesmith.hazards import matrix, rules
from wavesmith.hazards.matrix import Timing

_LONGEST_WALK: Final = 64  # wait states; any s_nop is then needless or not, whatever lies beyond
_MOST_BLOCKS: Final = 200  # that one walk enters by every path


class Margin:
    """Two instructions with `spare` more wait states between them than they need."""

    def __init__(self, spare: int, tolerated: bool) -> None:
        self.spare = spare
        self.tolerated = tolerated  # by a rule that we do not hold against code


class Margins:
    """The margins that each piece of padding is part of, by its position."""

    def __init__(self) -> None:
        self.at: dict[int, list[Margin]] = {}

    def add(self, padding: list[int], spare: int, tolerated: bool) -> None:
        if not padding:
            return
        margin = Margin(max(spare, 0), tolerated)
        for position in padding:
            self.at.setdefault(position, []).append(margin)

    def spare(self, position: int, states: int, cautious: bool) -> int:
        """How many of its states some padding could give up."""
        for margin in self.at.get(position, []):
            if cautious or not margin.tolerated:
                states = min(states, margin.spare)
        return states

    def take(self, position: int, states: int) -> None:
        for margin in self.at.get(position, []):
            margin.spare -= states


class _Role:
    """The rules that steps of the same classes can start, and those that they can end."""

    def __init__(self, book: _Book, found: int) -> None:
        self.starts = 0  # a bit for each rule
        self.ends = 0
        self.reach = 0
        for index, matcher in enumerate(book.matchers):
            if found & matcher.first == matcher.first:
                self.starts |= 1 << index
            if found & matcher.second == matcher.second:
                self.ends |= 1 << index
        self.rules = [index for index in range(len(book.rows)) if self.starts >> index & 1]
        for index in self.rules:
            self.reach = max(self.reach, book.rows[index].states)


class _Book:
    """The rules of one processor."""

    def __init__(self, name: str) -> None:
        self.rows = [row for row in rules.WAIT_STATES if name in row.targets]
        self.matchers = [Matcher(row.pair) for row in self.rows]
        self.roles: dict[int, _Role] = {}

    def role(self, found: int) -> _Role:
        role = self.roles.get(found)
        if role is None:
            role = self.roles[found] = _Role(self, found)
        return role


_BOOKS: Final[dict[str, _Book]] = {}


class _Shortfall:
    """A pair with only `states` wait states between. Below `certain` of them it is an error."""

    def __init__(self, path: list[int], needed: int, states: int, reason: str, source: str) -> None:
        self.path = path
        self.needed = needed
        self.certain = needed
        self.states = states
        self.reason = reason
        self.source = source


def check_distances(flow: Flow, margins: Margins, excused: set[int]) -> list[Fault]:
    name = flow.target.name
    if name not in _BOOKS:
        _BOOKS[name] = _Book(name)
    scan = _Scan(flow, _BOOKS[name], margins)
    for position in range(len(flow.steps)):
        scan.start_at(position)
    return _first_faults(flow, scan.shortfalls, excused)


def _first_faults(flow: Flow, found: dict[int, list[_Shortfall]], excused: set[int]) -> list[Fault]:
    """The worst at each instruction, less what the mends of earlier errors would supply."""
    faults: list[Fault] = []
    added: dict[int, int] = {}
    for position in sorted(found):
        worst, rank = found[position][0], (False, 0)
        missing = 0
        for each in found[position]:
            states = each.states + sum([added.get(at, 0) for at in each.path[1:]])
            missing = max(missing, each.needed - states)
            if (states < each.certain, each.needed - states) > rank:
                worst, rank = each, (states < each.certain, each.needed - states)
        if missing:
            fault = flow.fault("hazard" if rank[0] else "disputed-hazard", worst.path, worst.reason)
            fault.rule = f"wait states between them: {worst.states} of {worst.needed}"
            fault.source = worst.source if rank[0] else "LLVM's GCNHazardRecognizer.cpp"
            fault.states = missing
            faults.append(fault)
            added[position] = missing if rank[0] and position not in excused else 0
    return faults


class _Scan:
    def __init__(self, flow: Flow, book: _Book, margins: Margins) -> None:
        self.steps = flow.steps
        self.target_name = flow.target.name
        self.book = book
        self.margins = margins
        self.roles = [book.role(step.classes) for step in flow.steps]
        self.timings: dict[int, Timing] = {}
        for position in flow.having(classes.MFMA):
            self.timings[position] = matrix.timing_of(self.steps[position].inst, self.target_name)
        self.shortfalls: dict[int, list[_Shortfall]] = {}
        # The walk in progress.
        self.origin = 0
        self.reach = 0
        self.watched = 0  # the result and the accumulator, if it started at an MFMA
        self.blocks: list[int] = []  # the first and last position of each block passed
        self.padding: list[int] = []
        self.entered = 0  # blocks
        self.soonest: dict[tuple[int, int, int], int] = {}

    def start_at(self, origin: int) -> None:
        first = self.steps[origin]
        self.reach = self.roles[origin].reach
        self.watched = 0
        if first.classes & classes.MFMA:
            timing = self.timings[origin]
            self.reach = max(self.reach, timing.read, timing.memory_read)
            self.watched = first.results | accumulator_of(first)
        if self.reach:
            self.origin = origin
            self.entered = 0
            self._walk(origin, True, 0, 0)

    def _walk(self, start: int, passed: bool, states: int, bare: int) -> None:
        """Go on from the start of a block, or past the origin. `bare` counts no padding."""
        starts = self.roles[self.origin].starts
        depth = len(self.padding)
        position = start
        while True:
            step = self.steps[position]
            if not passed:
                if starts & self.roles[position].ends:
                    self._match(start, position, states, bare)
                if self.watched and self.watched & step.touches:
                    self._match_matrix(start, position, states, bare)
                states += step.states
                if step.classes & classes.PADDING:
                    self.padding.append(position)
                else:
                    bare += 1
                if bare >= self.reach or states >= _LONGEST_WALK:
                    break
            if step.ends_block:
                self.blocks += [start, position]
                for successor in step.successors:
                    if not self._is_redundant(successor, states, bare):
                        self._walk(successor, False, states, bare)
                del self.blocks[-2:]
                break
            position += 1
            passed = False
        if len(self.padding) > depth:
            del self.padding[depth:]

    def _is_redundant(self, start: int, states: int, bare: int) -> bool:
        """A ladder of branches has too many paths. Then we follow only those that come sooner.

        No fault is lost that way, but a margin may be, so padding on the others counts as needed.
        """
        self.entered += 1
        if self.entered <= _MOST_BLOCKS:
            return False
        if self.soonest.get((self.origin, start, bare), _LONGEST_WALK) <= states:
            self.margins.add(self.padding, 0, False)
            return True
        self.soonest[self.origin, start, bare] = states
        return False

    def _path(self, start: int, position: int) -> list[int]:
        ends = [*self.blocks, start, position]
        return [at for n in range(0, len(ends), 2) for at in range(ends[n], ends[n + 1] + 1)]

    def _match(self, start: int, position: int, states: int, bare: int) -> None:
        first, second = self.steps[self.origin], self.steps[position]
        ends = self.roles[position].ends
        for index in self.roles[self.origin].rules:
            row, matcher = self.book.rows[index], self.book.matchers[index]
            if not ends >> index & 1 or bare >= row.states:
                continue
            shared = matcher.shared(first, second)
            if shared and row.pair.condition == rules.ACROSS_MFMA_F64:
                between = self._path(start, position)[1:-1]
                if not any(self.steps[at].classes & classes.MFMA_F64 for at in between):
                    continue
            if not shared:
                continue
            certain = 0 if row.tolerated else certain_states(row, first, second, shared)
            self.margins.add(self.padding, states - row.states, True)
            if bare < certain:
                self.margins.add(self.padding, states - certain, False)
            if states < row.states and not row.tolerated:
                path = self._path(start, position)
                shortfall = _Shortfall(path, row.states, states, matcher.reason(shared), row.source)
                shortfall.certain = certain
                self._record(shortfall)

    def _match_matrix(self, start: int, position: int, states: int, bare: int) -> None:
        first, second = self.steps[self.origin], self.steps[position]
        timing = self.timings[self.origin]
        other = self.timings.get(position)
        needed, reason = matrix_need(first, second, timing, other)
        if other and other is not timing and first.results == accumulator_of(second):
            # The manuals ask for more here than LLVM does.
            self.margins.add(self.padding, states - timing.overlapping[other.pipeline], True)
        if bare < needed:
            self.margins.add(self.padding, states - needed, False)
        if states < needed:
            reason = reason.format(describe(self.watched & second.touches))
            path = self._path(start, position)
            self._record(_Shortfall(path, needed, states, reason, matrix.SOURCE))

    def _record(self, shortfall: _Shortfall) -> None:
        self.shortfalls.setdefault(shortfall.path[-1], []).append(shortfall)
