"""Try a rule without a solver: its generated matcher rewrites real IR, and both sides are run.

This tests the generator, the known bits and the prover's model of them at once.
"""

import random

import numpy as np

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Block, Function, Inst
from wavesmith.ir.evaluate import known_zeros, ones
from wavesmith.ir.op import MACHINE
from wavesmith.ir.operands import Def, Imm, Undef
from wavesmith.rules.expressions import FLAGS, literal, walk
from wavesmith.rules.generate import generate
from wavesmith.rules.opcodes import GENERIC
from wavesmith.semantics import floats
from wavesmith.semantics.algebra import Mode
from wavesmith.semantics.concrete import Concrete
from wavesmith.semantics.generic import FUNCTIONS, select_condition
from wavesmith.semantics.instruction import bind

LANES = 64
M = Concrete(Mode())


def pick(generator, width):
    """Mostly the numbers that guards ask for."""
    top = generator.randrange(width + 1)
    shapes = [generator.getrandbits(width), generator.getrandbits(top), ones(top), 1 << top]
    shapes.append((generator.getrandbits(32) & 0x01010101) * 255)
    shapes += [(1 << top) + 1, -1 << top, -1, generator.randrange(65), generator.randrange(5) * 8]
    return generator.choice(shapes) & ones(width)


def array(values, width):
    return np.array(values, bool if width == 1 else f"u{width // 8}")


class Plain(Builder):
    """Builds exactly what it is told to."""

    def make(self, op, srcs, flags=0):
        width = g.result_width(op)
        result = self.value(op, srcs, width if width > 0 else srcs[-width].width, flags)
        result.zeros = known_zeros(op, result.width, srcs)
        return result

    def once(self, source):
        return True

    def fits(self, a, b, c):
        return True


class Trial:
    def __init__(self, generator, target):
        self.random = generator
        self.b = Plain(Function("trial"), target)
        self.b.enter(Block("entry"))
        self.inputs = {}
        self.values = {}
        self.garbage = 0  # what `widen` puts in the high half

    def leaf(self, width):
        """A value with some bits known, or with many sign bits."""
        result = self.b.value(g.INPUT, [], width)
        result.zeros = self.random.choice(
            (0, pick(self.random, width), ones(width) ^ ones(width // 2))
        )
        lanes = [pick(self.random, width) & ~result.zeros for _ in range(LANES)]
        self.inputs[result] = array(lanes, width)
        if width >= 32 and self.random.random() < 0.2:
            return self.b.with_number(g.ASHR, result, self.random.randrange(width))
        return result

    def build(self, typed, widths):
        """An instance of the pattern, with the flags that the guard asks about."""
        parts = list(walk(*typed.rule.guard))
        asked = {(part.word, part.operands[0].word) for part in parts if part.operands}
        built = {}
        for inst in typed.rule.match:
            for src in inst.sources:
                if src.name not in built:
                    built[src.name] = self.source(src, widths[src.name], asked)
            name = inst.results[0].name
            flags = sum(getattr(g, flag.upper()) for flag in FLAGS if (flag, name) in asked)
            built[name] = self.b.make(GENERIC[inst.opcode], [built[s.name] for s in inst.sources])
            built[name].inst.flags = flags
        return built["root"]

    def source(self, src, width, asked):
        if ("undefined", src.name) in asked:
            return self.b.undef(width)
        if not src.constant:
            return self.leaf(width)
        return self.b.const(literal(src.value) if src.value else pick(self.random, width), width)

    def run(self, source):
        if isinstance(source, Imm):
            return array([source.bits] * LANES, source.width)
        if source not in self.values:
            self.values[source] = self.compute(source, [self.run(s) for s in source.inst.srcs])
        return self.values[source]

    def compute(self, result, xs):
        op = result.inst.op
        if op.flags & MACHINE:
            return self.machine(result, xs)
        if op is g.WIDEN:
            return M.resize(xs[0], 32) | self.garbage << 16
        is_logic = op is g.SELECT and result.width == 1
        return (select_condition if is_logic else FUNCTIONS[op.name])(M, *xs)

    def machine(self, result, xs):
        old = result.inst
        inst = Inst(old.op, [Def(0)] * len(old.results), old.srcs, old.mods)
        bound = bind(inst, self.b.target, M)
        inputs = [
            xs[old.srcs.index(src)] if src in old.srcs else M.const(0, width)
            for src, width in bound.inputs
        ]
        outputs = bound.apply([M.resize(x, 32) if x.itemsize == 2 else x for x in inputs])
        value = outputs[old.results.index(result)] if isinstance(outputs, tuple) else outputs
        return value if result.width == 1 else M.resize(value, result.width)

    def differs(self, root, result):
        befores = []
        for self.garbage in (0, 0xFFFF, 0xA5A5):
            self.values = dict(self.inputs)
            befores.append(self.run(root))
        before, after = befores[-1], self.run(result)
        if root.width > 1:
            after = M.resize(after, root.width)
        wrong = (before != after) & (before == befores[0]) & (before == befores[1])
        if g.is_float_arithmetic(root.inst.op) and root.width > 1:
            wrong &= ~(floats.is_nan(M, before) & floats.is_nan(M, after))
        return bool(wrong.any())


def has_freedom(b):
    """Whether the match may give more than one value, so that one run says nothing."""
    if any(isinstance(src, Undef) for inst in b.insts for src in inst.srcs):
        return True
    if any(inst.op is g.FCMP and inst.srcs[2].bits > 15 for inst in b.insts):  # no such outcomes
        return True
    return any(inst.flags & ~g.NUW for inst in b.insts)


def run_trials(typed, count=60, seed=0):
    """For each trial in which the rule fired and can be judged, whether it went wrong."""
    namespace = {}
    exec(generate([typed], "trial"), namespace)
    generator = random.Random(seed)
    for _ in range(count):
        trial = Trial(generator, generator.choice(typed.targets()))
        root = trial.build(typed, generator.choice(typed.instances))
        inst = root.inst
        trial.b.vector = all(part.word != "scalar" for part in typed.conditions + typed.rule.guard)
        is_free = has_freedom(trial.b)
        result = namespace["rewrite"](inst.op, trial.b, root.width, inst.srcs, inst.flags)
        if result is not None and not is_free:
            with np.errstate(all="ignore"):
                yield trial.differs(root, result)


def goes_wrong(typed, count=60):
    return any(run_trials(typed, count))
