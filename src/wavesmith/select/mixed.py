"""Round to half with v_fma_mixlo_f16 and v_fma_mixhi_f16 (CDNA3 §6.7, RDNA3 §7.5).

Each does a multiply-add in f32, rounds it to half, and writes one half of a register. So it takes
in the product before a conversion, and the high one also the packing after it.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.operands import Source
from wavesmith.select.selector import Selector

ROUNDING: Final = ("v_cvt_f16_f32", "v_pack_b32_f16")
_ONE: Final = 0x3F800000
_ADDEND: Final = 1 << 2  # its bit in the modifiers


def select_mixed(b: Selector, inst: Inst) -> Source | None:
    """What replaces one of ROUNDING; None if that would save nothing."""
    b.vector = True
    if len(inst.srcs) == 1:
        return _mix(b, "lo", inst.srcs[0], b.undef()) if _terms(b, inst.srcs[0]) else None
    low, high = inst.srcs
    if isinstance(high, Temp) and high.inst.op is g.FPTRUNC and b.once(high):
        return _mix(b, "hi", high.inst.srcs[0], low)
    return None


def _terms(b: Selector, single: Source) -> list[Source]:
    """The sources of the product or multiply-add that only the conversion needs."""
    if isinstance(single, Temp) and b.once(single):
        terms = single.inst.srcs
        if single.inst.op is g.FMA or single.inst.op is g.FMUL:
            if b.fits(terms[0], terms[1], terms[2] if len(terms) > 2 else b.const(0)):
                return terms
    return []


def _mix(b: Selector, half: str, single: Source, old: Source) -> Source:
    srcs = list(_terms(b, single) or [single, b.const(_ONE)])
    mods = {"neg": 0, "op_sel": 0, "op_sel_hi": 0}  # op_sel_hi marks the sources that are halves
    for index, src in enumerate(srcs):
        if isinstance(src, Temp) and src.inst.op is g.FPEXT and isinstance(src.inst.srcs[0], Temp):
            narrow = src.inst.srcs[0]
            is_high = narrow.inst.op is g.HI16
            srcs[index] = narrow.inst.srcs[0] if is_high else narrow
            mods["op_sel"] |= is_high << index
            mods["op_sel_hi"] |= 1 << index
    if len(srcs) == 2:  # adding -0 keeps the sign of a zero
        srcs.append(b.const(0))
        mods["neg"] = _ADDEND
    return b.machine(f"v_fma_mix{half}_f16", [*srcs, old], mods)
