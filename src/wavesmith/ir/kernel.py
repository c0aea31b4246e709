"""What the stages know of a kernel besides its code."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Function
from wavesmith.ir.op import Op, Slot
from wavesmith.ir.pressure import Pressure, Spill

# The keys of `generic.INPUT`, in the order in which the launch fills SGPRs, with their dwords.
USER_INPUTS: Final = {"dispatch_ptr": 2, "queue_ptr": 2, "kernarg_segment_ptr": 2, "dispatch_id": 2}
WORKGROUP_IDS: Final = ("workgroup_id_x", "workgroup_id_y", "workgroup_id_z")
WAVE_ID: Final = "wave_id"  # TTMP8, where there are architected SGPRs
WORKITEM_IDS: Final = "workitem_ids"  # v0: x, y and z, ten bits each


class KernelFunction(Function):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(name)
        self.line = line

        # From the input.
        self.max_workgroup_size = 1024
        self.required_shape: list[int] = []
        self.min_waves = 1  # per SIMD
        self.max_waves = 0  # 0 is no limit, here and in the next two
        self.vgpr_cap = 0
        self.sgpr_cap = 0
        self.flushes_f32 = False  # denormals
        self.flushes_f16_f64 = False
        self.saturates_halves = False  # MODE.FP16_OVFL
        self.hand_written = False  # SCC and M0 may be live anywhere, and no instruction may move
        self.reserved: list[int] = []  # the physical registers that it keeps for itself
        self.eviction: object = None  # a `regalloc.eviction_plan.Policy`, or None for the default
        self.metadata: dict[str, object] = {}
        self.model_file: object = None  # from `model.load.open_model`

        # Found on the way down.
        self.workitem_dimensions = 1
        self.kernarg_bytes = 0
        self.lds_bytes = 0
        self.scratch_bytes = 0
        self.inputs: list[str] = []
        self.user_sgprs = 0
        self.lane_vgprs = 0  # set aside for scalar spills
        self.spare_sgprs = 0  # set aside for far branches
        self.branch_slack = 0  # see `codeobject.branches`
        self.vgpr_limit = 0
        self.vgprs = 0  # that values take, here and in the next two
        self.agprs = 0
        self.sgprs = 0
        self.spilled_sgprs = 0
        self.spilled_vgprs = 0
        self.pressures: list[Pressure] = []
        self.spills: list[Spill] = []
        self.remarks: list[str] = []


class AssemblyOp(Op):
    """One statement of inline assembly, with its constraints as slots."""

    def __init__(self, template: str, flags: int) -> None:
        super().__init__("inline_assembly", flags)
        self.template = template
        self.outputs = 0  # the destinations after these are clobbers


class PinnedOp(Op):
    """An opcode with one more source, for a register that the real one reads implicitly."""

    def __init__(self, real: Op, slot: Slot) -> None:
        super().__init__(real.name, real.flags)
        self.real = real
        self.base = real.base
        self.defs = real.defs
        self.srcs = [*real.srcs, slot]
        self.modifiers = real.modifiers
