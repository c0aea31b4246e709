"""The rules that are neither a counter nor a distance."""

from __future__ import annotations

from wavesmith.check import classes
from wavesmith.check.distances import Margins
from wavesmith.check.fault import Fault
from wavesmith.check.flow import Flow
from wavesmith.check.inflight import union
from wavesmith.check.registers import describe, read_by
from wavesmith.hazards.rules import SPECIAL
from wavesmith.ir.op import STORES
from wavesmith.ir.operands import A0, V0, Use
from wavesmith.isa.target import Target


def applies(name: str, target: Target) -> bool:
    rule = SPECIAL[name]
    return target.name in rule.targets and rule.wave_size in (0, target.wave_size)


def check_special(flow: Flow, margins: Margins) -> list[Fault]:
    faults = _check_scalar_stores(flow) + _check_gws(flow, margins)
    if applies("xnack-clause", flow.target) and flow.target.xnack_replay:
        faults += _check_clauses(flow, margins)
    if applies("stale-vccz", flow.target):
        faults += _check_vccz(flow)
    if applies("shift64-amount", flow.target):
        faults += _check_shifts(flow)
    return faults


def _check_clauses(flow: Flow, margins: Margins) -> list[Fault]:
    """After a page fault the hardware runs a whole run of memory instructions again."""
    faults: list[Fault] = []
    older = _Clause(-1)
    clause = _Clause(-1)
    for position in flow.having(classes.SMEM | classes.VMEM):
        if not clause.goes_on_at(flow, position, False):
            joined = clause.goes_on_at(flow, position, True)
            older, clause = clause if joined else _Clause(-1), _Clause(position)
        reason = clause.add(flow, position)
        if reason:
            fault = flow.fault("hazard", [position - 1, position], reason)
            fault.rule = "with XNACK on, the run may be replayed"
            fault.source = SPECIAL["xnack-clause"].source
            fault.states = 1
            faults.append(fault)
            older, clause = _Clause(-1), _Clause(position)
            clause.add(flow, position)
        elif older.last >= 0:  # the two runs as they would be without the padding between them
            if clause.first == position:
                clause.padding = list(range(older.last + 1, position))
            if older.add(flow, position):
                states = sum([flow.steps[at].states for at in clause.padding])
                margins.add(clause.padding, states - 1, False)
                older = _Clause(-1)
    return faults


class _Clause:
    def __init__(self, first: int) -> None:
        self.first = first
        self.last = -1
        self.sources = 0
        self.results = 0
        self.padding: list[int] = []  # between the run before and this one

    def goes_on_at(self, flow: Flow, position: int, past_padding: bool) -> bool:
        if self.last < 0:
            return False
        if not flow.steps[self.last].classes & flow.steps[position].classes & _UNITS:
            return False
        for between in range(self.last + 1, position):
            if not past_padding or not flow.steps[between].classes & classes.PADDING:
                return False
        return True

    def add(self, flow: Flow, position: int) -> str:
        """What is wrong with the run once this step is part of it, or ""."""
        step = flow.steps[position]
        loaded = self.results != 0
        self.last = position
        self.sources |= step.sources
        self.results |= step.results
        if loaded and step.inst.op.flags & STORES:
            return "stores in a run of memory instructions that has loaded, straight after"
        if loaded and self.sources & self.results:
            name = describe(self.sources & self.results)
            return (
                f"is in a run of memory instructions that reads and writes {name}, straight after"
            )
        return ""


_UNITS = classes.SMEM | classes.VMEM


def _unguarded(flow: Flow, starts: int, goal: int, guard: int) -> list[list[int]]:
    """A path to each step in `goal` that the last step in `starts` reaches past no guard."""
    paths: dict[int, list[int]] = {}
    for start in flow.having(starts) if flow.classes & goal else []:
        path = flow.search(start, goal, guard | starts)
        if path:
            paths.setdefault(path[-1], path)
    return list(paths.values())


def _check_vccz(flow: Flow) -> list[Fault]:
    faults: list[Fault] = []
    for path in _unguarded(flow, classes.HALF_VCC, classes.VCCZ_BRANCH, classes.WHOLE_VCC):
        fault = flow.fault("hazard", path, "reads vccz, which is left stale by")
        fault.source = SPECIAL["stale-vccz"].source
        fault.insert = "s_mov_b64 vcc, vcc"
        faults.append(fault)
    return faults


def _check_scalar_stores(flow: Flow) -> list[Fault]:
    faults: list[Fault] = []
    for path in _unguarded(flow, classes.SCALAR_STORE, classes.END, classes.DCACHE_WB):
        reason = "ends the wave while the scalar cache may still hold the data of"
        fault = flow.fault("writeback", path, reason)
        fault.source = "CDNA §8.2.3"
        fault.insert = "s_dcache_wb"
        faults.append(fault)
    return faults


def _check_gws(flow: Flow, margins: Margins) -> list[Fault]:
    """GWS is followed at once by a wait, and on CDNA then by something other than s_endpgm."""
    faults: list[Fault] = []
    cdna = flow.target.has("cdna")
    wanted = ["vmcnt", "expcnt", "lgkmcnt"] if cdna else ["lgkmcnt"]
    for position in flow.having(classes.GWS):
        for second in flow.after(position):
            if any(flow.steps[second].waits.get(name) != 0 for name in wanted):
                faults.append(flow.fault("missing-wait", [position, second], "directly follows"))
                faults[-1].waits = dict.fromkeys(wanted, 0)
                continue
            for third in flow.after(second) if cdna else []:
                if flow.steps[third].classes & classes.END:
                    reason = "directly follows the wait for"
                    faults.append(flow.fault("hazard", [position, second, third], reason))
                    faults[-1].states = 1
                margins.add([third], flow.steps[third].states - 1, True)
    for fault in faults:
        fault.source = "CDNA2 and CDNA3 §11.4, RDNA3 §13.4.1"
    return faults


def _check_shifts(flow: Flow) -> list[Fault]:
    faults: list[Fault] = []
    shifts = flow.having(classes.SHIFT64)
    used = union([step.touches for step in flow.steps]) if shifts else 0
    for position in shifts:
        amount = flow.steps[position].inst.srcs[0]
        if not isinstance(amount, Use) or amount.reg < V0 or amount.reg % 8 != 7:
            continue
        if amount.reg + 1 == A0 or not used >> (amount.reg + 1) & 1:
            name = describe(read_by(amount))
            reason = f"takes its amount from {name}, and the next VGPR is not in use"
            faults.append(flow.fault("hazard", [position], reason))
            faults[-1].source = SPECIAL["shift64-amount"].source
    return faults
