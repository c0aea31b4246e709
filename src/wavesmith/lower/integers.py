"""Integer instructions and intrinsics, on one scalar of any width."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir import generic as g
from wavesmith.ir.evaluate import ones, significant_bits
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source
from wavesmith.lower import division, wide
from wavesmith.lower.bits import extend, resize, scalar_dwords, scalar_parts, zero_extend
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.packed_integers import PACKED

# These never look at the bits above a narrow integer.
DIRECT: Final = {"add": g.ADD, "sub": g.SUB, "mul": g.MUL, "and": g.AND, "or": g.OR, "xor": g.XOR}
_SHIFTS: Final = {"shl": g.SHL, "lshr": g.LSHR, "ashr": g.ASHR}
# Each predicate's opcode, and whether that takes the operands the other way round.
_PREDICATES: Final = {
    "eq": (g.EQ, False),
    "ne": (g.NE, False),
    "ult": (g.ULT, False),
    "ule": (g.ULE, False),
    "ugt": (g.ULT, True),
    "uge": (g.ULE, True),
    "slt": (g.SLT, False),
    "sle": (g.SLE, False),
    "sgt": (g.SLT, True),
    "sge": (g.SLE, True),
}
_EXTREMES: Final = {
    "smin": (g.SMIN, "slt"),
    "smax": (g.SMAX, "sgt"),
    "umin": (g.UMIN, "ult"),
    "umax": (g.UMAX, "ugt"),
}
_CLAMPED: Final = {
    "uadd": "v_add_u32",
    "usub": "v_sub_u32",
    "sadd": "v_add_i32",
    "ssub": "v_sub_i32",
}
_CLAMP: Final = {"clamp": 1}

Parts = list[Source]


def constant(b: FlowBuilder, number: int, bits: int) -> Parts:
    if bits <= 64:
        return [b.const(number & ones(bits), 1 if bits == 1 else 32 if bits <= 32 else 64)]
    return [b.const(number >> low) for low in range(0, bits, 32)]


def _filled(b: FlowBuilder, x: Parts, bits: int, signed: bool) -> Parts:
    """The integer extended to the full width of its parts."""
    if bits <= 64:
        return [extend(b, x[0], bits, signed)]
    return resize(b, x, bits, 32 * len(x), signed)


def binary(b: FlowBuilder, opcode: str, x: Parts, y: Parts, bits: int, flags: int = 0) -> Parts:
    if bits == 1:
        if opcode in ("and", "or", "xor"):
            return [b.binary(DIRECT[opcode], x[0], y[0])]
        signed = opcode[0] == "s"
        x, y = resize(b, x, 1, 32, signed), resize(b, y, 1, 32, signed)
        return resize(b, binary(b, opcode, x, y, 32), 32, 1, False)
    if opcode in _SHIFTS:
        return _shift(b, _SHIFTS[opcode], x, y, bits, flags)
    if opcode not in DIRECT:
        return _divide(b, x, y, bits, opcode[0] == "s", opcode.endswith("rem"))
    if bits <= 64:
        if opcode == "mul" and bits <= 24 and not isinstance(y[0], Imm):
            return [b.machine("v_mul_u32_u24", [b.word(x[0]), b.word(y[0])])]
        flags = flags if bits % 32 == 0 else 0
        return [b.binary(DIRECT[opcode], b.word(x[0]), b.word(y[0]), flags)]
    if opcode == "add":
        return wide.add(b, x, y, b.const(0))
    if opcode == "sub":
        return wide.subtract(b, x, y)
    if opcode == "mul":
        return wide.multiply(b, x, y)
    return [b.binary(DIRECT[opcode], left, right) for left, right in zip(x, y, strict=True)]


def _shift(b: FlowBuilder, op: Op, x: Parts, y: Parts, bits: int, flags: int) -> Parts:
    # The hardware reads 5 or 6 bits of the amount, and a larger amount gives poison.
    amount = scalar_dwords(b, y)[0]
    if bits < 5:
        amount = zero_extend(b, amount, bits)
    if op is not g.SHL:
        x = _filled(b, x, bits, op is g.ASHR)
    if bits > 64:
        return wide.shift(b, op, x, amount)
    return [b.binary(op, b.word(x[0]), amount, flags if bits % 32 == 0 else 0)]


def _divide(b: FlowBuilder, x: Parts, y: Parts, bits: int, signed: bool, remainder: bool) -> Parts:
    x, y = _filled(b, x, bits, signed), _filled(b, y, bits, signed)
    if bits <= 64:
        small = bits <= 32 and max(significant_bits(x[0]), significant_bits(y[0])) <= 16
        if signed and (small or bits <= 16) and not isinstance(y[0], Imm):
            return [division.divide_small_signed(b, x[0], y[0], remainder)]
        if bits > 32 and not isinstance(y[0], Imm):
            return [division.divide_long(b, x[0], y[0], signed, remainder)]
        return [division.divide(b, x[0], y[0], signed, remainder)]
    if not signed:
        return wide.divide(b, x, y)[1 if remainder else 0]
    x_sign, y_sign = b.with_number(g.ASHR, x[-1], 31), b.with_number(g.ASHR, y[-1], 31)
    quotient, rest = wide.divide(b, wide.negate_if(b, x, x_sign), wide.negate_if(b, y, y_sign))
    if remainder:
        return wide.negate_if(b, rest, x_sign)
    return wide.negate_if(b, quotient, b.binary(g.XOR, x_sign, y_sign))


def compare(b: FlowBuilder, predicate: str, x: Parts, y: Parts, bits: int) -> Source:
    if predicate not in _PREDICATES:
        raise InputError(f"'{predicate}' is not a predicate of icmp", b.line)
    op, swapped = _PREDICATES[predicate]
    if swapped:
        x, y = y, x
    if bits == 1 and (op is g.EQ or op is g.NE):
        differ = b.binary(g.XOR, x[0], y[0])
        return differ if op is g.NE else b.invert(differ)
    signed = predicate[0] == "s"
    x, y = _filled(b, x, bits, signed), _filled(b, y, bits, signed)
    if bits <= 64:
        return b.binary(op, x[0], y[0])
    if op is g.EQ or op is g.NE:
        return wide.equal(b, x, y) if op is g.EQ else b.invert(wide.equal(b, x, y))
    if op is g.ULT or op is g.SLT:
        return wide.less(b, x, y, signed)
    return b.invert(wide.less(b, y, x, signed))


def choose(b: FlowBuilder, condition: Source, x: Parts, y: Parts) -> Parts:
    return [
        b.select(condition, b.word(p), b.word(q))
        if p.width != q.width
        else b.select(condition, p, q)
        for p, q in zip(x, y, strict=True)
    ]


def _shift_by(b: FlowBuilder, opcode: str, x: Parts, count: int, bits: int) -> Parts:
    return binary(b, opcode, x, constant(b, count, bits), bits) if count else x


def _is_negative(b: FlowBuilder, x: Parts, bits: int) -> Source:
    return compare(b, "slt", x, constant(b, 0, bits), bits)


def extreme(b: FlowBuilder, name: str, x: Parts, y: Parts, bits: int) -> Parts:
    op, predicate = _EXTREMES[name]
    if 1 < bits <= 32:
        signed = name[0] == "s"
        return [b.binary(op, extend(b, x[0], bits, signed), extend(b, y[0], bits, signed))]
    return choose(b, compare(b, predicate, x, y, bits), x, y)


def absolute(b: FlowBuilder, x: Parts, bits: int) -> Parts:
    if 1 < bits <= 32:
        value = extend(b, x[0], bits, True)
        return [b.binary(g.SMAX, value, b.negate(value))]
    return choose(b, _is_negative(b, x, bits), binary(b, "sub", constant(b, 0, bits), x, bits), x)


def count_bits(b: FlowBuilder, name: str, x: Parts, bits: int, nonzero: bool) -> Parts:
    """ctpop, ctlz or cttz. With `nonzero`, the result for 0 does not matter."""
    dwords = scalar_dwords(b, x if name == "cttz" else _filled(b, x, bits, False))
    op = g.CLZ if name == "ctlz" else g.CTZ
    if name == "ctpop":
        count: Source = b.const(0)
        for dword in dwords:
            count = b.binary(g.ADD, b.unary(g.POPCOUNT, dword), count)
    elif nonzero and len(dwords) == 1:
        count = b.unary(op, dwords[0])
    else:
        count = wide.count_zeros(b, op, dwords, 32 * len(dwords) if name == "ctlz" else bits)
    if name == "ctlz":
        count = b.with_number(g.ADD, count, bits - 32 * len(dwords))
    return resize(b, [count], 32, bits, False)


def reverse(b: FlowBuilder, name: str, x: Parts, bits: int) -> Parts:
    """bswap or bitreverse."""
    dwords: Parts = [
        b.machine("v_perm_b32", [b.const(0), dword, b.const(0x00010203)])
        if name == "bswap"
        else b.unary(g.REVERSE, dword)
        for dword in scalar_dwords(b, x)[::-1]
    ]
    full = 32 * len(dwords)
    shifted = _shift_by(b, "lshr", scalar_parts(b, dwords, full), full - bits, full)
    return resize(b, shifted, full, bits, False)


def funnel(b: FlowBuilder, left: bool, high: Parts, low: Parts, count: Parts, bits: int) -> Parts:
    if bits == 32:
        if left:
            return [wide.funnel_left(b, high[0], low[0], count[0])]
        return [b.make(g.FSHR, [high[0], low[0], count[0]])]
    if bits == 1:
        return high if left else low
    amount = count[0]
    if bits == 64 and isinstance(amount, Imm) and amount.bits % 64:
        right = 64 - amount.bits % 64 if left else amount.bits % 64
        dwords = (b.split(low[0]) + b.split(high[0]))[right // 32 :]
        by = b.const(right % 32)
        halves = [b.make(g.FSHR, [dwords[i + 1], dwords[i], by]) for i in range(2)]
        return [b.join(halves)]
    if bits == 64 and high[0] is low[0]:  # a rotation; the shifts take their amounts modulo 64
        near, far = (g.SHL, g.LSHR) if left else (g.LSHR, g.SHL)
        wrapped = b.binary(far, low[0], b.negate(b.lo(amount)))
        return [b.binary(g.OR, b.binary(near, low[0], b.lo(amount)), wrapped)]
    if bits.bit_count() == 1:
        count = binary(b, "and", count, constant(b, bits - 1, bits), bits)
    else:
        count = binary(b, "urem", count, constant(b, bits, bits), bits)
    # The other operand moves by bits - count, in two steps so that neither is too far.
    rest = binary(b, "sub", constant(b, bits - 1, bits), count, bits)
    if left:
        low = _shift_by(b, "lshr", low, 1, bits)
    else:
        high = _shift_by(b, "shl", high, 1, bits)
    upper = binary(b, "shl", high, count if left else rest, bits)
    return binary(b, "or", upper, binary(b, "lshr", low, rest if left else count, bits), bits)


def with_overflow(b: FlowBuilder, name: str, x: Parts, y: Parts, bits: int) -> tuple[Parts, Source]:
    """The result of uadd, sadd, usub, ssub, umul or smul, and whether it overflowed."""
    signed, opcode = name[0] == "s", name[1:]
    if opcode == "mul":
        full = 2 * bits
        x, y = resize(b, x, bits, full, signed), resize(b, y, bits, full, signed)
        exact = binary(b, "mul", x, y, full)
        result = resize(b, exact, full, bits, False)
        return result, compare(b, "ne", exact, resize(b, result, bits, full, signed), full)
    result = binary(b, opcode, x, y, bits)
    if not signed:
        left, right = (result, x) if opcode == "add" else (x, y)
        return result, compare(b, "ult", left, right, bits)
    fell = compare(b, "slt" if opcode == "add" else "sgt", result, x, bits)
    return result, b.binary(g.XOR, fell, _is_negative(b, y, bits))


def saturate(b: FlowBuilder, name: str, x: Parts, y: Parts, bits: int) -> Parts:
    signed = name[0] == "s"
    if bits == 16:
        return [b.binary(PACKED[name + ".sat"], b.word(x[0]), b.word(y[0]))]
    if 1 < bits <= 32:
        left, right = extend(b, x[0], bits, signed), extend(b, y[0], bits, signed)
        if bits == 32 or name == "usub":
            return [b.machine(_CLAMPED[name], [left, right], _CLAMP)]
        exact = b.binary(DIRECT[name[1:]], left, right)
        if not signed:
            return [b.with_number(g.UMIN, exact, ones(bits))]
        capped = b.with_number(g.SMIN, exact, ones(bits - 1))
        return [b.with_number(g.SMAX, capped, ~ones(bits - 1))]
    result, overflowed = with_overflow(b, name, x, y, bits)
    if signed:
        wrong_sign = _shift_by(b, "ashr", result, bits - 1, bits)
        limit = binary(b, "xor", wrong_sign, constant(b, 1 << bits - 1, bits), bits)
    else:
        limit = constant(b, ones(bits) if name == "uadd" else 0, bits)
    return choose(b, overflowed, limit, result)


def three_way(b: FlowBuilder, sign: str, x: Parts, y: Parts, bits: int, to_bits: int) -> Parts:
    above = b.word(compare(b, sign + "gt", x, y, bits))
    order = b.select(compare(b, sign + "lt", x, y, bits), b.const(-1), above)
    return resize(b, [order], 32, to_bits, True)
