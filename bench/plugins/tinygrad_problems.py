"""Workloads for tinygrad that the emulator runs in seconds, each with NumPy's answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bench.triton_problems import BFLOAT, HALF, SINGLE

TOLERANCES = {"float32": 10 * SINGLE, "half": 4 * HALF, "bfloat16": 2 * BFLOAT, "int32": 0}


@dataclass
class Problem:
    dtype: str
    shapes: list[tuple[int, ...]]
    with_tinygrad: Callable
    with_numpy: Callable | None = None  # if it is spelt differently

    def solve(self, device: str, seed: int = 0) -> str | None:
        """Says what is wrong with tinygrad's answer, if anything is."""
        from tinygrad import Tensor

        rng = np.random.default_rng(seed)
        # Sixteenths, which every type holds exactly.
        inputs = [rng.integers(-32, 33, shape).astype(np.float32) for shape in self.shapes]
        inputs = inputs if self.dtype == "int32" else [each / 16 for each in inputs]
        tensors = [Tensor(each, device=device).cast(self.dtype).realize() for each in inputs]
        actual = self.with_tinygrad(*tensors).realize().float().numpy()
        expected = (self.with_numpy or self.with_tinygrad)(*[each.astype(float) for each in inputs])
        tolerance = TOLERANCES[self.dtype]
        right = np.isclose(actual, expected, tolerance, tolerance * np.abs(expected).mean())
        return None if right.all() else f"{(~right).sum()} of {right.size} differ from NumPy's"


def _softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def _layer_norm(x):
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)


def _convolve(x, w):
    windows = sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))
    return np.einsum("nchwij,ocij->nohw", windows, w).clip(0)


def _attend(q, k, v):
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    return _softmax(np.where(np.tri(q.shape[-2], dtype=bool), scores, -np.inf)) @ v


def _matmul(dtype: str, m: int, k: int, n: int) -> Problem:
    return Problem(dtype, [(m, k), (k, n)], lambda a, b: a @ b)


def _convolution(dtype: str) -> Problem:
    shapes = [(2, 16, 12, 12), (16, 16, 3, 3)]
    return Problem(dtype, shapes, lambda x, w: x.conv2d(w, padding=1).relu(), _convolve)


PROBLEMS = {
    "add": Problem("float32", [(1 << 14,)] * 2, lambda a, b: a + b),
    "gelu": Problem("half", [(64, 256)], lambda x: x.gelu(), _gelu),
    "sum": Problem("float32", [(1 << 16,)], lambda x: x.sum()),
    "row_max": Problem("float32", [(32, 2048)], lambda x: x.max(1)),
    "argmax": Problem("float32", [(8, 3000)], lambda x: x.argmax(1)),
    "cumsum": Problem("float32", [(4, 256)], lambda x: x.cumsum(1)),
    "softmax": Problem("float32", [(32, 1000)], lambda x: x.softmax(), _softmax),
    "layer_norm": Problem("float32", [(32, 1024)], lambda x: x.layernorm(), _layer_norm),
    "matvec_f16": _matmul("half", 1, 512, 256),
    "matmul_f32": _matmul("float32", 64, 256, 64),
    "matmul_odd": _matmul("float32", 33, 67, 19),
    "matmul_f16": _matmul("half", 128, 256, 128),
    "matmul_bf16": _matmul("bfloat16", 128, 256, 128),
    "conv3x3_f32": _convolution("float32"),
    "conv3x3_f16": _convolution("half"),
    "attention": Problem(
        "half",
        [(1, 2, 64, 64)] * 3,
        lambda q, k, v: q.scaled_dot_product_attention(k, v, is_causal=True),
        _attend,
    ),
    "transpose": Problem("float32", [(96, 80)], lambda x: x.T + 1),
    "divide": Problem("int32", [(1000,)] * 2, lambda a, b: a // (b * b + 1) + a % 7),
    "sine": Problem("float32", [(512,)], lambda x: (x * 100).sin(), lambda x: np.sin(x * 100)),
    "sort": Problem("int32", [(4, 16)], lambda x: x.sort()[0], np.sort),
}
