"""Read what is to be explained: IR, assembly or a code object, with all that it can tell us."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any

from wavesmith import api
from wavesmith.checker.inputs import Reader, Source, working_on
from wavesmith.checker.unit import Unit
from wavesmith.codeobject.bundle import is_binary, only_code_object
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import InputError, NeedsAllocation
from wavesmith.files import read_bytes, refuse_file_name
from wavesmith.frontends.sources import source_text
from wavesmith.ir.kernel import KernelFunction
from wavesmith.model.load import open_model
from wavesmith.pipeline.driver import is_ir
from wavesmith.pipeline.options import Options, checked_cap
from wavesmith.pipeline.virtual import assemble_virtual
from wavesmith.report.passes import PassRecorder, Snapshot

IR = "LLVM IR"
ASSEMBLY = "assembly"
CODE_OBJECT = "code object"
_INPUT_OPTIONS = ("target", "include_dirs", "defines", "clang_options")


@dataclass
class Subject:
    kind: str
    unit: Unit
    text: str = ""
    lines: dict[int, int] = field(default_factory=dict)  # in `text`, by address
    # By kernel, if we compiled it.
    compiled: dict[str, KernelFunction] = field(default_factory=dict)
    passes: dict[str, list[Snapshot]] = field(default_factory=dict)


def read_subject(source: Source, options: dict[str, Any], with_passes: bool) -> Subject:
    """`options` are those of `wavesmith.compile`."""
    given = api.input_options(**{name: options[name] for name in _INPUT_OPTIONS if name in options})
    reader = Reader(given.target, given.include_dirs, given.defines)
    if isinstance(source, CodeObject):
        return Subject(CODE_OBJECT, reader.code_object(source, ""))
    contents, file = _contents(source, given)
    with working_on(file):
        if isinstance(contents, bytes):
            code = CodeObject(only_code_object(contents, reader.processor))
            return Subject(CODE_OBJECT, reader.code_object(code, file))
        if is_ir(contents, file):
            return _compile(contents, file, options, with_passes)
        try:
            unit = reader.assembly(contents, file)
        except NeedsAllocation:
            given.max_vgprs = checked_cap(options.get("max_vgprs"))
            given.model_file = open_model(os.fspath(options.get("model") or ""))
            return _allocate(contents, file, given, with_passes)
        return Subject(ASSEMBLY, unit, contents, _written_lines(unit))


def _contents(source: bytes | str | os.PathLike[str], options: Options) -> tuple[str | bytes, str]:
    """Text, or a binary that holds code; and its name."""
    if isinstance(source, str):
        refuse_file_name(source)
        return source.removeprefix("\ufeff"), ""
    if not isinstance(source, os.PathLike):
        if not isinstance(source, bytes | bytearray):
            raise InputError(
                f"a {type(source).__name__} is not text, bytes, a Path or a code object"
            )
        return bytes(source), ""
    path = os.fspath(source)
    data = read_bytes(path)
    return (data, path) if is_binary(data) else source_text(data, path, options)


def _compile(text: str, file: str, options: dict[str, Any], with_passes: bool) -> Subject:
    recorder = PassRecorder(with_passes)
    code = api.compile(text, watch=recorder.record, **options)
    subject = Subject(IR, Unit(code, file), text, {}, recorder.kernels, recorder.snapshots)
    for name, kernel in recorder.kernels.items():
        start = code.routines[name].section.address
        for block in kernel.blocks:
            subject.lines.update({start + inst.offset_bytes: inst.line for inst in block.insts})
    return subject


def _allocate(text: str, file: str, options: Options, with_passes: bool) -> Subject:
    recorder = PassRecorder(with_passes)
    options.watch = recorder.record
    options.show = lambda remark: None  # the report has them
    assembly = assemble_virtual(text, options, file)
    unit = Unit(assembly.partial, file, assembly, text)
    return Subject(ASSEMBLY, unit, text, _written_lines(unit), recorder.kernels, recorder.snapshots)


def _written_lines(unit: Unit) -> dict[int, int]:
    """Code from a macro or another file counts for the line that uses or includes it."""
    assembly = unit.assembly
    assert assembly is not None
    lines: dict[int, int] = {}
    for address, statement in zip(assembly.addresses, assembly.statements, strict=True):
        uses = statement.expansions()
        lines[address] = (uses[-1].line if uses else statement.line).number
    return lines
