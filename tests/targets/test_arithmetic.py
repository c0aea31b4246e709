"""Each target's own arithmetic is selected, and gives the values that the formats define."""

import numpy as np
import pytest
from support.ir import apply, build, count, kernel, launch, mapping

import wavesmith

BITS = np.random.default_rng(0).integers(0, 1 << 32, (2, 64), np.uint32)
# The largest finite code of each, and what it stands for.
LARGEST = {
    ("gfx942", "fp8"): (0x7F, 240),
    ("gfx942", "bf8"): (0x7F, 57344),
    ("gfx950", "fp8"): (0x7E, 448),
    ("gfx950", "bf8"): (0x7B, 57344),
    ("gfx1201", "fp8"): (0x7E, 448),
}


def decoded(target, kind, codes):
    text = mapping(f"%r = call float @llvm.amdgcn.cvt.f32.{kind}(i32 %x, i32 0)", result="float")
    return apply(text, target, np.array(codes, np.uint32), dtype=np.float32)[: len(codes)]


def encoded(target, kind, values):
    call = f"%r = call i32 @llvm.amdgcn.cvt.pk.{kind}.f32(float %x, float 0.0, i32 0, i1 0)"
    found = apply(mapping(call, "float", "i32"), target, np.float32(values), dtype=np.uint32)
    return found[: len(values)].tolist()


@pytest.mark.parametrize(("target", "kind"), LARGEST)
def test_each_target_has_its_own_8_bit_floats(target, kind):
    code, value = LARGEST[target, kind]
    assert decoded(target, kind, [code, code | 0x80]).tolist() == [value, -value]
    assert encoded(target, kind, [value, -value]) == [code, code | 0x80]
    (negative_zero,) = decoded(target, kind, [0x80])
    assert np.isnan(negative_zero) if target == "gfx942" else np.signbit(negative_zero)


def test_the_ocps_formats_overflow_to_nan_and_to_infinity():
    assert encoded("gfx950", "fp8", [464, 465, -np.inf, -0.0]) == [0x7E, 0x7F, 0xFF, 0x80]
    assert encoded("gfx950", "bf8", [1e6, -1e6, 2.0**-16, 2.0**-17]) == [0x7C, 0xFC, 1, 0]


def test_the_byte_of_a_shifted_dword():
    body = "%high = lshr i32 %x, 16\n%r = call float @llvm.amdgcn.cvt.f32.fp8(i32 %high, i32 1)"
    found = apply(mapping(body, result="float"), "gfx942", np.uint32([0x40480000]), dtype="f4")
    assert found[0] == 1


def test_a_scale_divides_on_the_way_in_and_multiplies_on_the_way_out():
    body = """
  %in4 = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f32(i32 -1, <2 x float> <float 12.0, float -400.0>, i32 0, float %x, i32 2)
  %pair = call <2 x float> @llvm.amdgcn.cvt.scalef32.pk.f32.fp4(i32 %in4, float 2.0, i32 2)
  %bits = bitcast <2 x float> %pair to <2 x i32>
  %wide = shufflevector <2 x i32> %bits, <2 x i32> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 0>
  %r = insertelement <4 x i32> %wide, i32 %in4, i32 2"""  # noqa: E501
    out = np.zeros((64, 4), np.uint32)
    launch(build(mapping(body, "float", "<4 x i32>"), "gfx950"), np.full(128, 5, "f4"), out)
    assert out[0, 2] == 0xFFF5FFFF  # 12 / 4 is code 5; -100 saturates to -6
    assert out[0, :2].view(np.float32).tolist() == [6, -12]


def test_three_inputs_of_logic_are_one_instruction_on_gfx950():
    text = mapping("%a = xor i32 %x, %y\n%r = xor i32 %a, %t")
    assert count(build(text, "gfx950"), "v_bitop3_b32") == 1
    assert np.array_equal(apply(text, "gfx950", *BITS), BITS[0] ^ BITS[1] ^ np.arange(64))


@pytest.mark.parametrize("type", ["half", "bfloat"])
def test_gfx950_rounds_two_floats_at_once(type):
    body = f"""
  %one = insertelement <2 x float> poison, float %x, i32 0
  %two = insertelement <2 x float> %one, float %y, i32 1
  %r = fptrunc <2 x float> %two to <2 x {type}>"""
    text = mapping(body, "float", f"<2 x {type}>")
    x, y = np.random.default_rng(0).normal(0, 100, (2, 64)).astype(np.float32)
    assert count(build(text, "gfx950"), "v_cvt") == 1
    found, expected = (apply(text, target, x, y, np.uint32) for target in ("gfx950", "gfx942"))
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("target", ["gfx90a", "gfx950", "gfx1201"])
@pytest.mark.parametrize(("name", "function"), [("maximum", np.maximum), ("minimumnum", np.fmin)])
@pytest.mark.parametrize(("type", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_extremes_and_nans(target, name, function, type, dtype):
    x, y = (a.ravel() for a in np.meshgrid(*[np.array([1, -2, np.nan, np.inf], dtype)] * 2))
    text = mapping(f"%r = call {type} @llvm.{name}({type} %x, {type} %y)", type)
    assert np.array_equal(apply(text, target, x, y)[:16], function(x, y), equal_nan=True)


@pytest.mark.parametrize(("type", "dtype"), [("float", np.float32), ("half", np.float16)])
def test_uniform_floats_stay_on_gfx1201s_scalar_unit(type, dtype):
    body = f"""
  %product = fmul {type} %a, %b
  %difference = fsub {type} %product, %a
  %less = fcmp olt {type} %difference, %b
  %fused = call {type} @llvm.fma({type} %a, {type} %b, {type} %difference)
  %r = select i1 %less, {type} %fused, {type} %product
  store {type} %r, ptr addrspace(1) %out"""
    code = build(kernel(body, params=f", {type} %a, {type} %b"), "gfx1201")
    assert count(code, "v_") == count(code, "v_mov") + count(code, "v_dual_mov")
    for a, b, expected in ((0.5, 3, 2.5), (4, 3, 12)):
        out = np.zeros(1, dtype)
        wavesmith.run(code, "k", grid=1, args=[None, out, dtype(a), dtype(b)])
        assert out[0] == expected


@pytest.mark.parametrize(("promise", "native"), [("", 0), (", !amdgpu.ignore.denormal.mode !0", 1)])
def test_gfx90as_atomic_sum_flushes_so_it_needs_leave(promise, native):
    body = "%old = atomicrmw fadd ptr addrspace(1) %out, float 1.0 monotonic"
    text = kernel(f"{body}, !amdgpu.no.fine.grained.memory !0{promise}") + "!0 = !{}\n"
    assert count(build(text, "gfx90a"), "global_atomic_add_f32") == native
