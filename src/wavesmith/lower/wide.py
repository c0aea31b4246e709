"""Integer arithmetic on more than 64 bits, a dword at a time, least significant first."""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.control import FlowBuilder


def add(b: Builder, x: list[Source], y: list[Source], carry: Source) -> list[Source]:
    """x + y + carry, where the carry is a dword of 0 or 1."""
    zero = b.const(0)
    total: list[Source] = []
    for left, right in zip(x, y, strict=True):
        partial = b.binary(g.ADD, b.pack(left, zero), b.pack(right, zero))
        partial = b.binary(g.ADD, partial, b.pack(carry, zero))
        total.append(b.lo(partial))
        carry = b.hi(partial)
    return total


def subtract(b: Builder, x: list[Source], y: list[Source]) -> list[Source]:
    return add(b, x, [b.invert(dword) for dword in y], b.const(1))


def negate_if(b: Builder, x: list[Source], sign: Source) -> list[Source]:
    """-x where `sign` is all ones, x where it is zero."""
    return subtract(b, [b.binary(g.XOR, dword, sign) for dword in x], [sign] * len(x))


def multiply(b: Builder, x: list[Source], y: list[Source]) -> list[Source]:
    zero: Source = b.const(0)
    total = [zero] * len(x)
    for i, left in enumerate(x):
        carry = zero
        for j, right in enumerate(y[: len(x) - i]):
            partial = b.binary(g.ADD, b.binary(g.UMULW, left, right), b.pack(total[i + j], zero))
            partial = b.binary(g.ADD, partial, b.pack(carry, zero))
            total[i + j] = b.lo(partial)
            carry = b.hi(partial)
    return total


def choose(b: Builder, condition: Source, x: list[Source], y: list[Source]) -> list[Source]:
    return [b.select(condition, left, right) for left, right in zip(x, y, strict=True)]


def shift(b: Builder, op: Op, x: list[Source], amount: Source) -> list[Source]:
    """Whole dwords first, by halving; then the bits within a dword."""
    count = len(x)
    fill = b.with_number(g.ASHR, x[-1], 31) if op is g.ASHR else b.const(0)
    step = 1
    while step < count:
        moved = [fill] * step + x[:-step] if op is g.SHL else x[step:] + [fill] * step
        wanted = b.with_number(g.NE, b.with_number(g.AND, amount, 32 * step), 0)
        x = choose(b, wanted, moved, x)
        step *= 2
    if op is g.SHL:
        return [funnel_left(b, x[i], x[i - 1] if i else fill, amount) for i in range(count)]
    return [
        b.make(g.FSHR, [x[i + 1] if i + 1 < count else fill, x[i], amount]) for i in range(count)
    ]


def funnel_left(b: Builder, high: Source, low: Source, amount: Source) -> Source:
    if isinstance(amount, Imm) and amount.bits % 32 == 0:
        return high
    if isinstance(amount, Imm) or high is low:
        return b.make(g.FSHR, [high, low, b.negate(amount)])
    # One bit first, so that an amount of 0 needs no shift by 32.
    low = b.make(g.FSHR, [high, low, b.const(1)])
    return b.make(g.FSHR, [b.with_number(g.LSHR, high, 1), low, b.invert(amount)])


def equal(b: Builder, x: list[Source], y: list[Source]) -> Source:
    difference: Source = b.const(0)
    for left, right in zip(x, y, strict=True):
        difference = b.binary(g.OR, difference, b.binary(g.XOR, left, right))
    return b.with_number(g.EQ, difference, 0)


def less(b: Builder, x: list[Source], y: list[Source], signed: bool) -> Source:
    result = b.binary(g.ULT, x[0], y[0])
    for index in range(1, len(x)):
        op = g.SLT if signed and index == len(x) - 1 else g.ULT
        tied = b.binary(g.AND, b.binary(g.EQ, x[index], y[index]), result)
        result = b.binary(g.OR, b.binary(op, x[index], y[index]), tied)
    return result


def count_zeros(b: Builder, op: Op, x: list[Source], bits: int) -> Source:
    """CLZ or CTZ over the dwords, and at most `bits`. An empty dword counts as -1, the largest."""
    count: Source = b.const(bits)
    for index, dword in enumerate(x[::-1] if op is g.CLZ else x):
        count = b.binary(g.UMIN, count, b.with_number(g.OR, b.unary(op, dword), 32 * index))
    return count


def divide(b: FlowBuilder, x: list[Source], y: list[Source]) -> tuple[list[Source], list[Source]]:
    """The unsigned quotient and remainder, one bit on each trip of a loop.

    It starts where the leading ones of x and y line up: the quotient has no bit above that.
    """
    count = len(x)
    bits = 32 * count
    zero: Source = b.const(0)
    apart = b.binary(g.SUB, count_zeros(b, g.CLZ, y, bits), count_zeros(b, g.CLZ, x, bits))
    top = b.with_number(g.UMIN, b.with_number(g.SMAX, apart, 0), bits - 1)
    start = shift(b, g.SHL, [*x, *[zero] * count], b.binary(g.SUB, b.const(bits - 1), top))
    state = b.begin_loop([*start, b.with_number(g.ADD, top, 1)])
    shifted = shift(b, g.SHL, [*state[:-1], zero], b.const(1))
    quotient, remainder = shifted[:count], shifted[count:]
    fits = b.invert(less(b, remainder, [*y, zero], False))
    remainder = choose(b, fits, subtract(b, remainder[:-1], y), remainder[:-1])
    quotient[0] = b.binary(g.OR, quotient[0], b.word(fits))
    left = b.with_number(g.ADD, state[-1], -1)
    b.end_loop(b.with_number(g.NE, left, 0), [*quotient, *remainder, left])
    return quotient, remainder
