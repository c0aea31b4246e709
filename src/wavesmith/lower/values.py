"""Arithmetic, comparisons and casts, element by element."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.operands import Source, Undef
from wavesmith.lower import conversions, integers
from wavesmith.lower.bits import from_dwords, resize, to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.packed_integers import in_pairs
from wavesmith.lower.pointers import cast_space
from wavesmith.reader import types
from wavesmith.reader.floats import parse_float
from wavesmith.reader.syntax import Statement

_ADDRESS_OPS: Final = (g.ADD, g.SUB, g.OR, g.SHL, g.MUL, g.SMULW, g.UMULW, g.PACK)
_MAX_FROZEN: Final = 96  # values; `optimize.sums` looks at fewer


def integer_arithmetic(c: Context, s: Statement) -> list[Source]:
    left, right = s.operands
    bits = s.type.element.bits
    if s.type.count == 1:
        return integers.binary(c.b, s.opcode, c.get(left), c.get(right), bits, s.flags)
    parts = in_pairs(c.b, s.opcode, [c.get(left), c.get(right)]) if bits == 16 else []
    for x, y in list(zip(c.elements(left), c.elements(right), strict=True))[len(parts) :]:
        parts += integers.binary(c.b, s.opcode, x, y, bits, s.flags)
    return parts


def float_arithmetic(c: Context, s: Statement, name: str) -> list[Source]:
    operands = [c.get(operand) for operand in s.operands]
    return c.floats.apply(name, operands, s.type.element, s.flags, _allowed_ulps(c, s))


def _allowed_ulps(c: Context, s: Statement) -> float:
    if "!fpmath" not in s.words:
        return 0.0
    try:
        written = c.module.node(s.words["!fpmath"])[0].split()[-1]
        bits = parse_float(written, c.module.types.known["float"])
    except (IndexError, ValueError, OverflowError):
        raise InputError("!fpmath must name a node that holds a float", s.line) from None
    return (1 + (bits & 0x7FFFFF) / 2.0**23) * 2.0 ** ((bits >> 23 & 0xFF) - 127)


def compare(c: Context, s: Statement) -> list[Source]:
    left, right = s.operands
    type = left.type.element
    pairs = zip(c.elements(left), c.elements(right), strict=True)
    if s.opcode == "fcmp":
        return [c.floats.compare(s.detail, x[0], y[0], type) for x, y in pairs]
    return [integers.compare(c.b, s.detail, x, y, type.bits) for x, y in pairs]


def select(c: Context, s: Statement) -> list[Source]:
    b = c.b
    condition, yes, no = s.operands
    type = s.type
    if condition.type.count > 1:
        parts: list[Source] = []
        for test, x, y in zip(c.get(condition), c.elements(yes), c.elements(no), strict=True):
            parts += integers.choose(b, test, x, y)
        return parts
    if is_packed(type):
        x, y = to_dwords(b, c.get(yes), type), to_dwords(b, c.get(no), type)
        return from_dwords(b, integers.choose(b, c.one(condition), x, y), type)
    return integers.choose(b, c.one(condition), c.get(yes), c.get(no))


def is_packed(type: types.Type) -> bool:
    """Whether the elements are best moved several to a dword."""
    return type.kind == types.VECTOR and type.element.bits in (8, 16)


def freeze(c: Context, parts: list[Source]) -> list[Source]:
    """Our poison is an ordinary value, once nothing can act on the promise that made it."""
    b = c.b
    frozen: list[Source] = []
    for part in parts:
        if isinstance(part, Undef):
            part = b.const(0, part.width)
        elif isinstance(part, Temp):
            _drop_promises(part)
            if part.inst.op is g.PACK:
                part = b.join(freeze(c, part.inst.srcs))
        frozen.append(part)
    return frozen


def _drop_promises(value: Temp) -> None:
    """Also from the arithmetic behind it, since addresses are taken apart through several steps."""
    reached = [value]
    for each in reached:
        inst = each.inst
        inst.flags &= ~(g.NUW | g.NSW | g.DISJOINT | g.FAST_MATH)
        is_exact = each.width == 64 or inst.op is g.OR or each.zeros >> 31 != 0  # without a flag
        if is_exact and inst.op in _ADDRESS_OPS and len(reached) < _MAX_FROZEN:
            reached += [src for src in inst.srcs if isinstance(src, Temp) and src not in reached]


def cast(c: Context, s: Statement) -> list[Source]:
    value = s.operands[0]
    if s.opcode == "bitcast":
        if value.type.count == s.type.count:
            return c.get(value)
        return from_dwords(c.b, to_dwords(c.b, c.get(value), value.type), s.type)
    if s.type.count == 1:
        return _cast_scalar(c, s, c.get(value))
    return [part for x in c.elements(value) for part in _cast_scalar(c, s, x)]


def _cast_scalar(c: Context, s: Statement, x: list[Source]) -> list[Source]:
    b = c.b
    opcode = s.opcode
    source, target = s.operands[0].type.element, s.type.element
    if opcode == "addrspacecast":
        return [cast_space(c, x[0], source.space, target.space)]
    if opcode == "fpext":
        return [conversions.widen_float(b, x[0], source, target.bits)]
    if opcode == "fptrunc":
        if s.flags & g.AFN and source.bits == 64:  # which lets it round twice
            x = [b.machine("v_cvt_f32_f64", x)]
        return [conversions.narrow_float(b, x[0], target)]
    if opcode == "uitofp" or opcode == "sitofp":
        return [conversions.int_to_float(b, x, source.bits, opcode == "sitofp", target)]
    if opcode == "fptoui" or opcode == "fptosi":
        return conversions.float_to_int(b, x[0], source, target.bits, opcode == "fptosi")
    return resize(b, x, source.bits, target.bits, opcode == "sext")
