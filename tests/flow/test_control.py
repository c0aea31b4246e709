import sys

import pytest

import wavesmith
from bench.uniformity_scale import SHAPES, make_kernel
from tests.support.small_kernels import TARGETS, kernel, run
from wavesmith.flow import frontiers
from wavesmith.uniformity.report import analyze

on_each_target = pytest.mark.parametrize("target", TARGETS)


@on_each_target
def test_a_scalar_load_is_skipped_when_no_lane_wants_it(target):
    body = """
  %never = icmp ugt i32 %t, %n
  br i1 %never, label %then, label %done
then:
  %far = getelementptr i32, ptr addrspace(1) %in, i32 %n
  %x = load i32, ptr addrspace(1) %far
  br label %done
done:
  %r = phi i32 [ 7, %entry ], [ %x, %then ]
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    assert run(kernel(body), target, n=1 << 28)[1] == [7] * 100


@on_each_target
@pytest.mark.parametrize("condition", ["%t", "%n"])
def test_an_endless_loop_that_no_lane_enters(target, condition):
    body = f"""
  %never = icmp eq i32 {condition}, 500
  br i1 %never, label %spin, label %done
spin:
  br label %spin
done:
  store i32 1, ptr addrspace(1) %p
  ret void"""
    assert run(kernel(body), target)[1] == [1] * 100


@on_each_target
@pytest.mark.parametrize("inside", ["", "store volatile i32 %t, ptr addrspace(1) %p"])
def test_a_kernel_that_never_returns(target, inside):
    body = f"""
  %odd = trunc i32 %t to i1
  br i1 %odd, label %one, label %other
one:
  br i1 %odd, label %inner, label %one
inner:
  {inside}
  br label %one
other:
  {inside}
  br label %other"""
    with pytest.raises(wavesmith.ExecutionError, match="after the limit"):
        run(kernel(body), target, max_steps=300)


@on_each_target
def test_a_mask_that_gives_way_to_a_constant(target):
    body = """
  %big = icmp ugt i32 %n, 9
  br i1 true, label %join, label %dead
dead:
  br label %join
join:
  %known = phi i1 [ false, %entry ], [ true, %dead ]
  %both = and i1 %big, %known
  %zero = zext i1 %known to i32
  %r = select i1 %both, i32 %zero, i32 16
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    assert run(kernel(body), target)[1] == [16] * 100


@on_each_target
def test_a_product_with_a_phi_that_gives_way_to_zero(target):
    body = """
  %x = mul i32 %t, %n
  br i1 true, label %join, label %dead
dead:
  br label %join
join:
  %known = phi i32 [ 0, %entry ], [ 1, %dead ]
  %r = mul i32 %x, %known
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    assert run(kernel(body), target, n=12345679)[1] == [0] * 100


@on_each_target
def test_a_loop_with_many_exits_spills_no_masks(target):
    count = 120
    steps = "".join(
        f"a{i}:\n store volatile i32 0, ptr addrspace(1) %p\n %c{i} = icmp eq i32 %left, {i}\n"
        f" br i1 %c{i}, label %done, label %a{i + 1}\n"
        for i in range(count)
    )
    body = f"""
  %start = mul i32 %t, 3
  br label %loop
loop:
  %left = phi i32 [ %start, %entry ], [ %next, %a{count} ]
  br label %a0
{steps}a{count}:
  %next = sub i32 %left, {count}
  br label %loop
done:
  %r = phi i32 {", ".join(f"[ {i}, %a{i} ]" for i in range(count))}
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    code, out = run(kernel(body), target)
    assert out == [3 * t % count for t in range(100)]
    assert "v_writelane" not in code.assembly


def count_lines(function, text):
    """Lines of Python run: a measure of time that the machine's load does not change."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        function(text, "gfx942")
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize("shape", SHAPES)
def test_the_analysis_is_near_linear(shape):
    small, large = (count_lines(analyze, make_kernel(shape, blocks)) for blocks in (100, 600))
    assert large < 6.6 * small


@pytest.mark.parametrize("shape", ["ladder", "breaks"])
def test_compiling_early_exits_is_near_linear(shape):
    wavesmith.compile(make_kernel(shape, 8), "gfx942")  # which fills the caches
    small, large = (count_lines(wavesmith.compile, make_kernel(shape, n)) for n in (40, 240))
    assert large < 10 * small


def test_too_many_masks_are_refused():
    depth = int(frontiers.MAX_WAITING**0.5) + 50
    with pytest.raises(wavesmith.Unsupported, match="line .*nest or overlap"):
        wavesmith.compile(make_kernel("nested_ifs", 2 * depth), "gfx942")
