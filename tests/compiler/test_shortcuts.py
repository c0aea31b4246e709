"""Arithmetic that takes a shorter way when its values are small or constant."""

import random

import numpy as np
import pytest
from support.ir import TARGETS, apply, build, count, launch, mapping

import wavesmith

OPCODES = ["udiv", "urem", "sdiv", "srem"]


def divided(opcode, x, y, bits):
    if opcode[0] == "s":
        x, y = (value - (value >> bits - 1 << bits) for value in (x, y))
    quotient = abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1)
    return (quotient if opcode.endswith("div") else x - quotient * y) % 2**bits


def divide(opcode, bits, target, xs, ys):
    size = bits // 8
    data = bytearray(b"".join(value.to_bytes(size, "little") for value in xs + ys))
    out = np.zeros(64 * size, np.uint8)
    code = build(mapping(f"%r = {opcode} i{bits} %x, %y", f"i{bits}"), target)
    launch(code, np.frombuffer(data, np.uint8), out)
    got = [int.from_bytes(row.tobytes(), "little") for row in out.reshape(64, size)]
    assert got == [divided(opcode, x, y, bits) for x, y in zip(xs, ys, strict=True)]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("opcode", OPCODES)
@pytest.mark.parametrize("bits", [64, 128])
def test_division_of_values_of_every_length(target, opcode, bits):
    generator = random.Random(bits)
    edges = [1, 3, 2**31, 2**32 - 1, 2**32, 2 ** (bits - 1) + 1, 2**bits - 1]
    pairs = [(x, y) for x in [0, *edges] for y in edges]
    while len(pairs) < 64:
        pairs.append(tuple(generator.getrandbits(generator.randrange(bits)) | 1 for _ in "xy"))
    divide(opcode, bits, target, [x for x, _ in pairs], [y for _, y in pairs])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("bits", "saved"), [(64, 1.5), (128, 10)])
def test_small_values_are_divided_in_fewer_steps(target, bits, saved):
    code = build(mapping(f"%r = udiv i{bits} %x, %y", f"i{bits}"), target)

    def steps(dividend):
        data = np.zeros((128, bits // 64), np.uint64)
        data[:64, 0], data[64:, 0] = 20, 7
        data[:64, -1] |= np.uint64(dividend)
        return wavesmith.run(code, "k", grid=64, group=64, args=[data, data.copy()]).instructions

    assert steps(0) * saved < steps(2**63)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("opcode", OPCODES)
def test_a_dword_is_divided_by_a_long_value(target, opcode):
    body = f"%n = and i64 %x, {2**32 - 1}\n%r = {opcode} i64 %n, %y"
    edges = [1, 7, 2**31, 2**32 - 1, 2**32, 2**32 + 1, 2**63, 2**64 - 1]
    xs, ys = np.array([(x, y) for x in edges for y in edges], np.uint64).T.copy()
    expected = [divided(opcode, int(x) % 2**32, int(y), 64) for x, y in zip(xs, ys, strict=True)]
    assert apply(mapping(body, "i64"), target, xs, ys).tolist() == expected
    assert count(build(mapping(body, "i64"), target), "v_rcp_f32") == (opcode[0] == "s")


@pytest.mark.parametrize("target", TARGETS)
def test_each_division_by_one_long_value_takes_the_short_way(target):
    def steps(body):
        code = build(mapping(body, "i64"), target)
        data, out = np.repeat(np.uint64([1000, 7]), 64), np.zeros(64, np.uint64)
        return wavesmith.run(code, "k", grid=64, group=64, args=[data, out]).instructions, out[0]

    none, _ = steps("%r = add i64 %x, %y")
    once, _ = steps("%r = sdiv i64 %x, %y")
    twice, result = steps("%q = sdiv i64 %x, %y\n%r = srem i64 %q, %y")
    assert result == 1000 // 7 % 7
    assert twice - once < once - none


@pytest.mark.parametrize("target", TARGETS)
def test_a_weighted_sum_of_bytes_is_squared_by_a_short_multiplication(target):
    body = """  %a = and i32 %x, 255
  %b = and i32 %y, 255
  %c = lshr i32 %x, 24
  %d = lshr i32 %y, 24
  %apart = sub i32 %a, %b
  %twice = shl i32 %apart, 1
  %more = add i32 %twice, %c
  %less = sub i32 %more, %d
  %slope = sub i32 %less, %b
  %r = mul i32 %slope, %slope"""
    x, y = np.random.default_rng(0).integers(0, 2**32, (2, 64))
    slope = 2 * (x & 255) - 3 * (y & 255) + (x >> 24) - (y >> 24)
    assert (apply(mapping(body), target, x.astype(np.uint32), y) == slope**2).all()
    assert count(build(mapping(body), target), "v_mul_i32_i24") == 1


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dividend", [255.0, -0.375, 2.0**-126, 2.0**-140, 2.0**127, 0.0])
def test_a_constant_dividend_is_taken_apart_once(target, dividend):
    literal = f"0x{np.float64(dividend).view(np.uint64):016X}"
    body = f"%r = fdiv float {literal}, %x, !fpmath !0"
    text = mapping(body, "float", top="!0 = !{float 2.5}")
    x = np.linspace(1, 40, 64, dtype=np.float32)
    np.testing.assert_array_max_ulp(apply(text, target, x), np.float32(dividend) / x, 2)
    assert count(build(text, target), "v_frexp_mant") == (1 if abs(dividend) >= 2.0**-126 else 2)
