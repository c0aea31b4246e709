"""What an advisor is shown at one decision: MLGO's tensors, with a column for each candidate.

A candidate is a gap in a value's life, for which it would leave its register. The last column is
the value being placed: the first that the instruction at this point writes, or else reads. It is
needed there, so it is always masked out. docs/advisor.md describes each feature.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavesmith.advisor.instructions import MOST_BLOCKS, extract_instructions
from wavesmith.advisor.log import TensorSpec
from wavesmith.advisor.vocabulary import opcode_number
from wavesmith.ir.cfg import frequency
from wavesmith.ir.core import SCALAR, Temp
from wavesmith.isa.target import Target
from wavesmith.regalloc.eviction_features import MOST_INSTRUCTIONS, segments_of
from wavesmith.regalloc.eviction_gaps import Gap
from wavesmith.regalloc.eviction_lives import Life
from wavesmith.regalloc.eviction_plan import Plan
from wavesmith.regalloc.spill_code import costs_nothing

_INTEGERS = (
    "mask",
    "is_local",
    "register_file",
    "width",
    "loop_depth",
    "is_stored",
    "priority",
)
_FLOATS = (  # each is divided by its largest in the observation
    "nr_rematerializable",
    "nr_defs_and_uses",
    "weighed_reads_by_max",
    "weighed_writes_by_max",
    "weighed_indvars_by_max",
    "start_bb_freq_by_max",
    "end_bb_freq_by_max",
    "hottest_bb_freq_by_max",
    "liverange_size",
    "use_def_density",
    "next_use",
    "cost",
    "relief",
)


def tensor_specs(columns: int, with_instructions: bool = True) -> list[TensorSpec]:
    specs = [TensorSpec(name, "int64_t", (1, columns)) for name in _INTEGERS]
    specs += [TensorSpec(name, "float", (1, columns)) for name in _FLOATS]
    specs += [
        TensorSpec("progress", "float", (1,)),
        TensorSpec("lack", "int64_t", (1,)),
        TensorSpec("occupancy_distance", "int64_t", (1,)),
    ]
    if with_instructions:
        specs += [
            TensorSpec("instructions", "int64_t", (1, MOST_INSTRUCTIONS)),
            TensorSpec("instructions_mapping", "int64_t", (1, columns, MOST_INSTRUCTIONS)),
            TensorSpec("mbb_frequencies", "float", (1, MOST_BLOCKS)),
            TensorSpec("mbb_mapping", "int64_t", (1, MOST_INSTRUCTIONS)),
            TensorSpec("truncated", "int64_t", (1,)),
        ]
    return specs


@dataclass
class _Column:
    life: Life
    segments: list[tuple[int, int]]  # with both ends included
    gap: Gap | None  # None for the value being placed


class Observation(Mapping[str, NDArray[Any]]):
    """Tensors by name, without MLGO's leading dimension of 1.

    The instruction features take a while, so they are extracted when one is first asked for.
    """

    def __init__(self, plan: Plan, candidates: list[Gap], columns: int, target: Target) -> None:
        self._lives = lives = plan.problem.lives
        self._width = columns
        self._position = lives.points[plan.point]
        last = len(lives.blocks) - 1
        self._columns = {
            index: _Column(gap.life, segments_of(gap, last), gap)
            for index, gap in enumerate(candidates)
        }
        if placed := self._placed():
            end = min(placed.next_read(self._position + 1), *placed.reads[-1:], last)
            segment = (self._position, max(end, self._position))
            self._columns[columns - 1] = _Column(placed, [segment], None)
        self._base: dict[str, NDArray[Any]] = self._per_column(plan) | {
            "progress": np.array([plan.remaining_share()], np.float32),
            "lack": np.array([plan.lack], np.int64),
            "occupancy_distance": np.array([self._occupancy_distance(target)], np.int64),
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        tensors = self._base if name in self._base else self._instructions
        return tensors[name]

    def __iter__(self) -> Iterator[str]:
        return (spec.name for spec in tensor_specs(self._width))

    def __len__(self) -> int:
        return len(tensor_specs(self._width))

    def _placed(self) -> Life | None:
        inst = self._lives.inst_at(self._position)
        for operand in (*inst.results, *inst.srcs):
            if isinstance(operand, Temp) and operand.bank == self._lives.liveness.bank:
                return self._lives.of[operand.parts[0]]
        return None

    def _per_column(self, plan: Plan) -> dict[str, NDArray[Any]]:
        integers = {name: np.zeros(self._width, np.int64) for name in _INTEGERS}
        floats = {name: np.zeros(self._width, np.float64) for name in _FLOATS}
        tensors: dict[str, NDArray[Any]] = {**integers, **floats}
        for index, column in self._columns.items():
            for name, value in (self._of_value(column) | _of_gap(plan, column.gap)).items():
                tensors[name][index] = value
        for name, tensor in floats.items():
            tensors[name] = (tensor / (tensor.max() or 1)).astype(np.float32)
        return tensors

    def _of_value(self, column: _Column) -> dict[str, float]:
        life, blocks = column.life, self._lives.blocks
        (first, read), (begin, last) = column.segments[0], column.segments[-1]
        reads = sum(frequency(blocks[position]) for position in life.reads)
        writes = frequency(life.block)
        size = sum(end + 1 - start for start, end in column.segments)
        ahead = read - self._position
        spanned = self._lives.liveness.function.blocks[blocks[first].index : blocks[last].index + 1]
        return {
            "is_local": len(spanned) == len(column.segments) == 1,
            "register_file": life.value.bank,
            "width": life.width if column.gap is None else len(column.gap.members()),
            "loop_depth": life.block.depth() if column.gap is None else column.gap.depth,
            "nr_rematerializable": costs_nothing(life.value),
            "nr_defs_and_uses": 1 + len(life.reads),
            "weighed_reads_by_max": reads,
            "weighed_writes_by_max": writes,
            "weighed_indvars_by_max": writes if life.feeds else 0,
            "start_bb_freq_by_max": frequency(blocks[begin]),
            "end_bb_freq_by_max": frequency(blocks[read]),
            "hottest_bb_freq_by_max": max(map(frequency, spanned)),
            "liverange_size": size,
            "use_def_density": (reads + writes) / size,
            "next_use": ahead if ahead >= 0 else last + 1 - self._position + read - first,
        }

    def _occupancy_distance(self, target: Target) -> int:
        """The registers that the limit would have to fall by for one more wave; 0 at the top."""
        limit = self._lives.limit
        most = target.max_sgprs if self._lives.liveness.bank == SCALAR else target.max_vgprs
        steps = [most(waves) for waves in range(1, target.max_waves + 1)]
        return limit - max([step for step in steps if step < limit], default=limit)

    @cached_property
    def _instructions(self) -> dict[str, NDArray[Any]]:
        lives = self._lives
        features = extract_instructions(
            [(*each, index) for index, column in self._columns.items() for each in column.segments],
            lambda position: opcode_number(lives.inst_at(position).op),
            len(lives.blocks) - 1,
            columns=self._width,
            block_at=lambda position: (lives.blocks[position], frequency(lives.blocks[position])),
        )
        return vars(features) | {"truncated": np.array([features.truncated], np.int64)}


def _of_gap(plan: Plan, gap: Gap | None) -> dict[str, float]:
    if gap is None:
        return {}
    return {
        "mask": 1,
        "is_stored": 0 < gap.store <= gap.life.paid,
        "priority": plan.score(gap),
        "cost": plan.cost(gap),
        "relief": plan.relief(gap),
    }
