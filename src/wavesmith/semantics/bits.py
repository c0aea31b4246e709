"""Integer operations that the scalar unit, the vector unit and atomics share, at any width."""

from __future__ import annotations

from wavesmith.semantics.algebra import Algebra, Bit, Bits
from wavesmith.semantics.definition import Function

LOGIC: dict[str, Function] = {
    "and": lambda m, a, b: a & b,
    "or": lambda m, a, b: a | b,
    "xor": lambda m, a, b: a ^ b,
    "andn2": lambda m, a, b: a & ~b,
    "orn2": lambda m, a, b: a | ~b,
    "nand": lambda m, a, b: ~(a & b),
    "nor": lambda m, a, b: ~(a | b),
    "xnor": lambda m, a, b: ~(a ^ b),
}


def comparisons(signed: bool) -> dict[str, Function]:
    less: Function = (lambda m, a, b: m.less_signed(a, b)) if signed else (lambda m, a, b: a < b)
    return {
        "eq": lambda m, a, b: a == b,
        "ne": lambda m, a, b: a != b,
        "lt": less,
        "gt": lambda m, a, b: less(m, b, a),
        "le": lambda m, a, b: ~less(m, b, a),
        "ge": lambda m, a, b: ~less(m, a, b),
    }


def extremes(signed: bool) -> tuple[Function, Function]:
    """Minimum and maximum."""
    return (lambda m, a, b: m.minimum(a, b, signed)), (lambda m, a, b: m.maximum(a, b, signed))


def is_negative(m: Algebra, x: Bits) -> Bit:
    return x >= 1 << m.width(x) - 1


def extend(m: Algebra, x: Bits, width: int, signed: bool) -> Bits:
    return m.sign_extend(x, width) if signed else m.resize(x, width)


def field(m: Algebra, x: Bits, start: int, count: int, signed: bool = False) -> Bits:
    """`count` bits from `start`, extended to the width of x."""
    if signed:
        width = m.width(x)
        return m.shift_signed(x << width - start - count, width - count)
    return (x >> start if start else x) & (1 << count) - 1


def insert(m: Algebra, old: Bits, value: Bits, start: int, count: int) -> Bits:
    """Replace `count` bits of a 32-bit value."""
    mask = (1 << count) - 1 << start
    return old & (mask ^ 0xFFFFFFFF) | m.resize(value, 32) << start & mask


def half(m: Algebra, x: Bits, high: int) -> Bits:
    width = m.width(x) // 2
    return m.resize(x >> width if high else x, width)


def join(m: Algebra, low: Bits, high: Bits) -> Bits:
    width = m.width(low)
    return m.resize(low, 2 * width) | m.resize(high, 2 * width) << width


def _amount(m: Algebra, x: Bits, amount: Bits) -> Bits:
    width = m.width(x)
    return m.resize(amount & width - 1, width)


def shift_left(m: Algebra, x: Bits, amount: Bits) -> Bits:
    return x << _amount(m, x, amount)


def shift_right(m: Algebra, x: Bits, amount: Bits) -> Bits:
    return x >> _amount(m, x, amount)


def shift_right_signed(m: Algebra, x: Bits, amount: Bits) -> Bits:
    return m.shift_signed(x, _amount(m, x, amount))


def low_ones(m: Algebra, count: Bits) -> Bits:
    """All ones if the count is the width or more."""
    return ~(m.const(-1, m.width(count)) << count)


def bit_mask(m: Algebra, count: Bits, start: Bits) -> Bits:
    return shift_left(m, low_ones(m, _amount(m, count, count)), start)


def extract(m: Algebra, x: Bits, start: Bits, count: Bits, signed: bool) -> Bits:
    mask = low_ones(m, m.resize(count, m.width(x)))
    if not signed:
        return shift_right(m, x, start) & mask
    sign = mask ^ mask >> 1
    return (shift_right_signed(m, x, start) & mask ^ sign) - sign


def multiply_wide(m: Algebra, a: Bits, b: Bits, signed: bool) -> Bits:
    width = 2 * m.width(a)
    return extend(m, a, width, signed) * extend(m, b, width, signed)


def multiply_high(signed: bool) -> Function:
    return lambda m, a, b: half(m, multiply_wide(m, a, b, signed), 1)


def add_carry(m: Algebra, a: Bits, b: Bits, carry: Bit = None) -> tuple[Bits, Bit]:
    total = a + b
    if carry is None:
        return total, total < a
    result = total + m.resize(carry, m.width(a))
    return result, (total < a) | (result < total)


def subtract_borrow(m: Algebra, a: Bits, b: Bits, borrow: Bit = None) -> tuple[Bits, Bit]:
    if borrow is None:
        return a - b, a < b
    return a - b - m.resize(borrow, m.width(a)), (a < b) | (a == b) & borrow


def add_overflow(m: Algebra, a: Bits, b: Bits) -> tuple[Bits, Bit]:
    total = a + b
    return total, is_negative(m, (total ^ a) & (total ^ b))


def subtract_overflow(m: Algebra, a: Bits, b: Bits) -> tuple[Bits, Bit]:
    difference = a - b
    return difference, is_negative(m, (a ^ b) & (difference ^ a))


def saturate(m: Algebra, x: Bits, bits: int, signed: bool) -> Bits:
    """Bound a signed value to what `bits` bits hold. It keeps its width."""
    width = m.width(x)
    lowest = -(1 << bits - 1) if signed else 0
    x = m.maximum(x, m.const(lowest, width), True)
    return m.minimum(x, m.const(lowest + (1 << bits) - 1, width), True)


def absolute(m: Algebra, x: Bits) -> Bits:
    return m.maximum(x, ~x + 1, True)


def reverse(m: Algebra, x: Bits) -> Bits:
    width = m.width(x)
    span = 1
    while span < width:
        mask = ((1 << width) - 1) // ((1 << span) + 1)  # 0x5555..., 0x3333..., 0x0F0F...
        x = (x & mask) << span | x >> span & mask
        span *= 2
    return x


def leading_zeros(m: Algebra, x: Bits) -> Bits:
    for step in range(m.width(x).bit_length() - 1):
        x = x | x >> (1 << step)
    return m.count_ones(~x)


def first_one_from_top(m: Algebra, x: Bits) -> Bits:
    return m.select(x == 0, 0xFFFFFFFF, leading_zeros(m, x))


def first_change_from_top(m: Algebra, x: Bits) -> Bits:
    return first_one_from_top(m, x ^ m.shift_signed(x, m.width(x) - 1))


def first_one_from_bottom(m: Algebra, x: Bits) -> Bits:
    return m.select(x == 0, 0xFFFFFFFF, m.count_ones(~x & x - 1))
