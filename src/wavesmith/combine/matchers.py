"""Made from simplify.rules by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.combine import runtime as r
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_INST, Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef


def rewrite(op: Op, b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    index = op.index
    if index < 38:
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
                if index < 36:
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
        if index < 45:
            if index < 41:
                if op is g.ULT:
                    return _ult(b, width, srcs, flags)
                if op is g.ULE:
                    return _ule(b, width, srcs, flags)
                if op is g.SLT:
                    return _slt(b, width, srcs, flags)
            else:
                if index < 43:
                    if op is g.SLE:
                        return _sle(b, width, srcs, flags)
                    if op is g.SELECT:
                        return _select(b, width, srcs, flags)
                else:
                    if op is g.PACK:
                        return _pack(b, width, srcs, flags)
                    if op is g.LO:
                        return _lo(b, width, srcs, flags)
        else:
            if index < 49:
                if index < 47:
                    if op is g.HI:
                        return _hi(b, width, srcs, flags)
                    if op is g.PACK16:
                        return _pack16(b, width, srcs, flags)
                else:
                    if op is g.LO16:
                        return _lo16(b, width, srcs, flags)
                    if op is g.HI16:
                        return _hi16(b, width, srcs, flags)
            else:
                if index < 63:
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
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if isinstance(x1, Imm) and x1.bits == 0:
        # add_zero
        return x0
    if i0.op is g.ADD:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm):
            if flags & g.NUW != 0 and i0.flags & g.NUW != 0:
                # add_add_unsigned
                return b.make(g.ADD, [x00, b.const(x01.bits + x1.bits, width)], g.NUW)
            # add_add
            return b.make(g.ADD, [x00, b.const(x01.bits + x1.bits, width)], 0)
    if i1.op is g.SUB:
        x10 = i1.srcs[0]
        if isinstance(x10, Imm) and x10.bits == 0:
            x11 = i1.srcs[1]
            # add_negation
            return b.make(g.SUB, [x0, x11], 0)
    if i0.op is g.SUB:
        x00 = i0.srcs[0]
        if isinstance(x00, Imm) and x00.bits == 0:
            x01 = i0.srcs[1]
            # add_negation
            return b.make(g.SUB, [x1, x01], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 0 and i1.op is g.PACK:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and x11.bits == 0 and (r.maximum(x00) + r.maximum(x10)) <= 0xffffffff:
                # add_narrow
                t0 = b.make(g.ADD, [x00, x10], g.NUW)
                return b.make(g.PACK, [t0, b.const(0, 32)], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        if isinstance(x10, Imm) and x10.bits == 0:
            x11 = i1.srcs[1]
            # add_high
            t0 = b.make(g.LO, [x0], 0)
            t1 = b.make(g.HI, [x0], 0)
            t2 = b.make(g.ADD, [t1, x11], 0)
            return b.make(g.PACK, [t0, t2], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        if isinstance(x00, Imm) and x00.bits == 0:
            x01 = i0.srcs[1]
            # add_high
            t0 = b.make(g.LO, [x1], 0)
            t1 = b.make(g.HI, [x1], 0)
            t2 = b.make(g.ADD, [t1, x01], 0)
            return b.make(g.PACK, [t0, t2], 0)
    return None


def _sub(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if isinstance(x1, Imm):
        # sub_constant
        return b.make(g.ADD, [x0, b.const(- x1.bits, width)], 0)
    if isinstance(x0, Imm) and x0.bits == 0 and i1.op is g.SELECT:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if isinstance(x11, Imm) and x11.bits == 1:
            x12 = i1.srcs[2]
            if isinstance(x12, Imm) and x12.bits == 0:
                # sub_from_condition
                return b.make(g.SELECT, [x10, b.const(- 1, width), b.const(0, width)], 0)
    if x1 is x0:
        # sub_self
        return b.const(0, width)
    return None


def _mul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if isinstance(x1, Imm):
        if x1.bits == 0:
            # mul_zero
            return b.const(0, width)
        if r.is_power_of_two(x1.bits):
            # mul_power
            return b.make(g.SHL, [x0, b.const((x1.bits).bit_length() - 1, 32)], 0)
        if x1.bits == -1 & r.ones(width):
            # mul_minus_one
            return b.make(g.SUB, [b.const(0, width), x0], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
        if i01.op is g.ASHR:
            x010 = i01.srcs[0]
            if x010 is x00:
                x011 = i01.srcs[1]
                if isinstance(x011, Imm) and x011.bits == 31:
                    if i1.op is g.PACK:
                        x10 = i1.srcs[0]
                        x11 = i1.srcs[1]
                        i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                        if i11.op is g.ASHR:
                            x110 = i11.srcs[0]
                            if x110 is x10:
                                x111 = i11.srcs[1]
                                if isinstance(x111, Imm) and x111.bits == 31:
                                    # mul_signed
                                    return b.make(g.SMULW, [x00, x10], 0)
                    if isinstance(x1, Imm) and r.significant_bits(x1) <= 32:
                        # mul_signed_constant
                        return b.make(g.SMULW, [x00, b.const(x1.bits, 32)], 0)
    if width == 64:
        # mul_wide
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        t2 = b.make(g.UMULW, [t0, t1], 0)
        t3 = b.make(g.LO, [t2], 0)
        t4 = b.make(g.HI, [t2], 0)
        t5 = b.make(g.LO, [x0], 0)
        t6 = b.make(g.HI, [x1], 0)
        t7 = b.make(g.MUL, [t5, t6], 0)
        t8 = b.make(g.ADD, [t4, t7], 0)
        t9 = b.make(g.HI, [x0], 0)
        t10 = b.make(g.LO, [x1], 0)
        t11 = b.make(g.MUL, [t9, t10], 0)
        t12 = b.make(g.ADD, [t8, t11], 0)
        return b.make(g.PACK, [t3, t12], 0)
    return None


def _umulw(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if (r.maximum(x0) * r.maximum(x1)) <= 0xffffffff:
        # umulw_narrow
        t0 = b.make(g.MUL, [x0, x1], 0)
        return b.make(g.PACK, [t0, b.const(0, 32)], 0)
    if isinstance(x1, Imm) and x1.bits == 1:
        # umulw_one
        return b.make(g.PACK, [x0, b.const(0, 32)], 0)
    return None


def _and(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 64:
        # and_wide
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        t2 = b.make(g.AND, [t0, t1], 0)
        t3 = b.make(g.HI, [x0], 0)
        t4 = b.make(g.HI, [x1], 0)
        t5 = b.make(g.AND, [t3, t4], 0)
        return b.make(g.PACK, [t2, t5], 0)
    if x1 is x0:
        # and_self
        return x0
    if isinstance(x1, Imm):
        if (x0.zeros | x1.bits) == r.ones(width):
            # and_known
            return x0
        if x1.bits == 0:
            # and_zero
            return b.const(0, width)
    if i0.op is g.AND:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm):
            # and_and
            return b.make(g.AND, [x00, b.const(x01.bits & x1.bits, width)], 0)
    if i0.op is g.ASHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and x01.bits < 32 and (x1.bits >> (32 - x01.bits)) == 0:
            # and_shifted_in
            t0 = b.make(g.LSHR, [x00, x01], 0)
            return b.make(g.AND, [t0, x1], 0)
    if i0.op is g.LSHR:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.SHL:
            x000 = i00.srcs[0]
            x001 = i00.srcs[1]
            if isinstance(x001, Imm):
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == x001.bits and isinstance(x1, Imm) and x001.bits < 32:
                    # and_extension
                    return b.make(g.AND, [x000, b.const(x1.bits & (r.ones(width) >> x001.bits), width)], 0)
    if i0.op is g.PACK16:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits <= 0xffff:
            # and_pack16
            t0 = b.make(g.WIDEN, [x00], 0)
            return b.make(g.AND, [t0, x1], 0)
    if i0.op is g.OR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm):
            if (r.maximum(x01) & x1.bits) == 0:
                # and_or_outside
                return b.make(g.AND, [x00, x1], 0)
            if (r.maximum(x00) & x1.bits) == 0:
                # and_or_outside
                return b.make(g.AND, [x01, x1], 0)
    if width == 32 and i0.op is g.SELECT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm):
            x02 = i0.srcs[2]
            if isinstance(x02, Imm) and x02.bits == 0 and i1.op is g.SELECT:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == x01.bits:
                    x12 = i1.srcs[2]
                    if isinstance(x12, Imm) and x12.bits == 0:
                        # and_masks
                        t0 = b.make(g.AND, [x00, x10], 0)
                        return b.make(g.SELECT, [t0, x01, b.const(0, 32)], 0)
    if i0.op is g.FCMP:
        x00 = i0.srcs[0]
        if x00.width == 32:
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 0:
                x02 = i0.srcs[2]
                if isinstance(x02, Imm) and x02.bits == 7 and i1.op is g.FCMP:
                    x10 = i1.srcs[0]
                    if x10.width == 32:
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm) and x11.bits == 0:
                            x12 = i1.srcs[2]
                            if isinstance(x12, Imm) and x12.bits == 7:
                                # and_ordered
                                return b.make(g.FCMP, [x00, x10, b.const(7, 32)], flags & g.CONTRACT)
        x01 = i0.srcs[1]
        x02 = i0.srcs[2]
        if isinstance(x02, Imm) and i1.op is g.FCMP:
            x10 = i1.srcs[0]
            if x10 is x00:
                x11 = i1.srcs[1]
                if x11 is x01:
                    x12 = i1.srcs[2]
                    if isinstance(x12, Imm):
                        # and_comparisons
                        return b.make(g.FCMP, [x00, x01, b.const(x02.bits & x12.bits, 32)], flags & g.CONTRACT)
    return None


def _or(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 64:
        if not (flags & g.DISJOINT != 0):
            # or_wide
            t0 = b.make(g.LO, [x0], 0)
            t1 = b.make(g.LO, [x1], 0)
            t2 = b.make(g.OR, [t0, t1], 0)
            t3 = b.make(g.HI, [x0], 0)
            t4 = b.make(g.HI, [x1], 0)
            t5 = b.make(g.OR, [t3, t4], 0)
            return b.make(g.PACK, [t2, t5], 0)
        if flags & g.DISJOINT != 0:
            # or_wide_disjoint
            t0 = b.make(g.LO, [x0], 0)
            t1 = b.make(g.LO, [x1], 0)
            t2 = b.make(g.OR, [t0, t1], g.DISJOINT)
            t3 = b.make(g.HI, [x0], 0)
            t4 = b.make(g.HI, [x1], 0)
            t5 = b.make(g.OR, [t3, t4], g.DISJOINT)
            return b.make(g.PACK, [t2, t5], 0)
    if width == 32 and i0.op is g.SELECT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm):
            x02 = i0.srcs[2]
            if isinstance(x02, Imm) and x02.bits == 0 and i1.op is g.SELECT:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == x01.bits:
                    x12 = i1.srcs[2]
                    if isinstance(x12, Imm) and x12.bits == 0:
                        # or_masks
                        t0 = b.make(g.OR, [x00, x10], 0)
                        return b.make(g.SELECT, [t0, x01, b.const(0, 32)], 0)
    if i0.op is g.FCMP:
        x00 = i0.srcs[0]
        if x00.width == 32:
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 0:
                x02 = i0.srcs[2]
                if isinstance(x02, Imm) and x02.bits == 8 and i1.op is g.FCMP:
                    x10 = i1.srcs[0]
                    if x10.width == 32:
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm) and x11.bits == 0:
                            x12 = i1.srcs[2]
                            if isinstance(x12, Imm) and x12.bits == 8:
                                # or_unordered
                                return b.make(g.FCMP, [x00, x10, b.const(8, 32)], flags & g.CONTRACT)
    if isinstance(x1, Imm):
        if x1.bits == 0:
            # or_zero
            return x0
        if x1.bits == -1 & r.ones(width):
            # or_ones
            return b.const(- 1, width)
    if x1 is x0:
        # or_self
        return x0
    if width == 32:
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and i1.op is g.LSHR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and (x01.bits + x11.bits) == 32 and x01.bits and x11.bits:
                    # or_rotate
                    return b.make(g.FSHR, [x00, x10, x11], 0)
        if i0.op is g.LSHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and (x11.bits + x01.bits) == 32 and x11.bits and x01.bits:
                    # or_rotate
                    return b.make(g.FSHR, [x10, x00, x01], 0)
    return None


def _xor(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 64:
        # xor_wide
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        t2 = b.make(g.XOR, [t0, t1], 0)
        t3 = b.make(g.HI, [x0], 0)
        t4 = b.make(g.HI, [x1], 0)
        t5 = b.make(g.XOR, [t3, t4], 0)
        return b.make(g.PACK, [t2, t5], 0)
    if isinstance(x1, Imm) and x1.bits == 0:
        # xor_zero
        return x0
    if i0.op is g.SELECT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 1:
            x02 = i0.srcs[2]
            if isinstance(x02, Imm) and x02.bits == 0 and i1.op is g.SELECT:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 1:
                    x12 = i1.srcs[2]
                    if isinstance(x12, Imm) and x12.bits == 0:
                        # xor_conditions
                        t0 = b.make(g.XOR, [x00, x10], 0)
                        return b.make(g.SELECT, [t0, b.const(1, width), b.const(0, width)], 0)
    if x1 is x0:
        # xor_self
        return b.const(0, width)
    if i0.op is g.XOR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm):
            # xor_xor
            return b.make(g.XOR, [x00, b.const(x01.bits ^ x1.bits, width)], 0)
    if i0.op is g.EQ:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            # not_eq
            return b.make(g.NE, [x00, x01], 0)
    if i0.op is g.NE:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            # not_ne
            return b.make(g.EQ, [x00, x01], 0)
    if i0.op is g.ULT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            # not_ult
            return b.make(g.ULE, [x01, x00], 0)
    if i0.op is g.ULE:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            # not_ule
            return b.make(g.ULT, [x01, x00], 0)
    if i0.op is g.SLT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            # not_slt
            return b.make(g.SLE, [x01, x00], 0)
    if i0.op is g.SLE:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 1:
            # not_sle
            return b.make(g.SLT, [x01, x00], 0)
    if i0.op is g.FCMP:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        x02 = i0.srcs[2]
        if isinstance(x02, Imm) and isinstance(x1, Imm) and x1.bits == 1:
            # not_fcmp
            return b.make(g.FCMP, [x00, x01, b.const(x02.bits ^ 15, 32)], flags & g.CONTRACT)
    return None


def _shl(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if isinstance(x1, Imm):
        if x1.bits >= width:
            # shl_excess
            return b.make(g.SHL, [x0, b.const(x1.bits & (width - 1), 32)], 0)
        if x1.bits == 0:
            # shl_zero
            return x0
    if i1.op is g.AND:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if isinstance(x11, Imm) and (x11.bits & (width - 1)) == (width - 1):
            # shl_masked
            return b.make(g.SHL, [x0, x10], 0)
    if i1.op is g.SUB:
        x10 = i1.srcs[0]
        if isinstance(x10, Imm):
            x11 = i1.srcs[1]
            i11 = x11.inst if isinstance(x11, Temp) else NO_INST
            if i11.op is g.AND:
                x110 = i11.srcs[0]
                x111 = i11.srcs[1]
                if isinstance(x111, Imm) and x111.bits == x10.bits and x10.bits == (width - 1):
                    # shl_rest
                    t0 = b.make(g.XOR, [x110, b.const(- 1, 32)], 0)
                    return b.make(g.SHL, [x0, t0], 0)
    if i0.op is g.SHL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and (x01.bits + x1.bits) < width:
            # shl_shl
            return b.make(g.SHL, [x00, b.const(x01.bits + x1.bits, 32)], 0)
    if width == 32:
        if i0.op is g.LSHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and x1.bits == x01.bits and x01.bits < 32:
                # shl_lshr
                return b.make(g.AND, [x00, b.const(r.ones(width) << x01.bits, 32)], 0)
        if i0.op is g.AND:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and x1.bits < 32 and ((x01.bits | (~ (r.ones(width) >> x1.bits))) & r.ones(width)) == r.ones(width):
                # shl_and
                return b.make(g.SHL, [x00, x1], 0)
    if width == 64 and isinstance(x1, Imm) and 32 <= x1.bits and x1.bits < 64:
        # shl_far
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.SHL, [t0, b.const(x1.bits - 32, 32)], 0)
        return b.make(g.PACK, [b.const(0, 32), t1], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and x1.bits < 32 and (r.maximum(x00) << x1.bits) <= 0xffffffff:
            # shl_narrow
            t0 = b.make(g.SHL, [x00, x1], 0)
            return b.make(g.PACK, [t0, b.const(0, 32)], 0)
        if isinstance(x00, Imm) and x00.bits == 0:
            x01 = i0.srcs[1]
            if isinstance(x1, Imm) and x1.bits < 32:
                # shl_high
                t0 = b.make(g.SHL, [x01, x1], 0)
                return b.make(g.PACK, [b.const(0, 32), t0], 0)
    return None


def _lshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if isinstance(x1, Imm):
        if x1.bits >= width:
            # lshr_excess
            return b.make(g.LSHR, [x0, b.const(x1.bits & (width - 1), 32)], 0)
        if x1.bits == 0:
            # lshr_zero
            return x0
    if i1.op is g.AND:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if isinstance(x11, Imm) and (x11.bits & (width - 1)) == (width - 1):
            # lshr_masked
            return b.make(g.LSHR, [x0, x10], 0)
    if i1.op is g.SUB:
        x10 = i1.srcs[0]
        if isinstance(x10, Imm):
            x11 = i1.srcs[1]
            i11 = x11.inst if isinstance(x11, Temp) else NO_INST
            if i11.op is g.AND:
                x110 = i11.srcs[0]
                x111 = i11.srcs[1]
                if isinstance(x111, Imm) and x111.bits == x10.bits and x10.bits == (width - 1):
                    # lshr_rest
                    t0 = b.make(g.XOR, [x110, b.const(- 1, 32)], 0)
                    return b.make(g.LSHR, [x0, t0], 0)
    if i0.op is g.LSHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and (x01.bits + x1.bits) < width:
            # lshr_lshr
            return b.make(g.LSHR, [x00, b.const(x01.bits + x1.bits, 32)], 0)
    if width == 32 and i0.op is g.AND:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and x1.bits < 32 and r.is_low_ones(x01.bits >> x1.bits):
            # lshr_and
            t0 = b.make(g.LSHR, [x00, x1], 0)
            return b.make(g.AND, [t0, b.const(x01.bits >> x1.bits, 32)], 0)
    if i0.op is g.PACK16:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x1, Imm) and x1.bits == 16:
            # lshr_pack16
            t0 = b.make(g.WIDEN, [x01], 0)
            return b.make(g.AND, [t0, b.const(0xffff, 32)], 0)
    if width == 64 and isinstance(x1, Imm) and 32 <= x1.bits and x1.bits < 64:
        # lshr_far
        t0 = b.make(g.HI, [x0], 0)
        t1 = b.make(g.LSHR, [t0, b.const(x1.bits - 32, 32)], 0)
        return b.make(g.PACK, [t1, b.const(0, 32)], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        if isinstance(x00, Imm) and x00.bits == 0:
            x01 = i0.srcs[1]
            if isinstance(x1, Imm) and 0 < x1.bits and x1.bits < 32:
                # lshr_high
                t0 = b.make(g.PACK, [x01, b.const(0, 32)], 0)
                return b.make(g.SHL, [t0, b.const(32 - x1.bits, 32)], 0)
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and x1.bits < 32:
            # lshr_narrow
            t0 = b.make(g.LSHR, [x00, x1], 0)
            return b.make(g.PACK, [t0, b.const(0, 32)], 0)
    return None


def _ashr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if isinstance(x1, Imm):
        if x1.bits >= width:
            # ashr_excess
            return b.make(g.ASHR, [x0, b.const(x1.bits & (width - 1), 32)], 0)
        if x1.bits == 0:
            # ashr_zero
            return x0
    if x0.zeros >> (width - 1):
        # ashr_positive
        return b.make(g.LSHR, [x0, x1], 0)
    if i1.op is g.AND:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if isinstance(x11, Imm) and (x11.bits & (width - 1)) == (width - 1):
            # ashr_masked
            return b.make(g.ASHR, [x0, x10], 0)
    if i0.op is g.ASHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and (x01.bits + x1.bits) < width:
            # ashr_ashr
            return b.make(g.ASHR, [x00, b.const(x01.bits + x1.bits, 32)], 0)
    if width == 32 and i0.op is g.ASHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and x1.bits == 31:
            # ashr_sign
            return b.make(g.ASHR, [x00, b.const(31, 32)], 0)
    if i0.op is g.SHL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and isinstance(x1, Imm) and x1.bits == x01.bits and r.significant_bits(x00) <= (width - x01.bits):
            # ashr_extended
            return x00
    if width == 32:
        if i0.op is g.AND:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and x1.bits < 32 and (x01.bits >> x1.bits) == (r.ones(width) >> x1.bits):
                # ashr_and
                return b.make(g.ASHR, [x00, x1], 0)
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.LSHR:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                if isinstance(x001, Imm):
                    x01 = i0.srcs[1]
                    if isinstance(x01, Imm) and isinstance(x1, Imm) and x001.bits <= x01.bits and x01.bits <= x1.bits and x1.bits < 32:
                        # ashr_field
                        t0 = b.make(g.SHL, [x000, b.const(x01.bits - x001.bits, 32)], 0)
                        return b.make(g.ASHR, [t0, x1], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        if isinstance(x00, Imm) and x00.bits == 0:
            x01 = i0.srcs[1]
            if isinstance(x1, Imm) and 0 < x1.bits and x1.bits < 32:
                # ashr_high
                t0 = b.make(g.ASHR, [x01, b.const(31, 32)], 0)
                t1 = b.make(g.PACK, [x01, t0], 0)
                return b.make(g.SHL, [t1, b.const(32 - x1.bits, 32)], 0)
    if width == 64 and isinstance(x1, Imm) and 32 <= x1.bits and x1.bits < 64:
        # ashr_far
        t0 = b.make(g.HI, [x0], 0)
        t1 = b.make(g.ASHR, [t0, b.const(x1.bits - 32, 32)], 0)
        t2 = b.make(g.HI, [x0], 0)
        t3 = b.make(g.ASHR, [t2, b.const(31, 32)], 0)
        return b.make(g.PACK, [t1, t3], 0)
    return None


def _fshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    i2 = x2.inst if isinstance(x2, Temp) else NO_INST
    if isinstance(x2, Imm) and (x2.bits & 31) == 0:
        # fshr_none
        return x1
    if isinstance(x0, Imm) and x0.bits == 0:
        # fshr_zero_high
        return b.make(g.LSHR, [x1, x2], 0)
    if isinstance(x1, Imm) and x1.bits == 0 and isinstance(x2, Imm) and x2.bits & 31:
        # fshr_zero_low
        return b.make(g.SHL, [x0, b.const(32 - (x2.bits & 31), 32)], 0)
    if i2.op is g.AND:
        x20 = i2.srcs[0]
        x21 = i2.srcs[1]
        if isinstance(x21, Imm) and x21.bits == 31:
            # fshr_masked
            return b.make(g.FSHR, [x0, x1, x20], 0)
    return None


def _umin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if isinstance(x1, Imm) and r.maximum(x0) <= x1.bits:
        # umin_known
        return x0
    return None


def _eq(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if x1 is x0:
        # eq_self
        return b.const(1, 1)
    if isinstance(x1, Imm) and x1.bits & x0.zeros:
        # eq_never
        return b.const(0, 1)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            if x10 is x00:
                x11 = i1.srcs[1]
                # eq_high
                return b.make(g.EQ, [x01, x11], 0)
        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
        if i01.op is g.ASHR:
            x010 = i01.srcs[0]
            if x010 is x00:
                x011 = i01.srcs[1]
                if isinstance(x011, Imm) and x011.bits == 31 and i1.op is g.PACK:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.ASHR:
                        x110 = i11.srcs[0]
                        if x110 is x10:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm) and x111.bits == 31:
                                # eq_signed
                                return b.make(g.EQ, [x00, x10], 0)
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if x11 is x01:
                # eq_narrow
                return b.make(g.EQ, [x00, x10], 0)
        if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and (x1.bits >> 32) == 0:
            # eq_narrow_constant
            return b.make(g.EQ, [x00, b.const(x1.bits, 32)], 0)
    if i0.op is g.SELECT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm):
            x02 = i0.srcs[2]
            if isinstance(x02, Imm) and isinstance(x1, Imm):
                if x01.bits != x1.bits and x02.bits == x1.bits:
                    # eq_select
                    return b.make(g.XOR, [x00, b.const(1, 1)], 0)
                if x01.bits == x1.bits and x02.bits != x1.bits:
                    # eq_select_true
                    return x00
    return None


def _ne(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if x1 is x0:
        # ne_self
        return b.const(0, 1)
    if isinstance(x1, Imm) and x1.bits & x0.zeros:
        # ne_always
        return b.const(1, 1)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            if x10 is x00:
                x11 = i1.srcs[1]
                # ne_high
                return b.make(g.NE, [x01, x11], 0)
        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
        if i01.op is g.ASHR:
            x010 = i01.srcs[0]
            if x010 is x00:
                x011 = i01.srcs[1]
                if isinstance(x011, Imm) and x011.bits == 31 and i1.op is g.PACK:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.ASHR:
                        x110 = i11.srcs[0]
                        if x110 is x10:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm) and x111.bits == 31:
                                # ne_signed
                                return b.make(g.NE, [x00, x10], 0)
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if x11 is x01:
                # ne_narrow
                return b.make(g.NE, [x00, x10], 0)
        if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and (x1.bits >> 32) == 0:
            # ne_narrow_constant
            return b.make(g.NE, [x00, b.const(x1.bits, 32)], 0)
    if i0.op is g.SELECT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm):
            x02 = i0.srcs[2]
            if isinstance(x02, Imm) and isinstance(x1, Imm) and x01.bits != x1.bits and x02.bits == x1.bits:
                # ne_select
                return x00
    return None


def _ult(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if isinstance(x1, Imm) and r.maximum(x0) < x1.bits:
        # ult_always
        return b.const(1, 1)
    if isinstance(x0, Imm) and r.maximum(x1) <= x0.bits:
        # ult_never
        return b.const(0, 1)
    if x0.width == 64 and (r.maximum(x0) | r.maximum(x1)) <= 0xffffffff:
        # ult_narrow
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        return b.make(g.ULT, [t0, t1], 0)
    return None


def _ule(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if x0.width == 64 and (r.maximum(x0) | r.maximum(x1)) <= 0xffffffff:
        # ule_narrow
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.LO, [x1], 0)
        return b.make(g.ULE, [t0, t1], 0)
    return None


def _slt(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if (x0.zeros & x1.zeros) >> (x0.width - 1):
        # slt_positive
        return b.make(g.ULT, [x0, x1], 0)
    if i0.op is g.SELECT:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == -1 & r.ones(x0.width):
            x02 = i0.srcs[2]
            if isinstance(x02, Imm) and x02.bits == 0 and isinstance(x1, Imm) and x1.bits == 0:
                # slt_mask
                return x00
    if isinstance(x0, Imm) and x0.bits == -1 & r.ones(x0.width) and i1.op is g.SELECT:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if isinstance(x11, Imm) and x11.bits == -1 & r.ones(x0.width):
            x12 = i1.srcs[2]
            if isinstance(x12, Imm) and x12.bits == 0:
                # slt_no_mask
                return b.make(g.XOR, [x10, b.const(1, 1)], 0)
    if x0.width == 64:
        if isinstance(x1, Imm) and x1.bits == 0:
            # slt_sign
            t0 = b.make(g.HI, [x0], 0)
            return b.make(g.SLT, [t0, b.const(0, 32)], 0)
        if isinstance(x0, Imm) and x0.bits == 0xffffffffffffffff:
            # slt_no_sign
            t0 = b.make(g.HI, [x1], 0)
            return b.make(g.SLT, [b.const(- 1, 32), t0], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
        if i01.op is g.ASHR:
            x010 = i01.srcs[0]
            if x010 is x00:
                x011 = i01.srcs[1]
                if isinstance(x011, Imm) and x011.bits == 31 and i1.op is g.PACK:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.ASHR:
                        x110 = i11.srcs[0]
                        if x110 is x10:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm) and x111.bits == 31:
                                # slt_narrow
                                return b.make(g.SLT, [x00, x10], 0)
    return None


def _sle(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
        if i01.op is g.ASHR:
            x010 = i01.srcs[0]
            if x010 is x00:
                x011 = i01.srcs[1]
                if isinstance(x011, Imm) and x011.bits == 31 and i1.op is g.PACK:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.ASHR:
                        x110 = i11.srcs[0]
                        if x110 is x10:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm) and x111.bits == 31:
                                # sle_narrow
                                return b.make(g.SLE, [x00, x10], 0)
    return None


def _select(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if isinstance(x0, Imm):
        if x0.bits == 1:
            # select_true
            return x1
        if x0.bits == 0:
            # select_false
            return x2
    if x2 is x1:
        # select_same
        return x1
    if i0.op is g.XOR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 1:
            # select_not
            return b.make(g.SELECT, [x00, x2, x1], 0)
    if width == 64:
        # select_wide
        t0 = b.make(g.LO, [x1], 0)
        t1 = b.make(g.LO, [x2], 0)
        t2 = b.make(g.SELECT, [x0, t0, t1], 0)
        t3 = b.make(g.HI, [x1], 0)
        t4 = b.make(g.HI, [x2], 0)
        t5 = b.make(g.SELECT, [x0, t3, t4], 0)
        return b.make(g.PACK, [t2, t5], 0)
    if width == 16:
        # select_half
        t0 = b.make(g.WIDEN, [x1], 0)
        t1 = b.make(g.WIDEN, [x2], 0)
        t2 = b.make(g.SELECT, [x0, t0, t1], 0)
        return b.make(g.LO16, [t2], 0)
    if width == 1:
        if isinstance(x1, Imm) and x1.bits == 1:
            # select_or
            return b.make(g.OR, [x0, x2], 0)
        if isinstance(x2, Imm) and x2.bits == 1:
            # select_or_not
            t0 = b.make(g.XOR, [x0, b.const(1, 1)], 0)
            return b.make(g.OR, [t0, x1], 0)
        # select_logic
        t0 = b.make(g.AND, [x0, x1], 0)
        t1 = b.make(g.XOR, [x0, b.const(1, 1)], 0)
        t2 = b.make(g.AND, [t1, x2], 0)
        return b.make(g.OR, [t0, t2], 0)
    if isinstance(x2, Undef):
        # select_anything
        return x1
    if isinstance(x1, Undef):
        # select_anything_first
        return x2
    return None


def _pack(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if i0.op is g.LO:
        x00 = i0.srcs[0]
        if i1.op is g.HI:
            x10 = i1.srcs[0]
            if x10 is x00:
                # pack_halves
                return x00
    return None


def _lo(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        # lo_pack
        return x00
    if i0.op is g.FNEG:
        x00 = i0.srcs[0]
        # lo_fneg
        return b.make(g.LO, [x00], 0)
    if i0.op is g.FABS:
        x00 = i0.srcs[0]
        # lo_fabs
        return b.make(g.LO, [x00], 0)
    return None


def _hi(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        # hi_pack
        return x01
    if i0.op is g.FNEG:
        x00 = i0.srcs[0]
        # hi_fneg
        t0 = b.make(g.HI, [x00], 0)
        return b.make(g.FNEG, [t0], 0)
    if i0.op is g.FABS:
        x00 = i0.srcs[0]
        # hi_fabs
        t0 = b.make(g.HI, [x00], 0)
        return b.make(g.FABS, [t0], 0)
    return None


def _pack16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if i0.op is g.LO16:
        x00 = i0.srcs[0]
        if i1.op is g.HI16:
            x10 = i1.srcs[0]
            if x10 is x00:
                # pack16_halves
                return x00
    if isinstance(x1, Undef):
        # pack16_anything
        return b.make(g.WIDEN, [x0], 0)
    if isinstance(x1, Imm) and x1.bits == 0:
        # pack16_zero_high
        t0 = b.make(g.WIDEN, [x0], 0)
        return b.make(g.AND, [t0, b.const(0xffff, 32)], 0)
    if isinstance(x0, Imm) and x0.bits == 0:
        # pack16_zero_low
        t0 = b.make(g.WIDEN, [x1], 0)
        return b.make(g.SHL, [t0, b.const(16, 32)], 0)
    return None


def _lo16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.WIDEN:
        x00 = i0.srcs[0]
        # lo16_widen
        return x00
    if i0.op is g.PACK16:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        # lo16_pack
        return x00
    if i0.op is g.LSHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 16:
            # lo16_shift
            return b.make(g.HI16, [x00], 0)
    if i0.op is g.ASHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 16:
            # lo16_signed_shift
            return b.make(g.HI16, [x00], 0)
    if i0.op is g.AND:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and (x01.bits & 0xffff) == 0xffff:
            # lo16_mask
            return b.make(g.LO16, [x00], 0)
    return None


def _hi16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.PACK16:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        # hi16_pack
        return x01
    if i0.op is g.SHL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and x01.bits == 16:
            # hi16_shift
            return b.make(g.LO16, [x00], 0)
    return None


def _widen(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.LO16:
        x00 = i0.srcs[0]
        # widen_lo
        return x00
    if i0.op is g.HI16:
        x00 = i0.srcs[0]
        # widen_hi
        return b.make(g.LSHR, [x00, b.const(16, 32)], 0)
    return None


def _fcmp(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    if isinstance(x2, Imm):
        if x2.bits == 0:
            # fcmp_false
            return b.const(0, 1)
        if x2.bits == 15:
            # fcmp_true
            return b.const(1, 1)
    return None


def _fneg(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.FNEG:
        x00 = i0.srcs[0]
        # fneg_fneg
        return x00
    return None


def _fabs(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.FABS:
        x00 = i0.srcs[0]
        # fabs_fabs
        return b.make(g.FABS, [x00], 0)
    if i0.op is g.FNEG:
        x00 = i0.srcs[0]
        # fabs_fneg
        return b.make(g.FABS, [x00], 0)
    return None
