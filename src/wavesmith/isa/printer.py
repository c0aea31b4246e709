"""Instructions to text, in llvm-objdump's spelling, that llvm-mc assembles to the same bytes.

A Label prints as its block's name, and a Symbol as `name@kind+addend` with the name as it stands.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InternalError
from wavesmith.ir.core import Inst, Label
from wavesmith.ir.operands import V0, Imm, Source, Symbol, Use
from wavesmith.isa import symbolic
from wavesmith.isa.constants import FIRST_FLOAT_CODE, Constants, Literal, source_constants
from wavesmith.isa.layout import CONSTANT, EXPORTED, IMMEDIATE, MachineOp, Operand, machine
from wavesmith.isa.print_fields import format_immediate, format_modifier
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target
from wavesmith.isa.vopd import duals, split

_FLOATS: Final = ("0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494")
_INVERSE_TWO_PI_F64: Final = "0.15915494309189532"


def format_inst(inst: Inst, target: Target) -> str:
    op = machine(inst.op)
    if op.halves:
        x, y = split(inst)
        return f"{_format_half(x, target)} :: {_format_half(y, target)}"
    layout = op.layout
    operands = [_positional(token, inst, op, target) for token in layout.positional]
    parts = [op.mnemonic]
    if layout.positional and layout.positional[0] == "target":  # no comma follows it
        parts.append(operands.pop(0))
    parts.append(", ".join(operands))
    for token in layout.trailing:
        parts.append(token[1:] if token[0] == "=" else format_modifier(token, inst, op, target))
    return " ".join([part for part in parts if part])


def _format_half(half: Inst, target: Target) -> str:
    return format_inst(Inst(duals(target).written[half.op.name], half.defs, half.srcs), target)


def _positional(token: str, inst: Inst, op: MachineOp, target: Target) -> str:
    if len(token) == 2:
        index = ord(token[1]) - ord("0")
        if token[0] == "s":
            return _source(inst, op.layout.srcs[index], index, target)
        dest = inst.defs[index]
        return _register(inst, op.layout.defs[index], dest.reg, dest.size, target)
    if token[0] == "=":
        return token[1:]
    if token[-1] == "+":
        parts = [_positional(part, inst, op, target) for part in token[:-1].split("+")]
        return f"[{', '.join(parts)}]"
    value = inst.mods.get(token, 0)
    if token == "target":
        return symbolic.export_targets().name(value)
    if token == "attr":
        return f"attr{value}.{'xyzw'[inst.mods.get('attrchan', 0)]}"
    return hex(value)


def _register(inst: Inst, operand: Operand, reg: int, size: int, target: Target) -> str:
    name = register_name(reg, size, target)
    if operand.half and reg >= V0 and _names_halves(inst, target):
        return name + (".h" if inst.mods.get("op_sel", 0) & operand.half else ".l")
    return name


def _names_halves(inst: Inst, target: Target) -> bool:
    """Where llvm-mc needs -mattr=+real-true16 to take v1.h, write that only where we must."""
    if target.has("true16_syntax") or "halves_only" in machine(inst.op).facts:
        return True
    return bool(inst.mods.get("op_sel")) and "op_sel" not in machine(inst.op).facts


def _source(inst: Inst, operand: Operand, index: int, target: Target) -> str:
    src = inst.srcs[index]
    if isinstance(src, Use):
        text = _register(inst, operand, src.reg, src.size, target)
    else:
        text = _constant(src, operand, source_constants(operand, index, inst.mods), target)
    if not inst.mods:
        return text
    if inst.mods.get("sext", 0) >> index & 1:
        return f"sext({text})"
    if not operand.float_mods:
        return text
    has_abs = inst.mods.get("abs", 0) >> index & 1
    if has_abs:  # llvm-mc overlooks lit() between bars
        text = f"abs({text})" if text.startswith("lit(") else f"|{text}|"
    if inst.mods.get("neg", 0) >> index & 1:  # -1.0 would be another constant
        return f"-{text}" if has_abs or isinstance(src, Use) else f"neg({text})"
    return text


def _constant(src: Source, operand: Operand, constants: Constants, target: Target) -> str:
    if isinstance(src, Label):
        return src.block.name
    if isinstance(src, Symbol):
        kind = f"@{src.kind}" if src.kind else ""
        return f"{src.name}{kind}{src.addend:+}" if src.addend else src.name + kind
    if not isinstance(src, Imm):
        raise InternalError(f"cannot print a {type(src).__name__} as {operand.name}")
    if operand.codec == IMMEDIATE:
        return format_immediate(operand.style, src.bits, target)
    if operand.codec == EXPORTED:
        return "off"
    code = constants.codes.get(src.bits)
    if operand.codec == CONSTANT and (code is None or operand.type != "b32"):
        return hex(src.bits)
    if code is None or isinstance(src, Literal):
        return _literal(src.bits, constants)
    if code < FIRST_FLOAT_CODE:
        return str(code - 128 if code <= 192 else 192 - code)
    if constants.style == "v2f16_splat":  # llvm-mc would put a float in the low half only
        return hex(src.bits)
    if constants.width == 64 and code == FIRST_FLOAT_CODE + 8:
        return _INVERSE_TWO_PI_F64
    return _FLOATS[code - FIRST_FLOAT_CODE]


def _literal(bits: int, constants: Constants) -> str:
    literal = constants.to_literal(bits)
    if literal < 0:
        return hex(bits)
    if constants.width == 16 and literal >> 16:  # hardware ignores the high half
        if constants.style == "b16" and literal >> 15 == 0x1FFFF and bits not in constants.codes:
            return str(literal - (1 << 32))
        literal &= 0xFFFF
    could_be_inline = bits in constants.codes or literal in constants.written
    return f"lit({literal:#x})" if could_be_inline else hex(literal)
