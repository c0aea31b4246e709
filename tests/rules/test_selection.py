"""Idioms in IR reach the instructions that the built-in rules are there for, and run right."""

import numpy as np
import pytest
from support.small_kernels import TARGETS, kernel, run

LOAD = """
  %q = getelementptr [3 x i32], ptr addrspace(1) %in, i32 %t
  %qb = getelementptr i32, ptr addrspace(1) %q, i32 1
  %qc = getelementptr i32, ptr addrspace(1) %q, i32 2
  %a = load i32, ptr addrspace(1) %q
  %b = load i32, ptr addrspace(1) %qb
  %c = load i32, ptr addrspace(1) %qc
"""
RANDOM = np.random.default_rng(0)
WORDS = RANDOM.integers(0, 1 << 32, (100, 3), np.uint32)
A, B, C = WORDS.T.copy()


def selected(body, target, data=WORDS):
    text = kernel(f"{LOAD}{body}\n  store i32 %r, ptr addrspace(1) %p\n  ret void")
    code, out = run(text, target, data=data)
    return code.assembly, np.uint32(out)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("extend, dtype", [("zext", np.uint8), ("sext", np.int8)])
def test_dot_product(target, extend, dtype):
    body = "  %va = bitcast i32 %a to <4 x i8>\n  %vb = bitcast i32 %b to <4 x i8>\n"
    for i, (before, after) in enumerate(zip("c s t1 u".split(), "s t1 u r".split(), strict=True)):
        for name in "ab":
            body += f"  %{name}{i} = extractelement <4 x i8> %v{name}, i32 {i}\n"
            body += f"  %w{name}{i} = {extend} i8 %{name}{i} to i32\n"
        body += f"  %m{i} = mul i32 %wa{i}, %wb{i}\n  %{after} = add i32 %{before}, %m{i}\n"
    assembly, out = selected(body, target)
    products = A.view(dtype).astype(np.int64) * B.view(dtype)
    assert "v_dot4" in assembly
    assert (out == (products.reshape(-1, 4).sum(1) + C).astype(np.uint32)).all()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "lines, opcode, expected",
    [
        (
            "x = shl %a, 8; y = and %x, 16711680; z = and %b, -16776961; r = or %y, %z",
            "v_perm_b32",
            A << 8 & 0xFF0000 | B & 0xFF0000FF,
        ),
        (
            "x = and %a, %b; y = or %b, %a; z = and %c, %y; r = or %z, %x",
            "v_bfi_b32",
            A & B | (A | B) & C,
        ),
        ("x = mul %a, %b; r = add %c, %x", "v_mad_u64_u32", A * B + C),
        (
            "w = and %b, 31; x = shl -1, %w; y = xor %x, -1; r = and %y, %a",
            "v_bfe_u32",
            A & (1 << (B & 31)) - 1,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value[:2] == "v_" else "",
)
def test_integer_idioms(target, lines, opcode, expected):
    parts = [line.split(maxsplit=3) for line in lines.split(";")]
    body = "\n".join(f"  %{name} = {op} i32 {operands}" for name, _, op, operands in parts)
    assembly, out = selected(body, target)
    assert opcode in assembly and (out == expected).all()


@pytest.mark.parametrize("target", TARGETS)
def test_mixed_fma_of_a_negated_dword_with_clamped_sum(target):
    """Negating a float changes the sign of its high half only."""
    halves = (RANDOM.integers(-8, 9, (100, 6)) / 8).astype(np.float16)
    body = """
  %f = bitcast i32 %a to float
  %g = fneg float %f
  %va = bitcast float %g to <2 x half>
  %vb = bitcast i32 %b to <2 x half>
  %ha = extractelement <2 x half> %va, i32 0
  %hb = extractelement <2 x half> %vb, i32 1
  %x = fpext half %ha to float
  %y = fpext half %hb to float
  %z = call float @llvm.fma.f32(float %x, float %y, float %x)
  %s = fadd float %z, 0.125
  %l = call float @llvm.maxnum.f32(float %s, float 0.0)
  %u = call float @llvm.minnum.f32(float %l, float 1.0)
  %r = bitcast float %u to i32"""
    assembly, out = selected(body, target, halves.view(np.uint32))
    assert "v_fma_mix_f32" in assembly and "clamp" in assembly
    expected = np.clip(halves[:, 0].astype(np.float32) * (halves[:, 3] + 1) + 0.125, 0, 1)
    assert (out.view(np.float32) == expected).all()
