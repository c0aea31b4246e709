"""Counters, LDS banks, coalescing, caches and bandwidth."""

import numpy as np
import pytest
from support.timed_kernels import cycles_each, repeated, timed

LDS = {"group_segment_fixed_size": 32768}
WARM = "global_load_dword v2, v1, s[4:5]\ns_waitcnt 0"
MISS = "global_load_dword v3, v1, s[4:5] offset:1024"
HIT = "global_load_dword v4, v1, s[4:5]"


def lds_cycles(target, access, stride):
    setup = f"v_mul_u32_u24 v1, {stride}, v0"
    return cycles_each(target, access, 32, setup, waves=4, **LDS) / 4


@pytest.mark.parametrize(
    ("target", "access", "stride", "cycles"),
    [
        ("gfx942", "ds_read_b32 v2, v1", 4, 2),
        ("gfx942", "ds_read_b32 v2, v1", 0, 2),
        ("gfx942", "ds_read_b32 v2, v1", 16, 8),
        ("gfx942", "ds_read_b32 v2, v1", 128, 64),
        ("gfx942", "ds_add_u32 v1, v2", 0, 64),
        ("gfx942", "ds_read2_b32 v[2:3], v1 offset1:1", 16, 16),
        ("gfx942", "ds_read_b128 v[4:7], v1", 16, 8),
        ("gfx942", "ds_write_b128 v1, v[4:7]", 32, 16),
        ("gfx950", "ds_read_b128 v[4:7], v1", 16, 4),
        ("gfx1201", "ds_load_b32 v2, v1", 128, 32 / 2),  # two arrays
    ],
)
def test_lanes_in_one_bank_take_turns(target, access, stride, cycles):
    assert lds_cycles(target, access, stride) == pytest.approx(cycles, rel=0.1)


def test_a_wide_read_pairs_lanes_0_to_3_with_20_to_23():
    # Each quad has a row, and lanes 0 to 15 use one half of the banks and 16 to 31 the other.
    setup = """v_bfe_u32 v2, v0, 4, 1\nv_and_b32 v1, 3, v0\nv_lshl_or_b32 v1, v2, 2, v1
        v_lshrrev_b32 v2, 2, v0\nv_lshl_or_b32 v1, v2, 3, v1\nv_lshlrev_b32 v1, 4, v1"""
    read, write = (
        cycles_each("gfx942", access, 32, setup, **LDS)
        for access in ("ds_read_b128 v[4:7], v1", "ds_write_b128 v1, v[4:7]")
    )
    assert (read, write) == (8, 16)


def test_scattered_lanes_cost_a_cycle_for_each_line():
    def cycles(stride):
        setup = f"v_mul_u32_u24 v1, {stride}, v0\n{WARM}"
        return cycles_each("gfx942", HIT, 24, setup)

    assert (cycles(4), cycles(32), cycles(128)) == (4, 16, 64)


def test_loads_return_in_order():
    def waited(first, second):
        return timed("gfx942", f"{WARM}\n{first}\n{second}\ns_waitcnt vmcnt(1)\ns_sleep 30").cycles

    assert waited(MISS, HIT) - waited(HIT, MISS) == pytest.approx(900 - 116, abs=8)
    behind = f"{WARM}\n{MISS}\n{HIT}\n{HIT}\ns_waitcnt vmcnt(1)\ns_sleep 30"
    assert timed("gfx942", behind).cycles >= waited(MISS, HIT)


def test_a_full_counter_stalls_issue():
    assert "loads" not in list(timed("gfx942", repeated(HIT, 63)).instructions.values())[-2].stalls
    assert "loads" in list(timed("gfx942", repeated(HIT, 64)).instructions.values())[-2].stalls


def test_a_stream_runs_at_the_bandwidth_of_memory():
    body = "global_load_dwordx4 v[4:7], v1, s[4:5]\nv_add_u32 v1, 16384, v1"
    data = np.zeros(1 << 18, np.uint32)
    cycles = cycles_each("gfx942", body, 8, "v_lshlrev_b32 v1, 4, v0", waves=16, data=data)
    assert 16384 / cycles == pytest.approx(32, rel=0.05)


def test_coherent_loads_and_invalidation_miss_the_first_cache():
    assert cycles_each("gfx942", f"{HIT} sc1\ns_waitcnt 0") == 288
    assert cycles_each("gfx1100", f"buffer_gl0_inv\n{WARM}") > 240 > cycles_each("gfx1100", WARM)


def test_each_wave_has_scratch_of_its_own():
    body = "scratch_load_dwordx2 v[2:3], off, s8\ns_waitcnt 0"
    private = {"private_segment_fixed_size": 16, "enable_private_segment": 1}
    one, eight = (timed("gfx942", body, waves, **private) for waves in (1, 8))
    lines = [round(each.busy["memory_bandwidth"] * each.cycles / 4) for each in (one, eight)]
    assert lines == [1 + 4, 1 + 8 * 4]  # the arguments are one


def test_repeated_workgroups_share_only_what_all_recorded_ones_read():
    own = "s_lshl_b32 s9, s2, 10\ns_add_u32 s9, s9, 1024\nv_mov_b32 v5, s9"
    timing = timed("gfx942", f"{HIT}\n{own}\nglobal_load_dword v6, v5, s[4:5]", groups=2)
    timing = timing.replay(workgroups=10)
    assert round(timing.busy["memory_bandwidth"] * timing.cycles / 4) == 1 + 1 + 10


def test_a_replay_scales_the_memory_latency():
    timing = timed("gfx942", WARM)
    assert timing.replay().cycles == timing.cycles
    assert timing.replay(latency_scale=2).cycles - timing.cycles == 2 * 900
