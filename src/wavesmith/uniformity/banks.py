"""Choose the unit that computes each value.

A value is scalar if it is uniform, the scalar unit has its instruction, and its sources are
scalar, or worth moving back from VGPRs (see `first_lane`). A condition is a lane mask either way,
but a scalar one is all ones or all zeros.

Requires: `find_divergence`.
"""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, VECTOR, Function, Inst, Temp
from wavesmith.isa.target import Target
from wavesmith.uniformity.divergence import is_always_uniform
from wavesmith.uniformity.first_lane import move_to_scalar_unit
from wavesmith.uniformity.last_step import finish_on_vector_unit
from wavesmith.uniformity.spread import Spread


def assign_banks(function: Function, target: Target) -> None:
    banks = _Banks()
    scalar_floats = target.has("salu_float")
    capable: list[Inst] = []
    for block in function.blocks:
        for inst in block.phis + block.insts:
            if inst.results:
                is_vector = inst.results[0].divergent or _is_vector_only(inst, scalar_floats)
                banks.visit(inst, is_vector)
                if not is_vector:
                    capable.append(inst)
    stranded = [inst for inst in capable if inst.results[0].bank == VECTOR]
    move_to_scalar_unit(function, target, stranded)
    finish_on_vector_unit(function, target)


def _is_vector_only(inst: Inst, scalar_floats: bool) -> bool:
    op = inst.op
    if op.defs:  # those of its results that are not always uniform
        return True
    if op is g.LOAD:
        return not inst.flags & g.SCALAR_LOAD
    if op is g.ULT or op is g.ULE or op is g.SLT or op is g.SLE:
        return inst.srcs[0].width == 64
    if not g.is_float_arithmetic(op):
        return g.is_packed_integer(op)
    return not scalar_floats or op.index >= g.PK_FADD.index or inst.srcs[0].width == 64


class _Banks(Spread):
    def holds(self, value: Temp) -> bool:
        return value.bank == VECTOR

    def give(self, inst: Inst) -> None:
        for index, result in enumerate(inst.results):
            if result.bank == SCALAR and not is_always_uniform(inst, index):
                result.bank = VECTOR
                self.wake(result)


class BankedBuilder(Builder):
    """For passes that add instructions once the banks are chosen."""

    def __init__(self, function: Function, target: Target) -> None:
        super().__init__(function, target)
        self.scalar_floats = target.has("salu_float")

    def append(self, inst: Inst) -> Inst:
        vector = _is_vector_only(inst, self.scalar_floats)
        divergent = False
        for src in inst.srcs:
            if isinstance(src, Temp):
                vector = vector or src.bank == VECTOR
                divergent = divergent or src.divergent
                src.uses += 1
        for index, result in enumerate(inst.results):
            if vector and not is_always_uniform(inst, index):
                result.bank = VECTOR
                result.divergent = divergent
        return super().append(inst)
