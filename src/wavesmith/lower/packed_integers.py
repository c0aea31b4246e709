"""Arithmetic on vectors of i16, two elements at a time (CDNA3 §6.7, RDNA3 §7.5)."""

from __future__ import annotations

from typing import Final

from wavesmith.combine.builder import Builder
from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.operands import Imm, Source

# By the name of LLVM's instruction or intrinsic.
PACKED: Final = {
    "add": g.PK_ADD,
    "sub": g.PK_SUB,
    "mul": g.PK_MUL,
    "and": g.AND,
    "or": g.OR,
    "xor": g.XOR,
    "shl": g.PK_SHL,
    "lshr": g.PK_LSHR,
    "ashr": g.PK_ASHR,
    "smin": g.PK_SMIN,
    "smax": g.PK_SMAX,
    "umin": g.PK_UMIN,
    "umax": g.PK_UMAX,
    "sadd.sat": g.PK_SADD_SAT,
    "ssub.sat": g.PK_SSUB_SAT,
    "uadd.sat": g.PK_UADD_SAT,
    "usub.sat": g.PK_USUB_SAT,
}
_COMPOSED: Final = ("abs", "fshl", "fshr", "bswap")
_SWAP_BYTES: Final = 0x02030001  # for v_perm_b32


def in_pairs(b: Builder, name: str, operands: list[list[Source]]) -> list[Source]:
    """The first elements of the result, as far as it pays to compute them in pairs.

    That is while some operand has them in one dword already. If all had to be gathered, that
    would cost more than it saves.
    """
    results: list[Source] = []
    if name not in PACKED and name not in _COMPOSED:
        return results
    for index in range(0, len(operands[0]) - 1, 2):
        if not any(_share_a_dword(x[index], x[index + 1]) for x in operands):
            break
        pairs = [b.binary(g.PACK16, b.half(x[index]), b.half(x[index + 1])) for x in operands]
        result = _on_pairs(b, name, pairs)
        results += [b.unary(g.LO16, result), b.unary(g.HI16, result)]
    return results


def _share_a_dword(first: Source, second: Source) -> bool:
    if first is second or not (isinstance(first, Temp) and isinstance(second, Temp)):
        return False
    halves = (g.LO16, g.HI16)
    if first.inst.op not in halves or second.inst.op not in halves:
        return False
    return first.inst.srcs[0] is second.inst.srcs[0]


def _on_pairs(b: Builder, name: str, xs: list[Source]) -> Source:
    if name == "abs":
        return b.binary(g.PK_SMAX, xs[0], _negate(b, xs[0]))
    if name == "bswap":
        return b.machine("v_perm_b32", [b.const(0), xs[0], b.const(_SWAP_BYTES)])
    if name == "fshl" or name == "fshr":
        return _funnel(b, name == "fshl", xs[0], xs[1], xs[2])
    return b.binary(PACKED[name], xs[0], xs[1])


def _negate(b: Builder, pair: Source) -> Source:
    return b.binary(g.PK_SUB, b.const(0), pair)


def _funnel(b: Builder, left: bool, high: Source, low: Source, count: Source) -> Source:
    """The shifts take their amounts modulo 16."""
    moves_both = isinstance(count, Imm) and count.bits & 0xF and count.bits & 0xF0000
    if high is low or moves_both:
        rest = _negate(b, count)
    else:  # one bit first, so that an amount of 0 needs no shift by 16
        rest = b.invert(count)
        if left:
            low = b.with_number(g.PK_LSHR, low, 0x10001)
        else:
            high = b.with_number(g.PK_SHL, high, 0x10001)
    upper = b.binary(g.PK_SHL, high, count if left else rest)
    return b.binary(g.OR, upper, b.binary(g.PK_LSHR, low, rest if left else count))
