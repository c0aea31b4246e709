"""Where every lane would loop on one address, one lane does it for the wave."""

import numpy as np
import pytest

from tests.support.ir import build, count, kernel, launch

OPERATIONS = {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "min": np.minimum,
    "max": np.maximum,
    "umin": np.minimum,
    "umax": np.maximum,
}


def program(operation, type, address="%out", volatile=""):
    """Two lanes in three take part, but not the first. Each leaves what it found in `in`."""
    return kernel(f"""
  %p = getelementptr {type}, ptr addrspace(1) %in, i32 %t
  %third = urem i32 %t, 3
  %own = getelementptr {type}, ptr addrspace(1) %out, i32 %third
  %skip = icmp eq i32 %third, 0
  br i1 %skip, label %done, label %update
update:
  %x = load {type}, ptr addrspace(1) %p
  %old = atomicrmw {volatile} {operation} ptr addrspace(1) {address}, {type} %x monotonic
  store {type} %old, ptr addrspace(1) %p
  br label %done
done:""")


def replay(operation, cell, turns):
    """What the cell ends as, in an order in which each lane finds what it says that it found."""
    while turns:
        possible = [turn for turn in turns if turn[0] == cell]
        assert possible, "no order gives these results"
        turn = min(possible, key=lambda turn: operation(*turn) != cell)
        turns.remove(turn)
        cell = operation(*turn)
    return cell


@pytest.mark.parametrize("target, lanes", [("gfx90a", 64), ("gfx1100", 32)])
@pytest.mark.parametrize("size", [4, 8])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_lanes_find_what_they_would_one_by_one(operation, size, target, lanes):
    dtype = np.dtype(f"{'i' if operation in ('min', 'max') else 'u'}{size}")
    random = np.random.default_rng(size)
    samples = random.integers(0, 256, (3, 65 * size), np.uint8).view(dtype)
    sparse = np.bitwise_and.reduce(samples)
    values = {"or": sparse, "and": ~sparse}.get(operation, samples[0])
    values[-1] = values[2]  # so that some lanes change nothing, and others do
    data, cell = values[:lanes].copy(), values[-1:].copy()
    code = build(program(operation, f"i{8 * size}"), target)
    launch(code, data, cell, size=lanes)
    assert count(code, "v_readlane") == size // 4
    assert (data[::3] == values[:lanes:3]).all()
    turns = [(data[lane], values[lane]) for lane in range(lanes) if lane % 3]
    assert replay(OPERATIONS[operation], values[-1], turns) == cell[0]


@pytest.mark.parametrize("target", ["gfx90a", "gfx1100", "gfx1100:wavefrontsize64+"])
@pytest.mark.parametrize("type, dtype", [("float", np.float32), ("double", np.float64)])
@pytest.mark.parametrize("operation, function", [("fadd", np.add), ("fsub", np.subtract)])
def test_sums_of_floats_round_as_they_would_one_by_one(operation, function, type, dtype, target):
    """The waves of the group get in each other's way, so most have to start again."""
    random = np.random.default_rng(1)
    values = (random.normal(size=257) * 10.0 ** random.integers(-2, 3, 257)).astype(dtype)
    data, cell = values[:256].copy(), values[-1:].copy()
    code = build(program(operation, type), target)
    launch(code, data, cell, size=256)
    assert count(code, "v_readlane") == data.itemsize // 4
    turns = [(data[lane], values[lane]) for lane in range(256) if lane % 3]
    assert replay(function, values[-1], turns) == cell[0]


@pytest.mark.parametrize("options", [{"address": "%own"}, {"volatile": "volatile"}])
def test_other_atomics_stay_one_for_each_lane(options):
    assert count(build(program("max", "i32", **options), "gfx1100"), "v_readlane") == 0
