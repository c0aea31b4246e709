"""What the generic opcodes of `ir.generic` compute. A condition is a `Bit`.

`widen` is not here, since it is not a function: its high half is anything.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.semantics import bits, floats
from wavesmith.semantics.algebra import Algebra, Bit, Bits
from wavesmith.semantics.definition import Function
from wavesmith.semantics.packed import to_bfloat


def _select(m: Algebra, condition: Bit, yes: Bits, no: Bits) -> Bits:
    return m.select(condition, yes, no)


def select_condition(m: Algebra, condition: Bit, yes: Bit, no: Bit) -> Bit:
    return condition & yes | ~condition & no


def _funnel(m: Algebra, high: Bits, low: Bits, amount: Bits) -> Bits:
    return bits.half(m, bits.shift_right(m, bits.join(m, low, high), amount & 31), 0)


def _count_zeros(order: range) -> Function:
    """How many bits, taken in this order, come before the first one; -1 if there is none."""

    def count(m: Algebra, x: Bits) -> Bits:
        result = m.const(-1, 32)
        for passed, at in reversed(list(enumerate(order))):
            result = m.select(x & 1 << at != 0, passed, result)
        return result

    return count


def _arithmetic(function: Function) -> Function:
    """Where the kernel flushes denormals, it does so on the way in and on the way out."""
    return lambda m, *xs: floats.flush_input(
        m, function(m, *(floats.flush_input(m, x) for x in xs))
    )


def _compare(m: Algebra, a: Bits, b: Bits, outcomes: Bits) -> Bit:
    a, b = floats.flush_input(m, a), floats.flush_input(m, b)
    outcome = m.select(m.fless(b, a), g.GREATER, m.const(g.UNORDERED, 32))
    outcome = m.select(m.fless(a, b), g.LESS, m.select(m.fequal(a, b), g.EQUAL, outcome))
    return outcomes & outcome != 0


def _packed(function: Function) -> Function:
    def packed(m: Algebra, *xs: Bits) -> Bits:
        return bits.join(m, *(function(m, *(bits.half(m, x, high) for x in xs)) for high in (0, 1)))

    return packed


def _saturating(function: Function, signed: bool) -> Function:
    def saturating(m: Algebra, a: Bits, b: Bits) -> Bits:
        exact = function(m, bits.extend(m, a, 32, signed), bits.extend(m, b, 32, signed))
        return m.resize(bits.saturate(m, exact, 16, signed), 16)

    return saturating


_SIGNED, _UNSIGNED = bits.comparisons(True), bits.comparisons(False)
_ROUNDED = {
    "fadd": _arithmetic(lambda m, a, b: m.fadd(a, b)),
    "fmul": _arithmetic(lambda m, a, b: m.fmul(a, b)),
    "fma": _arithmetic(lambda m, a, b, c: m.fma(a, b, c)),
}
_INTEGERS: dict[str, Function] = {
    "add": lambda m, a, b: a + b,
    "sub": lambda m, a, b: a - b,
    "mul": lambda m, a, b: a * b,
    "shl": bits.shift_left,
    "lshr": bits.shift_right,
    "ashr": bits.shift_right_signed,
    **dict(zip(("smin", "smax"), bits.extremes(True), strict=True)),
    **dict(zip(("umin", "umax"), bits.extremes(False), strict=True)),
}
_SATURATING = {
    f"{sign}{name}_sat": _saturating(_INTEGERS[name], sign == "s")
    for sign in "su"
    for name in ("add", "sub")
}

FUNCTIONS: dict[str, Function] = {
    **_INTEGERS,
    "umulh": bits.multiply_high(False),
    "smulh": bits.multiply_high(True),
    "umulw": lambda m, a, b: bits.multiply_wide(m, a, b, False),
    "smulw": lambda m, a, b: bits.multiply_wide(m, a, b, True),
    **{name: bits.LOGIC[name] for name in ("and", "or", "xor")},
    "fshr": _funnel,
    "popcount": lambda m, x: m.count_ones(x),
    "clz": _count_zeros(range(31, -1, -1)),
    "ctz": _count_zeros(range(32)),
    "reverse": lambda m, x: sum((x >> at & 1) << 31 - at for at in range(32)),
    **{name: _UNSIGNED[name] for name in ("eq", "ne")},
    **{f"u{name}": _UNSIGNED[name] for name in ("lt", "le")},
    **{f"s{name}": _SIGNED[name] for name in ("lt", "le")},
    "select": _select,
    **dict.fromkeys(("pack", "pack16"), bits.join),
    **dict.fromkeys(("lo", "lo16"), lambda m, x: bits.half(m, x, 0)),
    **dict.fromkeys(("hi", "hi16"), lambda m, x: bits.half(m, x, 1)),
    **_ROUNDED,
    **{f"pk_{name}": _packed(each) for name, each in (_ROUNDED | _INTEGERS | _SATURATING).items()},
    "fmin": _arithmetic(floats.minimum),
    "fmax": _arithmetic(floats.maximum),
    "fcmp": _compare,
    "fpext": _arithmetic(lambda m, x: m.convert(x, 32)),
    "fptrunc": _arithmetic(lambda m, x: m.convert(x, 16)),
    "bftrunc": lambda m, x: to_bfloat(m, floats.flush_input(m, x)),
    "uitofp": lambda m, x: m.from_integer(x, False, 32),
    "fneg": floats.negate,
    "fabs": floats.magnitude,
}
