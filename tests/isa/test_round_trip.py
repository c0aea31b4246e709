"""Every opcode of every table, with random operands, through all four directions and llvm-mc."""

from functools import cache
from random import Random

import pytest

from tools.isa_sweep import compare
from tools.isa_sweep.samples import all_ops, all_targets, sample
from wavesmith.errors import InputError
from wavesmith.isa.decode import decode
from wavesmith.isa.encode import encode
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.printer import format_inst
from wavesmith.isa.validate import validate

each_target = pytest.mark.parametrize("target", all_targets(), ids=lambda target: target.key)


@cache
def instances(target):
    """One of each opcode; in wave64 on RDNA, a third of them and all the matrix ones."""
    ops = all_ops(target)
    if target.has("wave32") and target.wave_size == 64:
        ops = [op for index, op in enumerate(ops) if index % 3 == 0 or "wmma" in op.name]
    random = Random(1)
    return [sample(op, target, random) for op in ops]


@each_target
def test_decoding_and_parsing_give_the_instruction_back(target):
    assert len(instances(target)) > 1000
    assert [each for inst in instances(target) for each in compare.round_trips(inst, target)] == []


@pytest.mark.needs("llvm-mc-22")
@each_target
def test_llvm_mc_assembles_our_text_to_our_bytes(target):
    assert compare.faults(compare.against_assembler(instances(target), target)) == []


@pytest.mark.needs("llvm-mc-22")
def test_the_comparison_notices_a_wrong_opcode(monkeypatch):
    target = all_targets()[1]
    inst = parse_inst("v_add_f32 v0, v1, v2", target)
    monkeypatch.setattr(inst.op, "words", [inst.op.words[0] ^ 1 << 26])
    assert [fault.kind for fault in compare.against_assembler([inst], target)] == ["bytes"]


@each_target
def test_damaged_bytes_are_decoded_or_refused(target):
    random = Random(2)
    decoded = 0
    for inst in random.sample(instances(target), 600):
        data = bytearray(encode(inst, target))
        data[random.randrange(len(data))] ^= 1 << random.randrange(8)
        try:
            other, size = decode(bytes(data), 0, target)
        except InputError:
            continue
        decoded += 1
        assert 4 <= size <= len(data)
        assert format_inst(other, target)
        assert isinstance(validate(other, target), list)
    assert 300 < decoded < 600


@each_target
def test_damaged_text_is_parsed_or_refused(target):
    random = Random(3)
    refused = 0
    for inst in random.sample(instances(target), 400):
        text = format_inst(inst, target)
        start = random.randrange(text.find(" ") + 1, len(text))
        junk = random.choice(["", *"[]():,|-.\"'0x9é²", "1e999", "[[", "9" * 30])
        try:
            other = parse_inst(text[:start] + junk + text[start + random.randrange(4) :], target)
        except InputError:
            refused += 1
        else:
            assert encode(other, target)
    assert refused > 200
