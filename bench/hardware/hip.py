"""Launch kernels through the HIP runtime, with ctypes. This has never been run on a GPU."""

import ctypes
import statistics
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_void_p

import numpy as np

_TO_DEVICE, _TO_HOST = 1, 2  # hipMemcpyKind
_HANDLE = POINTER(c_void_p)
# From hip_runtime_api.h. Each returns a hipError_t, which is 0 for success.
_PARAMETERS = {
    "hipSetDevice": [c_int],
    "hipModuleLoadData": [_HANDLE, c_void_p],
    "hipModuleUnload": [c_void_p],
    "hipModuleGetFunction": [_HANDLE, c_void_p, c_char_p],
    "hipModuleLaunchKernel": [c_void_p, *[c_uint] * 7, c_void_p, _HANDLE, _HANDLE],
    "hipMalloc": [_HANDLE, c_size_t],
    "hipFree": [c_void_p],
    "hipMemcpy": [c_void_p, c_void_p, c_size_t, c_int],
    "hipEventCreate": [_HANDLE],
    "hipEventDestroy": [c_void_p],
    "hipEventRecord": [c_void_p, c_void_p],
    "hipEventSynchronize": [c_void_p],
    "hipEventElapsedTime": [POINTER(c_float), c_void_p, c_void_p],
}


class HipError(Exception):
    """The runtime refused a call."""


class Device:
    """`library` is libamdhip64, as `ctypes.CDLL` gives it."""

    def __init__(self, library, number=0):
        self.library = library
        for name, parameters in _PARAMETERS.items():
            getattr(library, name).argtypes = parameters
        self._call("hipSetDevice", number)

    def _call(self, name, *args):
        if status := getattr(self.library, name)(*args):
            raise HipError(f"{name} gave hipError_t {status}")

    @contextmanager
    def _made(self, make, release, *args):
        handle = c_void_p()
        self._call(make, byref(handle), *args)
        try:
            yield handle
        finally:
            getattr(self.library, release)(handle)  # its status would only hide an earlier one

    def load(self, image: bytes):
        """A context that gives the module. Keep `image` alive meanwhile."""
        return self._made("hipModuleLoadData", "hipModuleUnload", image)

    def run(self, module, name, groups, group, args, repeats):
        """Update the arrays among `args`, and give the median time of a launch in microseconds.

        Every launch starts from the same inputs. The first, which warms up, is not timed.
        """
        function = c_void_p()
        self._call("hipModuleGetFunction", byref(function), module, name.encode())
        shape = [*groups, 1, 1][:3] + [*group, 1, 1][:3]
        with ExitStack() as stack:
            values = [self._value(arg, stack) for arg in args]
            buffers = [
                (a, v) for a, v in zip(args, values, strict=True) if isinstance(a, np.ndarray)
            ]
            pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
            times = []
            for _ in range(repeats + 1):
                for array, address in buffers:
                    self._call("hipMemcpy", address, array.ctypes.data, array.nbytes, _TO_DEVICE)
                times.append(self._launch(function, shape, pointers))
            for array, address in buffers:
                self._call("hipMemcpy", array.ctypes.data, address, array.nbytes, _TO_HOST)
        return statistics.median(times[1:])

    def _value(self, arg, stack):
        """What the kernel gets: an address on the device, a null pointer, or the bytes."""
        if isinstance(arg, np.ndarray):
            return stack.enter_context(self._made("hipMalloc", "hipFree", arg.nbytes))
        if arg is None:
            return c_void_p()
        return ctypes.create_string_buffer(arg if isinstance(arg, bytes) else arg.tobytes())

    def _launch(self, function, shape, pointers):
        event = ("hipEventCreate", "hipEventDestroy")
        milliseconds = c_float()
        with self._made(*event) as start, self._made(*event) as stop:
            self._call("hipEventRecord", start, None)
            self._call("hipModuleLaunchKernel", function, *shape, 0, None, pointers, None)
            self._call("hipEventRecord", stop, None)
            self._call("hipEventSynchronize", stop)
            self._call("hipEventElapsedTime", byref(milliseconds), start, stop)
        return 1000 * milliseconds.value
