"""Made from select.rules by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_INST, Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef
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
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 1:
                        if b.once(x0):
                            # s_add_shift1
                            return b.machine("s_lshl1_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 1:
                        if b.once(x1):
                            # s_add_shift1
                            return b.machine("s_lshl1_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 2:
                        if b.once(x0):
                            # s_add_shift2
                            return b.machine("s_lshl2_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 2:
                        if b.once(x1):
                            # s_add_shift2
                            return b.machine("s_lshl2_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 3:
                        if b.once(x0):
                            # s_add_shift3
                            return b.machine("s_lshl3_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 3:
                        if b.once(x1):
                            # s_add_shift3
                            return b.machine("s_lshl3_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 4:
                        if b.once(x0):
                            # s_add_shift4
                            return b.machine("s_lshl4_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 4:
                        if b.once(x1):
                            # s_add_shift4
                            return b.machine("s_lshl4_add_u32", [x10, x0])
            # s_add
            return b.machine("s_add_i32", [x0, x1])
        if b.vector:
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if (r.maximum(x00) | r.maximum(x01)) < (1 << 24):
                        # mad_u24
                        return b.machine("v_mad_u32_u24", [x00, x01, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if (r.maximum(x10) | r.maximum(x11)) < (1 << 24):
                        # mad_u24
                        return b.machine("v_mad_u32_u24", [x10, x11, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if r.significant_bits(x00) <= 24:
                        if r.significant_bits(x01) <= 24:
                            # mad_i24
                            return b.machine("v_mad_i32_i24", [x00, x01, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if r.significant_bits(x10) <= 24:
                        if r.significant_bits(x11) <= 24:
                            # mad_i24
                            return b.machine("v_mad_i32_i24", [x10, x11, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    # add_shift
                    return b.machine("v_lshl_add_u32", [x00, x01, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    # add_shift
                    return b.machine("v_lshl_add_u32", [x10, x11, x0])
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # add3
                        return b.machine("v_add3_u32", [x00, x01, x1])
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.fits(x10, x11, x0):
                        # add3
                        return b.machine("v_add3_u32", [x10, x11, x0])
    if b.vector:
        if i0.op is g.POPCOUNT:
            x00 = i0.srcs[0]
            if b.once(x0):
                # add_popcount
                return b.machine("v_bcnt_u32_b32", [x00, x1])
        if i1.op is g.POPCOUNT:
            x10 = i1.srcs[0]
            if b.once(x1):
                # add_popcount
                return b.machine("v_bcnt_u32_b32", [x10, x0])
    if width == 32:
        if b.vector:
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # add_xor
                        return b.machine("v_xad_u32", [x00, x01, x1])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.fits(x10, x11, x0):
                        # add_xor
                        return b.machine("v_xad_u32", [x10, x11, x0])
            if i0.op is g.SELECT:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 1:
                        x02 = i0.srcs[2]
                        if isinstance(x02, Imm):
                            if x02.bits == 0:
                                if b.once(x0):
                                    # add_condition
                                    return b.machine("v_addc_u32", [x1, b.const(0, 32), x00])
            if i1.op is g.SELECT:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 1:
                        x12 = i1.srcs[2]
                        if isinstance(x12, Imm):
                            if x12.bits == 0:
                                if b.once(x1):
                                    # add_condition
                                    return b.machine("v_addc_u32", [x0, b.const(0, 32), x10])
            # add
            return b.machine("v_add_u32", [x0, x1])
    if b.vector:
        if i0.op is g.UMULW:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0):
                # mad_u64
                return b.machine("v_mad_u64_u32", [x00, x01, x1])
        if i1.op is g.UMULW:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1):
                # mad_u64
                return b.machine("v_mad_u64_u32", [x10, x11, x0])
        if i0.op is g.SMULW:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0):
                # mad_i64
                return b.machine("v_mad_i64_i32", [x00, x01, x1])
        if i1.op is g.SMULW:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1):
                # mad_i64
                return b.machine("v_mad_i64_i32", [x10, x11, x0])
    if width == 64:
        if b.vector:
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if b.once(x0):
                        if b.has("v_lshl_add_u64"):
                            if x01.bits <= 4:
                                # add_shift64
                                return b.machine("v_lshl_add_u64", [x00, x01, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if b.once(x1):
                        if b.has("v_lshl_add_u64"):
                            if x11.bits <= 4:
                                # add_shift64
                                return b.machine("v_lshl_add_u64", [x10, x11, x0])
    if b.vector:
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.PACK:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                if isinstance(x001, Imm):
                    if x001.bits == 0:
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm):
                            if b.once(x0):
                                if x01.bits < 32:
                                    # add_scaled
                                    return b.machine("v_mad_u64_u32", [x000, b.const(1 << x01.bits, 32), x1])
        if i1.op is g.SHL:
            x10 = i1.srcs[0]
            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
            if i10.op is g.PACK:
                x100 = i10.srcs[0]
                x101 = i10.srcs[1]
                if isinstance(x101, Imm):
                    if x101.bits == 0:
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm):
                            if b.once(x1):
                                if x11.bits < 32:
                                    # add_scaled
                                    return b.machine("v_mad_u64_u32", [x100, b.const(1 << x11.bits, 32), x0])
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.PACK:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                if i001.op is g.ASHR:
                    x0010 = i001.srcs[0]
                    if x0010 is x000:
                        x0011 = i001.srcs[1]
                        if isinstance(x0011, Imm):
                            if x0011.bits == 31:
                                x01 = i0.srcs[1]
                                if isinstance(x01, Imm):
                                    if b.once(x0):
                                        if x01.bits < 31:
                                            # add_scaled_signed
                                            return b.machine("v_mad_i64_i32", [x000, b.const(1 << x01.bits, 32), x1])
        if i1.op is g.SHL:
            x10 = i1.srcs[0]
            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
            if i10.op is g.PACK:
                x100 = i10.srcs[0]
                x101 = i10.srcs[1]
                i101 = x101.inst if isinstance(x101, Temp) else NO_INST
                if i101.op is g.ASHR:
                    x1010 = i101.srcs[0]
                    if x1010 is x100:
                        x1011 = i101.srcs[1]
                        if isinstance(x1011, Imm):
                            if x1011.bits == 31:
                                x11 = i1.srcs[1]
                                if isinstance(x11, Imm):
                                    if b.once(x1):
                                        if x11.bits < 31:
                                            # add_scaled_signed
                                            return b.machine("v_mad_i64_i32", [x100, b.const(1 << x11.bits, 32), x0])
    if width == 64:
        if b.vector:
            if b.has("v_lshl_add_u64"):
                # add64
                return b.machine("v_lshl_add_u64", [x0, b.const(0, 32), x1])
    return None


def _sub(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            # s_sub
            return b.machine("s_sub_i32", [x0, x1])
        if b.vector:
            if i1.op is g.SELECT:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 1:
                        x12 = i1.srcs[2]
                        if isinstance(x12, Imm):
                            if x12.bits == 0:
                                if b.once(x1):
                                    # sub_condition
                                    return b.machine("v_subb_u32", [x0, b.const(0, 32), x10])
            # sub
            return b.machine("v_sub_u32", [x0, x1])
    return None


def _mul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if width == 32:
        if not b.vector:
            # s_mul
            return b.machine("s_mul_i32", [x0, x1])
        if b.vector:
            if (r.maximum(x0) | r.maximum(x1)) < (1 << 24):
                # mul_u24
                return b.machine("v_mul_u32_u24", [x0, x1])
            if r.significant_bits(x0) <= 24:
                if r.significant_bits(x1) <= 24:
                    # mul_i24
                    return b.machine("v_mul_i32_i24", [x0, x1])
            if isinstance(x1, Imm):
                if x1.bits > 2:
                    if r.is_power_of_two(x1.bits - 1):
                        # mul_shift_add
                        return b.machine("v_lshl_add_u32", [x0, b.const((x1.bits).bit_length() - 1, 32), x0])
            # mul
            return b.machine("v_mul_lo_u32", [x0, x1])
    return None


def _umulh(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if not b.vector:
        # s_umulh
        return b.machine("s_mul_hi_u32", [x0, x1])
    if b.vector:
        if (r.maximum(x0) | r.maximum(x1)) < (1 << 24):
            # umulh_24
            return b.machine("v_mul_hi_u32_u24", [x0, x1])
        # umulh
        return b.machine("v_mul_hi_u32", [x0, x1])
    return None


def _smulh(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if not b.vector:
        # s_smulh
        return b.machine("s_mul_hi_i32", [x0, x1])
    if b.vector:
        # smulh
        return b.machine("v_mul_hi_i32", [x0, x1])
    return None


def _umulw(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if not b.vector:
        # s_umulw
        t0 = b.make(g.MUL, [x0, x1], 0)
        t1 = b.make(g.UMULH, [x0, x1], 0)
        return b.make(g.PACK, [t0, t1], 0)
    if b.vector:
        # umulw
        return b.machine("v_mad_u64_u32", [x0, x1, b.const(0, 64)])
    return None


def _smulw(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if not b.vector:
        # s_smulw
        t0 = b.make(g.MUL, [x0, x1], 0)
        t1 = b.make(g.SMULH, [x0, x1], 0)
        return b.make(g.PACK, [t0, t1], 0)
    if b.vector:
        # smulw
        return b.machine("v_mad_i64_i32", [x0, x1, b.const(0, 64)])
    return None


def _and(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            if i0.op is g.LSHR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if isinstance(x1, Imm):
                        if b.once(x0):
                            if x01.bits < 32:
                                if r.is_low_ones(x1.bits):
                                    # s_field
                                    return b.machine("s_bfe_u32", [x00, b.const(((x1.bits).bit_length() << 16) | x01.bits, 32)])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 0xffffffff:
                        if b.once(x1):
                            # s_and_not
                            return b.machine("s_andn2_b32", [x0, x10])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 0xffffffff:
                        if b.once(x0):
                            # s_and_not
                            return b.machine("s_andn2_b32", [x1, x00])
            # s_and
            return b.machine("s_and_b32", [x0, x1])
        if b.vector:
            if i0.op is g.LSHR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm):
                    if b.once(x0):
                        if r.is_low_ones(x1.bits):
                            if x1.bits != r.ones(width):
                                # field
                                return b.machine("v_bfe_u32", [x00, x01, b.const((x1.bits).bit_length(), 32)])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 0xffffffff:
                        if b.once(x1):
                            # and_not
                            return b.machine("v_bfi_b32", [x10, b.const(0, 32), x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 0xffffffff:
                        if b.once(x0):
                            # and_not
                            return b.machine("v_bfi_b32", [x00, b.const(0, 32), x1])
            # and
            return b.machine("v_and_b32", [x0, x1])
    return None


def _or(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 0xffffffff:
                        if b.once(x1):
                            # s_or_not
                            return b.machine("s_orn2_b32", [x0, x10])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 0xffffffff:
                        if b.once(x0):
                            # s_or_not
                            return b.machine("s_orn2_b32", [x1, x00])
            # s_or
            return b.machine("s_or_b32", [x0, x1])
        if b.vector:
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x00:
                            x101 = i10.srcs[1]
                            if isinstance(x101, Imm):
                                if x101.bits == 0xffffffff:
                                    x11 = i1.srcs[1]
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x00, x01, x11])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        if x001.bits == 0xffffffff:
                            x01 = i0.srcs[1]
                            if i1.op is g.AND:
                                x10 = i1.srcs[0]
                                if x10 is x000:
                                    x11 = i1.srcs[1]
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x000, x11, x01])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm):
                                if x111.bits == 0xffffffff:
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x00, x01, x10])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm):
                        if x011.bits == 0xffffffff:
                            if i1.op is g.AND:
                                x10 = i1.srcs[0]
                                if x10 is x010:
                                    x11 = i1.srcs[1]
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x010, x11, x00])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if isinstance(x101, Imm):
                                if x101.bits == 0xffffffff:
                                    x11 = i1.srcs[1]
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x01, x00, x11])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        if x001.bits == 0xffffffff:
                            x01 = i0.srcs[1]
                            if i1.op is g.AND:
                                x10 = i1.srcs[0]
                                x11 = i1.srcs[1]
                                if x11 is x000:
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x000, x10, x01])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm):
                                if x111.bits == 0xffffffff:
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x01, x00, x10])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm):
                        if x011.bits == 0xffffffff:
                            if i1.op is g.AND:
                                x10 = i1.srcs[0]
                                x11 = i1.srcs[1]
                                if x11 is x010:
                                    if b.once(x0):
                                        if b.once(x1):
                                            # insert
                                            return b.machine("v_bfi_b32", [x010, x10, x00])
                if isinstance(x01, Imm):
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm):
                            if b.once(x0):
                                if b.once(x1):
                                    if (x01.bits ^ x11.bits) == r.ones(width):
                                        # insert_constant
                                        return b.machine("v_bfi_b32", [x01, x00, x10])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    # or_shift
                    return b.machine("v_lshl_or_b32", [x00, x01, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    # or_shift
                    return b.machine("v_lshl_or_b32", [x10, x11, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # or_and
                        return b.machine("v_and_or_b32", [x00, x01, x1])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.fits(x10, x11, x0):
                        # or_and
                        return b.machine("v_and_or_b32", [x10, x11, x0])
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # or3
                        return b.machine("v_or3_b32", [x00, x01, x1])
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.fits(x10, x11, x0):
                        # or3
                        return b.machine("v_or3_b32", [x10, x11, x0])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 0xffffffff:
                        if b.once(x1):
                            # or_not
                            return b.machine("v_bfi_b32", [x10, x0, b.const(- 1, 32)])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 0xffffffff:
                        if b.once(x0):
                            # or_not
                            return b.machine("v_bfi_b32", [x00, x1, b.const(- 1, 32)])
            # or
            return b.machine("v_or_b32", [x0, x1])
    return None


def _xor(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            if isinstance(x1, Imm):
                if x1.bits == 0xffffffff:
                    # s_not
                    return b.machine("s_not_b32", [x0])
            # s_xor
            return b.machine("s_xor_b32", [x0, x1])
        if b.vector:
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm):
                    if x1.bits == 0xffffffff:
                        if b.once(x0):
                            # xnor
                            return b.machine("v_xnor_b32", [x00, x01])
            if isinstance(x1, Imm):
                if x1.bits == 0xffffffff:
                    # not
                    return b.machine("v_not_b32", [x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if x01.bits == 0xffffffff:
                        if b.once(x0):
                            # xnor_inner
                            return b.machine("v_xnor_b32", [x00, x1])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm):
                    if x11.bits == 0xffffffff:
                        if b.once(x1):
                            # xnor_inner
                            return b.machine("v_xnor_b32", [x10, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if x1 is x001:
                        if b.once(x0):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x01, x000, x001])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.XOR:
                    x100 = i10.srcs[0]
                    x101 = i10.srcs[1]
                    if x101 is x0:
                        x11 = i1.srcs[1]
                        if b.once(x1):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x11, x100, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if x1 is x011:
                        if b.once(x0):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x00, x010, x011])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.XOR:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    if x111 is x0:
                        if b.once(x1):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x10, x110, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if x1 is x000:
                        if b.once(x0):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x01, x001, x000])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.XOR:
                    x100 = i10.srcs[0]
                    if x100 is x0:
                        x101 = i10.srcs[1]
                        x11 = i1.srcs[1]
                        if b.once(x1):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x11, x101, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if x1 is x010:
                        if b.once(x0):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x00, x011, x010])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.XOR:
                    x110 = i11.srcs[0]
                    if x110 is x0:
                        x111 = i11.srcs[1]
                        if b.once(x1):
                            # insert_by_xor
                            return b.machine("v_bfi_b32", [x10, x111, x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.has("v_xor3_b32"):
                        if b.fits(x00, x01, x1):
                            # xor3
                            return b.machine("v_xor3_b32", [x00, x01, x1])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.has("v_xor3_b32"):
                        if b.fits(x10, x11, x0):
                            # xor3
                            return b.machine("v_xor3_b32", [x10, x11, x0])
            # xor
            return b.machine("v_xor_b32", [x0, x1])
    return None


def _shl(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            # s_shl
            return b.machine("s_lshl_b32", [x0, x1])
    if width == 64:
        if not b.vector:
            # s_shl64
            return b.machine("s_lshl_b64", [x0, x1])
    if width == 32:
        if b.vector:
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # shl_add
                        return b.machine("v_add_lshl_u32", [x00, x01, x1])
            # shl
            return b.machine("v_lshlrev_b32", [x1, x0])
    if width == 64:
        if b.vector:
            # shl64
            return b.machine("v_lshlrev_b64", [x1, x0])
    return None


def _lshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            # s_lshr
            return b.machine("s_lshr_b32", [x0, x1])
    if width == 64:
        if not b.vector:
            # s_lshr64
            return b.machine("s_lshr_b64", [x0, x1])
    if width == 32:
        if b.vector:
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if isinstance(x1, Imm):
                        if b.once(x0):
                            if x01.bits <= x1.bits:
                                if x1.bits < 32:
                                    if x1.bits:
                                        # lshr_field
                                        return b.machine("v_bfe_u32", [x00, b.const(x1.bits - x01.bits, 32), b.const(32 - x1.bits, 32)])
            # lshr
            return b.machine("v_lshrrev_b32", [x1, x0])
    if width == 64:
        if b.vector:
            # lshr64
            return b.machine("v_lshrrev_b64", [x1, x0])
    return None


def _ashr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if isinstance(x1, Imm):
                        if x01.bits <= x1.bits:
                            if x1.bits < 32:
                                # s_signed_field
                                return b.machine("s_bfe_i32", [x00, b.const(((32 - x1.bits) << 16) | (x1.bits - x01.bits), 32)])
            # s_ashr
            return b.machine("s_ashr_i32", [x0, x1])
    if width == 64:
        if not b.vector:
            # s_ashr64
            return b.machine("s_ashr_i64", [x0, x1])
    if width == 32:
        if b.vector:
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if isinstance(x1, Imm):
                        if x01.bits <= x1.bits:
                            if x1.bits < 32:
                                if x1.bits:
                                    # signed_field
                                    return b.machine("v_bfe_i32", [x00, b.const(x1.bits - x01.bits, 32), b.const(32 - x1.bits, 32)])
            # ashr
            return b.machine("v_ashrrev_i32", [x1, x0])
    if width == 64:
        if b.vector:
            # ashr64
            return b.machine("v_ashrrev_i64", [x1, x0])
    return None


def _fshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    if not b.vector:
        # s_fshr
        t0 = b.make(g.PACK, [x1, x0], 0)
        t1 = b.make(g.AND, [x2, b.const(31, 32)], 0)
        t2 = b.machine("s_lshr_b64", [t0, t1])
        return b.make(g.LO, [t2], 0)
    if b.vector:
        # fshr
        return b.machine("v_alignbit_b32", [x0, x1, x2])
    return None


def _smin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if not b.vector:
        # s_smin
        return b.machine("s_min_i32", [x0, x1])
    if b.vector:
        if i0.op is g.SMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if isinstance(x1, Imm):
                    if b.once(x0):
                        if x01.signed() <= x1.signed():
                            # smin_clamp
                            return b.machine("v_med3_i32", [x00, x01, x1])
        if i0.op is g.SMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0):
                if b.fits(x00, x01, x1):
                    # smin3
                    return b.machine("v_min3_i32", [x00, x01, x1])
        if i1.op is g.SMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1):
                if b.fits(x10, x11, x0):
                    # smin3
                    return b.machine("v_min3_i32", [x10, x11, x0])
        # smin
        return b.machine("v_min_i32", [x0, x1])
    return None


def _smax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if not b.vector:
        if i1.op is g.SUB:
            x10 = i1.srcs[0]
            if isinstance(x10, Imm):
                if x10.bits == 0:
                    x11 = i1.srcs[1]
                    if x11 is x0:
                        # s_abs
                        return b.machine("s_abs_i32", [x0])
        if i0.op is g.SUB:
            x00 = i0.srcs[0]
            if isinstance(x00, Imm):
                if x00.bits == 0:
                    x01 = i0.srcs[1]
                    if x1 is x01:
                        # s_abs
                        return b.machine("s_abs_i32", [x01])
        # s_smax
        return b.machine("s_max_i32", [x0, x1])
    if b.vector:
        if i0.op is g.SMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if isinstance(x1, Imm):
                    if b.once(x0):
                        if x1.signed() <= x01.signed():
                            # smax_clamp
                            return b.machine("v_med3_i32", [x00, x1, x01])
        if i0.op is g.SMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0):
                if b.fits(x00, x01, x1):
                    # smax3
                    return b.machine("v_max3_i32", [x00, x01, x1])
        if i1.op is g.SMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1):
                if b.fits(x10, x11, x0):
                    # smax3
                    return b.machine("v_max3_i32", [x10, x11, x0])
        # smax
        return b.machine("v_max_i32", [x0, x1])
    return None


def _umin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if not b.vector:
        # s_umin
        return b.machine("s_min_u32", [x0, x1])
    if b.vector:
        if i0.op is g.UMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if isinstance(x1, Imm):
                    if b.once(x0):
                        if x01.bits <= x1.bits:
                            # umin_clamp
                            return b.machine("v_med3_u32", [x00, x01, x1])
        if i0.op is g.UMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0):
                if b.fits(x00, x01, x1):
                    # umin3
                    return b.machine("v_min3_u32", [x00, x01, x1])
        if i1.op is g.UMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1):
                if b.fits(x10, x11, x0):
                    # umin3
                    return b.machine("v_min3_u32", [x10, x11, x0])
        # umin
        return b.machine("v_min_u32", [x0, x1])
    return None


def _umax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if not b.vector:
        # s_umax
        return b.machine("s_max_u32", [x0, x1])
    if b.vector:
        if i0.op is g.UMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0):
                if b.fits(x00, x01, x1):
                    # umax3
                    return b.machine("v_max3_u32", [x00, x01, x1])
        if i1.op is g.UMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1):
                if b.fits(x10, x11, x0):
                    # umax3
                    return b.machine("v_max3_u32", [x10, x11, x0])
        # umax
        return b.machine("v_max_u32", [x0, x1])
    return None


def _popcount(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if not b.vector:
        # s_popcount
        return b.machine("s_bcnt1_i32_b32", [x0])
    if b.vector:
        # popcount
        return b.machine("v_bcnt_u32_b32", [x0, b.const(0, 32)])
    return None


def _clz(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if not b.vector:
        # s_clz
        return b.machine("s_flbit_i32_b32", [x0])
    if b.vector:
        # clz
        return b.machine("v_ffbh_u32", [x0])
    return None


def _ctz(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if not b.vector:
        # s_ctz
        return b.machine("s_ff1_i32_b32", [x0])
    if b.vector:
        # ctz
        return b.machine("v_ffbl_b32", [x0])
    return None


def _reverse(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if not b.vector:
        # s_reverse
        return b.machine("s_brev_b32", [x0])
    if b.vector:
        # reverse
        return b.machine("v_bfrev_b32", [x0])
    return None


def _eq(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        if x0.width == 32:
            # eq
            return b.machine("v_cmp_eq_u32", [x0, x1])
        if x0.width == 64:
            # eq64
            return b.machine("v_cmp_eq_u64", [x0, x1])
    return None


def _ne(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        if x0.width == 32:
            # ne
            return b.machine("v_cmp_ne_u32", [x0, x1])
        if x0.width == 64:
            # ne64
            return b.machine("v_cmp_ne_u64", [x0, x1])
    return None


def _ult(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        if x0.width == 32:
            # ult
            return b.machine("v_cmp_lt_u32", [x0, x1])
        if x0.width == 64:
            # ult64
            return b.machine("v_cmp_lt_u64", [x0, x1])
    return None


def _ule(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        if x0.width == 32:
            # ule
            return b.machine("v_cmp_le_u32", [x0, x1])
        if x0.width == 64:
            # ule64
            return b.machine("v_cmp_le_u64", [x0, x1])
    return None


def _slt(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        if x0.width == 32:
            # slt
            return b.machine("v_cmp_lt_i32", [x0, x1])
        if x0.width == 64:
            # slt64
            return b.machine("v_cmp_lt_i64", [x0, x1])
    return None


def _sle(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        if x0.width == 32:
            # sle
            return b.machine("v_cmp_le_i32", [x0, x1])
        if x0.width == 64:
            # sle64
            return b.machine("v_cmp_le_i64", [x0, x1])
    return None


def _select(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    if width == 32:
        if b.vector:
            # select
            return b.machine("v_cndmask_b32", [x2, x1, x0])
    return None


def _lo(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.ADD:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            # lo_add
            t0 = b.make(g.LO, [x00], 0)
            t1 = b.make(g.LO, [x01], 0)
            return b.make(g.ADD, [t0, t1], 0)
    if i0.op is g.SUB:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            # lo_sub
            t0 = b.make(g.LO, [x00], 0)
            t1 = b.make(g.LO, [x01], 0)
            return b.make(g.SUB, [t0, t1], 0)
    if i0.op is g.SHL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm):
            if b.once(x0):
                if x01.bits < 32:
                    # lo_shl
                    t0 = b.make(g.LO, [x00], 0)
                    return b.make(g.SHL, [t0, x01], 0)
    if b.vector:
        if i0.op is g.LSHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if b.once(x0):
                    if x01.bits < 32:
                        # lo_lshr
                        t0 = b.make(g.HI, [x00], 0)
                        t1 = b.make(g.LO, [x00], 0)
                        return b.make(g.FSHR, [t0, t1, x01], 0)
        if i0.op is g.ASHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if b.once(x0):
                    if x01.bits < 32:
                        # lo_ashr
                        t0 = b.make(g.HI, [x00], 0)
                        t1 = b.make(g.LO, [x00], 0)
                        return b.make(g.FSHR, [t0, t1, x01], 0)
    if i0.op is g.UMULW:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            # lo_umulw
            return b.make(g.MUL, [x00, x01], 0)
    if i0.op is g.SMULW:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            # lo_smulw
            return b.make(g.MUL, [x00, x01], 0)
    return None


def _hi(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if i0.op is g.UMULW:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            # hi_umulw
            return b.make(g.UMULH, [x00, x01], 0)
    if i0.op is g.SMULW:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            # hi_smulw
            return b.make(g.SMULH, [x00, x01], 0)
    return None


def _pack16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if not b.vector:
        if i0.op is g.HI16:
            x00 = i0.srcs[0]
            if i1.op is g.HI16:
                x10 = i1.srcs[0]
                # s_pack_high
                return b.machine("s_pack_hh_b32_b16", [x00, x10])
        if i1.op is g.HI16:
            x10 = i1.srcs[0]
            # s_pack_low_high
            t0 = b.make(g.WIDEN, [x0], 0)
            return b.machine("s_pack_lh_b32_b16", [t0, x10])
        # s_pack
        t0 = b.make(g.WIDEN, [x0], 0)
        t1 = b.make(g.WIDEN, [x1], 0)
        return b.machine("s_pack_ll_b32_b16", [t0, t1])
    if b.vector:
        if i0.op is g.HI16:
            x00 = i0.srcs[0]
            if i1.op is g.HI16:
                x10 = i1.srcs[0]
                # pack_high
                return b.machine("v_perm_b32", [x10, x00, b.const(0x7060302, 32)])
            # pack_high_low
            t0 = b.make(g.WIDEN, [x1], 0)
            return b.machine("v_alignbit_b32", [t0, x00, b.const(16, 32)])
        if i1.op is g.HI16:
            x10 = i1.srcs[0]
            # pack_low_high
            t0 = b.make(g.WIDEN, [x0], 0)
            return b.machine("v_perm_b32", [x10, t0, b.const(0x7060100, 32)])
        if i0.op is g.LO16:
            x00 = i0.srcs[0]
            if r.maximum(x00) <= 0xffff:
                # pack_clean
                t0 = b.make(g.WIDEN, [x1], 0)
                return b.machine("v_lshl_or_b32", [t0, b.const(16, 32), x00])
        # pack
        t0 = b.make(g.WIDEN, [x1], 0)
        t1 = b.make(g.WIDEN, [x0], 0)
        return b.machine("v_perm_b32", [t0, t1, b.const(0x5040100, 32)])
    return None


def _hi16(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if not b.vector:
        # s_high
        t0 = b.machine("s_lshr_b32", [x0, b.const(16, 32)])
        return t0
    if b.vector:
        # high
        t0 = b.machine("v_lshrrev_b32", [b.const(16, 32), x0])
        return t0
    return None


def _fadd(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if i0.op is g.FMUL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            if flags & g.CONTRACT != 0:
                if i0.flags & g.CONTRACT != 0:
                    # fuse
                    return b.make(g.FMA, [x00, x01, x1], flags & g.CONTRACT)
    if i1.op is g.FMUL:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if b.once(x1):
            if flags & g.CONTRACT != 0:
                if i1.flags & g.CONTRACT != 0:
                    # fuse
                    return b.make(g.FMA, [x10, x11, x0], flags & g.CONTRACT)
    if i0.op is g.FNEG:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.FMUL:
            x000 = i00.srcs[0]
            x001 = i00.srcs[1]
            if b.once(x0):
                if b.once(x00):
                    if flags & g.CONTRACT != 0:
                        if i00.flags & g.CONTRACT != 0:
                            # fuse_negated
                            t0 = b.make(g.FNEG, [x000], 0)
                            return b.make(g.FMA, [t0, x001, x1], flags & g.CONTRACT)
    if i1.op is g.FNEG:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.FMUL:
            x100 = i10.srcs[0]
            x101 = i10.srcs[1]
            if b.once(x1):
                if b.once(x10):
                    if flags & g.CONTRACT != 0:
                        if i10.flags & g.CONTRACT != 0:
                            # fuse_negated
                            t0 = b.make(g.FNEG, [x100], 0)
                            return b.make(g.FMA, [t0, x101, x0], flags & g.CONTRACT)
    if width == 16:
        if b.vector:
            if i1.op is g.FNEG:
                x10 = i1.srcs[0]
                # fsub16
                return b.machine("v_sub_f16", [x0, x10])
            if i0.op is g.FNEG:
                x00 = i0.srcs[0]
                # fsub16
                return b.machine("v_sub_f16", [x1, x00])
    if width == 32:
        if b.vector:
            if i1.op is g.FNEG:
                x10 = i1.srcs[0]
                # fsub32
                return b.machine("v_sub_f32", [x0, x10])
            if i0.op is g.FNEG:
                x00 = i0.srcs[0]
                # fsub32
                return b.machine("v_sub_f32", [x1, x00])
    if width == 16:
        if b.vector:
            # fadd16
            return b.machine("v_add_f16", [x0, x1])
    if width == 32:
        if b.vector:
            # fadd32
            return b.machine("v_add_f32", [x0, x1])
    if width == 64:
        if b.vector:
            # fadd64
            return b.machine("v_add_f64", [x0, x1])
    return None


def _fmul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if width == 16:
        if b.vector:
            # fmul16
            return b.machine("v_mul_f16", [x0, x1])
    if width == 32:
        if b.vector:
            # fmul32
            return b.machine("v_mul_f32", [x0, x1])
    if width == 64:
        if b.vector:
            # fmul64
            return b.machine("v_mul_f64", [x0, x1])
    return None


def _fma(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    if width == 16:
        if b.vector:
            # fma16
            return b.machine("v_fma_f16", [x0, x1, x2])
    if width == 32:
        if b.vector:
            # fma32
            return b.machine("v_fma_f32", [x0, x1, x2])
    if width == 64:
        if b.vector:
            # fma64
            return b.machine("v_fma_f64", [x0, x1, x2])
    return None


def _fmin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if b.vector:
            if i0.op is g.FMIN:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # fmin3
                        return b.machine("v_min3_f32", [x00, x01, x1])
            if i1.op is g.FMIN:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.fits(x10, x11, x0):
                        # fmin3
                        return b.machine("v_min3_f32", [x10, x11, x0])
    if width == 16:
        if b.vector:
            # fmin16
            return b.machine("v_min_f16", [x0, x1])
    if width == 32:
        if b.vector:
            # fmin32
            return b.machine("v_min_f32", [x0, x1])
    if width == 64:
        if b.vector:
            if b.has("v_min_f64"):
                # fmin64
                return b.machine("v_min_f64", [x0, x1])
    return None


def _fmax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if b.vector:
            if i0.op is g.FMAX:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0):
                    if b.fits(x00, x01, x1):
                        # fmax3
                        return b.machine("v_max3_f32", [x00, x01, x1])
            if i1.op is g.FMAX:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1):
                    if b.fits(x10, x11, x0):
                        # fmax3
                        return b.machine("v_max3_f32", [x10, x11, x0])
    if width == 16:
        if b.vector:
            # fmax16
            return b.machine("v_max_f16", [x0, x1])
    if width == 32:
        if b.vector:
            # fmax32
            return b.machine("v_max_f32", [x0, x1])
    if width == 64:
        if b.vector:
            if b.has("v_max_f64"):
                # fmax64
                return b.machine("v_max_f64", [x0, x1])
    return None


def _fpext(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if b.vector:
        # fpext
        return b.machine("v_cvt_f32_f16", [x0])
    return None


def _fptrunc(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if b.vector:
        # fptrunc
        return b.machine("v_cvt_f16_f32", [x0])
    return None


def _uitofp(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if b.vector:
        if i0.op is g.AND:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.LSHR:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                if isinstance(x001, Imm):
                    if x001.bits == 8:
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm):
                            if x01.bits == 0xff:
                                # byte1_to_float
                                return b.machine("v_cvt_f32_ubyte1", [x000])
                    if x001.bits == 16:
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm):
                            if x01.bits == 0xff:
                                # byte2_to_float
                                return b.machine("v_cvt_f32_ubyte2", [x000])
        if i0.op is g.LSHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if x01.bits == 24:
                    # byte3_to_float
                    return b.machine("v_cvt_f32_ubyte3", [x00])
        if i0.op is g.AND:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if x01.bits == 0xff:
                    # byte0_to_float
                    return b.machine("v_cvt_f32_ubyte0", [x00])
        # uitofp
        return b.machine("v_cvt_f32_u32", [x0])
    return None


def _pk_fadd(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if i0.op is g.PK_FMUL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0):
            if flags & g.CONTRACT != 0:
                if i0.flags & g.CONTRACT != 0:
                    # fuse_packed
                    return b.make(g.PK_FMA, [x00, x01, x1], flags & g.CONTRACT)
    if i1.op is g.PK_FMUL:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if b.once(x1):
            if flags & g.CONTRACT != 0:
                if i1.flags & g.CONTRACT != 0:
                    # fuse_packed
                    return b.make(g.PK_FMA, [x10, x11, x0], flags & g.CONTRACT)
    return None


def _fneg(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if width == 16:
        # fneg16
        t0 = b.make(g.WIDEN, [x0], 0)
        t1 = b.make(g.XOR, [t0, b.const(0x8000, 32)], 0)
        return t1
    if width == 32:
        # fneg32
        return b.make(g.XOR, [x0, b.const(0x80000000, 32)], 0)
    if width == 64:
        # fneg64
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.HI, [x0], 0)
        t2 = b.make(g.XOR, [t1, b.const(0x80000000, 32)], 0)
        return b.make(g.PACK, [t0, t2], 0)
    return None


def _fabs(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if width == 16:
        # fabs16
        t0 = b.make(g.WIDEN, [x0], 0)
        t1 = b.make(g.AND, [t0, b.const(0x7fff, 32)], 0)
        return t1
    if width == 32:
        # fabs32
        return b.make(g.AND, [x0, b.const(0x7fffffff, 32)], 0)
    if width == 64:
        # fabs64
        t0 = b.make(g.LO, [x0], 0)
        t1 = b.make(g.HI, [x0], 0)
        t2 = b.make(g.AND, [t1, b.const(0x7fffffff, 32)], 0)
        return b.make(g.PACK, [t0, t2], 0)
    return None
