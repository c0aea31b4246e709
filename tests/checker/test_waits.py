import pytest

from tests.checker.snippets import CDNA, faults, kinds, mends, notes

CDNA_WORDS = {
    "load": "global_load_dword {}, v0, s[0:1]",
    "store": "global_store_dword v0, {}, s[0:1]",
    "flat": "flat_load_dword {}, v[0:1]",
    "lds": "ds_read_b32 {}, v0",
    "scalar": "s_load_dword {}, s[0:1], 0",
}
RDNA_WORDS = {name: text.replace("dword", "b32") for name, text in CDNA_WORDS.items()}
RDNA_WORDS["lds"] = "ds_load_b32 {}, v0"


def spell(code, target):
    """`load v2` and the like, in the target's own words."""
    words = (CDNA_WORDS if target in CDNA else RDNA_WORDS) | {"use": "v_mov_b32 v255, {}"}
    parts = [part.split() for part in code.split("|")]
    return "|".join(words[p[0]].format(p[1]) if p[0] in words else " ".join(p) for p in parts)


def wait_for(code, target):
    """The one wait that the code lacks."""
    (found,) = faults(spell(code, target), target + ":xnack-" * (target in CDNA))
    assert (found.severity, found.kind) == ("error", "missing-wait")
    return " + ".join(found.mend).replace("s_waitcnt ", "").replace("s_wait_", "")


def many(kind, count):
    return "|".join(f"{kind} v{10 + n}" for n in range(count))


# A program, and the wait before its last instruction on gfx9, gfx1100 and gfx1201. We write zero
# after FLAT on gfx1100, where LLVM writes vmcnt(1).
EXAMPLES = [
    ("load v2 | load v3 | use v2", "vmcnt(1)", "vmcnt(1)", "loadcnt 0x1"),
    ("load v2 | store v3 | use v2", "vmcnt(1)", "vmcnt(0)", "loadcnt 0x0"),
    ("scalar s4 | lds v2 | lds v3 | use v2", "lgkmcnt(0)", "lgkmcnt(0)", "dscnt 0x1"),
    ("flat v2 | load v3 | use v2", *["vmcnt(0) lgkmcnt(0)"] * 2, "loadcnt_dscnt 0x100"),
    (f"load v2 | {many('load', 62)} | use v2", "vmcnt(62)", "vmcnt(62)", "loadcnt 0x3e"),
    (f"lds v2 | {many('lds', 14)} | use v2", "lgkmcnt(14)", "lgkmcnt(14)", "dscnt 0xe"),
    ("load v2 | s_cbranch_scc1 a | load v3 | a: | use v2", "vmcnt(0)", "vmcnt(0)", "loadcnt 0x0"),
    ("load v2 | a: | store v2 | s_cbranch_scc1 a", "vmcnt(0)", "vmcnt(0)", "loadcnt 0x0"),
    ("load v2 | v_mov_b32 v2, 0", "vmcnt(0)", "vmcnt(0)", "loadcnt 0x0"),
    ("load v2 | lds v2", "vmcnt(0)", "vmcnt(0)", "loadcnt 0x0"),
    ("lds v2 | load v2", "lgkmcnt(0)", "lgkmcnt(0)", "dscnt 0x0"),
    ("load v2 | flat v2", "vmcnt(0)", "vmcnt(0)", "loadcnt 0x0"),
    ("scalar s4 | scalar s5 | s_mov_b32 s6, s4", "lgkmcnt(0)", "lgkmcnt(0)", "kmcnt 0x0"),
]


@pytest.mark.parametrize("target", [*CDNA, "gfx1100", "gfx1201"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[0][:40])
def test_examples(example, target):
    column = 1 if target in CDNA else 2 if target == "gfx1100" else 3
    assert wait_for(example[0], target) == example[column]


def test_a_full_counter_has_finished_its_oldest():
    assert not faults(spell(f"load v2 | {many('load', 63)} | use v2", "gfx942"), "gfx942")
    lds = f"lds v2 | {many('lds', 19)} | use v2"
    assert not faults(spell(lds, "gfx942"), "gfx942")
    assert wait_for(lds, "gfx1100") == "lgkmcnt(19)"


def test_flat_counts_in_order_on_gfx1100_only():
    code = "flat v2 | load v3 | s_waitcnt vmcnt(1) lgkmcnt(0) | use v2"
    assert not faults(spell(code, "gfx1100"), "gfx1100")
    assert wait_for(code, "gfx942") == "vmcnt(0)"


def test_loads_that_share_a_destination():
    for target in ("gfx942", "gfx1100"):
        assert not faults(spell("load v2 | load v2", target), target)
        after_flat = spell("flat v2 | s_waitcnt lgkmcnt(0) | load v2", target)
        assert not faults(after_flat, target)
        assert kinds(spell("lds v2 | lds v2", target), target) == ["disputed-hazard"]
    assert wait_for("load v2 | load v2", "gfx1201") == "loadcnt 0x0"
    assert not faults("ds_load_u16_d16 v2, v0 | ds_load_u16_d16_hi v2, v1", "gfx1100")


def test_samples_are_a_kind_of_their_own():
    sample = "image_sample v2, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D"
    assert not faults(f"{sample} | {sample}", "gfx1100")
    assert wait_for(f"{sample} | load v2", "gfx1100") == "vmcnt(0)"
    assert wait_for(f"{sample} | load v3 | use v2", "gfx1100") == "vmcnt(1)"
    assert wait_for(f"{sample} | load v3 | use v2", "gfx1201") == "samplecnt 0x0"


def test_a_missing_wait_is_reported_once_with_its_path():
    code = "load v2 | s_cbranch_scc1 a | s_waitcnt vmcnt(0) | a: | use v2 | use v2 | store v2"
    (found,) = faults(spell(code, "gfx942"), "gfx942")
    assert [(place.line, place.role) for place in found.trail] == [
        (1, "issued"),
        (2, "goes to line 5"),
        (5, "too early"),
    ]


def test_a_load_that_ages_around_a_loop():
    code = "a: | s_waitcnt vmcnt({}) | use v2 | load v2 | load v3 | store v4 | s_cbranch_scc1 a"
    assert not faults(spell(code.format(2), "gfx942"), "gfx942:xnack-")
    assert wait_for(code.format(3), "gfx942") == "vmcnt(2)"


def test_a_loop_that_never_waits_may_run_once():
    code = "load v2 | a: | store v3 | s_cbranch_scc1 a | use v2"
    assert wait_for(code, "gfx942") == "vmcnt(1)"


def test_skipped_instructions_do_not_count():
    code = "load v2 | s_setvskip s8, 0 | store v3 | s_setvskip 0, 0 | store v3 | use v2"
    assert wait_for(code, "gfx942") == "vmcnt(1)"


@pytest.mark.parametrize("target", ["gfx1100", "gfx1201"])
def test_an_export_holds_its_sources_and_exec(target):
    export = "exp mrt0 v1, v2, off, off"
    assert not faults(f"{export} | v_mov_b32 v3, v1", target)
    assert wait_for(f"{export} | v_mov_b32 v1, 0", target).startswith("expcnt")
    assert wait_for(f"{export} | s_mov_b32 exec_lo, 1", target).startswith("expcnt")


def test_gds_and_lds_direct():
    assert wait_for("ds_add_u32 v0, v1 gds | v_mov_b32 v1, 0", "gfx1100") == "expcnt(0)"
    mixed = "ds_load_b32 v2, v0 | ds_load_b32 v3, v0 gds | use v2"
    assert wait_for(mixed, "gfx1100") == "lgkmcnt(0)"
    load = "lds_param_load v2, attr0.x | lds_param_load v3, attr0.y"
    assert wait_for(f"{load} | use v2", "gfx1100") == "expcnt(1)"
    assert not faults(f"{load} | v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1", "gfx1100")


def test_gws_is_followed_by_a_wait_and_not_by_the_end():
    gws = "ds_gws_barrier v0 gds"
    wait = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"
    assert mends(f"{gws} | s_nop 0", "gfx90a") == [(2, wait)]
    assert mends(f"{gws} | {wait}", "gfx90a") == [(3, "s_nop 0")]
    assert not faults(f"{gws} | {wait} | s_nop 0", "gfx90a")


def test_results_that_arrive_under_kmcnt():
    assert (
        wait_for("s_barrier_signal_isfirst -1 | s_cselect_b32 s0, 1, 0", "gfx1201") == "kmcnt 0x0"
    )
    assert wait_for("s_memtime s[4:5] | use s4", "gfx942") == "lgkmcnt(0)"
    assert not faults(spell("load v2 | s_wait_idle | use v2", "gfx1201"), "gfx1201")


def test_write_backs():
    flag = spell("store v1", "gfx942")
    assert mends(f"buffer_wbl2 sc1 | {flag}", "gfx942") == [(2, "s_waitcnt vmcnt(0)")]
    assert not faults(f"buffer_wbl2 sc1 | s_waitcnt vmcnt(0) | {flag}", "gfx942")
    store = "s_store_dword s4, s[0:1], 0"
    assert mends(store, "gfx942") == [(2, "s_dcache_wb")]
    assert not faults(f"{store} | s_dcache_wb", "gfx942") + faults(f"{store} glc", "gfx942")


def test_functions_drain_on_entry_and_return():
    drain = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"
    back = "s_setpc_b64 s[30:31]"
    assert wait_for(f"use v0 | {back}", "gfx942") == "vmcnt(0) lgkmcnt(0)"
    assert wait_for(f"{drain} | load v2 | {back}", "gfx942") == "vmcnt(0)"
    assert not faults(spell(f"{drain} | store v2 | {back}", "gfx1100"), "gfx1100")


def test_a_call_waits_only_for_its_own_registers():
    call = "s_swappc_b64 s[30:31], s[4:5]"
    assert not faults(spell(f"load v2 | {call} | use v2", "gfx942"), "gfx942")
    assert wait_for(f"scalar s4 | {call}", "gfx942") == "lgkmcnt(0)"


WRITE = "ds_write_b32 v0, v1"
READ = "ds_read_b32 v2, v0"
TRANSFER = "global_load_lds_dword v0, s[0:1]"


@pytest.mark.parametrize(
    "code, expected",
    [
        (f"{WRITE} | s_barrier | {READ}", ["barrier"]),
        (f"{READ} | s_barrier | {WRITE}", ["barrier"]),
        (f"{TRANSFER} | s_barrier | s_waitcnt vmcnt(0) | {READ}", ["barrier"]),
        (f"{READ} | s_barrier | ds_read_b32 v3, v0", []),
        (f"{WRITE} | s_barrier", []),
        (f"{WRITE} | s_barrier | s_waitcnt lgkmcnt(0) | s_barrier | {READ}", []),
        (f"{TRANSFER} | {READ} | {WRITE}", ["lds-dma"]),
        (f"{TRANSFER} | ds_bpermute_b32 v2, v0, v1", []),
        # A warning may be a false alarm, so it must not hide an error.
        (f"{READ} | s_barrier | {WRITE} | v_mov_b32 v3, v2", ["barrier", "missing-wait"]),
    ],
)
def test_lds_warnings(code, expected):
    assert kinds(code, "gfx942") == expected


def test_a_split_barrier_hands_over_at_its_signal():
    code = "ds_store_b32 v0, v1 | s_barrier_signal -1 | s_barrier_wait -1 | ds_load_b32 v2, v0"
    assert mends(code, "gfx1201") == [(2, "s_wait_dscnt 0x0")]


def test_indexing_may_reach_any_higher_register():
    code = "load v9 | s_set_gpr_idx_on s4, gpr_idx(SRC0) | v_mov_b32 v20, {} | s_set_gpr_idx_off"
    assert kinds(spell(code.format("v4"), "gfx942"), "gfx942") == ["indexed-register"]
    assert not faults(spell(code.format("v10"), "gfx942"), "gfx942")


ZERO = "s_waitcnt vmcnt(0)"
NOTES = [
    (f"load v2 | {ZERO} | use v2", []),
    (f"load v2 | {ZERO} | use v2 | {ZERO}", [(4, "needless-wait")]),
    (f"load v2 | load v3 | {ZERO} | use v2", [(3, "needless-wait", "s_waitcnt vmcnt(1)")]),
    (f"load v2 | {ZERO} lgkmcnt(0) | use v2", [(2, "needless-wait", ZERO)]),
    (f"load v2 | {ZERO} | {ZERO} | use v2", [(2, "needless-wait"), (3, "needless-wait")]),
    (f"store v2 | {ZERO} | store v3", [(2, "memory-order")]),
    (f"load v2 | {ZERO} | buffer_inv sc1", [(2, "memory-order")]),
    (f"{TRANSFER} | {TRANSFER} | s_waitcnt vmcnt(1) | s_barrier", [(3, "memory-order")]),
    (f"a: | {ZERO} | use v2 | load v2 | s_cbranch_scc1 a", []),
    # Without the first wait, the second would be out of order.
    ("scalar s4 | s_waitcnt lgkmcnt(0) | lds v2 | lds v3 | s_waitcnt lgkmcnt(1) | use v2", []),
    (f"v_rcp_f32 v1, v0 | {ZERO} | use v1", [(2, "needless-wait", "s_nop 0")]),
]


@pytest.mark.parametrize("code, expected", NOTES)
def test_notes(code, expected):
    assert notes(spell(code, "gfx942"), "gfx942") == expected


def test_a_macro_line_has_a_note_only_if_it_holds_for_every_use():
    macro = f".macro W | {ZERO} | .endm | W | load v2 | {{}} W | use v2"
    assert notes(spell(macro.format(""), "gfx942"), "gfx942") == []
    looser = [(2, "needless-wait", "s_waitcnt vmcnt(1)")]
    assert notes(spell(macro.format("load v3 |"), "gfx942"), "gfx942") == looser
