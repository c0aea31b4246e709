"""The rows of the page's tables for one view, with those that matter most first."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from wavesmith.report.sources import place_name
from wavesmith.report.subject import IR
from wavesmith.report.summary import waits_for_memory
from wavesmith.report.waits import Wait

if TYPE_CHECKING:
    from wavesmith.report.explain import Divergent, Report


class Tables:
    def __init__(self, report: Report, number: int) -> None:
        self.report = report
        self.number = number
        self.view = view = report.views[number]
        self.input = report.inputs[view.subject]
        self.file_name = Path(self.input.file).name
        self._places = dict(zip(view.lines, view.places, strict=True))
        self.points = report.summaries[number]
        self.comparison = next((each for each in report.comparisons if each.this == number), None)

    def origin(self, at: int) -> str:
        """The line of source, or else of the input."""
        place, line = self.report.places[self.view.places[at]], self.view.lines[at]
        written = f"{'IR line' if self.input.kind == IR else 'line'} {line}" if line else ""
        return place_name(place, self.report.sources) or written

    def source_of(self, line: int) -> str:
        """Of a line of the input."""
        return place_name(self.report.places[self._places.get(line, 0)], self.report.sources)

    def waits(self) -> list[Wait]:
        view = self.view

        def urgency(wait: Wait) -> tuple[int, int, bool, int]:
            stalled = view.stalls.cycles[wait.at] if view.stalls else 0
            slow = waits_for_memory(view, wait)
            return -stalled, -view.depths[wait.at], not slow, wait.distance or 0

        return sorted([wait for wait in view.waits if wait.accesses], key=urgency)

    def stalled(self) -> list[int]:
        stalls = self.view.stalls
        return sorted(stalls.causes_at, key=lambda at: -stalls.cycles[at]) if stalls else []

    def divergent(self) -> list[Divergent]:
        """Divergence on this view's lines: branches, then where it starts, then the rest."""
        lines = set(self.view.lines)
        first, last = min(lines - {0}, default=0), max(lines)
        own = [each for each in self.input.divergent if first <= each.line <= last]
        return sorted(own, key=lambda each: (not each.is_branch, each.earlier != 0))
