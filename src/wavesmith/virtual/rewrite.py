"""The second reading of a file, in which each finished kernel takes the place of the author's.

Labels and directives stay where they were among the instructions, and each instruction keeps its
statement. Branches go to labels of our own, since copies may have come before the author's.
"""

from __future__ import annotations

from typing import Final

from wavesmith.assembler.driver import VIRTUAL_DIRECTIVES, Assembler
from wavesmith.assembler.source import Statement
from wavesmith.codeobject.syntax import padding_lines
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Block, Function, Inst, Label
from wavesmith.ir.operands import Symbol
from wavesmith.virtual.draft import Draft
from wavesmith.virtual.extent import Extent

_GET_PC: Final = "s_getpc_b64"
_NOTED: Final = (".undef", ".allocate")  # the directives that have a place in the draft


class Rewrite(Assembler):
    def __init__(self, text: str, file: str, include_dirs: list[str], draft: Draft) -> None:
        super().__init__(text, file, include_dirs, 0)
        self.draft = draft
        self._place = 0
        self._code: dict[int, list[Inst | Block]] = {}  # what goes at each place; a block's label
        self._pc_places: dict[int, int] = {}  # the s_getpc_b64 that each relative address is from
        self._shifts: dict[int, int] = {}  # how far each instruction has moved, in bytes

    def replace(self, extent: Extent, code: Function, homes: dict[Block, int]) -> None:
        self._find_relative_addresses(extent)
        for place in range(extent.first, extent.end):
            self._code[place] = []
        place = extent.first
        for block in code.blocks:
            block.name = f".Lvirtual.{extent.first}.{block.index}"
            place = max(place, homes.get(block, place))
            self._code[place].append(block)
            for inst in block.insts:
                place = max(place, inst.offset_bytes)
                self._code[place].append(inst)

    def _find_relative_addresses(self, extent: Extent) -> None:
        """In `name@rel32@lo+4`, the 4 counts from s_getpc_b64, so it grows with what we add."""
        get_pcs: list[int] = []
        for place in range(extent.first, extent.end):
            written = self.draft.written[place]
            if written.inst.op.name == _GET_PC:
                get_pcs.append(place)
            elif get_pcs and written.operand is not None and "rel32" in written.operand.text:
                self._pc_places[place] = get_pcs[-1]
        for place in sorted(set(get_pcs) - set(self._pc_places.values())):
            problem = f"the code has to move, so {_GET_PC} needs an @rel32 address after it"
            raise self.draft.blame(Unsupported(problem), self.draft.written[place].statement)

    def instruction(self, text: str, statement: Statement) -> None:
        if not self._take_place(statement):
            super().instruction(text, statement)

    def directive(self, name: str, rest: str, statement: Statement) -> None:
        if name in _NOTED:
            self._take_place(statement)
        elif name not in VIRTUAL_DIRECTIVES:
            super().directive(name, rest, statement)

    def pad_code(self) -> None:
        """Instruction prefetch runs past the last kernel."""
        target = self.kernels.target()
        padding = target.end_padding_word.to_bytes(4, "little") * (target.end_padding_bytes // 4)
        for section, statements in self.output.statements.items():
            if not section.data.endswith(padding):
                self.output.switch_to(section)
                for line in padding_lines(target):
                    name, operands = line.split(maxsplit=1)
                    self.directive(name, operands, Statement(statements[-1][1].line, None))

    def _take_place(self, statement: Statement) -> bool:
        """Says whether the statement is in a kernel that we replace."""
        place, written = self._place, self.draft.written
        if place == len(written) or written[place].statement.line.text != statement.line.text:
            raise Unsupported("this line depends on addresses or counts that allocation changes")
        self._place += 1
        for item in self._code.get(place, []):
            if isinstance(item, Block):
                self.symbols.define_label(item.name)
            else:
                self._emit(item, statement)
        return place in self._code

    def _emit(self, inst: Inst, statement: Statement) -> None:
        place = inst.offset_bytes
        if place >= 0:
            written = self.draft.written[place]
            self._shifts[place] = self.output.section.size_bytes - written.start
            statement = written.statement
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Label):
                inst.srcs[index] = Symbol(src.block.name, "", 0)
            elif isinstance(src, Symbol) and place in self._pc_places:
                growth = self._shifts[place] - self._shifts[self._pc_places[place]]
                inst.srcs[index] = Symbol(f"{src.name}+({growth})", "", 0)
        self.instructions.add_parsed(inst, self.kernels.target(), statement)
