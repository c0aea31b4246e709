"""Kinds of copy and nop that the compiler avoids."""

import numpy as np
import pytest
from support.ir import (
    TARGETS,
    apply,
    build,
    count,
    instructions,
    kernel,
    launch,
    loop_body,
    mapping,
)

LANES = np.arange(64, dtype=np.uint32)
both_targets = pytest.mark.parametrize("target", TARGETS)


def moves(lines):
    return [line for line in lines if "_mov" in line or "v_swap" in line]


@both_targets
def test_descriptors_are_put_together_before_the_loop(target):
    make = "call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1)"
    load = "call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8)"
    body = f"""%a = {make} %in, i16 0, i64 512, i32 822243328)
  %b = {make} %out, i16 0, i64 512, i32 822243328)
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %m, %loop ]
  %sum = phi i32 [ %y, %entry ], [ %r, %loop ]
  %u = {load} %a, i32 %t, i32 %n, i32 0)
  %v = {load} %b, i32 %t, i32 %n, i32 0)
  %w = xor i32 %u, %v
  %r = add i32 %sum, %w
  %m = add i32 %n, 4
  %c = icmp ult i32 %m, 40
  br i1 %c, label %loop, label %done
done:"""
    assert moves(loop_body(build(mapping(body), target))) == []


@both_targets
def test_pointers_after_a_narrow_argument_need_no_copies(target):
    text = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(i32 %unused, i32 %n, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %t
  %q = getelementptr i32, ptr addrspace(1) %b, i32 %t
  %x = load i32, ptr addrspace(1) %p
  %r = add i32 %x, %n
  store i32 %r, ptr addrspace(1) %q
  ret void
}"""
    code = build(text, target)
    out = np.zeros(64, np.uint32)
    launch(code, np.uint32(1), np.uint32(5), LANES.copy(), out)
    assert (out == LANES + 5).all() and moves(instructions(code)) == []


@both_targets
@pytest.mark.parametrize("unused", [(), (0,), (1, 2), (2, 4, 5), (0, 3, 6)])
def test_any_choice_of_arguments_is_loaded_right(target, unused):
    used = [i for i in range(11) if i not in unused]
    lines = ["%s0 = add i32 %x, 0"]
    for step, i in enumerate(used):
        lines += [f"%m{i} = mul i32 %s{step}, 3", f"%s{step + 1} = add i32 %m{i}, %a{i}"]
    params = "".join(f", i32 %a{i}" for i in range(11))
    text = mapping("\n".join([*lines, f"%r = add i32 %s{len(used)}, 0"]), params=params)
    out, expected = np.zeros(64, np.uint32), LANES
    launch(build(text, target), np.tile(LANES, 2), out, *np.arange(11, dtype=np.uint32))
    for i in used:
        expected = expected * 3 + i
    assert (out == expected).all()


def test_an_extended_sum_needs_no_register_of_zeros():
    body = "%n = trunc i64 %x to i32\n%w = zext i32 %n to i64\n%r = add i64 %w, %y"
    x = np.uint64([2**64 - 1, 5])
    assert (apply(mapping(body, "i64"), "gfx942", x)[:2] == np.uint64([2**32 - 2, 10])).all()
    assert moves(instructions(build(mapping(body, "i64"), "gfx942"))) == []


@both_targets
def test_a_uniform_sum_that_is_only_stored_is_made_in_a_vgpr(target):
    code = build(mapping("%r = add i32 %n, 7", params=", i32 %n"), target)
    out = np.zeros(64, np.uint32)
    launch(code, np.tile(LANES, 2), out, np.uint32(5))
    assert (out == 12).all() and moves(instructions(code)) == []


def test_floats_from_different_pairs_are_not_gathered_for_one_packed_product():
    body = """%a = shufflevector <4 x float> %x, <4 x float> poison, <2 x i32> <i32 1, i32 2>
  %b = shufflevector <4 x float> %y, <4 x float> poison, <2 x i32> <i32 3, i32 0>
  %n = fneg <2 x float> %b
  %r = fmul <2 x float> %a, %n"""
    code = build(mapping(body, "<4 x float>", "<2 x float>"), "gfx942")
    values = np.arange(512, dtype=np.float32).reshape(128, 4)
    out = np.zeros((64, 2), np.float32)
    launch(code, values, out)
    assert (out == values[:64, [1, 2]] * -values[64:, [3, 0]]).all()
    assert moves(instructions(code)) == []


def test_stored_data_is_left_alone_while_registers_are_spare():
    lines = []
    for i in range(6):
        lines += [f"%p{i} = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 {i}"]
        lines += [f"%q{i} = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 {i}"]
        lines += [f"%v{i} = load <4 x i32>, ptr addrspace(1) %p{i}"]
        lines += [f"store <4 x i32> %v{i}, ptr addrspace(1) %q{i}"]
    assert count(build(kernel("\n".join(lines)), "gfx942"), "s_nop") == 0
