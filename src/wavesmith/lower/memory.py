"""Loads, stores and private objects."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access
from wavesmith.ir.evaluate import DWORD, ones
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.lower import origins
from wavesmith.lower.bits import (
    concatenate,
    extract,
    from_dwords,
    is_aggregate,
    members,
    to_dwords,
    zero_extend,
)
from wavesmith.lower.context import Context
from wavesmith.lower.control import FlowBuilder
from wavesmith.reader import types
from wavesmith.reader.syntax import Statement, Value
from wavesmith.reader.types import Type

_WIDEST_BYTES: Final = 16


def describe(c: Context, pointer: Value, align_bytes: int) -> Access:
    """An access through this pointer, of no size yet."""
    space = pointer.type.space
    if space == g.BUFFER_SPACE:
        raise c.refuse("a load or store directly through a buffer resource")
    origin = origins.origin(c, pointer)
    access = Access(
        g.GLOBAL_SPACE if space == g.FLAT_SPACE and origins.is_global(origin) else space
    )
    access.object = origin
    access.invariant = space == g.CONSTANT_SPACE or origins.is_read_only(origin)
    access.align_bytes = align_bytes
    return access


def describe_statement(c: Context, s: Statement, type: Type) -> Access:
    words = s.words
    c.check_size(type)
    access = describe(
        c, s.operands[0], int(words["align"]) if "align" in words else type.align_bytes
    )
    access.size_bytes = type.store_bytes
    if len(words) > 1 or "align" not in words:
        access.volatile = "volatile" in words
        access.nontemporal = "!nontemporal" in words
        access.invariant = access.invariant or "!invariant.load" in words
        access.unwritten = "!amdgpu.noclobber" in words
        access.ordering = words.get("ordering", "")
        access.scope = words.get("scope", "")
        is_whole = access.size_bytes in (1, 2, 4, 8) and access.align_bytes >= access.size_bytes
        if access.ordering and not is_whole:
            raise c.refuse(f"an atomic {type.name} with alignment {access.align_bytes}")
    return access


def load(c: Context, s: Statement) -> list[Source]:
    return load_value(c.b, c.one(s.operands[0]), describe_statement(c, s, s.type), s.type)


def store(c: Context, s: Statement) -> None:
    pointer, value = s.operands
    access = describe_statement(c, s, value.type)
    _store_value(c.b, c.one(pointer), access, c.get(value), value.type)


def _member_access(access: Access, type: Type, index: int, member: Type) -> Access:
    offset = type.offsets[index] if type.kind == types.STRUCT else index * member.size_bytes
    return access.piece(offset, member.store_bytes)


def load_value(b: FlowBuilder, address: Source, access: Access, type: Type) -> list[Source]:
    if not is_aggregate(type):
        return from_dwords(b, load_bytes(b, [address], access), type)
    parts: list[Source] = []
    for index, member in enumerate(members(type)):
        parts += load_value(b, address, _member_access(access, type, index, member), member)
    return parts


def _store_value(
    b: FlowBuilder, address: Source, access: Access, parts: list[Source], type: Type
) -> None:
    if not is_aggregate(type):
        dwords = to_dwords(b, parts, type)
        if type.bits % 8:
            dwords = [*dwords[:-1], zero_extend(b, dwords[-1], type.bits % 32)]
        store_bytes(b, [address], access, dwords)
        return
    start = 0
    for index, member in enumerate(members(type)):
        piece = _member_access(access, type, index, member)
        _store_value(b, address, piece, parts[start : start + member.parts], member)
        start += member.parts


def _pieces(access: Access) -> list[Access]:
    """The access in sizes that instructions have."""
    size = access.size_bytes
    if size <= 2 or (size <= _WIDEST_BYTES and size % 4 == 0):
        return [access] if size else []
    pieces: list[Access] = []
    offset = 0
    while offset < size:
        left = size - offset
        step = min(left & ~3, _WIDEST_BYTES) or min(left, 2)
        pieces.append(access.piece(offset, step))
        offset += step
    return pieces


def load_bytes(b: FlowBuilder, address: list[Source], access: Access) -> list[Source]:
    dwords: list[Source] = []
    tail: list[tuple[Source, int]] = []
    for piece in _pieces(access):
        inst = b.emit(g.LOAD, list(address), (piece.size_bytes + 3) // 4)
        inst.access = piece
        if piece.size_bytes >= 4:
            dwords += inst.results
        else:
            inst.results[0].zeros = DWORD ^ ones(8 * piece.size_bytes)
            tail.append((inst.results[0], 8 * piece.size_bytes))
    return dwords + concatenate(b, tail) if tail else dwords


def store_bytes(
    b: FlowBuilder, address: list[Source], access: Access, dwords: list[Source]
) -> None:
    for piece in _pieces(access):
        start = piece.offset_bytes - access.offset_bytes
        if piece.size_bytes >= 4:
            data = dwords[start // 4 : (start + piece.size_bytes) // 4]
        else:
            data = [extract(b, dwords, 8 * start, 8 * piece.size_bytes)]
        if piece.volatile or piece.ordering or not all(isinstance(d, Undef) for d in data):
            b.emit(g.STORE, address + data).access = piece


def allocate(c: Context, size_bytes: int, align_bytes: int) -> tuple[Source, str]:
    """The address of a new private object, and its origin."""
    c.private_objects += 1
    access = Access(g.PRIVATE_SPACE)
    access.object = f"p {c.private_objects}"
    access.size_bytes = size_bytes
    access.align_bytes = max(align_bytes, 4)
    address = c.b.value(g.FRAME, [], 32)
    address.inst.access = access
    address.zeros = 1 << 31 | access.align_bytes - 1
    return address, access.object


def alloca(c: Context, s: Statement) -> list[Source]:
    count = c.one(s.operands[0]) if s.operands else c.b.const(1)
    if not isinstance(count, Imm):
        raise c.refuse("an alloca whose size is not a constant")
    if s.type.space != g.PRIVATE_SPACE:
        raise c.refuse(f"an alloca in address space {s.type.space}")
    if s.subject.unsupported:
        raise c.refuse(f"the type {s.subject.unsupported}")
    align_bytes = int(s.words.get("align", "0")) or s.subject.align_bytes
    address, origin = allocate(c, count.bits * s.subject.size_bytes, align_bytes)
    if s.result is not None:
        c.frame.origins[s.result] = origin
    return [address]
