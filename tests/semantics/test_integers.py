"""Integer semantics against Python's integers, and the modifiers that place operands."""

import numpy as np
import pytest
from semantics.oracle import evaluate

from wavesmith.errors import Unsupported


def signed(x, bits=32):
    return (x % 2**bits ^ 2 ** (bits - 1)) - 2 ** (bits - 1)


def clamp(x, bits, is_signed):
    lowest = -(2 ** (bits - 1)) if is_signed else 0
    return max(lowest, min(x, lowest + 2**bits - 1))


def parts(x, bits=8):
    return [x >> at & 2**bits - 1 for at in range(0, 32, bits)]


def permute(a, b, c):
    source = parts(b) + parts(a)
    table = source + [0xFF * (byte >> 7) for byte in source[1::2]] + [0]
    return sum(
        (table[s] if s < 13 else 0xFF) << 8 * at for at, s in enumerate(parts(c & 0x1F0F0F0F))
    )


def dot(a, b, bits, extend=lambda x, bits: x):
    pairs = zip(parts(a, bits), parts(b, bits), strict=True)
    return sum(extend(x, bits) * extend(y, bits) for x, y in pairs)


def extract_signed(x, start, count):
    return signed(signed(x) >> start, count) if count else 0


MODELS = {
    "v_add_u32 v0, v1, v2 clamp": lambda a, b, c: clamp(a + b, 32, False),
    "v_sub_u32 v0, v1, v2 clamp": lambda a, b, c: clamp(a - b, 32, False),
    "v_sub_i32 v0, v1, v2 clamp": lambda a, b, c: clamp(signed(a) - signed(b), 32, True),
    "v_mul_hi_i32 v0, v1, v2": lambda a, b, c: signed(a) * signed(b) >> 32,
    "v_mul_hi_i32_i24 v0, v1, v2": lambda a, b, c: signed(a, 24) * signed(b, 24) >> 32,
    "v_mul_hi_u32_u24 v0, v1, v2": lambda a, b, c: (a % 2**24) * (b % 2**24) >> 32,
    "v_mad_i32_i24 v0, v1, v2, v3": lambda a, b, c: signed(a, 24) * signed(b, 24) + c,
    "v_mad_i32_i24 v0, v1, v2, v3 clamp": lambda a, b, c: clamp(
        signed(a, 24) * signed(b, 24) + signed(c), 32, True
    ),
    "v_mad_i32_i16 v0, v1, v2, v3 op_sel:[1,0,0,0]": lambda a, b, c: (
        signed(a >> 16, 16) * signed(b, 16) + c
    ),
    "v_bfe_u32 v0, v1, v2, v3": lambda a, b, c: a >> b % 32 & 2 ** (c % 32) - 1,
    "v_bfe_i32 v0, v1, v2, v3": lambda a, b, c: extract_signed(a, b % 32, c % 32),
    "v_bfi_b32 v0, v1, v2, v3": lambda a, b, c: a & b | ~a & c,
    "v_bfm_b32 v0, v1, v2": lambda a, b, c: 2 ** (a % 32) - 1 << b % 32,
    "v_alignbit_b32 v0, v1, v2, v3": lambda a, b, c: (a << 32 | b) >> c % 32,
    "v_alignbyte_b32 v0, v1, v2, v3": lambda a, b, c: (a << 32 | b) >> 8 * (c % 4),
    "v_ashrrev_i32 v0, v1, v2": lambda a, b, c: signed(b) >> a % 32,
    "v_ashrrev_i16 v0, v1, v2": lambda a, b, c: (signed(b, 16) >> a % 16) % 2**16,
    "v_med3_i32 v0, v1, v2, v3": lambda *xs: sorted(map(signed, xs))[1],
    "v_bfrev_b32 v0, v1": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
    "v_ffbh_u32 v0, v1": lambda a, b, c: 32 - a.bit_length() if a else -1,
    "v_ffbh_i32 v0, v1": lambda a, b, c: (
        32 - n if (n := max(signed(a), ~signed(a)).bit_length()) else -1
    ),
    "v_ffbl_b32 v0, v1": lambda a, b, c: (a & -a).bit_length() - 1,
    "v_sad_u8 v0, v1, v2, v3": lambda a, b, c: (
        c + sum(abs(x - y) for x, y in zip(parts(a), parts(b), strict=True))
    ),
    "v_sad_u32 v0, v1, v2, v3": lambda a, b, c: c + abs(a - b),
    "v_dot4_u32_u8 v0, v1, v2, v3 clamp": lambda a, b, c: clamp(dot(a, b, 8) + c, 32, False),
    "v_dot8_i32_i4 v0, v1, v2, v3": lambda a, b, c: dot(a, b, 4, signed) + c,
    "v_dot2_i32_i16 v0, v1, v2, v3 clamp": lambda a, b, c: clamp(
        dot(a, b, 16, signed) + signed(c), 32, True
    ),
    "v_pk_sub_u16 v0, v1, v2 op_sel_hi:[1,0] clamp": lambda a, b, c: (
        max(a % 2**16 - b % 2**16, 0) | max((a >> 16) - b % 2**16, 0) << 16
    ),
    "v_cvt_pk_i16_i32 v0, v1, v2": lambda a, b, c: (
        clamp(signed(a), 16, True) % 2**16 | clamp(signed(b), 16, True) << 16
    ),
    "v_add_u32_sdwa v0, sext(v1), v2 dst_sel:BYTE_2 dst_unused:UNUSED_SEXT src0_sel:BYTE_1": (
        lambda a, b, c: signed(signed(a >> 8, 8) + b, 8) << 16
    ),
    "v_mov_b32_sdwa v3, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3": (
        lambda a, b, c: c & ~0xFF00 | a >> 24 << 8
    ),
    "s_bfe_i32 s0, s1, s2": lambda a, b, c: extract_signed(a, b % 32, b >> 16 & 127),
    "s_absdiff_i32 s0, s1, s2": lambda a, b, c: abs(signed(a - b)),
    "s_wqm_b32 s0, s1": lambda a, b, c: sum(15 << 4 * at for at, x in enumerate(parts(a, 4)) if x),
    "s_quadmask_b32 s0, s1": lambda a, b, c: sum(1 << at for at, x in enumerate(parts(a, 4)) if x),
    "s_mulk_i32 s1, 0xfffd": lambda a, b, c: a * -3,
}
FLAGS = {
    "s_add_u32 s0, s1, s2": lambda a, b, c: a + b >= 2**32,
    "s_addc_u32 s0, s1, s2": lambda a, b, c: a + b + c % 2 >= 2**32,
    "s_subb_u32 s0, s1, s2": lambda a, b, c: a - b - c % 2 < 0,
    "s_add_i32 s0, s1, s2": lambda a, b, c: signed(a) + signed(b) != signed(a + b),
    "s_sub_i32 s0, s1, s2": lambda a, b, c: signed(a) - signed(b) != signed(a - b),
    "s_lshl3_add_u32 s0, s1, s2": lambda a, b, c: 8 * a + b >= 2**32,
    "s_min_i32 s0, s1, s2": lambda a, b, c: signed(a) < signed(b),
    "s_andn2_b32 s0, s1, s2": lambda a, b, c: a & ~b != 0,
    "v_subbrev_co_u32 v0, vcc, v1, v2, vcc": lambda a, b, c: b - a - c % 2 < 0,
}


@pytest.fixture(scope="module")
def operands():
    rng = np.random.default_rng(0)
    edges = [0, 1, 2, 31, 32, 0x7FFF, 0x8000, 0xFFFF, 2**23, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1]
    shape = (3, 2500)  # enough for the path that large arrays take
    return np.where(
        rng.random(shape) < 0.4, rng.choice(edges, shape), rng.integers(0, 2**32, shape)
    )


def run(text, operands):
    registers = {f"{file}{at + 1}": x for file in "sv" for at, x in enumerate(operands)}
    return evaluate(text, scc=operands[2] % 2, vcc=operands[2] % 2, **registers)


@pytest.mark.parametrize("text", MODELS)
def test_result(text, operands):
    found = run(text, operands)
    found = found[0] if isinstance(found, tuple) else found
    assert found.tolist() == [MODELS[text](*xs) % 2**32 for xs in operands.T.tolist()]


@pytest.mark.parametrize("text", FLAGS)
def test_flag(text, operands):
    assert run(text, operands)[1].tolist() == [FLAGS[text](*xs) for xs in operands.T.tolist()]


def test_perm(operands):
    a, b, c = operands
    found = evaluate("v_perm_b32 v0, v1, v2, v3", v1=a, v2=b, v3=c & 0x1F0F0F0F)
    assert found.tolist() == [permute(*xs) for xs in operands.T.tolist()]


def test_signed_wide_multiply_add(operands):
    a, b, c = operands.tolist()
    wide = [x << 32 | y for x, y in zip(c, a, strict=True)]
    total, top = evaluate("v_mad_i64_i32 v[0:1], vcc, v2, v3, v[4:5]", v2=a, v3=b, v4=wide)
    exact = [signed(x) * signed(y) + signed(z, 64) for x, y, z in zip(a, b, wide, strict=True)]
    assert total.tolist() == [x % 2**64 for x in exact]
    assert top.tolist() == [x < 0 for x in exact]


@pytest.mark.parametrize(
    ("target", "text", "result"),
    [
        ("gfx942", "v_add_u16 v0, v1, v1", 0x00000004),
        ("gfx942", "v_mad_legacy_u16 v0, v1, v1, v1", 0x00000006),
        ("gfx942", "v_mad_u16 v0, v1, v1, v1", 0xAAAA0006),
        ("gfx942", "v_mad_u16 v0, v1, v1, v1 op_sel:[1,0,0,1]", 0x0008BBBB),
        ("gfx942", "v_fma_mixhi_f16 v0, 1.0, 1.0, 1.0", 0x4000BBBB),
        ("gfx1100", "v_add_nc_u16 v0, v1, v1", 0xAAAA0004),
        ("gfx1100", "v_mov_b16 v0.h, v1.h", 0x0003BBBB),
        ("gfx1100", "v_cvt_f16_f32 v0, 1.0", 0xAAAA3C00),
        ("gfx1100", "v_fmac_f16 v0.h, 0, v1.l", 0xAAAABBBB),
    ],
)
def test_other_half_of_the_destination(target, text, result):
    assert evaluate(text, target, v0=0xAAAABBBB, v1=0x00030002) == result


def test_an_opcode_without_semantics_is_named():
    with pytest.raises(Unsupported, match="v_mullit_f32"):
        evaluate("v_mullit_f32 v0, v1, v2, v3", "gfx1100")
