"""Address arithmetic, and casts between address spaces."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.core import Temp
from wavesmith.ir.operands import PRIVATE_BASE, SHARED_BASE, Imm, Source, Use
from wavesmith.lower.bits import resize
from wavesmith.lower.context import Context
from wavesmith.lower.control import FlowBuilder
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import Statement, Value

_APERTURES: Final = {g.LDS_SPACE: SHARED_BASE, g.PRIVATE_SPACE: PRIVATE_BASE}


def element_pointer(c: Context, s: Statement) -> list[Source]:
    if s.type.element.space == g.BUFFER_SPACE:
        raise c.refuse("getelementptr on a buffer resource")
    return [_step(c, s, lane) for lane in range(s.type.count)]


def _lane(c: Context, value: Value, lane: int) -> list[Source]:
    return c.elements(value)[lane] if value.type.kind == types.VECTOR else c.get(value)


def _step(c: Context, s: Statement, lane: int) -> Source:
    """Constants are moved to the end, where an instruction's offset field can take them.

    Flat and scratch instructions look at the address before they add their offset, so for those
    each step must stay a valid pointer.
    """
    b = c.b
    address = _lane(c, s.operands[0], lane)[0]
    width = address.width
    space = s.type.element.space
    reorders = space != g.FLAT_SPACE and space != g.PRIVATE_SPACE
    offset = 0
    if reorders:
        address, offset = _take_constant(b, address)
    type = s.subject
    for position in range(1, len(s.operands)):
        index = s.operands[position]
        if position > 1 and type.kind == types.STRUCT:
            field = index.elements[0].number if index.elements else index.number
            if index.kind == syntax.LOCAL or field >= len(type.fields):
                raise InputError(f"{type.name} has no such member", s.line)
            offset += type.offsets[field]
            type = type.fields[field]
            continue
        if position > 1:
            type = type.element
        steps = resize(b, _lane(c, index, lane), index.type.element.bits, width, True)[0]
        if reorders or isinstance(steps, Imm):
            steps, constant = _take_constant(b, steps)
            offset += constant * type.size_bytes
        elif offset:
            address, offset = b.with_number(g.ADD, address, offset), 0
        if not isinstance(steps, Imm):
            address = b.binary(g.ADD, address, b.with_number(g.MUL, steps, type.size_bytes))
    in_object = s.flags & (g.INBOUNDS | g.NUW) != 0 and offset > 0
    return b.with_number(g.ADD, address, offset, g.NUW if in_object else 0)


def _take_constant(b: FlowBuilder, value: Source) -> tuple[Source, int]:
    """A value and a number that add up to `value`, looking through extensions and shifts."""
    if isinstance(value, Imm):
        return b.const(0, value.width), value.signed()
    assert isinstance(value, Temp)
    inst = value.inst
    if inst.op is g.SHL or inst.op is g.MUL:
        by = inst.srcs[1]
        if isinstance(by, Imm):
            rest, constant = _take_constant(b, inst.srcs[0])
            if constant:
                factor = 1 << by.bits if inst.op is g.SHL else by.signed()
                return b.binary(inst.op, rest, by), constant * factor
    elif inst.op is g.PACK:
        return _take_from_extension(b, value, inst.srcs[0], inst.srcs[1])
    return _take_from_sum(b, value, 0)


def _take_from_extension(
    b: FlowBuilder, value: Source, low: Source, high: Source
) -> tuple[Source, int]:
    if isinstance(high, Temp) and high.inst.op is g.ASHR and high.inst.srcs[0] is low:
        rest, constant = _take_from_sum(b, low, g.NSW)
        if constant and high.inst.srcs[1] is b.const(31):
            return b.pack(rest, b.with_number(g.ASHR, rest, 31)), constant
    rest, constant = _take_from_sum(b, low, g.NUW)
    return (b.pack(rest, high), constant & 0xFFFFFFFF) if constant else (value, 0)


def _take_from_sum(b: FlowBuilder, value: Source, no_wrap: int) -> tuple[Source, int]:
    """As `split_constant`, but also for x + (y + c), which an unrolled loop makes of x + y."""
    rest, constant = split_constant(value, no_wrap)
    if constant or not isinstance(value, Temp) or value.inst.op is not g.ADD:
        return rest, constant
    inst = value.inst
    for side, other in (inst.srcs, inst.srcs[::-1]) if inst.flags & no_wrap == no_wrap else ():
        rest, constant = split_constant(side, no_wrap)
        if constant <= 0:
            continue
        # Without the constant, a signed sum of two negative terms could wrap.
        is_unsigned = inst.flags & g.NUW != 0 and split_constant(side, g.NUW)[1] == constant
        if no_wrap != g.NSW or is_unsigned or (rest.zeros | other.zeros) >> value.width - 1:
            return b.binary(g.ADD, other, rest, no_wrap), constant
    return value, 0


def aperture(c: Context, space: int) -> Source:
    """The high dword of every flat address in this space."""
    return c.b.hi(c.b.machine("s_mov_b64", [Use(_APERTURES[space], 2)]))


def cast_space(c: Context, address: Source, source: int, target: int) -> Source:
    """The null pointer is -1 in LDS and scratch, and 0 elsewhere."""
    b = c.b
    if source == g.FLAT_SPACE and target in _APERTURES:
        return b.select(b.with_number(g.NE, address, 0), b.lo(address), b.const(-1))
    if target == g.FLAT_SPACE and source in _APERTURES:
        flat = b.pack(address, aperture(c, source))
        return b.select(b.with_number(g.NE, address, -1), flat, b.const(0, 64))
    for space in (source, target):
        if space not in (g.FLAT_SPACE, g.GLOBAL_SPACE, g.CONSTANT_SPACE):
            raise c.refuse(f"addrspacecast from address space {source} to {target}")
    return address
