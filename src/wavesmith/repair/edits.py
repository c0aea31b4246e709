"""Turn faults into edits of the text.

One row may be assembled many times, by a macro or a repetition. It gets the strictest of what its
uses need.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.source import Line, Statement
from wavesmith.checker.fault import Fault, tightest
from wavesmith.checker.spelling import (
    WAIT_OPCODES,
    mend_of,
    spell_mend,
    spell_nops,
    spell_waits,
    waits_of,
)
from wavesmith.checker.unit import Unit
from wavesmith.codeobject.routines import Routine
from wavesmith.errors import Error
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Imm
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.target import Target
from wavesmith.repair.clauses import Clauses
from wavesmith.repair.text import Text

# A wait or an s_nop in plain numbers. One with a name in it means more than this use shows.
_PLAIN: Final = re.compile(
    r"(?:s_nop|s_wait\w+)(?:[\s,&]|null|(?:\w+\s*\(\s*)?(?:0x[0-9a-f]+|\d+)\b(?:\s*\))?)++", re.I
)


class _Mend:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.waits: dict[str, int] = {}
        self.states = 0
        self.insert = ""

    def add(self, waits: dict[str, int], states: int, insert: str = "") -> None:
        self.waits = tightest(self.waits, waits)
        self.states = max(self.states, states)
        self.insert = self.insert or insert

    def lines(self) -> list[str]:
        return spell_mend(self.waits, self.states, self.insert, self.target)


def mend(text: Text, unit: Unit, faults: list[tuple[Routine, Fault]]) -> bool:
    """Returns whether there was any that an edit can mend."""
    mends: dict[int, _Mend] = {}
    broken: set[int] = set()
    clauses = {routine: Clauses(routine) for routine in {routine for routine, _ in faults}}
    for routine, fault in faults:
        clause = clauses[routine].around(fault.inst)
        hoisted = clauses[routine].hoist(fault)
        line, exact = _line_for(unit, routine, hoisted or fault)
        if line is None or not (fault.waits or fault.states or fault.insert):
            continue
        waits = (hoisted or fault).waits
        # Before a whole macro use, operations within it no longer count as younger.
        each = mends.setdefault(line.number - 1, _Mend(routine.target))
        each.add(waits if exact else dict.fromkeys(waits, 0), fault.states, fault.insert)
        if clause and not hoisted and _statement(unit, routine, clause).line.file == unit.file:
            broken.add(clause.line - 1)
    for index, each in mends.items():
        if not _strengthen(text, index, each):
            text.insert(index, each.lines())
    for index in broken:
        text.replace(index, [])
    text.settle()
    return bool(mends)


def relax(text: Text, unit: Unit, notes: list[tuple[Routine, Fault]]) -> None:
    for routine, note in notes:
        line = _statement(unit, routine, note.inst).line
        if line.file == unit.file and _PLAIN.fullmatch(text.code(line.number - 1)):
            text.replace(line.number - 1, mend_of(note, routine.target))
    text.settle()


def _statement(unit: Unit, routine: Routine, inst: Inst) -> Statement:
    statement = unit.statement(routine, inst.offset_bytes)
    assert statement is not None
    return statement


def _line_for(unit: Unit, routine: Routine, fault: Fault) -> tuple[Line | None, bool]:
    """The line that the mend goes before, if any, and whether it is the instruction's own.

    We write one file. For an instruction from another, the use that brings it in will do, unless
    the cause comes from that same use.
    """
    statement = _statement(unit, routine, fault.inst)
    offset_bytes = fault.inst.offset_bytes
    if offset_bytes and statement is unit.statement(routine, offset_bytes - 1):
        return None, False  # in the middle of a list of numbers
    if statement.line.file == unit.file:
        return statement.line, True
    use = next(use for use in statement.expansions() if use.line.file == unit.file)
    inside = fault.cause is not None and use in _statement(unit, routine, fault.cause).expansions()
    return None if inside and not fault.jumps else use.line, False


def _strengthen(text: Text, index: int, each: _Mend) -> bool:
    """Change a wait or an s_nop just above, if that saves an instruction."""
    if each.insert or (each.waits and each.states):
        return False
    for above in text.run_before(index):
        inst = _plain_padding(text.code(above), each.target)
        if inst is None:
            return False
        count = inst.srcs[-1]
        if each.states and inst.op.base == "s_nop" and isinstance(count, Imm):
            text.replace(above, spell_nops((count.bits & 15) + 1 + each.states))
            return True
        if each.waits and inst.op.base in WAIT_OPCODES:
            both = spell_waits(tightest(waits_of(inst, each.target), each.waits), each.target)
            if len(both) == len(each.lines()):
                text.replace(above, both)
                return True
    return False


def _plain_padding(code: str, target: Target) -> Inst | None:
    try:
        return parse_inst(code, target) if _PLAIN.fullmatch(code) else None
    except Error:  # a macro of such a name
        return None
