"""A row of short `if`s goes from one mask to the next, and each arm runs for the right lanes."""

import numpy as np
import pytest

from tests.support.ir import TARGETS, build, instructions, kernel, launch

STEPS = 5


def row(tested):
    """Step i loads element i of the lane's row if bit i of `tested(i)` is set, or else takes i."""
    lines = ["%sum0 = add i32 %t, 0\n%got0 = add i32 %t, 0\nbr label %test0"]
    for i in range(STEPS):
        lines.append(f"""test{i}:
  %bit{i} = and i32 {tested(i)}, {1 << i}
  %clear{i} = icmp eq i32 %bit{i}, 0
  br i1 %clear{i}, label %join{i}, label %load{i}
load{i}:
  %p{i} = getelementptr [{STEPS} x i32], ptr addrspace(1) %in, i32 %t, i32 {i}
  %x{i} = load volatile i32, ptr addrspace(1) %p{i}
  br label %join{i}
join{i}:
  %got{i + 1} = phi i32 [ {i}, %test{i} ], [ %x{i}, %load{i} ]
  br label %test{i + 1}""")
    lines.append(f"test{STEPS}:")
    lines += [f"%sum{i + 1} = add i32 %sum{i}, %got{i + 1}" for i in range(STEPS)]
    lines.append("%q = getelementptr i32, ptr addrspace(1) %out, i32 %t")
    return kernel("\n".join([*lines, f"store i32 %sum{STEPS}, ptr addrspace(1) %q"]))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("depends_on_loads", [False, True])
def test_guarded_loads(depends_on_loads, target):
    code = build(row(lambda i: f"%got{i}" if depends_on_loads else "%t"), target)
    data = np.random.default_rng(0).integers(0, 1000, (64, STEPS), np.int32)
    out = np.zeros(64, np.int32)
    launch(code, data, out)
    expected = got = lanes = np.arange(64)
    for i in range(STEPS):
        got = np.where((got if depends_on_loads else lanes) >> i & 1, data[:, i], i)
        expected = expected + got
    assert (out == expected).all()
    restores = [line for line in instructions(code) if line.startswith("s_mov") and " exec" in line]
    assert len(restores) == (STEPS if depends_on_loads else 1)
