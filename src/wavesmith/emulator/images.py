"""Image loads, stores and samples (RDNA3 and RDNA4, chapter 10).

An image has one mip level, and its texels lie row by row with no tiling. The manuals do not give
the sampler's precision; we hold coordinates to 1/256 of a texel, the least that Direct3D allows.
"""

from __future__ import annotations

import itertools
import math

import numpy as np

from wavesmith.emulator import image_arguments as layout
from wavesmith.emulator.addressing import Part
from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort, restrict
from wavesmith.emulator.operands import (
    Action,
    Operands,
    join_elements,
    register,
    source_named,
    split_elements,
)
from wavesmith.errors import Unsupported
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import Use

_TRANSFERS = ("image_load", "image_load_mip", "image_store", "image_store_mip")
_SAMPLES = ("image_sample_lz", "image_sample_l", "image_sample_d")
# By the field `dim`: the axis of each coordinate, and how many of them are filtered.
_AXES = {0: ((0,), 1), 1: ((0, 1), 2), 2: ((0, 1, 2), 3), 4: ((0, 2), 1), 5: ((0, 1, 2), 2)}
_FIRST_TYPE = 8  # a descriptor's `type` is this plus `dim`
_SUBTEXELS = 256
_FAR_TEXELS = 2.0**24
_BORDERS = {0: (0, 0, 0, 0), 1: (0, 0, 0, 1), 2: (1, 1, 1, 1)}


class _Texture:
    """An image, by its descriptor. Texels are [channel, wave, lane], as doubles."""

    def __init__(self, waves: Cohort, fields: dict[str, int]) -> None:
        if fields["format"] not in layout.FORMATS:
            raise Unsupported(f"uses image format {fields['format']}, which is not emulated")
        self.waves = waves
        self.format = layout.FORMATS[fields["format"]]
        self.is_integer = self.format.dtype.kind != "f" and not self.format.normalized
        self.scale = np.iinfo(self.format.dtype).max if self.format.normalized else 1
        self.base = fields["base"] << 8
        self.sizes = [fields[name] + 1 for name in ("width", "height", "depth")]
        self.selects = [fields["dst_sel"] >> 3 * index & 7 for index in range(4)]

    def _part(self, place: dict[int, Array], allowed: Array | bool) -> Part:
        """`place` has an index for each axis. Lanes outside the image take no part."""
        inside = np.broadcast_to(allowed, self.waves.shape)
        index = np.zeros(self.waves.shape, np.int64)
        for axis, position in place.items():
            inside = inside & (position >= 0) & (position < self.sizes[axis])
            index += position * math.prod(self.sizes[:axis])
        size = self.format.dtype.itemsize * self.format.channels
        address, machine = (self.base + index * size).view(np.uint64), self.waves.machine
        part = Part(machine.memory, restrict(self.waves.active(), inside), address, size)
        if machine.accessed is not None:
            machine.accessed.append(part)
        return part

    def read(self, place: dict[int, Array], allowed: Array | bool, border: int = 0) -> Array:
        dtype, normalized, channels = self.format
        space, mask, address, size, _ = self._part(place, allowed)
        bits = split_elements(space.read(self.waves, mask, address, size), 8 * dtype.itemsize)
        stored = bits[:channels].astype(f"u{dtype.itemsize}").view(dtype).astype(np.float64)
        texels = np.zeros((4, *self.waves.shape))
        texels[:channels] = np.maximum(stored / self.scale, -1) if normalized else stored
        texels[:, ~np.asarray(mask)] = np.array(_BORDERS[border])[:, np.newaxis]
        constants = np.zeros_like(texels[0]), np.ones_like(texels[0])
        return np.stack([texels[s - 4] if s >= 4 else constants[s & 1] for s in self.selects])

    def write(self, place: dict[int, Array], allowed: Array | bool, texels: Array) -> None:
        """Integers saturate, and floats round to the nearest."""
        dtype, normalized, channels = self.format
        if normalized:
            texels = np.rint(np.nan_to_num(texels).clip(-1, 1) * self.scale)
        if dtype.kind != "f":
            texels = texels.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        bits = texels.astype(dtype).view(f"u{dtype.itemsize}").astype(np.uint32)
        space, mask, address, size, _ = self._part(place, allowed)
        space.write(self.waves, mask, address, join_elements(bits, 8 * dtype.itemsize), size)

    def register_type(self, width: int) -> str:
        return f"{self.format.dtype.kind if self.is_integer else 'f'}{width // 8}"


class _Instruction:
    def __init__(self, inst: Inst, operands: Operands) -> None:
        mods, self.dim = inst.mods, inst.mods.get("dim", 0)
        is_plain = not any(map(mods.get, ("tfe", "lwe", "r128"))) and self.dim in _AXES
        if inst.op.base not in _TRANSFERS + _SAMPLES or not is_plain:
            raise Unsupported("is not emulated")
        if not operands.target.has("rdna"):
            raise Unsupported("is emulated only on RDNA")
        self.inst, self.operands = inst, operands
        self.axes, self.filtered = _AXES[self.dim]
        self.width = 16 if mods.get("d16") else 32
        self.channels = [bit for bit in range(4) if (mods.get("dmask") or 1) >> bit & 1]
        pairs = zip(inst.op.srcs, inst.srcs, strict=True)
        self.addresses = [operands.dwords(src) for slot, src in pairs if "vaddr" in slot.name]

    def descriptor(self, waves: Cohort, *slot_names: str) -> int:
        use = register(source_named(self.inst, *slot_names))
        dwords = [self.operands.reader(Use(use.reg + at))(waves) for at in range(use.size)]
        return sum(waves.agreed(dword) << 32 * at for at, dword in enumerate(dwords))

    def texture(self, waves: Cohort) -> _Texture:
        bits = self.descriptor(waves, "srsrc", "rsrc")
        places = layout.resource_fields(self.operands.target)
        fields = {name: bits >> first & (1 << size) - 1 for name, (first, size) in places.items()}
        if fields["type"] != _FIRST_TYPE + self.dim:
            kinds = {type: kind for kind, (_, type) in layout.KINDS.items()}
            found = kinds.get(fields["type"], f"type {fields['type']}")
            raise Fault(f"needs a {kinds[_FIRST_TYPE + self.dim]} image, but has one of {found}")
        return _Texture(waves, fields)

    def coordinates(self, waves: Cohort, kind: str) -> Array:
        """And after them any mip level. `kind` is NumPy's letter."""
        dwords = np.concatenate([read(waves) for read in self.addresses])
        dwords = dwords[2 * self.filtered :] if self.inst.op.base == "image_sample_d" else dwords
        size = 2 if self.inst.mods.get("a16") else 4
        return split_elements(dwords, 8 * size).astype(f"u{size}").view(f"{kind}{size}")

    def place(self, waves: Cohort) -> tuple[dict[int, Array], Array | bool]:
        """Of a load or a store, and whether its mip level exists."""
        values = self.coordinates(waves, "u").astype(np.int64)
        exists = values[len(self.axes)] == 0 if self.inst.op.base.endswith("_mip") else True
        return dict(zip(self.axes, values, strict=False)), exists

    def deliver(self, waves: Cohort, texture: _Texture, texels: Array) -> None:
        chosen = texels[self.channels]
        values = (chosen.astype(np.int64) if texture.is_integer else chosen).astype(
            texture.register_type(self.width)
        )
        bits = np.zeros((4, *waves.shape), np.uint32)
        bits[: len(values)] = values.view(f"u{self.width // 8}")
        result = self.inst.defs[0]
        self.operands.dword_writer(result)(waves, join_elements(bits, self.width)[: result.size])

    def load(self, waves: Cohort) -> None:
        texture = self.texture(waves)
        self.deliver(waves, texture, texture.read(*self.place(waves)))

    def store(self, waves: Cohort) -> None:
        """Channels that dmask leaves out get 0 on RDNA3, and the first value on RDNA4 (§10.1)."""
        texture = self.texture(waves)
        bits = split_elements(self.operands.dwords(self.inst.srcs[0])(waves), self.width)
        values = bits.astype(f"u{self.width // 8}").view(texture.register_type(self.width))
        texels = np.zeros((4, *waves.shape))
        if self.operands.target.has("rdna4"):
            texels[:] = values[0]
        texels[self.channels] = values[: len(self.channels)]
        texture.write(*self.place(waves), texels)

    def sample(self, waves: Cohort) -> None:
        texture, sampler = self.texture(waves), self.descriptor(waves, "ssamp", "samp")
        border = sampler >> layout.BORDER_BIT
        if border not in _BORDERS:
            raise Unsupported("uses a border colour of its own, which is not emulated")
        sampler |= self.inst.mods.get("unorm", 0) << layout.UNNORMALIZED_BIT
        values = np.nan_to_num(self.coordinates(waves, "f").astype(np.float64))
        taps = [
            _taps(values[index], texture.sizes[axis], sampler, axis)
            if index < self.filtered
            else [(np.rint(values[index]).clip(0, texture.sizes[axis] - 1).astype(np.int64), None)]
            for index, axis in enumerate(self.axes)
        ]
        blend = []
        for corner in itertools.product(*taps):
            place = {axis: index for axis, (index, _) in zip(self.axes, corner, strict=True)}
            texels = texture.read(place, True, border)
            weight = math.prod(weight for _, weight in corner if weight is not None)
            blend.append(np.where(weight == 0, 0, texels * weight))
        self.deliver(waves, texture, sum(blend[1:], blend[0]))


def _taps(
    coordinate: Array, size: int, sampler: int, axis: int
) -> list[tuple[Array, Array | None]]:
    """The texels that one coordinate touches, and their weights."""
    texels = coordinate if sampler >> layout.UNNORMALIZED_BIT & 1 else coordinate * size
    rounded = np.floor if sampler >> layout.TRUNCATE_BIT & 1 else np.rint
    texels = rounded(texels.clip(-_FAR_TEXELS, _FAR_TEXELS) * _SUBTEXELS) / _SUBTEXELS
    mode = sampler >> 3 * axis & 7
    if not sampler >> layout.LINEAR_BIT & 1:
        return [(_address(np.floor(texels), size, mode), None)]
    low, beyond = np.divmod(texels - 0.5, 1)
    return [(_address(low, size, mode), 1 - beyond), (_address(low + 1, size, mode), beyond)]


def _address(position: Array, size: int, mode: int) -> Array:
    index = position.astype(np.int64)
    if mode == layout.WRAP:
        return index % size
    if mode == layout.MIRROR:
        return np.minimum(index % (2 * size), (-1 - index) % (2 * size))
    if mode == layout.CLAMP_TO_EDGE:
        return index.clip(0, size - 1)
    if mode == layout.CLAMP_TO_BORDER:
        return index
    raise Unsupported(f"uses the sampler's clamp mode {mode}, which is not emulated")


def translate(inst: Inst, operands: Operands) -> Action:
    instruction = _Instruction(inst, operands)
    if inst.op.base in _SAMPLES:
        return instruction.sample
    return instruction.load if inst.defs else instruction.store
