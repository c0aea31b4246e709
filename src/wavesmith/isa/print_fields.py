"""The text of immediate fields and modifiers, as llvm-objdump spells them.

A value that has no symbolic spelling, or would lose bits in it, is printed as a number.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst
from wavesmith.ir.op import MFMA, PACKED, WMMA
from wavesmith.isa import fields, symbolic
from wavesmith.isa.layout import MachineOp
from wavesmith.isa.target import Target

MASKS: Final = ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "neg")
OUTPUT_MODIFIERS: Final = ("", "mul:2", "mul:4", "div:2")
_NUMBERED_BITS: Final = ("bound_ctrl", "fi", "index_key", "wait_vm_vsrc")  # one bit, with a `:1`
_IN_HEX: Final = ("row_mask", "bank_mask", "dmask")
_ALWAYS_PRINTED: Final = (
    "row_mask bank_mask dst_sel dst_unused src0_sel src1_sel "
    "wait_vdst wait_va_vdst wait_vm_vsrc wait_exp"
).split()
_SCOPE_SYS: Final = 3


def format_immediate(style: str, bits: int, target: Target) -> str:
    if style == "waitcnt":
        return _counters(fields.waitcnt(target), "", bits)
    if style == "depctr":
        return _counters(fields.DEPCTR, "depctr_", bits)
    if style == "delay_alu":
        return _delay(bits)
    if style == "hwreg":
        return _hardware_register(bits, target)
    if style == "sendmsg":
        return _message(bits, target)
    if style == "gpr_idx" and bits < 16:
        modes = [name for name, bit in symbolic.index_modes().numbers.items() if bits & bit]
        return f"gpr_idx({','.join(modes)})"
    if style == "optional":
        return str(bits) if bits else ""
    return str(bits) if style == "branch" or (style == "number" and bits <= 64) else hex(bits)


def _counters(packing: fields.Packing, prefix: str, bits: int) -> str:
    values = packing.unpack(bits)
    if packing.pack(values) != bits:
        return hex(bits)
    waited = [name for name, value in values.items() if value != packing.limits[name]]
    return " ".join([f"{prefix}{name}({values[name]})" for name in waited or list(values)])


def _delay(bits: int) -> str:
    parts = []
    for name, value in fields.DELAY_ALU.unpack(bits).items():
        names = fields.DELAY_SKIPS if name == "instskip" else fields.DELAY_IDS
        if value >= len(names) or bits >> 11:
            return hex(bits)
        if value:
            parts.append(f"{name}({names[value]})")
    return " | ".join(parts) or "0"


def _hardware_register(bits: int, target: Target) -> str:
    values = fields.HWREG.unpack(bits)
    name = symbolic.hardware_registers(target).name(values["id"])
    offset, size = values["offset"], values["size_minus_1"] + 1
    return f"hwreg({name})" if (offset, size) == (0, 32) else f"hwreg({name}, {offset}, {size})"


def _message(bits: int, target: Target) -> str:
    name = symbolic.messages(target).names.get(bits)
    needs_operation = name in ("MSG_GS", "MSG_GS_DONE", "MSG_SYSMSG")
    return f"sendmsg({name})" if name and not needs_operation else str(bits)


def format_modifier(token: str, inst: Inst, op: MachineOp, target: Target) -> str:
    """One of the layout's trailing modifiers; "" where it has its default."""
    modifier = op.layout.modifiers["neg" if token == "neg_lo" else token]
    value = inst.mods.get(modifier.name, modifier.default) | modifier.implied
    if value == modifier.default and not modifier.required and not _is_always_printed(token, op):
        return ""
    if token in MASKS:
        bits = [value >> bit & 1 for bit in mask_positions(op, modifier.name)]
        return f"{token}:{_bracketed(bits)}"
    if token == "offset":
        return "offset:" + _offset(op, value)
    if token == "omod":
        return OUTPUT_MODIFIERS[value]
    if token == "dpp_ctrl":
        return _dpp_control(value, target)
    if token == "dpp8":
        return "dpp8:" + _bracketed([value >> shift & 7 for shift in range(0, 24, 3)])
    if token == "format":
        return "format:" + _buffer_format(value, target)
    names = symbolic.modifier_values(token, op)
    if names is not None:
        bypass = token == "th" and value == 3 and inst.mods.get("scope") == _SCOPE_SYS
        name = names.name(value)
        return f"{token}:{name[:-2] + 'BYPASS' if bypass and 'ATOMIC' not in name else name}"
    if modifier.high == 1 and token not in _NUMBERED_BITS:
        return token
    return (
        f"{token}:{hex(value) if token in _IN_HEX or token == 'bitop3' and value > 10 else value}"
    )


def _is_always_printed(token: str, op: MachineOp) -> bool:
    if token == "offset":  # it tells this form from the one with only a register
        return op.form.startswith("sgpr_imm")
    return token in _ALWAYS_PRINTED or (token == "op_sel_hi" and bool(op.flags & MFMA))


def mask_positions(op: MachineOp, name: str) -> list[int]:
    """The bit of the mask that each entry of a list such as op_sel:[0,1,1] stands for."""
    if op.base.startswith("v_permlane"):
        return [0, 1]
    if op.flags & (MFMA | WMMA):
        return [0, 1, 2]
    positions = [index for index, slot in enumerate(op.srcs) if slot.name.startswith("src")]
    if name == "op_sel" and op.defs and not op.flags & PACKED:
        positions.append(3)
    return positions


def _bracketed(values: list[int]) -> str:
    return f"[{','.join([str(value) for value in values])}]"


def _offset(op: MachineOp, value: int) -> str:
    if op.base == "ds_swizzle_b32":
        return _swizzle(value)
    return hex(value) if op.base.startswith("s_") else str(value)


def _swizzle(bits: int) -> str:
    """The modes of ds_swizzle_b32, by its entry in the manuals."""
    if bits >> 5 == 0xE000 >> 5:
        return f"swizzle(FFT,{bits & 31})"
    if bits & ~0x7E0 == 0xC000:
        return f"swizzle(ROTATE,{bits >> 10 & 1},{bits >> 5 & 31})"
    if bits >> 8 == 0x80:
        return f"swizzle(QUAD_PERM,{bits & 3},{bits >> 2 & 3},{bits >> 4 & 3},{bits >> 6 & 3})"
    kept, set_bits, flipped = bits & 31, bits >> 5 & 31, bits >> 10
    if flipped >> 5 or kept & set_bits or flipped & ~kept:
        return str(bits)
    if kept == 31 and flipped.bit_count() == 1:
        return f"swizzle(SWAP,{flipped})"
    if kept == 31 and flipped and (flipped + 1).bit_count() == 1:
        return f"swizzle(REVERSE,{flipped + 1})"
    if kept != 31 and (32 - kept).bit_count() == 1 and not flipped:
        return f"swizzle(BROADCAST,{32 - kept},{set_bits})"
    letters = [
        "pi"[flipped >> bit & 1] if kept >> bit & 1 else "01"[set_bits >> bit & 1]
        for bit in range(4, -1, -1)
    ]
    return f'swizzle(BITMASK_PERM,"{"".join(letters)}")'


def _dpp_control(value: int, target: Target) -> str:
    if value < 0x100:
        return "quad_perm:" + _bracketed([value >> shift & 3 for shift in range(0, 8, 2)])
    for name, code, first, last in symbolic.dpp_controls(target):
        if code <= value <= code + last - first:
            return name if first < 0 else f"{name}:{value - code + first}"
    return f"dpp_ctrl:{value:#x}"  # reserved; no assembler takes it


def _buffer_format(value: int, target: Target) -> str:
    if target.has("rdna"):
        name = symbolic.unified_formats().names.get(value)
        return f"[{name}]" if name else str(value)
    data, number = value & 15, value >> 4
    parts = [symbolic.data_formats().name(data)] if data != 1 else []
    if number:
        parts.append(symbolic.number_formats().name(number))
    return f"[{','.join(parts)}]"
