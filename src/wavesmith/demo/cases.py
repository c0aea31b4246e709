"""What each kernel of `kernels.ll` is run on, and what it should give."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

GROUP_SIZE = 256


@dataclass
class Case:
    kernel: str
    work_items: int
    args: list[Any]
    output: NDArray[Any]  # the argument that the kernel writes
    expected: NDArray[Any]

    def matches(self) -> bool:
        if self.output.dtype.kind == "f":
            return bool(np.allclose(self.output, self.expected, rtol=1e-5, atol=1e-5))
        return bool(np.array_equal(self.output, self.expected))


def source() -> str:
    return resources.files("wavesmith.demo").joinpath("kernels.ll").read_text("utf-8")


def cases() -> list[Case]:
    random = np.random.default_rng(0)
    x, y = random.standard_normal((2, 1000), np.float32)
    p, q = random.integers(0, 1 << 32, (2, 1024), np.uint32)
    divisors = np.zeros_like(p)
    numbers = random.integers(-1000, 1000, 4096, np.int32)
    total = np.zeros(1, np.int32)
    a, b, c = random.standard_normal((3, 64, 64), np.float32)
    return [
        Case("saxpy", 1024, [x, y, np.float32(2.5), np.int32(len(x))], y, 2.5 * x + y),
        Case("gcd", len(p), [p, q, divisors], divisors, np.gcd(p, q)),
        Case("sum", len(numbers), [numbers, total], total, numbers.sum(keepdims=True)),
        Case("matmul", c.size // 4, [a, b, c], c, a @ b),
    ]
