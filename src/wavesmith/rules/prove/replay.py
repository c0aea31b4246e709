"""Run a counterexample on the emulator's arithmetic, with no solver."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from wavesmith.isa.target import Target
from wavesmith.rules.model import Operand
from wavesmith.rules.prove.meaning import Meaning
from wavesmith.rules.typed import TypedRule
from wavesmith.semantics.algebra import Bit, Bits, Mode
from wavesmith.semantics.concrete import Concrete


class _Replay(Meaning):
    inputs: Mapping[str, int]

    def variable(self, name: str, width: int) -> Bits | Bit:
        value = self.inputs.get(name, 0)
        return self.truth(value) if width == 1 else self.m.const(value, width)

    def computed(self, operand: Operand) -> Bits | Bit:
        return self.variable(operand.name, self.widths[operand.name])


def replay(
    typed: TypedRule, widths: dict[str, int], target: Target, mode: Mode, inputs: Mapping[str, int]
) -> tuple[int, int] | None:
    """What the match and the result give, if they differ."""
    meaning = _Replay(typed, widths, target, Concrete(mode))
    meaning.inputs = inputs
    with np.errstate(all="ignore"):
        matched, applied = meaning.matched(), meaning.applied()
        return (int(matched[0]), int(applied[0])) if meaning.differ(matched, applied)[0] else None
