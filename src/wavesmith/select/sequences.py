"""Selection that one rule cannot say: through SCC, M0 or a carry, or by wave size."""

from __future__ import annotations

from typing import Final

from wavesmith.combine.runtime import is_scalar
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, SCALAR, Inst, Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import EXEC, Imm, Source, Use
from wavesmith.select.modifiers import select_packed
from wavesmith.select.selector import Selector

_SCALAR_COMPARES: Final = {
    g.EQ: "eq_u",
    g.NE: "lg_u",
    g.ULT: "lt_u",
    g.ULE: "le_u",
    g.SLT: "lt_i",
    g.SLE: "le_i",
}
# By the outcomes that give true.
_FLOAT_COMPARES: Final = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru".split()
_FOREGONE: Final = ("f", "tru")  # RDNA4 has no opcodes for these
_LOGIC: Final = (g.AND, g.OR, g.XOR)
_PACKED: Final = {g.PK_FADD: "add", g.PK_FMUL: "mul", g.PK_FMA: "fma"}


def select_sequence(b: Selector, inst: Inst) -> Source | None:
    """The value that replaces the instruction's; None if it needs no machine instruction."""
    op = inst.op
    srcs = inst.srcs
    if op is g.ADD or op is g.SUB:
        return _with_carry(b, op, srcs[0], srcs[1])
    if op in _LOGIC:
        return _on_masks(b, op, srcs[0], srcs[1])
    if op is g.FCMP and _float_test(inst) in _FOREGONE:
        return b.const(_FOREGONE.index(_float_test(inst)), 1)
    if op is g.FCMP and b.vector:
        return b.machine(f"v_cmp_{_float_test(inst)}_f{srcs[0].width}", srcs[:2])
    if op is g.SELECT:
        _set_scc(b, srcs[0])
        return b.emit_machine(b.op("s_cselect_b32"), srcs[1:], flags=g.GLUED).results[0]
    if _sets_scc(inst):
        _compare(b, inst)
        return b.mask_op("cselect", [b.const(1, 1), b.const(0, 1)], g.GLUED).results[0]
    if op in _PACKED:
        return select_packed(b, _PACKED[op], srcs)
    if op is g.BALLOT:
        return _active_part(b, srcs[0]) if not _is_fresh_compare(b, srcs[0]) else srcs[0]
    return None


def select_branch(b: Selector, inst: Inst) -> bool:
    """A uniform branch goes by SCC. A divergent one is left for `flow.linearize`."""
    condition = inst.srcs[0]
    if isinstance(condition, Temp) and condition.divergent:
        return False
    if is_scalar(condition):
        _set_scc(b, condition)
    else:
        _active_part(b, condition)
    branch = Inst(g.IF_SCC, NO_DEFS, [], line=inst.line)
    branch.flags = g.GLUED
    b.append(branch)
    return True


def _is_fresh_compare(b: Selector, mask: Source) -> bool:
    """A vector comparison gives 0 for inactive lanes."""
    if not isinstance(mask, Temp) or mask.bank == SCALAR or mask.block is not b.block:
        return False
    return mask.inst.op is g.FCMP or mask.inst.op in _SCALAR_COMPARES


def _active_part(b: Selector, mask: Source) -> Source:
    return b.mask_op("and", [mask, Use(EXEC, b.target.mask_size)]).results[0]


def _float_test(inst: Inst) -> str:
    outcomes = inst.srcs[2]
    assert isinstance(outcomes, Imm)
    return _FLOAT_COMPARES[outcomes.bits]


def _sets_scc(inst: Inst) -> bool:
    """Whether one instruction computes this condition, given that it is scalar."""
    return inst.op in _SCALAR_COMPARES or (inst.op is g.FCMP and _float_test(inst) not in _FOREGONE)


def _compare(b: Selector, inst: Inst) -> None:
    test = _float_test(inst) + "_f" if inst.op is g.FCMP else _SCALAR_COMPARES[inst.op]
    b.emit_machine(b.op(f"s_cmp_{test}{inst.srcs[0].width}"), inst.srcs[:2])


def _set_scc(b: Selector, condition: Source) -> None:
    """Comparing again is as cheap as testing the mask, and often spares making it."""
    if isinstance(condition, Temp) and _sets_scc(condition.inst):
        if condition.block is b.block or condition.uses == 1:
            _compare(b, condition.inst)
            return
    if isinstance(condition, Temp) and condition.inst.op in _LOGIC and condition.uses == 1:
        if condition.block is b.block:  # logic on masks sets SCC itself
            _on_masks(b, condition.inst.op, condition.inst.srcs[0], condition.inst.srcs[1])
            return
    b.emit_machine(b.op(f"s_cmp_lg_u{b.target.wave_size}"), [condition, b.const(0, 1)])


def _negated(mask: Source) -> Source | None:
    if isinstance(mask, Temp) and mask.inst.op is g.XOR and _is_true(mask.inst.srcs[1]):
        return mask.inst.srcs[0]
    return None


def _is_true(mask: Source) -> bool:
    return isinstance(mask, Imm) and mask.bits != 0


def _on_masks(b: Selector, op: Op, x: Source, y: Source) -> Source:
    if op is g.XOR and _is_true(y):
        return b.mask_op("not", [x]).results[0]
    for left, right in ((x, y), (y, x)):
        inner = _negated(right)
        if inner is not None:
            return b.mask_op("xnor" if op is g.XOR else op.name + "n2", [left, inner]).results[0]
    return b.mask_op(op.name, [x, y]).results[0]


def _is_one_operand(value: Source) -> bool:
    """Whether a scalar instruction can read these 64 bits with no move to set them up."""
    if isinstance(value, Imm):
        return -16 <= value.signed() < 1 << 31
    halves = value.inst.srcs if isinstance(value, Temp) and value.inst.op is g.PACK else []
    return not any(isinstance(half, Imm) for half in halves)


def _with_carry(b: Selector, op: Op, x: Source, y: Source) -> Source:
    if not b.vector and b.has("s_add_u64") and _is_one_operand(x) and _is_one_operand(y):
        return b.machine(f"s_{op.name}_u64", [x, y])
    lows, highs = [b.lo(x), b.lo(y)], [b.hi(x), b.hi(y)]
    second = "addc" if op is g.ADD else "subb"
    if b.vector:
        low = b.emit_machine(b.op(f"v_{op.name}_co_u32"), lows)
        high = b.emit_machine(b.op(f"v_{second}_u32"), [*highs, low.results[1]])
    else:
        low = b.emit_machine(b.op(f"s_{op.name}_u32"), lows)
        high = b.emit_machine(b.op(f"s_{second}_u32"), highs, flags=g.GLUED)
    return b.pack(low.results[0], high.results[0])
