"""Replace each generic instruction that does work with machine instructions.

Code is walked backwards, so a root sees its sources before they are selected and can fold them
in. What it no longer needs has no uses left by the time it is reached, and is dropped. What a
rule builds is selected in its turn.

Requires: banks and use counts.
Ensures:  the generic instructions left only name parts of values, or end blocks.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cleanup import is_live
from wavesmith.ir.core import VECTOR, Block, Function, Inst, Temp
from wavesmith.ir.op import MACHINE, SALU, VALU
from wavesmith.ir.operands import Source
from wavesmith.isa.target import Target
from wavesmith.memory.instructions import set_m0
from wavesmith.select import matchers
from wavesmith.select.mixed import ROUNDING, select_mixed
from wavesmith.select.modifiers import fold_modifiers
from wavesmith.select.selector import Selector
from wavesmith.select.sequences import select_branch, select_sequence


def select_instructions(function: Function, target: Target) -> None:
    b = Selector(function, target)
    for block in reversed(function.blocks):
        _select_block(b, block)


def _select_block(b: Selector, block: Block) -> None:
    b.enter(block)
    pending = block.insts  # the builder pushes onto this
    selected: list[Inst] = []
    while pending:
        inst = pending.pop()
        if inst.results and not is_live(inst) and not (selected and selected[-1].flags & g.GLUED):
            _release(inst)
            continue
        b.line = inst.line
        if _replace(b, inst):
            _release(inst)
        else:
            selected.append(inst)
    selected.reverse()
    block.insts = selected


def _release(inst: Inst) -> None:
    for src in inst.srcs:
        if isinstance(src, Temp):
            src.uses -= 1


def _replace(b: Selector, inst: Inst) -> bool:
    op = inst.op
    if op.flags & MACHINE or op.index < 0:
        if op.flags & VALU:
            if op.base in ROUNDING and not inst.mods and _forward(inst, select_mixed(b, inst)):
                return True
            fold_modifiers(b, inst)
        elif op.flags & SALU and len(inst.srcs) > len(op.srcs):  # a message, and its M0
            set_m0(b, inst.srcs[-1])
            b.emit_machine(op, inst.srcs[:-1], flags=g.GLUED)
            return True
        return False
    if op is g.IF:
        return select_branch(b, inst)
    if len(inst.results) != 1:
        return False
    result = inst.results[0]
    b.vector = result.bank == VECTOR
    custom = b.function.matchers.get("select")
    if custom is None:
        value: Source | None = matchers.rewrite(op, b, result.width, inst.srcs, inst.flags)
    else:
        value = custom(op, b, result.width, inst.srcs, inst.flags)
    if value is None:
        value = select_sequence(b, inst)
    return _forward(inst, value)


def _forward(inst: Inst, value: Source | None) -> bool:
    if value is None:
        return False
    result = inst.results[0]
    result.forward = value
    if isinstance(value, Temp):
        value.uses += result.uses
    return True
