"""How an instruction stops the run. The scheduler adds which instruction and which wave."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy array

KINDS = ("wait", "hazard", "race")


class Fault(Exception):
    """`where` is true for the guilty waves, or lanes, among those that run the instruction.

    A fault with a `kind` is one that the caller may allow.
    """

    def __init__(self, message: str, where: Array | None = None, kind: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.where = where
        self.kind = kind


def first(values: Array, where: Array) -> int:
    """The value at the first place where the condition holds."""
    return int(np.broadcast_to(values, where.shape).flat[np.argmax(where)])
