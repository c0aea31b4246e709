"""The one write to a hardware register that we take: MODE.FP16_OVFL, as a kernel starts.

Triton sets it so that conversions to 8-bit floats saturate. Our passes move float arithmetic
freely, so the mode cannot change on the way. It goes into the descriptor instead, and holds from
the first instruction.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.op import VALU
from wavesmith.ir.operands import Imm
from wavesmith.lower.context import Context
from wavesmith.lower.signatures import require
from wavesmith.reader.syntax import Statement

_FP16_OVFL: Final = 1 | 23 << 6  # hwreg(HW_REG_MODE, 23, 1)


def set_mode(c: Context, s: Statement) -> None:
    require(s, "-wd")
    value = c.one(s.operands[1])
    if c.number(s.operands[0]) != _FP16_OVFL or not isinstance(value, Imm):
        raise c.refuse(f"@{s.detail}, but for a constant in MODE.FP16_OVFL,")
    saturates = value.bits & 1 == 1
    if saturates != c.kernel.saturates_halves and not _is_at_start(c):
        raise c.refuse(f"changing MODE.FP16_OVFL (@{s.detail}) after a branch or a float operation")
    c.kernel.saturates_halves = saturates


def _is_at_start(c: Context) -> bool:
    b = c.b
    computes = [i.op.index < 0 or i.op.flags & VALU or g.is_float_arithmetic(i.op) for i in b.insts]
    return b.block is c.kernel.blocks[0] and not any(computes)
