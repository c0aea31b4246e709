"""Build a block's graph from its SSA values."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import SCALAR, VECTOR, Block, Inst, Temp
from wavesmith.ir.op import BRANCH, EFFECTS, LOADS, STORES, VMEM
from wavesmith.schedule.costs import Costs
from wavesmith.schedule.graph import Graph, Node, Value, may_depend_on
from wavesmith.schedule.hints import honour_hints, is_hint
from wavesmith.schedule.memory_order import MemoryOrder


class GraphBuilder:
    def __init__(self, value_count: int, costs: Costs) -> None:
        self.costs = costs
        self.values: list[Value | None] = [None] * value_count  # by id, for one block
        self.known: list[int] = []  # the ids that it holds
        self.graph = Graph([])

    def build(self, block: Block, live_out: list[Temp]) -> Graph:
        graph = self.graph = Graph(block.insts)
        memory = MemoryOrder()
        last_loads: dict[int, Node] = {}  # by address
        has_hints = False
        for position, inst in enumerate(block.insts):
            node = self._node(position, inst)
            self._read(node, inst)
            self._write(node, inst)
            flags = inst.op.flags
            is_boundary = False
            if flags & (LOADS | STORES | EFFECTS | BRANCH):
                if is_hint(inst):
                    has_hints = True
                else:
                    memory.add(node, inst.access)
                    is_boundary = _is_boundary(inst)
                    _cluster(node, last_loads)
            graph.close(node, is_boundary)
        self._mark_live_out(live_out)
        if block.loop is not None:
            self._keep_carried_in_place(block.loop.header)
        if has_hints:
            honour_hints(graph.nodes)
        for id in self.known:
            self.values[id] = None
        self.known.clear()
        return graph

    def _node(self, position: int, inst: Inst) -> Node:
        figures = self.costs.figures(inst)
        if not inst.flags & g.GLUED:
            return self.graph.add(position, figures)
        node = self.graph.nodes[-1]
        node.end += 1
        node.inst = inst
        node.figures = figures
        node.issue += figures.issue
        return node

    def _read(self, node: Node, inst: Inst) -> None:
        for index, src in enumerate(inst.srcs):
            if not isinstance(src, Temp):
                continue
            last_maker: Node | None = None
            for part in src.parts:
                value = self.values[part.id]
                if value is None:
                    if src.bank != VECTOR:
                        continue
                    value = self._new_value(part, None, 0)
                maker = value.maker
                if maker is not None and maker is not last_maker:
                    delay = self.costs.delay(
                        maker.figures, value.result_index, node.figures, index, src.bank == SCALAR
                    )
                    node.follow(maker, delay)
                    last_maker = maker
                if src.bank != VECTOR:
                    if maker is not None and maker.figures.is_valu:
                        node.scalar_sources = [*node.scalar_sources, value]
                elif not value.readers or value.readers[-1] is not node:
                    value.readers.append(node)
                    node.sources.append(value)

    def _write(self, node: Node, inst: Inst) -> None:
        for index, result in enumerate(inst.results):
            made = node.results
            if result.bank != VECTOR:
                made = node.scalar_results = list(node.scalar_results)
            for part in result.parts:
                made.append(self._new_value(part, node, index))

    def _new_value(self, part: Temp, maker: Node | None, result_index: int) -> Value:
        value = self.values[part.id] = Value(maker, result_index)
        self.known.append(part.id)
        self.graph.values.append(value)
        return value

    def _mark_live_out(self, live_out: list[Temp]) -> None:
        self.graph.live_out = len(live_out)
        for part in live_out:
            value = self.values[part.id]
            if value is not None:
                value.is_live_out = True
                if value.maker is not None:
                    value.maker.tail = value.maker.figures.latency

    def _keep_carried_in_place(self, header: Block) -> None:
        """The next trip's value is made after the last read of this trip's: that spares a copy."""
        for phi in header.phis:
            carried = phi.srcs[-1]
            old = self.values[phi.results[0].id]
            new = self.values[carried.id] if isinstance(carried, Temp) else None
            if old is None or new is None or old.is_live_out or new.maker is None:
                continue
            if not any(reader.results for reader in new.readers):  # else it may be urgent
                for reader in old.readers:
                    if not may_depend_on(reader, new.maker):
                        new.maker.follow(reader)


def _is_boundary(inst: Inst) -> bool:
    """Inline assembly is one. Waits and barriers only order memory."""
    op = inst.op
    if op.flags & BRANCH or op.name == "s_setprio":
        return True
    return op.flags & EFFECTS != 0 and op.index < 0


def _cluster(node: Node, last_loads: dict[int, Node]) -> None:
    """Loads from one address, at different offsets, go side by side."""
    access = node.inst.access
    if access is not None and access.base and node.inst.op.flags & VMEM and node.results:
        node.partner = last_loads.get(access.base)
        last_loads[access.base] = node
