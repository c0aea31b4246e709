"""RDNA3's partial forwarding hazard, in wave64.

A VALU must not read two VGPR operands that were just written either side of a change to EXEC. The
rule is LLVM's alone, so we read it as LLVM does: an operand counts from the last write to any part
of it, and of the operands written after the change only the newest counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.fault import Fault
from wavesmith.checker.flow import Flow, Step
from wavesmith.checker.interlocks import NO_WAIT_PASSED, first_faults
from wavesmith.checker.registers import EXEC_PAIR, VECTORS, describe, read_by
from wavesmith.hazards.rules import SPECIAL

# The most VALU instructions in each gap.
_BETWEEN_WRITES: Final = 2
_SINCE_WRITES: Final = 4

# How far a walk has come.
_BEFORE_CHANGE: Final = 0
_AFTER_CHANGE: Final = 1
_AFTER_WRITES: Final = 2


def check_forwarding(flow: Flow, needed: set[tuple[int, str]], excused: set[int]) -> list[Fault]:
    found: list[tuple[list[int], Fault]] = []
    for origin in flow.having(classes.VALU):
        if flow.steps[origin].results & VECTORS:
            _follow_write(flow, origin, needed, found)
    return first_faults(found, excused)


def _follow_write(
    flow: Flow, origin: int, needed: set[tuple[int, str]], found: list[tuple[list[int], Fault]]
) -> None:
    # A path, its stage, the VALUs since the last write that counts, that write, the wait passed.
    work = [([origin], _BEFORE_CHANGE, 0, origin, NO_WAIT_PASSED)]
    seen: set[tuple[int, int, int, int, int]] = set()
    while work:
        trail, stage, valus, late, wait = work.pop()
        if (trail[-1], stage, valus, late, wait) in seen:
            continue
        seen.add((trail[-1], stage, valus, late, wait))
        for position in flow.after(trail[-1]):
            step, path = flow.steps[position], [*trail, position]
            if step.classes & classes.VA_VDST:
                if wait == NO_WAIT_PASSED:
                    work.append((path, stage, valus, late, position))
            elif step.classes & classes.VALU:
                early = _early_operand(flow, path, late) if stage == _AFTER_WRITES else 0
                if early and wait != NO_WAIT_PASSED:
                    needed.add((wait, "va_vdst"))
                elif early:
                    found.append((path, _fault(flow, path, early)))
                if stage == _AFTER_CHANGE and step.results & VECTORS:
                    work.append((path, _AFTER_WRITES, 0, position, wait))
                if valus < (_SINCE_WRITES if stage == _AFTER_WRITES else _BETWEEN_WRITES):
                    work.append((path, stage, valus + 1, late, wait))
            elif not step.classes & classes.MEMORY:
                changes = stage == _BEFORE_CHANGE and step.writes & EXEC_PAIR
                work.append((path, _AFTER_CHANGE if changes else stage, valus, late, wait))


def _early_operand(flow: Flow, path: list[int], late: int) -> int:
    """The operand of the last step that the first wrote, if `late` wrote its newest one."""
    writers = [flow.steps[at] for at in path[:-1] if flow.steps[at].classes & classes.VALU]
    early, newest = 0, -1
    for src in flow.steps[path[-1]].inst.srcs:
        last = _last_writer(writers, read_by(src) & VECTORS)
        early = read_by(src) if last == 0 else early
        newest = max(newest, last)
    return early if newest > 0 and writers[newest] is flow.steps[late] else 0


def _last_writer(writers: list[Step], registers: int) -> int:
    for index in range(len(writers) - 1, -1, -1):
        if writers[index].results & registers:
            return index
    return -1


def _fault(flow: Flow, path: list[int], early: int) -> Fault:
    reason = f"reads a VGPR from after a change to exec and, from before it, {describe(early)} of"
    fault = flow.fault("hazard", path, reason)
    fault.source = SPECIAL["partial-forwarding"].source
    fault.waits = {"va_vdst": 0}
    return fault
