"""Everything that a report says of one kernel or function, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from wavesmith.checker.explain import findings_of
from wavesmith.checker.finding import Finding
from wavesmith.codeobject.kernel import KernelInfo
from wavesmith.codeobject.resources import Occupancy, Stats, stats_of
from wavesmith.ir.operands import EXEC
from wavesmith.model.load import load_model, open_model
from wavesmith.report.code import Code, Span
from wavesmith.report.loops import LoopCost, cost_loops
from wavesmith.report.passes import Snapshot
from wavesmith.report.pressure import Pressure, measure_pressure
from wavesmith.report.sources import Sources
from wavesmith.report.spills import Spilled, Traffic, find_traffic, spill_reasons, spilled_values
from wavesmith.report.stalls import Run, Stalls, find_stalls, is_run_of
from wavesmith.report.subject import Subject
from wavesmith.report.waits import Wait, join_waits


@dataclass
class Step:
    """Up to this many vector registers, this many waves fit on a SIMD."""

    registers: int
    waves: int


@dataclass
class Launch:
    """What a kernel takes. `allowed` has the waves that each resource alone would allow."""

    stats: Stats
    total_vgprs: int
    group_size: int
    allowed: dict[str, int]
    limits: list[str]
    steps: list[Step]
    spill_reasons: list[str]
    spilled: list[Spilled]


@dataclass
class Fault:
    at: int | None
    severity: str
    message: str


@dataclass
class View:
    name: str
    subject: int  # its number in the report
    launch: Launch | None  # None for a function
    # By instruction.
    texts: list[str]
    kinds: list[str]
    addresses: list[int]
    depths: list[int]
    lines: list[int]  # in the input; 0 is none
    places: list[int]  # in the source; see `Sources`

    mix: dict[str, int]
    blocks: list[Span]
    loops: list[LoopCost]
    pressure: Pressure
    waits: list[Wait]
    traffic: list[Traffic]
    mask_changes: list[int]
    faults: list[Fault]
    stalls: Stalls | None
    passes: list[Snapshot]


class Viewer:
    """Makes the views of one subject, whose number in the report is `number`."""

    def __init__(
        self, subject: Subject, number: int, sources: Sources, dynamic_lds: int, model_path: str
    ) -> None:
        self.subject = subject
        self.number = number
        self.sources = sources
        self.dynamic_lds = dynamic_lds
        self.model = load_model(subject.unit.code.target, open_model(model_path))

    def views(self, runs: list[Run]) -> list[View]:
        unit = self.subject.unit
        has_scratch = any(kernel.scratch_bytes for kernel in unit.code.kernels.values())
        codes = [Code(routine, routine in unit.callees, has_scratch) for routine in unit.routines]
        runs = [run for run in runs if is_run_of(run, codes)]
        for run in runs:
            run.is_used = True
        findings: dict[str, list[Finding]] = {}
        for finding in findings_of(unit, notes=False):
            findings.setdefault(finding.kernel, []).append(finding)
        return [self._view(code, findings.get(code.routine.name, []), runs) for code in codes]

    def _view(self, code: Code, findings: list[Finding], runs: list[Run]) -> View:
        subject, unit, routine = self.subject, self.subject.unit, code.routine
        kernel = unit.code.kernels.get(routine.name)
        stalls = next(filter(None, [find_stalls(code, run, self.model) for run in runs]), None)
        positions = {address: at for at, address in enumerate(code.addresses)}
        return View(
            name=routine.name,
            subject=self.number,
            launch=self._launch(kernel, code) if kernel else None,
            texts=code.texts,
            kinds=code.kinds,
            addresses=code.addresses,
            depths=code.depths,
            lines=[subject.lines.get(address, 0) for address in code.addresses],
            places=[self.sources.number(unit.code.source_at(each)) for each in code.addresses],
            mix=code.mix(list(range(len(code.insts)))),
            blocks=code.blocks,
            loops=cost_loops(code, self.model, stalls.executions if stalls else None),
            pressure=measure_pressure(code),
            waits=join_waits(code),
            traffic=find_traffic(code),
            mask_changes=[at for at, step in enumerate(code.flow.steps) if step.writes >> EXEC & 1],
            faults=[Fault(positions.get(f.address or -1), f.severity, f.message) for f in findings],
            stalls=stalls,
            passes=subject.passes.get(routine.name, []),
        )

    def _launch(self, kernel: KernelInfo, code: Code) -> Launch:
        target, compiled = kernel.target, self.subject.compiled.get(kernel.name)
        occupancy = Occupancy(kernel, 0, self.dynamic_lds)
        most = {target.max_vgprs(waves) for waves in range(1, target.max_waves + 1)}
        return Launch(
            stats_of(kernel, occupancy, len(code.insts)),
            kernel.total_vgprs,
            occupancy.group_size,
            occupancy.allowed,
            occupancy.limits,
            [Step(registers, target.waves_by_vgprs(registers)) for registers in sorted(most)],
            spill_reasons(kernel, compiled),
            spilled_values(compiled),
        )
