"""VOPD: two VALU instructions, X and Y, issued as one in wave32 (RDNA3 manual, 7.6 and 15.3.7).

A pair is one Inst. Its op is made on demand, has the base `v_dual`, and lists X's operands and then
Y's. Both halves read their sources before either writes.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import NO_MODS, Inst
from wavesmith.ir.op import COMMUTES, DOT, FIELD, INLINE, LITERAL, PACKED, SGPR, VGPR
from wavesmith.ir.operands import V0, Use
from wavesmith.isa.layout import (
    CONSTANT,
    DUAL_Y,
    IMPLIED,
    Field,
    Layout,
    MachineOp,
    Operand,
    Piece,
    machine,
)
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

_MARK: Final = 0b110010  # the top bits of the first word
_FIRST_Y_ONLY: Final = 16

# By VOPD opcode: the ordinary instruction, the first of them that the target has.
_SINGLES: Final = {
    0: "v_fmac_f32_e32",
    1: "v_fmaak_f32",
    2: "v_fmamk_f32",
    3: "v_mul_f32_e32",
    4: "v_add_f32_e32",
    5: "v_sub_f32_e32",
    6: "v_subrev_f32_e32",
    7: "v_mul_legacy_f32_e32",
    8: "v_mov_b32_e32",
    9: "v_cndmask_b32_e32",
    10: "v_max_f32_e32",
    11: "v_min_f32_e32",
    12: "v_dot2c_f32_f16_e32 v_dot2_f32_f16",
    13: "v_dot2_f32_bf16",
    16: "v_add_u32_e32",
    17: "v_lshlrev_b32_e32",
    18: "v_and_b32_e32",
}


class Duals:
    """A target's halves, and the pairs made so far."""

    def __init__(self, target: Target) -> None:
        table = opcodes(target)
        self.singles: dict[int, MachineOp] = {}
        self.opcodes: dict[str, int] = {}  # by the ordinary instruction's name
        self.written: dict[str, MachineOp] = {}  # likewise; for the printer and the parser
        self.pairs: dict[int, MachineOp] = {}
        for opcode, names in _SINGLES.items() if target.has("vopd") else []:
            name = [name for name in names.split() if name in table][0]
            self.singles[opcode] = machine(table[name])
            self.opcodes[name] = opcode
            self.written[name] = _written_half(self.singles[opcode])

    def op(self, x: int, y: int) -> MachineOp | None:
        if x >= _FIRST_Y_ONLY or x not in self.singles or y not in self.singles:
            return None
        key = x << 5 | y
        if key not in self.pairs:
            self.pairs[key] = _make_op(self.singles[x], self.singles[y], _MARK << 26 | key << 17)
        return self.pairs[key]


_DUALS: Final[dict[str, Duals]] = {}


def duals(target: Target) -> Duals:
    found = _DUALS.get(target.key)
    if found is None:
        found = _DUALS[target.key] = Duals(target)
    return found


def dual_op_of_word(word: int, target: Target) -> MachineOp | None:
    """The op of the pair that starts with this word, if it is one."""
    if word >> 26 != _MARK or target.wave_size != 32:
        return None
    return duals(target).op(word >> 22 & 15, word >> 17 & 31)


def _written_half(single: MachineOp) -> MachineOp:
    """The syntax of one half, which names neither VCC nor an accumulator. It has no encoding."""
    layout = Layout()
    layout.defs = single.layout.defs
    layout.srcs = _sources(single, 0)
    layout.positional = ["d0"]
    for index, operand in enumerate(layout.srcs):
        if operand.codec != IMPLIED:
            layout.positional.append(f"s{index}")
    half = MachineOp(single.name, single.flags, layout, [])
    half.mnemonic = _dual_mnemonic(single)
    return half


def _dual_mnemonic(single: MachineOp) -> str:
    stem = single.mnemonic.removesuffix("_e32").replace("dot2_", "dot2acc_")
    return "v_dual_" + stem.removeprefix("v_")


def is_dual(inst: Inst) -> bool:
    return inst.op.base == "v_dual"


def split(inst: Inst) -> tuple[Inst, Inst]:
    """X and Y as ordinary instructions."""
    x_op, y_op = machine(inst.op).halves
    count = len(x_op.srcs)
    x = Inst(x_op, inst.defs[:1], inst.srcs[:count], NO_MODS, inst.line)
    y = Inst(y_op, inst.defs[1:], inst.srcs[count:], NO_MODS, inst.line)
    x.offset_bytes = y.offset_bytes = inst.offset_bytes
    return x, y


def join(x: Inst, y: Inst, target: Target) -> Inst | None:
    """The pair with these halves, legal or not; None if there is no such opcode."""
    known = duals(target)
    op = known.op(known.opcodes.get(x.op.name, -1), known.opcodes.get(y.op.name, -1))
    if op is None or x.mods or y.mods or target.wave_size != 32:
        return None
    return Inst(op, x.defs + y.defs, x.srcs + y.srcs, NO_MODS, x.line)


def bank_conflict(inst: Inst, target: Target) -> str:
    """Why the halves of a pair cannot have these registers, or ""."""
    x, y = split(inst)
    if not (x.defs[0].reg ^ y.defs[0].reg) & 1:
        return "one destination must be even and the other odd"
    moves = x.op.base == "v_mov_b32" and y.op.base == "v_mov_b32"
    if moves and target.has("rdna4"):  # Y's source then comes through the third port
        return ""
    for port, (first, second) in enumerate(zip(_ports(x), _ports(y), strict=True)):
        if first >= V0 and second >= V0 and not (first ^ second) & (1 if port == 2 else 3):
            return f"the src{port} registers must be in different banks"
    return ""


def _ports(half: Inst) -> list[int]:
    """The register that each of the three read ports fetches, or 0."""
    regs = [src.reg if isinstance(src, Use) else 0 for src in half.srcs]
    return regs + [0] * (3 - len(regs))


def _make_op(x: MachineOp, y: MachineOp, word: int) -> MachineOp:
    layout = Layout()
    layout.defs = [_operand(x.layout.defs[0], "vdstX"), _operand(y.layout.defs[0], "vdstY")]
    layout.defs[0].field = Field([Piece(0, 56, 8)])
    layout.defs[1].field = Field([Piece(1, 49, 7)])
    layout.defs[1].codec = DUAL_Y
    layout.srcs = _sources(x, 0) + _sources(y, 1)
    layout.reads = x.implicit_reads
    flags = (x.flags | y.flags) & ~(COMMUTES | PACKED)
    op = MachineOp(f"{x.name}::{y.name}", flags, layout, [word, 0])
    op.base = "v_dual"
    op.mnemonic = f"{_dual_mnemonic(x)} :: {_dual_mnemonic(y)}"
    op.facts = x.facts
    op.halves = [x, y]
    return op


def _sources(single: MachineOp, half: int) -> list[Operand]:
    sources = []
    for model in single.layout.srcs:
        operand = _operand(model, model.name + "XY"[half])
        if model.name == "src0":
            operand.accepts = SGPR | VGPR | INLINE | LITERAL
            operand.field = Field([Piece(0, 32 * half, 9)])
            operand.style = _source_style(single)
        elif model.name == "src1":
            operand.field = Field([Piece(0, 32 * half + 9, 8)])
        elif model.codec == CONSTANT:
            operand.codec, operand.accepts = CONSTANT, FIELD
        elif model.fixed >= 0:
            operand.codec, operand.accepts, operand.fixed = IMPLIED, SGPR, model.fixed
        else:
            operand.codec, operand.tied = IMPLIED, half
        sources.append(operand)
    return sources


def _source_style(single: MachineOp) -> str:
    """In a pair, both dot products put an inline constant in both halves (RDNA3 manual, 7.5.1)."""
    style = single.layout.srcs[0].type
    return style + "_twice" if single.flags & DOT else style


def _operand(model: Operand, name: str) -> Operand:
    return Operand(name, model.size, VGPR, model.type, Field([]))
