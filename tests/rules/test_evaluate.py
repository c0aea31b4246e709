"""Constant folding and known bits, against the semantics that the rules are proved with."""

import random

import pytest
from support.rule_trials import Trial, pick

from wavesmith.ir import generic as g
from wavesmith.ir.evaluate import evaluate, ones, significant_bits
from wavesmith.isa.target import find_target
from wavesmith.rules.opcodes import domain

OPS = [op for op in g.OPS if g.SIGNATURES[op.index] and not g.is_float_arithmetic(op)]


def source_widths(op, generator):
    width = generator.choice(domain(op.name))
    slots = g.SIGNATURES[op.index].split("->")[0].split()
    return [width if slot == "T" else int(slot) for slot in slots]


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_folding(op):
    generator = random.Random(op.index)
    trial = Trial(generator, find_target("gfx942"))
    for _ in range(60):
        srcs = [trial.b.const(pick(generator, w), w) for w in source_widths(op, generator)]
        result = trial.b.make(op, srcs)
        bits = [src.bits for src in srcs] + [0, 0]
        assert evaluate(op, srcs[0].width, *bits[:3]) & ones(result.width) == trial.run(result)[0]


@pytest.mark.parametrize("seed", range(4))
def test_known_zeros_and_significant_bits_hold_on_every_input(seed):
    generator = random.Random(seed)
    for _ in range(60):
        trial = Trial(generator, find_target("gfx942"))
        trial.garbage = 0xFFFF
        pool = {width: [trial.leaf(width) for _ in range(3)] for width in (1, 16, 32, 64)}
        trial.values = dict(trial.inputs)
        for _ in range(40):
            op = generator.choice(OPS)
            srcs = [
                generator.choice([*pool[w][-4:], trial.b.const(pick(generator, w), w)])
                for w in source_widths(op, generator)
            ]
            result = trial.b.make(op, srcs)
            pool[result.width].append(result)
            spare = significant_bits(result) - 1
            for value in map(int, set(trial.run(result).tolist())):
                assert value & result.zeros == 0, op.name
                assert value >> spare in (0, ones(result.width) >> spare), op.name
