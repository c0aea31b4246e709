"""Functions, blocks, instructions and SSA values: one structure from reader to encoder.

Only the opcodes and the kinds of operand change on the way down. Until registers are assigned
an instruction writes `results` and reads `Temp`s; afterwards it writes `defs` and reads `Use`s.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import Op
from wavesmith.ir.operands import Def, Source, Use

NO_MODS: Final[dict[str, int]] = {}
NO_DEFS: Final[list[Def]] = []
NO_TEMPS: Final[list[Temp]] = []


class Temp(Source):
    """An SSA value."""

    def __init__(self, id: int, width: int) -> None:
        self.id = id
        self.width = width


class Label(Source):
    """The target of a branch."""

    def __init__(self, block: Block) -> None:
        self.block = block


class Access:
    """What the compiler knows of the memory that an instruction touches."""

    def __init__(self, space: int) -> None:
        self.space = space  # LLVM's address space
        self.object = ""  # accesses to different named objects never overlap; "" is unknown
        self.volatile = False


class Inst:
    """One instruction.

    For a machine opcode, `defs` and `srcs` follow its slots one to one. `mods` holds the fields
    that are not operands, under their names in assembly; an absent key has its default. Lists
    and `mods` may be shared between instructions, so replace them rather than change them.
    """

    def __init__(
        self,
        op: Op,
        defs: list[Def],
        srcs: list[Source],
        mods: dict[str, int] = NO_MODS,
        line: int = 0,
    ) -> None:
        self.op = op
        self.defs = defs
        self.srcs = srcs
        self.mods = mods
        self.line = line  # in the input file
        self.results = NO_TEMPS
        self.access: Access | None = None
        self.offset_bytes = -1  # from the start of the code's section, once laid out or decoded

    def reads(self) -> list[Use]:
        """Every physical register read, the implicit ones included."""
        return [src for src in self.srcs if isinstance(src, Use)] + self.op.implicit_reads

    def writes(self) -> list[Def]:
        """Every physical register written, the implicit ones included."""
        return self.defs + self.op.implicit_writes


class Block:
    """Instructions that run in sequence.

    In finished code a block ends in up to two branches, and otherwise falls through to the next.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.index = 0  # its position in `Function.blocks`
        self.insts: list[Inst] = []
        self.preds: list[Block] = []
        self.succs: list[Block] = []


class Function:
    """Blocks in layout order; the first is the entry."""

    def __init__(self, name: str, is_kernel: bool = True) -> None:
        self.name = name
        self.is_kernel = is_kernel
        self.blocks: list[Block] = []
