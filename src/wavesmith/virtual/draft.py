"""The first reading of a file: its instructions, with macros expanded and names evaluated."""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.driver import VIRTUAL_DIRECTIVES, Assembler
from wavesmith.assembler.source import Statement, split_operands
from wavesmith.assembler.symbols import Expression
from wavesmith.codeobject.elf import ElfSymbol, Section
from wavesmith.errors import Error, InputError, Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Def
from wavesmith.virtual.descriptor import SUPPLIED_METADATA
from wavesmith.virtual.registers import Registers, StandIns

# The settings of `.allocate`, with the least and the most that each takes.
_SETTINGS: Final = {
    "max_vgprs": (8, 512),
    "max_sgprs": (24, 128),
    "waves": (1, 16),
    "spill": (0, 1),
    "schedule": (0, 1),
}
_SETTING: Final = re.compile(r"(\w+)\s*=\s*(.+)")


class Written:
    """An instruction, an `.undef` or an `.allocate`, and where it stands in the first reading."""

    def __init__(self, inst: Inst, statement: Statement, section: Section, start: int) -> None:
        self.inst = inst
        self.statement = statement
        self.section = section
        self.start = start  # in bytes from the start of the section
        self.is_virtual = True
        self.operand: Expression | None = None  # one that mentions a label
        self.settings: dict[str, int] = {}


class Draft(Assembler):
    def __init__(self, text: str, file: str, include_dirs: list[str]) -> None:
        super().__init__(text, file, include_dirs, 0)
        self.registers = Registers(self.symbols)
        self.written: list[Written] = []
        self.places: dict[ElfSymbol, int] = {}  # of each label, in `written`
        self.kernels.supplied_metadata[""] = dict.fromkeys(SUPPLIED_METADATA, 0)

    def label(self, word: str) -> ElfSymbol:
        symbol = super().label(word)
        self.places[symbol] = len(self.written)
        return symbol

    def instruction(self, text: str, statement: Statement) -> None:
        target = self.kernels.target()
        stand_ins = StandIns(text, self.registers, target)
        if stand_ins.virtual and text[:7].lower() == "v_dual_":
            problem = "a v_dual pair cannot have virtual registers"
            raise Unsupported(f"{problem}; write its halves, which `.allocate schedule=1` may pair")
        section = self.output.section
        start, fields = section.size_bytes, len(self.instructions.fields)
        try:
            parsed = self.instructions.add(stand_ins.text, target, statement)
        except InputError as error:
            raise InputError(stand_ins.explain(error.message)) from None
        written = self._note(stand_ins.restore(parsed), statement, start)
        written.is_virtual = bool(stand_ins.virtual)
        if len(self.instructions.fields) > fields:
            written.operand = self.instructions.fields[-1][0].expression

    def directive(self, name: str, rest: str, statement: Statement) -> None:
        if name not in VIRTUAL_DIRECTIVES:
            super().directive(name, rest, statement)
        elif name == ".undef":
            uses = [self.registers.find(operand) for operand in split_operands(rest) or [""]]
            self._note_directive([Def(use.reg, use.size) for use in uses], statement)
        elif name == ".allocate":
            settings = self._read_settings(rest)
            self._note_directive([], statement).settings = settings
        else:
            self.registers.declare(name, rest, self.kernels.target(), statement)

    def _note_directive(self, undefined: list[Def], statement: Statement) -> Written:
        inst = Inst(g.IMPLICIT, undefined, [])
        return self._note(inst, statement, self.output.section.size_bytes)

    def _note(self, inst: Inst, statement: Statement, start: int) -> Written:
        self.written.append(Written(inst, statement, self.output.section, start))
        return self.written[-1]

    def _read_settings(self, text: str) -> dict[str, int]:
        settings: dict[str, int] = {}
        for operand in split_operands(text):
            match = _SETTING.fullmatch(operand)
            key = match.group(1).lower() if match else ""
            if match is None or key not in _SETTINGS:
                names = ", ".join(_SETTINGS)
                raise InputError(f"expected NAME=VALUE at '{operand}'; the names are {names}")
            least, most = _SETTINGS[key]
            settings[key] = self.symbols.constant(match.group(2))
            if not least <= settings[key] <= most:
                raise InputError(f"{key} is {settings[key]}, but must be {least} to {most}")
        return settings

    def settings_between(self, first: int, end: int) -> dict[str, int]:
        return {k: v for written in self.written[first:end] for k, v in written.settings.items()}

    def line_at(self, place: int) -> int:
        return self.written[place].statement.line.number

    def blame(self, error: Error, statement: Statement) -> Error:
        """The error, at a statement that was read earlier."""
        self.expander.return_to(statement)
        return self.locate(error)
