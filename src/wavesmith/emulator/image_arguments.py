"""Images and samplers as arguments, and the descriptors that a kernel gets for them.

Such an argument points to its descriptor (RDNA3 and RDNA4 §10.5, §10.6). After an image's, ROCm's
device libraries expect its channel type, channel order and width, in HSA's numbering.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wavesmith.emulator.faults import Array
from wavesmith.errors import InputError
from wavesmith.isa.target import Target

# A kind's axes, and the descriptor's `type`.
KINDS = {"1d": (1, 8), "2d": (2, 9), "3d": (3, 10), "1d_array": (2, 12), "2d_array": (3, 13)}
WRAP, MIRROR, CLAMP_TO_EDGE, CLAMP_TO_BORDER = 0, 1, 2, 6
UNNORMALIZED_BIT, TRUNCATE_BIT, LINEAR_BIT, BORDER_BIT = 15, 27, 84, 126  # of a sampler

_ADDRESSING = {
    "clamp_to_edge": CLAMP_TO_EDGE,
    "clamp": CLAMP_TO_BORDER,
    "repeat": WRAP,
    "mirrored_repeat": MIRROR,
}
# By dtype and normalisation: HSA's channel type, and the formats with 1, 2 and 4 channels (§10.7).
_CHANNEL_TYPES = {
    ("int8", True): (0, (2, 15, 43)),
    ("int16", True): (1, (8, 24, 52)),
    ("uint8", True): (2, (1, 14, 42)),
    ("uint16", True): (3, (7, 23, 51)),
    ("int8", False): (8, (6, 19, 47)),
    ("int16", False): (9, (12, 28, 56)),
    ("int32", False): (10, (21, 49, 62)),
    ("uint8", False): (11, (5, 18, 46)),
    ("uint16", False): (12, (11, 27, 55)),
    ("uint32", False): (13, (20, 48, 61)),
    ("float16", False): (14, (13, 29, 57)),
    ("float32", False): (15, (22, 50, 63)),
}
# By the number of channels: HSA's channel order, and `dst_sel`, where 4 is red.
_ORDERS = {1: (1, (4, 0, 0, 1)), 2: (3, (4, 5, 0, 1)), 4: (8, (4, 5, 6, 7))}
_MAX_SIZES = (16384, 16384, 8192)


class Format(NamedTuple):
    dtype: np.dtype[Any]
    normalized: bool
    channels: int


FORMATS = {
    number: Format(np.dtype(dtype), normalized, channels)
    for (dtype, normalized), (_, numbers) in _CHANNEL_TYPES.items()
    for number, channels in zip(numbers, _ORDERS, strict=True)
}


def resource_fields(target: Target) -> dict[str, tuple[int, int]]:
    """Each field's first bit and width. Sizes are stored less one."""
    format, size_bits = (49, 16) if target.has("rdna4") else (52, 14)
    return {
        "base": (0, 40),  # in units of 256 bytes
        "format": (format, 8),
        "width": (62, size_bits),
        "height": (78, size_bits),
        "dst_sel": (96, 12),
        "type": (124, 4),
        "depth": (128, 13),  # or the slices of an array
    }


def _choose(what: str, value: object, choices: Mapping[str, Any]) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{what} is one of {', '.join(choices)}, not {value!r}")
    return choices[value]


class Image:
    """An argument that is an image, updated in place. docs/images.md gives the shapes."""

    def __init__(self, texels: Array, kind: str = "2d", normalized: bool = False) -> None:
        axes, self.type = _choose("an image's kind", kind, KINDS)
        if not isinstance(texels, np.ndarray) or not texels.flags.c_contiguous:
            raise InputError("an image's texels are a NumPy array that is contiguous in C order")
        self.channels = texels.shape[-1] if texels.ndim == axes + 1 else 1
        if texels.ndim not in (axes, axes + 1) or self.channels not in _ORDERS:
            wanted = f"{axes} axes, and may have one more of 1, 2 or 4 channels"
            raise InputError(f"a {kind} image has {wanted}; this has the shape {texels.shape}")
        self.channel_type = (str(texels.dtype), bool(normalized))
        if self.channel_type not in _CHANNEL_TYPES:
            raise InputError(f"no image holds {'normalized ' * bool(normalized)}{texels.dtype}")
        self.sizes = [*texels.shape[axes - 1 :: -1], 1, 1][:3]  # width, height, depth
        if kind == "1d_array":
            self.sizes = [self.sizes[0], 1, self.sizes[1]]
        if not all(0 < size <= most for size, most in zip(self.sizes, _MAX_SIZES, strict=True)):
            raise InputError(f"an image's width, height and depth are from 1 to {_MAX_SIZES}")
        self.texels = texels
        self.kind = kind

    def descriptor(self, address: int, target: Target) -> bytes:
        channel_type, formats = _CHANNEL_TYPES[self.channel_type]
        order, selects = _ORDERS[self.channels]
        width, height, depth = self.sizes
        values = {
            "base": address >> 8,
            "format": formats[self.channels // 2],
            "width": width - 1,
            "height": height - 1,
            "dst_sel": sum(select << 3 * index for index, select in enumerate(selects)),
            "type": self.type,
            "depth": depth - 1,
        }
        bits = sum(values[name] << first for name, (first, _) in resource_fields(target).items())
        return bits.to_bytes(32, "little") + struct.pack("<4I", channel_type, order, width, 0)


class Sampler:
    """An argument that is a sampler, with OpenCL's choices."""

    def __init__(
        self, addressing: str = "clamp_to_edge", filter: str = "nearest", normalized: bool = False
    ) -> None:
        mode = _choose("a sampler's addressing", addressing, _ADDRESSING)
        linear = _choose("a sampler's filter", filter, {"nearest": 0, "linear": 1})
        bits = mode * 0o111 | (not normalized) << UNNORMALIZED_BIT
        bits |= linear * 0b0101 << LINEAR_BIT  # to magnify and to minify
        self.descriptor = bits.to_bytes(16, "little")
