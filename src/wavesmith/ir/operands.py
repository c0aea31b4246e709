"""Operands that name physical registers and constants, and how registers are numbered.

All register files share one numbering, the same on every target. Below 256 it is gfx9's scalar
operand encoding; the encoder translates where a target differs.
"""

from __future__ import annotations

from typing import Final

FLAT_SCRATCH: Final = 102  # on gfx9; ordinary SGPRs on RDNA
XNACK_MASK: Final = 104  # likewise
VCC: Final = 106
TTMP0: Final = 108
M0: Final = 124
NULL: Final = 125
EXEC: Final = 126
SHARED_BASE: Final = 235
SHARED_LIMIT: Final = 236
PRIVATE_BASE: Final = 237
PRIVATE_LIMIT: Final = 238
VCCZ: Final = 251
EXECZ: Final = 252
SCC: Final = 253
V0: Final = 256
A0: Final = 512
REGISTERS: Final = 768


class Source:
    """Anything that an instruction reads."""

    # These describe values and constants before registers are assigned.
    id: int = 0  # unique within a function
    width: int = 0  # in bits; 1 is a condition
    zeros: int = 0  # the bits that are known to be clear


class Use(Source):
    """A read of `size` consecutive physical registers. Never changed once made."""

    def __init__(self, reg: int, size: int = 1) -> None:
        self.reg = reg
        self.size = size


class Def:
    """A write of `size` consecutive physical registers. Deliberately not a Source."""

    def __init__(self, reg: int, size: int = 1) -> None:
        self.reg = reg
        self.size = size


class Imm(Source):
    """A constant: the unsigned bit pattern that the operand has at `width` bits.

    The encoder chooses between an inline constant and a literal. So 1.0 is 0x3C00 in an f16
    slot and 0x3FF0000000000000 in an f64 one, and -1 in a 64-bit slot has 64 ones.
    """

    def __init__(self, bits: int, width: int = 32) -> None:
        self.bits = bits
        self.width = width

    def signed(self) -> int:
        return self.bits - (1 << self.width) if self.bits >> (self.width - 1) else self.bits


class Undef(Imm):
    """Any value will do. Code that does not care to tell reads it as zero."""


class Symbol(Source):
    """A literal that the linker fills in: `name@kind+addend`, with a kind such as rel32@lo."""

    def __init__(self, name: str, kind: str, addend: int) -> None:
        self.name = name
        self.kind = kind
        self.addend = addend
