"""Expand the last pseudo-instructions, and give each instruction its shortest encoding.

Requires: physical registers.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.finish.scratch import set_up_scratch, sets_up_scratch
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_TEMPS, Function, Inst
from wavesmith.ir.kernel import AssemblyOp, KernelFunction, PinnedOp
from wavesmith.ir.op import PACKED, VALU
from wavesmith.ir.operands import V0, Def, Imm, Source, Symbol, Use
from wavesmith.isa.constants import is_inline
from wavesmith.isa.forms import shrink
from wavesmith.isa.table import Table, opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.validate import validate
from wavesmith.select.indexing import INDEXED_READ, INDEXED_WRITE
from wavesmith.select.inputs import LAUNCH

_LARGEST_INLINE: Final = 64
_WIDE_MOVES: Final = {"s_mov_b32": "s_mov_b64", "v_mov_b32_e32": "v_mov_b64_e32"}


def finish_instructions(function: Function, target: Target) -> None:
    table = opcodes(target)
    if isinstance(function, KernelFunction) and sets_up_scratch(function, target):
        set_up_scratch(function, target)
    for block in function.blocks:
        insts: list[Inst] = []
        for inst in block.insts:
            inst.results = NO_TEMPS
            op = inst.op
            if inst.mods and inst.flags & g.CROSS_LANE:  # its modifiers are the input's own
                for fault in validate(inst, target):
                    raise Unsupported(fault, inst.line)
            if op.index >= 0 and op.flags & VALU and op.name not in _WIDE_MOVES:
                insts.append(_shortest(inst, target))
            elif op.name in _WIDE_MOVES:
                _add_move(insts, inst, table)
            elif isinstance(op, PinnedOp):
                insts.append(Inst(op.real, inst.defs, inst.srcs[:-1], inst.mods, inst.line))
            elif isinstance(op, AssemblyOp):
                from wavesmith.finish.inline_assembly import expand_inline_assembly

                insts += expand_inline_assembly(inst, op, target)
            elif op.name == INDEXED_READ or op.name == INDEXED_WRITE:
                from wavesmith.finish.indexing import expand_indexing

                insts += expand_indexing(inst, target)
            elif op is g.ADDRESS:
                insts += _address(inst, target)
            elif op.name != LAUNCH:
                insts.append(inst)
        block.insts = insts


def _shortest(inst: Inst, target: Target) -> Inst:
    op = inst.op
    if op.flags & PACKED:
        _settle_lone_floats(inst)
    elif op.name == "v_fma_f32_e64" and not inst.mods:
        addend = inst.srcs[2]
        if isinstance(addend, Use) and addend.reg == inst.defs[0].reg:
            inst.op = opcodes(target)["v_fmac_f32_e64"]
    elif "op_sel" in inst.mods and not target.has("true16_syntax"):
        return inst  # the short form would be written v1.h, which llvm-mc does not take there
    return shrink(inst, target) or inst


def _settle_lone_floats(inst: Inst) -> None:
    """A source that both halves of the result take is read as half of the pair that it is in."""
    for index, src in enumerate(inst.srcs):
        if isinstance(src, Use) and src.size < inst.op.srcs[index].size:
            inst.srcs[index] = Use(src.reg & ~1, 2)
            side = (src.reg & 1) << index
            mods = inst.mods
            inst.mods = {
                **mods,
                "op_sel": mods["op_sel"] | side,
                "op_sel_hi": mods["op_sel_hi"] | side,
            }


def _add_move(insts: list[Inst], move: Inst, table: Table) -> None:
    """Drops a copy of a register to itself, and joins two that fill an aligned pair."""
    reg, source = move.defs[0].reg, move.srcs[0]
    if isinstance(source, Use) and source.reg == reg:
        return
    last = insts[-1] if insts else move
    if last.op is move.op and reg % 2 and last.defs[0].reg == reg - 1:
        joined = _pair_move(last.srcs[0], move, table)
        if joined is not None:
            insts[-1] = joined
            return
    insts.append(move)


def _pair_move(low: Source, move: Inst, table: Table) -> Inst | None:
    """One instruction that does the move, and also puts `low` in the register before."""
    reg, high = move.defs[0].reg - 1, move.srcs[0]
    wide = table.get(_WIDE_MOVES[move.op.name])
    packed = table.get("v_pk_mov_b32") if reg >= V0 else None
    if isinstance(low, Use) and isinstance(high, Use):
        is_pair = low.reg % 2 == 0 and high.reg == low.reg + 1
        if is_pair and wide is not None:
            return Inst(wide, [Def(reg, 2)], [Use(low.reg, 2)], line=move.line)
        if packed is not None and (is_pair or min(low.reg, high.reg) >= V0 and high.reg != reg):
            pairs: list[Source] = [Use(low.reg & ~1, 2), Use(high.reg & ~1, 2)]
            halves = {"op_sel": low.reg & 1 | (high.reg & 1) << 1}
            return Inst(packed, [Def(reg, 2)], pairs, halves, move.line)
    elif isinstance(low, Imm) and isinstance(high, Imm):
        bits = high.bits << 32 | low.bits
        if wide is not None and is_inline(bits, wide.srcs[0]):
            return Inst(wide, [Def(reg, 2)], [Imm(bits, 64)], line=move.line)
        if packed is not None and max(low.bits, high.bits) <= _LARGEST_INLINE:
            numbers: list[Source] = [Imm(low.bits, 64), Imm(high.bits, 64)]
            return Inst(packed, [Def(reg, 2)], numbers, line=move.line)
    return None


def _address(inst: Inst, target: Target) -> list[Inst]:
    """Each addend is the distance from what s_getpc gives to the literal."""
    table = opcodes(target)
    symbol = inst.srcs[0]
    assert isinstance(symbol, Symbol)
    reg = inst.defs[0].reg
    insts = [Inst(table["s_getpc_b64"], inst.defs, [], line=inst.line)]
    if target.has("getpc_zero_extends"):
        insts.append(Inst(table["s_sext_i32_i16"], [Def(reg + 1)], [Use(reg + 1)], line=inst.line))
    addend = 4 * len(insts)
    low, high = Symbol(symbol.name, "rel32@lo", addend), Symbol(symbol.name, "rel32@hi", addend + 8)
    return [
        *insts,
        Inst(table["s_add_u32"], [Def(reg)], [Use(reg), low], line=inst.line),
        Inst(table["s_addc_u32"], [Def(reg + 1)], [Use(reg + 1), high], line=inst.line),
    ]
