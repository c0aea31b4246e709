"""Move uniform work from the vector unit to the scalar one, where that pays.

A uniform value can be born in a VGPR: the number of the wave, a load from LDS, a quotient. All
that is made of it is then stranded there too. Stranded instructions that share values form a
group, which moves as a whole if it outweighs one v_readfirstlane for each value that enters it.

Requires: banks and use counts.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, VECTOR, Function, Inst, Temp, define
from wavesmith.ir.op import Op
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

# What a move gains, by opcode. The scalar unit has no rotate, and no logic of three sources.
_GAINS: Final[dict[Op, int]] = {
    **dict.fromkeys((g.ADD, g.SUB, g.SHL, g.LSHR, g.ASHR, g.AND, g.SELECT), 1),
    **dict.fromkeys((g.SMIN, g.SMAX, g.UMIN, g.UMAX, g.EQ, g.NE, g.ULT, g.ULE, g.SLT, g.SLE), 1),
    **dict.fromkeys((g.MUL, g.UMULH, g.SMULH, g.UMULW, g.SMULW), 2),
    **dict.fromkeys((g.XOR, g.FSHR, g.PACK16), -2),
    g.LOAD: 6,
}
_COST: Final = 3  # of v_readfirstlane, with its wait states
_LOOP_BITS: Final = 3  # a loop is taken to run eight times
_MAX_DEPTH: Final = 8


def move_to_scalar_unit(function: Function, target: Target, stranded: list[Inst]) -> None:
    """`stranded` are uniform and in block order, and the scalar unit has their instructions."""
    readers: dict[Temp, list[Inst]] = {}
    movable: dict[Inst, list[Temp]] = {}  # each with its vector sources
    for inst in stranded:
        sources = [src for src in inst.srcs if isinstance(src, Temp) and src.bank == VECTOR]
        if all(not s.divergent and (s.width == 32 or s.inst in movable) for s in sources):
            movable[inst] = sources
            for source in sources:
                readers.setdefault(source, []).append(inst)
    copies: dict[Temp, Temp] = {}
    seen: set[Inst] = set()
    for inst in movable:
        if inst not in seen:
            group = _find_group(inst, movable, readers, seen)
            inputs = dict.fromkeys([s for i in group for s in movable[i] if s.inst not in movable])
            gain = sum([_GAINS.get(i.op, 0) * _weight(i.results[0]) for i in group])
            if gain > _COST * sum([_weight(value) for value in inputs]):
                for value in inputs:
                    copies[value] = _read_first_lane(function, target, value)
                _move(group, copies)
    _insert(copies)


def _find_group(
    start: Inst, movable: dict[Inst, list[Temp]], readers: dict[Temp, list[Inst]], seen: set[Inst]
) -> list[Inst]:
    group = [start]
    seen.add(start)
    for inst in group:  # which grows meanwhile
        for value in movable[inst] + inst.results:
            for other in [value.inst, *readers.pop(value, [])]:
                if other in movable and other not in seen:
                    seen.add(other)
                    group.append(other)
    return group


def _weight(value: Temp) -> int:
    return 1 << _LOOP_BITS * min(value.block.depth(), _MAX_DEPTH)


def _read_first_lane(function: Function, target: Target, value: Temp) -> Temp:
    copy = function.new_temp(32)
    copy.zeros = value.zeros
    copy.block = value.block
    inst = define(opcodes(target)["v_readfirstlane_b32"], copy, [value], value.inst.line)
    inst.flags = g.CROSS_LANE
    value.uses += 1
    return copy


def _move(group: list[Inst], copies: dict[Temp, Temp]) -> None:
    for inst in group:
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src in copies:
                inst.srcs[index] = copies[src]
                copies[src].uses += 1
                src.uses -= 1
        for result in inst.results:
            result.bank = SCALAR


def _insert(copies: dict[Temp, Temp]) -> None:
    for block in {value.block for value in copies}:
        insts: list[Inst] = []
        for inst in block.insts:
            insts.append(inst)
            insts += [copies[result].inst for result in inst.results if result in copies]
        block.insts = insts
