"""Functions, blocks, instructions and SSA values: one structure from reader to encoder.

Only the opcodes and the kinds of operand change on the way down. Until registers are assigned
an instruction writes `results` and reads `Temp`s; afterwards it writes `defs` and reads `Use`s.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir.op import Op
from wavesmith.ir.operands import Def, Source, Use

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

NO_MODS: Final[dict[str, int]] = {}
NO_DEFS: Final[list[Def]] = []
NO_TEMPS: Final[list[Temp]] = []

# Tries rules on an instruction: its opcode, the builder, the result's width, sources and flags.
Matcher: TypeAlias = "Callable[[Op, Any, int, list[Source], int], Source | None]"

# Register files, and the memory that each spills to. Spill slots are allocated like registers.
NO_BANK: Final = -1
SCALAR: Final = 0
VECTOR: Final = 1
ACCUMULATOR: Final = 2
SCALAR_SLOT: Final = 3
VECTOR_SLOT: Final = 4


class Temp(Source):
    """An SSA value.

    Once operands are legal, every value is one dword. An operand is then a Temp whose `parts`
    list the dwords that must lie in consecutive registers; a single dword lists itself. So
    packing and unpacking vectors is not an instruction, and each dword has its own lifetime.
    """

    def __init__(self, id: int, width: int) -> None:
        self.id = id
        self.width = width
        self.inst = NO_INST  # its definition
        self.block = NO_BLOCK  # where that stands
        self.uses = 0
        self.sweep = 0  # the run of `remove_dead_code` that counted them
        self.forward: Source | None = None  # what replaces it; see `ir.cleanup.resolve`
        self.divergent = False  # may differ between active lanes
        self.bank = SCALAR
        self.parts = NO_TEMPS
        self.reg = -1  # while registers are assigned: where it is now, from the bank's start
        self.mark: int = 0  # scratch space for one pass at a time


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
        self.nontemporal = False
        self.invariant = False  # nothing writes this memory while the kernel runs
        self.unwritten = False  # nothing has written it so far
        self.signed = False  # a load of less than a dword extends the sign
        self.base = 0  # the id of the address, if known; see `ir.alias`
        self.offset_bytes = 0  # added to the address
        self.size_bytes = 0
        self.align_bytes = 1
        self.ordering = ""  # as LLVM spells it; "" unless atomic
        self.scope = ""
        self.operation = ""  # of a read-modify-write
        self.aux = 0  # the cache bits that a buffer intrinsic asks for

    def piece(self, offset_bytes: int, size_bytes: int) -> Access:
        """The same kind of access to other bytes, counted from this one's start."""
        piece = Access(self.space)
        piece.object = self.object
        piece.volatile = self.volatile
        piece.nontemporal = self.nontemporal
        piece.invariant = self.invariant
        piece.unwritten = self.unwritten
        piece.base = self.base
        piece.offset_bytes = self.offset_bytes + offset_bytes
        piece.size_bytes = size_bytes
        piece.align_bytes = self.align_bytes
        if offset_bytes:
            piece.align_bytes = min(self.align_bytes, offset_bytes & -offset_bytes)
        piece.ordering = self.ordering
        piece.scope = self.scope
        piece.operation = self.operation
        piece.aux = self.aux
        return piece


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
        self.flags = 0  # what the input promised of it; see `ir.generic`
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
        self.phis: list[Inst] = []  # their sources follow `preds`
        self.insts: list[Inst] = []
        self.preds: list[Block] = []
        self.succs: list[Block] = []
        self.idom: Block | None = None
        self.loop: Loop | None = None  # the innermost that holds it
        self.mark = 0  # scratch space for one pass at a time

    def depth(self) -> int:
        loop = self.loop
        return 0 if loop is None else loop.depth


class Loop:
    """The blocks from `header` to `latch`. The header's predecessors are preheader and latch."""

    def __init__(self, header: Block, latch: Block) -> None:
        self.header = header
        self.latch = latch
        self.parent: Loop | None = None
        self.depth = 1
        self.divergent = False  # lanes may leave it on different trips

    def holds(self, block: Block) -> bool:
        return self.header.index <= block.index <= self.latch.index


class Function:
    """Blocks in layout order; the first is the entry."""

    def __init__(self, name: str, is_kernel: bool = True) -> None:
        self.name = name
        self.is_kernel = is_kernel
        self.blocks: list[Block] = []
        self.id_count = 1
        self._temps: list[Temp] = []
        self.sweeps = 0  # runs of `remove_dead_code`
        self.unoptimized = False  # see `optimize.module`
        self.matchers: dict[str, Matcher] = {}  # by stage, in place of the built-in ones

    def new_id(self) -> int:
        self.id_count += 1
        return self.id_count - 1

    def new_temp(self, width: int) -> Temp:
        temp = Temp(self.new_id(), width)
        self._temps.append(temp)
        return temp

    def free_values(self) -> None:
        """Once the code is finished. To break their cycles is quicker than to collect them."""
        temps = self._temps
        while temps:
            temp = temps.pop()
            temp.inst = NO_INST
            temp.block = NO_BLOCK
            temp.parts = NO_TEMPS

    def new_dword(self, bank: int) -> Temp:
        dword = self.new_temp(32)
        dword.bank = bank
        dword.parts = [dword]
        return dword

    def new_operand(self, bank: int, size: int) -> Temp:
        """`size` new dwords as one operand."""
        if size == 1:
            return self.new_dword(bank)
        return self.join([self.new_dword(bank) for _ in range(size)])

    def join(self, parts: list[Temp]) -> Temp:
        """Existing dwords of one bank as one operand."""
        if len(parts) == 1:
            return parts[0]
        operand = self.new_temp(32 * len(parts))
        operand.bank = parts[0].bank
        operand.parts = parts
        return operand

    def set_blocks(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        for index, block in enumerate(blocks):
            block.index = index


def define(op: Op, result: Temp, srcs: list[Source], line: int = 0) -> Inst:
    """An instruction with one result."""
    inst = Inst(op, NO_DEFS, srcs, NO_MODS, line)
    inst.results = [result]
    result.inst = inst
    return inst


NO_INST: Final = Inst(Op("nothing"), NO_DEFS, [])
NO_BLOCK: Final = Block("nowhere")
