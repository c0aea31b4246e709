"""Check a launch's arguments against the kernel's metadata, and lay them out in memory."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.emulator.faults import Array
from wavesmith.emulator.image_arguments import Image, Sampler
from wavesmith.emulator.memory import GlobalMemory, Region
from wavesmith.errors import InputError, Unsupported
from wavesmith.isa.target import Target

_MAX_KERNARG_BYTES = 1 << 24
_KERNARG_SLACK_BYTES = 64  # the runtime's segment is padded, and compilers' loads rely on it
_OPENCL_TYPES = {
    **{"char": "i1", "short": "i2", "int": "i4", "long": "i8"},
    **{"uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8"},
    **{"half": "f2", "float": "f4", "double": "f8"},
}


class Local:
    """An argument that stands for `size_bytes` of LDS in each workgroup."""

    def __init__(self, size_bytes: int) -> None:
        self.size_bytes = count(size_bytes, "the size of a Local")

    def __repr__(self) -> str:
        return f"Local({self.size_bytes})"


def count(value: Any, what: str, lowest: int = 0, limit: int = 1 << 63) -> int:
    """An integer from the caller, checked."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{what} must be an integer, not {value!r}") from None
    if not lowest <= number < limit:
        bound = f"at least {lowest}" if number < lowest else f"less than {limit}"
        raise InputError(f"{what} must be {bound}, not {number}")
    return number


def explicit_parameters(kernel: KernelInfo) -> list[dict[str, Any]]:
    return [arg for arg in kernel.args if not arg[".value_kind"].startswith("hidden_")]


class Kernarg:
    """The kernel's argument segment, less the hidden arguments until `fill_hidden`."""

    def __init__(
        self, kernel: KernelInfo, values: Sequence[Any], memory: GlobalMemory, lds_bytes: int
    ) -> None:
        self.kernel = kernel
        self.lds_bytes = lds_bytes  # grows with each Local
        described = ".args" in kernel.metadata or not kernel.kernarg_bytes and kernel.metadata
        parameters = explicit_parameters(kernel) if described else _guess_parameters(values)
        if len(values) != len(parameters):
            kinds = ", ".join(str(p.get(".type_name", p[".value_kind"])) for p in parameters)
            wanted = f"'{kernel.name}' takes {len(parameters)} arguments, but got {len(values)}"
            raise InputError(f"{wanted}; they are {kinds}" if kinds else wanted)
        ends = [arg[".offset"] + arg[".size"] for arg in [*kernel.args, *parameters]]
        size = max([kernel.kernarg_bytes, *ends])
        if size > _MAX_KERNARG_BYTES:
            raise Unsupported(f"the arguments of '{kernel.name}' take {size} bytes")
        self.data = bytearray(size + -size % _KERNARG_SLACK_BYTES + _KERNARG_SLACK_BYTES)
        buffers: list[tuple[str, Array, dict[str, Any]]] = []
        for index, (parameter, value) in enumerate(zip(parameters, values, strict=True)):
            name = f"argument {index}"
            name += f" ({parameter['.name']})" if ".name" in parameter else ""
            kind = parameter[".value_kind"]
            if kind == "by_value":
                self._put(parameter, _value_bytes(name, parameter, value))
            elif kind == "dynamic_shared_pointer":
                self._put(parameter, self._place_local(name, parameter, value))
            elif value is None:
                continue  # null also stands in for an image or a sampler that is not used
            elif kind == "image" or kind == "sampler" or isinstance(value, Image | Sampler):
                self._put(parameter, _place_descriptor(name, kind, value, memory, kernel.target))
            elif kind != "global_buffer":
                raise Unsupported(f"{name} is of kind {kind}, for which only None can be passed")
            else:
                buffers.append((name, _buffer_bytes(name, parameter, value), parameter))
        addresses = _map_buffers([(name, data) for name, data, _ in buffers], memory)
        for (_, _, parameter), address in zip(buffers, addresses, strict=True):
            self._put(parameter, address)

    def fill_hidden(self, values: dict[str, int]) -> None:
        """Those not named stay zero, which is a null pointer to a runtime service."""
        for arg in self.kernel.args:
            if arg[".value_kind"] in values:
                self._put(arg, values[arg[".value_kind"]])

    def _put(self, parameter: dict[str, Any], value: bytes | int) -> None:
        start, size = parameter[".offset"], parameter[".size"]
        if isinstance(value, int):
            value = (value % 256**size).to_bytes(size, "little")
        self.data[start : start + size] = value

    def _place_local(self, name: str, parameter: dict[str, Any], value: Any) -> int:
        if not isinstance(value, Local):
            raise InputError(f"{name} points to LDS: pass Local(bytes), not {_describe(value)}")
        align_bytes = max(count(parameter.get(".pointee_align", 1), ".pointee_align"), 16)
        address = self.lds_bytes + -self.lds_bytes % align_bytes
        self.lds_bytes = address + value.size_bytes
        return address


def _guess_parameters(values: Sequence[Any]) -> list[dict[str, Any]]:
    """For a kernel whose metadata lists none: each value at its natural alignment."""
    parameters = []
    offset = 0
    for value in values:
        if isinstance(value, Local):
            kind, size = "dynamic_shared_pointer", 4
        elif value is None or isinstance(value, np.ndarray):
            kind, size = "global_buffer", 8
        else:
            kind, size = "by_value", len(value) if isinstance(value, bytes) else 0
            size = value.nbytes if isinstance(value, np.generic) else size
        offset += -offset % max(min(size & -size, 8), 1)
        parameters.append({".value_kind": kind, ".offset": offset, ".size": size})
        offset += size
    return parameters


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.size} {value.dtype}"
    return repr(value) if value is None or isinstance(value, Local) else type(value).__name__


def _value_bytes(name: str, parameter: dict[str, Any], value: Any) -> bytes:
    size = parameter[".size"]
    if isinstance(value, np.generic | np.ndarray):
        _check_type(name, parameter, value.dtype)
        data = value.tobytes()
    elif isinstance(value, bytes | bytearray):
        data = bytes(value)
    else:
        bits = 8 * size if size in (2, 4, 8) else 32
        raise InputError(
            f"{name} goes by value: pass a NumPy scalar such as np.int{bits}(1) or "
            f"np.float{bits}(1), or bytes, not {_describe(value)}"
        )
    if len(data) != size:
        raise InputError(
            f"{name} is a value of {size} bytes, but {_describe(value)} has {len(data)}"
        )
    return data


def _buffer_bytes(name: str, parameter: dict[str, Any], value: Any) -> Array:
    if not isinstance(value, np.ndarray):
        raise InputError(f"{name} is a buffer: pass a NumPy array or None, not {_describe(value)}")
    _check_type(name, parameter, value.dtype)
    if not value.flags.c_contiguous:
        raise InputError(f"{name} is not contiguous in C order; np.ascontiguousarray makes a copy")
    return np.asarray(value).reshape(-1).view(np.uint8)


def _check_type(name: str, parameter: dict[str, Any], given: np.dtype[Any]) -> None:
    """Compare with the OpenCL type, if any. Bytes, and unsigned of the right size, are raw bits."""
    if given.hasobject or not given.isnative:
        raise InputError(f"{name} has dtype {given}, which a GPU cannot read")
    declared = str(parameter.get(".type_name", ""))
    element = re.fullmatch(r"([a-z]+)\d*\*?", declared)
    if not element or element[1] not in _OPENCL_TYPES or given.kind not in "iuf":
        return
    wanted = np.dtype(_OPENCL_TYPES[element[1]])
    if 1 in (wanted.itemsize, given.itemsize):
        return
    if wanted.itemsize != given.itemsize or {wanted.kind, given.kind} == {"i", "f"}:
        raise InputError(f"{name} is declared {declared}, so it takes {wanted}, not {given}")


def _place_descriptor(
    name: str, kind: str, value: Any, memory: GlobalMemory, target: Target
) -> int:
    """IR that has no OpenCL metadata takes either as a plain pointer."""
    if not target.has("rdna"):
        raise Unsupported(f"{name}: images and samplers are emulated only on RDNA")
    if isinstance(value, Sampler) and kind in ("sampler", "global_buffer"):
        return memory.allocate(f"the descriptor of {name}", value.descriptor)
    if not isinstance(value, Image) or kind not in ("image", "global_buffer"):
        wanted = f"wavesmith.{kind.title()}" if kind in ("image", "sampler") else "None"
        raise InputError(f"{name} is of kind {kind}: pass {wanted}, not {_describe(value)}")
    (address,) = _map_buffers([(name, value.texels.reshape(-1).view(np.uint8))], memory)
    return memory.allocate(f"the descriptor of {name}", value.descriptor(address, target))


def _map_buffers(buffers: list[tuple[str, Array]], memory: GlobalMemory) -> list[int]:
    """Give each an address. Views that overlap keep their distance, so pointers compare right."""
    hosts = [data.ctypes.data for _, data in buffers]
    clusters: list[list[int]] = []
    end = -1
    for index in sorted(range(len(buffers)), key=hosts.__getitem__):
        if hosts[index] >= end:
            clusters.append([])
        clusters[-1].append(index)
        end = max(end, hosts[index] + len(buffers[index][1]))
    addresses = [0] * len(buffers)
    for cluster in sorted(clusters, key=min):  # the host's addresses must not show
        start = hosts[cluster[0]]
        base = memory.reserve(
            max(hosts[index] + len(buffers[index][1]) for index in cluster) - start
        )
        for index in cluster:
            addresses[index] = base + hosts[index] - start
            memory.regions.append(Region(buffers[index][0], addresses[index], buffers[index][1]))
    return addresses
