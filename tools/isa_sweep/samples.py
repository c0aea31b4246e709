"""Seeded random instructions for any opcode, with every kind of operand and modifier."""

from __future__ import annotations

from random import Random

from wavesmith.errors import InputError
from wavesmith.ir.core import Inst
from wavesmith.ir.op import AGPR, INLINE, LITERAL, SGPR, VGPR
from wavesmith.ir.operands import A0, EXEC, M0, NULL, SCC, TTMP0, V0, VCC, Def, Imm, Source, Use
from wavesmith.isa import layout
from wavesmith.isa.constants import source_constants
from wavesmith.isa.encode import encode
from wavesmith.isa.layout import MachineOp, Operand, machine
from wavesmith.isa.sizes import varying_size
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import TARGET_NAMES, Target, find_target
from wavesmith.isa.validate import operand_faults
from wavesmith.isa.vopd import duals

_ATTEMPTS = 20_000
_SPECIAL_SCALARS = (VCC, VCC, TTMP0 + 4, M0, NULL, EXEC, SCC)


def all_targets() -> list[Target]:
    """Each processor at each of its wave sizes."""
    usual = [find_target(name) for name in TARGET_NAMES]
    return usual + [find_target(target.name, 64) for target in usual if target.wave_size == 32]


def all_ops(target: Target) -> list[MachineOp]:
    """The table's opcodes, and every VOPD pair."""
    table, pairs = opcodes(target), duals(target)
    ops = [machine(table[name]) for name in table.names()]
    ops = [op for op in ops if "dim" not in op.modifiers or _has_a_dim(op, target)]
    if target.wave_size == 32:
        ops += [op for x in pairs.singles for y in pairs.singles if (op := pairs.op(x, y))]
    return ops


def _has_a_dim(op: MachineOp, target: Target) -> bool:
    """LLVM lists some numbers of image addresses that no dim calls for on these targets."""
    last = [operand for operand in op.layout.srcs if operand.name.startswith("vaddr")][-1]
    dims = (6, 7) if "msaa" in op.facts else range(8)
    choices = [{"dim": dim, "a16": a16} for dim in dims for a16 in (0, 1)]
    return not last.varies or any(varying_size(op, last, mods, target) > 0 for mods in choices)


def sample(op: MachineOp, target: Target, random: Random) -> Inst:
    """An instruction that we hold to be legal."""
    for _ in range(_ATTEMPTS):
        inst = _Sampler(op, target, random).inst()
        try:
            encode(inst, target)
        except InputError:
            continue
        if not operand_faults(inst, target):
            return inst
    raise AssertionError(f"found no legal {op.name} on {target.name}")


class _Sampler:
    def __init__(self, op: MachineOp, target: Target, random: Random) -> None:
        self.op = op
        self.target = target
        self.random = random
        self.literal = random.choice([random.getrandbits(15) + 65, random.getrandbits(32), 1])
        self.in_agprs = random.random() < 0.3
        self.mods: dict[str, int] = {}

    def inst(self) -> Inst:
        for name, modifier in self.op.layout.modifiers.items():
            is_optional = not modifier.required and name != "dmask"
            if is_optional and self.random.random() < 0.6:
                continue
            value = self.random.randint(modifier.low, modifier.high)
            if value > 0:
                value &= modifier.allowed & ~modifier.implied
            if value != modifier.default or modifier.required:
                self.mods[name] = value
        uses = [self._register(operand) for operand in self.op.layout.defs]
        defs = [Def(use.reg, use.size) for use in uses]
        srcs = [
            uses[operand.tied] if operand.tied >= 0 else self._source(operand, index)
            for index, operand in enumerate(self.op.layout.srcs)
        ]
        return Inst(self.op, defs, srcs, self.mods)

    def _source(self, operand: Operand, index: int) -> Source:
        constants = source_constants(operand, index, self.mods)
        literal = self.literal & (1 << constants.width) - 1
        if operand.codec == layout.IMMEDIATE:
            return Imm(self.random.getrandbits(self.random.randint(1, 16)), 16)
        if operand.codec == layout.CONSTANT:
            return Imm(literal, constants.width)
        choice = self.random.random()
        if operand.codec == layout.EXPORTED and choice < 0.3:
            return Imm(0)
        if operand.accepts & LITERAL and choice < 0.15:
            return constants.from_literal(literal)
        if operand.accepts == INLINE or (operand.accepts & INLINE and choice < 0.35):
            return self.random.choice(list(constants.values.values()))
        return self._register(operand)

    def _register(self, operand: Operand) -> Use:
        size = operand.size
        if operand.varies:
            size = max(1, varying_size(self.op, operand, self.mods, self.target))
        if operand.fixed >= 0:
            return Use(operand.fixed, size)
        vector = operand.accepts & (VGPR | AGPR)
        if vector and not (operand.accepts & SGPR and self.random.random() < 0.3):
            first = A0 if vector == AGPR or (vector & AGPR and self.in_agprs) else V0
            count = 128 if operand.codec == layout.LOW_128 else 256
            step = self.target.vgpr_alignment(size)
            return Use(first + self.random.randrange(0, count - size + 1, step), size)
        if self.random.random() < 0.15:
            reg = self.random.choice(_SPECIAL_SCALARS)
            return Use(reg, 1 if reg == NULL else size)
        step = self.target.sgpr_alignment(size)
        return Use(self.random.randrange(0, self.target.sgprs - size + 1, step), size)
