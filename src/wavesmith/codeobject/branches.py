"""Turn branches that may not reach their targets into far ones.

A branch holds a signed 16-bit count of dwords. A longer way is `s_getpc_b64`, two additions and
`s_setpc_b64`, which has hazards of its own, so this runs before waits and hazards are inserted.
Distances are therefore upper bounds, which leave room for what those passes add.

Requires: physical registers; SCC is dead at the end of every block; the spare pair is unused.
Ensures:  a far branch ends a block that has its target as the only successor.
Checker:  the writer refuses a branch that does not reach.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Block, Function, Inst, Label
from wavesmith.ir.op import BRANCH
from wavesmith.ir.operands import Def, Symbol, Use
from wavesmith.isa.encode import size_bytes
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

# The kinds of `Symbol` in a far branch: the halves of the distance from the end of the last
# `s_getpc_b64` to the successor of their block.
FAR_LO: Final = "far@lo"
FAR_HI: Final = "far@hi"

DEFAULT_SLACK: Final = 4  # bytes that later passes may add to each instruction, on average
_REACH_BYTES: Final = 0x7FFF * 4
_LONGEST_INST_BYTES: Final = 16
_FAR_BRANCH_BYTES: Final = 64  # with its own waits


def needs_far_branches(function: Function, target: Target, slack: int = DEFAULT_SLACK) -> bool:
    """Whether `relax_branches` would change anything. Registers need not be assigned yet."""
    return bool(_far_branches(function, slack))


def relax_branches(
    function: Function, target: Target, spare_sgpr: int, slack: int = DEFAULT_SLACK
) -> None:
    """`spare_sgpr` is the even first register of a pair."""
    far = _far_branches(function, slack)
    if not far:
        return
    original = function.blocks
    replaced: dict[Block, dict[Block, Block]] = {}
    blocks: list[Block] = []
    for index, block in enumerate(original):
        blocks.append(block)
        if any(inst in far for inst in block.insts):
            following = original[index + 1] if index + 1 < len(original) else None
            for jump in _split(block, following, far, target, replaced):
                jump.insts = _far_jump(spare_sgpr, target)
                blocks.append(jump)
    for goal, jumps in replaced.items():
        goal.preds = [jumps.get(pred, pred) for pred in goal.preds]
    function.set_blocks(blocks)


def label_of(inst: Inst) -> Block | None:
    """The block that a short branch goes to."""
    if inst.op.flags & BRANCH:
        for src in inst.srcs:
            if isinstance(src, Label):
                return src.block
    return None


def _far_branches(function: Function, slack: int) -> set[Inst]:
    count = sum(len(block.insts) for block in function.blocks)
    if count * (_LONGEST_INST_BYTES + slack) <= _REACH_BYTES:
        return set()
    starts: dict[Block, int] = {}
    branches: list[tuple[Inst, int, Block]] = []
    position = 0
    for block in function.blocks:
        starts[block] = position
        for inst in block.insts:
            goal = label_of(inst)
            if goal is None:
                position += size_bytes(inst) + slack
            else:
                # Counting every branch as far makes one round enough.
                branches.append((inst, position, goal))
                position += _FAR_BRANCH_BYTES
    limit = _REACH_BYTES - 2 * _FAR_BRANCH_BYTES
    return {inst for inst, at, goal in branches if abs(starts[goal] - at) > limit}


def _split(
    block: Block,
    following: Block | None,
    far: set[Inst],
    target: Target,
    replaced: dict[Block, dict[Block, Block]],
) -> list[Block]:
    """Send the far branches of a block to new, empty blocks that come right after it.

    `replaced` gains, for each goal, the new block that is now its predecessor in place of this.
    """
    last = block.insts[-1]
    if following is not None and last.op.base not in ("s_branch", "s_endpgm"):
        block.insts = [*block.insts, Inst(opcodes(target)["s_branch"], [], [Label(following)])]
    jumps: dict[Block, Block] = {}
    for inst in block.insts:
        goal = label_of(inst)
        if goal is not None and inst in far and goal not in jumps:
            jump = jumps[goal] = Block(f"{block.name}.far{len(jumps)}")
            jump.preds = [block]
            jump.succs = [goal]
            block.succs = [jump if succ is goal else succ for succ in block.succs]
            replaced.setdefault(goal, {})[block] = jump
    for inst in block.insts:
        goal = label_of(inst)
        if goal is not None and goal in jumps:
            inst.srcs = [Label(jumps[goal]) if isinstance(s, Label) else s for s in inst.srcs]
    added = list(jumps.values())
    if block.insts[-1].op.base == "s_branch" and label_of(block.insts[-1]) is added[0]:
        block.insts = block.insts[:-1]
    return added


def _far_jump(low: int, target: Target) -> list[Inst]:
    table = opcodes(target)
    high = low + 1
    insts = [Inst(table["s_getpc_b64"], [Def(low, 2)], [])]
    if target.has("getpc_zero_extends"):
        insts.append(Inst(table["s_sext_i32_i16"], [Def(high)], [Use(high)]))
    return [
        *insts,
        Inst(table["s_add_u32"], [Def(low)], [Use(low), Symbol("", FAR_LO, 0)]),
        Inst(table["s_addc_u32"], [Def(high)], [Use(high), Symbol("", FAR_HI, 0)]),
        Inst(table["s_setpc_b64"], [], [Use(low, 2)]),
    ]
