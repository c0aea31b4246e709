"""Intrinsics that only some targets have: our code against llc's, on the same random bits."""

import re
from functools import cache

import numpy as np
import pytest
from support.ir import build

import wavesmith
from bench import llvm
from wavesmith.errors import Unsupported

pytestmark = pytest.mark.needs("llc-22", "ld.lld-22")

ROW_BYTES = 128  # for each lane and operand


def scaled_conversions():
    """Not sr.pk.fp4: llc 22 loses the bytes that it should keep."""
    for byte in ("fp8", "bf8"):
        yield f"float cvt.scalef32.f32.{byte}(i32, float, i32 2)"
        yield f"2half cvt.scalef32.f16.{byte}(2half, i32, float, i32 1, i1 1)"
        yield f"2i16 cvt.scalef32.pk.{byte}.f32(2i16, float, float, float, i1 1)"
    for suffix, type in (("f32", "float"), ("f16", "half"), ("bf16", "bfloat")):
        yield f"2{type} cvt.scalef32.pk.{suffix}.fp8(i32, float, i1 1)"
        yield f"2{type} cvt.scalef32.pk.{suffix}.fp4(i32, float, i32 3)"
        yield f"32{type} cvt.scalef32.pk32.{suffix}.bf6(6i32, float)"
        yield f"i32 cvt.scalef32.sr.bf8.{suffix}(i32, {type}, i32, float, i32 1)"
        yield f"6i32 cvt.scalef32.sr.pk32.fp6.{suffix}(32{type}, i32, float)"
    yield "2i16 cvt.scalef32.pk.fp8.bf16(2i16, 2bfloat, float, i1 0)"
    yield "i32 cvt.scalef32.pk.fp4.f32(i32, float, float, float, i32 1)"
    yield "i32 cvt.scalef32.pk.fp4.f16(i32, 2half, float, i32 2)"
    yield "6i32 cvt.scalef32.pk32.fp6.f16(32half, float)"
    yield "6i32 cvt.scalef32.2xpk16.bf6.f32(16float, 16float, float)"


BYTE_CONVERSIONS = [
    "float cvt.f32.fp8(i32, i32 0)",
    "float cvt.f32.bf8(i32, i32 2)",
    "float cvt.f32.fp8(i32, i32 1)",
    "2float cvt.pk.f32.fp8(i32, i1 0)",
    "2float cvt.pk.f32.bf8(i32, i1 1)",
    "i32 cvt.pk.fp8.f32(float, float, i32, i1 0)",
    "i32 cvt.pk.bf8.f32(float, float, i32, i1 1)",
    "i32 cvt.sr.fp8.f32(float, i32, i32, i32 1)",
    "i32 cvt.sr.bf8.f32(float, i32, i32, i32 2)",
]
SCALED = "mfma.scale.f32.{}.f8f6f4.v{}i32.v{}i32"
# A type alone is an operand from memory, and 4i32 is <4 x i32>.
CALLS = {
    "gfx90a": [
        "16float mfma.f32.32x32x4bf16(2i16, 2i16, 16float, i32 0, i32 0, i32 0)",
        "4float mfma.f32.16x16x16bf16.1k(4i16, 4i16, 4float, i32 0, i32 0, i32 0)",
        "4i32 mfma.i32.16x16x16i8(i32, i32, 4i32, i32 0, i32 0, i32 0)",
    ],
    "gfx942": BYTE_CONVERSIONS,
    "gfx950": [
        *BYTE_CONVERSIONS,
        *scaled_conversions(),
        "4float mfma.f32.16x16x32.bf16(8bfloat, 8bfloat, 4float, i32 0, i32 0, i32 0)",
        "16i32 mfma.i32.32x32x32.i8(4i32, 4i32, 16i32, i32 0, i32 0, i32 0)",
        "4i32 mfma.i32.16x16x32.i8(i64, i64, 4i32, i32 0, i32 0, i32 0)",
        "4i32 smfmac.i32.16x16x128.i8(4i32, 8i32, 4i32, i32, i32 0, i32 0)",
        "16float smfmac.f32.32x32x32.f16(8half, 16half, 16float, i32, i32 0, i32 1)",
        f"4float {SCALED.format('16x16x128', 6, 4)}"
        "(6i32, 4i32, 4float, i32 2, i32 4, i32 1, i32, i32 2, i32)",
        f"16float {SCALED.format('32x32x64', 8, 8)}"
        "(8i32, 8i32, 16float, i32 4, i32 3, i32 3, i32, i32 0, i32)",
        f"16float {SCALED.format('32x32x64', 4, 6)}"
        "(4i32, 6i32, 16float, i32 4, i32 3, i32 0, i32 0, i32 0, i32 0)",
        "{i32,i32} permlane16.swap(i32, i32, i1 0, i1 0)",
        "{i32,i32} permlane32.swap(i32, i32, i1 1, i1 1)",
        "i32 bitop3.i32(i32, i32, i32, i32 27)",
        "i16 bitop3.i16(i16, i16, i16, i32 202)",
        "i16 ashr.pk.i8.i32(i32, i32, i32)",
        "i32 prng.b32(i32)",
        "2half cvt.sr.f16.f32(2half, float, i32, i1 1)",
        "2bfloat cvt.sr.bf16.f32(2bfloat, float, i32, i1 0)",
        "float fdot2.f32.bf16(2bfloat, 2bfloat, float, i1 0)",
    ],
    "gfx1201": [
        *BYTE_CONVERSIONS,
        "8float wmma.f32.16x16x16.bf16.v8f32.v8i16(8i16, 8i16, 8float)",
        "8half wmma.f16.16x16x16.f16.v8f16.v8f16(8half, 8half, 8half, i1 0)",
        "8float wmma.f32.16x16x16.fp8.bf8.v8f32.v2i32(2i32, 2i32, 8float)",
        "8i32 wmma.i32.16x16x32.iu4.v8i32.v2i32(i1 1, 2i32, i1 0, 2i32, 8i32, i1 1)",
        "8float swmmac.f32.16x16x32.f16.v8f32.v8f16.v16f16.i16(8half, 16half, 8float, i16)",
        "8i32 swmmac.i32.16x16x32.iu8.v8i32.v2i32.v4i32.i16"
        "(i1 0, 2i32, i1 1, 4i32, 8i32, i16, i1 0)",
        "float dot4.f32.bf8.fp8(i32, i32, float)",
        "half fdot2.f16.f16(2half, 2half, half)",
        "i32 permlanex16.var(i32, i32, i32, i1 0, i1 0)",
    ],
    "gfx1201:wavefrontsize64+": [
        "4float wmma.f32.16x16x16.f16.v4f32.v4f16(4half, 4half, 4float)",
        "4i32 wmma.i32.16x16x16.iu4.v4i32.i32(i1 1, i32, i1 1, i32, 4i32, i1 0)",
        "4i32 swmmac.i32.16x16x32.iu4.v4i32.i32.i32.i16(i1 1, i32, i1 0, i32, 4i32, i16, i1 0)",
    ],
    "gfx1100:wavefrontsize64+": [
        "4float wmma.f32.16x16x16.f16.v4f32.v16f16(16half, 16half, 4float)",
        "i32 permlane64.i32(i32)",
    ],
}


def spelt(type):
    return re.sub(r"^(\d+)(\w+)$", r"<\1 x \2>", type)


def module(call):
    """Lane t reads operand n from row 64 n + t of `in`, and writes its result to row t of `out`."""
    result, name, operands = re.fullmatch(r"(\S+) (\S+?)\((.*)\)", call).groups()
    lines, arguments = [], []
    for index, operand in enumerate(operands.split(", ")):
        if " " not in operand:
            lines.append(f"%p{index} = getelementptr i8, ptr addrspace(1) %row, i32 {index << 13}")
            lines.append(f"%x{index} = load {spelt(operand)}, ptr addrspace(1) %p{index}, align 16")
            operand = f"{spelt(operand)} %x{index}"
        arguments.append(operand)
    return f"""target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [{ROW_BYTES} x i8], ptr addrspace(1) %in, i32 %t
  {chr(10).join(lines)}
  %r = call {spelt(result)} @llvm.amdgcn.{name}({", ".join(arguments)})
  %to = getelementptr [{ROW_BYTES} x i8], ptr addrspace(1) %out, i32 %t
  store {spelt(result)} %r, ptr addrspace(1) %to, align 16
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="64,64" }}
"""


@cache
def llc_code(target):
    """All of a target's calls at once, as kernels k0, k1 and so on."""
    bodies = [module(call).split("\n", 1)[1].partition("attributes")[0] for call in CALLS[target]]
    kernels = "".join(body.replace("@k(", f"@k{index}(") for index, body in enumerate(bodies))
    first = module(CALLS[target][0])
    text = first.replace(bodies[0], kernels)
    return wavesmith.load(llvm.compile_ir(text, target))


def outputs(code, name):
    """Every other byte is near 0x3e, so that floats of all widths, and scales, are moderate."""
    random = np.random.default_rng(1)
    source = random.integers(0, 256, (9 * 64 * ROW_BYTES // 2, 2), np.uint8)
    source[:, 1] = source[:, 1] & 0x81 | 0x3E
    out = np.zeros((64, ROW_BYTES), np.uint8)
    wavesmith.run(code, name, grid=64, group=64, args=[source, out])
    return out


@pytest.mark.parametrize(
    ("target", "call"), [(target, call) for target, calls in CALLS.items() for call in calls]
)
def test_our_code_computes_what_llcs_does(target, call):
    expected = outputs(llc_code(target), f"k{CALLS[target].index(call)}")
    assert expected.any()
    assert np.array_equal(outputs(build(module(call), target), "k"), expected)


@pytest.mark.parametrize(("type", "name", "spare"), [("half", "f16", 13), ("bfloat", "bf16", 16)])
@pytest.mark.parametrize("high", [0, 1])
def test_stochastic_rounding_goes_up_for_its_share_of_the_noise(type, name, spare, high):
    """A quarter of a step above 1, so a quarter of the lanes round up."""
    code = build(module(f"2{type} cvt.sr.{name}.f32(2{type}, float, i32, i1 {high})"), "gfx950")
    source = np.zeros((3, 64, ROW_BYTES // 4), np.uint32)
    source[0], source[1] = 0x12345678, 0x3F800000 + (1 << spare) // 4
    source[2, :, 0] = np.arange(64) << 26
    out = np.zeros((64, ROW_BYTES // 2), np.uint16)
    wavesmith.run(code, "k", grid=64, group=64, args=[source, out])
    one = {"half": 0x3C00, "bfloat": 0x3F80}[type]
    assert out[:, high].tolist() == [one] * 48 + [one + 1] * 16
    assert set(out[:, 1 - high]) == {(0x1234, 0x5678)[high]}


@pytest.mark.parametrize(
    ("target", "other"),
    [("gfx950", "gfx1100"), ("gfx1201", "gfx90a"), ("gfx90a", "gfx1201"), ("gfx942", "gfx90a")],
)
def test_a_target_without_the_instruction_refuses_the_call_by_its_line(target, other):
    for call in CALLS[target]:
        if "fdot2.f32" not in call:
            text = module(call)
            with pytest.raises(Unsupported, match=f"on {other}, the intrinsic") as refusal:
                wavesmith.compile(text, other)
            assert "%r = call" in text.splitlines()[refusal.value.line - 1]
