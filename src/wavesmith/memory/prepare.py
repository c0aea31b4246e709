"""Settle what each access is before the banks are chosen.

The constant part of its address moves into `Access.offset_bytes`. A narrow load takes in the
sign extension that follows it. A uniform load is marked for the scalar cache if that cannot be
stale: the cache is not coherent with vector stores, and is cleared only when a kernel starts.

Requires: `find_divergence`, and use counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.alias import is_ordered, memory_of
from wavesmith.ir.core import Access, Block, Function, Inst, Temp
from wavesmith.ir.op import IMAGE, STORES
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.lower.bits import zero_extend

_ANYTHING: Final = ""
NEARBY_SCOPES: Final = ("workgroup", "wavefront", "singlethread")


def prepare_accesses(function: Function, target: Target) -> None:
    b = Builder(function, target)
    stores = _Stores(function)
    for block in function.blocks:
        written = stores.on_entry(block)
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            block.insts.append(inst)
            access = inst.access
            if access is not None and _has_address(inst):
                split_address(b, inst, access)
                if inst.op is g.LOAD and not inst.results[0].divergent and not is_ordered(access):
                    may_be_stale = written & stores.overlapping(access) and not access.unwritten
                    if access.invariant or not may_be_stale:
                        _use_scalar_cache(b, inst, access)
            elif inst.op is g.ASHR:
                _take_sign_extension(inst)
            written |= stores.written_by(inst)
        b.close(block)


def _has_address(inst: Inst) -> bool:
    return inst.op is not g.FENCE and inst.op is not g.LOAD_TO_LDS and not inst.op.flags & IMAGE


def _is_store(inst: Inst) -> bool:
    op = inst.op
    return op is g.STORE or op is g.ATOMIC or op.flags & (IMAGE | STORES) == IMAGE | STORES


class _Stores:
    """Which objects in device memory may have been written, as a bit for each."""

    def __init__(self, function: Function) -> None:
        self.bits = {_ANYTHING: 1}
        self.anywhere = 0
        writers = [[i for i in block.insts if i.op.flags & STORES] for block in function.blocks]
        for insts in writers:
            for inst in insts:
                if _is_store(inst):
                    self.anywhere |= self.written_by(inst)
        self.on_exit = [0] * len(writers)
        for block, insts in zip(function.blocks, writers, strict=True):
            for inst in insts:
                self.on_exit[block.index] |= self.written_by(inst)
            loop = block.loop
            while loop is not None:  # so the header hears of it from the latch
                self.on_exit[loop.latch.index] |= self.on_exit[block.index]
                loop = loop.parent

    def on_entry(self, block: Block) -> int:
        """Call this for each block in order."""
        written = 0
        for pred in block.preds:
            written |= self.on_exit[pred.index]
        self.on_exit[block.index] |= written
        return written

    def overlapping(self, access: Access) -> int:
        return 1 | self.bits.get(access.object, 0) if access.object else -1

    def written_by(self, inst: Inst) -> int:
        access = inst.access
        if access is None:
            if not inst.op.flags & STORES or inst.op is g.WAVE_BARRIER:
                return 0
            return 1 if inst.op.index < 0 else self.anywhere  # inline assembly, or a barrier
        written = 0
        if access.ordering not in ("", "unordered", "monotonic", "release"):
            # What others wrote becomes visible. Within a workgroup, they ran this kernel's stores.
            written = self.anywhere if access.scope.startswith(NEARBY_SCOPES) else 1
        if _is_store(inst) and memory_of(access) & 1:
            written |= self.bits.setdefault(access.object, 1 << len(self.bits))
        return written


def split_address(b: Builder, inst: Inst, access: Access) -> None:
    address = inst.srcs[0]
    if isinstance(address, Imm):
        if address.width == 32 and address.signed() > 0:
            access.offset_bytes += address.bits
            inst.srcs[0] = b.const(0)
    else:
        # Flat and scratch instructions need a valid address before they add their offset.
        is_checked = access.space == g.FLAT_SPACE or access.space == g.PRIVATE_SPACE
        base, constant = split_constant(address, g.NUW if is_checked else 0)
        if constant > 0 or not (is_checked or access.space == g.BUFFER_SPACE):
            access.offset_bytes += constant
            inst.srcs[0] = base
    if access.space != g.BUFFER_SPACE:
        access.base = b.adopt(inst.srcs[0]).id


def _use_scalar_cache(b: Builder, inst: Inst, access: Access) -> None:
    """It reads whole, aligned dwords."""
    if access.space != g.GLOBAL_SPACE and access.space != g.CONSTANT_SPACE:
        return
    if is_launch_pointer(inst.srcs[0]):
        misalignment = access.offset_bytes % 4
    elif access.align_bytes >= 4:
        misalignment = 0
    else:
        return
    if misalignment and misalignment + access.size_bytes > 4:
        return
    inst.flags |= g.SCALAR_LOAD
    if access.size_bytes < 4:
        narrow = inst.results[0]
        b.line = inst.line
        inst.results = [b.function.new_temp(32)]
        inst.results[0].inst = inst
        shifted = b.with_number(g.LSHR, inst.results[0], 8 * misalignment)
        narrow.forward = zero_extend(b, shifted, 8 * access.size_bytes)
        access.offset_bytes -= misalignment
        access.size_bytes = access.align_bytes = 4


def is_launch_pointer(address: Source) -> bool:
    return isinstance(address, Temp) and address.inst.op is g.INPUT


def _take_sign_extension(inst: Inst) -> None:
    shifted, count = inst.srcs
    if not isinstance(shifted, Temp) or shifted.inst.op is not g.SHL or shifted.uses != 1:
        return
    loaded, other_count = shifted.inst.srcs
    if not isinstance(loaded, Temp) or loaded.inst.op is not g.LOAD or loaded.uses != 1:
        return
    access = loaded.inst.access
    if access is not None and isinstance(count, Imm) and isinstance(other_count, Imm):
        if count.bits == other_count.bits == 32 - 8 * access.size_bytes:
            access.signed = True
            loaded.zeros = 0
            inst.results[0].forward = loaded
