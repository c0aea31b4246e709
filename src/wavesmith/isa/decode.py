"""Bytes to instructions.

Rows of the table are tried from the most specific pattern down, among those that share the first
word's opcode bits. Code repeats itself, so results are remembered by their bytes.

Ensures: `mods` has no default values, and no bits that the opcode implies (glc on an atomic that
         returns). A branch has its simm16 as an Imm. NULL has size 1 in any slot. Instructions
         with the same bytes share their lists and `mods`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.core import NO_MODS, Inst
from wavesmith.ir.op import AGPR, INLINE, LITERAL, SGPR, VGPR
from wavesmith.ir.operands import A0, NULL, V0, VCC, Def, Imm, Source, Use
from wavesmith.isa.constants import LITERAL_CODE, constants, source_constants
from wavesmith.isa.layout import (
    CONSTANT,
    DUAL_Y,
    EXPORTED,
    IMMEDIATE,
    IMPLIED,
    LOW_128,
    SDWA_MASK,
    SDWA_SOURCE,
    MachineOp,
    Operand,
)
from wavesmith.isa.registers import scalar_exists, swap_scalar_code
from wavesmith.isa.sizes import IMPOSSIBLE, varying_size
from wavesmith.isa.table import opcodes, read_words
from wavesmith.isa.target import Target
from wavesmith.isa.vopd import dual_op_of_word

_MOST_WORDS: Final = 4
_MOST_REMEMBERED: Final = 200_000
_FAMILY_SHIFT: Final = 26  # every encoding fixes the bits from here up
_PREFIX_SHIFT: Final = 23  # and these are enough to tell where its opcode is
_NO_REGISTER: Final = -1


class _Pattern:
    """The constant bits of one row."""

    def __init__(self, row: list[str], words: list[int], masks: list[int]) -> None:
        self.row = row
        self.masks = masks
        self.words = [word & masks[index] for index, word in enumerate(words)]
        self.rank = sum([mask.bit_count() for mask in masks])
        if "_imm" in row[0] and "_sgpr" not in row[0]:  # with no offset, a scalar load is both
            self.rank += 32

    def matches(self, words: list[int]) -> bool:
        if len(words) < len(self.words):
            return False
        for index, mask in enumerate(self.masks):
            if words[index] & mask != self.words[index]:
                return False
        return True


def _by_rank(pattern: _Pattern) -> int:
    return -pattern.rank


class _Group:
    """The patterns that a prefix allows, by the bits of the first word that all of them fix."""

    def __init__(self, patterns: list[_Pattern]) -> None:
        self.mask = 0xFFFFFFFF
        for pattern in patterns:
            self.mask &= pattern.masks[0]
        self.patterns: dict[int, list[_Pattern]] = {}
        for pattern in sorted(patterns, key=_by_rank):
            self.patterns.setdefault(pattern.words[0] & self.mask, []).append(pattern)


class _Reading:
    """One attempt to read the operands of `op` from `words`."""

    def __init__(self, op: MachineOp, words: list[int], target: Target) -> None:
        self.op = op
        self.words = words
        self.target = target
        self.size_dwords = len(op.words)
        self.mods: dict[str, int] = {}
        self.defs: list[Def] = []
        self.srcs: list[Source] = []

    def read(self) -> bool:
        """False if some field holds what the opcode cannot take."""
        if not self._read_modifiers():
            return False
        for operand in self.op.layout.defs:
            reg = self._register(operand, operand.field.read(self.words))
            size = self._size(operand, reg)
            if operand.codec == IMPLIED and operand.fixed < 0:
                reg = _NO_REGISTER  # it is that of a source, which follows
            elif size == IMPOSSIBLE:
                return False
            self.defs.append(Def(reg, size))
        for index, operand in enumerate(self.op.layout.srcs):
            src = self._source(operand, index)
            if src is None:
                return False
            self.srcs.append(src)
        return True

    def _read_modifiers(self) -> bool:
        for name, modifier in self.op.layout.modifiers.items():
            value = modifier.field.read(self.words) - modifier.bias
            if modifier.low < 0 and value > modifier.high:
                value += 2 * modifier.low
            if not modifier.low <= value <= modifier.high:
                return False
            if value != modifier.default or modifier.required:
                self.mods[name] = value
        return True

    def _select_half(self, operand: Operand) -> None:
        self.mods["op_sel"] = self.mods.get("op_sel", 0) | operand.half

    def _register(self, operand: Operand, code: int) -> int:
        codec = operand.codec
        if codec == IMPLIED:
            return operand.fixed
        if codec == SDWA_MASK:
            return code & 127 if code & 128 else VCC
        if codec == DUAL_Y:
            code |= ~self.defs[0].reg & 1
        if code < V0 and (operand.field.covered & V0 or operand.accepts & SGPR):
            return swap_scalar_code(code, self.target) if operand.accepts & SGPR else _NO_REGISTER
        number = code & 255
        if codec == LOW_128 and number & 128:
            self._select_half(operand)
            number &= 127
        bit = operand.agpr_bit
        if operand.accepts & VGPR and not (bit >= 0 and self.words[bit >> 5] >> (bit & 31) & 1):
            return V0 + number
        return A0 + number if operand.accepts & AGPR else _NO_REGISTER

    def _size(self, operand: Operand, reg: int) -> int:
        size = operand.size
        if operand.varies:
            size = varying_size(self.op, operand, self.mods, self.target) or 1
        if reg >= V0:
            return size if (reg & 255) + size <= 256 else IMPOSSIBLE
        if not scalar_exists(reg, size, self.target):
            return IMPOSSIBLE
        return 1 if reg == NULL else size

    def _source(self, operand: Operand, index: int) -> Source | None:
        codec = operand.codec
        if codec == IMPLIED and operand.tied >= 0:
            return self._tied_source(operand)
        if codec == CONSTANT:
            return self._literal(operand, index)
        code = operand.field.read(self.words)
        if codec == IMMEDIATE:
            return Imm(code, 16)
        if codec == EXPORTED and code < V0:
            return Imm(0)
        if codec == SDWA_SOURCE:
            code ^= V0
        if 128 <= code < V0 and operand.accepts & INLINE:
            if code == LITERAL_CODE:
                return self._literal(operand, index) if operand.accepts & LITERAL else None
            constant = source_constants(operand, index, self.mods).values.get(code)
            if constant is not None:
                return constant
        reg = self._register(operand, code)
        size = self._size(operand, reg)
        if size == IMPOSSIBLE:
            return None
        if operand.tied >= 0:  # the two destinations of v_swap
            self.defs[operand.tied] = Def(reg, size)
        return Use(reg, size)

    def _tied_source(self, operand: Operand) -> Source:
        dest_half = self.op.layout.defs[operand.tied].half
        if operand.half and self.mods.get("op_sel", 0) & dest_half:
            if not self.op.layout.modifiers["op_sel"].field.covered & operand.half:
                self._select_half(operand)
        dest = self.defs[operand.tied]
        return Use(dest.reg, dest.size)

    def _literal(self, operand: Operand, index: int) -> Source | None:
        position = len(self.op.words)
        if position == len(self.words):
            return None
        self.size_dwords = position + 1
        literal = self.words[position]
        if operand.codec == CONSTANT:
            return Imm(literal, 32 if literal >> 16 else constants(operand.style).width)
        return source_constants(operand, index, self.mods).from_literal(literal)


class Decoder:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.table = opcodes(target)
        self.families: dict[int, list[list[str]]] = {}  # rows
        self.groups: dict[int, _Group] = {}
        self.known: dict[bytes, Inst] = {}
        self.usual_size: dict[int, int] = {}  # of the last instruction with this first word
        for row in self.table.rows():
            first_word = int(row[5].partition(",")[0], 16)
            self.families.setdefault(first_word >> _FAMILY_SHIFT, []).append(row)

    def decode(self, data: bytes, offset: int) -> tuple[Inst, int]:
        if offset < 0 or offset + 4 > len(data):
            raise InputError(f"the code ends inside the instruction at {offset:#x}")
        first_word = _word(data, offset)
        size = self.usual_size.get(first_word, 0)
        model = self.known.get(data[offset : offset + size])
        if model is None or offset + size > len(data):
            model, size = self._read(data, offset)
        inst = Inst(model.op, model.defs, model.srcs, model.mods)
        inst.offset_bytes = offset
        return inst, size

    def _read(self, data: bytes, offset: int) -> tuple[Inst, int]:
        end = min(len(data) - 3, offset + 4 * _MOST_WORDS)
        words = [_word(data, position) for position in range(offset, end, 4)]
        for op in self._candidates(words):
            reading = _Reading(op, words, self.target)
            if not reading.read():
                continue
            size = 4 * reading.size_dwords
            own_op = op if op.halves else self.table[op.name]  # not a second encoding's
            inst = Inst(own_op, reading.defs, reading.srcs, reading.mods or NO_MODS)
            if "prefix" not in op.facts:
                self._remember(data[offset : offset + size], words[0], inst)
            return inst, size
        raise InputError(f"{words[0]:#010x} at {offset:#x} is not a {self.target.name} instruction")

    def _remember(self, encoding: bytes, first_word: int, inst: Inst) -> None:
        if len(self.known) >= _MOST_REMEMBERED:
            self.known.clear()
            self.usual_size.clear()
        self.known[encoding] = inst
        self.usual_size[first_word] = len(encoding)

    def _candidates(self, words: list[int]) -> list[MachineOp]:
        dual = dual_op_of_word(words[0], self.target)
        if dual is not None:
            return [dual] if len(words) > 1 else []
        group = self._group(words[0] >> _PREFIX_SHIFT)
        patterns = group.patterns.get(words[0] & group.mask, [])
        return [self.table.op_of(pattern.row) for pattern in patterns if pattern.matches(words)]

    def _group(self, prefix: int) -> _Group:
        group = self.groups.get(prefix)
        if group is None:
            patterns = []
            for row in self.families.get(prefix >> (_FAMILY_SHIFT - _PREFIX_SHIFT), []):
                words, masks = read_words(row[5]), read_words(row[6])
                if not (words[0] >> _PREFIX_SHIFT ^ prefix) & masks[0] >> _PREFIX_SHIFT:
                    patterns.append(_Pattern(row, words, masks))
            group = self.groups[prefix] = _Group(patterns)
        return group


_DECODERS: Final[dict[str, Decoder]] = {}


def decode(data: bytes, offset: int, target: Target) -> tuple[Inst, int]:
    """The instruction at `offset` and its size in bytes. Raises InputError if there is none."""
    decoder = _DECODERS.get(target.key)
    if decoder is None:
        decoder = _DECODERS[target.key] = Decoder(target)
    return decoder.decode(data, offset)


def _word(data: bytes, offset: int) -> int:
    return data[offset] | data[offset + 1] << 8 | data[offset + 2] << 16 | data[offset + 3] << 24
