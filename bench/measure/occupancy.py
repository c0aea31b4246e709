"""How many waves of a kernel fit on one SIMD, and how many registers each may take."""

import math
from dataclasses import dataclass, replace

SIMDS = 4  # share one LDS: a CDNA compute unit, an RDNA workgroup processor


@dataclass(frozen=True)
class Chip:
    wave_size: int
    waves: int  # slots on a SIMD
    vgprs: int  # in a SIMD's file, AGPRs included
    vgpr_granule: int
    vgprs_per_wave: int
    sgprs: int | None  # in a SIMD's file; None when every wave has its own
    lds_bytes: int
    lds_granule_bytes: int = 512


_CDNA = Chip(64, 8, 512, 8, 512, 800, 64 << 10)
_RDNA = Chip(32, 16, 1536, 24, 256, None, 128 << 10)
_RDNA_WAVE64 = replace(_RDNA, wave_size=64, vgprs=768, vgpr_granule=12)
CHIPS = {
    "gfx90a": _CDNA,
    "gfx942": _CDNA,
    "gfx950": replace(_CDNA, lds_bytes=160 << 10, lds_granule_bytes=1280),
    "gfx1100": _RDNA,
    "gfx1201": _RDNA,
    "gfx1100:wavefrontsize64+": _RDNA_WAVE64,
    "gfx1201:wavefrontsize64+": _RDNA_WAVE64,
}


def occupancy(chip: Chip, *, vgprs: int, sgprs: int, lds_bytes: int, group_size: int) -> int:
    granules = math.ceil(max(vgprs, 1) / chip.vgpr_granule)
    limits = [chip.waves, chip.vgprs // (granules * chip.vgpr_granule)]
    if chip.sgprs and sgprs:
        limits.append(chip.sgprs // sgprs)
    if lds_bytes:
        taken = math.ceil(lds_bytes / chip.lds_granule_bytes) * chip.lds_granule_bytes
        waves = chip.lds_bytes // taken * math.ceil(group_size / chip.wave_size)
        limits.append(math.ceil(waves / SIMDS))
    return min(limits)


def register_cap(chip: Chip, *, waves: int, group_size: int) -> int:
    """The most vector registers that leave room for `waves` waves and for one whole workgroup."""
    waves = max(waves, math.ceil(group_size / chip.wave_size / SIMDS))
    return min(chip.vgprs_per_wave, chip.vgprs // waves // chip.vgpr_granule * chip.vgpr_granule)
