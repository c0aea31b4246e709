"""Make one access of the bytes or halves that together fill a dword, or else a half.

Only bytes that the code touched anyway are touched. Global memory takes either at any address;
elsewhere they have to be aligned. `memory.merge` may later join the dwords.

Requires: no dead code. Ensures: nothing, until `combine.rebuild` has folded the shifts and masks.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Access, Function, Inst, Temp
from wavesmith.ir.evaluate import DWORD, maximum, ones, trailing_zeros
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.lower.bits import extract, zero_extend
from wavesmith.memory.merge import gather, replace_accesses
from wavesmith.memory.prepare import is_launch_pointer, split_address

_ANY_ALIGNMENT: Final = (g.GLOBAL_SPACE, g.CONSTANT_SPACE)
_LOW_BYTES: Final = 0x0400  # for v_perm_b32: the lowest of each source


def widen_accesses(function: Function, target: Target) -> bool:
    """Says whether any changed."""
    b = Builder(function, target)
    changed = False
    for block in function.blocks:
        narrow = [inst for inst in block.insts if _is_narrow(inst)]
        if len(narrow) < 2:
            continue
        for inst in narrow:
            split_address(b, inst, _access(inst))
        replacements: dict[Inst, list[Inst]] = {}
        b.enter(block)
        for group in gather(block, True):
            if not is_launch_pointer(group.first.srcs[0]):  # those become scalar loads of dwords
                _widen(b, group.members, replacements)
        b.close(block)
        replace_accesses(block, replacements)
        changed = changed or bool(replacements)
    return changed


def _is_narrow(inst: Inst) -> bool:
    return (inst.op is g.LOAD or inst.op is g.STORE) and _access(inst).size_bytes < 4


def _widen(b: Builder, members: list[Inst], replacements: dict[Inst, list[Inst]]) -> None:
    """`members` are loads, or stores, from one base, in order, with nothing in their way."""
    at_offset: dict[int, Inst] = {}
    covered: set[int] = set()
    for inst in members:
        access = _access(inst)
        span = range(access.offset_bytes, access.offset_bytes + access.size_bytes)
        if covered.isdisjoint(span):
            covered.update(span)
            at_offset[access.offset_bytes] = inst
        elif inst.op is g.STORE:  # their order matters
            return
    order = {inst: position for position, inst in enumerate(members)}
    for size_bytes in (4, 2):
        for start in sorted(at_offset):
            parts = _parts(at_offset, start, size_bytes)
            for part in parts:
                replacements[part] = []
                del at_offset[_access(part).offset_bytes]
            if parts and parts[0].op is g.LOAD:
                b.insts = replacements[min(parts, key=order.__getitem__)]
                _load(b, parts, size_bytes)
            elif parts:
                b.insts = replacements[max(parts, key=order.__getitem__)]
                _store(b, parts, size_bytes)


def _access(inst: Inst) -> Access:
    assert inst.access is not None
    return inst.access


def _parts(at_offset: dict[int, Inst], start: int, size_bytes: int) -> list[Inst]:
    """Nothing, unless several fill that many bytes exactly."""
    parts: list[Inst] = []
    end = start
    while end < start + size_bytes and end in at_offset:
        parts.append(at_offset[end])
        end += _access(parts[-1]).size_bytes
    if end != start + size_bytes or len(parts) < 2:
        return []
    first = parts[0]
    access = _access(first)
    if first.op is g.STORE and len(parts) == 3:  # two bytes become a half instead
        return []
    if access.space in _ANY_ALIGNMENT:
        return parts
    by_address = ((1 << trailing_zeros(first.srcs[0])) | start) % size_bytes == 0
    return parts if by_address or access.align_bytes >= size_bytes else []


def _whole(first: Inst, inst: Inst, size_bytes: int) -> None:
    inst.access = _access(first).piece(0, size_bytes)
    inst.flags, inst.line = first.flags, first.line


def _load(b: Builder, parts: list[Inst], size_bytes: int) -> None:
    b.line = parts[0].line
    load = b.emit(g.LOAD, [parts[0].srcs[0]], 1)
    _whole(parts[0], load, size_bytes)
    dword = load.results[0]
    dword.zeros = DWORD ^ ones(8 * size_bytes)
    start = 0
    for part in parts:
        bits = 8 * _access(part).size_bytes
        part.results[0].forward = zero_extend(b, extract(b, [dword], start, bits), bits)
        start += bits


def _store(b: Builder, parts: list[Inst], size_bytes: int) -> None:
    """No value is shared, since an equal one may have been made for a later place."""
    b.line = parts[0].line
    values = [part.srcs[1] for part in parts]
    if len(parts) == size_bytes:
        values = [_join_bytes(b, values[i], values[i + 1]) for i in range(0, size_bytes, 2)]
    whole = values[0]
    if size_bytes == 4:
        whole = b.value(g.PACK16, [b.value(g.LO16, [value], 16) for value in values], 32)
    _whole(parts[0], b.emit(g.STORE, [parts[0].srcs[0], whole]), size_bytes)


def _join_bytes(b: Builder, low: Source, high: Source) -> Source:
    """Anything may lie above the half."""
    if maximum(low) > 0xFF and isinstance(low, Temp) and isinstance(high, Temp):
        return b.emit_machine(b.op("v_perm_b32"), [high, low, b.const(_LOW_BYTES)]).results[0]
    masked = b.value(g.AND, [low, b.const(0xFF)], 32)
    return b.value(g.OR, [masked, b.value(g.SHL, [high, b.const(8)], 32)], 32)
