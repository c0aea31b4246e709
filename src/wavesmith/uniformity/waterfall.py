"""Loop over the values of an operand that must be scalar but differs between lanes.

A buffer instruction takes its resource and its scalar offset from SGPRs, and an image instruction
its resource and its sampler. Each trip of the loop takes those of the first lane that is left, and
serves all the lanes that have the same.

Requires: `Divergence` has run.
Ensures:  if a loop was added, the graph is normalized again and nothing is marked divergent.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.flow.normalize import normalize
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import add_edge, end_with_jump, reverse_postorder
from wavesmith.ir.cleanup import remove_dead_code
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Temp, define
from wavesmith.ir.op import IMAGE, SGPR
from wavesmith.ir.operands import Source, Undef
from wavesmith.isa.target import Target
from wavesmith.uniformity.divergence import Divergence

_OF_BUFFERS: Final = [1, 2]  # the scalar offset and the resource
_NONE: Final[list[int]] = []


def add_waterfalls(function: Function, target: Target, analysis: Divergence) -> bool:
    """Says whether there was need of any."""
    found = False
    for block in function.blocks:
        needy: dict[Inst, list[Source]] = {}  # each with the dwords that are to blame
        for inst in block.insts:
            access = inst.access
            places = _NONE if access is None else _scalar_operands(inst, access.space)
            if places:
                dwords = [dword for place in places for dword in _dwords(inst.srcs[place])]
                blamed = [dword for dword in dwords if _differs(dword, block, analysis)]
                if blamed:
                    needy[inst] = blamed
        if needy:
            _split_block(Builder(function, target), block, needy)
            found = True
    if found:
        _start_over(function)
    return found


def _dwords(source: Source) -> list[Source]:
    return source.inst.srcs if isinstance(source, Temp) and source.inst.op is g.TUPLE else [source]


def _scalar_operands(inst: Inst, space: int) -> list[int]:
    """The access of a load to LDS describes the LDS end."""
    if space == g.BUFFER_SPACE or (inst.op is g.LOAD_TO_LDS and len(inst.srcs) > 2):
        return _OF_BUFFERS
    if inst.op.flags & IMAGE:
        return [place for place, slot in enumerate(inst.op.srcs) if slot.accepts == SGPR]
    return _NONE


def _differs(source: Source, reader: Block, analysis: Divergence) -> bool:
    if not isinstance(source, Temp):
        return False
    return source.divergent or analysis.left_apart(source, reader) is not None


def _split_block(b: Builder, block: Block, needy: dict[Inst, list[Source]]) -> None:
    insts, succs = block.insts, block.succs
    block.insts, block.succs = [], []
    current = block
    for inst in insts:
        if inst in needy:
            current = _add_loop(b, current, inst, needy[inst])
        else:
            current.insts.append(inst)
    current.succs = succs
    for succ in succs:
        succ.preds[succ.preds.index(block)] = current


def _add_loop(b: Builder, before: Block, inst: Inst, blamed: list[Source]) -> Block:
    """Gives the block after the loop."""
    header, body, latch, after = Block(""), Block(""), Block(""), Block("")
    b.line = inst.line
    b.enter(header)
    served: Source = b.const(1, 1)
    firsts: dict[Source, Source] = {}
    for dword in dict.fromkeys(blamed):
        firsts[dword] = b.machine("v_readfirstlane_b32", [dword], flags=g.CROSS_LANE)
        served = b.binary(g.AND, served, b.binary(g.EQ, dword, firsts[dword]))
    assert inst.access is not None
    for place in _scalar_operands(inst, inst.access.space):
        inst.srcs[place] = b.join([firsts.get(dword, dword) for dword in _dwords(inst.srcs[place])])
    b.close(header)
    body.insts.append(inst)
    end_with_jump(before, inst.line)
    end_with_jump(body, inst.line)
    header.insts.append(Inst(g.IF, NO_DEFS, [served], line=inst.line))
    latch.insts.append(Inst(g.IF, NO_DEFS, [served], line=inst.line))
    for source, target in ((before, header), (header, body), (body, latch), (header, latch)):
        add_edge(source, target)
    add_edge(latch, after)
    add_edge(latch, header)
    results = inst.results
    inst.results = [b.function.new_temp(result.width) for result in results]
    for result, loaded in zip(results, inst.results, strict=True):
        loaded.inst = inst
        latch.phis.append(define(g.PHI, result, [loaded, Undef(0, result.width)], inst.line))
    return after


def _start_over(function: Function) -> None:
    function.blocks = reverse_postorder(function.blocks[0])
    for block in function.blocks:
        block.loop = None
    normalize(function)
    remove_dead_code(function)
    for block in function.blocks:
        for inst in block.phis + block.insts:
            for result in inst.results:
                result.divergent = False
