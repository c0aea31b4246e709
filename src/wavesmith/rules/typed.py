"""Check that a rule of ours makes sense, and find the widths and targets that it applies to."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

from wavesmith.isa.features import FEATURES
from wavesmith.isa.target import Target
from wavesmith.rules import opcodes
from wavesmith.rules.expressions import FLAGS, OF_NAMES, WORDS, literal, walk
from wavesmith.rules.inference import Typing, infer, slots
from wavesmith.rules.model import (
    ORDERED,
    REPLACE,
    ROOT,
    SELECT,
    UNDEF,
    Expression,
    IllTyped,
    Instruction,
    Rule,
    definitions,
    fault,
    operands,
    reached,
)

MAX_FREE_TYPES = 4
_SELECTION_ONLY = ("vector", "scalar", "once", "uniform", "fits")
_FLAGS_OF = {
    **dict.fromkeys(("add", "sub", "mul", "shl"), ("nuw", "nsw")),
    "or": ("disjoint",),
    **dict.fromkeys(("fadd", "fmul", "fma"), ("nnan", "nsz", "contract")),
    **dict.fromkeys(("fmin", "fmax"), ("nnan", "nsz")),
    **dict.fromkeys(("pk_fadd", "pk_fmul", "pk_fma"), ("contract",)),
    "fcmp": ("nnan",),
}


@dataclass
class TypedRule:
    rule: Rule
    typing: Typing
    instances: list[dict[str, int]]  # for each way to choose the types, the width of every name
    conditions: tuple[Expression, ...]  # what its machine instructions need, besides the guard

    @property
    def root(self) -> Instruction:
        return self.rule.match[-1]

    def constants(self) -> set[str]:
        return {operand.name for operand in operands(self.rule.match) if operand.constant}

    def targets(self) -> list[Target]:
        """Those that have all of its instructions."""
        needs = [each.operands[0].word for each in self.conditions if each.word == "has"]
        return [t for t in opcodes.targets() if all(opcodes.has(t, name) for name in needs)]


def check_rule(rule: Rule) -> TypedRule:
    """Raises IllTyped."""
    _check_match(rule)
    _check_apply(rule)
    typing = infer(rule.match, rule.apply, opcodes.signature)
    typed = TypedRule(rule, typing, _instances(rule, typing), _conditions(rule))
    computed = [operand.value for operand in operands(rule.apply) if operand.value]
    computed = [value for value in computed if value != Expression(UNDEF)]
    for part in walk(*rule.guard, *computed, *typed.conditions):
        _check_part(typed, part)
    if not typed.targets():
        raise IllTyped("no target has all of these instructions", rule.line)
    return typed


def _check_match(rule: Rule) -> None:
    used = reached({ROOT}, rule.match)
    _check_order(rule.match, set())
    for inst in rule.match:
        first = inst.results[0]
        if inst.opcode not in opcodes.GENERIC:
            raise IllTyped(f"'{inst.opcode}' is not a generic opcode", first.line)
        if not any(result.name in used for result in inst.results):
            raise fault(first, "does not lead to the root")
        if set(inst.flags) - {ORDERED} or inst.modifiers:
            raise fault(first, "has options in a match; test its flags in the guard")
        if inst.once and (rule.stage != SELECT or first.name == ROOT):
            raise fault(first, "has `!`, which is for inner instructions in `stage select`")
        if inst.opcode in (opcodes.TUPLE, opcodes.SPLIT) and rule.stage != SELECT:
            raise fault(first, "is matched only in `stage select`")
        for src in inst.sources:
            if src.value and literal(src.value) is None:
                raise fault(src, "is not a number; match a name, and test it in the guard")


def _check_apply(rule: Rule) -> None:
    matched = {operand.name for operand in operands(rule.match)}
    _check_order(rule.apply, matched - {ROOT})
    for inst in rule.apply:
        first = inst.results[0]
        if inst.once:
            raise fault(first, "has `!`, which is only for a match")
        if inst.modifiers and not opcodes.is_machine(inst.opcode):
            raise fault(first, f"has no option '{inst.modifiers[0][0]}'")
        for flag in inst.flags:
            _check_flag(inst, flag)
        for src in inst.sources:
            if src.constant and src.value is None:
                raise fault(src, "needs no `#` in a result")
            if src.value and src.name in matched:
                raise fault(src, "is defined twice")
        if inst.opcode == "fcmp" and not all(_is_constant(rule, s.name) for s in inst.sources[2:]):
            raise fault(inst.sources[2], "must be a constant")


def _is_constant(rule: Rule, name: str) -> bool:
    return any(each.constant and each.name == name for each in operands(rule.match + rule.apply))


def _check_order(instructions: tuple[Instruction, ...], taken: set[str]) -> None:
    """A name is defined once, before it is used."""
    seen = set(taken)
    values: dict[str, Expression] = {}
    defined = definitions(instructions)
    for inst in instructions:
        for src in inst.sources:
            is_redefined = src.value and values.setdefault(src.name, src.value) != src.value
            if is_redefined or (src.constant and src.name in defined):
                raise fault(src, "is defined twice")
            seen.add(src.name)
        for result in inst.results:
            if result.name in seen:
                raise fault(result, "is defined twice, or after its first use")
            seen.add(result.name)


def _check_flag(inst: Instruction, flag: str) -> None:
    if flag not in _FLAGS_OF.get(inst.opcode, ()):
        raise IllTyped(f"{inst.opcode} has no flag {flag}", inst.results[0].line)


def _check_part(typed: TypedRule, part: Expression) -> None:
    rule, (word, arguments) = typed.rule, part
    matched = {operand.name for operand in operands(rule.match)}
    names = [argument.word for argument in arguments]
    if word in _SELECTION_ONLY and rule.stage != SELECT and (arguments or word in WORDS):
        what = "a machine instruction" if part in typed.conditions else f"`{word}`"
        raise IllTyped(f"{what} needs `stage select`", rule.line)
    if not arguments or word == "signed":
        name = names[0] if arguments else word
        is_word = not arguments and (name.isdigit() or name in WORDS)
        if not is_word and name not in typed.constants():
            raise IllTyped(f"`{name}` is not a matched constant; write #{name}", rule.line)
    elif word == "has":
        if names[0] not in FEATURES and not any(opcodes.has(t, *names) for t in opcodes.targets()):
            raise IllTyped(f"there is no feature or opcode '{names[0]}'", rule.line)
    elif word in FLAGS:
        inst = definitions(rule.match).get(names[0])
        if inst is None:
            raise IllTyped(f"`{names[0]}` is not a matched instruction", rule.line)
        _check_flag(inst, word)
    elif word in OF_NAMES:
        for name in names:
            if name not in matched or name == ROOT:
                raise IllTyped(f"`{name}` is not a matched source", rule.line)


def _conditions(rule: Rule) -> tuple[Expression, ...]:
    """A scalar instruction is only for a scalar root, and a vector one for a vector root."""
    names = sorted({inst.opcode for inst in rule.apply if opcodes.is_machine(inst.opcode)})
    units = sorted({"vector" if name[0] == "v" else "scalar" for name in names})
    if len(units) > 1:
        raise IllTyped("a result cannot mix scalar and vector instructions", rule.line)
    rare = [name for name in names if not all(opcodes.has(t, name) for t in opcodes.targets())]
    return (*map(Expression, units), *(Expression("has", (Expression(name),)) for name in rare))


def _instances(rule: Rule, typing: Typing) -> list[dict[str, int]]:
    choices = {id(c): (int(c.type[1:]),) if c.type else opcodes.WIDTHS for c in typing.classes}
    for is_match, side in ((True, rule.match), (False, rule.apply)):
        for inst in side:
            for operand, slot in zip(
                inst.operands, slots(inst, opcodes.signature(inst)), strict=True
            ):
                if slot != "T" or inst.opcode == REPLACE:
                    continue
                key = id(typing.class_of[operand.name])
                allowed = opcodes.domain(inst.opcode)
                kept = tuple(width for width in choices[key] if width in allowed)
                if not kept or (kept != choices[key] and not is_match):
                    width = min(set(choices[key]) - set(kept))
                    raise fault(operand, f"can have {width} bits, which {inst.opcode} cannot")
                choices[key] = kept
    if sum(len(widths) > 1 for widths in choices.values()) > MAX_FREE_TYPES:
        raise IllTyped(f"more than {MAX_FREE_TYPES} types are free; write some widths", rule.line)
    chosen = (dict(zip(choices, w, strict=True)) for w in itertools.product(*choices.values()))
    return [{name: each[id(c)] for name, c in typing.class_of.items()} for each in chosen]
