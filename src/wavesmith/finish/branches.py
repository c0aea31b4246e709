"""Turn terminators into branch instructions, past the blocks that only jump on."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import add_edge
from wavesmith.ir.core import NO_DEFS, Block, Function, Inst, Label
from wavesmith.ir.operands import Imm
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target

# When the condition holds, and when it does not.
_BRANCHES: Final = {
    g.IF_SCC: ("s_cbranch_scc1", "s_cbranch_scc0"),
    g.IF_VCC: ("s_cbranch_vccnz", "s_cbranch_vccz"),
    g.IF_EXEC: ("s_cbranch_execnz", "s_cbranch_execz"),
}


def lower_branches(function: Function, target: Target) -> None:
    table = opcodes(target)
    for block in function.blocks:
        block.succs = [_destination(succ) for succ in block.succs]
    needed = {succ for block in function.blocks if not _only_jumps(block) for succ in block.succs}
    needed.update(function.blocks[0].succs)
    blocks = [function.blocks[0]] + [block for block in function.blocks[1:] if block in needed]
    wanted = [block.succs for block in blocks]
    function.set_blocks(blocks)
    for block in blocks:
        block.preds, block.succs = [], []
    for block, succs in zip(blocks, wanted, strict=True):
        last = block.insts.pop()
        if len(succs) == 2 and succs[0] is not succs[1]:
            side = _side_to_branch(block, succs)
            name = _BRANCHES[last.op][side]
            block.insts.append(Inst(table[name], NO_DEFS, [Label(succs[side])], line=last.line))
            add_edge(block, succs[side])
            succs = [succs[1 - side]]
        if not succs:
            block.insts.append(Inst(table["s_endpgm"], NO_DEFS, [Imm(0)], line=last.line))
            continue
        if succs[0].index != block.index + 1:
            block.insts.append(Inst(table["s_branch"], NO_DEFS, [Label(succs[0])], line=last.line))
        add_edge(block, succs[0])


def _side_to_branch(block: Block, succs: list[Block]) -> int:
    """If neither comes next, the other takes two branches: better the way out of a loop."""
    if succs[0].index == block.index + 1 or succs[1].index == block.index + 1:
        return int(succs[0].index == block.index + 1)
    return int(succs[1].index <= block.index)


def _only_jumps(block: Block) -> bool:
    """The header of a loop stays, for the loop may be empty."""
    is_header = block.loop is not None and block.loop.header is block
    return block.insts[0].op is g.JUMP and not is_header


def _destination(block: Block) -> Block:
    while _only_jumps(block):
        block = block.succs[0]
    return block
