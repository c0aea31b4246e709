"""AMDGPU intrinsics that are one instruction, with their operands in its order."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import NO_MODS
from wavesmith.ir.operands import Source
from wavesmith.lower.bits import from_dwords, to_dwords
from wavesmith.lower.context import Context
from wavesmith.lower.signatures import mismatch
from wavesmith.reader.syntax import Statement, Value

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
    "cvt.off": "v_cvt_off_f32_i4",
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
    "fdot2.f32.bf16": "v_dot2_f32_bf16 clamp",
    "fdot2.f16.f16": "v_dot2_f16_f16",
    "fdot2.bf16.bf16": "v_dot2_bf16_bf16",
    "sdot2": "v_dot2_i32_i16 clamp",
    "udot2": "v_dot2_u32_u16 clamp",
    "sdot4": "v_dot4_i32_i8 clamp",
    "udot4": "v_dot4_u32_u8 clamp",
    "sdot8": "v_dot8_i32_i4 clamp",
    "udot8": "v_dot8_u32_u4 clamp",
}
_SIGNED_DOTS: Final = {"sdot4": "v_dot4_i32_iu8", "sdot8": "v_dot8_i32_iu4"}
_NAMED_ALIKE: Final = [
    f"llvm.amdgcn.{name}" for name in ("ashr.pk.i8.i32", "ashr.pk.u8.i32", "prng.b32")
]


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
        raise c.lacks(s)
    op = b.op(name)
    if len(operands) != len(op.srcs) + name.startswith("v_div_fmas") or not s.type.bits:
        raise mismatch(s)
    srcs = [operand_of(c, s, value) for value in operands]
    for src, slot in zip(srcs, op.srcs, strict=False):
        if max(src.width, 32) != 32 * slot.size:
            raise mismatch(s)
    return result_of(c, s, b.machine(name, srcs, mods, flags))


def result_of(c: Context, s: Statement, result: Source) -> list[Source]:
    if result.width != s.type.bits:
        raise mismatch(s)
    return [result] if s.type.count == 1 else from_dwords(c.b, c.b.split(result), s.type)


def operand_of(c: Context, s: Statement, value: Value) -> Source:
    if not value.type.bits:
        raise mismatch(s)
    if value.type.parts == 1:
        return c.b.half(c.one(value)) if value.type.bits == 16 else c.one(value)
    return c.b.join(to_dwords(c.b, c.get(value), value.type))


def with_modifiers(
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
    name = s.detail.removeprefix("llvm.amdgcn.") if name == "fdot2" else name
    if name in _INSTRUCTIONS:
        instruction, *keys = _INSTRUCTIONS[name].replace("{}", str(bits)).split()
        return with_modifiers(c, s, instruction, keys, 0)
    if name == "frexp.exp":
        return call_instruction(c, s, f"v_frexp_exp_i{s.type.bits}_f{bits}", s.operands)
    if name == "mbcnt.lo" or name == "mbcnt.hi":
        return call_instruction(c, s, f"v_mbcnt_{name[-2:]}_u32_b32", s.operands, flags=g.PER_LANE)
    if name in ("sudot4", "sudot8"):
        return with_signs(c, s, _SIGNED_DOTS[name.replace("u", "")], 0)
    if name == "bitop3":
        return with_modifiers(c, s, f"v_bitop3_b{bits}", ["bitop3"], 0)
    if s.detail in _NAMED_ALIKE or name.startswith("dot4.f32."):
        return call_instruction(c, s, opcode_of(s), s.operands)
    return None


def opcode_of(s: Statement) -> str:
    """For an intrinsic that has its instruction's name, and no type suffix."""
    return "v_" + s.detail.removeprefix("llvm.amdgcn.").replace(".", "_")


def with_signs(c: Context, s: Statement, name: str, flags: int) -> list[Source]:
    """The `neg` bits of these say which factors are signed."""
    if len(s.operands) < 6:
        raise mismatch(s)
    a_signed, a, b_signed, b = s.operands[:4]
    mods = {"neg": c.number(a_signed) | c.number(b_signed) << 1, "clamp": c.number(s.operands[-1])}
    return call_instruction(c, s, name, [a, b, *s.operands[4:-1]], mods, flags)
