"""Which of LLVM's instructions a processor has: its subtarget features against their predicates."""

from __future__ import annotations

import re

from tools.isa_tables.records import Record


class Processor:
    def __init__(self, name: str, records: dict[str, Record]) -> None:
        self.name = name
        self.records = records
        self.features: set[str] = set()
        self._holds: dict[str, bool] = {}
        for record in records.values():
            if "Processor" in record.classes and record.text("Name") == name:
                self._add_features(record.items("Features"))
                self.model = record.text("SchedModel")
        if "FeatureWavefrontSize64" not in self.features:
            self.features |= {"FeatureWavefrontSize32", "FeatureWavefrontSize64"}
        # LLVM has each 16-bit instruction twice, and only this set can name register halves.
        self.prints_halves = "FeatureRealTrue16Insts" in self.features
        if "FeatureTrue16BitInsts" in self.features:
            self.features.add("FeatureRealTrue16Insts")

    def _add_features(self, names: list[str]) -> None:
        for name in names:
            self.features.add(name)
            self._add_features(self.records[name].items("Implies"))

    def has(self, record: Record) -> bool:
        """Whether the assembler accepts this instruction or alias."""
        return all(self.holds(predicate) for predicate in record.items("Predicates"))

    def holds(self, predicate: str) -> bool:
        if predicate not in self._holds:
            condition = self.records[predicate].text("AssemblerCondDag")
            tokens = re.findall(r"\w+|[()]", condition)
            self._holds[predicate] = len(tokens) < 4 or self._evaluate(tokens)
        return self._holds[predicate]

    def _evaluate(self, tokens: list[str]) -> bool:
        """Consume one feature, or one (all_of ...), (any_of ...) or (not ...)."""
        token = tokens.pop(0)
        if token != "(":
            return token in self.features
        operator = tokens.pop(0)
        values = []
        while tokens[0] != ")":
            values.append(self._evaluate(tokens))
        tokens.pop(0)
        return {"all_of": all(values), "any_of": any(values), "not": not any(values)}[operator]
