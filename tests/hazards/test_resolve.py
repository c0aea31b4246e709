"""Each rule on a short example. Keys of the expected results number the statements from 1."""

from functools import partial

import pytest
from waits.snippets import CDNA, RDNA, TARGETS, additions, listing, parse

from bench.mir_referee import referee
from wavesmith.hazards import rules
from wavesmith.hazards.delay import insert_delays
from wavesmith.hazards.resolve import resolve_hazards
from wavesmith.ir.generic import AUTHORED
from wavesmith.ir.operands import Symbol
from wavesmith.isa.target import find_target

in_place = partial(resolve_hazards, reorder=False)

CMP = "v_cmp_eq_u32 s[4:5], v0, v1"
CMP_VCC = "v_cmp_eq_u32 vcc, v0, v1"
CMPX = "v_cmpx_eq_u32 vcc, v0, v1"
MOV = "v_mov_b32 v1, 0"
DPP = "v_mov_b32_dpp v2, v1 row_shr:1"
DOT = "v_dot2_f32_f16 v1, v2, v3, v4"
RCP = "v_rcp_f32 v1, v0"
USE = "v_add_f32 v2, v1, v1"
WIDE = "buffer_store_dwordx4 v[0:3], off, s[0:3], 0"
WIDE_SOFFSET = "buffer_store_dwordx4 v[0:3], off, s[0:3], s4"
SETREG = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0"
F64_SMALL = "v_mfma_f64_4x4x4f64 v[8:9], v[0:1], v[2:3], v[8:9]"
F64_LARGE = "v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], v[8:15]"


def states(text, target):
    """The wait states added before the last statement, which are the only ones."""
    added = additions(in_place, text, target)
    assert set(added) <= {text.count(";") + 1}
    return sum(int(nop.split()[1]) + 1 for nops in added.values() for nop in nops.split("; "))


# The rule, the code, its wait states on gfx90a, gfx942 and gfx950, and whether llc knows of them.
PAIRS = [
    ("valu-sgpr-vmem", f"{CMP}; global_load_dword v0, v1, s[4:5]", (5, 5, 5), True),
    ("valu-sgpr-vmem", f"{CMPX}; global_load_dword v0, v[2:3], off", (5, 5, 5), True),
    ("valu-sgpr-vmem", f"{CMP}; s_load_dword s0, s[4:5], 0", (0, 0, 0), True),
    ("valu-sgpr-lane-select", f"{CMP}; v_readlane_b32 s0, v3, s4", (4, 4, 4), True),
    ("valu-vcc-div-fmas", f"{CMP_VCC}; v_div_fmas_f32 v0, v1, v2, v3", (4, 4, 4), True),
    ("valu-vcc-div-fmas", f"{CMP}; v_div_fmas_f32 v0, v1, v2, v3", (0, 0, 0), True),
    ("valu-vcc-zero-flag", f"{CMP_VCC}; v_mov_b32 v0, src_vccz", (5, 5, 5), False),
    ("valu-exec-zero-flag", "v_cmpx_eq_u32 s[4:5], 0, v1; v_mov_b32 v0, execz", (5, 5, 5), False),
    ("vgpr-dpp", f"{MOV}; {DPP}", (2, 2, 2), True),
    ("vgpr-dpp", f"v_mov_b32 v2, 0; {DPP}", (2, 2, 2), True),
    ("valu-exec-dpp", f"{CMPX}; {DPP}", (5, 5, 5), True),
    ("valu-exec-mfma", f"{CMPX}; {F64_SMALL}", (4, 4, 4), True),
    ("valu-mfma", f"{MOV}; {F64_SMALL}", (2, 2, 2), True),
    ("setreg", f"{SETREG}; s_getreg_b32 s1, hwreg(HW_REG_MODE)", (2, 2, 2), True),
    ("setreg", f"{SETREG}; s_getreg_b32 s1, hwreg(HW_REG_STATUS)", (0, 0, 0), True),
    ("vskip-vector", f"s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0; {MOV}", (2, 2, 2), False),
    ("vskip-vector", f"{SETREG}; {MOV}", (0, 0, 0), True),
    ("vskip-getreg", "s_setvskip s0, 0; s_getreg_b32 s1, hwreg(HW_REG_MODE)", (2, 2, 2), False),
    ("trapsts-rfe", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0; s_rfe_b64 s[2:3]", (1, 1, 1), True),
    ("salu-m0", "s_mov_b32 m0, 0; buffer_load_dword off, s[0:3], 0 lds", (1, 1, 1), True),
    ("salu-m0", "s_mov_b32 m0, 0; s_movrels_b32 s0, s1", (1, 1, 1), True),
    ("salu-m0", "s_mov_b32 m0, 0; global_load_lds_dword v[0:1], off", (None, 1, 1), True),
    ("salu-m0", "s_mov_b32 m0, 0; ds_bpermute_b32 v0, v1, v2", (0, 0, 0), True),
    ("salu-m0", "s_mov_b32 m0, 0; ds_read_b32 v0, v1", (0, 0, 0), True),
    ("store-data", f"{WIDE}; {MOV}", (1, 2, 2), True),
    ("store-data", f"buffer_store_dwordx2 v[0:1], off, s[0:3], 0; {MOV}", (0, 0, 0), True),
    ("store-data-load", f"{WIDE}; ds_read_b32 v1, v9", (1, 1, 1), False),
    ("store-data-soffset", f"{WIDE_SOFFSET}; {MOV}", (0, 1, 1), False),
    ("store-data-soffset-load", f"{WIDE_SOFFSET}; ds_read_b32 v1, v9", (0, 1, 1), False),
    ("dot-read", f"{DOT}; {USE}", (3, 3, 3), True),
    ("dot-read", f"{DOT}; v_dot2_f32_f16 v1, v2, v3, v1", (0, 0, 0), False),
    ("dot-read", f"{DOT}; v_dot2_f32_f16 v5, v1, v3, v4", (3, 3, 3), True),
    ("dot-read", f"{DOT}; {F64_SMALL}", (3, 3, 3), False),
    ("dot-overwrite", f"{DOT}; {MOV}", (3, 3, 3), True),
    ("mfma-fma-f64", f"{F64_SMALL}; v_fma_f64 v[4:5], v[4:5], v[4:5], 0", (2, 2, 2), True),
    (
        "valu-memory-across-mfma",
        f"v_mov_b32 v5, 0; {F64_SMALL}; ds_write_b32 v5, v5",
        (1, 0, 0),
        True,
    ),
    ("trans-use", f"{RCP}; {USE}", (0, 1, 1), True),
    ("trans-use", f"{RCP}; v_rcp_f32 v2, v1", (0, 0, 0), True),
    ("partial-result", f"v_mov_b32_sdwa v1, v0 dst_sel:WORD_1; {MOV}", (0, 1, 1), True),
    ("partial-result", f"v_mov_b32_sdwa v1, v0 src0_sel:WORD_1; {USE}", (0, 0, 0), True),
    ("partial-result", f"v_fma_f16 v1, v0, v0, v0 op_sel:[0,0,0,1]; {USE}", (0, 1, 1), True),
    ("valu-sgpr-valu", f"{CMP}; v_cndmask_b32 v0, v1, v2, s[4:5]", (0, 2, 2), True),
    ("valu-sgpr-carry", f"{CMP_VCC}; v_addc_co_u32 v0, vcc, v1, v2, vcc", (0, 2, 2), True),
    ("valu-read-lane", f"{MOV}; v_readfirstlane_b32 s0, v1", (0, 1, 1), True),
    ("valu-exec-lane", f"{CMPX}; v_writelane_b32 v3, s0, 1", (0, 4, 4), True),
    ("valu-permlane", f"{MOV}; v_permlane32_swap_b32 v1, v2", (None, None, 2), True),
    ("cmpx-permlane", f"{CMPX}; v_permlane32_swap_b32 v3, v4", (None, None, 4), True),
]


def matrix_pairs():
    """The manuals' tables, as formulas in the number of passes."""
    sixteen, eight = "v_mfma_f32_32x32x4f16 a[0:31]", "v_mfma_f32_16x16x4f16 a[0:15]"
    for first, n, size in [("v_mfma_f32_4x4x4f16 a[0:3]", 2, 4), (eight, 8, 16), (sixteen, 16, 32)]:
        start = f"{first}, v[0:1], v[2:3], a[32:{31 + size}]"
        read = (n + 3, n + 3, 5 if n == 2 else n + 4)
        llc_sees = n < 16  # it looks back only 19 states
        yield f"{start}; v_accvgpr_read_b32 v9, a1", read, llc_sees
        yield f"{start}; ds_write_b32 v9, a1", read, llc_sees
        yield f"{start}; v_accvgpr_write_b32 a1, 0", read, llc_sees
        yield f"{start}; v_mfma_f32_4x4x4f16 v[8:11], a[0:1], v[2:3], 0", read, llc_sees
        yield f"{start}; v_accvgpr_write_b32 a33, 0", (n - 1,) * 3, True
        yield (
            f"{start}; v_mfma_f32_4x4x4f16 a[64:67], v[0:1], v[2:3], a[2:5]",
            (n, n + 1, n + 2),
            True,
        )
        same = 2 if n == 2 else 0
        yield f"{start}; {first}, v[0:1], v[2:3], a[0:{size - 1}]", (0, same, same), True
    f32 = "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]"
    yield f"{f32}; v_accvgpr_read_b32 v9, a1", (11, 10, 10), True
    yield f"{f32}; v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]", (0, 8, 0), False
    short = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"
    yield f"{short}; v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]", (2, 2, 2), False
    for first, read, memory, same in [
        (F64_SMALL, (6, 6, 6), 9, 4),
        (F64_LARGE, (11, 11, 19), 18, 0),
    ]:
        yield f"{first}; v_mov_b32 v4, v8", read, True
        yield f"{first}; v_mov_b32 v8, 0", read, False
        yield f"{first}; ds_write_b32 v4, v8", (memory,) * 3, True
        yield f"{first}; {first}", (same,) * 3, True
    yield f"{F64_LARGE}; {F64_SMALL}", (9, 9, 17), True
    scaled = (
        "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:{}], v[8:{}], 0 {}; v_accvgpr_read_b32 v20, a0"
    )
    yield scaled.format(7, 15, ""), (None, None, 12), True
    yield scaled.format(3, 11, "cbsz:4 blgp:4"), (None, None, 8), True


ALL_PAIRS = [row[1:] for row in PAIRS] + list(matrix_pairs())


@pytest.mark.parametrize("text, expected, _", ALL_PAIRS, ids=range(len(ALL_PAIRS)))
def test_wait_states(text, expected, _):
    for target, count in zip(CDNA, expected, strict=True):
        assert count is None or states(text, target) == count, target


def test_every_row_has_an_example_and_a_source():
    names = {row.name for row in rules.WAIT_STATES if set(row.targets) & set(CDNA)}
    assert names == {name for name, _, counts, _ in PAIRS if any(counts)}
    assert all(row.source for row in [*rules.WAIT_STATES, *rules.INTERLOCKS])


@pytest.mark.needs("llc-22", "llvm-mc-22")
@pytest.mark.parametrize("column, name", list(enumerate(CDNA)))
def test_llc_has_the_same_figures(column, name):
    target = find_target(name)
    rows = [(text, counts[column]) for text, counts, known in ALL_PAIRS if known]
    rows = [(text, count) for text, count in rows if count is not None]
    functions = [parse(text, target) for text, _ in rows]
    nops = {
        addition.following: sum(int(text.split()[1]) + 1 for text in addition.texts)
        for addition in referee(functions, target)
    }
    theirs = [nops.get(function.blocks[-1].insts[-1], 0) for function in functions]
    assert list(zip([text for text, _ in rows], theirs, strict=True)) == rows


def test_other_instructions_and_nops_count():
    load = "global_load_dword v0, v1, s[4:5]"
    assert states(f"{CMP}; s_mov_b32 s9, 0; {load}", "gfx942") == 4
    assert states(f"{CMP}; s_nop 2; s_mov_b32 s9, 0; {load}", "gfx942") == 1
    assert additions(in_place, f"{CMP}; s_nop 1; {load}", "gfx942") == {3: "s_nop 4"}


def test_the_shorter_path_decides():
    text = f"{F64_SMALL}; s_cbranch_scc1 join; s_nop 7; join:; v_mov_b32 v4, v8"
    assert additions(in_place, text, "gfx942") == {5: "s_nop 4"}


def test_a_branch_that_is_not_reached_does_not_count():
    text = f"{MOV}; s_cbranch_scc1 near; s_branch far; near:; {DPP}; s_endpgm; far:; {DPP}"
    assert additions(in_place, text, "gfx942") == {5: "s_nop 0"}


def test_nops_for_the_way_into_a_loop_stay_outside_it():
    text = f"{MOV}; loop:; {F64_LARGE}; s_cbranch_scc1 loop; s_endpgm"
    assert additions(in_place, text, "gfx942") == {1.5: "s_nop 1"}


def test_hazards_cross_back_edges():
    text = f"loop:; {DPP}; s_nop 3; {MOV}; s_cbranch_scc1 loop; s_endpgm"
    assert additions(in_place, text, "gfx942") == {5: "s_nop 0"}


def test_everything_ends_before_a_return():
    assert states(f"{F64_SMALL}; s_setpc_b64 s[30:31]", "gfx942") == 9


def resolved(text, target="gfx942", prepare=None):
    """The numbers of the statements in their new order, and "nop" for each s_nop."""
    target = find_target(target)
    function = parse(text, target)
    if prepare:
        prepare(function.blocks[0].insts)
    resolve_hazards(function, target)
    return ["nop" if inst.op.name == "s_nop" else inst.line for inst in function.blocks[0].insts]


def test_independent_instructions_fill_the_gap():
    select = "v_cndmask_b32 v0, v1, v2, s[4:5]"
    text = f"{CMP}; {select}; v_mov_b32 v6, v0; v_mov_b32 v7, 0; {MOV}; s_mov_b32 s9, 0"
    assert resolved(text) == [1, 4, 6, 2, 3, 5]
    assert resolved(f"{CMP}; {select}; v_mov_b32 v7, 0") == [1, 3, "nop", 2]


def test_what_a_filler_may_not_pass():
    assert resolved(f"{RCP}; {USE}; s_waitcnt vmcnt(0); v_mov_b32 v7, v8") == [1, "nop", 2, 3, 4]
    assert resolved(f"{RCP}; {USE}; s_mov_b64 exec, 1; v_mov_b32 v7, 0") == [1, "nop", 2, 3, 4]
    assert resolved(f"{RCP}; {USE}; ds_write_b32 v7, v7; v_mov_b32 v7, 0") == [1, "nop", 2, 3, 4]

    def authored(insts):
        insts[2].flags = AUTHORED

    assert resolved(f"{RCP}; {USE}; v_mov_b32 v7, 0", prepare=authored) == [1, "nop", 2, 3]


@pytest.mark.parametrize(
    "text, breaks",
    [
        ("s_load_dword s4, s[0:1], 0; s_load_dword s5, s[0:1], 4", []),
        ("s_load_dword s4, s[0:1], 0; s_load_dword s0, s[2:3], 4", [2]),
        ("s_load_dword s0, s[0:1], 0; s_load_dword s5, s[2:3], 4", [2]),
        ("global_load_dword v4, v[0:1], off; global_load_dword v2, v[2:3], off", [2]),
        ("global_load_dword v4, v[0:1], off; global_store_dword v[2:3], v5, off", [2]),
        ("global_store_dword v[2:3], v5, off; global_load_dword v4, v[0:1], off", []),
        ("global_load_dword v0, v[0:1], off; s_load_dword s0, s[0:1], 0", []),
        ("global_load_dword v4, v[0:1], off; next:; global_load_dword v0, v[2:3], off", [3]),
    ],
)
def test_xnack_clauses(text, breaks):
    assert additions(in_place, text, "gfx942") == dict.fromkeys(breaks, "s_nop 0")
    assert additions(in_place, text, "gfx942:xnack-") == {}


def test_vccz_after_a_write_to_half_of_vcc():
    text = "s_mov_b32 vcc_lo, 0; next:; {}; s_cbranch_vccz end; end:; s_endpgm"
    assert additions(in_place, text.format(MOV), "gfx942") == {4: "s_mov_b64 vcc, vcc"}
    assert additions(in_place, text.format(CMP_VCC), "gfx942") == {}


def test_shift_amount_at_the_end_of_a_granule():
    target = find_target("gfx90a")

    def result(text):
        function = parse(text, target)
        resolve_hazards(function, target)
        return [line for line in listing(function, target) if not line.startswith("s_waitcnt")]

    assert result("v_lshlrev_b64 v[0:1], v7, v[2:3]") == [
        "v_mov_b32_e32 v0, v7",
        "v_lshlrev_b64 v[0:1], v0, v[2:3]",
    ]
    swap = ["v_swap_b32 v2, v7"]
    in_place_shift = result("v_lshlrev_b64 v[0:1], v7, v[0:1]")
    assert in_place_shift == [*swap, "v_lshlrev_b64 v[0:1], v2, v[0:1]", *swap]
    swaps = ["v_swap_b32 v0, v6", "v_swap_b32 v1, v7"]
    by_own_half = result("v_lshlrev_b64 v[6:7], v7, v[6:7]")
    assert by_own_half == [*swaps, "v_lshlrev_b64 v[0:1], v1, v[0:1]", *swaps]
    assert len(result("v_lshlrev_b64 v[0:1], v7, v[8:9]")) == 1


VA_VDST = "s_waitcnt_depctr depctr_va_vdst(0)"
OTHER = "v_mov_b32 v9, 0"


@pytest.mark.parametrize("target", TARGETS)
def test_the_use_of_a_reciprocal(target):
    expected = {"gfx942": {2: "s_nop 0"}, "gfx950": {2: "s_nop 0"}, "gfx1100": {2: VA_VDST}}
    assert additions(in_place, f"{RCP}; {USE}", target) == expected.get(target, {})


@pytest.mark.parametrize(
    "between, waits",
    [
        ([OTHER] * 5, True),
        ([OTHER] * 6, False),
        (["s_nop 15"] * 6, True),
        (["v_exp_f32 v9, v0"], True),
        (["v_exp_f32 v9, v0"] * 2, False),
        (["ds_write_b32 v0, v0"], False),
        ([VA_VDST], False),
        (["s_waitcnt_depctr depctr_va_vdst(1)", OTHER], True),
        (["s_cbranch_scc1 join", *[OTHER] * 6, "join:"], True),
    ],
)
def test_what_ends_rdna3s_transcendental_hazard(between, waits):
    added = additions(in_place, "; ".join([RCP, *between, USE]), "gfx1100")
    assert added == ({len(between) + 2: VA_VDST} if waits else {})


@pytest.mark.parametrize("target", RDNA)
def test_interlocks(target):
    permlane = "v_cmpx_eq_u32 0, v0; {}; v_permlane16_b32 v1, v2, s0, s1"
    assert additions(in_place, permlane.format("v_nop"), target) == {3: "v_mov_b32_e32 v2, v2"}
    assert additions(in_place, permlane.format(OTHER), target) == {}

    last = 7 if target == "gfx1100" else 3
    first = f"v_wmma_f32_16x16x16_f16 v[8:15], v[0:{last}], v[0:{last}], v[8:15]"
    second = f"v_wmma_f32_16x16x16_f16 v[16:23], v[8:{8 + last}], v[0:{last}], v[16:23]"
    assert additions(in_place, f"{first}; s_nop 0; {second}", target) == {3: "v_nop"}
    assert additions(in_place, f"{first}; {first}", target) == {}

    direct = "lds_direct_load v1" if target == "gfx1100" else "ds_direct_load v1"
    assert "va_vdst(0)" in additions(in_place, f"{USE}; {OTHER}; {direct}", target)[3]
    assert "vm_vsrc(0)" in additions(in_place, f"ds_write_b32 v1, v0; {direct}", target)[2]
    assert additions(in_place, f"{OTHER}; {direct}", target) == {}


def alu_wait(counter):
    return f"s_wait_alu depctr_{counter}(0)"


def test_rdna4_rewritten_sgprs():
    def added(text, **options):
        return additions(in_place, text, "gfx1201", **options)

    rewrite = "s_mov_b32 s0, 0x42; s_mov_b32 s2, s0"
    assert added(f"v_mov_b32 v0, s1; {rewrite}") == {3: alu_wait("sa_sdst")}
    assert added(f"v_mov_b32 v0, s2; {rewrite}") == {}
    assert added(f"loop:; {rewrite}; v_mov_b32 v0, s1; s_cbranch_scc1 loop") == {
        3: alu_wait("sa_sdst")
    }
    assert added(rewrite, is_kernel=False) == {2: alu_wait("sa_sdst")}
    assert added("s_mov_b32 s0, 1; s_setpc_b64 s[30:31]", is_kernel=False) == {
        2: alu_wait("sa_sdst")
    }
    for mask, counter in [("s4", "va_sdst"), ("vcc_lo", "va_vcc")]:
        select = f"v_cndmask_b32 v0, v1, v2, {mask}"
        compare = f"{select}; v_cmp_eq_u32 {mask}, v0, v1"
        assert added(f"{compare}; {select}") == {3: alu_wait(counter)}
        assert added(f"{compare}; s_mov_b32 s8, {mask}") == {}
    assert added("s_setprio 1; s_getreg_b32 s0, hwreg(HW_REG_WAVE_STATUS)") == {2: "s_nop 0"}


def test_a_wait_inside_an_address_calculation_moves_its_addends():
    target = find_target("gfx1201")
    text = "v_mov_b32 v0, s0; s_getpc_b64 s[0:1]; s_add_u32 s0, s0, 0; s_addc_u32 s1, s1, 0"
    function = parse(text, target)
    for inst, addend in zip(function.blocks[0].insts[2:], (4, 12), strict=True):
        inst.srcs = [inst.srcs[0], Symbol("table", "rel32@lo", addend)]
    resolve_hazards(function, target)
    _, _, wait, low, high = function.blocks[0].insts
    assert (wait.op.name, low.srcs[1].addend, high.srcs[1].addend) == ("s_waitcnt_depctr", 8, 16)


def test_rdna3_in_wave64():
    wide = find_target("gfx1100", 64)
    halves = "v_mov_b32 v0, 0; s_mov_b64 exec, -1; v_mov_b32 v1, 0; {}v_add_f32 v2, v0, v1"
    assert additions(in_place, halves.format(f"{OTHER}; " * 4), wide) == {8: VA_VDST}
    assert additions(in_place, halves.format(f"{OTHER}; " * 5), wide) == {}
    assert additions(in_place, halves.format(""), "gfx1100") == {}
    masks = f"v_cndmask_b32 v0, v1, v2, s[4:5]; s_mov_b32 s5, 0; {OTHER}"
    assert additions(in_place, masks, wide) == {3: "s_waitcnt_depctr depctr_sa_sdst(0)"}


def test_delays():
    chain = f"{MOV}; {USE}; v_add_f32 v3, v2, v2; {OTHER}; v_add_f32 v4, v3, v3"
    assert additions(insert_delays, chain, "gfx1100") == {
        2: "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)",
        5: "s_delay_alu instid0(VALU_DEP_2)",
    }
    assert additions(partial(insert_delays, least_saving=5), f"{MOV}; {USE}", "gfx1100") == {}
    assert additions(insert_delays, f"{MOV}; {USE}", "gfx1100") == {
        2: "s_delay_alu instid0(VALU_DEP_1)"
    }
    assert additions(insert_delays, f"{RCP}; {OTHER}; {USE}", "gfx1201") == {
        3: "s_delay_alu instid0(TRANS32_DEP_1)"
    }
    assert additions(insert_delays, f"{RCP}; s_barrier; {USE}", "gfx1100") == {}
    assert additions(insert_delays, chain, "gfx942") == {}
