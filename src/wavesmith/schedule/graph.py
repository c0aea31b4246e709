"""The dependences within a run of instructions."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.alias import may_overlap, memory_of
from wavesmith.ir.core import VECTOR, Access, Inst, Temp
from wavesmith.ir.op import DS, EFFECTS, LDS_DMA, LOADS, MFMA, SMEM, STORES, TRANS, VALU, VMEM, WMMA
from wavesmith.isa.facts import mfma_passes

# How many other instructions should stand between one and the first to read its result. These
# are estimates, in issue slots of one wave; other waves cover the rest.
_VMEM_SLOTS: Final = 160
_LDS_SLOTS: Final = 24
_SMEM_SLOTS: Final = 24
_SGPR_RESULT_SLOTS: Final = 3
_TRANS_SLOTS: Final = 1  # more than other vector instructions
_WMMA_SLOTS: Final = 8

_MULTIPLY_ADDS: Final = frozenset("v_fma_f16 v_fma_f32 v_fma_f64 v_pk_fma_f16 v_pk_fma_f32".split())
_VOLATILE: Final = 8  # a memory of its own, after those of `memory_of`, to order these
_MAX_TRACKED: Final = 48  # accesses that a new one is compared with


class Node:
    """An instruction, with any that are glued to it."""

    def __init__(self, index: int, start: int) -> None:
        self.index = index
        self.start = start  # its instructions, as a slice of the run
        self.end = start + 1
        self.latency = 1
        self.cost = 1
        self.accumulates = False
        self.reads: list[Node] = []  # those whose results it reads
        self.follows: list[Node] = []  # those that it must merely stay behind
        self.vector_sources: list[Temp] = []
        self.vector_results: list[Temp] = []
        self.waiting_on = 0  # how many later nodes depend on it
        self.ready_time = 0
        self.gain = 0  # how many registers fewer are live above it than below
        self.done = False


class _Memory:
    """Keeps the accesses to one memory that may overlap, and all that is ordered, in order."""

    def __init__(self) -> None:
        self.barrier: Node | None = None
        self.nodes: list[Node] = []
        self.accesses: list[Access] = []
        self.writes: list[bool] = []
        self.loads: list[Node] = []  # older than those, and not compared one by one

    def add(self, node: Node, access: Access | None, writes: bool) -> None:
        """Without an access, the node is a barrier."""
        if self.barrier is not None:
            node.follows.append(self.barrier)
        if len(self.nodes) >= _MAX_TRACKED and True not in self.writes:
            self.loads += self.nodes
            self._forget()
        if access is None or len(self.nodes) >= _MAX_TRACKED or (writes and self.loads):
            node.follows += self.nodes + self.loads
            self.barrier = node
            self.loads = []
            self._forget()
            return
        for index, other in enumerate(self.accesses):
            if (writes or self.writes[index]) and may_overlap(access, other):
                node.follows.append(self.nodes[index])
        self.nodes.append(node)
        self.accesses.append(access)
        self.writes.append(writes)

    def _forget(self) -> None:
        self.nodes, self.accesses, self.writes = [], [], []


def build_graph(insts: list[Inst], makers: list[Node | None], valu_slots: int) -> list[Node]:
    """`makers` is indexed by value, and holds None again afterwards."""
    nodes: list[Node] = []
    memories = [_Memory(), _Memory(), _Memory(), _Memory()]
    for position, inst in enumerate(insts):
        if inst.flags & g.GLUED:
            node = nodes[-1]
            node.end += 1
        else:
            node = Node(len(nodes), position)
            nodes.append(node)
        for src in inst.srcs:
            if isinstance(src, Temp):
                for part in src.parts:
                    maker = makers[part.id]
                    if maker is not None and maker is not node:
                        if not node.reads or node.reads[-1] is not maker:
                            node.reads.append(maker)
                    if part.bank == VECTOR and part not in node.vector_sources:
                        node.vector_sources.append(part)
        for result in inst.results:
            for part in result.parts:
                makers[part.id] = node
            if result.bank == VECTOR:
                node.vector_results += result.parts
        if inst.op.flags & (LOADS | STORES | EFFECTS):
            _order_access(memories, node, inst)
        _set_timing(node, inst, valu_slots)
    for inst in insts:
        for result in inst.results:
            for part in result.parts:
                makers[part.id] = None
    for node in nodes:
        for earlier in node.reads:
            earlier.waiting_on += 1
        for earlier in node.follows:
            earlier.waiting_on += 1
    return nodes


def _order_access(memories: list[_Memory], node: Node, inst: Inst) -> None:
    access = inst.access
    writes = inst.op.flags & STORES != 0
    if access is None or access.ordering or inst.op.flags & LDS_DMA:
        for memory in memories:
            memory.add(node, None, True)
    elif writes or access.volatile or not access.invariant:
        touched = memory_of(access) | (_VOLATILE if access.volatile else 0)
        for index, memory in enumerate(memories):
            if touched >> index & 1:
                memory.add(node, None if access.volatile else access, writes)


def _set_timing(node: Node, inst: Inst, valu_slots: int) -> None:
    flags = inst.op.flags
    node.accumulates = flags & (MFMA | WMMA) != 0 or inst.op.base in _MULTIPLY_ADDS
    if flags & (MFMA | WMMA):
        node.cost = mfma_passes(inst) or _WMMA_SLOTS
        node.latency = node.cost
    elif flags & VALU:
        if inst.results and inst.results[-1].bank != VECTOR:
            node.latency = _SGPR_RESULT_SLOTS
        else:
            node.latency = valu_slots + (_TRANS_SLOTS if flags & TRANS else 0)
    elif flags & (VMEM | DS | SMEM):
        node.latency = _VMEM_SLOTS if flags & VMEM else _LDS_SLOTS if flags & DS else _SMEM_SLOTS
