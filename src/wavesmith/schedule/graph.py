"""The dependences within a block, as the list scheduler takes them."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.core import Inst
from wavesmith.schedule.costs import Figures

_MAX_VISITED: Final = 400
_NO_VALUES: Final[list[Value]] = []
_NO_NODES: Final[list[Node]] = []


class Node:
    """An instruction, with any that are glued to it."""

    def __init__(self, index: int, start: int, inst: Inst, figures: Figures) -> None:
        self.index = index
        self.start = start  # its instructions, as a slice of the block
        self.end = start + 1
        self.inst = inst  # the last of them
        self.figures = figures
        self.issue = figures.issue
        self.before: list[Node] = []  # those that it must stay behind
        self.delays: list[int] = []  # for each of them, the cycles from its issue to this one's
        self.dependents = 0
        self.tail = 0  # the cycles that it would like between its issue and the block's end
        self.partner: Node | None = None  # one that is best issued just before this one
        self.sources: list[Value] = []  # vector values, here and in the next
        self.results: list[Value] = []
        # Few nodes have these, so the lists are replaced rather than changed.
        self.scalar_sources = _NO_VALUES  # those that the block's vector instructions make
        self.scalar_results = _NO_VALUES

        # While an order is being made.
        self.rank = index  # of two that are ready, the higher goes later
        self.waiting_on = 0  # dependents that are not yet placed
        self.ready_time = 0
        self.gain = 0  # how many vector registers fewer are live above it than below
        self.done = False

    def follow(self, earlier: Node, delay: int = 0) -> None:
        if self.before and self.before[-1] is earlier:
            self.delays[-1] = max(self.delays[-1], delay)
        elif earlier is not self:
            self.before.append(earlier)
            self.delays.append(delay)
            earlier.dependents += 1


def may_depend_on(node: Node, other: Node) -> bool:
    """False only if no path of edges leads from `other` to `node`."""
    seen = {node}
    work = [node]
    while work:
        node = work.pop()
        if node is other or len(seen) > _MAX_VISITED:
            return True
        for earlier in node.before:
            if earlier not in seen:
                seen.add(earlier)
                work.append(earlier)
    return False


class Value:
    """A dword that needs a register from its maker to its last reader."""

    def __init__(self, maker: Node | None, result_index: int) -> None:
        self.maker = maker
        self.result_index = result_index
        self.readers: list[Node] = []
        self.is_live_out = False
        self.is_live = False


class Graph:
    def __init__(self, insts: list[Inst]) -> None:
        self.insts = insts
        self.nodes: list[Node] = []
        self.values: list[Value] = []
        self.live_out = 0  # vector registers, with those that only pass through
        self._boundary: Node | None = None

    def add(self, position: int, figures: Figures) -> Node:
        node = Node(len(self.nodes), position, self.insts[position], figures)
        self.nodes.append(node)
        return node

    def close(self, node: Node, is_boundary: bool) -> None:
        """Call this once a node has its other edges. Nothing crosses a boundary."""
        boundary = self._boundary
        first = 0 if boundary is None else boundary.index
        if is_boundary:
            for index in range(first, node.index):
                if self.nodes[index].dependents == 0 or index == first:
                    node.follow(self.nodes[index])
            self._boundary = node
        elif boundary is not None:
            for earlier in node.before:
                if earlier.index >= first:
                    return
            node.follow(boundary)

    def break_cycles(self) -> None:
        """So that it is freed with its last reference, and not by the collector."""
        for value in self.values:
            value.maker = None
            value.readers = _NO_NODES

    def instructions(self, order: list[Node]) -> list[Inst]:
        insts: list[Inst] = []
        for node in order:
            for position in range(node.start, node.end):
                insts.append(self.insts[position])
        return insts
