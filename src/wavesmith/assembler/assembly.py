"""An assembled file: its code object, and the way back from each byte of code to its line."""

from __future__ import annotations

from bisect import bisect_right

from wavesmith.assembler.source import Statement
from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wavesmith.codeobject.routines import Routine


class Assembly:
    def __init__(self, partial: CodeObject) -> None:
        self.partial = partial  # may still refer to symbols that the file does not define
        self.unresolved: list[Error] = []  # why no loader would take it
        self.labels: list[ElfSymbol] = []  # all of them, `.L` ones too
        self.addresses: list[int] = []  # ascending: where each statement's bytes start
        self.statements: list[Statement] = []  # those that put bytes in a section of code
        self.instructions: list[int] = []  # the addresses of those that are instructions
        self.messages: list[str] = []  # of `.print` and `.warning`

    def code(self) -> CodeObject:
        """The finished code object."""
        if self.unresolved:
            raise self.unresolved[0]
        return self.partial

    def statement_at(self, address: int) -> Statement:
        """The statement that made the byte of code at this address."""
        return self.statements[max(bisect_right(self.addresses, address) - 1, 0)]

    def routines(self) -> dict[str, Routine]:
        """Kernels and functions, and one more routine for any instruction outside them all.

        Each instruction's `line` is set; `statement_at` has the rest of its origin.
        """
        from wavesmith.codeobject.routines import find_routines

        code = self.partial
        routines = find_routines(code.module, code.kernels, self._outside_functions())
        for routine in routines.values():
            start = routine.section.address
            for block in routine.code.blocks:
                for inst in block.insts:
                    inst.line = self.statement_at(start + inst.offset_bytes).line.number
        return routines

    def _outside_functions(self) -> list[int]:
        functions = [label for label in self.labels if label.kind == elf.FUNC]
        outside: list[int] = []
        done = 0
        for start, size_bytes in sorted([(f.address, f.size_bytes) for f in functions]):
            outside += self.instructions[done : bisect_right(self.instructions, start - 1)]
            done = max(done, bisect_right(self.instructions, start + size_bytes - 1))
        return outside + self.instructions[done:]
