"""Prove an imported rule for every choice among `TYPES` that LLVM's verifier would accept.

Wherever the match gives something other than poison, the apply must give the same.
"""

from __future__ import annotations

import itertools
import re
import time
from collections.abc import Iterator

import z3

from wavesmith.errors import Unsupported
from wavesmith.rules.expressions import literal
from wavesmith.rules.inference import Typing
from wavesmith.rules.model import Instruction, Operand, Rule, definitions, operands, reached
from wavesmith.rules.prove.search import Claim, Undecided, find_counterexample, value_in
from wavesmith.rules.tablegen.semantics import OPCODES, Lane, Type, Value, is_valid, run
from wavesmith.rules.verdict import PROVED, REFUTED, UNKNOWN, Verdict
from wavesmith.semantics.symbolic import Term

TYPES = (*(Type(1, width) for width in (8, 1, 16, 32, 64)), Type(2, 8), Type(2, 32), Type(4, 16))
MAX_FREE_TYPES = 5


def prove_imported(rule: Rule, typing: Typing, seconds: float) -> Verdict:
    used: set[Type] = set()
    try:
        for types in _instances(rule, typing):
            used.update(types.values())
            case = _Case(rule, types)
            try:
                model = find_counterexample(case.claim(), time.monotonic() + seconds)
            except Undecided as reason:
                raise Unsupported(f"{reason}, at {case.describe(typing)}") from None
            if model is not None:
                return case.refutation(model, typing)
    except Unsupported as reason:
        return Verdict.of(rule, UNKNOWN, reason.message)
    if not used:
        return Verdict.of(rule, UNKNOWN, "none of the types that are tried fits it")
    return Verdict.of(rule, PROVED, ", ".join(map(str, sorted(used))))


def _instances(rule: Rule, typing: Typing) -> Iterator[dict[str, Type]]:
    for inst in rule.match + rule.apply:
        if inst.opcode not in OPCODES:
            raise Unsupported(f"{inst.opcode} has no semantics here")
        if "GIVariadic" in inst.flags:
            raise Unsupported("GIVariadic stands for any number of operands")
    if sum(not group.type for group in typing.classes) > MAX_FREE_TYPES:
        raise Unsupported(f"more than {MAX_FREE_TYPES} of its types are free")
    choices = [[_parse_type(group.type)] if group.type else TYPES for group in typing.classes]
    # GIReplaceReg declines to fire on unequal types; any other instruction is built regardless.
    tests = [*rule.match, *(inst for inst in rule.apply if inst.opcode == "GIReplaceReg")]
    for chosen in itertools.product(*choices):
        pairs = zip(typing.classes, chosen, strict=True)
        types = {member.name: type for group, type in pairs for member in group.members}
        if all(_is_valid(inst, types) for inst in tests):
            yield types


def _parse_type(text: str) -> Type:
    *lanes, width = map(int, re.findall(r"\d+", text))
    return Type(lanes[0] if lanes else 1, width)


def _is_valid(inst: Instruction, types: dict[str, Type]) -> bool:
    results = [types[operand.name] for operand in inst.results]
    if inst.opcode == "G_CONSTANT":  # its number has the type of its result
        types[inst.sources[0].name] = results[0]
    return is_valid(inst.opcode, results, [types[operand.name] for operand in inst.sources])


class _Side:
    """The values of one list of instructions, each computed when it is first asked for."""

    def __init__(
        self, case: _Case, instructions: tuple[Instruction, ...], before: _Side | None
    ) -> None:
        self.case = case
        self.defined = definitions(instructions)
        self.before = before
        self.values: dict[str, Value] = {}
        self.open: set[str] = set()

    def value(self, operand: Operand) -> Value:
        name = operand.name
        if name in self.values:
            return self.values[name]
        if name in self.open:
            raise Unsupported(f"${name} is computed from itself")
        self.open.add(name)
        if name in self.defined:
            self._run(self.defined[name])
        elif self.before is not None:
            self.values[name] = self.before.value(operand)
        else:
            self.values[name] = self.case.leaf(name)
        return self.values[name]

    def _run(self, inst: Instruction) -> None:
        case = self.case
        is_free = self.before is None and not any(r.name in case.settled for r in inst.results)

        def choose(width: int) -> Term:
            choice = z3.FreshConst(z3.BitVecSort(width))
            case.choices += [choice] * is_free
            return choice

        types = [case.types[result.name] for result in inst.results]
        results = run(inst.opcode, inst.flags, types, list(map(self.value, inst.sources)), choose)
        self.values.update(zip((result.name for result in inst.results), results, strict=True))


class _Case:
    def __init__(self, rule: Rule, types: dict[str, Type]) -> None:
        self.rule = rule
        self.types = types
        self.inputs: dict[str, Value] = {}
        self.choices: list[Term] = []
        # What the apply reuses has been chosen once and for all.
        self.settled = reached({s.name for inst in rule.apply for s in inst.sources}, rule.match)
        self.misfit = next((inst for inst in rule.apply if not _is_valid(inst, types)), None)
        self.pairs: list[tuple[str, Value, Value]] = []

    def leaf(self, name: str) -> Value:
        type = self.types[name]
        for operand in operands(self.rule.match + self.rule.apply):
            if operand.name == name and (value := literal(operand.value)) is not None:
                return [Lane(z3.BitVecVal(value, type.width), z3.BoolVal(False))] * type.lanes
        names = [f"{name}[{at}]" for at in range(type.lanes)]
        self.inputs[name] = [Lane(z3.BitVec(n, type.width), z3.Bool(f"poison {n}")) for n in names]
        return self.inputs[name]

    def claim(self) -> Claim:
        if self.misfit is not None:
            return Claim(z3.BoolVal(True), z3.BoolVal(True))
        before = _Side(self, self.rule.match, None)
        after = _Side(self, self.rule.apply, before)
        roots = [r for inst in self.rule.apply for r in inst.results if r.name in before.defined]
        if not roots:
            raise Unsupported("its apply redefines nothing that is matched")
        self.pairs = [(root.name, before.value(root), after.value(root)) for root in roots]
        lanes = [pair for _, old, new in self.pairs for pair in zip(old, new, strict=True)]
        wrong = z3.Or([~old.poison & (new.poison | (old.bits != new.bits)) for old, new in lanes])
        return Claim(z3.BoolVal(True), wrong, self.choices, [new.bits for _, new in lanes])

    def describe(self, typing: Typing) -> str:
        firsts = [group.members[0] for group in typing.classes]
        return ", ".join(f"{first}: {self.types[first.name]}" for first in firsts)

    def refutation(self, model: z3.ModelRef, typing: Typing) -> Verdict:
        def spelled(value: Value) -> str:
            lanes = ["poison" if value_in(model, p) else hex(value_in(model, x)) for x, p in value]
            return lanes[0] if len(lanes) == 1 else f"<{', '.join(lanes)}>"

        found = [
            f"the match gives {spelled(a)} but the apply {spelled(b)}" for _, a, b in self.pairs
        ]
        if self.misfit is not None:
            found = [f"it builds a {self.misfit.opcode} whose types do not fit"]
        inputs = {name: spelled(value) for name, value in self.inputs.items()}
        return Verdict.of(
            self.rule, REFUTED, f"{'; '.join(found)} ({self.describe(typing)})", inputs
        )
