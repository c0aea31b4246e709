"""AMDGPU intrinsics that are one instruction, with their operands in its order."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_MODS
from wavesmith.ir.operands import Source
from wavesmith.lower.bits import from_dwords, to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.signatures import mismatch
from wavesmith.reader.syntax import UNDEFINED, Statement, Value

# `{}` stands for the width of the first operand. After the name come the modifiers that the
# intrinsic's last operands give.
_INSTRUCTIONS: Final = {
    "rcp": "v_rcp_f{}",
    "rsq": "v_rsq_f{}",
    "sqrt": "v_sqrt_f{}",
    "exp2": "v_exp_f{}",
    "log": "v_log_f{}",
    "sin": "v_sin_f{}",
    "cos": "v_cos_f{}",
    "fract": "v_fract_f{}",
    "frexp.mant": "v_frexp_mant_f{}",
    "fmed3": "v_med3_f{}",
    "class": "v_cmp_class_f{}",
    "div.fixup": "v_div_fixup_f{}",
    "div.fmas": "v_div_fmas_f{}",
    "trig.preop": "v_trig_preop_f{}",
    "fmul.legacy": "v_mul_legacy_f32",
    "cubeid": "v_cubeid_f32",
    "cubema": "v_cubema_f32",
    "cubesc": "v_cubesc_f32",
    "cubetc": "v_cubetc_f32",
    "cvt.pkrtz": "v_cvt_pkrtz_f16_f32",
    "cvt.pknorm": "v_cvt_pknorm_i16_f32",
    "cvt.pknorm.u16": "v_cvt_pknorm_u16_f32",
    "cvt.pk": "v_cvt_pk_i16_i32",
    "cvt.pk.u16": "v_cvt_pk_u16_u32",
    "cvt.pk.u8": "v_cvt_pk_u8_f32",
    "perm": "v_perm_b32",
    "alignbyte": "v_alignbyte_b32",
    "ubfe": "v_bfe_u32",
    "sbfe": "v_bfe_i32",
    "sffbh": "v_ffbh_i32",
    "mul.u24": "v_mul_u32_u24",
    "mul": "v_mul_i32_i24",
    "mulhi.u24": "v_mul_hi_u32_u24",
    "mulhi": "v_mul_hi_i32_i24",
    "lerp": "v_lerp_u8",
    "sad.u8": "v_sad_u8",
    "sad.hi.u8": "v_sad_hi_u8",
    "sad.u16": "v_sad_u16",
    "msad.u8": "v_msad_u8",
    "fdot2": "v_dot2_f32_f16 clamp",
    "sdot2": "v_dot2_i32_i16 clamp",
    "udot2": "v_dot2_u32_u16 clamp",
    "sdot4": "v_dot4_i32_i8 clamp",
    "udot4": "v_dot4_u32_u8 clamp",
    "sdot8": "v_dot8_i32_i4 clamp",
    "udot8": "v_dot8_u32_u4 clamp",
}
_SIGNED_DOTS: Final = {"sdot4": "v_dot4_i32_iu8", "sdot8": "v_dot8_i32_iu4"}
_FIRST_WORD: Final = 4  # among SDWA's selectors
_MATRIX_FLAGS: Final = g.PER_LANE | g.CROSS_LANE


def call_instruction(
    c: Context,
    s: Statement,
    name: str,
    operands: list[Value],
    mods: dict[str, int] = NO_MODS,
    flags: int = 0,
) -> list[Source]:
    b = c.b
    if not b.has(name):
        raise c.refuse(f"on {b.target.name}, the intrinsic @{s.detail}")
    op = b.op(name)
    if len(operands) != len(op.srcs) + name.startswith("v_div_fmas") or not s.type.bits:
        raise mismatch(s)
    srcs = [_operand(c, s, value) for value in operands]
    for src, slot in zip(srcs, op.srcs, strict=False):
        if max(src.width, 32) != 32 * slot.size:
            raise mismatch(s)
    result = b.machine(name, srcs, mods, flags)
    if result.width != s.type.bits:
        raise mismatch(s)
    return [result] if s.type.count == 1 else from_dwords(b, b.split(result), s.type)


def _operand(c: Context, s: Statement, value: Value) -> Source:
    if not value.type.bits:
        raise mismatch(s)
    if value.type.parts == 1:
        return c.b.half(c.one(value)) if value.type.bits == 16 else c.one(value)
    return c.b.join(to_dwords(c.b, c.get(value), value.type))


def _with_modifiers(
    c: Context, s: Statement, name: str, keys: list[str], flags: int
) -> list[Source]:
    count = len(s.operands) - len(keys)
    if count < 0:
        raise mismatch(s)
    numbers = [c.number(value) for value in s.operands[count:]]
    mods = {key: number for key, number in zip(keys, numbers, strict=True) if number}
    return call_instruction(c, s, name, s.operands[:count], mods, flags)


def lower_instruction(c: Context, s: Statement, name: str) -> list[Source] | None:
    """None if the intrinsic is not of this kind."""
    if not s.operands:
        return None
    bits = s.operands[0].type.bits
    if name in _SIGNED_DOTS and c.b.has(_SIGNED_DOTS[name]):
        mods = {"neg": 3, "clamp": c.number(s.operands[-1])}
        return call_instruction(c, s, _SIGNED_DOTS[name], s.operands[:-1], mods)
    if name in _INSTRUCTIONS:
        instruction, *keys = _INSTRUCTIONS[name].replace("{}", str(bits)).split()
        return _with_modifiers(c, s, instruction, keys, 0)
    if name == "frexp.exp":
        return call_instruction(c, s, f"v_frexp_exp_i{s.type.bits}_f{bits}", s.operands)
    if name == "mbcnt.lo" or name == "mbcnt.hi":
        return call_instruction(c, s, f"v_mbcnt_{name[-2:]}_u32_b32", s.operands, flags=g.PER_LANE)
    if name.startswith("mfma."):
        instruction = "v_" + s.detail.removeprefix("llvm.amdgcn.").replace(".", "_")
        instruction = instruction.replace("_i8", "i8").replace("_xf32", "xf32")
        return _with_modifiers(c, s, instruction, ["cbsz", "abid", "blgp"], _MATRIX_FLAGS)
    if name.startswith("smfmac.") and len(s.operands) == 6:
        a, b, addend, indices, cbsz, abid = s.operands
        mods = {"cbsz": c.number(cbsz), "abid": c.number(abid)}
        instruction = "v_" + s.detail.removeprefix("llvm.amdgcn.").replace(".", "_")
        return call_instruction(c, s, instruction, [a, b, indices, addend], mods, _MATRIX_FLAGS)
    if name.startswith("cvt.") and ("fp8" in name or "bf8" in name):
        return _convert_8_bit(c, s, "v_" + s.detail.removeprefix("llvm.amdgcn.").replace(".", "_"))
    if name.startswith("wmma."):
        return _wmma(c, s, "v_" + "_".join(s.detail.split(".")[2:6]))
    if name in ("sudot4", "sudot8") and len(s.operands) == 6:
        return _mixed_signs(c, s, _SIGNED_DOTS[name.replace("u", "")], 0)
    return None


def _convert_8_bit(c: Context, s: Statement, name: str) -> list[Source]:
    """The last operand says which byte or word is read or written."""
    place = c.number(s.operands[-1])
    if name.endswith("_f32"):
        op_sel = place << (2 if "_sr_" in name else 3)
        return call_instruction(c, s, name, s.operands[:-1], {"op_sel": op_sel})
    unused = Value(UNDEFINED, s.type)
    mods = {"src0_sel": place + (_FIRST_WORD if "_pk_" in name else 0)}
    return call_instruction(c, s, name + "_sdwa", [s.operands[0], unused], mods)


def _wmma(c: Context, s: Statement, name: str) -> list[Source]:
    if name.endswith(("iu8", "iu4")) and len(s.operands) == 6:
        return _mixed_signs(c, s, name, _MATRIX_FLAGS)
    high_half = len(s.operands) == 4 and c.number(s.operands[3]) != 0
    mods = {"op_sel": 4} if high_half else NO_MODS
    return call_instruction(c, s, name, s.operands[:3], mods, _MATRIX_FLAGS)


def _mixed_signs(c: Context, s: Statement, name: str, flags: int) -> list[Source]:
    """The `neg` bits of these say which factors are signed."""
    a_signed, a, b_signed, b, addend, clamp = s.operands
    mods = {"neg": c.number(a_signed) | c.number(b_signed) << 1, "clamp": c.number(clamp)}
    return call_instruction(c, s, name, [a, b, addend], mods, flags)
