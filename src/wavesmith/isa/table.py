"""Each target's opcodes, read from `tables/NAME.table`, which `tools.isa_tables` writes.

A table is text. After a header with the counts come a line of names, a row for each name, the
layouts that rows share, and a line of aliases. Opening one only splits it into lines; a row
becomes an Op when it is first asked for.

    row:     mnemonic form flags words masks layout facts
    layout:  defs | srcs | modifiers | implicit reads | implicit writes | positional | trailing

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

_HEADER_LINES: Final = 3
_TABLES: Final[dict[str, Table]] = {}


class Table:
    """The opcodes of one processor at one wave size."""

    def __init__(self, target: Target, text: str) -> None:
        self.processor = target.name
        self.mask_size = target.mask_size
        self._lines = text.split("\n")
        self.row_names = self._lines[2].split(" ")
        self._rows = {name: row for row, name in enumerate(self.row_names)}
        if target.wave_size == 64:
            for name in self._lines[1].split()[1:]:
                self._rows[name] = self._rows[name + "/64"]
        self._ops: dict[int, MachineOp] = {}
        self._named: dict[str, Op] = {}
        self._layouts: dict[str, Layout] = {}

    def get(self, name: str) -> Op | None:
        op = self._named.get(name)
        if op is None and name in self._rows:
            op = self._named[name] = self.row(self._rows[name])
        return op

    def __getitem__(self, name: str) -> Op:
        op = self.get(name)
        if op is None:
            raise Unsupported(f"{self.processor} has no instruction {name}")
        return op

    def __contains__(self, name: str) -> bool:
        return name in self._rows

    def names(self) -> list[str]:
        """Every opcode's name. VOPD pairs are not among them: see `isa.vopd`."""
        return [name for name in self.row_names if "/" not in name]

    def rows(self) -> list[int]:
        """The rows for this wave size, second encodings included."""
        return [row for name, row in self._rows.items() if not name.endswith("/64")]

    def aliases(self) -> list[tuple[str, str]]:
        """Other mnemonics that the assembler accepts, each with the one that it stands for."""
        words = self._lines[-2].split()
        return [(words[index], words[index + 1]) for index in range(0, len(words), 2)]

    def columns(self, row: int) -> list[str]:
        return self._lines[_HEADER_LINES + row].split(" ")

    def row(self, row: int) -> MachineOp:
        op = self._ops.get(row)
        if op is None:
            op = self._ops.setdefault(row, self._read_row(row))  # one Op, even between threads
        return op

    def _read_row(self, row: int) -> MachineOp:
        mnemonic, form, flags, words, _, layout, facts = self.columns(row)
        name = self.row_names[row].partition("/")[0]
        op = MachineOp(name, int(flags, 16), self._layout(layout), read_words(words))
        op.index = row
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
            line = self._lines[_HEADER_LINES + len(self.row_names) + int(number)]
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
            text = file.read().decode().replace("\r", "")
        table = _TABLES.setdefault(target.key, Table(target, text))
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
