"""The rules that one instruction sets its registers, and the limits that the kernel sets them."""

from __future__ import annotations

from wavesmith.ir.core import Inst
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import AGPR, EARLY_CLOBBER, MFMA, SGPR, VGPR, WMMA, Slot
from wavesmith.ir.operands import A0, M0, REGISTERS, V0, VCC, Def, Use
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target


class Constraints:
    def __init__(self, kernel: KernelFunction, target: Target) -> None:
        self.target = target
        self.budget = Budget(kernel, target)
        self.sgpr_limit = self.budget.sgprs - kernel.spare_sgprs
        self.vgprs = 0  # up to the last that was seen, here and in the next
        self.agprs = 0

    def check_operand(self, reg: int, size: int, slots: list[Slot], index: int) -> str:
        """For a register that the allocator chose. Gives the fault, or nothing."""
        target = self.target
        if not 0 <= reg <= REGISTERS - size:
            return "is not a register"
        if index < len(slots):
            slot = slots[index]
            if slot.fixed >= 0:
                return "" if reg == slot.fixed else "is not the register that it is pinned to"
            if not slot.accepts & (AGPR if reg >= A0 else VGPR if reg >= V0 else SGPR):
                return "is in a file that the operand does not take"
        if reg % (target.vgpr_alignment(size) if reg >= V0 else target.sgpr_alignment(size)):
            return "is not aligned"
        return "" if self._is_allowed(reg, reg + size) else "is past the kernel's limit"

    def _is_allowed(self, first: int, end: int) -> bool:
        if first >= A0:
            return end - A0 <= self.target.agprs
        if first >= V0:
            return end - V0 <= self.budget.vgprs
        return end <= self.sgpr_limit or (VCC <= first and end <= VCC + 2) or first == end - 1 == M0

    def count(self, reg: int) -> None:
        if reg >= A0:
            self.agprs = max(self.agprs, reg + 1 - A0)
        elif reg >= V0:
            self.vgprs = max(self.vgprs, reg + 1 - V0)

    def check_total(self) -> str:
        total = self.target.total_vgprs(self.vgprs, self.agprs)
        if total <= self.budget.vector:
            return ""
        return f"the code takes {total} vector registers, and may have {self.budget.vector}"


def check_overlaps(inst: Inst, is_replayed: bool) -> str:
    """Ties, early clobbers and results that collide. Gives the fault, or nothing."""
    for number, write in enumerate(inst.defs):
        if write.reg < 0:
            continue
        for other in inst.defs[:number]:
            if _overlap(write, other.reg, other.size):
                return "two results share a register"
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Use):
                fault = _check_pair(inst, number, index, src, is_replayed)
                if fault:
                    return fault
    return ""


def _check_pair(inst: Inst, result: int, index: int, src: Use, is_replayed: bool) -> str:
    op, write = inst.op, inst.defs[result]
    tied = op.srcs[index].tied if index < len(op.srcs) else -1
    if tied == result:
        return "" if src.reg == write.reg else "a result is not in the register that it is tied to"
    if not _overlap(write, src.reg, src.size):
        return ""
    if op.flags & (MFMA | WMMA) and op.srcs[index].name == "src2":
        return "" if src.reg == write.reg else "the result overlaps a part of the accumulator"
    if is_replayed or op.flags & EARLY_CLOBBER:
        return "a result that is written early overlaps a source"
    return ""


def _overlap(write: Def, reg: int, size: int) -> bool:
    return reg >= 0 and write.reg < reg + size and reg < write.reg + write.size
