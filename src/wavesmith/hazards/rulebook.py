"""The wait-state rules of one target, sorted by the opcodes that they concern."""

from __future__ import annotations

from typing import Final

from wavesmith.hazards import rules
from wavesmith.hazards.classes import (
    Part,
    accumulator_index,
    belongs,
    condition_holds,
    find_part,
    may_belong,
    reads_from,
    writes_into,
)
from wavesmith.hazards.matrix import Timing
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Use
from wavesmith.isa.target import Target

# Bit N of a set of rules is row N of the target's rules. The matrix rules share one bit.
MATRIX: Final = 1 << 40

# Past these we cannot follow the code or name its registers, so every hazard has to end first.
_OPAQUE: Final = ("s_setpc", "s_swappc", "s_call", "s_set_gpr_idx")

# In the reach of these, instructions do not mean what their operands say.
_MODES: Final = ("s_set_gpr_idx", "s_setvskip")

_RULEBOOKS: Final[dict[str, Rulebook]] = {}


class Roles:
    """The rules in which an opcode may come first or second, and its part in each."""

    def __init__(self, op: Op, rows: list[rules.WaitStates]) -> None:
        self.starts = 0
        self.ends = 0
        self.reach = 0  # the most wait states that it may need after it, the matrix rules aside
        self.first_parts: list[Part | None] = []
        self.second_parts: list[Part | None] = []
        for number, row in enumerate(rows):
            first = find_part(op, row.pair, first=True)
            second = find_part(op, row.pair, first=False)
            self.first_parts.append(first)
            self.second_parts.append(second)
            if first is not None:
                self.starts |= 1 << number
                self.reach = max(self.reach, row.states)
            if second is not None:
                self.ends |= 1 << number
        if op.flags & flags.MFMA:
            self.starts |= MATRIX
        if may_belong(op, "vector"):
            self.ends |= MATRIX
        self.accumulator = accumulator_index(op) if op.flags & flags.MFMA else -1
        self.is_opaque = op.name.startswith(_OPAQUE)
        self.changes_operands = op.name.startswith(_MODES)
        self.is_f64_mfma = may_belong(op, "mfma_f64")
        self.is_nop = op.name == "s_nop"


class Issued:
    """An instruction that later ones may have to keep their distance from.

    Times count wait states. `time` is the one at which the next instruction would issue, and by
    `safe` every hazard is over.
    """

    def __init__(
        self, inst: Inst, roles: Roles, timing: Timing | None, time: int, safe: int
    ) -> None:
        self.inst = inst
        self.roles = roles
        self.timing = timing
        self.time = time
        self.safe = safe


class Rulebook:
    def __init__(self, target: Target) -> None:
        self.rows = [row for row in rules.WAIT_STATES if target.name in row.targets]
        self._roles: dict[Op, Roles] = {}

    def roles(self, op: Op) -> Roles:
        roles = self._roles.get(op)
        if roles is None:
            roles = self._roles[op] = Roles(op, self.rows)
        return roles

    def states(self, first: Issued, second: Inst, roles: Roles, least: int, after_f64: bool) -> int:
        """The wait states that the table puts between two instructions, if more than `least`."""
        left = first.roles.starts & roles.ends & ~MATRIX
        while left:
            number = left.bit_length() - 1
            left ^= 1 << number
            row = self.rows[number]
            if row.states <= least:
                continue
            pair = row.pair
            first_part = first.roles.first_parts[number]
            second_part = roles.second_parts[number]
            assert first_part is not None and second_part is not None
            if (
                first_part.meets(first.inst, second_part, second)
                and belongs(second, pair.second)
                and belongs(first.inst, pair.first)
                and condition_holds(pair.condition, first.inst, second)
                and (after_f64 or pair.condition != rules.ACROSS_MFMA_F64)
            ):
                least = row.states
        return least


def rulebook_of(target: Target) -> Rulebook:
    book = _RULEBOOKS.get(target.key)
    if book is None:
        book = _RULEBOOKS[target.key] = Rulebook(target)
    return book


def matrix_states(
    first: Issued, timing: Timing, second: Inst, roles: Roles, second_timing: Timing | None
) -> int:
    """The wait states between an MFMA and a vector instruction."""
    result = first.inst.defs[0]
    low, high = result.reg, result.reg + result.size
    states = 0
    for index, source in enumerate(second.srcs):
        if not isinstance(source, Use) or not reads_from(source, low, high):
            continue
        if second_timing is None or index != roles.accumulator:
            needed = timing.read if second.op.flags & flags.VALU else timing.memory_read
        elif source.reg != low or source.size != result.size:
            needed = timing.overlapping[second_timing.pipeline]
        elif second_timing is timing:
            needed = timing.identical
        else:
            needed = max(timing.identical, timing.overlapping[second_timing.pipeline])
        states = max(states, needed)
    if second_timing is None:
        accumulator = first.inst.srcs[first.roles.accumulator]
        for written in second.defs:
            if writes_into(written, low, high):
                states = max(states, timing.read)
            elif reads_from(accumulator, written.reg, written.reg + written.size):
                states = max(states, timing.accumulator_overwrite)
    return states
