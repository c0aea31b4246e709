"""Bytes and halves that fill a dword are moved as one, where that changes nothing."""

import random

import numpy as np
import pytest

from tests.support.ir import build, count, kernel, launch

ROW = 16  # bytes for each lane


def program(steps, space=1):
    """Each step is a verb, a size and an offset. What is loaded goes into a hash."""
    pointer = f"ptr addrspace({space})"
    lines = [f"%own = getelementptr [{ROW} x i8], ptr addrspace(1) %in, i32 %t"]
    lines.append(
        f"%row = getelementptr [{ROW} x i8], {pointer} {'@lds' if space == 3 else '%in'}, i32 %t"
    )
    lines.append("%all = load <4 x i32>, ptr addrspace(1) %own")
    lines.append(f"store <4 x i32> %all, {pointer} %row\n%h0 = add i32 %t, 0")
    for n, (verb, size, offset) in enumerate(steps):
        type = f"i{8 * size}"
        lines.append(f"%p{n} = getelementptr i8, {pointer} %row, i32 {offset}")
        if verb == "store":
            lines.append(f"%v{n} = trunc i32 %h{n} to {type}\n%x{n} = add i32 0, 1")
            lines.append(f"store {type} %v{n}, {pointer} %p{n}, align {size}")
        else:
            lines.append(f"%v{n} = load {type}, {pointer} %p{n}, align {size}")
            lines.append(f"%x{n} = {verb} {type} %v{n} to i32")
        lines.append(f"%m{n} = mul i32 %h{n}, 33\n%h{n + 1} = add i32 %m{n}, %x{n}")
    lines.append(f"%end = load volatile <4 x i32>, {pointer} %row")
    lines.append("store <4 x i32> %end, ptr addrspace(1) %own")
    lines.append("%q = getelementptr i32, ptr addrspace(1) %out, i32 %t")
    lines.append(f"store i32 %h{len(steps)}, ptr addrspace(1) %q")
    top = f"@lds = addrspace(3) global [{64 * ROW} x i8] undef, align 16"
    return kernel("\n".join(lines), top=top)


def check(steps, space=1, target="gfx942"):
    code = build(program(steps, space), target)
    data = np.random.default_rng(0).integers(0, 256, (64, ROW), np.uint8)
    expected, hashes, out = data.copy(), np.arange(64, dtype=np.uint32), np.zeros(64, np.uint32)
    for verb, size, offset in steps:
        column = expected.view(f"{'i' if verb == 'sext' else 'u'}{size}")[:, offset // size]
        if verb == "store":
            column[:] = hashes
        hashes = hashes * np.uint32(33) + (1 if verb == "store" else column.astype(np.uint32))
    launch(code, data, out)
    assert (out == hashes).all() and (data == expected).all()
    return code


def narrow(code):
    names = ("ubyte", "sbyte", "ushort", "sshort", "byte", "short")
    names = [f"global_{verb}_{name}" for verb in ("load", "store") for name in names]
    return sum(count(code, name) for name in [*names, "ds_read_u", "ds_read_i", "ds_write_b16"])


@pytest.mark.parametrize(
    "steps, space, left",
    [
        ([("zext", 2, 6), ("sext", 2, 4)], 3, 0),
        ([("zext", 2, 2), ("sext", 2, 4)], 3, 2),
        ([("zext", 2, 2), ("sext", 2, 4)], 1, 0),
        ([("sext", 1, 4), ("zext", 1, 5), ("zext", 2, 6)], 1, 0),
        ([("sext", 1, 4), ("zext", 1, 5), ("zext", 1, 7)], 1, 2),
        ([("store", 2, 8), ("store", 2, 10)], 3, 0),
        ([("store", 2, 8), ("zext", 1, 9), ("store", 2, 10)], 1, 3),
        ([("zext", 2, 8), ("store", 2, 10), ("zext", 2, 10)], 1, 3),
    ],
)
def test_what_is_joined(steps, space, left):
    assert narrow(check(steps, space)) == left


@pytest.mark.parametrize("seed", range(12))
def test_random_sequences(seed):
    rng = random.Random(seed)
    steps = []
    for _ in range(6):
        verb = rng.choice(["zext", "sext", "store"])
        for size in rng.choices([1, 2, 2], k=rng.randint(1, 6)):
            steps.append((verb, size, rng.randrange(0, 8, size)))
    check(steps, rng.choice([1, 3]), rng.choice(["gfx942", "gfx1100"]))
