"""Give every instruction operands that its encoding can have.

Values become dwords in a register file, and the instructions that only named parts of them go.
A source that its slot cannot take, or that would overload the constant bus, is copied.

Ensures: every Temp operand has `parts`, all in one bank. A phi is of one dword, or of a lane mask.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import ACCUMULATOR, SCALAR, VECTOR, Block, Function, Inst, Temp
from wavesmith.ir.evaluate import DWORD, signed
from wavesmith.ir.kernel import PinnedOp
from wavesmith.ir.op import AGPR, FIELD, LITERAL, MACHINE, PACKED, SGPR, VALU, VGPR, Slot
from wavesmith.ir.operands import M0, VCC, Def, Imm, Source, Undef, Use
from wavesmith.isa.constants import fits_literal, is_inline
from wavesmith.isa.layout import Operand
from wavesmith.isa.target import Target
from wavesmith.isa.validate import constant_bus_limit
from wavesmith.select.dwords import Dwords
from wavesmith.select.literals import use_short_literal
from wavesmith.select.pairs import HALVES, split_scattered_pairs

_PAIRS_OF_HALVES: Final = ("v2f16", "v2bf16", "v2b16")
_ALIKE_AS_HALVES: Final = (0, 0x3F800000)  # llc types the constants of v_fma_mix as halves
_UNLIMITED: Final = 1 << 10


def legalize_operands(function: Function, target: Target) -> None:
    legalizer = _Legalizer(function, target)
    for block in function.blocks:
        legalizer.legalize_block(block)
    for block in function.blocks:
        for phi in block.phis:
            legalizer.legalize_phi(block, phi)
    if legalizer.has_pairs:
        split_scattered_pairs(function, target)


class _Legalizer(Dwords):
    def __init__(self, function: Function, target: Target) -> None:
        super().__init__(function, target)
        self.bus: list[int] = []  # the scalar values that this instruction reads so far
        self.bus_limit = 0
        self.literal = -1
        self.has_pairs = False

    def legalize_block(self, block: Block) -> None:
        self.enter(block)
        for phi in block.phis:
            self._give_parts(phi.results[0], phi.results[0].bank)
        run = 0
        for inst in block.insts:
            self.line = inst.line
            self.glued = run if inst.flags & g.GLUED else 0
            op = inst.op
            if op.flags & MACHINE or op.index < 0:
                self._legalize(inst)
            elif not self._keep_generic(inst):
                continue
            self.insts.append(inst)
            run = self.glued + 1
        block.insts = self.insts

    def _give_parts(self, result: Temp, bank: int) -> None:
        size = self.target.mask_size if result.width == 1 else (result.width + 31) // 32
        result.bank = bank = SCALAR if result.width == 1 else bank
        result.block = self.block
        if size == 1:
            result.parts = [result]
            return
        result.parts = [self.function.new_dword(bank) for _ in range(size)]
        for part in result.parts:
            part.inst = result.inst
            part.block = self.block

    def _keep_generic(self, inst: Inst) -> bool:
        op = inst.op
        if op is g.PACK or op is g.TUPLE:
            return False
        if op is g.LO16 or op is g.WIDEN:
            inst.results[0].forward = self.flatten(inst.srcs[0])[0]
        elif op is g.LO or op is g.HI:
            inst.results[0].forward = self.flatten(inst.srcs[0])[op is g.HI]
        elif op is g.SPLIT:
            for result, dword in zip(inst.results, self.flatten(inst.srcs[0]), strict=True):
                result.forward = dword
        elif op is g.COPY:
            parts = [
                dword
                if isinstance(dword, Temp) and dword.bank == VECTOR
                else self.copy(dword, VECTOR, self.insts)
                for dword in self.flatten(inst.srcs[0])
            ]
            inst.results[0].forward = self.function.join(parts)
        else:
            if op is g.IF:
                inst.srcs = [self.in_bank(self.flatten(inst.srcs[0]), SCALAR)]
            for result in inst.results:
                self._give_parts(result, result.bank)
            return True
        return False

    def legalize_phi(self, block: Block, phi: Inst) -> None:
        result = phi.results[0]
        assert result.width <= 32, "a phi is wider than a dword"
        self.glued = 0
        for index, src in enumerate(phi.srcs):
            dwords = self.flatten(src)
            first = dwords[0]
            if isinstance(first, Imm) and all(isinstance(dword, Imm) for dword in dwords):
                phi.srcs[index] = first if isinstance(first, Undef) else Imm(first.bits)
                continue
            pred = block.preds[index]
            self.enter(pred)
            phi.srcs[index] = (
                self.in_bank(dwords, result.bank) if result.bank == SCALAR else self._for_phi(first)
            )
            pred.insts[-1:-1] = self.insts

    def _for_phi(self, dword: Source) -> Source:
        if isinstance(dword, Temp) and dword.bank == VECTOR:
            return dword
        return self.copy(dword, VECTOR, self.insts)

    def _legalize(self, inst: Inst) -> None:
        op = inst.op
        if len(inst.srcs) > len(op.srcs):  # v_div_fmas
            slot = Slot("vcc", self.target.mask_size, SGPR, "mask")
            slot.fixed = VCC
            op = inst.op = PinnedOp(op, slot)
        values = [self.flatten(src) for src in inst.srcs]
        if op.base == "v_writelane_b32":
            self._pass_lane_in_m0(inst, values)
        if op.flags & PACKED:
            _read_pairs_in_place(inst, values)
            self.has_pairs = self.has_pairs or op.name in HALVES
        self.bus.clear()
        self.literal = -1
        self.bus_limit = _UNLIMITED
        if op.flags & VALU:
            use_short_literal(inst, values, self.target)
            op = inst.op
            self.bus_limit = constant_bus_limit(op, self.target)
        slots = op.srcs
        srcs = list(inst.srcs)
        # What can only be scalar takes its place on the bus first.
        for index, slot in enumerate(slots):
            if not slot.accepts & (VGPR | AGPR):
                srcs[index] = self._operand(values[index], slot)
        for index, slot in enumerate(slots):
            if slot.accepts & (VGPR | AGPR):
                srcs[index] = self._operand(values[index], slot)
        inst.srcs = srcs
        for index, result in enumerate(inst.results):
            self._give_parts(result, _bank_of(op.defs[index]))

    def _pass_lane_in_m0(self, inst: Inst, values: list[list[Source]]) -> None:
        """M0 is the one register that does not count against the bus here."""
        lane = values[1][0]
        if isinstance(lane, Imm):
            values[1] = [Imm(lane.bits % self.target.wave_size)]
        elif self.target.constant_bus_limit == 1:
            srcs: list[Source] = [self.in_bank(values[1], SCALAR)]
            self.insts.append(Inst(self.table["s_mov_b32"], [Def(M0)], srcs, line=self.line))
            values[1] = [Use(M0)]
            inst.flags |= g.GLUED
            self.glued = 1

    def _operand(self, dwords: list[Source], slot: Slot) -> Source:
        first = dwords[0]
        if isinstance(first, Use):
            return first
        accepts = slot.accepts
        if isinstance(first, Temp) and len(dwords) == 1 and first.bank == VECTOR and accepts & VGPR:
            return first  # as most are
        scalar = True
        constant = True
        for dword in dwords:
            if isinstance(dword, Temp):
                constant = False
                scalar = scalar and dword.bank == SCALAR
        if constant:
            immediate = self._immediate(dwords, slot)
            if immediate is not None:
                return immediate
        if not accepts & (VGPR | AGPR):
            operand = self.in_bank(dwords, SCALAR)
            self.bus.append(_bus_key(operand))
            return operand
        if scalar and accepts & SGPR and not isinstance(first, Undef):
            key = first.id if not constant and len(dwords) == 1 else 0
            if key in self.bus and key or len(self.bus) < self.bus_limit:
                if not key or key not in self.bus:
                    self.bus.append(key)
                return self.in_bank(dwords, SCALAR)
        return self.in_bank(dwords, _bank_of(slot))

    def _immediate(self, dwords: list[Source], slot: Slot) -> Imm | None:
        bits = 0
        for index, dword in enumerate(dwords):
            assert isinstance(dword, Imm)
            if len(dwords) <= 2 and slot.type != "v2f32":
                bits |= dword.bits << 32 * index
            elif index and dword.bits != bits:  # a wider slot repeats its constant
                return None
            else:
                bits = dword.bits
        width = 64 if len(dwords) == 2 and slot.type != "v2f32" else 32
        if slot.size == 1 and slot.type in ("f16", "bf16", "b16"):
            bits, width = bits & 0xFFFF, 16
        elif slot.type == "v2b16" and dwords[0].width == 16:  # op_sel reads its low half only
            return self._inline_or_literal(signed(bits, 16) & DWORD, width, slot)
        if slot.accepts & FIELD:
            if slot.type:  # the literal of v_fmaak or v_fmamk
                self.bus.append(0)
            return Imm(bits, width)
        # What a constant gives the high half, or the later dwords, depends on the instruction.
        is_repeated = slot.size > 2 and slot.type not in ("f32", "b32")
        if bits != 0 and (slot.type in _PAIRS_OF_HALVES or is_repeated):
            return None
        if isinstance(slot, Operand) and slot.style == "mix" and bits not in _ALIKE_AS_HALVES:
            return None
        return self._inline_or_literal(bits, width, slot)

    def _inline_or_literal(self, bits: int, width: int, slot: Slot) -> Imm | None:
        if is_inline(bits, slot):
            return Imm(bits, width)
        if not slot.accepts & LITERAL or not fits_literal(bits, slot):
            return None
        if width == 64 and slot.type != "f64" and bits >> 31:
            return None
        if self.literal < 0 and len(self.bus) < self.bus_limit:
            self.literal = bits
            self.bus.append(0)
        return Imm(bits, width) if self.literal == bits else None


def _read_pairs_in_place(inst: Inst, values: list[list[Source]]) -> None:
    """Two floats that lie the other way round are swapped by op_sel rather than by copies."""
    for index, dwords in enumerate(values):
        low, high = dwords[0], dwords[-1]
        if inst.op.srcs[index].type == "v2f32" and isinstance(low, Temp) and isinstance(high, Temp):
            is_phi = low.inst.op is g.PHI and high.inst.op is g.PHI
            if low.id > high.id and (low.inst is high.inst or is_phi):
                dwords.reverse()
                swapped = {key: inst.mods[key] ^ 1 << index for key in ("op_sel", "op_sel_hi")}
                inst.mods = {**inst.mods, **swapped}


def _bus_key(operand: Temp) -> int:
    return operand.id if len(operand.parts) == 1 else 0


def _bank_of(slot: Slot) -> int:
    return VECTOR if slot.accepts & VGPR else ACCUMULATOR if slot.accepts & AGPR else SCALAR
