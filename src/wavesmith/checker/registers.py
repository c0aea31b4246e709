"""Sets of registers as integers: bit N stands for register N of `ir.operands`."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.operands import (
    A0,
    EXEC,
    EXECZ,
    M0,
    NULL,
    REGISTERS,
    SCC,
    TTMP0,
    V0,
    VCC,
    VCCZ,
    Def,
    Source,
    Use,
)

_NAMES: Final = {M0: "m0", SCC: "scc", VCC: "vcc", VCC + 1: "vcc_hi"}
_NAMES.update({EXEC: "exec", EXEC + 1: "exec_hi"})
_FILES: Final = ((A0, "a"), (V0, "v"), (TTMP0, "ttmp"), (0, "s"))
_LARGEST_OPERAND: Final = 32
_SPANS: Final = [-1] * (REGISTERS * (_LARGEST_OPERAND + 1))  # filled as they are asked for


def between(low: int, high: int) -> int:
    return (1 << high) - (1 << low)


SCALARS: Final = between(0, EXEC + 2)
VECTORS: Final = between(V0, REGISTERS)
VCC_PAIR: Final = between(VCC, VCC + 2)
EXEC_PAIR: Final = between(EXEC, EXEC + 2)
ALL: Final = SCALARS | VECTORS | 1 << SCC


def span(reg: int, size: int) -> int:
    """The registers that an operand names. Constants that are spelt as registers name none."""
    key = size * REGISTERS + reg
    found = _SPANS[key]
    if found == -1:
        found = 0 if reg == NULL else between(reg, reg + size) & ALL
        found = _SPANS[key] = VCC_PAIR if reg == VCCZ else EXEC_PAIR if reg == EXECZ else found
    return found


def read_by(src: Source) -> int:
    return span(src.reg, src.size) if isinstance(src, Use) else 0


def read_by_all(srcs: list[Source]) -> int:
    found = 0
    for src in srcs:
        if isinstance(src, Use):
            found = found | span(src.reg, src.size) if found else span(src.reg, src.size)
    return found


def written_by_all(defs: list[Def]) -> int:
    if len(defs) == 1:
        return span(defs[0].reg, defs[0].size)
    found = 0
    for written in defs:
        found |= span(written.reg, written.size)
    return found


def folded(held: int) -> int:
    """The registers of a set that repeats the numbering, once for each role."""
    found = 0
    while held:
        found |= held & ALL
        held >>= REGISTERS
    return found


def lowest(registers: int) -> int:
    return (registers & -registers).bit_length() - 1


def describe(registers: int) -> str:
    """The first run of consecutive registers, as assembly spells it."""
    first = last = lowest(registers)
    if first in _NAMES:
        return _NAMES[first]
    while registers >> (last + 1) & 1 and last + 1 not in _NAMES and last + 1 != A0:
        last += 1
    start, prefix = next(file for file in _FILES if first >= file[0])
    if first == last:
        return f"{prefix}{first - start}"
    return f"{prefix}[{first - start}:{last - start}]"
