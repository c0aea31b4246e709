"""A small problem for each kernel of the Triton suite, with NumPy's answer in double precision.

Sizes are multiples of 16, as the kernels were specialised for, but not of the block, so that
masks matter. Outputs start as UNTOUCHED, and must stay so wherever the kernel has no business.
With `long`, a problem is made for timing: blocks are whole, and the main loop dominates.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

UNTOUCHED = -77.0
SINGLE, HALF, BFLOAT = 2e-6, 1e-3, 8e-3  # tolerances: about two roundings, more for float's sums


@dataclass
class Output:
    name: str
    actual: np.ndarray  # filled in by the run
    expected: np.ndarray
    tolerance: float  # relative to the expected value, plus the typical one


@dataclass
class Problem:
    programs: tuple[int, int]  # the grid, in workgroups
    args: list
    outputs: list[Output]


def to_bfloat(values: np.ndarray) -> np.ndarray:
    return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)


def widen(values: np.ndarray) -> np.ndarray:
    """As doubles. NumPy has no bfloat, so uint16 stands for it."""
    if values.dtype == np.uint16:
        values = (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.float64)


def _normal(rng, dtype, *shape: int) -> np.ndarray:
    values = rng.standard_normal(shape)
    return to_bfloat(values) if dtype == np.uint16 else values.astype(dtype)


def _output(name: str, dtype, answer: np.ndarray, tolerance: float, padding: int = 0) -> Output:
    """An output whose rows are `padding` longer than the answer's."""
    margins = [(0, 0)] * (answer.ndim - 1) + [(0, padding)]
    expected = np.pad(answer, margins, constant_values=UNTOUCHED)
    blank = np.full(expected.shape, UNTOUCHED)
    actual = to_bfloat(blank) if dtype == np.uint16 else blank.astype(dtype)
    return Output(name, actual, expected, tolerance)


def _ints(*values: int) -> list:
    return list(map(np.int32, values))


def vector_add(rng, BLOCK, long=False):
    n = 2 * BLOCK + 48
    x, y = (_normal(rng, np.float32, n) for _ in range(2))
    out = _output("out", np.float32, widen(x + y), 0, 16)
    return Problem((3, 1), [x, y, out.actual, *_ints(n)], [out])


def softmax(rng, BLOCK, long=False):
    n = BLOCK - 208
    x = _normal(rng, np.float32, 3, n + 16)
    powers = np.exp(widen(x[:, :n]))
    out = _output("out", np.float32, powers / powers.sum(1, keepdims=True), SINGLE, 16)
    return Problem((3, 1), [x, out.actual, *_ints(n + 16, n)], [out])


def layer_norm(rng, BLOCK, long=False):
    n, eps = 16 * BLOCK if long else 2 * BLOCK + 80, np.float32(0.01)
    x = _normal(rng, np.float16, 3, n + 16) + np.float16(0.5)
    weight, bias = (_normal(rng, np.float16, n) for _ in range(2))
    rows = widen(x[:, :n])
    centred = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + eps)
    out = _output("out", np.float16, centred * weight + bias, HALF, 16)
    return Problem((3, 1), [x, weight, bias, out.actual, *_ints(n + 16, n), eps], [out])


def rms_norm(rng, BLOCK, long=False):
    n, eps = BLOCK - 208, np.float32(0.1)
    x, weight = _normal(rng, np.uint16, 3, n + 16), _normal(rng, np.uint16, n)
    rows = widen(x[:, :n])
    scaled = rows / np.sqrt((rows**2).mean(1, keepdims=True) + eps)
    out = _output("out", np.uint16, scaled * widen(weight), BFLOAT, 16)
    return Problem((3, 1), [x, weight, out.actual, *_ints(n + 16, n), eps], [out])


def scan(rng, BLOCK, long=False):
    n = 16 * BLOCK if long else 2 * BLOCK + 48
    x = _normal(rng, np.float32, 3, n)
    out = _output("out", np.float32, widen(x).cumsum(1), SINGLE)
    return Problem((3, 1), [x, out.actual, *_ints(n)], [out])


def histogram(rng, BLOCK, long=False):
    n, bins = 2 * BLOCK + 48, 48
    x, weight = rng.integers(-(10**9), 10**9, n, np.int32), _normal(rng, np.float32, n)
    slots = np.abs(x) % bins
    counts = _output("counts", np.int32, np.bincount(slots) + UNTOUCHED, 0, 16)
    sums = _output("sums", np.float32, np.bincount(slots, weight) + UNTOUCHED, SINGLE, 16)
    args = [x, weight, counts.actual, sums.actual, *_ints(n, bins)]
    return Problem((3, 1), args, [counts, sums])


def matmul(rng, BM, BN, BK, long=False):
    m, n, k, pad = (2 * BM, 2 * BN, 16 * BK, 0) if long else (BM + 16, BN + 32, 4 * BK, 16)
    a, b = _normal(rng, np.float16, m, k + pad), _normal(rng, np.float16, k, n + 2 * pad)
    c = _output("c", np.float16, widen(a[:, :k]) @ widen(b[:, :n]), HALF, pad)
    return Problem((2, 2), [a, b, c.actual, *_ints(m, n, k, k + pad, n + 2 * pad, n + pad)], [c])


def matmul_int4(rng, BM, BN, BK, long=False):
    m, n, k = 2 * BM, 2 * BN, (16 if long else 4) * BK
    a, scales = _normal(rng, np.float16, m, k), _normal(rng, np.float16, k // BK, n)
    packed = rng.integers(-(2**31), 2**31, (k // 8, n), np.int32)
    nibbles = packed.repeat(8, 0) >> (np.arange(k) % 8 * 4)[:, None] & 15
    weights = (nibbles - 8).astype(np.float16) * scales.repeat(BK, 0)
    c = _output("c", np.float16, widen(a) @ widen(weights), HALF, 16)
    return Problem((2, 2), [a, packed, scales, c.actual, *_ints(k, k, n, n + 16)], [c])


def _attention(q, k, scale, causal: bool) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities, and the base-2 logarithm of each row's sum."""
    powers = np.exp2(widen(q) @ widen(k).mT * scale)
    powers = np.tril(powers) if causal else powers
    return powers / powers.sum(-1, keepdims=True), np.log2(powers.sum(-1))


def attention_fwd(rng, D, BM, BN, CAUSAL, long=False):
    heads, seq = (1, 4 * BM) if long else (2, 3 * BM)
    scale = np.float32(np.log2(np.e) / np.sqrt(D))
    q, k, v = (_normal(rng, np.float16, heads, seq, D) for _ in range(3))
    probabilities, logs = _attention(q, k, scale, CAUSAL)
    out = _output("out", np.float16, probabilities @ widen(v), 4 * HALF)
    lse = _output("lse", np.float32, logs, SINGLE)
    args = [q, k, v, out.actual, lse.actual, *_ints(seq), scale]
    return Problem((seq // BM, heads), args, [out, lse])


def attention_bwd_kv(rng, D, BM, BN, long=False):
    heads, seq = (1, 4 * BN) if long else (2, 2 * BN)
    scale = np.float32(np.log2(np.e) / np.sqrt(D))
    q, k, v, dout = (_normal(rng, np.float16, heads, seq, D) for _ in range(4))
    probabilities, lse = _attention(q, k, scale, causal=True)
    delta = (probabilities @ widen(v) * dout).sum(-1)
    ds = probabilities * (widen(dout) @ widen(v).mT - delta[..., None])
    dk = _output("dk", np.float16, ds.mT @ widen(q) * scale * np.log(2), 8 * HALF)
    dv = _output("dv", np.float16, probabilities.mT @ widen(dout), 8 * HALF)
    sums = [lse.astype(np.float32), delta.astype(np.float32)]
    args = [q, k, v, dout, *sums, dk.actual, dv.actual, *_ints(seq), scale]
    return Problem((seq // BN, heads), args, [dk, dv])


# By the kernel's symbol. Each takes a random generator and the kernel's compile-time constants.
PROBLEMS: dict[str, Callable[..., Problem]] = {
    make.__name__: make
    for make in (vector_add, softmax, layer_norm, rms_norm, scan, histogram)
    + (matmul, matmul_int4, attention_fwd, attention_bwd_kv)
}
