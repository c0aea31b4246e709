"""The instructions that the spiller asks for, and the SSA form that they need.

A value is stored either wherever it leaves its register, or once after its definition: whichever
runs less often. A store waits for its value, so that of a load is put off for as long as it stays
in the same block. Each reload makes a new value.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import frequency
from wavesmith.ir.cleanup import apply_forwards, remove_trivial_phis, resolve
from wavesmith.ir.core import SCALAR, Block, Function, Inst, Temp, define
from wavesmith.ir.op import LOADS
from wavesmith.ir.operands import Source, Undef
from wavesmith.ir.pressure import FILES, LANE, RECOMPUTED, SCRATCH, Spill
from wavesmith.ir.ssa import Variable
from wavesmith.regalloc.files import constant_of


class _Spilled:
    def __init__(self, function: Function, value: Temp, slot_bank: int, line: int) -> None:
        bank = value.bank
        place = RECOMPUTED if costs_nothing(value) else LANE if bank == SCALAR else SCRATCH
        self.account = Spill(FILES[bank], value.inst.line or line, line, place)
        self.register = Variable(function, 32, bank)
        self.slot = Variable(function, 32, slot_bank)
        self.store_cost = 0  # of storing it wherever it leaves
        self.home: Temp | None = None  # its slot, if that is written once
        self.is_put_off = False  # that store, until it first leaves its register


class SpillCode:
    """Until `finish`, every SPILL and RELOAD names the original value."""

    def __init__(self, function: Function, bank: int, slot_bank: int) -> None:
        self.function = function
        self.bank = bank
        self.slot_bank = slot_bank
        self.first_id = function.id_count
        self.spilled: dict[Temp, _Spilled] = {}
        self.originals: dict[Temp, Temp] = {}  # of each reloaded value
        self.memory_phis: list[tuple[Inst, Block]] = []

    def _record(self, value: Temp, line: int) -> _Spilled:
        record = self.spilled.get(value)
        if record is None:
            record = self.spilled[value] = _Spilled(self.function, value, self.slot_bank, line)
        return record

    def store(self, value: Temp, block: Block, line: int) -> list[Inst]:
        if costs_nothing(value):
            return []
        record = self._record(value, line)
        record.store_cost += frequency(block)
        if block is value.block and value.inst.op.flags & LOADS and self.bank != SCALAR:
            record.is_put_off = True
        return [define(g.SPILL, self.function.new_dword(self.slot_bank), [value], line)]

    def reload(self, value: Temp, block: Block, line: int) -> Inst:
        result = self.function.new_dword(self.bank)
        self.originals[result] = value
        if costs_nothing(value):
            inst = define(value.inst.op, result, list(value.inst.srcs), line)
        else:
            inst = define(g.RELOAD, result, [], line)
        self._record(value, line).account.add_reload(inst, block)
        return inst

    def keep_in_memory(self, phi: Inst, block: Block) -> None:
        slot = self.function.new_dword(self.slot_bank)
        self._record(phi.results[0], block.insts[0].line).home = slot
        phi.results = [slot]
        slot.inst = phi
        self.memory_phis.append((phi, block))

    def finish(self) -> list[Spill]:
        for value, record in self.spilled.items():
            if record.home is None and record.store_cost >= frequency(value.block):
                record.home = self.function.new_dword(self.slot_bank)
        for block in self.function.blocks:
            self._rename(block)
        for phi, block in self.memory_phis:
            phi.srcs = [
                self._in_memory(src, pred) for src, pred in zip(phi.srcs, block.preds, strict=True)
            ]
        for block in self.function.blocks:
            for phi in block.phis:
                if phi.results[0].bank == self.bank:
                    phi.srcs = [
                        self._in_register(s, p) for s, p in zip(phi.srcs, block.preds, strict=True)
                    ]
        for record in self.spilled.values():
            record.register.finish()
            record.slot.finish()
        remove_trivial_phis(self.function, self.first_id)
        for record in self.spilled.values():
            for reload in record.account.reloads:  # a slot may turn out to hold one constant
                reload.srcs = [resolve(src) for src in reload.srcs]
        apply_forwards(self.function, g.APART << self.bank)
        return [record.account for record in self.spilled.values()]

    def _rename(self, block: Block) -> None:
        insts: list[Inst] = []
        for phi in block.phis:
            self._define(phi.results[0], block, insts)
        for inst in block.insts:
            if inst.flags & g.APART << self.bank:
                insts.append(inst)
                continue
            if inst.op is g.SPILL and inst.results[0].id >= self.first_id:
                value = inst.srcs[0]
                assert isinstance(value, Temp)
                record = self.spilled[value]
                if record.home is not None:
                    if record.is_put_off:
                        insts.append(define(g.SPILL, record.home, [value], inst.line))
                    record.is_put_off = False
                    continue
                record.slot.assign(block, inst.results[0])
            inst.srcs = [self._in_register(src, block) for src in inst.srcs]
            insts.append(inst)
            for result in inst.results:
                original = self.originals.get(result)
                if original is None:
                    for part in result.parts:
                        self._define(part, block, insts)
                    continue
                if inst.op is g.RELOAD:
                    inst.srcs = [self._in_memory(original, block)]
                self.spilled[original].register.assign(block, result)
        block.insts = insts

    def _define(self, value: Temp, block: Block, insts: list[Inst]) -> None:
        record = self.spilled.get(value)
        if record is not None:
            record.register.assign(block, value)
            if record.home is not None and not record.is_put_off:
                insts.append(define(g.SPILL, record.home, [value], value.inst.line))

    def _in_register(self, src: Source, block: Block) -> Source:
        if not isinstance(src, Temp) or src.bank != self.bank:
            return src
        parts = src.parts
        for index, part in enumerate(src.parts):
            record = self.spilled.get(part)
            if record is not None:
                current = record.register.read(block)
                assert isinstance(current, Temp)
                parts = [*parts[:index], current, *parts[index + 1 :]]
        return src if parts is src.parts else self.function.join(parts)

    def _in_memory(self, src: Source, block: Block) -> Source:
        if not isinstance(src, Temp):
            return src
        if costs_nothing(src):
            return constant_of(src) or Undef(0)
        record = self.spilled[src]
        return record.slot.read(block) if record.home is None else record.home


def costs_nothing(value: Temp) -> bool:
    return value.inst.op is g.IMPLICIT or constant_of(value) is not None
