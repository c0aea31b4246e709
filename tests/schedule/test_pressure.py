"""Orders that spare registers, or the copies that a full register file costs."""

import numpy as np
import pytest
from support.ir import TARGETS, build, count, kernel, launch

GROUP = '"amdgpu-flat-work-group-size"="1,64"'


@pytest.mark.parametrize("target", TARGETS)
def test_values_are_made_when_their_stores_need_them(target):
    """As written, all 160 terms are made first. The 16 loaded values are enough to keep."""
    lines = ["%p = getelementptr <16 x i32>, ptr addrspace(1) %in, i32 %t"]
    lines += ["%v = load <16 x i32>, ptr addrspace(1) %p"]
    lines += [f"%x{n} = extractelement <16 x i32> %v, i32 {n}" for n in range(16)]
    for n in range(160):
        lines += [f"%a{n} = xor i32 %x{n % 16}, {n + 100}", f"%b{n} = lshr i32 %a{n}, %t"]
    lines += ["%q = getelementptr i32, ptr addrspace(1) %out, i32 %t"]
    for n in range(80):
        lines += [
            f"%s{n} = mul i32 %b{n}, %b{159 - n}",
            f"%q{n} = getelementptr inbounds i32, ptr addrspace(1) %q, i32 {32 * n}",
            f"store i32 %s{n}, ptr addrspace(1) %q{n}",
        ]
    code = build(kernel("\n".join(lines), attributes=GROUP), target)
    data = np.random.default_rng(0).integers(0, 2**32, (32, 16), np.uint32)
    out = np.zeros((80, 32), np.uint32)
    launch(code, data, out, size=32)
    terms = np.array([(data[:, n % 16] ^ n + 100) >> np.uint32(range(32)) for n in range(160)])
    assert (out == terms[:80] * terms[:79:-1]).all()
    assert code.kernels["k"].vgprs <= 64


def test_packed_floats_are_lined_up_with_few_copies():
    """Four dot products of 176 floats in registers with halves from LDS, as in attention."""
    f4, steps, rows = "<4 x float>", range(44), range(4)
    lines = [f"%p = getelementptr {f4}, ptr addrspace(1) %in, i32 %t"]
    for n in steps:
        lines += [
            f"%p{n} = getelementptr {f4}, ptr addrspace(1) %p, i32 {64 * n}",
            f"%q{n} = load {f4}, ptr addrspace(1) %p{n}",
        ]
    lines += ["br label %loop", "loop:", "%i = phi i32 [ 0, %entry ], [ %next, %loop ]"]
    lines += [
        f"%s{r}.0 = phi {f4} [ zeroinitializer, %entry ], [ %s{r}.{len(steps)}, %loop ]"
        for r in rows
    ]
    lines += ["%row = getelementptr <8 x half>, ptr addrspace(3) %keys, i32 %i"]
    for n, r in ((n, r) for n in steps for r in rows):
        at = f"{r}.{n}"
        lines += [
            f"%k{at} = getelementptr <4 x half>, ptr addrspace(3) %row, i32 {len(steps) * r + n}",
            f"%h{at} = load <4 x half>, ptr addrspace(3) %k{at}, align {8 if n % 2 else 16}",
            f"%f{at} = fpext <4 x half> %h{at} to {f4}",
            f"%s{r}.{n + 1} = call {f4} @llvm.fma.v4f32({f4} %q{n}, {f4} %f{at}, {f4} %s{at})",
        ]
    lines += ["%next = add i32 %i, 1", "%more = icmp ult i32 %next, %n"]
    lines += ["br i1 %more, label %loop, label %done", "done:"]
    lines += [f"store volatile {f4} %s{r}.{len(steps)}, ptr addrspace(1) %out" for r in rows]
    text = kernel("\n".join(lines), params=", ptr addrspace(3) %keys, i32 %n", attributes=GROUP)
    assert count(build(text, "gfx942"), "v_mov") < 30
