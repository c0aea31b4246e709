"""How many registers are live at each instruction of finished code, and what they hold at the peak.

A register is live from a write to the last read that can follow it. Any compiler's code is measured
the same way, so the figures compare. They are estimates in two ways: a write ends the value before
it even if EXEC spares some lanes, and a call is taken to read nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from wavesmith.checker.registers import ALL, between, describe, lowest
from wavesmith.ir.operands import A0, REGISTERS, V0
from wavesmith.report.code import Code

_VGPRS = between(V0, A0)
_AGPRS = between(A0, REGISTERS)
# The most that a launch fills: user SGPRs, workgroup ids and offsets; and the work-item ids.
_AT_LAUNCH = between(0, 21) | between(V0, V0 + 3)


@dataclass
class Held:
    """Registers that are live at the peak. `writer` is None for those that the code starts with."""

    registers: str
    count: int
    writer: int | None
    reader: int | None


@dataclass
class Pressure:
    vgprs: list[int]
    agprs: list[int]
    sgprs: list[int]
    peak: int  # the first instruction at which most vector registers are live
    held: list[Held]


def measure_pressure(code: Code) -> Pressure:
    live = _live_registers(code)
    sgprs = between(0, code.target.sgprs)
    counts = [[(each & file).bit_count() for each in live] for file in (_VGPRS, _AGPRS, sgprs)]
    totals = [vgprs + agprs for vgprs, agprs in zip(counts[0], counts[1], strict=True)]
    peak = totals.index(max(totals))
    held = _held(code, peak, live[peak] & (_VGPRS | _AGPRS))
    return Pressure(counts[0], counts[1], counts[2], peak, held)


def _live_registers(code: Code) -> list[int]:
    """Just after each instruction, with all that it writes."""
    steps, blocks = code.flow.steps, code.blocks
    successors = [block.successors for block in blocks]
    predecessors: list[list[int]] = [[] for _ in blocks]
    needs, writes = [0] * len(blocks), [0] * len(blocks)
    for number, block in enumerate(blocks):
        for successor in block.successors:
            predecessors[successor].append(number)
        for step in steps[block.start : block.end]:
            needs[number] |= step.reads & ~writes[number]
            writes[number] |= step.writes
    numbers = list(range(len(blocks)))
    needed = _spread(numbers, predecessors, lambda n, later: needs[n] | later & ~writes[n])
    # v_writelane and its kin read a register that may never have been written.
    initial = _AT_LAUNCH if code.routine.code.is_kernel else ALL
    written = _spread(numbers[::-1], successors, lambda n, earlier: earlier | writes[n] | initial)
    live: list[int] = []
    for number, block in enumerate(blocks):
        after, later = [], needed[number]
        for step in reversed(steps[block.start : block.end]):
            after.append(later | step.writes)
            later = later & ~step.writes | step.reads
        known = written[number] | initial
        for step in steps[block.start : block.end]:
            known |= step.writes
            live.append(after.pop() & known)
    return live


def _spread(
    waiting: list[int], edges: list[list[int]], through: Callable[[int, int], int]
) -> list[int]:
    """The set that arrives at each block along `edges`. `waiting` is walked from its end."""
    arriving = [0] * len(edges)
    stale = set(waiting)
    while stale:
        for number in reversed(waiting):
            if number in stale:
                stale.remove(number)
                leaving = through(number, arriving[number])
                for neighbour in edges[number]:
                    if leaving & ~arriving[neighbour]:
                        arriving[neighbour] |= leaving
                        stale.add(neighbour)
    return arriving


def _held(code: Code, peak: int, registers: int) -> list[Held]:
    flow = code.flow
    writers = _nearest([peak], registers, flow.before, lambda at: flow.steps[at].writes)
    readers = _nearest(flow.after(peak), registers, flow.after, lambda at: flow.steps[at].reads)
    held: list[Held] = []
    while registers:
        first = last = lowest(registers)
        writer = writers.get(first)
        while registers >> last + 1 & 1 and last + 1 != A0 and writers.get(last + 1) == writer:
            last += 1
        run = between(first, last + 1)
        held.append(Held(describe(run), last + 1 - first, writer, readers.get(first)))
        registers &= ~run
    return sorted(held, key=lambda each: -each.count)


def _nearest(
    starts: list[int],
    wanted: int,
    onward: Callable[[int], list[int]],
    touched: Callable[[int], int],
) -> dict[int, int]:
    """By register, the instruction that touches it in the fewest steps."""
    found: dict[int, int] = {}
    queue, seen = list(starts), set(starts)
    for at in queue:
        while hits := touched(at) & wanted:
            found[lowest(hits)] = at
            wanted &= ~(hits & -hits)
        if not wanted:
            break
        fresh = [each for each in onward(at) if each not in seen]
        seen.update(fresh)
        queue += fresh
    return found
