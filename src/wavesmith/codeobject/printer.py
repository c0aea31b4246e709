"""Print a finished program as assembly.

Ensures: llvm-mc and ld.lld, or our own assembler, make of it what `write_object` makes.
         Source locations, if the IR had any, are `.loc` directives.
"""

from __future__ import annotations

from wavesmith.codeobject import elf, syntax
from wavesmith.codeobject.branches import FAR_HI, FAR_LO
from wavesmith.codeobject.descriptor import DESCRIPTOR_BYTES, complete_directives
from wavesmith.codeobject.elf import ElfSymbol
from wavesmith.codeobject.program import Kernel, Program, Variable
from wavesmith.codeobject.syntax import symbol_text
from wavesmith.ir.core import Block, Inst, Label
from wavesmith.ir.operands import Symbol
from wavesmith.isa.target import Target

_Locs = dict[Inst, list[str]]  # the directives that go before each instruction


def print_program(program: Program) -> str:
    target = program.target
    names = [kernel.code.name for kernel in program.kernels]
    prefix = syntax.label_prefix(names + [variable.name for variable in program.variables])
    lines = syntax.header_lines(target, program.version)
    locs = _loc_lines(program)
    for number, kernel in enumerate(program.kernels):
        lines += _kernel_lines(kernel, target, f"{prefix}{number}_", locs)
    lines += ["", "\t.text", *syntax.padding_lines(target)]
    for variable in program.variables:
        lines += _variable_lines(variable)
    lines += ["", *syntax.metadata_lines(program.metadata()), ""]
    return "\n".join(lines)


def _loc_lines(program: Program) -> _Locs:
    if not any(kernel.ir for kernel in program.kernels):
        return {}
    from wavesmith.codeobject.lines import find_locations
    from wavesmith.debuginfo.directives import LocWriter

    writer = LocWriter()
    return {inst: writer.move_to(where) for inst, where in find_locations(program).items()}


def _kernel_lines(kernel: Kernel, target: Target, prefix: str, locs: _Locs) -> list[str]:
    name = kernel.code.name
    lines = ["", "\t.text", *_definition_lines(name, elf.FUNC, True, target.kernel_align_bytes)]
    labels = {block: f"{prefix}{index}" for index, block in enumerate(kernel.code.blocks)}
    for block in kernel.code.blocks:
        if block is kernel.preloaded_entry:
            lines.append(syntax.align_line(target.kernarg_preload_skip_bytes))
        lines.append(labels[block] + ":")
        lines += _block_lines(block, target, labels, locs)
    return [
        *lines,
        f"{prefix}end:",
        f"\t.size {symbol_text(name)}, {prefix}end-{symbol_text(name)}",
        "",
        syntax.section_line(elf.standard_section(".rodata")),
        syntax.align_line(DESCRIPTOR_BYTES),
        *syntax.descriptor_lines(name, complete_directives(kernel.directives, target)),
    ]


def _block_lines(block: Block, target: Target, labels: dict[Block, str], locs: _Locs) -> list[str]:
    lines: list[str] = []
    pc_line = 0
    for inst in block.insts:
        operands: dict[int, str] = {}
        for index, src in enumerate(inst.srcs):
            if isinstance(src, Label):
                operands[index] = labels[src.block]
            elif isinstance(src, Symbol) and src.kind in (FAR_LO, FAR_HI):
                if src.kind == FAR_LO:
                    lines.insert(pc_line, f"{labels[block]}_pc:")
                distance = (labels[block.succs[0]], f"{labels[block]}_pc")
                operands[index] = syntax.distance_text(*distance, high=src.kind == FAR_HI)
            elif isinstance(src, Symbol):
                operands[index] = syntax.reference_text(src.name, src.kind, src.addend)
        if locs:
            lines += locs[inst]
        lines.append(syntax.instruction_line(inst, target, operands))
        if inst.op.base == "s_getpc_b64":
            pc_line = len(lines)
    return lines


def _variable_lines(variable: Variable) -> list[str]:
    lines = ["", syntax.section_line(elf.standard_section(variable.section_name()))]
    lines += _definition_lines(variable.name, elf.OBJECT, variable.exported, variable.align_bytes)
    done = 0
    for offset_bytes, name, addend in sorted(variable.pointers):
        lines += syntax.data_lines(variable.data[done:offset_bytes])
        lines.append("\t.quad " + syntax.reference_text(name, "", addend))
        done = offset_bytes + 8
    lines += syntax.data_lines(variable.data[done:])
    return [*lines, f"\t.size {symbol_text(variable.name)}, {len(variable.data)}"]


def _definition_lines(name: str, kind: int, exported: bool, align_bytes: int) -> list[str]:
    symbol = ElfSymbol(name)
    symbol.kind = kind
    if exported:
        symbol.binding, symbol.visibility = elf.GLOBAL, elf.PROTECTED
    declaration = syntax.declaration_lines(symbol)
    return [*declaration, syntax.align_line(align_bytes), symbol_text(name) + ":"]
