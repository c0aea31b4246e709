"""The matrix intrinsics: MFMA and SMFMAC on CDNA, WMMA and SWMMAC on RDNA."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_MODS
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.sizes import MATRIX_FORMAT_DWORDS
from wavesmith.lower.bits import to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.instructions import (
    call_instruction,
    opcode_of,
    operand_of,
    result_of,
    with_modifiers,
    with_signs,
)
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement, Value

PREFIXES: Final = ("mfma.", "smfmac.", "wmma.", "swmmac.")
_FLAGS: Final = g.PER_LANE | g.CROSS_LANE
_BYTE_FLOATS: Final = ("fp8", "bf8")


def lower_matrix(c: Context, s: Statement, name: str) -> list[Source]:
    if name.startswith("mfma.scale."):
        return _scaled(c, s, "v_" + "_".join(s.detail.split(".")[2:7]))
    if name.startswith("mfma."):
        opcode = opcode_of(s)
        if not c.b.has(opcode):  # the older opcodes have no underscore before the type
            opcode = opcode.replace("_i8", "i8").replace("_xf32", "xf32")
        return with_modifiers(c, s, opcode, ["cbsz", "abid", "blgp"], _FLAGS)
    if name.startswith("smfmac."):
        require(s, "T**Twww")
        a, b, addend, indices, cbsz, abid = s.operands
        mods = {"cbsz": c.number(cbsz), "abid": c.number(abid)}
        return call_instruction(c, s, opcode_of(s), [a, b, indices, addend], mods, _FLAGS)
    return _wmma(c, s)


def _wmma(c: Context, s: Statement) -> list[Source]:
    words = s.detail.split(".")[2:7]
    opcode = "v_" + "_".join(words if words[-1] in _BYTE_FLOATS else words[:4])
    if not c.b.has(opcode) or "tied" in words:
        raise c.lacks(s)
    if opcode.endswith(("iu8", "iu4")):
        return with_signs(c, s, opcode, _FLAGS)
    if opcode.startswith("v_swmmac"):
        return call_instruction(c, s, opcode, s.operands, flags=_FLAGS)
    high_half = len(s.operands) == 4 and c.number(s.operands[3]) != 0
    if high_half and "op_sel" not in c.b.op(opcode).modifiers:
        raise c.lacks(s)
    mods = {"op_sel": 4} if high_half else NO_MODS
    return call_instruction(c, s, opcode, s.operands[:3], mods, _FLAGS)


def _scaled(c: Context, s: Statement, opcode: str) -> list[Source]:
    """Each scale comes with the number of its byte. Two constant zeros ask for no scaling."""
    b = c.b
    require(s, "T**Twwwdwd")
    if not b.has(opcode):
        raise c.lacks(s)
    first, second, addend, first_format, second_format = s.operands[:5]
    mods = {"cbsz": c.number(first_format), "blgp": c.number(second_format)}
    srcs = [
        _factor(c, s, first, mods["cbsz"]),
        _factor(c, s, second, mods["blgp"]),
        operand_of(c, s, addend),
    ]
    scales = [c.one(s.operands[6]), c.one(s.operands[8])]
    if all(isinstance(scale, Imm) and scale.bits == 0 for scale in scales):
        return result_of(c, s, b.machine(opcode.replace("_scale", ""), srcs, mods, _FLAGS))
    first_byte, second_byte = c.number(s.operands[5]) & 3, c.number(s.operands[7]) & 3
    mods["op_sel"] = first_byte & 1 | (second_byte & 1) << 1
    mods["op_sel_hi"] = first_byte >> 1 | second_byte & 2
    return result_of(c, s, b.machine(opcode, srcs + scales, mods, _FLAGS))


def _factor(c: Context, s: Statement, value: Value, format: int) -> Source:
    """The dwords that the format fills, of a vector that may have more."""
    size = MATRIX_FORMAT_DWORDS[min(format, len(MATRIX_FORMAT_DWORDS) - 1)]
    if size < 0 or value.type.bits < 32 * size:
        raise mismatch(s)
    return c.b.join(to_dwords(c.b, c.get(value), value.type)[:size])
