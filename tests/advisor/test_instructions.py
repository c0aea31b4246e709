"""The instruction features, on segments alone. Unless a test says otherwise, opcode equals slot."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wavesmith import InputError
from wavesmith.advisor.instructions import extract_instructions
from wavesmith.advisor.vocabulary import UNKNOWN, opcode_number, vocabulary, vocabulary_version
from wavesmith.ir.op import Op
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import find_target


def same(slot):
    return slot


def padded(values, size=300):
    return [*values, *[0] * (size - len(values))]


def positions(features):
    rows = enumerate(features.instructions_mapping)
    return {column: row.nonzero()[0].tolist() for column, row in rows if row.any()}


@pytest.mark.parametrize(
    "segments, instructions, covered",
    [
        ([(1, 7, 0), (2, 4, 1), (2, 8, 2)], range(1, 9), {0: (0, 6), 1: (1, 3), 2: (1, 7)}),
        ([(0, 1, 0), (5, 6, 32)], [0, 1, 5, 6], {0: (0, 1), 32: (2, 3)}),
        ([(0, 6, 0), (1, 2, 1), (4, 7, 2)], range(8), {0: (0, 6), 1: (1, 2), 2: (4, 7)}),
        ([(1, 400, 0)], range(1, 301), {0: (0, 299)}),
    ],
    ids=["overlapping", "disjoint", "nested", "long"],
)
def test_examples(segments, instructions, covered):
    features = extract_instructions(segments, same, 1000)
    assert features.instructions.tolist() == padded(instructions)
    assert positions(features) == {c: list(range(a, b + 1)) for c, (a, b) in covered.items()}
    assert features.instructions_mapping.shape == (33, 300)
    assert features.instructions.dtype == features.instructions_mapping.dtype == np.int64


def test_the_cutoff_limits_values_and_not_the_length():
    features = extract_instructions([(17714, 17717), (20000, 20000)], lambda s: s % 19999, 10**6)
    assert features.instructions.tolist() == padded([17714, 17715, 0, 0, 1])
    assert positions(features) == {0: [0, 1, 2, 3, 4]}


@pytest.mark.parametrize("end, last, truncated", [(300, 999, 0), (301, 999, 1), (400, 300, 0)])
def test_truncation_is_reported_only_when_something_is_lost(end, last, truncated):
    assert extract_instructions([(1, end)], same, last).truncated == truncated


def test_empty_slots_and_those_past_the_last_are_skipped():
    features = extract_instructions([(1, 9)], lambda slot: slot if slot % 2 else None, 7)
    assert features.instructions.tolist() == padded([1, 3, 5, 7])


def test_blocks_are_numbered_by_first_visit_and_later_ones_go_unrecorded():
    features = extract_instructions(
        [(0, 249)], same, 999, block_at=lambda slot: (-(slot // 2), slot // 2 + 0.5)
    )
    assert features.mbb_frequencies.tolist() == [block + 0.5 for block in range(100)]
    assert features.mbb_mapping.tolist() == padded([slot // 2 for slot in range(200)])


def test_the_width_is_a_parameter():
    assert positions(extract_instructions([(3, 4, 256)], same, 9, columns=257)) == {256: [0, 1]}


@pytest.mark.parametrize("segment", [(5, 4, 0), (0, 1, 33), (0, 1, -1)])
def test_a_bad_segment_is_refused(segment):
    with pytest.raises(InputError, match="Segment"):
        extract_instructions([segment], same, 9)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.integers(0, 500), st.integers(0, 9) | st.integers(0, 400), st.integers(0, 4)),
        max_size=8,
    ),
    st.integers(0, 900) | st.just(900),
    st.sets(st.integers(0, 500), max_size=30),
    st.integers(1, 5),
)
def test_extraction_agrees_with_brute_force(spans, last, empty, block_size):
    segments = [(begin, begin + length, column) for begin, length, column in spans]
    opcodes = [None if slot in empty else 37 * slot + 1 for slot in range(last + 1)]
    blocks = [slot // block_size % 130 for slot in range(last + 1)]
    features = extract_instructions(
        segments, opcodes.__getitem__, last, columns=5, block_at=lambda s: (blocks[s], blocks[s])
    )

    owners = {s: {c for a, b, c in segments if a <= s <= b} for s in range(last + 1)}
    covered = [slot for slot in owners if owners[slot] and slot not in empty]
    slots = covered[:300]
    visited = list(dict.fromkeys(blocks[slot] for slot in slots))[:100]
    assert features.truncated == (len(covered) > 300)
    assert features.instructions.tolist() == padded(
        [opcodes[s] * (opcodes[s] < 17716) for s in slots]
    )
    assert features.instructions_mapping.tolist() == [
        padded([column in owners[slot] for slot in slots]) for column in range(5)
    ]
    assert features.mbb_frequencies.tolist() == padded(visited, 100)
    assert features.mbb_mapping.tolist() == padded(
        [visited.index(blocks[slot]) if blocks[slot] in visited else 0 for slot in slots]
    )


def test_the_vocabulary_keeps_its_numbers_and_tells_unknown_from_padding():
    numbers = {
        opcode_number(opcodes(find_target(target))[f"v_add_f32_{form}"])
        for target in ("gfx942", "gfx1100")
        for form in ("e32", "e64")
    }
    assert (vocabulary_version(), numbers) == (1, {925})
    assert opcode_number(Op("v_no_such_thing")) == UNKNOWN != 0
    assert UNKNOWN < min(vocabulary().values()) < max(vocabulary().values()) < 17716
