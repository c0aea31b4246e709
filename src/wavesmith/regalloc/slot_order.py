"""Allocate spill slots, once the registers are assigned. They are planned like registers.

Slots of consecutive registers that are stored or reloaded together go side by side, so that one
instruction moves up to four. Where the first slots are AGPRs, the most used go there.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import VECTOR_SLOT, Function, Inst, Temp
from wavesmith.ir.operands import Use
from wavesmith.isa.target import Target
from wavesmith.regalloc.assign import assign_registers
from wavesmith.regalloc.bank import Bank
from wavesmith.regalloc.coalesce import NO_COPIES
from wavesmith.regalloc.files import WIDEST
from wavesmith.regalloc.groups import Group, Groups
from wavesmith.regalloc.plan import Plan


def assign_slots(function: Function, target: Target, bank: int, quick: int) -> int:
    """The first `quick` slots cost less than the others. Gives how many are used."""
    runs = _sort_runs(function, target) if bank == VECTOR_SLOT else []
    slots = Bank(function, target, bank, [])
    groups = slots.coalesce(NO_COPIES)
    if slots.peak > quick:
        for run in runs:
            _line_up(groups, run)
    heat = _heat(function, groups, bank)
    size = slots.peak + slots.peak // 2 + 2 * WIDEST
    plan = Plan(groups, size, size, [])
    waiting = plan.waiting()
    if 0 < quick < slots.peak:
        keys = [-heat.get(group, 0) / len(group.places) for group in waiting]
        waiting = [waiting[index] for index in sorted(range(len(waiting)), key=keys.__getitem__)]
    for group in waiting:
        plan.place(group)
    return assign_registers(slots.liveness, plan, target)


def _register(inst: Inst) -> int:
    src = inst.srcs[0]
    return src.reg if isinstance(src, Use) else inst.defs[0].reg


def _slot(inst: Inst) -> Temp | None:
    slot = inst.results[0] if inst.op is g.SPILL else inst.srcs[0]
    return slot if isinstance(slot, Temp) else None


def _sort_runs(function: Function, target: Target) -> list[list[Temp]]:
    """Sort runs of stores, and of reloads, by register. Gives what can move as one, hot first."""
    rows: dict[int, list[list[Temp]]] = {}
    for block in function.blocks:
        insts = block.insts
        start = 0
        for end, inst in enumerate(insts):
            op = insts[start].op
            if inst.op is not op:
                if (op is g.SPILL or op is g.RELOAD) and end - start > 1:
                    insts[start:end] = sorted(insts[start:end], key=_register)
                    rows.setdefault(-block.depth(), []).extend(_rows(insts[start:end], target))
                start = end
    return [row for depth in sorted(rows) for row in rows[depth] if len(row) > 1]


def _rows(run: list[Inst], target: Target) -> list[list[Temp]]:
    rows: list[list[Temp]] = []
    first = -1
    for inst in run:
        slot = _slot(inst)
        if slot is not None:
            size = len(rows[-1]) if rows else WIDEST
            is_next = size < WIDEST and _register(inst) == first + size
            if is_next and first % target.vgpr_alignment(size + 1) == 0:
                rows[-1].append(slot)
            else:
                rows.append([slot])
                first = _register(inst)
    return rows


def _line_up(groups: Groups, row: list[Temp]) -> None:
    own = groups.own(row[0])
    start = groups.offset_of[row[0].id]
    if start + len(row) > len(own.places):
        own = groups.new(len(row), 1)
        start = 0
    for offset, slot in enumerate(row):
        groups.place(slot, own, start + offset)


def _heat(function: Function, groups: Groups, bank: int) -> dict[Group, int]:
    """How often each group is used. Every slot has one afterwards."""
    heat: dict[Group, int] = {}
    for block in function.blocks:
        for inst in block.insts:
            slot = _slot(inst) if inst.op is g.SPILL or inst.op is g.RELOAD else None
            if slot is not None and slot.bank == bank:
                group = groups.own(slot)
                heat[group] = heat.get(group, 0) + frequency(block)
    return heat
