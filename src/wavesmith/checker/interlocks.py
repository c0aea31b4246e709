"""RDNA's hazards that no s_nop mends: they end after certain instructions, or at an ALU wait.

As for wait states, we walk ahead from the first instruction of each pair. A walk goes on through
one ALU wait, to learn whether that wait is all that keeps a pair apart.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.fault import Fault
from wavesmith.checker.flow import Flow
from wavesmith.checker.pairs import Matcher, reads_other_half
from wavesmith.checker.registers import VECTORS, describe, lowest
from wavesmith.hazards import rules

_VALUS_IN_FLIGHT: Final = 15  # the largest count that va_vdst holds
NO_WAIT_PASSED: Final = -1


def check_interlocks(flow: Flow, needed: set[tuple[int, str]], excused: set[int]) -> list[Fault]:
    """Adds the position and counter of each ALU wait that a hazard needs to `needed`."""
    faults: list[Fault] = []
    for row in rules.INTERLOCKS:
        if flow.target.name in row.targets and flow.classes & classes.BITS[row.pair.second]:
            walk = _Walk(flow, row, needed)
            for origin in flow.having(walk.matcher.first):
                walk.start_at(origin)
            faults += first_faults(walk.found, excused)
    return faults


def first_faults(found: list[tuple[list[int], Fault]], excused: set[int]) -> list[Fault]:
    """Leave out the faults whose paths pass the mend of another."""
    faults: list[Fault] = []
    mended: set[int] = set()
    for _, index in sorted([(path[-1], index) for index, (path, _) in enumerate(found)]):
        path, fault = found[index]
        if mended.isdisjoint(path[1:]):
            faults.append(fault)
            if path[-1] not in excused:
                mended.add(path[-1])
    return faults


class _Walk:
    def __init__(self, flow: Flow, row: rules.Interlock, needed: set[tuple[int, str]]) -> None:
        self.flow = flow
        self.row = row
        self.needed = needed
        self.matcher = Matcher(row.pair)
        self.found: list[tuple[list[int], Fault]] = []
        limits = (
            {"valu": _VALUS_IN_FLIGHT, **row.ended_by} if row.remedy[:2] != "v_" else row.ended_by
        )
        self.wait = classes.BITS[row.remedy] if row.remedy in limits else 0
        self.counted = [classes.BITS[name] for name in limits if name != row.remedy]
        self.limits = [limit for name, limit in limits.items() if name != row.remedy]

    def start_at(self, origin: int) -> None:
        steps = self.flow.steps
        # Each visit: a position, what is left of each limit, the wait passed, the visit before.
        visits = [(origin, self.limits, NO_WAIT_PASSED, -1)]
        seen: set[tuple[int, int, tuple[int, ...]]] = set()
        for number, (last, left_before, wait_before, _) in enumerate(visits):
            for position in self.flow.after(last):
                step, left, wait = steps[position], left_before, wait_before
                if steps[last].ends_block:
                    if (position, wait, tuple(left)) in seen:
                        continue
                    seen.add((position, wait, tuple(left)))
                if step.classes & self.wait:
                    if wait != NO_WAIT_PASSED:
                        continue
                    wait = position
                if step.classes & self.matcher.second:
                    shared = self.matcher.shared(steps[origin], step)
                    if shared and self.row.pair.second_part == rules.SOURCES:
                        shared = 0 if reads_other_half(steps[origin], step) else shared
                    if shared and wait != NO_WAIT_PASSED:
                        self.needed.add((wait, self.row.remedy))
                    elif shared:
                        self._record(visits, number, position, shared)
                left = [n - 1 if step.classes & self.counted[i] else n for i, n in enumerate(left)]
                if 0 not in left:
                    visits.append((position, left, wait, number))

    def _record(
        self, visits: list[tuple[int, list[int], int, int]], number: int, position: int, shared: int
    ) -> None:
        path = [position]
        while number >= 0:
            path.insert(0, visits[number][0])
            number = visits[number][3]
        if self._waits_itself(path):
            return
        fault = self.flow.fault("hazard", path, self.matcher.reason(shared))
        fault.source = self.row.source
        if self.wait:
            fault.waits = {self.row.remedy: 0}
        elif self.row.remedy == "v_mov":  # any register will do, and this one is allocated
            register = describe(1 << lowest(self.flow.steps[position].results & VECTORS))
            fault.insert = f"v_mov_b32 {register}, {register}"
        else:
            fault.insert = self.row.remedy
        self.found.append((path, fault))

    def _waits_itself(self, path: list[int]) -> bool:
        """An LDS direct load may let some VALUs stay in flight, if they finish in order."""
        found = [self.flow.steps[position].classes for position in path[:-1]]
        allowed = self.flow.steps[path[-1]].waits.get(self.row.remedy)
        if allowed is None or any(each & classes.BITS["trans"] for each in found):
            return False
        return allowed <= len([each for each in found[1:] if each & classes.VALU])
