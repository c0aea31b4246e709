"""Values that reach a join or a loop by several phis are set and carried once."""

import numpy as np
import pytest

from tests.support.ir import TARGETS, apply, build, count, mapping


@pytest.mark.parametrize("target", TARGETS)
def test_a_guarded_loop_sets_its_sum_and_carries_its_counter_once(target):
    body = """  %wide0 = zext i32 %x to i64
  %skip = icmp uge i32 %x, %y
  br i1 %skip, label %done, label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %wide = phi i64 [ %wide0, %entry ], [ %step, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %cut = and i64 %wide, 4294967295
  %step = add i64 %cut, 3
  %next = trunc i64 %step to i32
  %again = icmp ult i32 %next, %y
  br i1 %again, label %loop, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]"""
    x = np.arange(64, dtype=np.int32)
    got = apply(mapping(body), target, x, [40])
    assert got.tolist() == [sum(range(start, 40, 3)) for start in x]
    assert count(build(mapping(body), target), ("v_mov", "v_dual_mov")) == 1
