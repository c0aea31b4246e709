"""Where a row of the hazard table asks for more than the manual does, and AMD's code gives less.

The hand-tuned kernels that AMD ships in amd-aiter do each of these things thousands of times. We
still insert the wait states, as LLVM does, but code that lacks them gets a warning, not an error.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.flow import Step
from wavesmith.checker.registers import read_by
from wavesmith.hazards.rules import WaitStates
from wavesmith.ir.op import BUFFER, LDS_DMA

_ALL_ROWS_OR_BANKS: Final = 0xF
_FIRST_SHIFT: Final = 0x100  # lower DPP controls are quad permutations
_ROTATIONS: Final = (0x121, 0x12F)
_WITHOUT_GAPS: Final = (0x134, 0x13C, 0x140, 0x141)  # wave rotations and mirrors
_FIRST_NEW_BROADCAST: Final = 0x150


def certain_states(row: WaitStates, first: Step, second: Step, shared: int) -> int:
    """The wait states without which a pair is an error. `shared` is the registers in conflict."""
    inst = second.inst
    if row.name == "valu-sgpr-valu" and inst.op.base.startswith("v_cndmask"):
        # The manual asks for 2 before a constant and none before a carry-in, and does not say
        # which a select mask is. AMD's kernels keep 1.
        return row.states if shared & (read_by(inst.srcs[0]) | read_by(inst.srcs[1])) else 1
    if row.name == "salu-m0" and inst.op.flags & BUFFER and inst.op.flags & LDS_DMA:
        # The manual lists global and scratch loads into LDS, and of buffers only the store.
        return row.states if "store" in inst.op.base else 0
    if row.name == "vgpr-dpp" and not shared & _named_sources(second) and _fills_all_lanes(second):
        return 0  # the manual's DPP "reads that VGPR", and this one keeps nothing of it
    if row.name == "partial-result" and "fp4" in first.inst.op.base:
        return row.states if first.inst.mods.get("op_sel") else 0  # the result does not move
    return row.states


def _named_sources(step: Step) -> int:
    found = 0
    for index, slot in enumerate(step.inst.op.srcs):
        found |= 0 if slot.name == "old" else read_by(step.inst.srcs[index])
    return found


def _fills_all_lanes(step: Step) -> bool:
    mods = step.inst.mods
    if mods.get("row_mask", 0xF) & mods.get("bank_mask", 0xF) != _ALL_ROWS_OR_BANKS:
        return False
    control = mods.get("dpp_ctrl", 0)
    rotates = _ROTATIONS[0] <= control <= _ROTATIONS[1] or control in _WITHOUT_GAPS
    has_gaps = _FIRST_SHIFT <= control < _FIRST_NEW_BROADCAST and not rotates
    return not has_gaps or mods.get("bound_ctrl", 0) != 0
