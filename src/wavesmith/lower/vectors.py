"""Taking vectors and aggregates apart and putting them together, which mostly costs nothing."""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.combine.indexing import get_bits, get_element, set_bits, set_element
from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.bits import from_dwords, part_width, part_widths, resize, to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.values import is_packed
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
    b, array = c.b, _as_array(c, vector)
    if is_packed(vector.type):
        return [get_bits(b, array, b.with_number(g.MUL, index, s.type.bits // 8), s.type.bits)]
    return _from_words(b, get_element(b, array, index, len(array) // vector.type.count), s.type)


def insert_element(c: Context, s: Statement) -> list[Source]:
    element = c.get(s.operands[1])
    index = _index(c, s.operands[2])
    if isinstance(index, Imm):
        parts = list(c.get(s.operands[0]))
        start = index.bits * len(element)
        if start < len(parts):
            parts[start : start + len(element)] = element
        return parts
    b, array = c.b, _as_array(c, s.operands[0])
    if is_packed(s.type):
        bits = s.type.element.bits
        offset_bytes = b.with_number(g.MUL, index, bits // 8)
        return from_dwords(b, set_bits(b, array, offset_bytes, b.word(element[0]), bits), s.type)
    return _from_words(b, set_element(b, array, index, _words(b, element)), s.type)


def _as_array(c: Context, vector: Value) -> list[Source]:
    parts = c.get(vector)
    return to_dwords(c.b, parts, vector.type) if is_packed(vector.type) else _words(c.b, parts)


def _words(b: Builder, parts: list[Source]) -> list[Source]:
    return [dword for part in parts for dword in b.split(part)]


def _from_words(b: Builder, dwords: list[Source], type: Type) -> list[Source]:
    width = part_width(type.element.bits)
    if width == 1:
        return [b.with_number(g.NE, dword, 0) for dword in dwords]
    size = width // 32
    return [b.join(dwords[start : start + size]) for start in range(0, len(dwords), size)]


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
