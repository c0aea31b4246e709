"""Every matrix opcode against NumPy, with the layouts spelt out element by element."""

import itertools
import re

import numpy as np
import pytest
from emulator.kernels import on_lanes

from wavesmith.isa.table import opcodes
from wavesmith.isa.target import find_target

BYTE_FLOATS = {"fp8": [0, 0x40, 0x48, 0x4C], "bf8": [0, 0x40, 0x44, 0x46]}  # 0, 1, 2 and 3
DTYPES = {"f64": "f8", "f32": "f4", "xf32": "f4", "f16": "f2", "i8": "i1", "i32": "i4", "iu8": "i1"}


def matrix_ops(target, prefix):
    table = opcodes(find_target(target))
    return [table[name] for name in table.names() if name.startswith(prefix)]


def registers(values, kind):
    """From small integers as [wave, lane, item] to [register, work-item]."""
    if kind in BYTE_FLOATS:
        items = (np.take(BYTE_FLOATS[kind], abs(values)) | (values < 0) << 7).astype(np.uint8)
    elif kind == "bf16":
        items = (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    elif kind == "iu4":
        items = (values[..., ::2] & 15 | values[..., 1::2] << 4).astype(np.uint8)
    else:
        items = values.astype(DTYPES[kind])
    words = np.ascontiguousarray(items).view(np.uint32)
    return words.reshape(-1, words.shape[-1]).T


def input_layout(factor):
    """From [wave, block, row or column, k] to [wave, lane, item] (CDNA3 §7.1.4.1)."""
    waves, blocks, size, depth = factor.shape
    per_lane = depth * size * blocks // 64
    laid = np.zeros((waves, 64, per_lane), int)
    for b, i, k in np.ndindex(blocks, size, depth):
        laid[:, i + size * (b + blocks * (k // per_lane)), k % per_lane] = factor[:, b, i, k]
    return laid


def output_layout(matrix, kind):
    """The formulas of AMD's matrix instruction calculator."""
    waves, blocks, size, _ = matrix.shape
    laid = np.zeros((waves, 64, blocks * size * size // 64), int)
    for b, i, j in np.ndindex(blocks, size, size):
        lane, item = {
            (4, False): (4 * b + j, i),
            (16, False): (16 * (i // 4) + j, 4 * b + i % 4),
            (32, False): (32 * (i // 4) % 64 + j, 16 * b + 4 * (i // 8) + i % 4),
            (4, True): (16 * i + 4 * b + j, 0),
            (16, True): (16 * (i % 4) + j, i // 4),
        }[size, kind == "f64"]
        laid[:, lane, item] = matrix[:, b, i, j]
    return laid


def span(first, size):
    return f"v[{first}:{first + size - 1}]"


def execute(target, op, a, b, c, tail="", extra=None):
    """A is in v10 on, B in v18, `extra` in v26, and C moves from v28 on to v50."""
    inputs = np.zeros((18 + len(c), c.shape[1]), np.uint32)
    inputs[: len(a)], inputs[8 : 8 + len(b)], inputs[18:] = a, b, c
    inputs[16] = 0 if extra is None else extra
    moves = [f"v_mov_b32 v{50 + at}, v{28 + at}" for at in reversed(range(len(c)))]
    third = span(50, len(c)) if extra is None else "v26"
    text = (
        f"{op.mnemonic} {span(50, len(c))}, {span(10, len(a))}, {span(18, len(b))}, {third} {tail}"
    )
    return on_lanes(target, "\n".join([*moves, text]), inputs, len(c))


def random_operands(op):
    pattern = r"v_\w+?_(\w+)_(\d+)x\d+x(\d+)_(?:(\d+)b_)?([a-z]+\d+)(?:_(\w+8))?(?:_e64)?"
    result, size, depth, blocks, a_kind, b_kind = re.fullmatch(pattern, op.mnemonic).groups()
    rng, shape = np.random.default_rng(0), (2, int(blocks or 1), int(size))
    a, b, c = (rng.integers(-3, 4, (*shape, int(last))) for last in (depth, depth, size))
    return (a, a_kind), (b, b_kind or a_kind), (c, result)


@pytest.mark.parametrize("op", matrix_ops("gfx942", "v_mfma"), ids=lambda op: op.base)
def test_mfma(op):
    (a, a_kind), (b, b_kind), (c, kind) = random_operands(op)
    operands = registers(input_layout(a), a_kind), registers(input_layout(b), b_kind)
    found = execute("gfx942", op, *operands, registers(output_layout(c, kind), kind))
    assert np.array_equal(found, registers(output_layout(a @ b.swapaxes(2, 3) + c, kind), kind))


def test_mfma_broadcasts():
    (op,) = matrix_ops("gfx942", "v_mfma_f32_16x16x1f32")
    (a, _), (b, _), (c, kind) = random_operands(op)
    laid = (registers(x, kind) for x in (input_layout(a), input_layout(b), output_layout(c, kind)))
    found = execute("gfx942", op, *laid, "cbsz:1 abid:1 blgp:3")
    product = a[:, [2, 3, 2, 3]] @ b[:, [1, 2, 3, 0]].swapaxes(2, 3)
    assert np.array_equal(found, registers(output_layout(product + c, kind), kind))


@pytest.mark.parametrize("op", matrix_ops("gfx942", "v_smfmac"), ids=lambda op: op.base)
def test_smfmac(op):
    (a, a_kind), (b, b_kind), (c, kind) = random_operands(op)
    groups = a.reshape(*a.shape[:3], -1, 4)
    pairs = list(itertools.combinations(range(4), 2))
    places = np.random.default_rng(1).choice(pairs, groups.shape[:-1])
    kept, dense = np.take_along_axis(groups, places, -1), np.zeros_like(groups)
    np.put_along_axis(dense, places, kept, -1)
    kept, places = (input_layout(x.reshape(*a.shape[:3], -1)) for x in (kept, places))
    count = places.shape[-1]
    indices = (places << 2 * np.arange(count, 2 * count)).sum(-1).ravel()  # the second set
    operands = registers(kept, a_kind), registers(input_layout(b), b_kind)
    found = execute(
        "gfx942", op, *operands, registers(output_layout(c, kind), kind), "abid:1", indices
    )
    product = dense.reshape(a.shape) @ b.swapaxes(2, 3)
    assert np.array_equal(found, registers(output_layout(product + c, kind), kind))


@pytest.mark.parametrize("op", matrix_ops("gfx1100", "v_wmma"), ids=lambda op: op.base)
def test_wmma(op):
    (a, a_kind), (b, _), (c, kind) = random_operands(op)

    def accumulator(matrix):
        lanes = np.concatenate((matrix[:, 0, 0::2], matrix[:, 0, 1::2]), axis=2).swapaxes(1, 2)
        if "16" in kind:  # op_sel picks the high halves; the low ones stay 1
            lanes = np.stack((np.ones_like(lanes), lanes), axis=-1).reshape(2, 32, 16)
        return registers(lanes, kind)

    tail = "neg_lo:[1,1,0]" if kind == "i32" else "op_sel:[0,0,1]" if "16" in kind else ""
    factors = (registers(np.tile(x[:, 0], (1, 2, 1)), a_kind) for x in (a, b))
    found = execute("gfx1100", op, *factors, accumulator(c), tail)
    assert np.array_equal(found, accumulator(a @ b.swapaxes(2, 3) + c))


@pytest.mark.parametrize(
    ("target", "text", "result"),
    [
        ("gfx942", "v_mfma_f32_16x16x4_f32 v[50:53], v10, v10, 2.0", 0x40000000),
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[50:57], v[10:17], v[10:17], 2.0", 0x40000000),
        ("gfx1100", "v_wmma_f16_16x16x16_f16 v[50:57], v[10:17], v[10:17], 2.0", 0x4000),
    ],
)
def test_constant_accumulator(target, text, result):
    assert (on_lanes(target, "v_mov_b32 v50, 0\n" + text, np.zeros((8, 64))) == result).all()
