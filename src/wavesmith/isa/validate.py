"""Rules that one instruction must obey on hardware, and that an emulator would never notice.

Requires: physical registers, except for the constant-bus functions, which also take Temps.
Rules that span instructions are the business of `check`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import Inst
from wavesmith.ir.op import (
    BUFFER,
    DOT,
    EARLY_CLOBBER,
    FLAT,
    GLOBAL,
    MFMA,
    SCRATCH,
    SMEM,
    VALU,
    WMMA,
    Op,
)
from wavesmith.ir.operands import EXEC, M0, NULL, V0, VCC, Def, Use
from wavesmith.isa import symbolic
from wavesmith.isa.encode import encode_words, needs_literal
from wavesmith.isa.facts import is_gws
from wavesmith.isa.layout import machine
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target
from wavesmith.isa.vopd import bank_conflict, is_dual

_SHIFTS_64: Final = ("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")
_ROW_NEWBCAST: Final = 0x150


def validate(inst: Inst, target: Target) -> list[str]:
    """A message for each rule that the instruction breaks."""
    try:
        encode_words(inst, target)
    except InputError as error:
        return [error.message]
    found = [_overlap(inst, target), _offset(inst, target), _erratum(inst, target)]
    return operand_faults(inst, target) + _name_faults(inst, found)


def operand_faults(inst: Inst, target: Target) -> list[str]:
    """Those of the rules that assemblers enforce."""
    found = [_misalignment(inst, target), _dpp_control(inst, target)]
    if inst.op.flags & VALU:
        reads, limit = constant_bus_reads(inst), constant_bus_limit(inst.op, target)
        if reads > limit:
            found.append(
                f"{reads} scalar registers and literals, but the constant bus takes {limit}"
            )
    if is_dual(inst):
        found.append(bank_conflict(inst, target))
    if inst.mods.get("gds") and not target.has("gds"):
        found.append(f"{target.name} has no GDS")
    return _name_faults(inst, found)


def _name_faults(inst: Inst, faults: list[str]) -> list[str]:
    return [f"{inst.op.mnemonic}: {fault}" for fault in faults if fault]


def constant_bus_limit(op: Op, target: Target) -> int:
    """How many different scalar registers and literals a VALU instruction may read."""
    return 1 if op.base in _SHIFTS_64 else target.constant_bus_limit


def constant_bus_reads(inst: Inst) -> int:
    """The different scalar registers, implicit ones too, and the literal. Temps do not count."""
    op = machine(inst.op)
    scalars = [use.reg << 5 | use.size for use in op.implicit_reads if use.reg != EXEC]
    has_literal = False
    for index, src in enumerate(inst.srcs):
        if not isinstance(src, Use):
            has_literal = has_literal or needs_literal(op.layout.srcs[index], index, src, inst.mods)
        elif src.reg < V0 and src.reg != NULL and src.reg << 5 | src.size not in scalars:
            if not (src.reg == M0 and index == 1 and op.base == "v_writelane_b32"):
                scalars.append(src.reg << 5 | src.size)
    return len(scalars) + has_literal


def _misalignment(inst: Inst, target: Target) -> str:
    for dest in inst.defs:
        if dest.size > 1 and dest.reg % _alignment(inst.op, dest.reg, dest.size, target):
            return _misaligned(inst.op, dest.reg, dest.size, target)
    for src in inst.srcs:
        if isinstance(src, Use) and src.reg % _alignment(inst.op, src.reg, src.size, target):
            return _misaligned(inst.op, src.reg, src.size, target)
    return ""


def _alignment(op: Op, reg: int, size: int, target: Target) -> int:
    if reg < V0:
        return target.sgpr_alignment(size) if reg < EXEC and reg != NULL and reg != VCC else 1
    if size == 3 and op.base == "ds_read_b96_tr_b6":
        return 1
    return target.vgpr_alignment(2 if is_gws(op) else size)


def _misaligned(op: Op, reg: int, size: int, target: Target) -> str:
    name = register_name(reg, size, target)
    return f"{name} must start at a multiple of {_alignment(op, reg, size, target)}"


def _dpp_control(inst: Inst, target: Target) -> str:
    if not inst.op.form.endswith("dpp"):
        return ""
    control = inst.mods.get("dpp_ctrl", 0)
    if any(slot.size == 2 and slot.type != "mask" for slot in inst.op.srcs + inst.op.defs):
        is_broadcast = control & ~15 == _ROW_NEWBCAST and target.has("dpp64")
        return "" if is_broadcast else "64-bit DPP takes only row_newbcast"
    for _, code, first, last in symbolic.dpp_controls(target):
        if control < 0x100 or code <= control <= code + last - first:
            return ""
    return f"{target.name} has no DPP control {control:#x}"


def _overlap(inst: Inst, target: Target) -> str:
    flags = inst.op.flags
    # A replayed scalar load reads its address again after part of it has returned.
    replayed = flags & SMEM and target.xnack_replay and inst.defs and inst.defs[0].size > 1
    if not (replayed or flags & EARLY_CLOBBER):
        return ""
    dest = inst.defs[0]
    for index, src in enumerate(inst.srcs):
        slot = inst.op.srcs[index]
        if not isinstance(src, Use) or slot.tied == 0 or not _overlaps(dest, src):
            continue
        if flags & (MFMA | WMMA) and index == 2:
            if src.reg != dest.reg and dest.size > 4:
                return "the result must be in the accumulator's registers, or apart from them"
        elif not flags & MFMA:
            return f"the destination must not overlap {slot.name}"
    return ""


def _overlaps(dest: Def, src: Use) -> bool:
    return src.reg < dest.reg + dest.size and dest.reg < src.reg + src.size


def _offset(inst: Inst, target: Target) -> str:
    op = inst.op
    if op.flags & SMEM:
        low, high = target.smem_buffer_offsets if "_buffer" in op.base else target.smem_offsets
        if not op.form.startswith("sgpr"):  # no register can make up for a negative offset
            low = 0
    elif op.flags & FLAT:
        low, high = target.flat_offsets
    elif op.flags & GLOBAL:
        low, high = target.global_offsets
    elif op.flags & SCRATCH:
        low, high = target.scratch_offsets
    elif op.flags & BUFFER:
        low, high = target.buffer_offsets
    else:
        return ""
    offset = inst.mods.get("offset", 0)
    return "" if low <= offset <= high else f"the offset must be from {low} to {high}, not {offset}"


def _erratum(inst: Inst, target: Target) -> str:
    op = machine(inst.op)
    if op.flags & DOT and target.has("dot_op_sel_bug") and "op_sel_hi" in op.layout.modifiers:
        default = op.layout.modifiers["op_sel_hi"].default
        if inst.mods.get("op_sel") or inst.mods.get("op_sel_hi", default) != default:
            return f"op_sel does not work on {target.name}'s dot products"
    if op.name in ("v_cvt_f32_fp8_e32", "v_cvt_f32_bf8_e32") and target.has(
        "fp8_convert_needs_sdwa"
    ):
        return f"this form is unreliable on {target.name}; use the SDWA form"
    return ""
