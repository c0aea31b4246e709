"""The rules that are neither a counter nor a distance."""

from __future__ import annotations

from wavesmith.checker import classes
from wavesmith.checker.clauses import check_clauses
from wavesmith.checker.distances import Margins
from wavesmith.checker.fault import Fault
from wavesmith.checker.flow import Flow
from wavesmith.checker.inflight import union
from wavesmith.checker.registers import describe, read_by
from wavesmith.hazards.rules import SPECIAL
from wavesmith.ir.operands import A0, V0, Use


def check_special(flow: Flow, margins: Margins) -> list[Fault]:
    faults = _check_scalar_stores(flow) + _check_gws(flow, margins)
    if SPECIAL["xnack-clause"].concerns(flow.target) and flow.target.xnack_replay:
        faults += check_clauses(flow, margins)
    if SPECIAL["stale-vccz"].concerns(flow.target):
        faults += _check_vccz(flow)
    if SPECIAL["shift64-amount"].concerns(flow.target):
        faults += _check_shifts(flow)
    return faults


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
    for path in _unguarded(flow, classes.CACHED_STORE, classes.END, classes.DCACHE_WB):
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
