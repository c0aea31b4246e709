"""Made from select.rules by `python -m wavesmith.rules.generate`. Do not edit."""

from __future__ import annotations

from wavesmith.combine import runtime as r
from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_INST, Temp
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Imm, Source, Undef


def rewrite(op: Op, b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    index = op.index
    if index < 29:
        if index < 14:
            if index < 7:
                if index < 3:
                    if op is g.ADD:
                        return _add(b, width, srcs, flags)
                    if op is g.SUB:
                        return _sub(b, width, srcs, flags)
                    if op is g.MUL:
                        return _mul(b, width, srcs, flags)
                else:
                    if index < 5:
                        if op is g.UMULH:
                            return _umulh(b, width, srcs, flags)
                        if op is g.SMULH:
                            return _smulh(b, width, srcs, flags)
                    else:
                        if op is g.UMULW:
                            return _umulw(b, width, srcs, flags)
                        if op is g.SMULW:
                            return _smulw(b, width, srcs, flags)
            else:
                if index < 10:
                    if op is g.AND:
                        return _and(b, width, srcs, flags)
                    if op is g.OR:
                        return _or(b, width, srcs, flags)
                    if op is g.XOR:
                        return _xor(b, width, srcs, flags)
                else:
                    if index < 12:
                        if op is g.SHL:
                            return _shl(b, width, srcs, flags)
                        if op is g.LSHR:
                            return _lshr(b, width, srcs, flags)
                    else:
                        if op is g.ASHR:
                            return _ashr(b, width, srcs, flags)
                        if op is g.FSHR:
                            return _fshr(b, width, srcs, flags)
        else:
            if index < 21:
                if index < 17:
                    if op is g.SMIN:
                        return _smin(b, width, srcs, flags)
                    if op is g.SMAX:
                        return _smax(b, width, srcs, flags)
                    if op is g.UMIN:
                        return _umin(b, width, srcs, flags)
                else:
                    if index < 19:
                        if op is g.UMAX:
                            return _umax(b, width, srcs, flags)
                        if op is g.POPCOUNT:
                            return _popcount(b, width, srcs, flags)
                    else:
                        if op is g.CLZ:
                            return _clz(b, width, srcs, flags)
                        if op is g.CTZ:
                            return _ctz(b, width, srcs, flags)
            else:
                if index < 25:
                    if index < 23:
                        if op is g.REVERSE:
                            return _reverse(b, width, srcs, flags)
                        if op is g.PK_ADD:
                            return _pk_add(b, width, srcs, flags)
                    else:
                        if op is g.PK_SUB:
                            return _pk_sub(b, width, srcs, flags)
                        if op is g.PK_MUL:
                            return _pk_mul(b, width, srcs, flags)
                else:
                    if index < 27:
                        if op is g.PK_SHL:
                            return _pk_shl(b, width, srcs, flags)
                        if op is g.PK_LSHR:
                            return _pk_lshr(b, width, srcs, flags)
                    else:
                        if op is g.PK_ASHR:
                            return _pk_ashr(b, width, srcs, flags)
                        if op is g.PK_SMIN:
                            return _pk_smin(b, width, srcs, flags)
    else:
        if index < 45:
            if index < 36:
                if index < 32:
                    if op is g.PK_SMAX:
                        return _pk_smax(b, width, srcs, flags)
                    if op is g.PK_UMIN:
                        return _pk_umin(b, width, srcs, flags)
                    if op is g.PK_UMAX:
                        return _pk_umax(b, width, srcs, flags)
                else:
                    if index < 34:
                        if op is g.PK_SADD_SAT:
                            return _pk_sadd_sat(b, width, srcs, flags)
                        if op is g.PK_SSUB_SAT:
                            return _pk_ssub_sat(b, width, srcs, flags)
                    else:
                        if op is g.PK_UADD_SAT:
                            return _pk_uadd_sat(b, width, srcs, flags)
                        if op is g.PK_USUB_SAT:
                            return _pk_usub_sat(b, width, srcs, flags)
            else:
                if index < 40:
                    if index < 38:
                        if op is g.EQ:
                            return _eq(b, width, srcs, flags)
                        if op is g.NE:
                            return _ne(b, width, srcs, flags)
                    else:
                        if op is g.ULT:
                            return _ult(b, width, srcs, flags)
                        if op is g.ULE:
                            return _ule(b, width, srcs, flags)
                else:
                    if index < 42:
                        if op is g.SLT:
                            return _slt(b, width, srcs, flags)
                        if op is g.SLE:
                            return _sle(b, width, srcs, flags)
                    else:
                        if op is g.SELECT:
                            return _select(b, width, srcs, flags)
                        if op is g.LO:
                            return _lo(b, width, srcs, flags)
        else:
            if index < 54:
                if index < 50:
                    if op is g.HI:
                        return _hi(b, width, srcs, flags)
                    if op is g.PACK16:
                        return _pack16(b, width, srcs, flags)
                    if op is g.HI16:
                        return _hi16(b, width, srcs, flags)
                else:
                    if index < 52:
                        if op is g.FADD:
                            return _fadd(b, width, srcs, flags)
                        if op is g.FMUL:
                            return _fmul(b, width, srcs, flags)
                    else:
                        if op is g.FMA:
                            return _fma(b, width, srcs, flags)
                        if op is g.FMIN:
                            return _fmin(b, width, srcs, flags)
            else:
                if index < 59:
                    if index < 57:
                        if op is g.FMAX:
                            return _fmax(b, width, srcs, flags)
                        if op is g.FPEXT:
                            return _fpext(b, width, srcs, flags)
                    else:
                        if op is g.FPTRUNC:
                            return _fptrunc(b, width, srcs, flags)
                        if op is g.BFTRUNC:
                            return _bftrunc(b, width, srcs, flags)
                else:
                    if index < 63:
                        if op is g.UITOFP:
                            return _uitofp(b, width, srcs, flags)
                        if op is g.PK_FADD:
                            return _pk_fadd(b, width, srcs, flags)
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
    if width == 32:
        if not b.vector:
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 1 and b.once(x0):
                    # s_add_shift1
                    return b.machine("s_lshl1_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 1 and b.once(x1):
                    # s_add_shift1
                    return b.machine("s_lshl1_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 2 and b.once(x0):
                    # s_add_shift2
                    return b.machine("s_lshl2_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 2 and b.once(x1):
                    # s_add_shift2
                    return b.machine("s_lshl2_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 3 and b.once(x0):
                    # s_add_shift3
                    return b.machine("s_lshl3_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 3 and b.once(x1):
                    # s_add_shift3
                    return b.machine("s_lshl3_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 4 and b.once(x0):
                    # s_add_shift4
                    return b.machine("s_lshl4_add_u32", [x00, x1])
            if i1.op is g.SHL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 4 and b.once(x1):
                    # s_add_shift4
                    return b.machine("s_lshl4_add_u32", [x10, x0])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                if isinstance(x00, Imm) and x00.bits == 1:
                    x01 = i0.srcs[1]
                    if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                        # s_mask
                        return b.machine("s_bfm_b32", [x01, b.const(0, 32)])
            # s_add
            return b.machine("s_add_i32", [x0, x1])
        if b.vector:
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.ADD:
                    x000 = i00.srcs[0]
                    i000 = x000.inst if isinstance(x000, Temp) else NO_INST
                    if i000.op is g.ADD:
                        x0000 = i000.srcs[0]
                        i0000 = x0000.inst if isinstance(x0000, Temp) else NO_INST
                        if i0000.op is g.MUL:
                            x00000 = i0000.srcs[0]
                            i00000 = x00000.inst if isinstance(x00000, Temp) else NO_INST
                            if i00000.op is g.AND:
                                x000000 = i00000.srcs[0]
                                x000001 = i00000.srcs[1]
                                if isinstance(x000001, Imm) and x000001.bits == 0xff:
                                    x00001 = i0000.srcs[1]
                                    i00001 = x00001.inst if isinstance(x00001, Temp) else NO_INST
                                    if i00001.op is g.AND:
                                        x000010 = i00001.srcs[0]
                                        x000011 = i00001.srcs[1]
                                        if isinstance(x000011, Imm) and x000011.bits == 0xff:
                                            x0001 = i000.srcs[1]
                                            x001 = i00.srcs[1]
                                            i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                            if i001.op is g.MUL:
                                                x0010 = i001.srcs[0]
                                                i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                if i0010.op is g.AND:
                                                    x00100 = i0010.srcs[0]
                                                    i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                    if i00100.op is g.LSHR:
                                                        x001000 = i00100.srcs[0]
                                                        if x001000 is x000000:
                                                            x001001 = i00100.srcs[1]
                                                            if isinstance(x001001, Imm) and x001001.bits == 8:
                                                                x00101 = i0010.srcs[1]
                                                                if isinstance(x00101, Imm) and x00101.bits == 0xff:
                                                                    x0011 = i001.srcs[1]
                                                                    i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                    if i0011.op is g.AND:
                                                                        x00110 = i0011.srcs[0]
                                                                        i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                        if i00110.op is g.LSHR:
                                                                            x001100 = i00110.srcs[0]
                                                                            if x001100 is x000010:
                                                                                x001101 = i00110.srcs[1]
                                                                                if isinstance(x001101, Imm) and x001101.bits == 8:
                                                                                    x00111 = i0011.srcs[1]
                                                                                    if isinstance(x00111, Imm) and x00111.bits == 0xff:
                                                                                        x01 = i0.srcs[1]
                                                                                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                        if i01.op is g.MUL:
                                                                                            x010 = i01.srcs[0]
                                                                                            i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                            if i010.op is g.AND:
                                                                                                x0100 = i010.srcs[0]
                                                                                                i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                                                                                                if i0100.op is g.LSHR:
                                                                                                    x01000 = i0100.srcs[0]
                                                                                                    if x01000 is x000000:
                                                                                                        x01001 = i0100.srcs[1]
                                                                                                        if isinstance(x01001, Imm) and x01001.bits == 16:
                                                                                                            x0101 = i010.srcs[1]
                                                                                                            if isinstance(x0101, Imm) and x0101.bits == 0xff:
                                                                                                                x011 = i01.srcs[1]
                                                                                                                i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                if i011.op is g.AND:
                                                                                                                    x0110 = i011.srcs[0]
                                                                                                                    i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                                                                                                                    if i0110.op is g.LSHR:
                                                                                                                        x01100 = i0110.srcs[0]
                                                                                                                        if x01100 is x000010:
                                                                                                                            x01101 = i0110.srcs[1]
                                                                                                                            if isinstance(x01101, Imm) and x01101.bits == 16:
                                                                                                                                x0111 = i011.srcs[1]
                                                                                                                                if isinstance(x0111, Imm) and x0111.bits == 0xff and i1.op is g.MUL:
                                                                                                                                    x10 = i1.srcs[0]
                                                                                                                                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                                                                                                                    if i10.op is g.LSHR:
                                                                                                                                        x100 = i10.srcs[0]
                                                                                                                                        if x100 is x000000:
                                                                                                                                            x101 = i10.srcs[1]
                                                                                                                                            if isinstance(x101, Imm) and x101.bits == 24:
                                                                                                                                                x11 = i1.srcs[1]
                                                                                                                                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                if i11.op is g.LSHR:
                                                                                                                                                    x110 = i11.srcs[0]
                                                                                                                                                    if x110 is x000010:
                                                                                                                                                        x111 = i11.srcs[1]
                                                                                                                                                        if isinstance(x111, Imm) and x111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0000) and b.once(x001) and b.once(x01) and b.once(x1):
                                                                                                                                                            # dot_u8
                                                                                                                                                            return b.machine("v_dot4_u32_u8", [x000000, x000010, x0001])
                        x0001 = i000.srcs[1]
                        i0001 = x0001.inst if isinstance(x0001, Temp) else NO_INST
                        if i0001.op is g.MUL:
                            x00010 = i0001.srcs[0]
                            i00010 = x00010.inst if isinstance(x00010, Temp) else NO_INST
                            if i00010.op is g.AND:
                                x000100 = i00010.srcs[0]
                                x000101 = i00010.srcs[1]
                                if isinstance(x000101, Imm) and x000101.bits == 0xff:
                                    x00011 = i0001.srcs[1]
                                    i00011 = x00011.inst if isinstance(x00011, Temp) else NO_INST
                                    if i00011.op is g.AND:
                                        x000110 = i00011.srcs[0]
                                        x000111 = i00011.srcs[1]
                                        if isinstance(x000111, Imm) and x000111.bits == 0xff:
                                            x001 = i00.srcs[1]
                                            i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                            if i001.op is g.MUL:
                                                x0010 = i001.srcs[0]
                                                i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                if i0010.op is g.AND:
                                                    x00100 = i0010.srcs[0]
                                                    i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                    if i00100.op is g.LSHR:
                                                        x001000 = i00100.srcs[0]
                                                        if x001000 is x000100:
                                                            x001001 = i00100.srcs[1]
                                                            if isinstance(x001001, Imm) and x001001.bits == 8:
                                                                x00101 = i0010.srcs[1]
                                                                if isinstance(x00101, Imm) and x00101.bits == 0xff:
                                                                    x0011 = i001.srcs[1]
                                                                    i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                    if i0011.op is g.AND:
                                                                        x00110 = i0011.srcs[0]
                                                                        i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                        if i00110.op is g.LSHR:
                                                                            x001100 = i00110.srcs[0]
                                                                            if x001100 is x000110:
                                                                                x001101 = i00110.srcs[1]
                                                                                if isinstance(x001101, Imm) and x001101.bits == 8:
                                                                                    x00111 = i0011.srcs[1]
                                                                                    if isinstance(x00111, Imm) and x00111.bits == 0xff:
                                                                                        x01 = i0.srcs[1]
                                                                                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                        if i01.op is g.MUL:
                                                                                            x010 = i01.srcs[0]
                                                                                            i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                            if i010.op is g.AND:
                                                                                                x0100 = i010.srcs[0]
                                                                                                i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                                                                                                if i0100.op is g.LSHR:
                                                                                                    x01000 = i0100.srcs[0]
                                                                                                    if x01000 is x000100:
                                                                                                        x01001 = i0100.srcs[1]
                                                                                                        if isinstance(x01001, Imm) and x01001.bits == 16:
                                                                                                            x0101 = i010.srcs[1]
                                                                                                            if isinstance(x0101, Imm) and x0101.bits == 0xff:
                                                                                                                x011 = i01.srcs[1]
                                                                                                                i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                if i011.op is g.AND:
                                                                                                                    x0110 = i011.srcs[0]
                                                                                                                    i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                                                                                                                    if i0110.op is g.LSHR:
                                                                                                                        x01100 = i0110.srcs[0]
                                                                                                                        if x01100 is x000110:
                                                                                                                            x01101 = i0110.srcs[1]
                                                                                                                            if isinstance(x01101, Imm) and x01101.bits == 16:
                                                                                                                                x0111 = i011.srcs[1]
                                                                                                                                if isinstance(x0111, Imm) and x0111.bits == 0xff and i1.op is g.MUL:
                                                                                                                                    x10 = i1.srcs[0]
                                                                                                                                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                                                                                                                    if i10.op is g.LSHR:
                                                                                                                                        x100 = i10.srcs[0]
                                                                                                                                        if x100 is x000100:
                                                                                                                                            x101 = i10.srcs[1]
                                                                                                                                            if isinstance(x101, Imm) and x101.bits == 24:
                                                                                                                                                x11 = i1.srcs[1]
                                                                                                                                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                if i11.op is g.LSHR:
                                                                                                                                                    x110 = i11.srcs[0]
                                                                                                                                                    if x110 is x000110:
                                                                                                                                                        x111 = i11.srcs[1]
                                                                                                                                                        if isinstance(x111, Imm) and x111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0001) and b.once(x001) and b.once(x01) and b.once(x1):
                                                                                                                                                            # dot_u8
                                                                                                                                                            return b.machine("v_dot4_u32_u8", [x000100, x000110, x0000])
                        i0000 = x0000.inst if isinstance(x0000, Temp) else NO_INST
                        if i0000.op is g.MUL:
                            x00000 = i0000.srcs[0]
                            i00000 = x00000.inst if isinstance(x00000, Temp) else NO_INST
                            if i00000.op is g.AND:
                                x000000 = i00000.srcs[0]
                                x000001 = i00000.srcs[1]
                                if isinstance(x000001, Imm) and x000001.bits == 0xff:
                                    x00001 = i0000.srcs[1]
                                    i00001 = x00001.inst if isinstance(x00001, Temp) else NO_INST
                                    if i00001.op is g.AND:
                                        x000010 = i00001.srcs[0]
                                        x000011 = i00001.srcs[1]
                                        if isinstance(x000011, Imm) and x000011.bits == 0xff:
                                            x0001 = i000.srcs[1]
                                            i0001 = x0001.inst if isinstance(x0001, Temp) else NO_INST
                                            if i0001.op is g.MUL:
                                                x00010 = i0001.srcs[0]
                                                i00010 = x00010.inst if isinstance(x00010, Temp) else NO_INST
                                                if i00010.op is g.AND:
                                                    x000100 = i00010.srcs[0]
                                                    i000100 = x000100.inst if isinstance(x000100, Temp) else NO_INST
                                                    if i000100.op is g.LSHR:
                                                        x0001000 = i000100.srcs[0]
                                                        if x0001000 is x000000:
                                                            x0001001 = i000100.srcs[1]
                                                            if isinstance(x0001001, Imm) and x0001001.bits == 8:
                                                                x000101 = i00010.srcs[1]
                                                                if isinstance(x000101, Imm) and x000101.bits == 0xff:
                                                                    x00011 = i0001.srcs[1]
                                                                    i00011 = x00011.inst if isinstance(x00011, Temp) else NO_INST
                                                                    if i00011.op is g.AND:
                                                                        x000110 = i00011.srcs[0]
                                                                        i000110 = x000110.inst if isinstance(x000110, Temp) else NO_INST
                                                                        if i000110.op is g.LSHR:
                                                                            x0001100 = i000110.srcs[0]
                                                                            if x0001100 is x000010:
                                                                                x0001101 = i000110.srcs[1]
                                                                                if isinstance(x0001101, Imm) and x0001101.bits == 8:
                                                                                    x000111 = i00011.srcs[1]
                                                                                    if isinstance(x000111, Imm) and x000111.bits == 0xff:
                                                                                        x001 = i00.srcs[1]
                                                                                        i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                                                        if i001.op is g.MUL:
                                                                                            x0010 = i001.srcs[0]
                                                                                            i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                                            if i0010.op is g.AND:
                                                                                                x00100 = i0010.srcs[0]
                                                                                                i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                                                if i00100.op is g.LSHR:
                                                                                                    x001000 = i00100.srcs[0]
                                                                                                    if x001000 is x000000:
                                                                                                        x001001 = i00100.srcs[1]
                                                                                                        if isinstance(x001001, Imm) and x001001.bits == 16:
                                                                                                            x00101 = i0010.srcs[1]
                                                                                                            if isinstance(x00101, Imm) and x00101.bits == 0xff:
                                                                                                                x0011 = i001.srcs[1]
                                                                                                                i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                                                if i0011.op is g.AND:
                                                                                                                    x00110 = i0011.srcs[0]
                                                                                                                    i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                                                    if i00110.op is g.LSHR:
                                                                                                                        x001100 = i00110.srcs[0]
                                                                                                                        if x001100 is x000010:
                                                                                                                            x001101 = i00110.srcs[1]
                                                                                                                            if isinstance(x001101, Imm) and x001101.bits == 16:
                                                                                                                                x00111 = i0011.srcs[1]
                                                                                                                                if isinstance(x00111, Imm) and x00111.bits == 0xff:
                                                                                                                                    x01 = i0.srcs[1]
                                                                                                                                    i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                                                    if i01.op is g.MUL:
                                                                                                                                        x010 = i01.srcs[0]
                                                                                                                                        i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                                                        if i010.op is g.LSHR:
                                                                                                                                            x0100 = i010.srcs[0]
                                                                                                                                            if x0100 is x000000:
                                                                                                                                                x0101 = i010.srcs[1]
                                                                                                                                                if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                                    x011 = i01.srcs[1]
                                                                                                                                                    i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                                    if i011.op is g.LSHR:
                                                                                                                                                        x0110 = i011.srcs[0]
                                                                                                                                                        if x0110 is x000010:
                                                                                                                                                            x0111 = i011.srcs[1]
                                                                                                                                                            if isinstance(x0111, Imm) and x0111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0000) and b.once(x0001) and b.once(x001) and b.once(x01):
                                                                                                                                                                # dot_u8
                                                                                                                                                                return b.machine("v_dot4_u32_u8", [x000000, x000010, x1])
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.ADD:
                    x100 = i10.srcs[0]
                    i100 = x100.inst if isinstance(x100, Temp) else NO_INST
                    if i100.op is g.ADD:
                        x1000 = i100.srcs[0]
                        i1000 = x1000.inst if isinstance(x1000, Temp) else NO_INST
                        if i1000.op is g.MUL:
                            x10000 = i1000.srcs[0]
                            i10000 = x10000.inst if isinstance(x10000, Temp) else NO_INST
                            if i10000.op is g.AND:
                                x100000 = i10000.srcs[0]
                                x100001 = i10000.srcs[1]
                                if isinstance(x100001, Imm) and x100001.bits == 0xff:
                                    x10001 = i1000.srcs[1]
                                    i10001 = x10001.inst if isinstance(x10001, Temp) else NO_INST
                                    if i10001.op is g.AND:
                                        x100010 = i10001.srcs[0]
                                        x100011 = i10001.srcs[1]
                                        if isinstance(x100011, Imm) and x100011.bits == 0xff:
                                            x1001 = i100.srcs[1]
                                            i1001 = x1001.inst if isinstance(x1001, Temp) else NO_INST
                                            if i1001.op is g.MUL:
                                                x10010 = i1001.srcs[0]
                                                i10010 = x10010.inst if isinstance(x10010, Temp) else NO_INST
                                                if i10010.op is g.AND:
                                                    x100100 = i10010.srcs[0]
                                                    i100100 = x100100.inst if isinstance(x100100, Temp) else NO_INST
                                                    if i100100.op is g.LSHR:
                                                        x1001000 = i100100.srcs[0]
                                                        if x1001000 is x100000:
                                                            x1001001 = i100100.srcs[1]
                                                            if isinstance(x1001001, Imm) and x1001001.bits == 8:
                                                                x100101 = i10010.srcs[1]
                                                                if isinstance(x100101, Imm) and x100101.bits == 0xff:
                                                                    x10011 = i1001.srcs[1]
                                                                    i10011 = x10011.inst if isinstance(x10011, Temp) else NO_INST
                                                                    if i10011.op is g.AND:
                                                                        x100110 = i10011.srcs[0]
                                                                        i100110 = x100110.inst if isinstance(x100110, Temp) else NO_INST
                                                                        if i100110.op is g.LSHR:
                                                                            x1001100 = i100110.srcs[0]
                                                                            if x1001100 is x100010:
                                                                                x1001101 = i100110.srcs[1]
                                                                                if isinstance(x1001101, Imm) and x1001101.bits == 8:
                                                                                    x100111 = i10011.srcs[1]
                                                                                    if isinstance(x100111, Imm) and x100111.bits == 0xff:
                                                                                        x101 = i10.srcs[1]
                                                                                        i101 = x101.inst if isinstance(x101, Temp) else NO_INST
                                                                                        if i101.op is g.MUL:
                                                                                            x1010 = i101.srcs[0]
                                                                                            i1010 = x1010.inst if isinstance(x1010, Temp) else NO_INST
                                                                                            if i1010.op is g.AND:
                                                                                                x10100 = i1010.srcs[0]
                                                                                                i10100 = x10100.inst if isinstance(x10100, Temp) else NO_INST
                                                                                                if i10100.op is g.LSHR:
                                                                                                    x101000 = i10100.srcs[0]
                                                                                                    if x101000 is x100000:
                                                                                                        x101001 = i10100.srcs[1]
                                                                                                        if isinstance(x101001, Imm) and x101001.bits == 16:
                                                                                                            x10101 = i1010.srcs[1]
                                                                                                            if isinstance(x10101, Imm) and x10101.bits == 0xff:
                                                                                                                x1011 = i101.srcs[1]
                                                                                                                i1011 = x1011.inst if isinstance(x1011, Temp) else NO_INST
                                                                                                                if i1011.op is g.AND:
                                                                                                                    x10110 = i1011.srcs[0]
                                                                                                                    i10110 = x10110.inst if isinstance(x10110, Temp) else NO_INST
                                                                                                                    if i10110.op is g.LSHR:
                                                                                                                        x101100 = i10110.srcs[0]
                                                                                                                        if x101100 is x100010:
                                                                                                                            x101101 = i10110.srcs[1]
                                                                                                                            if isinstance(x101101, Imm) and x101101.bits == 16:
                                                                                                                                x10111 = i1011.srcs[1]
                                                                                                                                if isinstance(x10111, Imm) and x10111.bits == 0xff:
                                                                                                                                    x11 = i1.srcs[1]
                                                                                                                                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                    if i11.op is g.MUL:
                                                                                                                                        x110 = i11.srcs[0]
                                                                                                                                        i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                                                                                                                                        if i110.op is g.LSHR:
                                                                                                                                            x1100 = i110.srcs[0]
                                                                                                                                            if x1100 is x100000:
                                                                                                                                                x1101 = i110.srcs[1]
                                                                                                                                                if isinstance(x1101, Imm) and x1101.bits == 24:
                                                                                                                                                    x111 = i11.srcs[1]
                                                                                                                                                    i111 = x111.inst if isinstance(x111, Temp) else NO_INST
                                                                                                                                                    if i111.op is g.LSHR:
                                                                                                                                                        x1110 = i111.srcs[0]
                                                                                                                                                        if x1110 is x100010:
                                                                                                                                                            x1111 = i111.srcs[1]
                                                                                                                                                            if isinstance(x1111, Imm) and x1111.bits == 24 and b.once(x1) and b.once(x10) and b.once(x100) and b.once(x1000) and b.once(x1001) and b.once(x101) and b.once(x11):
                                                                                                                                                                # dot_u8
                                                                                                                                                                return b.machine("v_dot4_u32_u8", [x100000, x100010, x0])
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.ADD:
                    x000 = i00.srcs[0]
                    i000 = x000.inst if isinstance(x000, Temp) else NO_INST
                    if i000.op is g.ADD:
                        x0000 = i000.srcs[0]
                        i0000 = x0000.inst if isinstance(x0000, Temp) else NO_INST
                        if i0000.op is g.MUL:
                            x00000 = i0000.srcs[0]
                            i00000 = x00000.inst if isinstance(x00000, Temp) else NO_INST
                            if i00000.op is g.ASHR:
                                x000000 = i00000.srcs[0]
                                i000000 = x000000.inst if isinstance(x000000, Temp) else NO_INST
                                if i000000.op is g.SHL:
                                    x0000000 = i000000.srcs[0]
                                    x0000001 = i000000.srcs[1]
                                    if isinstance(x0000001, Imm) and x0000001.bits == 24:
                                        x000001 = i00000.srcs[1]
                                        if isinstance(x000001, Imm) and x000001.bits == 24:
                                            x00001 = i0000.srcs[1]
                                            i00001 = x00001.inst if isinstance(x00001, Temp) else NO_INST
                                            if i00001.op is g.ASHR:
                                                x000010 = i00001.srcs[0]
                                                i000010 = x000010.inst if isinstance(x000010, Temp) else NO_INST
                                                if i000010.op is g.SHL:
                                                    x0000100 = i000010.srcs[0]
                                                    x0000101 = i000010.srcs[1]
                                                    if isinstance(x0000101, Imm) and x0000101.bits == 24:
                                                        x000011 = i00001.srcs[1]
                                                        if isinstance(x000011, Imm) and x000011.bits == 24:
                                                            x0001 = i000.srcs[1]
                                                            x001 = i00.srcs[1]
                                                            i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                            if i001.op is g.MUL:
                                                                x0010 = i001.srcs[0]
                                                                i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                if i0010.op is g.ASHR:
                                                                    x00100 = i0010.srcs[0]
                                                                    i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                    if i00100.op is g.SHL:
                                                                        x001000 = i00100.srcs[0]
                                                                        if x001000 is x0000000:
                                                                            x001001 = i00100.srcs[1]
                                                                            if isinstance(x001001, Imm) and x001001.bits == 16:
                                                                                x00101 = i0010.srcs[1]
                                                                                if isinstance(x00101, Imm) and x00101.bits == 24:
                                                                                    x0011 = i001.srcs[1]
                                                                                    i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                    if i0011.op is g.ASHR:
                                                                                        x00110 = i0011.srcs[0]
                                                                                        i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                        if i00110.op is g.SHL:
                                                                                            x001100 = i00110.srcs[0]
                                                                                            if x001100 is x0000100:
                                                                                                x001101 = i00110.srcs[1]
                                                                                                if isinstance(x001101, Imm) and x001101.bits == 16:
                                                                                                    x00111 = i0011.srcs[1]
                                                                                                    if isinstance(x00111, Imm) and x00111.bits == 24:
                                                                                                        x01 = i0.srcs[1]
                                                                                                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                        if i01.op is g.MUL:
                                                                                                            x010 = i01.srcs[0]
                                                                                                            i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                            if i010.op is g.ASHR:
                                                                                                                x0100 = i010.srcs[0]
                                                                                                                i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                                                                                                                if i0100.op is g.SHL:
                                                                                                                    x01000 = i0100.srcs[0]
                                                                                                                    if x01000 is x0000000:
                                                                                                                        x01001 = i0100.srcs[1]
                                                                                                                        if isinstance(x01001, Imm) and x01001.bits == 8:
                                                                                                                            x0101 = i010.srcs[1]
                                                                                                                            if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                x011 = i01.srcs[1]
                                                                                                                                i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                if i011.op is g.ASHR:
                                                                                                                                    x0110 = i011.srcs[0]
                                                                                                                                    i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                                                                                                                                    if i0110.op is g.SHL:
                                                                                                                                        x01100 = i0110.srcs[0]
                                                                                                                                        if x01100 is x0000100:
                                                                                                                                            x01101 = i0110.srcs[1]
                                                                                                                                            if isinstance(x01101, Imm) and x01101.bits == 8:
                                                                                                                                                x0111 = i011.srcs[1]
                                                                                                                                                if isinstance(x0111, Imm) and x0111.bits == 24 and i1.op is g.MUL:
                                                                                                                                                    x10 = i1.srcs[0]
                                                                                                                                                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                                                                                                                                    if i10.op is g.ASHR:
                                                                                                                                                        x100 = i10.srcs[0]
                                                                                                                                                        if x100 is x0000000:
                                                                                                                                                            x101 = i10.srcs[1]
                                                                                                                                                            if isinstance(x101, Imm) and x101.bits == 24:
                                                                                                                                                                x11 = i1.srcs[1]
                                                                                                                                                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                                if i11.op is g.ASHR:
                                                                                                                                                                    x110 = i11.srcs[0]
                                                                                                                                                                    if x110 is x0000100:
                                                                                                                                                                        x111 = i11.srcs[1]
                                                                                                                                                                        if isinstance(x111, Imm) and x111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0000) and b.once(x001) and b.once(x01) and b.once(x1) and b.has("v_dot4_i32_i8"):
                                                                                                                                                                            # dot_i8
                                                                                                                                                                            return b.machine("v_dot4_i32_i8", [x0000000, x0000100, x0001])
                        x0001 = i000.srcs[1]
                        i0001 = x0001.inst if isinstance(x0001, Temp) else NO_INST
                        if i0001.op is g.MUL:
                            x00010 = i0001.srcs[0]
                            i00010 = x00010.inst if isinstance(x00010, Temp) else NO_INST
                            if i00010.op is g.ASHR:
                                x000100 = i00010.srcs[0]
                                i000100 = x000100.inst if isinstance(x000100, Temp) else NO_INST
                                if i000100.op is g.SHL:
                                    x0001000 = i000100.srcs[0]
                                    x0001001 = i000100.srcs[1]
                                    if isinstance(x0001001, Imm) and x0001001.bits == 24:
                                        x000101 = i00010.srcs[1]
                                        if isinstance(x000101, Imm) and x000101.bits == 24:
                                            x00011 = i0001.srcs[1]
                                            i00011 = x00011.inst if isinstance(x00011, Temp) else NO_INST
                                            if i00011.op is g.ASHR:
                                                x000110 = i00011.srcs[0]
                                                i000110 = x000110.inst if isinstance(x000110, Temp) else NO_INST
                                                if i000110.op is g.SHL:
                                                    x0001100 = i000110.srcs[0]
                                                    x0001101 = i000110.srcs[1]
                                                    if isinstance(x0001101, Imm) and x0001101.bits == 24:
                                                        x000111 = i00011.srcs[1]
                                                        if isinstance(x000111, Imm) and x000111.bits == 24:
                                                            x001 = i00.srcs[1]
                                                            i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                            if i001.op is g.MUL:
                                                                x0010 = i001.srcs[0]
                                                                i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                if i0010.op is g.ASHR:
                                                                    x00100 = i0010.srcs[0]
                                                                    i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                    if i00100.op is g.SHL:
                                                                        x001000 = i00100.srcs[0]
                                                                        if x001000 is x0001000:
                                                                            x001001 = i00100.srcs[1]
                                                                            if isinstance(x001001, Imm) and x001001.bits == 16:
                                                                                x00101 = i0010.srcs[1]
                                                                                if isinstance(x00101, Imm) and x00101.bits == 24:
                                                                                    x0011 = i001.srcs[1]
                                                                                    i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                    if i0011.op is g.ASHR:
                                                                                        x00110 = i0011.srcs[0]
                                                                                        i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                        if i00110.op is g.SHL:
                                                                                            x001100 = i00110.srcs[0]
                                                                                            if x001100 is x0001100:
                                                                                                x001101 = i00110.srcs[1]
                                                                                                if isinstance(x001101, Imm) and x001101.bits == 16:
                                                                                                    x00111 = i0011.srcs[1]
                                                                                                    if isinstance(x00111, Imm) and x00111.bits == 24:
                                                                                                        x01 = i0.srcs[1]
                                                                                                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                        if i01.op is g.MUL:
                                                                                                            x010 = i01.srcs[0]
                                                                                                            i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                            if i010.op is g.ASHR:
                                                                                                                x0100 = i010.srcs[0]
                                                                                                                i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                                                                                                                if i0100.op is g.SHL:
                                                                                                                    x01000 = i0100.srcs[0]
                                                                                                                    if x01000 is x0001000:
                                                                                                                        x01001 = i0100.srcs[1]
                                                                                                                        if isinstance(x01001, Imm) and x01001.bits == 8:
                                                                                                                            x0101 = i010.srcs[1]
                                                                                                                            if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                x011 = i01.srcs[1]
                                                                                                                                i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                if i011.op is g.ASHR:
                                                                                                                                    x0110 = i011.srcs[0]
                                                                                                                                    i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                                                                                                                                    if i0110.op is g.SHL:
                                                                                                                                        x01100 = i0110.srcs[0]
                                                                                                                                        if x01100 is x0001100:
                                                                                                                                            x01101 = i0110.srcs[1]
                                                                                                                                            if isinstance(x01101, Imm) and x01101.bits == 8:
                                                                                                                                                x0111 = i011.srcs[1]
                                                                                                                                                if isinstance(x0111, Imm) and x0111.bits == 24 and i1.op is g.MUL:
                                                                                                                                                    x10 = i1.srcs[0]
                                                                                                                                                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                                                                                                                                    if i10.op is g.ASHR:
                                                                                                                                                        x100 = i10.srcs[0]
                                                                                                                                                        if x100 is x0001000:
                                                                                                                                                            x101 = i10.srcs[1]
                                                                                                                                                            if isinstance(x101, Imm) and x101.bits == 24:
                                                                                                                                                                x11 = i1.srcs[1]
                                                                                                                                                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                                if i11.op is g.ASHR:
                                                                                                                                                                    x110 = i11.srcs[0]
                                                                                                                                                                    if x110 is x0001100:
                                                                                                                                                                        x111 = i11.srcs[1]
                                                                                                                                                                        if isinstance(x111, Imm) and x111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0001) and b.once(x001) and b.once(x01) and b.once(x1) and b.has("v_dot4_i32_i8"):
                                                                                                                                                                            # dot_i8
                                                                                                                                                                            return b.machine("v_dot4_i32_i8", [x0001000, x0001100, x0000])
                        i0000 = x0000.inst if isinstance(x0000, Temp) else NO_INST
                        if i0000.op is g.MUL:
                            x00000 = i0000.srcs[0]
                            i00000 = x00000.inst if isinstance(x00000, Temp) else NO_INST
                            if i00000.op is g.ASHR:
                                x000000 = i00000.srcs[0]
                                i000000 = x000000.inst if isinstance(x000000, Temp) else NO_INST
                                if i000000.op is g.SHL:
                                    x0000000 = i000000.srcs[0]
                                    x0000001 = i000000.srcs[1]
                                    if isinstance(x0000001, Imm) and x0000001.bits == 24:
                                        x000001 = i00000.srcs[1]
                                        if isinstance(x000001, Imm) and x000001.bits == 24:
                                            x00001 = i0000.srcs[1]
                                            i00001 = x00001.inst if isinstance(x00001, Temp) else NO_INST
                                            if i00001.op is g.ASHR:
                                                x000010 = i00001.srcs[0]
                                                i000010 = x000010.inst if isinstance(x000010, Temp) else NO_INST
                                                if i000010.op is g.SHL:
                                                    x0000100 = i000010.srcs[0]
                                                    x0000101 = i000010.srcs[1]
                                                    if isinstance(x0000101, Imm) and x0000101.bits == 24:
                                                        x000011 = i00001.srcs[1]
                                                        if isinstance(x000011, Imm) and x000011.bits == 24:
                                                            x0001 = i000.srcs[1]
                                                            i0001 = x0001.inst if isinstance(x0001, Temp) else NO_INST
                                                            if i0001.op is g.MUL:
                                                                x00010 = i0001.srcs[0]
                                                                i00010 = x00010.inst if isinstance(x00010, Temp) else NO_INST
                                                                if i00010.op is g.ASHR:
                                                                    x000100 = i00010.srcs[0]
                                                                    i000100 = x000100.inst if isinstance(x000100, Temp) else NO_INST
                                                                    if i000100.op is g.SHL:
                                                                        x0001000 = i000100.srcs[0]
                                                                        if x0001000 is x0000000:
                                                                            x0001001 = i000100.srcs[1]
                                                                            if isinstance(x0001001, Imm) and x0001001.bits == 16:
                                                                                x000101 = i00010.srcs[1]
                                                                                if isinstance(x000101, Imm) and x000101.bits == 24:
                                                                                    x00011 = i0001.srcs[1]
                                                                                    i00011 = x00011.inst if isinstance(x00011, Temp) else NO_INST
                                                                                    if i00011.op is g.ASHR:
                                                                                        x000110 = i00011.srcs[0]
                                                                                        i000110 = x000110.inst if isinstance(x000110, Temp) else NO_INST
                                                                                        if i000110.op is g.SHL:
                                                                                            x0001100 = i000110.srcs[0]
                                                                                            if x0001100 is x0000100:
                                                                                                x0001101 = i000110.srcs[1]
                                                                                                if isinstance(x0001101, Imm) and x0001101.bits == 16:
                                                                                                    x000111 = i00011.srcs[1]
                                                                                                    if isinstance(x000111, Imm) and x000111.bits == 24:
                                                                                                        x001 = i00.srcs[1]
                                                                                                        i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                                                                        if i001.op is g.MUL:
                                                                                                            x0010 = i001.srcs[0]
                                                                                                            i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                                                            if i0010.op is g.ASHR:
                                                                                                                x00100 = i0010.srcs[0]
                                                                                                                i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                                                                if i00100.op is g.SHL:
                                                                                                                    x001000 = i00100.srcs[0]
                                                                                                                    if x001000 is x0000000:
                                                                                                                        x001001 = i00100.srcs[1]
                                                                                                                        if isinstance(x001001, Imm) and x001001.bits == 8:
                                                                                                                            x00101 = i0010.srcs[1]
                                                                                                                            if isinstance(x00101, Imm) and x00101.bits == 24:
                                                                                                                                x0011 = i001.srcs[1]
                                                                                                                                i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                                                                if i0011.op is g.ASHR:
                                                                                                                                    x00110 = i0011.srcs[0]
                                                                                                                                    i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                                                                    if i00110.op is g.SHL:
                                                                                                                                        x001100 = i00110.srcs[0]
                                                                                                                                        if x001100 is x0000100:
                                                                                                                                            x001101 = i00110.srcs[1]
                                                                                                                                            if isinstance(x001101, Imm) and x001101.bits == 8:
                                                                                                                                                x00111 = i0011.srcs[1]
                                                                                                                                                if isinstance(x00111, Imm) and x00111.bits == 24:
                                                                                                                                                    x01 = i0.srcs[1]
                                                                                                                                                    i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                                                                    if i01.op is g.MUL:
                                                                                                                                                        x010 = i01.srcs[0]
                                                                                                                                                        i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                                                                        if i010.op is g.ASHR:
                                                                                                                                                            x0100 = i010.srcs[0]
                                                                                                                                                            if x0100 is x0000000:
                                                                                                                                                                x0101 = i010.srcs[1]
                                                                                                                                                                if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                                                    x011 = i01.srcs[1]
                                                                                                                                                                    i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                                                    if i011.op is g.ASHR:
                                                                                                                                                                        x0110 = i011.srcs[0]
                                                                                                                                                                        if x0110 is x0000100:
                                                                                                                                                                            x0111 = i011.srcs[1]
                                                                                                                                                                            if isinstance(x0111, Imm) and x0111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0000) and b.once(x0001) and b.once(x001) and b.once(x01) and b.has("v_dot4_i32_i8"):
                                                                                                                                                                                # dot_i8
                                                                                                                                                                                return b.machine("v_dot4_i32_i8", [x0000000, x0000100, x1])
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.ADD:
                    x100 = i10.srcs[0]
                    i100 = x100.inst if isinstance(x100, Temp) else NO_INST
                    if i100.op is g.ADD:
                        x1000 = i100.srcs[0]
                        i1000 = x1000.inst if isinstance(x1000, Temp) else NO_INST
                        if i1000.op is g.MUL:
                            x10000 = i1000.srcs[0]
                            i10000 = x10000.inst if isinstance(x10000, Temp) else NO_INST
                            if i10000.op is g.ASHR:
                                x100000 = i10000.srcs[0]
                                i100000 = x100000.inst if isinstance(x100000, Temp) else NO_INST
                                if i100000.op is g.SHL:
                                    x1000000 = i100000.srcs[0]
                                    x1000001 = i100000.srcs[1]
                                    if isinstance(x1000001, Imm) and x1000001.bits == 24:
                                        x100001 = i10000.srcs[1]
                                        if isinstance(x100001, Imm) and x100001.bits == 24:
                                            x10001 = i1000.srcs[1]
                                            i10001 = x10001.inst if isinstance(x10001, Temp) else NO_INST
                                            if i10001.op is g.ASHR:
                                                x100010 = i10001.srcs[0]
                                                i100010 = x100010.inst if isinstance(x100010, Temp) else NO_INST
                                                if i100010.op is g.SHL:
                                                    x1000100 = i100010.srcs[0]
                                                    x1000101 = i100010.srcs[1]
                                                    if isinstance(x1000101, Imm) and x1000101.bits == 24:
                                                        x100011 = i10001.srcs[1]
                                                        if isinstance(x100011, Imm) and x100011.bits == 24:
                                                            x1001 = i100.srcs[1]
                                                            i1001 = x1001.inst if isinstance(x1001, Temp) else NO_INST
                                                            if i1001.op is g.MUL:
                                                                x10010 = i1001.srcs[0]
                                                                i10010 = x10010.inst if isinstance(x10010, Temp) else NO_INST
                                                                if i10010.op is g.ASHR:
                                                                    x100100 = i10010.srcs[0]
                                                                    i100100 = x100100.inst if isinstance(x100100, Temp) else NO_INST
                                                                    if i100100.op is g.SHL:
                                                                        x1001000 = i100100.srcs[0]
                                                                        if x1001000 is x1000000:
                                                                            x1001001 = i100100.srcs[1]
                                                                            if isinstance(x1001001, Imm) and x1001001.bits == 16:
                                                                                x100101 = i10010.srcs[1]
                                                                                if isinstance(x100101, Imm) and x100101.bits == 24:
                                                                                    x10011 = i1001.srcs[1]
                                                                                    i10011 = x10011.inst if isinstance(x10011, Temp) else NO_INST
                                                                                    if i10011.op is g.ASHR:
                                                                                        x100110 = i10011.srcs[0]
                                                                                        i100110 = x100110.inst if isinstance(x100110, Temp) else NO_INST
                                                                                        if i100110.op is g.SHL:
                                                                                            x1001100 = i100110.srcs[0]
                                                                                            if x1001100 is x1000100:
                                                                                                x1001101 = i100110.srcs[1]
                                                                                                if isinstance(x1001101, Imm) and x1001101.bits == 16:
                                                                                                    x100111 = i10011.srcs[1]
                                                                                                    if isinstance(x100111, Imm) and x100111.bits == 24:
                                                                                                        x101 = i10.srcs[1]
                                                                                                        i101 = x101.inst if isinstance(x101, Temp) else NO_INST
                                                                                                        if i101.op is g.MUL:
                                                                                                            x1010 = i101.srcs[0]
                                                                                                            i1010 = x1010.inst if isinstance(x1010, Temp) else NO_INST
                                                                                                            if i1010.op is g.ASHR:
                                                                                                                x10100 = i1010.srcs[0]
                                                                                                                i10100 = x10100.inst if isinstance(x10100, Temp) else NO_INST
                                                                                                                if i10100.op is g.SHL:
                                                                                                                    x101000 = i10100.srcs[0]
                                                                                                                    if x101000 is x1000000:
                                                                                                                        x101001 = i10100.srcs[1]
                                                                                                                        if isinstance(x101001, Imm) and x101001.bits == 8:
                                                                                                                            x10101 = i1010.srcs[1]
                                                                                                                            if isinstance(x10101, Imm) and x10101.bits == 24:
                                                                                                                                x1011 = i101.srcs[1]
                                                                                                                                i1011 = x1011.inst if isinstance(x1011, Temp) else NO_INST
                                                                                                                                if i1011.op is g.ASHR:
                                                                                                                                    x10110 = i1011.srcs[0]
                                                                                                                                    i10110 = x10110.inst if isinstance(x10110, Temp) else NO_INST
                                                                                                                                    if i10110.op is g.SHL:
                                                                                                                                        x101100 = i10110.srcs[0]
                                                                                                                                        if x101100 is x1000100:
                                                                                                                                            x101101 = i10110.srcs[1]
                                                                                                                                            if isinstance(x101101, Imm) and x101101.bits == 8:
                                                                                                                                                x10111 = i1011.srcs[1]
                                                                                                                                                if isinstance(x10111, Imm) and x10111.bits == 24:
                                                                                                                                                    x11 = i1.srcs[1]
                                                                                                                                                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                    if i11.op is g.MUL:
                                                                                                                                                        x110 = i11.srcs[0]
                                                                                                                                                        i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                                                                                                                                                        if i110.op is g.ASHR:
                                                                                                                                                            x1100 = i110.srcs[0]
                                                                                                                                                            if x1100 is x1000000:
                                                                                                                                                                x1101 = i110.srcs[1]
                                                                                                                                                                if isinstance(x1101, Imm) and x1101.bits == 24:
                                                                                                                                                                    x111 = i11.srcs[1]
                                                                                                                                                                    i111 = x111.inst if isinstance(x111, Temp) else NO_INST
                                                                                                                                                                    if i111.op is g.ASHR:
                                                                                                                                                                        x1110 = i111.srcs[0]
                                                                                                                                                                        if x1110 is x1000100:
                                                                                                                                                                            x1111 = i111.srcs[1]
                                                                                                                                                                            if isinstance(x1111, Imm) and x1111.bits == 24 and b.once(x1) and b.once(x10) and b.once(x100) and b.once(x1000) and b.once(x1001) and b.once(x101) and b.once(x11) and b.has("v_dot4_i32_i8"):
                                                                                                                                                                                # dot_i8
                                                                                                                                                                                return b.machine("v_dot4_i32_i8", [x1000000, x1000100, x0])
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.ADD:
                    x000 = i00.srcs[0]
                    i000 = x000.inst if isinstance(x000, Temp) else NO_INST
                    if i000.op is g.ADD:
                        x0000 = i000.srcs[0]
                        i0000 = x0000.inst if isinstance(x0000, Temp) else NO_INST
                        if i0000.op is g.MUL:
                            x00000 = i0000.srcs[0]
                            i00000 = x00000.inst if isinstance(x00000, Temp) else NO_INST
                            if i00000.op is g.ASHR:
                                x000000 = i00000.srcs[0]
                                i000000 = x000000.inst if isinstance(x000000, Temp) else NO_INST
                                if i000000.op is g.SHL:
                                    x0000000 = i000000.srcs[0]
                                    x0000001 = i000000.srcs[1]
                                    if isinstance(x0000001, Imm) and x0000001.bits == 24:
                                        x000001 = i00000.srcs[1]
                                        if isinstance(x000001, Imm) and x000001.bits == 24:
                                            x00001 = i0000.srcs[1]
                                            i00001 = x00001.inst if isinstance(x00001, Temp) else NO_INST
                                            if i00001.op is g.ASHR:
                                                x000010 = i00001.srcs[0]
                                                i000010 = x000010.inst if isinstance(x000010, Temp) else NO_INST
                                                if i000010.op is g.SHL:
                                                    x0000100 = i000010.srcs[0]
                                                    x0000101 = i000010.srcs[1]
                                                    if isinstance(x0000101, Imm) and x0000101.bits == 24:
                                                        x000011 = i00001.srcs[1]
                                                        if isinstance(x000011, Imm) and x000011.bits == 24:
                                                            x0001 = i000.srcs[1]
                                                            x001 = i00.srcs[1]
                                                            i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                            if i001.op is g.MUL:
                                                                x0010 = i001.srcs[0]
                                                                i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                if i0010.op is g.ASHR:
                                                                    x00100 = i0010.srcs[0]
                                                                    i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                    if i00100.op is g.SHL:
                                                                        x001000 = i00100.srcs[0]
                                                                        if x001000 is x0000000:
                                                                            x001001 = i00100.srcs[1]
                                                                            if isinstance(x001001, Imm) and x001001.bits == 16:
                                                                                x00101 = i0010.srcs[1]
                                                                                if isinstance(x00101, Imm) and x00101.bits == 24:
                                                                                    x0011 = i001.srcs[1]
                                                                                    i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                    if i0011.op is g.ASHR:
                                                                                        x00110 = i0011.srcs[0]
                                                                                        i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                        if i00110.op is g.SHL:
                                                                                            x001100 = i00110.srcs[0]
                                                                                            if x001100 is x0000100:
                                                                                                x001101 = i00110.srcs[1]
                                                                                                if isinstance(x001101, Imm) and x001101.bits == 16:
                                                                                                    x00111 = i0011.srcs[1]
                                                                                                    if isinstance(x00111, Imm) and x00111.bits == 24:
                                                                                                        x01 = i0.srcs[1]
                                                                                                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                        if i01.op is g.MUL:
                                                                                                            x010 = i01.srcs[0]
                                                                                                            i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                            if i010.op is g.ASHR:
                                                                                                                x0100 = i010.srcs[0]
                                                                                                                i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                                                                                                                if i0100.op is g.SHL:
                                                                                                                    x01000 = i0100.srcs[0]
                                                                                                                    if x01000 is x0000000:
                                                                                                                        x01001 = i0100.srcs[1]
                                                                                                                        if isinstance(x01001, Imm) and x01001.bits == 8:
                                                                                                                            x0101 = i010.srcs[1]
                                                                                                                            if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                x011 = i01.srcs[1]
                                                                                                                                i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                if i011.op is g.ASHR:
                                                                                                                                    x0110 = i011.srcs[0]
                                                                                                                                    i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                                                                                                                                    if i0110.op is g.SHL:
                                                                                                                                        x01100 = i0110.srcs[0]
                                                                                                                                        if x01100 is x0000100:
                                                                                                                                            x01101 = i0110.srcs[1]
                                                                                                                                            if isinstance(x01101, Imm) and x01101.bits == 8:
                                                                                                                                                x0111 = i011.srcs[1]
                                                                                                                                                if isinstance(x0111, Imm) and x0111.bits == 24 and i1.op is g.MUL:
                                                                                                                                                    x10 = i1.srcs[0]
                                                                                                                                                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                                                                                                                                    if i10.op is g.ASHR:
                                                                                                                                                        x100 = i10.srcs[0]
                                                                                                                                                        if x100 is x0000000:
                                                                                                                                                            x101 = i10.srcs[1]
                                                                                                                                                            if isinstance(x101, Imm) and x101.bits == 24:
                                                                                                                                                                x11 = i1.srcs[1]
                                                                                                                                                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                                if i11.op is g.ASHR:
                                                                                                                                                                    x110 = i11.srcs[0]
                                                                                                                                                                    if x110 is x0000100:
                                                                                                                                                                        x111 = i11.srcs[1]
                                                                                                                                                                        if isinstance(x111, Imm) and x111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0000) and b.once(x001) and b.once(x01) and b.once(x1) and b.has("v_dot4_i32_iu8"):
                                                                                                                                                                            # dot_iu8
                                                                                                                                                                            return b.machine("v_dot4_i32_iu8", [x0000000, x0000100, x0001], {"neg": 3})
                        x0001 = i000.srcs[1]
                        i0001 = x0001.inst if isinstance(x0001, Temp) else NO_INST
                        if i0001.op is g.MUL:
                            x00010 = i0001.srcs[0]
                            i00010 = x00010.inst if isinstance(x00010, Temp) else NO_INST
                            if i00010.op is g.ASHR:
                                x000100 = i00010.srcs[0]
                                i000100 = x000100.inst if isinstance(x000100, Temp) else NO_INST
                                if i000100.op is g.SHL:
                                    x0001000 = i000100.srcs[0]
                                    x0001001 = i000100.srcs[1]
                                    if isinstance(x0001001, Imm) and x0001001.bits == 24:
                                        x000101 = i00010.srcs[1]
                                        if isinstance(x000101, Imm) and x000101.bits == 24:
                                            x00011 = i0001.srcs[1]
                                            i00011 = x00011.inst if isinstance(x00011, Temp) else NO_INST
                                            if i00011.op is g.ASHR:
                                                x000110 = i00011.srcs[0]
                                                i000110 = x000110.inst if isinstance(x000110, Temp) else NO_INST
                                                if i000110.op is g.SHL:
                                                    x0001100 = i000110.srcs[0]
                                                    x0001101 = i000110.srcs[1]
                                                    if isinstance(x0001101, Imm) and x0001101.bits == 24:
                                                        x000111 = i00011.srcs[1]
                                                        if isinstance(x000111, Imm) and x000111.bits == 24:
                                                            x001 = i00.srcs[1]
                                                            i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                            if i001.op is g.MUL:
                                                                x0010 = i001.srcs[0]
                                                                i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                if i0010.op is g.ASHR:
                                                                    x00100 = i0010.srcs[0]
                                                                    i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                    if i00100.op is g.SHL:
                                                                        x001000 = i00100.srcs[0]
                                                                        if x001000 is x0001000:
                                                                            x001001 = i00100.srcs[1]
                                                                            if isinstance(x001001, Imm) and x001001.bits == 16:
                                                                                x00101 = i0010.srcs[1]
                                                                                if isinstance(x00101, Imm) and x00101.bits == 24:
                                                                                    x0011 = i001.srcs[1]
                                                                                    i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                    if i0011.op is g.ASHR:
                                                                                        x00110 = i0011.srcs[0]
                                                                                        i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                        if i00110.op is g.SHL:
                                                                                            x001100 = i00110.srcs[0]
                                                                                            if x001100 is x0001100:
                                                                                                x001101 = i00110.srcs[1]
                                                                                                if isinstance(x001101, Imm) and x001101.bits == 16:
                                                                                                    x00111 = i0011.srcs[1]
                                                                                                    if isinstance(x00111, Imm) and x00111.bits == 24:
                                                                                                        x01 = i0.srcs[1]
                                                                                                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                        if i01.op is g.MUL:
                                                                                                            x010 = i01.srcs[0]
                                                                                                            i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                            if i010.op is g.ASHR:
                                                                                                                x0100 = i010.srcs[0]
                                                                                                                i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                                                                                                                if i0100.op is g.SHL:
                                                                                                                    x01000 = i0100.srcs[0]
                                                                                                                    if x01000 is x0001000:
                                                                                                                        x01001 = i0100.srcs[1]
                                                                                                                        if isinstance(x01001, Imm) and x01001.bits == 8:
                                                                                                                            x0101 = i010.srcs[1]
                                                                                                                            if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                x011 = i01.srcs[1]
                                                                                                                                i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                if i011.op is g.ASHR:
                                                                                                                                    x0110 = i011.srcs[0]
                                                                                                                                    i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                                                                                                                                    if i0110.op is g.SHL:
                                                                                                                                        x01100 = i0110.srcs[0]
                                                                                                                                        if x01100 is x0001100:
                                                                                                                                            x01101 = i0110.srcs[1]
                                                                                                                                            if isinstance(x01101, Imm) and x01101.bits == 8:
                                                                                                                                                x0111 = i011.srcs[1]
                                                                                                                                                if isinstance(x0111, Imm) and x0111.bits == 24 and i1.op is g.MUL:
                                                                                                                                                    x10 = i1.srcs[0]
                                                                                                                                                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                                                                                                                                    if i10.op is g.ASHR:
                                                                                                                                                        x100 = i10.srcs[0]
                                                                                                                                                        if x100 is x0001000:
                                                                                                                                                            x101 = i10.srcs[1]
                                                                                                                                                            if isinstance(x101, Imm) and x101.bits == 24:
                                                                                                                                                                x11 = i1.srcs[1]
                                                                                                                                                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                                if i11.op is g.ASHR:
                                                                                                                                                                    x110 = i11.srcs[0]
                                                                                                                                                                    if x110 is x0001100:
                                                                                                                                                                        x111 = i11.srcs[1]
                                                                                                                                                                        if isinstance(x111, Imm) and x111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0001) and b.once(x001) and b.once(x01) and b.once(x1) and b.has("v_dot4_i32_iu8"):
                                                                                                                                                                            # dot_iu8
                                                                                                                                                                            return b.machine("v_dot4_i32_iu8", [x0001000, x0001100, x0000], {"neg": 3})
                        i0000 = x0000.inst if isinstance(x0000, Temp) else NO_INST
                        if i0000.op is g.MUL:
                            x00000 = i0000.srcs[0]
                            i00000 = x00000.inst if isinstance(x00000, Temp) else NO_INST
                            if i00000.op is g.ASHR:
                                x000000 = i00000.srcs[0]
                                i000000 = x000000.inst if isinstance(x000000, Temp) else NO_INST
                                if i000000.op is g.SHL:
                                    x0000000 = i000000.srcs[0]
                                    x0000001 = i000000.srcs[1]
                                    if isinstance(x0000001, Imm) and x0000001.bits == 24:
                                        x000001 = i00000.srcs[1]
                                        if isinstance(x000001, Imm) and x000001.bits == 24:
                                            x00001 = i0000.srcs[1]
                                            i00001 = x00001.inst if isinstance(x00001, Temp) else NO_INST
                                            if i00001.op is g.ASHR:
                                                x000010 = i00001.srcs[0]
                                                i000010 = x000010.inst if isinstance(x000010, Temp) else NO_INST
                                                if i000010.op is g.SHL:
                                                    x0000100 = i000010.srcs[0]
                                                    x0000101 = i000010.srcs[1]
                                                    if isinstance(x0000101, Imm) and x0000101.bits == 24:
                                                        x000011 = i00001.srcs[1]
                                                        if isinstance(x000011, Imm) and x000011.bits == 24:
                                                            x0001 = i000.srcs[1]
                                                            i0001 = x0001.inst if isinstance(x0001, Temp) else NO_INST
                                                            if i0001.op is g.MUL:
                                                                x00010 = i0001.srcs[0]
                                                                i00010 = x00010.inst if isinstance(x00010, Temp) else NO_INST
                                                                if i00010.op is g.ASHR:
                                                                    x000100 = i00010.srcs[0]
                                                                    i000100 = x000100.inst if isinstance(x000100, Temp) else NO_INST
                                                                    if i000100.op is g.SHL:
                                                                        x0001000 = i000100.srcs[0]
                                                                        if x0001000 is x0000000:
                                                                            x0001001 = i000100.srcs[1]
                                                                            if isinstance(x0001001, Imm) and x0001001.bits == 16:
                                                                                x000101 = i00010.srcs[1]
                                                                                if isinstance(x000101, Imm) and x000101.bits == 24:
                                                                                    x00011 = i0001.srcs[1]
                                                                                    i00011 = x00011.inst if isinstance(x00011, Temp) else NO_INST
                                                                                    if i00011.op is g.ASHR:
                                                                                        x000110 = i00011.srcs[0]
                                                                                        i000110 = x000110.inst if isinstance(x000110, Temp) else NO_INST
                                                                                        if i000110.op is g.SHL:
                                                                                            x0001100 = i000110.srcs[0]
                                                                                            if x0001100 is x0000100:
                                                                                                x0001101 = i000110.srcs[1]
                                                                                                if isinstance(x0001101, Imm) and x0001101.bits == 16:
                                                                                                    x000111 = i00011.srcs[1]
                                                                                                    if isinstance(x000111, Imm) and x000111.bits == 24:
                                                                                                        x001 = i00.srcs[1]
                                                                                                        i001 = x001.inst if isinstance(x001, Temp) else NO_INST
                                                                                                        if i001.op is g.MUL:
                                                                                                            x0010 = i001.srcs[0]
                                                                                                            i0010 = x0010.inst if isinstance(x0010, Temp) else NO_INST
                                                                                                            if i0010.op is g.ASHR:
                                                                                                                x00100 = i0010.srcs[0]
                                                                                                                i00100 = x00100.inst if isinstance(x00100, Temp) else NO_INST
                                                                                                                if i00100.op is g.SHL:
                                                                                                                    x001000 = i00100.srcs[0]
                                                                                                                    if x001000 is x0000000:
                                                                                                                        x001001 = i00100.srcs[1]
                                                                                                                        if isinstance(x001001, Imm) and x001001.bits == 8:
                                                                                                                            x00101 = i0010.srcs[1]
                                                                                                                            if isinstance(x00101, Imm) and x00101.bits == 24:
                                                                                                                                x0011 = i001.srcs[1]
                                                                                                                                i0011 = x0011.inst if isinstance(x0011, Temp) else NO_INST
                                                                                                                                if i0011.op is g.ASHR:
                                                                                                                                    x00110 = i0011.srcs[0]
                                                                                                                                    i00110 = x00110.inst if isinstance(x00110, Temp) else NO_INST
                                                                                                                                    if i00110.op is g.SHL:
                                                                                                                                        x001100 = i00110.srcs[0]
                                                                                                                                        if x001100 is x0000100:
                                                                                                                                            x001101 = i00110.srcs[1]
                                                                                                                                            if isinstance(x001101, Imm) and x001101.bits == 8:
                                                                                                                                                x00111 = i0011.srcs[1]
                                                                                                                                                if isinstance(x00111, Imm) and x00111.bits == 24:
                                                                                                                                                    x01 = i0.srcs[1]
                                                                                                                                                    i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                                                                                                                                    if i01.op is g.MUL:
                                                                                                                                                        x010 = i01.srcs[0]
                                                                                                                                                        i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                                                                                                                                        if i010.op is g.ASHR:
                                                                                                                                                            x0100 = i010.srcs[0]
                                                                                                                                                            if x0100 is x0000000:
                                                                                                                                                                x0101 = i010.srcs[1]
                                                                                                                                                                if isinstance(x0101, Imm) and x0101.bits == 24:
                                                                                                                                                                    x011 = i01.srcs[1]
                                                                                                                                                                    i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                                                                                                                                                                    if i011.op is g.ASHR:
                                                                                                                                                                        x0110 = i011.srcs[0]
                                                                                                                                                                        if x0110 is x0000100:
                                                                                                                                                                            x0111 = i011.srcs[1]
                                                                                                                                                                            if isinstance(x0111, Imm) and x0111.bits == 24 and b.once(x0) and b.once(x00) and b.once(x000) and b.once(x0000) and b.once(x0001) and b.once(x001) and b.once(x01) and b.has("v_dot4_i32_iu8"):
                                                                                                                                                                                # dot_iu8
                                                                                                                                                                                return b.machine("v_dot4_i32_iu8", [x0000000, x0000100, x1], {"neg": 3})
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.ADD:
                    x100 = i10.srcs[0]
                    i100 = x100.inst if isinstance(x100, Temp) else NO_INST
                    if i100.op is g.ADD:
                        x1000 = i100.srcs[0]
                        i1000 = x1000.inst if isinstance(x1000, Temp) else NO_INST
                        if i1000.op is g.MUL:
                            x10000 = i1000.srcs[0]
                            i10000 = x10000.inst if isinstance(x10000, Temp) else NO_INST
                            if i10000.op is g.ASHR:
                                x100000 = i10000.srcs[0]
                                i100000 = x100000.inst if isinstance(x100000, Temp) else NO_INST
                                if i100000.op is g.SHL:
                                    x1000000 = i100000.srcs[0]
                                    x1000001 = i100000.srcs[1]
                                    if isinstance(x1000001, Imm) and x1000001.bits == 24:
                                        x100001 = i10000.srcs[1]
                                        if isinstance(x100001, Imm) and x100001.bits == 24:
                                            x10001 = i1000.srcs[1]
                                            i10001 = x10001.inst if isinstance(x10001, Temp) else NO_INST
                                            if i10001.op is g.ASHR:
                                                x100010 = i10001.srcs[0]
                                                i100010 = x100010.inst if isinstance(x100010, Temp) else NO_INST
                                                if i100010.op is g.SHL:
                                                    x1000100 = i100010.srcs[0]
                                                    x1000101 = i100010.srcs[1]
                                                    if isinstance(x1000101, Imm) and x1000101.bits == 24:
                                                        x100011 = i10001.srcs[1]
                                                        if isinstance(x100011, Imm) and x100011.bits == 24:
                                                            x1001 = i100.srcs[1]
                                                            i1001 = x1001.inst if isinstance(x1001, Temp) else NO_INST
                                                            if i1001.op is g.MUL:
                                                                x10010 = i1001.srcs[0]
                                                                i10010 = x10010.inst if isinstance(x10010, Temp) else NO_INST
                                                                if i10010.op is g.ASHR:
                                                                    x100100 = i10010.srcs[0]
                                                                    i100100 = x100100.inst if isinstance(x100100, Temp) else NO_INST
                                                                    if i100100.op is g.SHL:
                                                                        x1001000 = i100100.srcs[0]
                                                                        if x1001000 is x1000000:
                                                                            x1001001 = i100100.srcs[1]
                                                                            if isinstance(x1001001, Imm) and x1001001.bits == 16:
                                                                                x100101 = i10010.srcs[1]
                                                                                if isinstance(x100101, Imm) and x100101.bits == 24:
                                                                                    x10011 = i1001.srcs[1]
                                                                                    i10011 = x10011.inst if isinstance(x10011, Temp) else NO_INST
                                                                                    if i10011.op is g.ASHR:
                                                                                        x100110 = i10011.srcs[0]
                                                                                        i100110 = x100110.inst if isinstance(x100110, Temp) else NO_INST
                                                                                        if i100110.op is g.SHL:
                                                                                            x1001100 = i100110.srcs[0]
                                                                                            if x1001100 is x1000100:
                                                                                                x1001101 = i100110.srcs[1]
                                                                                                if isinstance(x1001101, Imm) and x1001101.bits == 16:
                                                                                                    x100111 = i10011.srcs[1]
                                                                                                    if isinstance(x100111, Imm) and x100111.bits == 24:
                                                                                                        x101 = i10.srcs[1]
                                                                                                        i101 = x101.inst if isinstance(x101, Temp) else NO_INST
                                                                                                        if i101.op is g.MUL:
                                                                                                            x1010 = i101.srcs[0]
                                                                                                            i1010 = x1010.inst if isinstance(x1010, Temp) else NO_INST
                                                                                                            if i1010.op is g.ASHR:
                                                                                                                x10100 = i1010.srcs[0]
                                                                                                                i10100 = x10100.inst if isinstance(x10100, Temp) else NO_INST
                                                                                                                if i10100.op is g.SHL:
                                                                                                                    x101000 = i10100.srcs[0]
                                                                                                                    if x101000 is x1000000:
                                                                                                                        x101001 = i10100.srcs[1]
                                                                                                                        if isinstance(x101001, Imm) and x101001.bits == 8:
                                                                                                                            x10101 = i1010.srcs[1]
                                                                                                                            if isinstance(x10101, Imm) and x10101.bits == 24:
                                                                                                                                x1011 = i101.srcs[1]
                                                                                                                                i1011 = x1011.inst if isinstance(x1011, Temp) else NO_INST
                                                                                                                                if i1011.op is g.ASHR:
                                                                                                                                    x10110 = i1011.srcs[0]
                                                                                                                                    i10110 = x10110.inst if isinstance(x10110, Temp) else NO_INST
                                                                                                                                    if i10110.op is g.SHL:
                                                                                                                                        x101100 = i10110.srcs[0]
                                                                                                                                        if x101100 is x1000100:
                                                                                                                                            x101101 = i10110.srcs[1]
                                                                                                                                            if isinstance(x101101, Imm) and x101101.bits == 8:
                                                                                                                                                x10111 = i1011.srcs[1]
                                                                                                                                                if isinstance(x10111, Imm) and x10111.bits == 24:
                                                                                                                                                    x11 = i1.srcs[1]
                                                                                                                                                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                                                                                                                                    if i11.op is g.MUL:
                                                                                                                                                        x110 = i11.srcs[0]
                                                                                                                                                        i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                                                                                                                                                        if i110.op is g.ASHR:
                                                                                                                                                            x1100 = i110.srcs[0]
                                                                                                                                                            if x1100 is x1000000:
                                                                                                                                                                x1101 = i110.srcs[1]
                                                                                                                                                                if isinstance(x1101, Imm) and x1101.bits == 24:
                                                                                                                                                                    x111 = i11.srcs[1]
                                                                                                                                                                    i111 = x111.inst if isinstance(x111, Temp) else NO_INST
                                                                                                                                                                    if i111.op is g.ASHR:
                                                                                                                                                                        x1110 = i111.srcs[0]
                                                                                                                                                                        if x1110 is x1000100:
                                                                                                                                                                            x1111 = i111.srcs[1]
                                                                                                                                                                            if isinstance(x1111, Imm) and x1111.bits == 24 and b.once(x1) and b.once(x10) and b.once(x100) and b.once(x1000) and b.once(x1001) and b.once(x101) and b.once(x11) and b.has("v_dot4_i32_iu8"):
                                                                                                                                                                                # dot_iu8
                                                                                                                                                                                return b.machine("v_dot4_i32_iu8", [x1000000, x1000100, x0], {"neg": 3})
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.ASHR:
                    x000 = i00.srcs[0]
                    i000 = x000.inst if isinstance(x000, Temp) else NO_INST
                    if i000.op is g.SHL:
                        x0000 = i000.srcs[0]
                        x0001 = i000.srcs[1]
                        if isinstance(x0001, Imm) and x0001.bits == 8:
                            x001 = i00.srcs[1]
                            if isinstance(x001, Imm) and x001.bits == 8:
                                x01 = i0.srcs[1]
                                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                                if i01.op is g.ASHR:
                                    x010 = i01.srcs[0]
                                    i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                                    if i010.op is g.SHL:
                                        x0100 = i010.srcs[0]
                                        x0101 = i010.srcs[1]
                                        if isinstance(x0101, Imm) and x0101.bits == 8:
                                            x011 = i01.srcs[1]
                                            if isinstance(x011, Imm) and x011.bits == 8 and b.once(x0):
                                                # mad_cut_i24
                                                return b.machine("v_mad_i32_i24", [x0000, x0100, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.ASHR:
                    x100 = i10.srcs[0]
                    i100 = x100.inst if isinstance(x100, Temp) else NO_INST
                    if i100.op is g.SHL:
                        x1000 = i100.srcs[0]
                        x1001 = i100.srcs[1]
                        if isinstance(x1001, Imm) and x1001.bits == 8:
                            x101 = i10.srcs[1]
                            if isinstance(x101, Imm) and x101.bits == 8:
                                x11 = i1.srcs[1]
                                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                                if i11.op is g.ASHR:
                                    x110 = i11.srcs[0]
                                    i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                                    if i110.op is g.SHL:
                                        x1100 = i110.srcs[0]
                                        x1101 = i110.srcs[1]
                                        if isinstance(x1101, Imm) and x1101.bits == 8:
                                            x111 = i11.srcs[1]
                                            if isinstance(x111, Imm) and x111.bits == 8 and b.once(x1):
                                                # mad_cut_i24
                                                return b.machine("v_mad_i32_i24", [x1000, x1100, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.ASHR:
                    x000 = i00.srcs[0]
                    i000 = x000.inst if isinstance(x000, Temp) else NO_INST
                    if i000.op is g.SHL:
                        x0000 = i000.srcs[0]
                        x0001 = i000.srcs[1]
                        if isinstance(x0001, Imm) and x0001.bits == 8:
                            x001 = i00.srcs[1]
                            if isinstance(x001, Imm) and x001.bits == 8:
                                x01 = i0.srcs[1]
                                if b.once(x0) and r.significant_bits(x01) <= 24:
                                    # mad_cut_one_i24
                                    return b.machine("v_mad_i32_i24", [x0000, x01, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.ASHR:
                    x100 = i10.srcs[0]
                    i100 = x100.inst if isinstance(x100, Temp) else NO_INST
                    if i100.op is g.SHL:
                        x1000 = i100.srcs[0]
                        x1001 = i100.srcs[1]
                        if isinstance(x1001, Imm) and x1001.bits == 8:
                            x101 = i10.srcs[1]
                            if isinstance(x101, Imm) and x101.bits == 8:
                                x11 = i1.srcs[1]
                                if b.once(x1) and r.significant_bits(x11) <= 24:
                                    # mad_cut_one_i24
                                    return b.machine("v_mad_i32_i24", [x1000, x11, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ASHR:
                    x010 = i01.srcs[0]
                    i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                    if i010.op is g.SHL:
                        x0100 = i010.srcs[0]
                        x0101 = i010.srcs[1]
                        if isinstance(x0101, Imm) and x0101.bits == 8:
                            x011 = i01.srcs[1]
                            if isinstance(x011, Imm) and x011.bits == 8 and b.once(x0) and r.significant_bits(x00) <= 24:
                                # mad_cut_one_i24
                                return b.machine("v_mad_i32_i24", [x0100, x00, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ASHR:
                    x110 = i11.srcs[0]
                    i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                    if i110.op is g.SHL:
                        x1100 = i110.srcs[0]
                        x1101 = i110.srcs[1]
                        if isinstance(x1101, Imm) and x1101.bits == 8:
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm) and x111.bits == 8 and b.once(x1) and r.significant_bits(x10) <= 24:
                                # mad_cut_one_i24
                                return b.machine("v_mad_i32_i24", [x1100, x10, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.AND:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 0xffffff:
                        x01 = i0.srcs[1]
                        i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                        if i01.op is g.AND:
                            x010 = i01.srcs[0]
                            x011 = i01.srcs[1]
                            if isinstance(x011, Imm) and x011.bits == 0xffffff and b.once(x0):
                                # mad_cut_u24
                                return b.machine("v_mad_u32_u24", [x000, x010, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.AND:
                    x100 = i10.srcs[0]
                    x101 = i10.srcs[1]
                    if isinstance(x101, Imm) and x101.bits == 0xffffff:
                        x11 = i1.srcs[1]
                        i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                        if i11.op is g.AND:
                            x110 = i11.srcs[0]
                            x111 = i11.srcs[1]
                            if isinstance(x111, Imm) and x111.bits == 0xffffff and b.once(x1):
                                # mad_cut_u24
                                return b.machine("v_mad_u32_u24", [x100, x110, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.AND:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 0xffffff:
                        x01 = i0.srcs[1]
                        if b.once(x0) and r.maximum(x01) < (1 << 24):
                            # mad_cut_one_u24
                            return b.machine("v_mad_u32_u24", [x000, x01, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.AND:
                    x100 = i10.srcs[0]
                    x101 = i10.srcs[1]
                    if isinstance(x101, Imm) and x101.bits == 0xffffff:
                        x11 = i1.srcs[1]
                        if b.once(x1) and r.maximum(x11) < (1 << 24):
                            # mad_cut_one_u24
                            return b.machine("v_mad_u32_u24", [x100, x11, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.AND:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm) and x011.bits == 0xffffff and b.once(x0) and r.maximum(x00) < (1 << 24):
                        # mad_cut_one_u24
                        return b.machine("v_mad_u32_u24", [x010, x00, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.AND:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    if isinstance(x111, Imm) and x111.bits == 0xffffff and b.once(x1) and r.maximum(x10) < (1 << 24):
                        # mad_cut_one_u24
                        return b.machine("v_mad_u32_u24", [x110, x10, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and (r.maximum(x00) | r.maximum(x01)) < (1 << 24):
                    # mad_u24
                    return b.machine("v_mad_u32_u24", [x00, x01, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and (r.maximum(x10) | r.maximum(x11)) < (1 << 24):
                    # mad_u24
                    return b.machine("v_mad_u32_u24", [x10, x11, x0])
            if i0.op is g.MUL:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and r.significant_bits(x00) <= 24 and r.significant_bits(x01) <= 24:
                    # mad_i24
                    return b.machine("v_mad_i32_i24", [x00, x01, x1])
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and r.significant_bits(x10) <= 24 and r.significant_bits(x11) <= 24:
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
                if b.once(x0) and b.fits(x00, x01, x1):
                    # add3
                    return b.machine("v_add3_u32", [x00, x01, x1])
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.fits(x10, x11, x0):
                    # add3
                    return b.machine("v_add3_u32", [x10, x11, x0])
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and r.is_scalar(x01) and r.is_scalar(x1) and not r.is_scalar(x00):
                    # add_uniforms
                    t0 = b.make(g.ADD, [x01, x1], 0)
                    return b.make(g.ADD, [x00, t0], 0)
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and r.is_scalar(x11) and r.is_scalar(x0) and not r.is_scalar(x10):
                    # add_uniforms
                    t0 = b.make(g.ADD, [x11, x0], 0)
                    return b.make(g.ADD, [x10, t0], 0)
            if i0.op is g.ADD:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and r.is_scalar(x00) and r.is_scalar(x1) and not r.is_scalar(x01):
                    # add_uniforms
                    t0 = b.make(g.ADD, [x00, x1], 0)
                    return b.make(g.ADD, [x01, t0], 0)
            if i1.op is g.ADD:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and r.is_scalar(x10) and r.is_scalar(x0) and not r.is_scalar(x11):
                    # add_uniforms
                    t0 = b.make(g.ADD, [x10, x0], 0)
                    return b.make(g.ADD, [x11, t0], 0)
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and i0.flags & g.DISJOINT != 0 and b.fits(x00, x01, x1):
                    # add3_disjoint
                    return b.machine("v_add3_u32", [x00, x01, x1])
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and i1.flags & g.DISJOINT != 0 and b.fits(x10, x11, x0):
                    # add3_disjoint
                    return b.machine("v_add3_u32", [x10, x11, x0])
    if b.vector:
        if i0.op is g.MUL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if i1.op is g.HI:
                x10 = i1.srcs[0]
                if b.once(x0) and b.has("cdna"):
                    # add_to_high
                    return b.machine("v_add_u32", [x0, x1])
        if i0.op is g.HI:
            x00 = i0.srcs[0]
            if i1.op is g.MUL:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("cdna"):
                    # add_to_high
                    return b.machine("v_add_u32", [x1, x0])
    if width == 32 and b.vector:
        if i0.op is g.MUL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1) and not (isinstance(x1, Imm)):
                # mad
                t0 = b.make(g.PACK, [x1, b.undef(32)], 0)
                t1 = b.machine("v_mad_u64_u32", [x00, x01, t0])
                return b.make(g.LO, [t1], 0)
        if i1.op is g.MUL:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0) and not (isinstance(x0, Imm)):
                # mad
                t0 = b.make(g.PACK, [x0, b.undef(32)], 0)
                t1 = b.machine("v_mad_u64_u32", [x10, x11, t0])
                return b.make(g.LO, [t1], 0)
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
    if width == 32 and b.vector:
        if i0.op is g.XOR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # add_xor
                return b.machine("v_xad_u32", [x00, x01, x1])
        if i1.op is g.XOR:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # add_xor
                return b.machine("v_xad_u32", [x10, x11, x0])
        if i0.op is g.SELECT:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 1:
                x02 = i0.srcs[2]
                if isinstance(x02, Imm) and x02.bits == 0 and b.once(x0):
                    # add_condition
                    return b.machine("v_addc_u32", [x1, b.const(0, 32), x00])
        if i1.op is g.SELECT:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and x11.bits == 1:
                x12 = i1.srcs[2]
                if isinstance(x12, Imm) and x12.bits == 0 and b.once(x1):
                    # add_condition
                    return b.machine("v_addc_u32", [x0, b.const(0, 32), x10])
        if i0.op is g.SELECT:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 0xffffffff:
                x02 = i0.srcs[2]
                if isinstance(x02, Imm) and x02.bits == 0 and b.once(x0):
                    # add_condition_mask
                    return b.machine("v_subb_u32", [x1, b.const(0, 32), x00])
        if i1.op is g.SELECT:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and x11.bits == 0xffffffff:
                x12 = i1.srcs[2]
                if isinstance(x12, Imm) and x12.bits == 0 and b.once(x1):
                    # add_condition_mask
                    return b.machine("v_subb_u32", [x0, b.const(0, 32), x10])
        # add
        return b.machine("v_add_u32", [x0, x1])
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.LO:
            x000 = i00.srcs[0]
            i000 = x000.inst if isinstance(x000, Temp) else NO_INST
            if i000.op is g.UMULW:
                x0000 = i000.srcs[0]
                x0001 = i000.srcs[1]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ADD:
                    x010 = i01.srcs[0]
                    i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                    if i010.op is g.HI:
                        x0100 = i010.srcs[0]
                        if x0100 is x000:
                            x011 = i01.srcs[1]
                            if b.once(x0) and b.once(x00) and b.once(x01) and b.once(x010):
                                # mad_wide
                                t0 = b.make(g.UMULW, [x0000, x0001], 0)
                                t1 = b.make(g.ADD, [t0, x1], 0)
                                t2 = b.make(g.LO, [t1], 0)
                                t3 = b.make(g.HI, [t1], 0)
                                t4 = b.make(g.ADD, [t3, x011], 0)
                                return b.make(g.PACK, [t2, t4], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.LO:
            x100 = i10.srcs[0]
            i100 = x100.inst if isinstance(x100, Temp) else NO_INST
            if i100.op is g.UMULW:
                x1000 = i100.srcs[0]
                x1001 = i100.srcs[1]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ADD:
                    x110 = i11.srcs[0]
                    i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                    if i110.op is g.HI:
                        x1100 = i110.srcs[0]
                        if x1100 is x100:
                            x111 = i11.srcs[1]
                            if b.once(x1) and b.once(x10) and b.once(x11) and b.once(x110):
                                # mad_wide
                                t0 = b.make(g.UMULW, [x1000, x1001], 0)
                                t1 = b.make(g.ADD, [t0, x0], 0)
                                t2 = b.make(g.LO, [t1], 0)
                                t3 = b.make(g.HI, [t1], 0)
                                t4 = b.make(g.ADD, [t3, x111], 0)
                                return b.make(g.PACK, [t2, t4], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.LO:
            x000 = i00.srcs[0]
            i000 = x000.inst if isinstance(x000, Temp) else NO_INST
            if i000.op is g.UMULW:
                x0000 = i000.srcs[0]
                x0001 = i000.srcs[1]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ADD:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                    if i011.op is g.HI:
                        x0110 = i011.srcs[0]
                        if x0110 is x000 and b.once(x0) and b.once(x00) and b.once(x01) and b.once(x011):
                            # mad_wide
                            t0 = b.make(g.UMULW, [x0000, x0001], 0)
                            t1 = b.make(g.ADD, [t0, x1], 0)
                            t2 = b.make(g.LO, [t1], 0)
                            t3 = b.make(g.HI, [t1], 0)
                            t4 = b.make(g.ADD, [t3, x010], 0)
                            return b.make(g.PACK, [t2, t4], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.LO:
            x100 = i10.srcs[0]
            i100 = x100.inst if isinstance(x100, Temp) else NO_INST
            if i100.op is g.UMULW:
                x1000 = i100.srcs[0]
                x1001 = i100.srcs[1]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ADD:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    i111 = x111.inst if isinstance(x111, Temp) else NO_INST
                    if i111.op is g.HI:
                        x1110 = i111.srcs[0]
                        if x1110 is x100 and b.once(x1) and b.once(x10) and b.once(x11) and b.once(x111):
                            # mad_wide
                            t0 = b.make(g.UMULW, [x1000, x1001], 0)
                            t1 = b.make(g.ADD, [t0, x0], 0)
                            t2 = b.make(g.LO, [t1], 0)
                            t3 = b.make(g.HI, [t1], 0)
                            t4 = b.make(g.ADD, [t3, x110], 0)
                            return b.make(g.PACK, [t2, t4], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.LO:
            x000 = i00.srcs[0]
            i000 = x000.inst if isinstance(x000, Temp) else NO_INST
            if i000.op is g.UMULW:
                x0000 = i000.srcs[0]
                x0001 = i000.srcs[1]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ADD:
                    x010 = i01.srcs[0]
                    i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                    if i010.op is g.ADD:
                        x0100 = i010.srcs[0]
                        i0100 = x0100.inst if isinstance(x0100, Temp) else NO_INST
                        if i0100.op is g.HI:
                            x01000 = i0100.srcs[0]
                            if x01000 is x000:
                                x0101 = i010.srcs[1]
                                x011 = i01.srcs[1]
                                if b.once(x0) and b.once(x00) and b.once(x01) and b.once(x010) and b.once(x0100):
                                    # mad_wider
                                    t0 = b.make(g.UMULW, [x0000, x0001], 0)
                                    t1 = b.make(g.ADD, [t0, x1], 0)
                                    t2 = b.make(g.LO, [t1], 0)
                                    t3 = b.make(g.HI, [t1], 0)
                                    t4 = b.make(g.ADD, [t3, x0101], 0)
                                    t5 = b.make(g.ADD, [t4, x011], 0)
                                    return b.make(g.PACK, [t2, t5], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.LO:
            x100 = i10.srcs[0]
            i100 = x100.inst if isinstance(x100, Temp) else NO_INST
            if i100.op is g.UMULW:
                x1000 = i100.srcs[0]
                x1001 = i100.srcs[1]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ADD:
                    x110 = i11.srcs[0]
                    i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                    if i110.op is g.ADD:
                        x1100 = i110.srcs[0]
                        i1100 = x1100.inst if isinstance(x1100, Temp) else NO_INST
                        if i1100.op is g.HI:
                            x11000 = i1100.srcs[0]
                            if x11000 is x100:
                                x1101 = i110.srcs[1]
                                x111 = i11.srcs[1]
                                if b.once(x1) and b.once(x10) and b.once(x11) and b.once(x110) and b.once(x1100):
                                    # mad_wider
                                    t0 = b.make(g.UMULW, [x1000, x1001], 0)
                                    t1 = b.make(g.ADD, [t0, x0], 0)
                                    t2 = b.make(g.LO, [t1], 0)
                                    t3 = b.make(g.HI, [t1], 0)
                                    t4 = b.make(g.ADD, [t3, x1101], 0)
                                    t5 = b.make(g.ADD, [t4, x111], 0)
                                    return b.make(g.PACK, [t2, t5], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.LO:
            x000 = i00.srcs[0]
            i000 = x000.inst if isinstance(x000, Temp) else NO_INST
            if i000.op is g.UMULW:
                x0000 = i000.srcs[0]
                x0001 = i000.srcs[1]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ADD:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                    if i011.op is g.ADD:
                        x0110 = i011.srcs[0]
                        i0110 = x0110.inst if isinstance(x0110, Temp) else NO_INST
                        if i0110.op is g.HI:
                            x01100 = i0110.srcs[0]
                            if x01100 is x000:
                                x0111 = i011.srcs[1]
                                if b.once(x0) and b.once(x00) and b.once(x01) and b.once(x011) and b.once(x0110):
                                    # mad_wider
                                    t0 = b.make(g.UMULW, [x0000, x0001], 0)
                                    t1 = b.make(g.ADD, [t0, x1], 0)
                                    t2 = b.make(g.LO, [t1], 0)
                                    t3 = b.make(g.HI, [t1], 0)
                                    t4 = b.make(g.ADD, [t3, x0111], 0)
                                    t5 = b.make(g.ADD, [t4, x010], 0)
                                    return b.make(g.PACK, [t2, t5], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.LO:
            x100 = i10.srcs[0]
            i100 = x100.inst if isinstance(x100, Temp) else NO_INST
            if i100.op is g.UMULW:
                x1000 = i100.srcs[0]
                x1001 = i100.srcs[1]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ADD:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    i111 = x111.inst if isinstance(x111, Temp) else NO_INST
                    if i111.op is g.ADD:
                        x1110 = i111.srcs[0]
                        i1110 = x1110.inst if isinstance(x1110, Temp) else NO_INST
                        if i1110.op is g.HI:
                            x11100 = i1110.srcs[0]
                            if x11100 is x100:
                                x1111 = i111.srcs[1]
                                if b.once(x1) and b.once(x10) and b.once(x11) and b.once(x111) and b.once(x1110):
                                    # mad_wider
                                    t0 = b.make(g.UMULW, [x1000, x1001], 0)
                                    t1 = b.make(g.ADD, [t0, x0], 0)
                                    t2 = b.make(g.LO, [t1], 0)
                                    t3 = b.make(g.HI, [t1], 0)
                                    t4 = b.make(g.ADD, [t3, x1111], 0)
                                    t5 = b.make(g.ADD, [t4, x110], 0)
                                    return b.make(g.PACK, [t2, t5], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.LO:
            x000 = i00.srcs[0]
            i000 = x000.inst if isinstance(x000, Temp) else NO_INST
            if i000.op is g.UMULW:
                x0000 = i000.srcs[0]
                x0001 = i000.srcs[1]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ADD:
                    x010 = i01.srcs[0]
                    i010 = x010.inst if isinstance(x010, Temp) else NO_INST
                    if i010.op is g.ADD:
                        x0100 = i010.srcs[0]
                        x0101 = i010.srcs[1]
                        i0101 = x0101.inst if isinstance(x0101, Temp) else NO_INST
                        if i0101.op is g.HI:
                            x01010 = i0101.srcs[0]
                            if x01010 is x000:
                                x011 = i01.srcs[1]
                                if b.once(x0) and b.once(x00) and b.once(x01) and b.once(x010) and b.once(x0101):
                                    # mad_wider
                                    t0 = b.make(g.UMULW, [x0000, x0001], 0)
                                    t1 = b.make(g.ADD, [t0, x1], 0)
                                    t2 = b.make(g.LO, [t1], 0)
                                    t3 = b.make(g.HI, [t1], 0)
                                    t4 = b.make(g.ADD, [t3, x0100], 0)
                                    t5 = b.make(g.ADD, [t4, x011], 0)
                                    return b.make(g.PACK, [t2, t5], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.LO:
            x100 = i10.srcs[0]
            i100 = x100.inst if isinstance(x100, Temp) else NO_INST
            if i100.op is g.UMULW:
                x1000 = i100.srcs[0]
                x1001 = i100.srcs[1]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ADD:
                    x110 = i11.srcs[0]
                    i110 = x110.inst if isinstance(x110, Temp) else NO_INST
                    if i110.op is g.ADD:
                        x1100 = i110.srcs[0]
                        x1101 = i110.srcs[1]
                        i1101 = x1101.inst if isinstance(x1101, Temp) else NO_INST
                        if i1101.op is g.HI:
                            x11010 = i1101.srcs[0]
                            if x11010 is x100:
                                x111 = i11.srcs[1]
                                if b.once(x1) and b.once(x10) and b.once(x11) and b.once(x110) and b.once(x1101):
                                    # mad_wider
                                    t0 = b.make(g.UMULW, [x1000, x1001], 0)
                                    t1 = b.make(g.ADD, [t0, x0], 0)
                                    t2 = b.make(g.LO, [t1], 0)
                                    t3 = b.make(g.HI, [t1], 0)
                                    t4 = b.make(g.ADD, [t3, x1100], 0)
                                    t5 = b.make(g.ADD, [t4, x111], 0)
                                    return b.make(g.PACK, [t2, t5], 0)
    if i0.op is g.PACK:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.LO:
            x000 = i00.srcs[0]
            i000 = x000.inst if isinstance(x000, Temp) else NO_INST
            if i000.op is g.UMULW:
                x0000 = i000.srcs[0]
                x0001 = i000.srcs[1]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.ADD:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    i011 = x011.inst if isinstance(x011, Temp) else NO_INST
                    if i011.op is g.ADD:
                        x0110 = i011.srcs[0]
                        x0111 = i011.srcs[1]
                        i0111 = x0111.inst if isinstance(x0111, Temp) else NO_INST
                        if i0111.op is g.HI:
                            x01110 = i0111.srcs[0]
                            if x01110 is x000 and b.once(x0) and b.once(x00) and b.once(x01) and b.once(x011) and b.once(x0111):
                                # mad_wider
                                t0 = b.make(g.UMULW, [x0000, x0001], 0)
                                t1 = b.make(g.ADD, [t0, x1], 0)
                                t2 = b.make(g.LO, [t1], 0)
                                t3 = b.make(g.HI, [t1], 0)
                                t4 = b.make(g.ADD, [t3, x0110], 0)
                                t5 = b.make(g.ADD, [t4, x010], 0)
                                return b.make(g.PACK, [t2, t5], 0)
    if i1.op is g.PACK:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.LO:
            x100 = i10.srcs[0]
            i100 = x100.inst if isinstance(x100, Temp) else NO_INST
            if i100.op is g.UMULW:
                x1000 = i100.srcs[0]
                x1001 = i100.srcs[1]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.ADD:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    i111 = x111.inst if isinstance(x111, Temp) else NO_INST
                    if i111.op is g.ADD:
                        x1110 = i111.srcs[0]
                        x1111 = i111.srcs[1]
                        i1111 = x1111.inst if isinstance(x1111, Temp) else NO_INST
                        if i1111.op is g.HI:
                            x11110 = i1111.srcs[0]
                            if x11110 is x100 and b.once(x1) and b.once(x10) and b.once(x11) and b.once(x111) and b.once(x1111):
                                # mad_wider
                                t0 = b.make(g.UMULW, [x1000, x1001], 0)
                                t1 = b.make(g.ADD, [t0, x0], 0)
                                t2 = b.make(g.LO, [t1], 0)
                                t3 = b.make(g.HI, [t1], 0)
                                t4 = b.make(g.ADD, [t3, x1110], 0)
                                t5 = b.make(g.ADD, [t4, x110], 0)
                                return b.make(g.PACK, [t2, t5], 0)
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
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.PACK:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                if isinstance(x001, Imm) and x001.bits == 0:
                    x01 = i0.srcs[1]
                    if isinstance(x01, Imm) and x01.bits < 32 and not r.is_scalar(x000):
                        # add_scaled
                        return b.machine("v_mad_u64_u32", [x000, b.const(1 << x01.bits, 32), x1])
        if i1.op is g.SHL:
            x10 = i1.srcs[0]
            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
            if i10.op is g.PACK:
                x100 = i10.srcs[0]
                x101 = i10.srcs[1]
                if isinstance(x101, Imm) and x101.bits == 0:
                    x11 = i1.srcs[1]
                    if isinstance(x11, Imm) and x11.bits < 32 and not r.is_scalar(x100):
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
                        if isinstance(x0011, Imm) and x0011.bits == 31:
                            x01 = i0.srcs[1]
                            if isinstance(x01, Imm) and x01.bits < 31 and not r.is_scalar(x000):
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
                        if isinstance(x1011, Imm) and x1011.bits == 31:
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and x11.bits < 31 and not r.is_scalar(x100):
                                # add_scaled_signed
                                return b.machine("v_mad_i64_i32", [x100, b.const(1 << x11.bits, 32), x0])
        if i0.op is g.PACK:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 0 and b.has("v_lshl_add_u64") and not (isinstance(x1, Imm)):
                # add_extended
                return b.machine("v_mad_u64_u32", [x00, b.const(1, 32), x1])
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and x11.bits == 0 and b.has("v_lshl_add_u64") and not (isinstance(x0, Imm)):
                # add_extended
                return b.machine("v_mad_u64_u32", [x10, b.const(1, 32), x0])
    if width == 64 and b.vector:
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and b.once(x0) and b.has("v_lshl_add_u64") and x01.bits <= 4:
                # add_shift64
                return b.machine("v_lshl_add_u64", [x00, x01, x1])
        if i1.op is g.SHL:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and b.once(x1) and b.has("v_lshl_add_u64") and x11.bits <= 4:
                # add_shift64
                return b.machine("v_lshl_add_u64", [x10, x11, x0])
        if b.has("v_lshl_add_u64"):
            # add64
            return b.machine("v_lshl_add_u64", [x0, b.const(0, 32), x1])
    if b.vector:
        if i0.op is g.PACK:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 0 and b.has("cdna") and r.is_scalar(x1) and not (isinstance(x1, Imm)):
                # add_extended_to_uniform
                return b.machine("v_mad_u64_u32", [x00, b.const(1, 32), x1])
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and x11.bits == 0 and b.has("cdna") and r.is_scalar(x0) and not (isinstance(x0, Imm)):
                # add_extended_to_uniform
                return b.machine("v_mad_u64_u32", [x10, b.const(1, 32), x0])
        if i0.op is g.PACK:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            i01 = x01.inst if isinstance(x01, Temp) else NO_INST
            if i01.op is g.ASHR:
                x010 = i01.srcs[0]
                if x010 is x00:
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm) and x011.bits == 31 and b.has("cdna") and r.is_scalar(x1) and not (isinstance(x1, Imm)):
                        # add_signed_to_uniform
                        return b.machine("v_mad_i64_i32", [x00, b.const(1, 32), x1])
        if i1.op is g.PACK:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            i11 = x11.inst if isinstance(x11, Temp) else NO_INST
            if i11.op is g.ASHR:
                x110 = i11.srcs[0]
                if x110 is x10:
                    x111 = i11.srcs[1]
                    if isinstance(x111, Imm) and x111.bits == 31 and b.has("cdna") and r.is_scalar(x0) and not (isinstance(x0, Imm)):
                        # add_signed_to_uniform
                        return b.machine("v_mad_i64_i32", [x10, b.const(1, 32), x0])
    if width == 64 and b.vector and b.has("cdna"):
        if r.is_scalar(x1) and not (isinstance(x1, Imm)) and not r.is_scalar(x0):
            # add_to_uniform
            t0 = b.make(g.LO, [x0], 0)
            t1 = b.machine("v_mad_u64_u32", [t0, b.const(1, 32), x1])
            t2 = b.make(g.LO, [t1], 0)
            t3 = b.make(g.HI, [t1], 0)
            t4 = b.make(g.HI, [x0], 0)
            t5 = b.make(g.ADD, [t3, t4], 0)
            return b.make(g.PACK, [t2, t5], 0)
        if r.is_scalar(x0) and not (isinstance(x0, Imm)) and not r.is_scalar(x1):
            # add_to_uniform
            t0 = b.make(g.LO, [x1], 0)
            t1 = b.machine("v_mad_u64_u32", [t0, b.const(1, 32), x0])
            t2 = b.make(g.LO, [t1], 0)
            t3 = b.make(g.HI, [t1], 0)
            t4 = b.make(g.HI, [x1], 0)
            t5 = b.make(g.ADD, [t3, t4], 0)
            return b.make(g.PACK, [t2, t5], 0)
    return None


def _sub(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            # s_sub
            return b.machine("s_sub_i32", [x0, x1])
        if b.vector and i1.op is g.SELECT:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if isinstance(x11, Imm) and x11.bits == 1:
                x12 = i1.srcs[2]
                if isinstance(x12, Imm) and x12.bits == 0 and b.once(x1):
                    # sub_condition
                    return b.machine("v_subb_u32", [x0, b.const(0, 32), x10])
    if b.vector and i0.op is g.UMAX:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if i1.op is g.UMIN:
            x10 = i1.srcs[0]
            if x10 is x00:
                x11 = i1.srcs[1]
                if x11 is x01 and b.once(x0) and b.once(x1):
                    # difference
                    return b.machine("v_sad_u32", [x00, x01, b.const(0, 32)])
            if x10 is x01:
                x11 = i1.srcs[1]
                if x11 is x00 and b.once(x0) and b.once(x1):
                    # difference
                    return b.machine("v_sad_u32", [x00, x01, b.const(0, 32)])
    if width == 32 and b.vector:
        # sub
        return b.machine("v_sub_u32", [x0, x1])
    return None


def _mul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32:
        if not b.vector:
            # s_mul
            return b.machine("s_mul_i32", [x0, x1])
        if b.vector:
            if i0.op is g.ASHR:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.SHL:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 8:
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and x01.bits == 8:
                            if i1.op is g.ASHR:
                                x10 = i1.srcs[0]
                                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                                if i10.op is g.SHL:
                                    x100 = i10.srcs[0]
                                    x101 = i10.srcs[1]
                                    if isinstance(x101, Imm) and x101.bits == 8:
                                        x11 = i1.srcs[1]
                                        if isinstance(x11, Imm) and x11.bits == 8:
                                            # mul_cut_i24
                                            return b.machine("v_mul_i32_i24", [x000, x100])
                            if r.significant_bits(x1) <= 24:
                                # mul_cut_one_i24
                                return b.machine("v_mul_i32_i24", [x000, x1])
            if i1.op is g.ASHR:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.SHL:
                    x100 = i10.srcs[0]
                    x101 = i10.srcs[1]
                    if isinstance(x101, Imm) and x101.bits == 8:
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm) and x11.bits == 8 and r.significant_bits(x0) <= 24:
                            # mul_cut_one_i24
                            return b.machine("v_mul_i32_i24", [x100, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffff:
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm) and x11.bits == 0xffffff:
                            # mul_cut_u24
                            return b.machine("v_mul_u32_u24", [x00, x10])
                    if r.maximum(x1) < (1 << 24):
                        # mul_cut_one_u24
                        return b.machine("v_mul_u32_u24", [x00, x1])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 0xffffff and r.maximum(x0) < (1 << 24):
                    # mul_cut_one_u24
                    return b.machine("v_mul_u32_u24", [x10, x0])
            if (r.maximum(x0) | r.maximum(x1)) < (1 << 24):
                # mul_u24
                return b.machine("v_mul_u32_u24", [x0, x1])
            if r.significant_bits(x0) <= 24 and r.significant_bits(x1) <= 24:
                # mul_i24
                return b.machine("v_mul_i32_i24", [x0, x1])
            if isinstance(x1, Imm) and x1.bits > 2 and r.is_power_of_two(x1.bits - 1):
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
                if isinstance(x01, Imm) and isinstance(x1, Imm) and b.once(x0) and x01.bits < 32 and r.is_low_ones(x1.bits):
                    # s_field
                    return b.machine("s_bfe_u32", [x00, b.const(((x1.bits).bit_length() << 16) | x01.bits, 32)])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1):
                    # s_and_not
                    return b.machine("s_andn2_b32", [x0, x10])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0):
                    # s_and_not
                    return b.machine("s_andn2_b32", [x1, x00])
            # s_and
            return b.machine("s_and_b32", [x0, x1])
        if b.vector:
            if i0.op is g.LSHR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm) and b.once(x0) and r.is_low_ones(x1.bits) and x1.bits != r.ones(width):
                    # field
                    return b.machine("v_bfe_u32", [x00, x01, b.const((x1.bits).bit_length(), 32)])
                if i1.op is g.XOR:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.SHL:
                        x100 = i10.srcs[0]
                        if isinstance(x100, Imm) and x100.bits == 0xffffffff:
                            x101 = i10.srcs[1]
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x0) and b.once(x1) and b.once(x10):
                                # field_of_width
                                return b.machine("v_bfe_u32", [x00, x01, x101])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.SHL:
                    x000 = i00.srcs[0]
                    if isinstance(x000, Imm) and x000.bits == 0xffffffff:
                        x001 = i00.srcs[1]
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and x01.bits == 0xffffffff and i1.op is g.LSHR:
                            x10 = i1.srcs[0]
                            x11 = i1.srcs[1]
                            if b.once(x0) and b.once(x00) and b.once(x1):
                                # field_of_width
                                return b.machine("v_bfe_u32", [x10, x11, x001])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.SHL:
                    x100 = i10.srcs[0]
                    if isinstance(x100, Imm) and x100.bits == 0xffffffff:
                        x101 = i10.srcs[1]
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1) and b.once(x10):
                            # low_bits
                            return b.machine("v_bfe_u32", [x0, b.const(0, 32), x101])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.SHL:
                    x000 = i00.srcs[0]
                    if isinstance(x000, Imm) and x000.bits == 0xffffffff:
                        x001 = i00.srcs[1]
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0) and b.once(x00):
                            # low_bits
                            return b.machine("v_bfe_u32", [x1, b.const(0, 32), x001])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1):
                    # and_not
                    return b.machine("v_bfi_b32", [x10, b.const(0, 32), x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0):
                    # and_not
                    return b.machine("v_bfi_b32", [x00, b.const(0, 32), x1])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # and3
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 128})
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # and3
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 128})
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # and_or
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 168})
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # and_or
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 168})
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # and_xor
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 40})
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # and_xor
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 40})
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
                if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1):
                    # s_or_not
                    return b.machine("s_orn2_b32", [x0, x10])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0):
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
                            if isinstance(x101, Imm) and x101.bits == 0xffffffff:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
                                    # insert
                                    return b.machine("v_bfi_b32", [x00, x01, x11])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 0xffffffff:
                        x01 = i0.srcs[1]
                        if i1.op is g.AND:
                            x10 = i1.srcs[0]
                            if x10 is x000:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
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
                            if isinstance(x111, Imm) and x111.bits == 0xffffffff and b.once(x0) and b.once(x1):
                                # insert
                                return b.machine("v_bfi_b32", [x00, x01, x10])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm) and x011.bits == 0xffffffff and i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if b.once(x0) and b.once(x1):
                                # insert
                                return b.machine("v_bfi_b32", [x010, x11, x00])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if isinstance(x101, Imm) and x101.bits == 0xffffffff:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
                                    # insert
                                    return b.machine("v_bfi_b32", [x01, x00, x11])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 0xffffffff:
                        x01 = i0.srcs[1]
                        if i1.op is g.AND:
                            x10 = i1.srcs[0]
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x1):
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
                            if isinstance(x111, Imm) and x111.bits == 0xffffffff and b.once(x0) and b.once(x1):
                                # insert
                                return b.machine("v_bfi_b32", [x01, x00, x10])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm) and x011.bits == 0xffffffff and i1.op is g.AND:
                        x10 = i1.srcs[0]
                        x11 = i1.srcs[1]
                        if x11 is x010 and b.once(x0) and b.once(x1):
                            # insert
                            return b.machine("v_bfi_b32", [x010, x10, x00])
                if isinstance(x01, Imm) and i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    if isinstance(x11, Imm) and b.once(x0) and b.once(x1) and (x01.bits ^ x11.bits) == r.ones(width):
                        # insert_constant
                        return b.machine("v_bfi_b32", [x01, x00, x10])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.OR:
                        x100 = i10.srcs[0]
                        if x100 is x00:
                            x101 = i10.srcs[1]
                            if x101 is x01:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.once(x10) and b.has("v_bitop3_b32"):
                                    # majority_at_once
                                    return b.machine("v_bitop3_b32", [x00, x01, x11], {"bitop3": 232})
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.OR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x000:
                            x11 = i1.srcs[1]
                            if x11 is x001 and b.once(x0) and b.once(x00) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_at_once
                                return b.machine("v_bitop3_b32", [x000, x001, x01], {"bitop3": 232})
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.OR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if x111 is x01 and b.once(x0) and b.once(x1) and b.once(x11) and b.has("v_bitop3_b32"):
                                # majority_at_once
                                return b.machine("v_bitop3_b32", [x00, x01, x10], {"bitop3": 232})
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.OR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if x11 is x011 and b.once(x0) and b.once(x01) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_at_once
                                return b.machine("v_bitop3_b32", [x010, x011, x00], {"bitop3": 232})
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.OR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if x101 is x00:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.once(x10) and b.has("v_bitop3_b32"):
                                    # majority_at_once
                                    return b.machine("v_bitop3_b32", [x00, x01, x11], {"bitop3": 232})
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.OR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x001:
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x00) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_at_once
                                return b.machine("v_bitop3_b32", [x001, x000, x01], {"bitop3": 232})
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.OR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if x111 is x00 and b.once(x0) and b.once(x1) and b.once(x11) and b.has("v_bitop3_b32"):
                                # majority_at_once
                                return b.machine("v_bitop3_b32", [x00, x01, x10], {"bitop3": 232})
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.OR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x011:
                            x11 = i1.srcs[1]
                            if x11 is x010 and b.once(x0) and b.once(x01) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_at_once
                                return b.machine("v_bitop3_b32", [x011, x010, x00], {"bitop3": 232})
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x00:
                            x101 = i10.srcs[1]
                            if x101 is x01:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                    # majority_by_xor_at_once
                                    return b.machine("v_bitop3_b32", [x00, x01, x11], {"bitop3": 232})
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x000:
                            x11 = i1.srcs[1]
                            if x11 is x001 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_by_xor_at_once
                                return b.machine("v_bitop3_b32", [x000, x001, x01], {"bitop3": 232})
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if x111 is x01 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_by_xor_at_once
                                return b.machine("v_bitop3_b32", [x00, x01, x10], {"bitop3": 232})
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if x11 is x011 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_by_xor_at_once
                                return b.machine("v_bitop3_b32", [x010, x011, x00], {"bitop3": 232})
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if x101 is x00:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                    # majority_by_xor_at_once
                                    return b.machine("v_bitop3_b32", [x00, x01, x11], {"bitop3": 232})
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x001:
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_by_xor_at_once
                                return b.machine("v_bitop3_b32", [x001, x000, x01], {"bitop3": 232})
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if x111 is x00 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_by_xor_at_once
                                return b.machine("v_bitop3_b32", [x00, x01, x10], {"bitop3": 232})
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x011:
                            x11 = i1.srcs[1]
                            if x11 is x010 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_by_xor_at_once
                                return b.machine("v_bitop3_b32", [x011, x010, x00], {"bitop3": 232})
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.OR:
                        x100 = i10.srcs[0]
                        if x100 is x00:
                            x101 = i10.srcs[1]
                            if x101 is x01:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.once(x10):
                                    # majority
                                    t0 = b.make(g.XOR, [x00, x01], 0)
                                    return b.machine("v_bfi_b32", [t0, x11, x01])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.OR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x000:
                            x11 = i1.srcs[1]
                            if x11 is x001 and b.once(x0) and b.once(x00) and b.once(x1):
                                # majority
                                t0 = b.make(g.XOR, [x000, x001], 0)
                                return b.machine("v_bfi_b32", [t0, x01, x001])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.OR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if x111 is x01 and b.once(x0) and b.once(x1) and b.once(x11):
                                # majority
                                t0 = b.make(g.XOR, [x00, x01], 0)
                                return b.machine("v_bfi_b32", [t0, x10, x01])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.OR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if x11 is x011 and b.once(x0) and b.once(x01) and b.once(x1):
                                # majority
                                t0 = b.make(g.XOR, [x010, x011], 0)
                                return b.machine("v_bfi_b32", [t0, x00, x011])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.OR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if x101 is x00:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.once(x10):
                                    # majority
                                    t0 = b.make(g.XOR, [x00, x01], 0)
                                    return b.machine("v_bfi_b32", [t0, x11, x01])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.OR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x001:
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x00) and b.once(x1):
                                # majority
                                t0 = b.make(g.XOR, [x001, x000], 0)
                                return b.machine("v_bfi_b32", [t0, x01, x000])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.OR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if x111 is x00 and b.once(x0) and b.once(x1) and b.once(x11):
                                # majority
                                t0 = b.make(g.XOR, [x00, x01], 0)
                                return b.machine("v_bfi_b32", [t0, x10, x01])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.OR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x011:
                            x11 = i1.srcs[1]
                            if x11 is x010 and b.once(x0) and b.once(x01) and b.once(x1):
                                # majority
                                t0 = b.make(g.XOR, [x011, x010], 0)
                                return b.machine("v_bfi_b32", [t0, x00, x010])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x00:
                            x101 = i10.srcs[1]
                            if x101 is x01:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
                                    # majority_by_xor
                                    return b.machine("v_bfi_b32", [x10, x11, x01])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x000:
                            x11 = i1.srcs[1]
                            if x11 is x001 and b.once(x0) and b.once(x1):
                                # majority_by_xor
                                return b.machine("v_bfi_b32", [x00, x01, x001])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if x111 is x01 and b.once(x0) and b.once(x1):
                                # majority_by_xor
                                return b.machine("v_bfi_b32", [x11, x10, x01])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if x11 is x011 and b.once(x0) and b.once(x1):
                                # majority_by_xor
                                return b.machine("v_bfi_b32", [x01, x00, x011])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if x101 is x00:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
                                    # majority_by_xor
                                    return b.machine("v_bfi_b32", [x10, x11, x01])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x001:
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x1):
                                # majority_by_xor
                                return b.machine("v_bfi_b32", [x00, x01, x000])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if x111 is x00 and b.once(x0) and b.once(x1):
                                # majority_by_xor
                                return b.machine("v_bfi_b32", [x11, x10, x01])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x011:
                            x11 = i1.srcs[1]
                            if x11 is x010 and b.once(x0) and b.once(x1):
                                # majority_by_xor
                                return b.machine("v_bfi_b32", [x01, x00, x010])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.SHL:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and i1.op is g.AND:
                            x10 = i1.srcs[0]
                            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                            if i10.op is g.LSHR:
                                x100 = i10.srcs[0]
                                x101 = i10.srcs[1]
                                if isinstance(x101, Imm):
                                    x11 = i1.srcs[1]
                                    if isinstance(x11, Imm) and b.once(x0) and b.once(x00) and b.once(x1) and b.once(x10) and ((x001.bits | x101.bits) & (~ 24)) == 0 and r.is_whole_bytes(x01.bits) and r.is_whole_bytes(x11.bits) and (x01.bits & x11.bits) == 0:
                                        # bytes_both_moved
                                        return b.machine("v_perm_b32", [x000, x100, b.const(((((0x70605040c0c0c0c << x001.bits) >> 32) & x01.bits) | ((0xc0c0c0c03020100 >> x101.bits) & x11.bits)) | (0xc0c0c0c & (~ (x01.bits | x11.bits))), 32)])
                if i00.op is g.LSHR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and i1.op is g.AND:
                            x10 = i1.srcs[0]
                            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                            if i10.op is g.SHL:
                                x100 = i10.srcs[0]
                                x101 = i10.srcs[1]
                                if isinstance(x101, Imm):
                                    x11 = i1.srcs[1]
                                    if isinstance(x11, Imm) and b.once(x0) and b.once(x00) and b.once(x1) and b.once(x10) and ((x101.bits | x001.bits) & (~ 24)) == 0 and r.is_whole_bytes(x11.bits) and r.is_whole_bytes(x01.bits) and (x11.bits & x01.bits) == 0:
                                        # bytes_both_moved
                                        return b.machine("v_perm_b32", [x100, x000, b.const(((((0x70605040c0c0c0c << x101.bits) >> 32) & x11.bits) | ((0xc0c0c0c03020100 >> x001.bits) & x01.bits)) | (0xc0c0c0c & (~ (x11.bits | x01.bits))), 32)])
                if i00.op is g.SHL:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and i1.op is g.AND:
                            x10 = i1.srcs[0]
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and b.once(x0) and b.once(x00) and b.once(x1) and (x001.bits & (~ 24)) == 0 and r.is_whole_bytes(x01.bits) and r.is_whole_bytes(x11.bits) and (x01.bits & x11.bits) == 0:
                                # bytes_up
                                return b.machine("v_perm_b32", [x000, x10, b.const(((((0x70605040c0c0c0c << x001.bits) >> 32) & x01.bits) | (0x3020100 & x11.bits)) | (0xc0c0c0c & (~ (x01.bits | x11.bits))), 32)])
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.SHL:
                        x100 = i10.srcs[0]
                        x101 = i10.srcs[1]
                        if isinstance(x101, Imm):
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and b.once(x0) and b.once(x1) and b.once(x10) and (x101.bits & (~ 24)) == 0 and r.is_whole_bytes(x11.bits) and r.is_whole_bytes(x01.bits) and (x11.bits & x01.bits) == 0:
                                # bytes_up
                                return b.machine("v_perm_b32", [x100, x00, b.const(((((0x70605040c0c0c0c << x101.bits) >> 32) & x11.bits) | (0x3020100 & x01.bits)) | (0xc0c0c0c & (~ (x11.bits | x01.bits))), 32)])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.LSHR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and i1.op is g.AND:
                            x10 = i1.srcs[0]
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and b.once(x0) and b.once(x00) and b.once(x1) and (x001.bits & (~ 24)) == 0 and r.is_whole_bytes(x01.bits) and r.is_whole_bytes(x11.bits) and (x01.bits & x11.bits) == 0:
                                # bytes_down
                                return b.machine("v_perm_b32", [x000, x10, b.const((((0xc0c0c0c07060504 >> x001.bits) & x01.bits) | (0x3020100 & x11.bits)) | (0xc0c0c0c & (~ (x01.bits | x11.bits))), 32)])
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.LSHR:
                        x100 = i10.srcs[0]
                        x101 = i10.srcs[1]
                        if isinstance(x101, Imm):
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and b.once(x0) and b.once(x1) and b.once(x10) and (x101.bits & (~ 24)) == 0 and r.is_whole_bytes(x11.bits) and r.is_whole_bytes(x01.bits) and (x11.bits & x01.bits) == 0:
                                # bytes_down
                                return b.machine("v_perm_b32", [x100, x00, b.const((((0xc0c0c0c07060504 >> x101.bits) & x11.bits) | (0x3020100 & x01.bits)) | (0xc0c0c0c & (~ (x11.bits | x01.bits))), 32)])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.AND:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm):
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and i1.op is g.AND:
                            x10 = i1.srcs[0]
                            x11 = i1.srcs[1]
                            if isinstance(x11, Imm) and b.once(x0) and b.once(x00) and b.once(x1) and (x01.bits & (~ 24)) == 0 and r.is_whole_bytes(x001.bits) and r.is_whole_bytes(x11.bits) and ((x001.bits << x01.bits) & x11.bits) == 0:
                                # bytes_masked_up
                                return b.machine("v_perm_b32", [x000, x10, b.const((((0x7060504 & x001.bits) << x01.bits) | (0x3020100 & x11.bits)) | (0xc0c0c0c & (~ ((x001.bits << x01.bits) | x11.bits))), 32)])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm):
                    if i1.op is g.SHL:
                        x10 = i1.srcs[0]
                        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                        if i10.op is g.AND:
                            x100 = i10.srcs[0]
                            x101 = i10.srcs[1]
                            if isinstance(x101, Imm):
                                x11 = i1.srcs[1]
                                if isinstance(x11, Imm) and b.once(x0) and b.once(x1) and b.once(x10) and (x11.bits & (~ 24)) == 0 and r.is_whole_bytes(x101.bits) and r.is_whole_bytes(x01.bits) and ((x101.bits << x11.bits) & x01.bits) == 0:
                                    # bytes_masked_up
                                    return b.machine("v_perm_b32", [x100, x00, b.const((((0x7060504 & x101.bits) << x11.bits) | (0x3020100 & x01.bits)) | (0xc0c0c0c & (~ ((x101.bits << x11.bits) | x01.bits))), 32)])
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        x11 = i1.srcs[1]
                        if isinstance(x11, Imm) and b.once(x0) and b.once(x1) and r.is_whole_bytes(x01.bits) and r.is_whole_bytes(x11.bits) and (x01.bits & x11.bits) == 0:
                            # bytes
                            return b.machine("v_perm_b32", [x00, x10, b.const(((0x7060504 & x01.bits) | (0x3020100 & x11.bits)) | (0xc0c0c0c & (~ (x01.bits | x11.bits))), 32)])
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
                if b.once(x0) and b.fits(x00, x01, x1):
                    # or_and
                    return b.machine("v_and_or_b32", [x00, x01, x1])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.fits(x10, x11, x0):
                    # or_and
                    return b.machine("v_and_or_b32", [x10, x11, x0])
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.fits(x00, x01, x1):
                    # or3
                    return b.machine("v_or3_b32", [x00, x01, x1])
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.fits(x10, x11, x0):
                    # or3
                    return b.machine("v_or3_b32", [x10, x11, x0])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1):
                    # or_not
                    return b.machine("v_bfi_b32", [x10, x0, b.const(- 1, 32)])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0):
                    # or_not
                    return b.machine("v_bfi_b32", [x00, x1, b.const(- 1, 32)])
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # or_xor
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 190})
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # or_xor
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 190})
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
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                    # s_nand
                    return b.machine("s_nand_b32", [x00, x01])
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                    # s_nor
                    return b.machine("s_nor_b32", [x00, x01])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                    # s_xnor
                    return b.machine("s_xnor_b32", [x00, x01])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                if isinstance(x00, Imm) and x00.bits == 0xffffffff:
                    x01 = i0.srcs[1]
                    if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                        # s_mask_by_not
                        return b.machine("s_bfm_b32", [x01, b.const(0, 32)])
            if isinstance(x1, Imm) and x1.bits == 0xffffffff:
                # s_not
                return b.machine("s_not_b32", [x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0):
                    # s_xnor_inner
                    return b.machine("s_xnor_b32", [x00, x1])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1):
                    # s_xnor_inner
                    return b.machine("s_xnor_b32", [x10, x0])
            # s_xor
            return b.machine("s_xor_b32", [x0, x1])
        if b.vector:
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0) and b.once(x00) and b.has("v_bitop3_b32") and b.fits(x000, x001, x01):
                        # xnor3
                        return b.machine("v_bitop3_b32", [x000, x001, x01], {"bitop3": 105})
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0) and b.once(x01) and b.has("v_bitop3_b32") and b.fits(x010, x011, x00):
                        # xnor3
                        return b.machine("v_bitop3_b32", [x010, x011, x00], {"bitop3": 105})
                if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                    # xnor
                    return b.machine("v_xnor_b32", [x00, x01])
            if i0.op is g.SHL:
                x00 = i0.srcs[0]
                if isinstance(x00, Imm) and x00.bits == 0xffffffff:
                    x01 = i0.srcs[1]
                    if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0):
                        # mask_by_not
                        return b.machine("v_bfm_b32", [x01, b.const(0, 32)])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0) and b.has("v_bitop3_b32"):
                    # nand
                    return b.machine("v_bitop3_b32", [x00, x01, x01], {"bitop3": 63})
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x1, Imm) and x1.bits == 0xffffffff and b.once(x0) and b.has("v_bitop3_b32"):
                    # nor
                    return b.machine("v_bitop3_b32", [x00, x01, x01], {"bitop3": 3})
            if isinstance(x1, Imm) and x1.bits == 0xffffffff:
                # not
                return b.machine("v_not_b32", [x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0xffffffff and b.once(x0):
                    # xnor_inner
                    return b.machine("v_xnor_b32", [x00, x1])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if isinstance(x11, Imm) and x11.bits == 0xffffffff and b.once(x1):
                    # xnor_inner
                    return b.machine("v_xnor_b32", [x10, x0])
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
                            if x101 is x01:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                    # majority_of_xors_at_once
                                    return b.machine("v_bitop3_b32", [x00, x01, x11], {"bitop3": 232})
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x000:
                            x11 = i1.srcs[1]
                            if x11 is x001 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_of_xors_at_once
                                return b.machine("v_bitop3_b32", [x000, x001, x01], {"bitop3": 232})
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if x111 is x01 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_of_xors_at_once
                                return b.machine("v_bitop3_b32", [x00, x01, x10], {"bitop3": 232})
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if x11 is x011 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_of_xors_at_once
                                return b.machine("v_bitop3_b32", [x010, x011, x00], {"bitop3": 232})
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if x101 is x00:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                    # majority_of_xors_at_once
                                    return b.machine("v_bitop3_b32", [x00, x01, x11], {"bitop3": 232})
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x001:
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_of_xors_at_once
                                return b.machine("v_bitop3_b32", [x001, x000, x01], {"bitop3": 232})
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if x111 is x00 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_of_xors_at_once
                                return b.machine("v_bitop3_b32", [x00, x01, x10], {"bitop3": 232})
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x011:
                            x11 = i1.srcs[1]
                            if x11 is x010 and b.once(x0) and b.once(x1) and b.has("v_bitop3_b32"):
                                # majority_of_xors_at_once
                                return b.machine("v_bitop3_b32", [x011, x010, x00], {"bitop3": 232})
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x00:
                            x101 = i10.srcs[1]
                            if x101 is x01:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
                                    # majority_of_xors
                                    return b.machine("v_bfi_b32", [x10, x11, x01])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x000:
                            x11 = i1.srcs[1]
                            if x11 is x001 and b.once(x0) and b.once(x1):
                                # majority_of_xors
                                return b.machine("v_bfi_b32", [x00, x01, x001])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x00:
                            x111 = i11.srcs[1]
                            if x111 is x01 and b.once(x0) and b.once(x1):
                                # majority_of_xors
                                return b.machine("v_bfi_b32", [x11, x10, x01])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x010:
                            x11 = i1.srcs[1]
                            if x11 is x011 and b.once(x0) and b.once(x1):
                                # majority_of_xors
                                return b.machine("v_bfi_b32", [x01, x00, x011])
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.XOR:
                        x100 = i10.srcs[0]
                        if x100 is x01:
                            x101 = i10.srcs[1]
                            if x101 is x00:
                                x11 = i1.srcs[1]
                                if b.once(x0) and b.once(x1):
                                    # majority_of_xors
                                    return b.machine("v_bfi_b32", [x10, x11, x01])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x001:
                            x11 = i1.srcs[1]
                            if x11 is x000 and b.once(x0) and b.once(x1):
                                # majority_of_xors
                                return b.machine("v_bfi_b32", [x00, x01, x000])
                x01 = i0.srcs[1]
                if i1.op is g.AND:
                    x10 = i1.srcs[0]
                    x11 = i1.srcs[1]
                    i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                    if i11.op is g.XOR:
                        x110 = i11.srcs[0]
                        if x110 is x01:
                            x111 = i11.srcs[1]
                            if x111 is x00 and b.once(x0) and b.once(x1):
                                # majority_of_xors
                                return b.machine("v_bfi_b32", [x11, x10, x01])
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if i1.op is g.AND:
                        x10 = i1.srcs[0]
                        if x10 is x011:
                            x11 = i1.srcs[1]
                            if x11 is x010 and b.once(x0) and b.once(x1):
                                # majority_of_xors
                                return b.machine("v_bfi_b32", [x01, x00, x010])
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if x1 is x001 and b.once(x0):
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
                    if x1 is x011 and b.once(x0):
                        # insert_by_xor
                        return b.machine("v_bfi_b32", [x00, x010, x011])
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.XOR:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    if x111 is x0 and b.once(x1):
                        # insert_by_xor
                        return b.machine("v_bfi_b32", [x10, x110, x0])
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    x01 = i0.srcs[1]
                    if x1 is x000 and b.once(x0):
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
                    if x1 is x010 and b.once(x0):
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
                if b.once(x0) and b.has("v_xor3_b32") and b.fits(x00, x01, x1):
                    # xor3
                    return b.machine("v_xor3_b32", [x00, x01, x1])
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_xor3_b32") and b.fits(x10, x11, x0):
                    # xor3
                    return b.machine("v_xor3_b32", [x10, x11, x0])
            if i0.op is g.XOR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # xor3_by_table
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 150})
            if i1.op is g.XOR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # xor3_by_table
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 150})
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm) and x011.bits == 0xffffffff and b.once(x0) and b.once(x01) and b.has("v_bitop3_b32") and b.fits(x00, x010, x1):
                        # xor_and_not
                        return b.machine("v_bitop3_b32", [x00, x010, x1], {"bitop3": 154})
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.XOR:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    if isinstance(x111, Imm) and x111.bits == 0xffffffff and b.once(x1) and b.once(x11) and b.has("v_bitop3_b32") and b.fits(x10, x110, x0):
                        # xor_and_not
                        return b.machine("v_bitop3_b32", [x10, x110, x0], {"bitop3": 154})
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 0xffffffff:
                        x01 = i0.srcs[1]
                        if b.once(x0) and b.once(x00) and b.has("v_bitop3_b32") and b.fits(x01, x000, x1):
                            # xor_and_not
                            return b.machine("v_bitop3_b32", [x01, x000, x1], {"bitop3": 154})
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.XOR:
                    x100 = i10.srcs[0]
                    x101 = i10.srcs[1]
                    if isinstance(x101, Imm) and x101.bits == 0xffffffff:
                        x11 = i1.srcs[1]
                        if b.once(x1) and b.once(x10) and b.has("v_bitop3_b32") and b.fits(x11, x100, x0):
                            # xor_and_not
                            return b.machine("v_bitop3_b32", [x11, x100, x0], {"bitop3": 154})
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                i01 = x01.inst if isinstance(x01, Temp) else NO_INST
                if i01.op is g.XOR:
                    x010 = i01.srcs[0]
                    x011 = i01.srcs[1]
                    if isinstance(x011, Imm) and x011.bits == 0xffffffff and b.once(x0) and b.once(x01) and b.has("v_bitop3_b32") and b.fits(x00, x010, x1):
                        # xor_or_not
                        return b.machine("v_bitop3_b32", [x00, x010, x1], {"bitop3": 89})
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                i11 = x11.inst if isinstance(x11, Temp) else NO_INST
                if i11.op is g.XOR:
                    x110 = i11.srcs[0]
                    x111 = i11.srcs[1]
                    if isinstance(x111, Imm) and x111.bits == 0xffffffff and b.once(x1) and b.once(x11) and b.has("v_bitop3_b32") and b.fits(x10, x110, x0):
                        # xor_or_not
                        return b.machine("v_bitop3_b32", [x10, x110, x0], {"bitop3": 89})
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                i00 = x00.inst if isinstance(x00, Temp) else NO_INST
                if i00.op is g.XOR:
                    x000 = i00.srcs[0]
                    x001 = i00.srcs[1]
                    if isinstance(x001, Imm) and x001.bits == 0xffffffff:
                        x01 = i0.srcs[1]
                        if b.once(x0) and b.once(x00) and b.has("v_bitop3_b32") and b.fits(x01, x000, x1):
                            # xor_or_not
                            return b.machine("v_bitop3_b32", [x01, x000, x1], {"bitop3": 89})
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.XOR:
                    x100 = i10.srcs[0]
                    x101 = i10.srcs[1]
                    if isinstance(x101, Imm) and x101.bits == 0xffffffff:
                        x11 = i1.srcs[1]
                        if b.once(x1) and b.once(x10) and b.has("v_bitop3_b32") and b.fits(x11, x100, x0):
                            # xor_or_not
                            return b.machine("v_bitop3_b32", [x11, x100, x0], {"bitop3": 89})
            if i0.op is g.AND:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # xor_and
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 106})
            if i1.op is g.AND:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # xor_and
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 106})
            if i0.op is g.OR:
                x00 = i0.srcs[0]
                x01 = i0.srcs[1]
                if b.once(x0) and b.has("v_bitop3_b32") and b.fits(x00, x01, x1):
                    # xor_or
                    return b.machine("v_bitop3_b32", [x00, x01, x1], {"bitop3": 86})
            if i1.op is g.OR:
                x10 = i1.srcs[0]
                x11 = i1.srcs[1]
                if b.once(x1) and b.has("v_bitop3_b32") and b.fits(x10, x11, x0):
                    # xor_or
                    return b.machine("v_bitop3_b32", [x10, x11, x0], {"bitop3": 86})
            # xor
            return b.machine("v_xor_b32", [x0, x1])
    return None


def _shl(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if width == 32 and not b.vector:
        # s_shl
        return b.machine("s_lshl_b32", [x0, x1])
    if width == 64 and not b.vector:
        # s_shl64
        return b.machine("s_lshl_b64", [x0, x1])
    if width == 32 and b.vector:
        if i0.op is g.ADD:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # shl_add
                return b.machine("v_add_lshl_u32", [x00, x01, x1])
        # shl
        return b.machine("v_lshlrev_b32", [x1, x0])
    if width == 64 and b.vector:
        # shl64
        return b.machine("v_lshlrev_b64", [x1, x0])
    return None


def _lshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if width == 32 and not b.vector:
        # s_lshr
        return b.machine("s_lshr_b32", [x0, x1])
    if width == 64 and not b.vector:
        # s_lshr64
        return b.machine("s_lshr_b64", [x0, x1])
    if width == 32 and b.vector:
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and b.once(x0) and x01.bits <= x1.bits and x1.bits < 32 and x1.bits:
                # lshr_field
                return b.machine("v_bfe_u32", [x00, b.const(x1.bits - x01.bits, 32), b.const(32 - x1.bits, 32)])
        # lshr
        return b.machine("v_lshrrev_b32", [x1, x0])
    if width == 64 and b.vector:
        # lshr64
        return b.machine("v_lshrrev_b64", [x1, x0])
    return None


def _ashr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if width == 32 and not b.vector:
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and x01.bits <= x1.bits and x1.bits < 32:
                # s_signed_field
                return b.machine("s_bfe_i32", [x00, b.const(((32 - x1.bits) << 16) | (x1.bits - x01.bits), 32)])
        # s_ashr
        return b.machine("s_ashr_i32", [x0, x1])
    if width == 64 and not b.vector:
        # s_ashr64
        return b.machine("s_ashr_i64", [x0, x1])
    if width == 32 and b.vector:
        if i0.op is g.SHL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and x01.bits <= x1.bits and x1.bits < 32 and x1.bits:
                # signed_field
                return b.machine("v_bfe_i32", [x00, b.const(x1.bits - x01.bits, 32), b.const(32 - x1.bits, 32)])
        # ashr
        return b.machine("v_ashrrev_i32", [x1, x0])
    if width == 64 and b.vector:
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
            if isinstance(x01, Imm) and isinstance(x1, Imm) and b.once(x0) and x01.signed() <= x1.signed():
                # smin_clamp
                return b.machine("v_med3_i32", [x00, x01, x1])
        if i0.op is g.SMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # smin3
                return b.machine("v_min3_i32", [x00, x01, x1])
        if i1.op is g.SMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # smin3
                return b.machine("v_min3_i32", [x10, x11, x0])
        if i0.op is g.SMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.has("v_maxmin_i32") and b.fits(x00, x01, x1):
                # smin_smax
                return b.machine("v_maxmin_i32", [x00, x01, x1])
        if i1.op is g.SMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.has("v_maxmin_i32") and b.fits(x10, x11, x0):
                # smin_smax
                return b.machine("v_maxmin_i32", [x10, x11, x0])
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
            if isinstance(x10, Imm) and x10.bits == 0:
                x11 = i1.srcs[1]
                if x11 is x0:
                    # s_abs
                    return b.machine("s_abs_i32", [x0])
        if i0.op is g.SUB:
            x00 = i0.srcs[0]
            if isinstance(x00, Imm) and x00.bits == 0:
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
            if isinstance(x01, Imm) and isinstance(x1, Imm) and b.once(x0) and x1.signed() <= x01.signed():
                # smax_clamp
                return b.machine("v_med3_i32", [x00, x1, x01])
        if i0.op is g.SMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # smax3
                return b.machine("v_max3_i32", [x00, x01, x1])
        if i1.op is g.SMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # smax3
                return b.machine("v_max3_i32", [x10, x11, x0])
        if i0.op is g.SMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.has("v_minmax_i32") and b.fits(x00, x01, x1):
                # smax_smin
                return b.machine("v_minmax_i32", [x00, x01, x1])
        if i1.op is g.SMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.has("v_minmax_i32") and b.fits(x10, x11, x0):
                # smax_smin
                return b.machine("v_minmax_i32", [x10, x11, x0])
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
            if isinstance(x01, Imm) and isinstance(x1, Imm) and b.once(x0) and x01.bits <= x1.bits:
                # umin_clamp
                return b.machine("v_med3_u32", [x00, x01, x1])
        if i0.op is g.UMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # umin3
                return b.machine("v_min3_u32", [x00, x01, x1])
        if i1.op is g.UMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # umin3
                return b.machine("v_min3_u32", [x10, x11, x0])
        if i0.op is g.UMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.has("v_maxmin_u32") and b.fits(x00, x01, x1):
                # umin_umax
                return b.machine("v_maxmin_u32", [x00, x01, x1])
        if i1.op is g.UMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.has("v_maxmin_u32") and b.fits(x10, x11, x0):
                # umin_umax
                return b.machine("v_maxmin_u32", [x10, x11, x0])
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
        if i0.op is g.UMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and isinstance(x1, Imm) and b.once(x0) and x1.bits <= x01.bits:
                # umax_clamp
                return b.machine("v_med3_u32", [x00, x1, x01])
        if i0.op is g.UMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # umax3
                return b.machine("v_max3_u32", [x00, x01, x1])
        if i1.op is g.UMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # umax3
                return b.machine("v_max3_u32", [x10, x11, x0])
        if i0.op is g.UMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.has("v_minmax_u32") and b.fits(x00, x01, x1):
                # umax_umin
                return b.machine("v_minmax_u32", [x00, x01, x1])
        if i1.op is g.UMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.has("v_minmax_u32") and b.fits(x10, x11, x0):
                # umax_umin
                return b.machine("v_minmax_u32", [x10, x11, x0])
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


def _pk_add(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if b.vector:
        if i0.op is g.PK_MUL:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # pk_mad
                return b.machine("v_pk_mad_u16", [x00, x01, x1])
        if i1.op is g.PK_MUL:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # pk_mad
                return b.machine("v_pk_mad_u16", [x10, x11, x0])
        # pk_add
        return b.machine("v_pk_add_u16", [x0, x1])
    return None


def _pk_sub(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_sub
        return b.machine("v_pk_sub_u16", [x0, x1])
    return None


def _pk_mul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_mul
        return b.machine("v_pk_mul_lo_u16", [x0, x1])
    return None


def _pk_shl(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_shl
        return b.machine("v_pk_lshlrev_b16", [x1, x0])
    return None


def _pk_lshr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_lshr
        return b.machine("v_pk_lshrrev_b16", [x1, x0])
    return None


def _pk_ashr(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_ashr
        return b.machine("v_pk_ashrrev_i16", [x1, x0])
    return None


def _pk_smin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_smin
        return b.machine("v_pk_min_i16", [x0, x1])
    return None


def _pk_smax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_smax
        return b.machine("v_pk_max_i16", [x0, x1])
    return None


def _pk_umin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_umin
        return b.machine("v_pk_min_u16", [x0, x1])
    return None


def _pk_umax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_umax
        return b.machine("v_pk_max_u16", [x0, x1])
    return None


def _pk_sadd_sat(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_sadd_sat
        return b.machine("v_pk_add_i16", [x0, x1], {"clamp": 1})
    return None


def _pk_ssub_sat(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_ssub_sat
        return b.machine("v_pk_sub_i16", [x0, x1], {"clamp": 1})
    return None


def _pk_uadd_sat(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_uadd_sat
        return b.machine("v_pk_add_u16", [x0, x1], {"clamp": 1})
    return None


def _pk_usub_sat(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if b.vector:
        # pk_usub_sat
        return b.machine("v_pk_sub_u16", [x0, x1], {"clamp": 1})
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
    if width == 32 and b.vector:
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
        if isinstance(x01, Imm) and b.once(x0) and x01.bits < 32:
            # lo_shl
            t0 = b.make(g.LO, [x00], 0)
            return b.make(g.SHL, [t0, x01], 0)
    if b.vector:
        if i0.op is g.LSHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and b.once(x0) and x01.bits < 32:
                # lo_lshr
                t0 = b.make(g.HI, [x00], 0)
                t1 = b.make(g.LO, [x00], 0)
                return b.make(g.FSHR, [t0, t1, x01], 0)
        if i0.op is g.ASHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and b.once(x0) and x01.bits < 32:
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
    if b.vector and i0.op is g.SHL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and b.once(x0) and 0 < x01.bits and x01.bits < 32:
            # hi_shl
            t0 = b.make(g.HI, [x00], 0)
            t1 = b.make(g.LO, [x00], 0)
            return b.make(g.FSHR, [t0, t1, b.const(32 - x01.bits, 32)], 0)
    if i0.op is g.LSHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and b.once(x0) and x01.bits < 32:
            # hi_lshr
            t0 = b.make(g.HI, [x00], 0)
            return b.make(g.LSHR, [t0, x01], 0)
    if i0.op is g.ASHR:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if isinstance(x01, Imm) and b.once(x0) and x01.bits < 32:
            # hi_ashr
            t0 = b.make(g.HI, [x00], 0)
            return b.make(g.ASHR, [t0, x01], 0)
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
        if i0.op is g.FPTRUNC:
            x00 = i0.srcs[0]
            if i1.op is g.FPTRUNC:
                x10 = i1.srcs[0]
                if b.once(x0) and b.once(x1) and b.has("v_cvt_pk_f16_f32"):
                    # round_pair
                    return b.machine("v_cvt_pk_f16_f32", [x00, x10])
        if i0.op is g.BFTRUNC:
            x00 = i0.srcs[0]
            if i1.op is g.BFTRUNC:
                x10 = i1.srcs[0]
                if b.once(x0) and b.once(x1) and b.has("v_cvt_pk_bf16_f32"):
                    # round_bfloat_pair
                    return b.machine("v_cvt_pk_bf16_f32", [x00, x10])
        if i0.op is g.FPTRUNC:
            x00 = i0.srcs[0]
            if i1.op is g.FPTRUNC:
                x10 = i1.srcs[0]
                # pack_rounded
                return b.machine("v_pack_b32_f16", [x0, x1])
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
        if b.once(x0) and flags & g.CONTRACT != 0 and i0.flags & g.CONTRACT != 0:
            # fuse
            return b.make(g.FMA, [x00, x01, x1], flags & g.CONTRACT)
    if i1.op is g.FMUL:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if b.once(x1) and flags & g.CONTRACT != 0 and i1.flags & g.CONTRACT != 0:
            # fuse
            return b.make(g.FMA, [x10, x11, x0], flags & g.CONTRACT)
    if i0.op is g.FNEG:
        x00 = i0.srcs[0]
        i00 = x00.inst if isinstance(x00, Temp) else NO_INST
        if i00.op is g.FMUL:
            x000 = i00.srcs[0]
            x001 = i00.srcs[1]
            if b.once(x0) and b.once(x00) and flags & g.CONTRACT != 0 and i00.flags & g.CONTRACT != 0:
                # fuse_negated
                t0 = b.make(g.FNEG, [x000], 0)
                return b.make(g.FMA, [t0, x001, x1], flags & g.CONTRACT)
    if i1.op is g.FNEG:
        x10 = i1.srcs[0]
        i10 = x10.inst if isinstance(x10, Temp) else NO_INST
        if i10.op is g.FMUL:
            x100 = i10.srcs[0]
            x101 = i10.srcs[1]
            if b.once(x1) and b.once(x10) and flags & g.CONTRACT != 0 and i10.flags & g.CONTRACT != 0:
                # fuse_negated
                t0 = b.make(g.FNEG, [x100], 0)
                return b.make(g.FMA, [t0, x101, x0], flags & g.CONTRACT)
    if b.vector:
        if i0.op is g.FPEXT:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.HI16:
                x000 = i00.srcs[0]
                if b.once(x0) and not (isinstance(x1, Imm)):
                    # mix_sum_high
                    return b.machine("v_fma_mix_f32", [x000, b.const(0x3f800000, 32), x1], {"op_sel_hi": 1, "op_sel": 1})
        if i1.op is g.FPEXT:
            x10 = i1.srcs[0]
            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
            if i10.op is g.HI16:
                x100 = i10.srcs[0]
                if b.once(x1) and not (isinstance(x0, Imm)):
                    # mix_sum_high
                    return b.machine("v_fma_mix_f32", [x100, b.const(0x3f800000, 32), x0], {"op_sel_hi": 1, "op_sel": 1})
        if i0.op is g.FPEXT:
            x00 = i0.srcs[0]
            if b.once(x0) and not (isinstance(x00, Imm)) and not (isinstance(x1, Imm)):
                # mix_sum_low
                t0 = b.make(g.WIDEN, [x00], 0)
                return b.machine("v_fma_mix_f32", [t0, b.const(0x3f800000, 32), x1], {"op_sel_hi": 1})
        if i1.op is g.FPEXT:
            x10 = i1.srcs[0]
            if b.once(x1) and not (isinstance(x10, Imm)) and not (isinstance(x0, Imm)):
                # mix_sum_low
                t0 = b.make(g.WIDEN, [x10], 0)
                return b.machine("v_fma_mix_f32", [t0, b.const(0x3f800000, 32), x0], {"op_sel_hi": 1})
    if width == 16 and b.vector:
        if i1.op is g.FNEG:
            x10 = i1.srcs[0]
            # fsub16
            return b.machine("v_sub_f16", [x0, x10])
        if i0.op is g.FNEG:
            x00 = i0.srcs[0]
            # fsub16
            return b.machine("v_sub_f16", [x1, x00])
    if width == 32 and b.vector:
        if i1.op is g.FNEG:
            x10 = i1.srcs[0]
            # fsub32
            return b.machine("v_sub_f32", [x0, x10])
        if i0.op is g.FNEG:
            x00 = i0.srcs[0]
            # fsub32
            return b.machine("v_sub_f32", [x1, x00])
    if width == 16 and b.vector:
        # fadd16
        return b.machine("v_add_f16", [x0, x1])
    if width == 32 and b.vector:
        # fadd32
        return b.machine("v_add_f32", [x0, x1])
    if width == 64 and b.vector:
        # fadd64
        return b.machine("v_add_f64", [x0, x1])
    if width == 16 and not b.vector:
        if i1.op is g.FNEG:
            x10 = i1.srcs[0]
            if b.has("s_sub_f16"):
                # s_fsub16
                t0 = b.machine("s_sub_f16", [x0, x10])
                return t0
        if i0.op is g.FNEG:
            x00 = i0.srcs[0]
            if b.has("s_sub_f16"):
                # s_fsub16
                t0 = b.machine("s_sub_f16", [x1, x00])
                return t0
    if width == 32 and not b.vector:
        if i1.op is g.FNEG:
            x10 = i1.srcs[0]
            if b.has("s_sub_f32"):
                # s_fsub32
                return b.machine("s_sub_f32", [x0, x10])
        if i0.op is g.FNEG:
            x00 = i0.srcs[0]
            if b.has("s_sub_f32"):
                # s_fsub32
                return b.machine("s_sub_f32", [x1, x00])
    if width == 16 and not b.vector and b.has("s_add_f16"):
        # s_fadd16
        t0 = b.machine("s_add_f16", [x0, x1])
        return t0
    if width == 32 and not b.vector and b.has("s_add_f32"):
        # s_fadd32
        return b.machine("s_add_f32", [x0, x1])
    return None


def _fmul(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    if width == 16 and b.vector:
        # fmul16
        return b.machine("v_mul_f16", [x0, x1])
    if width == 32 and b.vector:
        # fmul32
        return b.machine("v_mul_f32", [x0, x1])
    if width == 64 and b.vector:
        # fmul64
        return b.machine("v_mul_f64", [x0, x1])
    if width == 16 and not b.vector and b.has("s_mul_f16"):
        # s_fmul16
        t0 = b.machine("s_mul_f16", [x0, x1])
        return t0
    if width == 32 and not b.vector and b.has("s_mul_f32"):
        # s_fmul32
        return b.machine("s_mul_f32", [x0, x1])
    return None


def _fma(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    x2 = srcs[2]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if b.vector:
        if i0.op is g.FPEXT:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.HI16:
                x000 = i00.srcs[0]
                if i1.op is g.FPEXT:
                    x10 = i1.srcs[0]
                    i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                    if i10.op is g.HI16:
                        x100 = i10.srcs[0]
                        if b.once(x0) and b.once(x1) and not (isinstance(x2, Imm)):
                            # mix_high
                            return b.machine("v_fma_mix_f32", [x000, x100, x2], {"op_sel_hi": 3, "op_sel": 3})
                    if b.once(x0) and b.once(x1) and not (isinstance(x10, Imm)) and not (isinstance(x2, Imm)):
                        # mix_high_low
                        t0 = b.make(g.WIDEN, [x10], 0)
                        return b.machine("v_fma_mix_f32", [x000, t0, x2], {"op_sel_hi": 3, "op_sel": 1})
            if i1.op is g.FPEXT:
                x10 = i1.srcs[0]
                i10 = x10.inst if isinstance(x10, Temp) else NO_INST
                if i10.op is g.HI16:
                    x100 = i10.srcs[0]
                    if b.once(x0) and b.once(x1) and not (isinstance(x00, Imm)) and not (isinstance(x2, Imm)):
                        # mix_high_low
                        t0 = b.make(g.WIDEN, [x00], 0)
                        return b.machine("v_fma_mix_f32", [x100, t0, x2], {"op_sel_hi": 3, "op_sel": 1})
                if b.once(x0) and b.once(x1):
                    if (not ((isinstance(x00, Imm)) or (isinstance(x10, Imm)) or (isinstance(x2, Imm)))):
                        # mix_low
                        t0 = b.make(g.WIDEN, [x00], 0)
                        t1 = b.make(g.WIDEN, [x10], 0)
                        return b.machine("v_fma_mix_f32", [t0, t1, x2], {"op_sel_hi": 3})
                    if (not ((isinstance(x10, Imm)) or (isinstance(x00, Imm)) or (isinstance(x2, Imm)))):
                        # mix_low
                        t0 = b.make(g.WIDEN, [x10], 0)
                        t1 = b.make(g.WIDEN, [x00], 0)
                        return b.machine("v_fma_mix_f32", [t0, t1, x2], {"op_sel_hi": 3})
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.HI16:
                x000 = i00.srcs[0]
                if b.once(x0) and not (isinstance(x1, Imm)) and not (isinstance(x2, Imm)):
                    # mix_one_high
                    return b.machine("v_fma_mix_f32", [x000, x1, x2], {"op_sel_hi": 1, "op_sel": 1})
        if i1.op is g.FPEXT:
            x10 = i1.srcs[0]
            i10 = x10.inst if isinstance(x10, Temp) else NO_INST
            if i10.op is g.HI16:
                x100 = i10.srcs[0]
                if b.once(x1) and not (isinstance(x0, Imm)) and not (isinstance(x2, Imm)):
                    # mix_one_high
                    return b.machine("v_fma_mix_f32", [x100, x0, x2], {"op_sel_hi": 1, "op_sel": 1})
        if i0.op is g.FPEXT:
            x00 = i0.srcs[0]
            if b.once(x0) and (not ((isinstance(x00, Imm)) or (isinstance(x1, Imm)) or (isinstance(x2, Imm)))):
                # mix_one_low
                t0 = b.make(g.WIDEN, [x00], 0)
                return b.machine("v_fma_mix_f32", [t0, x1, x2], {"op_sel_hi": 1})
        if i1.op is g.FPEXT:
            x10 = i1.srcs[0]
            if b.once(x1) and (not ((isinstance(x10, Imm)) or (isinstance(x0, Imm)) or (isinstance(x2, Imm)))):
                # mix_one_low
                t0 = b.make(g.WIDEN, [x10], 0)
                return b.machine("v_fma_mix_f32", [t0, x0, x2], {"op_sel_hi": 1})
    if width == 16 and b.vector:
        # fma16
        return b.machine("v_fma_f16", [x0, x1, x2])
    if width == 32 and b.vector:
        # fma32
        return b.machine("v_fma_f32", [x0, x1, x2])
    if width == 64 and b.vector:
        # fma64
        return b.machine("v_fma_f64", [x0, x1, x2])
    if width == 16 and not b.vector and b.has("s_fmac_f16"):
        # s_fma16
        t0 = b.make(g.WIDEN, [x2], 0)
        t1 = b.machine("s_fmac_f16", [x0, x1, t0])
        return t1
    if width == 32 and not b.vector and b.has("s_fmac_f32"):
        # s_fma32
        return b.machine("s_fmac_f32", [x0, x1, x2])
    return None


def _fmin(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32 and b.vector:
        if i0.op is g.FMAX:
            x00 = i0.srcs[0]
            i00 = x00.inst if isinstance(x00, Temp) else NO_INST
            if i00.op is g.FADD:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and x1.bits == 0x3f800000 and b.once(x0) and b.once(x00):
                    # clamp_sum
                    return b.machine("v_add_f32", [x000, x001], {"clamp": 1})
            if i00.op is g.FMUL:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and x1.bits == 0x3f800000 and b.once(x0) and b.once(x00):
                    # clamp_product
                    return b.machine("v_mul_f32", [x000, x001], {"clamp": 1})
            if i00.op is g.FMA:
                x000 = i00.srcs[0]
                x001 = i00.srcs[1]
                x002 = i00.srcs[2]
                x01 = i0.srcs[1]
                if isinstance(x01, Imm) and x01.bits == 0 and isinstance(x1, Imm) and x1.bits == 0x3f800000 and b.once(x0) and b.once(x00):
                    # clamp_fma
                    return b.machine("v_fma_f32", [x000, x001, x002], {"clamp": 1})
            x01 = i0.srcs[1]
            if isinstance(x01, Imm):
                if x01.bits == 0 and isinstance(x1, Imm) and x1.bits == 0x3f800000 and b.once(x0):
                    # clamp_unit
                    return b.machine("v_med3_f32", [x00, b.const(0, 32), b.const(0x3f800000, 32)])
                if isinstance(x1, Imm) and b.once(x0) and x1.bits < 0x7f800000 and ((x01.bits <= x1.bits) or ((0x80000000 <= x01.bits) and (x01.bits < 0xff800000))) and b.fits(x00, x01, x1):
                    # fmin_clamp
                    return b.machine("v_med3_f32", [x00, x01, x1])
        if i0.op is g.FMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # fmin3
                return b.machine("v_min3_f32", [x00, x01, x1])
        if i1.op is g.FMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # fmin3
                return b.machine("v_min3_f32", [x10, x11, x0])
        if i0.op is g.FMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.has("v_maxmin_f32") and b.fits(x00, x01, x1):
                # fmin_fmax
                return b.machine("v_maxmin_f32", [x00, x01, x1])
        if i1.op is g.FMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.has("v_maxmin_f32") and b.fits(x10, x11, x0):
                # fmin_fmax
                return b.machine("v_maxmin_f32", [x10, x11, x0])
    if width == 16 and b.vector:
        # fmin16
        return b.machine("v_min_f16", [x0, x1])
    if width == 32 and b.vector:
        # fmin32
        return b.machine("v_min_f32", [x0, x1])
    if width == 64 and b.vector:
        if b.has("v_min_f64"):
            # fmin64
            return b.machine("v_min_f64", [x0, x1])
        if b.has("v_min_num_f64"):
            # fmin64_num
            return b.machine("v_min_num_f64", [x0, x1])
    if width == 16 and not b.vector and b.has("s_min_f16"):
        # s_fmin16
        t0 = b.machine("s_min_f16", [x0, x1])
        return t0
    if width == 32 and not b.vector and b.has("s_min_f32"):
        # s_fmin32
        return b.machine("s_min_f32", [x0, x1])
    return None


def _fmax(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if width == 32 and b.vector:
        if i0.op is g.FMAX:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.fits(x00, x01, x1):
                # fmax3
                return b.machine("v_max3_f32", [x00, x01, x1])
        if i1.op is g.FMAX:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.fits(x10, x11, x0):
                # fmax3
                return b.machine("v_max3_f32", [x10, x11, x0])
        if i0.op is g.FMIN:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if b.once(x0) and b.has("v_minmax_f32") and b.fits(x00, x01, x1):
                # fmax_fmin
                return b.machine("v_minmax_f32", [x00, x01, x1])
        if i1.op is g.FMIN:
            x10 = i1.srcs[0]
            x11 = i1.srcs[1]
            if b.once(x1) and b.has("v_minmax_f32") and b.fits(x10, x11, x0):
                # fmax_fmin
                return b.machine("v_minmax_f32", [x10, x11, x0])
    if width == 16 and b.vector:
        # fmax16
        return b.machine("v_max_f16", [x0, x1])
    if width == 32 and b.vector:
        # fmax32
        return b.machine("v_max_f32", [x0, x1])
    if width == 64 and b.vector:
        if b.has("v_max_f64"):
            # fmax64
            return b.machine("v_max_f64", [x0, x1])
        if b.has("v_max_num_f64"):
            # fmax64_num
            return b.machine("v_max_num_f64", [x0, x1])
    if width == 16 and not b.vector and b.has("s_max_f16"):
        # s_fmax16
        t0 = b.machine("s_max_f16", [x0, x1])
        return t0
    if width == 32 and not b.vector and b.has("s_max_f32"):
        # s_fmax32
        return b.machine("s_max_f32", [x0, x1])
    return None


def _fpext(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    if b.vector:
        # fpext
        return b.machine("v_cvt_f32_f16", [x0])
    if not b.vector:
        if i0.op is g.HI16:
            x00 = i0.srcs[0]
            if b.has("s_cvt_hi_f32_f16"):
                # s_fpext_high
                return b.machine("s_cvt_hi_f32_f16", [x00])
        if b.has("s_cvt_f32_f16"):
            # s_fpext
            t0 = b.make(g.WIDEN, [x0], 0)
            return b.machine("s_cvt_f32_f16", [t0])
    return None


def _fptrunc(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if b.vector:
        # fptrunc
        return b.machine("v_cvt_f16_f32", [x0])
    if not b.vector and b.has("s_cvt_f16_f32"):
        # s_fptrunc
        t0 = b.machine("s_cvt_f16_f32", [x0])
        return t0
    return None


def _bftrunc(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    if b.vector and b.has("v_cvt_pk_bf16_f32"):
        # bftrunc
        t0 = b.machine("v_cvt_pk_bf16_f32", [x0, x0])
        return t0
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
                        if isinstance(x01, Imm) and x01.bits == 0xff:
                            # byte1_to_float
                            return b.machine("v_cvt_f32_ubyte1", [x000])
                    if x001.bits == 16:
                        x01 = i0.srcs[1]
                        if isinstance(x01, Imm) and x01.bits == 0xff:
                            # byte2_to_float
                            return b.machine("v_cvt_f32_ubyte2", [x000])
        if i0.op is g.LSHR:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 24:
                # byte3_to_float
                return b.machine("v_cvt_f32_ubyte3", [x00])
        if i0.op is g.AND:
            x00 = i0.srcs[0]
            x01 = i0.srcs[1]
            if isinstance(x01, Imm) and x01.bits == 0xff:
                # byte0_to_float
                return b.machine("v_cvt_f32_ubyte0", [x00])
        # uitofp
        return b.machine("v_cvt_f32_u32", [x0])
    if not b.vector and b.has("s_cvt_f32_u32"):
        # s_uitofp
        return b.machine("s_cvt_f32_u32", [x0])
    return None


def _pk_fadd(b: r.Rewriter, width: int, srcs: list[Source], flags: int) -> Source | None:
    x0 = srcs[0]
    x1 = srcs[1]
    i0 = x0.inst if isinstance(x0, Temp) else NO_INST
    i1 = x1.inst if isinstance(x1, Temp) else NO_INST
    if i0.op is g.PK_FMUL:
        x00 = i0.srcs[0]
        x01 = i0.srcs[1]
        if b.once(x0) and flags & g.CONTRACT != 0 and i0.flags & g.CONTRACT != 0:
            # fuse_packed
            return b.make(g.PK_FMA, [x00, x01, x1], flags & g.CONTRACT)
    if i1.op is g.PK_FMUL:
        x10 = i1.srcs[0]
        x11 = i1.srcs[1]
        if b.once(x1) and flags & g.CONTRACT != 0 and i1.flags & g.CONTRACT != 0:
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
