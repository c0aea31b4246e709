"""Loads and stores from one base, interleaved: they merge only where their bytes allow it."""

import random

import numpy as np
import pytest
from support.ir import TARGETS, build, count, kernel, launch

ROW = 32  # bytes for each lane
LDS = "@rows = addrspace(3) global [2048 x i8] undef, align 16"


def program(steps, space):
    """Each step is (bytes, from, to): it loads, adds its own number, and stores."""
    lines = [f"%row = getelementptr [{ROW} x i8], ptr addrspace(1) %out, i32 %t"]
    pointer, base = f"ptr addrspace({space})", "%row" if space == 1 else "%copy"
    if space == 3:
        lines += [
            f"%copy = getelementptr [{ROW} x i8], {pointer} @rows, i32 %t",
            "%before = load <8 x i32>, ptr addrspace(1) %row",
            f"store <8 x i32> %before, {pointer} %copy, align 16",
        ]
    for n, (size, source, to) in enumerate(steps):
        lines += [
            f"%from{n} = getelementptr inbounds i8, {pointer} {base}, i32 {source}",
            f"%to{n} = getelementptr inbounds i8, {pointer} {base}, i32 {to}",
            f"%old{n} = load i{8 * size}, {pointer} %from{n}, align {size}",
            f"%new{n} = add i{8 * size} %old{n}, {n + 1}",
            f"store i{8 * size} %new{n}, {pointer} %to{n}, align {size}",
        ]
    if space == 3:
        lines += [
            f"%after = load <8 x i32>, {pointer} %copy, align 16",
            "store <8 x i32> %after, ptr addrspace(1) %row",
        ]
    return kernel("\n".join(lines), top=LDS)


def run(steps, target, space=1):
    rows = np.random.default_rng(0).integers(0, 256, (64, ROW), np.uint8)
    expected = rows.copy()
    for n, (size, source, to) in enumerate(steps):
        view = expected.view(f"u{size}")
        view[:, to // size] = view[:, source // size] + (n + 1)
    code = build(program(steps, space), target)
    launch(code, np.zeros(1, np.int32), rows)
    assert (rows == expected).all(), steps
    return code


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("size", "length", "accesses"),
    [(4, 4, 1), (2, 2, 1), (1, 2, 1), (1, 3, 2), (1, 4, 1), (1, 6, 2)],
)
def test_a_row_is_updated_with_the_widest_accesses(target, size, length, accesses):
    code = run([(size, size * i, size * i) for i in range(length)], target)
    assert count(code, "global_load") == count(code, "global_store") == accesses


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("size", [1, 2, 4])
def test_each_load_sees_the_store_before_it(target, size):
    run([(size, size * i, size * i + size) for i in range(6)], target)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("space", [1, 3])
@pytest.mark.parametrize("sizes", [(1,), (4,), (1, 2), (1, 2, 4, 8)])
def test_random_updates_keep_their_order(target, space, sizes):
    generator = random.Random(sum(sizes))
    for _ in range(8):
        reach = min(8 * max(sizes), ROW)
        chosen = generator.choices(sizes, k=10)
        steps = [
            (s, generator.randrange(0, reach, s), generator.randrange(0, reach, s)) for s in chosen
        ]
        run(steps, target, space)
