"""Allocate the vector registers on the lanes' graph, and later the scalar ones on the wave's.

A lane that does not take a path is not disturbed by it, so vector values interfere only along
the paths of one lane. Scalar registers belong to the wave, which may take both sides of a branch.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import ACCUMULATOR, SCALAR, SCALAR_SLOT, VECTOR, VECTOR_SLOT
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.operands import V0, VCC
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.regalloc.accumulators import choose_accumulators
from wavesmith.regalloc.bank import Bank, assign_slots
from wavesmith.regalloc.copies import lower_copies
from wavesmith.regalloc.slots import LaneSlots, ScratchSlots

_SCALAR_FILE: Final = VCC + 2


class TooFewLanes(Exception):
    """Scalar spills need this many VGPRs, which the vector values have taken. Start again."""

    def __init__(self, vgprs: int) -> None:
        super().__init__(vgprs)
        self.vgprs = vgprs


def _refuse_pinned(kernel: KernelFunction, letter: str, limit: int) -> Unsupported:
    problem = f"assembly in @{kernel.name} names a register past {letter}{limit - 1}"
    return Unsupported(f"{problem}, the last that the kernel has to spare", kernel.line)


def _allocate_accumulators(kernel: KernelFunction, target: Target, budget: Budget) -> int:
    """Gives the AGPRs used. Inline assembly may take some at the cost of the VGPRs."""
    vgprs = budget.vgprs - kernel.lane_vgprs
    if not target.agprs or not choose_accumulators(kernel, target, vgprs, budget.agprs):
        return 0
    accumulators = Bank(kernel, target, ACCUMULATOR)
    accumulators.coalesce(0)
    limit = max(budget.agprs, min(accumulators.peak, budget.vector // 2))
    if accumulators.peak > limit:
        kernel.spilled_vgprs += accumulators.spill(limit, VECTOR_SLOT)
    used = accumulators.assign(limit, target.agprs)
    if used > max(limit, budget.vector // 2):
        raise _refuse_pinned(kernel, "a", budget.vector // 2)
    return used


def allocate_vectors(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    agprs = _allocate_accumulators(kernel, target, budget)
    left = (budget.vector - agprs) // target.accum_granule * target.accum_granule
    kernel.vgpr_limit = min(budget.vgprs, left) if agprs else budget.vgprs
    ceiling = kernel.vgpr_limit - kernel.lane_vgprs
    vectors = Bank(kernel, target, VECTOR)
    vectors.coalesce(
        min(ceiling, budget.vector_step(vectors.peak + kernel.lane_vgprs) - kernel.lane_vgprs) - 1
    )
    needed = vectors.peak + agprs
    if agprs or vectors.peak > ceiling:
        ceiling -= 1  # a spare, for copies between AGPRs and slots
    limit = ceiling
    if vectors.peak > limit:
        kernel.spilled_vgprs += vectors.spill(limit, VECTOR_SLOT)
    else:
        step = budget.vector_step(vectors.peak + kernel.lane_vgprs)
        limit = min(limit, step - kernel.lane_vgprs)
    slots = assign_slots(kernel, target, VECTOR_SLOT) if kernel.spilled_vgprs else 0
    kernel.vgprs = vectors.assign(limit, target.vgprs)
    if kernel.vgprs > ceiling:
        raise _refuse_pinned(kernel, "v", ceiling)
    spare = kernel.vgprs
    home = ScratchSlots(kernel, target, slots, agprs, max(budget.agprs, agprs), V0 + spare)
    lower_copies(kernel, home)
    kernel.vgprs += home.used_spare
    if kernel.scratch_bytes > home.start_bytes:
        kernel.remarks.append(
            f"remark: @{kernel.name} spills to scratch: it needs {needed} and may have "
            f"{budget.vector} registers, because {budget.explain_vector_limit()}"
        )


def allocate_scalars(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    limit = budget.sgprs - kernel.spare_sgprs
    scalars = Bank(kernel, target, SCALAR)
    scalars.coalesce(min(limit, budget.scalar_step(scalars.peak)))
    slots = 0
    if scalars.peak > limit:
        limit -= 1  # a spare, for copies between slots
        kernel.spilled_sgprs = scalars.spill(limit, SCALAR_SLOT)
        slots = assign_slots(kernel, target, SCALAR_SLOT)
    else:
        limit = min(limit, budget.scalar_step(scalars.peak))
    home = LaneSlots(target, slots, V0 + kernel.vgprs, limit)
    if kernel.vgprs + home.vgprs > kernel.vgpr_limit:
        raise TooFewLanes(home.vgprs)
    kernel.sgprs = scalars.assign(limit, _SCALAR_FILE)
    if kernel.sgprs > limit and (slots or kernel.spare_sgprs):
        raise _refuse_pinned(kernel, "s", limit)
    kernel.sgprs = limit + 1 if slots else kernel.sgprs
    lower_copies(kernel, home)
