"""A builder that can also make branches, for instructions that expand to loops."""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import add_edge
from wavesmith.ir.core import Block, Function, Temp, define
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target


class FlowBuilder(Builder):
    def __init__(self, function: Function, target: Target) -> None:
        super().__init__(function, target)
        self.path: list[Block] = []  # the open blocks

    def new_block(self, phi_widths: list[int]) -> Block:
        block = Block("")
        self.function.blocks.append(block)
        for width in phi_widths:
            result = self.function.new_temp(width)
            result.block = block
            block.phis.append(define(g.PHI, result, [], self.line))
        return block

    def descend(self, block: Block) -> list[Source]:
        """Go on in a block that all open blocks dominate. Gives the results of its phis."""
        self.path.append(block)
        self.enter(block)
        return [phi.results[0] for phi in block.phis]

    def ascend(self, depth: int) -> None:
        """Close blocks until `depth` are open."""
        while len(self.path) > depth:
            self.close(self.path.pop())

    def jump(self, target: Block, values: list[Source]) -> None:
        self.emit(g.JUMP, [])
        self._link(target, values)

    def branch(
        self,
        condition: Source,
        taken: Block,
        taken_values: list[Source],
        other: Block,
        other_values: list[Source],
    ) -> None:
        if isinstance(condition, Imm):
            self.jump(*((taken, taken_values) if condition.bits else (other, other_values)))
        elif isinstance(condition, Temp) and _is_negation(condition):
            self.branch(condition.inst.srcs[0], other, other_values, taken, taken_values)
        else:
            self.emit(g.IF, [condition])
            self._link(taken, taken_values)
            self._link(other, other_values)

    def _link(self, target: Block, values: list[Source]) -> None:
        add_edge(self.block, target)
        for phi, value in zip(target.phis, values, strict=True):
            phi.srcs.append(value)

    def begin_loop(self, initial: list[Source]) -> list[Source]:
        """Start a loop that carries these dwords. Gives their values on each trip."""
        header = self.new_block([value.width for value in initial])
        self.jump(header, initial)
        return self.descend(header)

    def end_loop(self, again: Source, carried: list[Source], header: Block | None = None) -> None:
        """`header` is the block that `begin_loop` made, if that is not the current one."""
        after = self.new_block([])
        self.branch(again, header or self.block, carried, after, [])
        self.descend(after)


def _is_negation(condition: Temp) -> bool:
    return condition.inst.op is g.XOR and isinstance(condition.inst.srcs[1], Imm)
