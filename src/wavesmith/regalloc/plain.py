"""The register allocator over plain data, for use without the rest of the compiler.

A function is a mapping from labels to blocks; the first is the entry. Labels and variables are any
hashable values but tuples, since a tuple of variables is an operand that needs consecutive
registers. A variable may be written many times. Every loop must have one entry.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Final, NamedTuple

from wavesmith.errors import InputError
from wavesmith.flow.normalize import normalize
from wavesmith.ir import core
from wavesmith.ir.cfg import add_edge, end_with_jump, reverse_postorder
from wavesmith.ir.cleanup import apply_forwards, remove_trivial_phis
from wavesmith.ir.op import VGPR, Op, Slot
from wavesmith.ir.operands import V0, Def, Source, Use
from wavesmith.ir.ssa import Variable
from wavesmith.isa.target import find_target
from wavesmith.regalloc.bank import Bank
from wavesmith.regalloc.files import FIRST_VECTOR_SLOT
from wavesmith.regalloc.slot_order import assign_slots

COPY: Final = "copy"  # each of its reads to the write at the same index, all at once


class Instruction(NamedTuple):
    name: str
    writes: Sequence[Hashable] = ()
    reads: Sequence[Hashable] = ()


class Block(NamedTuple):
    instructions: Sequence[Instruction] = ()
    successors: Sequence[Hashable] = ()


class Allocation(NamedTuple):
    """The same function over places: "r0" and up for registers, and "slot0" and up for memory.

    Copies that belong on an edge get a block of their own, labelled with a tuple.
    """

    blocks: dict[Hashable, Block]
    registers: int
    slots: int


def allocate(
    blocks: Mapping[Hashable, Block], registers: int, target: str = "gfx1100"
) -> Allocation:
    """Fit the variables in at most so many registers. The target says how tuples are aligned."""
    chip = find_target(target)
    if not isinstance(registers, int) or not 1 <= registers <= chip.vgprs:
        raise InputError(f"there can be 1 to {chip.vgprs} registers, not {registers!r}")
    graph = _Graph(blocks)
    bank = Bank(graph.function, chip, core.VECTOR, [])
    bank.coalesce(registers)
    if bank.needed() > registers:
        bank.spill(registers, core.VECTOR_SLOT, [], False)
    used = bank.assign(registers, chip.vgprs)
    slots = assign_slots(graph.function, chip, core.VECTOR_SLOT, 0)
    return Allocation(graph.export(), used, slots)


class _Graph:
    """The blocks that can be reached, in SSA form."""

    def __init__(self, blocks: Mapping[Hashable, Block]) -> None:
        self.function = function = core.Function("")
        self.labels = _build_graph(function, blocks)
        normalize(function)
        if any(node.phis for node in function.blocks):
            raise InputError("a loop has more than one entry")
        self.variables: dict[Hashable, Variable] = {}
        self.own: set[core.Inst] = set()
        for node in function.blocks:
            if node in self.labels:
                insts = [
                    self._import(inst, node) for inst in blocks[self.labels[node]].instructions
                ]
                node.insts[:0] = insts
        for name, variable in self.variables.items():
            if not variable.assigned:
                raise InputError(f"{name!r} is read and never written")
            variable.finish()
        remove_trivial_phis(function)
        apply_forwards(function)

    def _variable(self, name: Hashable) -> Variable:
        if name not in self.variables:
            self.variables[name] = Variable(self.function, 32, core.VECTOR)
        return self.variables[name]

    def _import(self, source: Instruction, node: core.Block) -> core.Inst:
        inst = core.Inst(Op(source.name), core.NO_DEFS, [])
        inst.op.index = 0  # an ordinary instruction, which clobbers nothing
        inst.results = []
        for operand in source.reads:
            values = [self._variable(name).read(node) for name in _names(operand)]
            inst.srcs.append(self.function.join([v for v in values if isinstance(v, core.Temp)]))
            inst.op.srcs.append(Slot("", len(values), VGPR, ""))
        for operand in source.writes:
            result = self.function.new_operand(core.VECTOR, len(_names(operand)))
            inst.results.append(result)
            for name, part in zip(_names(operand), result.parts, strict=True):
                part.inst = inst
                self._variable(name).assign(node, part)
        self.own.add(inst)
        return inst

    def export(self) -> dict[Hashable, Block]:
        nodes = [node for node in self.function.blocks if not self._is_needless(node)]
        return {
            self._label(node): Block(
                [self._export(inst) for inst in node.insts[:-1]],
                [self._label(succ) for succ in node.succs],
            )
            for node in nodes
        }

    def _is_needless(self, node: core.Block) -> bool:
        return node not in self.labels and len(node.insts) == 1

    def _label(self, node: core.Block) -> Hashable:
        while self._is_needless(node):
            node = node.succs[0]
        return self.labels.get(node, ("edge", node.index))

    def _export(self, inst: core.Inst) -> Instruction:
        writes, reads = [_place(write) for write in inst.defs], [_place(src) for src in inst.srcs]
        return Instruction(inst.op.name if inst in self.own else COPY, writes, reads)


def _build_graph(
    function: core.Function, blocks: Mapping[Hashable, Block]
) -> dict[core.Block, Hashable]:
    """Behind an entry that is in no loop. Gives the labels."""
    if not blocks:
        raise InputError("there are no blocks")
    nodes = {label: core.Block("") for label in blocks}
    entry = core.Block("")
    entry.succs = list(nodes.values())[:1]
    for label, block in blocks.items():
        for succ in block.successors:
            if succ not in nodes:
                raise InputError(f"there is no block {succ!r}")
            if nodes[succ] in nodes[label].succs:
                raise InputError(f"{label!r} has the successor {succ!r} twice")
            nodes[label].succs.append(nodes[succ])
    function.blocks = reverse_postorder(entry)
    for node in function.blocks:
        succs, node.succs = node.succs, []
        for following in succs:
            add_edge(node, following)
        end_with_jump(node)  # however many successors it has
    return {node: label for label, node in nodes.items()}


def _names(operand: Hashable) -> tuple[Hashable, ...]:
    if operand == ():
        raise InputError("an operand is an empty tuple")
    return operand if isinstance(operand, tuple) else (operand,)


def _place(operand: Def | Source) -> Hashable:
    assert isinstance(operand, Def | Use)
    if operand.reg >= FIRST_VECTOR_SLOT:
        return f"slot{operand.reg - FIRST_VECTOR_SLOT}"
    names = tuple(f"r{operand.reg - V0 + offset}" for offset in range(operand.size))
    return names if operand.size > 1 else names[0]
