"""Compare eviction policies by compiling kernels with each, under several register caps."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

from wavesmith.advisor.costs import spill_traffic
from wavesmith.advisor.kernels import ALLOCATED, FEWEST_VGPRS, Source
from wavesmith.advisor.policies import HEURISTIC, load_network
from wavesmith.advisor.search import search
from wavesmith.advisor.workers import Workers
from wavesmith.codeobject.reader import CodeObject
from wavesmith.errors import Error, InputError
from wavesmith.ir.core import SCALAR
from wavesmith.ir.kernel import KernelFunction
from wavesmith.regalloc.eviction_network import Network
from wavesmith.regalloc.eviction_plan import Policy

SEARCH = "search"
CAPS = (1.0, 0.75, 0.5)  # shares of the registers that each file takes by itself
TRIALS = 100


@dataclass(frozen=True)
class Contender:
    name: str
    rows: list[list[int]] | None = None  # of its network
    trials: int = 0  # of the look-ahead search that follows it

    def policy(self) -> Policy:
        policy = Policy(None if self.rows is None else Network(self.rows))
        if self.trials:
            policy.prepare = lambda problem: (
                problem.lives.liveness.bank == SCALAR or search(problem, policy, self.trials, 0)
            )
        return policy


def load_contender(name: str, trials: int = TRIALS) -> Contender:
    if name.lower() == SEARCH:
        return Contender(name, None, trials)
    network = load_network(name)
    return Contender(name, None if network is None else network.rows)


def try_policies(
    source: Source,
    contenders: list[Contender],
    caps: list[float],
    measure: Callable[[CodeObject], int] | None = None,
) -> dict[str, Any]:
    """A case for each cap under which the first policy spills. `measure` replaces our own."""
    cases: list[dict[str, Any]] = []
    skipped: list[str] = []
    for cap in _limits(source, caps, skipped):
        try:
            runs = [_compile(source, contenders[0], cap)]
            if runs[0][1]:
                runs += [_compile(source, contender, cap) for contender in contenders[1:]]
                traffic = [own if measure is None else measure(code) for code, own, _ in runs]
                seconds = [seconds for _, _, seconds in runs]
                cases.append(
                    {"file": source.name, "cap": cap, "traffic": traffic, "seconds": seconds}
                )
        except Error as error:
            skipped.append(f"{error}, under a cap of {cap}")
    return {"cases": cases, "skipped": skipped}


def _limits(source: Source, caps: list[float], skipped: list[str]) -> list[int]:
    """0 stands for the file's own limits. This compile also warms the process up."""
    try:
        code, traffic, _ = _compile(source, Contender(HEURISTIC), 0)
    except Error as error:
        skipped.append(str(error))
        return []
    taken = max((kernel.total_vgprs for kernel in code.kernels.values()), default=0)
    limits = [int(share * taken) for share in caps if share < 1]
    own = [0] if traffic and 1 in caps else []
    return own + [limit for limit in dict.fromkeys(limits) if limit >= FEWEST_VGPRS]


def _compile(source: Source, contender: Contender, cap: int) -> tuple[CodeObject, int, float]:
    """The code, its spill traffic, and the CPU seconds."""
    kernels: dict[str, KernelFunction] = {}

    def watch(step: str, kernel: KernelFunction) -> None:
        if step == ALLOCATED:
            kernels[kernel.name] = kernel

    policy = contender.policy()
    gc.collect()
    start = time.thread_time()
    code = source.compile(lambda kernel, target: policy, cap, watch)
    seconds = time.thread_time() - start
    return code, sum(map(spill_traffic, kernels.values())), seconds


def evaluate(
    sources: list[Source],
    contenders: list[Contender],
    workers: Workers,
    caps: tuple[float, ...] = CAPS,
    task: Callable[..., dict[str, Any]] = try_policies,
) -> dict[str, Any]:
    """Each policy against the first, and every case."""
    results = workers.run(task, [(each, contenders, list(caps)) for each in sources], "compiling")
    cases = [case for result in results for case in result["cases"]]
    skipped = [reason for result in results for reason in result["skipped"]]
    if not cases:
        reason = f"; the first that was skipped: {skipped[0]}" if skipped else ""
        raise InputError(
            f"no kernel spills under these caps, so there is nothing to compare{reason}"
        )
    return {"policies": summarize(contenders, cases), "cases": cases, "skipped": skipped}


def ratios(cases: list[dict[str, Any]], index: int) -> list[float]:
    """Of one policy's traffic to the first's. No traffic counts as one dword."""
    return [max(case["traffic"][index], 1) / max(case["traffic"][0], 1) for case in cases]


def summarize(contenders: list[Contender], cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {
            "name": contender.name,
            "traffic": geometric_mean(ratios(cases, index)),
            "better": sum(ratio < 1 for ratio in ratios(cases, index)),
            "worse": sum(ratio > 1 for ratio in ratios(cases, index)),
            "time": _seconds(cases, index) / _seconds(cases, 0),
        }
        for index, contender in enumerate(contenders)
    ]


def _seconds(cases: list[dict[str, Any]], index: int) -> float:
    return max(sum(float(case["seconds"][index]) for case in cases), 1e-9)
