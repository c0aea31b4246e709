"""Keep the values of one bank within a number of registers (after Braun and Hack, 2009).

`eviction` chooses which values leave; this module keeps the books and asks for the code.

Ensures: SSA form; SPILL and RELOAD move values to and from a bank of slots.
"""

from __future__ import annotations

from wavesmith.ir.core import Block, Inst, Temp
from wavesmith.ir.generic import APART
from wavesmith.ir.liveness import DEAD, Liveness, room_needed
from wavesmith.ir.pressure import Spill
from wavesmith.regalloc.eviction import Evictor, Resident, plan_evictions
from wavesmith.regalloc.spill_code import SpillCode


def spill(liveness: Liveness, peaks: list[int], limit: int, slot_bank: int) -> list[Spill]:
    """`peaks` is each block's pressure. Gives the values that left their registers."""
    code = SpillCode(liveness.function, liveness.bank, slot_bank)
    decide(liveness, plan_evictions(liveness, peaks, limit), code)
    return code.finish()


def decide(liveness: Liveness, evictor: Evictor, code: SpillCode) -> None:
    """Make every choice. Only `code` and the blocks' lists of instructions change.

    So with a `code` that only counts, training can run this many times on one function.
    """
    spiller = _Spiller(liveness, evictor, code)
    for block in liveness.function.blocks:
        spiller.spill_block(block)
    for block in liveness.function.blocks:
        if len(block.preds) > 1:
            spiller.connect(block)


class _Spiller:
    def __init__(self, liveness: Liveness, evictor: Evictor, code: SpillCode) -> None:
        self.liveness = liveness
        self.bank = liveness.bank
        self.evictor = evictor
        self.limit = evictor.limit
        self.code = code
        self.on_entry: list[Resident] = []
        self.on_exit: list[Resident] = []
        self.resident: Resident = {}

    def spill_block(self, block: Block) -> None:
        self.liveness.mark_last_uses(block)
        self.resident = self._enter(block)
        self.on_entry.append(dict(self.resident))
        insts: list[Inst] = []
        for index, inst in enumerate(block.insts):
            if inst.flags & APART << self.bank and inst is not block.insts[-1]:
                insts.append(inst)
            else:
                self._make_room(block, inst, index, insts)
        block.insts = insts
        self.on_exit.append(self.resident)

    def _enter(self, block: Block) -> Resident:
        live_in = self.liveness.live_in[block.index]
        states = [self.on_exit[pred.index] for pred in block.preds if pred.index < block.index]
        if len(block.preds) < 2:
            return {value: states[0][value] for value in live_in if value in states[0]}
        phis = [value for value in self.liveness.phi_results(block) if value.mark != DEAD]
        chosen = self.evictor.enter(block, phis + live_in, states)
        return {
            value: value.block is not block and all(state.get(value, True) for state in states)
            for value in chosen
        }

    def _make_room(self, block: Block, inst: Inst, index: int, insts: list[Inst]) -> None:
        resident = self.resident
        reads: list[Temp] = []
        for src in inst.srcs:
            if isinstance(src, Temp) and src.bank == self.bank:
                reads += [part for part in src.parts if part not in reads]
        if len(block.succs) > 1 and index + 1 == len(block.insts):
            reads += self.evictor.reloads_before_branch(block, reads)
        written = [part for r in inst.results if r.bank == self.bank for part in r.parts]
        missing = [value for value in reads if value not in resident]
        dying = [value for value in reads if value.mark == index]
        growth = max(len(written) - len(dying), 0)
        if written:
            growth = max(growth, room_needed(inst, self.bank, len(written)))
        excess = len(resident) + len(missing) + growth - self.limit
        if excess > 0:
            for victim in self.evictor.victims(block, index, resident, reads, excess):
                if not resident.pop(victim):
                    insts += self.code.store(victim, block, inst.line)
        for value in missing:
            insts.append(self.code.reload(value, block, inst.line))
            resident[value] = True
        insts.append(inst)
        for value in dying:
            del resident[value]
        for value in written:
            if value.mark != DEAD:
                resident[value] = False

    def connect(self, block: Block) -> None:
        """On each edge: store what the block wants in memory, then load the rest."""
        wanted = self.on_entry[block.index]
        live_in = self.liveness.live_in[block.index]
        phis = [phi for phi in block.phis if phi.results[0].bank == self.bank]
        for place, pred in enumerate(block.preds):
            held = self.on_exit[pred.index]
            jump = pred.insts.pop()
            to_memory = [value for value in live_in if value not in wanted]
            to_registers = [value for value in live_in if value in wanted]
            for phi in phis:
                src = phi.srcs[place]
                if isinstance(src, Temp):
                    (to_registers if phi.results[0] in wanted else to_memory).append(src)
            for value in to_memory:
                if not held.get(value, True):
                    held[value] = True
                    pred.insts += self.code.store(value, pred, jump.line)
            for value in to_registers:
                if value not in held:
                    held[value] = True
                    pred.insts.append(self.code.reload(value, pred, jump.line))
            pred.insts.append(jump)
        for phi in phis:
            if phi.results[0] not in wanted:
                self.code.keep_in_memory(phi, block)
