"""The arithmetic of learning. Weights are floats here, laid out as `eviction_network.ROWS`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavesmith.regalloc.eviction_features import BASE_FEATURES, FEATURES, ONE
from wavesmith.regalloc.eviction_network import LARGEST_WEIGHT, ROWS

Weights = NDArray[np.float64]

_UNITS = 6
_SHARPNESS = 6.0  # from scores, in octaves, to log odds
_STEPS = 300
_BATCH = 256
_RATE = 0.01
_DECAY = 0.05  # towards the heuristic


def trainable(with_instructions: bool) -> Weights:
    """1 for each weight that may be other than 0."""
    mask = np.ones((len(ROWS), _UNITS))
    if not with_instructions:
        mask[len(BASE_FEATURES) : len(FEATURES)] = 0
    return mask


def initial_weights(mask: Weights, random: np.random.Generator) -> Weights:
    """Its units cancel in pairs, so it chooses as the heuristic does."""
    weights = np.repeat(random.normal(0, 0.1, (len(ROWS), _UNITS // 2)), 2, axis=1) * mask
    weights[-2], weights[-1] = 0.3, [0.5, -0.5] * (_UNITS // 2)
    return weights


def to_rows(weights: Weights) -> list[list[int]]:
    whole = np.clip(np.rint(weights * ONE), -LARGEST_WEIGHT, LARGEST_WEIGHT)
    return [[int(weight) for weight in row] for row in whole]


class Adam:
    """Kingma and Ba, 2015."""

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.steps = 0
        self.mean: Any = 0.0
        self.square: Any = 0.0

    def step(self, weights: Weights, gradient: Weights) -> Weights:
        self.steps += 1
        self.mean = 0.9 * self.mean + 0.1 * gradient
        self.square = 0.99 * self.square + 0.01 * gradient**2
        mean = self.mean / (1 - 0.9**self.steps)
        spread = np.sqrt(self.square / (1 - 0.99**self.steps))
        return np.asarray(weights - self.rate * mean / (spread + 1e-9))


def imitate(
    weights: Weights, mask: Weights, examples: list[list[list[int]]], random: np.random.Generator
) -> Weights:
    """Raise the chance, under a softmax of the scores, of a candidate that the search took."""
    if not examples:
        return weights
    table = np.zeros((len(examples), max(map(len, examples)), 2 + len(FEATURES)), np.float32)
    table[:, :, 1] = -np.inf
    for index, example in enumerate(examples):
        table[index, : len(example)] = np.array(example) / ONE
    adam, start = Adam(_RATE), weights
    for _ in range(_STEPS):
        batch = table[random.integers(len(table), size=_BATCH)]
        weights = adam.step(
            weights, (_gradient(weights, batch) + _DECAY * (weights - start)) * mask
        )
    return weights


def _gradient(weights: Weights, batch: NDArray[np.float32]) -> Weights:
    is_right, scores, features = batch[:, :, 0] > 0, batch[:, :, 1], batch[:, :, 2:]
    hidden = np.maximum(features @ weights[:-2] + weights[-2], 0)
    odds = _SHARPNESS * (scores + hidden @ weights[-1])
    error = (_softmax(odds) - _softmax(np.where(is_right, odds, -np.inf))) * _SHARPNESS / len(batch)
    back = error[:, :, None] * weights[-1] * (hidden > 0)
    by_feature = np.einsum("ecf,ecu->fu", features, back)
    return np.vstack([by_feature, back.sum((0, 1)), np.einsum("ec,ecu->u", error, hidden)])


def _softmax(odds: Weights) -> Weights:
    chances = np.exp(odds - odds.max(1, keepdims=True))
    return np.asarray(chances / chances.sum(1, keepdims=True))
