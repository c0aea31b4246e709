"""Scheduling models over plain data, for use without the rest of the compiler.

A model is a dict with the keys of the TOML format. See docs/models.md.
"""

from __future__ import annotations

from typing import Any

from wavesmith.model.check import Finding, check_processor
from wavesmith.model.processor import Processor
from wavesmith.model.reader import complete_description
from wavesmith.model.resolve import Description


def check_model(model: Description) -> list[Finding]:
    """The static check. The model passes if no finding is an error."""
    return check_processor(Processor(complete_description(model)))


def resolve_instruction(model: Description, name: str) -> dict[str, Any]:
    """What `model show` prints: the status, the rule that gave it, and the figures."""
    processor = Processor(complete_description(model))
    return processor.explain(processor.find(name)[0])


def operand_latency(
    model: Description, producer: str, def_index: int, consumer: str, src_index: int
) -> int:
    """Cycles from a definition to a source. Raises Unsupported if the model cannot say."""
    processor = Processor(complete_description(model))
    return processor.operand_latency(producer, def_index, consumer, src_index)
