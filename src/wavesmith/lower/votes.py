"""Intrinsics between a value in each lane and one for the wave: ballots and reductions."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.operands import Source
from wavesmith.lower import integers, wave_atomics
from wavesmith.lower.bits import resize
from wavesmith.lower.context import Context
from wavesmith.lower.lanes import ballot
from wavesmith.lower.signatures import mismatch, require
from wavesmith.reader.syntax import Statement

_REDUCTIONS: Final = {
    **{f"wave.reduce.{name}": name for name in ("add", "and", "or", "xor", "umin", "umax")},
    "wave.reduce.min": "smin",
    "wave.reduce.max": "smax",
}
SIGNATURES: Final = {
    "ballot": "ww",
    "inverse.ballot": "ww",
    "icmp": "wiid",
    "fcmp": "wffd",
    **dict.fromkeys(_REDUCTIONS, "iid"),
}
# By LLVM's numbers for them.
_FLOAT_PREDICATES: Final = dict(
    enumerate("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split())
)
_INTEGER_PREDICATES: Final = dict(enumerate("eq ne ugt uge ult ule sgt sge slt sle".split(), 32))


def lower_vote(c: Context, s: Statement, name: str) -> list[Source]:
    require(s, SIGNATURES[name])
    b = c.b
    if s.operands[0].type is not s.operands[0].type.element:
        raise mismatch(s)
    if name in _REDUCTIONS:
        if s.type.bits != 32 and s.type.bits != 64:
            raise mismatch(s)
        return [wave_atomics.reduce(b, _REDUCTIONS[name], c.one(s.operands[0]))[1]]
    if name == "inverse.ballot":
        return _own_bit(c, s)
    mask = ballot(b, _condition(c, s, name))
    return resize(b, [mask], mask.width, s.type.bits, False)


def _condition(c: Context, s: Statement, name: str) -> Source:
    type = s.operands[0].type
    x = c.get(s.operands[0])
    if name == "ballot":
        return resize(c.b, x, type.bits, 1, False)[0]
    y, number = c.get(s.operands[1]), c.number(s.operands[2])
    predicate = (_INTEGER_PREDICATES if name == "icmp" else _FLOAT_PREDICATES).get(number)
    if predicate is None:
        raise InputError(f"{number} is not a predicate of @{s.detail}", s.line)
    if name == "icmp":
        return integers.compare(c.b, predicate, x, y, type.bits)
    return c.floats.compare(predicate, x[0], y[0], type)


def _own_bit(c: Context, s: Statement) -> list[Source]:
    b = c.b
    size = b.target.wave_size
    if s.type.bits != 1 or s.operands[0].type.bits != size:
        raise mismatch(s)
    lane = wave_atomics.count_lanes_below(b, b.const((1 << size) - 1, size))
    return resize(b, [b.binary(g.LSHR, c.one(s.operands[0]), lane)], size, 1, False)
