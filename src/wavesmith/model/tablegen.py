"""Read the scheduling models of a TableGen file as descriptions with their own instructions.

`InstRW` is an override, `SchedRW` an instruction's own list, and `ItinRW` a class mapping. A write
that the model never defines is left out, so that whatever names it is uncovered. A variant counts
as its slowest choice, and is defined only if all its choices are.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from wavesmith.errors import InputError, Unsupported
from wavesmith.model.resolve import Description
from wavesmith.model.schema import VERSION
from wavesmith.rules.tablegen.records import dump_records

Record = dict[str, Any]
_NO_RESOURCE = "(none)"


def read_tablegen(path: str, include_dirs: Sequence[str] = ()) -> list[Description]:
    """One for each SchedMachineModel."""
    records = _Records(dump_records(path, include_dirs))
    models = [model for model in records.of("SchedMachineModel") if not model["NoModel"]]
    if not models:
        raise InputError("there is no SchedMachineModel in this file", 0, path)
    return [_ModelReader(records, model).description() for model in models]


class _Records:
    def __init__(self, dump: Record) -> None:
        self.dump = dump
        self.instructions = [record["!name"] for record in self.of("Instruction")]
        self._matched: dict[str, list[str]] = {}

    def of(self, kind: str) -> list[Record]:
        return [self.dump[name] for name in self.dump["!instanceof"].get(kind, [])]

    def is_a(self, name: str, kind: str) -> bool:
        return kind in self.dump[name]["!superclasses"]

    def members(self, value: Any) -> list[str]:
        """Evaluate a set of instructions. A regex without a match stays, and is then reported."""
        if isinstance(value, list):
            return [name for item in value for name in self.members(item)]
        if isinstance(value, str):
            return self._matching(value) or [f'instregex "{value}"']
        if value["kind"] == "def":
            return [value["def"]]
        operator = value["operator"]["def"]
        first, *rest = [self.members(argument) for argument, _ in value["args"]] or [[]]
        others = [name for names in rest for name in names]
        if operator in ("instrs", "instregex", "add"):
            return first + others
        if operator in ("sub", "and"):
            second = set(others)
            return [name for name in first if (name in second) == (operator == "and")]
        raise Unsupported(f"the set operator '{operator}' in an InstRW")

    def _matching(self, regex: str) -> list[str]:
        if regex not in self._matched:
            try:
                match = re.compile(regex).match
            except re.error as error:
                raise InputError(f'bad instregex "{regex}": {error}') from None
            self._matched[regex] = list(filter(match, self.instructions))
        return self._matched[regex]


class _ModelReader:
    def __init__(self, records: _Records, model: Record) -> None:
        self.records = records
        self.model = model
        self.aliases = {r["MatchRW"]["def"]: r["AliasRW"]["def"] for r in self._own("SchedAlias")}
        self.figures = {r["WriteType"]["def"]: r for r in self._own("WriteRes")}
        self.figures |= {r["ReadType"]["def"]: r for r in self._own("ReadAdvance")}

    def description(self) -> Description:
        writes = {r["!name"]: self._write(r["!name"], ()) for r in self.records.of("SchedWrite")}
        self.reads = {r["!name"]: self._read(r["!name"]) for r in self.records.of("SchedRead")}
        defined = {name: write for name, write in writes.items() if write}
        return {
            "version": VERSION,
            "target": self.model["!name"],
            "complete": bool(self.model["CompleteModel"]),
            "unsupported_features": _names(self.model["UnsupportedFeatures"]),
            "resources": {write["resource"]: "" for write in defined.values()},
            "writes": defined,
            "reads": {name: read for name, read in self.reads.items() if read},
            "classes": {
                _label(r): self._rule(r["OperandReadWrites"], _names(r["MatchedItinClasses"]))
                for r in self._own("ItinRW")
            },
            "overrides": {
                _label(r): self._rule(r["OperandReadWrites"], self.records.members(r["Instrs"]))
                for r in self._own("InstRW")
            },
            "instructions": {
                r["!name"]: self._instruction(r) for r in self.records.of("Instruction")
            },
        }

    def _own(self, kind: str) -> list[Record]:
        name = self.model["!name"]
        return [r for r in self.records.of(kind) if (r["SchedModel"] or {}).get("def") == name]

    def _instruction(self, record: Record) -> Description:
        outputs = [operand.get("def", "") for operand, _ in record["OutOperandList"]["args"]]
        optional = [
            name
            for name in filter(None, outputs)
            if name == "variable_ops" or self.records.is_a(name, "OptionalDefOperand")
        ]
        group = record["Itinerary"]["def"]
        return {
            "class": "" if group == "NoItinerary" else group,
            "definitions": len(outputs) - len(optional),
            "features": _names(record["Predicates"] or []),
            "no_data": bool(record["hasNoSchedulingInfo"]),
            **({} if record["SchedRW"] is None else self._operands(record["SchedRW"])),
        }

    def _rule(self, operands: list[Record], patterns: list[str]) -> Description:
        return {"match": patterns, **self._operands(operands)}

    def _operands(self, operands: list[Record]) -> Description:
        writes, reads = [], []
        for name in _names(operands):
            record = self.records.dump[self.aliases.get(name, name)]
            if not self.records.is_a(name, "SchedWrite"):
                reads.append(name if self.reads[name] else "")
            elif record.get("Variadic") and record["Variants"]:  # a write for each definition
                writes += [name] * max(map(len, self._choices(record)))
            else:
                writes.append(name)
        return {"writes": writes, "reads": reads}

    def _choices(self, variant: Record) -> list[list[str]]:
        cases = [self.records.dump[name] for name in _names(variant["Variants"])]
        return [_names(case["Selected"]) for case in cases]

    def _write(self, name: str, outer: tuple[str, ...]) -> Description | None:
        if name in outer:
            raise InputError(f"the write {name} is defined in terms of itself")
        outer = (*outer, name)
        if name in self.aliases:
            return self._write(self.aliases[name], outer)
        record: Record = self.figures.get(name) or self.records.dump[name]
        if "Latency" in record:
            return {
                "resource": (_names(record["ProcResources"]) or [_NO_RESOURCE])[0],
                "latency": max(0, record["Latency"]),
                "occupancy": (record["ReleaseAtCycles"] or [1])[0],
                "unsupported": bool(record["Unsupported"]),
                "source": _place(record),
            }
        if "Repeat" in record:
            return self._sequence(record, _names(record["Writes"]), outer, record["Repeat"])
        if "Variants" in record:
            choices = [self._sequence(record, names, outer) for names in self._choices(record)]
            defined = [choice for choice in choices if choice]
            is_whole = defined and len(defined) == len(choices)
            return max(defined, key=lambda choice: choice["latency"]) if is_whole else None
        return self._sequence(record, [], outer) if name == "NoWrite" else None

    def _sequence(
        self, record: Record, names: list[str], outer: tuple[str, ...], repeat: int = 1
    ) -> Description | None:
        steps = [self._write(n, outer) for n in names if self.records.is_a(n, "SchedWrite")]
        defined = [step for step in steps if step]
        if len(defined) < len(steps):
            return None
        return {
            **(defined[0] if defined else {"resource": _NO_RESOURCE}),
            "latency": repeat * sum(step["latency"] for step in defined),
            "source": _place(record),
        }

    def _read(self, name: str) -> Description | None:
        name = self.aliases.get(name, name)
        record: Record = self.figures.get(name) or self.records.dump[name]
        if "Cycles" not in record:
            return None
        only = {"writes": _names(record["ValidWrites"])} if record["ValidWrites"] else {}
        return {"advance": record["Cycles"], **only, "source": _place(record)}


def _names(references: list[Record]) -> list[str]:
    return [reference["def"] for reference in references]


def _place(record: Record) -> str:
    return os.path.basename(str(record["!locs"][-1])).replace("<stdin>:", "line ")


def _label(record: Record) -> str:
    return f"{record['!name']} ({_place(record)})"
