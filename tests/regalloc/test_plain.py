"""The allocator over plain data, against a run of the same function before allocation."""

import random
import re
from pathlib import Path

import pytest

import wavesmith
from wavesmith.regalloc.plain import COPY, Block, Instruction, allocate


def flat(operands):
    return [name for each in operands for name in (each if isinstance(each, tuple) else [each])]


def trace(blocks, seed, steps=40):
    """What each instruction reads, on a random path. A value is a hash of how it was made."""
    choices, places, seen = random.Random(seed), {}, []
    label = next(iter(blocks))
    while steps:
        block = blocks[label]
        for inst in block.instructions:
            values = [places[name] for name in flat(inst.reads)]
            if inst.name != COPY:
                seen.append((inst.name, values))
                values = [hash((inst.name, k, *values)) for k in range(len(flat(inst.writes)))]
            places.update(zip(flat(inst.writes), values, strict=True))
        steps -= not isinstance(label, tuple)
        if not block.successors:
            break
        label = choices.choice(block.successors) if block.successors[1:] else block.successors[0]
    return seen


def random_function(seed, count=20):
    """Nested loops and branches, whose instructions read and write overlapping tuples."""
    choices = random.Random(seed)
    names = [f"x{i}" for i in range(count)]

    def operand(pick):
        size = choices.choice([1, 1, 2, 4])
        return tuple(pick(names, k=size)) if size > 1 else choices.choice(names)

    def body(label):
        return [
            Instruction(f"{label}{i}", [operand(choices.sample)], [operand(choices.choices), "x0"])
            for i in range(choices.randrange(6))
        ]

    edges = {"a": "b", "b": "cd", "c": "ce", "d": "e", "e": "bf", "f": ""}
    blocks = {label: Block(body(label), list(succs)) for label, succs in edges.items()}
    blocks["a"].instructions[:0] = [Instruction(f"set {name}", [name]) for name in names]
    blocks["f"].instructions.extend(Instruction(f"use {name}", [], [name]) for name in names)
    return blocks


@pytest.mark.parametrize("target", ["gfx1100", "gfx942"])
@pytest.mark.parametrize("registers", [10, 16, 24, 64])
def test_random_functions_keep_their_meaning(target, registers):
    for seed in range(25):
        blocks = random_function(seed)
        result = allocate(blocks, registers, target)
        assert trace(result.blocks, seed) == trace(blocks, seed)
        assert result.registers <= registers
        assert result.slots > 0 if registers < 20 else registers < 64 or result.slots == 0
        for block in result.blocks.values():
            for inst in block.instructions:
                places = flat([*inst.writes, *inst.reads])
                assert inst.name == COPY or all(int(place[1:]) < registers for place in places)
                firsts = [
                    int(o[0][1:]) for o in [*inst.writes, *inst.reads] if isinstance(o, tuple)
                ]
                assert target == "gfx1100" or all(first % 2 == 0 for first in firsts)


def copies(block):
    return [inst for inst in block.instructions if inst.name == COPY]


def test_what_a_loop_never_reads_is_spilled_around_it():
    idle, busy = [f"i{k}" for k in range(4)], [f"b{k}" for k in range(4)]
    blocks = {
        "entry": Block([Instruction("set", [name]) for name in idle + busy], ["loop"]),
        "loop": Block([Instruction("step", [name], [name]) for name in busy], ["loop", "exit"]),
        "exit": Block([Instruction("use", [], [name]) for name in busy + idle]),
    }
    result = allocate(blocks, 4)
    assert result.slots == 4
    assert copies(result.blocks["loop"]) == [] and result.blocks["loop"].successors[0] == "loop"


def test_part_of_a_tuple_is_spilled_alone():
    insts = [Instruction("load", [("a", "b", "c", "d")]), Instruction("make", ["x"], ["a"])]
    insts += [Instruction("use", [], [name]) for name in "abcxd"]
    result = allocate({"entry": Block(insts)}, 4)
    assert result.slots == 1 and len(copies(result.blocks["entry"])) == 2


@pytest.mark.parametrize("count", [3, 700])
def test_slots_are_used_again(count):
    insts = []
    for _ in range(3):
        insts += [Instruction("set", [name]) for name in range(count)]
        insts += [Instruction("use", [], [name]) for name in reversed(range(count))]
    assert allocate({"entry": Block(insts)}, 2).slots <= count + count // 100


@pytest.mark.parametrize(
    ("blocks", "registers", "message"),
    [
        ({}, 4, "no blocks"),
        ({"a": Block([], ["b"])}, 4, "no block 'b'"),
        ({"a": Block([Instruction("use", [], ["x"])])}, 4, "'x' is read and never written"),
        ({"a": Block([], "bc"), "b": Block([], "c"), "c": Block([], "b")}, 4, "one entry"),
        ({"a": Block([Instruction("set", [tuple("wxyz")])])}, 3, "more registers"),
        ({"a": Block()}, 0, "1 to 256 registers"),
    ],
)
def test_bad_functions_are_refused(blocks, registers, message):
    with pytest.raises(wavesmith.Error, match=message):
        allocate(blocks, registers)


def test_the_example_in_the_manual_runs():
    page = (Path(__file__).parents[2] / "docs/registers.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    scope = {}
    exec(example, scope)
    assert trace(scope["result"].blocks, 1) == trace(scope["blocks"], 1)
