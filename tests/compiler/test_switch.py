"""A switch with many cases is searched by bisection."""

import random

import numpy as np
import pytest

from tests.support.ir import build, kernel, launch


def switch(numbers, type, subject):
    """Every third case shares the block before it."""
    blocks = [index - (index % 3 == 2) for index in range(len(numbers))]
    cases = " ".join(f"{type} {n}, label %c{b}" for n, b in zip(numbers, blocks, strict=True))
    body = f"""
  %p = getelementptr {type}, ptr addrspace(1) %in, i32 {subject}
  %x = load {type}, ptr addrspace(1) %p
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  switch {type} %x, label %end [{cases}]"""
    for block in sorted(set(blocks)):
        body += f"\nc{block}:\n  store volatile i32 0, ptr addrspace(1) %q\n  br label %end"
    incoming = ", ".join(f"[{block}, %c{block}]" for block in sorted(set(blocks)))
    body += f"\nend:\n  %r = phi i32 [-1, %entry], {incoming}\n  store i32 %r, ptr addrspace(1) %q"
    return kernel(body, params=", i32 %u"), dict(zip(numbers, blocks, strict=True))


@pytest.mark.parametrize("bits", [8, 64])
def test_each_lane_finds_its_case(bits):
    numbers = [n << bits - 8 for n in random.Random(bits).sample(range(-128, 128), 64)]
    text, blocks = switch(numbers[:50], f"i{bits}", "%t")
    out = np.zeros(64, np.int32)
    launch(build(text, "gfx942"), np.array(numbers, f"i{bits // 8}"), out, np.int32(0))
    assert out.tolist() == [blocks.get(number, -1) for number in numbers]


def test_a_uniform_subject_takes_few_steps_to_any_case():
    text, blocks = switch(list(range(-60, 60)), "i32", "%u")
    code, subjects = build(text, "gfx1100"), np.arange(-61, 61, dtype=np.int32)
    for place in range(0, len(subjects), 11):
        out = np.zeros(64, np.int32)
        launch(code, subjects, out, np.int32(place), max_steps=80)
        assert set(out) == {blocks.get(int(subjects[place]), -1)}
