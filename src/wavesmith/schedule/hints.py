"""Turn the author's `sched.barrier` and `sched.group.barrier` into edges of the graph.

A barrier's mask names the kinds of instruction that may cross it. The group barriers of one
`sync_id` are a recipe: so many instructions of these kinds, then so many of those. Each takes
its instructions from those before it. What the dependences forbid is left out of the recipe.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir import op as flags
from wavesmith.ir.core import Function, Inst
from wavesmith.schedule.graph import Node

# The bits of a mask, as in LLVM's AMDGPUUsage. An instruction has one for each name that it has.
_ALU: Final = 0x001
_VALU: Final = 0x002 | _ALU
_SALU: Final = 0x004 | _ALU
_MATRIX: Final = 0x008 | _ALU
_VMEM_READ: Final = 0x020 | 0x010
_VMEM_WRITE: Final = 0x040 | 0x010
_DS_READ: Final = 0x100 | 0x080
_DS_WRITE: Final = 0x200 | 0x080
_TRANS: Final = 0x400 | _ALU
_OTHER: Final = 0
_MEMORY_KINDS: Final = [_VMEM_READ, _VMEM_WRITE, _DS_READ, _DS_WRITE]
_KINDS: Final = [_VALU, _SALU, _MATRIX, _TRANS, _OTHER, *_MEMORY_KINDS]

_MAX_TRIED: Final = 16  # candidates for one place in a group
_MAX_VISITED: Final = 64  # predecessors of one candidate


def is_hint(inst: Inst) -> bool:
    return inst.op is g.SCHEDULE_BARRIER or inst.op is g.SCHEDULE_GROUP


def honour_hints(nodes: list[Node]) -> None:
    _add_barriers(nodes)
    recipes: dict[int, list[Node]] = {}
    for node in nodes:
        if node.inst.op is g.SCHEDULE_GROUP:
            recipes.setdefault(node.inst.mods["sync_id"], []).append(node)
    grouped: set[Node] = set()
    for groups in recipes.values():
        _Recipe(nodes, groups, grouped).apply()


def remove_hints(function: Function) -> None:
    """What followed a hint is pinned, for the passes that still move instructions."""
    for block in function.blocks:
        insts: list[Inst] = []
        pinned = 0
        for inst in block.insts:
            if is_hint(inst):
                pinned = g.PINNED
            else:
                inst.flags |= pinned
                pinned = 0
                insts.append(inst)
        block.insts = insts


def _kind(inst: Inst) -> int:
    bits = inst.op.flags
    if bits & (flags.MFMA | flags.WMMA):
        return _MATRIX
    if bits & flags.VALU:
        return _TRANS if bits & flags.TRANS else _VALU
    if bits & flags.VMEM:
        return _VMEM_READ if bits & flags.LDS_DMA or not bits & flags.STORES else _VMEM_WRITE
    if bits & flags.DS:
        return _DS_WRITE if bits & flags.STORES else _DS_READ
    return _SALU if bits & flags.SALU else _OTHER


def _add_barriers(nodes: list[Node]) -> None:
    last: dict[int, Node] = {}  # for each kind, the last barrier that it may not cross
    since: dict[int, list[Node]] = {kind: [] for kind in _KINDS}
    for node in nodes:
        if node.inst.op is g.SCHEDULE_BARRIER:
            for kind in _KINDS:
                if not kind & node.inst.mods["mask"]:
                    for earlier in since[kind]:
                        node.follow(earlier)
                    since[kind] = [node]
                    last[kind] = node
        elif node.inst.op is not g.SCHEDULE_GROUP:
            kind = _kind(node.inst)
            since[kind].append(node)
            if kind in last:
                node.follow(last[kind])


class _Recipe:
    """Each group's marker goes after its members, and before those of the next group.

    What a member depends on is settled with it, and so joins no later group: that rules out cycles.
    """

    def __init__(self, nodes: list[Node], groups: list[Node], grouped: set[Node]) -> None:
        self.groups = groups
        self.grouped = grouped
        self.wanted = 0
        for group in groups:
            self.wanted |= group.inst.mods["mask"]
        self.settled: set[Node] = set()
        self.candidates: dict[int, list[Node]] = {}  # by mask, the first last
        for group in groups:
            mask = group.inst.mods["mask"]
            if mask not in self.candidates:
                self.candidates[mask] = [n for n in reversed(nodes) if _kind(n.inst) & mask]

    def apply(self) -> None:
        previous: Node | None = None
        for group in self.groups:
            if group in self.settled:
                continue
            members: list[Node] = []
            while len(members) < group.inst.mods["size"]:
                member = self._pick(group)
                if member is None:
                    break
                members.append(member)
                self.grouped.add(member)
                self._settle(member)
            if group in self.settled:  # a boundary lies between it and a member
                continue
            for member in members:
                group.follow(member)
                if previous is not None:
                    member.follow(previous)
            if previous is not None:
                group.follow(previous)
            self._settle(group)
            previous = group

    def _pick(self, group: Node) -> Node | None:
        """The first that needs nothing which a later group may want, or else the first."""
        candidates = self.candidates[group.inst.mods["mask"]]
        while candidates and not self._is_open(candidates[-1]):
            candidates.pop()
        first: Node | None = None
        for node in reversed(candidates[-_MAX_TRIED:]):
            if node.index < group.index and self._is_open(node):
                if not self._needs_a_wanted(node):
                    return node
                first = first or node
        return first

    def _is_open(self, node: Node) -> bool:
        return node not in self.settled and node not in self.grouped

    def _needs_a_wanted(self, node: Node) -> bool:
        work = [node]
        for _ in range(_MAX_VISITED):
            for earlier in work.pop().before:
                if earlier not in self.settled:
                    if _kind(earlier.inst) & self.wanted:
                        return True
                    work.append(earlier)
            if not work:
                break
        return False

    def _settle(self, node: Node) -> None:
        work = [node]
        while work:
            node = work.pop()
            if node not in self.settled:
                self.settled.add(node)
                work += node.before
