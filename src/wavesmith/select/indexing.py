"""Turn each GET and SET into indexed register moves, or else into selects.

Hardware can add a scalar to the number of a VGPR. That takes a uniform index, and the whole array
in consecutive VGPRs, so it is chosen only where it saves more than the copies that may cost.

Requires: banks.
Ensures:  INDEXED_READ and INDEXED_WRITE, for `finish.indexing`, have their index in dwords, and
          within the array.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.indexing import count_choices, get_by_selects, is_indexed, set_by_selects
from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import VECTOR, Inst, Temp
from wavesmith.ir.evaluate import maximum
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import EARLY_CLOBBER, INLINE, SGPR, VGPR, Op, Slot
from wavesmith.ir.operands import Source, Undef
from wavesmith.isa.budget import Budget
from wavesmith.isa.target import Target
from wavesmith.uniformity.banks import BankedBuilder

INDEXED_READ: Final = "indexed_read"  # element = index, array
INDEXED_WRITE: Final = "indexed_write"  # array = index, array, element

_LARGEST: Final = 64  # dwords
_SET_UP: Final = 5  # instructions, around the moves


def select_indexing(kernel: KernelFunction, target: Target) -> None:
    b = BankedBuilder(kernel, target)
    largest = min(_LARGEST, Budget(kernel, target).vgprs // 3)
    for block in kernel.blocks:
        old = block.insts
        block.insts = []
        b.enter(block)
        for inst in old:
            if is_indexed(inst):
                b.line = inst.line
                for result, value in zip(inst.results, _select(b, inst, largest), strict=True):
                    result.forward = value
            else:
                block.insts.append(inst)
        b.close(block)


def _select(b: BankedBuilder, inst: Inst, largest: int) -> list[Source]:
    index, *array = [b.adopt(resolve(src)) for src in inst.srcs]
    value: list[Source] = []
    if inst.op is g.SET:
        array, value = array[: len(inst.results)], array[len(inst.results) :]
    size = len(value) or len(inst.results)
    # Each element takes a select. A write also tests for each; a read, each bit of the index.
    choices = count_choices(index, len(array) // size)
    by_selects = choices * size + (2 * choices if value else (choices - 1).bit_length())
    by_moves = _SET_UP + size + len([dword for dword in array if _needs_copy(dword)])
    is_uniform = isinstance(index, Temp) and not index.divergent
    if is_uniform and inst.results[0].bank == VECTOR and len(array) <= largest:
        if by_moves < by_selects:
            return _move(b, _in_dwords(b, index, len(array) // size, size), array, value, size)
    return (
        set_by_selects(b, array, index, value) if value else get_by_selects(b, array, index, size)
    )


def _needs_copy(dword: Source) -> bool:
    return dword.bank != VECTOR if isinstance(dword, Temp) else not isinstance(dword, Undef)


def _in_dwords(b: BankedBuilder, index: Source, count: int, size: int) -> Source:
    """Code may run with an index out of range if it drops the result. No other value may suffer."""
    if maximum(index) >= count:
        index = b.with_number(g.UMIN, index, count - 1)
    return b.with_number(g.MUL, index, size)


def _move(
    b: BankedBuilder, index: Source, array: list[Source], value: list[Source], size: int
) -> list[Source]:
    op = Op(INDEXED_WRITE if value else INDEXED_READ, EARLY_CLOBBER if size > 1 else 0)
    op.srcs = [Slot("index", 1, SGPR | INLINE, "b32"), Slot("array", len(array), VGPR, "")]
    if value:
        op.srcs[1].tied = 0
        op.srcs += [Slot("element", 1, VGPR | SGPR | INLINE, "b32") for _ in value]
    op.defs = [Slot("result", len(array) if value else size, VGPR, "")]
    return b.split(b.emit_machine(op, [index, b.join(array), *value]).results[0])
