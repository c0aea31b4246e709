"""Global memory, LDS and scratch.

Each is accessed for many lanes at once: `address` is [wave, lane], `mask` picks the lanes that take
part (None for all), and data is [dword, wave, lane], zero-extended if it is shorter than a dword.
Every access takes effect at once; `history` checks that the kernel waits for it all the same.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from wavesmith.emulator.faults import Array, Fault, first
from wavesmith.emulator.machine import Cohort, Garbage, restrict
from wavesmith.semantics.algebra import Mode

# The high dwords of the flat addresses that mean LDS and scratch.
SHARED_APERTURE = 0x10000000
PRIVATE_APERTURE = 0x20000000

IMAGE_BASE = 1 << 35  # where the code object is loaded

# Where a kernel sets up scratch itself, it adds its wave's offset to this base. The sum carries.
SCRATCH_BASE = (1 << 33) - 256
# The same as a buffer resource: swizzled by dwords over 64 lanes, each of which adds its number.
SCRATCH_RESOURCE = SCRATCH_BASE | 1 << 63 | 0xFFFFFFFF << 64 | 0xE00000 << 96

_SLOT_BYTES = 1 << 34  # of address space for each allocation
_ALIGN_BYTES = 256
_WIDEST_BYTES = 64
_NEARBY_BYTES = 1 << 31
_ELEMENTS = {size: np.dtype(f"V{size}") for size in (12, 16, 32, 64)}
_ELEMENTS |= {size: np.dtype(f"<u{size}") for size in (1, 2, 4, 8)}


def scratch_offset(wave: Array) -> Array:
    """A different one for each wave of the machine, and never 0, so that it must be added."""
    return (wave + 1) * 1024


class Region:
    """Bytes at an address."""

    def __init__(self, name: str, base: int, data: Array) -> None:
        self.name = name
        self.base = base
        self.end = base + len(data)
        self.data = data
        self._views: dict[tuple[int, int], Array] = {}

    def elements(self, offsets: Array, size: int) -> tuple[Array, Array]:
        """A view whose items have `size` bytes, and the offsets as indices into it."""
        low_bits = int(np.bitwise_or.reduce(offsets))
        stride = size if size != 12 and low_bits % size == 0 else 1
        view = self._views.get((size, stride))
        if view is None:
            count = (len(self.data) - size) // stride + 1
            view = np.ndarray((count,), _ELEMENTS[size], self.data, strides=(stride,))
            self._views[size, stride] = view
        return view, offsets >> stride.bit_length() - 1

    def gather(self, offsets: Array, size: int) -> Array:
        """[dword, lane]"""
        view, indices = self.elements(offsets, size)
        packed = view.flags.c_contiguous and view.flags.aligned  # or take() copies all of it
        items = view.take(indices) if packed else view[indices]
        if size < 4:
            return items.astype(np.uint32)[np.newaxis]
        return items.view(np.uint32).reshape(len(offsets), -1).T

    def scatter(self, offsets: Array, dwords: list[Array], size: int) -> None:
        """Where lanes collide, the last one wins."""
        view, indices = self.elements(offsets, size)
        if size <= 4:
            view[indices] = dwords[0].astype(view.dtype, copy=False)
        else:
            view[indices] = np.stack(dwords, axis=1).view(view.dtype).reshape(-1)


# A region, the lanes that access it, and their offsets in it as one flat array.
Piece: TypeAlias = tuple[Region, "Array | None", Array]


def pick(values: Array, mask: Array | None) -> Array:
    return values.reshape(-1) if mask is None else values[mask]


class Space(ABC):
    @abstractmethod
    def locate(
        self, waves: Cohort, mask: Array | None, address: Array, size: int, writing: bool
    ) -> Iterator[Piece]:
        """Where the lanes' bytes are. Raises Fault if the access is not allowed."""

    def flushes_singles(self, mode: Mode) -> bool:
        """Whether an atomic addition of singles flushes denormals (CDNA3 §9.2.2)."""
        return mode.flushes_input[32]

    def read(self, waves: Cohort, mask: Array | None, address: Array, size: int) -> Array:
        return collect(self.locate(waves, mask, address, size, False), address.shape, size)

    def write(
        self, waves: Cohort, mask: Array | None, address: Array, data: Array, size: int
    ) -> None:
        for region, lanes, offsets in self.locate(waves, mask, address, size, True):
            region.scatter(offsets, [pick(dword, lanes) for dword in data], size)


def collect(pieces: Iterator[Piece], shape: tuple[int, ...], size: int) -> Array:
    """Read the pieces. Lanes outside all of them get zero."""
    result = None
    for region, lanes, offsets in pieces:
        items = region.gather(offsets, size)
        if lanes is None:
            return items.reshape(-1, *shape)
        if result is None:
            result = np.zeros((len(items), *shape), np.uint32)
        for dword, values in zip(result, items, strict=True):
            dword[lanes] = values
    return np.zeros(((size + 3) // 4, *shape), np.uint32) if result is None else result


class GlobalMemory(Space):
    """The caller's arrays themselves, far apart in a made-up address space."""

    def __init__(self) -> None:
        self.regions: list[Region] = []
        self._next_slot = 4 * _SLOT_BYTES

    def reserve(self, size: int) -> int:
        """An aligned address. A block of any length straddles 4 GiB, to expose lost carries."""
        before = min(size // 2, 1 << 31) // _ALIGN_BYTES * _ALIGN_BYTES
        address = self._next_slot + (1 << 32) - before
        self._next_slot += _SLOT_BYTES * (1 + 2 * size // _SLOT_BYTES)
        return address

    def allocate(self, name: str, data: bytes) -> int:
        """Place read-only bytes."""
        address = self.reserve(len(data))
        self.regions.append(Region(name, address, np.frombuffer(data, np.uint8)))
        return address

    def locate(
        self,
        waves: Cohort,
        mask: Array | None,
        address: Array,
        size: int,
        writing: bool,
        block_bytes: int = 4,
    ) -> Iterator[Piece]:
        """A load that starts inside a buffer may run on to the end of its last aligned block."""
        chosen = pick(address, mask)
        if not chosen.size:
            return
        low, high = int(chosen.min()), int(chosen.max()) + size
        regions = [r for r in self.regions if r.data.flags.writeable] if writing else self.regions
        for region in regions:
            if region.base <= low and high <= region.end:
                yield region, mask, (chosen - region.base).view(np.int64)
                return
        left = np.ones(address.shape, bool) if mask is None else mask
        nearby = [region for region in regions if region.base < high and low < region.end]
        pieces = []
        for region, end in [(region, region.end) for region in nearby] + [
            (_padded_tail(region, block_bytes), region.end) for region in nearby if not writing
        ]:
            last = min(region.end - size, end - 1)
            inside = left & (address >= region.base) & (address <= last)
            if inside.any():
                pieces.append((region, inside, (address[inside] - region.base).view(np.int64)))
                left = left & ~inside
        if left.any():
            raise Fault(self._explain(first(address, left), size, writing), left)
        yield from pieces

    def flushes_singles(self, mode: Mode) -> bool:
        return True

    def read_scalar(self, waves: Cohort, mask: Array | None, address: Array, size: int) -> Array:
        """Compilers widen scalar loads, as far as alignment shows that they cannot fault."""
        block_bytes = 1 << (size - 1).bit_length()
        pieces = self.locate(waves, mask, address, size, False, block_bytes)
        return collect(pieces, address.shape, size)

    def _explain(self, address: int, size: int, writing: bool) -> str:
        access = f"{'writes' if writing else 'reads'} {size} bytes at"
        nearest = min(self.regions, key=lambda r: max(r.base - address, address - r.end))
        offset = address - nearest.base
        if 0 <= offset <= len(nearest.data) - size:
            return f"{access} offset {offset} of {nearest.name}, which is read-only"
        if -_NEARBY_BYTES <= offset <= len(nearest.data) + _NEARBY_BYTES:
            length = len(nearest.data)
            return f"{access} offset {offset} of {nearest.name}, which has {length} bytes"
        return f"{access} address {address:#x}, outside every buffer"


def _padded_tail(region: Region, block_bytes: int) -> Region:
    tail = region.data[-_WIDEST_BYTES:]
    padding = np.full(-region.end % block_bytes, 0xA5, np.uint8)
    return Region(region.name, region.end - len(tail), np.concatenate((tail, padding)))


class Lds(Space):
    """Reading past the end gives zero (CDNA3 §3.6.1). Hardware drops such a write; we object."""

    def __init__(self, groups: int, size_bytes: int, garbage: Garbage) -> None:
        self.size_bytes = size_bytes
        self.stride_bytes = -(-size_bytes // 16) * 16
        data = garbage.words(groups * self.stride_bytes // 4).view(np.uint8)
        self.region = Region("LDS", 0, data)

    def locate(
        self, waves: Cohort, mask: Array | None, address: Array, size: int, writing: bool
    ) -> Iterator[Piece]:
        last = (self.size_bytes if writing else self.stride_bytes) - size
        if int(address.max()) > last:
            outside = restrict(mask, address > last)
            if writing and outside.any():
                raise Fault(
                    f"writes {size} bytes at LDS address {first(address, outside)}, but the "
                    f"workgroup has {self.size_bytes} bytes (dynamic_lds adds more)",
                    outside,
                )
            mask = restrict(mask, ~outside)
        bases = waves.machine.group_of[waves.rows, np.newaxis] * self.stride_bytes
        offsets = pick(address + bases, mask)
        if offsets.size:
            yield self.region, mask, offsets


class Scratch(Space):
    """Held as [dword, wave, lane], like hardware's, so that a spill is a plain copy."""

    def __init__(self, waves: int, wave_size: int, size_bytes: int, garbage: Garbage) -> None:
        self.size_bytes = -(-size_bytes // 4) * 4
        self.words = garbage.words(self.size_bytes // 4, waves, wave_size)
        self.region = Region("scratch", 0, self.words.reshape(-1).view(np.uint8))
        self.lane_offsets = np.arange(0, 4 * waves * wave_size, 4).reshape(waves, wave_size)
        self.row_bytes = 4 * waves * wave_size

    def locate(
        self, waves: Cohort, mask: Array | None, address: Array, size: int, writing: bool
    ) -> Iterator[Piece]:
        """For an access that lies within one dword."""
        offsets = (address >> 2).astype(np.int64) * self.row_bytes + (address & 3)
        offsets = pick(offsets + self.lane_offsets[waves.rows], mask)
        if offsets.size:
            yield self.region, mask, offsets

    def read(self, waves: Cohort, mask: Array | None, address: Array, size: int) -> Array:
        if rows := self._rows(address, size):
            return self.words[rows, waves.rows]
        address, unit = self._check(waves, mask, address, size, "reads")
        result = np.zeros(((size + 3) // 4, *waves.shape), np.uint32)
        for at in range(0, size, unit):
            result[at // 4] |= super().read(waves, mask, address + at, unit)[0] << at % 4 * 8
        return result

    def write(
        self, waves: Cohort, mask: Array | None, address: Array, data: Array, size: int
    ) -> None:
        if rows := self._rows(address, size):
            kept = data if mask is None else np.where(mask, data, self.words[rows, waves.rows])
            self.words[rows, waves.rows] = kept
            return
        address, unit = self._check(waves, mask, address, size, "writes")
        for at in range(0, size, unit):
            super().write(waves, mask, address + at, [data[at // 4] >> at % 4 * 8], unit)

    def _rows(self, address: Array, size: int) -> slice | None:
        """The rows of an access to the same whole dwords in every lane."""
        start = address.item(0)
        if (start | size) % 4 or start + size > self.size_bytes or (address != start).any():
            return None
        return slice(start // 4, (start + size) // 4)

    def _check(
        self, waves: Cohort, mask: Array | None, address: Array, size: int, verb: str
    ) -> tuple[Array, int]:
        """The address of each lane, and the size of the pieces that stay within a dword."""
        address = waves.spread(address)
        outside = restrict(mask, address > self.size_bytes - size)
        if outside.any():
            raise Fault(
                f"{verb} {size} bytes at scratch address {first(address, outside)}, but a lane "
                f"has {self.size_bytes} bytes",
                outside,
            )
        unit = min(size, 4)
        return address, 1 if (pick(address, mask) & unit - 1).any() else unit
