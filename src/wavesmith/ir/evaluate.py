"""What generic opcodes give on constants, and which bits of their results are known."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source

DWORD: Final = 0xFFFFFFFF
_ON_EACH_HALF: Final = {
    g.PK_ADD: g.ADD,
    g.PK_SUB: g.SUB,
    g.PK_MUL: g.MUL,
    g.PK_SHL: g.SHL,
    g.PK_LSHR: g.LSHR,
    g.PK_ASHR: g.ASHR,
    g.PK_SMIN: g.SMIN,
    g.PK_SMAX: g.SMAX,
    g.PK_UMIN: g.UMIN,
    g.PK_UMAX: g.UMAX,
}


def ones(width: int) -> int:
    return (1 << width) - 1


def signed(bits: int, width: int) -> int:
    return bits - (1 << width) if bits >> (width - 1) else bits


def evaluate(op: Op, width: int, a: int, b: int, c: int) -> int:
    """The result's bits, before they are cut to its width. Not for float arithmetic.

    `width` is the first source's. Unused sources are 0.
    """
    if op is g.ADD:
        return a + b
    if op is g.SUB:
        return a - b
    if op is g.MUL or op is g.UMULW:
        return a * b
    if op is g.AND:
        return a & b
    if op is g.OR:
        return a | b
    if op is g.XOR:
        return a ^ b
    if op is g.SHL:
        return a << b % width
    if op is g.LSHR:
        return a >> b % width
    if op is g.ASHR:
        return signed(a, width) >> b % width
    if op is g.LO or op is g.LO16 or op is g.WIDEN:
        return a
    if op is g.HI or op is g.HI16:
        return a >> width // 2
    if op is g.PACK or op is g.PACK16:
        return a | b << width
    if op is g.SELECT:
        return b if a else c
    if op is g.FSHR:
        return (a << 32 | b) >> c % 32
    if op is g.FNEG:
        return a ^ 1 << width - 1
    if op is g.FABS:
        return a & ones(width - 1)
    if g.is_packed_integer(op):
        low = _evaluate_half(op, a & 0xFFFF, b & 0xFFFF)
        return _evaluate_half(op, a >> 16, b >> 16) << 16 | low & 0xFFFF
    return _evaluate_ordered(op, a, b, signed(a, width), signed(b, width))


def _evaluate_half(op: Op, a: int, b: int) -> int:
    if op in _ON_EACH_HALF:
        return evaluate(_ON_EACH_HALF[op], 16, a, b, 0)
    least = 0
    if op is g.PK_SADD_SAT or op is g.PK_SSUB_SAT:
        a, b, least = signed(a, 16), signed(b, 16), -0x8000
    exact = a + b if op is g.PK_SADD_SAT or op is g.PK_UADD_SAT else a - b
    return min(max(exact, least), least + 0xFFFF)


def _evaluate_ordered(op: Op, a: int, b: int, signed_a: int, signed_b: int) -> int:
    if op is g.EQ:
        return int(a == b)
    if op is g.NE:
        return int(a != b)
    if op is g.ULT:
        return int(a < b)
    if op is g.ULE:
        return int(a <= b)
    if op is g.SLT:
        return int(signed_a < signed_b)
    if op is g.SLE:
        return int(signed_a <= signed_b)
    if op is g.UMIN:
        return min(a, b)
    if op is g.UMAX:
        return max(a, b)
    if op is g.SMIN:
        return min(signed_a, signed_b)
    if op is g.SMAX:
        return max(signed_a, signed_b)
    if op is g.UMULH:
        return a * b >> 32
    if op is g.SMULH:
        return signed_a * signed_b >> 32
    if op is g.SMULW:
        return signed_a * signed_b
    if op is g.POPCOUNT:
        return a.bit_count()
    if op is g.CLZ:
        return 32 - a.bit_length() if a else -1
    if op is g.CTZ:
        return (a & -a).bit_length() - 1
    assert op is g.REVERSE
    return int(f"{a:032b}"[::-1], 2)


def maximum(source: Source) -> int:
    """The largest unsigned value that it can have."""
    return ones(source.width) ^ source.zeros


def trailing_zeros(source: Source) -> int:
    """How many low bits are known to be clear."""
    return (source.zeros ^ source.zeros + 1).bit_length() - 1


def zeros_of_range(largest: int, low_zeros: int, width: int) -> int:
    """The known zeros of a multiple of 2**low_zeros that is at most `largest` unless it wraps."""
    return (-1 << largest.bit_length() | ones(low_zeros)) & ones(width)


def known_zeros(op: Op, width: int, srcs: list[Source]) -> int:
    """The bits of the result that are clear whatever the unknown bits of the sources are."""
    a = srcs[0]
    if len(srcs) == 1:
        if op is g.LO or op is g.LO16:
            return a.zeros & ones(width)
        if op is g.HI or op is g.HI16:
            return a.zeros >> width
        return DWORD ^ 63 if op is g.POPCOUNT else 0
    b = srcs[1]
    if op is g.AND:
        return a.zeros | b.zeros
    if op is g.OR or op is g.XOR or op is g.UMAX or op is g.SMAX or op is g.SMIN:
        return a.zeros & b.zeros
    if op is g.SELECT:
        return b.zeros & srcs[2].zeros
    if op is g.PACK or op is g.PACK16:
        return a.zeros | b.zeros << a.width
    if op is g.SHL or op is g.LSHR or op is g.ASHR:
        return _shifted_zeros(op, width, a, b)
    if a.zeros == 0 and b.zeros == 0:
        return 0
    if op is g.ADD:
        low = min(trailing_zeros(a), trailing_zeros(b))
        return zeros_of_range(maximum(a) + maximum(b), low, width)
    if op is g.SUB:
        return ones(min(trailing_zeros(a), trailing_zeros(b)))
    if op is g.MUL or op is g.UMULW:
        low = trailing_zeros(a) + trailing_zeros(b)
        return zeros_of_range(maximum(a) * maximum(b), low, width)
    if op is g.UMULH:
        return zeros_of_range(maximum(a) * maximum(b) >> 32, 0, width)
    if op is g.UMIN:
        return zeros_of_range(min(maximum(a), maximum(b)), 0, width)
    return 0


def _shifted_zeros(op: Op, width: int, value: Source, amount: Source) -> int:
    if op is g.ASHR and not value.zeros >> width - 1:
        return 0
    if not isinstance(amount, Imm):
        if op is g.SHL:
            return ones(trailing_zeros(value))
        return zeros_of_range(maximum(value), 0, width)
    count = amount.bits % width
    possible = maximum(value) << count if op is g.SHL else maximum(value) >> count
    return ~possible & ones(width)


def significant_bits(source: Source, depth: int = 6) -> int:
    """A width in which it is known to fit as a signed number."""
    width = source.width
    if isinstance(source, Imm):
        value = source.signed()
        return (~value if value < 0 else value).bit_length() + 1
    bound = min(maximum(source).bit_length() + 1, width)
    if not isinstance(source, Temp) or depth == 0:
        return bound
    inst = source.inst
    op = inst.op
    access = inst.access
    if op is g.LOAD and access is not None and access.signed:
        return 8 * access.size_bytes
    if op is g.ASHR:
        amount = inst.srcs[1]
        count = amount.bits % width if isinstance(amount, Imm) else 0
        return max(1, significant_bits(inst.srcs[0], depth - 1) - count)
    if op is g.SHL:
        amount = inst.srcs[1]
        count = amount.bits % width if isinstance(amount, Imm) else width
        return min(bound, significant_bits(inst.srcs[0], depth - 1) + count)
    if op is g.SELECT or op is g.SMIN or op is g.SMAX or op is g.AND or op is g.OR or op is g.XOR:
        extra = 0
    elif op is g.ADD or op is g.SUB or op is g.MUL:
        extra = 1
    else:
        return bound
    left = significant_bits(inst.srcs[-2], depth - 1)
    if left >= bound:  # so most searches follow one path, not the whole tree
        return bound
    right = significant_bits(inst.srcs[-1], depth - 1)
    return min(bound, left + right if op is g.MUL else max(left, right) + extra)
