"""Put faults into words."""

from __future__ import annotations

from typing import Final

from wavesmith.checker.fault import ERROR, NOTE, Fault
from wavesmith.checker.finding import Finding, Place
from wavesmith.checker.spelling import mend_of, sentence
from wavesmith.checker.unit import Unit
from wavesmith.codeobject import elf
from wavesmith.codeobject.routines import Routine
from wavesmith.ir.core import Inst
from wavesmith.isa.printer import format_inst

_MOST_JUMPS: Final = 8  # that a trail shows; the last ones tell most


def findings_of(unit: Unit, notes: bool = True) -> list[Finding]:
    found = [_explain(unit, routine, fault) for routine, fault in unit.faults(notes)]
    for routine, offset_bytes, reason in unit.gaps():
        place = _place(unit, routine, offset_bytes, None)
        message = f"{reason}, so what follows is not checked"
        found.append(Finding(ERROR, "unanalysed", routine.name, offset_bytes, message, place))
    has_code = any(section.flags & elf.EXECUTE and section.data for section in unit.code.sections)
    if has_code and not unit.routines:
        found.append(unreadable(unit.file, "no kernel or function marks where the code starts"))
    return sorted(found, key=lambda finding: finding.address or 0)


def unreadable(file: str, reason: str) -> Finding:
    """For a whole code object."""
    return Finding(ERROR, "unanalysed", "", None, reason, Place(file, None, None, ""))


def _explain(unit: Unit, routine: Routine, fault: Fault) -> Finding:
    inst = fault.inst
    here = _trail(unit, routine, inst, "here" if fault.severity == NOTE else "too early")
    before: list[Place] = []
    where = ""
    if fault.cause is not None:
        before = _trail(unit, routine, fault.cause, "issued")
        where = _relative(before[0], here[0])
    for branch, goal in fault.jumps[-_MOST_JUMPS:]:
        jump = _place(unit, routine, branch.offset_bytes, branch)
        jump.role = f"goes to {_relative(_place(unit, routine, goal.offset_bytes, goal), jump)}"
        before.append(jump)
    message = sentence(fault, routine.target, where)
    macros = [place for place in here[1:] if not place.role.startswith("in .")]
    if macros:
        message += f" ({macros[0].role}, used at {_relative(macros[0], here[0])})"
    finding = Finding(fault.severity, fault.kind, routine.name, inst.offset_bytes, message, here[0])
    finding.mend = mend_of(fault, routine.target)
    finding.trail = before + here
    return finding


def _relative(place: Place, other: Place) -> str:
    if place.line is None:
        return f"{place.address or 0:#x}"
    return f"line {place.line}" if place.file == other.file else str(place)


def _place(unit: Unit, routine: Routine, offset_bytes: int, inst: Inst | None) -> Place:
    address = routine.section.address + offset_bytes
    statement = unit.statement(routine, offset_bytes)
    if statement is not None and (statement.is_instruction or inst is None):
        text = statement.line.text.strip()
    else:
        text = format_inst(inst, routine.target) if inst else ""
    if statement is None:
        place = Place(unit.file, None, address, text)
    else:
        place = Place(statement.line.file, statement.line.number, address, text)
    place.source = unit.code.source_at(address)
    return place


def _trail(unit: Unit, routine: Routine, inst: Inst, role: str) -> list[Place]:
    """An instruction, then the macro uses, repetitions and includes that it came from."""
    places = [_place(unit, routine, inst.offset_bytes, inst)]
    places[0].role = role
    statement = unit.statement(routine, inst.offset_bytes)
    for use in statement.expansions() if statement else []:
        places.append(Place(use.line.file, use.line.number, None, use.line.text.strip()))
        places[-1].role = f"in {use.name}" if use.name.startswith(".") else f"in macro {use.name}"
    return places
