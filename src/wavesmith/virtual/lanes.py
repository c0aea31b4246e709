"""Find the vector writes that also read their destination.

A write leaves the inactive lanes as they were, and some leave half of each lane too. Unless EXEC is
known to be full, the old value must then be in the same register. That is spared where nothing can
see it: where every read is in the reader's own lanes, and no lane has been turned on since.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, Block, Function, Inst
from wavesmith.ir.op import CONVERGENT, IMAGE, MFMA, WMMA
from wavesmith.ir.operands import Use
from wavesmith.virtual.masks import Masks
from wavesmith.virtual.registers import Registers

_SHORT_TYPES: Final = ("b16", "f16", "bf16")
_LANE_WRITE: Final = "v_writelane_b32"  # heeds no mask


class _Needed:
    """The dwords that may yet be read."""

    def __init__(self) -> None:
        self.everywhere: set[int] = set()
        self.where_active: set[int] = set()


class Lanes:
    def __init__(self, function: Function, registers: Registers, masks: Masks) -> None:
        self.registers = registers
        self.masks = masks
        self.kept: dict[Inst, set[int]] = {}  # the dwords whose old values each write keeps
        self.written_by_lane = {
            inst.defs[0].reg
            for block in function.blocks
            for inst in block.insts
            if inst.op.name == _LANE_WRITE
        }
        self._settle(function)

    def _settle(self, function: Function) -> None:
        entries = {block: _Needed() for block in function.blocks}
        changed = True
        while changed:
            changed = False
            for block in reversed(function.blocks):
                old, new = entries[block], self._walk_back(block, entries)
                entries[block] = new
                if (old.everywhere, old.where_active) != (new.everywhere, new.where_active):
                    changed = True

    def _walk_back(self, block: Block, entries: dict[Block, _Needed]) -> _Needed:
        needed = _Needed()
        for succ in block.succs:
            needed.everywhere |= entries[succ].everywhere
            needed.where_active |= entries[succ].where_active
        for inst in reversed(block.insts):
            if inst in self.masks.widening:
                needed.everywhere |= needed.where_active
                needed.where_active = set()
            for index, write in enumerate(inst.defs):
                if self.registers.bank(write.reg) != SCALAR:
                    for reg in range(write.reg, write.reg + write.size):
                        self._write(inst, index, reg, needed)
            for index, src in enumerate(inst.srcs):
                if isinstance(src, Use) and self.registers.bank(src.reg) != SCALAR:
                    lanes = needed.everywhere if _crosses(inst, index) else needed.where_active
                    lanes.update(range(src.reg, src.reg + src.size))
        return needed

    def _write(self, inst: Inst, index: int, reg: int, needed: _Needed) -> None:
        is_whole = inst.op is g.IMPLICIT or inst.op.flags & (MFMA | WMMA) != 0
        if is_whole or not _may_keep_bits(inst, index):
            needed.where_active.discard(reg)
            keeps_to_launch = reg not in self.written_by_lane
            if is_whole or self.masks.covers(self.masks.after[inst], keeps_to_launch):
                needed.everywhere.discard(reg)
        if reg in needed.everywhere or reg in needed.where_active:
            self.kept.setdefault(inst, set()).add(reg)


def _crosses(inst: Inst, index: int) -> bool:
    """Whether a lane may read this source from another, which need not be active."""
    op = inst.op
    if op.name.startswith("v_cmp") and "dpp" not in op.form or op.srcs[index].name == "old":
        return False
    is_special = "_tr" in op.name and op.name[0] != "v" or op.name.startswith("v_interp")
    return is_special or op.flags & (CONVERGENT | MFMA | WMMA | IMAGE) != 0


def _may_keep_bits(inst: Inst, index: int) -> bool:
    """Besides the instructions whose tables tie a source to the result."""
    op = inst.op
    if op.defs[index].type in _SHORT_TYPES or op.flags & IMAGE or inst.mods.get("tfe"):
        return True
    return "_d16" in op.name or op.base == "v_cvt_pkaccum_u8_f32"
