"""The source locations of a finished program's instructions."""

from __future__ import annotations

from wavesmith.codeobject.program import Program
from wavesmith.debuginfo.location import LineTable, Location
from wavesmith.debuginfo.metadata import DebugMetadata
from wavesmith.ir.core import Inst


def find_locations(program: Program) -> dict[Inst, Location | None]:
    metadata = {text: DebugMetadata(text) for text in {kernel.ir for kernel in program.kernels}}
    return {
        inst: metadata[kernel.ir].locate(inst.line)
        for kernel in program.kernels
        for block in kernel.code.blocks
        for inst in block.insts
    }


def line_table(program: Program) -> LineTable:
    """Requires: `write_object` has laid the program out."""
    locations = find_locations(program).items()
    start = program.text_address
    return LineTable([(start + inst.offset_bytes, where) for inst, where in locations])
