"""What generated matchers call."""

from __future__ import annotations

from wavesmith.ir.core import NO_MODS, SCALAR, Temp
from wavesmith.ir.evaluate import maximum, ones, significant_bits
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source

__all__ = ["maximum", "ones", "significant_bits"]  # handed on to the matchers


class Rewriter:
    """Answers a rule's questions, and builds its result."""

    def __init__(self) -> None:
        self.vector = False  # the root is computed by the vector unit

    def const(self, bits: int, width: int = 32) -> Imm:
        raise NotImplementedError

    def undef(self, width: int = 32) -> Imm:
        raise NotImplementedError

    def make(self, op: Op, srcs: list[Source], flags: int = 0) -> Source:
        raise NotImplementedError

    def machine(
        self, name: str, srcs: list[Source], mods: dict[str, int] = NO_MODS, flags: int = 0
    ) -> Source:
        raise NotImplementedError

    def join(self, dwords: list[Source]) -> Source:
        raise NotImplementedError

    def split(self, value: Source) -> list[Source]:
        raise NotImplementedError

    def has(self, name: str) -> bool:
        """Whether the target has this feature or instruction."""
        raise NotImplementedError

    def once(self, source: Source) -> bool:
        """Whether folding this value into the root makes its own instruction needless."""
        raise NotImplementedError

    def fits(self, a: Source, b: Source, c: Source) -> bool:
        """Whether one vector instruction can read all three without a copy."""
        raise NotImplementedError


def is_low_ones(bits: int) -> bool:
    return bits >= 0 and bits & bits + 1 == 0


def is_power_of_two(bits: int) -> bool:
    return bits > 0 and bits & bits - 1 == 0


def is_whole_bytes(bits: int) -> bool:
    """Whether it is a dword whose every byte is 0 or 0xFF."""
    return (bits & 0x01010101) * 0xFF == bits


def results(first: Source) -> list[Temp]:
    """All the results of the machine instruction that made this one."""
    assert isinstance(first, Temp)
    return first.inst.results


def is_scalar(source: Source) -> bool:
    return not isinstance(source, Temp) or source.bank == SCALAR
