"""The encoder and decoder on instructions whose bytes are known, and on what must not encode."""

import pytest

from wavesmith.errors import InputError
from wavesmith.ir.core import Block, Inst, Label, Temp
from wavesmith.ir.operands import A0, M0, NULL, V0, Def, Imm, Symbol, Use
from wavesmith.isa.constants import fits_literal, is_inline
from wavesmith.isa.decode import decode
from wavesmith.isa.encode import encode, size_bytes
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.printer import format_inst
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import find_target

CDNA, RDNA = find_target("gfx942"), find_target("gfx1100")


def words(text):
    return b"".join(bytes.fromhex(word)[::-1] for word in text.split())


# The words are llvm-mc's.
@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("gfx90a", "buffer_load_dword v1, s[4:7], 0 offen offset:4 lds", "E0511004 80010001"),
        ("gfx942", "s_endpgm", "BF810000"),
        ("gfx942", "s_load_dwordx4 s[4:7], s[0:1], 0x10", "C00A0100 00000010"),
        ("gfx942", "v_fmac_f32_e32 v1, 0x40490fdb, v2", "760204FF 40490FDB"),
        ("gfx942", "v_add_co_u32_e64 v0, s[2:3], v1, 5", "D1190200 00010B01"),
        ("gfx942", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], a[16:17], 0", "D3CC8000 12022100"),
        ("gfx942", "global_atomic_add v0, v1, v2, s[4:5] offset:-4 sc0", "DD099FFC 00040201"),
        ("gfx942", "ds_write2_b32 v0, a1, a2 offset0:1 offset1:2", "DA1C0201 00020100"),
        ("gfx950", "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[8:13], 0 cbsz:4 blgp:2",
         "D3AD0400 42021104"),
        ("gfx1100", "s_mov_b32 m0, null", "BEFD007C"),
        ("gfx1100", "v_mov_b16_e32 v1.h, v2.h", "7F023982"),
        ("gfx1100", "v_pk_add_f16 v0, v1, v2 neg_lo:[1,0]", "CC0F4000 38020501"),
        ("gfx1100", "v_cmpx_eq_u32_e64 s0, v1", "D4CA007E 00020200"),
        ("gfx1100", "v_dual_mul_f32 v0, s1, v2 :: v_dual_mov_b32 v3, 1.0", "C8D00401 000200F2"),
        ("gfx1100", "image_load v0, [v4, v2], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D",
         "F0000105 00000004 00000002"),
        ("gfx1201", "global_load_b32 v0, v1, s[2:3] offset:-8 scope:SCOPE_SYS",
         "EE050002 000C0000 FFFFF801"),
        ("gfx1201", "s_wait_loadcnt 0x0", "BFC00000"),
    ],
)  # fmt: skip
def test_known_bytes(name, text, encoding):
    target = find_target(name)
    assert encode(parse_inst(text, target), target) == words(encoding)
    inst, size = decode(b"\xff" * 4 + words(encoding) + b"\xff" * 8, 4, target)
    assert (format_inst(inst, target), size, inst.offset_bytes) == (text, len(words(encoding)), 4)


@pytest.mark.parametrize(
    ("target", "text", "bits", "width"),
    [
        (CDNA, "v_add_f16 v0, 1.0, v1", 0x3C00, 16),
        (CDNA, "v_add_u16 v0, -1, v1", 0xFFFF, 16),
        (CDNA, "v_pk_add_f16 v0, 1.0, v1", 0x3C00, 32),
        (CDNA, "v_rcp_f64 v[0:1], 0x40080000", 0x4008 << 48, 64),
        (CDNA, "s_mov_b64 s[0:1], -1", (1 << 64) - 1, 64),
        (CDNA, "s_mov_b64 s[0:1], 0x80000000", 0x80000000, 64),
        (CDNA, "s_ashr_i64 s[0:1], 0x80000000, 1", 0xFFFFFFFF80000000, 64),
        (CDNA, "v_fma_mix_f32 v0, 1.0, v1, v2", 0x3F800000, 32),
        (CDNA, "v_fma_mix_f32 v0, 1.0, v1, v2 op_sel_hi:[1,0,0]", 0x3C00, 16),
        (RDNA, "v_dot2acc_f32_f16 v0, 1.0, v1", 0x3C003C00, 32),
        (RDNA, "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], 1.0", 0x3F800000, 32),
    ],
)
def test_a_constant_is_what_the_operand_sees(target, text, bits, width):
    inst, _ = decode(encode(parse_inst(text, target), target), 0, target)
    (constant, *_) = [src for src in inst.srcs if isinstance(src, Imm)]
    assert (constant.bits, constant.width) == (bits, width)


def test_inline_constants_follow_the_slot():
    table = opcodes(CDNA)
    f32, vector = table["v_add_f32_e32"].srcs
    f64 = table["v_rcp_f64_e32"].srcs[0]
    assert [is_inline(bits, f32) for bits in (64, 65, 0xFFFFFFF0, 0xFFFFFFEF)] == [1, 0, 1, 0]
    assert not is_inline(0, vector)
    assert is_inline(0x3FF << 52, f64)
    assert not is_inline(0x3F800000, f64)
    assert fits_literal(0x4008 << 48, f64)
    assert not fits_literal(0x4008 << 48 | 1, f64)


@pytest.mark.parametrize(
    ("name", "defs", "srcs", "mods", "message"),
    [
        ("v_mov_b32_e32", [Def(V0)], [], {}, "1 sources"),
        ("v_mov_b32_e32", [Def(0)], [Imm(0)], {}, "cannot take s0"),
        ("v_mov_b32_e32", [Def(A0)], [Imm(0)], {}, "cannot take a0"),
        ("v_mov_b32_e32", [Def(V0)], [Use(NULL)], {}, "cannot take null"),
        ("v_mov_b32_e32", [Def(V0)], [Temp(0, 32)], {}, "cannot take a Temp"),
        ("v_mov_b32_e32", [Def(V0)], [Imm(1 << 32, 64)], {}, "32-bit literal"),
        ("v_mov_b32_e32", [Def(V0)], [Imm(-1)], {}, "32-bit literal"),
        ("v_mov_b32_e32", [Def(V0)], [Imm(0)], {"clamp": 1}, "no clamp"),
        ("v_mov_b64_e32", [Def(V0 + 255, 2)], [Imm(0, 64)], {}, "cannot take v"),
        ("s_mov_b64", [Def(0, 2)], [Imm((1 << 64) - 100, 64)], {}, "32-bit literal"),
        ("s_mov_b64", [Def(M0, 2)], [Imm(0, 64)], {}, "cannot take m0"),
        ("v_rcp_f32_e64", [Def(V0)], [Use(V0)], {"neg": 2}, "neg from 0 to 1"),
        ("v_fmac_f32_e32", [Def(V0)], [Use(V0), Use(V0), Use(V0 + 1)], {}, "same register"),
        ("v_cmp_eq_u32_e32", [Def(0, 2)], [Use(V0), Use(V0)], {}, r"cannot take s\[0:1\]"),
        ("s_load_dword_imm", [Def(0)], [Use(3, 2)], {}, r"cannot take s\[3:4\]"),
        ("global_load_dword", [Def(V0)], [Use(V0, 2)], {"offset": 4096}, "-4096 to 4095"),
        ("s_add_u32", [Def(0)], [Symbol("a", "", 0), Symbol("b", "", 0)], {}, "one literal"),
    ],
)
def test_what_does_not_fit_is_refused(name, defs, srcs, mods, message):
    with pytest.raises(InputError, match=message):
        encode(Inst(opcodes(CDNA)[name], defs, srcs, mods), CDNA)


def test_labels_and_symbols_are_left_as_zeros():
    table = opcodes(CDNA)
    branch = Inst(table["s_branch"], [], [Label(Block(".Lend"))])
    add = Inst(table["s_add_u32"], [Def(0)], [Use(0), Symbol("k", "rel32@lo", 4)])
    assert encode(branch, CDNA) + encode(add, CDNA) == words("BF820000 8000FF00 00000000")
    assert (size_bytes(branch), size_bytes(add)) == (4, 8)
    assert format_inst(branch, CDNA) == "s_branch .Lend"
    assert format_inst(add, CDNA) == "s_add_u32 s0, s0, k@rel32@lo+4"


def test_code_that_ends_early_is_refused_even_once_remembered():
    data = encode(parse_inst("v_mov_b32 v0, 0x12345", CDNA), CDNA)
    assert decode(data, 0, CDNA)[1] == 8
    for end in (0, 3, 4, 7):
        with pytest.raises(InputError):
            decode(data[:end], 0, CDNA)


def test_a_scale_prefix_is_read_with_what_follows_it():
    target = find_target("gfx950")
    text = "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[0:3], v20, v21"
    data = encode(parse_inst(text, target), target)
    assert decode(data[:8], 0, target)[0].op.base == "v_mfma_ld_scale_b32"
    assert decode(data, 0, target)[1] == 16


def test_second_encoding_of_a_scalar_offset():
    inst, _ = decode(words("C0004001 08000000"), 0, CDNA)
    assert inst.op is opcodes(CDNA)["s_load_dword_sgpr"]
    assert format_inst(inst, CDNA) == "s_load_dword s0, s[2:3], s4"
