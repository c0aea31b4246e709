"""Turn the registers of a hand-written kernel into SSA values, one for each write of each dword.

A physical register that the code writes stays as it is, and the allocator keeps off it. One that is
only read holds what the launch put there: that is a value like any other, which starts out pinned.

Ensures: legal operands in SSA form. An instruction that keeps part of its destination has an
         opcode of its own, with one more source, tied to the result; `real_ops` has the old one.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import dominance_frontiers
from wavesmith.ir.cleanup import apply_forwards, remove_trivial_phis, resolve
from wavesmith.ir.core import NO_BANK, NO_DEFS, Block, Inst, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import DS, EFFECTS, LOADS, SGPR, STORES, VGPR, Op, Slot
from wavesmith.ir.operands import A0, V0, VCC, Def, Source, Undef, Use
from wavesmith.ir.ssa import Variable
from wavesmith.isa.target import Target
from wavesmith.select.inputs import LAUNCH
from wavesmith.virtual.draft import Draft
from wavesmith.virtual.lanes import Lanes
from wavesmith.virtual.registers import FIRST_VIRTUAL

_UNASSIGNED: Final = Def(-1)
_ANYTHING: Final = Undef(0)  # after `.undef`
# Sources that only say what stays in the destination. They need never have been written.
_KEPT_SOURCES: Final = ("old", "vdst_in", "vdata_in")


class Values:
    def __init__(self, kernel: KernelFunction, target: Target, draft: Draft, lanes: Lanes) -> None:
        self.kernel = kernel
        self.target = target
        self.draft = draft
        self.lanes = lanes
        self.real_ops: dict[Inst, Op] = {}
        self._variables: dict[int, Variable] = {}
        self._inputs: set[int] = set()
        self._reads: list[tuple[Inst, int, Temp]] = []  # that no write in their block precedes

    def build(self) -> None:
        kernel = self.kernel
        launch = self._pin_inputs()
        for block in kernel.blocks:
            for inst in block.insts:
                self._convert(inst, block)
            block.insts = [inst for inst in block.insts if inst.op is not g.IMPLICIT]
        kernel.blocks[0].insts.insert(0, launch)
        frontiers = dominance_frontiers(kernel.blocks)
        for variable in self._variables.values():
            variable.finish(frontiers)
        self._refuse_unwritten()
        remove_trivial_phis(kernel)
        for inst in list(self.real_ops):
            self._untie_if_undefined(inst)
        apply_forwards(kernel)

    def _pin_inputs(self) -> Inst:
        written: set[int] = set()
        named: set[int] = set()
        joined: set[int] = set()  # in one operand with the register below
        for block in self.kernel.blocks:
            for inst in block.insts:
                for write in inst.defs:
                    written.update(range(write.reg, write.reg + write.size))
                for use in inst.reads() + [Use(write.reg, write.size) for write in inst.defs]:
                    if use.reg < self.target.sgprs or V0 <= use.reg < FIRST_VIRTUAL:
                        named.update(range(use.reg, use.reg + use.size))
                        joined.update(range(use.reg + 1, use.reg + use.size))
        launch = Inst(Op(LAUNCH, EFFECTS), NO_DEFS, [], line=self.kernel.line)
        launch.results = []
        self.kernel.reserved = [VCC, VCC + 1]
        for first in sorted(named - joined):
            regs = [first]
            while regs[-1] + 1 in joined:
                regs.append(regs[-1] + 1)
            if first < A0 and written.isdisjoint(regs):
                self._add_input(launch, regs)
            else:
                self.kernel.reserved += regs
        return launch

    def _add_input(self, launch: Inst, regs: list[int]) -> None:
        self._inputs.update(regs)
        slot = Slot("input", len(regs), VGPR if regs[0] >= V0 else SGPR, "")
        slot.fixed = regs[0]
        launch.op.defs.append(slot)
        launch.results.append(self._define(launch, Def(regs[0], len(regs)), self.kernel.blocks[0]))

    def _is_value(self, reg: int) -> bool:
        return reg >= FIRST_VIRTUAL or reg in self._inputs

    def _variable(self, reg: int) -> Variable:
        if reg not in self._variables:
            self._variables[reg] = Variable(self.kernel, 32, self.draft.registers.bank(reg))
        return self._variables[reg]

    def _read(self, reg: int, block: Block) -> Temp:
        value = self._variable(reg).read(block)
        assert isinstance(value, Temp)
        return value

    def _undefined(self, reg: int) -> Temp:
        value = self.kernel.new_dword(self.draft.registers.bank(reg))
        value.forward = _ANYTHING
        return value

    def _define(self, inst: Inst, write: Def, block: Block) -> Temp:
        result = self.kernel.new_operand(self.draft.registers.bank(write.reg), write.size)
        result.inst = inst
        for offset, part in enumerate(result.parts):
            part.inst, part.block = inst, block
            self._variable(write.reg + offset).assign(block, part)
        return result

    def _convert(self, inst: Inst, block: Block) -> None:
        if inst.op is g.IMPLICIT:
            for write in inst.defs:
                for reg in range(write.reg, write.reg + write.size):
                    self._variable(reg).assign(block, self._undefined(reg))
            return
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Use) and self._is_value(src.reg):
                inst.srcs[index] = self._operand(inst, index, src, block)
        if any(self._is_value(write.reg) for write in inst.defs):
            self._tie(inst, block)
            inst.results = [self._result(inst, index, block) for index in range(len(inst.defs))]
        flags = inst.op.flags
        if self.target.xnack_replay and flags & (LOADS | STORES) == LOADS and not flags & DS:
            inst.flags |= g.REPLAYED

    def _operand(self, inst: Inst, index: int, src: Use, block: Block) -> Temp:
        parts = [self._read(reg, block) for reg in range(src.reg, src.reg + src.size)]
        if inst.op.srcs[index].name not in _KEPT_SOURCES:
            for offset, part in enumerate(parts):
                if part.block is not block:
                    self._reads.append((inst, src.reg + offset, part))
        return self.kernel.join(parts)

    def _result(self, inst: Inst, index: int, block: Block) -> Temp:
        write = inst.defs[index]
        if self._is_value(write.reg):
            inst.defs[index] = _UNASSIGNED
            return self._define(inst, write, block)
        filler = self.kernel.new_temp(32 * write.size)  # so that results and defs stay in step
        filler.bank = NO_BANK
        return filler

    def _tie(self, inst: Inst, block: Block) -> None:
        real, write = inst.op, inst.defs[0]
        kept = self.lanes.kept.get(inst)
        is_tied = any(slot.tied == 0 for slot in real.srcs)
        if kept is None or is_tied or not self._is_value(write.reg):
            return
        regs = range(write.reg, write.reg + write.size)
        old = [self._read(reg, block) if reg in kept else self._undefined(reg) for reg in regs]
        inst.srcs.append(self.kernel.join(old))
        inst.op = _keeping(real)
        self.real_ops[inst] = real

    def _untie_if_undefined(self, inst: Inst) -> None:
        old = inst.srcs[-1]
        if isinstance(old, Temp) and all(isinstance(resolve(part), Undef) for part in old.parts):
            inst.srcs.pop()
            inst.op = self.real_ops.pop(inst)

    def _refuse_unwritten(self) -> None:
        """What only a later trip of a loop could have written counts as unwritten."""
        unwritten: set[Temp] = set()
        for block in self.kernel.blocks:
            for phi in block.phis:
                pairs = zip(phi.srcs, block.preds, strict=True)
                earlier = [src for src, pred in pairs if pred.index < block.index]
                if all(_is_unwritten(src, unwritten) for src in earlier):
                    unwritten.add(phi.results[0])
        faults = [(i.offset_bytes, reg) for i, reg, v in self._reads if _is_unwritten(v, unwritten)]
        if faults:
            place, reg = min(faults)
            name = self.draft.registers.spell(reg)
            problem = f"{name} is read before anything writes it; if any value will do, use .undef"
            raise self.draft.blame(InputError(problem), self.draft.written[place].statement)


def _is_unwritten(source: Source, unwritten: set[Temp]) -> bool:
    value = resolve(source)
    return value in unwritten if isinstance(value, Temp) else value is not _ANYTHING


def _keeping(real: Op) -> Op:
    old = Slot("old", real.defs[0].size, real.defs[0].accepts, "")
    old.tied = 0
    op = Op(real.name + ".keeping", real.flags)
    op.index = real.index
    op.defs, op.srcs = real.defs, [*real.srcs, old]
    op.implicit_reads, op.implicit_writes = real.implicit_reads, real.implicit_writes
    return op
