"""Give each value of one bank a register, block by block, following the plan.

A value that the plan left out takes the register that stays free longest, and moves on when that
is needed. Moves go before the instruction that needs them, and on edges where two blocks disagree.

Requires: no more values live than the plan's limit, no critical edges, and what `coalesce` ensures.
Ensures:  the bank's operands are physical, and its phis are gone.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_DEFS, SCALAR, Block, Inst, Temp
from wavesmith.ir.liveness import DEAD, Liveness, clobbers_early, tied_source
from wavesmith.ir.operands import VCC, Def, Use
from wavesmith.isa.target import Target
from wavesmith.regalloc.edges import Borders, Moves, connect_blocks
from wavesmith.regalloc.files import FIRST_REGISTER, alignment, constant_of, pinned_register
from wavesmith.regalloc.plan import Plan
from wavesmith.regalloc.ranges import STEP
from wavesmith.regalloc.registers import NOTHING_DIES, NOWHERE, Registers
from wavesmith.regalloc.shuffle import Shuffle

UNASSIGNED: Final = Def(-1)


def assign_registers(liveness: Liveness, plan: Plan, target: Target) -> int:
    """Gives the number of registers up to the last one used, VCC aside."""
    assigner = _Assigner(liveness, Registers(plan), target)
    for reg in plan.reserved:
        assigner.note_used(reg + 1)
    for block in liveness.function.blocks:
        assigner.assign_block(block)
    connect_blocks(liveness, assigner.borders)
    return assigner.used


class _Assigner:
    def __init__(self, liveness: Liveness, registers: Registers, target: Target) -> None:
        self.liveness = liveness
        self.registers = registers
        self.target = target
        self.bank = liveness.bank
        self.first = FIRST_REGISTER[self.bank]
        self.borders = Borders(liveness)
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
        apart = g.APART << self.bank
        registers.position += 2
        for index, inst in enumerate(block.insts):
            if inst.flags & apart or self._assign(inst, index, insts):
                insts.append(inst)
            # Copies made since the ranges were measured have no position of their own.
            if not inst.flags & g.SQUEEZED:
                registers.position += STEP
        block.insts = insts
        self.borders.on_exit.append(self.borders.strays(self.liveness.live_out[block.index]))
        registers.empty()

    def _enter(self, block: Block) -> None:
        registers = self.registers
        borders = self.borders
        registers.stamp += 1
        registers.dying = NOTHING_DIES
        live_in = self.liveness.live_in[block.index]
        if len(block.preds) > 1:
            self._enter_join(block, live_in)
            return
        for value in live_in:
            registers.put(value, borders.find(borders.on_exit[block.preds[0].index], value))
        borders.on_entry.append({})

    def _enter_join(self, block: Block, live_in: list[Temp]) -> None:
        """Values go back to their planned registers, unless all ways in agree on another."""
        registers = self.registers
        borders = self.borders
        exits = [borders.on_exit[pred.index] for pred in block.preds if pred.index < block.index]
        is_header = len(exits) < len(block.preds)
        place = [pred.index < block.index for pred in block.preds].index(True)
        rest: list[Temp] = []
        phis: list[Temp] = []
        for phi in block.phis:
            result, src = phi.results[0], phi.srcs[place]
            if result.bank == self.bank and result.mark != DEAD:
                phis.append(result)
                result.reg = borders.find(exits[0], src) if isinstance(src, Temp) else NOWHERE
                if not self._try_put(result, registers.planned_for(result)):
                    rest.append(result)
        for value in live_in:
            value.reg = borders.find(exits[0], value)
            planned = registers.planned_for(value)
            stays = planned != value.reg and not is_header
            for other in exits:
                stays = stays and borders.find(other, value) == value.reg
            if stays or not self._try_put(value, planned):
                rest.append(value)
        end = registers.groups.ranges.starts[block.index + 1]
        if is_header and block.loop is not None:
            end = registers.groups.ranges.starts[block.loop.latch.index + 1]
        self._settle(rest, end if is_header else 0)
        borders.strays(phis)
        borders.on_entry.append(borders.strays(live_in))

    def _settle(self, values: list[Temp], end: int) -> None:
        """Each stays where it was if it can do so until `end`, or else as long as anywhere."""
        registers = self.registers
        homeless: list[Temp] = []
        for value in values:
            until = min(end, registers.end_of(value))
            lasts = value.reg >= 0 and registers.wanted_from(value.reg) >= until
            if not (lasts and self._try_put(value, value.reg)):
                homeless.append(value)
        for value in homeless:
            reg = registers.intended([value], 1)
            if reg < 0 or not registers.is_free(reg):
                reg = registers.find_one(registers.end_of(value))
                if value.reg >= 0 and registers.is_free(value.reg):
                    if reg < 0 or registers.wanted_from(reg) < min(end, registers.end_of(value)):
                        reg = value.reg
            if not self._try_put(value, reg):
                registers.take_one(value)

    def _try_put(self, value: Temp, reg: int) -> bool:
        if reg < 0 or self.registers.holders[reg] is not None:
            return False
        self.registers.put(value, reg)
        self.note_used(reg + 1)
        return True

    def note_used(self, end: int) -> None:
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
        if not in_place:
            Shuffle(self.registers, self.target, bank, inst, index, False).run()
        if writes and not self._find_results(inst, index, None):
            shuffle = Shuffle(self.registers, self.target, bank, inst, index, True)
            shuffle.run()
            found = self._find_results(inst, index, shuffle.results)
            assert found, "the spiller left no register free"
        if self.registers.origins:
            self._add_moves(inst, insts)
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
        """Fill `chosen`, breaking up no tuple. `cleared` are places that a shuffle has made."""
        registers = self.registers
        registers.stamp += 1
        registers.dying = NOTHING_DIES if clobbers_early(inst) else index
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
        size = len(parts)
        end = registers.end_of(parts[0])
        group = registers.groups.find(parts[0])
        if group is None:
            reg = self._addend(inst)
            if reg >= 0 and registers.is_free(reg) and registers.wanted_from(reg) >= end:
                return reg
            return registers.find_one(end)
        align = alignment(self.target, self.bank, size)
        intended = registers.intended(parts, align)
        if intended >= 0 and registers.is_window_free(intended, size):
            return intended
        if intended >= 0 and registers.replan(group):
            return registers.planned_for(parts[0])
        if intended >= 0 and group.is_planned:
            if registers.clear(intended, size, self._fixed_sources(inst)):
                return intended
        return registers.find_window(size, align, end)

    def _addend(self, inst: Inst) -> int:
        """In its place, a multiply-add has a short encoding."""
        addend = inst.srcs[2] if len(inst.srcs) == 3 else None
        if isinstance(addend, Temp) and addend.bank == self.bank:
            return addend.reg if addend.reg < self.registers.limit else NOWHERE
        return NOWHERE

    def _fixed_sources(self, inst: Inst) -> list[Temp]:
        """Those that cannot move on their own."""
        fixed: list[Temp] = []
        for number, src in enumerate(inst.srcs):
            if isinstance(src, Temp) and src.bank == self.bank:
                if len(src.parts) > 1 or pinned_register(inst, number, False, self.bank) >= 0:
                    fixed += src.parts
        for number in range(len(inst.results)):
            tied = tied_source(inst, number)
            src = inst.srcs[tied] if tied >= 0 else inst.results[number]
            if isinstance(src, Temp):
                fixed += src.parts
        return fixed

    def _add_moves(self, inst: Inst, insts: list[Inst]) -> None:
        moves = Moves(self.bank)
        for value, origin in self.registers.origins.items():
            moves.add(value.reg, origin)
            self.note_used(value.reg + 1)
        insts += moves.instructions(inst.line)
        self.registers.origins.clear()

    def _read(self, inst: Inst, index: int) -> None:
        for number, src in enumerate(inst.srcs):
            if not isinstance(src, Temp) or src.bank != self.bank:
                continue
            reg = src.parts[0].reg
            use = self.uses[reg]
            if use is None or use.size != len(src.parts):
                use = self.uses[reg] = Use(self.first + reg, len(src.parts))
            inst.srcs[number] = use
            for part in src.parts:
                if part.mark == index:
                    self.registers.release(part)

    def _write(self, inst: Inst) -> None:
        if inst.defs is NO_DEFS:
            inst.defs = [UNASSIGNED for _ in inst.results]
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
            self.note_used(reg)
