"""Keep the values of one bank within a number of registers (after Braun and Hack, 2009).

When there is no room, the value that is needed last leaves; a constant, or a value that is
already stored, is let go sooner. On entering a loop, what it never reads makes way first.

Ensures: SSA form; SPILL and RELOAD move values to and from a bank of slots.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.core import Block, Inst, Loop, Temp
from wavesmith.ir.liveness import DEAD, Liveness, room_needed
from wavesmith.regalloc.files import constant_of
from wavesmith.regalloc.next_use import NextUses
from wavesmith.regalloc.spill_code import SpillCode

_CONSTANT_WEIGHT: Final = 6
_STORED_WEIGHT: Final = 2

Resident = dict[Temp, bool]  # the values in registers, and whether each is also in its slot


def spill(liveness: Liveness, peaks: list[int], limit: int, slot_bank: int) -> int:
    """`peaks` is each block's pressure. Gives how many values went to memory."""
    spiller = _Spiller(
        liveness, peaks, limit, SpillCode(liveness.function, liveness.bank, slot_bank)
    )
    for block in liveness.function.blocks:
        spiller.spill_block(block)
    for block in liveness.function.blocks:
        if len(block.preds) > 1:
            spiller.connect(block)
    return spiller.code.finish()


class _Spiller:
    def __init__(self, liveness: Liveness, peaks: list[int], limit: int, code: SpillCode) -> None:
        self.liveness = liveness
        self.bank = liveness.bank
        self.peaks = peaks
        self.limit = limit
        self.code = code
        self.next_uses = NextUses(liveness)
        self.on_entry: list[Resident] = []
        self.on_exit: list[Resident] = []
        self.resident: Resident = {}
        self.due: dict[Temp, int] = {}  # the next read of each, as far as it is known in this block

    def spill_block(self, block: Block) -> None:
        self.liveness.mark_last_uses(block)
        self.resident = self._enter(block)
        self.on_entry.append(dict(self.resident))
        self.due = {}
        insts: list[Inst] = []
        start = self.next_uses.starts[block.index]
        for index, inst in enumerate(block.insts):
            self._make_room(block, inst, index, start + index, insts)
        block.insts = insts
        self.on_exit.append(self.resident)

    def _enter(self, block: Block) -> Resident:
        live_in = self.liveness.live_in[block.index]
        states = [self.on_exit[pred.index] for pred in block.preds if pred.index < block.index]
        if len(block.preds) < 2:
            return {value: states[0][value] for value in live_in if value in states[0]}
        phis = [value for value in self.liveness.phi_results(block) if value.mark != DEAD]
        loop = block.loop
        if loop is not None and loop.header is block:
            chosen = self._for_loop(loop, phis + live_in, states[0])
        else:
            everywhere = [v for v in live_in if all(v in state for state in states)]
            chosen = self._soonest(block, phis + everywhere, self.limit)
        return {
            value: value.block is not block and all(state.get(value, True) for state in states)
            for value in chosen
        }

    def _for_loop(self, loop: Loop, values: list[Temp], before: Resident) -> list[Temp]:
        header = loop.header
        read = [value for value in values if self.next_uses.is_read_in(value, loop)]
        unread = [value for value in values if not self.next_uses.is_read_in(value, loop)]
        needed = max(self.peaks[header.index : loop.latch.index + 1]) - len(unread)
        chosen = self._soonest(header, read, self.limit)
        room = self.limit - max(needed, len(chosen))
        return chosen + self._soonest(
            header, [v for v in unread if v in before or v.block is header], room
        )

    def _soonest(self, block: Block, values: list[Temp], count: int) -> list[Temp]:
        if len(values) <= count:
            return values
        start = self.next_uses.starts[block.index]
        due = {value: self.next_uses.after(value, block, start) for value in values}
        return sorted(values, key=due.__getitem__)[: max(count, 0)]

    def _make_room(
        self, block: Block, inst: Inst, index: int, position: int, insts: list[Inst]
    ) -> None:
        resident = self.resident
        reads: list[Temp] = []
        for src in inst.srcs:
            if isinstance(src, Temp) and src.bank == self.bank:
                reads += [part for part in src.parts if part not in reads]
        written = [part for r in inst.results if r.bank == self.bank for part in r.parts]
        missing = [value for value in reads if value not in resident]
        dying = [value for value in reads if value.mark == index]
        growth = max(len(written) - len(dying), 0)
        if written:
            growth = max(growth, room_needed(inst, self.bank, len(written)))
        for _ in range(len(resident) + len(missing) + growth - self.limit):
            victim = self._victim(block, position, reads, inst.line)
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

    def _victim(self, block: Block, position: int, reads: list[Temp], line: int) -> Temp:
        best: Temp | None = None
        best_score = -1
        for value, is_stored in self.resident.items():
            due = self.due.get(value, -1)
            if due < position:
                due = self.due[value] = self.next_uses.after(value, block, position)
            score = due - position
            if score * _CONSTANT_WEIGHT > best_score and value not in reads:
                score *= (
                    _CONSTANT_WEIGHT if constant_of(value) else _STORED_WEIGHT if is_stored else 1
                )
                if score > best_score:
                    best, best_score = value, score
        if best is None:
            raise Unsupported(
                "this instruction needs more registers than the kernel may have", line
            )
        return best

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
