"""Decide whether two steps form a `hazards.rules.Pair`."""

from __future__ import annotations

from wavesmith.checker import classes
from wavesmith.checker.flow import Step
from wavesmith.checker.registers import SCALARS, between, describe, read_by
from wavesmith.hazards import rules
from wavesmith.hazards.matrix import Timing
from wavesmith.isa.layout import machine


class Matcher:
    """A pair, with its classes as bits. A step is in a class if it has all of its bits."""

    def __init__(self, pair: rules.Pair) -> None:
        self.pair = pair
        self.first = classes.BITS[pair.first]
        self.second = classes.BITS[pair.second]
        self.registers = between(pair.low, pair.high)
        # Most VALU instructions have no scalar operand, and this spares them the look.
        if not self.registers & ~SCALARS:
            if pair.first == "valu" and pair.first_part == rules.WRITES:
                self.first |= classes.WRITES_SCALAR
            if pair.second == "valu" and pair.second_part == rules.CONSTANTS:
                self.second |= classes.READS_SCALAR

    def shared(self, first: Step, second: Step) -> int:
        """For steps of the right classes: the registers in conflict, -1 if it takes none, or 0."""
        pair = self.pair
        if pair.first_part == rules.WHOLE:
            if pair.condition != rules.SAME_HWREG:
                return -1
            register = classes.hardware_register(first.inst)["id"]
            return -1 if register == classes.hardware_register(second.inst)["id"] else 0
        shared = part_of(first, pair.first_part)
        if pair.second_part != rules.WHOLE:
            shared &= part_of(second, pair.second_part)
        if shared and pair.condition != rules.ALWAYS and first.inst.op.base == second.inst.op.base:
            if pair.condition == rules.OTHER_OPCODE:
                return 0
            if pair.condition == rules.NOT_ACCUMULATING:
                shared &= part_of(second, rules.FACTORS)
        return shared & self.registers if shared else 0

    def reason(self, shared: int) -> str:
        if shared < 0:
            return "follows"
        if self.pair.second_part == rules.WRITES:
            how = "written" if self.pair.first_part == rules.WRITES else "used"
            return f"overwrites {describe(shared)}, which is {how} by"
        return f"depends on {describe(shared)}, which is written by"


def part_of(step: Step, part: int) -> int:
    if part == rules.WRITES:
        return step.writes
    if part == rules.READS:
        return step.reads
    if part == rules.SOURCES:
        return step.sources
    if part == rules.OPERANDS or part == rules.DPP_INPUTS:
        return step.sources | step.results
    srcs = step.inst.srcs
    if part == rules.STORE_DATA:
        return read_by(srcs[step.facts.data])
    if part == rules.LANE_SELECT:
        return read_by(srcs[1])
    if part == rules.CARRY_IN:
        return read_by(srcs[2])
    if part == rules.CONSTANTS:
        return read_by(srcs[0]) | read_by(srcs[1]) if step.classes & classes.CARRY else step.sources
    factors = 0
    accumulator = _accumulator_index(step)
    for index, src in enumerate(srcs):
        if index != accumulator:
            factors |= read_by(src)
    return factors


def reads_other_half(first: Step, second: Step) -> bool:
    """Whether the first writes half a register, and the second reads only the other half of it."""
    half = machine(first.inst.op).layout.defs[0].half
    if not half:
        return False
    high = first.inst.mods.get("op_sel", 0) & half != 0
    selected = second.inst.mods.get("op_sel", 0)
    for index, operand in enumerate(machine(second.inst.op).layout.srcs):
        if read_by(second.inst.srcs[index]) & first.results:
            if not operand.half or (selected & operand.half != 0) == high:
                return False
    return True


def _accumulator_index(step: Step) -> int:
    """A sparse matrix instruction accumulates on its destination, and has its index third."""
    slots = step.inst.op.srcs
    if len(slots) == 4 and slots[3].tied >= 0 and step.classes & classes.MFMA:
        return 3
    return 2


def accumulator_of(step: Step) -> int:
    return read_by(step.inst.srcs[_accumulator_index(step)])


def matrix_need(first: Step, second: Step, timing: Timing, other: Timing | None) -> tuple[int, str]:
    """The wait states after an MFMA, and the reason, with {} where the registers go.

    `other` is the timing of the second step, if that is an MFMA too.
    """
    result = first.results
    reads = "depends on {}, which is written by"
    if other is not None:
        if result & part_of(second, rules.FACTORS):
            return timing.read, reads
        accumulator = accumulator_of(second)
        if result == accumulator:
            return timing.identical, reads
        return timing.overlapping[other.pipeline] if result & accumulator else 0, reads
    needed = 0
    if result & second.reads:
        needed = timing.read if second.classes & classes.VALU else timing.memory_read
    if result & second.writes and timing.read > needed:
        return timing.read, "overwrites {}, which is written by"
    if not needed and accumulator_of(first) & second.writes:
        return timing.accumulator_overwrite, "overwrites {}, which is the accumulator of"
    return needed, reads
