"""Keep the values of lanes that have left a loop while the others go on.

A scalar register holds only the last trip's value. So a COPY in the loop carries the value out in
a vector register, one lane at a time; a condition goes as 0 or 1. A uniform value that is the
same on every trip is computed before the loop instead, and stays scalar.

Ensures: only a COPY is read outside a divergent loop.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp, define
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.uniformity.divergence import Divergence, Escape

_MAX_EXIT_MASKS: Final = 4  # past this many, a copy on every trip costs less than a mask for each


def carry_out_of_loops(function: Function, analysis: Divergence) -> None:
    loops = sorted([loop for loop in analysis.escapes if loop.divergent], key=_start)
    carriers = _Carriers(function)
    for loop in loops:
        _hoist(loop, [e.value for e in analysis.escapes[loop] if _can_hoist(analysis, e, loop)])
    for loop in loops:
        for escape in analysis.escapes[loop]:
            if escape.inst.srcs[escape.index] is escape.value and loop.holds(escape.value.block):
                carriers.carry(escape)
    for block in function.blocks:
        if len(block.preds) > _MAX_EXIT_MASKS:
            carriers.prepare_phis(block)
    carriers.insert()


def _start(loop: Loop) -> int:
    return loop.header.index


def _can_hoist(analysis: Divergence, escape: Escape, loop: Loop) -> bool:
    return not escape.value.divergent and analysis.is_invariant(escape.value, loop)


def _hoist(loop: Loop, work: list[Temp]) -> None:
    """Move these values, and those of the loop that they are made of, to its preheader."""
    preheader = loop.header.preds[0]
    chosen: set[Inst] = set()
    homes: dict[int, Block] = {}
    while work:
        value = work.pop()
        if loop.holds(value.block):
            homes[value.block.index] = value.block
            chosen.add(value.inst)
            work += [src for src in value.inst.srcs if isinstance(src, Temp)]
            for result in value.inst.results:
                result.block = preheader
    for index in sorted(homes):
        block = homes[index]
        preheader.insts[-1:-1] = [inst for inst in block.insts if inst in chosen]
        block.insts = [inst for inst in block.insts if inst not in chosen]


class _Carriers:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.carriers: dict[Temp, Temp] = {}
        self.before: dict[Inst, list[Inst]] = {}

    def carry(self, escape: Escape) -> None:
        if escape.value not in self.carriers:
            self.carriers[escape.value] = self._copy(escape.value, escape.value.block)
        value = self.carriers[escape.value]
        if escape.value.width == 1:
            reader = escape.block.insts[-1] if escape.inst.op is g.PHI else escape.inst
            test = define(g.NE, self._divergent(1), [value, Imm(0)], reader.line)
            self.before.setdefault(reader, []).insert(0, test)
            value = test.results[0]
        escape.inst.srcs[escape.index] = value

    def prepare_phis(self, join: Block) -> None:
        """Copy scalars before the lanes leave. An exit without copies needs no mask of its own."""
        for place, edge in enumerate(join.preds):
            branch = edge.preds[0] if len(edge.insts) == len(edge.preds) == 1 else edge
            loop = branch.loop
            for phi in join.phis if loop and loop.divergent and not loop.holds(edge) else []:
                source = phi.srcs[place]
                is_uniform = not isinstance(source, Temp) or not source.divergent
                if phi.results[0].divergent and is_uniform and not isinstance(source, Undef):
                    if source.width > 1:
                        phi.srcs[place] = self._copy(source, branch)

    def _copy(self, value: Source, block: Block) -> Temp:
        last = block.insts[-1]
        insts = self.before.setdefault(last, [])
        if value.width == 1:
            insts.append(define(g.SELECT, self._divergent(32), [value, Imm(1), Imm(0)], last.line))
            value = insts[-1].results[0]
        carrier = self._divergent(value.width)
        carrier.zeros = value.zeros
        insts.append(define(g.COPY, carrier, [value], last.line))
        return carrier

    def _divergent(self, width: int) -> Temp:
        value = self.function.new_temp(width)
        value.divergent = True
        return value

    def insert(self) -> None:
        before = self.before
        for block in self.function.blocks if before else []:
            block.insts = [new for inst in block.insts for new in [*before.get(inst, []), inst]]
