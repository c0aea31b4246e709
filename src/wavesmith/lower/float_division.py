"""Float division and square roots, to the accuracy that the input asks.

`ulps` is the error that `!fpmath` allows, and 0 asks for correct rounding. The hardware's f32
reciprocal and root are 1 ulp out at most and flush denormals, so those are scaled first.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower.float_builder import POSITIVE_INFINITY, ZEROS, Floats
from wavesmith.reader.floats import float_value


def divide(f: Floats, x: Source, y: Source, flags: int, ulps: float) -> Source:
    inverse = _exact_inverse(f, y)
    if inverse is not None:
        return f.mul(x, inverse)
    if f.width == 64:
        return _divide_approximately(f, x, y) if flags & g.AFN else _divide_scaled(f, x, y)
    is_unit = x is f.number(1.0) or x is f.number(-1.0)
    if f.width == 32 and ulps >= 2.5 and isinstance(y, Imm) and _has_normal_inverse(y):
        reciprocal = f.number(1 / float_value(y.bits, 32))  # two roundings, of half an ulp each
    elif flags & g.AFN:
        reciprocal = f.call("rcp", [y])
    elif f.width == 16:
        return _divide_halves(f, x, y)
    elif ulps >= 1 and (is_unit or flags & g.ARCP):
        reciprocal = _reciprocal(f, y)
    elif ulps >= 2.5:
        quotient = f.mul(f.mantissa(x), f.call("rcp", [f.mantissa(y)]))
        return _restore_exponent(f, quotient, x, y)
    else:
        return _divide_mantissas(f, x, y) if f.flushes else _divide_scaled(f, x, y)
    if is_unit:
        return reciprocal if x is f.number(1.0) else f.neg(reciprocal)
    return f.b.binary(g.FMUL, x, reciprocal, flags & g.CONTRACT)


def _exact_inverse(f: Floats, y: Source) -> Source | None:
    """1 / y, if y is a power of two and both are normal."""
    fraction = 10 if f.width == 16 else 23 if f.width == 32 else 52
    if not isinstance(y, Imm) or y.bits & (1 << fraction) - 1:
        return None
    sign = y.bits & 1 << f.width - 1
    exponent = (y.bits ^ sign) >> fraction
    largest = (1 << f.width - 1 - fraction) - 2
    if not 0 < exponent < largest:
        return None
    return f.b.const(sign | largest - exponent << fraction, f.width)


def _has_normal_inverse(y: Imm) -> bool:
    return 2.0**-126 <= abs(float_value(y.bits, 32)) <= 2.0**126


def _reciprocal(f: Floats, y: Source) -> Source:
    if f.flushes:
        return f.call("rcp", [y])
    return f.call("ldexp", [f.call("rcp", [f.mantissa(y)]), f.b.negate(f.exponent(y))])


def _restore_exponent(f: Floats, quotient: Source, x: Source, y: Source) -> Source:
    return f.call("ldexp", [quotient, f.b.binary(g.SUB, f.exponent(x), f.exponent(y))])


def _refine(f: Floats, n: Source, d: Source) -> tuple[Source, Source, Source]:
    """Newton's method up to its last step, which is residual * reciprocal + quotient."""
    minus_d = f.neg(d)
    reciprocal = f.call("rcp", [d])
    for _ in range(f.width // 32):
        reciprocal = f.fma(f.fma(minus_d, reciprocal, f.number(1.0)), reciprocal, reciprocal)
    quotient = f.mul(n, reciprocal)
    if f.width == 32:
        quotient = f.fma(f.fma(minus_d, quotient, n), reciprocal, quotient)
    return f.fma(minus_d, quotient, n), reciprocal, quotient


def _divide_scaled(f: Floats, x: Source, y: Source) -> Source:
    """The sequence that the division instructions are made for. It needs denormals."""
    d = f.call("div_scale", [y, y, x])
    n = f.call("div_scale", [x, y, x])
    assert isinstance(n, Temp)
    residual, reciprocal, quotient = _refine(f, n, d)
    quotient = f.call("div_fmas", [residual, reciprocal, quotient, n.inst.results[1]])
    return f.call("div_fixup", [quotient, y, x])


def _divide_mantissas(f: Floats, x: Source, y: Source) -> Source:
    """No step of this can be denormal, so the mode need not change around it."""
    residual, reciprocal, quotient = _refine(f, f.mantissa(x), f.mantissa(y))
    quotient = _restore_exponent(f, f.fma(residual, reciprocal, quotient), x, y)
    return f.call("div_fixup", [quotient, y, x])


def _divide_approximately(f: Floats, x: Source, y: Source) -> Source:
    residual, reciprocal, quotient = _refine(f, x, y)
    return f.fma(residual, reciprocal, quotient)


def _divide_halves(f: Floats, x: Source, y: Source) -> Source:
    """In f32, where one refinement gives any quotient that f32 can hold, and so every tie."""
    b = f.b
    single = Floats(b, 32)
    n, d = b.unary(g.FPEXT, x), b.unary(g.FPEXT, y)
    reciprocal = single.call("rcp", [d])
    quotient = single.mul(n, reciprocal)
    quotient = single.fma(single.fma(single.neg(d), quotient, n), reciprocal, quotient)
    return f.call("div_fixup", [b.unary(g.FPTRUNC, quotient), y, x])


def square_root(f: Floats, x: Source, flags: int, ulps: float) -> Source:
    if f.width < 64 and (flags & g.AFN or (ulps >= 1 and (f.flushes or f.width == 16))):
        return f.call("sqrt", [x])
    if f.width == 16:
        return f.b.unary(g.FPTRUNC, _nearest_root(Floats(f.b, 32), f.b.unary(g.FPEXT, x)))
    if f.width == 32 and ulps >= 1:
        tiny = f.is_below(x, 2.0**-126)
        return f.scale_if(tiny, f.call("sqrt", [f.scale_if(tiny, x, 32)]), -16)
    # Scaled so that the residuals are not denormal.
    tiny = f.is_below(x, 2.0**-64 if f.width == 32 else 2.0**-767)
    shift = 96 if f.width == 32 else 256
    scaled = f.scale_if(tiny, x, shift)
    root = _nearest_root(f, scaled) if f.width == 32 else _goldschmidt(f, scaled)
    root = f.scale_if(tiny, root, -shift // 2)
    return f.b.select(f.is_class(scaled, ZEROS | POSITIVE_INFINITY), scaled, root)


def _nearest_root(f: Floats, x: Source) -> Source:
    """The sign of x - neighbour * root says on which side of their midpoint the true root is."""
    b = f.b
    zero = f.number(0.0)
    root = f.call("sqrt", [x])
    below, above = b.with_number(g.ADD, root, -1), b.with_number(g.ADD, root, 1)
    too_high = f.compare(g.LESS | g.EQUAL, f.fma(f.neg(below), root, x), zero)
    too_low = f.compare(g.GREATER, f.fma(f.neg(above), root, x), zero)
    return b.select(too_low, above, b.select(too_high, below, root))


def _goldschmidt(f: Floats, x: Source) -> Source:
    half = f.number(0.5)
    estimate = f.call("rsq", [x])
    root, half_inverse = f.mul(x, estimate), f.mul(estimate, half)
    error = f.fma(f.neg(half_inverse), root, half)
    root, half_inverse = f.fma(root, error, root), f.fma(half_inverse, error, half_inverse)
    for _ in range(2):
        root = f.fma(f.fma(f.neg(root), root, x), half_inverse, root)
    return root
