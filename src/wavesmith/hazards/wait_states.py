"""Keep conflicting instructions the required number of wait states apart, on every path.

Blocks are taken in layout order, each starting from the recent instructions of its predecessors.
Where an instruction comes too soon, a later independent ALU instruction moves up to fill the gap,
and failing that s_nop does. The edges into loop headers are left for last: their nops go at the
end of the predecessor, which keeps them out of a loop that does not need them. More nops never
bring two instructions closer, so nothing has to be repeated.

Requires: physical registers, and all waits in place.
Ensures:  every row of `rules.WAIT_STATES`, the matrix timings and the XNACK rule hold.
"""

from __future__ import annotations

from typing import Final

from wavesmith.hazards.classes import reads_zero_flag
from wavesmith.hazards.clauses import Clause
from wavesmith.hazards.flow import immediate
from wavesmith.hazards.footprint import Footprint
from wavesmith.hazards.rulebook import Issued, Roles, rulebook_of
from wavesmith.hazards.window import Window
from wavesmith.ir import op as flags
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Label
from wavesmith.ir.generic import AUTHORED, GLUED, PINNED
from wavesmith.ir.operands import Imm, Symbol
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.wait_instructions import block_end

_LONGEST_NOP: Final = 16
_LOOKAHEAD: Final = 12  # instructions searched for a filler

# Nothing moves across these. Waits are among them, so a filler never passes one that it needs.
_FENCES: Final = flags.EFFECTS | flags.BRANCH
# MFMAs stay where the scheduler put them.
_STAYS: Final = _FENCES | flags.MFMA | flags.MACHINE & ~(flags.SALU | flags.VALU)


def insert_wait_states(function: Function, target: Target, fill: bool) -> None:
    book = rulebook_of(target)
    if book.rows:
        _Resolver(function, target, fill).run()


class _Resolver:
    def __init__(self, function: Function, target: Target, fill: bool) -> None:
        self.blocks = function.blocks
        self.book = rulebook_of(target)
        self.nop = opcodes(target)["s_nop"]
        self.roles = [[self.book.roles(inst.op) for inst in block.insts] for block in self.blocks]
        self.starts = 0
        self.ends = 0
        has_f64 = False
        for block_roles in self.roles:
            for roles in block_roles:
                self.starts |= roles.starts
                self.ends |= roles.ends
                fill = fill and not roles.changes_operands
                has_f64 = has_f64 or roles.is_f64_mfma
        self.fill = fill
        self.window = Window(self.book, target.name, self.ends, has_f64)
        self.clause = Clause() if target.xnack_replay else None
        self.skipped = Footprint()
        self.position = {block: index for index, block in enumerate(self.blocks)}
        self.is_header = [False] * len(self.blocks)
        for index, block in enumerate(self.blocks):
            for successor in block.succs:
                if self.position[successor] <= index:
                    self.is_header[self.position[successor]] = True
        self.arrivals: list[list[Issued]] = [[] for _ in self.blocks]
        self.deferred: list[tuple[Block, Block, list[Issued]]] = []

    def run(self) -> None:
        if not self.starts & self.ends and self.clause is None:
            return
        for index, block in enumerate(self.blocks):
            arrivals = self.arrivals[index]
            self.window.reset(_nearest(arrivals) if len(block.preds) > 1 else arrivals)
            self._resolve_block(block, self.roles[index])
        for source, successor, recent in self.deferred:
            shortage = self._shortage_beyond(successor, recent)
            if shortage:
                end = block_end(source)
                padded = source.insts[:end]
                self._add_nops(padded, shortage, successor.insts[0].line if successor.insts else 0)
                source.insts = padded + source.insts[end:]

    def _resolve_block(self, block: Block, all_roles: list[Roles]) -> None:
        insts = list(block.insts)
        out: list[Inst] = []
        end = block_end(block)
        for position in range(end):
            shortage = self._shortage(insts[position], all_roles[position])
            if shortage and not (self.fill and self._bring_filler(insts, all_roles, position)):
                self._pad(out, shortage, insts[position].line)
            self._issue(out, insts[position], all_roles[position])
        for position in range(end, len(insts)):
            self._pad(
                out, self._shortage(insts[position], all_roles[position]), insts[position].line
            )
        for successor in block.succs:
            self._leave(block, successor, _branches_until(insts, end, successor))
        for position in range(end, len(insts)):
            self._issue(out, insts[position], all_roles[position])
        block.insts = out

    def _shortage(self, inst: Inst, roles: Roles) -> int:
        shortage = self.window.shortage(inst, roles)
        if not shortage and self.clause is not None and self.clause.must_end_before(inst):
            return 1
        return shortage

    def _issue(self, out: list[Inst], inst: Inst, roles: Roles) -> None:
        out.append(inst)
        self.window.issue(inst, roles)
        if self.clause is not None:
            self.clause.issue(inst)

    def _bring_filler(self, insts: list[Inst], all_roles: list[Roles], position: int) -> bool:
        """Move the first later instruction that may issue now to `position`, if there is one."""
        skipped = self.skipped
        skipped.clear()
        for later in range(position + 1, min(position + _LOOKAHEAD + 1, len(insts))):
            passed = insts[later - 1]
            if passed.op.flags & _FENCES or _is_pinned(passed):
                break
            skipped.add(passed)
            inst, roles = insts[later], all_roles[later]
            if inst.op.flags & _STAYS or inst.flags & (AUTHORED | GLUED):
                continue
            if not skipped.commutes_with(inst) or _is_pinned(inst):
                continue
            if self.window.shortage(inst, roles) == 0:
                for index in range(later, position, -1):
                    insts[index] = insts[index - 1]
                    all_roles[index] = all_roles[index - 1]
                insts[position], all_roles[position] = inst, roles
                return True
        return False

    def _pad(self, out: list[Inst], states: int, line: int) -> None:
        if states:
            self._add_nops(out, states, line)
            self.window.now += states
            if self.clause is not None:
                self.clause.unit = 0

    def _add_nops(self, out: list[Inst], states: int, line: int) -> None:
        if out and out[-1].op is self.nop and immediate(out[-1]) < _LONGEST_NOP:
            line = out[-1].line
            states += immediate(out.pop()) + 1
        while states:
            step = min(states, _LONGEST_NOP)
            out.append(Inst(self.nop, NO_DEFS, [Imm(step - 1, 16)], line=line))
            states -= step

    def _leave(self, block: Block, successor: Block, elapsed: int) -> None:
        recent = self.window.snapshot(elapsed)
        if not recent:
            return
        index = self.position[successor]
        if self.is_header[index]:
            self.deferred.append((block, successor, recent))
        else:
            self.arrivals[index] += recent

    def _shortage_beyond(self, entered: Block, recent: list[Issued]) -> int:
        """The most wait states that any path from an edge lacks after these instructions."""
        window = self.window
        shortage = 0
        work = [(entered, 0)]
        seen = {(entered, 0)}
        while work:
            block, now = work.pop()
            window.reset(recent, now)
            end = block_end(block)
            for position, inst in enumerate(block.insts):
                if window.is_clear():
                    break
                roles = self.book.roles(inst.op)
                shortage = max(shortage, window.shortage(inst, roles))
                if position < end:
                    window.pass_over(inst, roles)
            if window.is_clear():
                continue
            for successor in block.succs:
                arrival = (successor, window.now + _branches_until(block.insts, end, successor))
                if arrival not in seen:
                    seen.add(arrival)
                    work.append(arrival)
        return shortage


def _branches_until(insts: list[Inst], end: int, successor: Block) -> int:
    """How many of a block's branches, which start at `end`, issue on the way to a successor."""
    for position in range(end, len(insts)):
        for source in insts[position].srcs:
            if isinstance(source, Label) and source.block is successor:
                return position - end + 1
    return len(insts) - end


def _nearest(arrivals: list[Issued]) -> list[Issued]:
    """One entry for each instruction: that of its shortest path."""
    nearest: dict[Inst, Issued] = {}
    for entry in arrivals:
        known = nearest.get(entry.inst)
        if known is None or entry.time > known.time:
            nearest[entry.inst] = entry
    return list(nearest.values())


def _is_pinned(inst: Inst) -> bool:
    """A symbol may count from s_getpc, and VCCZ and EXECZ hide the register that they read."""
    for source in inst.srcs:
        if isinstance(source, Symbol):
            return True
    return inst.flags & PINNED != 0 or reads_zero_flag(inst)
