"""Every definition keeps to the algebra, so that a symbolic implementation can stand in."""

import operator

import numpy as np
import pytest

from wavesmith.ir.core import Inst
from wavesmith.ir.operands import V0, Def, Use
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import find_target
from wavesmith.semantics.algebra import Algebra, Mode
from wavesmith.semantics.concrete import Concrete
from wavesmith.semantics.instruction import bind, is_defined

LOGICAL = ("and_", "or_", "xor")
ARITHMETIC = ("add", "sub", "mul", "lshift", "rshift", "eq", "ne", "lt", "le", "gt", "ge")


class Opaque:
    """A value with the algebra's operators alone, which insists on equal widths."""

    def __init__(self, array):
        self.array = array

    def __bool__(self):
        raise AssertionError("a definition branched on a value")

    def __invert__(self):
        return Opaque(~self.array)


def add_operator(name):
    def apply(self, other, reflected=False):
        assert name in LOGICAL or self.array.dtype != bool
        if isinstance(other, Opaque):
            other = other.array
            assert other.dtype == self.array.dtype
        else:
            assert 0 <= other < 256**self.array.itemsize
        pair = (other, self.array) if reflected else (self.array, other)
        return Opaque(getattr(operator, name)(*pair))

    setattr(Opaque, f"__{name.strip('_')}__", apply)
    setattr(Opaque, f"__r{name.strip('_')}__", lambda self, other: apply(self, other, True))


for each in LOGICAL + ARITHMETIC:
    add_operator(each)


class OpaqueAlgebra:
    """Like a prover, it can never rule a case out."""

    def __init__(self, mode):
        self.mode = mode
        self.inner = Concrete(mode)

    def ever(self, condition):
        return True

    def __getattr__(self, name):
        assert name in Algebra.__abstractmethods__

        def call(*arguments):
            plain = [x.array if isinstance(x, Opaque) else x for x in arguments]
            result = getattr(self.inner, name)(*plain)
            return Opaque(result) if isinstance(result, np.ndarray) else result

        return call


def results(value):
    return [getattr(x, "array", x) for x in (value if isinstance(value, tuple) else [value])]


@pytest.mark.parametrize(("mode", "clamp"), [(0x3F0, 0), (0x800005, 1)])
@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
def test_definitions_use_nothing_else(target, mode, clamp):
    target, mode, rng = find_target(target), Mode(mode), np.random.default_rng(0)
    table = opcodes(target)
    ops = {op.base: op for op in map(table.get, table.names()) if is_defined(op.base)}
    assert len(ops) > 500
    for op in ops.values():
        inst = Inst(
            op,
            [Def(V0, slot.size) for slot in op.defs],
            [Use(V0, slot.size) for slot in op.srcs],
            {"clamp": clamp, "omod": clamp},
        )
        concrete, opaque = (bind(inst, target, m) for m in (Concrete(mode), OpaqueAlgebra(mode)))
        values = [
            rng.integers(0, 2**width, 8, bool if width == 1 else f"u{width // 8}")
            for _, width in concrete.inputs
        ]
        with np.errstate(all="ignore"):
            wanted = results(concrete.apply(values))
            found = results(opaque.apply([Opaque(x) for x in values]))
        for x, y, (_, width) in zip(found, wanted, concrete.outputs, strict=True):
            assert x.dtype == (bool if width == 1 else f"u{width // 8}"), op.name
            assert np.array_equal(x, y), op.name
