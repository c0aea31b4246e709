"""Set up FLAT_SCRATCH where hardware does not (AMDGPUUsage, "Absolute Flat Scratch").

Whether a kernel needs scratch is known only after its inputs are pinned. The launch then fills two
more user SGPRs, with the scratch base, and so the workgroup ids come two registers later, followed
by the wave's offset. The first instructions add up the two, and move the ids back.

Requires: physical registers.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst
from wavesmith.ir.kernel import WORKGROUP_IDS, KernelFunction
from wavesmith.ir.operands import FLAT_SCRATCH, Def, Imm, Use
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

_BASE_SGPRS: Final = 2


def sets_up_scratch(kernel: KernelFunction, target: Target) -> bool:
    return kernel.scratch_bytes > 0 and not target.has("architected_flat_scratch")


def set_up_scratch(kernel: KernelFunction, target: Target) -> None:
    move = opcodes(target)["s_mov_b32"]
    base = kernel.user_sgprs
    ids = len([name for name in WORKGROUP_IDS if name in kernel.inputs])
    kernel.blocks[0].insts[:0] = [
        Inst(move, [Def(reg)], [Use(reg + _BASE_SGPRS)], line=kernel.line)
        for reg in range(base, base + ids)
    ]
    kernel.user_sgprs += _BASE_SGPRS
    point_at_scratch(kernel, target, base, kernel.user_sgprs + ids)


def point_at_scratch(kernel: KernelFunction, target: Target, base: int, wave_offset: int) -> None:
    """Start the kernel with the sum of these SGPRs, of which `base` is a pair."""
    table, line = opcodes(target), kernel.line
    kernel.blocks[0].insts[:0] = [
        Inst(table["s_add_u32"], [Def(FLAT_SCRATCH)], [Use(base), Use(wave_offset)], line=line),
        Inst(table["s_addc_u32"], [Def(FLAT_SCRATCH + 1)], [Use(base + 1), Imm(0)], line=line),
    ]
