"""Schedule again once registers are assigned, when reloads and copies have appeared.

An instruction keeps its place unless it can get further from what waits for its result.

Requires: physical registers, and no pseudo-instructions but terminators and hints.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Access, Block, Function, Inst
from wavesmith.ir.op import BRANCH, DS, EFFECTS, FLAT, LOADS, STORES
from wavesmith.ir.operands import EXECZ, REGISTERS, V0, VCCZ, Def, Symbol, Use
from wavesmith.isa.target import Target
from wavesmith.model.costs import Model
from wavesmith.schedule.costs import Costs
from wavesmith.schedule.graph import Graph, Node
from wavesmith.schedule.memory_order import MemoryOrder
from wavesmith.schedule.placer import NO_LIMIT, place

# Loads with these modifiers may be there to see another wave's stores, in the order written.
_COHERENT: Final = ("glc", "dlc", "sc0", "sc1", "scope")


def reorder(function: Function, target: Target, model: Model) -> None:
    """Schedule every block."""
    _reorder_blocks(function.blocks, Costs(model, target))


def raise_reloads(function: Function, target: Target, model: Model) -> None:
    """Schedule the blocks that read scratch. The rest are as the first scheduler left them."""
    blocks = [block for block in function.blocks if _reads_scratch(block)]
    _reorder_blocks(blocks, Costs(model, target))


def _reads_scratch(block: Block) -> bool:
    for inst in block.insts:
        access = inst.access
        if access is not None and access.space == g.PRIVATE_SPACE and inst.defs:
            return True
    return False


def _reorder_blocks(blocks: list[Block], costs: Costs) -> None:
    for block in blocks:
        if len(block.insts) > 2 and not _relies_on_positions(block):
            graph = _Builder(costs).build(block.insts)
            block.insts = graph.instructions(place(graph, graph.nodes, NO_LIMIT).nodes)


def _relies_on_positions(block: Block) -> bool:
    """These count the instructions after them, or change what those name."""
    for inst in block.insts:
        if inst.op.flags & EFFECTS:
            if inst.op.name.startswith(("s_clause", "s_delay_alu", "s_set_gpr_idx")):
                return True
    return False


class _Builder:
    def __init__(self, costs: Costs) -> None:
        self.costs = costs
        # For each register.
        self.writers: list[Node | None] = [None] * REGISTERS
        self.def_indices = [0] * REGISTERS
        self.readers: list[list[Node] | None] = [None] * REGISTERS

    def build(self, insts: list[Inst]) -> Graph:
        graph = Graph(insts)
        memory = MemoryOrder()
        for position, inst in enumerate(insts):
            node = graph.add(position, self.costs.figures(inst))
            is_boundary = inst.op.flags & (EFFECTS | BRANCH) != 0 or inst.flags & g.AUTHORED != 0
            for index, src in enumerate(inst.srcs):
                if isinstance(src, Use):
                    self._read(node, src, index)
                    is_boundary = is_boundary or VCCZ <= src.reg <= EXECZ
                elif isinstance(src, Symbol):  # it may count from s_getpc
                    is_boundary = True
            for use in inst.op.implicit_reads:
                self._read(node, use, -1)
            for index, written in enumerate(inst.defs):
                self._write(node, written, index)
            for written in inst.op.implicit_writes:
                self._write(node, written, -1)
            if inst.op.flags & (LOADS | STORES | EFFECTS):
                memory.add(node, _access_of(inst))
            graph.close(node, is_boundary)
        return graph

    def _read(self, node: Node, use: Use, src_index: int) -> None:
        for reg in range(use.reg, use.reg + use.size):
            writer = self.writers[reg]
            if writer is not None:
                maker, def_index = writer.figures, self.def_indices[reg]
                delay = self.costs.delay(maker, def_index, node.figures, src_index, reg < V0)
                node.follow(writer, delay)
            readers = self.readers[reg]
            if readers is None:
                self.readers[reg] = [node]
            else:
                readers.append(node)

    def _write(self, node: Node, written: Def, def_index: int) -> None:
        for reg in range(written.reg, written.reg + written.size):
            writer, readers = self.writers[reg], self.readers[reg]
            if readers is not None:
                for reader in readers:
                    node.follow(reader)
            elif writer is not None:
                node.follow(writer)
            self.writers[reg] = node
            self.def_indices[reg] = def_index
            self.readers[reg] = None


def _access_of(inst: Inst) -> Access | None:
    """Fences within a wave have left no trace, so offsets tell only a lane's own bytes apart."""
    known = inst.access
    flags = inst.op.flags
    if known is not None:
        if known.space == g.PRIVATE_SPACE:
            return known
        access = known.piece(0, known.size_bytes)
        access.base = 0
        return access
    if flags & EFFECTS or any(inst.mods.get(name) for name in _COHERENT):
        return None
    return Access(g.LDS_SPACE if flags & DS else g.FLAT_SPACE if flags & FLAT else g.GLOBAL_SPACE)
