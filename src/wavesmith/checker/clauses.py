"""Runs of memory instructions under XNACK.

After a page fault the hardware runs a whole run of scalar, or of vector, memory instructions again.
So a run that has loaded must not store, nor write any of its own sources. Any other instruction
ends a run.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.distances import Margins
from wavesmith.checker.fault import Fault
from wavesmith.checker.flow import Flow
from wavesmith.checker.registers import describe
from wavesmith.hazards.rules import SPECIAL
from wavesmith.ir.op import LDS_DMA, STORES

_UNITS: Final = classes.SMEM | classes.VMEM
# The manual states the rule for scalar memory only. For vector memory it is LLVM's, which is sure
# to keep it only this far back; llc's own code breaks it in longer runs.
_VECTOR_REACH: Final = 5


class _Run:
    def __init__(self) -> None:
        self.positions: list[int] = []
        self.sources = 0
        self.results = 0

    def add(self, flow: Flow, position: int) -> str:
        """What is wrong with the run once this step is part of it, or ""."""
        step = flow.steps[position]
        loaded = self.results != 0
        self.positions.append(position)
        self.sources |= step.sources
        self.results |= step.results
        if loaded and step.inst.op.flags & STORES:
            return "stores in a run of loads, straight after"
        if loaded and self.sources & self.results:
            name = describe(self.sources & self.results)
            return f"makes a run that both reads and writes {name}, straight after"
        return ""

    def is_certain(self, flow: Flow) -> bool:
        """Whether what is wrong with its last step is an error, and not just a warning."""
        last = flow.steps[self.positions[-1]]
        if last.classes & classes.SMEM:
            return True
        recent = _Run()
        reasons = [recent.add(flow, at) for at in self.positions[-_VECTOR_REACH - 1 :]]
        return reasons[-1] != "" and not last.inst.op.flags & LDS_DMA


def check_clauses(flow: Flow, margins: Margins) -> list[Fault]:
    faults: list[Fault] = []
    runs: list[list[int]] = []
    for position in flow.having(_UNITS):
        if runs and runs[-1][-1] == position - 1 and _same_unit(flow, position - 1, position):
            runs[-1].append(position)
        else:
            runs.append([position])
    for number, positions in enumerate(runs):
        if len(positions) > 1:
            faults += _check_run(flow, positions)
        if number:
            _note_padding(flow, runs[number - 1], positions, margins)
    return faults


def _same_unit(flow: Flow, first: int, second: int) -> bool:
    return flow.steps[first].classes & flow.steps[second].classes & _UNITS != 0


def _check_run(flow: Flow, positions: list[int]) -> list[Fault]:
    faults: list[Fault] = []
    run = _Run()
    for position in positions:
        reason = run.add(flow, position)
        if reason:
            kind = "hazard" if run.is_certain(flow) else "disputed-hazard"
            fault = flow.fault(kind, [position - 1, position], reason)
            fault.rule = "with XNACK on, the run may be replayed"
            fault.source = SPECIAL["xnack-clause"].source
            fault.states = 1
            faults.append(fault)
            run = _Run()
            run.add(flow, position)
    return faults


def _note_padding(flow: Flow, first: list[int], second: list[int], margins: Margins) -> None:
    """If only padding lies between two runs, does it keep them from being one faulty run?"""
    padding = range(first[-1] + 1, second[0])
    states = 0
    for position in padding:
        if not flow.steps[position].classes & classes.PADDING:
            return
        states += flow.steps[position].states
    if _same_unit(flow, first[-1], second[0]):
        faults = _check_run(flow, first + second)
        if faults:
            margins.add(list(padding), states - 1, all(each.kind != "hazard" for each in faults))
