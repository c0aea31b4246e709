"""Other ways to write the same operation: in another encoding, commuted, or paired by VOPD."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import NO_MODS, Inst
from wavesmith.ir.op import AGPR, COMMUTES, INLINE, SGPR, VGPR, Op
from wavesmith.ir.operands import A0, V0, Source, Use
from wavesmith.isa.layout import LOW_128, MachineOp, Operand, machine
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.validate import validate
from wavesmith.isa.vopd import join

_MIRRORED: Final = {"sub": "subrev", "subb": "subbrev", "lt": "gt", "le": "ge"}
_SOURCE_MASKS: Final = ("neg", "abs", "sext", "op_sel", "op_sel_hi", "neg_hi")


def sibling(op: Op, form: str, target: Target) -> Op | None:
    """The same base in another form: e32, e64, sdwa, dpp, saddr, offen_rtn, "", ..."""
    siblings = machine(op).siblings
    if form not in siblings:
        siblings[form] = opcodes(target).get(f"{op.base}_{form}" if form else op.base)
    return siblings[form]


def commuted(op: Op, target: Target) -> Op | None:
    """The opcode that gives the same result with the first two sources exchanged."""
    if op.flags & COMMUTES:
        return op
    siblings = machine(op).siblings
    if "commuted" not in siblings:
        siblings["commuted"] = _mirror(op, target)
    return siblings["commuted"]


def _mirror(op: Op, target: Target) -> Op | None:
    words = op.name.split("_")
    if "dpp" in op.form or len(words) < 3:  # DPP moves only the first source
        return None
    position = 2 if words[1] in ("cmp", "cmpx") else 1
    for first, second in _MIRRORED.items():
        for negation in ("", "n"):
            choices = [negation + first, negation + second]
            if words[position] in choices:
                choices.remove(words[position])
                words[position] = choices[0]
                return opcodes(target).get("_".join(words))
    return None


def commute(inst: Inst, target: Target) -> Inst | None:
    """The instruction with its first two sources exchanged. They may not fit their new slots."""
    op = commuted(inst.op, target)
    if op is None:
        return None
    mods: dict[str, int] = {}
    for name, value in inst.mods.items():
        if name in _SOURCE_MASKS:
            mods[name] = value & ~3 | value >> 1 & 1 | (value & 1) << 1
        elif name in ("src0_sel", "src1_sel"):
            mods["src1_sel" if name == "src0_sel" else "src0_sel"] = value
        else:
            mods[name] = value
    return _rebuilt(inst, op, [inst.srcs[1], inst.srcs[0], *inst.srcs[2:]], mods or NO_MODS)


def can_shrink(inst: Inst, target: Target) -> bool:
    """Whether a physical e64 instruction also fits e32, with its sources in this order."""
    short = sibling(inst.op, "e32", target) if inst.op.form == "e64" else None
    if short is None or len(short.srcs) != len(inst.srcs):
        return False
    op = machine(short)
    for name, value in inst.mods.items():
        if value and (name != "op_sel" or not _names_halves(op, value)):
            return False
    for index, dest in enumerate(inst.defs):
        if not _takes(op.layout.defs[index], dest.reg):
            return False
    high_halves = inst.mods.get("op_sel", 0)
    for index, src in enumerate(inst.srcs):
        operand = op.layout.srcs[index]
        if high_halves & operand.half and not (isinstance(src, Use) and src.reg >= V0):
            return False
        if not (_takes(operand, src.reg) if isinstance(src, Use) else operand.accepts & INLINE):
            return False
    return True


def shrink(inst: Inst, target: Target) -> Inst | None:
    """The e32 form of a physical e64 instruction, commuted if need be; None if there is none."""
    if inst.op.form != "e64":
        return None
    short = sibling(inst.op, "e32", target)
    if short is not None and can_shrink(inst, target):
        return _rebuilt(inst, short, inst.srcs, inst.mods)
    twin = commute(inst, target)
    if twin is None or not can_shrink(twin, target):
        return None
    return shrink(twin, target)


def _names_halves(op: MachineOp, op_sel: int) -> bool:
    """Whether the short form has a place for these bits. An accumulator's is its destination's."""
    modifier = op.layout.modifiers.get("op_sel")
    if modifier is None or op_sel & ~modifier.allowed:
        return False
    last = op.layout.srcs[-1]
    return last.tied < 0 or bool(op_sel & last.half) == bool(op_sel & op.layout.defs[0].half)


def _takes(operand: Operand, reg: int) -> bool:
    if operand.fixed >= 0:
        return reg == operand.fixed
    if reg >= V0 + 128 and operand.codec == LOW_128:
        return False
    return bool(operand.accepts & (AGPR if reg >= A0 else VGPR if reg >= V0 else SGPR))


def _rebuilt(inst: Inst, op: Op, srcs: list[Source], mods: dict[str, int]) -> Inst:
    new = Inst(op, inst.defs, srcs, mods, inst.line)
    new.results = inst.results
    return new


def pair(first: Inst, second: Inst, target: Target) -> Inst | None:
    """The VOPD instruction that does what these physical e32 ones do in turn, if it is legal."""
    dual = join(first, second, target)
    if dual is None:
        dual = join(second, first, target)
    if dual is None or first.defs[0].reg in [use.reg for use in second.reads()]:
        return None
    return None if validate(dual, target) else dual
