"""What a hand-written kernel needs around and after allocation."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_TEMPS, SCALAR, Block, Function, Inst, define
from wavesmith.ir.op import BRANCH, Op
from wavesmith.ir.operands import EXEC, V0, Def, Imm, Use
from wavesmith.isa import counters as events
from wavesmith.isa.counters import counters_of, mask_of
from wavesmith.isa.forms import sibling
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.validate import validate
from wavesmith.isa.wait_instructions import WaitInstructions, soft_wait
from wavesmith.select.inputs import LAUNCH
from wavesmith.virtual.lanes import Lanes

_MOVES: Final = ("s_mov_b32", "v_mov_b32_e32", "v_accvgpr_mov_b32")
_LDS_EVENTS: Final = [events.LDS, events.FLAT_LDS, events.LDS_TRANSFER]


def cover_all_lanes(function: Function, target: Target, lanes: Lanes) -> None:
    """Run the allocator's vector instructions with every lane on. Moves leave SCC alone."""
    masks = lanes.masks
    move = opcodes(target)[f"s_mov_b{target.wave_size}"]
    exec_def = [Def(EXEC, target.mask_size)]
    for block in function.blocks:
        known = masks.on_entry[block]
        insts: list[Inst] = []
        restore: Inst | None = None
        for inst in block.insts:
            if inst in masks.after:
                known = masks.after[inst]
                if restore is not None:
                    insts.append(restore)
                restore = None
            elif restore is None and _is_vector(inst):
                if not masks.covers(known, not lanes.written_by_lane):
                    saved = function.new_operand(SCALAR, target.mask_size)
                    ones = Imm((1 << target.wave_size) - 1, target.wave_size)
                    insts.append(define(move, saved, [Use(EXEC, target.mask_size)], inst.line))
                    insts.append(Inst(move, exec_def, [ones], line=inst.line))
                    restore = Inst(move, exec_def, [saved], line=inst.line)
            insts.append(inst)
        block.insts = insts


def _is_vector(inst: Inst) -> bool:
    return any(use.reg == EXEC for use in inst.op.implicit_reads)


def settle_instructions(function: Function, target: Target, real_ops: dict[Inst, Op]) -> None:
    """Leave machine instructions only, but for the terminators."""
    for inst, real in real_ops.items():
        inst.op, inst.srcs = real, inst.srcs[:-1]
    for block in function.blocks:
        block.insts = [inst for inst in block.insts if not _is_needless(inst)]
        for inst in block.insts:
            inst.results = NO_TEMPS
            if inst.flags & g.AUTHORED and not inst.op.flags & BRANCH:
                _fit_encoding(inst, target)


def _is_needless(inst: Inst) -> bool:
    if inst.op.name not in _MOVES or inst.flags & g.AUTHORED:
        return inst.op.name == LAUNCH or inst.op.name == "s_delay_alu"
    source = inst.srcs[0]
    return isinstance(source, Use) and source.reg == inst.defs[0].reg


def _fit_encoding(inst: Inst, target: Target) -> None:
    """A short encoding of a 16-bit operand reaches only v127."""
    faults = validate(inst, target)
    if faults and any(use.reg >= V0 + 128 for use in inst.reads() + _as_uses(inst.defs)):
        long_form = "e64" if inst.op.form == "e32" else f"e64_{inst.op.form}"
        inst.op = sibling(inst.op, long_form, target) or inst.op
        faults = validate(inst, target)
    if faults:
        raise InputError(faults[0], inst.line)


def _as_uses(defs: list[Def]) -> list[Use]:
    return [Use(write.reg, write.size) for write in defs]


def guard_barriers(function: Function, target: Target) -> None:
    """Finish the accesses to LDS before each barrier, unless the author has a wait just there."""
    waits = WaitInstructions(target, counters_of(target))
    for block in function.blocks:
        insts: list[Inst] = []
        has_waited = False
        for inst in block.insts:
            arrives = inst.op.name == "s_barrier" or inst.op.name.startswith("s_barrier_signal")
            if arrives and not has_waited:
                insts.append(soft_wait(mask_of(_LDS_EVENTS), target, inst.line))
            if inst.flags & g.AUTHORED:
                has_waited = waits.is_wait(inst.op)
            insts.append(inst)
        block.insts = insts


def restore_layout(function: Function, starts: dict[Block, int]) -> dict[Block, int]:
    """The author's order. Any other block goes behind the last of the author's that leads to it.

    Gives, for each block, the start of that one.
    """
    homes = dict(starts)
    ordered = sorted(starts.values())
    following = dict(zip(ordered, ordered[1:], strict=False))
    ranks = dict.fromkeys(starts, 0)
    for block in function.blocks:
        if block not in starts:
            homes[block] = max([homes[pred] for pred in block.preds], default=-1)
            goal = block
            while goal not in starts:
                goal = goal.succs[0]
            ranks[block] = 2 if starts[goal] == following.get(homes[block]) else 1
    keys = sorted([(homes[block], ranks[block], block.index) for block in function.blocks])
    function.set_blocks([function.blocks[index] for _, _, index in keys])
    return homes


def lift_clauses(function: Function) -> dict[Inst, list[Inst]]:
    """Take out each s_clause, since nothing may come between its members. Gives those."""
    clauses: dict[Inst, list[Inst]] = {}
    for block in function.blocks:
        for index, inst in enumerate(block.insts):
            count = inst.srcs[0] if inst.op.name == "s_clause" else None
            if isinstance(count, Imm):
                clauses[inst] = block.insts[index + 1 : index + 2 + (count.bits & 63)]
        block.insts = [inst for inst in block.insts if inst not in clauses]
    return clauses


def restore_clauses(function: Function, clauses: dict[Inst, list[Inst]]) -> None:
    """Put back each whose members still stand together."""
    by_first = {members[0]: clause for clause, members in clauses.items()}
    for block in function.blocks:
        insts: list[Inst] = []
        for index, inst in enumerate(block.insts):
            clause = by_first.get(inst)
            if clause is not None:
                if block.insts[index : index + len(clauses[clause])] == clauses[clause]:
                    insts.append(clause)
            insts.append(inst)
        block.insts = insts
