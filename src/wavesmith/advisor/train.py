"""Learn an eviction policy: imitate the look-ahead search, then improve by evolution strategies.

All is seeded, and every task's result is kept by `Workers`. So a run that starts again passes
quickly through what was done, and ends with the same policy.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from statistics import geometric_mean

import numpy as np

from wavesmith.advisor import episodes, fit
from wavesmith.advisor.kernels import FEWEST_VGPRS, Source
from wavesmith.advisor.workers import Workers
from wavesmith.errors import InputError
from wavesmith.regalloc.eviction_gaps import TRANSFER
from wavesmith.regalloc.eviction_network import Network, format_network

METHODS = ("both", "imitation", "evolution")

_EPISODES = 12  # in a generation
_PAIRS = 6  # of opposite perturbations, for each episode
_NOISE = 0.1
_RATE = 0.004
_STRIDES = (1, 0.3, 0.1)  # shares of what imitation changes: its examples overstate the gain
_CLIP = 0.05  # of the logarithm of a pair's ratio, so that no one kernel decides
_CHECKS = 2  # on all episodes, in the course of evolution


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    method: str = METHODS[0]
    caps: tuple[float, ...] = (0.8, 0.55)  # shares of each kernel's pressure
    trials: int = 40  # of the search, for each episode
    generations: int = 40
    with_instructions: bool = True
    largest: int = 10_000  # instructions, in a kernel that is used


@dataclass
class Training:
    network: Network
    kernels: int
    episodes: int
    skipped: list[str]
    kept: str = "heuristic"  # the stage whose weights did best
    costs: dict[str, float] = field(default_factory=dict)  # by stage, over the heuristic's

    def policy_text(self, settings: Settings) -> str:
        """The policy's file, with a note of how it was made."""
        made = ", ".join(f"{name} {value}" for name, value in asdict(settings).items())
        scope = f"Learned from {self.episodes} episodes of {self.kernels} kernels"
        return format_network(self.network, f"{scope}, with these settings:\n{made}")


@dataclass(frozen=True)
class Episode:
    function: bytes
    limit: int
    cost: int  # the heuristic's


def train(sources: list[Source], workers: Workers, settings: Settings) -> Training:
    found, skipped = find_episodes(sources, workers, settings)
    kernels = len({episode.function for episode in found})
    trainer = _Trainer(found, workers, settings)
    if settings.method != "evolution":
        trainer.imitate()
    if settings.method != "imitation":
        trainer.evolve()
    network = Network(fit.to_rows(trainer.best))
    return Training(network, kernels, len(found), skipped, trainer.kept, trainer.costs)


def find_episodes(
    sources: list[Source], workers: Workers, settings: Settings
) -> tuple[list[Episode], list[str]]:
    collected = workers.run(episodes.collect, [(source,) for source in sources], "compiling")
    skipped: list[str] = []
    calls: dict[tuple[bytes, int], tuple[bytes, int, list[None]]] = {}
    for source, kernel in zip(sources, collected, strict=True):
        if "skipped" in kernel:
            skipped.append(kernel["skipped"])
        elif kernel["instructions"] > settings.largest:
            skipped.append(f"{source.name}: it has over {settings.largest} instructions")
        else:
            for limit in [int(share * kernel["peak"]) for share in settings.caps]:
                if FEWEST_VGPRS <= limit < kernel["peak"]:
                    calls[kernel["function"], limit] = (kernel["function"], limit, [None])
    costs = workers.run(episodes.play, list(calls.values()), "heuristic")
    found = [Episode(*key, cost[0]) for key, cost in zip(calls, costs, strict=True) if cost]
    if not found:
        reason = f"; the first file was skipped: {skipped[0]}" if skipped else ""
        raise InputError(f"no kernel spills under these caps, so there is nothing to learn{reason}")
    return found, skipped


def _ratio(cost: int, other: int) -> float:
    """One transfer is added to both, since either may be 0."""
    return (cost + TRANSFER) / (other + TRANSFER)


class _Trainer:
    def __init__(self, found: list[Episode], workers: Workers, settings: Settings) -> None:
        self.episodes = found
        self.workers = workers
        self.settings = settings
        self.random = np.random.default_rng(settings.seed)
        self.mask = fit.trainable(settings.with_instructions)
        self.best = fit.initial_weights(self.mask, self.random)
        self.kept = "heuristic"
        self.costs = {self.kept: 1.0}

    def imitate(self) -> None:
        settings = self.settings
        calls = [
            (each.function, each.limit, settings.trials, settings.seed) for each in self.episodes
        ]
        shown = self.workers.run(episodes.demonstrate, calls, "searching")
        self.costs["search"] = self._mean([each["cost"] for each in shown])
        examples = [example for each in shown for example in each["examples"]]
        change = fit.imitate(self.best, self.mask, examples, self.random) - self.best
        self._check("imitation", [self.best + stride * change for stride in _STRIDES])

    def evolve(self) -> None:
        """Salimans and others, 2017, with fresh perturbations for each episode."""
        weights, adam = self.best, fit.Adam(_RATE)
        generations = self.settings.generations
        checks = {generations * check // _CHECKS for check in range(1, _CHECKS + 1)}
        for generation in range(1, generations + 1):
            weights = adam.step(weights, self._estimate_gradient(weights))
            self.workers.progress("evolving", generation, generations)
            if generation in checks:
                self._check(f"generation {generation}", [weights])

    def _estimate_gradient(self, weights: fit.Weights) -> fit.Weights:
        chosen = self.random.permutation(len(self.episodes))[:_EPISODES]
        noise = self.random.normal(0, _NOISE, (len(chosen), _PAIRS, *weights.shape)) * self.mask
        calls = []
        for index, steps in zip(chosen, noise, strict=True):
            networks = [fit.to_rows(weights + sign * step) for step in steps for sign in (1, -1)]
            calls.append((self.episodes[index].function, self.episodes[index].limit, networks))
        costs = np.log(np.array(self.workers.run(episodes.play, calls), np.float64) + TRANSFER)
        rises = np.clip(costs[:, 0::2] - costs[:, 1::2], -_CLIP, _CLIP)
        return np.asarray(np.einsum("ep,epru->ru", rises, noise))

    def _check(self, stage: str, candidates: list[fit.Weights]) -> None:
        """Play all the episodes with each, and keep the best so far."""
        networks = [fit.to_rows(weights) for weights in candidates]
        calls = [(each.function, each.limit, networks) for each in self.episodes]
        played = self.workers.run(episodes.play, calls, f"checking {stage}")
        means = [self._mean(list(costs)) for costs in zip(*played, strict=True)]
        self.costs[stage] = min(means)
        if min(means) < self.costs[self.kept]:
            self.best, self.kept = candidates[means.index(min(means))], stage

    def _mean(self, costs: list[int]) -> float:
        return geometric_mean(map(_ratio, costs, [each.cost for each in self.episodes]))
