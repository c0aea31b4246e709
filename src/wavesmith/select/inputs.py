"""Pin the values that a launch leaves in registers (AMDGPUUsage, "Initial Kernel Execution State").

Requires: legal operands.
Ensures:  the first instruction defines them all, and `kernel.inputs` names them.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Inst
from wavesmith.ir.kernel import USER_INPUTS, WORKGROUP_IDS, WORKITEM_IDS, KernelFunction
from wavesmith.ir.op import EFFECTS, SGPR, VGPR, Op, Slot
from wavesmith.ir.operands import V0
from wavesmith.isa.target import Target

LAUNCH: Final = "launch"
_PADDED_SGPRS: Final = 16


def pin_inputs(kernel: KernelFunction, target: Target) -> None:
    entry = kernel.blocks[0]
    values = {next(iter(i.mods)): i.results[0] for i in entry.insts if i.op is g.INPUT}
    ids = [name for name in WORKGROUP_IDS if name in values or name == WORKGROUP_IDS[0]]
    registers = {WORKITEM_IDS: V0}
    for name, size in USER_INPUTS.items():
        if name in values:
            registers[name] = kernel.user_sgprs
            kernel.user_sgprs += size
    if target.has("user_sgpr_init16_bug") and target.wave_size == 32:
        kernel.user_sgprs = max(kernel.user_sgprs, _PADDED_SGPRS - len(ids))
    for index, name in enumerate(ids):
        registers[name] = kernel.user_sgprs + index
    kernel.inputs = list(registers)
    launch = Inst(Op(LAUNCH, EFFECTS), NO_DEFS, [], line=kernel.line)
    launch.results = list(values.values())
    for name, value in values.items():
        slot = Slot(name, len(value.parts), VGPR if name == WORKITEM_IDS else SGPR, "")
        slot.fixed = registers[name]
        launch.op.defs.append(slot)
    entry.insts = [launch] + [inst for inst in entry.insts if inst.op is not g.INPUT]
