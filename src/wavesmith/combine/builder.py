"""Append instructions to a block: constants folded, rules applied, equal values shared.

A value is shared while its block is open. Whoever builds opens and closes blocks so that those
open are the ones that dominate the current block.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine import matchers
from wavesmith.combine.runtime import Rewriter
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_BLOCK, NO_DEFS, NO_MODS, Block, Function, Inst, Temp
from wavesmith.ir.evaluate import evaluate, known_zeros, ones
from wavesmith.ir.op import COMMUTES, EFFECTS, LOADS, STORES, Op, Slot
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

_ID_BITS: Final = 24
_OP_BITS: Final = 13
_IMPURE: Final = EFFECTS | LOADS | STORES
_HALF_TYPES: Final = ("b16", "f16", "bf16")


class Builder(Rewriter):
    def __init__(self, function: Function, target: Target) -> None:
        super().__init__()
        self.function = function
        self.target = target
        self.table = opcodes(target)
        self.block = NO_BLOCK
        self.insts: list[Inst] = []  # where new instructions go
        self.line = 0
        self._custom_matcher = function.matchers.get("simplify")
        self._open: set[Block] = set()
        self._constants: dict[int, Imm] = {}
        self._values: dict[int, Temp] = {}
        self._ops: dict[str, Op] = {}

    def enter(self, block: Block) -> None:
        self.block = block
        self.insts = block.insts
        self._open.add(block)

    def close(self, block: Block) -> None:
        self._open.discard(block)

    def const(self, bits: int, width: int = 32) -> Imm:
        bits &= ones(width)
        key = bits << 7 | width
        constant = self._constants.get(key)
        if constant is None:
            constant = self._constants[key] = Imm(bits, width)
            constant.id = self.function.new_id()
            constant.zeros = bits ^ ones(width)
        return constant

    def undef(self, width: int = 32) -> Imm:
        constant = self._constants.get(-width)
        if constant is None:
            constant = self._constants[-width] = Undef(0, width)
            constant.id = self.function.new_id()
            constant.zeros = 0
        return constant

    def adopt(self, source: Source) -> Source:
        """The source, with a constant that was made elsewhere replaced by this builder's own."""
        if isinstance(source, Undef):
            return self.undef(source.width)
        return self.const(source.bits, source.width) if isinstance(source, Imm) else source

    def make(self, op: Op, srcs: list[Source], flags: int = 0) -> Source:
        """The result of a generic opcode that has a signature. Keeps `srcs`."""
        width = g.result_width(op)
        if width <= 0:
            width = srcs[-width].width
        if isinstance(srcs[0], Imm):
            if not g.is_float_arithmetic(op):
                folded = self._fold(op, width, srcs)
                if folded is not None:
                    return folded
            if op.flags & COMMUTES:
                srcs[0], srcs[1] = srcs[1], srcs[0]
        custom = self._custom_matcher
        if custom is None:
            rewritten = matchers.rewrite(op, self, width, srcs, flags)
        else:
            rewritten = custom(op, self, width, srcs, flags)
        if rewritten is not None:
            return rewritten
        key = _key(op.index, srcs)
        known = self._known(key, flags)
        if known is not None:
            return known
        zeros = known_zeros(op, width, srcs)
        if zeros and zeros == ones(width):
            return self.const(0, width)
        result = self._values[key] = self.value(op, srcs, width, flags)
        result.zeros = zeros
        return result

    def _fold(self, op: Op, width: int, srcs: list[Source]) -> Source | None:
        bits = [0, 0, 0]
        undefined = op.index >= g.PACK.index  # these only move bits
        for index, src in enumerate(srcs):
            if not isinstance(src, Imm):
                return None
            bits[index] = src.bits
            undefined = undefined and isinstance(src, Undef)
        if undefined:
            return self.undef(width)
        return self.const(evaluate(op, srcs[0].width, bits[0], bits[1], bits[2]), width)

    def _known(self, key: int, flags: int) -> Temp | None:
        known = self._values.get(key)
        if known is None or not (known.block is self.block or known.block in self._open):
            return None
        known.inst.flags &= flags
        return known

    def machine(
        self, name: str, srcs: list[Source], mods: dict[str, int] = NO_MODS, flags: int = 0
    ) -> Temp:
        """The first result of a machine instruction, whose operands need not be legal yet."""
        op = self.op(name)
        shareable = not (mods or flags & g.CROSS_LANE or op.flags & _IMPURE) and _are_values(srcs)
        key = _key(len(g.OPS) + op.index, srcs) if shareable else 0
        known = self._known(key, flags) if shareable else None
        if known is not None:
            return known
        result = self.emit_machine(op, srcs, mods, flags).results[0]
        if shareable:
            self._values[key] = result
        return result

    def op(self, name: str) -> Op:
        """A machine opcode, in its widest encoding."""
        op = self._ops.get(name)
        if op is None:
            op = self._ops[name] = self.table.get(name + "_e64") or self.table[name]
        return op

    def has(self, name: str) -> bool:
        if name.startswith(("v_", "s_", "ds_")):
            return name in self.table or name + "_e64" in self.table
        return self.target.has(name)

    def emit_machine(
        self, op: Op, srcs: list[Source], mods: dict[str, int] = NO_MODS, flags: int = 0
    ) -> Inst:
        inst = Inst(op, NO_DEFS, srcs, mods, self.line)
        inst.flags = flags
        inst.results = [self.function.new_temp(slot_width(slot)) for slot in op.defs]
        return self.append(inst)

    def value(self, op: Op, srcs: list[Source], width: int, flags: int = 0) -> Temp:
        """A new instruction with one result, exactly as given."""
        inst = Inst(op, NO_DEFS, srcs, NO_MODS, self.line)
        inst.flags = flags
        result = self.function.new_temp(width)
        inst.results = [result]
        self.append(inst)
        return result

    def emit(self, op: Op, srcs: list[Source], dwords: int = 0) -> Inst:
        """A new instruction with any number of 32-bit results, exactly as given."""
        inst = Inst(op, NO_DEFS, srcs, NO_MODS, self.line)
        inst.results = [self.function.new_temp(32) for _ in range(dwords)]
        return self.append(inst)

    def append(self, inst: Inst) -> Inst:
        for result in inst.results:
            result.inst = inst
            result.block = self.block
        self.insts.append(inst)
        return inst

    def unary(self, op: Op, a: Source, flags: int = 0) -> Source:
        return self.make(op, [a], flags)

    def binary(self, op: Op, a: Source, b: Source, flags: int = 0) -> Source:
        return self.make(op, [a, b], flags)

    def with_number(self, op: Op, a: Source, number: int, flags: int = 0) -> Source:
        """`a op number`."""
        is_shift = op is g.SHL or op is g.LSHR or op is g.ASHR
        return self.make(op, [a, self.const(number, 32 if is_shift else a.width)], flags)

    def select(self, condition: Source, a: Source, b: Source) -> Source:
        return self.make(g.SELECT, [condition, a, b])

    def invert(self, a: Source) -> Source:
        return self.with_number(g.XOR, a, -1)

    def negate(self, a: Source) -> Source:
        return self.make(g.SUB, [self.const(0, a.width), a])

    def lo(self, a: Source) -> Source:
        return self.make(g.LO, [a])

    def hi(self, a: Source) -> Source:
        return self.make(g.HI, [a])

    def pack(self, low: Source, high: Source) -> Source:
        return self.make(g.PACK, [low, high])

    def join(self, dwords: list[Source]) -> Source:
        """Dwords as one operand."""
        if len(dwords) <= 2:
            return dwords[0] if len(dwords) == 1 else self.pack(dwords[0], dwords[1])
        return self.value(g.TUPLE, list(dwords), 32 * len(dwords))

    def split(self, value: Source) -> list[Source]:
        """The dwords of an operand."""
        if value.width <= 64:
            return [self.word(value)] if value.width < 64 else [self.lo(value), self.hi(value)]
        return list(self.emit(g.SPLIT, [value], value.width // 32).results)

    def word(self, a: Source) -> Source:
        """A value of less than 32 bits in the low bits of a dword."""
        if a.width == 16:
            return self.make(g.WIDEN, [a])
        return self.select(a, self.const(1), self.const(0)) if a.width == 1 else a

    def half(self, a: Source) -> Source:
        return a if a.width == 16 else self.make(g.LO16, [a])


def slot_width(slot: Slot) -> int:
    return 1 if slot.type == "mask" else 16 if slot.type in _HALF_TYPES else 32 * slot.size


def _are_values(srcs: list[Source]) -> bool:
    for src in srcs:
        if not src.id:
            return False
    return True


def _key(opcode: int, srcs: list[Source]) -> int:
    key = 0
    for src in srcs:
        key = key << _ID_BITS | src.id
    return key << _OP_BITS | opcode
