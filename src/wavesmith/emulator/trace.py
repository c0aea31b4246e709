"""Report each instruction that each wave executes, with the registers that it wrote."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from wavesmith.emulator.dispatch import Geometry
from wavesmith.emulator.machine import Cohort
from wavesmith.emulator.operands import Operands
from wavesmith.emulator.program import Program
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import NULL, Use
from wavesmith.isa.printer import format_inst
from wavesmith.isa.registers import register_name
from wavesmith.semantics.algebra import Mode
from wavesmith.semantics.concrete import Concrete


class Executed(NamedTuple):
    """`writes` has an int for each scalar register, and a list of all lanes for each vector one."""

    workgroup: tuple[int, ...]
    wave: int
    address: int
    text: str
    writes: dict[str, int | list[int]]

    def __str__(self) -> str:
        head = f"{','.join(map(str, self.workgroup))}/{self.wave} {self.address:#x}  {self.text}"
        lines = [f"    {name} = {_format_value(value)}" for name, value in self.writes.items()]
        return "\n".join([head, *lines])


def _format_value(value: int | list[int]) -> str:
    """A run of equal lanes is written once, with its length."""
    runs = groupby([value] if isinstance(value, int) else value)
    counted = [(bits, len(list(run))) for bits, run in runs]
    return " ".join(f"{bits:08x}" + (f"*{count}" if count > 1 else "") for bits, count in counted)


class Tracer:
    def __init__(self, program: Program, geometry: Geometry, sink: Callable[[Executed], object]):
        self.target = program.kernel.target
        self.operands = Operands(program.kernel, Concrete(Mode()))
        self.geometry = geometry
        self.sink = sink

    def __call__(self, waves: Cohort, inst: Inst) -> None:
        registers = [d.reg + at for d in inst.writes() for at in range(d.size) if d.reg != NULL]
        values = {
            register_name(reg, 1, self.target): self.operands.reader(Use(reg))(waves).tolist()
            for reg in registers
        }
        text = format_inst(inst, self.target)
        for row, wave in enumerate(waves.ids):
            writes = {
                name: rows[row] if len(rows[row]) > 1 else rows[row][0]
                for name, rows in values.items()
            }
            group, rank = self.geometry.locate(waves.machine, wave)
            self.sink(Executed(group, rank, inst.offset_bytes, text, writes))
