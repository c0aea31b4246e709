"""A function as one list of steps, which is what every analysis here walks.

A position is an index into that list. Control goes to the next position, unless the step ends a
block and so lists its successors.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.fault import Fault
from wavesmith.checker.registers import read_by_all, written_by_all
from wavesmith.checker.spelling import NO_WAITS, waits_of
from wavesmith.ir.core import Block, Function, Inst
from wavesmith.ir.operands import Imm
from wavesmith.isa.target import Target

_NOWHERE: Final[list[int]] = []


class Step:
    """An instruction, with the facts about it that more than one analysis needs."""

    def __init__(self, inst: Inst, facts: classes.OpFacts, target: Target) -> None:
        self.inst = inst
        self.facts = facts
        self.sources = read_by_all(inst.srcs)
        self.results = written_by_all(inst.defs)
        self.reads = self.sources | facts.reads if facts.reads else self.sources
        self.writes = self.results | facts.writes if facts.writes else self.results
        self.touches = self.reads | self.writes
        self.waits = waits_of(inst, target) if facts.waits else NO_WAITS
        self.classes = facts.classes | classes.by_registers(inst, facts)
        if facts.varies:
            self.classes |= classes.by_operands(inst, facts, self.waits)
        self.states = 1  # the wait states that it supplies
        if facts.is_nop and isinstance(inst.srcs[0], Imm):
            self.states += inst.srcs[0].bits & 15
        self.ends_block = False
        self.successors = _NOWHERE


class Flow:
    def __init__(self, function: Function, target: Target, is_callee: bool) -> None:
        self.target = target
        self.is_callee = is_callee  # so anything may be pending on entry
        self.steps: list[Step] = []
        self.starts: list[int] = []  # of the blocks, in order
        self.classes = 0  # of all steps together
        self._predecessors: dict[int, list[int]] = {}
        start_of: dict[Block, int] = {}
        for block in function.blocks:
            if block.insts:
                start_of[block] = len(self.steps)
                self.starts.append(len(self.steps))
                self._predecessors[len(self.steps)] = []
                self._add(block)
        for block, start in start_of.items():
            last = start + len(block.insts) - 1
            self.steps[last].ends_block = True
            self.steps[last].successors = _first_steps(block.succs, start_of)
            for successor in self.steps[last].successors:
                self._predecessors[successor].append(last)

    def _add(self, block: Block) -> None:
        for inst in block.insts:
            step = Step(inst, classes.facts_of(inst.op), self.target)
            self.classes |= step.classes
            self.steps.append(step)

    def after(self, position: int) -> list[int]:
        step = self.steps[position]
        return step.successors if step.ends_block else [position + 1]

    def before(self, position: int) -> list[int]:
        found = self._predecessors.get(position)
        return [position - 1] if found is None else found

    def having(self, wanted: int) -> list[int]:
        """The positions of the steps that are in any of these classes."""
        if not self.classes & wanted:
            return []
        return [position for position, step in enumerate(self.steps) if step.classes & wanted]

    def leaves(self, position: int) -> bool:
        """Whether the step is a return or a tail call."""
        step = self.steps[position]
        return step.classes & classes.JUMP != 0 and step.ends_block and not step.successors

    def fault(self, kind: str, path: list[int], reason: str) -> Fault:
        """A fault at the end of a path that starts at its cause."""
        fault = Fault(kind, self.steps[path[-1]].inst, reason)
        if len(path) > 1:
            fault.cause = self.steps[path[0]].inst
        for index in range(1, len(path)):
            if path[index] != path[index - 1] + 1:
                fault.jumps.append((self.steps[path[index - 1]].inst, self.steps[path[index]].inst))
        return fault

    def search(self, start: int, goal: int, stop: int) -> list[int]:
        """A shortest path from `start` to a later step in `goal` past none in `stop`, or []."""
        came_from: dict[int, int] = {}
        queue = [start]
        for position in queue:
            for successor in self.after(position):
                if successor in came_from:
                    continue
                came_from[successor] = position
                found = self.steps[successor].classes
                if found & goal:
                    path = [successor, position]
                    while path[-1] != start:
                        path.append(came_from[path[-1]])
                    return path[::-1]
                if not found & stop:
                    queue.append(successor)
        return []


def _first_steps(blocks: list[Block], start_of: dict[Block, int]) -> list[int]:
    """Where control arrives on entering these blocks, some of which may be empty."""
    found: list[int] = []
    reached = list(blocks)
    for block in reached:
        if block not in start_of:
            reached += [successor for successor in block.succs if successor not in reached]
        elif start_of[block] not in found:
            found.append(start_of[block])
    return found
