"""Exact arithmetic on Python numbers, and a way to evaluate one instruction without an emulator."""

import math
from fractions import Fraction

import numpy as np

from wavesmith.ir.operands import SCC, V0, Imm
from wavesmith.isa.parser import parse_inst
from wavesmith.isa.target import find_target
from wavesmith.semantics.algebra import FORMATS, Mode, Rounding
from wavesmith.semantics.concrete import Concrete
from wavesmith.semantics.instruction import LANE, bind


def evaluate(text, target="gfx942", mode=0x3F0, perturb=None, **registers):
    """The instruction's results. `registers` has whole operands, by their first register's name."""
    target = find_target(target)
    bound = bind(parse_inst(text, target), target, Concrete(Mode(mode), perturb))
    values = []
    for source, width in bound.inputs:
        value = source.bits if isinstance(source, Imm) else registers[_name(source)]
        values.append(np.atleast_1d(np.array(value, bool if width == 1 else f"u{width // 8}")))
    with np.errstate(all="ignore"):
        return bound.apply(values)


def _name(source):
    if source is LANE:
        return "lane"
    special = {SCC: "scc", 106: "vcc", 126: "exec"}
    return special.get(source.reg) or (
        f"v{source.reg - V0}" if source.reg >= V0 else f"s{source.reg}"
    )


def as_floats(bits):
    return bits.view(f"f{bits.itemsize}")


def rounded(exact: Fraction, width: int, rounding=Rounding.NEAREST) -> int:
    """The bits of a nonzero number in a format."""
    layout, size = FORMATS[width], abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), 1 - layout.bias)
    units = size / Fraction(2) ** (exponent - layout.fraction_bits)
    outward = rounding == (Rounding.UP if exact > 0 else Rounding.DOWN)
    whole = round(units) if not rounding else math.ceil(units) if outward else math.floor(units)
    bits = (exponent + layout.bias - 1 << layout.fraction_bits) + whole
    limit = layout.infinity if outward or not rounding else layout.infinity - 1
    return min(bits, limit) | (layout.sign if exact < 0 else 0)


def hard_floats(rng, width, count):
    """Finite floats with few or many bits set, half of them at the ends of the range or near 1."""
    layout = FORMATS[width]
    top, places = 2 * layout.bias, layout.fraction_bits
    near = rng.choice([0, layout.bias // 2, layout.bias, top], count) + rng.integers(-4, 5, count)
    exponent = np.where(rng.random(count) < 0.5, near.clip(0, top), rng.integers(0, top + 1, count))
    sparse = (1 << rng.integers(0, places, count)) ^ (1 << rng.integers(0, places, count))
    fraction = [sparse, (1 << places) - 1 - sparse, rng.integers(0, 1 << places, count)]
    bits = exponent << places | np.choose(rng.integers(0, 3, count), fraction)
    return (bits | rng.integers(0, 2, count) << width - 1).astype(f"u{width // 8}")
