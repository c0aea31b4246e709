"""What a run wrote, and whether another run agrees.

Integers must be equal. Floats may differ as fast-math and fused multiply-adds let them: by a
share of their own size plus the buffer's typical one. Padding is not compared.
"""

from dataclasses import dataclass

import numpy as np

from bench.applications.inputs import fields_of
from bench.applications.signature import Layout, Signature

TOLERANCES = {"f2": 4e-2, "f4": 1e-4, "f8": 1e-11}


@dataclass
class Writes:
    """A run's changes to one buffer."""

    offsets: np.ndarray
    values: np.ndarray

    @staticmethod
    def between(before: np.ndarray, after: np.ndarray) -> "Writes":
        offsets = np.flatnonzero(before != after).astype(np.uint32)
        return Writes(offsets, after[offsets])

    def applied_to(self, before: np.ndarray) -> np.ndarray:
        after = before.copy()
        after[self.offsets] = self.values
        return after


def writes_of(signature: Signature, before: list, after: list) -> dict[int, Writes]:
    buffers = [n for n, parameter in enumerate(signature.parameters) if parameter.kind == "buffer"]
    changed = [n for n in buffers if not np.array_equal(before[n], after[n])]
    return {n: Writes.between(before[n], after[n]) for n in changed}


def _floats_differ(actual, expected, written, tolerance: float) -> np.ndarray:
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    sizes = np.abs(expected[written & np.isfinite(expected) & (expected != 0)])
    typical = np.median(sizes) if len(sizes) else 0
    close = np.abs(actual - expected) <= tolerance * (np.abs(expected) + typical)
    close &= np.isfinite(expected)
    return ~(close | (actual == expected) | np.isnan(actual) & np.isnan(expected))


def differences(
    layout: Layout, before: np.ndarray, expected: np.ndarray, actual: np.ndarray, scale: float = 1
) -> dict[int, tuple]:
    """The actual and expected value of each field that differs, by offset in bytes."""
    found = {}
    if np.array_equal(expected, actual):
        return found
    views = [fields_of(data, layout) for data in (before, expected, actual)]
    for ((dtype, _), old, columns), (_, wanted, _), (_, got, _) in zip(*views, strict=True):
        old, wanted, got = old[:, columns], wanted[:, columns], got[:, columns]
        wrong = got != wanted
        if dtype[0] == "f":
            with np.errstate(all="ignore"):
                wrong = _floats_differ(got, wanted, old != wanted, scale * TOLERANCES[dtype])
        rows, places = np.nonzero(wrong)
        offsets = rows * layout.size_bytes + columns[places] * int(dtype[1])
        found.update(
            zip(offsets.tolist(), zip(got[wrong], wanted[wrong], strict=True), strict=True)
        )
    return found


def count_written(layout: Layout, before: np.ndarray, after: np.ndarray) -> int:
    pairs = zip(fields_of(before, layout), fields_of(after, layout), strict=True)
    return sum(int((old != new)[:, columns].sum()) for (_, old, columns), (_, new, _) in pairs)
