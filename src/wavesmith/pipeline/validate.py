"""Check what each pass promises. A failure is a fault of ours, never of the input."""

from __future__ import annotations

from wavesmith.checker.function import check_hazards, check_waits
from wavesmith.checker.spelling import sentence
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.validate import validate_object
from wavesmith.errors import InternalError
from wavesmith.ir.core import Function
from wavesmith.ir.printer import print_inst
from wavesmith.ir.verify import verify_graph, verify_ssa
from wavesmith.isa.target import Target
from wavesmith.isa.validate import validate
from wavesmith.pipeline.passes import FINISHED, PHYSICAL, WAITED, Pass


def validate_after(step: Pass, function: Function, target: Target) -> None:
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
    if faults:
        raise InternalError(f"after {step.name}, in @{function.name}: {faults[0]}")


def validate_code(code: CodeObject) -> None:
    faults = validate_object(code)
    if faults:
        raise InternalError(f"in the code object: {faults[0]}")
