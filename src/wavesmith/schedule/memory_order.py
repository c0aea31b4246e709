"""Keep the accesses that may overlap, and all that is ordered, in their order."""

from __future__ import annotations

from typing import Final

from wavesmith.ir.alias import may_overlap, memory_of
from wavesmith.ir.core import Access
from wavesmith.ir.op import LDS_DMA, STORES
from wavesmith.schedule.graph import Node

_VOLATILE: Final = 8  # a memory of its own, after those of `memory_of`, to order these
_MAX_TRACKED: Final = 48  # accesses that a new one is compared with


class MemoryOrder:
    def __init__(self) -> None:
        self.memories = [_Memory(), _Memory(), _Memory(), _Memory()]

    def add(self, node: Node, access: Access | None) -> None:
        """Without an access, nothing that touches memory may cross the node."""
        flags = node.inst.op.flags
        writes = flags & STORES != 0
        if access is None or access.ordering or flags & LDS_DMA:
            for memory in self.memories:
                memory.add(node, None, True)
        elif writes or access.volatile or not access.invariant:
            touched = memory_of(access) | (_VOLATILE if access.volatile else 0)
            for index, memory in enumerate(self.memories):
                if touched >> index & 1:
                    memory.add(node, None if access.volatile else access, writes)


class _Memory:
    def __init__(self) -> None:
        self.barrier: Node | None = None
        self.nodes: list[Node] = []
        self.accesses: list[Access] = []
        self.writes: list[bool] = []
        self.has_write = False
        self.loads: list[Node] = []  # older than those, and not compared one by one

    def add(self, node: Node, access: Access | None, writes: bool) -> None:
        if self.barrier is not None:
            node.follow(self.barrier)
        if len(self.nodes) >= _MAX_TRACKED and not self.has_write:
            self.loads += self.nodes
            self._forget()
        if access is None or len(self.nodes) >= _MAX_TRACKED or (writes and self.loads):
            for earlier in self.loads + self.nodes:
                node.follow(earlier)
            self.barrier = node
            self.loads = []
            self._forget()
            return
        if writes or self.has_write:
            for index, other in enumerate(self.accesses):
                if (writes or self.writes[index]) and may_overlap(access, other):
                    node.follow(self.nodes[index])
        self.nodes.append(node)
        self.accesses.append(access)
        self.writes.append(writes)
        self.has_write = self.has_write or writes

    def _forget(self) -> None:
        self.nodes, self.accesses, self.writes = [], [], []
        self.has_write = False
