"""The passes that take assembly with virtual registers to finished code."""

from __future__ import annotations

from wavesmith.assembler.assembly import Assembly
from wavesmith.errors import Error, InputError, InternalError
from wavesmith.finish.branches import lower_branches
from wavesmith.finish.clauses import form_clauses
from wavesmith.finish.dual import pair_instructions
from wavesmith.hazards.delay import insert_delays
from wavesmith.hazards.resolve import resolve_hazards
from wavesmith.ir import generic as g
from wavesmith.ir.core import Block
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.model.load import load_model
from wavesmith.pipeline.options import Options
from wavesmith.pipeline.passes import FINISHED, PHYSICAL, VIRTUAL, WAITED, Pass
from wavesmith.pipeline.run import check_pass_names, run_passes, with_enough_lanes
from wavesmith.regalloc.allocate import allocate_scalars, allocate_vectors
from wavesmith.schedule.physical import reorder
from wavesmith.virtual import descriptor, finish
from wavesmith.virtual.draft import Draft
from wavesmith.virtual.extent import Extent, find_extents
from wavesmith.virtual.graph import build_graph
from wavesmith.virtual.lanes import Lanes
from wavesmith.virtual.masks import Masks
from wavesmith.virtual.rewrite import Rewrite
from wavesmith.virtual.values import Values
from wavesmith.waits.insert import insert_waits


def assemble_virtual(text: str, options: Options, file: str) -> Assembly:
    draft = Draft(text, file, options.include_dirs)
    draft.read(options.target, options.defines)
    rewrite = Rewrite(text, file, options.include_dirs, draft)
    for extent in find_extents(draft):
        try:
            job = _compile(draft, extent, options)
        except Error as error:
            error.file = error.file or file
            raise draft.blame(error, extent.descriptor.statement) from None
        except Exception as error:
            raise InternalError(f"internal error: {error!r}", 0, file) from error
        rewrite.replace(extent, job.kernel, job.homes)
        metadata = descriptor.count_registers(job.kernel, job.target, job.directives)
        rewrite.kernels.supplied_directives[extent.name] = job.directives
        rewrite.kernels.supplied_metadata[extent.name] = metadata
    rewrite.read(options.target, options.defines)
    rewrite.pad_code()
    return rewrite.finish()


def _compile(draft: Draft, extent: Extent, options: Options) -> _Job:
    def attempt(lane_vgprs: int) -> _Job:
        job = _Job(draft, extent, options)
        job.kernel.lane_vgprs = lane_vgprs
        passes = job.passes()
        check_pass_names(passes, options)
        run_passes(passes, job.kernel, job.target, options)
        return job

    finished = with_enough_lanes(attempt)
    for remark in finished.kernel.remarks:
        options.show(descriptor.respell(remark))
    return finished


class _Job:
    """One kernel, from SSA form on."""

    def __init__(self, draft: Draft, extent: Extent, options: Options) -> None:
        self.target = target = draft.kernels.target()
        self.settings = draft.settings_between(extent.first, extent.end)
        self.directives = draft.kernels.evaluate(extent.descriptor)
        self.kernel = kernel = KernelFunction(extent.name, draft.line_at(extent.first))
        kernel.hand_written = True
        kernel.model_file = options.model_file
        descriptor.read_descriptor(kernel, target, self.directives)
        descriptor.read_limits(kernel, draft.kernels.metadata, self.settings, options.max_vgprs)
        self.starts = build_graph(kernel, draft, extent)
        self.lanes = Lanes(kernel, draft.registers, Masks(kernel, target))
        self.values = Values(kernel, target, draft, self.lanes)
        self.values.build()
        self.clauses = finish.lift_clauses(kernel)
        self.homes: dict[Block, int] = {}

    def passes(self) -> list[Pass]:
        return [
            Pass("vector-registers", allocate_vectors, VIRTUAL),
            Pass("all-lanes", self._cover_all_lanes, VIRTUAL),
            Pass("scalar-registers", allocate_scalars, VIRTUAL),
            Pass("finish", self._finish, PHYSICAL),
            Pass("waits", insert_waits, WAITED),
            Pass("hazards", self._hazards, FINISHED),
        ]

    def _cover_all_lanes(self, kernel: KernelFunction, target: Target) -> None:
        finish.cover_all_lanes(kernel, target, self.lanes)

    def _finish(self, kernel: KernelFunction, target: Target) -> None:
        if kernel.spilled_vgprs + kernel.spilled_sgprs and not self.settings.get("spill", 1):
            why = descriptor.respell(kernel.remarks[0]).removeprefix("remark: ")
            raise InputError(f"the kernel does not fit, and has spill=0; else {why}", kernel.line)
        finish.settle_instructions(kernel, target, self.values.real_ops)
        finish.guard_barriers(kernel, target)
        if descriptor.spills_to_scratch(kernel, self.directives):
            self.directives |= descriptor.provide_scratch(kernel, target, self.directives)
        if self.settings.get("schedule"):
            for block in kernel.blocks:
                for inst in block.insts:
                    inst.flags &= ~g.AUTHORED
            reorder(kernel, target, load_model(target, kernel.model_file))
            pair_instructions(kernel, target)
        self.homes = finish.restore_layout(kernel, self.starts)
        lower_branches(kernel, target)

    def _hazards(self, kernel: KernelFunction, target: Target) -> None:
        may_reorder = bool(self.settings.get("schedule"))
        resolve_hazards(kernel, target, may_reorder)
        if may_reorder:
            form_clauses(kernel, target)
        insert_delays(kernel, target, model_file=kernel.model_file)
        if not may_reorder:
            finish.restore_clauses(kernel, self.clauses)
