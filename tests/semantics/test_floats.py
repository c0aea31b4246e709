"""Float semantics against exact rational arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from semantics.oracle import as_floats, evaluate, hard_floats, rounded

from wavesmith.semantics.algebra import FORMATS, Mode, Rounding
from wavesmith.semantics.concrete import Concrete

NAN, SIGNALLING, INF, ONE = 0x7FC00000, 0x7F800001, 0x7F800000, 0x3F800000
FLUSHING, NOT_IEEE = 0x3C0, 0x1C0

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def single(value):
    return int(np.float32(value).view(np.uint32))


def exact(bits):
    return [Fraction(float(x)) for x in as_floats(bits)]


def assert_rounded(found, wanted, width, rounding):
    for index, (bits, value) in enumerate(zip(found.tolist(), wanted, strict=True)):
        assert (
            bits == rounded(value, width, rounding) if value else bits << 1 & 2**width - 1 == 0
        ), index


@pytest.mark.parametrize("rounding", Rounding)
@pytest.mark.parametrize("width", [16, 32, 64])
def test_arithmetic_rounds_once(width, rounding):
    rng, m = np.random.default_rng(width), Concrete(Mode(0x3F0 | 5 * rounding))
    a, b, c = (hard_floats(rng, width, 1500) for _ in range(3))
    # A third of the addends nearly cancel the product.
    near = (-as_floats(a) * as_floats(b)).view(a.dtype) ^ rng.integers(0, 4, len(a), a.dtype)
    c = np.where((np.arange(len(a)) % 3 == 0) & np.isfinite(as_floats(near)), near, c)
    terms = list(zip(exact(a), exact(b), exact(c), strict=True))
    assert_rounded(m.fma(a, b, c), [x * y + z for x, y, z in terms], width, rounding)
    assert_rounded(m.fadd(a, b), [x + y for x, y, _ in terms], width, rounding)
    assert_rounded(m.fmul(a, b), [x * y for x, y, _ in terms], width, rounding)
    scales = rng.integers(-70, 70, len(a))
    scaled = [x * Fraction(2) ** int(n) for (x, _, _), n in zip(terms, scales, strict=True)]
    assert_rounded(m.ldexp(a, scales.astype(np.uint32)), scaled, width, rounding)
    for narrower in (16, 32):
        assert_rounded(m.convert(a, narrower), exact(a), narrower, rounding)


def test_single_fma_is_not_rounded_twice():
    # The sum in double precision lands on a tie, which the exact one is just short of.
    a, b, c = single(1 + 2**-23), single(2**-24 - 2**-47), ONE + 1
    assert evaluate("v_fma_f32 v0, v1, v2, v3", v1=a, v2=b, v3=c) == ONE + 1


@pytest.mark.parametrize(("rounding", "zero"), [(0, 0), (1, 0), (2, 1 << 31), (3, 0)])
def test_sign_of_a_cancelled_sum(rounding, zero):
    assert evaluate("v_sub_f32 v0, v1, v1", mode=0x3F0 | rounding, v1=ONE) == zero


def divide(numerator, denominator, width, perturb):
    """The sequence that llc emits."""
    count = width // 32
    d, a, b, c = (f"v[{at}:{at + count - 1}]" for at in (0, 2, 4, 6))
    sign = FORMATS[width].sign

    def op(name, *values, flag="", **more):
        sources = ", ".join((a, b, c)[: len(values)])
        named = dict(zip(("v2", "v4", "v6"), values, strict=False))
        return evaluate(f"v_{name}_f{width} {d}, {flag}{sources}", perturb=perturb, **named, **more)

    below, _ = op("div_scale", denominator, denominator, numerator, flag="vcc, ")
    above, rescale = op("div_scale", numerator, denominator, numerator, flag="vcc, ")
    inverse = op("rcp", below)
    for _ in range(count):
        inverse = op("fma", op("fma", below ^ sign, inverse, FORMATS[width].one), inverse, inverse)
    quotient = op("mul", above, inverse)
    if width == 32:
        quotient = op("fma", op("fma", below ^ sign, quotient, above), inverse, quotient)
    remainder = op("fma", below ^ sign, quotient, above)
    quotient = op("div_fmas", remainder, inverse, quotient, vcc=rescale)
    return op("div_fixup", quotient, denominator, numerator)


@pytest.mark.parametrize("width", [32, 64])
def test_division_sequence_is_correctly_rounded(width):
    rng, layout = np.random.default_rng(1), FORMATS[width]
    a, b = (hard_floats(rng, width, 20000) for _ in range(2))
    specials = np.array([0, layout.sign, layout.infinity, layout.infinity + 1, 1], a.dtype)
    a[:25], b[:25] = np.repeat(specials, 5), np.tile(specials, 5)
    found, wanted = divide(a, b, width, None), as_floats(a) / as_floats(b)
    assert np.array_equal(np.isnan(wanted), np.isnan(as_floats(found)))
    assert np.array_equal(found[~np.isnan(wanted)], wanted.view(a.dtype)[~np.isnan(wanted)])


@pytest.mark.parametrize(
    ("name", "function"),
    [("rcp", np.reciprocal), ("sqrt", np.sqrt), ("exp", np.exp2), ("log", np.log2)],
)
def test_perturbation_stays_within_one_ulp(name, function):
    x = np.random.default_rng(0).uniform(0.1, 20, 4000).astype(np.float32)
    plain, first, again, other = (
        evaluate(f"v_{name}_f32 v0, v1", perturb=seed, v1=x.view(np.uint32))
        for seed in (None, 1, 1, 2)
    )
    true = function(x.astype(np.float64))
    assert np.array_equal(as_floats(plain), true.astype(np.float32))
    assert (abs(as_floats(first) - true) <= np.spacing(abs(as_floats(plain)))).all()
    assert np.array_equal(first, again)
    assert 0.3 < np.mean(first != other) < 0.7


def test_trig_preop_gives_the_digits_of_two_over_pi():
    def segment(x, index):
        bits = evaluate(
            "v_trig_preop_f64 v[0:1], v[2:3], v4", v2=np.float64(x).view("u8"), v4=index
        )
        return exact(bits)[0]

    digits = 0xA2F9836E4E441529FC2757D1F534DDC0DB629599  # the first 160
    assert sum(segment(1.0, index) for index in range(3)) == Fraction(digits >> 1, 2**159)
    # A huge argument skips the digits that would only add whole turns.
    turns = sum(segment(1e22, index) for index in range(3)) * 10**22 % 4
    assert math.sin(float(turns) * math.pi / 2) == pytest.approx(-0.8522008497671888, abs=1e-15)


@pytest.mark.parametrize(
    ("text", "mode", "sources", "result"),
    [
        ("v_max_f32 v0, v1, v2", 0x3F0, (NAN, ONE), ONE),
        ("v_max_f32 v0, v1, v2", 0x3F0, (ONE, SIGNALLING), SIGNALLING | NAN),
        ("v_max_f32 v0, v1, v2", NOT_IEEE, (ONE, SIGNALLING), ONE),
        ("v_max_f32 v0, v1, v2", 0x3F0, (1 << 31, 0), 0),
        ("v_min_f32 v0, v1, v2", 0x3F0, (0, 1 << 31), 1 << 31),
        ("v_min_f32 v0, v1, v2", 0x3F0, (single(-1), single(-2)), single(-2)),
        ("v_med3_f32 v0, v1, v2, v3", 0x3F0, (single(3), single(-1), single(2)), single(2)),
        ("v_med3_f32 v0, v1, v2, v3", 0x3F0, (single(3), NAN, single(2)), single(2)),
        ("v_add_f32 v0, v1, v2", 0x3F0, (1, 1), 2),
        ("v_add_f32 v0, v1, v2", FLUSHING, (0x400000, 0x400000), 0),
        ("v_add_f32 v0, v1, v2", 0x3D0, (0x400000, 0x400000), 0x800000),
        ("v_mul_f32 v0, v1, v2", 0x3D0, (0x80800000, single(0.5)), 1 << 31),
        ("v_rcp_f32 v0, v1", 0x3F0, (0x400000,), INF),
        ("v_add_f32 v0, -|v1|, v2 clamp", 0x3F0, (single(-0.25), ONE), single(0.75)),
        ("v_add_f32 v0, v1, v2 clamp", 0x3F0, (NAN, ONE), 0),
        ("v_add_f32 v0, v1, v2 clamp", 0x2F0, (NAN, ONE), NAN),
        ("v_add_f32 v0, v1, v2 clamp", 0x3F0, (ONE, ONE), ONE),
        ("v_add_f32 v0, v1, v2 mul:4", NOT_IEEE, (ONE, ONE), single(8)),
        ("v_add_f32 v0, v1, v2 div:2", FLUSHING, (ONE, ONE), single(2)),
        ("v_mul_legacy_f32 v0, v1, v2", 0x3F0, (0, INF), 0),
        ("v_fract_f32 v0, v1", 0x3F0, (single(-1e-20),), ONE - 1),
        ("v_frexp_mant_f32 v0, v1", 0x3F0, (3,), single(0.75)),
        ("v_frexp_exp_i32_f32 v0, v1", 0x3F0, (3,), 2**32 - 147),
        ("v_frexp_exp_i32_f32 v0, v1", 0x3F0, (INF,), 0),
        ("v_sin_f32 v0, v1", 0x3F0, (single(0.25),), ONE),
        ("v_sin_f32 v0, v1", 0x3F0, (1 << 31,), 1 << 31),
        ("v_cos_f32 v0, v1", 0x3F0, (single(0.25),), 0),
        ("v_cvt_i32_f32 v0, v1", 0x3F0, (single(-3e9),), 1 << 31),
        ("v_cvt_u32_f32 v0, v1", 0x3F0, (single(-3.5),), 0),
        ("v_cvt_i32_f32 v0, v1", 0x3F0, (NAN,), 0),
        ("v_cvt_f32_u32 v0, v1", 0x3F3, (2**32 - 1,), single(2**32 - 256)),
        ("v_cvt_f16_f32 v0, v1", 0x3F0, (single(1e6),), 0x7C00),
        ("v_cvt_f16_f32 v0, v1", 0x8003F0, (single(1e6),), 0x7BFF),
        ("v_cvt_f16_f32 v0, v1", 0x8003F0, (INF,), 0x7C00),
        ("v_cvt_pkrtz_f16_f32 v0, v1, v2", 0x3F0, (single(1e6), single(1.9999)), 0x3FFF7BFF),
        ("v_cvt_pknorm_i16_f32 v0, v1, v2", 0x3F0, (single(-7), ONE), 0x7FFF8001),
        ("v_cubeid_f32 v0, v1, v2, v3", 0x3F0, (ONE, single(-3), single(2)), single(3)),
        ("v_cubetc_f32 v0, v1, v2, v3", 0x3F0, (ONE, single(-3), single(2)), single(-2)),
        ("v_cmp_nlt_f32 vcc, v1, v2", 0x3F0, (NAN, ONE), True),
        ("v_cmp_lg_f32 vcc, v1, v2", 0x3F0, (NAN, ONE), False),
        ("v_cmp_eq_f32 vcc, v1, v2", FLUSHING, (1, 0), True),
        ("v_cmp_class_f32 vcc, v1, v2", FLUSHING, (0x80000001, 1 << 4), True),
        ("v_cmp_class_f32 vcc, v1, v2", 0x3F0, (SIGNALLING, 0x3FE), False),
        (
            "v_pk_add_f16 v0, v1, v2 op_sel:[1,0] neg_hi:[0,1]",
            0x3F0,
            (0x42004000, 0x3C003C00),
            0x40004400,
        ),
        (
            "v_fma_mix_f32 v0, v1, -v2, 2.0 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
            0x3F0,
            (0x42000000, ONE),
            single(-1),
        ),
        ("v_dot2_f32_f16 v0, v1, v2, v3", 0x3F0, (0x42004000, 0x44003C00, ONE), single(15)),
    ],
)
def test_special_cases(text, mode, sources, result):
    registers = {f"v{index + 1}": value for index, value in enumerate(sources)}
    assert evaluate(text, mode=mode, **registers) == result


@pytest.mark.parametrize(
    ("name", "largest", "least"), [("fp8", 240, 2**-10), ("bf8", 57344, 2**-17)]
)
def test_byte_floats(name, largest, least):
    def encode(values, mode=0x3F0):
        x = np.asarray(values, np.float32).view(np.uint32)
        return evaluate(f"v_cvt_pk_{name}_f32 v0, v1, v1", mode=mode, v0=0, v1=x) & 0xFF

    codes = np.arange(256)
    values = as_floats(evaluate(f"v_cvt_f32_{name} v0, v1", v1=codes))
    assert (values[1], values[0x7F], values[0xFF]) == (least, largest, -largest)
    assert np.array_equal(encode(values), codes)
    ties = (values[:127] + values[1:128]) / 2
    assert np.array_equal(encode(ties), codes[1:128] & ~1)
    assert np.array_equal(encode(np.nextafter(ties, np.float32("inf"))), codes[1:128])
    assert encode([-0.0, -1e-30, 1e9, np.inf]).tolist() == [0, 0, 0x80, 0x80]
    assert encode([-1e9, np.inf, np.nan], mode=0x8003F0).tolist() == [0xFF, 0x7F, 0x80]
