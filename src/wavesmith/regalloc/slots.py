"""Where spill slots really are, and the instructions that copy a dword from anywhere to anywhere.

Vector slots are spare AGPRs, and then scratch. Scalar slots are lanes of VGPRs that hold nothing
else, since v_writelane does not heed EXEC. One slot more than asked for serves to break cycles.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, NO_INST, NO_MODS, SCALAR, Access, Inst, Temp, define
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.operands import A0, M0, Def, Imm, Source, Use
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.regalloc.files import FIRST_SCALAR_SLOT, FIRST_VECTOR_SLOT, WIDEST

SPILL_AREA: Final = "spill area"
_SPILL_BASE: Final = -1  # the id of no value, so that offsets tell slots apart


class Copier:
    def __init__(self, target: Target, spare: int) -> None:
        self.target = target
        self.table = opcodes(target)
        self.insts: list[Inst] = []
        self.line = 0
        self.spare = spare  # a register that no value has
        self.used_spare = False
        self.following = NO_INST  # the instruction after a parallel copy

    def start_block(self) -> list[Inst]:
        self.insts = []
        return self.insts

    def emit(
        self, name: str, defs: list[Def], srcs: list[Source], mods: dict[str, int] = NO_MODS
    ) -> Inst:
        self.insts.append(Inst(self.table[name], defs, srcs, mods, self.line))
        return self.insts[-1]

    def copy(self, reg: int, source: Source) -> None:
        raise NotImplementedError

    def rotate(self, cycle: list[int]) -> None:
        """Each takes the next one's value, and the last takes the first's."""
        raise NotImplementedError

    def _spare(self) -> int:
        self.used_spare = True
        return self.spare

    def rotate_through(self, cycle: list[int], spare: int) -> None:
        for reg, origin in zip([spare, *cycle], [*cycle, spare], strict=True):
            self.copy(reg, Use(origin))


class ScratchSlots(Copier):
    def __init__(
        self,
        kernel: KernelFunction,
        target: Target,
        slots: int,
        agprs: int,
        agpr_limit: int,
        spare: int,
    ) -> None:
        super().__init__(target, spare)
        self.kernel = kernel
        self.slots = slots
        self.first_agpr = A0 + agprs
        self.in_agprs = agpr_limit - agprs
        self.start_bytes = kernel.scratch_bytes
        self.bases: dict[int, Temp] = {}  # scalar addresses, past the reach of the offset field

    def start_block(self) -> list[Inst]:
        self.bases = {}
        return super().start_block()

    def _locate(self, reg: int) -> int:
        slot = reg - FIRST_VECTOR_SLOT
        return self.first_agpr + slot if 0 <= slot < self.in_agprs else reg

    def copy(self, reg: int, source: Source) -> None:
        reg = self._locate(reg)
        origin = self._locate(source.reg) if isinstance(source, Use) else -1
        if origin >= 0:
            source = Use(origin)
        is_literal = isinstance(source, Imm) and not -16 <= source.signed() <= 64
        if reg >= FIRST_VECTOR_SLOT and 0 <= origin < FIRST_VECTOR_SLOT:
            self._transfer("store", origin, reg)
        elif origin >= FIRST_VECTOR_SLOT and reg < FIRST_VECTOR_SLOT:
            self._transfer("load", reg, origin)
        elif reg >= FIRST_VECTOR_SLOT or (reg >= A0 and is_literal):
            self.copy(self._spare(), source)
            self.copy(reg, Use(self.spare))
        elif reg >= A0:
            self.emit(
                "v_accvgpr_mov_b32" if origin >= A0 else "v_accvgpr_write_b32_e64",
                [Def(reg)],
                [source],
            )
        else:
            self.emit(
                "v_accvgpr_read_b32_e64" if origin >= A0 else "v_mov_b32_e32", [Def(reg)], [source]
            )

    def rotate(self, cycle: list[int]) -> None:
        if cycle[0] >= FIRST_VECTOR_SLOT:
            self.rotate_through(cycle, FIRST_VECTOR_SLOT + self.slots)
        elif cycle[0] >= A0:
            self.rotate_through(cycle, self._spare())
        else:
            for a, b in zip(cycle, cycle[1:], strict=False):
                self.emit("v_swap_b32", [Def(a), Def(b)], [Use(b), Use(a)])

    def _transfer(self, verb: str, reg: int, slot: int) -> None:
        """Widens the last instruction if it moved the dwords just below."""
        offset = self.start_bytes + 4 * (slot - FIRST_VECTOR_SLOT - self.in_agprs)
        self.kernel.scratch_bytes = max(self.kernel.scratch_bytes, offset + 4)
        if offset + 4 > self.target.max_scratch_bytes:
            raise Unsupported(
                f"@{self.kernel.name} has too little scratch for its spills", self.kernel.line
            )
        size = 1 + self._extendable(verb, reg, offset)
        if size > 1:
            self.insts.pop()
            reg, offset = reg - size + 1, offset - 4 * (size - 1)
        field = offset % (self.target.scratch_offsets[1] + 1)
        srcs: list[Source] = [] if verb == "load" else [Use(reg, size)]
        has_base = offset > field or not self.target.has("scratch_st")
        if has_base:
            srcs.append(self._base(offset - field))
        width = f"dwordx{size}" if size > 1 else "dword"
        name = f"scratch_{verb}_{width}_{'saddr' if has_base else 'st'}"
        inst = self.emit(
            name, [Def(reg, size)] if verb == "load" else NO_DEFS, srcs, {"offset": field}
        )
        inst.access = Access(g.PRIVATE_SPACE)
        inst.access.object = SPILL_AREA
        inst.access.base = _SPILL_BASE
        inst.access.offset_bytes = offset
        inst.access.size_bytes = 4 * size

    def _extendable(self, verb: str, reg: int, offset: int) -> int:
        last = self.insts[-1] if self.insts else NO_INST
        access = last.access
        if access is None or access.object != SPILL_AREA or bool(last.defs) != (verb == "load"):
            return 0
        size = access.size_bytes // 4
        data = last.srcs[0] if verb == "store" else Use(last.defs[0].reg)
        if not isinstance(data, Use) or data.reg + size != reg or reg == A0 or size == WIDEST:
            return 0
        is_aligned = data.reg % self.target.vgpr_alignment(size + 1) == 0
        return size if is_aligned and access.offset_bytes + access.size_bytes == offset else 0

    def _base(self, offset: int) -> Temp:
        if offset not in self.bases:
            base = self.bases[offset] = self.kernel.new_dword(SCALAR)
            self.insts.append(define(self.table["s_mov_b32"], base, [Imm(offset)], self.line))
        return self.bases[offset]


class LaneSlots(Copier):
    def __init__(self, target: Target, slots: int, first_vgpr: int, spare: int) -> None:
        super().__init__(target, spare)
        self.slots = slots
        self.vgprs = slots // target.wave_size + 1 if slots else 0
        self.first_vgpr = first_vgpr

    def _lane(self, slot: int) -> tuple[int, Imm]:
        vgpr, lane = divmod(slot - FIRST_SCALAR_SLOT, self.target.wave_size)
        return self.first_vgpr + vgpr, Imm(lane)

    def copy(self, reg: int, source: Source) -> None:
        origin = source.reg if isinstance(source, Use) else -1
        if reg >= FIRST_SCALAR_SLOT and not 0 <= origin < FIRST_SCALAR_SLOT:
            self.copy(self._spare(), source)
            self.copy(reg, Use(self.spare))
        elif reg >= FIRST_SCALAR_SLOT:
            vgpr, lane = self._lane(reg)
            self.emit("v_writelane_b32", [Def(vgpr)], [source, lane, Use(vgpr)])
        elif origin >= FIRST_SCALAR_SLOT:
            vgpr, lane = self._lane(origin)
            self.emit("v_readlane_b32", [Def(reg)], [Use(vgpr), lane])
        else:
            self.emit("s_mov_b32", [Def(reg)], [source])

    def rotate(self, cycle: list[int]) -> None:
        """Where there is no spare, SCC or M0 may be live here, but never both."""
        if cycle[0] >= FIRST_SCALAR_SLOT:
            self.rotate_through(cycle, FIRST_SCALAR_SLOT + self.slots)
        elif self.spare >= 0:
            self.rotate_through(cycle, self._spare())
        elif M0 not in [use.reg for use in self.following.reads()]:
            self.rotate_through(cycle, M0)
        else:
            for a, b in zip(cycle, cycle[1:], strict=False):
                for reg in (a, b, a):
                    self.emit("s_xor_b32", [Def(reg)], [Use(a), Use(b)])
