"""Ballots, reductions over the wave, clocks, and `llvm.powi`: what HIP's headers call."""

import operator

import numpy as np
import pytest
from support.ir import TARGETS, apply, build, mapping

from wavesmith.errors import InputError, Unsupported

WAVE = {"gfx942": 64, "gfx1100": 32}
X = np.random.default_rng(1).integers(-5, 5, 64).astype(np.int32)
Y = np.random.default_rng(2).integers(-5, 5, 64).astype(np.int32)
ORDERS = (operator.gt, operator.ge, operator.lt, operator.le)


def masks(votes, target):
    """For each lane, the exclusive or of the halves of its wave's mask."""
    halves = np.packbits(votes, bitorder="little").view(np.int32)
    return np.repeat(halves[0] ^ halves[1] if WAVE[target] == 64 else halves, WAVE[target])


def vote(call, target, prelude=""):
    body = f"""{prelude}
  %mask = call i64 @llvm.amdgcn.{call}
  %halves = bitcast i64 %mask to <2 x i32>
  %r = call i32 @llvm.vector.reduce.xor.v2i32(<2 x i32> %halves)"""
    return apply(mapping(body), target, X, Y)


@pytest.mark.parametrize("target", TARGETS)
def test_icmp_is_a_ballot_of_each_predicate(target):
    unsigned = [order(X.view(np.uint32), Y.view(np.uint32)) for order in ORDERS]
    outcomes = [X == Y, X != Y, *unsigned, *(order(X, Y) for order in ORDERS)]
    for number, votes in enumerate(outcomes, 32):
        got = vote(f"icmp.i64.i32(i32 %x, i32 %y, i32 {number})", target)
        assert (got == masks(votes, target)).all(), number


@pytest.mark.parametrize("target", TARGETS)
def test_fcmp_is_a_ballot_of_each_predicate(target):
    prelude = """  %whole = sitofp i32 %x to float
  %zero = icmp eq i32 %x, 0
  %a = select i1 %zero, float 0x7FF8000000000000, float %whole
  %b = sitofp i32 %y to float"""
    outcome = np.select([X == 0, X == Y, X > Y], [8, 1, 2], 4)  # a predicate is a set of these
    for number in range(16):
        got = vote(f"fcmp.i64.f32(float %a, float %b, i32 {number})", target, prelude)
        assert (got == masks(outcome & number != 0, target)).all(), number


def test_an_unknown_predicate_is_an_error():
    with pytest.raises(InputError, match="7 is not a predicate"):
        vote("icmp.i64.i32(i32 %x, i32 %y, i32 7)", "gfx942")


@pytest.mark.parametrize("target", TARGETS)
def test_an_inverse_ballot_gives_each_lane_its_vote_back(target):
    mask = f"i{WAVE[target]}"
    body = f"""  %less = icmp slt i32 %x, %y
  %mask = call {mask} @llvm.amdgcn.ballot.{mask}(i1 %less)
  %own = call i1 @llvm.amdgcn.inverse.ballot.{mask}({mask} %mask)
  %r = zext i1 %own to i32"""
    assert (apply(mapping(body), target, X, Y) == (X < Y)).all()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("bits", [32, 64])
@pytest.mark.parametrize(
    ("name", "combine"),
    [
        ("add", np.add),
        ("and", np.bitwise_and),
        ("or", np.bitwise_or),
        ("xor", np.bitwise_xor),
        ("min", np.minimum),
        ("max", np.maximum),
        ("umin", np.minimum),
        ("umax", np.maximum),
    ],
)
def test_a_reduction_takes_only_active_lanes(target, bits, name, combine):
    body = f"""  %takes = icmp sgt i{bits} %y, 2
  br i1 %takes, label %reduce, label %done
reduce:
  %total = call i{bits} @llvm.amdgcn.wave.reduce.{name}.i{bits}(i{bits} %x, i32 0)
  br label %done
done:
  %r = phi i{bits} [ 0, %entry ], [ %total, %reduce ]"""
    dtype = f"{'u' if name[0] == 'u' else 'i'}{bits // 8}"
    x, active = (X * 0x01010101 | 16).astype(dtype), Y > 2
    waves = zip(x.reshape(-1, WAVE[target]), active.reshape(-1, WAVE[target]), strict=True)
    totals = np.array([combine.reduce(row[takes], dtype=dtype) for row, takes in waves])
    got = apply(mapping(body, f"i{bits}"), target, x, Y.astype(dtype))
    assert (got == np.where(active, np.repeat(totals, WAVE[target]), 0)).all()


@pytest.mark.parametrize("target", [*TARGETS, "gfx1201"])
@pytest.mark.parametrize("clock", ["readcyclecounter", "readsteadycounter"])
def test_two_readings_of_a_clock_stay_apart_and_in_order(target, clock):
    body = f"""  %start = call i64 @llvm.{clock}()
  call void @llvm.amdgcn.s.sleep(i32 1)
  %end = call i64 @llvm.{clock}()
  %r = sub i64 %end, %start"""
    elapsed = apply(mapping(body, "i64"), target, X.astype(np.int64))
    assert ((elapsed > 0) & (elapsed < 100)).all()


@pytest.mark.parametrize("target", TARGETS)
def test_getreg_reads_a_field_of_the_mode(target):
    denormal_modes = 1 | 4 << 6 | 3 << 11
    body = f"%r = call i32 @llvm.amdgcn.s.getreg(i32 {denormal_modes})"
    assert (apply(mapping(body), target, X) == 15).all()


def test_a_clock_that_the_target_lacks_is_refused():
    with pytest.raises(Unsupported, match="memtime"):
        build(mapping("%r = call i64 @llvm.amdgcn.s.memtime()", "i64"), "gfx1100")


@pytest.mark.parametrize("target", TARGETS)
def test_cvt_off_takes_sixteenths(target):
    body = "%r = call float @llvm.amdgcn.cvt.off.f32.i4(i32 %x)"
    assert (apply(mapping(body, "i32", "float"), target, X, dtype=np.float32) == X / 16).all()


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("type", "dtype"), [("half", "f2"), ("float", "f4"), ("double", "f8")])
@pytest.mark.parametrize("exponent", ["0", "5", "-6", "%n"])
def test_powi_takes_negative_bases_and_exponents(target, type, dtype, exponent):
    body = f"""  %n = fptosi {type} %y to i32
  %r = call {type} @llvm.powi({type} %x, i32 {exponent})"""
    x = X + 0.5
    expected = x ** (Y if exponent == "%n" else int(exponent))
    got = apply(mapping(body, type), target, x.astype(dtype), Y.astype(dtype))
    np.testing.assert_allclose(got, expected, rtol=2 * np.finfo(dtype).eps)
