"""Vectors of i16 are computed two elements at a time, and give NumPy's results."""

import numpy as np
import pytest

from tests.support.ir import TARGETS, build, count, launch, mapping

EDGES = [0, 1, 2, 15, 16, 0x7FFE, 0x7FFF, 0x8000, 0x8001, 0xFFFE, 0xFFFF]
RANDOM = np.random.default_rng(0)
DATA = np.where(
    RANDOM.random((2, 64, 4)) < 0.5,
    RANDOM.choice(EDGES, (2, 64, 4)),
    RANDOM.integers(0, 1 << 16, (2, 64, 4)),
)
TYPE = "<4 x i16>"


def signed(x):
    return x - (x >> 15 << 16)


def saturated(x):
    return np.clip(x, -0x8000, 0x7FFF)


INSTRUCTIONS = {
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "xor": lambda x, y: x ^ y,
    "shl": lambda x, y: x << y,
    "lshr": lambda x, y: x >> y,
    "ashr": lambda x, y: signed(x) >> y,
}
INTRINSICS = {
    "smin": lambda x, y: np.minimum(signed(x), signed(y)),
    "smax": lambda x, y: np.maximum(signed(x), signed(y)),
    "umin": np.minimum,
    "umax": np.maximum,
    "sadd.sat": lambda x, y: saturated(signed(x) + signed(y)),
    "ssub.sat": lambda x, y: saturated(signed(x) - signed(y)),
    "uadd.sat": lambda x, y: np.minimum(x + y, 0xFFFF),
    "usub.sat": lambda x, y: np.maximum(x - y, 0),
}


def check(body, target, expected, data=DATA):
    code = build(mapping(body, TYPE), target)
    out = np.zeros((64, 4), np.uint16)
    launch(code, data.astype(np.uint16), out)
    assert (out == expected & 0xFFFF).all()
    return code


def call(name, *operands):
    return f"%r = call {TYPE} @llvm.{name}.v4i16({', '.join(f'{TYPE} {x}' for x in operands)})"


def vector(numbers):
    return "<" + ", ".join(f"i16 {number}" for number in numbers) + ">"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", [*INSTRUCTIONS, *INTRINSICS])
def test_one_instruction_for_each_pair(name, target):
    x, y = DATA[0], DATA[1] % 16 if "sh" in name else DATA[1]
    body = f"%r = {name} {TYPE} %x, %y" if name in INSTRUCTIONS else call(name, "%x", "%y")
    code = check(body, target, (INSTRUCTIONS | INTRINSICS)[name](x, y), np.array([x, y]))
    assert count(code, "v_xor" if name == "xor" else "v_pk_") == 2
    assert count(code, "v_perm") == 0


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("numbers", [(5, 5, -3, -3), (999, 999, -999, -999), (7, 0, 0, 7)])
def test_constants(numbers, target):
    body = f"%m = mul {TYPE} %x, {vector(numbers)}\n%r = add {TYPE} %m, %y"
    check(body, target, DATA[0] * numbers + DATA[1])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("order", [(1, 0, 3, 2), (0, 0, 3, 3)])
def test_halves_are_read_in_place(order, target):
    mask = ", ".join(f"i32 {index}" for index in order)
    body = f"%s = shufflevector {TYPE} %y, {TYPE} poison, <4 x i32> <{mask}>\n"
    code = check(body + f"%r = sub {TYPE} %x, %s", target, DATA[0] - DATA[1][:, order])
    assert count(code, "v_perm") == count(code, "v_alignbit") == 0


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("low", ["%x", "%y"])
@pytest.mark.parametrize("amounts", [None, (3, 17, 16, 1)])
def test_funnel_shifts(amounts, low, target):
    joined = DATA[0] << 16 | DATA[int(low == "%y")]
    by, written = (np.array(amounts), vector(amounts)) if amounts else (DATA[1], "%y")
    check(call("fshl", "%x", low, written), target, joined << by % 16 >> 16)
    check(call("fshr", "%x", low, written), target, joined >> by % 16)


@pytest.mark.parametrize("target", TARGETS)
def test_absolute_value_and_byte_swap(target):
    check(f"%r = call {TYPE} @llvm.abs.v4i16({TYPE} %x, i1 false)", target, abs(signed(DATA[0])))
    check(call("bswap", "%x"), target, DATA[0] >> 8 | DATA[0] << 8)
