"""The compiler's use of the analysis.

Requires: `flow.normalize`, and `Temp.block`.
Ensures:  `Temp.divergent` and `Loop.divergent`. Only a COPY is read outside a divergent loop.
          Buffer resources and scalar offsets are uniform.
"""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.evaluate import maximum
from wavesmith.ir.kernel import WORKITEM_IDS, KernelFunction
from wavesmith.isa.target import Target
from wavesmith.uniformity.carriers import carry_out_of_loops
from wavesmith.uniformity.divergence import Divergence
from wavesmith.uniformity.lane_bits import ID_BITS, varying_id_bits
from wavesmith.uniformity.waterfall import add_waterfalls


def find_divergence(kernel: KernelFunction, target: Target) -> None:
    ids = _workitem_ids(kernel, target)
    analysis = Divergence(kernel, ids)
    analysis.run()
    if add_waterfalls(kernel, target, analysis):
        analysis = Divergence(kernel, ids)
        analysis.run()
    carry_out_of_loops(kernel, analysis)


def _workitem_ids(kernel: KernelFunction, target: Target) -> dict[Temp, int]:
    """The register with all three, if the workgroup's shape says something about it."""
    for inst in kernel.blocks[0].insts if kernel.required_shape else []:
        if inst.op is g.INPUT and WORKITEM_IDS in inst.mods:
            x, y, z = varying_id_bits(kernel, target.wave_size)
            ids = inst.results[0]
            return {ids: (x | y << ID_BITS | z << 2 * ID_BITS) & maximum(ids)}
    return {}
