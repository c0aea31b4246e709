import pytest

from tests.checker.snippets import CDNA, RDNA, faults, kinds, mends, notes
from wavesmith.checker import classes
from wavesmith.hazards import rules

CDNA3_UP = ("gfx942", "gfx950")
DPP = "v_mov_b32_dpp v3, v2 row_shr:1 row_mask:0xf bank_mask:0xf"
CMPX = "v_cmpx_eq_u32 vcc, v0, v1"
WIDE = "global_store_dwordx4 v0, v[4:7], s[0:1]"
WIDE_SOFFSET = "buffer_store_dwordx4 v[4:7], off, s[0:3], s8"
DOT = "v_dot2_f32_f16 v2, v0, v1, v2"
F64_MFMA = "v_mfma_f64_4x4x4f64 v[4:5], v[0:1], v[0:1], v[4:5]"
SET_MODE = "s_setreg_b32 hwreg(HW_REG_MODE), s0"


def states(first, second, target):
    """The wait states that two instructions need, checked against one fewer and exactly enough."""
    found = faults(f"{first} | {second}", target)
    if not found:
        return 0
    (fault,) = found
    assert fault.severity == "error" and fault.trail[0].line == 1
    needed = sum(int(line.split()[1]) + 1 for line in fault.mend)
    assert faults(f"{first} | {'s_nop 0 | ' * (needed - 1)} {second}", target)
    assert not faults(f"{first} | {'s_mov_b32 s90, 0 | ' * needed} {second}", target)
    return needed


# Two instructions, and the wait states between them on gfx90a, gfx942 and gfx950.
PAIRS = [
    ("v_readfirstlane_b32 s0, v0", "global_load_dword v1, v0, s[0:1]", 5, 5, 5),
    (CMPX, "global_load_dword v1, v0, s[0:1]", 5, 5, 5),
    ("v_readfirstlane_b32 s0, v0", "v_readlane_b32 s1, v1, s0", 4, 4, 4),
    ("v_cmp_eq_u32 vcc, v0, v1", "v_div_fmas_f32 v2, v0, v0, v0", 4, 4, 4),
    ("v_cmp_eq_u32 vcc, v0, v1", "v_mov_b32 v2, src_vccz", 5, 5, 5),
    ("v_mov_b32 v2, 0", DPP, 2, 2, 2),
    ("v_mov_b32 v3, 0", DPP, 2, 2, 2),
    ("v_mov_b32 v4, 0", DPP, 0, 0, 0),
    (CMPX, DPP, 5, 5, 5),
    (CMPX, F64_MFMA, 4, 4, 4),
    ("v_mov_b32 v0, 0", F64_MFMA, 2, 2, 2),
    (SET_MODE, "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2, 2, 2),
    (SET_MODE, "s_getreg_b32 s1, hwreg(HW_REG_STATUS)", 0, 0, 0),
    (SET_MODE, "v_mov_b32 v0, 0", 2, 2, 2),
    ("s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0", "v_mov_b32 v0, 0", 0, 0, 0),
    ("s_setvskip s0, 0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2, 2, 2),
    ("s_setvskip s0, 0", "v_mov_b32 v0, 0", 0, 0, 0),
    ("s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)", 1, 1, 1),
    ("s_mov_b32 m0, 0", "s_movrels_b32 s0, s1", 1, 1, 1),
    ("s_mov_b32 m0, 0", "ds_read_addtid_b32 v1", 1, 1, 1),
    (WIDE, "v_mov_b32 v5, 0", 1, 2, 2),
    (WIDE_SOFFSET, "v_mov_b32 v5, 0", 0, 1, 1),
    ("global_store_dwordx2 v0, v[4:5], s[0:1]", "v_mov_b32 v5, 0", 0, 0, 0),
    (DOT, "v_mov_b32 v3, v2", 3, 3, 3),
    (DOT, "v_mov_b32 v2, 0", 3, 3, 3),
    (DOT, DOT, 0, 0, 0),
    (DOT, "v_dot2_f32_f16 v3, v2, v1, v3", 3, 3, 3),
    (F64_MFMA, "v_fma_f64 v[8:9], v[0:1], v[0:1], v[0:1]", 2, 2, 2),
    ("v_rcp_f32 v1, v0", "v_mov_b32 v2, v1", 0, 1, 1),
    ("v_rcp_f32 v1, v0", "v_sqrt_f32 v2, v1", 0, 0, 0),
    ("v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_mov_b32 v2, v1", 0, 1, 1),
    ("v_fma_f16 v1, v0, v0, v0 op_sel:[0,0,0,1]", "v_mov_b32 v1, 0", 0, 1, 1),
    ("v_readfirstlane_b32 s0, v0", "v_mov_b32 v2, s0", 0, 2, 2),
    ("v_cmp_eq_u32 vcc, v0, v1", "v_cndmask_b32 v2, v0, v1, vcc", 0, 2, 2),
    ("v_add_co_u32 v2, vcc, v0, v1", "v_addc_co_u32 v3, vcc, v0, v1, vcc", 0, 2, 2),
    ("v_mov_b32 v1, 0", "v_readfirstlane_b32 s0, v1", 0, 1, 1),
    (CMPX, "v_readfirstlane_b32 s0, v1", 0, 4, 4),
]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair[0][:24]} {pair[1][:24]}")
def test_pairs(pair):
    assert tuple(states(pair[0], pair[1], target) for target in CDNA) == pair[2:]


def test_pairs_of_one_target():
    swap = "v_permlane32_swap_b32 v1, v2"
    assert states("v_mov_b32 v1, 0", swap, "gfx950") == 2
    assert states(CMPX, swap, "gfx950") == 4
    assert states("s_mov_b32 m0, 0", "global_load_lds_dword v0, s[0:1]", "gfx942") == 1
    assert states("v_cvt_pk_fp8_f32 v1, v0, v0 op_sel:[0,0,1]", "v_mov_b32 v2, v1", "gfx942") == 1
    assert states("s_setprio 1", "s_getreg_b32 s0, hwreg(HW_REG_STATUS)", "gfx1201") == 1
    store = "ds_write_b32 v0, v8"
    assert mends(f"v_mov_b32 v8, 0 | {F64_MFMA} | {store}", "gfx90a") == [(3, "s_nop 0")]
    assert not faults(f"v_mov_b32 v8, 0 | v_mov_b32 v9, 0 | {store}", "gfx90a")


# An MFMA with a result of four or eight registers, and the wait states before: a VALU read, a
# memory read, an overwrite, an overlapping accumulator, the same one, and an overwrite of its own.
MATRIX = [
    ("gfx90a", "v_mfma_f32_16x16x16f16", 2, 4, (11, 11, 11, 8, 0, 7)),
    ("gfx90a", "v_mfma_f32_4x4x4f16", 2, 4, (5, 5, 5, 2, 0, 1)),
    ("gfx942", "v_mfma_f32_16x16x16_f16", 2, 4, (7, 7, 7, 5, 0, 3)),
    ("gfx942", "v_mfma_f32_4x4x4_16b_f16", 2, 4, (5, 5, 5, 3, 2, 1)),
    ("gfx942", "v_mfma_f32_16x16x4_f32", 1, 4, (10, 10, 10, 8, 0, 0)),
    ("gfx942", "v_mfma_f64_16x16x4_f64", 2, 8, (11, 18, 11, 9, 0, 0)),
    ("gfx950", "v_mfma_f32_16x16x16_f16", 2, 4, (8, 8, 8, 6, 0, 3)),
    ("gfx950", "v_mfma_f64_16x16x4_f64", 2, 8, (19, 18, 19, 17, 0, 0)),
]


@pytest.mark.parametrize("target, opcode, factor, size, expected", MATRIX)
def test_matrix(target, opcode, factor, size, expected):
    def mfma(result, accumulator):
        result, accumulator = (f"v[{n}:{n + size - 1}]" for n in (result, accumulator))
        factors = f"v[0:{factor - 1}]"
        return f"{opcode} {result}, {factors}, {factors}, {accumulator}"

    later = ["v_mov_b32 v2, v16", "ds_write_b32 v2, v16", "v_mov_b32 v16, 0"]
    later += [mfma(64, 18), mfma(64, 16), "v_mov_b32 v32, 0"]
    assert tuple(states(mfma(16, 32), second, target) for second in later) == expected


def test_a_sparse_index_is_a_factor():
    first = "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[0:1], 0"
    sparse = "v_smfmac_f32_16x16x32_f16 {}, v[0:1], v[0:3], {}"
    assert states(first, sparse.format("v[16:19]", "v8"), "gfx942") == 7
    assert states(first, sparse.format("v[8:11]", "v4"), "gfx942") == 0


def test_the_shortest_path_counts():
    read = "v_readfirstlane_b32 s0, v0"
    load = "global_load_dword v1, v0, s[0:1]"
    assert mends(f"{read} | s_cbranch_scc1 a | s_nop 7 | a: | {load}", "gfx942") == [(5, "s_nop 3")]
    loop = f"a: | {load} | {read} | s_nop 0 | s_cbranch_scc1 a"
    assert mends(loop, "gfx942") == [(2, "s_nop 2")]


def test_one_mend_covers_the_later_uses():
    code = "v_readfirstlane_b32 s0, v0 | v_mov_b32 v1, s0 | v_mov_b32 v2, s0"
    assert mends(code, "gfx942") == [(2, "s_nop 1")]


@pytest.mark.parametrize(
    "code",
    [
        "v_cmp_eq_u32 vcc, v0, v1 | v_nop | v_cndmask_b32 v2, v0, v1, vcc",
        "s_mov_b32 m0, 0 | buffer_load_dword v0, s[0:3], 0 offen lds",
        "v_mov_b32 v3, 0 | v_mov_b32_dpp v3, v2 row_mirror row_mask:0xf bank_mask:0xf",
        "v_cvt_scalef32_pk_fp4_f32 v1, v0, v0, v0 | v_mov_b32 v2, v1",
    ],
)
def test_what_only_llvm_asks_for_is_a_warning(code):
    assert kinds(code, "gfx950") == ["disputed-hazard"]


def test_runs_under_xnack():
    scalar = "s_load_dword s4, s[0:1], 0 | {} s_load_dwordx2 s[0:1], s[0:1], 4"
    assert mends(scalar.format(""), "gfx942") == [(2, "s_nop 0")]
    assert not faults(scalar.format(""), "gfx942:xnack-")
    assert notes(scalar.format("s_nop 0 |"), "gfx942") == []
    assert notes(scalar.format("s_nop 0 |"), "gfx942:xnack-") == [(2, "needless-nop")]
    load = "global_load_dword v{}, v{}, s[0:1]"
    assert kinds(f"{load.format(1, 0)} | global_store_dword v0, v2, s[0:1]", "gfx942") == ["hazard"]
    long = [load.format(10, 1), *[load.format(n, 0) for n in range(11, 17)], load.format(1, 0)]
    assert kinds("|".join(long), "gfx942") == ["disputed-hazard"]


def test_stale_vccz():
    code = "s_mov_b32 vcc_lo, 0 | {} s_cbranch_vccz a | a:"
    assert mends(code.format(""), "gfx942") == [(2, "s_mov_b64 vcc, vcc")]
    assert not faults(code.format("s_mov_b64 vcc, vcc |"), "gfx942")
    assert not faults(code.format(""), "gfx1100")


def test_shift_amount_in_the_last_register():
    shift = "v_lshlrev_b64 v[0:1], v7, v[0:1]"
    assert kinds(shift, "gfx90a") == ["hazard"]
    assert not faults(f"{shift} | v_mov_b32 v8, 0", "gfx90a") + faults(shift, "gfx942")


VALU = "v_mov_b32 v9, 0 |"
VA_VDST = "s_waitcnt_depctr depctr_va_vdst(0)"


@pytest.mark.parametrize(
    "between, safe",
    [
        (VALU * 5, False),
        (VALU * 6, True),
        ("s_nop 15 |", False),
        ("v_rcp_f32 v9, v0 |", False),
        ("v_rcp_f32 v9, v0 |" * 2, True),
        ("ds_store_b32 v0, v0 |", True),
        (f"{VA_VDST} |", True),
        (f"s_cbranch_scc1 a | {VA_VDST} | a: |", False),
    ],
)
def test_transcendental_use(between, safe):
    code = f"v_rcp_f32 v1, v0 | {between} v_mov_b32 v2, v1"
    assert [each.mend for each in faults(code, "gfx1100")] == ([] if safe else [[VA_VDST]])
    assert not faults(code, "gfx1201")


def test_halves_of_a_register_are_apart():
    code = "v_rcp_f16 v1.h, v0.l | v_add_f16 v2.l, v1.{}, v0.l"
    assert faults(code.format("h"), "gfx1100") and not faults(code.format("l"), "gfx1100")


@pytest.mark.parametrize("target", RDNA)
def test_pairs_that_need_a_valu_between(target):
    permlane = "v_cmpx_eq_u32 v0, v1 | {} v_permlane16_b32 v2, v3, s0, s1"
    assert mends(permlane.format("v_nop |"), target) == [(3, "v_mov_b32 v2, v2")]
    assert not faults(permlane.format(VALU), target)
    last = 7 if target == "gfx1100" else 3
    wmma = f"v_wmma_f32_16x16x16_f16 v[{{}}:{{}}], v[0:{last}], v[16:{16 + last}], 0"
    pair = f"{wmma.format(0, 7)} | {{}} | {wmma.format(32, 39)}"
    assert mends(pair.format("s_nop 7"), target) == [(3, "v_nop")]
    assert not faults(pair.format("v_nop"), target)


def test_lds_direct_waits_for_users_of_its_destination():
    code = "v_mov_b32 v2, v1 | v_mov_b32 v3, 0 | lds_direct_load v1 wait_vdst:{}"
    assert mends(code.format(2), "gfx1100") == [(3, VA_VDST)]
    assert not faults(code.format(1), "gfx1100")
    code = "ds_store_b32 v0, v1 | ds_direct_load v1 wait_va_vdst:0 wait_vm_vsrc:{}"
    assert mends(code.format(1), "gfx1201") == [(2, "s_wait_alu depctr_vm_vsrc(0)")]
    assert not faults(code.format(0), "gfx1201")


def test_wave64_on_gfx1100():
    code = "v_mov_b32 v1, 0 | {} s_mov_b64 exec, -1 | v_mov_b32 v2, 0 | {} v_add_f32 v3, v1, v2"
    assert mends(code.format(VALU * 2, VALU * 4), "gfx1100", wave_size=64) == [(10, VA_VDST)]
    for before, after in [(VALU * 3, ""), ("", VALU * 5), ("", f"{VA_VDST} |")]:
        assert not faults(code.format(before, after), "gfx1100", wave_size=64)
    assert not faults(code.format("", ""), "gfx1100")
    mask = "v_cndmask_b32 v2, v0, v1, s[2:3] | s_mov_b32 s2, 0 | s_mov_b32 s4, s2"
    assert mends(mask, "gfx1100", wave_size=64) == [(3, "s_waitcnt_depctr depctr_sa_sdst(0)")]


@pytest.mark.parametrize(
    "code, counter",
    [
        ("v_mov_b32 v0, s1 | s_mov_b32 s0, 1 | s_mov_b32 s2, s0", "sa_sdst"),
        ("v_mov_b32 v0, s1 | v_readfirstlane_b32 s0, v1 | v_mov_b32 v2, s0", "va_sdst"),
        ("v_mov_b32 v0, vcc_lo | v_cmp_eq_u32 vcc_lo, v0, v1 | v_mov_b32 v2, vcc_lo", "va_vcc"),
        ("a: | s_add_u32 s0, s4, 1 | v_mov_b32 v0, s0 | s_cbranch_scc1 a", "sa_sdst"),
        ("v_mov_b32 v0, s2 | s_mov_b32 s0, 1 | s_mov_b32 s4, s0", ""),
        ("v_mov_b32 v0, s1 | v_readfirstlane_b32 s0, v1 | s_mov_b32 s2, s0", ""),
        ("v_mov_b32 v0, s1 | s_mov_b32 s0, 1 | s_load_b32 s9, s[6:7], 0 | s_mov_b32 s2, s0", ""),
    ],
)
def test_rewritten_sgprs_on_gfx1201(code, counter):
    expected = [(3, f"s_wait_alu depctr_{counter}(0)")] if counter else []
    assert mends(code, "gfx1201") == expected


def test_notes_on_nops_and_alu_waits():
    code = "v_readfirstlane_b32 s0, v0 | s_nop {} | v_mov_b32 v1, s0"
    assert notes(code.format(1), "gfx942") == []
    assert notes(code.format(7), "gfx942") == [(2, "needless-nop", "s_nop 1")]
    assert notes(code.format(1), "gfx90a") == [(2, "needless-nop")]
    assert notes(f"{WIDE} | s_nop 0 | ds_read_b32 v4, v0", "gfx942") == [(2, "precaution")]
    code = f"v_rcp_f32 v1, v0 | {VA_VDST} | v_mov_b32 v2, v{{}}"
    assert notes(code.format(1), "gfx1100") == []
    assert notes(code.format(0), "gfx1100") == [(2, "precaution")]


def test_a_ladder_of_branches_is_not_walked_path_by_path():
    mfma = "v_mfma_f32_32x32x4_2b_f16 v[0:31], v[32:33], v[32:33], 0"
    ladder = " | ".join(f"s_cbranch_scc1 L{n} | s_nop 0 | L{n}:" for n in range(18))
    assert mends(f"{mfma} | {ladder} | v_mov_b32 v40, v0", "gfx942") == [(56, "s_nop 0")]


def test_every_class_of_the_tables_is_defined_in_words_and_known_to_the_checker():
    pairs = [row.pair for row in [*rules.WAIT_STATES, *rules.INTERLOCKS]]
    named = {name for pair in pairs for name in (pair.first, pair.second)}
    assert named <= rules.CLASSES.keys() <= classes.BITS.keys()
