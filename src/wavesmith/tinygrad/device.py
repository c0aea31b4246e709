"""The emulator as the tinygrad device WAVESMITH. `DEV=WAVESMITH::gfx1100` chooses the target."""

from __future__ import annotations

from typing import Any

import numpy as np
from tinygrad.device import Compiled, Program
from tinygrad.runtime.ops_python import PythonAllocator

import wavesmith
from wavesmith.emulator.launch import Result
from wavesmith.tinygrad.renderer import WavesmithRenderer

DEFAULT_TARGET = "gfx1100"
_SECONDS_PER_CYCLE = 1e-9  # tinygrad wants times; with this, a nanosecond is a simulated cycle


class WavesmithDevice(Compiled):
    """`options` go to `wavesmith.run`, and `result` is what the last launch returned."""

    def __init__(self, device: str) -> None:
        self.options: dict[str, Any] = {}
        self.result: Result | None = None
        allocator = PythonAllocator(self)
        super().__init__(device, allocator, [WavesmithRenderer], _Program, arch=DEFAULT_TARGET)


class _Program(Program):
    def __init__(self, device: WavesmithDevice, binary: Any) -> None:
        self.device = device
        self.code = wavesmith.load(binary.lib)
        self.types = [dtype for _, _, dtype, _ in binary.signature]

    def __call__(
        self,
        *buffers: memoryview,
        global_size: tuple[int, ...] = (1, 1, 1),
        local_size: tuple[int, ...] = (1, 1, 1),
        vals: tuple[int, ...] = (),
        wait: bool = False,
        timeout: int | None = None,
    ) -> float | None:
        args: list[Any] = [np.frombuffer(buffer, np.uint8) for buffer in buffers]
        for value, dtype in zip(vals, self.types[len(buffers) :], strict=True):
            args.append(np.array(value, dtype.fmt).tobytes())
        (name,) = self.code.kernels
        grid = [groups * size for groups, size in zip(global_size, local_size, strict=True)]
        options: dict[str, Any] = {"timing": wait, **self.device.options}
        result = self.device.result = wavesmith.run(
            self.code, name, grid, local_size, args, **options
        )
        return None if result.cycles is None else result.cycles * _SECONDS_PER_CYCLE
