"""The order and the loops of the planner's graph, and what each loop does with memory."""

from __future__ import annotations

from wavesmith.ir.operands import REGISTERS, Use
from wavesmith.isa import counters as events
from wavesmith.waits.steps import FIRST_EVENT, Node


class Loop:
    """A loop, and a summary of its steps that takes in the loops nested in it."""

    def __init__(self, header: int) -> None:
        self.header = header
        self.parent: Loop | None = None
        self.root = self  # a shortcut towards the outermost loop found so far
        self.depth = 0
        self.children: list[Loop] = []
        self.nodes: list[int] = []  # less those of its children
        self.is_summarised = False
        self.events = 0  # a bit for each kind that it raises
        self.reads: set[int] = set()
        self.vector_loads: set[int] = set()  # the registers that they write
        self.other_loads: set[int] = set()
        self.uses_own_lds_load = False  # later in the same node
        self.leaves_lds_store = False  # with no wait for it later in the same node


class Graph:
    """Predecessors, a reverse post-order that leaves no node out, and the innermost loops."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.predecessors: list[list[int]] = [[] for _ in nodes]
        for index, node in enumerate(nodes):
            for successor in node.successors:
                self.predecessors[successor].append(index)
        self.order = _reverse_post_order(nodes)
        self.rank = [0] * len(nodes)
        for rank, index in enumerate(self.order):
            self.rank[index] = rank
        self.loop_of: list[Loop | None] = [None] * len(nodes)
        self.loop_at: list[Loop | None] = [None] * len(nodes)  # by header
        self.seen = [-1] * REGISTERS
        loops = [self._find_loop(index) for index in reversed(self.order) if self._is_header(index)]
        for loop in reversed(loops):
            loop.depth = 1 if loop.parent is None else loop.parent.depth + 1

    def depth(self, index: int) -> int:
        loop = self.loop_of[index]
        return 0 if loop is None else loop.depth

    def _is_header(self, index: int) -> bool:
        for other in self.predecessors[index]:
            if self.rank[other] >= self.rank[index]:
                return True
        return False

    def _find_loop(self, header: int) -> Loop:
        """Walk back from the latches, crossing each inner loop in one step."""
        loop = self.loop_at[header] = self.loop_of[header] = Loop(header)
        loop.nodes.append(header)
        work = list(self.predecessors[header])
        while work:
            index = work.pop()
            if self.rank[index] <= self.rank[header]:
                continue
            inner = self.loop_of[index]
            if inner is None:
                self.loop_of[index] = loop
                loop.nodes.append(index)
                work += self.predecessors[index]
                continue
            outermost = _outermost(inner)
            if outermost is not loop:
                outermost.parent = outermost.root = loop
                loop.children.append(outermost)
                work += self.predecessors[outermost.header]
        return loop

    def summarise(self, loop: Loop) -> None:
        if loop.is_summarised:
            return
        nest = [loop]
        for outer in nest:
            nest += [child for child in outer.children if not child.is_summarised]
        for inner in reversed(nest):
            for index in inner.nodes:
                self._add_node(inner, self.nodes[index])
            for child in inner.children:
                _add_child(inner, child)
            inner.is_summarised = True

    def _add_node(self, loop: Loop, node: Node) -> None:
        seen = self.seen  # spares most of the additions to `loop.reads`
        from_lds: set[int] = set()
        stored = False
        for step in node.steps:
            for source in step.reads:
                if isinstance(source, Use):
                    for reg in range(source.reg, source.reg + source.size):
                        if seen[reg] != loop.header:
                            seen[reg] = loop.header
                            loop.reads.add(reg)
                    if from_lds and source.reg in from_lds:
                        loop.uses_own_lds_load = True
            if step.awaits and FIRST_EVENT + events.LDS in step.awaits:
                stored = False
            if not step.events:
                continue
            event = step.events[0]
            loop.events |= events.mask_of(step.events)
            stored = stored or (event == events.LDS and not step.writes)
            loaded = loop.vector_loads if event in events.VECTOR_LOADS else loop.other_loads
            for written in step.writes:
                registers = range(written.reg, written.reg + written.size)
                loaded.update(registers)
                if event == events.LDS:
                    from_lds.update(registers)
        loop.leaves_lds_store = loop.leaves_lds_store or stored


def _add_child(loop: Loop, child: Loop) -> None:
    loop.events |= child.events
    loop.reads |= child.reads
    loop.vector_loads |= child.vector_loads
    loop.other_loads |= child.other_loads
    loop.uses_own_lds_load = loop.uses_own_lds_load or child.uses_own_lds_load
    loop.leaves_lds_store = loop.leaves_lds_store or child.leaves_lds_store


def _outermost(loop: Loop) -> Loop:
    while loop.root is not loop:
        loop.root = loop.root.root
        loop = loop.root
    return loop


def _reverse_post_order(nodes: list[Node]) -> list[int]:
    """Nodes that the entry cannot reach come last."""
    order: list[int] = []
    visited = [False] * len(nodes)
    taken = [0] * len(nodes)
    for root in range(len(nodes)):
        if visited[root]:
            continue
        visited[root] = True
        finished: list[int] = []
        path = [root]
        while path:
            index = path[-1]
            successors = nodes[index].successors
            if taken[index] == len(successors):
                finished.append(path.pop())
                continue
            successor = successors[taken[index]]
            taken[index] += 1
            if not visited[successor]:
                visited[successor] = True
                path.append(successor)
        finished.reverse()
        order += finished
    return order
