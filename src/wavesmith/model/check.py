"""The static check of a scheduling model: does the resolver have an answer for everything?

Ensures: if it finds no error and the model is declared complete, the dynamic check can refuse
only unsupported instructions, and definitions of an instruction with an empty write list.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from wavesmith.model.costs import FEATURE_FLAGS, missing_write
from wavesmith.model.processor import Processor
from wavesmith.model.resolve import AMBIGUOUS, UNCOVERED, Instruction, matches
from wavesmith.model.schema import FIGURES, suggestion

ERROR, WARNING, NOTE = "error", "warning", "note"
GAPS = ("uncovered", "missing-write", "unmapped-class")  # the kinds that `complete = false` allows


class Finding(NamedTuple):
    severity: str
    kind: str
    subject: str  # an instruction, a class, or an entry of the model
    message: str


def check_processor(processor: Processor) -> list[Finding]:
    findings = [
        *_check_sources(processor),
        *_check_patterns(processor),
        *_check_features(processor),
        *_check_classes(processor),
    ]
    for instruction in processor.instructions.values():
        findings += _check_instruction(processor, instruction)
    return findings if processor.description.get("complete", True) else excuse_gaps(findings)


def excuse_gaps(findings: list[Finding]) -> list[Finding]:
    return [each._replace(severity=NOTE) if each.kind in GAPS else each for each in findings]


def _check_instruction(processor: Processor, instruction: Instruction) -> Iterator[Finding]:
    name = instruction.name
    answer = processor.model.resolver.resolve(instruction)
    if answer.status == UNCOVERED:
        yield Finding(ERROR, "uncovered", name, answer.reason)
    elif answer.status == AMBIGUOUS:
        yield Finding(ERROR, "overlap", name, answer.reason)
    elif answer.rule is not None and not answer.rule.writes:
        yield Finding(WARNING, "empty-writes", name, f"{answer.rule.label} is empty")
    elif answer.rule is not None and (fault := missing_write(answer.rule, instruction)):
        yield Finding(ERROR, "missing-write", name, fault)


def _check_classes(processor: Processor) -> Iterator[Finding]:
    """A class is mapped twice, or is not mapped though an instruction has nothing else."""
    resolver = processor.model.resolver
    mapped = [name for rule in resolver.mappings.rules for name in rule.patterns if "*" not in name]
    members: dict[str, list[Instruction]] = {name: [] for name in mapped}
    for instruction in processor.instructions.values():
        if instruction.group:
            members.setdefault(instruction.group, []).append(instruction)
    for group, instructions in members.items():
        rules = resolver.mappings.find(group, group)
        if len(rules) > 1:
            message = f"{rules[0].label} and {rules[1].label} both map it"
            yield Finding(ERROR, "mapped-twice", group, message)
        elif not rules:
            count = sum(_needs_class(processor, instruction) for instruction in instructions)
            if count:
                message = f"nothing maps this class, on which {count} of the instructions rely"
                yield Finding(ERROR, "unmapped-class", group, message)


def _needs_class(processor: Processor, instruction: Instruction) -> bool:
    resolver = processor.model.resolver
    has_rule = instruction.own or resolver.overrides.find(instruction.name, instruction.base)
    return not has_rule and resolver.resolve(instruction).status == UNCOVERED


def _check_patterns(processor: Processor) -> Iterator[Finding]:
    resolver = processor.model.resolver
    names = {name for each in processor.instructions.values() for name in (each.name, each.base)}
    for rule in resolver.overrides.rules + resolver.no_data.rules + resolver.unsupported.rules:
        for pattern in rule.patterns:
            parts = pattern.split("*")
            if pattern in names or len(parts) > 1 and any(matches(parts, name) for name in names):
                continue
            yield Finding(ERROR, "no-match", rule.label, f"'{pattern}' matches no instruction")
    for rule in resolver.overrides.rules:
        if not rule.patterns:
            yield Finding(ERROR, "no-match", rule.label, "it matches no instruction")


def _check_features(processor: Processor) -> Iterator[Finding]:
    for feature in processor.model.resolver.unsupported_features if processor.target else []:
        if feature not in FEATURE_FLAGS:
            message = f"there is no feature '{feature}'{suggestion(feature, FEATURE_FLAGS)}"
            yield Finding(ERROR, "no-match", "the list unsupported_features", message)


def _check_sources(processor: Processor) -> Iterator[Finding]:
    for section in FIGURES:
        for name in processor.description.get(section, {}):
            sources = processor.sources(section, name)
            if bare := [figure for figure, source in sources.items() if not source]:
                message = f'no source for {", ".join(bare)}: name one, or write "estimate"'
                yield Finding(ERROR, "no-source", f"{section}.{name}", message)
