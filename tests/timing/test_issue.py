"""Which wave issues when."""

import pytest
from support.timed_kernels import CDNA, RDNA, cycles_each, repeated, timed

MFMA = "v_mfma_f32_32x32x8_f16 v[16:31], v[8:9], v[8:9], v[16:31]"
CHAIN = "v_add_f32 v2, v2, v2"
LOAD = "global_load_dword v2, v1, s[4:5]\ns_waitcnt 0"
FIRST_WAVE = "v_readfirstlane_b32 s9, v0\ns_cmp_eq_u32 s9, 0"


def stalls_at(timing, mnemonic):
    return [each.stalls for each in timing.instructions.values() if each.text.startswith(mnemonic)]


def test_a_wait_state_is_four_cycles_on_cdna():
    assert cycles_each("gfx942", "s_nop 2") == 12
    assert cycles_each("gfx1100", "s_nop 2") == 3


def test_waves_of_a_simd_issue_to_different_units_at_once():
    assert cycles_each("gfx942", f"{CHAIN}\ns_add_u32 s9, s9, 1", waves=4) == 8
    assert cycles_each("gfx942", f"{CHAIN}\ns_add_u32 s9, s9, 1", waves=8) == 8
    assert cycles_each("gfx942", f"{CHAIN}\n{CHAIN}", waves=8) == 16


def test_vector_instructions_hide_under_an_mfma_unless_it_is_in_singles():
    assert cycles_each("gfx942", f"{MFMA}\n{repeated(CHAIN, 7)}") == 32
    assert cycles_each("gfx942", f"{MFMA}\n{repeated(CHAIN, 9)}") == 40
    single = "v_mfma_f32_16x16x4_f32 v[16:19], v8, v8, v[16:19]"
    assert cycles_each("gfx942", f"{single}\n{repeated(CHAIN, 7)}") == 32 + 28


@pytest.mark.parametrize("target", ["gfx1100", "gfx1201"])
def test_without_s_delay_alu_a_stall_holds_up_other_waves(target):
    delayed = f"s_delay_alu instid0(VALU_DEP_1)\n{CHAIN}"
    assert cycles_each(target, CHAIN) == cycles_each(target, delayed) == 5
    assert cycles_each(target, delayed, waves=16) == 5
    assert cycles_each(target, CHAIN, waves=16) > 15
    assert "held_alu" in timed(target, repeated(CHAIN, 2)).stalls
    assert "held_alu" not in timed(target, repeated(delayed, 2)).stalls


def test_the_second_delay_skips_instructions():
    body = f"""{CHAIN}
        s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(TRANS32_DEP_1)
        v_rcp_f32 v3, v2
        s_mov_b32 s9, 0
        v_mul_f32 v4, v3, v3"""
    timing = timed("gfx1201", body)
    assert stalls_at(timing, "v_rcp") == [{"dependency": 4}]
    assert stalls_at(timing, "v_mul") == [{"dependency": 8}]


def test_a_wait_for_the_alu_lasts_until_its_results_arrive():
    timing = timed("gfx1100", "v_rcp_f32 v3, v2\ns_waitcnt_depctr depctr_va_vdst(0)")
    assert stalls_at(timing, "s_waitcnt_depctr") == [{"dependency": 8}]


def test_priority_beats_age():
    def younger_waits(priority):
        body = f"""v_readfirstlane_b32 s9, v0\ns_cmp_lt_u32 s9, 256\ns_cbranch_scc1 older
            s_setprio {priority}\n{repeated("v_mul_f32 v2, v2, v2", 40)}\ns_endpgm
            older:\n{repeated(CHAIN, 40)}"""
        stalls = stalls_at(timed("gfx942", body, waves=8), "v_mul")
        return sum(each.get("valu_busy", 0) for each in stalls)

    assert younger_waits(0) > 400
    assert younger_waits(1) == 0


def test_a_clause_keeps_the_unit_from_other_waves():
    body = "v_mul_f32 v2, v3, v3\ns_nop 7\nv_mul_f32 v4, v3, v3"
    assert cycles_each("gfx1100", f"s_nop 0\n{body}", waves=8) == pytest.approx(11, abs=0.5)
    assert cycles_each("gfx1100", f"s_clause 2\n{body}", waves=8) == pytest.approx(20, abs=0.5)


def test_only_a_taken_branch_costs_a_fetch():
    timing = timed("gfx942", "s_cbranch_execz end\ns_branch end\ns_nop 0\nend:")
    assert (stalls_at(timing, "s_cbranch"), stalls_at(timing, "s_branch")) == (
        [{}],
        [{"branch": 12}],
    )


@pytest.mark.parametrize("target", CDNA + RDNA)
def test_a_barrier_waits_for_the_slowest_wave_and_every_cycle_has_a_cause(target):
    barrier = "s_barrier_signal -1\ns_barrier_wait -1" if "gfx1201" in target else "s_barrier"
    body = f"{FIRST_WAVE}\ns_cbranch_scc0 meet\n{LOAD}\nmeet:\n{barrier}\ns_sleep 4"
    timing = timed(target, body, waves=4)
    assert timing.stalls["barrier"] == pytest.approx(3 * timing.stalls["loads"], rel=0.05)
    issuing = timing.wave_cycles - sum(timing.stalls.values())
    assert 0 < issuing <= 4 * sum(timing.executions.values())


def test_a_wave_that_has_ended_is_not_waited_for():
    timing = timed("gfx942", f"{FIRST_WAVE}\ns_cbranch_scc1 end\ns_barrier\nend:\n{LOAD}", waves=2)
    assert timing.cycles < 3000


@pytest.mark.parametrize(
    ("target", "waves", "directives", "resident"),
    [
        ("gfx942", 1, {}, 32),
        ("gfx942", 1, {"next_free_vgpr": 168}, 12),
        ("gfx942", 2, {"group_segment_fixed_size": 20000}, 6),
        ("gfx950", 2, {"group_segment_fixed_size": 20000}, 16),
        ("gfx1100", 1, {}, 64),
        ("gfx1100", 1, {"workgroup_processor_mode": 0}, 32),
        ("gfx1100:wavefrontsize64+", 1, {}, 40),
    ],
)
def test_occupancy_limits_the_resident_waves(target, waves, directives, resident):
    timing = timed(target, "s_sleep 100", waves, groups=2 * resident // waves, **directives)
    assert timing.resident_waves == resident
    assert 2 * 6400 < timing.cycles < 2 * 6400 + 1500


def test_releasing_the_registers_lets_the_next_wave_start_before_the_stores_end():
    store = "global_store_dword v1, v1, s[4:5]"
    assert "stores" in timed("gfx1100", store).stalls
    early = timed("gfx1100", f"{store}\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)")
    assert "stores" not in early.stalls
    assert early.cycles == pytest.approx(timed("gfx1100", store).cycles, abs=2)
