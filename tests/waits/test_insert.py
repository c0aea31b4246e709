"""Wait insertion on short examples. Keys of the expected results number the statements from 1."""

import doctest

import pytest
from waits.snippets import CDNA, TARGETS, additions, listing, parse

from wavesmith.ir.core import Access
from wavesmith.isa.counters import ACCEPTED, counters_of
from wavesmith.isa.target import find_target
from wavesmith.waits import plan
from wavesmith.waits.explain import explain_waits
from wavesmith.waits.insert import Plan, insert_waits

LOAD_A = "global_load_dword v1, v[10:11], off"
LOAD_B = "global_load_dword v2, v[10:11], off"
STORE = "global_store_dword v[10:11], v3, off"
STORE_A = "global_store_dword v[10:11], v1, off"
LDS_A = "ds_read_b32 v1, v0"
LDS_B = "ds_read_b32 v2, v0"
SCALAR = "s_load_dword s0, s[2:3], 0"
READ_A = "v_mov_b32 v4, v1"
AGAIN = "s_cbranch_scc1 loop"


def as_llvm(function, target):
    """LLVM's view of the counters, and its choice of places."""
    Plan(function, target, ACCEPTED[target.name]).apply()


def loads(count):
    return "; ".join(f"global_load_dword v{20 + n}, v[10:11], off" for n in range(count))


def lds_loads(count):
    return "; ".join(f"ds_read_b32 v{20 + n}, v0" for n in range(count))


def vm(count):
    return f"s_waitcnt vmcnt({count})"


def lgkm(count):
    return f"s_waitcnt lgkmcnt({count})"


def load(count):
    return f"s_wait_loadcnt {count:#x}"


def ds(count):
    return f"s_wait_dscnt {count:#x}"


def column(target):
    return 0 if target in CDNA else 1 if target == "gfx1100" else 2


STRAIGHT = [
    (f"{LOAD_A}; {LOAD_B}", vm(1), vm(1), load(1)),
    (f"{LOAD_A}; {STORE}", vm(1), vm(0), load(0)),
    (f"{SCALAR}; {LDS_A}; {LDS_B}", lgkm(0), lgkm(0), ds(1)),
    (
        f"flat_load_dword v1, v[10:11]; {LOAD_B}",
        "s_waitcnt vmcnt(0) lgkmcnt(0)",
        "s_waitcnt vmcnt(1) lgkmcnt(0)",
        "s_wait_loadcnt_dscnt 0x100",
    ),
    (f"{LOAD_A}; {loads(69)}", vm(62), vm(62), load(62)),
    (f"{LDS_A}; {lds_loads(19)}", lgkm(14), lgkm(19), ds(19)),
    (f"{LOAD_A}; s_cbranch_scc1 join; {LOAD_B}; join:", vm(0), vm(0), load(0)),
]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("row", STRAIGHT, ids=range(len(STRAIGHT)))
def test_the_wait_before_reading_a(row, target):
    text = f"{row[0]}; {READ_A}"
    assert additions(as_llvm, text, target) == {text.count(";") + 1: row[1 + column(target)]}


@pytest.mark.parametrize("target", TARGETS)
def test_preheader_flush(target):
    storing = additions(as_llvm, f"{LOAD_A}; loop:; {STORE_A}; {AGAIN}; s_endpgm", target)
    assert storing == [{1.5: vm(0)}, {3: vm(0)}, {3: load(0)}][column(target)]
    loading = additions(as_llvm, f"{LOAD_A}; loop:; {READ_A}; {LOAD_B}; {AGAIN}; s_endpgm", target)
    assert loading == [{1.5: vm(0)}, {1.5: vm(0)}, {3: load(0)}][column(target)]


def test_no_flush_for_a_loop_that_reads_its_own_load():
    text = f"{LOAD_A}; loop:; {READ_A}; {LOAD_B}; v_mov_b32 v5, v2; {AGAIN}; s_endpgm"
    assert additions(as_llvm, text, "gfx942") == {3: vm(0), 5: vm(0)}


def test_lds_flush_needs_a_counter_of_its_own():
    prefetching = f"{LDS_A}; loop:; {READ_A}; {LDS_A}; {AGAIN}; s_endpgm"
    assert additions(as_llvm, prefetching, "gfx1201") == {1.5: ds(0), 3: ds(0)}
    assert additions(as_llvm, prefetching, "gfx1100") == {3: lgkm(0)}
    storing = f"{LDS_A}; loop:; ds_write_b32 v0, v1; {AGAIN}; s_endpgm"
    assert additions(as_llvm, storing, "gfx1201") == {3: ds(0)}


@pytest.mark.parametrize("target", TARGETS)
def test_a_value_that_a_loop_only_reads_is_awaited_outside_it(target):
    text = f"{LOAD_A}; {LOAD_B}; outer:; s_nop 0; loop:; {STORE_A}; {AGAIN}; s_cbranch_scc0 outer"
    expected = load(1) if target == "gfx1201" else vm(1)
    assert additions(insert_waits, f"{text}; s_endpgm", target) == {2.5: expected}


def test_a_prefetch_is_awaited_in_its_loop():
    text = f"{LOAD_A}; loop:; {READ_A}; {LOAD_A}; {STORE}; {AGAIN}; s_endpgm"
    assert additions(insert_waits, text, "gfx942") == {3: vm(0)}


def test_a_wait_that_a_skipped_branch_would_repeat_goes_before_it():
    text = f"""{LOAD_A}; s_cbranch_execz between; {STORE_A}
        between:; s_cbranch_execz done; {STORE_A}; done:; s_endpgm"""
    assert additions(as_llvm, text, "gfx942") == {3: vm(0), 6: vm(0)}
    assert additions(insert_waits, text, "gfx942") == {2: vm(0)}


def test_a_wait_after_a_loop_stays_out_of_it():
    text = f"loop:; {LOAD_A}; s_cbranch_scc0 other; {AGAIN}; {READ_A}; other:; {READ_A}; s_endpgm"
    assert additions(insert_waits, text, "gfx942") == {5: vm(0), 7: vm(0)}


def test_we_are_stricter_than_llvm_on_rdna3():
    flat = f"flat_load_dword v1, v[10:11]; {LOAD_B}; {READ_A}"
    assert additions(insert_waits, flat, "gfx1100") == {3: "s_waitcnt vmcnt(0) lgkmcnt(0)"}
    assert additions(as_llvm, f"{LOAD_A}; {LOAD_A}", "gfx1100") == {}
    assert additions(insert_waits, f"{LOAD_A}; {LOAD_A}", "gfx1100") == {2: vm(0)}


def test_overwriting_a_pending_register():
    assert additions(insert_waits, f"{LOAD_A}; {LOAD_A}", "gfx942") == {}
    assert additions(insert_waits, f"{LOAD_A}; v_mov_b32 v1, 0", "gfx942") == {2: vm(0)}
    assert additions(insert_waits, f"{LOAD_A}; {LDS_A}", "gfx942") == {2: vm(0)}
    assert additions(insert_waits, f"{LDS_A}; {LDS_A}", "gfx942") == {2: lgkm(0)}
    halves = "global_load_short_d16 v1, v[10:11], off; global_load_short_d16_hi v1, v[12:13], off"
    assert additions(insert_waits, halves, "gfx942") == {}


def test_samples_and_loads_are_different_kinds():
    text = f"image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D; {LOAD_A}"
    assert additions(as_llvm, text, "gfx1100") == {2: vm(0)}
    assert additions(insert_waits, text, "gfx1201") == {2: "s_wait_samplecnt 0x0"}


def test_implicit_registers():
    text = "s_load_dwordx2 vcc, s[2:3], 0; s_cbranch_vccz end; s_branch end; end:; s_endpgm"
    assert additions(insert_waits, text, "gfx942") == {2: lgkm(0)}
    barrier = "s_barrier_signal_isfirst -1; s_cselect_b32 s0, 1, 0"
    assert additions(insert_waits, barrier, "gfx1201") == {2: "s_wait_kmcnt 0x0"}


def test_indexed_registers_may_be_any():
    assert additions(insert_waits, f"{LOAD_B}; v_movrels_b32 v4, v1", "gfx1100") == {2: vm(0)}
    indexing = f"{LOAD_B}; s_set_gpr_idx_on s0, gpr_idx(SRC0); {READ_A}"
    assert additions(insert_waits, indexing, "gfx942") == {2: vm(0)}


def test_written_waits_are_kept_and_merged_into():
    target = find_target("gfx942")
    function = parse(f"{vm(5)}; {LOAD_A}; {LDS_B}; {lgkm(0)}; {READ_A}; v_mov_b32 v4, v2", target)
    insert_waits(function, target)
    waits = [line for line in listing(function, target) if line.startswith("s_waitcnt")]
    assert waits == [vm(5), "s_waitcnt vmcnt(0) lgkmcnt(0)"]


def test_a_written_wait_above_zero_proves_nothing_out_of_order():
    text = f"{SCALAR}; {LDS_A}; {LDS_B}; {lgkm(1)}; s_nop 0; {READ_A}"
    assert additions(insert_waits, text, "gfx942") == {6: lgkm(0)}


def test_a_count_from_a_register_proves_nothing():
    text = f"{LOAD_A}; s_waitcnt_vmcnt s5, 0; {READ_A}"
    assert additions(insert_waits, text, "gfx1100") == {3: vm(0)}
    assert additions(insert_waits, text.replace("s5", "null"), "gfx1100") == {}


def accesses(**by_line):
    def prepare(insts):
        for key, (space, name) in by_line.items():
            access = insts[int(key[1:])].access = Access(space)
            access.object = name

    return prepare


def test_lds_dma_is_awaited_unless_the_objects_differ():
    text = f"global_load_lds_dword v[10:11], off; {LOAD_B}; {LDS_A}"

    def waits(dma, read):
        return additions(insert_waits, text, "gfx942", prepare=accesses(_1=dma, _3=read))

    assert additions(insert_waits, text, "gfx942") == {3: vm(1)}
    assert waits((3, "a"), (3, "b")) == {}
    for dma, read in [("a", "a"), ("a", ""), ("", "b")]:
        assert waits((3, dma), (3, read)) == {3: vm(1)}
    assert waits((1, "input"), (3, "b")) == {3: vm(1)}


def test_a_store_waits_for_a_scalar_load_that_it_may_overlap():
    def waits(scalar, store):
        prepare = accesses(_1=scalar, _2=store)
        return additions(insert_waits, f"{SCALAR}; {STORE}", "gfx942", prepare=prepare)

    assert additions(insert_waits, f"{SCALAR}; {STORE}", "gfx942") == {2: lgkm(0)}
    assert waits((1, "a"), (1, "a")) == waits((1, ""), (1, "a")) == {2: lgkm(0)}
    assert waits((1, "a"), (1, "b")) == waits((4, ""), (1, "")) == {}


def test_scalar_stores_are_written_back():
    assert additions(insert_waits, "s_store_dword s0, s[2:3], 0; s_endpgm", "gfx942") == {
        2: "s_dcache_wb"
    }
    written = "s_store_dword s0, s[2:3], 0; s_dcache_wb; s_endpgm"
    assert additions(insert_waits, written, "gfx942") == {}


def test_a_write_back_is_awaited_with_nothing_else_pending():
    assert additions(insert_waits, f"buffer_wbl2 sc1; {STORE}", "gfx942") == {2: vm(0)}


def test_exports_protect_their_sources_and_exec():
    export = "exp mrt0 v1, v2, off, off"
    assert additions(insert_waits, f"{export}; {READ_A}", "gfx1100") == {}
    for write in ("v_mov_b32 v2, 0", "s_mov_b32 exec_lo, 1", "v_cmpx_eq_u32 0, v9"):
        assert additions(insert_waits, f"{export}; {write}", "gfx1100") == {
            2: "s_waitcnt expcnt(0)"
        }
    for second, count in [("mrt1", 1), ("pos0", 0)]:
        text = f"{export}; exp {second} v5, off, off, off; v_mov_b32 v1, 0"
        assert additions(insert_waits, text, "gfx1100") == {3: f"s_waitcnt expcnt({count})"}


def test_gds_and_lds_direct():
    gds = "ds_write_b32 v0, v1 gds; v_mov_b32 v0, 0"
    assert additions(insert_waits, gds, "gfx1100") == {2: "s_waitcnt expcnt(0)"}
    direct = "lds_direct_load v1 wait_vdst:15"
    assert additions(insert_waits, f"{direct}; {READ_A}", "gfx1100") == {2: "s_waitcnt expcnt(0)"}


def test_gws_is_followed_by_a_wait_and_not_by_the_end():
    assert additions(insert_waits, f"{LOAD_B}; ds_gws_init v0 gds; s_endpgm", "gfx942") == {
        3: "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); s_nop 0"
    }


def test_calls_and_returns():
    text = f"""{LOAD_A}; s_load_dwordx2 s[4:5], s[2:3], 0; s_swappc_b64 s[30:31], s[4:5]
        {READ_A}; {LOAD_B}; s_setpc_b64 s[30:31]"""
    assert additions(insert_waits, text, "gfx1100", is_kernel=False) == {
        1: "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)",
        3: lgkm(0),
        6: vm(0),
    }
    assert additions(insert_waits, f"{LOAD_A}; s_endpgm", "gfx942") == {}


def test_explanations():
    target = find_target("gfx942")
    function = parse(f"global_load_lds_dword v[10:11], off; {LOAD_A}; {LDS_B}; {READ_A}", target)
    assert explain_waits(function, target) == [
        "vmcnt(1) before ds_read_b32 on line 3: "
        "global_load_lds_dword on line 1 may touch the same memory",
        "vmcnt(0) before v_mov_b32_e32 on line 4: "
        "global_load_dword on line 2 has not finished with v1",
    ]
    callee = parse("s_setpc_b64 s[30:31]", target, is_kernel=False)
    assert all("another function's access" in line for line in explain_waits(callee, target))


def test_the_example_in_the_planner():
    results = doctest.testmod(plan)
    assert results.attempted and not results.failed


def test_deep_nests_settle():
    depth = 1500
    heads = [f"h{n}:; s_cbranch_scc0 e{n}" for n in range(depth)]
    tails = [f"s_branch h{n}; e{n}:" for n in reversed(range(depth))]
    text = "; ".join([*heads, LOAD_A, *tails, READ_A])
    target = find_target("gfx942")
    waits = Plan(parse(text, target), target, counters_of(target), hoist=True).waits
    assert [index for index, found in enumerate(waits) if found] == [len(waits) - 1]
