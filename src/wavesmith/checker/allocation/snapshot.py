"""What each instruction read and wrote before allocation, as value numbers.

Requires: SSA form, legal operands, and every block after one of its predecessors.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.allocation.numbering import (
    UNDEFINED,
    Numbering,
    is_copy,
    is_per_lane,
    is_pure,
    never_changes,
    recipe,
)
from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, Block, Inst, Temp
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import LOADS
from wavesmith.ir.operands import EXEC, SCC, V0, VCC, Def, Imm, Source, Use

_BRANCH_READS: Final = {g.IF_SCC: [Use(SCC)], g.IF_VCC: [Use(VCC, 2)]}
_SCC_WRITE: Final = [Def(SCC)]


class Original:
    """One instruction as it was. An operand that was physical already has no numbers."""

    def __init__(self, inst: Inst, block: Block) -> None:
        self.block = block
        self.op = inst.op
        self.mods = dict(inst.mods)
        self.srcs = list(inst.srcs)
        self.defs = list(inst.defs)
        self.reads: list[list[int]] = []
        self.writes: list[list[int]] = []
        self.is_anchored = False  # it must stay, and in order with the others that must
        self.named_reads = named_reads(inst)
        self.named_writes = named_writes(inst)


class Phi:
    def __init__(self, number: int, srcs: list[int]) -> None:
        self.number = number
        self.srcs = srcs


class Snapshot:
    def __init__(self, kernel: KernelFunction) -> None:
        self.numbering = Numbering()
        self.numbers: dict[Temp, int] = {}
        self.homes: dict[Temp, Block] = {}
        self.originals: dict[Inst, Original] = {}
        self.replayed: set[int] = set()  # loaded by an instruction that may run twice
        self.scratch_bytes = kernel.scratch_bytes
        self.blocks = list(kernel.blocks)
        self.preds = [list(block.preds) for block in kernel.blocks]
        for block in kernel.blocks:
            self._number_block(block)
        self.phis = [self._phis(block) for block in kernel.blocks]

        # The physical registers that the code named already.
        self.named_vectors: set[int] = set()
        self.named_inputs: set[int] = set()  # scalar ones that some block reads before it writes
        for block in kernel.blocks:
            self._find_named(block)
        self.anchors = [self._anchors(block) for block in kernel.blocks]

    def _number_block(self, block: Block) -> None:
        for phi in block.phis:
            self._define(
                phi.results[0], [self.numbering.new() for _ in phi.results[0].parts], block
            )
        for inst in block.insts:
            original = self.originals[inst] = Original(inst, block)
            original.reads = [self._read(inst, index) for index in range(len(inst.srcs))]
            original.is_anchored = inst.op is not g.IMPLICIT and not _is_repeatable(inst)
            for index, result in enumerate(inst.results):
                if index < len(inst.defs) and inst.defs[index].reg >= 0:
                    original.writes.append([])
                else:
                    original.writes.append(self._number_result(inst, original, index))
                    self._define(result, original.writes[-1], block)

    def _define(self, result: Temp, numbers: list[int], block: Block) -> None:
        for part, number in zip(result.parts, numbers, strict=True):
            self.numbers[part] = number
            self.homes[part] = block

    def _read(self, inst: Inst, index: int) -> list[int]:
        src = inst.srcs[index]
        if isinstance(src, Temp):
            return [self.numbers[part] for part in src.parts]
        if isinstance(src, Use):
            return (
                self.numbering.fixed_register(src.reg, src.size) if never_changes(src.reg) else []
            )
        return self.numbering.constant(src, constant_size(inst, index))

    def _number_result(self, inst: Inst, original: Original, index: int) -> list[int]:
        result = inst.results[index]
        size = len(result.parts)
        if inst.op is g.IMPLICIT:
            return [UNDEFINED] * size
        if original.is_anchored or (result.bank == SCALAR and is_per_lane(inst)):
            return [self.numbering.new() for _ in range(size)]
        if is_copy(inst):
            return original.reads[0]
        operands = tuple([number for numbers in original.reads for number in numbers])
        numbers = [self.numbering.number(recipe(inst, index, n), operands) for n in range(size)]
        if inst.flags & g.REPLAYED:
            self.replayed.update(numbers)
        return numbers

    def _phis(self, block: Block) -> dict[Temp, Phi]:
        phis: dict[Temp, Phi] = {}
        for phi in block.phis:
            for index, part in enumerate(phi.results[0].parts):
                phis[part] = Phi(self.numbers[part], [self._dword(src, index) for src in phi.srcs])
        return phis

    def _dword(self, src: Source, index: int) -> int:
        if isinstance(src, Temp):
            return self.numbers[src.parts[index]]
        return self.numbering.constant(src, index + 1)[index]

    def _find_named(self, block: Block) -> None:
        written: set[int] = set()
        for inst in block.insts:
            original = self.originals[inst]
            for reg in original.named_reads:
                if reg >= V0:
                    self.named_vectors.add(reg)
                elif reg not in written:
                    self.named_inputs.add(reg)
            for reg in original.named_writes:
                (self.named_vectors if reg >= V0 else written).add(reg)

    def _anchors(self, block: Block) -> list[Inst]:
        """An instruction must also stay if what it leaves in SCC, say, may be read."""
        live = set(self.named_inputs)
        for inst in reversed(block.insts):
            original = self.originals[inst]
            for reg in original.named_writes:
                original.is_anchored = original.is_anchored or reg in live
                live.discard(reg)
            live.update(original.named_reads)
        return [inst for inst in block.insts if self.originals[inst].is_anchored]


def constant_size(inst: Inst, index: int) -> int:
    src, slots = inst.srcs[index], inst.op.srcs
    if index < len(slots) and slots[index].size:
        return slots[index].size
    return 2 if isinstance(src, Imm) and src.width == 64 else 1


def named_reads(inst: Inst) -> list[int]:
    """The physical registers that it reads, but for EXEC, which no allocation may change."""
    uses = _BRANCH_READS.get(inst.op) or inst.reads()
    return [
        reg
        for use in uses
        if use.reg & ~1 != EXEC and not never_changes(use.reg)
        for reg in range(use.reg, use.reg + use.size)
    ]


def implicit_writes(inst: Inst) -> list[Def]:
    return _SCC_WRITE if inst.op is g.ADDRESS else inst.op.implicit_writes


def named_writes(inst: Inst) -> list[int]:
    return [
        reg
        for write in inst.defs + implicit_writes(inst)
        if write.reg >= 0 and not never_changes(write.reg)
        for reg in range(write.reg, write.reg + write.size)
    ]


def _is_repeatable(inst: Inst) -> bool:
    """Whether it may be dropped, moved or run again, wherever its operands are at hand."""
    if not is_pure(inst) or (inst.flags & g.AUTHORED and not is_copy(inst)):
        return False
    access = inst.access
    if inst.op.flags & LOADS and (access is None or not access.invariant or access.volatile):
        return False
    for src in inst.srcs:
        if isinstance(src, Use) and not never_changes(src.reg):
            return False
    return all(write.reg < 0 or never_changes(write.reg) for write in inst.defs)
