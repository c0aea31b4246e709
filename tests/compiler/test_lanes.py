"""Cross-lane and matrix intrinsics."""

import numpy as np
import pytest
from support.ir import TARGETS, apply, build, count, launch, mapping

import wavesmith

LANES = np.arange(64, dtype=np.int32)
WAVE = {"gfx942": 64, "gfx1100": 32}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("readfirstlane(i32 %x)", lambda first: first),
        ("readlane(i32 %x, i32 5)", lambda first: first + 5),
        ("writelane(i32 99, i32 3, i32 %x)", lambda first: np.where(LANES == first + 3, 99, LANES)),
        ("ds.bpermute(i32 8, i32 %x)", lambda first: first + 2),
        ("ds.swizzle(i32 %x, i32 1055)", lambda first: LANES ^ 1),
        (
            "update.dpp(i32 -1, i32 %x, i32 273, i32 15, i32 15, i1 false)",
            lambda first: np.where(LANES % 16, LANES - 1, -1),
        ),
        ("mbcnt.lo(i32 -1, i32 0)", lambda first: np.minimum(LANES - first, 32)),
    ],
)
def test_values_move_between_lanes(target, call, expected):
    got = apply(mapping(f"%r = call i32 @llvm.amdgcn.{call}"), target, LANES)
    assert (got == expected(LANES // WAVE[target] * WAVE[target])).all()


@pytest.mark.parametrize("target", TARGETS)
def test_a_ballot_counts_only_active_lanes(target):
    body = """  %low = icmp ult i32 %x, 20
  %bit = and i32 %x, 1
  %odd = icmp ne i32 %bit, 0
  br i1 %odd, label %vote, label %done
vote:
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %low)
  %votes = trunc i64 %mask to i32
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %votes, %vote ]"""
    assert apply(mapping(body), target, LANES)[:2].tolist() == [0, 0xAAAAA]


@pytest.mark.parametrize(
    ("target", "halves", "floats", "call"),
    [
        ("gfx942", 4, 4, "mfma.f32.16x16x16f16({}, i32 0, i32 0, i32 0)"),
        ("gfx1100", 16, 8, "wmma.f32.16x16x16.f16.v8f32.v16f16({})"),
    ],
)
def test_an_accumulator_that_is_still_needed_is_not_overwritten(target, halves, floats, call):
    h, f = f"<{halves} x half>", f"<{floats} x float>"
    body = f"""  %a = call {f} @llvm.amdgcn.{call.format(f"{h} %x, {h} %y, {f} splat (float 1.0)")}
  %b = call {f} @llvm.amdgcn.{call.format(f"{h} %x, {h} %x, {f} %a")}
  %r = fmul {f} %a, %b"""
    out = np.zeros(64 * floats, np.float32)
    launch(build(mapping(body, h, f), target), np.repeat(np.float16([1, 2]), 64 * halves), out)
    assert (out == 33 * 49).all()


@pytest.mark.parametrize("target", TARGETS)
def test_a_dpp_move_folds_into_its_only_reader(target):
    text = mapping(
        """  %m = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 true)
  %r = sub i32 %y, %m"""
    )
    assert (
        apply(text, target, LANES, 5 * LANES) == 5 * LANES - (LANES - 1) * (LANES % 16 > 0)
    ).all()
    assert count(build(text, target), "v_mov_b32_dpp") == 0


def test_a_dpp_control_that_the_target_lacks_is_refused():
    body = "%r = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %x, i32 322, i32 15, i32 15, i1 false)"
    with pytest.raises(wavesmith.Unsupported, match="line 11: .*no DPP control 0x142"):
        build(mapping(body), "gfx1100")


def test_floats_of_8_bits_go_there_and_back():
    body = """  %packed = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %x, float %y, i32 0, i1 true)
  %one = call float @llvm.amdgcn.cvt.f32.fp8(i32 %packed, i32 2)
  %pair = call <2 x float> @llvm.amdgcn.cvt.pk.f32.fp8(i32 %packed, i1 true)
  %other = extractelement <2 x float> %pair, i32 1
  %r = fsub float %one, %other"""
    assert apply(mapping(body, "float"), "gfx942", np.float32([1.51]), np.float32([-3]))[0] == 4.5
