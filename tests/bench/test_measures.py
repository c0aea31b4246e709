"""The code that measures both sides of the benchmark."""

import sys

import pytest

from bench import llvm
from bench.corpus.pressured import with_attribute
from bench.measure import summary
from bench.measure.code import CodeMeasures, accumulator_dwords, measure_object
from bench.measure.costs import overheads, scratch_dwords
from bench.measure.listing import parse_listing
from bench.measure.occupancy import CHIPS, occupancy, register_cap
from bench.measure.record import Record
from bench.measure.timing import Cost, process_cost
from bench.measure.weights import loop_depths, weigh


def listing(text):
    """What llvm-objdump would show if every instruction took one dword."""
    lines, address = [], 0
    for line in map(str.strip, text.split(";")):
        if line.endswith(":"):
            lines.append(f"{address:016x} <{line[:-1]}>:")
            continue
        word = int(line.split()[1]) & 0xFFFF if "branch" in line else 0
        lines.append(f"\t{line}   // {address:012X}: {word:08X}")
        address += 4
    return parse_listing("\n".join(lines))


def weights(text):
    code = listing(text)
    found = weigh(code, ["k"])
    return [found[inst.address] for inst in code.instructions]


def test_nested_loops_and_padding():
    text = "k:; a; b; c; s_cbranch_scc1 -2; s_cbranch_scc0 -4; s_endpgm; s_nop 0"
    assert weights(text) == [1, 8, 64, 64, 8, 1, 0]


def test_a_backward_branch_need_not_be_a_loop():
    assert weights("k:; s_branch 2; a; s_endpgm; s_branch -3") == [1, 1, 1, 1]


def test_two_latches_or_two_entries_make_one_loop():
    assert loop_depths({0: [1], 1: [2], 2: [1, 3], 3: [1, 4], 4: []}, 0)[2] == 1
    assert loop_depths({0: [1, 2], 1: [2], 2: [1, 3], 3: []}, 0) == {0: 0, 1: 1, 2: 1, 3: 0}


def test_a_far_branch_closes_a_loop():
    text = """k:; a; b; s_cbranch_scc1 4; s_getpc_b64 s[2:3]; s_add_u32 s2, s2, 0xfffffff4;
        s_addc_u32 s3, s3, -1; s_setpc_b64 s[2:3]; s_endpgm"""
    assert weights(text) == [1, 8, 8, 8, 8, 8, 8, 1]


def test_a_callee_is_weighted_by_its_call_sites():
    text = """f:; a; s_setpc_b64 s[30:31];
        k:; s_getpc_b64 s[4:5]; s_add_u32 s4, s4, -12; s_mov_b64 s[8:9], s[4:5];
        s_swappc_b64 s[30:31], s[4:5]; s_swappc_b64 s[30:31], s[8:9]; s_cbranch_scc1 -2; s_endpgm"""
    assert weights(text) == [9, 9, 1, 1, 1, 1, 8, 8, 1]


@pytest.mark.parametrize(
    "text, cost",
    [
        ("v_mov_b32_e32 v0, v1", 1),
        ("v_mov_b32_dpp v0, v1 row_shr:1", 0),
        ("v_accvgpr_read_b32 v0, a1", 1),
        ("v_writelane_b32 v0, s1, 3", 1),
        ("s_nop 7", 8),
        ("v_or_b32_e32 v0, 0, v1", 1),
        ("v_or_b32_e32 v0, 1, v1", 0),
        ("s_and_b64 s[0:1], s[2:3], s[2:3]", 1),
        ("v_lshlrev_b64 v[0:1], 0, v[2:3]", 1),
        ("s_lshl_b32 s0, 0, s1", 0),
        ("v_lshl_add_u64 v[0:1], s[0:1], 0, 0", 1),
        ("v_lshl_add_u64 v[0:1], s[0:1], 0, v[2:3]", 0),
        ("v_bfrev_b32_e32 v0, 1", 1),
        ("v_bfrev_b32_e32 v0, v1", 0),
        ("v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, v2", 1),
        ("v_dual_mov_b32 v0, 0 :: v_dual_add_f32 v1, v2, v3", 0.5),
        ("s_xor_b32 s0, s0, s1; s_xor_b32 s1, s0, s1; s_xor_b32 s0, s0, s1", 3),
        ("s_xor_b32 s0, s0, s1; s_xor_b32 s1, s0, s2; s_xor_b32 s0, s0, s1", 0),
        ("s_endpgm", 0),
    ],
)
def test_overhead(text, cost):
    assert sum(overheads(listing(text).instructions)) == cost


def test_scratch_traffic():
    text = "scratch_load_dwordx4; scratch_store_b96; scratch_load_u8; global_load_dword"
    assert [scratch_dwords(inst) for inst in listing(text).instructions] == [4, 3, 1, 0]


@pytest.mark.parametrize(
    "target, vgprs, sgprs, lds_bytes, waves",
    [
        ("gfx942", 64, 100, 0, 8),
        ("gfx942", 65, 100, 0, 7),
        ("gfx942", 8, 106, 0, 7),
        ("gfx942", 8, 16, 32 << 10, 2),
        ("gfx1100", 96, 106, 0, 16),
        ("gfx1100", 97, 106, 0, 12),
        ("gfx1100", 256, 106, 0, 5),
    ],
)
def test_occupancy(target, vgprs, sgprs, lds_bytes, waves):
    chip = CHIPS[target]
    assert occupancy(chip, vgprs=vgprs, sgprs=sgprs, lds_bytes=lds_bytes, group_size=256) == waves


def test_register_cap():
    assert register_cap(CHIPS["gfx942"], waves=3, group_size=256) == 168
    assert register_cap(CHIPS["gfx942"], waves=1, group_size=1024) == 128
    assert register_cap(CHIPS["gfx1100"], waves=1, group_size=32) == 256


def test_a_chain_of_matrix_instructions_has_one_accumulator():
    call = "  %{} = tail call <16 x float> @llvm.amdgcn.mfma.f32(<16 x float> %{})\n".format
    loop = "loop:\n" + call("a", "x") + call("b", "a") + call("c", "y")
    peeled = "end:\n" + call("d", "b") + call("e", "c") + call("f", "z")
    assert accumulator_dwords(loop + peeled) == 32


def record(suite="s", ours=(), baseline=(), **fields):
    plain = {"instructions": 100, "overhead": 10, "scratch_dwords": 0, "spilled_vgprs": 0}
    plain |= {"registers": 32, "occupancy": 8, "group_size": 64}
    sides = [CodeMeasures(**plain | dict(side)) for side in (ours, baseline)]
    return Record(str((ours, fields)), "gfx942", suite, ours=sides[0], baseline=sides[1], **fields)


def test_means():
    records = [
        record(ours={"instructions": 400, "overhead": 50, "registers": 200}),
        record(ours={"registers": 128, "occupancy": 4}, baseline={"registers": 256}),
        Record("broken", "gfx942", "s", "failed"),
    ]
    row = summary.summarise(records)["all"]
    assert (row["compiled"], row["failed"], row["spill"]) == (2, 1, None)
    assert (row["instructions"], row["overhead"]) == pytest.approx((2, 3))
    assert (row["registers"], row["occupancy_falls"]) == pytest.approx((0.5, 0.5))
    assert summary.worst(records, 1)["instructions"][0]["ours"] == 400


def test_spill_ratios_have_a_floor_and_include_pressured_kernels():
    heavy = {"spilled_vgprs": 16, "scratch_dwords": 1000}
    records = [
        record(baseline=heavy),
        record("pressured", {"scratch_dwords": 400, "instructions": 900}, heavy),
        record(ours={"scratch_dwords": 3000}, baseline=heavy, accumulators_fill_cap=True),
        record(ours={"scratch_dwords": 9}, baseline=heavy | {"spilled_vgprs": 15}),
    ]
    row = summary.summarise(records)["all"]
    assert (row["spill"], row["spill_forced"], row["instructions"]) == pytest.approx((0.2, 3, 1))


def test_times_are_split_by_size():
    records = [
        record(ir_instructions=999, our_cost=Cost(2, 1, 5e6), baseline_cost=Cost(1, 1, 1)),
        record(ir_instructions=1000, our_cost=Cost(3, 1, 7e6), baseline_cost=Cost(9, 7, 1)),
    ]
    row = summary.summarise(records)["all"]
    names = ("time_small", "time_large", "time_total", "time_warm", "peak_MB")
    assert [row[name] for name in names] == pytest.approx([2, 1 / 3, 0.5, 0.25, 7])


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark runs on Linux")
def test_peak_memory_is_the_childs_alone():
    ballast = b"x" * (120 << 20)
    _, peak = process_cost([sys.executable, "-S", "-c", "x = b'x' * (40 << 20)"])
    assert 40 << 20 < peak < len(ballast)


LOOP = """
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  store volatile i32 %i, ptr addrspace(1) %out
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
attributes #0 = { "amdgpu-waves-per-eu"="2,4" nounwind }
"""


def test_asking_for_waves_replaces_an_earlier_request():
    text = with_attribute(LOOP, "amdgpu-waves-per-eu", 7)
    assert 'attributes #0 = { "amdgpu-waves-per-eu"="7" nounwind }' in text


@pytest.mark.needs("llc-22", "ld.lld-22", "llvm-objdump-22", "llvm-readelf-22")
@pytest.mark.parametrize("target", CHIPS)
def test_weights_agree_with_llcs_own_loop(target):
    assembly = llvm.run(*llvm.llc(target), stdin=LOOP).split("s_endpgm")[0]
    before, rest = assembly.split("Inner Loop Header")
    loop, after = rest.split("; %end")
    counts = [part.count("\n\t") - part.count("\n\t.") for part in (before, loop, after)]
    measures = measure_object(llvm.compile_ir(LOOP, target), target)
    assert measures.instructions == counts[0] + 8 * counts[1] + counts[2]
