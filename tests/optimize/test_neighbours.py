"""Accesses that lie side by side are merged, unless their index may wrap between them."""

import numpy as np
import pytest
from support.ir import TARGETS, build, count, kernel, launch

from wavesmith.emulator import memory

pytestmark = pytest.mark.parametrize("target", TARGETS)
LANES = np.arange(64)


def row(bits, length, extension="sext", flags="", between=""):
    """out[n][t] = p[starts[t] + n], where p is `shift` elements after `in`."""
    lines = [
        "%ps = getelementptr i32, ptr addrspace(1) %starts, i32 %t",
        "%x = load i32, ptr addrspace(1) %ps",
        f"%p = getelementptr i{bits}, ptr addrspace(1) %in, i64 %shift",
    ]
    for n in range(length):
        lines += [
            f"%i{n} = add {flags} i32 %x, {n}",
            f"%e{n} = {extension} i32 %i{n} to i64",
            f"%p{n} = getelementptr i{bits}, ptr addrspace(1) %p, i64 %e{n}",
            f"%v{n} = load i{bits}, ptr addrspace(1) %p{n}",
            between if n == 0 else "",
        ]
    for n in range(length):
        lines += [
            f"%q{n} = getelementptr [64 x i{bits}], ptr addrspace(1) %out, i32 {n}, i32 %t",
            f"store i{bits} %v{n}, ptr addrspace(1) %q{n}",
        ]
    params = ", ptr addrspace(1) %starts, i64 %shift"
    return kernel("\n".join(lines), params=params)


@pytest.mark.parametrize("extension", ["sext", "zext"])
@pytest.mark.parametrize(("bits", "length"), [(8, 16), (16, 8), (32, 8), (64, 8), (32, 4)])
def test_a_row_is_right_wherever_its_index_wraps(target, extension, bits, length, monkeypatch):
    # Buffers then lie 2**32 elements apart: the highest index is in `out`, and the lowest in `in`.
    monkeypatch.setattr(memory, "_SLOT_BYTES", bits // 8 << 32)
    code = build(row(bits, length, extension), target)
    assert (count(code, "s_cbranch") > 0) == (length > 4)
    lowest = -(1 << 31) if extension == "sext" else 0
    edge = 64 * length + 64  # where that index is in `in`, and would be in `out`
    random = np.random.default_rng(0)
    low, high = random.integers(0, 1 << bits, (2, edge + 64), f"u{bits // 8}")
    around_edge = np.concatenate([high[edge - 64 : edge], low[edge:]])
    starts = (lowest + LANES - 32).astype(np.uint32)
    launch(code, low, high, starts, np.int64(edge - lowest))
    expected = around_edge[32 + LANES + np.arange(length)[:, None]]
    assert (high[: 64 * length].reshape(length, 64) == expected).all()


@pytest.mark.parametrize(("extension", "flags"), [("sext", "nsw"), ("zext", "nuw")])
def test_a_row_that_cannot_wrap_needs_no_test(target, extension, flags):
    code = build(row(32, 8, extension, flags), target)
    assert count(code, "s_cbranch") == 0
    assert count(code, "global_load") == 3


def test_a_row_is_not_loaded_across_a_store_into_it(target):
    store = "%over = getelementptr i32, ptr addrspace(1) %out, i32 515\n"
    code = build(row(32, 12, between=store + "store i32 7, ptr addrspace(1) %over"), target)
    data = np.arange(1024, dtype=np.uint32)
    launch(code, data, data, np.full(64, 512, np.int32), np.int64(0))
    assert (data[3 * 64 : 4 * 64] == 7).all()


def test_a_constant_deep_in_an_index_becomes_an_offset(target):
    lines = [
        "%slot = getelementptr i32, ptr addrspace(3) @tile, i32 %t",
        "store i32 %t, ptr addrspace(3) %slot",
        "%i = shl i32 %n, 2",
        "%s0 = add i32 0, 0",
    ]
    for n in range(4):
        lines += [
            f"%o{n} = or disjoint i32 %i, {n}",
            f"%d{n} = sub i32 %o{n}, %r",
            f"%p{n} = getelementptr i32, ptr addrspace(3) @tile, i32 %d{n}",
            f"%v{n} = load i32, ptr addrspace(3) %p{n}",
            f"%w{n} = shl i32 %v{n}, {8 * n}",
            f"%s{n + 1} = or i32 %s{n}, %w{n}",
        ]
    lines.append("store i32 %s4, ptr addrspace(1) %out")
    top = "@tile = addrspace(3) global [64 x i32] poison"
    code = build(kernel("\n".join(lines), params=", i32 %n, i32 %r", top=top), target)
    assert count(code, ("ds_read", "ds_load")) == 2
    out = np.zeros(4, np.uint8)
    launch(code, None, out, np.int32(3), np.int32(5), size=32)
    assert out.tolist() == [7, 8, 9, 10]


@pytest.mark.parametrize("rows", [(0, 1, 2, 3), (3, 2, 1, 0), (0, 0, 1, 3)])
def test_an_index_is_a_stride_from_the_one_before_even_if_its_product_wraps(target, rows):
    lines = []
    for n, step in enumerate(rows):
        lines += [
            f"%r{n} = add i32 %first, {step}",
            f"%m{n} = mul i32 %r{n}, %stride",
            f"%i{n} = add i32 %m{n}, %t",
            f"%p{n} = getelementptr i32, ptr addrspace(1) %in, i32 %i{n}",
            f"%v{n} = load i32, ptr addrspace(1) %p{n}",
            f"%q{n} = getelementptr [64 x i32], ptr addrspace(1) %out, i32 {n}, i32 %t",
            f"store i32 %v{n}, ptr addrspace(1) %q{n}",
        ]
    code = build(kernel("\n".join(lines), params=", i32 %first, i32 %stride"), target)
    assert count(code, "s_mul") <= (2 if rows[0] == rows[1] else 1)
    data, out = np.arange(512, dtype=np.uint32), np.zeros((4, 64), np.uint32)
    launch(code, data, out, np.int32(1 << 26 | 1), np.int32(64))
    assert (out == data.reshape(8, 64)[1 + np.array(rows)]).all()


@pytest.mark.parametrize(
    "offset",
    [
        "%w = zext i32 %next to i64\n%s = shl i64 %w, 2\n%f = freeze i64 %s",
        "%s = shl nuw i32 %next, 3\n%o = or i32 %s, 4\n%c = freeze i32 %o\n%f = zext i32 %c to i64",
    ],
)
def test_an_offset_that_was_frozen_is_the_one_that_was_tested(target, offset):
    """The sum wraps despite its flag. Any value may come of that, but only one."""
    body = f"""  %x = xor i32 %t, %ones
  %next = add nuw i32 %x, 64
  {offset}
  %inside = icmp ult i64 %f, 512
  br i1 %inside, label %load, label %done
load:
  %p = getelementptr i8, ptr addrspace(1) %in, i64 %f
  %v = load i32, ptr addrspace(1) %p
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %v, ptr addrspace(1) %q
  br label %done
done:"""
    code, out = build(kernel(body, params=", i32 %ones"), target), np.zeros(64, np.uint32)
    launch(code, np.ones(128, np.uint32), out, np.int32(-1))
    assert out.all()


def test_the_rows_of_a_tile_are_indexed_from_the_first(target):
    rows, lines = range(16), []
    for n in rows:
        lines += [f"%r{n} = add i32 %t, {n}", f"%start{n} = mul i32 %r{n}, %stride"]
    lines += ["br label %loop", "loop:", "%k = phi i32 [ 0, %entry ], [ %next, %loop ]"]
    lines += [f"%s{n} = phi i32 [ 0, %entry ], [ %sum{n}, %loop ]" for n in rows]
    for n in rows:
        lines += [
            f"%i{n} = add i32 %start{n}, %k",
            f"%p{n} = getelementptr i32, ptr addrspace(1) %in, i32 %i{n}",
            f"%v{n} = load i32, ptr addrspace(1) %p{n}",
            f"%sum{n} = add i32 %s{n}, %v{n}",
        ]
    lines += ["%next = add i32 %k, 1", "%c = icmp ult i32 %next, %stride"]
    lines += ["br i1 %c, label %loop, label %done", "done:"]
    for n in rows:
        lines.append(f"%q{n} = getelementptr [64 x i32], ptr addrspace(1) %out, i32 {n}, i32 %t")
        lines.append(f"store i32 %sum{n}, ptr addrspace(1) %q{n}")
    code = build(kernel("\n".join(lines), params=", i32 %stride"), target)
    assert count(code, "v_mul") == 1
    data, out = np.arange(240, dtype=np.uint32) ** 2, np.zeros((16, 64), np.uint32)
    launch(code, data, out, np.int32(3))
    assert (out == data.reshape(80, 3).sum(1)[np.array(rows)[:, None] + LANES]).all()
