"""A function as the spiller finds it, packed into bytes that can be stored and sent to a worker.

It keeps the graph, the loops, the opcodes and the operands, which is all that the spiller and the
evictor read. An operand is a list of a bank and its dwords' ids, a constant, or None.
"""

from __future__ import annotations

import zlib
from typing import Any

import msgpack

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Loop, Temp
from wavesmith.ir.op import Op, Slot
from wavesmith.ir.operands import Imm, Source

_GENERIC = {op.name: op for op in g.OPS}


def pack_function(function: Function) -> bytes:
    ops: dict[Op, int] = {}
    blocks = [
        [
            [pred.index for pred in block.preds],
            [succ.index for succ in block.succs],
            [_pack_inst(phi, ops) for phi in block.phis],
            [_pack_inst(inst, ops) for inst in block.insts],
        ]
        for block in function.blocks
    ]
    loops = [
        [block.index, block.loop.latch.index]
        for block in function.blocks
        if block.loop is not None and block.loop.header is block
    ]
    table = [[op.name, op.flags, [[slot.name, slot.tied] for slot in op.srcs]] for op in ops]
    return zlib.compress(msgpack.packb([function.name, function.id_count, table, blocks, loops]))


def _pack_inst(inst: Inst, ops: dict[Op, int]) -> list[Any]:
    results = [_pack_operand(result) for result in inst.results]
    srcs = [_pack_operand(src) for src in inst.srcs]
    return [ops.setdefault(inst.op, len(ops)), inst.flags, results, srcs]


def _pack_operand(operand: Source) -> list[int] | int | None:
    if isinstance(operand, Temp):
        return [operand.bank] + [part.id for part in operand.parts]
    return operand.bits if isinstance(operand, Imm) else None


def unpack_function(data: bytes) -> Function:
    name, id_count, table, blocks, loops = msgpack.unpackb(zlib.decompress(data))
    function = Function(name)
    function.id_count = id_count
    function.set_blocks([Block(str(index)) for index in range(len(blocks))])
    reader = _Reader(function, [_unpack_op(*row) for row in table])
    for block, (preds, succs, phis, insts) in zip(function.blocks, blocks, strict=True):
        block.preds = [function.blocks[index] for index in preds]
        block.succs = [function.blocks[index] for index in succs]
        block.phis = [reader.inst(block, *phi) for phi in phis]
        block.insts = [reader.inst(block, *inst) for inst in insts]
    for header, latch in loops:  # outer ones come first
        loop = Loop(function.blocks[header], function.blocks[latch])
        loop.parent = loop.header.loop
        loop.depth = loop.header.depth() + 1
        for block in function.blocks[header : latch + 1]:
            block.loop = loop
    return function


def _unpack_op(name: str, flags: int, sources: list[Any]) -> Op:
    if name in _GENERIC:
        return _GENERIC[name]
    op = Op(name, flags)
    for slot_name, tied in sources:
        op.srcs.append(Slot(slot_name, 0, 0, ""))
        op.srcs[-1].tied = tied
    return op


class _Reader:
    def __init__(self, function: Function, ops: list[Op]) -> None:
        self.function = function
        self.ops = ops
        self.dwords: dict[int, Temp] = {}

    def inst(self, block: Block, op: int, flags: int, results: list[Any], srcs: list[Any]) -> Inst:
        inst = Inst(self.ops[op], NO_DEFS, [self._source(src) for src in srcs])
        inst.flags = flags
        inst.results = [self._operand(*result) for result in results]
        for result in inst.results:
            for part in result.parts:
                part.inst, part.block = inst, block
        return inst

    def _source(self, packed: list[int] | int | None) -> Source:
        if packed is None:
            return Source()
        return Imm(packed) if isinstance(packed, int) else self._operand(*packed)

    def _operand(self, bank: int, *ids: int) -> Temp:
        for id in ids:
            if id not in self.dwords:
                dword = self.dwords[id] = Temp(id, 32)
                dword.bank, dword.parts = bank, [dword]
        return self.function.join([self.dwords[id] for id in ids])
