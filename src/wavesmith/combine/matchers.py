"""Made from simplify.rules by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef
from wavesmith.rules import runtime as r


def rewrite(op: Op, b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    index = op.index
    if index < 24:
        if index < 10:
            if index < 5:
                if op is g.ADD:
                    return _add(b, width, srcs, flags)
                if op is g.SUB:
                    return _sub(b, width, srcs, flags)
                if op is g.MUL:
                    return _mul(b, width, srcs, flags)
            else:
                if index < 8:
                    if op is g.UMULW:
                        return _umulw(b, width, srcs, flags)
                    if op is g.AND:
                        return _and(b, width, srcs, flags)
                else:
                    if op is g.OR:
                        return _or(b, width, srcs, flags)
                    if op is g.XOR:
                        return _xor(b, width, srcs, flags)
        else:
            if index < 13:
                if op is g.SHL:
                    return _shl(b, width, srcs, flags)
                if op is g.LSHR:
                    return _lshr(b, width, srcs, flags)
                if op is g.ASHR:
                    return _ashr(b, width, srcs, flags)
            else:
                if index < 22:
                    if op is g.FSHR:
                        return _fshr(b, width, srcs, flags)
                    if op is g.UMIN:
                        return _umin(b, width, srcs, flags)
                else:
                    if op is g.EQ:
                        return _eq(b, width, srcs, flags)
                    if op is g.NE:
                        return _ne(b, width, srcs, flags)
    else:
        if index < 32:
            if index < 28:
                if op is g.ULT:
                    return _ult(b, width, srcs, flags)
                if op is g.ULE:
                    return _ule(b, width, srcs, flags)
                if op is g.SLT:
                    return _slt(b, width, srcs, flags)
            else:
                if index < 30:
                    if op is g.SELECT:
                        return _select(b, width, srcs, flags)
                    if op is g.PACK:
                        return _pack(b, width, srcs, flags)
                else:
                    if op is g.LO:
                        return _lo(b, width, srcs, flags)
                    if op is g.HI:
                        return _hi(b, width, srcs, flags)
        else:
            if index < 35:
                if op is g.PACK16:
                    return _pack16(b, width, srcs, flags)
                if op is g.LO16:
                    return _lo16(b, width, srcs, flags)
                if op is g.HI16:
                    return _hi16(b, width, srcs, flags)
            else:
                if index < 48:
                    if op is g.WIDEN:
                        return _widen(b, width, srcs, flags)
                    if op is g.FCMP:
                        return _fcmp(b, width, srcs, flags)
                else:
                    if op is g.FNEG:
                        return _fneg(b, width, srcs, flags)
                    if op is g.FABS:
                        return _fabs(b, width, srcs, flags)
    return None


def _add(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # add_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return x0
    # add_add_unsigned
    if isinstance(x0, Temp) and x0.inst.op is g.ADD:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if isinstance(t1, Imm):
            if isinstance(x1, Imm):
                if ((flags & g.NUW != 0) and (x0.inst.flags & g.NUW != 0)):
                    t2 = b.const((t1.bits + x1.bits), width)
                    return b.make(g.ADD, [t0, t2], g.NUW)
    # add_add
    if isinstance(x0, Temp) and x0.inst.op is g.ADD:
        t3 = x0.inst.srcs[0]
        t4 = x0.inst.srcs[1]
        if isinstance(t4, Imm):
            if isinstance(x1, Imm):
                t5 = b.const((t4.bits + x1.bits), width)
                return b.make(g.ADD, [t3, t5], 0)
    # add_negation
    if isinstance(x1, Temp) and x1.inst.op is g.SUB:
        t6 = x1.inst.srcs[0]
        if isinstance(t6, Imm) and t6.bits == 0:
            t7 = x1.inst.srcs[1]
            return b.make(g.SUB, [x0, t7], 0)
    if isinstance(x0, Temp) and x0.inst.op is g.SUB:
        t8 = x0.inst.srcs[0]
        if isinstance(t8, Imm) and t8.bits == 0:
            t9 = x0.inst.srcs[1]
            return b.make(g.SUB, [x1, t9], 0)
    # add_narrow
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t10 = x0.inst.srcs[0]
        t11 = x0.inst.srcs[1]
        if isinstance(t11, Imm) and t11.bits == 0:
            if isinstance(x1, Temp) and x1.inst.op is g.PACK:
                t12 = x1.inst.srcs[0]
                t13 = x1.inst.srcs[1]
                if isinstance(t13, Imm) and t13.bits == 0:
                    if ((r.maximum(t10) + r.maximum(t12)) <= 0xffffffff):
                        t14 = b.make(g.ADD, [t10, t12], g.NUW)
                        t15 = b.const(0, 32)
                        return b.make(g.PACK, [t14, t15], 0)
    # add_high
    if isinstance(x1, Temp) and x1.inst.op is g.PACK:
        t16 = x1.inst.srcs[0]
        if isinstance(t16, Imm) and t16.bits == 0:
            t17 = x1.inst.srcs[1]
            t18 = b.make(g.LO, [x0], 0)
            t19 = b.make(g.HI, [x0], 0)
            t20 = b.make(g.ADD, [t19, t17], 0)
            return b.make(g.PACK, [t18, t20], 0)
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t21 = x0.inst.srcs[0]
        if isinstance(t21, Imm) and t21.bits == 0:
            t22 = x0.inst.srcs[1]
            t23 = b.make(g.LO, [x1], 0)
            t24 = b.make(g.HI, [x1], 0)
            t25 = b.make(g.ADD, [t24, t22], 0)
            return b.make(g.PACK, [t23, t25], 0)
    return None


def _sub(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # sub_constant
    if isinstance(x1, Imm):
        t0 = b.const((-x1.bits), width)
        return b.make(g.ADD, [x0, t0], 0)
    # sub_self
    if x1 is x0:
        return b.const(0, width)
    return None


def _mul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # mul_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return b.const(0, width)
    # mul_power
    if isinstance(x1, Imm):
        if ((x1.bits).bit_count() == 1):
            t0 = b.const(((x1.bits).bit_length() - 1), 32)
            return b.make(g.SHL, [x0, t0], 0)
    # mul_minus_one
    if isinstance(x1, Imm) and x1.bits == -1 & r.ones(x1.width):
        t1 = b.const(0, width)
        return b.make(g.SUB, [t1, x0], 0)
    # mul_signed
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t2 = x0.inst.srcs[0]
        t3 = x0.inst.srcs[1]
        if isinstance(t3, Temp) and t3.inst.op is g.ASHR:
            t4 = t3.inst.srcs[0]
            if t4 is t2:
                t5 = t3.inst.srcs[1]
                if isinstance(t5, Imm) and t5.bits == 31:
                    if isinstance(x1, Temp) and x1.inst.op is g.PACK:
                        t6 = x1.inst.srcs[0]
                        t7 = x1.inst.srcs[1]
                        if isinstance(t7, Temp) and t7.inst.op is g.ASHR:
                            t8 = t7.inst.srcs[0]
                            if t8 is t6:
                                t9 = t7.inst.srcs[1]
                                if isinstance(t9, Imm) and t9.bits == 31:
                                    return b.make(g.SMULW, [t2, t6], 0)
    # mul_signed_constant
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t10 = x0.inst.srcs[0]
        t11 = x0.inst.srcs[1]
        if isinstance(t11, Temp) and t11.inst.op is g.ASHR:
            t12 = t11.inst.srcs[0]
            if t12 is t10:
                t13 = t11.inst.srcs[1]
                if isinstance(t13, Imm) and t13.bits == 31:
                    if isinstance(x1, Imm):
                        if (r.significant_bits(x1) <= 32):
                            t14 = b.const(x1.bits, 32)
                            return b.make(g.SMULW, [t10, t14], 0)
    # mul_wide
    if width == 64:
        t15 = b.make(g.LO, [x0], 0)
        t16 = b.make(g.LO, [x1], 0)
        t17 = b.make(g.UMULW, [t15, t16], 0)
        t18 = b.make(g.LO, [t17], 0)
        t19 = b.make(g.HI, [t17], 0)
        t20 = b.make(g.LO, [x0], 0)
        t21 = b.make(g.HI, [x1], 0)
        t22 = b.make(g.MUL, [t20, t21], 0)
        t23 = b.make(g.ADD, [t19, t22], 0)
        t24 = b.make(g.HI, [x0], 0)
        t25 = b.make(g.LO, [x1], 0)
        t26 = b.make(g.MUL, [t24, t25], 0)
        t27 = b.make(g.ADD, [t23, t26], 0)
        return b.make(g.PACK, [t18, t27], 0)
    return None


def _umulw(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # umulw_narrow
    if ((r.maximum(x0) * r.maximum(x1)) <= 0xffffffff):
        t0 = b.make(g.MUL, [x0, x1], 0)
        t1 = b.const(0, 32)
        return b.make(g.PACK, [t0, t1], 0)
    # umulw_one
    if isinstance(x1, Imm) and x1.bits == 1:
        t2 = b.const(0, 32)
        return b.make(g.PACK, [x0, t2], 0)
    return None


def _and(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # and_wide
    if width == 64:
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        t2 = b.make(g.AND, [t0, t1], 0)
        t3 = b.make(g.HI, [x0], 0)
        t4 = b.make(g.HI, [x1], 0)
        t5 = b.make(g.AND, [t3, t4], 0)
        return b.make(g.PACK, [t2, t5], 0)
    # and_self
    if x1 is x0:
        return x0
    # and_known
    if isinstance(x1, Imm):
        if ((x0.zeros | x1.bits) == r.ones(width)):
            return x0
    # and_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return b.const(0, width)
    # and_and
    if isinstance(x0, Temp) and x0.inst.op is g.AND:
        t6 = x0.inst.srcs[0]
        t7 = x0.inst.srcs[1]
        if isinstance(t7, Imm):
            if isinstance(x1, Imm):
                t8 = b.const((t7.bits & x1.bits), width)
                return b.make(g.AND, [t6, t8], 0)
    # and_shifted_in
    if isinstance(x0, Temp) and x0.inst.op is g.ASHR:
        t9 = x0.inst.srcs[0]
        t10 = x0.inst.srcs[1]
        if isinstance(t10, Imm):
            if isinstance(x1, Imm):
                if ((t10.bits < 32) and ((x1.bits >> (32 - t10.bits)) == 0)):
                    t11 = b.make(g.LSHR, [t9, t10], 0)
                    return b.make(g.AND, [t11, x1], 0)
    # and_extension
    if isinstance(x0, Temp) and x0.inst.op is g.LSHR:
        t12 = x0.inst.srcs[0]
        if isinstance(t12, Temp) and t12.inst.op is g.SHL:
            t13 = t12.inst.srcs[0]
            t14 = t12.inst.srcs[1]
            if isinstance(t14, Imm):
                t15 = x0.inst.srcs[1]
                if t15 is t14:
                    if isinstance(x1, Imm):
                        if (t14.bits < 32):
                            t16 = b.const((x1.bits & (r.ones(width) >> t14.bits)), width)
                            return b.make(g.AND, [t13, t16], 0)
    # and_pack16
    if isinstance(x0, Temp) and x0.inst.op is g.PACK16:
        t17 = x0.inst.srcs[0]
        t18 = x0.inst.srcs[1]
        if isinstance(x1, Imm):
            if (x1.bits <= 0xffff):
                t19 = b.make(g.WIDEN, [t17], 0)
                return b.make(g.AND, [t19, x1], 0)
    # and_or_outside
    if isinstance(x0, Temp) and x0.inst.op is g.OR:
        t20 = x0.inst.srcs[0]
        t21 = x0.inst.srcs[1]
        if isinstance(x1, Imm):
            if ((r.maximum(t21) & x1.bits) == 0):
                return b.make(g.AND, [t20, x1], 0)
    return None


def _or(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # or_wide
    if width == 64:
        if (not (flags & g.DISJOINT != 0)):
            t0 = b.make(g.LO, [x0], 0)
            t1 = b.make(g.LO, [x1], 0)
            t2 = b.make(g.OR, [t0, t1], 0)
            t3 = b.make(g.HI, [x0], 0)
            t4 = b.make(g.HI, [x1], 0)
            t5 = b.make(g.OR, [t3, t4], 0)
            return b.make(g.PACK, [t2, t5], 0)
    # or_wide_disjoint
    if width == 64:
        t6 = b.make(g.LO, [x0], 0)
        t7 = b.make(g.LO, [x1], 0)
        t8 = b.make(g.OR, [t6, t7], g.DISJOINT)
        t9 = b.make(g.HI, [x0], 0)
        t10 = b.make(g.HI, [x1], 0)
        t11 = b.make(g.OR, [t9, t10], g.DISJOINT)
        return b.make(g.PACK, [t8, t11], 0)
    # or_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return x0
    # or_ones
    if isinstance(x1, Imm) and x1.bits == -1 & r.ones(x1.width):
        return b.const((-1), width)
    # or_self
    if x1 is x0:
        return x0
    # or_rotate
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL:
            t12 = x0.inst.srcs[0]
            t13 = x0.inst.srcs[1]
            if isinstance(t13, Imm):
                if isinstance(x1, Temp) and x1.inst.op is g.LSHR:
                    t14 = x1.inst.srcs[0]
                    t15 = x1.inst.srcs[1]
                    if isinstance(t15, Imm):
                        if (((t13.bits + t15.bits) == 32) and t13.bits and t15.bits):
                            return b.make(g.FSHR, [t12, t14, t15], 0)
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.LSHR:
            t16 = x0.inst.srcs[0]
            t17 = x0.inst.srcs[1]
            if isinstance(t17, Imm):
                if isinstance(x1, Temp) and x1.inst.op is g.SHL:
                    t18 = x1.inst.srcs[0]
                    t19 = x1.inst.srcs[1]
                    if isinstance(t19, Imm):
                        if (((t19.bits + t17.bits) == 32) and t19.bits and t17.bits):
                            return b.make(g.FSHR, [t18, t16, t17], 0)
    return None


def _xor(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # xor_wide
    if width == 64:
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        t2 = b.make(g.XOR, [t0, t1], 0)
        t3 = b.make(g.HI, [x0], 0)
        t4 = b.make(g.HI, [x1], 0)
        t5 = b.make(g.XOR, [t3, t4], 0)
        return b.make(g.PACK, [t2, t5], 0)
    # xor_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return x0
    # xor_self
    if x1 is x0:
        return b.const(0, width)
    # xor_xor
    if isinstance(x0, Temp) and x0.inst.op is g.XOR:
        t6 = x0.inst.srcs[0]
        t7 = x0.inst.srcs[1]
        if isinstance(t7, Imm):
            if isinstance(x1, Imm):
                t8 = b.const((t7.bits ^ x1.bits), width)
                return b.make(g.XOR, [t6, t8], 0)
    # not_eq
    if isinstance(x0, Temp) and x0.inst.op is g.EQ:
        t9 = x0.inst.srcs[0]
        t10 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.NE, [t9, t10], 0)
    # not_ne
    if isinstance(x0, Temp) and x0.inst.op is g.NE:
        t11 = x0.inst.srcs[0]
        t12 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.EQ, [t11, t12], 0)
    # not_ult
    if isinstance(x0, Temp) and x0.inst.op is g.ULT:
        t13 = x0.inst.srcs[0]
        t14 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.ULE, [t14, t13], 0)
    # not_ule
    if isinstance(x0, Temp) and x0.inst.op is g.ULE:
        t15 = x0.inst.srcs[0]
        t16 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.ULT, [t16, t15], 0)
    # not_slt
    if isinstance(x0, Temp) and x0.inst.op is g.SLT:
        t17 = x0.inst.srcs[0]
        t18 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.SLE, [t18, t17], 0)
    # not_sle
    if isinstance(x0, Temp) and x0.inst.op is g.SLE:
        t19 = x0.inst.srcs[0]
        t20 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.SLT, [t20, t19], 0)
    # not_fcmp
    if isinstance(x0, Temp) and x0.inst.op is g.FCMP:
        t21 = x0.inst.srcs[0]
        t22 = x0.inst.srcs[1]
        t23 = x0.inst.srcs[2]
        if isinstance(t23, Imm):
            if isinstance(x1, Imm) and x1.bits == 1:
                t24 = b.const((t23.bits ^ 15), 32)
                return b.make(g.FCMP, [t21, t22, t24], flags & g.FAST_MATH)
    return None


def _shl(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # shl_excess
    if isinstance(x1, Imm):
        if (x1.bits >= width):
            t0 = b.const((x1.bits & (width - 1)), 32)
            return b.make(g.SHL, [x0, t0], 0)
    # shl_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return x0
    # shl_masked
    if isinstance(x1, Temp) and x1.inst.op is g.AND:
        t1 = x1.inst.srcs[0]
        t2 = x1.inst.srcs[1]
        if isinstance(t2, Imm):
            if ((t2.bits & (width - 1)) == (width - 1)):
                return b.make(g.SHL, [x0, t1], 0)
    # shl_shl
    if isinstance(x0, Temp) and x0.inst.op is g.SHL:
        t3 = x0.inst.srcs[0]
        t4 = x0.inst.srcs[1]
        if isinstance(t4, Imm):
            if isinstance(x1, Imm):
                if ((t4.bits + x1.bits) < width):
                    t5 = b.const((t4.bits + x1.bits), 32)
                    return b.make(g.SHL, [t3, t5], 0)
    # shl_lshr
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.LSHR:
            t6 = x0.inst.srcs[0]
            t7 = x0.inst.srcs[1]
            if isinstance(t7, Imm):
                if x1 is t7:
                    t8 = b.const((r.ones(width) << t7.bits), width)
                    return b.make(g.AND, [t6, t8], 0)
    # shl_and
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND:
            t9 = x0.inst.srcs[0]
            t10 = x0.inst.srcs[1]
            if isinstance(t10, Imm):
                if isinstance(x1, Imm):
                    if (((t10.bits | (~(r.ones(width) >> x1.bits))) & r.ones(width)) == r.ones(width)):
                        return b.make(g.SHL, [t9, x1], 0)
    # shl_far
    if width == 64:
        if isinstance(x1, Imm):
            if (x1.bits >= 32):
                t11 = b.make(g.LO, [x0], 0)
                t12 = b.const((x1.bits - 32), 32)
                t13 = b.make(g.SHL, [t11, t12], 0)
                t14 = b.const(0, 32)
                return b.make(g.PACK, [t14, t13], 0)
    # shl_narrow
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t15 = x0.inst.srcs[0]
        t16 = x0.inst.srcs[1]
        if isinstance(t16, Imm) and t16.bits == 0:
            if isinstance(x1, Imm):
                if ((r.maximum(t15) << x1.bits) <= 0xffffffff):
                    t17 = b.make(g.SHL, [t15, x1], 0)
                    t18 = b.const(0, 32)
                    return b.make(g.PACK, [t17, t18], 0)
    # shl_high
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t19 = x0.inst.srcs[0]
        if isinstance(t19, Imm) and t19.bits == 0:
            t20 = x0.inst.srcs[1]
            if isinstance(x1, Imm):
                t21 = b.make(g.SHL, [t20, x1], 0)
                t22 = b.const(0, 32)
                return b.make(g.PACK, [t22, t21], 0)
    return None


def _lshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # lshr_excess
    if isinstance(x1, Imm):
        if (x1.bits >= width):
            t0 = b.const((x1.bits & (width - 1)), 32)
            return b.make(g.LSHR, [x0, t0], 0)
    # lshr_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return x0
    # lshr_masked
    if isinstance(x1, Temp) and x1.inst.op is g.AND:
        t1 = x1.inst.srcs[0]
        t2 = x1.inst.srcs[1]
        if isinstance(t2, Imm):
            if ((t2.bits & (width - 1)) == (width - 1)):
                return b.make(g.LSHR, [x0, t1], 0)
    # lshr_lshr
    if isinstance(x0, Temp) and x0.inst.op is g.LSHR:
        t3 = x0.inst.srcs[0]
        t4 = x0.inst.srcs[1]
        if isinstance(t4, Imm):
            if isinstance(x1, Imm):
                if ((t4.bits + x1.bits) < width):
                    t5 = b.const((t4.bits + x1.bits), 32)
                    return b.make(g.LSHR, [t3, t5], 0)
    # lshr_and
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND:
            t6 = x0.inst.srcs[0]
            t7 = x0.inst.srcs[1]
            if isinstance(t7, Imm):
                if isinstance(x1, Imm):
                    if r.is_low_ones(t7.bits >> x1.bits):
                        t8 = b.make(g.LSHR, [t6, x1], 0)
                        t9 = b.const((t7.bits >> x1.bits), width)
                        return b.make(g.AND, [t8, t9], 0)
    # lshr_pack16
    if isinstance(x0, Temp) and x0.inst.op is g.PACK16:
        t10 = x0.inst.srcs[0]
        t11 = x0.inst.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 16:
            t12 = b.make(g.WIDEN, [t11], 0)
            t13 = b.const(0xffff, width)
            return b.make(g.AND, [t12, t13], 0)
    # lshr_far
    if width == 64:
        if isinstance(x1, Imm):
            if (x1.bits >= 32):
                t14 = b.make(g.HI, [x0], 0)
                t15 = b.const((x1.bits - 32), 32)
                t16 = b.make(g.LSHR, [t14, t15], 0)
                t17 = b.const(0, 32)
                return b.make(g.PACK, [t16, t17], 0)
    # lshr_narrow
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t18 = x0.inst.srcs[0]
        t19 = x0.inst.srcs[1]
        if isinstance(t19, Imm) and t19.bits == 0:
            if isinstance(x1, Imm):
                t20 = b.make(g.LSHR, [t18, x1], 0)
                t21 = b.const(0, 32)
                return b.make(g.PACK, [t20, t21], 0)
    return None


def _ashr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ashr_excess
    if isinstance(x1, Imm):
        if (x1.bits >= width):
            t0 = b.const((x1.bits & (width - 1)), 32)
            return b.make(g.ASHR, [x0, t0], 0)
    # ashr_zero
    if isinstance(x1, Imm) and x1.bits == 0:
        return x0
    # ashr_positive
    if (x0.zeros >> (width - 1)):
        return b.make(g.LSHR, [x0, x1], 0)
    # ashr_masked
    if isinstance(x1, Temp) and x1.inst.op is g.AND:
        t1 = x1.inst.srcs[0]
        t2 = x1.inst.srcs[1]
        if isinstance(t2, Imm):
            if ((t2.bits & (width - 1)) == (width - 1)):
                return b.make(g.ASHR, [x0, t1], 0)
    # ashr_ashr
    if isinstance(x0, Temp) and x0.inst.op is g.ASHR:
        t3 = x0.inst.srcs[0]
        t4 = x0.inst.srcs[1]
        if isinstance(t4, Imm):
            if isinstance(x1, Imm):
                if ((t4.bits + x1.bits) < width):
                    t5 = b.const((t4.bits + x1.bits), 32)
                    return b.make(g.ASHR, [t3, t5], 0)
    # ashr_sign
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.ASHR:
            t6 = x0.inst.srcs[0]
            t7 = x0.inst.srcs[1]
            if isinstance(t7, Imm):
                if isinstance(x1, Imm) and x1.bits == 31:
                    t8 = b.const(31, 32)
                    return b.make(g.ASHR, [t6, t8], 0)
    # ashr_extended
    if isinstance(x0, Temp) and x0.inst.op is g.SHL:
        t9 = x0.inst.srcs[0]
        t10 = x0.inst.srcs[1]
        if isinstance(t10, Imm):
            if x1 is t10:
                if (r.significant_bits(t9) <= (width - t10.bits)):
                    return t9
    # ashr_field
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL:
            t11 = x0.inst.srcs[0]
            if isinstance(t11, Temp) and t11.inst.op is g.LSHR:
                t12 = t11.inst.srcs[0]
                t13 = t11.inst.srcs[1]
                if isinstance(t13, Imm):
                    t14 = x0.inst.srcs[1]
                    if isinstance(t14, Imm):
                        if isinstance(x1, Imm):
                            if ((t13.bits <= t14.bits) and (t14.bits <= x1.bits)):
                                t15 = b.const((t14.bits - t13.bits), 32)
                                t16 = b.make(g.SHL, [t12, t15], 0)
                                return b.make(g.ASHR, [t16, x1], 0)
    # ashr_far
    if width == 64:
        if isinstance(x1, Imm):
            if (x1.bits >= 32):
                t17 = b.make(g.HI, [x0], 0)
                t18 = b.const((x1.bits - 32), 32)
                t19 = b.make(g.ASHR, [t17, t18], 0)
                t20 = b.make(g.HI, [x0], 0)
                t21 = b.const(31, 32)
                t22 = b.make(g.ASHR, [t20, t21], 0)
                return b.make(g.PACK, [t19, t22], 0)
    return None


def _fshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    # fshr_none
    if isinstance(x2, Imm):
        if ((x2.bits & 31) == 0):
            return x1
    # fshr_zero_high
    if isinstance(x0, Imm) and x0.bits == 0:
        return b.make(g.LSHR, [x1, x2], 0)
    # fshr_zero_low
    if isinstance(x1, Imm) and x1.bits == 0:
        if isinstance(x2, Imm):
            t0 = b.const((32 - (x2.bits & 31)), 32)
            return b.make(g.SHL, [x0, t0], 0)
    # fshr_masked
    if isinstance(x2, Temp) and x2.inst.op is g.AND:
        t1 = x2.inst.srcs[0]
        t2 = x2.inst.srcs[1]
        if isinstance(t2, Imm) and t2.bits == 31:
            return b.make(g.FSHR, [x0, x1, t1], 0)
    return None


def _umin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # umin_known
    if isinstance(x1, Imm):
        if (r.maximum(x0) <= x1.bits):
            return x0
    return None


def _eq(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # eq_self
    if x1 is x0:
        return b.const(1, width)
    # eq_never
    if isinstance(x1, Imm):
        if (x1.bits & x0.zeros):
            return b.const(0, width)
    # eq_narrow
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if isinstance(x1, Temp) and x1.inst.op is g.PACK:
            t2 = x1.inst.srcs[0]
            t3 = x1.inst.srcs[1]
            if t3 is t1:
                return b.make(g.EQ, [t0, t2], 0)
    # eq_narrow_constant
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t4 = x0.inst.srcs[0]
        t5 = x0.inst.srcs[1]
        if isinstance(t5, Imm) and t5.bits == 0:
            if isinstance(x1, Imm):
                t6 = b.const(x1.bits, t4.width)
                return b.make(g.EQ, [t4, t6], 0)
    # eq_select
    if isinstance(x0, Temp) and x0.inst.op is g.SELECT:
        t7 = x0.inst.srcs[0]
        t8 = x0.inst.srcs[1]
        if isinstance(t8, Imm):
            t9 = x0.inst.srcs[2]
            if isinstance(t9, Imm):
                if isinstance(x1, Imm):
                    if ((t8.bits != x1.bits) and (t9.bits == x1.bits)):
                        t10 = b.const(1, width)
                        return b.make(g.XOR, [t7, t10], 0)
    # eq_select_true
    if isinstance(x0, Temp) and x0.inst.op is g.SELECT:
        t11 = x0.inst.srcs[0]
        t12 = x0.inst.srcs[1]
        if isinstance(t12, Imm):
            t13 = x0.inst.srcs[2]
            if isinstance(t13, Imm):
                if isinstance(x1, Imm):
                    if ((t12.bits == x1.bits) and (t13.bits != x1.bits)):
                        return t11
    return None


def _ne(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ne_self
    if x1 is x0:
        return b.const(0, width)
    # ne_always
    if isinstance(x1, Imm):
        if (x1.bits & x0.zeros):
            return b.const(1, width)
    # ne_narrow
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if isinstance(x1, Temp) and x1.inst.op is g.PACK:
            t2 = x1.inst.srcs[0]
            t3 = x1.inst.srcs[1]
            if t3 is t1:
                return b.make(g.NE, [t0, t2], 0)
    # ne_narrow_constant
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t4 = x0.inst.srcs[0]
        t5 = x0.inst.srcs[1]
        if isinstance(t5, Imm) and t5.bits == 0:
            if isinstance(x1, Imm):
                t6 = b.const(x1.bits, t4.width)
                return b.make(g.NE, [t4, t6], 0)
    # ne_select
    if isinstance(x0, Temp) and x0.inst.op is g.SELECT:
        t7 = x0.inst.srcs[0]
        t8 = x0.inst.srcs[1]
        if isinstance(t8, Imm):
            t9 = x0.inst.srcs[2]
            if isinstance(t9, Imm):
                if isinstance(x1, Imm):
                    if ((t8.bits != x1.bits) and (t9.bits == x1.bits)):
                        return t7
    return None


def _ult(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ult_always
    if isinstance(x1, Imm):
        if (r.maximum(x0) < x1.bits):
            return b.const(1, width)
    # ult_never
    if isinstance(x0, Imm):
        if (r.maximum(x1) <= x0.bits):
            return b.const(0, width)
    # ult_narrow
    if ((x0.width == 64) and ((r.maximum(x0) | r.maximum(x1)) <= 0xffffffff)):
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        return b.make(g.ULT, [t0, t1], 0)
    return None


def _ule(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ule_narrow
    if ((x0.width == 64) and ((r.maximum(x0) | r.maximum(x1)) <= 0xffffffff)):
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        return b.make(g.ULE, [t0, t1], 0)
    return None


def _slt(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # slt_positive
    if ((x0.zeros & x1.zeros) >> (x0.width - 1)):
        return b.make(g.ULT, [x0, x1], 0)
    # slt_sign
    if isinstance(x1, Imm) and x1.bits == 0:
        if (x0.width == 64):
            t0 = b.make(g.HI, [x0], 0)
            t1 = b.const(0, t0.width)
            return b.make(g.SLT, [t0, t1], 0)
    # slt_no_sign
    if isinstance(x0, Imm) and x0.bits == -1 & r.ones(x0.width):
        if (x1.width == 64):
            t2 = b.make(g.HI, [x1], 0)
            t3 = b.const((-1), t2.width)
            return b.make(g.SLT, [t3, t2], 0)
    # slt_narrow
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t4 = x0.inst.srcs[0]
        t5 = x0.inst.srcs[1]
        if isinstance(t5, Temp) and t5.inst.op is g.ASHR:
            t6 = t5.inst.srcs[0]
            if t6 is t4:
                t7 = t5.inst.srcs[1]
                if isinstance(t7, Imm) and t7.bits == 31:
                    if isinstance(x1, Temp) and x1.inst.op is g.PACK:
                        t8 = x1.inst.srcs[0]
                        t9 = x1.inst.srcs[1]
                        if isinstance(t9, Temp) and t9.inst.op is g.ASHR:
                            t10 = t9.inst.srcs[0]
                            if t10 is t8:
                                t11 = t9.inst.srcs[1]
                                if isinstance(t11, Imm) and t11.bits == 31:
                                    return b.make(g.SLT, [t4, t8], 0)
    return None


def _select(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    # select_true
    if isinstance(x0, Imm) and x0.bits == 1:
        return x1
    # select_false
    if isinstance(x0, Imm) and x0.bits == 0:
        return x2
    # select_same
    if x2 is x1:
        return x1
    # select_not
    if isinstance(x0, Temp) and x0.inst.op is g.XOR:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if isinstance(t1, Imm) and t1.bits == 1:
            return b.make(g.SELECT, [t0, x2, x1], 0)
    # select_wide
    if width == 64:
        t2 = b.make(g.LO, [x1], 0)
        t3 = b.make(g.LO, [x2], 0)
        t4 = b.make(g.SELECT, [x0, t2, t3], 0)
        t5 = b.make(g.HI, [x1], 0)
        t6 = b.make(g.HI, [x2], 0)
        t7 = b.make(g.SELECT, [x0, t5, t6], 0)
        return b.make(g.PACK, [t4, t7], 0)
    # select_half
    if width == 16:
        t8 = b.make(g.WIDEN, [x1], 0)
        t9 = b.make(g.WIDEN, [x2], 0)
        t10 = b.make(g.SELECT, [x0, t8, t9], 0)
        return b.make(g.LO16, [t10], 0)
    # select_or
    if width == 1:
        if isinstance(x1, Imm) and x1.bits == 1:
            return b.make(g.OR, [x0, x2], 0)
    # select_or_not
    if width == 1:
        if isinstance(x2, Imm) and x2.bits == 1:
            t11 = b.const(1, width)
            t12 = b.make(g.XOR, [x0, t11], 0)
            return b.make(g.OR, [t12, x1], 0)
    # select_logic
    if width == 1:
        t13 = b.make(g.AND, [x0, x1], 0)
        t14 = b.const(1, width)
        t15 = b.make(g.XOR, [x0, t14], 0)
        t16 = b.make(g.AND, [t15, x2], 0)
        return b.make(g.OR, [t13, t16], 0)
    # select_anything
    if isinstance(x2, Undef):
        return x1
    # select_anything_first
    if isinstance(x1, Undef):
        return x2
    return None


def _pack(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # pack_halves
    if isinstance(x0, Temp) and x0.inst.op is g.LO:
        t0 = x0.inst.srcs[0]
        if isinstance(x1, Temp) and x1.inst.op is g.HI:
            t1 = x1.inst.srcs[0]
            if t1 is t0:
                return t0
    return None


def _lo(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # lo_pack
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        return t0
    # lo_fneg
    if isinstance(x0, Temp) and x0.inst.op is g.FNEG:
        t2 = x0.inst.srcs[0]
        return b.make(g.LO, [t2], 0)
    # lo_fabs
    if isinstance(x0, Temp) and x0.inst.op is g.FABS:
        t3 = x0.inst.srcs[0]
        return b.make(g.LO, [t3], 0)
    return None


def _hi(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # hi_pack
    if isinstance(x0, Temp) and x0.inst.op is g.PACK:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        return t1
    # hi_fneg
    if isinstance(x0, Temp) and x0.inst.op is g.FNEG:
        t2 = x0.inst.srcs[0]
        t3 = b.make(g.HI, [t2], 0)
        return b.make(g.FNEG, [t3], 0)
    # hi_fabs
    if isinstance(x0, Temp) and x0.inst.op is g.FABS:
        t4 = x0.inst.srcs[0]
        t5 = b.make(g.HI, [t4], 0)
        return b.make(g.FABS, [t5], 0)
    return None


def _pack16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # pack16_halves
    if isinstance(x0, Temp) and x0.inst.op is g.LO16:
        t0 = x0.inst.srcs[0]
        if isinstance(x1, Temp) and x1.inst.op is g.HI16:
            t1 = x1.inst.srcs[0]
            if t1 is t0:
                return t0
    # pack16_anything
    if isinstance(x1, Undef):
        return b.make(g.WIDEN, [x0], 0)
    # pack16_zero_high
    if isinstance(x1, Imm) and x1.bits == 0:
        t2 = b.make(g.WIDEN, [x0], 0)
        t3 = b.const(0xffff, width)
        return b.make(g.AND, [t2, t3], 0)
    # pack16_zero_low
    if isinstance(x0, Imm) and x0.bits == 0:
        t4 = b.make(g.WIDEN, [x1], 0)
        t5 = b.const(16, 32)
        return b.make(g.SHL, [t4, t5], 0)
    return None


def _lo16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # lo16_widen
    if isinstance(x0, Temp) and x0.inst.op is g.WIDEN:
        t0 = x0.inst.srcs[0]
        return t0
    # lo16_pack
    if isinstance(x0, Temp) and x0.inst.op is g.PACK16:
        t1 = x0.inst.srcs[0]
        t2 = x0.inst.srcs[1]
        return t1
    # lo16_shift
    if isinstance(x0, Temp) and x0.inst.op is g.LSHR:
        t3 = x0.inst.srcs[0]
        t4 = x0.inst.srcs[1]
        if isinstance(t4, Imm) and t4.bits == 16:
            return b.make(g.HI16, [t3], 0)
    # lo16_signed_shift
    if isinstance(x0, Temp) and x0.inst.op is g.ASHR:
        t5 = x0.inst.srcs[0]
        t6 = x0.inst.srcs[1]
        if isinstance(t6, Imm) and t6.bits == 16:
            return b.make(g.HI16, [t5], 0)
    # lo16_mask
    if isinstance(x0, Temp) and x0.inst.op is g.AND:
        t7 = x0.inst.srcs[0]
        t8 = x0.inst.srcs[1]
        if isinstance(t8, Imm):
            if ((t8.bits & 0xffff) == 0xffff):
                return b.make(g.LO16, [t7], 0)
    # lo16_extend
    if isinstance(x0, Temp) and x0.inst.op is g.ASHR:
        t9 = x0.inst.srcs[0]
        if isinstance(t9, Temp) and t9.inst.op is g.SHL:
            t10 = t9.inst.srcs[0]
            t11 = t9.inst.srcs[1]
            if isinstance(t11, Imm) and t11.bits == 16:
                t12 = x0.inst.srcs[1]
                if isinstance(t12, Imm) and t12.bits == 16:
                    return b.make(g.LO16, [t10], 0)
    return None


def _hi16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # hi16_pack
    if isinstance(x0, Temp) and x0.inst.op is g.PACK16:
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        return t1
    # hi16_shift
    if isinstance(x0, Temp) and x0.inst.op is g.SHL:
        t2 = x0.inst.srcs[0]
        t3 = x0.inst.srcs[1]
        if isinstance(t3, Imm) and t3.bits == 16:
            return b.make(g.LO16, [t2], 0)
    return None


def _widen(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # widen_lo
    if isinstance(x0, Temp) and x0.inst.op is g.LO16:
        t0 = x0.inst.srcs[0]
        return t0
    # widen_hi
    if isinstance(x0, Temp) and x0.inst.op is g.HI16:
        t1 = x0.inst.srcs[0]
        t2 = b.const(16, 32)
        return b.make(g.LSHR, [t1, t2], 0)
    return None


def _fcmp(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    # fcmp_false
    if isinstance(x2, Imm) and x2.bits == 0:
        return b.const(0, width)
    # fcmp_true
    if isinstance(x2, Imm) and x2.bits == 15:
        return b.const(1, width)
    return None


def _fneg(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # fneg_fneg
    if isinstance(x0, Temp) and x0.inst.op is g.FNEG:
        t0 = x0.inst.srcs[0]
        return t0
    return None


def _fabs(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # fabs_fabs
    if isinstance(x0, Temp) and x0.inst.op is g.FABS:
        t0 = x0.inst.srcs[0]
        return b.make(g.FABS, [t0], 0)
    # fabs_fneg
    if isinstance(x0, Temp) and x0.inst.op is g.FNEG:
        t1 = x0.inst.srcs[0]
        return b.make(g.FABS, [t1], 0)
    return None
