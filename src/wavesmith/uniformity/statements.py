"""What the analysis needs to know of each instruction of LLVM IR."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.evaluate import known_zeros, maximum, ones
from wavesmith.ir.operands import Imm
from wavesmith.reader import syntax, types
from wavesmith.reader.syntax import Module, Statement
from wavesmith.uniformity.skeleton import EFFECT, LANE, PURE, UNIFORM

_AMDGCN: Final = "llvm.amdgcn."
ID_AXES: Final = {f"{_AMDGCN}workitem.id.{name}": axis for axis, name in enumerate("xyz")}
# Intrinsics, by how their names begin.
_ALWAYS_UNIFORM: Final = tuple(
    "readfirstlane readlane ballot icmp fcmp if.break wave.reduce s.getreg".split()
)
_PER_LANE: Final = tuple(
    """mbcnt interp lds.direct lds.param ps.live live.mask ds.swizzle ds.permute ds.ordered ds.bvh
    ds.add.gs ds.sub.gs permlane mov.dpp update.dpp writelane init.whole.wave mfma
    smfmac wmma swmmac global.load.tr ds.load.tr ds.read.tr if. else loop inverse.ballot dead
    call.whole.wave""".split()
)
_CONSTANT: Final = tuple(
    "workitem.id workgroup.id dispatch. queue.ptr kernarg. implicitarg. wavefrontsize".split()
)
_PRIVATE_SPACES: Final = (g.PRIVATE_SPACE, g.FLAT_SPACE)
_MASKED_LOADS: Final = ("llvm.masked.load", "llvm.masked.gather", "llvm.masked.expandload")

_INTEGER_OPS: Final = {
    "add": g.ADD,
    "sub": g.SUB,
    "mul": g.MUL,
    "and": g.AND,
    "or": g.OR,
    "xor": g.XOR,
    "shl": g.SHL,
    "lshr": g.LSHR,
    "ashr": g.ASHR,
}
_ORDERS: Final = {"ult": g.ULT, "ule": g.ULE, "slt": g.SLT, "sle": g.SLE}
_BY_POWER_OF_TWO: Final = {"mul": "shl", "udiv": "lshr"}


def classify(module: Module, s: Statement) -> tuple[str, str]:
    """One of `skeleton`'s kinds; and for LANE, words that say why."""
    opcode = s.opcode
    if opcode == "atomicrmw" or opcode == "cmpxchg":
        return LANE, "is the result of an atomic operation"
    if opcode == "load" or (opcode == "call" and s.detail.startswith(_MASKED_LOADS)):
        if s.operands and s.operands[0].type.element.space in _PRIVATE_SPACES:
            return LANE, "is loaded from memory that may be private to the lane"
        return EFFECT, ""
    if opcode == "call":
        return _classify_call(module, s)
    whole = s.operands[0].statement if opcode == "extractvalue" else None
    if whole is not None and "constraints" in whole.words and s.numbers:
        if _scalar_outputs(whole)[s.numbers[0] : s.numbers[0] + 1] == [True]:
            return UNIFORM, ""
    return EFFECT if opcode == "alloca" else PURE, ""


def _classify_call(module: Module, s: Statement) -> tuple[str, str]:
    if "constraints" in s.words:
        if all(_scalar_outputs(s)):
            return UNIFORM, ""
        return LANE, "comes from inline assembly, in a vector register or a lane mask"
    callee = s.detail
    if not callee.startswith("llvm."):
        return LANE, f"is the result of a call to @{callee}, which is not followed"
    if callee.startswith(_AMDGCN):
        name = callee.removeprefix(_AMDGCN)
        if name.startswith(_ALWAYS_UNIFORM):
            return UNIFORM, ""
        if name.startswith(_PER_LANE) or ("atomic" in name and "atomic.buffer.load" not in name):
            return LANE, f"comes from @{callee}, which gives each lane its own result"
        return PURE if name.startswith(_CONSTANT) else EFFECT, ""
    if callee.startswith(("llvm.read_register", "llvm.read_volatile_register")) and s.operands:
        register = "".join(module.node(s.operands[0].name)).strip('!"')
        if s.type.bits == 1 or (register.startswith(("v", "a")) and register[:3] != "vcc"):
            return LANE, f"is read from {register}"
    is_arithmetic = bool(s.operands) and all(
        operand.kind != syntax.METADATA and operand.type.element.kind != types.POINTER
        for operand in s.operands
    )
    return PURE if is_arithmetic else EFFECT, ""


def _scalar_outputs(s: Statement) -> list[bool]:
    words = [word.strip() for word in s.words["constraints"].split(",")]
    outputs = [word.lstrip("=&") for word in words if word.startswith("=")]
    fields = s.type.fields if s.type.kind == types.STRUCT else [s.type]
    return [
        type.bits != 1 and word.startswith(("s", "r", "{s", "{vcc", "{m0", "{exec"))
        for word, type in zip(outputs, fields, strict=False)
    ]


def follow_bits(s: Statement, inst: Inst) -> None:
    """Give integer arithmetic its generic opcode and its known zeros, for `lane_bits`."""
    if s.type.kind != types.INT or not s.operands or s.operands[0].type.kind != types.INT:
        return
    opcode, result = s.opcode, inst.results[0]
    first, last = inst.srcs[0], inst.srcs[-1]
    if opcode in _BY_POWER_OF_TWO and isinstance(last, Imm) and last.bits.bit_count() == 1:
        opcode = _BY_POWER_OF_TWO[opcode]
        inst.srcs = [first, Imm(last.bits.bit_length() - 1)]
    if opcode in _INTEGER_OPS:
        inst.op = _INTEGER_OPS[opcode]
        result.zeros = known_zeros(inst.op, result.width, inst.srcs)
    elif opcode in ("trunc", "zext") or (opcode == "sext" and first.zeros >> first.width - 1):
        inst.op = g.LO
        result.zeros = ones(result.width) & ~maximum(first)
    elif opcode == "icmp" and s.detail.replace("g", "l") in _ORDERS:
        inst.op = _ORDERS[s.detail.replace("g", "l")]
        inst.srcs = [last, first] if "g" in s.detail else [first, last]


def bound_id(value: Temp, size: int) -> None:
    value.zeros = ones(value.width) & ~ones((size - 1).bit_length())
