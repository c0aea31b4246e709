"""RDNA's hazards that no s_nop mends: they end after certain instructions, or at an ALU wait.

As for wait states, we walk ahead from the first instruction of each pair. A walk goes on through
one ALU wait, to learn whether that wait is all that keeps a pair apart.
"""

from __future__ import annotations

from typing import Final

from wavesmith.check import classes
from wavesmith.check.fault import Fault
from wavesmith.check.flow import Flow
from wavesmith.check.pairs import Matcher
from wavesmith.check.registers import EXEC_PAIR, VECTORS, describe, lowest
from wavesmith.hazards import rules

_VALUS_IN_FLIGHT: Final = 15  # the largest count that va_vdst holds
_NO_WAIT_PASSED: Final = -1
# The gaps of the partial forwarding hazard, in VALU instructions.
_BETWEEN_WRITES: Final = 2
_SINCE_WRITES: Final = 4


def check_interlocks(flow: Flow, needed: set[tuple[int, str]], excused: set[int]) -> list[Fault]:
    """Adds the position and counter of each ALU wait that a hazard needs to `needed`."""
    faults: list[Fault] = []
    for row in rules.INTERLOCKS:
        if flow.target.name in row.targets and flow.classes & classes.BITS[row.pair.second]:
            walk = _Walk(flow, row, needed)
            for origin in flow.having(walk.matcher.first):
                walk.start_at(origin)
            faults += _first_faults(walk.found, excused)
    return faults


def _first_faults(found: list[tuple[list[int], Fault]], excused: set[int]) -> list[Fault]:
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
        visits = [(origin, self.limits, _NO_WAIT_PASSED, -1)]
        seen: set[tuple[int, int, tuple[int, ...]]] = set()
        for number, (last, left_before, wait_before, _) in enumerate(visits):
            for position in self.flow.after(last):
                step, left, wait = steps[position], left_before, wait_before
                if steps[last].ends_block:
                    if (position, wait, tuple(left)) in seen:
                        continue
                    seen.add((position, wait, tuple(left)))
                if step.classes & self.wait:
                    if wait != _NO_WAIT_PASSED:
                        continue
                    wait = position
                if step.classes & self.matcher.second:
                    shared = self.matcher.shared(steps[origin], step)
                    if shared and wait != _NO_WAIT_PASSED:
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


def check_partial_forwarding(flow: Flow, needed: set[tuple[int, str]]) -> list[Fault]:
    """A VALU must not read two VGPRs that were just written either side of a change to EXEC."""
    found: list[tuple[list[int], Fault]] = []
    for origin in flow.having(classes.VALU):
        if flow.steps[origin].results & VECTORS:
            _follow_write(flow, origin, needed, found)
    return _first_faults(found, set())


def _follow_write(
    flow: Flow, origin: int, needed: set[tuple[int, str]], found: list[tuple[list[int], Fault]]
) -> None:
    # A path, the first write's registers, the second's (0 before EXEC changes, then -1 until it
    # comes), the VALUs since the later of the two, and the wait passed.
    work = [([origin], flow.steps[origin].results & VECTORS, 0, 0, _NO_WAIT_PASSED)]
    seen: set[tuple[int, int, int, int, int]] = set()
    while work:
        trail, early, late, valus, wait = work.pop()
        if (trail[-1], early, late, valus, wait) in seen:
            continue
        seen.add((trail[-1], early, late, valus, wait))
        for position in flow.after(trail[-1]):
            step, path = flow.steps[position], [*trail, position]
            if step.classes & classes.VA_VDST:
                if wait == _NO_WAIT_PASSED:
                    work.append((path, early, late, valus, position))
            elif step.classes & classes.VALU:
                if late > 0 and step.sources & early and step.sources & late:
                    if wait != _NO_WAIT_PASSED:
                        needed.add((wait, "va_vdst"))
                    else:
                        found.append((path, _forwarding_fault(flow, path, early & step.sources)))
                left = early & ~step.results
                if left and late < 0 and step.results & VECTORS:
                    work.append((path, left, step.results & VECTORS, 0, wait))
                if left and valus < (_SINCE_WRITES if late > 0 else _BETWEEN_WRITES):
                    work.append((path, left, late, valus + 1, wait))
            elif not step.classes & classes.MEMORY:
                changes = not late and step.classes & classes.SALU and step.writes & EXEC_PAIR
                work.append((path, early, -1 if changes else late, valus, wait))


def _forwarding_fault(flow: Flow, path: list[int], early: int) -> Fault:
    reason = f"reads a VGPR from after a change to exec and {describe(early)} from before it, from"
    fault = flow.fault("hazard", path, reason)
    fault.source = rules.SPECIAL["partial-forwarding"].source
    fault.waits = {"va_vdst": 0}
    return fault
