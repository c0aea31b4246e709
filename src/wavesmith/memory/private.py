"""Keep private objects in registers where that works, and lay out the rest in scratch.

An object is promoted if its address is only added to and accessed. Each of its dwords becomes a
variable. An access at a variable offset chooses among them all, so it is for small objects only.

Requires: `flow.tidy`, and no dead code.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.combine.indexing import get_bits, merge_bits, set_bits
from wavesmith.errors import Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import dominance_frontiers
from wavesmith.ir.core import Access, Block, Inst, Temp
from wavesmith.ir.evaluate import ones, trailing_zeros
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.operands import Imm, Source
from wavesmith.ir.ssa import Variable
from wavesmith.isa.target import Target
from wavesmith.lower.bits import extract, zero_extend
from wavesmith.reader.types import round_up

_MAX_DWORDS: Final = 256
_MAX_INDEXED_DWORDS: Final = 16
_MAX_CHOICES: Final = 512  # selects, over all of an object's accesses
_VARIES: Final = 1 << 40  # in place of an offset that is not constant


class _Object:
    def __init__(self, address: Temp, access: Access) -> None:
        self.address = address
        self.size_bytes = access.size_bytes
        self.align_bytes = access.align_bytes
        self.dwords = (access.size_bytes + 3) // 4
        self.promotable = self.dwords <= _MAX_DWORDS
        self.choices = 0
        self.variables: list[Variable] = []


class _Place:
    def __init__(self, object: _Object, offset: int) -> None:
        self.object = object
        self.offset = offset


def place_private_objects(kernel: KernelFunction, target: Target) -> bool:
    """Says whether there were any."""
    places = _trace_addresses(kernel)
    objects = [place.object for temp, place in places.items() if temp is place.object.address]
    for object in sorted(objects, key=lambda object: -object.align_bytes):
        if object.promotable:
            object.variables = [Variable(kernel, 32) for _ in range(object.dwords)]
            object.address.forward = Imm(0)  # so each address in it is now an offset
        else:
            start = round_up(kernel.scratch_bytes, object.align_bytes)
            object.address.forward = Imm(start & 0xFFFFFFFF)
            kernel.scratch_bytes = start + 4 * object.dwords
    if kernel.scratch_bytes > target.max_scratch_bytes:
        needs = f"@{kernel.name} needs {kernel.scratch_bytes} bytes of private memory"
        raise Unsupported(f"{needs}; {target.name} has {target.max_scratch_bytes}", kernel.line)
    if objects:
        b = Builder(kernel, target)
        for block in kernel.blocks:
            _rewrite(b, block, places)
        frontiers = dominance_frontiers(kernel.blocks)
        for object in objects:
            for variable in object.variables:
                variable.finish(frontiers)
    return bool(objects)


def _trace_addresses(kernel: KernelFunction) -> dict[Source, _Place]:
    places: dict[Source, _Place] = {}
    for block in kernel.blocks:
        for inst in block.insts:
            if inst.op is g.FRAME and inst.access is not None:
                places[inst.results[0]] = _Place(_Object(inst.results[0], inst.access), 0)
            elif places:
                for index, src in enumerate(inst.srcs):
                    if src in places:
                        _note_use(places, inst, index, places[src])
    for block in kernel.blocks if places else []:
        for phi in block.phis:
            for src in phi.srcs:
                if src in places:
                    places[src].object.promotable = False
    return places


def _note_use(places: dict[Source, _Place], inst: Inst, index: int, place: _Place) -> None:
    object = place.object
    access = inst.access
    if inst.op is g.FORGET:
        return
    if inst.op is g.ADD and inst.srcs[1 - index] not in places:
        step = inst.srcs[1 - index]
        is_known = isinstance(step, Imm) and place.offset != _VARIES
        offset = place.offset + step.signed() if is_known and isinstance(step, Imm) else _VARIES
        places[inst.results[0]] = _Place(object, offset)
        return
    is_plain = index == 0 and (inst.op is g.LOAD or inst.op is g.STORE)
    if not is_plain or access is None or access.volatile or access.space != g.PRIVATE_SPACE:
        object.promotable = False
    elif place.offset == _VARIES:
        object.choices += object.dwords * ((access.size_bytes + 3) // 4)
        align_bytes = max(access.align_bytes, 1 << min(trailing_zeros(inst.srcs[0]), 2))
        is_aligned = align_bytes >= min(access.size_bytes, 4)
        is_aligned = is_aligned and access.offset_bytes % min(access.size_bytes, 4) == 0
        if not is_aligned or object.dwords > _MAX_INDEXED_DWORDS or object.choices > _MAX_CHOICES:
            object.promotable = False
    elif not 0 <= place.offset + access.offset_bytes <= object.size_bytes - access.size_bytes:
        object.promotable = False


def _rewrite(b: Builder, block: Block, places: dict[Source, _Place]) -> None:
    old = block.insts
    block.insts = []
    b.enter(block)
    for inst in old:
        access = inst.access
        if inst.op is g.FRAME or inst.op is g.FORGET:
            place = places.get(inst.srcs[0] if inst.srcs else inst.results[0])
            for variable in place.object.variables if place is not None else []:
                variable.assign(block, b.undef())
            continue
        place = places.get(inst.srcs[0]) if access is not None and inst.srcs else None
        if access is None or place is None or not place.object.promotable:
            block.insts.append(inst)
            continue
        b.line = inst.line
        variables = place.object.variables
        bits = min(8 * access.size_bytes, 32)
        for index in range((access.size_bytes + 3) // 4):
            offset = access.offset_bytes + 4 * index
            address = inst.srcs[0] if place.offset == _VARIES else b.const(place.offset)
            address = b.with_number(g.ADD, address, offset)
            if inst.op is g.LOAD:
                inst.results[index].forward = zero_extend(
                    b, _read(b, variables, address, bits), bits
                )
            else:
                _write(b, variables, address, b.adopt(inst.srcs[1 + index]), bits)
    b.close(block)


def _read(b: Builder, variables: list[Variable], address: Source, bits: int) -> Source:
    if isinstance(address, Imm):
        first = address.bits // 4
        dwords = [variable.read(b.block) for variable in variables[first : first + 2]]
        return extract(b, dwords, address.bits % 4 * 8, bits)
    return get_bits(b, [variable.read(b.block) for variable in variables], address, bits)


def _write(
    b: Builder, variables: list[Variable], address: Source, value: Source, bits: int
) -> None:
    if isinstance(address, Imm):
        first, shift = address.bits // 4, address.bits % 4 * 8
        _merge(
            b, variables[first], b.with_number(g.SHL, value, shift), b.const(ones(bits) << shift)
        )
        if shift + bits > 32:
            rest = b.with_number(g.LSHR, value, 32 - shift)
            _merge(b, variables[first + 1], rest, b.const(ones(shift + bits - 32)))
        return
    array = set_bits(b, [variable.read(b.block) for variable in variables], address, value, bits)
    for variable, dword in zip(variables, array, strict=True):
        variable.assign(b.block, dword)


def _merge(b: Builder, variable: Variable, value: Source, mask: Source) -> None:
    variable.assign(b.block, merge_bits(b, variable.read(b.block), value, mask))
