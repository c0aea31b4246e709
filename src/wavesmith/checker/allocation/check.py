"""Carry what each place holds along the graph until it settles, and gather the faults.

A fact holds at a join only if it does on every path. So nothing that depends on a value is known
just before that value's definition, and no copy from an earlier trip of a loop passes for it.
"""

from __future__ import annotations

from wavesmith.checker.allocation.contents import Contents
from wavesmith.checker.allocation.execute import Executor
from wavesmith.checker.allocation.snapshot import Phi, Snapshot
from wavesmith.ir.core import Block
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.printer import print_inst
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target


def check_allocation(snapshot: Snapshot, kernel: KernelFunction, target: Target) -> list[str]:
    """A message for each fault of what was done to `kernel` since the snapshot."""
    if kernel.blocks != snapshot.blocks or [b.preds for b in kernel.blocks] != snapshot.preds:
        return ["the graph has changed"]
    executor = Executor(snapshot, kernel, target)
    faults = [fault for block in kernel.blocks for fault in _check_order(snapshot, block)]
    faults += _settle(executor, kernel)
    for vgpr in sorted(executor.lane_holders & executor.written_vectors):
        faults.append(f"{register_name(vgpr, 1, target)} holds both scalars and a vector")
    for reg in executor.lane_holders | executor.written_vectors:
        executor.constraints.count(reg)
    total = executor.constraints.check_total()
    return [*faults, total] if total else faults


def _check_order(snapshot: Snapshot, block: Block) -> list[str]:
    before = snapshot.anchors[block.index]
    originals = snapshot.originals
    after = [inst for inst in block.insts if inst in originals and originals[inst].is_anchored]
    if after == before:
        return []
    same = 0
    while same < min(len(before), len(after)) and before[same] is after[same]:
        same += 1
    inst = before[same] if same < len(before) else after[same]
    return [f"b{block.index}, `{print_inst(inst)}`: it has been dropped, moved or repeated"]


def _settle(executor: Executor, kernel: KernelFunction) -> list[str]:
    blocks = kernel.blocks
    phis = [_removed_phis(executor.snapshot, block) for block in blocks]
    exits: dict[Block, Contents] = {}
    faults: list[list[str]] = [[] for _ in blocks]
    is_stale = [True] * len(blocks)
    while True in is_stale:
        for block in blocks:
            if is_stale[block.index]:
                is_stale[block.index] = False
                contents = _on_entry(block, phis[block.index], exits) or executor.launch()
                faults[block.index] = executor.run(block, contents)
                if block not in exits or not exits[block].equals(contents):
                    exits[block] = contents
                    for succ in block.succs:
                        is_stale[succ.index] = True
    return [fault for found in faults for fault in found]


def _removed_phis(snapshot: Snapshot, block: Block) -> list[Phi]:
    kept = {part for phi in block.phis for part in phi.results[0].parts}
    return [phi for value, phi in snapshot.phis[block.index].items() if value not in kept]


def _on_entry(block: Block, phis: list[Phi], exits: dict[Block, Contents]) -> Contents | None:
    contents: Contents | None = None
    for edge, pred in enumerate(block.preds):
        if pred in exits:
            arriving = exits[pred].after_phis(phis, edge) if phis else exits[pred].copy()
            contents = arriving if contents is None else contents.meet(arriving)
    return contents
