"""Kernel descriptors: the 64 bytes that tell hardware how to launch a kernel.

Both directions speak in the directives of an `.amdhsa_kernel` block, without the `.amdhsa_`.
The layout is that of AMDGPUUsage, "Kernel Descriptor"; defaults and checks are llvm-mc's.
"""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject import elf
from wavesmith.codeobject.elf import ElfSymbol, Relocation
from wavesmith.errors import InputError
from wavesmith.isa.target import Target

DESCRIPTOR_SUFFIX: Final = ".kd"  # of its symbol, after the kernel's name
DESCRIPTOR_BYTES: Final = 64
ENTRY_OFFSET_AT: Final = 16  # where the distance from the descriptor to the code is

# Bit positions of the descriptor's words.
_RSRC3: Final = 44 * 8
_RSRC1: Final = 48 * 8
_RSRC2: Final = 52 * 8
_PROPERTIES: Final = 56 * 8
_PRELOAD: Final = 58 * 8

_ARCHITECTED: Final = "architected_flat_scratch"
_MANUAL: Final = "!architected_flat_scratch"

# Directive, first bit, width, default, and the feature that it needs (after `!`: must lack).
# Rows without a bit are not stored as they are written; they go into the register counts.
_FIELDS: Final[tuple[tuple[str, int, int, int, str], ...]] = (
    ("group_segment_fixed_size", 0, 32, 0, ""),
    ("private_segment_fixed_size", 32, 32, 0, ""),
    ("kernarg_size", 64, 32, 0, ""),
    ("user_sgpr_count", _RSRC2 + 1, 5, 0, ""),
    ("user_sgpr_private_segment_buffer", _PROPERTIES, 1, 0, _MANUAL),
    ("user_sgpr_dispatch_ptr", _PROPERTIES + 1, 1, 0, ""),
    ("user_sgpr_queue_ptr", _PROPERTIES + 2, 1, 0, ""),
    ("user_sgpr_kernarg_segment_ptr", _PROPERTIES + 3, 1, 0, ""),
    ("user_sgpr_dispatch_id", _PROPERTIES + 4, 1, 0, ""),
    ("user_sgpr_flat_scratch_init", _PROPERTIES + 5, 1, 0, _MANUAL),
    ("user_sgpr_private_segment_size", _PROPERTIES + 6, 1, 0, ""),
    ("user_sgpr_kernarg_preload_length", _PRELOAD, 7, 0, "kernarg_preload"),
    ("user_sgpr_kernarg_preload_offset", _PRELOAD + 7, 9, 0, "kernarg_preload"),
    ("wavefront_size32", _PROPERTIES + 10, 1, 0, "wave32"),
    ("uses_dynamic_stack", _PROPERTIES + 11, 1, 0, ""),
    ("enable_private_segment", _RSRC2, 1, 0, _ARCHITECTED),
    ("system_sgpr_private_segment_wavefront_offset", _RSRC2, 1, 0, _MANUAL),
    ("system_sgpr_workgroup_id_x", _RSRC2 + 7, 1, 1, ""),
    ("system_sgpr_workgroup_id_y", _RSRC2 + 8, 1, 0, ""),
    ("system_sgpr_workgroup_id_z", _RSRC2 + 9, 1, 0, ""),
    ("system_sgpr_workgroup_info", _RSRC2 + 10, 1, 0, ""),
    ("system_vgpr_workitem_id", _RSRC2 + 11, 2, 0, ""),
    ("next_free_vgpr", -1, 32, 0, ""),
    ("next_free_sgpr", -1, 32, 0, ""),
    ("accum_offset", -1, 32, 0, "agprs"),
    ("reserve_vcc", -1, 1, 1, ""),
    ("reserve_flat_scratch", -1, 1, 1, _MANUAL),
    ("reserve_xnack_mask", -1, 1, 0, ""),
    ("float_round_mode_32", _RSRC1 + 12, 2, 0, ""),
    ("float_round_mode_16_64", _RSRC1 + 14, 2, 0, ""),
    ("float_denorm_mode_32", _RSRC1 + 16, 2, 0, ""),
    ("float_denorm_mode_16_64", _RSRC1 + 18, 2, 3, ""),
    ("dx10_clamp", _RSRC1 + 21, 1, 1, "ieee_mode"),
    ("ieee_mode", _RSRC1 + 23, 1, 1, "ieee_mode"),
    ("round_robin_scheduling", _RSRC1 + 21, 1, 0, "rdna4"),
    ("fp16_overflow", _RSRC1 + 26, 1, 0, ""),
    ("tg_split", _RSRC3 + 16, 1, 0, "tg_split"),
    ("workgroup_processor_mode", _RSRC1 + 29, 1, 1, "wgp_mode"),
    ("memory_ordered", _RSRC1 + 30, 1, 1, "rdna"),
    ("forward_progress", _RSRC1 + 31, 1, 1, "rdna"),
    ("shared_vgpr_count", _RSRC3, 4, 0, "rdna3"),
    ("inst_pref_size", _RSRC3 + 4, 6, 0, "rdna3"),
    ("inst_pref_size", _RSRC3 + 4, 8, 0, "rdna4"),
    ("exception_fp_ieee_invalid_op", _RSRC2 + 24, 1, 0, ""),
    ("exception_fp_denorm_src", _RSRC2 + 25, 1, 0, ""),
    ("exception_fp_ieee_div_zero", _RSRC2 + 26, 1, 0, ""),
    ("exception_fp_ieee_overflow", _RSRC2 + 27, 1, 0, ""),
    ("exception_fp_ieee_underflow", _RSRC2 + 28, 1, 0, ""),
    ("exception_fp_ieee_inexact", _RSRC2 + 29, 1, 0, ""),
    ("exception_int_div_zero", _RSRC2 + 30, 1, 0, ""),
)
_FIELDS_BY_TARGET: Final[dict[str, dict[str, tuple[int, int, int]]]] = {}

# The SGPRs that each takes, in the order that hardware fills them. Preloaded arguments follow.
USER_SGPRS: Final = {
    "user_sgpr_private_segment_buffer": 4,
    "user_sgpr_dispatch_ptr": 2,
    "user_sgpr_queue_ptr": 2,
    "user_sgpr_kernarg_segment_ptr": 2,
    "user_sgpr_dispatch_id": 2,
    "user_sgpr_flat_scratch_init": 2,
    "user_sgpr_private_segment_size": 1,
}


def place_descriptor(symbol: ElfSymbol, entry: ElfSymbol) -> Relocation:
    """Make `symbol` the descriptor of the kernel at `entry`. Returns what joins the two."""
    symbol.kind = elf.OBJECT
    symbol.size_bytes = DESCRIPTOR_BYTES
    symbol.binding = entry.binding
    symbol.visibility = entry.visibility
    if entry.visibility == elf.DEFAULT:
        entry.visibility = elf.PROTECTED  # no other object may replace what we point at
    return Relocation(symbol.offset_bytes + ENTRY_OFFSET_AT, elf.REL64, entry, ENTRY_OFFSET_AT)


def pack_descriptor(directives: dict[str, int], target: Target) -> bytes:
    """The descriptor, with zero for the distance to the code."""
    values = complete_directives(directives, target)
    bits = _vgpr_blocks(values, target) << _RSRC1
    if target.has("cdna"):
        bits |= _blocks(total_sgprs(values, target), target.sgpr_encoding_granule) << (_RSRC1 + 6)
    if target.has("agprs"):
        bits |= _blocks(values["accum_offset"], target.accum_granule) << _RSRC3
    for name, (position, _, _) in _fields(target).items():
        if position >= 0:
            bits |= values[name] << position
    return bits.to_bytes(DESCRIPTOR_BYTES, "little")


def unpack_descriptor(data: bytes, target: Target) -> dict[str, int]:
    """Every directive of the target. Register counts are the most that the descriptor allows."""
    bits = int.from_bytes(data, "little")
    values: dict[str, int] = {}
    for name, (position, width, _) in _fields(target).items():
        values[name] = bits >> position & (1 << width) - 1 if position >= 0 else 0
    values["next_free_vgpr"] = ((bits >> _RSRC1 & 63) + 1) * _vgpr_granule(values, target)
    values["next_free_sgpr"] = target.sgprs
    values["reserve_xnack_mask"] = int(target.xnack_replay)
    if target.has("cdna"):
        allocated = allocated_sgprs(data, target)
        if allocated - target.sgprs >= target.sgpr_encoding_granule:
            values["reserve_vcc"] = 1  # named SGPRs alone cannot account for so many
            if "reserve_flat_scratch" in values:
                values["reserve_flat_scratch"] = 1
        extra = target.extra_sgprs(*_reserved(values))
        values["next_free_sgpr"] = min(allocated - extra, target.sgprs)
    if target.has("agprs"):
        values["accum_offset"] = ((bits >> _RSRC3 & 63) + 1) * target.accum_granule
    return values


def complete_directives(directives: dict[str, int], target: Target) -> dict[str, int]:
    """The directives, checked, with every absent one at its default."""
    for name, value in directives.items():
        check_directive(name, value, target)
    values = {name: directives.get(name, field[2]) for name, field in _fields(target).items()}
    for name in ("next_free_vgpr", "next_free_sgpr", "accum_offset"):
        if name in values and name not in directives:
            raise InputError(f"the kernel descriptor needs .amdhsa_{name}")
    if "user_sgpr_count" not in directives:
        values["user_sgpr_count"] = enabled_user_sgprs(values)
    if "wavefront_size32" in values and "wavefront_size32" not in directives:
        values["wavefront_size32"] = int(target.wave_size == 32)
    xnack = int(target.xnack_replay)
    values["reserve_xnack_mask"] = xnack
    if directives.get("reserve_xnack_mask", xnack) != xnack:
        raise InputError(f".amdhsa_reserve_xnack_mask must be {xnack} for {target.id}")
    _check_sgprs(values, target)
    _check_vgprs(values, target)
    return values


def check_directive(name: str, value: int, target: Target) -> None:
    field = _fields(target).get(name)
    if field is None:
        raise InputError(f"{target.name} has no directive .amdhsa_{name}")
    if value >> field[1]:
        raise InputError(f".amdhsa_{name} is {value}, but must be 0 to {(1 << field[1]) - 1}")


def enabled_user_sgprs(directives: dict[str, int]) -> int:
    """The user SGPRs that hardware fills, preloaded arguments included."""
    count = directives.get("user_sgpr_kernarg_preload_length", 0)
    for name, size in USER_SGPRS.items():
        count += size * directives.get(name, 0)
    return count


def total_sgprs(directives: dict[str, int], target: Target) -> int:
    """The metadata's `.sgpr_count`: the named SGPRs and the reserved ones."""
    named = directives["next_free_sgpr"]
    if directives.get("user_sgpr_kernarg_preload_length", 0):
        named = max(named, directives.get("user_sgpr_count", enabled_user_sgprs(directives)))
    return named + target.extra_sgprs(*_reserved(directives))


def allocated_sgprs(data: bytes, target: Target) -> int:
    """What a descriptor grants on CDNA, the reserved ones included. RDNA always grants all."""
    blocks = int.from_bytes(data, "little") >> (_RSRC1 + 6) & 15
    return (blocks + 1) * target.sgpr_encoding_granule


def wave_size(directives: dict[str, int]) -> int:
    """The wave size that a complete set of directives gives."""
    return 32 if directives.get("wavefront_size32", 0) else 64


def _fields(target: Target) -> dict[str, tuple[int, int, int]]:
    """The first bit, width and default of each directive that the target has."""
    if target.name not in _FIELDS_BY_TARGET:
        _FIELDS_BY_TARGET[target.name] = {
            name: (position, width, default)
            for name, position, width, default, need in _FIELDS
            if _meets(target, need)
        }
    return _FIELDS_BY_TARGET[target.name]


def _meets(target: Target, need: str) -> bool:
    return not need or target.has(need.removeprefix("!")) != need.startswith("!")


def _reserved(directives: dict[str, int]) -> tuple[bool, bool]:
    return directives.get("reserve_vcc", 1) != 0, directives.get("reserve_flat_scratch", 1) != 0


def _blocks(count: int, granule: int) -> int:
    """A count as the descriptor stores it: in granules, less one."""
    return (max(count, 1) - 1) // granule


def _vgpr_granule(values: dict[str, int], target: Target) -> int:
    """The descriptor's own wave size decides, whatever `target` was made for."""
    return 8 if target.has("cdna") or wave_size(values) == 32 else 4


def _vgpr_blocks(values: dict[str, int], target: Target) -> int:
    return _blocks(values["next_free_vgpr"], _vgpr_granule(values, target))


def _check_sgprs(values: dict[str, int], target: Target) -> None:
    if target.has("cdna") and values["next_free_sgpr"] > target.sgprs:
        raise InputError(f".amdhsa_next_free_sgpr is over {target.name}'s {target.sgprs}")
    preloaded = values.get("user_sgpr_kernarg_preload_length", 0)
    if preloaded > target.max_user_sgprs:
        raise InputError(f"at most {target.max_user_sgprs} dwords of arguments can be preloaded")
    enabled = enabled_user_sgprs(values)
    if values["user_sgpr_count"] < enabled:
        raise InputError(f".amdhsa_user_sgpr_count is less than the {enabled} that are enabled")
    if enabled > 31:
        raise InputError(f"{enabled} user SGPRs are enabled, and the descriptor counts up to 31")
    if preloaded:
        end_bytes = 4 * (preloaded + values["user_sgpr_kernarg_preload_offset"])
        if 0 < values["kernarg_size"] < end_bytes:
            raise InputError("the preloaded arguments end beyond .amdhsa_kernarg_size")


def _check_vgprs(values: dict[str, int], target: Target) -> None:
    shared = values.get("shared_vgpr_count", 0)
    if shared and wave_size(values) == 32:
        raise InputError(".amdhsa_shared_vgpr_count needs waves of 64 lanes")
    if _vgpr_blocks(values, target) + 2 * shared > 63:
        raise InputError(".amdhsa_next_free_vgpr is more than the descriptor can hold")
    if target.has("agprs"):
        offset = values["accum_offset"]
        if offset % 4 or not 4 <= offset <= 256:
            raise InputError(".amdhsa_accum_offset must be a multiple of 4, from 4 to 256")
        if _blocks(offset, 4) > _blocks(values["next_free_vgpr"], 4):
            raise InputError(".amdhsa_accum_offset is beyond .amdhsa_next_free_vgpr")
