import math
import random

import pytest

from tests.support.small_kernels import TARGETS, WAVE_SIZES, kernel, run
from wavesmith.uniformity.report import analyze

IDS = """
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
"""
DERIVED = """
  %by64 = lshr i32 %t, 6
  %by32 = udiv i32 %t, 32
  %low = icmp ult i32 %t, 128
  %odd = icmp ult i32 %t, 100
  ret void"""


@pytest.mark.parametrize(
    ("shape", "whole_groups", "target", "uniform"),
    [
        (None, True, "gfx942", ""),
        ((256, 1, 1), False, "gfx942", "y z by64 low"),
        ((200, 1, 1), False, "gfx1100", "y z by64 by32 low"),
        ((128, 2, 2), True, "gfx942", "y z by64 low"),
        ((128, 2, 2), False, "gfx942", "low"),
        ((96, 2, 1), True, "gfx942", "z low"),
        ((96, 2, 1), True, "gfx1100", "y z by64 by32 low"),
        ((65, 2, 1), True, "gfx1100", "z low"),
        ((8, 8, 4), True, "gfx942", "z by64 by32 low"),
    ],
)
def test_ids_that_are_constant_in_a_wave(shape, whole_groups, target, uniform):
    report = analyze(kernel(IDS + DERIVED, shape, whole_groups), target)["k"]
    assert {"y", "z", "by64", "by32", "low", "odd"} - set(report.divergent) == set(uniform.split())


OPERATIONS = {
    "add": lambda a, b: a + b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "mul": lambda a, b: a * b,
    "shl": lambda a, b: a << b,
    "lshr": lambda a, b: a >> b,
    "ashr": lambda a, b: (a ^ 1 << 31) - (1 << 31) >> b,
    "ult": lambda a, b: a < b,
    "ugt": lambda a, b: a > b,
    "sle": lambda a, b: a ^ 1 << 31 <= b ^ 1 << 31,
}
SHAPES = [(256, 1, 1), (200, 1, 1), (64, 3, 1), (16, 4, 3), (96, 2, 1), (65, 2, 1), (32, 3, 2)]


def random_arithmetic(rng, shape, n):
    """Lines of IR, and the value of each name in every work-item."""
    width, height, _ = shape
    items = range(math.prod(shape))
    values = {
        "%t": [i % width for i in items],
        "%y": [i // width % height for i in items],
        "%z": [i // width // height for i in items],
        "%n": [n] * len(items),
    }
    lines = []
    for number in range(14):
        op, a, name = rng.choice(list(OPERATIONS)), rng.choice(list(values)), f"%v{number}"
        b = rng.choice([*values, 1, 16, 31, 32, 63, 64, 127, 128, 192, 2**32 - 64])
        b = rng.choice((1, 4, 5, 6, 6, 7, 26)) if "sh" in op else b
        right = values.get(b) or [b] * len(items)
        values[name] = [OPERATIONS[op](x, y) % 2**32 for x, y in zip(values[a], right, strict=True)]
        if op in ("ult", "ugt", "sle"):
            lines += [f"{name}.c = icmp {op} i32 {a}, {b}", f"{name} = zext i1 {name}.c to i32"]
        else:
            lines.append(f"{name} = {op} i32 {a}, {b}")
    return "\n".join(lines), values


@pytest.mark.parametrize("target", TARGETS)
def test_what_is_called_uniform_is_equal_in_each_wave(target):
    rng, size = random.Random(3), WAVE_SIZES[target]
    for _ in range(200):
        shape = rng.choice(SHAPES)
        text, values = random_arithmetic(rng, shape, rng.getrandbits(32))
        divergent = analyze(kernel(f"{IDS}{text}\nret void", shape), target)["k"].divergent
        for name, lanes in values.items():
            is_equal = all(value == lanes[item & -size] for item, value in enumerate(lanes))
            assert is_equal or name[1:] in divergent, (shape, text, name)


def store_at_own_place(shape):
    return f"""
  %rows = mul i32 %z, {shape[1]}
  %row = add i32 %rows, %y
  %skip = mul i32 %row, {shape[0]}
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %skip
  store i32 %r, ptr addrspace(1) %q
  ret void"""


def look_up(index, name):
    return f"""
  {name}.index = and i32 {index}, 255
  {name}.at = getelementptr i32, ptr addrspace(1) %in, i32 {name}.index
  {name} = load i32, ptr addrspace(1) {name}.at"""


@pytest.mark.parametrize("target", TARGETS)
def test_compiled_code_agrees(target):
    """A load takes an index that is thought uniform from the first lane."""
    rng = random.Random(4)
    for _ in range(40):
        shape, n = rng.choice(SHAPES), rng.getrandbits(31)
        text, values = random_arithmetic(rng, shape, n)
        total = "0"
        for number in range(14):
            text += look_up(f"%v{number}", f"%l{number}")
            text += f"\n%s{number} = add i32 {total}, %l{number}"
            total = f"%s{number}"
        text += f"\n%r = or i32 {total}, 0" + store_at_own_place(shape)
        _, out = run(kernel(IDS + text, shape), target, shape, range(256), n)
        columns = [values[f"%v{number}"] for number in range(14)]
        assert out == [sum(v & 255 for v in row) for row in zip(*columns, strict=True)], text


@pytest.mark.parametrize("target", TARGETS)
def test_a_partial_workgroup_has_shorter_rows(target):
    shape = (64, 2, 1)
    body = IDS + look_up("%y", "%r") + store_at_own_place(shape)
    _, out = run(kernel(body, shape, whole_groups=False), target, shape, [5, 6], grid=(10, 2, 1))
    assert out == [5] * 10 + [0] * 54 + [6] * 10 + [0] * 54


@pytest.mark.parametrize("target", TARGETS)
def test_a_load_by_the_number_of_the_wave_is_scalar(target):
    shape = (192, 1, 1)
    body = f"{IDS}%w = lshr i32 %t, 6" + look_up("%w", "%r") + store_at_own_place(shape)
    code, out = run(kernel(body, shape), target, shape, [5, 6, 7])
    assert out == [5] * 64 + [6] * 64 + [7] * 64
    assert "global_load" not in code.assembly


@pytest.mark.parametrize("target", TARGETS)
def test_a_branch_between_waves_needs_no_mask(target):
    body = """
  %c = icmp ult i32 %t, 64
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr addrspace(1) %p
  br label %done
done:
  ret void"""
    code, out = run(kernel(body, (100, 1, 1)), target)
    assert out == [1] * 64 + [0] * 36
    assert "s_cbranch_scc" in code.assembly and "s_cbranch_exec" not in code.assembly
