"""Estimate the cycles that a SIMD spends on each wave's way through a block.

A wave keeps the busiest unit at work for a share of its time. The unit idles only while every
resident wave stalls, and the waves are taken to stall independently.
"""

from __future__ import annotations

from wavesmith.ir.op import DS, VMEM
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.schedule.graph import Graph


def busiest_cycles(graph: Graph, model: Model, target: Target) -> int:
    """For how long one wave holds the unit that it holds longest, the memory paths included."""
    held = [0] * len(model.resources)
    lds_dwords = vector_dwords = 0
    for node in graph.nodes:
        held[node.figures.cost.resource] += node.figures.occupancy
        flags = node.inst.op.flags
        if flags & (DS | VMEM):
            dwords = len(node.results) or max(len(node.sources) - 1, 1)
            lds_dwords += dwords if flags & DS else 0
            vector_dwords += dwords if flags & VMEM else 0
    machine = model.machine
    sharing = machine["simds_per_lds"] * target.wave_size
    held.append(lds_dwords * sharing // machine["lds_banks"])
    held.append(4 * vector_dwords * sharing // machine["l1_bytes_per_cycle"])
    return max(held)


def cycles_per_wave(busiest: int, alone: int, waves: int) -> float:
    """`alone` is the cycles that one wave takes with the SIMD to itself."""
    if not 0 < busiest < alone:
        return float(busiest)
    idle = 1.0
    for _ in range(waves):
        idle *= 1.0 - busiest / alone
    return busiest / (1.0 - idle)
