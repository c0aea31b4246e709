"""The builder that selection rules write to."""

from __future__ import annotations

from wavesmith.ir.core import VECTOR, Inst, Temp
from wavesmith.ir.operands import Imm, Source
from wavesmith.uniformity.banks import BankedBuilder


class Selector(BankedBuilder):
    """Blocks are selected from the end, so a value built for one root comes too late to share."""

    def _known(self, key: int, flags: int) -> Temp | None:
        return None

    def once(self, source: Source) -> bool:
        return (
            isinstance(source, Temp)
            and source.uses == 1
            and source.block is self.block
            and (source.bank == VECTOR) == self.vector
        )

    def fits(self, a: Source, b: Source, c: Source) -> bool:
        reads = _bus_reads(a) + (b is not a and _bus_reads(b)) + _bus_reads(c)
        return reads <= self.target.constant_bus_limit

    def mask_op(self, name: str, srcs: list[Source], flags: int = 0) -> Inst:
        """A scalar instruction on lane masks."""
        op = self.op(f"s_{name}_b{self.target.wave_size}")
        return self.emit_machine(op, srcs, flags=flags)


def _bus_reads(source: Source) -> int:
    if isinstance(source, Imm):
        return 0 if -16 <= source.signed() <= 64 else 1
    return 0 if isinstance(source, Temp) and source.bank == VECTOR else 1
