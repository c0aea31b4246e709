"""Each target's opcodes, read from `tables/NAME.table`, which `tools.isa_tables` writes.

A table is text: a comment, the layouts that rows share, a line of aliases, and the rows. Each line
starts with its key, and the lines are sorted. So opening a table parses nothing: a row is found by
bisection, and becomes an Op, when it is first asked for.

    name number mnemonic form flags words masks layout facts
    layout defs | srcs | modifiers | implicit reads | implicit writes | positional | trailing

A name may end in `/64`, for the row that serves wave64 on RDNA, or `/alt`, for a second encoding
that is only decoded.
"""

from __future__ import annotations

import os
from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Def, Use
from wavesmith.isa import __file__ as _package_file
from wavesmith.isa.layout import Field, Layout, MachineOp, Modifier, Operand, Piece
from wavesmith.isa.target import Target

ALIASES: Final = "="  # the key of their line, which sorts just before the rows
_TABLES: Final[dict[str, Table]] = {}


class Table:
    """The opcodes of one processor at one wave size."""

    def __init__(self, target: Target, text: bytes) -> None:
        self.processor = target.name
        self.mask_size = target.mask_size
        self._text = text
        self._is_wave64_on_rdna = target.wave_size == 64 and target.has("wave32")
        self._named: dict[str, Op | None] = {}
        self._ops: dict[str, MachineOp] = {}
        self._layouts: dict[str, Layout] = {}

    def get(self, name: str) -> Op | None:
        op = self._named.get(name)
        if op is not None:
            return op
        if name not in self._named:
            line = self._line(name + "/64") if self._is_wave64_on_rdna else ""
            line = line or self._line(name)
            self._named[name] = self.op_of(line.split()) if line[:1].isalpha() else None
        return self._named[name]  # which another thread may have set since the first look

    def __getitem__(self, name: str) -> Op:
        op = self.get(name)
        if op is None:
            raise Unsupported(f"{self.processor} has no instruction {name}")
        return op

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def names(self) -> list[str]:
        """Every opcode's name. VOPD pairs are not among them: see `isa.vopd`."""
        return [row[0].removesuffix("/64") for row in self.rows() if not row[0].endswith("/alt")]

    def rows(self) -> list[list[str]]:
        """The columns of each row for this wave size, second encodings included."""
        rows: list[list[str]] = []
        for line in self._text.decode().partition(f"\n{ALIASES} ")[2].splitlines()[1:]:
            row = line.split()
            if not row[0].endswith("/64"):
                rows.append(row)
            elif self._is_wave64_on_rdna:
                rows[-1] = row
        return rows

    def aliases(self) -> list[tuple[str, str]]:
        """Other mnemonics that the assembler accepts, each with the one that it stands for."""
        words = self._line(ALIASES).split()
        return [(words[index], words[index + 1]) for index in range(1, len(words), 2)]

    def op_of(self, row: list[str]) -> MachineOp:
        op = self._ops.get(row[0])
        if op is None:
            op = self._ops.setdefault(row[0], self._read_row(row))  # one Op, even between threads
        return op

    def _line(self, key: str) -> str:
        """The line with this key, or nothing."""
        text, wanted = self._text, f"{key} ".encode()
        low, high = 0, len(text)
        while low < high:
            start = text.rfind(b"\n", 0, (low + high) // 2) + 1
            end = text.index(b"\n", start)
            found = text[start : start + len(wanted)]
            if found == wanted:
                return text[start:end].decode()
            low, high = (end + 1, high) if found < wanted else (low, start)
        return ""

    def _read_row(self, row: list[str]) -> MachineOp:
        key, number, mnemonic, form, flags, words, _, layout, facts = row
        name = key.partition("/")[0]
        op = MachineOp(name, int(flags, 16), self._layout(layout), read_words(words))
        op.index = int(number)
        op.mnemonic = mnemonic
        if form != "-":
            op.form = form
            op.base = name[: -len(form) - 1]
        for fact in facts.split(","):
            key, _, value = fact.partition("=")
            op.facts[key] = value
        return op

    def _layout(self, number: str) -> Layout:
        layout = self._layouts.get(number)
        if layout is None:
            line = self._line(number).partition(" ")[2]
            layout = self._layouts[number] = self._read_layout(line)
        return layout

    def _read_layout(self, line: str) -> Layout:
        defs, srcs, modifiers, reads, writes, positional, trailing = line.split("|")
        layout = Layout()
        layout.defs = [self._read_operand(text) for text in defs.split()]
        layout.srcs = [self._read_operand(text) for text in srcs.split()]
        for text in modifiers.split():
            modifier = _read_modifier(text)
            layout.modifiers[modifier.name] = modifier
        for text in reads.split():
            reg, size = text.split(",")
            layout.reads.append(Use(int(reg), self._size(size)))
        for text in writes.split():
            reg, size = text.split(",")
            layout.writes.append(Def(int(reg), self._size(size)))
        layout.positional = positional.split()
        layout.trailing = trailing.split()
        return layout

    def _read_operand(self, text: str) -> Operand:
        name, size, accepts, type, style, field, *rest = text.split(",")
        operand = Operand(name, self._size(size), int(accepts), type, _read_field(field))
        operand.style = style
        operand.codec = int(rest[0])
        operand.tied = int(rest[1])
        operand.fixed = int(rest[2])
        operand.agpr_bit = int(rest[3])
        operand.half = int(rest[4])
        operand.float_mods = rest[5] == "1"
        operand.varies = rest[6] == "1"
        operand.excluded = [int(reg) for reg in rest[7:]]
        return operand

    def _size(self, text: str) -> int:
        return self.mask_size if text == "mask" else int(text)


def opcodes(target: Target) -> Table:
    table = _TABLES.get(target.key)
    if table is None:
        path = os.path.join(os.path.dirname(_package_file), "tables", f"{target.name}.table")
        with open(path, "rb") as file:
            table = _TABLES.setdefault(target.key, Table(target, file.read()))
    return table


def read_words(text: str) -> list[int]:
    return [int(word, 16) for word in text.split(",")]


def _read_modifier(text: str) -> Modifier:
    name, field, default, low, high, bias, allowed, implied = text.split(",")
    modifier = Modifier(name, _read_field(field))
    modifier.required = not default
    modifier.default = int(default or "0")
    modifier.low = int(low)
    modifier.high = int(high)
    modifier.bias = int(bias)
    modifier.allowed = int(allowed)
    modifier.implied = int(implied)
    return modifier


def _read_field(text: str) -> Field:
    """Pieces written low:position:width and joined by `+`."""
    pieces = []
    for piece in text.split("+") if text else []:
        low, position, width = piece.split(":")
        pieces.append(Piece(int(low), int(position), int(width)))
    return Field(pieces)
