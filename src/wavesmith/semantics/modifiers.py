"""What operand modifiers do to a value (CDNA3 §6.2, §6.5 and §13.3.7, RDNA3 §7.2).

Most functions return the filters to apply, which are none when the modifier is off.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from wavesmith.semantics import bits, floats
from wavesmith.semantics.algebra import FORMATS, Algebra, Bits
from wavesmith.semantics.definition import Function

Filter: TypeAlias = Callable[[Bits], Bits]

# SDWA's selects, after the four bytes, and what happens to the rest of a destination.
WORD_0, WORD_1, DWORD = 4, 5, 6
PAD, SIGN_EXTEND, PRESERVE = 0, 1, 2

_OMOD_POWERS = {1: 1, 2: 2, 3: -1}


def take_half(m: Algebra, high: int) -> Filter:
    return lambda x: bits.half(m, x, high)


def _selected(select: int) -> tuple[int, int]:
    """The first bit and the number of bits."""
    return (8 * select, 8) if select < WORD_0 else (16 * (select - WORD_0), 16)


def sdwa_source(m: Algebra, select: int, signed: bool) -> list[Filter]:
    start, count = _selected(select)
    return [] if select == DWORD else [lambda x: bits.field(m, x, start, count, signed)]


def sdwa_result(m: Algebra, x: Bits, select: int, unused: int, old: Bits) -> Bits:
    start, count = _selected(select)
    if unused == PRESERVE:
        return bits.insert(m, old, x, start, count)
    return bits.field(m, m.resize(x, 32), 0, count, unused == SIGN_EXTEND) << start


def signs(m: Algebra, absolute: int, negated: int) -> list[Filter]:
    filters: list[Filter] = [lambda x: floats.magnitude(m, x)] if absolute else []
    return [*filters, lambda x: floats.negate(m, x)] if negated else filters


def flush_input(m: Algebra, width: int) -> list[Filter]:
    return [lambda x: floats.flush(m, x)] if m.mode.flushes_input[width] else []


def flush_output(m: Algebra, width: int) -> list[Filter]:
    return [lambda x: floats.flush(m, x)] if m.mode.flushes_output[width] else []


def scale_output(m: Algebra, width: int, omod: int) -> list[Filter]:
    """Before RDNA4, omod does nothing in IEEE mode or with denormals kept. It makes -0 into +0."""
    if not omod or m.mode.ieee or not (m.mode.flushes_output[width] or m.mode.is_fixed):
        return []

    def scale(x: Bits) -> Bits:
        x = m.ldexp(x, m.const(_OMOD_POWERS[omod], 32))
        return m.select(floats.magnitude(m, x) < FORMATS[width].smallest_normal, 0, x)

    return [scale]


def clamp(m: Algebra, enabled: int) -> list[Filter]:
    def to_unit_range(x: Bits) -> Bits:
        layout = floats.format_of(m, x)
        bounded = m.maximum(x, m.const(0, layout.width), True)
        bounded = m.minimum(bounded, m.const(layout.one, layout.width), True)
        return m.select(floats.is_nan(m, x), 0 if m.mode.dx10_clamp else x, bounded)

    return [to_unit_range] if enabled else []


def without_overflow(function: Function, kinds: list[str]) -> Function:
    """Under FP16_OVFL an overflow gives the largest half, and only a true infinity stays."""

    def bounded(m: Algebra, *arguments: Bits) -> Bits:
        result = function(m, *arguments)
        overflow = floats.magnitude(m, result) == FORMATS[16].infinity
        for kind, x in zip(kinds, arguments, strict=True):
            if kind[0] == "f":
                overflow = overflow & floats.is_finite(m, x)
        if len(arguments) == 1:  # the pole of a reciprocal or a logarithm
            overflow = overflow & (floats.magnitude(m, arguments[0]) != 0)
        return result - m.resize(overflow, 16)

    return bounded
