"""Give each value of one bank a register, block by block, following the plan where it can.

A value may move during its life. Moves go before the instruction that needs them, and on edges
where two blocks disagree.

Requires: no more values live than `limit`, no critical edges, and what `coalesce` ensures.
Ensures:  the bank's operands are physical, and its phis are gone.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, SCALAR, Block, Inst, Temp
from wavesmith.ir.liveness import DEAD, Liveness, clobbers_early, tied_source
from wavesmith.ir.operands import VCC, Def, Source, Use
from wavesmith.isa.target import Target
from wavesmith.regalloc.edges import Moves, connect_blocks
from wavesmith.regalloc.files import FIRST_REGISTER, alignment, constant_of, pinned_register
from wavesmith.regalloc.groups import Groups
from wavesmith.regalloc.ranges import STEP
from wavesmith.regalloc.registers import NOWHERE, Registers
from wavesmith.regalloc.shuffle import Shuffle

UNASSIGNED: Final = Def(-1)


def assign_registers(
    liveness: Liveness, groups: Groups, planned: list[list[int]], target: Target, limit: int
) -> int:
    """Gives the number of registers up to the last one used, VCC aside."""
    assigner = _Assigner(liveness, Registers(groups, planned, limit), target)
    for block in liveness.function.blocks:
        assigner.assign_block(block)
    connect_blocks(liveness, assigner.on_entry, assigner.on_exit)
    return assigner.used


class _Assigner:
    def __init__(self, liveness: Liveness, registers: Registers, target: Target) -> None:
        self.liveness = liveness
        self.registers = registers
        self.target = target
        self.bank = liveness.bank
        self.first = FIRST_REGISTER[self.bank]
        self.on_entry: list[dict[Temp, int]] = []  # only for blocks with several predecessors
        self.on_exit: list[dict[Temp, int]] = []
        self.used = 0
        self.chosen: list[int] = []  # for each result of this instruction
        self.uses: list[Use | None] = [None] * len(registers.holders)
        self.defs: list[Def | None] = [None] * len(registers.holders)

    def assign_block(self, block: Block) -> None:
        registers = self.registers
        registers.position = registers.groups.ranges.starts[block.index]
        self.liveness.mark_last_uses(block)
        self._enter(block)
        insts: list[Inst] = []
        registers.position += 2
        for index, inst in enumerate(block.insts):
            if self._assign(inst, index, insts):
                insts.append(inst)
            # Copies made since the ranges were measured have no position of their own.
            if not inst.flags & g.SQUEEZED:
                registers.position += STEP
        block.insts = insts
        self.on_exit.append({value: value.reg for value in self.liveness.live_out[block.index]})
        for value in self.liveness.live_out[block.index]:
            registers.holders[value.reg] = None

    def _enter(self, block: Block) -> None:
        registers = self.registers
        registers.stamp += 1
        registers.dying = NOWHERE - 1
        live_in = self.liveness.live_in[block.index]
        if len(block.preds) < 2:
            for value in live_in:
                registers.put(value, self.on_exit[block.preds[0].index][value])
            self.on_entry.append({})
            return
        place = [pred.index < block.index for pred in block.preds].index(True)
        before = self.on_exit[block.preds[place].index]
        wanted = {value: before[value] for value in live_in}
        for phi in block.phis:
            result, src = phi.results[0], phi.srcs[place]
            if result.bank == self.bank and result.mark != DEAD:
                wanted[result] = before[src] if isinstance(src, Temp) else NOWHERE
        unplanned = [v for v in wanted if not self._try_put(v, registers.planned_for(v))]
        for value in [v for v in unplanned if not self._try_put(v, wanted[v])]:
            registers.put(value, registers.find_room([value], 1))
        self.on_entry.append({value: value.reg for value in wanted})
        for value in wanted:
            self._note_used(value.reg + 1)

    def _try_put(self, value: Temp, reg: int) -> bool:
        if reg < 0 or self.registers.holders[reg] is not None:
            return False
        self.registers.put(value, reg)
        return True

    def _note_used(self, end: int) -> None:
        if end > self.used and not (self.bank == SCALAR and end > VCC):
            self.used = end

    def _assign(self, inst: Inst, index: int, insts: list[Inst]) -> bool:
        """False if the instruction turns out to be needless."""
        bank = self.bank
        reads = writes = False
        in_place = True
        for number, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.bank == bank:
                reads = True
                in_place = in_place and self._is_in_place(inst, number, src.parts)
        for result in inst.results:
            if result.bank == bank:
                if (
                    result.mark == DEAD
                    and len(result.parts) == 1
                    and constant_of(result) is not None
                ):
                    return False
                writes = True
        if not in_place or (writes and not self._find_results(inst, index, None)):
            self._shuffle(inst, index, insts)
        if reads:
            self._read(inst, index)
        if writes:
            self._write(inst)
        return inst.op is not g.IMPLICIT or not writes

    def _is_in_place(self, inst: Inst, number: int, parts: list[Temp]) -> bool:
        first = parts[0].reg
        pinned = pinned_register(inst, number, False, self.bank)
        if pinned >= 0 and pinned != first:
            return False
        if len(parts) == 1:
            return True
        for offset, part in enumerate(parts):
            if part.reg != first + offset:
                return False
        return pinned >= 0 or first % alignment(self.target, self.bank, len(parts)) == 0

    def _find_results(self, inst: Inst, index: int, cleared: list[int] | None) -> bool:
        """Fill `chosen`, without moving anything. `cleared` are places that a shuffle has made."""
        registers = self.registers
        registers.stamp += 1
        registers.dying = NOWHERE - 1 if clobbers_early(inst) else index
        self.chosen.clear()
        for number, result in enumerate(inst.results):
            reg = NOWHERE
            if result.bank == self.bank:
                tied = tied_source(inst, number)
                if tied >= 0:
                    src = inst.srcs[tied]
                    assert isinstance(src, Temp)
                    reg = src.parts[0].reg
                elif cleared is not None and cleared[number] >= 0:
                    reg = cleared[number]
                elif inst.op.index < 0 and cleared is None:  # pinned results and clobbers
                    return False
                else:
                    reg = self._find_room(inst, result.parts)
                if reg < 0:
                    return False
                registers.lock(reg, len(result.parts))
            self.chosen.append(reg)
        return True

    def _find_room(self, inst: Inst, parts: list[Temp]) -> int:
        registers = self.registers
        if len(parts) == 1 and len(inst.srcs) == 3 and registers.groups.find(parts[0]) is None:
            addend = inst.srcs[2]  # in its place, a multiply-add has a short encoding
            if (
                isinstance(addend, Temp)
                and addend.bank == self.bank
                and 0 <= addend.reg < registers.limit
            ):
                is_unwanted = registers.wanted_from(addend.reg) >= registers.end_of(parts[0])
                if is_unwanted and registers.is_free(addend.reg):
                    return addend.reg
        return registers.find_room(parts, alignment(self.target, self.bank, len(parts)))

    def _shuffle(self, inst: Inst, index: int, insts: list[Inst]) -> None:
        shuffle = Shuffle(self.registers, self.target, self.bank, inst, index)
        shuffle.run()
        moves = Moves(self.bank)
        for value, origin in shuffle.origins.items():
            moves.add(value.reg, origin)
            self._note_used(value.reg + 1)
        insts += moves.instructions(inst.line)
        found = self._find_results(inst, index, shuffle.results)
        assert found, "the spiller left no register free"

    def _read(self, inst: Inst, index: int) -> None:
        srcs: list[Source] = []
        for src in inst.srcs:
            if not isinstance(src, Temp) or src.bank != self.bank:
                srcs.append(src)
                continue
            reg = src.parts[0].reg
            use = self.uses[reg]
            if use is None or use.size != len(src.parts):
                use = self.uses[reg] = Use(self.first + reg, len(src.parts))
            srcs.append(use)
            for part in src.parts:
                if part.mark == index:
                    self.registers.holders[part.reg] = None
        inst.srcs = srcs

    def _write(self, inst: Inst) -> None:
        if inst.defs is NO_DEFS:
            inst.defs = [UNASSIGNED] * len(inst.results)
        for number, result in enumerate(inst.results):
            if result.bank != self.bank:
                continue
            reg = self.chosen[number]
            write = self.defs[reg]
            if write is None or write.size != len(result.parts):
                write = self.defs[reg] = Def(self.first + reg, len(result.parts))
            inst.defs[number] = write
            for part in result.parts:
                if part.mark != DEAD:
                    self.registers.put(part, reg)
                reg += 1
            self._note_used(reg)
