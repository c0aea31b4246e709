"""Allocation and scheduling: no needless copies, and right results under pressure."""

import numpy as np
import pytest
from support.ir import TARGETS, apply, build, count, instructions, kernel, launch, mapping

import wavesmith

pytestmark = pytest.mark.parametrize("target", TARGETS)
LANES = np.arange(64, dtype=np.uint32)


def rotating_loop(size, start):
    """A loop of five trips in which each of `size` values takes the next one's place."""
    lines = [f"%s{i} = mul i32 {start}, {2 * i + 3}" for i in range(size)]
    lines += ["br label %loop", "loop:", "%n = phi i32 [ 0, %entry ], [ %m, %loop ]"]
    lines += [
        f"%v{i} = phi i32 [ %s{i}, %entry ], [ %v{(i + 1) % size}, %loop ]" for i in range(size)
    ]
    lines += ["%m = add i32 %n, 1", "%c = icmp ult i32 %m, 5", "br i1 %c, label %loop, label %done"]
    lines += ["done:", "%h0 = add i32 %v0, 0"]
    for i in range(1, size):
        lines += [f"%g{i} = mul i32 %h{i - 1}, 31", f"%h{i} = add i32 %g{i}, %v{i}"]
    return "\n".join([*lines, f"%r = add i32 %h{size - 1}, 0"])


def rotated_digest(size, start):
    digest = np.zeros(64, np.uint32)
    for i in range(size):
        digest = digest * np.uint32(31) + start * np.uint32(2 * ((i + 4) % size) + 3)
    return digest


@pytest.mark.parametrize("size", [3, 60])
def test_vector_phis_that_form_a_cycle(target, size):
    cap = 12 if target == "gfx942" else 24
    text = mapping(rotating_loop(size, "%x"), attributes=f'"amdgpu-num-vgpr"="{cap}"')
    assert (apply(text, target, LANES) == rotated_digest(size, LANES)).all()
    info = build(text, target).kernels["k"]
    assert info.vgprs <= 24 and (info.scratch_bytes > 0) == (size > 24)


@pytest.mark.parametrize("size", [3, 180])
def test_scalar_phis_that_form_a_cycle(target, size):
    text = mapping("%u = call i32 @llvm.amdgcn.readfirstlane(i32 %x)\n" + rotating_loop(size, "%u"))
    sevens = np.full(64, 7, np.uint32)
    assert (apply(text, target, sevens) == rotated_digest(size, sevens)).all()
    assert (count(build(text, target), "v_writelane") > 0) == (size > 100)


def test_unpacking_and_packing_a_vector_costs_no_copy(target):
    lines = ["%w0 = freeze <4 x i32> poison"]
    for i in range(4):
        lines += [f"%e{i} = extractelement <4 x i32> %x, i32 {i}", f"%f{i} = xor i32 %e{i}, %t"]
        lines += [f"%w{i + 1} = insertelement <4 x i32> %w{i}, i32 %f{i}, i32 {3 - i}"]
    code = build(mapping("\n".join([*lines, "%r = freeze <4 x i32> %w4"]), "<4 x i32>"), target)
    assert count(code, ("v_mov", "v_swap", "v_dual_mov")) == 0


def test_loads_rise_together_ahead_of_their_uses(target):
    lines = ["%r0 = add i32 %x, 0"]
    for i in range(1, 9):
        lines += [f"%p{i} = getelementptr i32, ptr addrspace(1) %px, i32 {64 * i}"]
        lines += [f"%v{i} = load i32, ptr addrspace(1) %p{i}", f"%r{i} = mul i32 %r{i - 1}, %v{i}"]
    text = instructions(build(mapping("\n".join([*lines, "%r = add i32 %r8, 0"])), target))
    last_load = max(i for i, line in enumerate(text) if line.startswith("global_load"))
    assert not any("vmcnt" in line for line in text[:last_load])


def test_loads_sink_rather_than_spill(target):
    lines = ["%r0 = add i32 %x, 0"]
    for i in range(1, 300):
        lines += [f"%p{i} = getelementptr i32, ptr addrspace(1) %px, i32 {2 * i}"]
        lines += [f"%v{i} = load i32, ptr addrspace(1) %p{i}"]
    lines += [f"%r{i} = mul i32 %r{i - 1}, %v{i}" for i in range(1, 300)]
    info = build(mapping("\n".join([*lines, "%r = add i32 %r299, 0"])), target).kernels["k"]
    assert info.scratch_bytes == 0 and info.vgprs <= 96


def test_inline_assembly_with_pinned_tied_and_clobbered_registers(target):
    body = """  %a = call i32 asm "v_xor_b32 $0, $1, v9", "={v7},s,{v9},~{v0},~{v1}"(i32 5, i32 %x)
  call void asm sideeffect "v_mov_b32 v2, 0\\0Av_mov_b32 v3, 0", "~{v2},~{v3}"()
  %b = call i32 asm "v_lshlrev_b32 $0, $2, $0", "=v,0,i"(i32 %a, i32 4)
  %c = add i32 %b, %a
  %r = add i32 %c, %y"""
    assert (apply(mapping(body), target, LANES, LANES + 1) == (LANES ^ 5) * 17 + LANES + 1).all()


def test_an_instruction_wider_than_the_cap_is_refused(target):
    body = '%v = call <32 x i32> asm sideeffect "", "=v"()'
    with pytest.raises(wavesmith.Unsupported, match="line 6: .* more registers"):
        build(kernel(body, attributes='"amdgpu-num-vgpr"="12"'), target)


def test_a_branch_too_far_for_its_field(target):
    filler = "\\0A".join(["v_xor_b32 $0, 0x12345, $0"] * 17001)
    body = f"""  %skip = icmp eq i32 %x, 0
  br i1 %skip, label %done, label %long
long:
  %z = call i32 asm sideeffect "{filler}", "=v,0"(i32 %x)
  br label %done
done:
  %r = phi i32 [ 9, %entry ], [ %z, %long ]"""
    code = wavesmith.compile(mapping(body), target)
    out = np.zeros(64, np.uint32)
    launch(code, np.zeros(128, np.uint32), out)
    assert count(code, "s_setpc") == 1 and (out == 9).all()


def test_an_inlined_callee_keeps_the_registers_that_a_real_one_would(target):
    top = """define void @f() {
  call void asm sideeffect "v_mov_b32 v40, 1", "~{v40}"()
  ret void
}"""
    body = """  call void asm sideeffect "v_mov_b32 v40, 7", "~{v40}"()
  call void @f()
  %r = call i32 asm sideeffect "v_mov_b32 $0, v40", "=v,~{v40}"()"""
    assert (apply(mapping(body, top=top), target, LANES) == 7).all()


def test_an_accumulator_constraint_works_only_where_there_are_agprs(target):
    text = mapping(
        """  %a = call i32 asm "v_accvgpr_mov_b32 $0, $1", "=a,a"(i32 %x)
  %r = add i32 %a, %y"""
    )
    if target == "gfx1100":
        with pytest.raises(wavesmith.Unsupported, match="constraint 'a'"):
            build(text, target)
    else:
        assert (apply(text, target, LANES, LANES) == 2 * LANES).all()


def test_a_pinned_register_past_the_cap_is_refused(target):
    body = 'call void asm sideeffect "", "~{v200}"()'
    with pytest.raises(wavesmith.Unsupported, match="names a register past"):
        build(kernel(body, attributes='"amdgpu-num-vgpr"="32"'), target)


def test_a_trap_stops_only_the_launch_that_reaches_it(target):
    text = mapping(
        """  %bad = icmp eq i32 %x, 100
  br i1 %bad, label %abort, label %fine
abort:
  call void @llvm.trap()
  unreachable
fine:
  %r = add i32 %x, 1"""
    )
    assert (apply(text, target, LANES) == LANES + 1).all()
    with pytest.raises(wavesmith.ExecutionError, match="s_trap"):
        apply(text, target, LANES + 50)


def test_a_counter_that_is_tested_before_its_step_needs_no_copy(target):
    text = mapping(
        """  %n = call i32 @llvm.amdgcn.readfirstlane(i32 %y)
  br label %loop
loop:
  %i = phi i32 [ -3, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %r, %loop ]
  %r = add i32 %sum, %x
  %next = add i32 %i, 1
  %last = icmp eq i32 %i, %n
  br i1 %last, label %done, label %loop
done:"""
    )
    assert (apply(text, target, LANES, np.int32([-1])) == 3 * LANES).all()
    assert count(build(text, target), "s_branch") == 0
