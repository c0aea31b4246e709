"""How many registers a kernel may take, and how many it can take for free."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target

_FEWEST_SGPRS: Final = 16


class Budget:
    def __init__(self, kernel: KernelFunction, target: Target) -> None:
        self.kernel = kernel
        self.target = target
        # More waves than this are of no use, or do not fit for other reasons.
        self.waves = min(
            target.waves_by_workgroup(kernel.max_workgroup_size, kernel.lds_bytes),
            kernel.max_waves or target.max_waves,
        )
        self.min_waves = max(
            min(kernel.min_waves, self.waves), target.min_waves(kernel.max_workgroup_size)
        )
        self.vector = target.max_vgprs(self.min_waves)  # VGPRs and AGPRs together
        if kernel.vgpr_cap:
            self.vector = min(self.vector, kernel.vgpr_cap)
        self.vgprs = min(self.vector, target.vgprs)
        self.agprs = self.vector - self.vgprs
        self.sgprs = target.max_sgprs(self.min_waves)
        if kernel.sgpr_cap:
            named = kernel.sgpr_cap - target.extra_sgprs(True)
            self.sgprs = min(self.sgprs, max(named & ~1, _FEWEST_SGPRS))

    def explain_vector_limit(self) -> str:
        kernel = self.kernel
        if self.vector < self.target.max_vgprs(self.min_waves):
            return '--max-vgprs or "amdgpu-num-vgpr" says so'
        if self.vector == self.target.max_vgprs(1):
            return f"{self.target.name} has no more"
        if self.min_waves > self.target.min_waves(kernel.max_workgroup_size):
            return f'"amdgpu-waves-per-eu" asks for {self.min_waves} waves'
        size = kernel.max_workgroup_size
        return f"a workgroup may have {size} work-items"

    def explain_scalar_limit(self) -> str:
        if self.sgprs == self.target.max_sgprs(1):
            return f"{self.target.name} has no more"
        if self.sgprs < self.target.max_sgprs(self.min_waves):
            return '"amdgpu-num-sgpr" says so'
        return f"{self.min_waves} waves must fit"

    def vector_step(self, needed: int) -> int:
        """The most vector registers that cost no more occupancy than `needed` do."""
        waves = min(self.waves, self.target.waves_by_vgprs(needed))
        return min(self.vgprs, self.target.max_vgprs(waves))

    def scalar_step(self, needed: int) -> int:
        free = min(self.sgprs, self.target.max_sgprs(self.waves))
        return free if needed <= free else self.sgprs
