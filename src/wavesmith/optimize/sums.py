"""Take an address apart into a constant and a sum of terms, each times a factor.

An extension is looked through wherever the arithmetic under it cannot wrap, so the sum is exact.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.addends import split_constant
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.evaluate import DWORD, maximum
from wavesmith.ir.operands import Imm, Source

SIGN: Final = 1 << 31
_SPACES: Final = (g.GLOBAL_SPACE, g.CONSTANT_SPACE, g.LDS_SPACE)
_MAX_STEPS: Final = 48  # for one address


def has_free_address(inst: Inst) -> bool:
    """Whether it is a load or a store whose address may wrap on the way to its value."""
    access = inst.access
    return access is not None and access.space in _SPACES and inst.op in (g.LOAD, g.STORE)


def extended_dword(value: Source) -> tuple[Source, int]:
    """What a 64-bit value extends, with NSW if by its sign and NUW if by zeros; else it and 0."""
    if not isinstance(value, Temp) or value.inst.op is not g.PACK:
        return value, 0
    low, high = value.inst.srcs
    if high.zeros == DWORD:
        return low, g.NUW
    if isinstance(high, Temp) and high.inst.op is g.ASHR:
        shifted, amount = high.inst.srcs
        if shifted is low and isinstance(amount, Imm) and amount.bits == 31:
            return low, g.NSW
    return value, 0


def element_index(address: Source) -> Source | None:
    """The dword x in `p + size * extended(x)`."""
    address = split_constant(address, 0)[0]
    if not isinstance(address, Temp) or address.inst.op is not g.ADD or address.width != 64:
        return None
    offset = address.inst.srcs[1]
    if isinstance(offset, Temp) and offset.inst.op in (g.SHL, g.SMULW, g.UMULW):
        offset = offset.inst.srcs[0]
    index = extended_dword(offset)[0]
    return index if index.width == 32 else None


def extend(b: Builder, value: Source, extension: int) -> Source:
    return b.pack(value, b.with_number(g.ASHR, value, 31) if extension == g.NSW else b.const(0))


class Sum:
    """`constant` plus each term times its factor.

    A term is a value and, if that is narrower, NSW or NUW for how it is extended.
    """

    def __init__(self, address: Source) -> None:
        self.width = address.width
        self.constant = 0
        self.factors: dict[tuple[Temp, int], int] = {}
        self._steps = 0
        self._add(address, 1, 0)

    def terms(self) -> tuple[tuple[int, int, int], ...]:
        """Equal for two sums that differ only in their constants."""
        terms = [(term.id, how, times) for (term, how), times in self.factors.items() if times]
        return ((0, 0, self.width), *sorted(terms))

    def _add(self, value: Source, factor: int, extension: int) -> None:
        if isinstance(value, Imm):
            self.constant += factor * _number(value, extension)
            return
        assert isinstance(value, Temp)
        if extension and value.zeros & SIGN:  # both ways give the same
            extension = g.NUW if value.inst.flags & (g.NSW | g.NUW) == g.NUW else g.NSW
        self._steps += 1
        if self._steps > _MAX_STEPS or not self._add_parts(value, factor, extension):
            self.factors[value, extension] = self.factors.get((value, extension), 0) + factor

    def _add_parts(self, value: Temp, factor: int, extension: int) -> bool:
        inst = value.inst
        op = inst.op
        if op is g.PACK:
            low, extension = extended_dword(value)
            if extension:
                self._add(low, factor, extension)
            return extension != 0
        if op not in (g.ADD, g.SUB, g.OR, g.SHL, g.MUL, g.SMULW, g.UMULW):
            return False
        x, y = inst.srcs
        is_exact = inst.flags & extension == extension
        if op is g.OR:
            if not inst.flags & g.DISJOINT and maximum(x) & maximum(y):
                return False
        elif op is g.ADD or op is g.SUB:
            is_small = maximum(x) + maximum(y) < SIGN and (op is g.ADD or extension == g.NSW)
            if not is_exact and not is_small:
                return False
        else:
            if not isinstance(y, Imm):
                return False
            extension = g.NSW if op is g.SMULW else g.NUW if op is g.UMULW else extension
            times = 1 << y.bits % x.width if op is g.SHL else _number(y, extension)
            if not is_exact and not 0 <= maximum(x) * times < SIGN:
                return False
            self._add(x, factor * times, extension)
            return True
        self._add(x, factor, extension)
        self._add(y, -factor if op is g.SUB else factor, extension)
        return True


def _number(constant: Imm, extension: int) -> int:
    return constant.bits if extension == g.NUW else constant.signed()
