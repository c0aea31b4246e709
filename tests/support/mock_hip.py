"""A stand-in for libamdhip64 that runs kernels on our emulator.

Its functions are C function pointers, so arguments cross ctypes as they would to the real one. A
launch's "time" is its count of instructions.
"""

import ctypes
import itertools
import struct
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_float, c_int, c_size_t, c_uint, c_void_p

import numpy as np

import wavesmith
from wavesmith.emulator.arguments import explicit_parameters

OUT = POINTER(c_void_p)
FAILURE = 999  # hipErrorUnknown


class MockHip:
    def __init__(self, target):
        self.target = target
        self.live = {}  # modules, memory and events, by handle
        self.functions = {}
        self.handles = itertools.count(1 << 40, 1 << 32)  # no handle survives being cut to 32 bits
        self.instructions = 0
        self._export("hipSetDevice", [0].__getitem__, c_int)
        self._export("hipModuleLoadData", self._load, OUT, c_void_p)
        self._export("hipModuleGetFunction", self._find, OUT, c_void_p, c_char_p)
        self._export(
            "hipModuleLaunchKernel", self._launch, c_void_p, *[c_uint] * 7, c_void_p, OUT, OUT
        )
        self._export("hipMalloc", self._allocate, OUT, c_size_t)
        self._export("hipMemcpy", self._copy, c_void_p, c_void_p, c_size_t, c_int)
        self._export("hipEventCreate", lambda out: self._give(out, None), OUT)
        self._export("hipEventRecord", self._record, c_void_p, c_void_p)
        self._export("hipEventSynchronize", self.live.__getitem__, c_void_p)
        self._export("hipEventElapsedTime", self._elapsed, POINTER(c_float), c_void_p, c_void_p)
        for name in ("hipModuleUnload", "hipFree", "hipEventDestroy"):
            self._export(name, self.live.pop, c_void_p)

    def _export(self, name, function, *parameters):
        def call(*args):
            try:
                function(*args)
            except (wavesmith.Error, LookupError, ValueError):
                return FAILURE
            return 0

        setattr(self, name, CFUNCTYPE(c_int, *parameters)(call))

    def _give(self, out, thing):
        out[0] = next(self.handles)
        self.live[out[0]] = thing

    def _load(self, out, image):
        # No size is passed. The section headers come last.
        table, entry_bytes, count = struct.unpack_from("<Q10xHH", ctypes.string_at(image, 64), 40)
        code = wavesmith.load(ctypes.string_at(image, table + entry_bytes * count))
        if code.target.name != self.target:
            raise ValueError("no binary for this GPU")
        self._give(out, code)

    def _find(self, out, module, name):
        out[0] = next(self.handles)
        self.functions[out[0]] = module, self.live[module].kernels[name.decode()]

    def _allocate(self, out, size):
        self._give(out, np.full(size, 0xA5, np.uint8))

    def _copy(self, to, source, size, kind):
        if kind == 1:
            self.live[to][:] = np.frombuffer(ctypes.string_at(source, size), np.uint8)
        else:
            ctypes.memmove(to, {2: self.live[source]}[kind].tobytes(), size)

    def _launch(self, function, *rest):
        module, kernel = self.functions[function]
        groups, group, (lds_bytes, _, pointers, _) = rest[:3], rest[3:6], rest[6:]
        args = []
        for index, parameter in enumerate(explicit_parameters(kernel)):
            value = ctypes.string_at(pointers[index], parameter[".size"])
            if parameter[".value_kind"] == "global_buffer":
                address = int.from_bytes(value, "little")
                value = self.live[address] if address else None
            args.append(value)
        grid = [count * size for count, size in zip(groups, group, strict=True)]
        result = wavesmith.run(
            self.live[module], kernel.name, grid, group, args, dynamic_lds=lds_bytes
        )
        self.instructions += result.instructions

    def _record(self, event, _):
        self.live[event] = self.instructions

    def _elapsed(self, out, start, stop):
        out[0] = (self.live[stop] - self.live[start]) / 1000
