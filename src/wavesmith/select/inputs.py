"""Pin the values that a launch leaves in registers (AMDGPUUsage, "Initial Kernel Execution State").

Requires: legal operands.
Ensures:  the first instruction defines those that are in allocatable registers, and
          `kernel.inputs` names them all.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Inst, Temp, define
from wavesmith.ir.kernel import USER_INPUTS, WAVE_ID, WORKGROUP_IDS, WORKITEM_IDS, KernelFunction
from wavesmith.ir.op import EFFECTS, SALU, SGPR, VALU, VGPR, Op, Slot
from wavesmith.ir.operands import TTMP0, V0, Use
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

LAUNCH: Final = "launch"
_PADDED_SGPRS: Final = 16
# RDNA4 §3.5.3.4. Lowering takes y and z out of their halves.
_TRAP_REGISTERS: Final = {
    WORKGROUP_IDS[0]: TTMP0 + 9,
    WORKGROUP_IDS[1]: TTMP0 + 7,
    WORKGROUP_IDS[2]: TTMP0 + 7,
    WAVE_ID: TTMP0 + 8,
}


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
    entry.insts = [inst for inst in entry.insts if inst.op is not g.INPUT]
    if target.has("architected_sgprs"):
        names = [name for name in _TRAP_REGISTERS if name in values]
        _read_in_place(kernel, {values.pop(n): Use(_TRAP_REGISTERS[n]) for n in names}, target)
    launch = Inst(Op(LAUNCH, EFFECTS), NO_DEFS, [], line=kernel.line)
    launch.results = list(values.values())
    for name, value in values.items():
        slot = Slot(name, len(value.parts), VGPR if name == WORKITEM_IDS else SGPR, "")
        slot.fixed = registers[name]
        launch.op.defs.append(slot)
    entry.insts.insert(0, launch)


def _read_in_place(kernel: KernelFunction, homes: dict[Temp, Use], target: Target) -> None:
    """Nothing overwrites these registers. A value is copied only for what needs an SGPR."""
    if not homes:
        return
    copied: dict[Temp, None] = {}
    for block in kernel.blocks:
        for inst in block.phis + block.insts:
            for index, src in enumerate(inst.srcs):
                if not isinstance(src, Temp):
                    continue
                for part in src.parts:
                    if part not in homes:
                        continue
                    if part is src and _takes_any_scalar(inst.op, index):
                        inst.srcs[index] = homes[part]
                    else:
                        copied[part] = None
    move = opcodes(target)["s_mov_b32"]
    kernel.blocks[0].insts[:0] = [define(move, v, [homes[v]], kernel.line) for v in copied]


def _takes_any_scalar(op: Op, index: int) -> bool:
    if op.index < 0 or not op.flags & (SALU | VALU):
        return False
    return op.srcs[index].tied < 0 and op.srcs[index].fixed < 0
