"""The uniformity of the values of LLVM IR, under their own names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice

from wavesmith.errors import Error, InputError
from wavesmith.files import read_text
from wavesmith.ir.core import Inst, Loop, Temp
from wavesmith.isa.target import TARGET_NAMES, Target, find_target
from wavesmith.reader.module import read_module
from wavesmith.reader.syntax import Definition, Module
from wavesmith.reader.tokens import name_of
from wavesmith.uniformity.reasons import Reason, Reasons
from wavesmith.uniformity.translate import Skeleton

_ANY_TARGET = "gfx1100"  # it has both sizes of wave


class Step:
    """One link in a chain of reasons. `value` is empty for a branch."""

    def __init__(self, value: str, line: int, reason: str) -> None:
        self.value = value
        self.line = line
        self.reason = reason

    def __str__(self) -> str:
        return f"{'%' + self.value if self.value else 'the branch'} {self.reason}"


class FunctionReport:
    """Names have no `%`, and are in the order of the text."""

    def __init__(self, module: Module, definition: Definition, target: Target) -> None:
        self._skeleton = skeleton = Skeleton(module, definition, target)
        self._analysis = analysis = Reasons(skeleton.function, skeleton.ids)
        analysis.run()
        self._names = {temp: name_of(value.name) for value, temp in skeleton.temps.items()}
        self._temps = {self._names[temp]: temp for temp in sorted(self._names, key=_line)}
        escaping = {escape.value for escapes in analysis.escapes.values() for escape in escapes}
        self.line = definition.line
        self.lines = {name: temp.inst.line for name, temp in self._temps.items()}  # of each value
        self.divergent = [name for name, temp in self._temps.items() if temp.divergent]
        self.extra_live_out = [name for name, temp in self._temps.items() if temp in escaping]
        self.divergent_branches = sorted(i.line for i in skeleton.branches if i in analysis.reasons)

    def why(self, name: str) -> list[Step]:
        """From this value back to where its divergence starts. Empty if it is uniform."""
        if name not in self._temps:
            raise InputError(f"@{self._skeleton.function.name} has no value %{name}")
        return list(self._steps(self._temps[name].inst))

    def causes(self) -> list[tuple[Step, int]]:
        """The first step for each divergent value and branch, and the line of the next, or 0."""
        starts = [self._temps[name].inst for name in self.divergent] + [*self._skeleton.branches]
        chains = [list(islice(self._steps(inst), 2)) for inst in starts]
        causes = [(chain[0], chain[1].line if chain[1:] else 0) for chain in chains if chain]
        return sorted(causes, key=lambda cause: cause[0].line)

    def _steps(self, inst: Inst | None) -> Iterator[Step]:
        reasons = self._analysis.reasons
        while inst is not None and inst in reasons:
            reason = reasons[inst]
            value = self._names.get(inst.results[0], "") if inst.results else ""
            if value or inst in self._skeleton.branches:
                # Normalizing the graph adds phis, which speak for the values that they feed.
                while reason.branch is None and reason.value and reason.value not in self._names:
                    reason = reasons[reason.value.inst]
                yield Step(value, inst.line, self._describe(inst, reason))
            inst = reason.earlier()

    def _describe(self, inst: Inst, reason: Reason) -> str:
        branch = reason.branch
        if branch in self._skeleton.branches and branch is not None:
            parting = f"the branch on line {branch.line}"
        else:
            parting = "the entries of an irreducible cycle"
        if reason.value is None:
            if branch is None:
                return self._skeleton.origins[inst]
            return f"merges values from lanes that parted at {parting}"
        read = f"reads %{self._names[reason.value]}"
        if reason.loop is None:
            return read
        loop = f"the loop at '{self._label(reason.loop)}'"
        return f"{read} after {loop}, which lanes leave on different trips, parting at {parting}"

    def _label(self, loop: Loop) -> str:
        blocks = self._skeleton.function.blocks[loop.header.index :]
        return next(block.name for block in blocks if block.name)


def _line(temp: Temp) -> int:
    return temp.inst.line


def analyze(source: str | os.PathLike[str], target: str | None = None) -> dict[str, FunctionReport]:
    """A report for each function with a body. A str is the text itself, and a Path names a file.

    The target gives only the size of a wave. It defaults to each function's own, and then to 64.
    """
    if isinstance(source, str):
        return _analyze_text(source.removeprefix("\ufeff"), target or "")
    try:
        return _analyze_text(read_text(os.fspath(source)), target or "")
    except Error as error:
        error.file = os.fspath(source)
        raise


def _analyze_text(text: str, target: str) -> dict[str, FunctionReport]:
    module = read_module(text)
    asked = find_target(target) if target else None
    return {
        name: FunctionReport(module, definition, _target_of(definition, asked))
        for name, definition in module.functions.items()
    }


def _target_of(definition: Definition, asked: Target | None) -> Target:
    """What is uniform in a wave of 64 is also uniform in either half of it."""
    features = definition.attributes.get("target-features", "").split(",")
    if "+wavefrontsize64" in features:
        return find_target(_ANY_TARGET, 64)
    cpu = definition.attributes.get("target-cpu", "")
    if asked is None and cpu in TARGET_NAMES:
        return find_target(cpu)
    return asked or find_target(_ANY_TARGET, 32 if "+wavefrontsize32" in features else 64)
