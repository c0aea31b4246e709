"""Do a packed float instruction as two plain ones where its operands would have to be gathered.

A packed operand is an aligned pair of registers, and a dword has only one neighbour. A gather and
a packed instruction are no quicker than two plain ones, which also leave their results free.

Requires: legal operands.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import NO_MODS, VECTOR, Function, Inst, Temp, define
from wavesmith.ir.operands import Source
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

HALVES: Final = {
    "v_pk_add_f32": "v_add_f32_e64",
    "v_pk_mul_f32": "v_mul_f32_e64",
    "v_pk_fma_f32": "v_fma_f32_e64",
}
_SIDES: Final = (("op_sel", "neg"), ("op_sel_hi", "neg_hi"))


def split_scattered_pairs(function: Function, target: Target) -> None:
    pairs = _Pairs()
    for block in function.blocks:
        readers = _count_readers(block.insts)
        insts: list[Inst] = []
        for inst in block.insts:
            if inst.op.name in HALVES and pairs.gathers(inst, readers) >= 1:
                insts += [_half(inst, side, target) for side in range(2)]
            else:
                pairs.note(inst)
                insts.append(inst)
        block.insts = insts


def _vector_pairs(inst: Inst) -> list[list[Temp]]:
    temps = [src for src in inst.srcs if isinstance(src, Temp)]
    return [src.parts for src in temps if src.bank == VECTOR and len(src.parts) == 2]


def _key(parts: list[Temp]) -> int:
    return parts[0].id << 32 | parts[1].id


def _count_readers(insts: list[Inst]) -> dict[int, int]:
    readers: dict[int, int] = {}
    for inst in insts:
        if inst.op.name in HALVES:
            for parts in _vector_pairs(inst):
                readers[_key(parts)] = readers.get(_key(parts), 0) + 1
    return readers


class _Pairs:
    """The first instruction that wants two dwords side by side has its way."""

    def __init__(self) -> None:
        self.keys: dict[Temp, int] = {}  # the pair that each dword is in

    def note(self, inst: Inst) -> None:
        for parts in _vector_pairs(inst) if inst.op.name in HALVES else []:
            if self._is_possible(parts):
                self._marry(parts)
        for result in inst.results:
            for index in range(0, len(result.parts) - 1, 2):
                self._marry(result.parts[index : index + 2])

    def gathers(self, inst: Inst, readers: dict[int, int]) -> float:
        """This instruction's share of them, since one gather serves all who read the pair."""
        share = 0.0
        for parts in _vector_pairs(inst):
            if not self._is_possible(parts):
                share += 1 / readers[_key(parts)]
        return share

    def _is_possible(self, parts: list[Temp]) -> bool:
        key = _key(parts)
        low, high = parts
        return low is not high and self.keys.get(low, key) == key == self.keys.get(high, key)

    def _marry(self, parts: list[Temp]) -> None:
        self.keys[parts[0]] = self.keys[parts[1]] = _key(parts)


def _half(inst: Inst, side: int, target: Target) -> Inst:
    """A source of one dword, or a constant, gives both halves."""
    select, negate = _SIDES[side]
    srcs: list[Source] = []
    for index, src in enumerate(inst.srcs):
        if isinstance(src, Temp) and len(src.parts) == 2:
            srcs.append(src.parts[inst.mods[select] >> index & 1])
        else:
            srcs.append(src)
    op = opcodes(target)[HALVES[inst.op.name]]
    half = define(op, inst.results[0].parts[side], srcs, inst.line)
    half.mods = {"neg": inst.mods[negate]} if inst.mods[negate] else NO_MODS
    return half
