"""Vectors and private arrays with a variable index."""

import numpy as np
import pytest

import wavesmith
from tests.support.ir import build, count, kernel, launch
from wavesmith.isa.target import TARGET_NAMES

TRIPS = 11
TYPES = {"i8": np.uint8, "i16": np.uint16, "i32": np.uint32, "i64": np.uint64}


def accumulate(type, length, index, trips="%trips"):
    """Each trip adds its number, and the element before, to one element of a lane's vector."""
    vector = f"<{length} x {type}>"
    stride = f"[{length} x {type}]"
    wide = {"i8": "trunc", "i16": "trunc", "i32": "bitcast", "i64": "zext"}[type]
    return kernel(
        f"""
  %p = getelementptr {stride}, ptr addrspace(1) %in, i32 %t
  %first = load {vector}, ptr addrspace(1) %p, align 1
  br label %loop
loop:
  %v = phi {vector} [%first, %entry], [%w, %loop]
  %i = phi i32 [0, %entry], [%next, %loop]
  %last = phi {type} [1, %entry], [%old, %loop]
  %spread = mul i32 %i, 5
  %moved = add i32 %spread, {index}
  %at = urem i32 %moved, {length}
  %old = extractelement {vector} %v, i32 %at
  %number = {wide} i32 %i to {type}
  %sum = add {type} %old, %number
  %new = add {type} %sum, %last
  %w = insertelement {vector} %v, {type} %new, i32 %at
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, {trips}
  br i1 %again, label %loop, label %done
done:
  %q = getelementptr {stride}, ptr addrspace(1) %out, i32 %t
  store {vector} %w, ptr addrspace(1) %q, align 1""",
        params=", i32 %trips",
    )


def check(code, type, length, per_lane):
    data = np.random.default_rng(length).integers(0, 1 << 63, (64, length)).astype(TYPES[type])
    out, expected = np.zeros_like(data), data.copy()
    launch(code, data, out, np.int32(TRIPS))
    lanes, last = np.arange(64), np.ones(64, data.dtype)
    for trip in range(TRIPS):
        at = (5 * trip + lanes * per_lane) % length
        old = expected[lanes, at]
        expected[lanes, at] = old + data.dtype.type(trip) + last
        last = old
    assert (out == expected).all()
    assert [each.message for each in wavesmith.check(code, notes=False)] == []


def indexed_moves(code):
    return count(code, "s_set_gpr_idx_on") + count(code, "v_movrel")


@pytest.mark.parametrize("target", TARGET_NAMES)
@pytest.mark.parametrize("type, length", [("i32", 16), ("i64", 7), ("i16", 24)])
def test_a_uniform_index_moves_registers(target, type, length):
    code = build(accumulate(type, length, 0), target)
    check(code, type, length, False)
    assert indexed_moves(code) >= 2 and count(code, "v_cndmask") == 0


@pytest.mark.parametrize("type, length", [("i32", 3), ("i32", 9), ("i64", 5), ("i8", 23)])
def test_a_divergent_index_selects(type, length):
    code = build(accumulate(type, length, "%t"), "gfx942")
    check(code, type, length, True)
    assert indexed_moves(code) == 0


@pytest.mark.parametrize("type, length", [("i32", 16), ("i64", 7), ("i16", 24), ("i8", 23)])
def test_a_short_counted_loop_needs_no_index(type, length):
    code = build(accumulate(type, length, 0, TRIPS), "gfx942")
    check(code, type, length, False)
    assert indexed_moves(code) == count(code, "v_cndmask") == count(code, "s_cbranch") == 0


def test_an_array_too_large_for_the_cap_selects():
    code = build(accumulate("i32", 32, 0), "gfx1100", max_vgprs=24)
    check(code, "i32", 32, False)
    assert indexed_moves(code) == 0


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_a_write_out_of_range_whose_result_is_dropped_harms_nothing(target):
    body = """
  %p = getelementptr <16 x i32>, ptr addrspace(1) %in, i32 %t
  %v = load <16 x i32>, ptr addrspace(1) %p
  %w = insertelement <16 x i32> %v, i32 -1, i32 %at
  %fits = icmp ult i32 %at, 16
  %r = select i1 %fits, <16 x i32> %w, <16 x i32> %v
  %q = getelementptr <16 x i32>, ptr addrspace(1) %out, i32 %t
  store <16 x i32> %r, ptr addrspace(1) %q"""
    code = build(kernel(body, params=", i32 %at"), target)
    assert indexed_moves(code) == 1
    data = np.arange(64 * 16, dtype=np.int32).reshape(64, 16)
    for at in [3, *range(16, 40, 3), -1]:
        out = np.zeros_like(data)
        launch(code, data, out, np.int32(at))
        assert (out == np.where(np.arange(16) == at, -1, data)).all()


@pytest.mark.parametrize("flags, loads", [("nuw nsw", 1), ("", 4)])
def test_a_constant_inside_an_index_becomes_an_offset_if_the_sum_cannot_wrap(flags, loads):
    body = "  %row = shl i32 %t, 2\n  %s0 = add i32 0, 0\n"
    for n in range(4):
        body += f"""
  %inner{n} = or disjoint i32 %row, {n}
  %index{n} = add {flags} i32 %start, %inner{n}
  %p{n} = getelementptr i32, ptr addrspace(1) %in, i32 %index{n}
  %x{n} = load i32, ptr addrspace(1) %p{n}
  %s{n + 1} = xor i32 %s{n}, %x{n}"""
    body += "\n  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t"
    body += "\n  store i32 %s4, ptr addrspace(1) %q"
    code = build(kernel(body, params=", i32 %start"), "gfx942")
    data, out = np.arange(300, dtype=np.int32) ** 2, np.zeros(64, np.int32)
    launch(code, data, out, np.int32(7))
    assert (out == np.bitwise_xor.reduce(data[7:263].reshape(64, 4), axis=1)).all()
    assert count(code, "global_load") == loads
