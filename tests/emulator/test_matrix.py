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


def new_ops(target, prefix):
    """Those that gfx942 lacks, but for the ones with a format of their own choosing."""
    known = {op.name for op in matrix_ops("gfx942", prefix)}
    ops = [op for op in matrix_ops(target, prefix) if op.name not in known]
    return [op for op in ops if "f8f6f4" not in op.name and "ld_scale" not in op.name]


@pytest.mark.parametrize("op", new_ops("gfx950", "v_mfma"), ids=lambda op: op.base)
def test_gfx950s_deeper_mfma(op):
    (a, a_kind), (b, b_kind), (c, kind) = random_operands(op)
    operands = registers(input_layout(a), a_kind), registers(input_layout(b), b_kind)
    found = execute("gfx950", op, *operands, registers(output_layout(c, kind), kind))
    assert np.array_equal(found, registers(output_layout(a @ b.swapaxes(2, 3) + c, kind), kind))


def in_two_runs(factor):
    """The first half of a lane's items comes from the first half of k (CDNA4 §7.5.1)."""
    return np.concatenate([input_layout(half) for half in np.split(factor, 2, axis=-1)], axis=-1)


@pytest.mark.parametrize(("size", "depth"), [(16, 128), (32, 64)])
def test_scaled_mfma_of_8_bits_by_4(size, depth):
    (op,) = matrix_ops("gfx950", f"v_mfma_scale_f32_{size}x{size}")
    rng = np.random.default_rng(0)
    a, b = rng.integers(-3, 4, (2, 2, 1, size, depth))
    powers = rng.integers(-2, 3, (2, 1, size, depth // 32))
    nibbles = np.take([0, 2, 4, 5], abs(b)) | (b < 0) << 3
    scales = (input_layout(powers) + 127 << 16 | 127).ravel()  # A's in byte 2, and B's in byte 0
    bytes_ = np.take([0, 0x38, 0x40, 0x44], abs(a)) | (a < 0) << 7
    count = size * size // 64
    inputs = [*registers(in_two_runs(bytes_), "i8"), *registers(input_layout(nibbles), "iu4")]
    text = f"{op.mnemonic} {span(50, count)}, v[10:17], v[18:21], 0, v22, v22"
    found = on_lanes("gfx950", text + " op_sel_hi:[1,0,0] blgp:4", [*inputs, scales], count)
    product = 4 * (a * np.repeat(2.0**powers, 32, axis=-1)) @ b.swapaxes(2, 3)  # whole numbers
    expected = registers(output_layout(product, "f32"), "f32").view(np.float32) / 4
    assert np.array_equal(found.view(np.float32), expected)


@pytest.mark.parametrize("kind", ["f32", "f16"])
@pytest.mark.parametrize("wave_size", [32, 64])
def test_rdna4s_wmma(kind, wave_size):
    """Lane and item by the bits of k and of the row, as in RDNA4 §7.12.2."""
    a, b, c = np.random.default_rng(0).integers(-3, 4, (3, 16, 16))

    def laid(matrix, place):
        lanes = np.zeros((1, wave_size, 256 // wave_size), int)
        for row, column in np.ndindex(16, 16):
            group, item = place(row)
            lanes[0, 16 * group + column, item] = matrix[row, column]
        return lanes

    def factor(k):
        return (k >> 2 & 1, k >> 3 << 2 | k & 3) if wave_size == 32 else divmod(k, 4)

    def result(row):
        return divmod(row, 8) if wave_size == 32 else (row >> 3 | row >> 1 & 2, row & 3)

    inputs = [registers(laid(x, factor), "f16") for x in (a.T, b)]
    inputs.append(registers(laid(c, result), kind))
    width, count = len(inputs[0]), len(inputs[2])
    spans = [span(50, count), span(10, width), span(10 + width, width), span(10 + 2 * width, count)]
    text = f"v_wmma_{kind}_16x16x16_f16 {', '.join(spans)}"
    target = "gfx1201" + ":wavefrontsize64+" * (wave_size == 64)
    found = on_lanes(target, text, np.concatenate(inputs), count)
    assert np.array_equal(found, registers(laid(a @ b + c, result), kind))


@pytest.mark.parametrize("wave_size", [32, 64])
def test_rdna4s_sparse_product_of_nibbles(wave_size):
    """In wave64, A and its indices fill 32 lanes, and B all 64 (RDNA4 §7.12.2)."""
    rng = np.random.default_rng(0)
    kept, b = rng.integers(0, 16, (16, 16)), rng.integers(0, 16, (32, 16))
    places = np.sort(rng.permuted(np.tile(np.arange(4), (16, 8, 1)), axis=2)[..., :2])
    places = places.reshape(16, 16)
    a = np.zeros((16, 32), int)
    inputs = np.zeros((4, wave_size), np.uint32)  # A, the indices, and B
    for row, at in np.ndindex(16, 16):
        a[row, at // 2 * 4 + places[row, at]] = kept[row, at]
        inputs[0, at // 8 * 16 + row] |= int(kept[row, at]) << at % 8 * 4
        inputs[1, at // 8 * 16 + row] |= int(places[row, at]) << at % 8 * 2
    for k, column in np.ndindex(32, 16):
        register, lane = divmod(k // 8 % 2 * 32 + k // 16 * 16 + column, wave_size)
        inputs[2 + register, lane] |= int(b[k, column]) << k % 8 * 4
    count = 256 // wave_size
    text = "".join(f"v_mov_b32 v{50 + at}, 0\n" for at in range(count))
    text += f"v_swmmac_i32_16x16x32_iu4 {span(50, count)}, v10, {span(12, 64 // wave_size)}, v11"
    found = on_lanes("gfx1201" + ":wavefrontsize64+" * (wave_size == 64), text, inputs, count)
    groups = found.reshape(count, -1, 16).swapaxes(0, 1)[
        [0, 1] if wave_size == 32 else [0, 2, 1, 3]
    ]
    assert np.array_equal(groups.reshape(16, 16), a @ b)
