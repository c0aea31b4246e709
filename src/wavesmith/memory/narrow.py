"""Make one access of the bytes or halves that together fill a dword.

Only bytes that the code touched anyway are touched. Global memory takes a dword at any address;
elsewhere it has to be aligned. `memory.merge` may later join the dwords.

Requires: no dead code. Ensures: nothing, until `combine.rebuild` has folded the shifts and masks.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Access, Function, Inst
from wavesmith.ir.evaluate import trailing_zeros
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.lower.bits import extract, zero_extend
from wavesmith.memory.merge import gather, replace_accesses
from wavesmith.memory.prepare import is_launch_pointer, split_address

_ANY_ALIGNMENT: Final = (g.GLOBAL_SPACE, g.CONSTANT_SPACE)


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
    for start in sorted(at_offset):
        parts = _parts_of_dword(at_offset, start)
        if parts and parts[0] not in replacements:
            replacements.update({part: [] for part in parts})
            if parts[0].op is g.LOAD:
                b.insts = replacements[min(parts, key=order.__getitem__)]
                _load(b, parts)
            else:
                b.insts = replacements[max(parts, key=order.__getitem__)]
                _store(b, parts)


def _access(inst: Inst) -> Access:
    assert inst.access is not None
    return inst.access


def _parts_of_dword(at_offset: dict[int, Inst], start: int) -> list[Inst]:
    """Nothing, unless they fill it exactly. Putting four bytes together costs what it saves."""
    first = at_offset[start]
    access = _access(first)
    is_aligned = access.align_bytes >= 4 or (trailing_zeros(first.srcs[0]) >= 2 and start % 4 == 0)
    if not is_aligned and access.space not in _ANY_ALIGNMENT:
        return []
    parts: list[Inst] = []
    end = start
    while end < start + 4 and end in at_offset:
        parts.append(at_offset[end])
        end += _access(parts[-1]).size_bytes
    return parts if end == start + 4 and (first.op is g.LOAD or len(parts) == 2) else []


def _whole(first: Inst, inst: Inst) -> None:
    inst.access = _access(first).piece(0, 4)
    inst.flags, inst.line = first.flags, first.line


def _load(b: Builder, parts: list[Inst]) -> None:
    b.line = parts[0].line
    load = b.emit(g.LOAD, [parts[0].srcs[0]], 1)
    _whole(parts[0], load)
    dword = load.results[0]
    start = 0
    for part in parts:
        bits = 8 * _access(part).size_bytes
        part.results[0].forward = zero_extend(b, extract(b, [dword], start, bits), bits)
        start += bits


def _store(b: Builder, parts: list[Inst]) -> None:
    b.line = parts[0].line
    # Not shared, since an equal value may have been made for a later place.
    halves: list[Source] = [b.value(g.LO16, [part.srcs[1]], 16) for part in parts]
    _whole(parts[0], b.emit(g.STORE, [parts[0].srcs[0], b.value(g.PACK16, halves, 32)]))
