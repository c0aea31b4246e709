"""What the wait, hazard and scheduling passes need to know of an opcode beyond its flags."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Use
from wavesmith.isa.layout import machine

_DATA_SLOTS: Final = ("vdata", "vdata_in", "sdata", "data0", "data1")
_FIRST_NARROW_FORMAT: Final = 2  # fp8 and bf8 come before fp6, bf6 and fp4


def mfma_passes(inst: Inst) -> int:
    """The passes of an MFMA, which has four cycles to a pass; 0 for any other instruction."""
    op = machine(inst.op)
    passes = int(op.facts.get("passes", "0"))
    if passes and op.layout.srcs[0].varies:  # f8f6f4 is twice as fast without 8-bit operands
        if min(inst.mods.get("cbsz", 0), inst.mods.get("blgp", 0)) >= _FIRST_NARROW_FORMAT:
            return passes // 2
    return passes


def mfma_class(op: Op) -> str:
    """xdl, f64, or f32 (not on gfx90a, where those are XDL); "" for any other instruction."""
    return machine(op).facts.get("matrix", "")


def is_gws(op: Op) -> bool:
    return "gws" in machine(op).facts


def is_gds(inst: Inst) -> bool:
    """Whether a DS instruction goes to the global data share, by its opcode or its modifier."""
    return bool(inst.mods.get("gds")) or "=gds" in machine(inst.op).layout.trailing


def stored_data(inst: Inst) -> list[Use]:
    """The registers that a store or an atomic sends to memory."""
    slots = inst.op.srcs
    atomic_or_store = not inst.op.defs or "atomic" in inst.op.base or inst.op.base.startswith("ds_")
    return [
        src
        for index, src in enumerate(inst.srcs)
        if atomic_or_store and isinstance(src, Use) and slots[index].name in _DATA_SLOTS
    ]
