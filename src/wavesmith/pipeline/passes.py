"""The passes that take a lowered kernel to finished code. docs/architecture.md explains them."""

from __future__ import annotations

from typing import Final

from wavesmith.codeobject.branches import needs_far_branches, relax_branches
from wavesmith.combine.exit_tests import step_before_testing
from wavesmith.combine.indexing import has_indexing
from wavesmith.combine.rebuild import rebuild
from wavesmith.finish.branches import lower_branches
from wavesmith.finish.clauses import form_clauses
from wavesmith.finish.dual import pair_instructions
from wavesmith.finish.instructions import finish_instructions
from wavesmith.flow.chains import raise_conditions
from wavesmith.flow.linearize import linearize
from wavesmith.flow.normalize import normalize, normalize_again
from wavesmith.flow.speculate import speculate
from wavesmith.flow.tidy import tidy
from wavesmith.hazards.delay import insert_delays
from wavesmith.hazards.resolve import resolve_hazards
from wavesmith.ir.cleanup import remove_dead_code
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.memory.instructions import select_accesses
from wavesmith.memory.merge import merge_accesses
from wavesmith.memory.narrow import widen_accesses
from wavesmith.memory.prepare import prepare_accesses
from wavesmith.memory.private import place_private_objects
from wavesmith.model.load import load_model
from wavesmith.optimize.neighbours import share_addresses
from wavesmith.optimize.strides import chain_indices
from wavesmith.optimize.wrapping import merge_wrapping_rows
from wavesmith.regalloc.allocate import allocate_scalars, allocate_vectors
from wavesmith.schedule.across import overlap_loads
from wavesmith.schedule.arguments import raise_argument_loads
from wavesmith.schedule.guarded import raise_guarded_loads
from wavesmith.schedule.hints import remove_hints
from wavesmith.schedule.virtual import schedule
from wavesmith.select.indexing import select_indexing
from wavesmith.select.inputs import pin_inputs
from wavesmith.select.instructions import select_instructions
from wavesmith.select.operands import legalize_operands
from wavesmith.uniformity.banks import assign_banks
from wavesmith.uniformity.kernel import find_divergence
from wavesmith.waits.insert import insert_waits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# What the code is like after a pass, which says how it can be checked.
GENERIC: Final = 0
VIRTUAL: Final = 1  # machine instructions in SSA form
PHYSICAL: Final = 2
WAITED: Final = 3
FINISHED: Final = 4


class Pass:
    def __init__(
        self, name: str, run: Callable[[KernelFunction, Target], None], leaves: int
    ) -> None:
        self.name = name
        self.run = run
        self.leaves = leaves
        self.allocates = name.endswith("-registers")


def _simplify(kernel: KernelFunction, target: Target) -> None:
    tidy(kernel)
    remove_dead_code(kernel)
    if place_private_objects(kernel, target):
        tidy(kernel)
        rebuild(kernel, target)
        tidy(kernel)
        remove_dead_code(kernel)


def _optimize(kernel: KernelFunction, target: Target) -> None:
    if kernel.unoptimized:
        from wavesmith.optimize.kernel import optimize  # most input has no use for it

        optimize(kernel, target)
    if len(kernel.blocks) > 1 and has_indexing(kernel):
        from wavesmith.optimize.kernel import remove_indexing

        remove_indexing(kernel, target)


def _structure(kernel: KernelFunction, target: Target) -> None:
    if len(kernel.blocks) > 1:
        speculate(kernel, target)
        normalize(kernel)
        remove_dead_code(kernel)
        if step_before_testing(kernel, target):
            remove_dead_code(kernel)


def _loops(kernel: KernelFunction, target: Target) -> None:
    if any(block.loop is not None for block in kernel.blocks):
        from wavesmith.optimize.batches import batch_trips
        from wavesmith.optimize.inductions import share_counters
        from wavesmith.optimize.invariants import hoist_costly_invariants

        hoist_costly_invariants(kernel)
        if share_counters(kernel, target):
            remove_dead_code(kernel)
        if batch_trips(kernel, target):
            normalize_again(kernel)
            remove_dead_code(kernel)


def _neighbours(kernel: KernelFunction, target: Target) -> None:
    share_addresses(kernel, target)
    if merge_wrapping_rows(kernel, target):
        rebuild(kernel, target)
        remove_dead_code(kernel)
    if widen_accesses(kernel, target):
        rebuild(kernel, target)
        remove_dead_code(kernel)
    chain_indices(kernel, target)


def _uniformity(kernel: KernelFunction, target: Target) -> None:
    find_divergence(kernel, target)
    prepare_accesses(kernel, target)
    remove_dead_code(kernel)
    raise_argument_loads(kernel)
    overlap_loads(kernel)
    if raise_guarded_loads(kernel):
        remove_dead_code(kernel)
    assign_banks(kernel, target)
    if has_indexing(kernel):
        select_indexing(kernel, target)
        remove_dead_code(kernel)


def _memory(kernel: KernelFunction, target: Target) -> None:
    merge_accesses(kernel)
    select_accesses(kernel, target)
    remove_dead_code(kernel)


def _operands(kernel: KernelFunction, target: Target) -> None:
    legalize_operands(kernel, target)
    pin_inputs(kernel, target)
    raise_conditions(kernel, target)


def _schedule(kernel: KernelFunction, target: Target) -> None:
    schedule(kernel, target, load_model(target, kernel.model_file))


def _finish(kernel: KernelFunction, target: Target) -> None:
    finish_instructions(kernel, target)
    if kernel.scratch_bytes:
        from wavesmith.schedule.physical import raise_reloads

        raise_reloads(kernel, target, load_model(target, kernel.model_file))
    pair_instructions(kernel, target)
    remove_hints(kernel)
    lower_branches(kernel, target)
    if kernel.spare_sgprs and needs_far_branches(kernel, target, kernel.branch_slack):
        relax_branches(kernel, target, kernel.sgprs + kernel.sgprs % 2, kernel.branch_slack)


def _hazards(kernel: KernelFunction, target: Target) -> None:
    resolve_hazards(kernel, target)
    form_clauses(kernel, target)
    insert_delays(kernel, target, model_file=kernel.model_file)


PASSES: Final = (
    Pass("simplify", _simplify, GENERIC),
    Pass("optimize", _optimize, GENERIC),
    Pass("structure", _structure, GENERIC),
    Pass("loops", _loops, GENERIC),
    Pass("neighbours", _neighbours, GENERIC),
    Pass("uniformity", _uniformity, GENERIC),
    Pass("memory", _memory, GENERIC),
    Pass("select", select_instructions, GENERIC),
    Pass("operands", _operands, VIRTUAL),
    Pass("schedule", _schedule, VIRTUAL),
    Pass("vector-registers", allocate_vectors, VIRTUAL),
    # Only now is it known which edges have copies, and so need a mask of their own.
    Pass("linearize", linearize, VIRTUAL),
    Pass("scalar-registers", allocate_scalars, VIRTUAL),
    Pass("finish", _finish, PHYSICAL),
    Pass("waits", insert_waits, WAITED),
    # Last, because hazards depend on the distances between instructions.
    Pass("hazards", _hazards, FINISHED),
)
