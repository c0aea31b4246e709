"""The instruction features: which instructions the candidates' live segments cover.

A pure function of segments and two callbacks, which knows nothing of the rest of the compiler.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavesmith.advisor.policies import COLUMNS
from wavesmith.errors import InputError
from wavesmith.regalloc.eviction_features import MOST_INSTRUCTIONS

MOST_BLOCKS = 100
OPCODE_CUTOFF = 17716  # this and higher values become 0


class Segment(NamedTuple):
    """Both ends are inclusive: `end` is the slot of the last use."""

    begin: int
    end: int
    column: int = 0


@dataclass
class InstructionFeatures:
    instructions: NDArray[np.int64]  # opcodes, padded with zeros
    instructions_mapping: NDArray[np.int64]  # [column, instruction]: 1 where it is covered
    mbb_frequencies: NDArray[np.float32]  # of the blocks, in the order of their first visits
    mbb_mapping: NDArray[np.int64]  # each instruction's index in that; 0 if its block came too late
    truncated: bool = False  # covered instructions were left out


def extract_instructions(
    segments: Iterable[tuple[int, ...]],
    opcode_at: Callable[[int], int | None],
    last_slot: int,
    *,
    columns: int = COLUMNS,
    block_at: Callable[[int], tuple[Hashable, float]] | None = None,
) -> InstructionFeatures:
    """Visit each covered slot once, in ascending order, up to `last_slot` or 300 instructions.

    `opcode_at` gives None for an empty slot. `block_at` gives a slot's block and its frequency.
    """
    checked = sorted(_checked(Segment(*segment), columns) for segment in segments)
    features = InstructionFeatures(
        np.zeros(MOST_INSTRUCTIONS, np.int64),
        np.zeros((columns, MOST_INSTRUCTIONS), np.int64),
        np.zeros(MOST_BLOCKS, np.float32),
        np.zeros(MOST_INSTRUCTIONS, np.int64),
    )
    slots: list[int] = []
    for slot in _covered_slots(checked, last_slot):
        opcode = opcode_at(slot)
        if opcode is None:
            continue
        if len(slots) == MOST_INSTRUCTIONS:
            features.truncated = True
            break
        features.instructions[len(slots)] = opcode if opcode < OPCODE_CUTOFF else 0
        slots.append(slot)
    visited = np.array(slots, np.int64)
    for begin, end, column in checked:
        first, after = visited.searchsorted([begin, end + 1])
        features.instructions_mapping[column, first:after] = 1
    if block_at is not None:
        _record_blocks(features, [block_at(slot) for slot in slots])
    return features


def _checked(segment: Segment, columns: int) -> Segment:
    if segment.begin > segment.end:
        raise InputError(f"{segment} ends before it begins")
    if not 0 <= segment.column < columns:
        raise InputError(f"{segment} is not in one of the {columns} columns")
    return segment


def _covered_slots(segments: list[Segment], last_slot: int) -> Iterator[int]:
    """`segments` are sorted."""
    unvisited = segments[0].begin if segments else 0
    for begin, end, _ in segments:
        yield from range(max(begin, unvisited), min(end, last_slot) + 1)
        unvisited = max(unvisited, end + 1)


def _record_blocks(features: InstructionFeatures, blocks: list[tuple[Hashable, float]]) -> None:
    numbers: dict[Hashable, int] = {}
    for index, (block, frequency) in enumerate(blocks):
        number = numbers.setdefault(block, len(numbers))
        if number < MOST_BLOCKS:
            features.mbb_frequencies[number] = frequency
            features.mbb_mapping[index] = number
