"""Check what each pass promises. A failure is a fault of ours, never of the input."""

from __future__ import annotations

from wavesmith.checker.allocation.check import check_allocation
from wavesmith.checker.allocation.snapshot import Snapshot
from wavesmith.checker.function import check_hazards, check_waits
from wavesmith.checker.spelling import sentence
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.validate import validate_object
from wavesmith.errors import InternalError
from wavesmith.ir.core import Function
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.printer import print_inst
from wavesmith.ir.verify import verify_graph, verify_ssa
from wavesmith.isa.target import Target
from wavesmith.isa.validate import validate
from wavesmith.pipeline.passes import FINISHED, PHYSICAL, WAITED, Pass


class PassCheck:
    """Make it before the pass, since an allocation is checked against the code as it was."""

    def __init__(self, step: Pass, kernel: KernelFunction, target: Target) -> None:
        self.step = step
        self.kernel = kernel
        self.target = target
        self.snapshot = Snapshot(kernel) if step.allocates else None

    def run(self) -> None:
        faults = _find_faults(self.step, self.kernel, self.target)
        if self.snapshot is not None:
            faults = faults or check_allocation(self.snapshot, self.kernel, self.target)
        if faults:
            raise InternalError(f"after {self.step.name}, in @{self.kernel.name}: {faults[0]}")


def _find_faults(step: Pass, function: Function, target: Target) -> list[str]:
    faults = verify_graph(function)
    if step.leaves < PHYSICAL:
        faults = faults or verify_ssa(function)
    elif step.leaves >= WAITED:
        for block in function.blocks:
            for inst in block.insts:
                faults += [f"{print_inst(inst)}: {fault}" for fault in validate(inst, target)]
        faults += [sentence(fault, target) for fault in check_waits(function, target)]
    if step.leaves >= FINISHED:
        faults += [sentence(fault, target) for fault in check_hazards(function, target)]
    return faults


def validate_code(code: CodeObject) -> None:
    faults = validate_object(code)
    if faults:
        raise InternalError(f"in the code object: {faults[0]}")
