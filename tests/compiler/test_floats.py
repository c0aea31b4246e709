"""Float expansions against NumPy, with the approximate instructions as far out as they may be."""

import numpy as np
import pytest
from support.ir import TARGETS, apply, build, count, mapping

pytestmark = pytest.mark.parametrize("target", TARGETS)
TYPES = {"half": np.float16, "float": np.float32, "double": np.float64}
FLUSH = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"'


def samples(dtype, seed):
    info = np.finfo(dtype)
    special = [0, -0.0, np.inf, -np.inf, np.nan, 1, info.max, info.tiny, info.smallest_subnormal]
    random = np.random.default_rng(seed)
    values = random.integers(0, 256, 64 * info.bits // 8, np.uint8).view(dtype)
    values[20:40] = random.uniform(-100, 100, 20)
    values[:20] = random.choice(np.array(special, dtype), 20)
    return values


def ulps(got, exact):
    with np.errstate(all="ignore"):
        nearest = exact.astype(got.dtype)
        error = np.abs(got.astype(np.float64) - exact) / np.spacing(np.abs(nearest))
    return np.where((got == nearest) | np.isnan(got) & np.isnan(nearest), 0, error).max()


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize(
    ("code", "function"),
    [
        ("fdiv T %x, %y", np.divide),
        ("frem T %x, %y", np.fmod),
        ("call T @llvm.sqrt(T %x)", lambda x, y: np.sqrt(x)),
        ("call T @llvm.maximum(T %x, T %y)", np.maximum),
    ],
)
def test_correct_rounding(target, type, code, function):
    x, y = samples(TYPES[type], 1), samples(TYPES[type], 2)
    got = apply(mapping("%r = " + code.replace("T", type), type), target, x, y, perturb=1)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(got, function(x, y))


def test_division_when_denormals_flush(target):
    def flush(values):
        return np.where(np.abs(values) < np.finfo(np.float32).tiny, values * 0, values)

    x, y = samples(np.float32, 3), samples(np.float32, 4)
    got = apply(
        mapping("%r = fdiv float %x, %y", "float", attributes=FLUSH), target, x, y, perturb=1
    )
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(got, flush(flush(x) / flush(y)))


def test_division_to_the_accuracy_asked(target):
    x, y = samples(np.float32, 5), samples(np.float32, 6)
    text = mapping("%r = fdiv float %x, %y, !fpmath !0", "float", top="!0 = !{float 2.5}")
    with np.errstate(all="ignore"):
        assert ulps(apply(text, target, x, y, perturb=1), x.astype(np.float64) / y) <= 2.5


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("exp", np.exp),
        ("exp2", np.exp2),
        ("exp10", lambda x: 10**x),
        ("log", np.log),
        ("log2", np.log2),
        ("log10", np.log10),
    ],
)
def test_exponentials_and_logarithms(target, name, function):
    x = samples(np.float32, 7)
    got = apply(
        mapping(f"%r = call float @llvm.{name}.f32(float %x)", "float"), target, x, perturb=1
    )
    with np.errstate(all="ignore"):
        assert ulps(got, function(x.astype(np.float64))) <= 3


@pytest.mark.parametrize(("name", "function"), [("exp2", np.exp2), ("log2", np.log2)])
def test_halves_have_their_own_exponential_and_logarithm(target, name, function):
    x = np.float16([0.3, 1, 7.5, 15.9, 1e-6, 0.999])
    got = apply(mapping(f"%r = call half @llvm.{name}.f16(half %x)", "half"), target, x)
    assert np.allclose(got[:6], function(x.astype(np.float64)), rtol=2**-10, atol=0)


def test_double_to_half_rounds_twice_if_it_may_approximate(target):
    text = mapping("%r = fptrunc afn double %x to half", "double", "half")
    got = apply(text, target, np.float64([1 + 2**-11 + 2**-40, 1e300, 0.1]), dtype=np.float16)
    assert got[:3].tolist() == [1, np.inf, np.float16(0.1)]


def test_double_to_half_rounds_once(target):
    x = np.float64([1 + 2**-11 + 2**-40, 1 + 2**-11, 1 + 3 * 2**-11 - 2**-40, 1e300, -1e-300])
    got = apply(
        mapping("%r = fptrunc double %x to half", "double", "half"), target, x, dtype=np.float16
    )
    assert got[:5].tolist() == [1 + 2**-10, 1, 1 + 2**-10, np.inf, 0]


def test_an_unset_lane_scaled_by_zero_is_zero(target):
    body = """  %f = bitcast i32 %x to float
  %v = insertelement <2 x float> <float poison, float undef>, float %f, i32 0
  %w = fmul <2 x float> %v, %v
  %s = fmul <2 x float> %w, <float 2.0, float 0.0>
  %last = extractelement <2 x float> %s, i32 1
  %r = bitcast float %last to i32"""
    assert not apply(mapping(body), target, np.arange(64, dtype=np.uint32)).any()


@pytest.mark.parametrize("divisor", [3.0, -12.92, 1e-30, 2.0**126 * 1.5, 1e-40])
def test_division_by_a_constant_to_the_accuracy_asked(target, divisor):
    y = float(np.float32(divisor))
    line = f"%r = fdiv float %x, 0x{np.float64(y).view(np.uint64):016X}, !fpmath !0"
    text = mapping(line, "float", top="!0 = !{float 2.5}")
    x = samples(np.float32, 3)
    with np.errstate(all="ignore"):
        assert ulps(apply(text, target, x), x.astype(np.float64) / y) <= 2.5
    assert count(build(text, target), "v_rcp") == (not 1e-38 < abs(y) < 1e37)


@pytest.mark.parametrize("type, exponent_bits", [("half", 5), ("bfloat", 8)])
def test_doubles_at_and_beside_ties_round_once(target, type, exponent_bits):
    """The values lie between the neighbours n and n + 1, taken as bits."""
    fraction = 15 - exponent_bits
    infinity = (1 << 15) - (1 << fraction)
    n = np.array([0, 1, 2, (1 << fraction) - 1, 0x3C00, 0x3C01, 0x4FFF, infinity - 1])

    def value(bits):
        exponent = np.maximum(bits >> fraction, 1)
        significand = bits - (exponent - 1 << fraction)
        return np.ldexp(1.0 * significand, exponent + 1 - (1 << exponent_bits - 1) - fraction)

    text = mapping(f"%r = fptrunc double %x to {type}", "double", type)
    ties = ((value(n) + value(n + 1)) / 2).view(np.int64)
    for sign in (1, -1):
        steps = sign * np.array([0, 1, 1 << 28, 1 << 29, 1 << 31, 1 << 32, 1 << 40, 1 << 41])
        x = sign * (ties[:, None] + steps).view(np.float64)
        expected = (
            n[:, None] + np.where(steps == 0, n[:, None] & 1, steps > 0) + (sign < 0) * 0x8000
        )
        assert (apply(text, target, x, dtype=np.uint16) == expected.ravel()).all()
    x = np.array([0x7FF << 52 | 1, 0x7FF << 52, 0x7FE << 52 | 1, 1]).view(np.float64)
    nan, *rest = apply(text, target, x, dtype=np.uint16)[:4]
    assert nan & 0x7FFF > infinity and rest == [infinity, infinity, 0]


@pytest.mark.parametrize(
    "operation, function",
    [
        ("fmul float %n{i}, %b{i}", lambda a, b: -a * b),
        ("fmul float %a{i}, 0.125", lambda a, b: a / 8),
        ("fadd float %a{i}, %b{i}", lambda a, b: a + b),
        (
            "call float @llvm.fma.f32(float %n{i}, float %b{i}, float %a{i})",
            lambda a, b: (a - a.astype(np.float64) * b).astype(np.float32),
        ),
    ],
)
def test_pairs_of_halves_are_rounded_in_place(target, operation, function):
    lines = ["%xs = bitcast i32 %x to <2 x half>\n%ys = bitcast i32 %y to <2 x half>"]
    for i, into in enumerate(("poison", "%v0")):
        lines.append(f"""%x{i} = extractelement <2 x half> %xs, i32 {i}
  %y{i} = extractelement <2 x half> %ys, i32 {1 - i}
  %a{i} = fpext half %x{i} to float
  %b{i} = fpext half %y{i} to float
  %n{i} = fneg float %a{i}
  %f{i} = {operation.format(i=i)}
  %h{i} = fptrunc float %f{i} to half
  %v{i} = insertelement <2 x half> {into}, half %h{i}, i32 {i}""")
    text = mapping("\n".join([*lines, "%r = bitcast <2 x half> %v1 to i32"]))
    x, y = (np.stack([samples(np.float16, s), samples(np.float16, s + 1)], 1) for s in (1, 3))
    got = apply(text, target, x.view(np.int32), y.view(np.int32)).view(np.float16)
    with np.errstate(all="ignore"):
        expected = function(np.float32(x), np.float32(y[:, ::-1])).astype(np.float16).ravel()
    np.testing.assert_array_equal(got, expected)
    assert (np.signbit(got) == np.signbit(expected))[expected == 0].all()
    assert count(build(text, target), "v_fma_mixhi_f16") == 1
