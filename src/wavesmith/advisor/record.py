"""Compile kernels, and log each decision of a policy with the features that it could see."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import IO, Any

from wavesmith.advisor.costs import reward
from wavesmith.advisor.kernels import ALLOCATED, Source
from wavesmith.advisor.log import LogWriter
from wavesmith.advisor.observation import tensor_specs
from wavesmith.advisor.policies import COLUMNS, HEURISTIC, Advisor
from wavesmith.advisor.vocabulary import vocabulary_version
from wavesmith.ir.kernel import KernelFunction
from wavesmith.pipeline.run import LOWER


def write_log(
    stream: IO[bytes],
    sources: Iterable[Source],
    *,
    policy: str | os.PathLike[str] = HEURISTIC,
    max_vgprs: int = 0,
    columns: int = COLUMNS,
    with_instructions: bool = True,
) -> list[dict[str, Any]]:
    """Gives each kernel's file, name, decisions and reward. `stream` must be able to seek."""
    recorder = _Recorder(stream)
    advisor = Advisor(recorder.advise, columns=columns, policy=policy)
    writer = LogWriter(stream, tensor_specs(columns, with_instructions), vocabulary_version())
    summary: list[dict[str, Any]] = []
    for source in sources:
        recorder.start(writer)
        source.compile(advisor.make_policy, max_vgprs, recorder.watch)
        summary += [{"file": source.name, **kernel} for kernel in recorder.kernels.values()]
    return summary


def best_column(observation: Mapping[str, Any]) -> int:
    """The choice of the policy that ranked the candidates."""
    return int(observation["priority"][observation["mask"] == 1].argmax())


class _Recorder:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.decisions = 0

    def start(self, writer: LogWriter) -> None:
        self.writer = writer
        self.offsets: dict[str, int] = {}  # of each kernel's context
        self.kernels: dict[str, dict[str, Any]] = {}

    def watch(self, step: str, kernel: KernelFunction) -> None:
        if step == LOWER:
            self._begin(kernel.name)
        elif step == ALLOCATED:
            cost = reward(kernel)
            if self.decisions:
                self.writer.outcome(cost)
            facts = {"kernel": kernel.name, "decisions": self.decisions, "reward": round(cost, 1)}
            self.kernels[kernel.name] = facts

    def _begin(self, name: str) -> None:
        """A compile may start again from an earlier kernel. Only its last try is kept."""
        offset = self.offsets.setdefault(name, self.stream.tell())
        self.offsets = {other: at for other, at in self.offsets.items() if at <= offset}
        self.stream.seek(offset)
        self.stream.truncate()
        self.writer.context(name)
        self.decisions = 0

    def advise(self, observation: Mapping[str, Any]) -> int:
        if self.decisions:
            self.writer.outcome(0)
        self.decisions += 1
        column = best_column(observation)
        self.writer.observation(observation, column)
        return column
