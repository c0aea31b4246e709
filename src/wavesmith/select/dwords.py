"""Break values into dwords, and copy dwords between register files."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.core import (
    ACCUMULATOR,
    NO_BLOCK,
    SCALAR,
    VECTOR,
    Block,
    Function,
    Inst,
    Temp,
    define,
)
from wavesmith.ir.evaluate import DWORD
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

# A copy is used again only this many instructions later; after that a new one is cheaper than
# the register that the old one holds.
_REUSE_DISTANCE: Final = (2000, 100, 100)  # by bank
_REUSE_ACROSS_BLOCKS: Final = 100
_HOISTED_PER_LOOP: Final = (40, 8, 0)
_IDENTITY_BITS: Final = 34


class _Copy:
    def __init__(self, operand: Temp, position: int, is_lasting: bool) -> None:
        self.operand = operand
        self.position = position
        self.is_lasting = is_lasting  # it does not depend on which lanes are active


class Dwords:
    def __init__(self, function: Function, target: Target) -> None:
        self.function = function
        self.target = target
        self.table = opcodes(target)
        self.block = NO_BLOCK
        self.insts: list[Inst] = []
        self.line = 0
        self.glued = 0  # how many of the last instructions the next one is glued to
        self._copies: dict[int, _Copy] = {}
        self._copies_of: dict[Block, dict[int, _Copy]] = {}  # at the end of each
        self._start = 0  # how many instructions the earlier blocks have
        self._hoisted: dict[Block, list[dict[int, Temp]]] = {}

    def enter(self, block: Block) -> None:
        """The first time, the recent copies of its dominator serve it too."""
        self._start += len(self.insts)
        self.block = block
        self.insts = []
        self._copies = {}
        above = block.idom
        if block not in self._copies_of and above is not None and above.loop is block.loop:
            for key, known in self._copies_of.get(above, {}).items():
                if known.is_lasting and self._start - known.position < _REUSE_ACROSS_BLOCKS:
                    self._copies[key] = known
        self._copies_of.setdefault(block, self._copies)

    def flatten(self, source: Source) -> list[Source]:
        """The dwords of a value: Temps of one dword, and constants."""
        while isinstance(source, Temp):
            forward = source.forward
            if forward is not None:
                source = forward
            elif source.parts:
                return list(source.parts)
            elif source.inst.op is g.PACK or source.inst.op is g.TUPLE:
                return [dword for src in source.inst.srcs for dword in self.flatten(src)]
            else:
                raise InputError("a value is used on a path that does not define it", self.line)
        if not isinstance(source, Imm):  # a physical register
            return [source]
        if source.width == 1:
            whole = Undef(0) if isinstance(source, Undef) else Imm(DWORD * source.bits)
            return [whole] * self.target.mask_size
        if source.width <= 32:
            return [source]
        if isinstance(source, Undef):
            return [Undef(0), Undef(0)]
        return [Imm(source.bits & DWORD), Imm(source.bits >> 32)]

    def in_bank(self, dwords: list[Source], bank: int) -> Temp:
        """One operand, with the dwords that are elsewhere copied in."""
        parts = [dword for dword in dwords if isinstance(dword, Temp) and dword.bank == bank]
        if len(parts) == len(dwords):
            return self.function.join(parts)
        # So that one zero can serve many extensions, and one constant many descriptors.
        if parts and (len(dwords) == 2 or bank == SCALAR):
            return self.function.join([self.in_bank([dword], bank) for dword in dwords])
        if all(isinstance(dword, Undef) for dword in dwords):
            return self._gather(dwords, bank, self.insts)
        key = _key(dwords, bank)
        known = self._copies.get(key)
        position = self._start + len(self.insts)
        if known is not None and position - known.position < _REUSE_DISTANCE[bank]:
            known.position = position
            return known.operand
        operand = self._from_preheader(dwords, bank, key)
        if operand is None:
            operand = self._gather(dwords, bank, self.insts)
            is_lasting = bank == VECTOR or not any(isinstance(dword, Temp) for dword in dwords)
            self._copies[key] = _Copy(operand, position, is_lasting)
            for dword, part in zip(dwords, operand.parts, strict=True):
                if dword is not part and not isinstance(dword, Undef):
                    self._copies[_key([dword], bank)] = _Copy(part, position, is_lasting)
        return operand

    def _gather(self, dwords: list[Source], bank: int, insts: list[Inst]) -> Temp:
        parts: list[Temp] = []
        for dword in dwords:
            if isinstance(dword, Temp) and dword.bank == bank:
                parts.append(dword)
            elif isinstance(dword, Undef):
                parts.append(self.function.new_dword(bank))
                self._insert(insts, define(g.IMPLICIT, parts[-1], [], self.line))
            else:
                parts.append(self.copy(dword, bank, insts))
        return self.function.join(parts)

    def _from_preheader(self, dwords: list[Source], bank: int, key: int) -> Temp | None:
        """A copy made once before the innermost loop, if it is the same on every trip."""
        loop = self.block.loop
        if loop is None or (bank != SCALAR and len(dwords) > 2):
            return None
        for dword in dwords:
            if isinstance(dword, Temp) and (dword.bank != SCALAR or loop.holds(dword.block)):
                return None
        preheader = loop.header.preds[0]
        if preheader not in self._hoisted:
            self._hoisted[preheader] = [{}, {}, {}]
        hoisted = self._hoisted[preheader][bank]
        if key not in hoisted and len(hoisted) < _HOISTED_PER_LOOP[bank]:
            known = self._copies_of[preheader].get(key)
            jump = preheader.insts.pop()
            hoisted[key] = known.operand if known else self._gather(dwords, bank, preheader.insts)
            preheader.insts.append(jump)
        return hoisted.get(key)

    def copy(self, dword: Source, bank: int, insts: list[Inst]) -> Temp:
        """A copy into a scalar register takes the first active lane."""
        source_bank = dword.bank if isinstance(dword, Temp) else SCALAR
        if isinstance(dword, Imm):
            dword = Imm(dword.bits)
        if bank == VECTOR:
            name = "v_accvgpr_read_b32_e64" if source_bank == ACCUMULATOR else "v_mov_b32_e32"
        elif source_bank == (SCALAR if bank == ACCUMULATOR else ACCUMULATOR):
            return self.copy(self.copy(dword, VECTOR, insts), bank, insts)
        elif bank == ACCUMULATOR:
            name = "v_accvgpr_write_b32_e64"
        else:
            name = "v_readfirstlane_b32" if source_bank == VECTOR else "s_mov_b32"
        result = self.function.new_dword(bank)
        result.block = self.block
        self._insert(insts, define(self.table[name], result, [dword], self.line))
        return result

    def _insert(self, insts: list[Inst], inst: Inst) -> None:
        """None of our copies changes SCC or M0, but nothing may part a GLUED pair."""
        insts.insert(len(insts) - (self.glued if insts is self.insts else 0), inst)


def _key(dwords: list[Source], bank: int) -> int:
    key = bank + 1
    for dword in dwords:
        key = key << _IDENTITY_BITS | _identity(dword)
    return key


def _identity(dword: Source) -> int:
    if isinstance(dword, Imm):
        return (2 * dword.bits + isinstance(dword, Undef)) * 2 + 1
    return 2 * dword.id
