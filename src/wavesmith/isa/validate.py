"""Rules that one instruction must obey on hardware, and that an emulator would never notice.

Requires: physical registers, except for the constant-bus functions, which also take Temps.
Rules that span instructions are the business of `check`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import Inst
from wavesmith.ir.op import (
    ATOMIC,
    BUFFER,
    DOT,
    EARLY_CLOBBER,
    FLAT,
    GLOBAL,
    IMAGE,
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
from wavesmith.isa.layout import Operand, machine
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target
from wavesmith.isa.vopd import bank_conflict, is_dual

_SHIFTS_64: Final = ("v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64")
_ROW_NEWBCAST: Final = 0x150
_FIRST_MSAA_DIM: Final = 6


def validate(inst: Inst, target: Target) -> list[str]:
    """A message for each rule that the instruction breaks."""
    try:
        encode_words(inst, target)
    except InputError as error:
        return [error.message]
    found = [_early_clobber(inst, target), _offset(inst, target), _fp8_conversion(inst, target)]
    return operand_faults(inst, target) + _name_faults(inst, found)


def operand_faults(inst: Inst, target: Target) -> list[str]:
    """Those of the rules that assemblers enforce."""
    found = [_misplaced(inst, target), _dpp_control(inst, target)]
    if inst.op.flags & VALU:
        reads, limit = constant_bus_reads(inst), constant_bus_limit(inst.op, target)
        if reads > limit:
            found.append(
                f"{reads} scalar registers and literals, but the constant bus takes {limit}"
            )
    if is_dual(inst):
        found.append(bank_conflict(inst, target))
    elif inst.op.flags & MFMA:
        found.append(_accumulator_overlap(inst))
    elif inst.op.flags & DOT:
        found.append(_dot_op_sel(inst, target))
    elif inst.op.flags & IMAGE:
        found.append(_image_modifiers(inst))
    if inst.mods:
        found += [_reserved_value(inst), _unwritable_half(inst)]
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
    scalars = [_scalar_key(use, True) for use in op.implicit_reads if use.reg != EXEC]
    literal_sizes = 0  # a literal is fetched once for each size that it is used at
    for index, src in enumerate(inst.srcs):
        operand = op.layout.srcs[index]
        if not isinstance(src, Use):
            if needs_literal(operand, index, src, inst.mods):
                literal_sizes |= operand.size
        elif src.reg < V0 and src.reg != NULL:
            key = _scalar_key(src, operand.fixed >= 0)
            is_lane = src.reg == M0 and index == 1 and op.base == "v_writelane_b32"
            if key not in scalars and not is_lane:
                scalars.append(key)
    return len(scalars) + literal_sizes.bit_count()


def _scalar_key(use: Use, is_implied: bool) -> int:
    """Like llvm-mc, count an implied VCC apart from a vcc_lo that is written out."""
    return use.reg << 5 | (2 if is_implied and use.reg == VCC else use.size)


def _misplaced(inst: Inst, target: Target) -> str:
    layout = machine(inst.op).layout
    for index, dest in enumerate(inst.defs):
        fault = _register_fault(inst.op, layout.defs[index], dest.reg, dest.size, target)
        if fault:
            return fault
    for index, src in enumerate(inst.srcs):
        if isinstance(src, Use):
            fault = _register_fault(inst.op, layout.srcs[index], src.reg, src.size, target)
            if fault:
                return fault
    return ""


def _register_fault(op: Op, operand: Operand, reg: int, size: int, target: Target) -> str:
    if reg in operand.excluded:
        return f"{operand.name} cannot be {register_name(reg, size, target)}"
    alignment = _alignment(op, reg, size, target)
    if reg % alignment:
        return f"{register_name(reg, size, target)} must start at a multiple of {alignment}"
    return ""


def _alignment(op: Op, reg: int, size: int, target: Target) -> int:
    if reg < V0:
        return target.sgpr_alignment(size) if reg < EXEC and reg != NULL and reg != VCC else 1
    if size == 3 and op.base == "ds_read_b96_tr_b6":
        return 1
    return target.vgpr_alignment(2 if is_gws(op) else size)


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


def _image_modifiers(inst: Inst) -> str:
    op = machine(inst.op)
    dmask = inst.mods.get("dmask", 0)
    if "gather4" in op.facts and dmask.bit_count() != 1:
        return "dmask must choose one channel"
    if op.flags & ATOMIC and dmask not in ((3, 15) if "cmpswap" in op.base else (1, 3)):
        return "dmask must cover the data exactly"
    if "msaa" in op.facts and inst.mods.get("dim", 0) < _FIRST_MSAA_DIM:
        return "dim must be one with MSAA"
    return ""


def _reserved_value(inst: Inst) -> str:
    for name in ("th", "target"):
        names = symbolic.modifier_values(name, inst.op) if name in inst.mods else None
        if names is not None:
            value = inst.mods[name] | machine(inst.op).layout.modifiers[name].implied
            if value not in names.names:
                return f"{name} {value} is reserved"
    return ""


def _unwritable_half(inst: Inst) -> str:
    layout = machine(inst.op).layout
    op_sel = 0 if "op_sel" in layout.trailing else inst.mods.get("op_sel", 0)
    for index, src in enumerate(inst.srcs):
        if op_sel & layout.srcs[index].half and not (isinstance(src, Use) and src.reg >= V0):
            return f"{layout.srcs[index].name} has a high half only in a vector register"
    return ""


def _accumulator_overlap(inst: Inst) -> str:
    dest, accumulator = inst.defs[0], inst.srcs[2]
    if inst.op.srcs[2].name == "idx" or not isinstance(accumulator, Use) or dest.size <= 4:
        return ""
    if accumulator.reg != dest.reg and _overlaps(dest, accumulator):
        return "the result must be in the accumulator's registers, or apart from them"
    return ""


def _early_clobber(inst: Inst, target: Target) -> str:
    flags = inst.op.flags
    # A replayed scalar load reads its address again after part of it has returned. LLVM allows the
    # overlap where it knows that the load stays within a page.
    replayed = flags & SMEM and target.xnack_replay and inst.defs and inst.defs[0].size > 1
    if flags & MFMA or not (replayed or flags & EARLY_CLOBBER):
        return ""
    for index, src in enumerate(inst.srcs):
        slot = inst.op.srcs[index]
        is_accumulator = slot.tied == 0 or (flags & WMMA and index == 2)
        if isinstance(src, Use) and not is_accumulator and _overlaps(inst.defs[0], src):
            return f"the destination must not overlap {slot.name}"
    return _accumulator_overlap(inst) if flags & WMMA else ""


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


def _dot_op_sel(inst: Inst, target: Target) -> str:
    modifier = machine(inst.op).layout.modifiers.get("op_sel_hi")
    if modifier is not None and target.has("dot_op_sel_bug"):
        if (
            inst.mods.get("op_sel")
            or inst.mods.get("op_sel_hi", modifier.default) != modifier.default
        ):
            return f"op_sel does not work on {target.name}'s dot products"
    elif modifier is None and inst.mods.get("op_sel", 0) & 3:
        return "op_sel cannot choose halves of the packed sources"
    return ""


def _fp8_conversion(inst: Inst, target: Target) -> str:
    is_short = inst.op.name in ("v_cvt_f32_fp8_e32", "v_cvt_f32_bf8_e32")
    if is_short and target.has("fp8_convert_needs_sdwa"):
        return f"this form is unreliable on {target.name}; use the SDWA form"
    return ""
