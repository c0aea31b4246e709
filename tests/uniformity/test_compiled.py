import re
from pathlib import Path

import numpy as np
import pytest

import wavesmith
from bench.uniformity_run import run_checks
from tests.support.small_kernels import TARGETS, kernel, run

CASE = Path(__file__).parents[1] / "cases" / "temporal_divergence.ll"
pytestmark = pytest.mark.parametrize("target", TARGETS)


def launch_case(code, out):
    squares = np.arange(64, dtype=np.uint32) ** 2
    return wavesmith.run(code, "k", 64, 64, [squares, out], strict=False)


def test_temporal_divergence(target):
    out = np.zeros(64, np.uint32)
    code = wavesmith.compile(CASE, target, validate=True)
    launch_case(code, out)
    assert out.tolist() == [1, *range(2, 128, 2)]
    assert "s_mul_i32" in code.assembly  # the counter stays scalar in the loop


@pytest.mark.needs("llc-22", "ld.lld-22")
def test_the_running_check_tells_uniform_from_divergent(target):
    def launch(code):
        yield launch_case(code, np.zeros(64, np.uint32))

    counts, failure = run_checks(CASE.read_text(), target, launch)
    assert counts["checks reached"] >= 3 and not failure
    assert run_checks(CASE.read_text(), target, launch, ["r"])[1] == "not uniform: %r in @k"


def after_a_loop(inside, after):
    """Lane t leaves when %j is t % 5 + 1, by an exit that the last trip may not reach."""
    return kernel(f"""
  %limit = urem i32 %t, 5
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %test ]
  %j = add i32 %i, 1
  %enough = icmp eq i32 %i, 4
  br i1 %enough, label %early, label %test
test:
{inside}
  %more = icmp ule i32 %j, %limit
  br i1 %more, label %loop, label %done
done:
{after}
  store i32 %r, ptr addrspace(1) %p
  ret void
early:
  ret void""")


def expect(function):
    return [function(t % 5 + 1) if t % 5 < 4 else 0 for t in range(100)]


def test_an_invariant_stays_scalar_after_a_divergent_exit(target):
    inside = "%v = mul i32 %n, %n\n%w = add i32 %v, 1"
    after = (
        "%at = getelementptr i32, ptr addrspace(1) %in, i32 %w\n%r = load i32, ptr addrspace(1) %at"
    )
    code, out = run(after_a_loop(inside, after), target, data=range(10, 20), n=2)
    assert out == expect(lambda j: 15)
    assert "global_load" not in code.assembly


def test_conditions_leave_a_loop(target):
    inside = "%varies = icmp eq i32 %j, 2\n%stays = icmp eq i32 %n, 0"
    after = "%a = select i1 %varies, i32 7, i32 9\n%r = select i1 %stays, i32 %a, i32 1"
    assert run(after_a_loop(inside, after), target)[1] == expect(lambda j: 7 if j == 2 else 9)


def resource(base):
    make = "llvm.amdgcn.make.buffer.rsrc.p8.p1"
    operands = f"ptr addrspace(1) {base}, i16 0, i64 4096, i32 {0x31027000}"
    return f"%rsrc = call ptr addrspace(8) @{make}({operands})"


def buffer_call(type, name, data, offset):
    operands = f"{data}ptr addrspace(8) %rsrc, i32 0, i32 {offset}, i32 0"
    return f"call {type} @llvm.amdgcn.raw.ptr.buffer.{name}({operands})"


def count_loops(code):
    return len(re.findall("s_cbranch_execnz", code.assembly))


def test_waterfall_for_a_resource_and_an_offset(target):
    body = f"""
  %row = urem i32 %t, 3
  %base = getelementptr [8 x i32], ptr addrspace(1) %in, i32 %row
  {resource("%base")}
  %offset = and i32 %t, 12
  %pair = {buffer_call("<2 x i32>", "load.v2i32", "", "%offset")}
  %r = extractelement <2 x i32> %pair, i32 1
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    code, out = run(kernel(body), target, data=range(32))
    assert out == [t % 3 * 8 + (t & 12) // 4 + 1 for t in range(100)]
    assert count_loops(code) == 1


def test_waterfalls_for_a_store_and_an_atomic_under_a_branch(target):
    body = f"""
  %odd = trunc i32 %t to i1
  br i1 %odd, label %then, label %done
then:
  {resource("%p")}
  {buffer_call("void", "store.i32", "i32 %t, ", 0)}
  %old = {buffer_call("i32", "atomic.add.i32", "i32 1000, ", 0)}
  %ignored = {buffer_call("i32", "atomic.add.i32", "i32 %old, ", 0)}
  br label %done
done:
  ret void"""
    assert run(kernel(body), target)[1] == [(2 * t + 1000) * (t % 2) for t in range(100)]


def test_waterfall_for_an_offset_that_left_a_loop(target):
    after = f"{resource('%in')}\n%r = {buffer_call('i32', 'load.i32', '', '%offset')}"
    _, out = run(after_a_loop("%offset = shl i32 %j, 2", after), target, data=range(10, 20))
    assert out == expect(lambda j: 10 + j)


def test_a_uniform_offset_in_a_vgpr_needs_no_loop(target):
    body = f"""
  %offset = load volatile i32, ptr addrspace(1) %in
  {resource("%in")}
  %r = {buffer_call("i32", "load.i32", "", "%offset")}
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    code, out = run(kernel(body), target, data=[8, 1, 2])
    assert out == [2] * 100 and count_loops(code) == 0


def test_a_divergent_lane_index_is_taken_from_the_first_lane(target):
    body = """
  %index = add i32 %t, 3
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %t, i32 %index)
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    assert run(kernel(body), target, (32,))[1] == [3] * 32


def test_a_uniform_index_in_a_vgpr_feeds_a_scalar_load(target):
    body = """
  %float = uitofp i32 %n to float
  %half = fmul float %float, 0.5
  %index = fptoui float %half to i32
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %r = load i32, ptr addrspace(1) %at
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    code, out = run(kernel(body), target, data=range(10, 20), n=7)
    assert out == [13] * 100
    assert "global_load" not in code.assembly


def test_waterfall_for_a_load_to_lds(target):
    """Only the resource needs the loop: the LDS address goes to M0 from the first lane."""
    load = "llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %rsrc, ptr addrspace(3) @lds"
    body = f"""
  %row = urem i32 %t, 3
  %base = getelementptr i32, ptr addrspace(1) %in, i32 %row
  {resource("%base")}
  call void @{load}, i32 4, i32 0, i32 0, i32 0, i32 0)
  %at = getelementptr i32, ptr addrspace(3) @lds, i32 %t
  %r = load i32, ptr addrspace(3) %at
  store i32 %r, ptr addrspace(1) %p
  ret void"""
    text = "@lds = internal addrspace(3) global [64 x i32] poison\n" + kernel(body)
    if target == "gfx942":
        assert run(text, target, (64,), [4, 5, 6])[1] == [4 + t % 3 for t in range(64)]
    else:
        with pytest.raises(wavesmith.Unsupported, match="load.lds"):
            wavesmith.compile(text, target)
