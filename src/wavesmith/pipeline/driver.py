"""Compile IR or assembly text to a code object."""

from __future__ import annotations

import gc
from typing import Final

from wavesmith.codeobject.program import Kernel, Program
from wavesmith.codeobject.reader import CodeObject
from wavesmith.codeobject.writer import write_object
from wavesmith.errors import (
    BranchTooFar,
    Error,
    InputError,
    InternalError,
    NeedsAllocation,
    Unsupported,
    printable,
)
from wavesmith.finish.descriptor import describe_kernel
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.lower.kernel import find_kernels, find_references, lower_kernel
from wavesmith.lower.variables import device_variables
from wavesmith.optimize.module import prepare_module
from wavesmith.pipeline.module_target import choose_target, code_object_version
from wavesmith.pipeline.options import Options
from wavesmith.pipeline.passes import PASSES
from wavesmith.pipeline.run import check_pass_names, run_passes, with_enough_lanes
from wavesmith.reader.module import read_module
from wavesmith.reader.syntax import Definition, Module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wavesmith.debuginfo.location import LineTable

_IR_STARTS: Final = ("define", "declare", "target", "source_filename", "attributes", "module")
_SURELY_NEAR: Final = 8000  # values, in a kernel whose branches all reach
_SLACKS: Final = (4, 16, 64)  # see `codeobject.branches`


def compile_texts(texts: list[str], files: list[str], options: Options) -> CodeObject:
    """One code object with the kernels of them all. `files` are their names, for messages."""
    for text, file in zip(texts, files, strict=True):
        if not is_ir(text, file):
            if len(texts) > 1:
                raise Unsupported("assembly cannot share a code object with other files", 0, file)
            return _assemble(text, options, file)
    check_pass_names(PASSES, options)
    # A compile makes millions of objects and frees few, so collecting meanwhile is wasted.
    was_collecting = gc.isenabled()
    if was_collecting:  # or another thread's `enable` just before would be undone for good
        gc.disable()
    try:
        return _link(texts, files, options)
    finally:
        if was_collecting:
            gc.enable()


def is_ir(text: str, file: str) -> bool:
    """By the file's suffix, or else by its first line that is not a comment."""
    suffix = file.lower().rpartition(".")[2]
    if suffix in ("ll", "s", "asm"):
        return suffix == "ll"
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        words = text[start:end].split()
        if words and words[0][0] != ";":
            return words[0] in _IR_STARTS or words[0][0] in "@%!$"
        start = end
    return True


def _assemble(text: str, options: Options, file: str) -> CodeObject:
    from wavesmith.assembler.driver import assemble  # IR seldom needs it

    try:
        assembly = assemble(text, options.target, file, options.include_dirs, options.defines)
    except NeedsAllocation:
        from wavesmith.pipeline.virtual import assemble_virtual

        assembly = assemble_virtual(text, options, file)
    for message in assembly.messages:
        options.show(message)
    return assembly.code()


def _link(texts: list[str], files: list[str], options: Options) -> CodeObject:
    for slack in _SLACKS:
        programs: list[Program] = []
        for text, file in zip(texts, files, strict=True):
            try:
                programs.append(_compile_module(text, options, slack, len(programs)))
                _merge(programs[0], programs[-1])
            except Error as error:
                error.file = file
                _name_source(error, text)
                raise
            except MemoryError:
                raise
            except Exception as error:
                raise InternalError(f"internal error: {error!r}", 0, file) from error
        try:
            return _write(programs[0], options)
        except BranchTooFar:
            continue
    raise Unsupported("a branch is too far, however much room is left for waits")


def _name_source(error: Error, text: str) -> None:
    from wavesmith.debuginfo.metadata import DebugMetadata

    if place := DebugMetadata(text).describe(error.line):
        error.message += f" ({printable(place)})"


def _compile_module(text: str, options: Options, slack: int, number: int) -> Program:
    module = read_module(text)
    kernels = find_kernels(module)
    if not kernels:
        raise InputError("there is no amdgpu_kernel function to compile")
    program = Program(choose_target(module, kernels, options.target), code_object_version(module))
    prepare_module(module, kernels)
    for variable in module.globals.values():
        if number and not variable.exported:
            variable.symbol += f".{number}.private"
    used = {name for kernel in kernels for name in find_references(module, kernel)}
    for keeper in ("llvm.used", "llvm.compiler.used"):
        if keeper in module.globals:
            used.update(module.globals[keeper].references)
    program.variables = device_variables(module, used)
    program.kernels = _compile_kernels(module, kernels, program.target, options, slack)
    for definition, compiled in zip(kernels, program.kernels, strict=True):
        compiled.ir = text if "!dbg" in definition.attributes else ""
    if not options.is_last:
        module.free_bodies()
    return program


def _compile_kernels(
    module: Module, kernels: list[Definition], target: Target, options: Options, slack: int
) -> list[Kernel]:
    def compile_one(definition: Definition) -> Kernel:
        kernel = _compile_kernel(module, definition, target, options, slack)
        may_be_held = options.watch is not None or options.eviction is not None
        if not may_be_held and not (options.is_last and definition is kernels[-1]):
            kernel.code.free_values()
        return kernel

    if options.jobs == 1 or len(kernels) == 1:
        return [compile_one(definition) for definition in kernels]
    from wavesmith.pipeline.parallel import compile_in_parallel

    return compile_in_parallel(compile_one, kernels, target, options)


def _merge(program: Program, other: Program) -> None:
    if other is program:
        return
    if (other.target.full_id, other.version) != (program.target.full_id, program.version):
        raise InputError("its target or code object version is not that of the first file")
    known = set(_symbols(program))
    for name in _symbols(other):
        if name in known:
            raise InputError(f"@{name} is defined in an earlier file too")
    program.kernels += other.kernels
    program.variables += other.variables


def _symbols(program: Program) -> list[str]:
    return [k.code.name for k in program.kernels] + [v.name for v in program.variables]


def _write(program: Program, options: Options) -> CodeObject:
    code = CodeObject(write_object(program), lambda: _print(program), lambda: _lines(program))
    if options.validate:
        from wavesmith.pipeline.validate import validate_code

        validate_code(code)
    return code


def _print(program: Program) -> str:
    from wavesmith.codeobject.printer import print_program

    return print_program(program)


def _lines(program: Program) -> LineTable:
    from wavesmith.codeobject.lines import line_table

    return line_table(program)


def _compile_kernel(
    module: Module, definition: Definition, target: Target, options: Options, slack: int
) -> Kernel:
    def attempt(lane_vgprs: int) -> KernelFunction:
        kernel = lower_kernel(module, definition, target, options.fp_contract, options.matchers)
        kernel.unoptimized = definition.unoptimized
        kernel.lane_vgprs = lane_vgprs
        if options.max_vgprs:
            kernel.vgpr_cap = min(options.max_vgprs, kernel.vgpr_cap or options.max_vgprs)
        kernel.branch_slack = slack
        kernel.model_file = options.model_file
        if len(kernel.blocks) > 2 and (kernel.id_count > _SURELY_NEAR or slack > _SLACKS[0]):
            kernel.spare_sgprs = 2
        run_passes(PASSES, kernel, target, options)
        return kernel

    finished = with_enough_lanes(attempt)
    for remark in finished.remarks:
        options.show(remark)
    return describe_kernel(finished, target)
