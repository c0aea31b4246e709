"""Train the shipped eviction policy, or evaluate it on the suites that training left out.

`train` rewrites the shipped policy, and the one without instruction features that `eval` shows
beside it. `eval` reads both from this checkout. `bound` says how much any policy could gain.
"""

import argparse
import dataclasses
import json
from pathlib import Path
from statistics import geometric_mean

from bench import corpus
from bench.advisor import bound, evaluation
from wavesmith.advisor import evaluate, train
from wavesmith.advisor.kernels import Source
from wavesmith.advisor.plot import plot
from wavesmith.advisor.workers import open_workers
from wavesmith.cli.advisor import format_policies, show_progress

# Leela Zero's matrix products are CLBlast's, so those two suites stay on one side.
TRAINING = ("clblast", "hashcat", "leela")
LEFT_OUT = ("darktable", "mandelbulber", "pyfai", "silx", "tinygrad", "triton")
LARGEST_TRAINING_BYTES = 800_000  # larger files would be compiled, only to be skipped


def _sources(options: argparse.Namespace, largest_bytes: int = 1 << 30) -> list[Source]:
    return [
        Source(f"{entry}.ll", entry.text(), entry.target, entry.fp_contract)
        for entry in corpus.select(options)
        if not entry.uses_images() and entry.path.stat().st_size <= largest_bytes
    ]


def _train(options: argparse.Namespace) -> None:
    settings = train.Settings(generations=options.generations)
    base_only = dataclasses.replace(settings, with_instructions=False)
    sources = _sources(options, LARGEST_TRAINING_BYTES)
    options.state.parent.mkdir(parents=True, exist_ok=True)
    for path, each in ((evaluation.LEARNED, settings), (evaluation.BASE_ONLY, base_only)):
        with show_progress() as progress:
            with open_workers(options.jobs, None, str(options.state), progress) as workers:
                result = train.train(sources, workers, each)
        path.write_text(result.policy_text(each))
        costs = ", ".join(f"{stage} {cost:.4f}" for stage, cost in result.costs.items())
        print(f"{path.name}: {result.episodes} episodes; {costs}; kept {result.kept}")
    options.state.unlink()


def _eval(options: argparse.Namespace) -> None:
    policies = evaluation.contenders(options.trials)
    with show_progress() as progress, open_workers(options.jobs, progress=progress) as workers:
        report = evaluate.evaluate(
            _sources(options), policies, workers, task=evaluation.try_policies
        )
    report["suites"] = evaluation.by_suite(report, policies)
    if options.plot:
        options.plot.write_text(plot(report))
    if options.format == "json":
        print(json.dumps(report, indent=1))
        return
    for name, suite in report["suites"].items():
        print(f"{name}:", "\n".join(format_policies(suite["policies"], suite["cases"])), end="\n\n")
    print("all:", "\n".join(format_policies(report["policies"], len(report["cases"]))))
    print(*report["skipped"], sep="\n")


def _bound(options: argparse.Namespace) -> None:
    with show_progress() as progress, open_workers(options.jobs, progress=progress) as workers:
        found, _ = train.find_episodes(_sources(options), workers, train.Settings())
        calls = [(episode.function, episode.limit) for episode in found]
        solved = workers.run(bound.bound_over_heuristic, calls, "solving")
    ratios = [ratio for each in solved for ratio in each]
    print(f"{len(ratios)} of {len(found)} episodes are small enough to solve.")
    spread = f"from {min(ratios):.3f} to {max(ratios):.3f}"
    print(f"The lower bound over the heuristic's cost: {geometric_mean(ratios):.3f}, {spread}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.advisor", description=__doc__)
    actions = parser.add_subparsers(required=True)
    training, evaluating = actions.add_parser("train"), actions.add_parser("eval")
    corpus.add_options(training, TRAINING)
    training.add_argument("--generations", type=int, default=train.Settings().generations)
    training.add_argument("--state", type=Path, default=Path("build/advisor.state"))
    training.set_defaults(execute=_train)
    corpus.add_options(evaluating, LEFT_OUT)
    evaluating.add_argument("--trials", type=int, default=evaluate.TRIALS)
    evaluating.add_argument("--plot", type=Path, metavar="FILE.svg")
    evaluating.add_argument("--format", choices=("text", "json"), default="text")
    evaluating.set_defaults(execute=_eval)
    bounding = actions.add_parser("bound")
    corpus.add_options(bounding, LEFT_OUT)
    bounding.set_defaults(execute=_bound)
    options = parser.parse_args()
    options.execute(options)


if __name__ == "__main__":
    main()
