"""Where a simulated run lost its cycles, by cause and by instruction."""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from wavesmith.errors import InputError
from wavesmith.files import read_text
from wavesmith.model.costs import Model
from wavesmith.report.code import Code
from wavesmith.report.loops import unit_name
from wavesmith.timing.causes import meanings

if TYPE_CHECKING:
    from wavesmith.emulator.launch import Result


class Run:
    """The timing of a `wavesmith.run`, or of a file from `wavesmith run --format json`."""

    def __init__(self, given: Result | str | os.PathLike[str]) -> None:
        self.file = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
        self.is_used = False
        try:
            if isinstance(given, str | os.PathLike):
                self._read(json.loads(read_text(self.file))["timing"])
            else:
                self._read(given.timing.as_dict())  # type: ignore[union-attr]
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            RecursionError,
            TypeError,
            ValueError,
        ):
            wanted = "`wavesmith run --timing --format json`" if self.file else "run(timing=True)"
            raise InputError(f"a run is the result of {wanted}", 0, self.file) from None

    def _read(self, timing: dict[str, Any]) -> None:
        self.cycles = int(timing["cycles"])
        self.wave_cycles = max(int(timing["wave_cycles"]), 1)
        self.resident_waves = int(timing["resident_waves"])
        self.busy = {name: round(100 * float(share)) for name, share in timing["busy"].items()}
        self.mnemonics: dict[int, str] = {}  # by address, as are the next two
        self.executions: dict[int, int] = {}
        self.stalls: dict[int, dict[str, int]] = {}
        for each in timing["instructions"]:
            address = int(each["offset"])
            self.mnemonics[address] = each["text"].split()[0]
            self.executions[address] = int(each["executions"])
            self.stalls[address] = {cause: int(n) for cause, n in each["stalls"].items()}


@dataclass
class Stalls:
    """Stalls are summed over the waves, whose lifetimes together are `wave_cycles`."""

    run_cycles: int
    wave_cycles: int
    resident_waves: int
    busy: dict[str, int]  # percent of the run, by unit; the largest first, as in the next
    causes: dict[str, int]
    cycles: list[int]  # by instruction, as are the next two
    executions: list[int]
    causes_at: dict[int, dict[str, int]]


def is_run_of(run: Run, codes: list[Code]) -> bool:
    """Whether each instruction that ran is where it was then."""
    texts = {
        at: text for code in codes for at, text in zip(code.addresses, code.texts, strict=True)
    }
    return all(texts.get(at, "").partition(" ")[0] == name for at, name in run.mnemonics.items())


def find_stalls(code: Code, run: Run, model: Model) -> Stalls | None:
    if not any(address in run.executions for address in code.addresses):
        return None
    phrases = meanings(model.resources)
    causes_at = {
        at: {phrases.get(cause, cause): cycles for cause, cycles in run.stalls[address].items()}
        for at, address in enumerate(code.addresses)
        if run.stalls.get(address)
    }
    causes: Counter[str] = Counter()
    for each in causes_at.values():
        causes.update(each)
    return Stalls(
        run.cycles,
        run.wave_cycles,
        run.resident_waves,
        {unit_name(name): share for name, share in Counter(run.busy).most_common() if share},
        dict(causes.most_common()),
        [sum(causes_at.get(at, {}).values()) for at in range(len(code.insts))],
        [run.executions.get(address, 0) for address in code.addresses],
        causes_at,
    )
