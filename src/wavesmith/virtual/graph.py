"""Make the blocks of a hand-written kernel, in the form that the allocator relies on.

The graph is the wave's. Each instruction's `offset_bytes` is its place in the draft, by which
later stages know it.

Ensures: what `flow.normalize` does, with generic terminators and an entry that nothing leads to.
"""

from __future__ import annotations

from wavesmith.errors import Unsupported
from wavesmith.flow.normalize import normalize
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import Dominance, add_edge, end_with_jump, reverse_postorder
from wavesmith.ir.core import NO_DEFS, Block, Inst
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import BRANCH
from wavesmith.virtual.draft import Draft
from wavesmith.virtual.extent import CONDITIONS, END, Extent


def build_graph(kernel: KernelFunction, draft: Draft, extent: Extent) -> dict[Block, int]:
    """Gives the place in the draft at which each of the author's blocks starts."""
    leaders = {extent.first, *extent.goals.values()}
    leaders.update([place + 1 for place in extent.goals if place + 1 in extent.reached])
    blocks = {place: Block("") for place in sorted(leaders)}
    entry = Block("")
    end_with_jump(entry, kernel.line)
    add_edge(entry, blocks[extent.first])
    for place in blocks:
        _fill(blocks, place, draft, extent)
    starts = {block: place for place, block in blocks.items()}
    kernel.blocks = reverse_postorder(entry)
    _refuse_irreducible(kernel, draft, starts)
    normalize(kernel)
    return starts


def _fill(blocks: dict[int, Block], place: int, draft: Draft, extent: Extent) -> None:
    block = blocks[place]
    while True:
        written = draft.written[place]
        old, line = written.inst, written.statement.line.number
        inst = Inst(old.op, list(old.defs), list(old.srcs), old.mods, line)
        inst.flags, inst.offset_bytes = g.AUTHORED, place
        block.insts.append(inst)
        if inst.op.flags & BRANCH:
            _end_with_branch(block, blocks.get(extent.goals.get(place, -1)), blocks.get(place + 1))
            return
        place += 1
        if place in blocks:
            end_with_jump(block, line)
            add_edge(block, blocks[place])
            return


def _end_with_branch(block: Block, goal: Block | None, following: Block | None) -> None:
    branch = block.insts[-1]
    name = branch.op.base
    branch.op, branch.defs, branch.srcs = g.RETURN if name == END else g.JUMP, NO_DEFS, []
    succs = [goal]
    if name in CONDITIONS and goal is not following:
        branch.op, is_taken = CONDITIONS[name]
        succs = [goal, following] if is_taken else [following, goal]
    for succ in succs:
        if succ is not None:
            add_edge(block, succ)


def _refuse_irreducible(kernel: KernelFunction, draft: Draft, starts: dict[Block, int]) -> None:
    dominance = Dominance(kernel.blocks)
    for block in kernel.blocks:
        for pred in block.preds:
            if pred.index >= block.index and not dominance.holds(block, pred):
                problem = "this is in a loop that can be entered at more than one place"
                raise draft.blame(Unsupported(problem), draft.written[starts[block]].statement)
