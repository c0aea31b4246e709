"""Check a function's graph and its SSA form. Each check gives a message for every fault."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import Dominance, reverse_postorder
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import Block, Function, Inst, Temp
from wavesmith.ir.op import BRANCH
from wavesmith.ir.operands import Source
from wavesmith.ir.printer import print_inst


def verify_graph(function: Function) -> list[str]:
    faults: list[str] = []
    for index, block in enumerate(function.blocks):
        if block.index != index:
            faults.append(f"block {index} is numbered {block.index}")
        if any(block not in succ.preds for succ in block.succs):
            faults.append(f"a successor of b{index} does not know of it")
        if any(block not in pred.succs for pred in block.preds):
            faults.append(f"a predecessor of b{index} does not lead to it")
        for phi in block.phis:
            if len(phi.srcs) != len(block.preds):
                faults.append(f"{print_inst(phi)}: b{index} has {len(block.preds)} predecessors")
    return faults


def _values(source: Source) -> list[Temp]:
    value = resolve(source)
    return (value.parts or [value]) if isinstance(value, Temp) else []


def verify_ssa(function: Function) -> list[str]:
    """Every value has one definition, which comes before its uses on every path."""
    faults: list[str] = []
    homes: dict[Temp, tuple[Block, int]] = {}
    for block in function.blocks:
        if not block.insts or not block.insts[-1].op.flags & BRANCH:
            faults.append(f"b{block.index} has no terminator")
        for position, inst in enumerate(block.phis + block.insts):
            for result in inst.results:
                for value in result.parts or [result]:
                    if homes.setdefault(value, (block, position)) != (block, position):
                        faults.append(f"{print_inst(inst)}: a result is defined twice")
    idoms = [block.idom for block in function.blocks]
    order = reverse_postorder(function.blocks[0])
    dominance = Dominance(order)
    unreached: list[Inst] = []
    for block in order:
        for position, inst in enumerate(block.phis + block.insts):
            for index, src in enumerate(inst.srcs):
                reader = block.preds[index] if inst.op is g.PHI else block
                for value in _values(src):
                    home, place = homes.get(value, (block, -1))
                    is_late = home is block and place >= position and inst.op is not g.PHI
                    if place < 0 or is_late or not dominance.holds(home, reader):
                        unreached.append(inst)
    function.set_blocks(function.blocks)
    for block, idom in zip(function.blocks, idoms, strict=True):
        block.idom = idom
    return faults + [f"{print_inst(inst)}: a source is not defined here" for inst in unreached]
