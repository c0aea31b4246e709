"""Copy generic instructions, with some of their sources replaced."""

from __future__ import annotations

from wavesmith.combine.builder import Builder
from wavesmith.combine.rebuild import is_arithmetic
from wavesmith.ir.cleanup import resolve
from wavesmith.ir.core import NO_DEFS, Inst
from wavesmith.ir.operands import Source


def replaced(b: Builder, source: Source, copies: dict[Source, Source]) -> Source:
    source = resolve(source)
    return b.adopt(copies.get(source, source))


def clone(b: Builder, insts: list[Inst], copies: dict[Source, Source]) -> None:
    """Append copies. `copies` says what stands for each value, and gains their results."""
    for inst in insts:
        srcs = [replaced(b, src, copies) for src in inst.srcs]
        b.line = inst.line
        if is_arithmetic(inst):
            copies[inst.results[0]] = b.make(inst.op, srcs, inst.flags)
            continue
        copy = Inst(inst.op, NO_DEFS, srcs, inst.mods, inst.line)
        copy.flags = inst.flags
        if inst.access is not None:
            copy.access = inst.access.piece(0, inst.access.size_bytes)
        copy.results = [b.function.new_temp(result.width) for result in inst.results]
        for old, new in zip(inst.results, copy.results, strict=True):
            new.zeros = old.zeros
            copies[old] = new
        b.append(copy)
