"""`llvm.powi`, by repeated squaring. LLVM leaves the order of the products open."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower import integers
from wavesmith.lower.bits import sign_extend
from wavesmith.lower.context import Context
from wavesmith.lower.conversions import narrow_float, widen_float
from wavesmith.lower.float_builder import Floats
from wavesmith.lower.float_division import divide
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement


def integer_power(c: Context, s: Statement) -> list[Source]:
    require(s, "ffw")
    b = c.b
    type, bits = s.type.element, s.operands[1].type.bits
    if bits != 16 and bits != 32:
        raise mismatch(s)
    exponent = sign_extend(b, c.one(s.operands[1]), bits)
    size = integers.absolute(b, [exponent], 32)[0]
    results: list[Source] = []
    for element in c.get(s.operands[0]):
        x = widen_float(b, element, type, 32)
        f = c.floats.by_width[x.width]
        power = _fixed_power(f, x, size.bits) if isinstance(size, Imm) else _any_power(f, x, size)
        inverse = divide(f, f.number(1.0), power, s.flags | c.floats.flags, 0.0)
        power = b.select(b.with_number(g.SLT, exponent, 0), inverse, power)
        results.append(narrow_float(b, power, type))
    return results


def _fixed_power(f: Floats, x: Source, size: int) -> Source:
    if size < 2:
        return x if size else f.number(1.0)
    even = _fixed_power(f, f.mul(x, x), size // 2)
    return f.mul(even, x) if size % 2 else even


def _any_power(f: Floats, x: Source, size: Source) -> Source:
    b = f.b
    dwords = x.width // 32
    state = b.begin_loop([*b.split(f.number(1.0)), *b.split(x), size])
    power, square, left = b.join(state[:dwords]), b.join(state[dwords:-1]), state[-1]
    is_odd = b.with_number(g.NE, b.with_number(g.AND, left, 1), 0)
    power = b.select(is_odd, f.mul(power, square), power)
    left = b.with_number(g.LSHR, left, 1)
    carried = [*b.split(power), *b.split(f.mul(square, square)), left]
    b.end_loop(b.with_number(g.NE, left, 0), carried)
    return power
