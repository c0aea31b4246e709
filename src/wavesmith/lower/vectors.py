"""Taking vectors and aggregates apart and putting them together, which mostly costs nothing."""

from __future__ import annotations

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.bits import part_widths, resize
from wavesmith.lower.context import Context
from wavesmith.lower.integers import choose
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import Statement, Value
from wavesmith.reader.types import Type


def _index(c: Context, value: Value) -> Source:
    """An index that is out of range gives poison, so its low dword is enough."""
    if value.kind == syntax.NUMBER:
        return c.b.const(value.number)
    return resize(c.b, c.get(value), value.type.bits, 32, False)[0]


def _undefined(c: Context, type: Type) -> list[Source]:
    return [c.b.undef(width) for width in part_widths(type)]


def extract_element(c: Context, s: Statement) -> list[Source]:
    vector = s.operands[0]
    index = _index(c, s.operands[1])
    step = s.type.parts
    if isinstance(index, Imm):
        start = index.bits * step
        return c.get(vector)[start : start + step] or _undefined(c, s.type)
    # One comparison for each bit of the index, and a tree of choices.
    b = c.b
    level = c.elements(vector)
    bit = 1
    while len(level) > 1:
        is_odd = b.with_number(g.NE, b.with_number(g.AND, index, bit), 0)
        level = [
            choose(b, is_odd, level[i + 1], level[i]) if i + 1 < len(level) else level[i]
            for i in range(0, len(level), 2)
        ]
        bit *= 2
    return level[0]


def insert_element(c: Context, s: Statement) -> list[Source]:
    element = c.get(s.operands[1])
    index = _index(c, s.operands[2])
    if isinstance(index, Imm):
        parts = list(c.get(s.operands[0]))
        start = index.bits * len(element)
        if start < len(parts):
            parts[start : start + len(element)] = element
        return parts
    parts = []
    for position, old in enumerate(c.elements(s.operands[0])):
        parts += choose(c.b, c.b.with_number(g.EQ, index, position), element, old)
    return parts


def shuffle(c: Context, s: Statement) -> list[Source]:
    first, second, mask = s.operands
    element = s.type.element
    step = element.parts
    count = first.type.count
    low = c.get(first)
    high: list[Source] = []
    parts: list[Source] = []
    for pick in mask.elements or [mask] * s.type.count:
        if pick.kind == syntax.UNDEFINED:
            parts += _undefined(c, element)
        elif pick.number < count:
            parts += low[pick.number * step : (pick.number + 1) * step]
        elif pick.number < 2 * count:
            high = high or c.get(second)
            parts += high[(pick.number - count) * step : (pick.number - count + 1) * step]
        else:
            raise InputError(f"the shuffle has no element {pick.number}", s.line)
    return parts


def access_member(c: Context, s: Statement) -> list[Source]:
    """extractvalue or insertvalue."""
    type = s.operands[0].type
    start = 0
    for index in s.numbers:
        if type.kind == types.STRUCT:
            start += sum([field.parts for field in type.fields[:index]])
            type = type.fields[index]
        else:
            type = type.element
            start += index * type.parts
    parts = c.get(s.operands[0])
    if s.opcode == "extractvalue":
        return parts[start : start + type.parts]
    return parts[:start] + c.get(s.operands[1]) + parts[start + type.parts :]
