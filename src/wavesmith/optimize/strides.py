"""Compute an index from one shortly before it, if the two are a constant or a stride apart.

`(i + 1) * n + x` is `i * n + x`, plus `n`: one addition in place of three operations. That holds
for dwords even where they wrap, so unlike `neighbours` this needs no promises, and gives none.

In a loop that carries a tile, each row has an index that is made from a register of its own. There
all are computed from the first row's, and their distances from it wait in scalar registers.

Requires: `flow.normalize`, and `remove_dead_code` for `Temp.block`. It leaves dead code.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.core import Block, Function, Inst, Loop, Temp
from wavesmith.ir.evaluate import DWORD
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.optimize.counters import guess_divergence, is_crowded
from wavesmith.optimize.sums import Sum, element_index, has_free_address

_MAX_APART: Final = 8  # indices; the earlier one keeps its register until the later is made
_FEWEST_ROWS: Final = 3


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

    def terms_beyond(self, earlier: _Index) -> list[tuple[tuple[Source, Source | None], int]]:
        apart = dict(self.factors)
        for term, factor in earlier.factors.items():
            apart[term] = apart.get(term, 0) - factor
        return [(term, factor) for term, factor in apart.items() if factor]

    def step_from(self, earlier: _Index) -> tuple[Source, int] | None:
        """A value and a sign: this index is the earlier one plus their product."""
        terms = self.terms_beyond(earlier)
        constant = (self.constant - earlier.constant) & DWORD
        if not terms:
            return Imm(constant), 1
        (x, y), factor = terms[0]
        is_one_value = len(terms) == 1 and y is None and abs(factor) == 1
        return (x, factor) if is_one_value and not constant else None


def chain_indices(function: Function, target: Target) -> None:
    b = Builder(function, target)
    per_lane: set[Source] = set()
    for block in function.blocks:
        values, loop = _indices(block), block.loop
        if loop is None or not is_crowded(block):
            _chain_block(b, values)
        elif len(values) >= _FEWEST_ROWS:
            per_lane = per_lane or guess_divergence(function)
            for rows in _find_rows(values, loop, per_lane):
                _derive_rows(b, rows, loop.header.preds[0])


def _chain_block(b: Builder, values: list[Temp]) -> None:
    recent: list[_Index] = []
    for value in values:
        index = _Index(value)
        if _takes_several_steps(value):
            _chain(b, index, recent)
        recent = [index, *recent[: _MAX_APART - 1]]


def _indices(block: Block) -> list[Temp]:
    """In the order in which the block makes them."""
    used = {element_index(inst.srcs[0]) for inst in block.insts if has_free_address(inst)}
    if is_crowded(block):
        used.update([inst.srcs[0] for inst in block.insts if _is_buffer_access(inst)])
    used.discard(None)
    if len(used) < 2:
        return []
    return [inst.results[0] for inst in block.insts if inst.results and inst.results[0] in used]


def _is_buffer_access(inst: Inst) -> bool:
    access = inst.access
    return access is not None and access.space == g.BUFFER_SPACE and inst.op in (g.LOAD, g.STORE)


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


def _find_rows(values: list[Temp], loop: Loop, per_lane: set[Source]) -> list[list[_Index]]:
    """Groups of indices whose distances are the same for all lanes and on all trips."""
    groups: dict[tuple[tuple[int, int, int], ...], list[_Index]] = {}
    for value in values:
        inst = value.inst
        is_sum = inst.op is g.ADD and not isinstance(inst.srcs[1], Imm)
        if value in per_lane and (is_sum or inst.op is g.SHL):
            index = _Index(value)
            moving = [
                (x.id, 0 if y is None else y.id, factor)
                for (x, y), factor in index.factors.items()
                if factor and (_moves(x, loop, per_lane) or _moves(y, loop, per_lane))
            ]
            groups.setdefault(tuple(sorted(moving)), []).append(index)
    return [rows for rows in groups.values() if len(rows) >= _FEWEST_ROWS]


def _moves(value: Source | None, loop: Loop, per_lane: set[Source]) -> bool:
    return isinstance(value, Temp) and (value in per_lane or loop.holds(value.block))


def _derive_rows(b: Builder, rows: list[_Index], preheader: Block) -> None:
    """By subtraction: an added constant would go into a buffer access's offset field, and the
    hardware takes a first row that is negative to put all the others out of range too."""
    jump = preheader.insts.pop()
    b.enter(preheader)
    for row in rows[1:]:
        inst = row.value.inst
        b.line = inst.line
        distance: Source = b.const(0)
        for (x, y), factor in rows[0].terms_beyond(row):
            term = b.adopt(x) if y is None else b.binary(g.MUL, b.adopt(x), b.adopt(y))
            distance = b.binary(g.ADD, distance, b.with_number(g.MUL, term, factor))
        distance = b.with_number(g.ADD, distance, rows[0].constant - row.constant)
        inst.op, inst.srcs, inst.flags = g.SUB, [rows[0].value, distance], 0
    b.close(preheader)
    preheader.insts.append(jump)
