"""Turn a user's choice, which is a name, a file or a function, into an eviction policy."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from typing import Any

from wavesmith.errors import InputError
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.regalloc.eviction_gaps import Gap
from wavesmith.regalloc.eviction_network import Network, read_network, shipped_network
from wavesmith.regalloc.eviction_plan import Plan, Policy

HEURISTIC = "heuristic"
LEARNED = "learned"
COLUMNS = 33  # as in LLVM: 32 candidates, and the value being placed
_MOST_COLUMNS = 1025

Advise = Callable[[Mapping[str, Any]], int]
PolicyMaker = Callable[[KernelFunction, Target], Policy]


class Advisor:
    """A function from an observation to the column to evict, and how its candidates are found.

    They are the `columns - 1` that `policy` ranks highest, in the order of their definitions.
    """

    def __init__(
        self, advise: Advise, *, columns: int = COLUMNS, policy: str | os.PathLike[str] = HEURISTIC
    ) -> None:
        if not isinstance(columns, int) or not 2 <= columns <= _MOST_COLUMNS:
            raise InputError(f"an advisor has from 2 to {_MOST_COLUMNS} columns, not {columns!r}")
        self.advise = advise
        self.columns = columns
        self.network = load_network(policy)

    def make_policy(self, kernel: KernelFunction, target: Target) -> Policy:
        from wavesmith.advisor.observation import Observation  # with NumPy

        def choose(plan: Plan, candidates: list[Gap]) -> Gap:
            observation = Observation(plan, candidates, self.columns, target)
            return candidates[self._ask(observation, len(candidates), kernel)]

        policy = Policy(self.network)
        policy.advise = choose
        policy.candidates = self.columns - 1
        return policy

    def _ask(self, observation: Mapping[str, Any], count: int, kernel: KernelFunction) -> int:
        try:
            answer = self.advise(observation)
        except Exception as error:
            raise InputError(f"in @{kernel.name}, the advisor raised {error!r}") from error
        try:
            column = operator.index(answer)
        except TypeError:
            column = -1
        if not 0 <= column < count:
            legal = f"only columns 0 to {count - 1} have a mask of 1"
            raise InputError(f"in @{kernel.name}, the advisor answered {answer!r}, but {legal}")
        return column


Eviction = str | os.PathLike[str] | Advise | Advisor


def load_network(choice: str | os.PathLike[str]) -> Network | None:
    """None for the heuristic."""
    name = choice.lower() if isinstance(choice, str) else ""
    if name in (HEURISTIC, LEARNED):
        return shipped_network() if name == LEARNED else None
    if not os.path.exists(choice):
        wanted = f"{HEURISTIC}, {LEARNED} or a file that exists"
        raise InputError(f"an eviction policy is {wanted}, not {os.fspath(choice)!r}")
    return read_network(os.fspath(choice))


def load_eviction(choice: Eviction) -> PolicyMaker:
    if isinstance(choice, str | os.PathLike):
        policy = Policy(load_network(choice))
        return lambda kernel, target: policy
    if isinstance(choice, Advisor):
        return choice.make_policy
    if not callable(choice):
        raise InputError(f"eviction is a name, a path or a function, not {type(choice).__name__}")
    return Advisor(choice).make_policy
