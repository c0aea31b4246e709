"""Uniformity and extraLiveOut over plain data, for use without the rest of the compiler.

A function is a mapping from labels to blocks; the first is the entry. Labels and registers are
any hashable values. A register may be written many times. One that is never written is a uniform
input, which is also how to give a constant.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from wavesmith.errors import InputError
from wavesmith.ir import core
from wavesmith.ir import generic as g
from wavesmith.ir.cfg import Dominance, add_edge, reverse_postorder
from wavesmith.ir.cleanup import remove_trivial_phis
from wavesmith.ir.operands import Source
from wavesmith.ir.ssa import Variable
from wavesmith.uniformity.divergence import Divergence
from wavesmith.uniformity.skeleton import KINDS, PURE, end_block, new_inst, prepare

Cycle = frozenset[Hashable]


class Instruction(NamedTuple):
    """`kind` is "pure", "effect" (a load), "lane" (a lane id) or "uniform" (a ballot)."""

    writes: Collection[Hashable]
    reads: Collection[Hashable] = ()
    kind: str = PURE


class Block(NamedTuple):
    """`phis` maps a register to the one that it is copied from, by predecessor."""

    instructions: Sequence[Instruction] = ()
    successors: Sequence[Hashable] = ()
    condition: Hashable = None  # the register that chooses the successor
    phis: Mapping[Hashable, Mapping[Hashable, Hashable]] = {}


def find_cycles(blocks: Mapping[Hashable, Block]) -> list[Cycle]:
    """Outer cycles come first. Those within a cycle pass through none of its entries."""
    graph = _Graph(blocks)
    for node in graph.function.blocks:
        end_block(node, [])
    prepare(graph.function)
    order = graph.function.blocks
    loops = [node.loop for node in order if node.loop is not None and node.loop.header is node]
    bodies = [order[loop.header.index : loop.latch.index + 1] for loop in loops]
    return [frozenset(graph.labels[n] for n in body if n in graph.labels) for body in bodies]


def extra_live_out(
    blocks: Mapping[Hashable, Block], cycles: Iterable[Collection[Hashable]] | None = None
) -> dict[Cycle, set[Hashable]]:
    """For each cycle, the registers that it writes and that are live on an edge out of it."""
    chosen = find_cycles(blocks) if cycles is None else _checked(blocks, cycles)
    written = {cycle: {r for label in cycle for r in _writes(blocks[label])} for cycle in chosen}
    live = live_on_exits(blocks, chosen, set().union(*written.values()))
    return {cycle: live[cycle] & written[cycle] for cycle in chosen}


def live_on_exits(
    blocks: Mapping[Hashable, Block], cycles: Iterable[Cycle], registers: Collection[Hashable]
) -> dict[Cycle, set[Hashable]]:
    """For each cycle, those of `registers` that are live on an edge out of it."""
    live_in = _find_live_ins(blocks, set(registers))
    found: dict[Cycle, set[Hashable]] = {}
    for cycle in cycles:
        live = found[cycle] = set()
        for label in cycle:
            for succ in set(blocks[label].successors) - cycle:
                live |= live_in[succ]
                live.update(r for r in _copied(blocks[succ], label) if r in registers)
    return found


def find_divergent(blocks: Mapping[Hashable, Block]) -> set[Hashable]:
    """The registers that may differ between the lanes that write them, or where writes merge.

    A register that only differs after a loop is not among them; those written from it are.
    """
    ssa = _Ssa(blocks)
    Divergence(ssa.function, {}).run()
    return {register for value, register in ssa.registers.items() if value.divergent}


def _writes(block: Block) -> list[Hashable]:
    return [*block.phis, *(register for inst in block.instructions for register in inst.writes)]


def _copied(block: Block, pred: Hashable) -> list[Hashable]:
    return [sources[pred] for sources in block.phis.values() if pred in sources]


def _checked(
    blocks: Mapping[Hashable, Block], cycles: Iterable[Collection[Hashable]]
) -> list[Cycle]:
    chosen = [frozenset(cycle) for cycle in cycles]
    innermost: dict[Hashable, Cycle] = {}
    for cycle in sorted(chosen, key=len, reverse=True):
        for label in cycle:
            _require_block(blocks, label)
        if len({innermost.get(label) for label in cycle}) > 1:
            labels = ", ".join(sorted(map(repr, cycle)))
            raise InputError(f"the cycle of {labels} overlaps another without nesting in it")
        innermost.update(dict.fromkeys(cycle, cycle))
    return chosen


def _require_block(blocks: Mapping[Hashable, Block], label: Hashable) -> None:
    if label not in blocks:
        raise InputError(f"there is no block {label!r}")


def _find_live_ins(
    blocks: Mapping[Hashable, Block], registers: set[Hashable]
) -> dict[Hashable, set[Hashable]]:
    """Walk back from each read to the writes that reach it."""
    preds: dict[Hashable, list[Hashable]] = {label: [] for label in blocks}
    written = {label: set(_writes(block)) for label, block in blocks.items()}
    work: list[tuple[Hashable, Hashable]] = []
    for label, block in blocks.items():
        needed = {block.condition}
        for succ in block.successors:
            _require_block(blocks, succ)
            preds[succ].append(label)
            needed.update(_copied(blocks[succ], label))
        for inst in reversed(block.instructions):
            needed.difference_update(inst.writes)
            needed.update(inst.reads)
        work += [(label, register) for register in needed.difference(block.phis) & registers]
    live_in: dict[Hashable, set[Hashable]] = {label: set() for label in blocks}
    while work:
        label, register = work.pop()
        if register not in live_in[label]:
            live_in[label].add(register)
            work += [(pred, register) for pred in preds[label] if register not in written[pred]]
    return live_in


class _Graph:
    """The blocks that can be reached, behind an entry that is in no cycle."""

    def __init__(self, blocks: Mapping[Hashable, Block]) -> None:
        nodes = {label: core.Block("") for label in blocks}
        entry = core.Block("")
        entry.succs = list(nodes.values())[:1]
        for label, block in blocks.items():
            for succ in dict.fromkeys(block.successors):
                _require_block(blocks, succ)
                nodes[label].succs.append(nodes[succ])
        self.function = core.Function("")
        self.function.blocks = reverse_postorder(entry)
        for node in self.function.blocks:
            succs, node.succs = node.succs, []
            for following in succs:
                add_edge(node, following)
        self.labels = {node: label for label, node in nodes.items() if node.preds}


class _Ssa(_Graph):
    def __init__(self, blocks: Mapping[Hashable, Block]) -> None:
        super().__init__(blocks)
        self.registers: dict[core.Temp, Hashable] = {}
        self.variables: dict[Hashable, Variable] = {}
        self.dominance = Dominance(self.function.blocks)
        self.write_counts: dict[Hashable, int] = {}
        self.latest: dict[Hashable, core.Temp] = {}
        for label in self.labels.values():
            for register in _writes(blocks[label]):
                self.write_counts[register] = self.write_counts.get(register, 0) + 1
        phis: list[tuple[core.Inst, Mapping[Hashable, Hashable]]] = []
        for node in self.function.blocks:
            block = blocks[self.labels[node]] if node in self.labels else Block()
            for register, sources in block.phis.items():
                node.phis.append(core.define(g.PHI, self._write(register, node), []))
                phis.append((node.phis[-1], sources))
            self._add_instructions(node, block)
        for phi, sources in phis:
            for pred in phi.results[0].block.preds:
                phi.srcs.append(self._read(sources.get(self.labels.get(pred)), pred))
        self._merge_writes()
        prepare(self.function)

    def _add_instructions(self, node: core.Block, block: Block) -> None:
        for inst in block.instructions:
            if inst.kind not in KINDS:
                raise InputError(f"the kinds are {', '.join(KINDS)}; {inst.kind!r} is not one")
            srcs = [self._read(register, node) for register in inst.reads]
            results = [self._write(register, node) for register in inst.writes]
            node.insts.append(new_inst(inst.kind, results, srcs))
        if len(node.succs) > 1 and block.condition is None:
            raise InputError(f"the block {self.labels[node]!r} branches, so it needs a condition")
        end_block(node, [self._read(block.condition, node)])

    def _variable(self, register: Hashable) -> Variable:
        if register not in self.variables:
            self.variables[register] = Variable(self.function, 32)
            self._write(register, self.function.blocks[0])
        return self.variables[register]

    def _write(self, register: Hashable, node: core.Block) -> core.Temp:
        variable = self._variable(register)
        value = self.latest[register] = self.function.new_temp(32)
        value.block = node
        variable.assign(node, value)
        self.registers[value] = register
        return value

    def _read(self, register: Hashable, node: core.Block) -> Source:
        """Most registers have one write that comes first, and need no search."""
        variable = self._variable(register)
        value = self.latest[register]
        is_only = self.write_counts.get(register, 0) == (value.block.index > 0)
        return value if is_only and self.dominance.holds(value.block, node) else variable.read(node)

    def _merge_writes(self) -> None:
        first_id = self.function.id_count
        owners: list[Hashable] = []  # of each new value, in order
        for register, variable in self.variables.items():
            variable.finish()
            owners += [register] * (self.function.id_count - first_id - len(owners))
        remove_trivial_phis(self.function, first_id)
        for node in self.function.blocks:
            for phi in node.phis:
                if phi.results[0].id >= first_id:
                    self.registers[phi.results[0]] = owners[phi.results[0].id - first_id]
