"""The shape of a launch, and the state that hardware gives each wave at its start.

The source is AMDGPUUsage, "Initial Kernel Execution State" and "Code Object V5 Metadata".
"""

from __future__ import annotations

import itertools
import math
import struct
from typing import Any

import numpy as np

from wavesmith.codeobject.descriptor import USER_SGPRS
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.emulator.arguments import Kernarg, count
from wavesmith.emulator.faults import Array
from wavesmith.emulator.machine import Machine, pack_lanes
from wavesmith.emulator.memory import (
    PRIVATE_APERTURE,
    SCRATCH_BASE,
    SCRATCH_RESOURCE,
    SHARED_APERTURE,
    GlobalMemory,
    scratch_offset,
)
from wavesmith.errors import InputError
from wavesmith.ir.operands import TTMP0
from wavesmith.semantics.algebra import FIXED_BEHAVIOUR

_AXES = "xyz"
_DEFAULT_GROUP = 256
_MAX_GROUPS = 1 << 48
_MAX_PACKED_GROUPS = 1 << 16  # where the ids along y and z share a register
_ID_BITS = 10
_NO_ITEM = 0xDEADBFFF  # in lanes beyond the workgroup, so that enabling one by mistake shows
_QUEUE_APERTURES_AT = 64  # in amd_queue_t, where old code looks for them
_QUEUE_BYTES = 256
_MODE_FIELDS = {
    "float_round_mode_32": 0,
    "float_round_mode_16_64": 2,
    "float_denorm_mode_32": 4,
    "float_denorm_mode_16_64": 6,
    "dx10_clamp": 8,
    "ieee_mode": 9,
    "fp16_overflow": 23,
}


def initial_mode(kernel: KernelInfo) -> int:
    mode = sum(kernel.descriptor.get(name, 0) << at for name, at in _MODE_FIELDS.items())
    return mode if kernel.target.has("ieee_mode") else mode | FIXED_BEHAVIOUR


def _dimensions(value: Any, what: str, lowest: int, limit: int) -> list[int]:
    is_sequence = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    values = list(value) if is_sequence else [value]
    if not 1 <= len(values) <= 3:
        raise InputError(f"{what} must have one to three dimensions, not {len(values)}")
    return [count(number, f"each dimension of {what}", lowest, limit) for number in values]


def _padded(values: list[int], filler: int) -> list[int]:
    return values + [filler] * (3 - len(values))


class Geometry:
    """The grid, in work-items, and its division into workgroups; the last ones may be partial."""

    def __init__(self, kernel: KernelInfo, grid: Any, group: Any, offset: Any) -> None:
        given = _dimensions(grid, "grid", 1, 1 << 32)
        self.rank = len(given)
        self.grid = _padded(given, 1)
        required = kernel.metadata.get(".reqd_workgroup_size")
        if group is None:
            group = required or min(self.grid[0], kernel.max_group_size, _DEFAULT_GROUP)
        self.group = _padded(_dimensions(group, "group", 1, 1 << 32), 1)
        self.offset = _padded(_dimensions(offset, "offset", 0, 1 << 64), 0)
        limit = min(kernel.max_group_size, kernel.target.max_workgroup_size)
        if math.prod(self.group) > limit:
            raise InputError(
                f"a group of {math.prod(self.group)} work-items is more than the {limit} that "
                f"'{kernel.name}' allows"
            )
        if required and required != self.group:
            raise InputError(f"'{kernel.name}' requires group={required}, not {self.group}")
        self.counts = [-(-size // step) for size, step in zip(self.grid, self.group, strict=True)]
        self.groups = math.prod(self.counts)
        if self.groups > _MAX_GROUPS:
            raise InputError(f"the grid has {self.groups} workgroups; the limit is {_MAX_GROUPS}")
        if kernel.target.has("architected_sgprs") and max(self.counts[1:]) > _MAX_PACKED_GROUPS:
            limit = _MAX_PACKED_GROUPS
            raise InputError(f"{kernel.target.name} has at most {limit} workgroups along y and z")
        self.waves_per_group = -(-math.prod(self.group) // kernel.wave_size)

    def coordinates(self, number: Array) -> tuple[Array, Array, Array]:
        """Of workgroups numbered with x fastest."""
        width, height, _ = self.counts
        return number % width, number // width % height, number // (width * height)

    def locate(self, machine: Machine, wave: int) -> tuple[tuple[int, ...], int]:
        """A wave's workgroup, and its rank in it."""
        group = self.coordinates(machine.first_group + int(machine.group_of[wave]))
        return group, int(machine.rank_in_group[wave])

    def hidden_arguments(self) -> dict[str, int]:
        values = {"hidden_grid_dims": self.rank}
        for axis, size, step, start in zip(_AXES, self.grid, self.group, self.offset, strict=True):
            values[f"hidden_block_count_{axis}"] = size // step
            values[f"hidden_group_size_{axis}"] = step
            values[f"hidden_remainder_{axis}"] = size % step
            values[f"hidden_global_offset_{axis}"] = start
        return values


class Dispatch:
    """Puts what the runtime provides into memory, and then starts batches of workgroups."""

    def __init__(
        self,
        kernel: KernelInfo,
        geometry: Geometry,
        kernarg: Kernarg,
        memory: GlobalMemory,
        scratch_bytes: int,
    ) -> None:
        self.kernel = kernel
        self.geometry = geometry
        apertures = struct.pack("<II", SHARED_APERTURE, PRIVATE_APERTURE)
        queue_bytes = (bytes(_QUEUE_APERTURES_AT) + apertures).ljust(_QUEUE_BYTES, b"\0")
        queue = memory.allocate("the queue", queue_bytes)
        kernarg.fill_hidden(
            {
                **geometry.hidden_arguments(),
                "hidden_dynamic_lds_size": kernarg.lds_bytes - kernel.lds_bytes,
                "hidden_shared_base": SHARED_APERTURE,
                "hidden_private_base": PRIVATE_APERTURE,
                "hidden_queue_ptr": queue,
            }
        )
        arguments = memory.allocate("the kernel's arguments", bytes(kernarg.data))
        packet = struct.pack(  # hsa_kernel_dispatch_packet_t
            "<HH3H2x3III8xQ16x",
            *(2, geometry.rank, *geometry.group, *geometry.grid),
            *(scratch_bytes, kernarg.lds_bytes, arguments),
        )
        values = {
            "user_sgpr_dispatch_ptr": memory.allocate("the dispatch packet", packet),
            "user_sgpr_private_segment_buffer": SCRATCH_RESOURCE,
            "user_sgpr_flat_scratch_init": SCRATCH_BASE,
            "user_sgpr_queue_ptr": queue,
            "user_sgpr_kernarg_segment_ptr": arguments,
            "user_sgpr_private_segment_size": scratch_bytes,
        }
        self.user_sgprs = [
            values.get(name, 0) >> 32 * index & 0xFFFFFFFF
            for name, size in USER_SGPRS.items()
            if kernel.descriptor.get(name)
            for index in range(size)
        ] + _preloaded(kernel, kernarg.data)
        self._lay_out_lanes()

    def _lay_out_lanes(self) -> None:
        """Work-item ids and EXEC for the eight shapes that edges of the grid can give a group."""
        geometry, wave_size = self.geometry, self.kernel.wave_size
        choices = [
            (step, size % step or step)
            for size, step in zip(geometry.grid, geometry.group, strict=True)
        ]
        depth, height, width = np.array(list(itertools.product(*choices[::-1]))).T[..., np.newaxis]
        item = np.arange(geometry.waves_per_group * wave_size)
        ids = (item % width, item // width % height, item // (width * height))
        wanted = ids[: self.kernel.descriptor["system_vgpr_workitem_id"] + 1]
        packed = sum(id << _ID_BITS * axis for axis, id in enumerate(wanted))
        present = item < width * height * depth
        self.item_ids = np.where(present, packed, _NO_ITEM).astype("u4").reshape(8, -1, wave_size)
        self.exec_masks = pack_lanes(present.reshape(-1, wave_size)).reshape(8, -1)

    def start(self, machine: Machine, first_group: int, groups: int) -> int:
        """Set up these workgroups in the machine's first waves. Returns how many waves."""
        geometry, descriptor = self.geometry, self.kernel.descriptor
        place = geometry.coordinates(np.arange(first_group, first_group + groups))
        shapes = sum(
            (place[axis] == geometry.counts[axis] - 1).astype(np.intp) << axis for axis in range(3)
        )
        present = self.exec_masks[shapes] != 0
        group, rank = np.nonzero(present)
        machine.first_group, machine.group_of, machine.rank_in_group = first_group, group, rank
        waves, shape = len(group), np.asarray(shapes)[group]
        machine.exec[:waves, 0] = self.exec_masks[shape, rank]
        machine.v[0, :waves] = self.item_ids[shape, rank]
        for register, value in enumerate(self.user_sgprs[: descriptor["user_sgpr_count"]]):
            machine.s[register][:waves] = value
        machine.signalled[:] = False
        enabled = [descriptor[f"system_sgpr_workgroup_id_{axis}"] for axis in _AXES]
        ids = [along[group] * is_on for along, is_on in zip(place, enabled, strict=True)]
        system = list(itertools.compress(ids, enabled))
        if self.kernel.target.has("architected_sgprs"):  # RDNA4 §3.5.3.4
            system = []
            machine.s[TTMP0 + 7][:waves, 0] = ids[2] << 16 | ids[1]
            machine.s[TTMP0 + 8][:waves, 0] = any(enabled[1:]) << 30 | rank << 25
            machine.s[TTMP0 + 9][:waves, 0] = place[0][group]
        if descriptor["system_sgpr_workgroup_info"]:
            system.append((rank == 0).astype(np.uint32) << 31 | present.sum(axis=1)[group])
        if descriptor.get("system_sgpr_private_segment_wavefront_offset"):
            system.append(scratch_offset(np.arange(waves)))
        for register, values in enumerate(system, descriptor["user_sgpr_count"]):
            machine.s[register][:waves, 0] = values
        return waves


def _preloaded(kernel: KernelInfo, kernarg: bytearray) -> list[int]:
    start = 4 * kernel.descriptor.get("user_sgpr_kernarg_preload_offset", 0)
    length = kernel.descriptor.get("user_sgpr_kernarg_preload_length", 0)
    return [
        int.from_bytes(kernarg[at : at + 4], "little") for at in range(start, start + 4 * length, 4)
    ]
