"""The vector ALU's floating-point arithmetic and comparisons, in half, single and double."""

from __future__ import annotations

from functools import cache

from wavesmith.semantics import bits
from wavesmith.semantics.algebra import FORMATS, Algebra, Bit, Bits, Format, Rounding
from wavesmith.semantics.definition import Definition, Definitions, Function, swapped, uniform
from wavesmith.semantics.integers import orderings


def format_of(m: Algebra, x: Bits) -> Format:
    return FORMATS[m.width(x)]


def magnitude(m: Algebra, x: Bits) -> Bits:
    return x & format_of(m, x).sign - 1


def negate(m: Algebra, x: Bits) -> Bits:
    return x ^ format_of(m, x).sign


def is_nan(m: Algebra, x: Bits) -> Bit:
    return magnitude(m, x) > format_of(m, x).infinity


def is_finite(m: Algebra, x: Bits) -> Bit:
    return magnitude(m, x) < format_of(m, x).infinity


def flush(m: Algebra, x: Bits) -> Bits:
    """A denormal becomes the zero of its sign."""
    layout = format_of(m, x)
    denormal = (x << 1) - 1 < 2 * layout.smallest_normal - 1
    return m.select(denormal, x & layout.sign, x) if m.ever(denormal) else x


def flush_input(m: Algebra, x: Bits) -> Bits:
    """As the mode says for its width."""
    return flush(m, x) if m.mode.flushes_input[m.width(x)] else x


def _exponent_field(m: Algebra, x: Bits) -> Bits:
    return m.resize(magnitude(m, x) >> format_of(m, x).fraction_bits, 32)


def _scaled(m: Algebra, x: Bits, power: int) -> Bits:
    return m.ldexp(x, m.const(power, 32))


def _extreme(greatest: bool) -> Function:
    """-0 is below +0, a quiet NaN loses, and in IEEE mode a signalling one wins."""

    def extreme(m: Algebra, a: Bits, b: Bits) -> Bits:
        layout = format_of(m, a)

        def ordered(x: Bits) -> Bits:  # its own inverse
            return x ^ m.shift_signed(x, layout.width - 1) >> 1

        result = ordered((m.maximum if greatest else m.minimum)(ordered(a), ordered(b), True))
        a_nan, b_nan = is_nan(m, a), is_nan(m, b)
        if not m.ever(a_nan | b_nan):
            return result
        result = m.select(a_nan, b, m.select(b_nan, a, result))
        if m.mode.is_fixed:
            return m.select(a_nan & b_nan, a | layout.quiet, result)
        for x, nan in ((b, b_nan), (a, a_nan)) if m.mode.ieee else ():
            result = m.select(nan & (x & layout.quiet == 0), x | layout.quiet, result)
        return result

    return extreme


minimum, maximum = _extreme(False), _extreme(True)


def _propagating(extreme: Function) -> Function:
    """IEEE 754's minimum or maximum, in which any NaN wins."""

    def propagating(m: Algebra, a: Bits, b: Bits) -> Bits:
        quiet = format_of(m, a).quiet
        result = m.select(is_nan(m, b), b | quiet, extreme(m, a, b))
        return m.select(is_nan(m, a), a | quiet, result)

    return propagating


def _median(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
    low = minimum(m, a, b)
    middle = maximum(m, low, minimum(m, maximum(m, a, b), c))
    return m.select(is_nan(m, a) | is_nan(m, b) | is_nan(m, c), minimum(m, low, c), middle)


def _fraction(m: Algebra, x: Bits) -> Bits:
    one = format_of(m, x).one
    result = m.fadd(x, negate(m, m.round_integral(x, Rounding.DOWN)))
    return m.select(result == one, one - 1, result)


def _frexp(m: Algebra, x: Bits) -> tuple[Bits, Bits]:
    """The significand in [0.5, 1) and the exponent; zeros, infinities and NaN have exponent 0."""
    layout = format_of(m, x)
    denormal = magnitude(m, x) < layout.smallest_normal
    boost = m.resize(denormal, 32) * layout.fraction_bits
    normal = m.ldexp(x, boost) if m.ever(denormal) else x
    significand = normal & (layout.sign | layout.smallest_normal - 1)
    significand = significand | layout.one - layout.smallest_normal
    exponent = _exponent_field(m, normal) - boost - (layout.bias - 1)
    ordinary = is_finite(m, x) & (magnitude(m, x) != 0)
    return m.select(ordinary, significand, x), m.select(ordinary, exponent, 0)


def _classify(m: Algebra, x: Bits, classes: Bits) -> Bit:
    """From bit 0: signalling NaN, quiet NaN, then -inf, -normal, -denormal, -0, up to +inf."""
    layout = format_of(m, x)
    size = magnitude(m, x)
    rank = sum(m.resize(size >= at, 16) for at in (1, layout.smallest_normal, layout.infinity))
    index = m.select(bits.is_negative(m, x), 5 - rank, 6 + rank)
    index = m.select(is_nan(m, x), m.resize(x & layout.quiet != 0, 16), index)
    return m.resize(classes, 16) >> index & 1 != 0


def _legacy(function: Function) -> Function:
    """DirectX 9 multiplies zero by anything to +0."""

    def legacy(m: Algebra, a: Bits, b: Bits, *rest: Bits) -> Bits:
        zero = (magnitude(m, a) == 0) | (magnitude(m, b) == 0)
        return function(m, m.select(zero, 0, a), m.select(zero, 0, b), *rest)

    return legacy


def _multiply(m: Algebra, a: Bits, b: Bits) -> Bits:
    return m.fmul(a, b)


def _subtract(m: Algebra, a: Bits, b: Bits) -> Bits:
    return m.fadd(a, negate(m, b))


def _fused(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
    return m.fma(a, b, c)


def _unfused(m: Algebra, a: Bits, b: Bits, c: Bits) -> Bits:
    """v_mad rounds twice and has no denormals, whatever the mode."""
    return flush(m, m.fadd(flush(m, m.fmul(flush(m, a), flush(m, b))), flush(m, c)))


def _divide_scale(m: Algebra, x: Bits, denominator: Bits, numerator: Bits) -> tuple[Bits, Bit]:
    """Scale x, which is one of the other two, so that the division's steps meet no denormal.

    The flag says that only one of them is scaled, so that v_div_fmas must undo it. Where both the
    reciprocal and the quotient are denormal, the manuals scale the denominator up, which would
    overflow; it has to go down.
    """
    layout = format_of(m, x)
    step, far = {32: (64, 96), 64: (128, 768)}[layout.width]
    below, above = magnitude(m, denominator), magnitude(m, numerator)
    huge_quotient = _exponent_field(m, above) >= _exponent_field(m, below) + far
    tiny_quotient = m.fless(_scaled(m, above, layout.bias - 1), below)
    tiny_reciprocal = below > (2 * layout.bias - 1) * layout.smallest_normal
    up, down = _scaled(m, x, step), _scaled(m, x, -step)
    cases = (
        (huge_quotient, m.select(x == denominator, up, x)),
        (below < layout.smallest_normal, up),
        (tiny_reciprocal & tiny_quotient, m.select(x == denominator, down, x)),
        (tiny_reciprocal, down),
        (tiny_quotient, m.select(x == numerator, up, x)),
        (_exponent_field(m, above) <= {32: 23, 64: 53}[layout.width], up),
    )
    result = x
    for condition, value in reversed(cases):
        result = m.select(condition, value, result)
    zero = (below == 0) | (above == 0)
    nan = layout.infinity | layout.quiet
    return m.select(zero, nan, result), (huge_quotient | tiny_quotient) & ~zero


def _divide_fused(m: Algebra, a: Bits, b: Bits, c: Bits, rescale: Bit) -> Bits:
    """The manuals give one fixed factor, but undoing v_div_scale takes two: c tells which."""
    if not m.ever(rescale):
        return m.fma(a, b, c)
    layout = format_of(m, c)
    step = 2 * layout.width
    scale = m.select(magnitude(m, c) >= layout.one, m.const(step, 32), m.const(-step, 32))
    return m.fma(a, b, c, m.select(rescale, scale, 0))


def _divide_fixup(m: Algebra, quotient: Bits, denominator: Bits, numerator: Bits) -> Bits:
    layout = format_of(m, quotient)
    below, above = magnitude(m, denominator), magnitude(m, numerator)
    # A quotient that is not finite here comes from an overflow in the steps before.
    size = m.minimum(magnitude(m, quotient), m.const(layout.infinity, layout.width), False)
    reach = layout.bias + layout.fraction_bits
    vanishes = _exponent_field(m, above) + reach < _exponent_field(m, below)
    size = m.select(vanishes | (below == layout.infinity) | (above == 0), 0, size)
    size = m.select((below == 0) | (above == layout.infinity), layout.infinity, size)
    result = size | (denominator ^ numerator) & layout.sign
    invalid = (below == above) & ((below == 0) | (below == layout.infinity))
    result = m.select(invalid, layout.sign | layout.infinity | layout.quiet, result)
    result = m.select(is_nan(m, below), denominator | layout.quiet, result)
    return m.select(is_nan(m, above), numerator | layout.quiet, result)


_TWO_OVER_PI_BITS = 1201


@cache
def _segments_of_two_over_pi() -> tuple[int, ...]:
    """For each bit of 2/pi that the hardware holds, the 53 from there on; then a zero."""
    one = 1 << _TWO_OVER_PI_BITS + 64

    def arctangent(inverse: int) -> int:
        return sum((-1) ** k * (one // inverse ** (2 * k + 1) // (2 * k + 1)) for k in range(300))

    pi = 16 * arctangent(5) - 4 * arctangent(239)  # Machin's formula
    digits = (2 * one << _TWO_OVER_PI_BITS) // pi << 53
    return tuple(
        digits >> _TWO_OVER_PI_BITS - at & 2**53 - 1 for at in range(_TWO_OVER_PI_BITS + 1)
    )


def _trig_preop(m: Algebra, x: Bits, segment: Bits) -> Bits:
    exponent = _exponent_field(m, x)
    start = (segment & 31) * 53 + m.maximum(exponent, m.const(1077, 32), False) - 1077
    index = m.minimum(start, m.const(_TWO_OVER_PI_BITS, 32), False)
    digits = m.lookup(_segments_of_two_over_pi(), index, 64)
    scale = m.resize(exponent >= 1968, 32) * 128 - start - 53
    # Drop the digits that a denormal cannot hold, so that the result rounds toward zero.
    lost = m.resize(m.maximum(m.const(-1074, 32) - scale, m.const(0, 32), True), 64)
    digits = digits >> lost << lost
    low, high = (m.from_integer(bits.half(m, digits, which), False, 64) for which in (0, 1))
    return m.ldexp(m.fadd(_scaled(m, high, 32), low), scale)


def _cube(on_x: Function, on_y: Function, on_z: Function) -> Definition:
    """Each function takes the major axis's sign bit and the three coordinates."""

    def cube(m: Algebra, x: Bits, y: Bits, z: Bits) -> Bits:
        def at_least(a: Bits, b: Bits) -> Bit:
            return _TESTS["ge"](m, magnitude(m, a), magnitude(m, b))

        def face(function: Function, axis: Bits) -> Bits:
            return function(m, m.resize(m.fless(axis, m.const(0, 32)), 32) << 31, x, y, z)

        flat = m.select(at_least(y, x), face(on_y, y), face(on_x, x))
        return m.select(at_least(z, x) & at_least(z, y), face(on_z, z), flat)

    return Definition(uniform("f32", 3), cube)


def _face_number(first: int) -> Function:
    return lambda m, sign, x, y, z: m.from_integer((sign >> 31) + first, False, 32)


_TESTS: dict[str, Function] = {
    "f": lambda m, a, b: a != a,
    "lt": lambda m, a, b: m.fless(a, b),
    "eq": lambda m, a, b: m.fequal(a, b),
    "le": lambda m, a, b: m.fless(a, b) | m.fequal(a, b),
    "gt": lambda m, a, b: m.fless(b, a),
    "lg": lambda m, a, b: m.fless(a, b) | m.fless(b, a),
    "ge": lambda m, a, b: m.fless(b, a) | m.fequal(a, b),
    "o": lambda m, a, b: m.fequal(a, a) & m.fequal(b, b),
}
_OPPOSITES = {"f": "tru", "o": "u"}  # the others are named with an n in front


def _opposite(test: Function) -> Function:
    return lambda m, a, b: ~test(m, a, b)


def _rounder(rounding: Rounding) -> Function:
    return lambda m, x: m.round_integral(x, rounding)


def _approximation(function: str, width: int) -> Definition:
    if width == 32 and function not in ("sin", "cos"):  # these never have denormals
        return Definition("f32 -> f32", lambda m, x: flush(m, m.approximate(function, flush(m, x))))
    return Definition(uniform(f"f{width}", 1), lambda m, x: m.approximate(function, x))


def _of_width(width: int) -> Definitions:
    f, d = f"f{width}", f"d{width}"
    unary, binary, ternary = uniform(f, 1), uniform(f, 2), uniform(f, 3)
    integer_width = min(width, 32)
    integer = f"b{integer_width}"
    table = {
        **orderings(f, f, minimum, maximum),
        f"v_med3_{f}": Definition(ternary, _median),
        f"v_add_{f}": Definition(binary, lambda m, a, b: m.fadd(a, b)),
        f"v_sub_{f}": Definition(binary, _subtract),
        f"v_subrev_{f}": Definition(binary, swapped(_subtract)),
        f"v_mul_{f}": Definition(binary, _multiply),
        f"v_trunc_{f}": Definition(unary, _rounder(Rounding.ZERO)),
        f"v_ceil_{f}": Definition(unary, _rounder(Rounding.UP)),
        f"v_floor_{f}": Definition(unary, _rounder(Rounding.DOWN)),
        f"v_rndne_{f}": Definition(unary, _rounder(Rounding.NEAREST)),
        f"v_fract_{f}": Definition(unary, _fraction),
        f"v_frexp_mant_{f}": Definition(unary, lambda m, x: _frexp(m, x)[0]),
        f"v_frexp_exp_i{integer_width}_{f}": Definition(
            f"{f} -> {integer}", lambda m, x: m.resize(_frexp(m, x)[1], integer_width)
        ),
        f"v_ldexp_{f}": Definition(
            f"{f} {integer} -> {f}", lambda m, x, scale: m.ldexp(x, m.sign_extend(scale, 32))
        ),
        f"v_div_scale_{f}": Definition(f"{ternary} bit", _divide_scale),
        f"v_div_fmas_{f}": Definition(f"{d} {d} {d} vcc -> {f}", _divide_fused),
        f"v_div_fixup_{f}": Definition(ternary, _divide_fixup),
        f"v_cmp_class_{f}": Definition(f"{d} {integer} -> bit", _classify),
    }
    table |= {f"v_{name}_num_{f}": table[f"v_{name}_{f}"] for name in ("min", "max")}
    for name, definition in orderings(f, f, _propagating(minimum), _propagating(maximum)).items():
        if "med3" not in name:
            table[name.replace("min", "minimum").replace("max", "maximum")] = definition
    # The constant of the K forms and the accumulator of the C forms are ordinary sources.
    for form in ("", "c", "ak", "mk"):
        table[f"v_fma{form}_{f}"] = Definition(ternary, _fused)
    for form in ("d", "c", "dak", "dmk"):
        table[f"v_ma{form}_{f}"] = Definition(ternary, _unfused)
    for function in ("rcp", "rsq", "sqrt", "exp2", "log2", "sin", "cos"):
        table[f"v_{function.removesuffix('2')}_{f}"] = _approximation(function, width)
    for name, test in _TESTS.items():
        opposite = _OPPOSITES.get(name, f"n{name}")
        table[f"v_cmp_{name}_{f}"] = Definition(f"{f} {f} -> bit", test)
        table[f"v_cmp_{opposite}_{f}"] = Definition(f"{f} {f} -> bit", _opposite(test))
    return table


DEFINITIONS: Definitions = {
    **_of_width(16),
    **_of_width(32),
    **_of_width(64),
    "v_mad_legacy_f32": Definition(uniform("f32", 3), _legacy(_unfused)),
    "v_rcp_iflag_f32": _approximation("rcp", 32),
    "v_mul_legacy_f32": Definition(uniform("f32", 2), _legacy(_multiply)),
    "v_fma_legacy_f32": Definition(uniform("f32", 3), _legacy(_fused)),
    "v_fmac_legacy_f32": Definition(uniform("f32", 3), _legacy(_fused)),
    "v_mad_legacy_f16": Definition(uniform("f16", 3), _unfused),
    "v_fma_legacy_f16": Definition(uniform("f16", 3), _fused),
    "v_div_fixup_legacy_f16": Definition(uniform("f16", 3), _divide_fixup),
    "v_trig_preop_f64": Definition("d64 b32 -> f64", _trig_preop),
    "v_cubeid_f32": _cube(_face_number(0), _face_number(2), _face_number(4)),
    "v_cubesc_f32": _cube(
        lambda m, sign, x, y, z: negate(m, z) ^ sign,
        lambda m, sign, x, y, z: x,
        lambda m, sign, x, y, z: x ^ sign,
    ),
    "v_cubetc_f32": _cube(
        lambda m, sign, x, y, z: negate(m, y),
        lambda m, sign, x, y, z: z ^ sign,
        lambda m, sign, x, y, z: negate(m, y),
    ),
    "v_cubema_f32": _cube(
        lambda m, sign, x, y, z: m.fadd(x, x),
        lambda m, sign, x, y, z: m.fadd(y, y),
        lambda m, sign, x, y, z: m.fadd(z, z),
    ),
}
