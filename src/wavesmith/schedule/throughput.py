"""Estimate the cycles that a SIMD spends on each wave's way through a block.

A wave keeps the busiest unit at work for a share of its time. The unit idles only while every
resident wave stalls, and the waves are taken to stall independently.
"""

from __future__ import annotations

from wavesmith.ir.op import DS, VMEM
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.schedule.graph import Graph


class Throughput:
    def __init__(self, model: Model, target: Target) -> None:
        self.resources = len(model.resources)
        self.lanes = model.machine["simds_per_lds"] * target.wave_size  # that share memory paths
        self.lds_banks = model.machine["lds_banks"]
        self.l1_bytes = model.machine["l1_bytes_per_cycle"]

    def busiest_cycles(self, graph: Graph) -> int:
        """For how long one wave holds the unit that it holds longest, the memory paths included."""
        held = [0] * self.resources
        lds_dwords = vector_dwords = 0
        for node in graph.nodes:
            held[node.figures.cost.resource] += node.figures.occupancy
            flags = node.inst.op.flags
            if flags & (DS | VMEM):
                dwords = len(node.results) or max(len(node.sources) - 1, 1)
                lds_dwords += dwords if flags & DS else 0
                vector_dwords += dwords if flags & VMEM else 0
        held.append(lds_dwords * self.lanes // self.lds_banks)
        held.append(4 * vector_dwords * self.lanes // self.l1_bytes)
        return max(held)


def cycles_per_wave(busiest: int, alone: int, waves: int) -> float:
    """`alone` is the cycles that one wave takes with the SIMD to itself."""
    if not 0 < busiest < alone:
        return float(busiest)
    idle = 1.0
    for _ in range(waves):
        idle *= 1.0 - busiest / alone
    return busiest / (1.0 - idle)
