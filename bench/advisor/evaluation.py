"""Compare the policies on the left-out suites, by the benchmark's own measure of spill traffic."""

import functools
from pathlib import Path

from bench.measure.code import measure_object
from wavesmith.advisor import evaluate
from wavesmith.advisor.kernels import Source
from wavesmith.regalloc.eviction_network import SHIPPED, read_network

LEARNED = Path(__file__).parents[2] / "src/wavesmith/regalloc" / SHIPPED
BASE_ONLY = Path(__file__).with_name("base_features.policy")


def contenders(trials: int) -> list[evaluate.Contender]:
    """The search starts from the learned policy, so that it is a ceiling for all the others."""
    base_only, learned = (read_network(str(path)).rows for path in (BASE_ONLY, LEARNED))
    return [
        evaluate.Contender("heuristic"),
        evaluate.Contender("base features only", base_only),
        evaluate.Contender("learned", learned),
        evaluate.Contender("search", learned, trials),
    ]


def try_policies(source: Source, policies: list[evaluate.Contender], caps: list[float]) -> dict:
    @functools.cache
    def scratch_dwords(data: bytes) -> int:
        return measure_object(data, source.target).scratch_dwords

    return evaluate.try_policies(source, policies, caps, lambda code: scratch_dwords(bytes(code)))


def by_suite(report: dict, policies: list[evaluate.Contender]) -> dict[str, dict]:
    """A file's name is TARGET/SUITE/NAME.ll."""
    groups: dict[str, list[dict]] = {}
    for case in report["cases"]:
        groups.setdefault(case["file"].split("/")[1], []).append(case)
    if uncapped := [case for case in report["cases"] if not case["cap"]]:
        groups["no added cap"] = uncapped
    return {
        name: {"cases": len(cases), "policies": evaluate.summarize(policies, cases)}
        for name, cases in groups.items()
    }
