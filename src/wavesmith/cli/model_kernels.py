"""`wavesmith model check --kernels`: whether a model covers the instructions that kernels use."""

from __future__ import annotations

from pathlib import Path

from wavesmith import api
from wavesmith.codeobject.bundle import is_binary
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import InputError, Unsupported
from wavesmith.files import read_bytes
from wavesmith.model.check import ERROR, Finding
from wavesmith.model.processor import Processor


def check_kernels(processor: Processor, model_path: str, file: str) -> list[Finding]:
    """One finding for each opcode that the model cannot time, at its first use."""
    if processor.target is None:
        raise InputError("kernels can only be checked against a model for one of our targets")
    if is_binary(read_bytes(file)):
        return _check_code(processor, api.load(Path(file)), file)
    findings = _check_code(processor, api.compile(Path(file), processor.name), file)
    if model_path and not findings:
        # The scheduler also asks about opcodes that a later pass replaces.
        try:
            api.compile(Path(file), processor.name, model=model_path)
        except Unsupported as error:
            return [Finding(ERROR, "kernel", f"{file}:{error.line}", error.message)]
    return findings


def _check_code(processor: Processor, code: CodeObject, file: str) -> list[Finding]:
    if code.target.name != processor.name:
        raise InputError(f"the code is for {code.target.name}, not {processor.name}", 0, file)
    found: dict[str, Finding] = {}
    for routine in code.routines.values():
        if routine.gaps:
            raise Unsupported(f"cannot read all of {routine.name}: {routine.gaps[0][1]}", 0, file)
        for inst in (inst for block in routine.code.blocks for inst in block.insts):
            try:
                processor.model.cost(inst)
            except Unsupported as error:
                place = f"{file}: {routine.name} at {inst.offset_bytes:#x}"
                found.setdefault(error.message, Finding(ERROR, "kernel", place, error.message))
    return list(found.values())
