"""Arguments, the grid, and what a wave finds at its start."""

import tracemalloc

import numpy as np
import pytest
from emulator.kernels import TARGETS, kernel

from wavesmith.emulator.launch import Local, run
from wavesmith.errors import InputError

HIDDEN = ("block_count_x", "group_size_y", "remainder_x", "global_offset_y", "dynamic_lds_size")


def argument(offset, size, kind, more=""):
    return f"{{.offset: {offset}, .size: {size}, .value_kind: {kind}{more}}}"


def copy_kernarg(target, dwords, args, **directives):
    """Stores the first dwords of its arguments in its second buffer."""
    body = f"v_cmpx_gt_u32 {'vcc,' * (target == 'gfx942')} {dwords}, v0\ns_nop 4\n"
    body += (
        "global_load_dword v2, v1, s[0:1]\ns_waitcnt vmcnt(0)\nglobal_store_dword v1, v2, s[6:7]"
    )
    return kernel(target, body, args=args, **directives)


@pytest.fixture(scope="module")
def typed():
    args = [
        argument(16, 4, "by_value", ", .name: scale, .type_name: float"),
        argument(20, 4, "dynamic_shared_pointer", ", .pointee_align: 64"),
        argument(24, 8, "global_buffer", ", .type_name: 'int4*'"),
        *(argument(32 + 4 * at, 4, f"hidden_{name}") for at, name in enumerate(HIDDEN)),
    ]
    return copy_kernarg("gfx942", 13, args, group_segment_fixed_size=10)


def good_arguments():
    return [None, np.zeros(13, np.uint32), np.float32(1), Local(100), np.zeros(4, np.int32)]


def test_argument_segment(typed):
    args = good_arguments()
    result = run(typed, "k", (150, 2), (64, 2), args, offset=(0, 7), dynamic_lds=60)
    words = args[1].tolist()
    assert words[:2] == [0, 0] and words[4:6] == [0x3F800000, 128]
    assert words[8:] == [2, 2, 22, 7, 218]
    assert (result.workgroups, result.waves, result.instructions) == (3, 5, 5 * 9)
    assert len(result.addresses) == 9 and min(result.addresses) == typed.kernels["k"].entry_address


@pytest.mark.parametrize(
    ("index", "value", "message"),
    [
        (2, 1.0, r"argument 2 \(scale\) goes by value: pass a NumPy scalar"),
        (2, np.float64(1), "declared float, so it takes float32, not float64"),
        (2, np.int32(1), "takes float32, not int32"),
        (2, b"12", "value of 4 bytes, but bytes has 2"),
        (3, np.zeros(4), "pass Local"),
        (4, [1, 2], "pass a NumPy array or None, not list"),
        (4, Local(4), r"not Local\(4\)"),
        (4, np.arange(4), "takes int32, not int64"),
        (4, np.zeros(8, np.int32)[::2], "not contiguous"),
        (4, np.zeros((2, 3), np.int32).T, "not contiguous"),
        (4, np.zeros(4, ">i4"), "cannot read"),
        (0, np.array([None]), "dtype object"),
        (3, Local(1 << 16), "bytes of LDS; gfx942 has 65536"),
    ],
)
def test_bad_argument(typed, index, value, message):
    args = good_arguments()
    args[index] = value
    with pytest.raises(InputError, match=message):
        run(typed, "k", 64, 64, args)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "j"}, "no kernel 'j'; there is: k"),
        ({"code": b"\x7fELF"}, "expected a code object"),
        ({"args": [None]}, "takes 5 arguments, but got 1"),
        ({"args": np.zeros(5)}, "args must be a list"),
        ({"grid": (0,)}, "grid must be at least 1"),
        ({"grid": 6.4}, "grid must be an integer"),
        ({"grid": (1, 1, 1, 1)}, "one to three dimensions"),
        ({"grid": 2**32}, "less than 4294967296"),
        ({"group": (64, 32)}, "2048 work-items is more than the 1024"),
        ({"dynamic_lds": -1}, "dynamic_lds must be at least 0"),
        ({"grid": 2**31, "resident_groups": 2**24}, "can be resident"),
        ({"allow": ["races"]}, "the kinds are wait, hazard, race"),
    ],
)
def test_bad_launch(typed, change, message):
    request = {"code": typed, "name": "k", "grid": 64, "group": 64, "args": good_arguments()}
    with pytest.raises(InputError, match=message):
        run(**request | change)


def test_an_unused_image_may_be_null():
    code = kernel("gfx1100", "", args=[argument(16, 8, "image")])
    assert run(code, "k", 1, 1, [None, None, None]).waves == 1
    with pytest.raises(InputError, match="pass wavesmith.Image"):
        run(code, "k", 1, 1, [None, None, np.zeros(4)])


def test_overlapping_views_keep_their_distance():
    memory = np.zeros(40, np.uint32)
    run(copy_kernarg("gfx1100", 4, []), "k", 4, 4, [memory[:30], memory[10:]])
    first, second = memory[10:14].view(np.uint64)
    assert second - first == 40


@pytest.mark.parametrize("target", TARGETS)
def test_every_work_item_runs_once_in_a_ragged_grid(target):
    grid, group = (23, 7, 5), (10, 3, 4)
    ids = "\n".join(
        f"v_bfe_u32 v{2 + axis}, v0, {10 * axis}, 10\n"
        f"v_mad_u32_u24 v{2 + axis}, s{2 + axis}, {size}, v{2 + axis}"
        for axis, size in enumerate(group)
    )
    body = """
        v_mad_u32_u24 v3, v4, 7, v3
        v_mad_u32_u24 v2, v3, 23, v2
        v_lshlrev_b32 v2, 2, v2
        v_mov_b32 v3, 1
        global_atomic_add v2, v3, s[10:11]"""
    enabled = {f"system_sgpr_workgroup_id_{axis}": 1 for axis in "yz"}
    code = kernel(target, ids + body, system_vgpr_workitem_id=2, base=8, **enabled)
    counts = np.zeros(grid[::-1], np.uint32)
    run(code, "k", grid, group, [None, counts], resident_groups=5)
    assert (counts == 1).all()


def test_preloaded_arguments():
    preload = {"user_sgpr_kernarg_preload_length": 2, "user_sgpr_kernarg_preload_offset": 2}
    out = np.zeros(4, np.uint32)
    run(kernel("gfx942", "global_store_dword v1, v0, s[2:3]", **preload), "k", 4, 4, [None, out])
    assert out.tolist() == [0, 1, 2, 3]


def test_dynamic_stack():
    body = "scratch_store_dword off, v0, off offset:2000"
    code = kernel("gfx942", body, uses_dynamic_stack=1, enable_private_segment=1)
    assert run(code, "k", 64, 64, [None, None]).waves == 1


def test_memory_does_not_grow_with_the_grid():
    code = kernel("gfx942", "")
    tracemalloc.start()
    result = run(code, "k", 1 << 23, 256, [None, None])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.waves == 1 << 17 and peak < 64 << 20
