"""Move between a type's lowered parts and its bits.

A value is a list of parts: one for each scalar in it, or for a scalar of more than 64 bits, one
for each dword. An i1 is a condition; other scalars have anything above their own bits.
"""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.evaluate import ones
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.reader import types
from wavesmith.reader.types import Type


def part_width(bits: int) -> int:
    return 1 if bits == 1 else 64 if 32 < bits <= 64 else 32


def members(type: Type) -> list[Type]:
    return type.fields if type.kind == types.STRUCT else [type.element] * type.count


def is_aggregate(type: Type) -> bool:
    return type.kind == types.STRUCT or type.kind == types.ARRAY


def part_widths(type: Type) -> list[int]:
    if is_aggregate(type):
        return [width for member in members(type) for width in part_widths(member)]
    return [part_width(type.element.bits)] * type.parts


def zero_extend(b: Builder, value: Source, bits: int) -> Source:
    """The value with zeros above its low `bits`, in 32 or 64 bits."""
    value = b.word(value)
    return value if bits >= value.width else b.with_number(g.AND, value, ones(bits))


def sign_extend(b: Builder, value: Source, bits: int) -> Source:
    if value.width == 1:
        return b.select(value, b.const(-1), b.const(0))
    value = b.word(value)
    if bits >= value.width:
        return value
    if bits > 32:
        return b.pack(b.lo(value), sign_extend(b, b.hi(value), bits - 32))
    return b.with_number(g.ASHR, b.with_number(g.SHL, value, 32 - bits), 32 - bits)


def extend(b: Builder, value: Source, bits: int, signed: bool) -> Source:
    return sign_extend(b, value, bits) if signed else zero_extend(b, value, bits)


def to_condition(b: Builder, value: Source) -> Source:
    return b.with_number(g.NE, zero_extend(b, value, 1), 0)


def scalar_dwords(b: Builder, parts: list[Source]) -> list[Source]:
    return parts if len(parts) > 1 else b.split(parts[0])


def scalar_parts(b: Builder, dwords: list[Source], bits: int) -> list[Source]:
    """The scalar of this size that the dwords begin with."""
    if bits == 1:
        return [to_condition(b, dwords[0])]
    return [b.pack(dwords[0], dwords[1])] if 32 < bits <= 64 else dwords[: (bits + 31) // 32]


def resize(b: Builder, parts: list[Source], bits: int, new_bits: int, signed: bool) -> list[Source]:
    """An integer cut or extended to `new_bits`."""
    if new_bits == bits:
        return parts
    if new_bits < bits:
        return scalar_parts(b, parts if bits <= 32 else scalar_dwords(b, parts), new_bits)
    dwords = parts if bits <= 32 else scalar_dwords(b, parts)
    top = extend(b, dwords[-1], (bits - 1) % 32 + 1, signed)
    dwords = [*dwords[:-1], top]
    missing = (new_bits + 31) // 32 - len(dwords)
    if missing:
        dwords += [b.with_number(g.ASHR, top, 31) if signed else b.const(0)] * missing
    return scalar_parts(b, dwords, new_bits)


def to_dwords(b: Builder, parts: list[Source], type: Type) -> list[Source]:
    """The bits of a scalar or a vector, as they lie in memory."""
    bits = type.element.bits
    if bits % 32 == 0:
        return [dword for part in parts for dword in b.split(part)] if bits == 64 else parts
    if type.count == 1:
        return scalar_dwords(b, parts)
    if bits == 16:
        halves = [b.half(part) for part in parts] + [b.undef(16)]
        return [b.binary(g.PACK16, halves[i], halves[i + 1]) for i in range(0, len(parts), 2)]
    if bits == 8:
        return [_pack_bytes(b, parts[i : i + 4]) for i in range(0, len(parts), 4)]
    pieces: list[tuple[Source, int]] = []
    step = type.element.parts
    for start in range(0, len(parts), step):
        for index, dword in enumerate(scalar_dwords(b, parts[start : start + step])):
            pieces.append((dword, min(32, bits - 32 * index)))
    return concatenate(b, pieces)


def from_dwords(b: Builder, dwords: list[Source], type: Type) -> list[Source]:
    bits = type.element.bits
    if bits == 32:
        return dwords
    if bits == 16 and type.count > 1:
        return [b.unary(g.HI16 if i % 2 else g.LO16, dwords[i // 2]) for i in range(type.count)]
    parts: list[Source] = []
    for start in range(0, type.bits, bits):
        fields = [
            extract(b, dwords, start + low, min(32, bits - low)) for low in range(0, bits, 32)
        ]
        parts += scalar_parts(b, fields, bits)
    return parts


def extract(b: Builder, dwords: list[Source], start: int, bits: int) -> Source:
    """A dword that begins with at most 32 of these bits."""
    index, shift = start // 32, start % 32
    if shift + bits <= 32:
        return b.with_number(g.LSHR, dwords[index], shift) if shift else dwords[index]
    return b.make(g.FSHR, [dwords[index + 1], dwords[index], b.const(shift)])


def concatenate(b: Builder, pieces: list[tuple[Source, int]]) -> list[Source]:
    """Dwords that hold each piece's low bits, one after the other."""
    dwords: list[Source] = []
    start = 0
    for index, (piece, bits) in enumerate(pieces):
        shift = start % 32
        is_top = index == len(pieces) - 1 or shift + bits == 32
        value = b.word(piece) if is_top else zero_extend(b, piece, bits)
        if shift == 0:
            dwords.append(value)
        else:
            dwords[-1] = b.binary(g.OR, dwords[-1], b.with_number(g.SHL, value, shift))
            if shift + bits > 32:
                dwords.append(b.with_number(g.LSHR, value, 32 - shift))
        start += bits
    return dwords


def _byte_origin(value: Source) -> tuple[Source, int]:
    """The dword that the low byte is taken from, and its place there."""
    if isinstance(value, Temp) and len(value.inst.srcs) == 2:
        inner, number = value.inst.srcs
        if isinstance(number, Imm):
            if value.inst.op is g.LSHR and number.bits % 8 == 0:
                return inner, number.bits // 8
            if value.inst.op is g.AND and number.bits & 0xFF == 0xFF:
                return _byte_origin(inner)
    return value, 0


def _pack_bytes(b: Builder, values: list[Source]) -> Source:
    origins = [_byte_origin(b.word(value)) for value in values]
    dwords: list[Source] = []
    in_place = True
    for index, (dword, place) in enumerate(origins):
        if not isinstance(dword, Undef):
            in_place = in_place and place == index
            if dword not in dwords:
                dwords.append(dword)
    if len(dwords) <= 1 and in_place:
        return dwords[0] if dwords else b.undef()
    if sum([not isinstance(value, Imm) for value in values]) <= 1:
        return concatenate(b, [(value, 8) for value in values])[0]
    if len(dwords) > 2:
        low, high = _pack_bytes(b, values[:2]), _pack_bytes(b, values[2:])
        return b.binary(g.PACK16, b.half(low), b.half(high))
    selector = 0
    for index, (dword, place) in enumerate(origins):
        selector |= (place + 4 * (dword is not dwords[0])) << 8 * index
    return b.machine("v_perm_b32", [dwords[-1], dwords[0], b.const(selector)])
