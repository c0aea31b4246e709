"""Made from select.rules by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source
from wavesmith.rules import runtime as r


def rewrite(op: Op, b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    index = op.index
    if index < 22:
        if index < 11:
            if index < 5:
                if index < 2:
                    if op is g.ADD:
                        return _add(b, width, srcs, flags)
                    if op is g.SUB:
                        return _sub(b, width, srcs, flags)
                else:
                    if op is g.MUL:
                        return _mul(b, width, srcs, flags)
                    if op is g.UMULH:
                        return _umulh(b, width, srcs, flags)
                    if op is g.SMULH:
                        return _smulh(b, width, srcs, flags)
            else:
                if index < 8:
                    if op is g.UMULW:
                        return _umulw(b, width, srcs, flags)
                    if op is g.SMULW:
                        return _smulw(b, width, srcs, flags)
                    if op is g.AND:
                        return _and(b, width, srcs, flags)
                else:
                    if op is g.OR:
                        return _or(b, width, srcs, flags)
                    if op is g.XOR:
                        return _xor(b, width, srcs, flags)
                    if op is g.SHL:
                        return _shl(b, width, srcs, flags)
        else:
            if index < 16:
                if index < 13:
                    if op is g.LSHR:
                        return _lshr(b, width, srcs, flags)
                    if op is g.ASHR:
                        return _ashr(b, width, srcs, flags)
                else:
                    if op is g.FSHR:
                        return _fshr(b, width, srcs, flags)
                    if op is g.SMIN:
                        return _smin(b, width, srcs, flags)
                    if op is g.SMAX:
                        return _smax(b, width, srcs, flags)
            else:
                if index < 19:
                    if op is g.UMIN:
                        return _umin(b, width, srcs, flags)
                    if op is g.UMAX:
                        return _umax(b, width, srcs, flags)
                    if op is g.POPCOUNT:
                        return _popcount(b, width, srcs, flags)
                else:
                    if op is g.CLZ:
                        return _clz(b, width, srcs, flags)
                    if op is g.CTZ:
                        return _ctz(b, width, srcs, flags)
                    if op is g.REVERSE:
                        return _reverse(b, width, srcs, flags)
    else:
        if index < 36:
            if index < 27:
                if index < 24:
                    if op is g.EQ:
                        return _eq(b, width, srcs, flags)
                    if op is g.NE:
                        return _ne(b, width, srcs, flags)
                else:
                    if op is g.ULT:
                        return _ult(b, width, srcs, flags)
                    if op is g.ULE:
                        return _ule(b, width, srcs, flags)
                    if op is g.SLT:
                        return _slt(b, width, srcs, flags)
            else:
                if index < 31:
                    if op is g.SLE:
                        return _sle(b, width, srcs, flags)
                    if op is g.SELECT:
                        return _select(b, width, srcs, flags)
                    if op is g.LO:
                        return _lo(b, width, srcs, flags)
                else:
                    if op is g.HI:
                        return _hi(b, width, srcs, flags)
                    if op is g.PACK16:
                        return _pack16(b, width, srcs, flags)
                    if op is g.HI16:
                        return _hi16(b, width, srcs, flags)
        else:
            if index < 42:
                if index < 38:
                    if op is g.FADD:
                        return _fadd(b, width, srcs, flags)
                    if op is g.FMUL:
                        return _fmul(b, width, srcs, flags)
                else:
                    if op is g.FMA:
                        return _fma(b, width, srcs, flags)
                    if op is g.FMIN:
                        return _fmin(b, width, srcs, flags)
                    if op is g.FMAX:
                        return _fmax(b, width, srcs, flags)
            else:
                if index < 45:
                    if op is g.FPEXT:
                        return _fpext(b, width, srcs, flags)
                    if op is g.FPTRUNC:
                        return _fptrunc(b, width, srcs, flags)
                    if op is g.UITOFP:
                        return _uitofp(b, width, srcs, flags)
                else:
                    if op is g.PK_FADD:
                        return _pk_fadd(b, width, srcs, flags)
                    if op is g.FNEG:
                        return _fneg(b, width, srcs, flags)
                    if op is g.FABS:
                        return _fabs(b, width, srcs, flags)
    return None


def _add(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_add_shift1
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if isinstance(t1, Imm) and t1.bits == 1:
                if (not b.vector):
                    return b.machine("s_lshl1_add_u32", [t0, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t2 = x1.inst.srcs[0]
            t3 = x1.inst.srcs[1]
            if isinstance(t3, Imm) and t3.bits == 1:
                if (not b.vector):
                    return b.machine("s_lshl1_add_u32", [t2, x0])
    # s_add_shift2
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t4 = x0.inst.srcs[0]
            t5 = x0.inst.srcs[1]
            if isinstance(t5, Imm) and t5.bits == 2:
                if (not b.vector):
                    return b.machine("s_lshl2_add_u32", [t4, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t6 = x1.inst.srcs[0]
            t7 = x1.inst.srcs[1]
            if isinstance(t7, Imm) and t7.bits == 2:
                if (not b.vector):
                    return b.machine("s_lshl2_add_u32", [t6, x0])
    # s_add_shift3
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t8 = x0.inst.srcs[0]
            t9 = x0.inst.srcs[1]
            if isinstance(t9, Imm) and t9.bits == 3:
                if (not b.vector):
                    return b.machine("s_lshl3_add_u32", [t8, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t10 = x1.inst.srcs[0]
            t11 = x1.inst.srcs[1]
            if isinstance(t11, Imm) and t11.bits == 3:
                if (not b.vector):
                    return b.machine("s_lshl3_add_u32", [t10, x0])
    # s_add_shift4
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t12 = x0.inst.srcs[0]
            t13 = x0.inst.srcs[1]
            if isinstance(t13, Imm) and t13.bits == 4:
                if (not b.vector):
                    return b.machine("s_lshl4_add_u32", [t12, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t14 = x1.inst.srcs[0]
            t15 = x1.inst.srcs[1]
            if isinstance(t15, Imm) and t15.bits == 4:
                if (not b.vector):
                    return b.machine("s_lshl4_add_u32", [t14, x0])
    # s_add
    if width == 32:
        if (not b.vector):
            return b.machine("s_add_i32", [x0, x1])
    # mad_u24
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.MUL and b.once(x0):
            t16 = x0.inst.srcs[0]
            t17 = x0.inst.srcs[1]
            if ((r.maximum(t16) | r.maximum(t17)) < (1 << 24)):
                return b.machine("v_mad_u32_u24", [t16, t17, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.MUL and b.once(x1):
            t18 = x1.inst.srcs[0]
            t19 = x1.inst.srcs[1]
            if ((r.maximum(t18) | r.maximum(t19)) < (1 << 24)):
                return b.machine("v_mad_u32_u24", [t18, t19, x0])
    # mad_i24
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.MUL and b.once(x0):
            t20 = x0.inst.srcs[0]
            t21 = x0.inst.srcs[1]
            if ((r.significant_bits(t20) <= 24) and (r.significant_bits(t21) <= 24)):
                return b.machine("v_mad_i32_i24", [t20, t21, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.MUL and b.once(x1):
            t22 = x1.inst.srcs[0]
            t23 = x1.inst.srcs[1]
            if ((r.significant_bits(t22) <= 24) and (r.significant_bits(t23) <= 24)):
                return b.machine("v_mad_i32_i24", [t22, t23, x0])
    # add_shift
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t24 = x0.inst.srcs[0]
            t25 = x0.inst.srcs[1]
            return b.machine("v_lshl_add_u32", [t24, t25, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t26 = x1.inst.srcs[0]
            t27 = x1.inst.srcs[1]
            return b.machine("v_lshl_add_u32", [t26, t27, x0])
    # add3
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.ADD and b.once(x0):
            t28 = x0.inst.srcs[0]
            t29 = x0.inst.srcs[1]
            if b.fits(t28, t29, x1):
                return b.machine("v_add3_u32", [t28, t29, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.ADD and b.once(x1):
            t30 = x1.inst.srcs[0]
            t31 = x1.inst.srcs[1]
            if b.fits(t30, t31, x0):
                return b.machine("v_add3_u32", [t30, t31, x0])
    # add_popcount
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.POPCOUNT and b.once(x0):
            t32 = x0.inst.srcs[0]
            return b.machine("v_bcnt_u32_b32", [t32, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.POPCOUNT and b.once(x1):
            t33 = x1.inst.srcs[0]
            return b.machine("v_bcnt_u32_b32", [t33, x0])
    # add_xor
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t34 = x0.inst.srcs[0]
            t35 = x0.inst.srcs[1]
            if b.fits(t34, t35, x1):
                return b.machine("v_xad_u32", [t34, t35, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t36 = x1.inst.srcs[0]
            t37 = x1.inst.srcs[1]
            if b.fits(t36, t37, x0):
                return b.machine("v_xad_u32", [t36, t37, x0])
    # add_condition
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SELECT and b.once(x0):
            t38 = x0.inst.srcs[0]
            t39 = x0.inst.srcs[1]
            if isinstance(t39, Imm) and t39.bits == 1:
                t40 = x0.inst.srcs[2]
                if isinstance(t40, Imm) and t40.bits == 0:
                    return b.machine("v_addc_u32", [x1, b.const(0, 32), t38])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SELECT and b.once(x1):
            t41 = x1.inst.srcs[0]
            t42 = x1.inst.srcs[1]
            if isinstance(t42, Imm) and t42.bits == 1:
                t43 = x1.inst.srcs[2]
                if isinstance(t43, Imm) and t43.bits == 0:
                    return b.machine("v_addc_u32", [x0, b.const(0, 32), t41])
    # add
    if width == 32:
        return b.machine("v_add_u32", [x0, x1])
    # mad_u64
    if isinstance(x0, Temp) and x0.inst.op is g.UMULW and b.once(x0):
        t44 = x0.inst.srcs[0]
        t45 = x0.inst.srcs[1]
        if b.vector:
            return b.machine("v_mad_u64_u32", [t44, t45, x1])
    if isinstance(x1, Temp) and x1.inst.op is g.UMULW and b.once(x1):
        t46 = x1.inst.srcs[0]
        t47 = x1.inst.srcs[1]
        if b.vector:
            return b.machine("v_mad_u64_u32", [t46, t47, x0])
    # mad_i64
    if isinstance(x0, Temp) and x0.inst.op is g.SMULW and b.once(x0):
        t48 = x0.inst.srcs[0]
        t49 = x0.inst.srcs[1]
        if b.vector:
            return b.machine("v_mad_i64_i32", [t48, t49, x1])
    if isinstance(x1, Temp) and x1.inst.op is g.SMULW and b.once(x1):
        t50 = x1.inst.srcs[0]
        t51 = x1.inst.srcs[1]
        if b.vector:
            return b.machine("v_mad_i64_i32", [t50, t51, x0])
    # add_shift64
    if width == 64:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t52 = x0.inst.srcs[0]
            t53 = x0.inst.srcs[1]
            if isinstance(t53, Imm):
                if ((t53.bits <= 4) and b.has("v_lshl_add_u64") and b.vector):
                    return b.machine("v_lshl_add_u64", [t52, t53, x1])
    if width == 64:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t54 = x1.inst.srcs[0]
            t55 = x1.inst.srcs[1]
            if isinstance(t55, Imm):
                if ((t55.bits <= 4) and b.has("v_lshl_add_u64") and b.vector):
                    return b.machine("v_lshl_add_u64", [t54, t55, x0])
    # add_scaled
    if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
        t56 = x0.inst.srcs[0]
        if isinstance(t56, Temp) and t56.inst.op is g.PACK:
            t57 = t56.inst.srcs[0]
            t58 = t56.inst.srcs[1]
            if isinstance(t58, Imm) and t58.bits == 0:
                t59 = x0.inst.srcs[1]
                if isinstance(t59, Imm):
                    if b.vector:
                        return b.machine("v_mad_u64_u32", [t57, b.const((1 << t59.bits), 32), x1])
    if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
        t60 = x1.inst.srcs[0]
        if isinstance(t60, Temp) and t60.inst.op is g.PACK:
            t61 = t60.inst.srcs[0]
            t62 = t60.inst.srcs[1]
            if isinstance(t62, Imm) and t62.bits == 0:
                t63 = x1.inst.srcs[1]
                if isinstance(t63, Imm):
                    if b.vector:
                        return b.machine("v_mad_u64_u32", [t61, b.const((1 << t63.bits), 32), x0])
    # add_scaled_signed
    if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
        t64 = x0.inst.srcs[0]
        if isinstance(t64, Temp) and t64.inst.op is g.PACK:
            t65 = t64.inst.srcs[0]
            t66 = t64.inst.srcs[1]
            if isinstance(t66, Temp) and t66.inst.op is g.ASHR:
                t67 = t66.inst.srcs[0]
                if t67 is t65:
                    t68 = t66.inst.srcs[1]
                    if isinstance(t68, Imm) and t68.bits == 31:
                        t69 = x0.inst.srcs[1]
                        if isinstance(t69, Imm):
                            if ((t69.bits < 31) and b.vector):
                                return b.machine("v_mad_i64_i32", [t65, b.const((1 << t69.bits), 32), x1])
    if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
        t70 = x1.inst.srcs[0]
        if isinstance(t70, Temp) and t70.inst.op is g.PACK:
            t71 = t70.inst.srcs[0]
            t72 = t70.inst.srcs[1]
            if isinstance(t72, Temp) and t72.inst.op is g.ASHR:
                t73 = t72.inst.srcs[0]
                if t73 is t71:
                    t74 = t72.inst.srcs[1]
                    if isinstance(t74, Imm) and t74.bits == 31:
                        t75 = x1.inst.srcs[1]
                        if isinstance(t75, Imm):
                            if ((t75.bits < 31) and b.vector):
                                return b.machine("v_mad_i64_i32", [t71, b.const((1 << t75.bits), 32), x0])
    # add64
    if width == 64:
        if (b.vector and b.has("v_lshl_add_u64")):
            return b.machine("v_lshl_add_u64", [x0, b.const(0, 32), x1])
    return None


def _sub(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_sub
    if width == 32:
        if (not b.vector):
            return b.machine("s_sub_i32", [x0, x1])
    # sub_condition
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SELECT and b.once(x1):
            t0 = x1.inst.srcs[0]
            t1 = x1.inst.srcs[1]
            if isinstance(t1, Imm) and t1.bits == 1:
                t2 = x1.inst.srcs[2]
                if isinstance(t2, Imm) and t2.bits == 0:
                    return b.machine("v_subb_u32", [x0, b.const(0, 32), t0])
    # sub
    if width == 32:
        return b.machine("v_sub_u32", [x0, x1])
    return None


def _mul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_mul
    if (not b.vector):
        return b.machine("s_mul_i32", [x0, x1])
    # mul_u24
    if ((r.maximum(x0) | r.maximum(x1)) < (1 << 24)):
        return b.machine("v_mul_u32_u24", [x0, x1])
    # mul_i24
    if ((r.significant_bits(x0) <= 24) and (r.significant_bits(x1) <= 24)):
        return b.machine("v_mul_i32_i24", [x0, x1])
    # mul_shift_add
    if isinstance(x1, Imm):
        if (((x1.bits - 1)).bit_count() == 1):
            return b.machine("v_lshl_add_u32", [x0, b.const(((x1.bits).bit_length() - 1), 32), x0])
    # mul
    return b.machine("v_mul_lo_u32", [x0, x1])
    return None


def _umulh(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_umulh
    if (not b.vector):
        return b.machine("s_mul_hi_u32", [x0, x1])
    # umulh_24
    if ((r.maximum(x0) | r.maximum(x1)) < (1 << 24)):
        return b.machine("v_mul_hi_u32_u24", [x0, x1])
    # umulh
    return b.machine("v_mul_hi_u32", [x0, x1])
    return None


def _smulh(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_smulh
    if (not b.vector):
        return b.machine("s_mul_hi_i32", [x0, x1])
    # smulh
    return b.machine("v_mul_hi_i32", [x0, x1])
    return None


def _umulw(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_umulw
    if (not b.vector):
        t0 = b.make(g.MUL, [x0, x1], 0)
        t1 = b.make(g.UMULH, [x0, x1], 0)
        return b.make(g.PACK, [t0, t1], 0)
    # umulw
    return b.machine("v_mad_u64_u32", [x0, x1, b.const(0, 64)])
    return None


def _smulw(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_smulw
    if (not b.vector):
        t0 = b.make(g.MUL, [x0, x1], 0)
        t1 = b.make(g.SMULH, [x0, x1], 0)
        return b.make(g.PACK, [t0, t1], 0)
    # smulw
    return b.machine("v_mad_i64_i32", [x0, x1, b.const(0, 64)])
    return None


def _and(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_field
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.LSHR and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if isinstance(t1, Imm):
                if isinstance(x1, Imm):
                    if ((not b.vector) and r.is_low_ones(x1.bits)):
                        return b.machine("s_bfe_u32", [t0, b.const((((x1.bits).bit_length() << 16) | t1.bits), 32)])
    # s_and_not
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t2 = x1.inst.srcs[0]
            t3 = x1.inst.srcs[1]
            if isinstance(t3, Imm) and t3.bits == -1 & r.ones(t3.width):
                if (not b.vector):
                    return b.machine("s_andn2_b32", [x0, t2])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t4 = x0.inst.srcs[0]
            t5 = x0.inst.srcs[1]
            if isinstance(t5, Imm) and t5.bits == -1 & r.ones(t5.width):
                if (not b.vector):
                    return b.machine("s_andn2_b32", [x1, t4])
    # s_and
    if width == 32:
        if (not b.vector):
            return b.machine("s_and_b32", [x0, x1])
    # field
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.LSHR and b.once(x0):
            t6 = x0.inst.srcs[0]
            t7 = x0.inst.srcs[1]
            if isinstance(x1, Imm):
                if r.is_low_ones(x1.bits):
                    return b.machine("v_bfe_u32", [t6, t7, b.const((x1.bits).bit_length(), 32)])
    # and_not
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t8 = x1.inst.srcs[0]
            t9 = x1.inst.srcs[1]
            if isinstance(t9, Imm) and t9.bits == -1 & r.ones(t9.width):
                return b.machine("v_bfi_b32", [t8, b.const(0, 32), x0])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t10 = x0.inst.srcs[0]
            t11 = x0.inst.srcs[1]
            if isinstance(t11, Imm) and t11.bits == -1 & r.ones(t11.width):
                return b.machine("v_bfi_b32", [t10, b.const(0, 32), x1])
    # and
    if width == 32:
        return b.machine("v_and_b32", [x0, x1])
    return None


def _or(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_or_not
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t0 = x1.inst.srcs[0]
            t1 = x1.inst.srcs[1]
            if isinstance(t1, Imm) and t1.bits == -1 & r.ones(t1.width):
                if (not b.vector):
                    return b.machine("s_orn2_b32", [x0, t0])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t2 = x0.inst.srcs[0]
            t3 = x0.inst.srcs[1]
            if isinstance(t3, Imm) and t3.bits == -1 & r.ones(t3.width):
                if (not b.vector):
                    return b.machine("s_orn2_b32", [x1, t2])
    # s_or
    if width == 32:
        if (not b.vector):
            return b.machine("s_or_b32", [x0, x1])
    # insert
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t4 = x0.inst.srcs[0]
            t5 = x0.inst.srcs[1]
            if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
                t6 = x1.inst.srcs[0]
                if isinstance(t6, Temp) and t6.inst.op is g.XOR:
                    t7 = t6.inst.srcs[0]
                    if t7 is t4:
                        t8 = t6.inst.srcs[1]
                        if isinstance(t8, Imm) and t8.bits == -1 & r.ones(t8.width):
                            t9 = x1.inst.srcs[1]
                            return b.machine("v_bfi_b32", [t4, t5, t9])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t10 = x0.inst.srcs[0]
            t11 = x0.inst.srcs[1]
            if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
                t12 = x1.inst.srcs[0]
                t13 = x1.inst.srcs[1]
                if isinstance(t13, Temp) and t13.inst.op is g.XOR:
                    t14 = t13.inst.srcs[0]
                    if t14 is t10:
                        t15 = t13.inst.srcs[1]
                        if isinstance(t15, Imm) and t15.bits == -1 & r.ones(t15.width):
                            return b.machine("v_bfi_b32", [t10, t11, t12])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t16 = x0.inst.srcs[0]
            if isinstance(t16, Temp) and t16.inst.op is g.XOR:
                t17 = t16.inst.srcs[0]
                t18 = t16.inst.srcs[1]
                if isinstance(t18, Imm) and t18.bits == -1 & r.ones(t18.width):
                    t19 = x0.inst.srcs[1]
                    if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
                        t20 = x1.inst.srcs[0]
                        if t20 is t17:
                            t21 = x1.inst.srcs[1]
                            return b.machine("v_bfi_b32", [t17, t21, t19])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t22 = x0.inst.srcs[0]
            t23 = x0.inst.srcs[1]
            if isinstance(t23, Temp) and t23.inst.op is g.XOR:
                t24 = t23.inst.srcs[0]
                t25 = t23.inst.srcs[1]
                if isinstance(t25, Imm) and t25.bits == -1 & r.ones(t25.width):
                    if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
                        t26 = x1.inst.srcs[0]
                        if t26 is t24:
                            t27 = x1.inst.srcs[1]
                            return b.machine("v_bfi_b32", [t24, t27, t22])
    # insert_constant
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t28 = x0.inst.srcs[0]
            t29 = x0.inst.srcs[1]
            if isinstance(t29, Imm):
                if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
                    t30 = x1.inst.srcs[0]
                    t31 = x1.inst.srcs[1]
                    if isinstance(t31, Imm):
                        if ((t29.bits ^ t31.bits) == r.ones(width)):
                            return b.machine("v_bfi_b32", [t29, t28, t30])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t32 = x0.inst.srcs[0]
            t33 = x0.inst.srcs[1]
            if isinstance(t33, Imm):
                if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
                    t34 = x1.inst.srcs[0]
                    t35 = x1.inst.srcs[1]
                    if isinstance(t35, Imm):
                        if ((t35.bits ^ t33.bits) == r.ones(width)):
                            return b.machine("v_bfi_b32", [t35, t34, t32])
    # or_shift
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t36 = x0.inst.srcs[0]
            t37 = x0.inst.srcs[1]
            return b.machine("v_lshl_or_b32", [t36, t37, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.SHL and b.once(x1):
            t38 = x1.inst.srcs[0]
            t39 = x1.inst.srcs[1]
            return b.machine("v_lshl_or_b32", [t38, t39, x0])
    # or_and
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t40 = x0.inst.srcs[0]
            t41 = x0.inst.srcs[1]
            if b.fits(t40, t41, x1):
                return b.machine("v_and_or_b32", [t40, t41, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
            t42 = x1.inst.srcs[0]
            t43 = x1.inst.srcs[1]
            if b.fits(t42, t43, x0):
                return b.machine("v_and_or_b32", [t42, t43, x0])
    # or3
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.OR and b.once(x0):
            t44 = x0.inst.srcs[0]
            t45 = x0.inst.srcs[1]
            if b.fits(t44, t45, x1):
                return b.machine("v_or3_b32", [t44, t45, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.OR and b.once(x1):
            t46 = x1.inst.srcs[0]
            t47 = x1.inst.srcs[1]
            if b.fits(t46, t47, x0):
                return b.machine("v_or3_b32", [t46, t47, x0])
    # or_not
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t48 = x1.inst.srcs[0]
            t49 = x1.inst.srcs[1]
            if isinstance(t49, Imm) and t49.bits == -1 & r.ones(t49.width):
                return b.machine("v_bfi_b32", [t48, x0, b.const((-1), 32)])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t50 = x0.inst.srcs[0]
            t51 = x0.inst.srcs[1]
            if isinstance(t51, Imm) and t51.bits == -1 & r.ones(t51.width):
                return b.machine("v_bfi_b32", [t50, x1, b.const((-1), 32)])
    # or
    if width == 32:
        return b.machine("v_or_b32", [x0, x1])
    return None


def _xor(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_not
    if width == 32:
        if isinstance(x1, Imm) and x1.bits == -1 & r.ones(x1.width):
            if (not b.vector):
                return b.machine("s_not_b32", [x0])
    # s_xor
    if width == 32:
        if (not b.vector):
            return b.machine("s_xor_b32", [x0, x1])
    # xnor
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if isinstance(x1, Imm) and x1.bits == -1 & r.ones(x1.width):
                return b.machine("v_xnor_b32", [t0, t1])
    # not
    if width == 32:
        if isinstance(x1, Imm) and x1.bits == -1 & r.ones(x1.width):
            return b.machine("v_not_b32", [x0])
    # xnor_inner
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t2 = x0.inst.srcs[0]
            t3 = x0.inst.srcs[1]
            if isinstance(t3, Imm) and t3.bits == -1 & r.ones(t3.width):
                return b.machine("v_xnor_b32", [t2, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t4 = x1.inst.srcs[0]
            t5 = x1.inst.srcs[1]
            if isinstance(t5, Imm) and t5.bits == -1 & r.ones(t5.width):
                return b.machine("v_xnor_b32", [t4, x0])
    # insert_by_xor
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t6 = x0.inst.srcs[0]
            if isinstance(t6, Temp) and t6.inst.op is g.XOR:
                t7 = t6.inst.srcs[0]
                t8 = t6.inst.srcs[1]
                t9 = x0.inst.srcs[1]
                if x1 is t8:
                    return b.machine("v_bfi_b32", [t9, t7, t8])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t10 = x0.inst.srcs[0]
            t11 = x0.inst.srcs[1]
            if isinstance(t11, Temp) and t11.inst.op is g.XOR:
                t12 = t11.inst.srcs[0]
                t13 = t11.inst.srcs[1]
                if x1 is t13:
                    return b.machine("v_bfi_b32", [t10, t12, t13])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
            t14 = x1.inst.srcs[0]
            if isinstance(t14, Temp) and t14.inst.op is g.XOR:
                t15 = t14.inst.srcs[0]
                t16 = t14.inst.srcs[1]
                if t16 is x0:
                    t17 = x1.inst.srcs[1]
                    return b.machine("v_bfi_b32", [t17, t15, x0])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
            t18 = x1.inst.srcs[0]
            t19 = x1.inst.srcs[1]
            if isinstance(t19, Temp) and t19.inst.op is g.XOR:
                t20 = t19.inst.srcs[0]
                t21 = t19.inst.srcs[1]
                if t21 is x0:
                    return b.machine("v_bfi_b32", [t18, t20, x0])
    # insert_by_xor_swapped
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t22 = x0.inst.srcs[0]
            if isinstance(t22, Temp) and t22.inst.op is g.XOR:
                t23 = t22.inst.srcs[0]
                t24 = t22.inst.srcs[1]
                t25 = x0.inst.srcs[1]
                if x1 is t23:
                    return b.machine("v_bfi_b32", [t25, t24, t23])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.AND and b.once(x0):
            t26 = x0.inst.srcs[0]
            t27 = x0.inst.srcs[1]
            if isinstance(t27, Temp) and t27.inst.op is g.XOR:
                t28 = t27.inst.srcs[0]
                t29 = t27.inst.srcs[1]
                if x1 is t28:
                    return b.machine("v_bfi_b32", [t26, t29, t28])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
            t30 = x1.inst.srcs[0]
            if isinstance(t30, Temp) and t30.inst.op is g.XOR:
                t31 = t30.inst.srcs[0]
                if t31 is x0:
                    t32 = t30.inst.srcs[1]
                    t33 = x1.inst.srcs[1]
                    return b.machine("v_bfi_b32", [t33, t32, x0])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.AND and b.once(x1):
            t34 = x1.inst.srcs[0]
            t35 = x1.inst.srcs[1]
            if isinstance(t35, Temp) and t35.inst.op is g.XOR:
                t36 = t35.inst.srcs[0]
                if t36 is x0:
                    t37 = t35.inst.srcs[1]
                    return b.machine("v_bfi_b32", [t34, t37, x0])
    # xor3
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.XOR and b.once(x0):
            t38 = x0.inst.srcs[0]
            t39 = x0.inst.srcs[1]
            if (b.fits(t38, t39, x1) and b.has("v_xor3_b32")):
                return b.machine("v_xor3_b32", [t38, t39, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.XOR and b.once(x1):
            t40 = x1.inst.srcs[0]
            t41 = x1.inst.srcs[1]
            if (b.fits(t40, t41, x0) and b.has("v_xor3_b32")):
                return b.machine("v_xor3_b32", [t40, t41, x0])
    # xor
    if width == 32:
        return b.machine("v_xor_b32", [x0, x1])
    return None


def _shl(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_shl
    if width == 32:
        if (not b.vector):
            return b.machine("s_lshl_b32", [x0, x1])
    # s_shl64
    if width == 64:
        if (not b.vector):
            return b.machine("s_lshl_b64", [x0, x1])
    # shl_add
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.ADD and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if b.fits(t0, t1, x1):
                return b.machine("v_add_lshl_u32", [t0, t1, x1])
    # shl
    if width == 32:
        return b.machine("v_lshlrev_b32", [x1, x0])
    # shl64
    if width == 64:
        return b.machine("v_lshlrev_b64", [x1, x0])
    return None


def _lshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_lshr
    if width == 32:
        if (not b.vector):
            return b.machine("s_lshr_b32", [x0, x1])
    # s_lshr64
    if width == 64:
        if (not b.vector):
            return b.machine("s_lshr_b64", [x0, x1])
    # lshr_field
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if isinstance(t1, Imm):
                if isinstance(x1, Imm):
                    if ((t1.bits <= x1.bits) and x1.bits):
                        return b.machine("v_bfe_u32", [t0, b.const((x1.bits - t1.bits), 32), b.const((32 - x1.bits), 32)])
    # lshr
    if width == 32:
        return b.machine("v_lshrrev_b32", [x1, x0])
    # lshr64
    if width == 64:
        return b.machine("v_lshrrev_b64", [x1, x0])
    return None


def _ashr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_ashr_field
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL:
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if isinstance(t1, Imm):
                if isinstance(x1, Imm):
                    if ((not b.vector) and (t1.bits <= x1.bits)):
                        return b.machine("s_bfe_i32", [t0, b.const((((32 - x1.bits) << 16) | (x1.bits - t1.bits)), 32)])
    # s_ashr
    if width == 32:
        if (not b.vector):
            return b.machine("s_ashr_i32", [x0, x1])
    # s_ashr64
    if width == 64:
        if (not b.vector):
            return b.machine("s_ashr_i64", [x0, x1])
    # ashr_field
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.SHL:
            t2 = x0.inst.srcs[0]
            t3 = x0.inst.srcs[1]
            if isinstance(t3, Imm):
                if isinstance(x1, Imm):
                    if ((t3.bits <= x1.bits) and x1.bits):
                        return b.machine("v_bfe_i32", [t2, b.const((x1.bits - t3.bits), 32), b.const((32 - x1.bits), 32)])
    # ashr
    if width == 32:
        return b.machine("v_ashrrev_i32", [x1, x0])
    # ashr64
    if width == 64:
        return b.machine("v_ashrrev_i64", [x1, x0])
    return None


def _fshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    # s_fshr
    if (not b.vector):
        t0 = b.const(31, 32)
        t1 = b.machine("s_lshr_b64", [b.make(g.PACK, [x1, x0], 0), b.make(g.AND, [x2, t0], 0)])
        return b.make(g.LO, [t1], 0)
    # fshr
    return b.machine("v_alignbit_b32", [x0, x1, x2])
    return None


def _smin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_smin
    if (not b.vector):
        return b.machine("s_min_i32", [x0, x1])
    # smin_clamp
    if isinstance(x0, Temp) and x0.inst.op is g.SMAX and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if isinstance(t1, Imm):
            if isinstance(x1, Imm):
                if (t1.signed() <= x1.signed()):
                    return b.machine("v_med3_i32", [t0, t1, x1])
    # smin3
    if isinstance(x0, Temp) and x0.inst.op is g.SMIN and b.once(x0):
        t2 = x0.inst.srcs[0]
        t3 = x0.inst.srcs[1]
        if b.fits(t2, t3, x1):
            return b.machine("v_min3_i32", [t2, t3, x1])
    if isinstance(x1, Temp) and x1.inst.op is g.SMIN and b.once(x1):
        t4 = x1.inst.srcs[0]
        t5 = x1.inst.srcs[1]
        if b.fits(t4, t5, x0):
            return b.machine("v_min3_i32", [t4, t5, x0])
    # smin
    return b.machine("v_min_i32", [x0, x1])
    return None


def _smax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_abs
    if isinstance(x1, Temp) and x1.inst.op is g.SUB:
        t0 = x1.inst.srcs[0]
        if isinstance(t0, Imm) and t0.bits == 0:
            t1 = x1.inst.srcs[1]
            if t1 is x0:
                if (not b.vector):
                    return b.machine("s_abs_i32", [x0])
    if isinstance(x0, Temp) and x0.inst.op is g.SUB:
        t2 = x0.inst.srcs[0]
        if isinstance(t2, Imm) and t2.bits == 0:
            t3 = x0.inst.srcs[1]
            if x1 is t3:
                if (not b.vector):
                    return b.machine("s_abs_i32", [t3])
    # s_smax
    if (not b.vector):
        return b.machine("s_max_i32", [x0, x1])
    # smax_clamp
    if isinstance(x0, Temp) and x0.inst.op is g.SMIN and b.once(x0):
        t4 = x0.inst.srcs[0]
        t5 = x0.inst.srcs[1]
        if isinstance(t5, Imm):
            if isinstance(x1, Imm):
                if (x1.signed() <= t5.signed()):
                    return b.machine("v_med3_i32", [t4, x1, t5])
    # smax3
    if isinstance(x0, Temp) and x0.inst.op is g.SMAX and b.once(x0):
        t6 = x0.inst.srcs[0]
        t7 = x0.inst.srcs[1]
        if b.fits(t6, t7, x1):
            return b.machine("v_max3_i32", [t6, t7, x1])
    if isinstance(x1, Temp) and x1.inst.op is g.SMAX and b.once(x1):
        t8 = x1.inst.srcs[0]
        t9 = x1.inst.srcs[1]
        if b.fits(t8, t9, x0):
            return b.machine("v_max3_i32", [t8, t9, x0])
    # smax
    return b.machine("v_max_i32", [x0, x1])
    return None


def _umin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_umin
    if (not b.vector):
        return b.machine("s_min_u32", [x0, x1])
    # umin_clamp
    if isinstance(x0, Temp) and x0.inst.op is g.UMAX and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if isinstance(t1, Imm):
            if isinstance(x1, Imm):
                if (t1.bits <= x1.bits):
                    return b.machine("v_med3_u32", [t0, t1, x1])
    # umin3
    if isinstance(x0, Temp) and x0.inst.op is g.UMIN and b.once(x0):
        t2 = x0.inst.srcs[0]
        t3 = x0.inst.srcs[1]
        if b.fits(t2, t3, x1):
            return b.machine("v_min3_u32", [t2, t3, x1])
    if isinstance(x1, Temp) and x1.inst.op is g.UMIN and b.once(x1):
        t4 = x1.inst.srcs[0]
        t5 = x1.inst.srcs[1]
        if b.fits(t4, t5, x0):
            return b.machine("v_min3_u32", [t4, t5, x0])
    # umin
    return b.machine("v_min_u32", [x0, x1])
    return None


def _umax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_umax
    if (not b.vector):
        return b.machine("s_max_u32", [x0, x1])
    # umax3
    if isinstance(x0, Temp) and x0.inst.op is g.UMAX and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if b.fits(t0, t1, x1):
            return b.machine("v_max3_u32", [t0, t1, x1])
    if isinstance(x1, Temp) and x1.inst.op is g.UMAX and b.once(x1):
        t2 = x1.inst.srcs[0]
        t3 = x1.inst.srcs[1]
        if b.fits(t2, t3, x0):
            return b.machine("v_max3_u32", [t2, t3, x0])
    # umax
    return b.machine("v_max_u32", [x0, x1])
    return None


def _popcount(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # s_popcount
    if (not b.vector):
        return b.machine("s_bcnt1_i32_b32", [x0])
    # popcount
    return b.machine("v_bcnt_u32_b32", [x0, b.const(0, 32)])
    return None


def _clz(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # s_clz
    if (not b.vector):
        return b.machine("s_flbit_i32_b32", [x0])
    # clz
    return b.machine("v_ffbh_u32", [x0])
    return None


def _ctz(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # s_ctz
    if (not b.vector):
        return b.machine("s_ff1_i32_b32", [x0])
    # ctz
    return b.machine("v_ffbl_b32", [x0])
    return None


def _reverse(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # s_reverse
    if (not b.vector):
        return b.machine("s_brev_b32", [x0])
    # reverse
    return b.machine("v_bfrev_b32", [x0])
    return None


def _eq(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # eq
    if (b.vector and (x0.width == 32)):
        return b.machine("v_cmp_eq_u32", [x0, x1])
    # eq64
    if b.vector:
        return b.machine("v_cmp_eq_u64", [x0, x1])
    return None


def _ne(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ne
    if (b.vector and (x0.width == 32)):
        return b.machine("v_cmp_ne_u32", [x0, x1])
    # ne64
    if b.vector:
        return b.machine("v_cmp_ne_u64", [x0, x1])
    return None


def _ult(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ult
    if (b.vector and (x0.width == 32)):
        return b.machine("v_cmp_lt_u32", [x0, x1])
    # ult64
    if b.vector:
        return b.machine("v_cmp_lt_u64", [x0, x1])
    return None


def _ule(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # ule
    if (b.vector and (x0.width == 32)):
        return b.machine("v_cmp_le_u32", [x0, x1])
    # ule64
    if b.vector:
        return b.machine("v_cmp_le_u64", [x0, x1])
    return None


def _slt(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # slt
    if (b.vector and (x0.width == 32)):
        return b.machine("v_cmp_lt_i32", [x0, x1])
    # slt64
    if b.vector:
        return b.machine("v_cmp_lt_i64", [x0, x1])
    return None


def _sle(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # sle
    if (b.vector and (x0.width == 32)):
        return b.machine("v_cmp_le_i32", [x0, x1])
    # sle64
    if b.vector:
        return b.machine("v_cmp_le_i64", [x0, x1])
    return None


def _select(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    # select
    if b.vector:
        return b.machine("v_cndmask_b32", [x2, x1, x0])
    return None


def _lo(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # lo_add
    if isinstance(x0, Temp) and x0.inst.op is g.ADD and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        t2 = b.make(g.LO, [t0], 0)
        t3 = b.make(g.LO, [t1], 0)
        return b.make(g.ADD, [t2, t3], 0)
    # lo_sub
    if isinstance(x0, Temp) and x0.inst.op is g.SUB and b.once(x0):
        t4 = x0.inst.srcs[0]
        t5 = x0.inst.srcs[1]
        t6 = b.make(g.LO, [t4], 0)
        t7 = b.make(g.LO, [t5], 0)
        return b.make(g.SUB, [t6, t7], 0)
    # lo_shl
    if isinstance(x0, Temp) and x0.inst.op is g.SHL and b.once(x0):
        t8 = x0.inst.srcs[0]
        t9 = x0.inst.srcs[1]
        if isinstance(t9, Imm):
            t10 = b.make(g.LO, [t8], 0)
            return b.make(g.SHL, [t10, t9], 0)
    # lo_lshr
    if isinstance(x0, Temp) and x0.inst.op is g.LSHR and b.once(x0):
        t11 = x0.inst.srcs[0]
        t12 = x0.inst.srcs[1]
        if isinstance(t12, Imm):
            if b.vector:
                t13 = b.make(g.HI, [t11], 0)
                t14 = b.make(g.LO, [t11], 0)
                return b.make(g.FSHR, [t13, t14, t12], 0)
    # lo_ashr
    if isinstance(x0, Temp) and x0.inst.op is g.ASHR and b.once(x0):
        t15 = x0.inst.srcs[0]
        t16 = x0.inst.srcs[1]
        if isinstance(t16, Imm):
            if b.vector:
                t17 = b.make(g.HI, [t15], 0)
                t18 = b.make(g.LO, [t15], 0)
                return b.make(g.FSHR, [t17, t18, t16], 0)
    # lo_umulw
    if isinstance(x0, Temp) and x0.inst.op is g.UMULW and b.once(x0):
        t19 = x0.inst.srcs[0]
        t20 = x0.inst.srcs[1]
        return b.make(g.MUL, [t19, t20], 0)
    # lo_smulw
    if isinstance(x0, Temp) and x0.inst.op is g.SMULW and b.once(x0):
        t21 = x0.inst.srcs[0]
        t22 = x0.inst.srcs[1]
        return b.make(g.MUL, [t21, t22], 0)
    return None


def _hi(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # hi_umulw
    if isinstance(x0, Temp) and x0.inst.op is g.UMULW and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        return b.make(g.UMULH, [t0, t1], 0)
    # hi_smulw
    if isinstance(x0, Temp) and x0.inst.op is g.SMULW and b.once(x0):
        t2 = x0.inst.srcs[0]
        t3 = x0.inst.srcs[1]
        return b.make(g.SMULH, [t2, t3], 0)
    return None


def _pack16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # s_pack_high
    if isinstance(x0, Temp) and x0.inst.op is g.HI16:
        t0 = x0.inst.srcs[0]
        if isinstance(x1, Temp) and x1.inst.op is g.HI16:
            t1 = x1.inst.srcs[0]
            if (not b.vector):
                return b.machine("s_pack_hh_b32_b16", [t0, t1])
    # s_pack_low_high
    if isinstance(x1, Temp) and x1.inst.op is g.HI16:
        t2 = x1.inst.srcs[0]
        if (not b.vector):
            return b.machine("s_pack_lh_b32_b16", [b.make(g.WIDEN, [x0], 0), t2])
    # s_pack
    if (not b.vector):
        return b.machine("s_pack_ll_b32_b16", [b.make(g.WIDEN, [x0], 0), b.make(g.WIDEN, [x1], 0)])
    # pack_high
    if isinstance(x0, Temp) and x0.inst.op is g.HI16:
        t3 = x0.inst.srcs[0]
        if isinstance(x1, Temp) and x1.inst.op is g.HI16:
            t4 = x1.inst.srcs[0]
            return b.machine("v_perm_b32", [t4, t3, b.const(0x7060302, 32)])
    # pack_high_low
    if isinstance(x0, Temp) and x0.inst.op is g.HI16:
        t5 = x0.inst.srcs[0]
        return b.machine("v_alignbit_b32", [b.make(g.WIDEN, [x1], 0), t5, b.const(16, 32)])
    # pack_low_high
    if isinstance(x1, Temp) and x1.inst.op is g.HI16:
        t6 = x1.inst.srcs[0]
        return b.machine("v_perm_b32", [t6, b.make(g.WIDEN, [x0], 0), b.const(0x7060100, 32)])
    # pack_clean
    if isinstance(x0, Temp) and x0.inst.op is g.LO16:
        t7 = x0.inst.srcs[0]
        if (r.maximum(t7) <= 0xffff):
            return b.machine("v_lshl_or_b32", [b.make(g.WIDEN, [x1], 0), b.const(16, 32), t7])
    # pack
    return b.machine("v_perm_b32", [b.make(g.WIDEN, [x1], 0), b.make(g.WIDEN, [x0], 0), b.const(0x5040100, 32)])
    return None


def _hi16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # s_high
    if (not b.vector):
        return b.machine("s_lshr_b32", [x0, b.const(16, 32)])
    # high
    return b.machine("v_lshrrev_b32", [b.const(16, 32), x0])
    return None


def _fadd(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # fuse
    if isinstance(x0, Temp) and x0.inst.op is g.FMUL and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if ((flags & g.CONTRACT != 0) and (x0.inst.flags & g.CONTRACT != 0)):
            return b.make(g.FMA, [t0, t1, x1], flags & g.FAST_MATH)
    if isinstance(x1, Temp) and x1.inst.op is g.FMUL and b.once(x1):
        t2 = x1.inst.srcs[0]
        t3 = x1.inst.srcs[1]
        if ((flags & g.CONTRACT != 0) and (x1.inst.flags & g.CONTRACT != 0)):
            return b.make(g.FMA, [t2, t3, x0], flags & g.FAST_MATH)
    # fuse_negated
    if isinstance(x0, Temp) and x0.inst.op is g.FNEG and b.once(x0):
        t4 = x0.inst.srcs[0]
        if isinstance(t4, Temp) and t4.inst.op is g.FMUL and b.once(t4):
            t5 = t4.inst.srcs[0]
            t6 = t4.inst.srcs[1]
            if ((flags & g.CONTRACT != 0) and (t4.inst.flags & g.CONTRACT != 0)):
                t7 = b.make(g.FNEG, [t5], 0)
                return b.make(g.FMA, [t7, t6, x1], flags & g.FAST_MATH)
    if isinstance(x1, Temp) and x1.inst.op is g.FNEG and b.once(x1):
        t8 = x1.inst.srcs[0]
        if isinstance(t8, Temp) and t8.inst.op is g.FMUL and b.once(t8):
            t9 = t8.inst.srcs[0]
            t10 = t8.inst.srcs[1]
            if ((flags & g.CONTRACT != 0) and (t8.inst.flags & g.CONTRACT != 0)):
                t11 = b.make(g.FNEG, [t9], 0)
                return b.make(g.FMA, [t11, t10, x0], flags & g.FAST_MATH)
    # fsub16
    if width == 16:
        if isinstance(x1, Temp) and x1.inst.op is g.FNEG:
            t12 = x1.inst.srcs[0]
            return b.machine("v_sub_f16", [x0, t12])
    if width == 16:
        if isinstance(x0, Temp) and x0.inst.op is g.FNEG:
            t13 = x0.inst.srcs[0]
            return b.machine("v_sub_f16", [x1, t13])
    # fsub32
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.FNEG:
            t14 = x1.inst.srcs[0]
            return b.machine("v_sub_f32", [x0, t14])
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.FNEG:
            t15 = x0.inst.srcs[0]
            return b.machine("v_sub_f32", [x1, t15])
    # fadd16
    if width == 16:
        return b.machine("v_add_f16", [x0, x1])
    # fadd32
    if width == 32:
        return b.machine("v_add_f32", [x0, x1])
    # fadd64
    if width == 64:
        return b.machine("v_add_f64", [x0, x1])
    return None


def _fmul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # fmul16
    if width == 16:
        return b.machine("v_mul_f16", [x0, x1])
    # fmul32
    if width == 32:
        return b.machine("v_mul_f32", [x0, x1])
    # fmul64
    if width == 64:
        return b.machine("v_mul_f64", [x0, x1])
    return None


def _fma(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    # fma16
    if width == 16:
        return b.machine("v_fma_f16", [x0, x1, x2])
    # fma32
    if width == 32:
        return b.machine("v_fma_f32", [x0, x1, x2])
    # fma64
    if width == 64:
        return b.machine("v_fma_f64", [x0, x1, x2])
    return None


def _fmin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # fmin3
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.FMIN and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if b.fits(t0, t1, x1):
                return b.machine("v_min3_f32", [t0, t1, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.FMIN and b.once(x1):
            t2 = x1.inst.srcs[0]
            t3 = x1.inst.srcs[1]
            if b.fits(t2, t3, x0):
                return b.machine("v_min3_f32", [t2, t3, x0])
    # fmin16
    if width == 16:
        return b.machine("v_min_f16", [x0, x1])
    # fmin32
    if width == 32:
        return b.machine("v_min_f32", [x0, x1])
    # fmin64
    if width == 64:
        return b.machine("v_min_f64", [x0, x1])
    return None


def _fmax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # fmax3
    if width == 32:
        if isinstance(x0, Temp) and x0.inst.op is g.FMAX and b.once(x0):
            t0 = x0.inst.srcs[0]
            t1 = x0.inst.srcs[1]
            if b.fits(t0, t1, x1):
                return b.machine("v_max3_f32", [t0, t1, x1])
    if width == 32:
        if isinstance(x1, Temp) and x1.inst.op is g.FMAX and b.once(x1):
            t2 = x1.inst.srcs[0]
            t3 = x1.inst.srcs[1]
            if b.fits(t2, t3, x0):
                return b.machine("v_max3_f32", [t2, t3, x0])
    # fmax16
    if width == 16:
        return b.machine("v_max_f16", [x0, x1])
    # fmax32
    if width == 32:
        return b.machine("v_max_f32", [x0, x1])
    # fmax64
    if width == 64:
        return b.machine("v_max_f64", [x0, x1])
    return None


def _fpext(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # fpext
    return b.machine("v_cvt_f32_f16", [x0])
    return None


def _fptrunc(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # fptrunc
    return b.machine("v_cvt_f16_f32", [x0])
    return None


def _uitofp(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # byte1_to_float
    if isinstance(x0, Temp) and x0.inst.op is g.AND:
        t0 = x0.inst.srcs[0]
        if isinstance(t0, Temp) and t0.inst.op is g.LSHR:
            t1 = t0.inst.srcs[0]
            t2 = t0.inst.srcs[1]
            if isinstance(t2, Imm) and t2.bits == 8:
                t3 = x0.inst.srcs[1]
                if isinstance(t3, Imm) and t3.bits == 255:
                    return b.machine("v_cvt_f32_ubyte1", [t1])
    # byte2_to_float
    if isinstance(x0, Temp) and x0.inst.op is g.AND:
        t4 = x0.inst.srcs[0]
        if isinstance(t4, Temp) and t4.inst.op is g.LSHR:
            t5 = t4.inst.srcs[0]
            t6 = t4.inst.srcs[1]
            if isinstance(t6, Imm) and t6.bits == 16:
                t7 = x0.inst.srcs[1]
                if isinstance(t7, Imm) and t7.bits == 255:
                    return b.machine("v_cvt_f32_ubyte2", [t5])
    # byte3_to_float
    if isinstance(x0, Temp) and x0.inst.op is g.LSHR:
        t8 = x0.inst.srcs[0]
        t9 = x0.inst.srcs[1]
        if isinstance(t9, Imm) and t9.bits == 24:
            return b.machine("v_cvt_f32_ubyte3", [t8])
    # byte0_to_float
    if isinstance(x0, Temp) and x0.inst.op is g.AND:
        t10 = x0.inst.srcs[0]
        t11 = x0.inst.srcs[1]
        if isinstance(t11, Imm) and t11.bits == 255:
            return b.machine("v_cvt_f32_ubyte0", [t10])
    # uitofp
    return b.machine("v_cvt_f32_u32", [x0])
    return None


def _pk_fadd(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    # fuse_packed
    if isinstance(x0, Temp) and x0.inst.op is g.PK_FMUL and b.once(x0):
        t0 = x0.inst.srcs[0]
        t1 = x0.inst.srcs[1]
        if ((flags & g.CONTRACT != 0) and (x0.inst.flags & g.CONTRACT != 0)):
            return b.make(g.PK_FMA, [t0, t1, x1], flags & g.FAST_MATH)
    if isinstance(x1, Temp) and x1.inst.op is g.PK_FMUL and b.once(x1):
        t2 = x1.inst.srcs[0]
        t3 = x1.inst.srcs[1]
        if ((flags & g.CONTRACT != 0) and (x1.inst.flags & g.CONTRACT != 0)):
            return b.make(g.PK_FMA, [t2, t3, x0], flags & g.FAST_MATH)
    return None


def _fneg(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # fneg16
    if width == 16:
        t0 = b.make(g.WIDEN, [x0], 0)
        t1 = b.const(0x8000, width)
        return b.make(g.XOR, [t0, t1], 0)
    # fneg32
    if width == 32:
        t2 = b.const(0x80000000, width)
        return b.make(g.XOR, [x0, t2], 0)
    # fneg64
    if width == 64:
        t3 = b.make(g.LO, [x0], 0)
        t4 = b.make(g.HI, [x0], 0)
        t5 = b.const(0x80000000, 32)
        t6 = b.make(g.XOR, [t4, t5], 0)
        return b.make(g.PACK, [t3, t6], 0)
    return None


def _fabs(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    # fabs16
    if width == 16:
        t0 = b.make(g.WIDEN, [x0], 0)
        t1 = b.const(0x7fff, width)
        return b.make(g.AND, [t0, t1], 0)
    # fabs32
    if width == 32:
        t2 = b.const(0x7fffffff, width)
        return b.make(g.AND, [x0, t2], 0)
    # fabs64
    if width == 64:
        t3 = b.make(g.LO, [x0], 0)
        t4 = b.make(g.HI, [x0], 0)
        t5 = b.const(0x7fffffff, 32)
        t6 = b.make(g.AND, [t4, t5], 0)
        return b.make(g.PACK, [t3, t6], 0)
    return None
