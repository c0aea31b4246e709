"""Raw buffer intrinsics, and loads that go straight to LDS."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access
from wavesmith.ir.operands import Source
from wavesmith.isa.atomics import atomic_name
from wavesmith.lower import origins
from wavesmith.lower.atomics import emit_atomic, operation_name
from wavesmith.lower.bits import from_dwords, resize, to_dwords, zero_extend
from wavesmith.lower.context import Context
from wavesmith.lower.memory import describe, load_bytes, store_bytes
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement, Value

_OPERATIONS: Final = {
    "swap": "xchg",
    "cmpswap": "cmpxchg",
    "smin": "min",
    "smax": "max",
    "inc": "uinc_wrap",
    "dec": "udec_wrap",
}


def make_resource(c: Context, s: Statement) -> list[Source]:
    require(s, "ppwwd")
    b = c.b
    base, stride, records, flags = s.operands
    if s.type.space != g.BUFFER_SPACE or base.type.bits != 64:
        raise mismatch(s)
    low, high = b.split(c.one(base))
    stride_field = b.with_number(g.SHL, b.word(c.one(stride)), 16)
    high = b.binary(g.OR, zero_extend(b, high, 16), stride_field)
    return [low, high, resize(b, c.get(records), records.type.bits, 32, False)[0], c.one(flags)]


def _address(c: Context, s: Statement, resource: Value, offsets: list[Value]) -> list[Source]:
    if resource.type.bits != 128 or resource.type.parts != 4:
        raise mismatch(s)
    return [c.one(offsets[0]), c.one(offsets[1]), c.b.join(c.get(resource))]


def _describe(c: Context, resource: Value, size_bytes: int, aux: Value) -> Access:
    access = Access(g.BUFFER_SPACE)
    access.object = origins.origin(c, resource)
    access.size_bytes = size_bytes
    access.aux = c.number(aux)
    access.volatile = access.aux >> 31 != 0
    return access


def access_buffer(c: Context, s: Statement, name: str) -> list[Source]:
    """`name` is what follows `buffer.`: load, store or atomic.OPERATION."""
    b = c.b
    kind, _, operation = name.partition(".")
    if name == "load" or name == "store":
        require(s, "T*ddw" if name == "load" else "-T*ddw")
    elif kind == "atomic":
        require(s, "TTT*ddw" if operation == "cmpswap" else "TT*ddw")
    else:
        raise c.refuse(f"the intrinsic @{s.detail}")
    type = s.type if kind == "load" else s.operands[0].type
    address = _address(c, s, s.operands[-4], s.operands[-3:-1])
    access = _describe(c, s.operands[-4], type.store_bytes, s.operands[-1])
    data = [dword for value in s.operands[:-4] for dword in to_dwords(b, c.get(value), type)]
    if kind == "load":
        return from_dwords(b, load_bytes(b, address, access), type)
    if kind == "store":
        store_bytes(b, address, access, data)
        return []
    access.operation = operation_name(_OPERATIONS.get(operation, operation), type)
    if type.bits not in (32, 64) or not atomic_name(
        b.table, access.space, access.operation, type.bits // 8
    ):
        raise c.lacks(s)
    return from_dwords(b, emit_atomic(c, address, access, data), type)


def load_to_lds(c: Context, s: Statement, from_buffer: bool, is_async: bool) -> None:
    """Each lane's bytes land at the LDS pointer, plus the offset, plus 4 or 16 times its number."""
    require(s, "-*pwddww" if from_buffer else "-ppwww")
    source, target, size = s.operands[:3]
    sizes = (1, 2, 4, 12, 16) if "global_load_lds_dwordx4" in c.b.table else (1, 2, 4)
    if not c.b.has("lds_dma") or c.number(size) not in sizes:
        raise c.refuse(f"on {c.b.target.name}, @{s.detail} of {c.number(size)} bytes")
    if target.type.space != g.LDS_SPACE or (not from_buffer and source.type.bits != 64):
        raise mismatch(s)
    address = _address(c, s, source, s.operands[3:5]) if from_buffer else [c.one(source)]
    access = describe(c, target, 1)
    access.size_bytes = c.number(size)
    access.offset_bytes = c.b.const(c.number(s.operands[-2])).signed()
    access.aux = c.number(s.operands[-1])
    load = c.b.emit(g.LOAD_TO_LDS, [*address, c.one(target)])
    load.access = access
    load.flags = g.ASYNC if is_async else 0
