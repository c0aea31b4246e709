"""The allocation checker passes right allocations, and catches each way of breaking them."""

import random

import pytest

import wavesmith
from tests.checker.allocations import Allocation
from tests.support.random_kernels import FEATURES, generate, make_case
from wavesmith.errors import InternalError
from wavesmith.ir import generic as g
from wavesmith.ir.core import Loop
from wavesmith.ir.operands import Use
from wavesmith.pipeline.passes import PASSES

WRONG = "does not hold what it read"

COPIES = """
    ds_read_b64 v[0:1], v100 ; a+b = _
    v_swap_b32 v0, v1
    v_accvgpr_write_b32 a0, v1
    scratch_store_dword off, v0, off offset:8
    ds_read_b64 v[0:1], v100 ; c+d = _
    v_accvgpr_read_b32 v2, a0
    scratch_load_dword v3, off, off offset:8
    ds_write_b64 v0, v[2:3] ; = c a+b
"""
WIDE_SLOTS = """
    ds_read_b128 v[0:3], v100 ; a+b+c+d = _
    s_mov_b32 s0, 32
    scratch_store_dwordx4 off, v[0:3], s0
    scratch_load_dwordx2 v[4:5], off, off offset:40
    ds_write_b64 v100, v[4:5] ; = _ c+d
"""
LANES = """
    s_memtime s[0:1] ; a+b =
    v_writelane_b32 v7, s0, 0
    v_writelane_b32 v7, s1, 1
    ds_read_b32 v6, v6 ; = _
    s_memtime s[0:1] ; c+d =
    v_readlane_b32 s2, v7, 1
    s_cmp_eq_u32 s2, s0 ; = b c
"""
SPECIAL = """
    s_memtime s[0:1] ; a+b =
    s_xor_b32 s0, s0, s1
    s_xor_b32 s1, s0, s1
    s_xor_b32 s0, s0, s1
    s_cmp_eq_u32 s1, s0 ; = a b
    s_mov_b32 m0, s0 ; = b
    s_mov_b32 s5, s1
    s_cselect_b32 s2, s5, s0 ; c = a b
    s_movrels_b32 s3, s2 ; d = c
"""
RECOMPUTED = """
    ds_read_b32 v0, v100 ; a = _
    - v_mov_b32 v1, 100 ; k =
    - v_lshlrev_b32 v2, 2, v0 ; b = a
    - v_sub_u32 v2, v2, v1 ; c = b k
    v_mov_b32 v5, v0
    v_lshlrev_b32 v3, 2, v5
    v_mov_b32 v4, 100
    v_sub_u32 v3, v3, v4
    ds_write_b32 v100, v3 ; = _ c
"""
LOADED_AGAIN = """
    s_memtime s[0:1] ; a+b =
    - s_load_dwordx4 s[4:7], s[0:1], 16 ; c+d+e+f = a+b
    s_load_dword s2, s[0:1], 24
    v_mov_b32 v0, s2 ; = e
"""
LOOP = """
    ds_read_b64 v[0:1], v100 ; a+b = _
    v_mov_b32 v2, v0
  b1 from b0 b2:
    phi x = a y
    phi y = b x
    phi z = undef w
    ds_write_b32 v0, v1 ; = x y
    ds_write_b32 v2, v4 ; = a z
    ds_read_b32 v3, v0 ; w = x
  b2 from b1:
    v_swap_b32 v0, v1
    v_mov_b32 v4, v3
  b3 from b1:
    ds_write_b32 v3, v0 ; = w x
"""
DIAMOND = """
    ds_read_b32 v0, v100 ; a = _
  b1 from b0:
    v_mov_b32 v1, v0
    ds_read_b32 v2, v0 ; b = a
  b2 from b0:
    v_mov_b32_e64 v1, v0
    v_mov_b32 v2, 7
    - v_mov_b32 v9, 7 ; k =
  b3 from b1 b2:
    phi c = b k
    ds_write_b32 v1, v2 ; = a c
"""
OPERANDS = """
    ds_read_b128 v[0:3], v100 ; a+b+c+d = _
    v_mov_b32 v4, v0
    v_fmac_f32 v0, v1, v2 ; e = b c a
    v_cmp_eq_u32_e32 vcc, v0, v1 ; m+n = e b
    v_cndmask_b32_e32 v5, v1, v2, vcc ; f = b c m+n
"""


@pytest.mark.parametrize(
    "text, old, new, fault",
    [
        (COPIES, "v_swap_b32 v0, v1", "v_mov_b32 v0, v1", WRONG),
        (COPIES, "v_accvgpr_read_b32 v2, a0", "v_accvgpr_read_b32 v2, a1", WRONG),
        (COPIES, "v3, off, off offset:8", "v3, off, off offset:12", WRONG),
        (COPIES, "offset:8", "offset:64", "are not slots for spills"),
        (COPIES, "ds_read_b64 v[0:1], v100 ; c", "- ds_read_b64 v[0:1], v100 ; c", "dropped"),
        (COPIES, "v_swap_b32 v0, v1", "ds_write_b32 v0, v1", "may not add"),
        (COPIES, "v_swap_b32 v0, v1", "v_swap_b32 v0, v1\nv_mov_b32 v100, v0", "had named"),
        (COPIES, "v_swap_b32 v0, v1", "v_swap_b32 v0, v1\ns_mov_b64 exec, -1", "limit"),
        (COPIES, "a0", "a31", "may have 128"),
        (WIDE_SLOTS, "offset:40", "offset:36", WRONG),
        (WIDE_SLOTS, "s_mov_b32 s0, 32", "s_mov_b32 s1, 32", "address is not known"),
        (LANES, "s2, v7, 1", "s2, v7, 0", WRONG),
        (LANES, "s1, 1", "s1, 64", "no such lane"),
        (LANES, "v7", "v6", "both scalars and a vector"),
        (LANES, "v7", "v128", "limit"),
        (SPECIAL, "s_xor_b32 s1, s0, s1", "s_xor_b32 s1, s0, s0", WRONG),
        (SPECIAL, "s_mov_b32 s5, s1", "s_mov_b32 m0, s1\ns_mov_b32 s5, m0", "overwritten"),
        (SPECIAL, "s_mov_b32 s5, s1", "s_mov_b32 s5, s1\ns_not_b32 s6, s1", "overwritten"),
        (RECOMPUTED, "v_mov_b32 v4, 100", "v_mov_b32 v4, 101", WRONG),
        (RECOMPUTED, "v3, v3, v4", "v3, v4, v3", WRONG),
        (RECOMPUTED, "v_lshlrev_b32 v3", "v_lshrrev_b32 v3", WRONG),
        (RECOMPUTED, "v_mov_b32 v5, v0", "ds_read_b32 v5, v100", WRONG),
        (LOADED_AGAIN, "s[0:1], 24", "s[0:1], 20", WRONG),
        (LOADED_AGAIN, "16 ;", "16 glc ;", "dropped"),
        (LOOP, "v_swap_b32 v0, v1", "v_mov_b32 v0, v1\nv_mov_b32 v1, v0", WRONG),
        (LOOP, "v_mov_b32 v4, v3", "v_mov_b32 v5, v3", WRONG),
        (LOOP, "ds_write_b32 v0, v1", "ds_write_b32 v2, v1", WRONG),  # right on the first trip
        (LOOP, "ds_write_b32 v3, v0", "ds_write_b32 v4, v0", WRONG),  # the trip before's
        (DIAMOND, "v_mov_b32_e64 v1, v0", "v_mov_b32_e64 v3, v0", WRONG),
        (DIAMOND, "v_mov_b32 v2, 7", "v_mov_b32 v2, 8", WRONG),
    ],
)
def test_a_right_allocation_passes_and_a_broken_one_does_not(text, old, new, fault):
    assert Allocation(text).faults() == []
    assert old in text
    assert any(fault in found for found in Allocation(text.replace(old, new)).faults())


def faults_after_moving(text, line, source=None, result=None, target="gfx942", flags=0):
    """With one operand in a register that the assembler would refuse."""
    allocation = Allocation(text, target)
    inst, physical = allocation.after[allocation.block][line]
    inst.flags = flags
    if source is not None:
        physical.srcs[source[0]] = Use(source[1], physical.srcs[source[0]].size)
    if result is not None:
        physical.defs[0] = type(physical.defs[0])(result, physical.defs[0].size)
    return " ".join(allocation.faults())


def test_the_rules_of_operands_are_checked():
    assert Allocation(OPERANDS).faults() == []
    assert "not aligned" in faults_after_moving(OPERANDS, 0, result=256 + 1)
    assert "tied" in faults_after_moving(OPERANDS, 2, source=(2, 256 + 4))
    assert "pinned" in faults_after_moving(OPERANDS, 3, result=0)
    assert "file" in faults_after_moving(OPERANDS, 4, result=512)


@pytest.mark.parametrize(
    "target, text, result, flags, fault",
    [
        ("gfx1100", "v_mad_u64_u32 v[8:9], null, v0, v1, 0 ; e+f = a b", 1, 0, "written early"),
        ("gfx942", "global_load_dword v8, v[0:1], off ; e = a+b", 1, g.REPLAYED, "written early"),
        (
            "gfx942",
            "v_mfma_f32_16x16x4_f32 v[8:11], v0, v1, v[0:3] ; e+f+g+h = a b a+b+c+d",
            2,
            0,
            "part of the accumulator",
        ),
    ],
)
def test_a_result_must_keep_off_some_sources(target, text, result, flags, fault):
    text = "ds_read_b128 v[0:3], v100 ; a+b+c+d = _\n" + text
    assert faults_after_moving(text, 1, target=target, flags=flags) == ""
    assert fault in faults_after_moving(text, 1, None, 256 + result, target, flags)


@pytest.mark.parametrize("divergent", [False, True])
def test_a_scalar_from_a_loop_that_lanes_leave_apart_is_of_no_use_after_it(divergent):
    text = """
        s_nop 0 ; =
      b1 from b0 b1:
        s_getreg_b32 s0, hwreg(1) ; s =
        v_mov_b32 v0, s0 ; v = s
      b2 from b1:
        v_mov_b32 v1, s0
        ds_write_b32 v100, v1 ; = _ v
    """
    allocation = Allocation(text, virtual="s")
    body, after = allocation.blocks["b1"], allocation.blocks["b2"]
    allocation.after[after][0][1].srcs = [allocation.values["s"]]
    body.loop = Loop(body, body)
    body.loop.divergent = divergent
    assert bool(allocation.faults()) == divergent


@pytest.mark.parametrize("name", ["vector-registers", "scalar-registers"])
@pytest.mark.parametrize("seed", range(3))
def test_validation_catches_a_real_allocation_with_one_source_changed(monkeypatch, name, seed):
    step = next(step for step in PASSES if step.name == name)
    allocate = step.run

    def allocate_badly(kernel, target):
        insts = [inst for block in kernel.blocks for inst in block.insts]
        before = [list(inst.srcs) for inst in insts]
        allocate(kernel, target)
        kept = {inst for block in kernel.blocks for inst in block.insts}
        assigned = [
            (inst, index)
            for inst, srcs in zip(insts, before, strict=True)
            for index, src in enumerate(inst.srcs)
            if inst in kept and src is not srcs[index] and isinstance(src, Use) and src.size == 1
        ]
        inst, index = random.Random(seed).choice(assigned)
        inst.srcs[index] = Use(inst.srcs[index].reg // 256 * 256 + 90)

    text = make_case(generate(seed, 64, FEATURES, 8)).text
    wavesmith.compile(text, "gfx942", validate=True)
    monkeypatch.setattr(step, "run", allocate_badly)
    with pytest.raises(InternalError, match=f"after {name}.*: source "):
        wavesmith.compile(text, "gfx942", validate=True)
