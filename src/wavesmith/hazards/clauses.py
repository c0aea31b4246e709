"""XNACK replay: a run of memory instructions may be issued again from its start.

So a run of two or more scalar, or vector, memory instructions must leave all its sources intact,
and must not store once it has loaded. Any other instruction ends the run.
"""

from __future__ import annotations

from wavesmith.hazards.classes import reads_from
from wavesmith.hazards.footprint import Footprint
from wavesmith.ir.core import Inst
from wavesmith.ir.op import SMEM, STORES, VMEM


class Clause:
    """The run that ends with the last instruction issued."""

    def __init__(self) -> None:
        self.unit = 0  # SMEM or VMEM, or 0 after any other instruction
        self.footprint = Footprint()
        self.has_loaded = False
        self.is_closed = False  # its only instruction overwrites its own source

    def must_end_before(self, inst: Inst) -> bool:
        if not inst.op.flags & self.unit:
            return False
        if self.is_closed or (self.has_loaded and inst.op.flags & STORES):
            return True
        footprint = self.footprint
        return (
            footprint.feeds(inst)
            or footprint.is_overwritten_by(inst, footprint.read)
            or _overwrites_own_source(inst)
        )

    def issue(self, inst: Inst) -> None:
        flags = inst.op.flags
        if not flags & (SMEM | VMEM):
            self.unit = 0
            return
        if not flags & self.unit:
            self.unit = SMEM if flags & SMEM else VMEM
            self.footprint.clear()
            self.has_loaded = False
            self.is_closed = _overwrites_own_source(inst)
        self.footprint.add(inst)
        self.has_loaded = self.has_loaded or bool(inst.defs)


def _overwrites_own_source(inst: Inst) -> bool:
    for written in inst.defs:
        for source in inst.srcs:
            if reads_from(source, written.reg, written.reg + written.size):
                return True
    return False
