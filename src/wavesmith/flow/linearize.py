"""Replace the graph that each lane follows with the one that the wave follows.

Lanes that must wait are kept in a mask for their block, which becomes EXEC when the wave gets
there. A block that has a twin needs no such bookkeeping: its mask is the twin's EXEC. Each scalar
phi becomes a variable that its predecessors assign; a divergent lane mask, only in their lanes.

Requires: vector registers are assigned.
Ensures:  SSA form on the new graph, which has no critical edges and no IF.
"""

from __future__ import annotations

from typing import Final

from wavesmith.flow.chains import skip_restore
from wavesmith.flow.frontiers import Frontiers
from wavesmith.flow.masks import Masks, MaskVariable
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import add_edge, end_with_jump, find_dominators
from wavesmith.ir.cleanup import apply_forwards, remove_trivial_phis
from wavesmith.ir.core import NO_DEFS, SCALAR, Block, Function, Inst, Temp
from wavesmith.ir.op import CONVERGENT, DOUBLE, EFFECTS, LOADS, SMEM, VMEM
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.isa.target import Target

_SHORT_BLOCK: Final = 10  # skipping one no longer than this saves nothing
_NEEDS_A_LANE: Final = SMEM | EFFECTS | CONVERGENT
_TAKES_TIME: Final = VMEM | LOADS | DOUBLE  # even with no lane active


def linearize(function: Function, target: Target) -> None:
    if len(function.blocks) > 1:
        _bypass_empty_edges(function)
        _Linearizer(function, target).run()


def _bypass_empty_edges(function: Function) -> None:
    """An edge of a divergent branch that got no copies needs no block, and so no mask."""
    kept: list[Block] = []
    for block in function.blocks:
        if _is_empty_edge(block):
            pred, succ = block.preds[0], block.succs[0]
            pred.succs[pred.succs.index(block)] = succ
            succ.preds[succ.preds.index(block)] = pred
            if block.loop is not None and block.loop.latch is block:
                block.loop.latch = pred
        else:
            kept.append(block)
    function.set_blocks(kept)
    find_dominators(kept)


def _is_empty_edge(block: Block) -> bool:
    if len(block.insts) > 1 or len(block.preds) != 1 or len(block.succs) != 1:
        return False
    pred, succ = block.preds[0], block.succs[0]
    if pred.insts[-1].op is not g.IF or succ in pred.succs:
        return False
    is_loop_edge = succ.loop is not None and succ.loop.header is succ
    return not is_loop_edge or (succ.index < block.index and pred.loop is block.loop)


class _Linearizer:
    def __init__(self, function: Function, target: Target) -> None:
        self.function = function
        self.first_id = function.id_count
        self.blocks = function.blocks
        self.frontiers = frontiers = Frontiers(function)
        self.masks = Masks(function, target)
        self.lane_preds = [block.preds for block in self.blocks]
        self.lane_succs = [block.succs for block in self.blocks]
        self.phis = [
            [(phi, MaskVariable(function, len(phi.results[0].parts))) for phi in block.phis]
            for block in self.blocks
        ]
        self.pending: dict[int, MaskVariable] = {}  # by block: the lanes that wait there
        self.saved: dict[Block, Temp] = {}  # the EXEC of twins
        self.conditions: dict[Block, Source] = {}  # of divergent branches
        for block in self.blocks:
            twin = frontiers.twin[block.index]
            if self._needs_mask(block) and twin is not None and twin not in self.saved:
                self.saved[twin] = self.masks.new()
        for block in self.blocks:
            if self._needs_mask(block) and frontiers.twin[block.index] is None:
                if len(block.preds) > 1 or not self._can_recompute(block):
                    self.pending[block.index] = MaskVariable(function, target.mask_size)
        self.starts = [Block("") if self._is_skipped(block) else block for block in self.blocks]
        self.layout: list[Block] = []

    def _needs_mask(self, block: Block) -> bool:
        return self.frontiers.is_masked(block) and block.insts[0].op is not g.RETURN

    def _can_recompute(self, block: Block) -> bool:
        """Whether its lanes follow from its one predecessor's, as those of an `else` do."""
        pred = block.preds[0]
        return pred in self.saved and pred.insts[-1].op is g.IF and pred.loop is block.loop

    def _is_skipped(self, block: Block) -> bool:
        if not self.frontiers.may_be_empty(block):
            return False
        if len(block.succs) != 1 or len(block.insts) > _SHORT_BLOCK:
            return True
        succ = block.succs[0]
        if succ.index < min(self.frontiers.waiting[block.index]):
            return True
        if any(not phi.results[0].divergent for phi in succ.phis):
            return True
        return any(
            i.op.flags & (_NEEDS_A_LANE | _TAKES_TIME) or i.op.index < 0 for i in block.insts
        )

    def run(self) -> None:
        for block in self.blocks:
            block.preds, block.succs, block.phis = [], [], []
        for block in self.blocks:
            self._begin(block)
            self._end(block)
        for block, phis in zip(self.blocks, self.phis, strict=True):
            for phi, variable in phis:
                variable.replace(phi.results[0], block)
        for variable in self.pending.values():
            variable.finish()
        for block in self.blocks:
            if self._needs_mask(block) and self.frontiers.twin[block.index] is not None:
                skip_restore(self.masks, block)
        self.function.set_blocks(self.layout)
        remove_trivial_phis(self.function, self.first_id)
        apply_forwards(self.function, g.APART << SCALAR)

    def _begin(self, block: Block) -> None:
        start = self.starts[block.index]
        masks = self.masks
        masks.enter(start, [], block.insts[0].line)
        if self._needs_mask(block):
            twin = self.frontiers.twin[block.index]
            if twin is not None:
                masks.set_exec("mov", [self.saved[twin]])
            elif block.index in self.pending:
                masks.set_exec("mov", [self.pending[block.index].read(start)])
            else:
                pred = self.lane_preds[block.index][0]
                name = "and" if self.lane_succs[pred.index][0] is block else "andn2"
                masks.set_exec(name, [self.saved[pred], self.conditions[pred]])
        start.insts = masks.insts + start.insts
        if start is not block:
            start.loop = block.loop
            start.insts.append(Inst(g.IF_EXEC, NO_DEFS, [], line=masks.line))
            self.layout.append(start)
            add_edge(start, block)
            self._go_on(self._edge(start), self.frontiers.waiting[block.index])
        self.layout.append(block)

    def _edge(self, source: Block) -> Block:
        edge = Block("")
        edge.loop = source.loop
        add_edge(source, edge)
        self.layout.append(edge)
        return edge

    def _go_on(self, source: Block, waiting: set[int]) -> None:
        first = min(waiting)
        self._jump(source, first, waiting - {first})

    def _jump(self, source: Block, index: int, waiting: set[int]) -> None:
        """Where lanes wait only if the wave came another way, none does now."""
        for absent in sorted(self.frontiers.waiting[index] - waiting):
            if absent in self.pending:
                self.pending[absent].assign(source, Imm(0))
            for _, variable in self.phis[absent]:
                variable.assign(source, Undef(0))
        end_with_jump(source, self.masks.line)
        add_edge(source, self.starts[index])

    def _end(self, block: Block) -> None:
        last = block.insts[-1]
        if last.op is g.RETURN:
            return
        masks = self.masks
        succs = self.lane_succs[block.index]
        waiting = self.frontiers.waiting[block.index]
        block.insts.pop()
        masks.enter(block, block.insts, last.line)
        if last.op is g.IF:
            self._part_ways(block, last.srcs[0], succs, waiting)
            return
        if block in self.saved:
            block.insts.append(masks.saving(self.saved[block]))  # which leaves SCC alone
        if last.op is g.JUMP:
            self._move_all(block, block, succs[0], waiting)
            return
        block.insts.append(last)
        for succ in succs:
            edge = self._edge(block)
            masks.enter(edge, edge.insts, last.line)
            self._move_all(block, edge, succ, waiting)

    def _move_all(self, block: Block, source: Block, succ: Block, waiting: set[int]) -> None:
        self._assign_phis(block, succ, waiting)
        if succ.index <= block.index:
            self._jump(source, succ.index, waiting)
            return
        if succ.index in self.pending:
            self._add_lanes(succ, self.masks.exec, waiting)
        self._go_on(source, waiting | {succ.index})

    def _add_lanes(self, succ: Block, lanes: Source, waiting: set[int]) -> None:
        masks = self.masks
        variable = self.pending[succ.index]
        if succ.index in waiting:
            lanes = masks.compute("or", [variable.read(masks.block), lanes])
        elif lanes is masks.exec:
            lanes = masks.compute("mov", [lanes])
        variable.assign(masks.block, lanes)

    def _assign_phis(self, block: Block, succ: Block, waiting: set[int]) -> None:
        masks = self.masks
        for phi, variable in self.phis[succ.index]:
            value = phi.srcs[self.lane_preds[succ.index].index(block)]
            if phi.results[0].divergent and succ.index in waiting:
                if not isinstance(value, Undef):
                    variable.assign(masks.block, masks.blend(variable.read(masks.block), value))
            else:
                variable.assign(masks.block, masks.in_registers(value, len(phi.results[0].parts)))

    def _part_ways(
        self, block: Block, condition: Source, succs: list[Block], waiting: set[int]
    ) -> None:
        masks = self.masks
        self.conditions[block] = condition
        after = waiting | {succ.index for succ in succs if succ.index > block.index}
        for succ in succs:
            self._assign_phis(block, succ, waiting)
        nearest = min(succs, key=_index)
        goes_straight = nearest.index <= block.index or not self.frontiers.is_masked(nearest)
        for succ in succs:
            if succ.index in self.pending and succ.index > block.index:
                name = "and" if succ is succs[0] else "andn2"
                self._add_lanes(succ, masks.compute(name, [masks.exec, condition]), waiting)
        saved = self.saved.get(block)
        if goes_straight:
            masks.narrow(condition, nearest is succs[0], saved)
        elif saved is not None:
            block.insts.append(masks.saving(saved))
        if nearest.index > block.index:
            self._go_on(block, after)
            return
        block.insts.append(Inst(g.IF_EXEC, NO_DEFS, [], line=masks.line))
        back = self._edge(block)
        self._jump(back, nearest.index, after)
        assert block.loop is not None
        block.loop.latch = back
        out = self._edge(block)
        out.loop = block.loop.parent
        self._go_on(out, after)


def _index(block: Block) -> int:
    return block.index
