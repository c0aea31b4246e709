"""`wavesmith.explain`: gather every view of the input into a report."""

from __future__ import annotations

import html
import inspect
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wavesmith import api
from wavesmith.checker.inputs import Source, working_on
from wavesmith.codeobject.routines import Routine
from wavesmith.errors import InputError, Unsupported
from wavesmith.files import StrPath, as_paths, write_bytes
from wavesmith.report.comparison import Comparison, compare
from wavesmith.report.page import render_page
from wavesmith.report.sources import SourceFile, Sources, split_lines
from wavesmith.report.stalls import Run
from wavesmith.report.subject import IR, Subject, read_subject
from wavesmith.report.summary import Point, summarize
from wavesmith.report.view import View, Viewer
from wavesmith.uniformity.report import analyze

if TYPE_CHECKING:
    from wavesmith.emulator.launch import Result

FORMAT_VERSION = 1
MAX_INSTRUCTIONS = 400_000


@dataclass
class Divergent:
    """A value or a branch of the IR. `earlier` is the line that makes it divergent, or 0."""

    line: int
    is_branch: bool
    reason: str
    earlier: int


@dataclass
class Input:
    file: str
    kind: str
    target: str
    lines: list[str]
    divergent: list[Divergent] = field(default_factory=list)


@dataclass(repr=False)
class Report:
    """`summaries` follows `views`. The second of the `inputs` is the one to compare with."""

    inputs: list[Input]
    sources: list[SourceFile]
    places: list[list[tuple[int, int]]]
    views: list[View]
    summaries: list[list[Point]]
    comparisons: list[Comparison]

    @cached_property
    def html(self) -> str:
        return render_page(self)

    def save(self, path: StrPath) -> None:
        write_bytes(os.fspath(path), self.html.encode("utf-8", "replace"))

    def to_json(self) -> str:
        data = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return json.dumps({"version": FORMAT_VERSION, **data}, default=vars, separators=(",", ":"))

    def headlines(self) -> list[str]:
        """For each kernel and function, what limits it most."""
        pairs = zip(self.views, self.summaries, strict=True)
        return [f"{view.name}: {points[0].title}" for view, points in pairs if not view.subject]

    def __repr__(self) -> str:
        return f"<report: {'; '.join(self.headlines())}>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 52em; border: 0"
        page = html.escape(self.html)
        return (
            f'<div><iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe></div>'
        )


def explain(
    source: Source,
    target: str | None = None,
    *,
    against: Source | None = None,
    run: Result | StrPath | list[Result | StrPath] | None = None,
    kernel: str | None = None,
    dynamic_lds: int = 0,
    passes: bool = True,
    source_dirs: Iterable[StrPath] = (),
    **options: Any,
) -> Report:
    """A report on IR, assembly or a code object. A str is the text itself, and a Path is a file.

    `against` is other code for the same kernels. `run` has timed runs of either. `kernel` leaves
    out all but that kernel and its callees. `dynamic_lds` is the bytes that a launch adds.
    `source_dirs` are searched for source files that have moved. `options` go to `compile`.
    """
    inspect.signature(api.compile).bind(source, **options)  # even if nothing is compiled
    if dynamic_lds < 0:
        raise InputError("the dynamic LDS is a number of bytes, from 0 up")
    runs = [Run(each) for each in (run if isinstance(run, list) else [run]) if each is not None]
    given = [source] if against is None else [source, against]
    subjects = [read_subject(each, options | {"target": target}, passes) for each in given]
    beside = [Path(subject.unit.file).parent for subject in subjects if subject.unit.file]
    sources = Sources([*map(Path, as_paths(source_dirs)), *beside])
    model = options.get("model") or ""
    inputs: list[Input] = []
    views: list[View] = []
    for number, subject in enumerate(subjects):
        with working_on(subject.unit.file):
            subject.unit.routines = _chosen_routines(subject, kernel)
            viewer = Viewer(subject, number, sources, dynamic_lds, os.fspath(model))
            views += viewer.views(runs)
            inputs.append(_input(subject))
    for unused in [each for each in runs if not each.is_used]:
        raise InputError("the run is of other code; were the options the same?", 0, unused.file)
    comparisons = compare(views)
    if against is not None and not comparisons:
        raise InputError("it has none of the kernels to compare", 0, subjects[1].unit.file)
    summaries = [summarize(view) for view in views]
    return Report(inputs, sources.files, sources.places, views, summaries, comparisons)


def _chosen_routines(subject: Subject, kernel: str | None) -> list[Routine]:
    routines = [routine for routine in subject.unit.routines if routine.insts()]
    if not routines:
        raise InputError("there is no kernel or function to explain")
    if kernel is not None:
        names = ", ".join(routine.name for routine in routines[:20])
        routines = [routine for routine in routines if routine.name == kernel]
        if not routines:
            raise InputError(f"there is no kernel '{kernel}'; there are {names}")
        for routine in routines:
            callees = dict.fromkeys(routine.calls.values())
            routines += [each for each in callees if each not in routines and each.insts()]
    if sum(len(routine.insts()) for routine in routines) > MAX_INSTRUCTIONS:
        limit = f"a report holds at most {MAX_INSTRUCTIONS:,} instructions"
        raise Unsupported(f"{limit}; choose one kernel with --kernel")
    return routines


def _input(subject: Subject) -> Input:
    target = subject.unit.code.target
    found = Input(subject.unit.file, subject.kind, target.id, split_lines(subject.text))
    for function in analyze(subject.text, target.name).values() if subject.kind == IR else ():
        found.divergent += [
            Divergent(step.line, not step.value, str(step), earlier)
            for step, earlier in function.causes()
        ]
    return found
