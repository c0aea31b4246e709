"""Choose how an instruction forms its address: its form, its registers and its offset field."""

from __future__ import annotations

from typing import Final

from wavesmith.combine.runtime import is_scalar
from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.evaluate import DWORD
from wavesmith.ir.operands import NULL, Imm, Source, Use
from wavesmith.uniformity.banks import BankedBuilder

_MAX_TERMS_DEPTH: Final = 3


class Address:
    def __init__(self, form: str, operands: dict[str, Source], offset: int) -> None:
        self.form = form
        self.operands = operands  # by slot name
        self.mods = {"offset": offset} if offset else {}


def _fit(offset: int, reach: tuple[int, int]) -> tuple[int, int]:
    """The part that the field takes, and the rest, which neighbouring accesses then share."""
    low, high = reach
    field = offset if low <= offset <= high else (offset - low) % (high - low + 1) + low
    return field, offset - field


def _zero_extended(b: BankedBuilder, value: Source) -> Source | None:
    return b.lo(value) if value.zeros >> 32 == DWORD else None


def _collect_terms(value: Source, terms: list[Source], depth: int) -> None:
    if depth and isinstance(value, Temp) and value.inst.op is g.ADD and not is_scalar(value):
        for src in value.inst.srcs:
            _collect_terms(src, terms, depth - 1)
    else:
        terms.append(value)


def scalar_address(b: BankedBuilder, address: Source, offset: int) -> Address:
    field, rest = _fit(offset, (0, b.target.smem_offsets[1]))
    if field % 4:  # only the sum is known to be aligned
        field, rest = 0, offset
    if not rest and isinstance(address, Temp) and address.inst.op is g.ADD:
        base, index = address.inst.srcs
        narrow = _zero_extended(b, index)
        if narrow is not None and narrow.zeros & 3 == 3:
            return Address("sgpr_imm", {"sbase": base, "soffset": narrow}, field)
    return Address("imm", {"sbase": b.with_number(g.ADD, address, rest)}, field)


def global_address(b: BankedBuilder, address: Source, offset: int) -> Address:
    """A scalar base plus an unsigned dword needs no 64-bit vector arithmetic."""
    field, rest = _fit(offset, b.target.global_offsets)
    terms: list[Source] = []
    _collect_terms(address, terms, _MAX_TERMS_DEPTH)
    scalars = [term for term in terms if is_scalar(term)]
    vectors = [term for term in terms if not is_scalar(term)]
    index = _zero_extended(b, vectors[0]) if len(vectors) == 1 else None if vectors else b.const(0)
    if index is None or not scalars:
        return Address("", {"vaddr": b.with_number(g.ADD, address, rest)}, field)
    base = scalars[0]
    for term in scalars[1:]:
        base = b.binary(g.ADD, base, term)
    if rest > 0 and (DWORD ^ index.zeros) + rest <= DWORD:
        index, rest = b.with_number(g.ADD, index, rest), 0
    return Address("saddr", {"saddr": b.with_number(g.ADD, base, rest), "vaddr": index}, field)


def flat_address(b: BankedBuilder, address: Source, offset: int) -> Address:
    field, rest = _fit(offset, b.target.flat_offsets)
    return Address("", {"vaddr": b.with_number(g.ADD, address, rest)}, field)


def scratch_address(b: BankedBuilder, address: Source, offset: int) -> Address:
    field, rest = _fit(offset, (0, b.target.scratch_offsets[1]))
    address = b.with_number(g.ADD, address, rest)
    if isinstance(address, Imm) and address.bits == 0 and b.has("scratch_st"):
        return Address("st", {}, field)
    if is_scalar(address):
        return Address("saddr", {"saddr": address}, field)
    return Address("", {"vaddr": address}, field)


def lds_address(b: BankedBuilder, address: Source, offset: int) -> Address:
    field, rest = _fit(offset, b.target.ds_offsets) if offset >= 0 else (0, offset)
    return Address("", {"addr": b.with_number(g.ADD, address, rest)}, field)


def lds_pair_address(
    b: BankedBuilder, address: Source, offset: int, apart: int, element: int
) -> Address:
    """Its form is what follows `read2` or `write2` in the opcode."""
    limit = b.target.ds_pair_offsets[1]
    is_far = apart > limit * element or (
        apart % (64 * element) == 0 and offset + apart > limit * element
    )
    step = 64 * element if is_far else element
    rest = offset % step
    if offset < 0 or offset - rest + apart > limit * step:
        rest += (offset - rest) // ((limit + 1) * step) * (limit + 1) * step
    if offset - rest + apart > limit * step:
        rest = offset
    result = Address("st64" if is_far else "", {"addr": b.with_number(g.ADD, address, rest)}, 0)
    result.mods = {"offset0": (offset - rest) // step, "offset1": (offset - rest + apart) // step}
    return result


def buffer_address(b: BankedBuilder, srcs: list[Source], offset: int) -> Address:
    index, scalar_offset, resource = srcs[:3]
    field, rest = _fit(offset, b.target.buffer_offsets)
    index = b.with_number(g.ADD, index, rest)
    if isinstance(scalar_offset, Imm) and scalar_offset.bits == 0:
        if b.has("buffer_soffset_register_only"):
            scalar_offset = Use(NULL)
    operands = {"srsrc": resource, "soffset": scalar_offset}
    if isinstance(index, Imm) and index.bits == 0:
        return Address("offset", operands, field)
    return Address("offen", {**operands, "vaddr": index}, field)
