"""Turn generic accesses and fences into machine instructions, as the memory model asks.

Requires: `merge_accesses`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import NO_DEFS, SCALAR, Access, Block, Function, Inst, Temp
from wavesmith.ir.op import ATOMIC, DS, IMAGE
from wavesmith.ir.operands import M0, Def, Imm, Source
from wavesmith.isa import memory_model as model
from wavesmith.isa.atomics import atomic_name
from wavesmith.isa.target import Target
from wavesmith.memory import addressing
from wavesmith.memory.addressing import Address
from wavesmith.uniformity.banks import BankedBuilder

_PREFIXES: Final = {
    g.FLAT_SPACE: "flat",
    g.GLOBAL_SPACE: "global",
    g.CONSTANT_SPACE: "global",
    g.PRIVATE_SPACE: "scratch",
    g.BUFFER_SPACE: "buffer",
}
_SIZES: Final = {1: "byte", 2: "short", 4: "dword"}


def select_accesses(function: Function, target: Target) -> None:
    b = BankedBuilder(function, target)
    path: list[Block] = []
    for block in function.blocks:
        # Scalar values of a loop may not be read after it, so nothing is shared across its end.
        while path and (path[-1] is not block.idom or path[-1].depth() > block.depth()):
            b.close(path.pop())
        path.append(block)
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            access = inst.access
            if access is None:
                block.insts.append(inst)
            else:
                b.line = inst.line
                inst.srcs = [b.adopt(resolve(src)) for src in inst.srcs]
                _select(b, inst, access)


def _select(b: BankedBuilder, inst: Inst, access: Access) -> None:
    if inst.op is g.FENCE:
        memory = model.LOCAL_MEMORY if access.space == g.LDS_SPACE else model.ALL_MEMORY
        b.insts += model.order_fence(access.ordering, access.scope, b.target, memory, b.line)
        b.emit(g.WAVE_BARRIER, [])
    elif inst.op.flags & IMAGE:
        from wavesmith.memory.images import select_image

        select_image(b, inst, access)
    elif inst.op is g.LOAD_TO_LDS:
        _load_to_lds(b, inst, access)
    elif inst.op is g.LOAD_TRANSPOSED:
        _load_transposed(b, inst, access)
    elif inst.op is g.LOAD and inst.results[0].bank == SCALAR:
        address = addressing.scalar_address(b, inst.srcs[0], access.offset_bytes)
        _emit(b, inst, f"s_load_{_size_name(access.size_bytes)}_{address.form}", address)
    else:
        returns = any(result.uses > 0 for result in inst.results)
        kind = model.LOAD if inst.op is g.LOAD else model.STORE
        if inst.op is g.ATOMIC:
            kind = model.FETCH_UPDATE if returns else model.UPDATE
        sequence = _ordering(b, kind, access)
        b.insts += sequence.before
        select = _lds_access if access.space == g.LDS_SPACE else _vector_access
        name, address = select(b, inst, access, returns)
        address.mods.update(sequence.mods)
        _emit(b, inst, name, address)
        b.insts += sequence.after


def _ordering(b: BankedBuilder, kind: int, a: Access) -> model.Sequence:
    if a.space == g.BUFFER_SPACE:
        return model.order_buffer_access(kind, a.aux, b.target, b.line)
    return model.order_access(
        kind, a.space, b.target, a.ordering, a.scope, a.volatile, a.nontemporal, b.line
    )


def _size_name(size_bytes: int) -> str:
    return _SIZES.get(size_bytes) or f"dwordx{size_bytes // 4}"


def _high_half(data: Source) -> Source | None:
    """The dword whose high half this is, which a narrow store can read for itself."""
    if isinstance(data, Temp) and data.inst.op is g.LSHR:
        value, count = data.inst.srcs
        if isinstance(count, Imm) and count.bits == 16:
            return value
    return None


def _vector_access(
    b: BankedBuilder, inst: Inst, access: Access, returns: bool
) -> tuple[str, Address]:
    space = access.space
    size = access.size_bytes
    data = inst.srcs[3 if space == g.BUFFER_SPACE else 1 :]
    if space == g.BUFFER_SPACE:
        address = addressing.buffer_address(b, inst.srcs, access.offset_bytes)
    elif space == g.PRIVATE_SPACE:
        address = addressing.scratch_address(b, inst.srcs[0], access.offset_bytes)
    elif space == g.FLAT_SPACE:
        address = addressing.flat_address(b, inst.srcs[0], access.offset_bytes)
    else:
        address = addressing.global_address(b, inst.srcs[0], access.offset_bytes)
    words = [_PREFIXES[space], inst.op.name, _size_name(size)]
    if inst.op is g.ATOMIC:
        words = [atomic_name(b.table, space, access.operation, size)]
    elif size < 4 and inst.op is g.LOAD:
        words[2] = ("s" if access.signed else "u") + words[2]
    elif size < 4:
        whole = _high_half(data[0])
        if whole is not None:
            data = [whole]
            words.append("d16_hi")
    if data:
        address.operands["vdata"] = address.operands["vdata_in"] = b.join(data)
    words += [address.form, "rtn" if inst.op is g.ATOMIC and returns else ""]
    return "_".join([word for word in words if word]), address


def _lds_access(b: BankedBuilder, inst: Inst, access: Access, returns: bool) -> tuple[str, Address]:
    size = access.size_bytes
    verb = "read" if inst.op is g.LOAD else "write"
    data = inst.srcs[1:]
    is_pair = bool(inst.mods) or access.operation == "cmpxchg"
    if inst.mods:
        apart = inst.mods["apart_bytes"]
        element = size - apart
        address = addressing.lds_pair_address(b, inst.srcs[0], access.offset_bytes, apart, element)
        name = f"ds_{verb}2{address.form}_b{8 * element}"
    else:
        address = addressing.lds_address(b, inst.srcs[0], access.offset_bytes)
        letter = "b" if size >= 4 or data else "i" if access.signed else "u"
        name = f"ds_{verb}_{letter}{8 * size}"
    if inst.op is g.ATOMIC:
        name = atomic_name(b.table, g.LDS_SPACE, access.operation, size, returns)
    elif size < 4 and data:
        whole = _high_half(data[0])
        if whole is not None:
            data = [whole]
            name += "_d16_hi"
    if data:
        halves = [data[: len(data) // 2], data[len(data) // 2 :]] if is_pair else [data]
        if name.startswith("ds_cmpst_"):  # this one takes the expected value first
            halves.reverse()
        for index, half in enumerate(halves):
            address.operands[f"data{index}"] = b.join(half)
    return name, address


def _emit(b: BankedBuilder, inst: Inst, name: str, address: Address) -> Inst:
    op = b.table[name]
    new = b.emit_machine(op, [address.operands[slot.name] for slot in op.srcs], address.mods)
    new.access = inst.access
    if b.target.xnack_replay and op.defs and not op.flags & (DS | ATOMIC):
        new.flags = g.REPLAYED
    if new.results and inst.results:
        split = Inst(g.SPLIT, NO_DEFS, [new.results[0]], line=b.line)
        split.results = inst.results
        for result in inst.results:
            result.inst = split
        b.insts.append(split)
    return new


def _load_transposed(b: BankedBuilder, inst: Inst, access: Access) -> None:
    locate = addressing.lds_address if access.space == g.LDS_SPACE else addressing.global_address
    address = locate(b, inst.srcs[0], access.offset_bytes)
    name = access.operation + ("_saddr" if address.form else "")
    _emit(b, inst, name, address).flags |= inst.flags


def set_m0(b: BankedBuilder, value: Source) -> None:
    """The next instruction reads it, and must be GLUED."""
    b.append(Inst(b.op("s_mov_b32"), [Def(M0)], [value], line=b.line))


def _load_to_lds(b: BankedBuilder, inst: Inst, access: Access) -> None:
    """The offset field moves both ends of the transfer, so it holds only the input's own."""
    size = ("u" if access.size_bytes < 4 else "") + _size_name(access.size_bytes)
    if len(inst.srcs) == 2:
        address = addressing.global_address(b, inst.srcs[0], 0)
        name = f"global_load_lds_{size}" + ("_saddr" if address.form else "")
    else:
        address = addressing.buffer_address(b, inst.srcs, 0)
        name = f"buffer_load_{size}_lds_{address.form}"
    sequence = model.order_buffer_access(model.LOAD, access.aux, b.target, b.line)
    address.mods = {**sequence.mods, "offset": access.offset_bytes}
    set_m0(b, inst.srcs[-1])
    _emit(b, inst, name, address).flags = inst.flags | g.GLUED
    b.insts += sequence.after
