"""The one launch on which a file of the corpus is timed, the same for both compilers."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import corpus, llvm
from bench.applications.edits import add_probes
from bench.applications.search import Budget, find_study
from bench.applications.trial import emulate
from bench.corpus import Entry
from bench.corpus.pressured import original_of
from bench.piglit import launch_subtest
from bench.piglit_format import parse_subtests
from bench.triton_numpy import make_problem, run_problem
from wavesmith.emulator.launch import Result
from wavesmith.files import write_bytes

SUITES = (*corpus.APPLICATIONS, "piglit", corpus.PRESSURED, "triton")


class NoLaunch(Exception):
    """The file has no inputs on which the baseline runs."""


@dataclass
class Launch:
    identity: str  # changes when the inputs do
    run: Callable[..., Result]  # takes a code object, and the emulator's options
    source: str | None = None  # the IR, if it is not the file's
    length: int = 0  # of an application: llc's instructions for each 64 work-items


def find_launch(entry: Entry) -> Launch:
    if entry.suite == "triton":
        return _triton(entry)
    return _piglit(entry) if entry.suite == "piglit" else _application(entry)


def _triton(entry: Entry) -> Launch:
    def run(code, **options):
        return run_problem(entry, code, make_problem(entry, long=True), **options)

    return Launch(str(entry.facts()["constants"]), run)


def _piglit(entry: Entry) -> Launch:
    """The first of the subtests with the largest grid."""
    text = entry.beside(".test").read_text("utf-8")
    tests = [test for test in parse_subtests(text) if not test.unsupported]
    if not tests:
        raise NoLaunch("no subtest can run")
    test = max(tests, key=lambda test: math.prod(test.grid))
    return Launch(text, lambda code, **options: launch_subtest(code, test, **options)[1])


def _application(entry: Entry) -> Launch:
    """The trial that covers most of the code. Probes only serve to show results, so they go."""
    study = find_study(original_of(entry), Budget())
    if not study.trials:
        raise NoLaunch(study.obstacle)
    plan = study.trials[0].plan
    if study.edit is add_probes:
        signature = replace(study.signature, parameters=study.signature.parameters[:-1])
        study, plan = (
            replace(study, signature=signature, edit=None),
            replace(plan, fills=plan.fills[:-1]),
        )

    def run(code, **options):
        return emulate(code, study.signature, plan, study.arguments(plan), **options)

    length = study.trials[0].steps // (math.prod(plan.groups) * -(-math.prod(plan.group) // 64))
    return Launch(repr(plan), run, study.source(entry) if study.edit else None, length)


def baseline_of(entry: Entry, launch: Launch) -> bytes:
    if launch.source is None:
        return entry.baseline_object().read_bytes()
    digest = hashlib.sha256(f"{entry.target}{launch.source}".encode()).hexdigest()
    path = entry.root / "cache" / "edited" / f"{digest}.hsaco"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(str(path), llvm.compile_ir(launch.source, entry.target))
    return path.read_bytes()
