"""What `wavesmith rules` says of one rule."""

from __future__ import annotations

from dataclasses import dataclass, field

from wavesmith.rules.model import Rule

# From best to worst.
STATUSES = OK, PROVED, UNKNOWN, REFUTED, ILL_TYPED = (
    "ok",
    "proved",
    "unknown",
    "refuted",
    "ill-typed",
)


@dataclass
class Verdict:
    name: str
    status: str
    file: str
    line: int
    message: str = ""  # why, or of a proof, at which widths
    counterexample: dict[str, str] = field(default_factory=dict)
    shadowed_by: list[str] = field(default_factory=list)
    cycle: list[str] = field(default_factory=list)
    explanation: list[str] = field(default_factory=list)

    @staticmethod
    def of(
        rule: Rule, status: str, message: str = "", counterexample: dict[str, str] | None = None
    ) -> Verdict:
        return Verdict(rule.name, status, rule.file, rule.line, message, counterexample or {})

    def details(self) -> str:
        inputs = ", ".join(f"{name} = {value}" for name, value in self.counterexample.items())
        return self.message + f", for {inputs}" * bool(inputs)

    def warning(self) -> str:
        if self.cycle:
            return f"rewrites without end: {' -> '.join([*self.cycle, self.name])}"
        return f"never fires, being shadowed by {', '.join(self.shadowed_by)}" * bool(
            self.shadowed_by
        )
