"""A NumPy array with as much of a torch tensor's interface as Triton uses."""

from __future__ import annotations

from typing import Any

import numpy as np
import triton.language as tl
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided
from triton._utils import canonicalize_dtype

from wavesmith.errors import InputError

Array = np.ndarray[Any, Any]


class Tensor:
    """`dtype` is for the types that NumPy lacks: `Tensor(uint16_array, tl.bfloat16)`."""

    def __init__(self, array: Array, dtype: Any = None) -> None:
        if not isinstance(array, np.ndarray):
            raise InputError(f"a Tensor holds a NumPy array, not {type(array).__name__}")
        if any(stride < 0 or stride % array.itemsize for stride in array.strides):
            raise InputError("strides must be whole elements and not negative; pass array.copy()")
        self.array = array
        self.dtype = _triton_type(array.dtype) if dtype is None else dtype
        if max(self.dtype.primitive_bitwidth, 8) != 8 * array.itemsize:
            raise InputError(f"an array of {array.dtype} cannot hold {self.dtype}")
        self.shape = array.shape

    def __repr__(self) -> str:
        return f"Tensor({self.array!r}, {self.dtype})"

    def memory(self) -> Array:
        """The bytes from its first element to its last, gaps included."""
        if not self.array.size:
            return np.empty(0, np.uint8)
        first = np.atleast_1d(self.array)[(slice(0, 1),) * max(self.array.ndim, 1)]
        return as_strided(first.reshape(1).view(np.uint8), (self.ptr_range(),), (1,))

    def data_ptr(self) -> int:
        """Triton specialises on its alignment."""
        return int(self.array.ctypes.data)

    def ptr_range(self) -> int:
        """Triton uses buffer instructions if this is under 2 GiB."""
        low, high = byte_bounds(self.array)
        return high - low

    def stride(self, axis: int | None = None) -> Any:
        """In elements."""
        strides = tuple(stride // self.array.itemsize for stride in self.array.strides)
        return strides if axis is None else strides[axis]

    # For the autotuner's `reset_to_zero` and `restore_value`.

    def zero_(self) -> None:
        self.array[...] = 0

    def clone(self) -> Tensor:
        return Tensor(self.array.copy(), self.dtype)

    def copy_(self, other: Tensor) -> None:
        self.array[...] = other.array


def _triton_type(dtype: np.dtype[Any]) -> Any:
    try:
        return tl.str_to_ty(canonicalize_dtype(dtype), None)
    except KeyError:
        raise InputError(f"Triton has no type for an array of {dtype}") from None
