"""A scheduling model together with the instructions that it has to cover."""

from __future__ import annotations

from typing import Any

from wavesmith.errors import InputError
from wavesmith.isa.layout import machine
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target, find_target
from wavesmith.model.costs import Model, describe, missing_write
from wavesmith.model.resolve import UNCOVERED, Description, Instruction, Rule
from wavesmith.model.schema import FIGURES, suggestion


class Processor:
    """The instructions are the model's own if it declares any, and otherwise its target's."""

    def __init__(self, description: Description, target: str = "", wave_size: int = 0) -> None:
        self.description = description
        self.name: str = description.get("target", "")
        self.target: Target | None = None
        self.spellings: dict[str, str] = {}  # assembly's mnemonics, by instruction
        if "instructions" in description:
            declared = description["instructions"].items()
            instructions = [_declare(name, entry) for name, entry in declared]
        else:
            self.target = _choose_target(self.name, target, wave_size)
            self.name, wave_size = self.target.name, self.target.wave_size
            table = opcodes(self.target)
            ops = [machine(table[name]) for name in table.names()]
            self.spellings = {op.name: op.mnemonic for op in ops}
            instructions = [describe(op) for op in ops]
        self.instructions = {instruction.name: instruction for instruction in instructions}
        self.model = Model(description, wave_size)

    def find(self, opcode: str) -> list[Instruction]:
        """The instruction of this name, or each encoding of it, as we or assembly spell it."""
        if opcode in self.instructions:
            return [self.instructions[opcode]]
        found = [each for each in self.instructions.values() if opcode.lower() in self._names(each)]
        if not found:
            known = {name for each in self.instructions.values() for name in self._names(each)}
            hint = suggestion(opcode, sorted(known))
            raise InputError(f"{self.name or 'the model'} has no instruction {opcode}{hint}")
        return found

    def _names(self, instruction: Instruction) -> list[str]:
        spelling = self.spellings.get(instruction.name, instruction.name)
        bare = spelling.removesuffix(instruction.name.removeprefix(instruction.base))
        return [name.lower() for name in (instruction.name, instruction.base, spelling, bare)]

    def explain(self, instruction: Instruction) -> dict[str, Any]:
        """The answer for an instruction, the rule that gave it, and its figures' sources."""
        answer = self.model.resolver.resolve(instruction)
        facts = {"name": instruction.name, "class": instruction.group}
        if answer.rule is None:
            return facts | {"status": answer.status, "rule": answer.reason}
        if fault := missing_write(answer.rule, instruction):
            return facts | {"status": UNCOVERED, "rule": fault}
        cost = self.model.cost_of(instruction)
        held = [(cost.resource, cost.occupancy), *cost.also] if cost.writes else []
        writes = zip(cost.writes, cost.latencies, strict=True)
        return facts | {
            "status": answer.status,
            "rule": answer.reason,
            "latency": cost.latency,
            "issue": cost.issue,
            "holds": {self.model.resources[resource]: cycles for resource, cycles in held},
            "writes": [
                {"name": name, "latency": latency, "sources": self.sources("writes", name)}
                for name, latency in writes
            ],
            "reads": [
                {"source_index": index, "name": name, **self.description["reads"][name]}
                for index, name in enumerate(cost.reads)
                if name
            ],
        }

    def sources(self, section: str, name: str) -> dict[str, str]:
        """Where each figure of an entry comes from; "" if the entry does not say."""
        entry = self.description[section][name]
        source = entry.get("source", "")
        given: dict[str, str] = source if isinstance(source, dict) else {"other": source}
        found = {}
        for key in FIGURES[section]:
            if isinstance(entry.get(key), str):
                found[key] = f"{entry[key]}: {self.sources('machine', entry[key])['value']}"
            elif key in entry:
                found[key] = given.get(key, given.get("other", "")).strip()
        return found

    def operand_latency(self, producer: str, def_index: int, consumer: str, src_index: int) -> int:
        writer, reader = self.find(producer)[0], self.find(consumer)[0]
        if not 0 <= def_index < writer.definitions:
            raise InputError(f"{producer} has no definition {def_index}")
        writer, reader = _cut_to(writer, def_index + 1), _cut_to(reader, 0)
        cost_of = self.model.cost_of
        return self.model.latency_between(cost_of(writer), def_index, cost_of(reader), src_index)


def _cut_to(instruction: Instruction, definitions: int) -> Instruction:
    """Without the definitions that nobody asks about. `copy.copy` cannot make a compiled class."""
    cut = Instruction(instruction.name, instruction.group, definitions)
    cut.base, cut.own = instruction.base, instruction.own
    cut.features, cut.no_data = instruction.features, instruction.no_data
    return cut


def _declare(name: str, entry: Description) -> Instruction:
    instruction = Instruction(name, entry.get("class", ""), entry.get("definitions", 1))
    instruction.features = entry.get("features", [])
    instruction.no_data = entry.get("no_data", False)
    if "writes" in entry:
        instruction.own = Rule("its own write list", [], entry)
    return instruction


def _choose_target(named: str, asked: str, wave_size: int) -> Target:
    if not named and not asked:
        raise InputError("the model has no target and no instructions; name a target")
    target = find_target(asked or named, wave_size)
    if named and find_target(named).name != target.name:
        raise InputError(f"this model is for {named}, not {target.name}")
    return target
