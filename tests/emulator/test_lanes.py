"""Movement between lanes, register indexing, and control flow."""

import numpy as np
import pytest
from emulator.kernels import TARGETS, WAVE_SIZES, bits, kernel, on_lanes

from wavesmith.emulator.launch import run

OLD = 999


def moved(target, body, exec_low=-1):
    """v10 holds 100 more than the lane's number, and v50 starts as OLD."""
    lane = np.arange(WAVE_SIZES[target])
    body = f"v_mov_b32 v50, {OLD}\ns_mov_b32 exec_lo, {exec_low}\n{body}"
    (found,) = on_lanes(target, body, [lane + 100, (lane * 5 + 3) * 4])
    return [
        x - 100 if x >= 100 and x != OLD else {0: "zero", OLD: "old"}[x] for x in found.tolist()
    ]


@pytest.mark.parametrize(
    ("target", "body", "source"),
    [
        ("gfx942", "quad_perm:[1,1,3,0]", lambda i: i & ~3 | (1, 1, 3, 0)[i % 4]),
        ("gfx942", "row_shl:3", lambda i: i + 3 if i % 16 < 13 else "old"),
        ("gfx942", "row_shr:2 bound_ctrl:1", lambda i: i - 2 if i % 16 > 1 else "zero"),
        ("gfx942", "row_ror:1", lambda i: i - 1 if i % 16 else i + 15),
        ("gfx942", "wave_shr:1", lambda i: i - 1 if i else "old"),
        ("gfx942", "wave_rol:1", lambda i: (i + 1) % 64),
        ("gfx942", "row_bcast:15 row_mask:0xa", lambda i: i // 16 * 16 - 1 if i & 16 else "old"),
        ("gfx942", "row_bcast:31 row_mask:0xc", lambda i: 31 if i > 31 else "old"),
        ("gfx942", "row_mirror bank_mask:0x2", lambda i: i ^ 15 if i // 4 % 4 == 1 else "old"),
        ("gfx1100", "row_share:5", lambda i: i // 16 * 16 + 5),
        ("gfx1100", "row_xmask:9", lambda i: i ^ 9),
        ("gfx1100", "dpp8:[7,6,5,4,3,2,1,1]", lambda i: i & ~7 | max(7 - i % 8, 1)),
    ],
)
def test_dpp(target, body, source):
    found = moved(target, f"v_mov_b32_dpp v50, v10 {body}")
    assert found == [source(lane) for lane in range(len(found))]


@pytest.mark.parametrize(
    ("body", "first"),
    [
        ("v_mov_b32_dpp v50, v10 row_shl:1", "old"),
        ("v_mov_b32_dpp v50, v10 row_shl:1 bound_ctrl:1", "zero"),
        ("v_mov_b32_dpp v50, v10 row_shl:1 fi:1", 1),
        ("v_permlane16_b32 v50, v10, 1, 0", "old"),
        ("v_permlane16_b32 v50, v10, 1, 0 op_sel:[1,0]", 1),
        ("v_permlane16_b32 v50, v10, 1, 0 op_sel:[0,1]", "zero"),
        ("ds_swizzle_b32 v50, v10 offset:swizzle(SWAP,1)", "zero"),
    ],
)
def test_reading_an_inactive_lane(body, first):
    assert moved("gfx1100", body, exec_low=-3)[:2] == [first, "old"]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("body", "source"),
    [
        ("ds_bpermute_b32 v50, v11, v10 offset:4", lambda i, size: (5 * i + 4) % size),
        ("ds_permute_b32 v50, v11, v10", lambda i, size: (i - 3) * 13 % size),  # 5 * 13 = 1
        ("ds_swizzle_b32 v50, v10 offset:swizzle(REVERSE,8)", lambda i, size: i ^ 7),
        ("ds_swizzle_b32 v50, v10 offset:swizzle(QUAD_PERM,2,2,2,2)", lambda i, size: i & ~3 | 2),
        ("ds_swizzle_b32 v50, v10 offset:0xc020", lambda i, size: i & 32 | (i + 1) % 32),
        ("v_readlane_b32 s8, v10, 7\nv_mov_b32 v50, s8", lambda i, size: 7),
        ("s_mov_b32 s8, 105\nv_writelane_b32 v50, s8, 9", lambda i, size: 5 if i == 9 else "old"),
    ],
)
def test_crossbar(target, body, source):
    size = WAVE_SIZES[target]
    assert moved(target, body) == [source(lane, size) for lane in range(size)]


def test_permlanex16_and_first_lane():
    body = "s_mov_b32 s8, 0x76543210\nv_permlanex16_b32 v50, v10, s8, 0xfedcba98"
    assert moved("gfx1100", body) == [lane ^ 16 for lane in range(32)]
    body = "v_readfirstlane_b32 s8, v10\nv_mov_b32 v50, s8"
    assert moved("gfx1100", body, exec_low=0x30)[3:7] == ["old", 4, 4, "old"]


@pytest.mark.parametrize(
    "body",
    [
        "v_dual_mov_b32 v10, v11 :: v_dual_mov_b32 v11, v10",
        "v_swap_b32 v10, v11",
        "v_swap_b16 v10.l, v11.l",
    ],
)
def test_exchange(body):
    body += "\nv_mov_b32 v50, v10\nv_mov_b32 v51, v11"
    assert on_lanes("gfx1100", body, [[1] * 32, [2] * 32], 2)[:, 0].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("target", "body"),
    [
        ("gfx942", "s_set_gpr_idx_on s8, gpr_idx(SRC0)\nv_mov_b32 v50, v11\ns_set_gpr_idx_off"),
        ("gfx1100", "s_mov_b32 m0, s8\nv_movrels_b32 v50, v11"),
    ],
)
def test_each_wave_has_its_own_index(target, body):
    index = np.arange(256) // 64 % 3
    rows = [index, *np.arange(768).reshape(3, 256)]
    (found,) = on_lanes(target, "v_readfirstlane_b32 s8, v10\n" + body, rows)
    assert np.array_equal(found, index * 256 + np.arange(256))


@pytest.mark.parametrize(
    ("target", "change"),
    [("gfx942", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0"), ("gfx1100", "s_denorm_mode 12")],
)
def test_mode_changes_for_one_wave(target, change):
    body = f"""
        v_readfirstlane_b32 s8, v0
        s_cmp_eq_u32 s8, 0
        s_cbranch_scc0 .Ladd
        {change}
    .Ladd:
        v_add_f32 v50, v10, v10
        s_getreg_b32 s9, hwreg(HW_REG_MODE, 4, 2)
        v_mov_b32 v51, s9"""
    sums, modes = on_lanes(target, body, [bits([1e-40] * 128)], 2)
    keeps = np.arange(128) >= WAVE_SIZES[target]
    assert np.array_equal(sums, bits(1e-40) * 2 * keeps) and np.array_equal(modes, 3 * keeps)


@pytest.mark.parametrize("target", TARGETS)
def test_waves_loop_apart_call_and_meet_at_barriers(target):
    body = """
        v_readfirstlane_b32 s8, v10
        v_mov_b32 v3, 0
    .Lloop:
        s_call_b64 s[10:11], .Lfunction
        s_sub_u32 s8, s8, 1
        s_cbranch_scc0 .Lloop
        ds_write_b32 v1, v3
        s_waitcnt lgkmcnt(0)
        s_barrier
        v_xor_b32 v4, 0x100, v1
        ds_read_b32 v50, v4
        s_branch .Ldone
    .Lfunction:
        v_lshl_add_u32 v3, v0, 0, v3
        s_setpc_b64 s[10:11]
    .Ldone:"""
    item = np.arange(512)
    trips = item // 64 * 37 % 11
    (found,) = on_lanes(target, body, [trips], group_segment_fixed_size=2048)
    assert np.array_equal(found, (item * (trips + 1))[item ^ 64])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("coherent", [True, False])
def test_a_workgroup_can_spin_on_a_later_one(target, coherent):
    scope = {"gfx942": "sc1", "gfx1100": "glc"}[target] * coherent
    body = f"""
        s_lshl_b32 s8, s2, 2
        v_mov_b32 v2, s8
    .Lspin:
        global_load_dword v3, v2, s[6:7] offset:4 {scope}
        s_waitcnt vmcnt(0)
        v_readfirstlane_b32 s9, v3
        s_cmp_eq_u32 s9, 0
        s_cbranch_scc1 .Lspin
        v_lshlrev_b32 v3, 1, v3
        global_store_dword v2, v3, s[6:7]"""
    groups = 20 if coherent else 2
    flags = np.array([0] * groups + [1], np.uint32)
    run(kernel(target, body), "k", groups, 1, [None, flags], max_steps=50_000)
    assert flags[0] == 2**groups


@pytest.mark.parametrize("target", TARGETS)
def test_a_flag_in_lds_is_not_a_race(target):
    body = """
        v_mov_b32 v2, 0
        ds_write_b32 v2, v2
        s_waitcnt lgkmcnt(0)
        s_barrier
        v_readfirstlane_b32 s8, v0
        s_cmp_eq_u32 s8, 64
        s_cbranch_scc1 .Lsignal
    .Lspin:
        ds_read_b32 v50, v2
        s_waitcnt lgkmcnt(0)
        v_readfirstlane_b32 s9, v50
        s_cmp_eq_u32 s9, 0
        s_cbranch_scc1 .Lspin
    .Lsignal:
        v_mov_b32 v50, 7
        ds_write_b32 v2, v50"""
    assert (on_lanes(target, body, lanes=128, group_segment_fixed_size=4) == 7).all()
