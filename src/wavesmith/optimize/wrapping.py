"""Merge the loads of `p[x]`, `p[x + 1]`, ... where nothing says that those sums cannot wrap.

If the index wraps, the elements lie 2**32 apart. `inbounds` does not rule that out: `p` may point
into the middle of a large buffer. So a test at run time chooses: lanes whose row wraps load it
element by element, and all others load whole dwords from its start.

Requires: `flow.normalize`, and no forwarded values.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.flow.diamonds import Diamond, lay_out
from wavesmith.flow.speculate import is_pure
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.alias import is_load, is_ordered, memory_of
from wavesmith.ir.core import Access, Block, Function, Inst, Temp, define
from wavesmith.ir.evaluate import DWORD
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target
from wavesmith.lower.bits import extract, zero_extend
from wavesmith.optimize.sums import SIGN, extend, extended_dword, has_free_address

_FEWEST_LOADS: Final = 8  # that repay the test
_MAX_BYTES: Final = 128  # of a row, all of which is in registers at once


class _Row:
    """Loads of `pointer[index + n]`, for several constants n."""

    def __init__(self, first: Inst, pointer: Source, index: Source, extension: int) -> None:
        assert first.access is not None
        self.first = first
        self.access = first.access
        self.pointer = pointer
        self.index = index
        self.extension = extension
        self.loads: dict[int, Inst] = {}  # by n

    def is_worth_a_test(self) -> bool:
        count = len(self.loads)
        is_whole = count * self.access.size_bytes % 4 == 0
        return count >= _FEWEST_LOADS and is_whole and max(self.loads) - min(self.loads) < count

    def address(self, b: Builder, n: int) -> Source:
        index = extend(b, b.with_number(g.ADD, self.index, n), self.extension)
        return b.binary(g.ADD, self.pointer, b.with_number(g.MUL, index, self.access.size_bytes))


def merge_wrapping_rows(function: Function, target: Target) -> bool:
    """Says whether there were any."""
    b = Builder(function, target)
    diamonds: dict[Block, Diamond] = {}
    for block in function.blocks:
        rows = [row for row in _find_rows(block) if row.is_worth_a_test()]
        if rows:
            _replace(b, block, rows, diamonds)
    if diamonds:
        lay_out(function, diamonds)
    return bool(diamonds)


def _find_rows(block: Block) -> list[_Row]:
    """Nothing between a row's loads may change device memory, or order accesses."""
    rows: list[_Row] = []
    open_rows: dict[tuple[Source, Source, int, int], _Row] = {}
    for inst in block.insts:
        access = inst.access
        if access is None:
            if open_rows and not is_pure(inst):
                open_rows.clear()
        elif is_load(inst):
            if has_free_address(inst) and access.size_bytes in (1, 2, 4, 8):
                _add_load(inst, access.size_bytes, rows, open_rows)
        elif inst.op is not g.STORE or is_ordered(access) or memory_of(access) & 1:
            open_rows.clear()
    return rows


def _add_load(
    load: Inst, size: int, rows: list[_Row], open_rows: dict[tuple[Source, Source, int, int], _Row]
) -> None:
    address = load.srcs[0]
    if not isinstance(address, Temp) or address.inst.op is not g.ADD or address.width != 64:
        return
    pointer, scaled = address.inst.srcs
    dword, extension = extended_dword(_unscaled(scaled, size))
    if not extension:
        return
    index, n = split_constant(dword, 0)
    key = pointer, index, extension, size
    row = open_rows.get(key)
    if row is None or len(row.loads) * size == _MAX_BYTES:
        row = open_rows[key] = _Row(load, pointer, index, extension)
        rows.append(row)
    row.loads.setdefault(n, load)


def _unscaled(offset: Source, size: int) -> Source:
    """What it is `size` times, if that is plain to see; or else a constant."""
    if size == 1:
        return offset
    if isinstance(offset, Temp) and offset.inst.op is g.SHL:
        value, amount = offset.inst.srcs
        if isinstance(amount, Imm) and amount.bits == size.bit_length() - 1:
            return value
    return Imm(0, 64)


def _replace(b: Builder, block: Block, rows: list[_Row], diamonds: dict[Block, Diamond]) -> None:
    starts = {row.first: row for row in rows}
    old = block.insts
    block.insts = []
    for inst in old:
        if inst in starts:
            b.line = inst.line
            diamond = diamonds[block] = _load_row(b, block, starts[inst])
            block = diamond.join
        block.insts.append(inst)  # the old loads are dead by now


def _load_row(b: Builder, top: Block, row: _Row) -> Diamond:
    numbers = sorted(row.loads)
    b.enter(top)
    last_safe = (SIGN - 1 if row.extension == g.NSW else DWORD) - (len(numbers) - 1)
    start = b.with_number(g.ADD, row.index, numbers[0])
    wraps = b.binary(g.SLT if row.extension == g.NSW else g.ULT, b.const(last_safe), start)
    b.close(top)
    diamond = Diamond(top, wraps, b.line)
    ways: list[list[Source]] = []
    for arm in (diamond.taken, diamond.other):
        jump = arm.insts.pop()
        b.enter(arm)
        ways.append(_load_apart(b, row) if arm is diamond.taken else _load_together(b, row))
        b.close(arm)
        arm.insts.append(jump)
    dwords: list[Source] = []
    for apart, together in zip(ways[0], ways[1], strict=True):
        dword = b.function.new_temp(32)
        diamond.join.phis.append(define(g.PHI, dword, [apart, together], b.line))
        dwords.append(dword)
    b.enter(diamond.join)
    _hand_out(b, row, dwords)
    b.close(diamond.join)
    return diamond


def _load(b: Builder, row: _Row, address: Source, size_bytes: int) -> list[Temp]:
    load = b.emit(g.LOAD, [address], (size_bytes + 3) // 4)
    load.results[0].zeros = DWORD << 8 * min(size_bytes, 4) & DWORD
    access = load.access = Access(row.access.space)
    access.size_bytes = size_bytes
    # Only what holds for all of them is kept.
    theirs = [inst.access for inst in row.loads.values() if inst.access is not None]
    access.object = row.access.object if len({each.object for each in theirs}) == 1 else ""
    access.align_bytes = min([each.align_bytes for each in theirs])
    access.invariant = all(each.invariant for each in theirs)
    access.unwritten = all(each.unwritten for each in theirs)
    access.nontemporal = all(each.nontemporal for each in theirs)
    return load.results


def _load_together(b: Builder, row: _Row) -> list[Source]:
    size_bytes = len(row.loads) * row.access.size_bytes
    return list(_load(b, row, row.address(b, min(row.loads)), size_bytes))


def _load_apart(b: Builder, row: _Row) -> list[Source]:
    size = row.access.size_bytes
    dwords: list[Source] = []
    for place, n in enumerate(sorted(row.loads)):
        loaded = _load(b, row, row.address(b, n), size)
        shift = 8 * (place * size % 4)
        if shift:
            dwords[-1] = b.binary(g.OR, dwords[-1], b.with_number(g.SHL, loaded[0], shift))
        else:
            dwords += loaded
    return dwords


def _hand_out(b: Builder, row: _Row, dwords: list[Source]) -> None:
    bits = 8 * row.access.size_bytes
    for place, n in enumerate(sorted(row.loads)):
        for index, result in enumerate(row.loads[n].results):
            part = extract(b, dwords, place * bits + 32 * index, min(bits, 32))
            result.forward = zero_extend(b, part, min(bits, 32))
