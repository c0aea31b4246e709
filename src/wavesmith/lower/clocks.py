"""Read the clocks and hardware registers, as HIP's `clock`, `wall_clock64` and `__smid` do.

The instructions count as effects, so they keep their order and none is shared or dropped.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.operands import Source
from wavesmith.lower.context import Context
from wavesmith.lower.instructions import result_of
from wavesmith.lower.signatures import require
from wavesmith.reader.syntax import Statement

SIGNATURES: Final = {
    "readcyclecounter": "w",
    "readsteadycounter": "w",
    "s.memtime": "w",
    "s.memrealtime": "w",
    "s.getreg": "ww",
    "s.sendmsg.rtn": "ww",
}
_GET_REALTIME: Final = 131  # a message
_CYCLES_LOW: Final = 29  # a hardware register, as is the next
_CYCLES_HIGH: Final = 30
_SHORT_COUNTER_BITS: Final = 20


def read_clock(c: Context, s: Statement, name: str) -> list[Source]:
    require(s, SIGNATURES[name])
    b = c.b
    if name == "readcyclecounter":
        return result_of(c, s, _cycles(b))
    if name == "readsteadycounter":
        return result_of(c, s, _real_time(b))
    opcode = name.replace(".", "_") + (f"_b{s.type.bits}" if s.operands else "")
    if not b.has(opcode):
        raise c.lacks(s)
    fields: list[Source] = [b.const(c.number(operand) & 0xFFFF) for operand in s.operands]
    return result_of(c, s, b.machine(opcode, fields))


def _real_time(b: Builder) -> Source:
    if b.has("s_memrealtime"):
        return b.machine("s_memrealtime", [])
    return b.machine("s_sendmsg_rtn_b64", [b.const(_GET_REALTIME)])


def _cycles(b: Builder) -> Source:
    if b.has("s_memtime"):
        return b.machine("s_memtime", [])
    if not b.has("wide_cycle_counter"):
        return b.pack(_register(b, _CYCLES_LOW, _SHORT_COUNTER_BITS), b.const(0))
    before, low, high = [_register(b, n, 32) for n in (_CYCLES_HIGH, _CYCLES_LOW, _CYCLES_HIGH)]
    # If the low half wrapped between the reads, the moment at which it did is a right answer.
    return b.pack(b.select(b.binary(g.EQ, before, high), low, b.const(0)), high)


def _register(b: Builder, number: int, bits: int) -> Source:
    return b.machine("s_getreg_b32", [b.const(number | (bits - 1) << 11)])
