"""Tell RDNA of the VALU stalls that are certain, so that another wave can use the time.

s_delay_alu changes speed only (RDNA3 §5.7, RDNA4 §5.8), and is an instruction to fetch like any
other. So we name a dependency only if its producer is in the same block and the stall is a long
one, put two in one instruction where they are near enough, and leave out those that save little.

Requires: finished code. Runs after `hazards.resolve`, and undoes nothing of it.
"""

from __future__ import annotations

from typing import Final

from wavesmith.hazards.flow import ALU_WAIT, drains, immediate
from wavesmith.ir import op as flags
from wavesmith.ir.core import NO_DEFS, Function, Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import EXEC, REGISTERS, Imm, Use
from wavesmith.isa.fields import DELAY_ALU, DELAY_IDS, DELAY_SKIPS
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

# Cycles from issue to result, from LLVM's SISchedule.td.
_VALU_CYCLES: Final = 5
_TRANS_CYCLES: Final = 10
_LEAST_STALL: Final = _VALU_CYCLES - 1  # that of using a result at once

# How far back a dependency can be named.
_VALUS_BACK: Final = 4
_TRANS_BACK: Final = 3
_FIRST_VALU_ID: Final = DELAY_IDS.index("VALU_DEP_1")
_FIRST_TRANS_ID: Final = DELAY_IDS.index("TRANS32_DEP_1")


def insert_delays(function: Function, target: Target, least_saving: int = 8) -> None:
    """Add each s_delay_alu whose stalls come to `least_saving` simulated cycles or more."""
    if not target.has("delay_alu"):
        return
    delay = opcodes(target)["s_delay_alu"]
    pipeline = _Pipeline()
    for block in function.blocks:
        if not any(inst.op is delay for inst in block.insts):  # else the author has seen to it
            stalls = _find_stalls(block.insts, pipeline)
            if stalls:
                block.insts = _with_delays(block.insts, stalls, delay, least_saving)


class _Stall:
    def __init__(self, position: int, cycles: int, dependency: int) -> None:
        self.position = position
        self.cycles = cycles
        self.dependency = dependency  # as a value of instid


class _Pipeline:
    """When each register's VALU result arrives, if every instruction issues as soon as it can."""

    def __init__(self) -> None:
        self.cycle = 0
        self.valus = 0
        self.trans = 0
        self.ready = [0] * REGISTERS
        self.producer = [0] * REGISTERS  # its number among the VALUs; negative, among the others

    def settle(self) -> None:
        self.cycle += _TRANS_CYCLES

    def last_to_arrive(self, inst: Inst) -> int:
        """The register that an instruction has to wait for longest, or -1."""
        last, latest = -1, self.cycle
        for source in inst.srcs:
            if isinstance(source, Use):
                for reg in range(source.reg, source.reg + source.size):
                    if self.ready[reg] > latest:
                        last, latest = reg, self.ready[reg]
        return last

    def dependency(self, reg: int) -> int:
        """The value of instid that names a register's producer, or 0."""
        producer = self.producer[reg]
        if producer < 0:
            back = self.trans + producer
            return _FIRST_TRANS_ID + back if back < _TRANS_BACK else 0
        back = self.valus - producer
        return _FIRST_VALU_ID + back if back < _VALUS_BACK else 0

    def issue(self, inst: Inst) -> None:
        if inst.op.flags & flags.TRANS:
            self.trans += 1
            producer, ready = -self.trans, self.cycle + _TRANS_CYCLES
        else:
            self.valus += 1
            producer, ready = self.valus, self.cycle + _VALU_CYCLES
        for written in inst.defs:
            for reg in range(written.reg, written.reg + written.size):
                if not EXEC - 1 <= reg <= EXEC + 1:
                    self.producer[reg] = producer
                    self.ready[reg] = ready


def _find_stalls(insts: list[Inst], pipeline: _Pipeline) -> list[_Stall]:
    """Those that are long enough to name, outside clauses."""
    pipeline.settle()
    stalls: list[_Stall] = []
    clause_end = 0
    for position, inst in enumerate(insts):
        if inst.op.flags & flags.VALU:
            reg = pipeline.last_to_arrive(inst)
            if reg >= 0:
                cycles = pipeline.ready[reg] - pipeline.cycle
                dependency = pipeline.dependency(reg)
                if cycles >= _LEAST_STALL and dependency and position >= clause_end:
                    stalls.append(_Stall(position, cycles, dependency))
                pipeline.cycle += cycles
            pipeline.issue(inst)
        elif inst.op.name == "s_clause":
            clause_end = position + (immediate(inst) & 63) + 2
        elif not inst.op.flags & flags.SALU or _may_block(inst):
            pipeline.settle()
        pipeline.cycle += 1
    return stalls


def _may_block(inst: Inst) -> bool:
    if inst.op.name == ALU_WAIT:
        return drains(inst, "va_vdst")
    return inst.op.name.startswith(("s_wait", "s_barrier", "s_sleep"))


def _with_delays(
    insts: list[Inst], stalls: list[_Stall], delay: Op, least_saving: int
) -> list[Inst]:
    out: list[Inst] = []
    copied = 0
    taken = 0
    while taken < len(stalls):
        first = stalls[taken]
        taken += 1
        fields = {"instid0": first.dependency}
        saving = first.cycles
        if taken < len(stalls) and stalls[taken].position - first.position < len(DELAY_SKIPS):
            second = stalls[taken]
            taken += 1
            fields["instskip"] = second.position - first.position
            fields["instid1"] = second.dependency
            saving += second.cycles
        if saving >= least_saving:
            out += insts[copied : first.position]
            copied = first.position
            out.append(
                Inst(delay, NO_DEFS, [Imm(DELAY_ALU.pack(fields), 16)], line=insts[copied].line)
            )
    return out + insts[copied:]
