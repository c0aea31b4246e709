"""The emulator as a Triton driver, so that kernels launch with no GPU and no torch.

Triton specialises, compiles and caches as it does for hardware. The code is wavesmith's after
`enable`, and LLVM's otherwise.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from triton.backends.compiler import GPUTarget
from triton.backends.driver import decompose_descriptor, expand_signature
from triton.runtime import driver

import wavesmith
from wavesmith.emulator.launch import Result
from wavesmith.errors import InputError
from wavesmith.isa.target import find_target
from wavesmith.triton.tensor import Tensor

_FLOATS = {"fp16": "f2", "fp32": "f4", "f32": "f4", "fp64": "f8"}
_load = lru_cache(64)(wavesmith.load)  # the emulator keeps its translation with the code object


def launch(
    kernel: Any, grid: Any, /, *args: Any, target: str = "gfx942", **keywords: Any
) -> Result | None:
    """As `kernel[grid](*args, **keywords)`, on NumPy arrays, which are updated in place.

    Returns what `wavesmith.run` does, or None for an empty grid.
    """
    keywords = {name: _for_triton(value) for name, value in keywords.items()}
    with emulate(target) as device:
        kernel[(grid,) if isinstance(grid, int) else grid](*map(_for_triton, args), **keywords)
    return device.results[-1] if device.results else None


def _for_triton(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return Tensor(value)
    if type(value) is tuple:
        return tuple(map(_for_triton, value))
    return value.item() if isinstance(value, np.generic) else value


@contextmanager
def emulate(target: str = "gfx942", **options: Any) -> Iterator[Device]:
    """Inside, `kernel[grid](...)` takes `Tensor`s. `options` are keywords of `wavesmith.run`."""
    earlier = driver._active  # `driver.active` would look for a GPU
    device = Device(target, options)
    driver.set_active(device)
    try:
        yield device
    finally:
        driver.set_active(earlier)


class Device:
    """Triton's driver. `results` has the `wavesmith.run` result of each launch so far."""

    def __init__(self, target: str, options: dict[str, Any]) -> None:
        self.target = find_target(target)
        self.options = options
        self.results: list[Result] = []
        self.utils = self

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self.target.name, self.target.wave_size)

    def get_current_device(self) -> str:
        """Triton keeps each device's kernels apart under this key."""
        return f"emulated {self.target.name}"

    def get_current_stream(self, device: str) -> int:
        return 0

    def get_device_properties(self, device: str) -> dict[str, Any]:
        target = self.target
        return {
            "arch": target.name,
            "warpSize": target.wave_size,
            "max_shared_mem": target.lds_bytes,
        }

    def load_binary(self, name: str, binary: bytes, lds_bytes: int, device: str) -> tuple[Any, ...]:
        """Gives no module, which Triton would unload later through whichever driver is active."""
        code = _load(binary)
        kernel = code.kernels[name]
        return None, code, kernel.total_vgprs, kernel.scratch_bytes // 4, kernel.max_group_size

    def launcher_cls(self, source: Any, metadata: Any) -> _Launcher:
        return _Launcher(tuple(source.signature.values()), metadata)

    def get_benchmarker(self) -> Callable[..., list[float]]:
        return _simulated_cycles


def _simulated_cycles(call: Callable[[], None], quantiles: Sequence[float]) -> list[float]:
    """What the autotuner compares."""
    outer = driver.active
    with emulate(outer.target.full_id, **outer.options | {"timing": True}) as device:
        call()
    return [float(sum(result.cycles or 0 for result in device.results))] * len(quantiles)


class _Launcher:
    """Triton caches it with the kernel, so it finds the device anew at each launch."""

    def __init__(self, signature: tuple[Any, ...], metadata: Any) -> None:
        self.signature = signature
        self.metadata = metadata

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: int,
        code: wavesmith.CodeObject,
        packed_metadata: Any,
        launch_metadata: Any,
        on_entry: Callable[[Any], None] | None,
        on_exit: Callable[[Any], None] | None,
        *values: Any,
    ) -> None:
        if on_entry is not None:
            on_entry(launch_metadata)
        if x and y and z:
            self._run(code, (x, y, z), values)
        if on_exit is not None:
            on_exit(launch_metadata)

    def _run(self, code: wavesmith.CodeObject, grid: Sequence[int], values: Any) -> None:
        device, metadata = driver.active, self.metadata
        size = metadata.num_warps * metadata.warp_size
        options = device.options
        if metadata.launch_cooperative_grid:
            options = {"resident_groups": math.prod(grid)} | options
        scratch = [  # Triton adds these two to every signature
            np.zeros(math.prod(grid) * each, np.uint8) if each else None
            for each in (metadata.global_scratch_size, metadata.profile_scratch_size)
        ]
        result = wavesmith.run(
            code,
            metadata.name,
            grid=(grid[0] * size, grid[1], grid[2]),
            group=(size, 1, 1),
            args=[*_arguments(self.signature, values), *scratch],
            dynamic_lds=metadata.shared,
            **options,
        )
        device.results.append(result)


def _arguments(kind: Any, value: Any) -> Iterator[Any]:
    """What `wavesmith.run` takes for a value of this Triton type."""
    if isinstance(kind, tuple):
        for member, item in zip(kind, value, strict=True):
            yield from _arguments(member, item)
    elif kind.startswith("tensordesc"):
        members = tuple(expand_signature([kind], None, "tensordesc"))
        yield from _arguments(members, decompose_descriptor(value))
    elif kind.startswith("*"):
        if value is not None and not isinstance(value, Tensor):
            raise InputError(f"a {kind} takes a wavesmith Tensor, not {type(value).__name__}")
        yield None if value is None else value.memory()
    elif kind != "constexpr":
        yield _scalar_bytes(kind, value)


def _scalar_bytes(kind: str, value: Any) -> bytes:
    if kind in _FLOATS:
        return np.array(value, _FLOATS[kind]).tobytes()
    if kind == "bf16":
        return np.float32(value).tobytes()[2:]
    size_bytes = max(int(kind[1:]) // 8, 1)
    return (int(value) & (1 << 8 * size_bytes) - 1).to_bytes(size_bytes, "little")
