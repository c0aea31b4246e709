"""Machine opcodes: where each operand and modifier sits in the instruction, and how it is written.

The encoder, decoder, printer and parser all follow these layouts and know no formats of their own.
An instruction is handled as a list of 32-bit words, so that no integer outgrows a machine word.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InternalError
from wavesmith.ir.op import Op, Slot
from wavesmith.ir.operands import Def, Use

# How an operand becomes the value of its field.
PLAIN: Final = 0  # the scalar operand code, or 256 plus the vector register's number
IMPLIED: Final = 1  # no field: it is tied to another operand, or fixed
IMMEDIATE: Final = 2  # the bits themselves
CONSTANT: Final = 3  # always the literal: v_fmaak's K
LOW_128: Final = 4  # as PLAIN, but bit 7 of a vector register's number selects the high half
SDWA_SOURCE: Final = 5  # as PLAIN with bit 8 inverted
SDWA_MASK: Final = 6  # 0 for VCC, else 128 plus the scalar operand code
EXPORTED: Final = 7  # as PLAIN, bit 8 being the enable; a disabled source is Imm(0)
DUAL_Y: Final = 8  # as PLAIN without bit 0, which is the opposite of the X destination's

DESTINATION_HALF: Final = 8  # its bit in op_sel


class Piece:
    """`width` bits of a value from bit `low`, stored from bit `position` of the instruction."""

    def __init__(self, low: int, position: int, width: int) -> None:
        self.low = low
        self.word = position >> 5
        self.shift = position & 31
        self.mask = (1 << width) - 1


class Field:
    """The place of one value, which may be scattered."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.covered = 0  # the bits of the value that are stored
        for piece in pieces:
            self.covered |= piece.mask << piece.low

    def flip(self, words: list[int], value: int) -> None:
        for piece in self.pieces:
            words[piece.word] ^= (value >> piece.low & piece.mask) << piece.shift

    def read(self, words: list[int]) -> int:
        value = 0
        for piece in self.pieces:
            value |= (words[piece.word] >> piece.shift & piece.mask) << piece.low
        return value


class Operand(Slot):
    """A slot with its encoding."""

    def __init__(self, name: str, size: int, accepts: int, type: str, field: Field) -> None:
        super().__init__(name, size, accepts, type)
        self.field = field
        self.codec = PLAIN
        self.style = type  # how constants are read: a key of `isa.constants`, or a field's syntax
        self.agpr_bit = -1  # the bit of the instruction that selects AGPRs; operands may share it
        self.excluded: list[int] = []  # scalar registers that hardware does not take here
        self.half = 0  # for a true16 operand, its bit in op_sel
        self.varies = False  # its size follows the modifiers: see `isa.sizes`


class Modifier:
    """A field that is not an operand. The stored value is the modifier's plus `bias`."""

    def __init__(self, name: str, field: Field) -> None:
        self.name = name
        self.field = field
        self.default = 0
        self.required = False  # it has no default
        self.low = 0  # negative if the field is signed
        self.high = field.covered
        self.bias = 0
        self.allowed = field.covered  # also the bits that are stored with an operand, or implied
        self.implied = 0  # bits that the opcode sets, such as glc on an atomic that returns


class Layout:
    """What opcodes that differ only in their opcode bits have in common."""

    def __init__(self) -> None:
        self.defs: list[Operand] = []
        self.srcs: list[Operand] = []
        self.modifiers: dict[str, Modifier] = {}
        self.reads: list[Use] = []
        self.writes: list[Def] = []
        # The assembly syntax. First what commas separate: d0 and s1 are operands, s0+s1 a list
        # of them in brackets, =off a keyword, anything else a modifier written without its name.
        self.positional: list[str] = []
        self.trailing: list[str] = []  # then modifiers, and =keywords


class MachineOp(Op):
    """A row of a target's table."""

    def __init__(self, name: str, flags: int, layout: Layout, words: list[int]) -> None:
        super().__init__(name, flags)
        self.layout = layout
        self.words = words  # the instruction with zeros for operands, and default modifiers
        self.facts: dict[str, str] = {}  # read them through `isa.facts`
        self.halves: list[MachineOp] = []  # of a VOPD pair
        self.siblings: dict[str, Op | None] = {}  # those that `isa.forms` has looked for
        self.defs = list(layout.defs)
        self.srcs = list(layout.srcs)
        self.implicit_reads = layout.reads
        self.implicit_writes = layout.writes
        self.modifiers = list(layout.modifiers)


def machine(op: Op) -> MachineOp:
    if not isinstance(op, MachineOp):
        raise InternalError(f"{op.name} is not a machine instruction")
    return op
