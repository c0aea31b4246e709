"""What the hazards that only a particular instruction ends have in common: a forward data flow."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import NO_DEFS, Block, Function, Inst
from wavesmith.ir.operands import Imm, Source, Symbol
from wavesmith.isa.fields import DEPCTR
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.wait_instructions import block_end

# Sets of open hazards, as bit masks under keys of a tracker's choosing. Joins take the union.
State = dict[int, int]

ALU_WAIT: Final = "s_waitcnt_depctr"
_REMEDY_BYTES: Final = 4


class Tracker:
    """Follows one family of hazards through a block."""

    def __init__(self, target: Target) -> None:
        self.table = opcodes(target)
        self.remedies: list[tuple[int, Inst]] = []  # each to go before the position given

    def visit(self, insts: list[Inst], state: State) -> State:
        """Note the remedies that a block needs, and return the state after it."""
        raise NotImplementedError

    def wait_for(self, counter: str, position: int, line: int) -> Inst:
        """Note a wait for one of the ALU's counters to be zero."""
        wait = Inst(self.table[ALU_WAIT], NO_DEFS, [Imm(DEPCTR.pack({counter: 0}), 16)], line=line)
        self.remedies.append((position, wait))
        return wait


def mend(function: Function, tracker: Tracker, entry: State) -> None:
    """Run a tracker until the states settle, then insert what its last visits asked for."""
    blocks = function.blocks
    position = {block: index for index, block in enumerate(blocks)}
    entries: list[State] = [{} for _ in blocks]
    entries[0] = entry
    remedies: list[list[tuple[int, Inst]]] = [[] for _ in blocks]
    is_due = [True] * len(blocks)
    start = 0
    while start < len(blocks):
        sweep, start = range(start, len(blocks)), len(blocks)
        for index in sweep:
            if not is_due[index]:
                continue
            is_due[index] = False
            tracker.remedies = remedies[index] = []
            state = tracker.visit(blocks[index].insts, entries[index].copy())
            for successor in blocks[index].succs:
                following = position[successor]
                if _absorb(entries[following], state):
                    is_due[following] = True
                    if following <= index:
                        start = min(start, following)
    for index, block in enumerate(blocks):
        if remedies[index]:
            _insert(block, remedies[index])


def _absorb(into: State, other: State) -> bool:
    changed = False
    for key, mask in other.items():
        known = into.get(key, 0)
        if mask & ~known:
            into[key] = known | mask
            changed = True
    return changed


def _insert(block: Block, remedies: list[tuple[int, Inst]]) -> None:
    """A remedy for a block's second branch goes before its first, so that both ways have it."""
    end = block_end(block)
    out: list[Inst] = []
    copied = 0
    for position, remedy in remedies:
        position = min(position, end)
        out += block.insts[copied:position]
        copied = position
        if remedy.op.name == ALU_WAIT and out and out[-1].op is remedy.op:
            earlier = out.pop()
            both: list[Source] = [Imm(immediate(earlier) & immediate(remedy), 16)]
            out.append(Inst(remedy.op, NO_DEFS, both, line=earlier.line))
        else:
            out.append(remedy)
            _move_symbols(block.insts, position, end)
    block.insts = out + block.insts[copied:]


def _move_symbols(insts: list[Inst], position: int, end: int) -> None:
    """A relative symbol's addend is its distance from the s_getpc before it, which has grown."""
    for index in range(position, end):
        inst = insts[index]
        if any(isinstance(source, Symbol) and "rel" in source.kind for source in inst.srcs):
            sources = [_moved(source) for source in inst.srcs]
            insts[index] = Inst(inst.op, inst.defs, sources, inst.mods, inst.line)
        elif inst.op.name != ALU_WAIT and not inst.op.name.startswith("s_sext"):
            return


def _moved(source: Source) -> Source:
    if isinstance(source, Symbol):
        return Symbol(source.name, source.kind, source.addend + _REMEDY_BYTES)
    return source


def immediate(inst: Inst) -> int:
    """The simm16 of an instruction that has one."""
    source = inst.srcs[-1]
    assert isinstance(source, Imm)
    return source.bits


def drains(inst: Inst, counter: str) -> bool:
    """Whether an instruction waits for one of the ALU's counters to be zero."""
    return inst.op.name == ALU_WAIT and DEPCTR.fields[counter].read([immediate(inst)]) == 0
