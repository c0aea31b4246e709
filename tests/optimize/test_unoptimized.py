import numpy as np
import pytest
from support.ir import apply, mapping
from support.naive_kernels import GROUPS, INPUT_SIZE, LANES, SLOTS, NaiveKernel
from support.small_kernels import kernel, run

import wavesmith

DATA = np.random.default_rng(0).integers(-9, 10, INPUT_SIZE).astype(np.float32)
TILE = "@tile = internal addrspace(3) global [100 x i32] undef\n"

ROW_SUMS = """
define amdgpu_kernel void @k(float* noalias %out, float* noalias %in) #0 {
entry:
  %sums = alloca [2 x float]
  store <2 x float> zeroinitializer, float* %sums
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %top
top:
  %i = phi i32 [0, %entry], [%next, %body]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, TRIPS
  br i1 %more, label %body, label %exit
body:
  %a = mul i32 %lane, 1000
  %b = add nsw i32 %i, %a
  %c = mul i32 %group, 64000
  %index = add nsw i32 %b, %c
  %p = getelementptr inbounds float, float* %in, i32 %index
  %x = load float, float* %p
  %second = getelementptr float, float* %sums, i32 1
  %s0 = load float, float* %sums
  %s1 = load float, float* %second
  %t0 = fadd float %s0, %x
  %t1 = fadd float %s1, %x
  store float %t0, float* %sums
  store float %t1, float* %second
  br label %top
exit:
  %both = load <2 x float>, float* %sums
  store <2 x float> %both, float* %out
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
"""


@pytest.mark.parametrize("seed", range(24))
def test_random_loops(seed):
    case = NaiveKernel(seed)
    code = wavesmith.compile(case.text, ("gfx942", "gfx1100")[seed % 2], validate=True)
    out = np.zeros((GROUPS * LANES, SLOTS), np.float32)
    wavesmith.run(code, "k", GROUPS * LANES, LANES, [out, DATA])
    assert out.tolist() == case.expected(DATA)


@pytest.mark.parametrize("trips", [256, 251])
def test_a_loop_is_rotated_unrolled_packed_and_addressed_in_32_bits(trips):
    code = wavesmith.compile(ROW_SUMS.replace("TRIPS", str(trips)), "gfx942")
    out = np.zeros(2, np.float32)
    result = wavesmith.run(code, "k", 1, 1, [out, DATA])
    assert (out == DATA[:trips].sum()).all() and result.instructions < 3 * trips
    text = code.assembly
    assert text.count("branch") == 1 and "global_load_dwordx4" in text and "v_pk_add_f32" in text
    assert not any(word in text for word in ("flat_load", "scratch_", "v_lshl_add_u64", "v_addc"))


def test_an_index_that_may_wrap_is_not_taken_apart():
    body = """%far = add i32 %t, %n
      %back = add i32 %far, %n
      %q = getelementptr i32, ptr addrspace(1) %in, i32 %back
      %x = load i32, ptr addrspace(1) %q
      store i32 %x, ptr addrspace(1) %p
      ret void"""
    variable = "entry:\n %v = alloca i32, addrspace(5)\n store i32 %n, ptr addrspace(5) %v\n"
    text = kernel(body).replace("entry:\n", variable)
    assert run(text, "gfx942", (3,), data=(7, 8, 9), n=-(2**31))[1] == [7, 8, 9]


def test_a_pointer_keeps_its_space_round_a_loop():
    body = """%flat = addrspacecast ptr addrspace(3) @tile to ptr
      %own = getelementptr i32, ptr %flat, i32 %t
      br label %loop
    loop:
      %q = phi ptr [%own, %entry], [%next, %loop]
      %i = phi i32 [0, %entry], [%j, %loop]
      store i32 %i, ptr %q
      %next = getelementptr i32, ptr %q, i32 4
      %j = add i32 %i, 1
      %more = icmp ult i32 %j, %n
      br i1 %more, label %loop, label %done
    done:
      %x = load i32, ptr getelementptr (
          i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i32 9)
      store i32 %x, ptr addrspace(1) %p
      ret void"""
    code, out = run(TILE + kernel(body), "gfx942", (4,), n=5)
    assert out == [2] * 4 and "flat_load" not in code.assembly and "flat_store" not in code.assembly


@pytest.mark.parametrize("target", ["gfx942", "gfx1100", "gfx90a"])
def test_a_pointer_into_either_of_two_spaces_stays_flat(target):
    body = """%variable = alloca i32
      store i32 1, ptr %variable
      %flat = addrspacecast ptr addrspace(3) @tile to ptr
      %shared = getelementptr i32, ptr %flat, i32 %t
      store i32 2, ptr %shared
      %odd = trunc i32 %t to i1
      %either = select i1 %odd, ptr %shared, ptr %variable
      %old = atomicrmw add ptr %either, i32 10 monotonic
      %private = call i1 @llvm.amdgcn.is.private(ptr %variable)
      %x = load i32, ptr %variable
      %y = select i1 %private, i32 %x, i32 0
      %sum = add i32 %y, %old
      store i32 %sum, ptr addrspace(1) %p
      ret void"""
    assert run(TILE + kernel(body), target, (4,))[1] == [12, 3, 12, 3]


@pytest.mark.parametrize("kind", ["", "volatile "])
def test_only_unoptimised_ir_gets_the_passes(kind):
    listings = []
    body = """%q = getelementptr i32, ptr addrspace(1) %p, i32 %n
      store i32 1, ptr addrspace(1) %q
      ret void"""
    steps = ["simplify", "optimize"]
    variable = f"entry:\n %v = alloca i32, addrspace(5)\n store {kind}i32 %n, ptr addrspace(5) %v\n"
    text = kernel(body).replace("entry:\n", variable)
    wavesmith.compile(text, "gfx942", print_after=steps, show=listings.append)
    before, after = (listing.partition("\n")[2] for listing in listings)
    assert (before == after) == bool(kind)


def test_a_call_through_an_alias():
    """ROCm's device libraries have these until the optimiser has run."""
    top = """@other = internal alias i32 (i32), ptr @twice
    define i32 @twice(i32 %x) {
      %y = add i32 %x, %x
      ret i32 %y
    }
    """
    body = "%x = call i32 @other(i32 %t)\n store i32 %x, ptr addrspace(1) %p\n ret void"
    assert run(top + kernel(body), "gfx942", (3,))[1] == [0, 2, 4]


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_a_double_leaves_a_rotated_loop_whole(target):
    text = mapping(
        """  %flat = addrspacecast ptr addrspace(1) %py to ptr
  br label %test
test:
  %n = phi i32 [ 0, %entry ], [ %m, %body ]
  %sum = phi double [ %x, %entry ], [ %next, %body ]
  %more = icmp ult i32 %n, %t
  br i1 %more, label %body, label %done
body:
  %term = load double, ptr %flat
  %next = fadd double %sum, %term
  %m = add i32 %n, 1
  br label %test
done:
  %r = fmul double %sum, %sum""",
        "double",
    )
    x, y = np.arange(64.0), np.full(64, 0.5)
    assert (apply(text, target, x, y) == (1.5 * x) ** 2).all()
