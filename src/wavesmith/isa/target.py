"""The processors that we know: their limits, and what a kernel's resources cost in occupancy.

The numbers are those of LLVM's AMDGPUUsage and AMDGPUBaseInfo.cpp. Ranges are inclusive pairs.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, InternalError, Unsupported
from wavesmith.isa.features import FEATURES

# The state of a target-id setting, numbered as in a code object's ELF flags.
UNSUPPORTED: Final = 0
ANY: Final = 1
OFF: Final = 2
ON: Final = 3

ELF_MACHINES: Final = {
    "gfx90a": 0x3F,
    "gfx942": 0x4C,
    "gfx950": 0x4F,
    "gfx1100": 0x41,
    "gfx1201": 0x4E,
}
TARGET_NAMES: Final = tuple(ELF_MACHINES)

_XNACK_SHIFT: Final = 8
_SRAMECC_SHIFT: Final = 10
_SIGNS: Final = {"-": OFF, "+": ON}
# What may follow a processor's name, with the feature that it needs. The first two make the
# target id; the others are LLVM's names for modes that each kernel descriptor chooses.
SETTINGS: Final = {
    "sramecc": "sramecc",
    "xnack": "xnack",
    "wavefrontsize64": "",
    "cumode": "wgp_mode",
}
_SGPRS_AT_FULL_OCCUPANCY: Final = 100  # on CDNA, the extra ones included


class Target:
    """A processor, with the wave size and the target-id settings chosen."""

    def __init__(
        self,
        name: str,
        wave_size: int,
        features: frozenset[str],
        xnack: int = ANY,
        sramecc: int = ANY,
        cu_mode: bool = False,
    ) -> None:
        self.name = name
        self.wave_size = wave_size
        self.mask_size = wave_size // 32  # dwords in a lane mask
        self.features = features
        self.xnack = xnack if "xnack" in features else UNSUPPORTED
        self.sramecc = sramecc if "sramecc" in features else UNSUPPORTED
        self.xnack_replay = self.xnack in (ANY, ON)  # a memory access may be run again
        self.id = name + _setting("sramecc", self.sramecc) + _setting("xnack", self.xnack)
        self.cu_mode = cu_mode  # on RDNA, a workgroup stays in one half of its processor
        self.full_id = self.id  # with the modes too, as `find_target` takes them
        if wave_size == 64 and "wave32" in features:
            self.full_id += ":wavefrontsize64+"
        if cu_mode:
            self.full_id += ":cumode+"
        self.key = f"{name}/{wave_size}"  # targets with one key have the same instructions
        self.elf_machine = ELF_MACHINES.get(name, 0)
        self.elf_flags = (
            self.elf_machine | self.xnack << _XNACK_SHIFT | self.sramecc << _SRAMECC_SHIFT
        )

        cdna = "cdna" in features
        rdna4 = "rdna4" in features
        self.generation = 9 if cdna else 12 if rdna4 else 11

        self.sgprs = 102 if cdna else 106  # addressable, as are the next two
        self.vgprs = 256
        self.agprs = 256 if cdna else 0
        self.max_user_sgprs = 16
        self.sgpr_encoding_granule = 8
        self.vgpr_granule = 8 if cdna else 24 // self.mask_size  # as hardware allocates
        self.vgpr_file = 512 if cdna else 1536 // self.mask_size  # per SIMD, AGPRs included
        self.accum_granule = 4
        self.constant_bus_limit = 1 if cdna else 2

        self.max_waves = 8 if cdna else 16  # per SIMD
        self.simds = 2 if cu_mode else 4  # that a workgroup can spread over
        self.max_barriers = 16 if cdna or cu_mode else 32  # among those
        self.max_workgroup_size = 1024
        self.lds_bytes = 163840 if "cdna4" in features else 65536  # for one workgroup
        self.lds_pool_bytes = self.lds_bytes if cdna or cu_mode else 131072  # of `simds` SIMDs
        self.lds_granule_bytes = 1280 if "cdna4" in features else 512
        wave_scratch_bytes = 8191 * 1024 if cdna else ((1 << (18 if rdna4 else 15)) - 1) * 256
        self.max_scratch_bytes = wave_scratch_bytes // wave_size  # per lane

        # Immediate offsets in bytes that work, which is less than what the fields can hold.
        reach = 1 << (23 if rdna4 else 12)
        self.global_offsets = (-reach, reach - 1)
        self.flat_offsets = (-reach if rdna4 else 0, reach - 1)
        self.scratch_offsets = (0 if cdna else -reach, reach - 1)
        self.buffer_offsets = (0, reach - 1)
        self.ds_offsets = (0, 0xFFFF)
        self.ds_pair_offsets = (0, 0xFF)  # offset0 and offset1, in elements
        scalar_reach = 1 << (23 if rdna4 else 20)
        self.smem_offsets = (-scalar_reach, scalar_reach - 1)  # the sum must not be negative
        self.smem_buffer_offsets = (0, scalar_reach - 1)

        self.kernel_align_bytes = 256
        self.kernarg_preload_skip_bytes = 256
        # Instruction prefetch runs past the last kernel, so the code ends in padding.
        self.end_align_bytes = 64 if cdna else 128
        self.end_padding_bytes = 1024 if cdna else 384
        self.end_padding_word = 0xBF800000 if cdna else 0xBF9F0000  # s_nop 0, s_code_end

    def has(self, feature: str) -> bool:
        """Whether the processor has this one of `isa.features.FEATURES`."""
        if feature in self.features:
            return True
        if feature not in FEATURES:
            raise InternalError(f"there is no feature called '{feature}'")
        return False

    def extra_sgprs(self, uses_vcc: bool, uses_flat_scratch: bool = False) -> int:
        """The SGPRs that a kernel takes beyond those it names: VCC, XNACK mask, flat scratch."""
        if self.has("cdna"):
            if uses_flat_scratch or self.has("architected_flat_scratch"):
                return 6
            if self.xnack_replay:
                return 4
        return 2 if uses_vcc else 0

    def total_vgprs(self, vgprs: int, agprs: int = 0) -> int:
        """The size of the one allocation that holds both vector files."""
        return _round_up(vgprs, self.accum_granule) + agprs if agprs else vgprs

    def waves_by_vgprs(self, total_vgprs: int) -> int:
        """Waves per SIMD that the vector registers allow."""
        allocated = _round_up(max(total_vgprs, 1), self.vgpr_granule)
        return max(1, min(self.max_waves, self.vgpr_file // allocated))

    def waves_by_sgprs(self, total_sgprs: int) -> int:
        """Waves per SIMD that the scalar registers allow, the extra ones included."""
        if self.has("cdna") and total_sgprs > _SGPRS_AT_FULL_OCCUPANCY:
            return self.max_waves - 1
        return self.max_waves

    def resident_groups(self, workgroup_size: int, lds_bytes: int = 0) -> int:
        """The workgroups that wave slots, LDS and barriers allow on `simds` SIMDs."""
        group_waves = _divide_up(workgroup_size, self.wave_size)
        groups = self.max_waves * self.simds // group_waves
        if group_waves > 1:
            groups = min(groups, self.max_barriers)
        if lds_bytes:
            allocated = _round_up(lds_bytes, self.lds_granule_bytes)
            groups = min(groups, self.lds_pool_bytes // allocated)
        return groups

    def waves_by_workgroup(self, workgroup_size: int, lds_bytes: int = 0) -> int:
        """Waves per SIMD that LDS and barriers allow."""
        groups = self.resident_groups(workgroup_size, lds_bytes)
        return max(1, _divide_up(groups * _divide_up(workgroup_size, self.wave_size), self.simds))

    def occupancy(
        self, total_vgprs: int, total_sgprs: int, lds_bytes: int, workgroup_size: int
    ) -> int:
        """Waves per SIMD."""
        return min(
            self.waves_by_vgprs(total_vgprs),
            self.waves_by_sgprs(total_sgprs),
            self.waves_by_workgroup(workgroup_size, lds_bytes),
        )

    def min_waves(self, workgroup_size: int) -> int:
        """The waves per SIMD without which one workgroup does not fit."""
        return _divide_up(_divide_up(workgroup_size, self.wave_size), self.simds)

    def max_vgprs(self, waves: int) -> int:
        """The most VGPRs and AGPRs together that still allow `waves` waves per SIMD."""
        share = self.vgpr_file // waves // self.vgpr_granule * self.vgpr_granule
        return min(share, self.vgprs + self.agprs)

    def max_sgprs(self, waves: int) -> int:
        """The most named SGPRs that still allow `waves` waves per SIMD."""
        if self.has("cdna") and waves >= self.max_waves:
            return _SGPRS_AT_FULL_OCCUPANCY - self.extra_sgprs(True, True)
        return self.sgprs

    def sgpr_alignment(self, size: int) -> int:
        return 4 if size > 2 else size

    def vgpr_alignment(self, size: int) -> int:
        return 2 if size > 1 and "aligned_vgprs" in self.features else 1


def find_target(id: str, wave_size: int = 0) -> Target:
    """The target with an id such as gfx942:xnack- or gfx1100:wavefrontsize64+:cumode+."""
    name, *settings = id.strip().lower().split(":")
    if name not in ELF_MACHINES:
        raise Unsupported(f"unknown target '{id}'; the targets are {', '.join(TARGET_NAMES)}")
    features = frozenset([feature for feature, names in FEATURES.items() if name in names])
    chosen: dict[str, int] = {}
    for setting in settings:
        key, sign = setting[:-1], setting[-1:]
        if key not in SETTINGS or sign not in _SIGNS or key in chosen:
            raise InputError(
                f"bad setting '{setting}' in target '{id}'; write xnack- or sramecc+, "
                "or on RDNA wavefrontsize64+ or cumode+"
            )
        if SETTINGS[key] and SETTINGS[key] not in features:
            raise InputError(f"{name} has no {key} setting")
        chosen[key] = _SIGNS[sign]
    if "wavefrontsize64" in chosen:
        named = 64 if chosen["wavefrontsize64"] == ON else 32
        if wave_size and wave_size != named:
            raise InputError(f"the target '{id}' has waves of {named} lanes, not {wave_size}")
        wave_size = named
    sizes = (32, 64) if "wave32" in features else (64,)
    if wave_size and wave_size not in sizes:
        raise Unsupported(f"{name} has no waves of {wave_size} lanes")
    xnack, sramecc = chosen.get("xnack", ANY), chosen.get("sramecc", ANY)
    return Target(name, wave_size or sizes[0], features, xnack, sramecc, chosen.get("cumode") == ON)


def settings_of_features(features: str) -> dict[str, str]:
    """The signs that an LLVM feature list, such as +xnack,-cumode, gives to our settings."""
    signs: dict[str, str] = {}
    for word in features.split(","):
        if word == "+wavefrontsize32":
            signs["wavefrontsize64"] = "-"
        elif word[1:] in SETTINGS and word[0] in _SIGNS and word != "-wavefrontsize64":
            signs[word[1:]] = word[0]
    return signs


def with_settings(id: str, signs: dict[str, str]) -> str:
    """The id with those settings added that it leaves open and that its processor has."""
    name, *settings = id.strip().lower().split(":")
    given = [setting[:-1] for setting in settings]
    for key, sign in signs.items():
        if key not in given and (not SETTINGS[key] or name in FEATURES[SETTINGS[key]].split()):
            settings.append(key + sign)
    return ":".join([name, *settings])


def target_from_elf_flags(flags: int, wave_size: int = 0) -> Target:
    """The target of a code object of version 4 or later."""
    for name, machine in ELF_MACHINES.items():
        if machine == flags & 0xFF:
            sramecc = _setting("sramecc", flags >> _SRAMECC_SHIFT & 3)
            xnack = _setting("xnack", flags >> _XNACK_SHIFT & 3)
            return find_target(name + sramecc + xnack, wave_size)
    if not flags & 0xFF:
        raise InputError("the object names no processor; llc needs -mcpu for that")
    raise Unsupported(
        f"unknown processor {flags & 0xFF:#x} in the ELF flags; "
        f"the targets are {', '.join(TARGET_NAMES)}"
    )


def _setting(feature: str, state: int) -> str:
    return f":{feature}+" if state == ON else f":{feature}-" if state == OFF else ""


def _divide_up(count: int, unit: int) -> int:
    return (count + unit - 1) // unit


def _round_up(count: int, unit: int) -> int:
    return _divide_up(count, unit) * unit
