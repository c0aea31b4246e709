"""Matchers made at run time: for a user's rules, and to count which rules fire.

A user's rules are tried before the built-in ones of their stage. They go through the same
generator, which writes only what the reader has vetted, and only once each has been proved.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

from wavesmith.combine import matchers as simplify_matchers
from wavesmith.errors import InputError, Unsupported
from wavesmith.files import read_text
from wavesmith.ir.core import Matcher
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Source
from wavesmith.rules.generate import generate
from wavesmith.rules.model import SELECT, SIMPLIFY, Rule
from wavesmith.rules.reader import built_in_rules, parse_rules
from wavesmith.rules.review import check_rules, prove_rules
from wavesmith.rules.typed import check_rule
from wavesmith.rules.verdict import PROVED
from wavesmith.select import matchers as select_matchers

_BUILT_IN = {SIMPLIFY: simplify_matchers.rewrite, SELECT: select_matchers.rewrite}
# Not every cycle can be found beforehand, so rewriting is also bounded.
MAX_DEPTH = 60
_FIRINGS_PER_VALUE = 20
_SPARE_FIRINGS = 1000


def load_matchers(paths: Sequence[str], fired: dict[str, int] | None = None) -> dict[str, Matcher]:
    """A matcher for each stage that needs one. `fired` counts by the rule's name."""
    for path in paths:
        if path.lower().endswith(".td"):
            raise InputError(
                "TableGen rules can be checked and proved, but not compiled with", 0, path
            )
    own = _accept(tuple((path, read_text(path)) for path in paths))
    rules = [*own, *built_in_rules()] if fired is not None else own
    return {
        stage: _Stage(chosen, sum(rule.stage == stage for rule in own), fired).rewrite
        for stage in _BUILT_IN
        if (chosen := tuple(rule for rule in rules if rule.stage == stage))
    }


def format_counts(fired: dict[str, int]) -> str:
    """The commonest first."""
    ranked = sorted(fired.items(), key=lambda item: (-item[1], item[0]))
    return "\n".join(f"{count:8} {name}" for name, count in ranked)


@lru_cache(maxsize=8)
def _accept(files: tuple[tuple[str, str], ...]) -> tuple[Rule, ...]:
    rules = [rule for path, text in files for rule in parse_rules(text, path)]
    for verdict in prove_rules(rules):
        if verdict.status != PROVED:
            message = (
                f"the rule {verdict.name} is not proved ({verdict.status}): {verdict.details()}"
            )
            raise InputError(message, verdict.line, verdict.file)
    for verdict in check_rules(rules, built_in_rules()) if rules else []:
        if verdict.cycle:
            raise InputError(
                f"the rule {verdict.name} {verdict.warning()}", verdict.line, verdict.file
            )
    return tuple(rules)


@lru_cache(maxsize=8)
def _compiled(rules: tuple[Rule, ...]) -> CodeType:
    try:
        source = generate([check_rule(rule) for rule in rules], "rules", counting=True)
        return compile(source, "<rules>", "exec")
    except (SyntaxError, RecursionError, MemoryError):
        raise Unsupported("a pattern is too large for a matcher", 0, rules[0].file) from None


class _Stage:
    def __init__(self, rules: tuple[Rule, ...], own: int, fired: dict[str, int] | None) -> None:
        """The first `own` rules are the user's."""
        self.rules = rules
        self.own = own
        self.fired = fired
        namespace: dict[str, Any] = {"fired": self._count}
        exec(_compiled(rules), namespace)
        self.generated: Matcher = namespace["rewrite"]
        self.rest = _BUILT_IN[rules[0].stage] if own == len(rules) else None
        self.builder: object = None
        self.depth = 0
        self.allowance = sys.maxsize

    def rewrite(self, op: Op, b: Any, width: int, srcs: list[Source], flags: int) -> Source | None:
        if b is not self.builder and self.rules[0].stage == SELECT:
            self.builder = b
            self.allowance = _SPARE_FIRINGS + _FIRINGS_PER_VALUE * b.function.id_count
        self.depth += 1
        try:
            result = self.generated(op, b, width, srcs, flags)
            if result is None and self.rest is not None:
                return self.rest(op, b, width, srcs, flags)
            return result
        finally:
            self.depth -= 1

    def _count(self, index: int) -> None:
        rule = self.rules[index]
        if self.fired is not None:
            self.fired[rule.name] = self.fired.get(rule.name, 0) + 1
        if index < self.own:
            self.allowance -= 1
            if self.depth > MAX_DEPTH or self.allowance < 0:
                raise InputError(
                    f"the rule {rule.name} ({rule.file}:{rule.line}) rewrites without end"
                )
