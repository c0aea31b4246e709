"""Test a loop's counter after its step rather than before.

In `next = i + 1; leave if i == n`, the old and the new count are live at once, which costs a copy
and a second branch on every trip. `next == n + 1` is the same test, even where the sums wrap.

Requires: `flow.normalize`, and `Temp.block`.
"""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Function, Loop, Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source
from wavesmith.isa.target import Target


def step_before_testing(function: Function, target: Target) -> bool:
    """Says whether it changed anything."""
    b = Builder(function, target)
    changed = False
    for block in function.blocks:
        branch = block.insts[-1]
        if block.loop is not None and branch.op is g.IF:
            test = branch.srcs[0]
            if isinstance(test, Temp) and (test.inst.op is g.EQ or test.inst.op is g.NE):
                b.line = branch.line
                branch.srcs = [_after_step(b, block, block.loop, test)]
                changed = changed or branch.srcs[0] is not test
    return changed


def _after_step(b: Builder, block: Block, loop: Loop, test: Temp) -> Source:
    counter, bound = test.inst.srcs
    if isinstance(bound, Temp) and bound.block is loop.header:
        counter, bound = bound, counter
    if not isinstance(counter, Temp) or counter.inst not in loop.header.phis:
        return test
    stepped = counter.inst.srcs[1]
    if not isinstance(stepped, Temp) or stepped.inst.op is not g.ADD or stepped.block is not block:
        return test
    start, step = stepped.inst.srcs
    is_invariant = not isinstance(bound, Temp) or not loop.holds(bound.block)
    if start is not counter or not isinstance(step, Imm) or not is_invariant:
        return test
    moved = _before_terminator(b, loop.header.preds[0], g.ADD, bound, step)
    return _before_terminator(b, block, test.inst.op, stepped, moved)


def _before_terminator(b: Builder, block: Block, op: Op, x: Source, y: Source) -> Source:
    last = block.insts.pop()
    b.enter(block)
    value = b.binary(op, b.adopt(x), b.adopt(y))
    b.close(block)
    block.insts.append(last)
    return value
