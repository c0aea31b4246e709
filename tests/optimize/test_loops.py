"""Loops of optimised IR: trips made in batches, and costly invariants hoisted."""

import operator

import numpy as np
import pytest
from support.ir import TARGETS, build, count, kernel, launch, loop_body

pytestmark = pytest.mark.parametrize("target", TARGETS)
ORDERS = {
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
DATA = np.random.default_rng(0).integers(0, 1 << 32, 256, np.uint32)


def counted(step, branch, hint=""):
    """A hash of in[i & 255], from i = start until the branch says so."""
    return kernel(
        f"""  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %t, %entry ], [ %r, %loop ]
  %at = and i32 %i, 255
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %at
  %v = load i32, ptr addrspace(1) %p
  %m = mul i32 %sum, 31
  %r = add i32 %m, %v
  %next = add i32 %i, {step}
  {branch}{hint}
done:
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %q""",
        params=", i32 %start, i32 %bound",
        top='!0 = distinct !{!0, !1}\n!1 = !{!"llvm.loop.unroll.disable"}',
    )


def stay_if(predicate, tested):
    return f"%c = icmp {predicate} i32 {tested}, %bound\n  br i1 %c, label %loop, label %done"


def hashed(start, bound, step, predicate, tested):
    """Lane 0's result, or None if the loop is long."""
    bias = 1 << 31 if predicate[0] == "s" else 0
    total = 0
    for i in range(start, start + 40 * step, step):
        total = (31 * total + int(DATA[i & 255])) % (1 << 32)
        value = i + step if tested == "%next" else i
        if not ORDERS[predicate[-2:]]((value + bias) % (1 << 32), (bound + bias) % (1 << 32)):
            return total
    return None


@pytest.mark.parametrize(
    ("step", "predicate", "tested"),
    [
        (1, "ne", "%next"),
        (-2, "ne", "%i"),
        (3, "slt", "%next"),
        (1, "ule", "%i"),
        (2, "ult", "%next"),
        (-1, "sgt", "%next"),
        (-3, "uge", "%i"),
    ],
)
def test_batches_make_the_same_trips_even_where_the_counter_wraps(target, step, predicate, tested):
    code = build(counted(step, stay_if(predicate, tested)), target)
    assert count(code, "s_load") >= 6  # the arguments, a batch, and a single trip
    for edge in (0, 1 << 31):
        for before in (-2, 1, 6, 20):
            for trips in (-1, 0, 1, 4, 5, 8, 9, 14):
                start = edge - before * step
                bound = start + trips * step
                expected = hashed(start, bound, step, predicate, tested)
                if expected is not None:
                    out = np.zeros(1, np.uint32)
                    limits = [np.uint32(value % (1 << 32)) for value in (start, bound)]
                    launch(code, DATA, out, *limits, size=1, max_steps=2000)
                    assert out[0] == expected, (start, bound)


def test_a_loop_that_is_not_to_be_unrolled_stays_one_loop(target):
    batched, plain = (
        build(counted(1, stay_if("ne", "%next"), hint), target) for hint in ("", ", !llvm.loop !0")
    )
    assert count(plain, "s_cbranch") == 1 < count(batched, "s_cbranch")


def test_a_divisors_reciprocal_is_computed_before_the_loop(target):
    body = """  br label %loop
loop:
  %i = phi i32 [ 1000, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %x = mul i32 %i, %t
  %part = udiv i32 %x, %divisor
  %r = add i32 %sum, %part
  %next = add i32 %i, 1
  %c = icmp ult i32 %next, 1010
  br i1 %c, label %loop, label %done
done:
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %q"""
    code = build(kernel(body, params=", i32 %divisor"), target)
    assert count(code, "v_rcp") == 1
    assert not any(line.startswith("v_rcp") for line in loop_body(code))
    out = np.zeros(64, np.uint32)
    launch(code, None, out, np.uint32(7))
    assert (out == (np.arange(1000, 1010)[:, None] * np.arange(64) // 7).sum(0)).all()


@pytest.mark.parametrize(("test", "taken", "other"), [("eq", "one", "two"), ("ne", "two", "one")])
def test_a_value_that_two_arms_share_leaves_a_nest_with_its_readers(target, test, taken, other):
    """The inner loop makes the two products one. Only one of its readers can leave the outer."""
    body = f"""  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i1, %end ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %latch ]
  %first = icmp {test} i32 %j, 0
  br i1 %first, label %{taken}, label %{other}
one:
  %x = mul i32 %t, %n
  %y = xor i32 %x, %i
  %old1 = atomicrmw add ptr addrspace(1) %q, i32 %y monotonic
  br label %latch
two:
  %same = mul i32 %t, %n
  %z = xor i32 %same, 5
  %w = or i32 %z, %i
  %old2 = atomicrmw add ptr addrspace(1) %q, i32 %w monotonic
  br label %latch
latch:
  %j1 = add i32 %j, 1
  %again = icmp ult i32 %j1, %n
  br i1 %again, label %inner, label %end
end:
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %n
  br i1 %more, label %outer, label %done
done:"""
    out = np.zeros(64, np.uint32)
    launch(build(kernel(body, params=", i32 %n"), target), None, out, np.uint32(3))
    product = 3 * np.arange(64)
    assert (out == sum((product ^ i) + 2 * (product ^ 5 | i) for i in (1, 2))).all()


@pytest.mark.parametrize("scaled", ["i", "next"])
@pytest.mark.parametrize("step", ["%step", "-3"])
def test_offsets_that_advance_alike_share_a_counter(target, scaled, step):
    rows = range(4)
    starts = "".join(f"  %start{n} = mul i32 %t, {2 * n + 3}\n" for n in rows)
    phis = "".join(f"  %i{n} = phi i32 [ %start{n}, %entry ], [ %next{n}, %loop ]\n" for n in rows)
    steps = "".join(
        f"""  %next{n} = add i32 %i{n}, {step}
  %bytes{n} = shl i32 %{scaled}{n}, 2
  %sum{n + 1} = xor i32 %sum{n}, %bytes{n}
"""
        for n in rows
    )
    body = f"""{starts}  br label %loop
loop:
{phis}  %sum0 = phi i32 [ 0, %entry ], [ %sum4, %loop ]
  %trip = phi i32 [ 0, %entry ], [ %trips, %loop ]
{steps}  %trips = add i32 %trip, 1
  %c = icmp ult i32 %trips, %bound
  br i1 %c, label %loop, label %done
done:
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum4, ptr addrspace(1) %q"""
    code = build(kernel(body, params=", i32 %step, i32 %bound"), target)
    assert sum(line.startswith(("v_add", "v_lshl")) for line in loop_body(code)) == len(rows)
    out = np.zeros(64, np.int32)
    launch(code, None, out, np.int32(-3), np.int32(5))
    trips = np.arange(5) + (scaled == "next")
    offsets = [4 * (np.arange(64) * (2 * n + 3) - 3 * trip) for n in rows for trip in trips]
    assert (out == np.bitwise_xor.reduce(offsets)).all()


@pytest.mark.parametrize(("test", "taken", "other"), [("eq", "one", "two"), ("ne", "two", "one")])
def test_a_zero_is_not_merged_with_an_undefined_value_as_they_leave_a_loop(
    target, test, taken, other
):
    def arm(name, upper, mask):
        return f"""{name}:
  %{name}.v = insertelement <2 x i32> {upper}, i32 %u, i32 0
  %{name}.w = bitcast <2 x i32> %{name}.v to i64
  %{name}.x = lshr i64 %{name}.w, %shift
  %{name}.y = trunc i64 %{name}.x to i32
  %{name}.r = and i32 %{name}.y, {mask}
  %{name}.s = xor i32 %{name}.r, %j
  %{name}.old = atomicrmw add ptr addrspace(1) %q, i32 %{name}.s monotonic
  br label %latch"""

    body = f"""  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %u = mul i32 %t, 48
  br label %loop
loop:
  %j = phi i32 [ 0, %entry ], [ %j1, %latch ]
  %first = icmp {test} i32 %j, 0
  br i1 %first, label %{taken}, label %{other}
{arm("one", "undef", 0xFFFF)}
{arm("two", "zeroinitializer", -2)}
latch:
  %j1 = add i32 %j, 1
  %again = icmp ult i32 %j1, %n
  br i1 %again, label %loop, label %done
done:"""
    code, out = build(kernel(body, params=", i64 %shift, i32 %n"), target), np.zeros(64, np.uint32)
    launch(code, None, out, np.uint64(4), np.uint32(2))
    assert (out == 3 * np.arange(64) + (3 * np.arange(64) | 1)).all()
