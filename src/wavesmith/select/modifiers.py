"""Let an instruction negate, take absolute values and pick halves of its own sources."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import VECTOR, Inst, Temp
from wavesmith.ir.evaluate import ones
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.forms import commuted, sibling
from wavesmith.isa.layout import machine
from wavesmith.select.selector import Selector

_HIGH_WORD: Final = 5  # an SDWA selector; 0 to 3 are bytes and 4 is the low word
_SELECTS: Final = ("src0_sel", "src1_sel")
_PAD_WITH_ZEROS: Final = 0
_OWN_MODIFIERS: Final = ("v_cvt_scale", "v_cvt_sr_")  # their op_sel means something else


def _inside(source: Source, op: Op) -> Source | None:
    return source.inst.srcs[0] if isinstance(source, Temp) and source.inst.op is op else None


def _replace(inst: Inst, index: int, inner: Source, modifier: str, value: int) -> None:
    outer = inst.srcs[index]
    assert isinstance(outer, Temp)
    outer.uses -= 1
    if isinstance(inner, Temp):
        inner.uses += 1
    inst.srcs[index] = inner
    inst.mods = {**inst.mods, modifier: inst.mods.get(modifier, 0) | value}


def fold_modifiers(b: Selector, inst: Inst) -> None:
    op = inst.op
    if op.base.startswith(_OWN_MODIFIERS):
        return
    if op.base.startswith("v_pk_") and op.defs[0].type == "v2b16":
        _choose_halves(b, inst)
        return
    for index, slot in enumerate(op.srcs):
        if slot.type.startswith("v2") or inst.mods.get("op_sel_hi", 0) >> index & 1:
            continue  # it reads halves, whose signs are not the whole value's
        if slot.float_mods and isinstance(inst.srcs[index], Temp):
            width = 16 if slot.type == "f16" else 32 * slot.size
            inner = _inside(inst.srcs[index], g.FNEG)
            if inner is not None and inner.width == width:
                _replace(inst, index, inner, "neg", 1 << index)
            inner = _inside(inst.srcs[index], g.FABS)
            if inner is not None and inner.width == width and "abs" in op.modifiers:
                _replace(inst, index, inner, "abs", 1 << index)
            inner = _inside(inst.srcs[index], g.HI16)
            if inner is not None and width == 16:
                _take_high_half(b, inst, index, inner)
        elif slot.type == "b32":
            if index < 2 and b.target.has("sdwa") and _SELECTS[index] not in inst.mods:
                _take_field(b, inst, index)
        elif op.base.startswith("v_cvt_pk_f32_"):  # of two bytes, which have no sign to fold
            inner = _inside(inst.srcs[index], g.HI16)
            if inner is not None:
                _take_high_half(b, inst, index, inner)
    if inst.op.form == "e64" and len(inst.srcs) == 2 and not inst.mods:
        _take_lane_move(b, inst)


def _choose_halves(b: Selector, inst: Inst) -> None:
    """A pair of integers that come from one dword, in any order, need not be put together."""
    if "op_sel" in inst.mods or "op_sel_hi" in inst.mods:
        return
    lows, highs = 0, ones(len(inst.srcs))
    for index, src in enumerate(inst.srcs):
        if isinstance(src, Imm) and src.bits >> 16 == src.bits & 0xFFFF:
            inst.srcs[index] = b.const(src.bits, 16)
            highs ^= 1 << index
        elif isinstance(src, Temp) and src.inst.op is g.PACK16:
            low, low_place = _place(b, src.inst.srcs[0], True)
            high, high_place = _place(b, src.inst.srcs[1], True)
            if low is high:
                _replace(inst, index, low, "op_sel", 0)
                lows |= low_place << index
                highs ^= (1 - high_place) << index
    inst.mods = {**inst.mods, "op_sel": lows, "op_sel_hi": highs}


def _take_lane_move(b: Selector, inst: Inst) -> None:
    """Read from another lane in place of a DPP move that writes every lane."""
    for index in range(2):
        moved, other = inst.srcs[index], inst.srcs[1 - index]
        if not isinstance(moved, Temp) or moved.inst.op.name != "v_mov_b32_dpp":
            continue
        move = moved.inst
        masks = move.mods["row_mask"] & move.mods["bank_mask"]
        if (
            moved.uses > 1
            or moved.block is not b.block
            or not move.mods["bound_ctrl"]
            or masks != 15
        ):
            continue
        twin = commuted(inst.op, b.target) if index else inst.op
        op = None if twin is None else sibling(twin, "dpp", b.target)
        if op is not None and len(op.defs) == 1 and op.defs[0].type in ("b32", "f32"):
            inst.op = op
            inst.srcs = [moved, other, b.undef()]
            _replace(inst, 0, move.srcs[0], "bound_ctrl", 1)
            inst.mods = move.mods
            inst.flags |= move.flags
            return


def _take_field(b: Selector, inst: Inst, index: int) -> None:
    """Read a byte or a word of a dword in place of the instruction that would extract it."""
    outer = inst.srcs[index]
    if not isinstance(outer, Temp) or outer.uses > 1 or outer.bank != VECTOR:
        return
    op = outer.inst.op
    if op is not g.AND and op is not g.LSHR and op is not g.ASHR:
        return
    dword, number = outer.inst.srcs
    if not isinstance(number, Imm) or outer.block is not b.block or _has_literal(inst):
        return
    start, bits = (0, number.bits.bit_length()) if op is g.AND else (number.bits, 32 - number.bits)
    if op is g.AND and number.bits != ones(bits):
        return
    inner = _inside(dword, g.LSHR if op is g.AND else g.SHL)
    if inner is not None and isinstance(dword, Temp):
        count = dword.inst.srcs[1]
        if isinstance(count, Imm) and count.bits % 8 == 0:
            dword, start = inner, count.bits if op is g.AND else start - count.bits
    if bits in (8, 16) and start % bits == 0 and 0 <= start <= 32 - bits and to_sdwa(b, inst):
        _replace(
            inst, index, dword, f"src{index}_sel", start // 8 if bits == 8 else 4 + start // 16
        )
        if op is g.ASHR:
            inst.mods["sext"] = inst.mods.get("sext", 0) | 1 << index


def _has_literal(inst: Inst) -> bool:
    return any(isinstance(src, Imm) and not -16 <= src.signed() <= 64 for src in inst.srcs)


def _take_high_half(b: Selector, inst: Inst, index: int, dword: Source) -> None:
    if "op_sel" in inst.op.modifiers and _can_spell_halves(b, inst.op):
        _replace(inst, index, dword, "op_sel", 1 << index)
    elif to_sdwa(b, inst):
        _replace(inst, index, dword, f"src{index}_sel", _HIGH_WORD)


def _can_spell_halves(b: Selector, op: Op) -> bool:
    """Where llvm-mc takes no v1.h, our assembly can only use the op_sel that is written out."""
    return b.has("true16_syntax") or "op_sel" in machine(op).facts


def to_sdwa(b: Selector, inst: Inst) -> bool:
    """Switch to the form that reads parts of dwords, if there is one."""
    if inst.op.form == "sdwa":
        return True
    op = sibling(inst.op, "sdwa", b.target)
    if op is None or len(op.defs) != 1 or any(slot.fixed >= 0 for slot in op.srcs):
        return False
    if not all(name in op.modifiers for name in inst.mods):
        return False
    if len(op.srcs) > len(inst.srcs):
        inst.srcs = [*inst.srcs, b.undef()]
        inst.mods = {**inst.mods, "dst_unused": _PAD_WITH_ZEROS}
    inst.op = op
    return True


def select_packed(b: Selector, name: str, srcs: list[Source]) -> Source:
    """Each half of the result takes either half of each source, negated or not."""
    mods = {"neg": 0, "neg_hi": 0, "op_sel": 0, "op_sel_hi": 0}
    is_half = srcs[0].width == 32
    operands: list[Source] = []
    for index, src in enumerate(srcs):
        halves = [b.unary(op, src) for op in ((g.LO16, g.HI16) if is_half else (g.LO, g.HI))]
        places: list[tuple[Source, int]] = []
        for side, negation in enumerate(("neg", "neg_hi")):
            inner = _inside(halves[side], g.FNEG)
            if inner is not None:
                mods[negation] |= 1 << index
                halves[side] = inner
            places.append(_place(b, halves[side], is_half))
        if places[0][0] is places[1][0]:
            operands.append(places[0][0])
            mods["op_sel"] |= places[0][1] << index
            mods["op_sel_hi"] |= places[1][1] << index
        else:
            operands.append(b.binary(g.PACK16 if is_half else g.PACK, halves[0], halves[1]))
            mods["op_sel_hi"] |= 1 << index
    return b.machine(f"v_pk_{name}_f{16 if is_half else 32}", operands, mods)


def _place(b: Selector, half: Source, is_half: bool) -> tuple[Source, int]:
    """The operand that holds it, and where. A lone float may be either half of a register pair;
    `finish.instructions` settles that."""
    if isinstance(half, Imm):
        return b.const(half.bits), 0
    for place, op in enumerate((g.LO16, g.HI16) if is_half else (g.LO, g.HI)):
        whole = _inside(half, op)
        if whole is not None:
            return whole, place
    return half, 0
