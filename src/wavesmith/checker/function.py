"""Check the waits and hazards of one function, the compiler's or anyone's.

The checker shares its tables with `waits` and `hazards`, and none of their logic.

Requires: physical registers, and each block's `succs`.
"""

from __future__ import annotations

from wavesmith.checker import rewrites
from wavesmith.checker.distances import Margins, check_distances
from wavesmith.checker.fault import ERROR, Fault
from wavesmith.checker.flow import Flow
from wavesmith.checker.forwarding import check_forwarding
from wavesmith.checker.interlocks import check_interlocks
from wavesmith.checker.memory import memory_effects, memory_model
from wavesmith.checker.notes import Notes
from wavesmith.checker.special import check_special
from wavesmith.checker.waits import Waits
from wavesmith.hazards.rules import SPECIAL
from wavesmith.ir.core import Function, Inst
from wavesmith.isa.target import Target


class Options:
    def __init__(self, notes: bool = True, adopt: bool = False) -> None:
        self.notes = notes
        self.adopt = adopt  # see `checker.notes`
        self.is_callee = False
        self.tail_calls: set[Inst] = set()  # jumps that leave the function, but do not return
        self.shares_lds = True  # False if a workgroup is known to be one wave
        self.allowed: dict[Inst, list[str]] = {}  # kinds of fault that the author accepts

    def excused(self, flow: Flow, kind: str) -> set[int]:
        if not self.allowed:
            return set()
        return {at for at, step in enumerate(flow.steps) if kind in self.allowed.get(step.inst, [])}


def check_function(function: Function, target: Target, options: Options) -> list[Fault]:
    """Every fault, in no particular order."""
    flow = Flow(function, target, options.is_callee)
    if not flow.steps:
        return []
    memory = _memory_waits(flow, options)
    hazards = _Hazards(flow, options)
    faults = memory.faults() + hazards.faults
    if options.notes:
        margins, needed = hazards.margins, hazards.needed
        faults += Notes(flow, memory, hazards.rewrites, margins, needed, options.adopt).find()
    return [fault for fault in faults if fault.kind not in options.allowed.get(fault.inst, [])]


def check_waits(function: Function, target: Target) -> list[Fault]:
    """The errors that a wait for a memory counter would mend."""
    flow = Flow(function, target, not function.is_kernel)
    faults = _memory_waits(flow, Options()).faults() if flow.steps else []
    return [fault for fault in faults if fault.severity == ERROR]


def check_hazards(function: Function, target: Target) -> list[Fault]:
    """All other errors."""
    flow = Flow(function, target, not function.is_kernel)
    faults = _Hazards(flow, Options()).faults if flow.steps else []
    return [fault for fault in faults if fault.severity == ERROR]


def _memory_waits(flow: Flow, options: Options) -> Waits:
    model = memory_model(flow.target.name)
    effects = memory_effects(flow, model, options.shares_lds, options.tail_calls)
    return Waits(flow, model, effects, options.excused(flow, "missing-wait"))


class _Hazards:
    """The faults, and what `checker.notes` needs to know of the pairs that are far enough apart."""

    def __init__(self, flow: Flow, options: Options) -> None:
        excused = options.excused(flow, "hazard")
        self.margins = Margins()
        self.needed: set[tuple[int, str]] = set()
        self.rewrites: Waits | None = None
        self.faults = check_distances(flow, self.margins, excused)
        self.faults += check_special(flow, self.margins)
        self.faults += check_interlocks(flow, self.needed, excused)
        if SPECIAL["partial-forwarding"].concerns(flow.target):
            self.faults += check_forwarding(flow, self.needed, excused)
        for rule in ("mask-rewrite", "sgpr-rewrite"):
            if SPECIAL[rule].concerns(flow.target):
                effects = rewrites.rewrite_effects(flow, rule == "mask-rewrite")
                self.rewrites = Waits(flow, rewrites.MODEL, effects, excused, SPECIAL[rule].source)
                self.faults += self.rewrites.faults()
