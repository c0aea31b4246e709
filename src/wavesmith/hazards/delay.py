"""Tell RDNA of the VALU stalls to expect, so that another wave can use the time.

Without s_delay_alu, an instruction whose operands are late holds the ALU against every wave
(RDNA3 §5.7, RDNA4 §5.8). It changes speed only, and is an instruction to fetch like any other. So
we put two dependencies in one where they are near enough, and leave out those that save little.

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
from wavesmith.model.costs import Cost, Model
from wavesmith.model.load import load_model

# How far back a dependency can be named.
_VALUS_BACK: Final = 4
_TRANS_BACK: Final = 3
_FIRST_VALU_ID: Final = DELAY_IDS.index("VALU_DEP_1")
_FIRST_TRANS_ID: Final = DELAY_IDS.index("TRANS32_DEP_1")


def insert_delays(
    function: Function, target: Target, least_saving: int = 2, model_file: object = None
) -> None:
    """Add each s_delay_alu whose stalls come to `least_saving` simulated cycles or more."""
    if not target.has("delay_alu"):
        return
    delay = opcodes(target)["s_delay_alu"]
    pipeline = _Pipeline(load_model(target, model_file))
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


class _Result:
    def __init__(self, cost: Cost, issued: int, number: int) -> None:
        self.cost = cost
        self.issued = issued
        self.ready = issued + cost.latency
        self.number = number  # among the VALUs; negative, among the transcendentals


class _Pipeline:
    """When each register's VALU result arrives, if every instruction issues as soon as it can."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.cycle = 0
        self.valus = 0
        self.trans = 0
        self.drained = 0  # when the last result arrives
        self.results = [_Result(Cost(), 0, 0)] * REGISTERS

    def stall(self, inst: Inst, cost: Cost, position: int) -> _Stall | None:
        """Wait for an instruction's last operand. Gives that stall, if it can be named."""
        last: _Result | None = None
        latest = self.cycle
        for index, source in enumerate(inst.srcs):
            if isinstance(source, Use):
                for reg in range(source.reg, source.reg + source.size):
                    result = self.results[reg]
                    if result.ready > latest:
                        latency = self.model.latency_between(result.cost, 0, cost, index)
                        if result.issued + latency > latest:
                            last, latest = result, result.issued + latency
        if last is None:
            return None
        cycles, self.cycle = latest - self.cycle, latest
        if last.number < 0:
            back, first_id, reach = self.trans + last.number, _FIRST_TRANS_ID, _TRANS_BACK
        else:
            back, first_id, reach = self.valus - last.number, _FIRST_VALU_ID, _VALUS_BACK
        return _Stall(position, cycles, first_id + back) if back < reach else None

    def issue(self, inst: Inst, cost: Cost) -> None:
        if inst.op.flags & flags.TRANS:
            self.trans += 1
            result = _Result(cost, self.cycle, -self.trans)
            self.cycle += cost.issue
        else:
            self.valus += 1
            result = _Result(cost, self.cycle, self.valus)
            self.cycle += cost.occupancy
        self.drained = max(self.drained, result.ready)
        for written in inst.defs:
            if not EXEC - 1 <= written.reg <= EXEC + 1:
                for reg in range(written.reg, written.reg + written.size):
                    self.results[reg] = result


def _find_stalls(insts: list[Inst], pipeline: _Pipeline) -> list[_Stall]:
    """Those outside clauses. The pipeline is as the block before left it."""
    stalls: list[_Stall] = []
    clause_end = 0
    for position, inst in enumerate(insts):
        if inst.op.flags & flags.VALU:
            cost = pipeline.model.cost(inst)
            stall = pipeline.stall(inst, cost, position)
            if stall is not None and position >= clause_end:
                stalls.append(stall)
            pipeline.issue(inst, cost)
            continue
        pipeline.cycle += 1
        if inst.op.name == "s_clause":
            clause_end = position + (immediate(inst) & 63) + 2
        elif inst.op.flags & flags.EFFECTS and _drains(inst):
            pipeline.cycle = max(pipeline.cycle, pipeline.drained)
    return stalls


def _drains(inst: Inst) -> bool:
    """A wait for memory may find nothing to wait for."""
    if inst.op.name == ALU_WAIT:
        return drains(inst, "va_vdst")
    return inst.op.name.startswith(("s_barrier", "s_sleep"))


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
