"""Shrinking, commuting, pairing and validating physical instructions."""

import pytest

from wavesmith.errors import InputError
from wavesmith.isa import forms, vopd
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.printer import format_inst
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import find_target
from wavesmith.isa.validate import validate

CDNA, RDNA = find_target("gfx942"), find_target("gfx1100")


def text_of(inst, target):
    return inst and format_inst(inst, target)


@pytest.mark.parametrize(
    ("target", "long", "short"),
    [
        (CDNA, "v_add_f32_e64 v0, s1, v2", "v_add_f32_e32 v0, s1, v2"),
        (CDNA, "v_sub_f32_e64 v0, v2, s1", "v_subrev_f32_e32 v0, s1, v2"),
        (CDNA, "v_cmp_nlt_f32_e64 vcc, v2, 1.0", "v_cmp_ngt_f32_e32 vcc, 1.0, v2"),
        (CDNA, "v_addc_co_u32_e64 v0, vcc, v1, 0, vcc", "v_addc_co_u32_e32 v0, vcc, 0, v1, vcc"),
        (CDNA, "v_cmp_lt_f32_e64 s[0:1], v2, v3", None),
        (CDNA, "v_cndmask_b32_e64 v0, v1, 0, vcc", None),
        (CDNA, "v_lshlrev_b32_e64 v0, v1, 1", None),
        (CDNA, "v_add_f32_e64 v0, -v1, v2", None),
        (CDNA, "v_fma_f32 v0, v1, v2, v3", None),
        (RDNA, "v_sub_f16_e64 v0.h, v1.h, s2", "v_subrev_f16_e32 v0.h, s2, v1.h"),
        (RDNA, "v_fmac_f16_e64 v0.h, v1.l, v2.l", "v_fmac_f16_e32 v0.h, v1.l, v2.l"),
        (RDNA, "v_add_f16_e64 v128.l, v1.l, v2.l", None),
        (RDNA, "v_add_f16_e64 v0.l, s1, v2.l op_sel:[1,0,0]", None),
    ],
)
def test_shrink(target, long, short):
    inst = forms.shrink(parse_inst(long, target), target)
    assert text_of(inst, target) == short
    assert inst is None or validate(inst, target) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("v_fma_f32 v0, -v1, |v2|, -v3", "v_fma_f32 v0, |v2|, -v1, -v3"),
        ("v_pk_mul_f16 v0, v1, v2 op_sel_hi:[1,0]", "v_pk_mul_f16 v0, v2, v1 op_sel_hi:[0,1]"),
        ("s_cmp_le_u32 s0, s1", "s_cmp_ge_u32 s1, s0"),
        ("s_sub_u32 s0, s1, s2", None),
        ("s_min_u32 s0, s1, s2", None),
        ("v_lshl_add_u32 v0, v1, v2, v3", None),
        ("v_cmp_class_f32 vcc, v1, v2", None),
        ("v_add_f32 v0, v1, v2 row_shr:1", None),
    ],
)
def test_commute(before, after):
    assert text_of(forms.commute(parse_inst(before, CDNA), CDNA), CDNA) == after


def test_sibling():
    op = opcodes(CDNA)["v_add_u32_e64"]
    assert forms.sibling(op, "sdwa", CDNA) is opcodes(CDNA)["v_add_u32_sdwa"]
    assert forms.sibling(op, "dpp8", CDNA) is None


@pytest.mark.parametrize(
    ("first", "second", "pairs"),
    [
        ("v_mul_f32 v0, v4, v5", "v_add_f32 v1, v6, v7", True),
        ("v_and_b32 v0, v4, v5", "v_mov_b32 v1, v6", True),  # the other way round
        ("v_mov_b32 v0, v1", "v_mov_b32 v1, v2", True),  # the read comes first either way
        ("v_mov_b32 v0, v3", "v_mov_b32 v1, v0", False),
        ("v_mov_b32 v0, v3", "v_mov_b32 v2, v4", False),
        ("v_mul_f32 v0, v4, v5", "v_add_f32 v1, v6, v9", False),
        ("v_mov_b32 v0, 100", "v_mov_b32 v1, 100", True),
        ("v_mov_b32 v0, 100", "v_mov_b32 v1, 200", False),
        ("v_cndmask_b32 v0, s0, v4", "v_mov_b32 v1, s1", False),
        ("v_and_b32 v0, v4, v5", "v_and_b32 v1, v6, v7", False),
        ("v_xor_b32 v0, v4, v5", "v_mov_b32 v1, v6", False),
    ],
)
def test_pair(first, second, pairs):
    halves = [parse_inst(first, RDNA), parse_inst(second, RDNA)]
    dual = forms.pair(*halves, RDNA)
    assert (dual is not None) == pairs
    if pairs:
        again = {format_inst(half, RDNA) for half in vopd.split(dual)}
        assert again == {format_inst(half, RDNA) for half in halves}


def test_no_pairs_in_wave64():
    target = find_target("gfx1100", 64)
    halves = [parse_inst(text, target) for text in ("v_mov_b32 v0, 1", "v_mov_b32 v1, 2")]
    assert forms.pair(*halves, target) is None


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("gfx942", "s_load_dwordx2 s[0:1], s[0:1], 0", "must not overlap sbase"),
        ("gfx942:xnack-", "s_load_dwordx2 s[0:1], s[0:1], 0", None),
        ("gfx942", "s_load_dword s0, s[0:1], 0", None),
        ("gfx942", "s_load_dword s0, s[2:3], -4", "offset must be from 0"),
        ("gfx942", "s_load_dword s0, s[2:3], s4 offset:-4", None),
        ("gfx942", "scratch_load_dword v0, v1, off offset:-4", "offset must be from 0"),
        ("gfx1100", "scratch_load_b32 v0, v1, off offset:-4", None),
        ("gfx942", "v_mad_u64_u32 v[0:1], vcc, v0, v2, 0", None),
        ("gfx1100", "v_mad_u64_u32 v[0:1], null, v0, v2, 0", "must not overlap src0"),
        ("gfx942", "v_qsad_pk_u16_u8 v[0:1], v[2:3], v1, 0", "must not overlap src1"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", None),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[7:14], v[16:23], 0", "overlap src0"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[9:16], v[9:16], v[1:8]", "accumulator"),
        ("gfx942", "v_cvt_f32_fp8 v0, v1", "SDWA"),
        ("gfx950", "v_cvt_f32_fp8 v0, v1", None),
        ("gfx950", "v_cvt_scalef32_2xpk16_fp6_f32 v[2:7], v[0:15], v[16:31], v32", "overlap src0"),
    ],
)
def test_rules_that_assemblers_do_not_enforce(name, text, message):
    target = find_target(name)
    found = validate(parse_inst(text, target), target)
    assert len(found) == (message is not None)
    assert message is None or message in found[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("gfx942", "v_mov_b64 v[1:2], 0", "multiple of 2"),
        ("gfx1100", "s_load_b128 s[2:5], s[0:1], 0", "multiple of 4"),
        ("gfx942", "v_div_fmas_f32 v0, s0, v1, v2", "constant bus takes 1"),
        ("gfx1100", "v_div_fmas_f32 v0, vcc_lo, s0, v2", "constant bus takes 2"),
        ("gfx1100", "v_fma_f32 v0, s0, s1, 1.5", "constant bus takes 2"),
        ("gfx1100", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "constant bus takes 1"),
        ("gfx942", "s_load_dword m0, s[0:1], 0", "cannot be m0"),
        ("gfx942", "v_dot2_f32_f16 v0, v1, v2, v3 op_sel:[1,0,0]", "op_sel does not work"),
        ("gfx942", "v_mov_b64 v[0:1], v[2:3] row_shr:1", "only row_newbcast"),
        ("gfx942", "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[2:17]", "accumulator"),
    ],
)
def test_rules_that_assemblers_enforce(name, text, message):
    with pytest.raises(InputError, match=message):
        parse_inst(text, find_target(name))
