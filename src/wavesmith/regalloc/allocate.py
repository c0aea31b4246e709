"""Allocate the vector registers on the lanes' graph, and later the scalar ones on the wave's.

A lane that does not take a path is not disturbed by it, so vector values interfere only along
the paths of one lane. Scalar registers belong to the wave, which may take both sides of a branch.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import ACCUMULATOR, SCALAR, SCALAR_SLOT, VECTOR, VECTOR_SLOT
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.operands import V0, VCC
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.regalloc.accumulators import choose_accumulators
from wavesmith.regalloc.assign import assign_registers
from wavesmith.regalloc.coalesce import coalesce
from wavesmith.regalloc.copies import lower_copies
from wavesmith.regalloc.plan import plan_registers
from wavesmith.regalloc.ranges import Ranges
from wavesmith.regalloc.slots import LaneSlots, ScratchSlots
from wavesmith.regalloc.spill import spill

_SCALAR_FILE: Final = VCC + 2
_SLACK: Final = 2  # with none to spare, every tuple needs a shuffle


class TooFewLanes(Exception):
    """Scalar spills need this many VGPRs, which the vector values have taken. Start again."""

    def __init__(self, vgprs: int) -> None:
        super().__init__(vgprs)
        self.vgprs = vgprs


class _Bank:
    def __init__(
        self, kernel: KernelFunction, target: Target, bank: int, may_copy: bool = True
    ) -> None:
        self.kernel = kernel
        self.target = target
        self.bank = bank
        self._analyse(may_copy)

    def _analyse(self, may_copy: bool) -> None:
        self.liveness = Liveness(self.kernel, self.bank)
        self.groups = coalesce(self.liveness, Ranges(self.liveness), self.target, may_copy)
        self.peaks = [self.liveness.peak(block) for block in self.kernel.blocks]
        self.peak = max(self.peaks)

    def spill(self, limit: int, slot_bank: int) -> int:
        count = spill(self.liveness, self.peaks, limit, slot_bank)
        self._analyse(False)
        return count

    def assign(self, limit: int, file_size: int) -> int:
        planned = plan_registers(self.kernel, self.groups, self.bank, limit, file_size)
        return assign_registers(self.liveness, self.groups, planned, self.target, limit)


def _assign_slots(kernel: KernelFunction, target: Target, bank: int) -> int:
    slots = _Bank(kernel, target, bank, False)
    return slots.assign(2 * slots.peak, 2 * slots.peak)


def allocate_vectors(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    limit = budget.vgprs - kernel.lane_vgprs
    agprs = 0
    if budget.agprs and choose_accumulators(kernel, target, limit, budget.agprs):
        agprs = _Bank(kernel, target, ACCUMULATOR).assign(budget.agprs, target.agprs)
    vectors = _Bank(kernel, target, VECTOR)
    needed = vectors.peak + agprs
    slots = 0
    needs_spare = agprs > 0 or vectors.peak > limit
    limit -= needs_spare  # for copies between AGPRs and slots
    if vectors.peak > limit:
        kernel.spilled_vgprs = vectors.spill(limit - _SLACK * (limit > 32), VECTOR_SLOT)
        slots = _assign_slots(kernel, target, VECTOR_SLOT)
    else:
        limit = min(limit, budget.vector_step(vectors.peak + kernel.lane_vgprs) - kernel.lane_vgprs)
    kernel.vgprs = vectors.assign(limit, target.vgprs)
    home = ScratchSlots(kernel, target, slots, agprs, budget.agprs, V0 + limit)
    lower_copies(kernel, home)
    if kernel.scratch_bytes > home.start_bytes:
        kernel.remarks.append(
            f"remark: @{kernel.name} spills to scratch: it needs {needed} and may have "
            f"{budget.vector} registers, because {budget.explain_vector_limit()}"
        )
    if home.used_spare:
        kernel.vgprs = max(kernel.vgprs, limit + 1)


def allocate_scalars(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    limit = budget.sgprs - kernel.spare_sgprs
    scalars = _Bank(kernel, target, SCALAR)
    slots = 0
    if scalars.peak > limit:
        limit -= 1  # for copies between slots
        kernel.spilled_sgprs = scalars.spill(limit - _SLACK * (limit > 32), SCALAR_SLOT)
        slots = _assign_slots(kernel, target, SCALAR_SLOT)
    else:
        limit = min(limit, budget.scalar_step(scalars.peak))
    home = LaneSlots(target, slots, V0 + kernel.vgprs, limit)
    if home.vgprs and kernel.vgprs + home.vgprs > budget.vgprs:
        raise TooFewLanes(home.vgprs)
    scalars.assign(limit, _SCALAR_FILE)
    lower_copies(kernel, home)
