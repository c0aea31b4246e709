"""Conversions to and from floats of 8 bits or fewer, and those that round stochastically.

Their last operands say which byte or word of a register is read or written. Each family of
targets has its own modifier for that.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.operands import Source
from wavesmith.lower.context import Context
from wavesmith.lower.instructions import call_instruction, opcode_of, operand_of, result_of
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement

_FIRST_WORD: Final = 4  # among SDWA's selectors
_DESTINATION_BYTE: Final = 2  # where its number starts in op_sel; likewise the next
_DESTINATION_WORD: Final = 3


def is_small_conversion(name: str) -> bool:
    if not name.startswith("cvt."):
        return False
    return "fp8" in name or "bf8" in name or name.startswith(("cvt.scalef32", "cvt.sr"))


def convert_small(c: Context, s: Statement) -> list[Source]:
    opcode = opcode_of(s)
    if not c.b.has(opcode):
        raise c.lacks(s)
    if "scalef32" in opcode or opcode.endswith("f16_f32"):
        return _scaled(c, s, opcode)
    return _pack(c, s, opcode) if opcode.endswith("_f32") else _unpack(c, s, opcode)


def _pack(c: Context, s: Statement, opcode: str) -> list[Source]:
    require(s, "ddddw")
    b = c.b
    op, place = b.op(opcode), c.number(s.operands[-1])
    if "byte_sel" in op.modifiers:
        mods = {"byte_sel": place & 3}
    else:
        mods = {"op_sel": place << (_DESTINATION_BYTE if "_sr_" in opcode else _DESTINATION_WORD)}
    result = b.emit_machine(op, [c.one(value) for value in s.operands[:-1]], mods).results[0]
    result.width = 32  # even where the opcode names only the half that it writes
    return [result]


def _unpack(c: Context, s: Statement, opcode: str) -> list[Source]:
    require(s, "Fdw")
    b = c.b
    dword, place = c.one(s.operands[0]), c.number(s.operands[1]) & 3
    is_pair = "_pk_" in opcode
    if b.has("sdwa"):
        mods = {"src0_sel": place + (_FIRST_WORD if is_pair else 0)}
        result = b.machine(opcode + "_sdwa", [dword, b.undef(64 if is_pair else 32)], mods)
    elif is_pair:
        result = b.machine(opcode, [b.unary(g.HI16 if place else g.LO16, dword)])
    else:
        result = b.machine(opcode, [dword], {"byte_sel": place})
    return result_of(c, s, result)


def _scaled(c: Context, s: Statement, opcode: str) -> list[Source]:
    """What the destination held comes first in the call, and last in the instruction."""
    slots = c.b.op(opcode).srcs
    operands, places = s.operands[: len(slots)], s.operands[len(slots) :]
    shifts = _place_shifts(opcode)
    if len(places) != len(shifts):
        raise mismatch(s)
    if slots[-1].tied >= 0:
        operands = operands[1:] + operands[:1]
    op_sel = sum([(c.number(p) & 3) << shift for p, shift in zip(places, shifts, strict=True)])
    if "scalef32" not in opcode:  # the opcode names only the half that it writes
        return _round_half(c, s, opcode, op_sel)
    return call_instruction(c, s, opcode, operands, {"op_sel": op_sel} if shifts else {})


def _round_half(c: Context, s: Statement, opcode: str, op_sel: int) -> list[Source]:
    require(s, "TTddw")
    old, value, noise = [operand_of(c, s, operand) for operand in s.operands[:3]]
    result = c.b.machine(opcode, [value, noise, old], {"op_sel": op_sel})
    result.width = 32
    return result_of(c, s, result)


def _place_shifts(opcode: str) -> list[int]:
    """Where in op_sel each of the call's last operands goes."""
    result, source = opcode.split("_")[-2:]
    if "pk32" in opcode or "pk16" in opcode:
        return []
    if source in ("fp8", "bf8", "fp4"):
        return [0, _DESTINATION_WORD] if result == "f16" and "_pk_" not in opcode else [0]
    writes_byte = result == "fp4" or (result.endswith("8") and "_sr_" in opcode)
    return [_DESTINATION_BYTE if writes_byte else _DESTINATION_WORD]
