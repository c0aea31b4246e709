"""Where the branches and the addresses made from the program counter lead.

Labels follow their code as it moves, and distances written as numbers do not. Comparing the goals
before and after an edit catches every such case, whatever its spelling.
"""

from __future__ import annotations

from bisect import bisect_left

from wavesmith.checker.classes import PADDING, facts_of
from wavesmith.checker.unit import Unit, instructions
from wavesmith.codeobject import elf
from wavesmith.codeobject.references import find_references
from wavesmith.codeobject.routines import Routine, branch_target
from wavesmith.ir.core import Inst, Label
from wavesmith.repair.text import Text

Goal = tuple[str, int]  # a section, and an offset in data or the number of a landmark in code


def goals_of(unit: Unit, text: Text) -> dict[int, tuple[Goal, int]]:
    """By the number of the landmark that refers to it: each goal, and that landmark's line."""
    landmarks = _landmarks(unit, text)
    goals: dict[int, tuple[Goal, int]] = {}
    for routine in unit.routines:
        for inst, offset_bytes in _references(routine):
            address = routine.section.address + offset_bytes
            section = unit.code.module.section_at(address)
            if section is None or section.flags & elf.EXECUTE:
                goal = ("", bisect_left(landmarks, address))
            else:
                goal = (section.name, address - section.address)
            number = bisect_left(landmarks, routine.section.address + inst.offset_bytes)
            goals[number] = (goal, inst.line)
    return goals


def _landmarks(unit: Unit, text: Text) -> list[int]:
    """The addresses of the instructions that no edit adds or removes."""
    found: set[int] = set()
    for routine in unit.routines:
        for inst in instructions(routine):
            statement = unit.statement(routine, inst.offset_bytes)
            own = statement is not None and statement.line.file == unit.file
            if own and text.rows[inst.line - 1].is_new:
                continue
            if not facts_of(inst.op).classes & PADDING and inst.op.base != "s_clause":
                found.add(routine.section.address + inst.offset_bytes)
    return sorted(found)


def _references(routine: Routine) -> list[tuple[Inst, int]]:
    """Each with its goal, as an offset from the start of the routine's section."""
    insts = instructions(routine)
    found = [(each.getpc, each.goal) for each in find_references(insts) if each.goal is not None]
    for inst in insts:
        for src in inst.srcs:
            if isinstance(src, Label) and src.block.insts:
                found.append((inst, src.block.insts[0].offset_bytes))
        if (goal := branch_target(inst, inst.offset_bytes + 4)) is not None:
            found.append((inst, goal))
    return found
