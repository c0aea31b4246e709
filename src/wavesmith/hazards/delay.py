"""Tell RDNA of the VALU stalls that are certain, so that another wave can use the time.

s_delay_alu changes speed only (RDNA3 §5.7, RDNA4 §5.8), and is an instruction to fetch like any
other. So we name a dependency only if its producer is in the same block and the stall is at least
`least_stall` simulated cycles, and put two in one instruction where they are near enough.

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

# How far back a dependency can be named.
_VALUS_BACK: Final = 4
_TRANS_BACK: Final = 3
_FIRST_VALU_ID: Final = DELAY_IDS.index("VALU_DEP_1")
_FIRST_TRANS_ID: Final = DELAY_IDS.index("TRANS32_DEP_1")


def insert_delays(function: Function, target: Target, least_stall: int = 4) -> None:
    if target.has("delay_alu"):
        pipeline = _Pipeline()
        for block in function.blocks:
            block.insts = _annotate(
                block.insts, pipeline, opcodes(target)["s_delay_alu"], least_stall
            )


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


def _annotate(insts: list[Inst], pipeline: _Pipeline, delay: Op, least_stall: int) -> list[Inst]:
    if any(inst.op is delay for inst in insts):  # the author has seen to it
        return insts
    pipeline.settle()
    out: list[Inst] = []
    half_used = -1  # the position of an s_delay_alu that has room for another dependency
    clause_end = 0
    for position, inst in enumerate(insts):
        if inst.op.flags & flags.VALU:
            reg = pipeline.last_to_arrive(inst)
            if reg >= 0:
                stall = pipeline.ready[reg] - pipeline.cycle
                dependency = pipeline.dependency(reg)
                if stall >= least_stall and dependency and position >= clause_end:
                    half_used = _add_dependency(out, half_used, dependency, delay, inst.line)
                pipeline.cycle += stall
            pipeline.issue(inst)
        elif inst.op.name == "s_clause":
            clause_end = position + (immediate(inst) & 63) + 2
        elif not inst.op.flags & flags.SALU or _may_block(inst):
            pipeline.settle()
        pipeline.cycle += 1
        out.append(inst)
    return out


def _may_block(inst: Inst) -> bool:
    if inst.op.name == ALU_WAIT:
        return drains(inst, "va_vdst")
    return inst.op.name.startswith(("s_wait", "s_barrier", "s_sleep"))


def _add_dependency(out: list[Inst], half_used: int, dependency: int, delay: Op, line: int) -> int:
    """Delay the instruction that is about to join `out`, and return the new `half_used`."""
    skip = len(out) - half_used - 1
    if half_used >= 0 and skip < len(DELAY_SKIPS):
        first = out[half_used]
        bits = immediate(first) | DELAY_ALU.pack({"instskip": skip, "instid1": dependency})
        out[half_used] = Inst(delay, NO_DEFS, [Imm(bits, 16)], line=first.line)
        return -1
    out.append(Inst(delay, NO_DEFS, [Imm(DELAY_ALU.pack({"instid0": dependency}), 16)], line=line))
    return len(out) - 1
