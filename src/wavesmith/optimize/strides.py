"""Compute an index from one shortly before it, if the two are a constant or a stride apart.

`(i + 1) * n + x` is `i * n + x`, plus `n`: one addition in place of three operations. That holds
for dwords even where they wrap, so unlike `neighbours` this needs no promises, and gives none.

Requires: `flow.normalize`, and `remove_dead_code` for `Temp.block`. It leaves dead code.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.core import Block, Function, Temp
from wavesmith.ir.evaluate import DWORD
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.optimize.counters import is_crowded
from wavesmith.optimize.sums import Sum, element_index, has_free_address

_MAX_APART: Final = 8  # indices; the earlier one keeps its register until the later is made


class _Index:
    """As `Sum`, but a product of two values has its constant multiplied out."""

    def __init__(self, value: Temp) -> None:
        self.value = value
        whole = Sum(value)
        self.constant = whole.constant
        self.factors: dict[tuple[Source, Source | None], int] = {}
        for (term, _), factor in whole.factors.items():
            if term.inst.op is g.MUL:
                x, y = term.inst.srcs
                if split_constant(y, 0)[1]:
                    x, y = y, x
                x, steps = split_constant(x, 0)
                self._add(y, None, factor * steps)
                self._add(x if x.id < y.id else y, y if x.id < y.id else x, factor)
            else:
                self._add(term, None, factor)

    def _add(self, x: Source, y: Source | None, factor: int) -> None:
        self.factors[x, y] = self.factors.get((x, y), 0) + factor

    def step_from(self, earlier: _Index) -> tuple[Source, int] | None:
        """A value and a sign: this index is the earlier one plus their product."""
        apart = dict(self.factors)
        for term, factor in earlier.factors.items():
            apart[term] = apart.get(term, 0) - factor
        terms = [(term, factor) for term, factor in apart.items() if factor]
        constant = (self.constant - earlier.constant) & DWORD
        if not terms:
            return Imm(constant), 1
        (x, y), factor = terms[0]
        is_one_value = len(terms) == 1 and y is None and abs(factor) == 1
        return (x, factor) if is_one_value and not constant else None


def chain_indices(function: Function, target: Target) -> None:
    b = Builder(function, target)
    for block in function.blocks:
        recent: list[_Index] = []
        for value in [] if is_crowded(block) else _indices(block):
            index = _Index(value)
            if _takes_several_steps(value):
                _chain(b, index, recent)
            recent = [index, *recent[: _MAX_APART - 1]]


def _indices(block: Block) -> list[Temp]:
    """In the order in which the block makes them."""
    used = {element_index(inst.srcs[0]) for inst in block.insts if has_free_address(inst)}
    used.discard(None)
    if len(used) < 2:
        return []
    return [inst.results[0] for inst in block.insts if inst.results and inst.results[0] in used]


def _takes_several_steps(value: Temp) -> bool:
    inst = value.inst
    if inst.op not in (g.ADD, g.SUB, g.MUL) or isinstance(inst.srcs[1], Imm):
        return False
    steps = [s for s in inst.srcs if isinstance(s, Temp) and s.block is value.block]
    return any(step.inst.op in (g.ADD, g.SUB, g.MUL, g.OR) for step in steps)


def _chain(b: Builder, index: _Index, recent: list[_Index]) -> None:
    for earlier in recent:
        step = index.step_from(earlier)
        if step is not None:
            inst = index.value.inst
            inst.op = g.ADD if step[1] > 0 else g.SUB
            inst.srcs = [earlier.value, b.adopt(step[0])]
            inst.flags = 0
            return
