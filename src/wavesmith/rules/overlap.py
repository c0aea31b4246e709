"""Find rules that can never fire, and rules that undo each other for ever.

Both run the rules on a pattern instead of on code. A rule fires only if it is sure to, so what is
reported is real, though not all that is real is reported. To get past guards on constants, cycles
are also sought with a few sample values for them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from wavesmith.ir.evaluate import ones, signed
from wavesmith.ir.op import COMMUTES
from wavesmith.rules.expressions import canonical, fold, literal
from wavesmith.rules.model import (
    REPLACE,
    ROOT,
    SELECT,
    SIMPLIFY,
    Expression,
    Instruction,
    Operand,
    definitions,
)
from wavesmith.rules.opcodes import GENERIC
from wavesmith.rules.orders import orders
from wavesmith.rules.typed import TypedRule

MAX_FIRINGS = 100
_SAMPLES = (None, 1, 2, 3, 8, 32, -1)


@dataclass(eq=False)
class _Value:
    name: str
    width: int
    opcode: str = ""
    sources: list[_Value] = field(default_factory=list)
    constant: bool = False
    bits: int | None = None
    once: bool = False
    place: tuple[int, int] = (0, 1)  # which of how many results it is


class _Endless(Exception):
    pass


class Overlaps:
    """`rules` are in the order in which they are tried."""

    def __init__(self, rules: Sequence[TypedRule]) -> None:
        self.by_root: dict[tuple[str, str], list[TypedRule]] = {}
        for typed in rules:
            self.by_root.setdefault((typed.rule.stage, typed.root.opcode), []).append(typed)
        self.orders = {id(typed): orders(typed) for typed in rules}
        self.assumed: set[str] = set()  # the conditions that are known to hold
        self.fired: list[str] = []

    def shadows(self, typed: TypedRule) -> list[str]:
        """The earlier rules that between them take all that this one matches, if they do."""
        winners = []
        for widths in typed.instances:
            root = self._start(typed, widths, None)
            found = self._first(typed.rule.stage, root) if root else None
            if found is None or found[0] is typed:
                return []
            winners.append(found[0].rule.name)
        return list(dict.fromkeys(winners))

    def cycle(self, typed: TypedRule) -> list[str]:
        """The rules of a cycle that this one is part of, if one is found."""
        has_unknown = any(s.constant and not s.value for i in typed.rule.match for s in i.sources)
        for widths in typed.instances:
            for sample in _SAMPLES if has_unknown else (None,):
                root = self._start(typed, widths, sample)
                self.fired = []
                try:
                    if root:
                        (self._select if typed.rule.stage == SELECT else self._simplify)(root)
                except _Endless:
                    names = self.fired[MAX_FIRINGS // 2 :]
                    if typed.rule.name in names:
                        return list(dict.fromkeys(names[names.index(typed.rule.name) :]))
        return []

    def _start(self, typed: TypedRule, widths: dict[str, int], sample: int | None) -> _Value | None:
        """The rule's own pattern, with its guard assumed; None if the sample fails the guard."""
        values: dict[str, _Value] = {}
        for inst in self.orders[id(typed)][0]:
            for src in inst.sources:
                bits = literal(src.value) if src.value else sample if src.constant else None
                values.setdefault(src.name, _leaf(src, widths[src.name], bits))
            _define(inst, values, widths, "", inst.once)
        conditions = typed.conditions + typed.rule.guard
        self.assumed = {_spelled(condition, values) for condition in conditions}
        numbers = _numbers(values)
        return None if any(fold(each, numbers) == 0 for each in conditions) else values[ROOT]

    def _first(
        self, stage: str, root: _Value
    ) -> tuple[TypedRule, dict[str, _Value], dict[str, int]] | None:
        for typed in self.by_root.get((stage, root.opcode), ()):
            for widths in typed.instances:
                for match in self.orders[id(typed)] if widths[ROOT] == root.width else ():
                    bound: dict[str, _Value] = {}
                    is_match = _bind(match[-1].results[0], root, definitions(match), widths, bound)
                    if is_match and self._holds(typed, bound):
                        return typed, bound, widths
        return None

    def _holds(self, typed: TypedRule, bound: dict[str, _Value]) -> bool:
        numbers = _numbers(bound)
        conditions = typed.conditions + typed.rule.guard
        return all(fold(c, numbers) or _spelled(c, bound) in self.assumed for c in conditions)

    def _rewrite(self, stage: str, root: _Value) -> _Value | None:
        found = self._first(stage, root)
        if found is None:
            return None
        typed, values, widths = found
        self.fired.append(typed.rule.name)
        if len(self.fired) > MAX_FIRINGS:
            raise _Endless
        numbers, suffix = _numbers(values), f"'{len(self.fired)}"
        for inst in typed.rule.apply:
            for src in inst.sources:
                if src.value:
                    values[src.name] = _leaf(
                        src, widths[src.name], fold(src.value, numbers), suffix
                    )
            if inst.opcode == REPLACE:
                return values[inst.sources[0].name]
            _define(inst, values, widths, suffix, once=True)
            name = inst.results[0].name
            values[name] = self._simplify(values[name])
        return values[ROOT]

    def _simplify(self, value: _Value) -> _Value:
        """As the builder does."""
        if all(source.constant for source in value.sources):
            return _Value(value.name, value.width, constant=True)
        op = GENERIC.get(value.opcode)
        if op and op.flags & COMMUTES and value.sources[0].constant:
            value.sources[:2] = value.sources[1::-1]
        return self._rewrite(SIMPLIFY, value) or value

    def _select(self, root: _Value) -> None:
        pending, seen = [root], set()
        while pending:
            value = pending.pop()
            if value not in seen:
                seen.add(value)
                result = self._rewrite(SELECT, value)
                pending += [result] if result else value.sources


def _leaf(operand: Operand, width: int, bits: int | None, suffix: str = "") -> _Value:
    wrapped = None if bits is None else bits & ones(width)
    return _Value(operand.name + suffix, width, constant=operand.constant, bits=wrapped)


def _define(
    inst: Instruction, values: dict[str, _Value], widths: dict[str, int], suffix: str, once: bool
) -> None:
    sources = [values[src.name] for src in inst.sources]
    for index, result in enumerate(inst.results):
        name, place = result.name, (index, len(inst.results))
        values[name] = _Value(
            name + suffix, widths[name], inst.opcode, sources, once=once, place=place
        )


def _bind(
    operand: Operand,
    value: _Value,
    defined: dict[str, Instruction],
    widths: dict[str, int],
    bound: dict[str, _Value],
) -> bool:
    name = operand.name
    if name in bound:
        return bound[name] is value or (value.bits is not None and value.bits == bound[name].bits)
    bound[name] = value
    if widths[name] != value.width or (operand.constant and not value.constant):
        return False
    if (bits := literal(operand.value)) is not None:
        return value.bits == bits & ones(value.width)
    inst = defined.get(name)
    if inst is None:
        return True
    place = [result.name for result in inst.results].index(name), len(inst.results)
    if (inst.opcode, len(inst.sources), place) != (value.opcode, len(value.sources), value.place):
        return False
    pairs = zip(inst.sources, value.sources, strict=True)
    return inst.once <= value.once and all(_bind(a, b, defined, widths, bound) for a, b in pairs)


def _spelled(condition: Expression, values: dict[str, _Value]) -> str:
    width = values[ROOT].width
    names = {name: value.name for name, value in values.items()}
    return canonical(condition, names | {"width": str(width), "ones": str(ones(width))})


def _numbers(values: dict[str, _Value]) -> dict[str, int]:
    numbers = {"width": values[ROOT].width, "ones": ones(values[ROOT].width)}
    for name, value in values.items():
        numbers[f"size({name})"] = value.width
        if value.bits is not None:
            numbers[name] = numbers[f"largest({name})"] = value.bits
            numbers[f"signed({name})"] = signed(value.bits, value.width)
    return numbers
