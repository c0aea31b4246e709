import pytest

from tools.isa_sweep import compare
from wavesmith.errors import InputError
from wavesmith.ir.operands import Symbol
from wavesmith.isa.encode import encode
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.printer import format_inst
from wavesmith.isa.target import find_target

NAMES = {"a": 4, "b": 8, "S0": 3, "v_tmp": 20}

# What people write, and how we print it if not the same.
SPELLINGS = {
    "gfx90a": [
        ("global_load_dword v[0:1], off glc lds", None),
        (
            "v_mfma_f32_32x32x8f16 acc[0:15], v[0:1], v[2:3], 0",
            "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], 0",
        ),
        ("s_mov_b32 flat_scratch_lo, s4", None),
    ],
    "gfx942": [
        ("v_add_f32 v0, s1, v2", "v_add_f32_e32 v0, s1, v2"),
        ("v_add_f32 v0, v2, s1", "v_add_f32_e64 v0, v2, s1"),
        ("v_add_f32 v0, neg(v1), abs(v2) mul:2", "v_add_f32_e64 v0, -v1, |v2| mul:2"),
        ("v_mul_f32 v0, -1.5e+1, v1", "v_mul_f32_e32 v0, 0xc1700000, v1"),
        ("v_mul_f32 v0, .5, v1", "v_mul_f32_e32 v0, 0.5, v1"),
        ("v_mul_f16 v0, 1.5, v1", "v_mul_f16_e32 v0, 0x3e00, v1"),
        ("v_add_u16_e32 v0, -100, v1", None),
        ("v_mov_b32 v0, 0x3f800000", "v_mov_b32_e32 v0, 1.0"),
        ("v_mov_b32 v0, 0xffffffff", "v_mov_b32_e32 v0, -1"),
        ("v_mov_b32 v0, lit(1)", "v_mov_b32_e32 v0, lit(0x1)"),
        ("v_rcp_f64 v[0:1], 3.0", "v_rcp_f64_e32 v[0:1], 0x40080000"),
        ("s_mov_b64 s[0:1], -100", "s_mov_b64 s[0:1], 0xffffff9c"),
        ("s_mov_b64 [s2,s3], exec", "s_mov_b64 s[2:3], exec"),
        ("v_mov_b32 v[1+2*3], s[4:4]", "v_mov_b32_e32 v7, s4"),
        ("v_cmp_lt_f32 v0, v1", "v_cmp_lt_f32_e32 vcc, v0, v1"),
        ("v_cmp_lt_f32 s[2:3], v0, v1", "v_cmp_lt_f32_e64 s[2:3], v0, v1"),
        ("v_cndmask_b32 v0, 0, v1", "v_cndmask_b32_e32 v0, 0, v1, vcc"),
        ("v_mul_lo_i32 v0, v1, v2", "v_mul_lo_u32 v0, v1, v2"),
        (
            "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], a[4:5], a[0:3]",
            "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], a[4:5], a[0:3]",
        ),
        ("v_accvgpr_read v1, acc3", "v_accvgpr_read_b32 v1, a3"),
        (
            "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
            "v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1",
        ),
        (
            "v_mov_b32 v0, v1 src0_sel:WORD_1",
            "v_mov_b32_sdwa v0, v1 dst_sel:DWORD dst_unused:UNUSED_PRESERVE src0_sel:WORD_1",
        ),
        ("v_pk_add_f16 v0, v1, v2 op_sel_hi:[1,1]", "v_pk_add_f16 v0, v1, v2"),
        ("v_fma_mix_f32 v0, v1, 1.0, 2.0 op_sel_hi:[0,1,0]", None),
        ("s_waitcnt 0", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"),
        ("s_waitcnt lgkmcnt(1+1) & vmcnt(33)", "s_waitcnt vmcnt(33) lgkmcnt(2)"),
        ("s_waitcnt vmcnt_sat(100), lgkmcnt(0)", "s_waitcnt lgkmcnt(0)"),
        ("s_getreg_b32 s0, hwreg(1, 4, 2)", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)"),
        ("s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)", "s_sendmsg 290"),
        ("s_set_gpr_idx_on s0, gpr_idx(DST,SRC0)", "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)"),
        ("s_movk_i32 s0, -2", "s_movk_i32 s0, 0xfffe"),
        ("s_load_dword s0, s[2:3]", "s_load_dword s0, s[2:3], 0x0"),
        (
            "s_load_dwordx2 s[0:1], s[2:3], s4 offset:16 glc",
            "s_load_dwordx2 s[0:1], s[2:3], s4 offset:0x10 glc",
        ),
        (
            "buffer_load_dword v0, v1, s[4:7], 0, offen offset:4*4",
            "buffer_load_dword v0, v1, s[4:7], 0 offen offset:16",
        ),
        ("buffer_atomic_add v0, off, s[4:7], 0 sc0", None),
        (
            "tbuffer_load_format_x v0, off, s[4:7], dfmt:4, nfmt:0, 0",
            "tbuffer_load_format_x v0, off, s[4:7], 0 format:[BUF_DATA_FORMAT_32]",
        ),
        (
            "global_load_dword v0, v1, s[2:3] offset:-8 nosc0",
            "global_load_dword v0, v1, s[2:3] offset:-8",
        ),
        (
            'ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")',
            'ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pip")',
        ),
        ("ds_swizzle_b32 v0, v1 offset:0x041f", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)"),
    ],
    "gfx1100": [
        ("v_add_u32 v0, v1, v2", "v_add_nc_u32_e32 v0, v1, v2"),
        ("s_load_dwordx2 s[0:1], s[2:3], 8", "s_load_b64 s[0:1], s[2:3], 0x8"),
        ("ds_read_b32 v0, v1", "ds_load_b32 v0, v1"),
        ("s_mov_b32 m0, null", None),
        ("v_add_f16 v0.h, v1.l, v2.h", "v_add_f16_e32 v0.h, v1.l, v2.h"),
        ("v_add_f16 v200.h, v1.l, v2.l", "v_add_f16_e64 v200.h, v1.l, v2.l op_sel:[0,0,1]"),
        ("v_fmac_f16 v0.h, v1.l, v2.l", "v_fmac_f16_e32 v0.h, v1.l, v2.l"),
        ("v_dot2acc_f32_f16 v0, 1.0, v1", None),
        (
            "v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1",
            "v_mov_b32_dpp v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1",
        ),
        ("v_mov_b32_dpp v0, v1 row_xmask:1 row_mask:0xf bank_mask:0xf fi:1", None),
        (
            "v_dual_mov_b32 v0, 7::v_dual_fmaak_f32 v1, v2, v3, 1.5",
            "v_dual_mov_b32 v0, 7 :: v_dual_fmaak_f32 v1, v2, v3, 0x3fc00000",
        ),
        ("s_waitcnt_depctr 0xf9f", "s_waitcnt_depctr depctr_va_vdst(0)"),
        ("s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)", None),
        (
            "image_load v[0:1], v[2:3], s[0:7] dmask:5 dim:2D",
            "image_load v[0:1], v[2:3], s[0:7] dmask:0x5 dim:SQ_RSRC_IMG_2D",
        ),
        ("image_atomic_add v0, [v5, v3], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D", None),
        ("exp mrt0 v0, off, v2, off done", None),
    ],
    "gfx1201": [
        ("s_wait_alu 0xff9e", "s_wait_alu depctr_sa_sdst(0)"),
        ("v_add_f16 v0, v1, v2", "v_add_f16_e32 v0, v1, v2"),
        ("v_max_f64 v[0:1], v[2:3], v[4:5]", "v_max_num_f64_e32 v[0:1], v[2:3], v[4:5]"),
        ("global_atomic_add_u32 v0, v1, v2, s[0:1] th:TH_ATOMIC_RETURN scope:SCOPE_DEV", None),
        ("v_dual_dot2acc_f32_f16 v0, 1.0, v1 :: v_dual_mov_b32 v1, v3", None),
        ("s_barrier_signal -1", None),
        ("s_getreg_b32 s0, hwreg(HW_REG_STATUS)", "s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)"),
    ],
}


def parse(text, name="gfx942"):
    return parse_inst(text, find_target(name), NAMES.get, line=7)


@pytest.mark.parametrize(
    ("name", "text", "printed"), [(name, *row) for name, rows in SPELLINGS.items() for row in rows]
)
def test_spelling(name, text, printed):
    assert format_inst(parse(text, name), find_target(name)) == (printed or text)


@pytest.mark.needs("llvm-mc-22")
@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_have_llvm_mcs_bytes(name):
    target = find_target(name)
    texts = [text for text, _ in SPELLINGS[name]]
    ours = {text: encode(parse(text, name), target) for text in texts}
    theirs = [result.data or result.text for result in compare.assemble(texts, target)]
    assert ours == dict(zip(texts, theirs, strict=True))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("V_ADD_F32\tV0 ,\tS1 , V2  CLAMP\r", "v_add_f32 v0, s1, v2 clamp"),
        ("S_WAITCNT VMCNT(0)", "s_waitcnt vmcnt(0)"),
        ("ds_read_b96 v[a+2 : a+4], v[v_tmp] offset:a*b", "ds_read_b96 v[6:8], v20 offset:32"),
        ("v_mov_b32 v0, S0", "v_mov_b32 v0, 3"),
        ("v_mov_b32 v0, -a", "v_mov_b32 v0, -4"),
        ("v_mov_b32 v0, a", "v_mov_b32 v0, 4"),
        ("v_accvgpr_write_b32 a[a], b", "v_accvgpr_write_b32 a4, 8"),
        ("v_add_f32 v0, |a|, -|v[b]|", "v_add_f32 v0, abs(4), neg(abs(v8))"),
    ],
)
def test_letter_case_spaces_and_names(text, plain):
    assert compare.contents(parse(text)) == compare.contents(parse(plain))


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("s_branch .LBB0_1", ".LBB0_1"),
        ("s_cbranch_scc0 1f", "1f"),
        ("s_add_u32 s0, s0, table@rel32@lo+4", "table@rel32@lo+4"),
        ('s_addc_u32 s1, s1, "a b"@rel32@hi + 12', '"a b"@rel32@hi + 12'),
        ("s_add_u32 s0, s0, (.La-.Lb)&0xffffffff", "(.La-.Lb)&0xffffffff"),
    ],
)
def test_unknown_names_are_left_for_the_caller(text, symbol):
    inst = parse(text)
    assert isinstance(inst.srcs[-1], Symbol)
    assert inst.srcs[-1].name == symbol
    assert format_inst(inst, find_target("gfx942")) == text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("gfx942", "", "expected an instruction"),
        ("gfx942", "v_frobnicate v0", "unknown instruction 'v_frobnicate'"),
        ("gfx942", "s_delay_alu 0", "gfx942 has no s_delay_alu; it is on gfx1100, gfx1201"),
        ("gfx942", "v_add_f32 v0, v1", "expected a register for src1 at the end"),
        ("gfx942", "v_add_f32 v0, v1, v2, v3", "no modifier 'v3'"),
        ("gfx942", "v_add_f32 v0, s1, s2", "constant bus takes 1"),
        ("gfx942", "v_add_f32_e32 v0, v1, s2", "cannot take s2 as src1"),
        ("gfx942", "v_fma_f32 v0, v1, v2, 1.5", "cannot take a literal as src2"),
        ("gfx942", "v_add_u32 v0, -v1, v2", "cannot take neg"),
        ("gfx942", "v_mov_b32 v256, 0", "no register v256"),
        ("gfx942", "s_mov_b32 s102, 0", "no register s102"),
        ("gfx942", "s_mov_b32 s0, null", "no register null"),
        ("gfx942", "s_mov_b64 s[1:2], 0", "multiple of 2"),
        ("gfx942", "s_mov_b64 s[3:2], 0", "runs backwards"),
        ("gfx942", "s_mov_b32 s0, 0x100000000", "does not fit in 32 bits"),
        ("gfx942", "s_add_u32 s0, 100, 200", "only one literal"),
        ("gfx942", "v_mul_f16 v0, 1e9, v1", "too large"),
        ("gfx942", "v_mov_b32 v[c], 0", "'c' is not a constant"),
        ("gfx942", "s_waitcnt vmcnt(64)", "vmcnt goes from 0 to 63"),
        ("gfx942", "s_waitcnt vscnt(0)", "there is no vscnt"),
        ("gfx942", "buffer_load_dword v0, v1, s[8:11], 0", "needs offen or idxen"),
        ("gfx942", "s_nop 65536", "cannot take 0x10000"),
        ("gfx942", "ds_read_b32 v0, v1 offset:65536", "offset from 0 to 65535"),
        ("gfx942", "ds_read_b32 v0, v1 offset:4 offset:8", "given twice"),
        ("gfx942", "ds_read_b64 v0, v1", "needs 64 bits as vdst"),
        ("gfx942", "flat_load_dword v0, v[0:1] offset:-4", "offset from 0 to 4095"),
        ("gfx942", "global_load_dword v0, v[0:1], off glc", "no modifier 'glc' on gfx942"),
        ("gfx942", "global_atomic_add v0, v[0:1], v2, off", "needs sc0"),
        ("gfx942", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, v[0:3]", "same file"),
        ("gfx1100", "v_mov_b32 v0, a0", "no register a0"),
        ("gfx1100", "v_mov_b32 v0, v1.h", "whole register"),
        ("gfx1100", "v_cmp_eq_u32 vcc, v0, v1", "needs 32 bits"),
        ("gfx1100", "v_mov_b32 v0, v1 row_bcast:15", "no modifier 'row_bcast'"),
        ("gfx1100", "v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, v8", "different banks"),
        ("gfx1100", "v_dual_and_b32 v0, v4, v5 :: v_dual_mov_b32 v1, v9", "cannot come first"),
        ("gfx1100", "image_load v0, v[2:3], s[0:7] dmask:3 dim:2D", "needs 64 bits as vdata"),
    ],
)
def test_refusal(name, text, message):
    with pytest.raises(InputError, match=message) as caught:
        parse(text, name)
    assert caught.value.line == 7
