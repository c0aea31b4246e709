"""What the scheduler plans with: the model's figures, and the wait states that nops would fill."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst
from wavesmith.ir.op import DS, MACHINE, MFMA, SMEM, TRANS, VALU, VMEM, WMMA, Op
from wavesmith.isa.target import Target
from wavesmith.model.costs import Cost, Model

_QUEUEING: Final = 2  # a load takes so many times its latency when other waves load too
_MULTIPLY_ADDS: Final = ("v_fma_f", "v_fmac_", "v_pk_fma_", "v_dot")

# Wait states on CDNA, from `hazards.rules`.
_MASK_TO_VALU: Final = 2
_MASK_TO_MEMORY: Final = 5
_TO_MATRIX_OR_DPP: Final = 2
_FORWARDED: Final = 1


class Figures:
    def __init__(self, op: Op, cost: Cost) -> None:
        self.cost = cost
        self.issue = cost.issue
        self.occupancy = cost.occupancy
        self.is_load = op.flags & (VMEM | DS | SMEM) != 0 and len(op.defs) > 0
        self.latency = cost.latency * _QUEUEING if self.is_load else cost.latency
        # The resource that stays busy after the issue, or -1.
        is_paced = op.flags & (MFMA | WMMA | TRANS) != 0 and cost.occupancy > cost.issue
        self.resource = cost.resource if is_paced else -1
        self.accumulates = op.flags & (MFMA | WMMA) != 0 or op.base.startswith(_MULTIPLY_ADDS)
        self.is_plain = len(cost.latencies) < 2 and not cost.reads
        self.is_valu = op.flags & VALU != 0
        self.states_after = _FORWARDED if op.flags & TRANS or op.form == "sdwa" else 0
        self.states_before = 0
        if op.flags & MFMA or op.form == "dpp":
            self.states_before = _TO_MATRIX_OR_DPP
        elif op.base in ("v_readlane_b32", "v_readfirstlane_b32"):
            self.states_before = _FORWARDED
        self.states_after_mask = _MASK_TO_MEMORY if op.flags & VMEM else _MASK_TO_VALU


class Costs:
    def __init__(self, model: Model, target: Target) -> None:
        self.model = model
        self.state_cycles = model.machine["issue_period"] if target.has("cdna") else 0
        self._figures: dict[Op, Figures] = {}

    def figures(self, inst: Inst) -> Figures:
        op = inst.op
        figures = self._figures.get(op)
        if figures is None:
            figures = Figures(op, self.model.cost(inst) if op.flags & MACHINE else Cost())
            if not op.flags & MFMA:  # the formats in its modifiers may decide
                self._figures[op] = figures
        return figures

    def delay(
        self, maker: Figures, def_index: int, reader: Figures, src_index: int, is_scalar: bool
    ) -> int:
        """Cycles from the issue of one instruction to that of another, which reads its result."""
        if maker.is_load:
            return maker.latency
        cycles = maker.latency
        if not (maker.is_plain and reader.is_plain):
            cycles = self.model.latency_between(maker.cost, def_index, reader.cost, src_index)
        if self.state_cycles and maker.is_valu and maker.resource < 0:
            states = max(maker.states_after, reader.states_before)
            if is_scalar:
                states = reader.states_after_mask
            cycles = max(cycles, maker.issue + states * self.state_cycles)
        return cycles
