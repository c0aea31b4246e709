"""The result of a simulation: cycles, stalls by cause and by instruction, and the trace."""

from __future__ import annotations

import heapq
import json
import os
from functools import cached_property
from typing import Any, NamedTuple

from wavesmith.errors import InputError
from wavesmith.files import write_bytes
from wavesmith.isa.printer import format_inst
from wavesmith.model.costs import Model
from wavesmith.timing import causes
from wavesmith.timing.recording import Recording
from wavesmith.timing.steps import Step
from wavesmith.timing.unit import Unit
from wavesmith.timing.wave import MOST_SPANS

MOST_REPEATED_GROUPS = 100_000
MOST_LATENCY_SCALE = 1000


class InstructionTiming(NamedTuple):
    """Sums over all waves."""

    text: str
    executions: int
    stalls: dict[str, int]  # cycles, by cause


class Timing:
    """A simulated run on one compute unit. Stalls are cycles summed over all waves."""

    def __init__(
        self, recording: Recording, model: Model, workgroups: int, latency_scale: float = 1.0
    ) -> None:
        self._recording, self._model, self._latency_scale = recording, model, latency_scale
        self._unit = unit = Unit(recording, model, workgroups, latency_scale)
        unit.run()
        self.kernel = recording.kernel
        self.workgroups = workgroups
        self.cycles = unit.cycles
        self.wave_cycles = unit.wave_cycles  # the waves' lifetimes together
        self.resident_waves = unit.most_resident_waves
        self.causes = causes.meanings(model.resources)  # a phrase for each

    def __repr__(self) -> str:
        return f"<Timing of {self.kernel}: {self.cycles:,} simulated cycles>"

    def replay(self, *, workgroups: int | None = None, latency_scale: float = 1.0) -> Timing:
        """Time the same run again, with more or fewer workgroups or another memory latency."""
        most = max(MOST_REPEATED_GROUPS, len(self._recording.groups))
        groups = self.workgroups if workgroups is None else workgroups
        if not isinstance(groups, int) or not 1 <= groups <= most:
            raise InputError(f"workgroups must be a whole number from 1 to {most}, not {groups!r}")
        scale = latency_scale
        if not isinstance(scale, int | float) or not 0 <= scale <= MOST_LATENCY_SCALE:
            raise InputError(f"latency_scale must be from 0 to {MOST_LATENCY_SCALE}, not {scale!r}")
        return Timing(self._recording, self._model, groups, float(scale))

    @cached_property
    def stalls(self) -> dict[str, int]:
        """By cause, the largest first."""
        totals = zip(self.causes, self._unit.stalls_by_cause(), strict=True)
        return dict(sorted((item for item in totals if item[1]), key=lambda item: -item[1]))

    @cached_property
    def executions(self) -> dict[int, int]:
        """How often each instruction ran, by its address."""
        return {step.address: step.executions for step in self._unit.program if step.executions}

    @cached_property
    def instructions(self) -> dict[int, InstructionTiming]:
        """Those that ran, by address."""
        ordered = sorted(self._unit.program, key=lambda step: step.address)
        return {step.address: self._describe(step) for step in ordered if step.executions}

    def most_stalled(self, count: int) -> dict[int, InstructionTiming]:
        """The instructions at which waves stalled longest, by address, the worst first."""
        worst = heapq.nlargest(count, self._unit.program, key=Step.stalled)
        return {step.address: self._describe(step) for step in worst if step.stalled()}

    @cached_property
    def busy(self) -> dict[str, float]:
        """The share of the time for which each resource and memory channel worked."""
        simds, memory = self._unit.simds, self._unit.memory
        cycles = {
            name: sum(simd.ports[index].busy for simd in simds) / len(simds)
            for index, name in enumerate(self._model.resources)
        }
        channels = {
            "lds_banks": [path.lds for path in memory.paths],
            "l1_bandwidth": [path.l1 for path in memory.paths],
            "l2_bandwidth": [memory.l2],
            "memory_bandwidth": [memory.dram],
        }
        for name, alike in channels.items():
            cycles[name] = sum(channel.carried / channel.rate for channel in alike) / len(alike)
        return {name: round(worked / max(self.cycles, 1), 4) for name, worked in cycles.items()}

    def as_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        names = ("cycles", "resident_waves", "wave_cycles", "busy", "stalls")
        listed = [{"offset": at, **each._asdict()} for at, each in self.instructions.items()]
        return {**{name: getattr(self, name) for name in names}, "instructions": listed}

    def write_trace(self, path: str | os.PathLike[str]) -> bool:
        """Write a timeline that Perfetto opens. Returns False if only its start fitted."""
        unit = Unit(self._recording, self._model, self.workgroups, self._latency_scale)
        unit.context.is_traced = True
        unit.run()
        document = {"traceEvents": self._trace_events(unit), "otherData": {"kernel": self.kernel}}
        write_bytes(os.fspath(path), json.dumps(document, separators=(",", ":")).encode())
        return len(unit.context.spans) < MOST_SPANS

    def _trace_events(self, unit: Unit) -> list[dict[str, Any]]:
        """In Chrome's trace event format. A SIMD is a process, and a wave slot a thread."""
        names, per_simd = list(self.causes), self._recording.waves_per_simd
        texts = {step: f"{step.address:#x}  {self._text(step)}" for step in unit.program}
        places = {}
        events: list[dict[str, Any]] = []
        for slot in sorted({span.slot for span in unit.context.spans}):
            places[slot] = place = {"pid": 1 + slot // per_simd, "tid": 100 + slot}
            labels = {"process": f"SIMD {slot // per_simd}", "thread": f"slot {slot % per_simd}"}
            for kind, label in labels.items():
                events.append({"ph": "M", "name": f"{kind}_name", **place, "args": {"name": label}})
        for span in unit.context.spans:
            issues = span.cause == causes.ISSUING
            name = span.step.inst.op.mnemonic if issues else f"stall: {names[span.cause]}"
            time = {"ts": span.start, "dur": span.end - span.start}
            details = {"instruction": texts[span.step]}
            events.append({"ph": "X", "name": name, **places[span.slot], **time, "args": details})
        return events

    def _text(self, step: Step) -> str:
        return format_inst(step.inst, self._recording.target)

    def _describe(self, step: Step) -> InstructionTiming:
        pairs = zip(self.causes, step.stalls, strict=False)
        found = {name: cycles for name, cycles in pairs if cycles}
        if step.queued:
            found[f"{self._model.resources[step.resource]}_busy"] = step.queued
        return InstructionTiming(self._text(step), step.executions, found)
