"""Join loads, and stores, that lie side by side into the widest instructions there are.

Within a block, accesses with one base gather in a group until something may touch their bytes.
Accesses with that very base are told apart by their offsets, so an update in place merges too.
The group's dwords are then covered afresh, where its first load or its last store stood. Dwords
that nothing reads are not loaded.

Requires: `prepare_accesses`, `assign_banks`, and use counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.alias import may_overlap
from wavesmith.ir.core import NO_DEFS, SCALAR, Access, Block, Inst, Temp
from wavesmith.ir.evaluate import trailing_zeros
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import EFFECTS, IMAGE, LOADS, STORES
from wavesmith.ir.operands import Source
from wavesmith.memory.prepare import is_launch_pointer

_MAX_OPEN_GROUPS: Final = 24
_MAX_DISTANCE: Final = 100  # instructions; a value is in a register for that much longer
_MAX_CROSSED: Final = 32  # stores; each further load is compared with them all
_PAIR_REACH: Final = 255  # elements between the two of a ds_read2, or as many times 64


class _Group:
    def __init__(self, first: Inst, access: Access, position: int) -> None:
        self.first = first
        self.access = access
        self.position = position
        self.extent = Access(access.space)  # any bytes at all from this base
        self.extent.object = access.object
        self.members: list[Inst] = []
        self.is_store = first.op is g.STORE
        self.is_scalar = not self.is_store and first.results[0].bank == SCALAR
        self.values: dict[int, Source] = {}  # by offset
        self.aligns: dict[int, int] = {}  # likewise
        self.crossed: list[Access] = []  # stores from its base, which later loads must rise above

    def takes(self, inst: Inst, access: Access) -> bool:
        own = self.access
        return (
            access.base == own.base
            and inst.op is self.first.op
            and inst.flags == self.first.flags
            and access.space == own.space
            and access.object == own.object
            and access.invariant == own.invariant
            and access.nontemporal == own.nontemporal
            and (own.size_bytes < 4 or (access.offset_bytes - own.offset_bytes) % 4 == 0)
            and not _overlaps_any(access, self.crossed)
        )

    def add(self, inst: Inst, access: Access) -> None:
        self.members.append(inst)
        for index in range(access.size_bytes // 4):
            offset = access.offset_bytes + 4 * index
            align = min(access.align_bytes, 4 * index & -4 * index or access.align_bytes)
            self.aligns[offset] = max(align, self.aligns.get(offset, 1))
            if self.is_store:
                self.values[offset] = inst.srcs[1 + index]
            elif inst.results[index].uses:
                known = self.values.setdefault(offset, inst.results[index])
                if known is not inst.results[index]:
                    inst.results[index].forward = known

    def outlasts(self, access: Access, writes: bool) -> bool:
        """Whether it can take members after this access of another kind, which it takes note of."""
        own = self.access
        if not self.is_store and (own.invariant or not writes):
            return True
        is_near = own.base != 0 and access.base == own.base and access.space == own.space
        if not is_near or access.volatile:
            return not may_overlap(self.extent, access)
        if self.is_store:
            return not _overlaps_any(access, [m.access for m in self.members if m.access])
        self.crossed.append(access)
        return len(self.crossed) <= _MAX_CROSSED


def _overlaps_any(access: Access, others: list[Access]) -> bool:
    for other in others:
        if may_overlap(access, other):
            return True
    return False


def merge_accesses(kernel: KernelFunction) -> None:
    for block in kernel.blocks:
        groups = gather(block, False)
        if groups:
            replacements: dict[Inst, list[Inst]] = {}
            for group in groups:
                for member in group.members:
                    replacements[member] = []
                replacements[group.members[-1 if group.is_store else 0]] = _cover(kernel, group)
            replace_accesses(block, replacements)


def replace_accesses(block: Block, replacements: dict[Inst, list[Inst]]) -> None:
    insts: list[Inst] = []
    for inst in block.insts:
        if inst.access is not None and inst in replacements:
            insts += replacements[inst]
        else:
            insts.append(inst)
    block.insts = insts


def gather(block: Block, narrow: bool) -> list[_Group]:
    """The groups of accesses of whole dwords, or else of those of less."""
    groups: list[_Group] = []
    open_groups: list[_Group] = []
    for position, inst in enumerate(block.insts):
        if not inst.op.flags & (LOADS | STORES | EFFECTS):
            continue
        access = inst.access
        if inst.op.flags & IMAGE and access is not None and not access.volatile:
            writes = inst.op.flags & STORES != 0
            open_groups = [group for group in open_groups if group.outlasts(access, writes)]
            continue
        if access is None or access.ordering or not (inst.op is g.LOAD or inst.op is g.STORE):
            open_groups = [
                group for group in open_groups if group.is_scalar and group.access.invariant
            ]
            continue
        is_plain = access.space != g.BUFFER_SPACE and not access.volatile
        mergeable = is_plain and (access.size_bytes < 4) == narrow
        own: _Group | None = None
        kept: list[_Group] = []
        for group in open_groups:
            if position - group.position > _MAX_DISTANCE and not group.is_scalar:
                continue
            if mergeable and group.takes(inst, access):
                own = group
            elif group.outlasts(access, inst.op is g.STORE or access.volatile):
                kept.append(group)
        if mergeable:
            if own is None:
                own = _Group(inst, access, position)
                groups.append(own)
            own.add(inst, access)
            kept.append(own)
        open_groups = kept[-_MAX_OPEN_GROUPS:]
    return groups


def _cover(kernel: KernelFunction, group: _Group) -> list[Inst]:
    offsets = sorted(group.values)
    spans: list[tuple[int, int]] = []  # offset and dwords
    position = 0
    while position < len(offsets):
        start = offsets[position]
        if group.is_scalar:
            nearby = offsets[position : position + 16]
            dwords = _scalar_dwords(kernel, group, start, nearby)
            # An even register for each even dword of the arguments, as a pointer among them needs.
            if dwords > 2 and start % 8 == 4 and is_launch_pointer(group.first.srcs[0]):
                start -= 4
                dwords = _scalar_dwords(kernel, group, start, nearby)
        else:
            dwords = _vector_dwords(group, start)
        spans.append((start, dwords))
        while position < len(offsets) and offsets[position] < start + 4 * dwords:
            position += 1
    insts: list[Inst] = []
    position = 0
    while position < len(spans):
        pair = spans[position : position + 2]
        taken = pair if group.access.space == g.LDS_SPACE and _can_pair(pair) else pair[:1]
        insts.append(_build(kernel, group, taken))
        position += len(taken)
    return insts


def _scalar_dwords(kernel: KernelFunction, group: _Group, start: int, offsets: list[int]) -> int:
    """The largest load that is over half used, and stays among bytes known to be there."""
    end = max(group.aligns) + 4
    address = group.first.srcs[0]
    if is_launch_pointer(address) and isinstance(address, Temp):
        if "kernarg_segment_ptr" in address.inst.mods:
            end = max(end, kernel.kernarg_bytes)
    for dwords in (16, 8, 4, 2):
        inside = [offset for offset in offsets if offset < start + 4 * dwords]
        if (
            start + 4 * dwords <= end
            and inside[-1] >= start + 2 * dwords
            and 2 * len(inside) >= dwords
        ):
            return dwords
    return 1


def _vector_dwords(group: _Group, start: int) -> int:
    """A store takes only the dwords that it writes; a load, also those between that it could."""
    available = group.values if group.is_store else group.aligns
    longest = 4
    if group.access.space == g.LDS_SPACE:  # wider ones work, but slowly
        align = _alignment(group, start)
        longest = 4 if align >= 16 else 2 if align >= 8 else 1
    dwords = 1
    for count in range(2, longest + 1):
        offset = start + 4 * (count - 1)
        if offset not in available:
            break
        if offset in group.values:
            dwords = count
    return dwords


def _alignment(group: _Group, offset: int) -> int:
    by_address = 1 << min(trailing_zeros(group.first.srcs[0]), 4)
    return max(group.aligns[offset], min(by_address, offset & -offset or 16))


def _can_pair(spans: list[tuple[int, int]]) -> bool:
    if len(spans) < 2 or spans[0][1] != spans[1][1] or spans[0][1] > 2:
        return False
    element = 4 * spans[0][1]
    apart = spans[1][0] - spans[0][0]
    return any(
        apart % step == 0 and apart // step <= _PAIR_REACH for step in (element, 64 * element)
    )


def _build(kernel: KernelFunction, group: _Group, spans: list[tuple[int, int]]) -> Inst:
    """With two spans, the instruction's `mods` say how far apart they start."""
    first = group.first
    start = spans[0][0]
    offsets = [offset + 4 * index for offset, dwords in spans for index in range(dwords)]
    inst = Inst(first.op, NO_DEFS, [first.srcs[0]], line=first.line)
    inst.flags = first.flags
    inst.access = group.access.piece(start - group.access.offset_bytes, offsets[-1] + 4 - start)
    if len(spans) == 2:
        inst.mods = {"apart_bytes": spans[1][0] - start}
    if group.is_store:
        inst.srcs += [group.values[offset] for offset in offsets]
        return inst
    inst.results = []
    for offset in offsets:
        result = group.values.pop(offset, None)  # two loads of arguments may share a dword
        if not isinstance(result, Temp):
            result = kernel.new_temp(32)
            result.bank = first.results[0].bank
        result.inst = inst
        inst.results.append(result)
    return inst
