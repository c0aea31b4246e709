"""Find inputs on which llc's code for a kernel is a trustworthy referee.

Plans are mutated towards executing more of the code. One is kept only if llc's code runs cleanly,
writes something, and gives the same results with other garbage, with its workgroups one at a
time, with its work-items numbered backwards, and on the other target, whose wave size and schedule
differ. Results that move when the inputs and the approximate instructions are nudged by a last
place are left out of comparisons.
"""

import functools
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import llvm
from bench.applications import inputs
from bench.applications.builders import find_builders
from bench.applications.edits import add_probes, define_channels, mirror, shorten_loops
from bench.applications.inputs import Plan
from bench.applications.results import Writes, count_written, differences, writes_of
from bench.applications.signature import Parameter, read_signature, vector_layout
from bench.applications.trial import Study, Trial, emulate, load_study, save_study
from bench.corpus import TARGETS, Entry
from bench.measure.code import count_reachable
from bench.sweep import describe, failure_kind
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import ExecutionError, Unsupported

MOST_TRIALS = 3
MOST_CHECKS = 12
ENOUGH_CANDIDATES = 4
ENOUGH_COVERAGE = 0.97
LEAST_GAIN = 0.02  # in coverage, for a further trial to be worth its time
FEW_BYTES = 64  # written
NOISY_RUNS = 2
NOISE_SCALE = 0.25  # of the tolerance
MOST_UNSTABLE = 0.2  # of the results
PAST_THE_END = re.compile(r"offset \d+ of argument")
FLOAT_TYPE = re.compile(r"\b(half|float|double) %")


class Unfit(Exception):
    """A plan's results cannot be trusted."""


@dataclass(frozen=True)
class Budget:
    tries: int = 40
    seconds: float = 2  # of CPU time, after which no further plan is tried if one has worked
    steps: int = 500_000  # for one wave


@dataclass
class _Candidate:
    plan: Plan
    addresses: frozenset[int]
    writes: dict[int, Writes]
    steps: int

    def gain(self, covered: set[int]) -> float:
        """A run that writes little shows little of what it computed."""
        written = sum(len(writes.offsets) for writes in self.writes.values())
        return len(self.addresses - covered) * (1 if written >= FEW_BYTES else 0.5)


def _llc_object(study: Study, entry: Entry) -> bytes:
    if study.edit:
        return llvm.compile_ir(study.source(entry), entry.target)
    return entry.baseline_object().read_bytes()


class _Search:
    def __init__(self, study: Study, entries: list[Entry], budget: Budget) -> None:
        objects = {entry.target: _llc_object(study, entry) for entry in entries}
        self.text = study.source(entries[0])
        self.study = study
        self.signature = study.signature
        self.codes = {target: CodeObject(data) for target, data in objects.items()}
        self.target = next(iter(objects))
        self.size = count_reachable(objects[self.target])
        self.budget = budget
        self.floats = bool(FLOAT_TYPE.search(self.text))
        self.obstacles: list[str] = []
        self.unfit_shapes: set[tuple] = set()
        self.attempt = functools.cache(self._attempt)

    def run(self, target: str, plan: Plan, arguments: list, **options):
        code = self.codes[target]
        return emulate(
            code, self.signature, plan, arguments, max_steps=self.budget.steps, **options
        )

    def _attempt(self, plan: Plan) -> _Candidate | None:
        before = self.study.arguments(plan)
        after = [data if data is None else data.copy() for data in before]
        try:
            result = self.run(self.target, plan, after)
        except (ExecutionError, Unsupported) as error:
            self.obstacles.append(describe(error))
            if PAST_THE_END.search(str(error)) and plan.buffer_bytes < inputs.BUFFER_BYTES[1]:
                return self.attempt(replace(plan, buffer_bytes=inputs.BUFFER_BYTES[1]))
            return None
        if not (writes := writes_of(self.signature, before, after)):
            self.obstacles.append("writes nothing")
            return None
        return _Candidate(plan, result.addresses, writes, result.instructions)

    def helpful_edit(self) -> Callable[[str], str] | None:
        plan = inputs.first_plans(self.signature)[0]
        for shape in inputs.group_shapes(self.signature):
            if self.attempt(replace(plan, group=shape)):
                break
            if self.obstacles[-1] == "writes nothing":
                return add_probes
            if "max_steps" in self.obstacles[-1]:
                return shorten_loops
        return None

    def explore(self) -> list[_Candidate]:
        rng, start = random.Random(0), time.process_time()
        firsts, found = inputs.first_plans(self.signature), []
        firsts += [
            replace(firsts[0], group=shape) for shape in inputs.group_shapes(self.signature)[1:]
        ]
        covered: set[int] = set()
        for index in range(self.budget.tries * 4):
            patience = 1 if found else 4
            spent = (time.process_time() - start) / self.budget.seconds
            if max(spent, index / self.budget.tries) >= patience:
                break
            if index < len(firsts):
                plan = firsts[index]
            else:
                best = sorted(found, key=lambda candidate: candidate.gain(set()))[-2:]
                parent = rng.choice([candidate.plan for candidate in best] or firsts)
                plan = inputs.mutate(self.signature, parent, rng)
            if candidate := self.attempt(plan):
                found.append(candidate)
                covered |= candidate.addresses
            if len(covered) >= ENOUGH_COVERAGE * self.size and len(found) >= ENOUGH_CANDIDATES:
                break
        return found

    def unstable_results(self, candidate: _Candidate) -> dict[int, set[int]]:
        before = self.study.arguments(candidate.plan)
        expected = {n: writes.applied_to(before[n]) for n, writes in candidate.writes.items()}
        layouts = {n: self.signature.parameters[n].layout for n in expected}
        unstable: dict[int, set[int]] = {n: set() for n in expected}
        for seed in range(NOISY_RUNS * self.floats):
            after = self.study.arguments(candidate.plan)
            inputs.jitter(self.signature, after, seed)
            self.run(self.target, candidate.plan, after, perturb=seed)
            for n, layout in layouts.items():
                unstable[n].update(
                    differences(layout, before[n], expected[n], after[n], NOISE_SCALE)
                )
        written = sum(count_written(layouts[n], before[n], expected[n]) for n in expected)
        if sum(map(len, unstable.values())) > MOST_UNSTABLE * written:
            raise Unfit("results hang on rounding")
        return unstable

    def confirm(self, candidate: _Candidate) -> Trial:
        plan = candidate.plan
        writes = {self.target: candidate.writes}
        trial = Trial(plan, writes, self.unstable_results(candidate), candidate.steps)
        before = self.study.arguments(plan)
        for target in self.codes:
            after = self.study.arguments(plan)
            self.run(
                target, plan, after, seed=1, resident_groups=1 if target == self.target else None
            )
            if self.study.mismatch(trial, self.target, after):
                cause = "garbage or order" if target == self.target else "the target"
                raise Unfit(f"results depend on {cause}")
            writes.setdefault(target, writes_of(self.signature, before, after))
        self.check_for_races(trial)
        return trial

    def check_for_races(self, trial: Trial) -> None:
        plan, after = trial.plan, self.study.arguments(trial.plan)
        code = CodeObject(llvm.compile_ir(mirror(self.text, plan.group, plan.groups), self.target))
        emulate(code, self.signature, plan, after, max_steps=2 * self.budget.steps)
        if self.study.mismatch(trial, self.target, after):
            raise Unfit("results depend on the order of work-items")

    def alternatives(self, unfit: Plan, candidates: list[_Candidate]) -> list[_Candidate]:
        """Work-items that race mostly do so because of the grid's shape, so try others."""
        self.unfit_shapes.add((unfit.group, unfit.groups))
        others = [c for c in candidates if (c.plan.group, c.plan.groups) not in self.unfit_shapes]
        shapes = inputs.group_shapes(self.signature)
        for shape in dict.fromkeys([unfit.group, *shapes]):
            plan = replace(unfit, group=shape, groups=(1, 1, 1))
            if (shape, plan.groups) not in self.unfit_shapes and (found := self.attempt(plan)):
                return [found, *others]
        return candidates

    def finish(self) -> None:
        study, candidates = self.study, self.explore()
        covered: set[int] = set()
        rejected = []
        for _ in range(MOST_CHECKS):
            if not candidates:
                break
            best = max(candidates, key=lambda candidate: candidate.gain(covered))
            if len(study.trials) == MOST_TRIALS or best.gain(covered) < LEAST_GAIN * self.size:
                break
            candidates = [candidate for candidate in candidates if candidate is not best]
            try:
                study.trials.append(self.confirm(best))
                covered |= best.addresses
            except (Unfit, ExecutionError, Unsupported) as error:
                rejected.append(str(error) if isinstance(error, Unfit) else describe(error))
                candidates = self.alternatives(best.plan, candidates)
        study.coverage = len(covered) / self.size
        if not study.trials:
            obstacles = rejected or self.obstacles or ["executes next to nothing"]
            commonest, _ = Counter(map(failure_kind, obstacles)).most_common(1)[0]
            study.obstacle = next(text for text in obstacles if failure_kind(text) == commonest)


def study_kernel(entries: list[Entry], budget: Budget) -> Study:
    """Search for trials of one kernel. `entries` are its files for each target."""
    first = entries[0]
    study = Study(read_signature(first), find_builders(first))
    search = _Search(study, entries, budget)
    edit = None if search.floats else search.helpful_edit()
    edit = define_channels if first.uses_images() else edit
    if edit and edit(first.text()) != first.text():
        study.edit = edit
        if edit is add_probes:
            probe = Parameter("buffer", "probe", vector_layout("u4"), used=True)
            study.signature.parameters.append(probe)
        search = _Search(study, entries, budget)
    search.finish()
    return study


def find_study(entry: Entry, budget: Budget, least_coverage: float = 0) -> Study:
    """The kernel's study from the cache, or else from a search."""
    siblings = [entry.on(target) for target in TARGETS if entry.on(target).path.exists()]
    siblings = siblings or [entry]
    study = load_study(siblings)
    if not study or study.coverage < least_coverage:
        fresh = study_kernel(siblings, budget)
        study = fresh if not study or fresh.coverage >= study.coverage else study
        save_study(siblings, study)
    return study
