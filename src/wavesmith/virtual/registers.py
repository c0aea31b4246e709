"""Virtual registers: their declarations, and how an instruction names them.

Their dwords are numbered on from the physical registers, so that `Use` and `Def` serve for both.
The instruction parser knows only physical ones, and is given stand-ins.
"""

from __future__ import annotations

import re
from typing import Final

from wavesmith.assembler.source import Expansion, Statement, split_operands
from wavesmith.assembler.symbols import Symbols
from wavesmith.errors import InputError, Unsupported
from wavesmith.ir.core import ACCUMULATOR, SCALAR, VECTOR, Inst
from wavesmith.ir.operands import A0, REGISTERS, V0, Def, Source, Use
from wavesmith.isa.parse_operands import OperandReader
from wavesmith.isa.registers import register_name
from wavesmith.isa.target import Target

FIRST_VIRTUAL: Final = REGISTERS
MAX_DWORDS: Final = 1 << 20  # declared in one file
MAX_WIDTH: Final = 1024

_BANKS: Final = {".sreg": SCALAR, ".mreg": SCALAR, ".vreg": VECTOR, ".areg": ACCUMULATOR}
_FILES: Final = (0, V0, A0)  # by bank
_DECLARATION: Final = re.compile(r"(%[A-Za-z_]\w*+)\s*+(?:\[(.*)\])?")
_REFERENCE: Final = re.compile(r"(?<![\w)\]])(%[A-Za-z_]\w*+)((?:\[[^\[\]]*+\])*+)")
_PHYSICAL: Final = re.compile(r"(?<![\w.$%])(?:[vsa]|acc)(?:\d++\b|\s*+\[)", re.IGNORECASE)
_STAND_IN_STEP: Final = 4  # aligned for any operand


class Register:
    def __init__(self, name: str, bank: int, first: int, size: int, statement: Statement) -> None:
        self.name = name
        self.bank = bank
        self.first = first
        self.size = size
        self.statement = statement


class Registers:
    """The virtual registers of a file. A name means its latest declaration."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self._named: dict[str, Register] = {}
        self._owners: list[Register] = []  # of each dword

    def declare(self, directive: str, text: str, target: Target, statement: Statement) -> None:
        if directive == ".areg" and not target.agprs:
            raise InputError(f"{target.name} has no AGPRs")
        for operand in split_operands(text) or [""]:
            match = _DECLARATION.fullmatch(operand)
            if match is None:
                raise InputError(f"expected a register such as %x or %x[4], not '{operand}'")
            name, width = match.groups()
            size = 1 if width is None else self.symbols.constant(width)
            if not 1 <= size <= MAX_WIDTH:
                raise InputError(f"{name} has {size} dwords, but must have 1 to {MAX_WIDTH}")
            if directive == ".mreg":
                if width is not None:
                    raise InputError(f"{name} is a lane mask, whose width is the wave's")
                size = target.mask_size
            first = FIRST_VIRTUAL + len(self._owners)
            self._add(Register(name, _BANKS[directive], first, size, statement))

    def _add(self, register: Register) -> None:
        old = self._named.get(register.name)
        if old is not None and _macro_of(old.statement) in _callers(register.statement):
            raise InputError(
                f"this hides the {old.name} that a caller declared on line "
                f"{old.statement.line.number}; choose another name, such as {old.name}\\@"
            )
        if len(self._owners) + register.size > MAX_DWORDS:
            raise Unsupported(f"the virtual registers go beyond the limit of {MAX_DWORDS} dwords")
        self._named[register.name] = register
        self._owners += [register] * register.size

    def bank(self, reg: int) -> int:
        if reg >= FIRST_VIRTUAL:
            return self._owners[reg - FIRST_VIRTUAL].bank
        return ACCUMULATOR if reg >= A0 else VECTOR if reg >= V0 else SCALAR

    def spell(self, reg: int) -> str:
        """One virtual dword."""
        register = self._owners[reg - FIRST_VIRTUAL]
        return register.name if register.size == 1 else f"{register.name}[{reg - register.first}]"

    def is_declared(self, name: str) -> bool:
        return name in self._named

    def find(self, text: str) -> Use:
        """What `%x`, `%x[2:5]` or `%x[2:5][1]` stands for."""
        match = _REFERENCE.fullmatch(text)
        if match is None:
            raise InputError(f"expected a virtual register, not '{text}'")
        register = self._named.get(match.group(1))
        if register is None:
            raise InputError(f"{match.group(1)} is not declared")
        use, name = Use(register.first, register.size), register.name
        for bounds in match.group(2).replace("[", "").split("]")[:-1]:
            low, colon, high = bounds.partition(":")
            first = self.symbols.constant(low)
            last = self.symbols.constant(high) if colon else first
            part = f"{name}[{first}:{last}]" if colon else f"{name}[{first}]"
            if last < first:
                raise InputError(f"the range {part} runs backwards")
            if first < 0 or last >= use.size:
                dwords = "1 dword" if use.size == 1 else f"{use.size} dwords"
                raise InputError(f"{part} is outside {name}, which has {dwords}")
            use, name = Use(use.reg + first, last - first + 1), part
        return use


class StandIns:
    """The text of one instruction, with physical registers in place of the virtual ones."""

    def __init__(self, text: str, registers: Registers, target: Target) -> None:
        self.target = target
        self.virtual: dict[int, int] = {}  # by the first register of each stand-in
        self._spellings: dict[str, str] = {}  # likewise, as text
        self._registers = registers
        self._chosen: dict[tuple[int, int], str] = {}
        self._taken: list[Use] = []
        if "%" in text:
            self._find_physical(text)
            text = _REFERENCE.sub(self._replace, text)
        self.text = text

    def _find_physical(self, text: str) -> None:
        symbols = self._registers.symbols
        reader = OperandReader(text, self.target, symbols.number_of, symbols.functions)
        for match in _PHYSICAL.finditer(text):
            reader.position = match.start()
            use = reader.register()
            if use is not None:
                self._taken.append(use)

    def _replace(self, match: re.Match[str]) -> str:
        if not self._registers.is_declared(match.group(1)):
            return match.group()  # a remainder, or a mistake that the parser will name
        use = self._registers.find(match.group())
        name = self._chosen.get((use.reg, use.size))
        if name is None:
            reg = self._find_room(use)
            name = self._chosen[use.reg, use.size] = register_name(reg, use.size, self.target)
            self.virtual[reg] = use.reg
            self._spellings[name] = match.group()
        return name

    def _find_room(self, use: Use) -> int:
        """Stand-ins touch no other operand, lest a list such as [%a, %b] pass for one range."""
        bank = self._registers.bank(use.reg)
        first = _FILES[bank]
        end = first + (self.target.sgprs if bank == SCALAR else self.target.vgprs)
        for reg in range(first, end - use.size + 1, _STAND_IN_STEP):
            if all(reg > old.reg + old.size or old.reg > reg + use.size for old in self._taken):
                self._taken.append(Use(reg, use.size))
                return reg
        raise InputError(f"no operand has {use.size} dwords; name a part, as in %x[0:3]")

    def restore(self, parsed: Inst) -> Inst:
        """The instruction with its virtual registers."""
        defs = [Def(self.virtual.get(write.reg, write.reg), write.size) for write in parsed.defs]
        srcs: list[Source] = [
            Use(self.virtual.get(src.reg, src.reg), src.size) if isinstance(src, Use) else src
            for src in parsed.srcs
        ]
        return Inst(parsed.op, defs, srcs, parsed.mods)

    def explain(self, message: str) -> str:
        """One of the parser's messages, in the author's terms."""
        if not self._spellings:
            return message
        names = "|".join([re.escape(name) for name in self._spellings])
        return re.sub(rf"\b(?:{names})(?!\w)", self._spelling, message)

    def _spelling(self, match: re.Match[str]) -> str:
        return self._spellings[match.group()]


def _macros(statement: Statement) -> list[Expansion | None]:
    """The uses of macros that led to it, innermost first; None is the file itself."""
    uses: list[Expansion | None] = [u for u in statement.expansions() if u.name[0] != "."]
    return [*uses, None]


def _macro_of(statement: Statement) -> Expansion | None:
    return _macros(statement)[0]


def _callers(statement: Statement) -> list[Expansion | None]:
    return _macros(statement)[1:]
