"""Allocate the vector registers on the lanes' graph, and later the scalar ones on the wave's.

A lane that does not take a path is not disturbed by it, so vector values interfere only along
the paths of one lane. Scalar registers belong to the wave, which may take both sides of a branch.

What does not fit goes, in this order: to the AGPRs for good, if its instructions can use it there;
nowhere, if it is cheap to compute again; and to a slot. Few kernels need these steps, so
their modules are imported on demand.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import ACCUMULATOR, SCALAR, SCALAR_SLOT, VECTOR, VECTOR_SLOT
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.liveness import Liveness
from wavesmith.ir.operands import A0, V0, VCC
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.regalloc import remarks
from wavesmith.regalloc.bank import Bank
from wavesmith.regalloc.copies import lower_copies
from wavesmith.regalloc.slots import LaneSlots, ScratchSlots

_SCALAR_FILE: Final = VCC + 2
_COPY_ROOM: Final = 3  # registers that are left for the copies that tuples need
_PACKING_ROOM: Final = 12  # likewise for the gaps between tuples, when there are AGPRs to spare
_MASK_ROOM: Final = 8  # SGPRs that linearizing is likely to add


class TooFewLanes(Exception):
    """Scalar spills need this many VGPRs, which the vector values have taken. Start again."""

    def __init__(self, vgprs: int) -> None:
        super().__init__(vgprs)
        self.vgprs = vgprs


def allocate_vectors(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    vectors = Bank(kernel, target, VECTOR, kernel.reserved)
    remarks.record_pressure(kernel, vectors, budget.vector, budget.explain_vector_limit())
    if not kernel.hand_written and vectors.needed() + _COPY_ROOM > budget.vgprs - kernel.lane_vgprs:
        kernel.lane_vgprs = kernel.lane_vgprs or _likely_lane_vgprs(kernel, target, budget)
        _relieve_vectors(kernel, vectors, budget)
    agprs = _allocate_accumulators(kernel, target, budget, vectors)
    left = (budget.vector - agprs) // target.accum_granule * target.accum_granule
    kernel.vgpr_limit = min(budget.vgprs, left) if agprs else budget.vgprs
    ceiling = kernel.vgpr_limit - kernel.lane_vgprs
    vectors.coalesce(min(ceiling, _free_vgprs(kernel, vectors, budget)) - 1)
    if agprs or vectors.needed() > ceiling:
        ceiling -= 1  # a spare, for copies between AGPRs and slots
    spare_agprs = max(budget.agprs - agprs, 0)
    if vectors.needed() > ceiling:
        kernel.spilled_vgprs += vectors.spill(ceiling, VECTOR_SLOT, kernel.spills, not spare_agprs)
        kernel.vgprs = vectors.assign(ceiling, target.vgprs)
    else:
        limit = min(ceiling, _free_vgprs(kernel, vectors, budget))
        kernel.vgprs = vectors.assign(limit, target.vgprs)
    if kernel.vgprs > ceiling:
        raise _refuse_pinned(kernel, "v", ceiling)
    slots = _assign_slots(kernel, target, VECTOR_SLOT, spare_agprs) if kernel.spilled_vgprs else 0
    remarks.find_places(kernel, spare_agprs)
    home = ScratchSlots(kernel, target, slots, agprs, agprs + spare_agprs, V0 + kernel.vgprs)
    lower_copies(kernel, home)
    kernel.vgprs += home.used_spare
    kernel.agprs = agprs + min(slots, spare_agprs)
    remarks.explain_vector_spills(kernel, target, kernel.scratch_bytes - home.start_bytes)


def _free_vgprs(kernel: KernelFunction, vectors: Bank, budget: Budget) -> int:
    """As many as cost no more occupancy than those that are needed."""
    return budget.vector_step(vectors.needed() + kernel.lane_vgprs) - kernel.lane_vgprs


def _likely_lane_vgprs(kernel: KernelFunction, target: Target, budget: Budget) -> int:
    """A good guess saves compiling the kernel twice."""
    liveness = Liveness(kernel, SCALAR)
    peak = max([liveness.peak(block) for block in kernel.blocks])
    excess = peak + _MASK_ROOM * (len(kernel.blocks) > 1) - budget.sgprs
    return excess // target.wave_size + 1 if excess > 0 else 0


def _relieve_vectors(kernel: KernelFunction, vectors: Bank, budget: Budget) -> None:
    target = vectors.target
    vgprs = budget.vgprs - kernel.lane_vgprs
    if budget.agprs and vectors.needed() > vgprs:
        from wavesmith.regalloc.accumulators import move_to_agprs

        if move_to_agprs(kernel, target, vectors.ranges, vgprs - _PACKING_ROOM, budget.agprs):
            vectors.analyse()
    _recompute(kernel, vectors, vgprs)


def _recompute(kernel: KernelFunction, bank: Bank, limit: int) -> None:
    if bank.needed() > limit:
        from wavesmith.regalloc.rematerialize import rematerialize

        remade = rematerialize(kernel, bank.target, bank.ranges, limit - _COPY_ROOM)
        if remade:
            kernel.spills += remade
            bank.analyse()


def _allocate_accumulators(
    kernel: KernelFunction, target: Target, budget: Budget, vectors: Bank
) -> int:
    """Gives the AGPRs used. Assembly may take some at the cost of the VGPRs."""
    if not vectors.ranges.has_accumulators and max(kernel.reserved, default=0) < A0:
        return 0
    accumulators = Bank(kernel, target, ACCUMULATOR, kernel.reserved)
    accumulators.coalesce(0)
    if kernel.hand_written:  # these were never among the VGPRs, whose pressure is recorded
        kernel.pressures[-1].needed += accumulators.needed()
    vgprs = vectors.needed() + kernel.lane_vgprs + _COPY_ROOM
    share = max(budget.vector // 2, budget.vector - vgprs - -vgprs % target.accum_granule)
    limit = max(budget.agprs, min(accumulators.needed(), share, target.agprs))
    if accumulators.needed() > limit:
        kernel.spilled_vgprs += accumulators.spill(limit, VECTOR_SLOT, kernel.spills, False)
    used = accumulators.assign(limit, target.agprs)
    if used > max(limit, share):
        raise _refuse_pinned(kernel, "a", share)
    vectors.analyse()  # copies and spills have shifted the positions
    return used


def allocate_scalars(kernel: KernelFunction, target: Target) -> None:
    budget = Budget(kernel, target)
    ceiling = budget.sgprs - kernel.spare_sgprs
    scalars = Bank(kernel, target, SCALAR, kernel.reserved)
    remarks.record_pressure(kernel, scalars, ceiling, budget.explain_scalar_limit())
    if not kernel.hand_written:
        _recompute(kernel, scalars, ceiling)
    scalars.coalesce(min(ceiling, budget.scalar_step(scalars.needed())))
    has_spare = kernel.hand_written or scalars.needed() > ceiling
    ceiling -= has_spare  # for copies between slots, and for cycles of copies
    limit = min(ceiling, budget.scalar_step(scalars.needed()))
    if scalars.needed() > limit:
        kernel.spilled_sgprs = scalars.spill(limit, SCALAR_SLOT, kernel.spills, False)
    kernel.sgprs = scalars.assign(limit, _SCALAR_FILE)
    if kernel.sgprs > ceiling and (has_spare or kernel.spare_sgprs):
        raise _refuse_pinned(kernel, "s", ceiling)
    slots = _assign_slots(kernel, target, SCALAR_SLOT, 0) if kernel.spilled_sgprs else 0
    home = LaneSlots(target, slots, V0 + kernel.vgprs, kernel.sgprs if has_spare else -1)
    if kernel.vgprs + home.vgprs > kernel.vgpr_limit:
        raise TooFewLanes(home.vgprs)
    lower_copies(kernel, home)
    kernel.sgprs += home.used_spare
    remarks.explain_scalar_spills(kernel, home.vgprs)
    remarks.explain_occupancy(kernel, target, budget, kernel.vgprs + home.vgprs)


def _assign_slots(kernel: KernelFunction, target: Target, bank: int, quick: int) -> int:
    from wavesmith.regalloc.slot_order import assign_slots

    return assign_slots(kernel, target, bank, quick)


def _refuse_pinned(kernel: KernelFunction, letter: str, limit: int) -> Unsupported:
    problem = f"assembly in @{kernel.name} names a register past {letter}{limit - 1}"
    return Unsupported(f"{problem}, the last that the kernel has to spare", kernel.line)
