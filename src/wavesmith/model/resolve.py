"""The one resolver: which rule of a scheduling model speaks for an instruction.

An override comes first, then the instruction's own writes, then the mapping of its class. The
check, the scheduler and the timing simulation all ask here, so they cannot disagree.

Requires: a description that `model.schema` accepts.
"""

from __future__ import annotations

from typing import Final

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

# A model as its TOML file has it, with the includes merged.
Description: TypeAlias = "dict[str, Any]"

# What an instruction's status can be.
COVERED: Final = "covered"
NO_DATA: Final = "no-data"
UNSUPPORTED: Final = "unsupported"
UNCOVERED: Final = "uncovered"
AMBIGUOUS: Final = "ambiguous"


class Rule:
    """Writes for an instruction's definitions and reads for its sources, each in order."""

    def __init__(self, label: str, patterns: list[str], entry: Description) -> None:
        self.label = label
        self.patterns = patterns
        self.writes: list[str] = entry["writes"]
        self.reads: list[str] = entry.get("reads", [])


class Instruction:
    """An instruction of any processor, as far as a model cares."""

    def __init__(self, name: str, group: str, definitions: int) -> None:
        self.name = name
        self.base = name  # without its encoding; a pattern may match either
        self.group = group  # its class, or ""
        self.definitions = definitions  # the explicit ones that are not optional
        self.own: Rule | None = None
        self.features: list[str] = []  # those that it needs
        self.no_data = False


class Answer:
    def __init__(self, status: str, reason: str, rule: Rule | None = None) -> None:
        self.status = status
        self.reason = reason
        self.rule = rule


class Index:
    """Rules by the names that they match."""

    def __init__(self, rules: list[Rule]) -> None:
        self.rules = rules
        self._exact: dict[str, list[Rule]] = {}
        self._wild: list[tuple[list[str], Rule]] = []
        for rule in rules:
            for pattern in rule.patterns:
                if "*" in pattern:
                    self._wild.append((pattern.split("*"), rule))
                else:
                    self._exact.setdefault(pattern, []).append(rule)

    def find(self, name: str, base: str) -> list[Rule]:
        found = self._exact.get(name, []) + self._exact.get(base, [])
        for parts, rule in self._wild:
            if matches(parts, name) or matches(parts, base):
                found.append(rule)
        return list(dict.fromkeys(found)) if found else found


class Resolver:
    def __init__(self, description: Description) -> None:
        self.writes: dict[str, Description] = description.get("writes", {})
        self.overrides = _index("override", description.get("overrides", {}))
        self.mappings = _index("class mapping", description.get("classes", {}))
        self.no_data = _listed("no_data", description)
        self.unsupported = _listed("unsupported", description)
        self.unsupported_features: list[str] = description.get("unsupported_features", [])

    def resolve(self, instruction: Instruction) -> Answer:
        for feature in instruction.features:
            if feature in self.unsupported_features:
                return Answer(UNSUPPORTED, f"it needs the unsupported feature {feature}")
        if self.unsupported.find(instruction.name, instruction.base):
            return Answer(UNSUPPORTED, "it is listed as unsupported")
        if instruction.no_data or self.no_data.find(instruction.name, instruction.base):
            return Answer(NO_DATA, "it needs no data")
        rules = self._candidates(instruction)
        if len(rules) > 1:
            return Answer(AMBIGUOUS, f"{rules[0].label} and {rules[1].label} both apply")
        if rules:
            return self._apply(rules[0])
        if instruction.group:
            return Answer(UNCOVERED, f"nothing maps its class {instruction.group}")
        return Answer(UNCOVERED, "it has no override, writes or class")

    def _candidates(self, instruction: Instruction) -> list[Rule]:
        overrides = self.overrides.find(instruction.name, instruction.base)
        if overrides:
            return overrides
        own = instruction.own
        if own is not None:
            return [own]
        return self.mappings.find(instruction.group, instruction.group) if instruction.group else []

    def _apply(self, rule: Rule) -> Answer:
        for name in rule.writes:
            if name not in self.writes:
                return Answer(UNCOVERED, f"the model has no write {name}, which {rule.label} names")
            if self.writes[name].get("unsupported"):
                return Answer(UNSUPPORTED, f"{rule.label} gives it the unsupported write {name}")
        return Answer(COVERED, rule.label, rule)


def _index(kind: str, entries: dict[str, Description]) -> Index:
    rules = [
        Rule(f"{kind} {name}", entry.get("match", [name]), entry) for name, entry in entries.items()
    ]
    return Index(rules)


def _listed(key: str, description: Description) -> Index:
    return Index([Rule(f"the list {key}", description.get(key, []), {"writes": []})])


def matches(parts: list[str], name: str) -> bool:
    """`parts` lie between a pattern's stars. `fnmatch` would import `re` into every compile."""
    if not name.startswith(parts[0]):
        return False
    position = len(parts[0])
    for part in parts[1:-1]:
        position = name.find(part, position)
        if position < 0:
            return False
        position += len(part)
    return name[position:].endswith(parts[-1])
