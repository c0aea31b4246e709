"""The intrinsics that belong to no target. Names are without `llvm.` and their type suffixes."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.core import Temp
from wavesmith.ir.operands import Source
from wavesmith.lower import conversions, floats, integers
from wavesmith.lower.amdgcn import trap
from wavesmith.lower.bits import resize, sign_extend
from wavesmith.lower.block_memory import block_operation
from wavesmith.lower.context import Context
from wavesmith.lower.packed_integers import in_pairs
from wavesmith.lower.signatures import mismatch, require
from wavesmith.lower.values import float_arithmetic
from wavesmith.reader.syntax import Statement
from wavesmith.reader.types import Type

_IGNORED: Final = frozenset(
    """assume lifetime.end experimental.noalias.scope.decl dbg.value dbg.declare
    dbg.label dbg.assign donothing sideeffect invariant.end prefetch fake.use""".split()
)
_IDENTITIES: Final = frozenset(
    """expect expect.with.probability launder.invariant.group strip.invariant.group ssa.copy
    arithmetic.fence""".split()
)
_BLOCK_OPERATIONS: Final = ("memcpy", "memcpy.inline", "memmove", "memset", "memset.inline")
_INTEGER_SIGNATURES: Final = {
    **dict.fromkeys("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat".split(), "iii"),
    **dict.fromkeys(("abs", "ctlz", "cttz"), "iiw"),
    **dict.fromkeys(("ctpop", "bswap", "bitreverse"), "ii"),
    **dict.fromkeys(("fshl", "fshr"), "iiii"),
    **dict.fromkeys(("scmp", "ucmp"), "Iii"),
}
_TO_INTEGER: Final = {"lrint": "rint", "llrint": "rint", "lround": "round", "llround": "round"}
_OVERFLOWS: Final = ("uadd", "sadd", "usub", "ssub", "umul", "smul")
_FLOAT_REDUCTIONS: Final = {
    "fadd": "fadd",
    "fmul": "fmul",
    "fmin": "minnum",
    "fmax": "maxnum",
    "fminimum": "minimum",
    "fmaximum": "maximum",
}
_FLOAT_SIGNATURES: Final = {
    "ldexp": "ffI",
    "frexp": "*f",
    "is.fpclass": "Ifw",
    "fptosi.sat": "If",
    "fptoui.sat": "If",
}


def base_name(callee: str) -> str:
    words = callee.split(".")
    while len(words) > 2 and _is_type_suffix(words[-1]):
        words.pop()
    return ".".join(words[1:])


def _is_type_suffix(word: str) -> bool:
    if word == "bf8":  # part of a name: LLVM has no such type
        return False
    if word in ("half", "bfloat", "float", "double"):  # tinygrad's spelling, which LLVM lets pass
        return True
    if word.startswith("v"):
        word = word[1:].lstrip("0123456789")
    return word.lstrip("ifbp")[:1].isdigit() and word.rstrip("0123456789i") in ("", "f", "bf", "p")


def lower_intrinsic(c: Context, s: Statement, name: str) -> list[Source]:
    if name in floats.INTRINSICS:
        require(s, "f" * (floats.INTRINSICS[name] + 1))
        return float_arithmetic(c, s, name)
    if name in _INTEGER_SIGNATURES:
        require(s, _INTEGER_SIGNATURES[name])
        return _on_integer_elements(c, s, name)
    if name in _IGNORED:
        require(s, "-" + "*" * len(s.operands))
        return []
    if name == "lifetime.start":
        require(s, "-" + "w" * (len(s.operands) - 1) + "p")
        address = c.one(s.operands[-1])
        if isinstance(address, Temp) and address.inst.op is g.FRAME:
            c.b.emit(g.FORGET, [address])
        return []
    if name in _IDENTITIES:
        require(s, "TT" + "*" * (len(s.operands) - 1))
        return c.get(s.operands[0])
    if name in _FLOAT_SIGNATURES:
        require(s, _FLOAT_SIGNATURES[name])
        return _on_floats(c, s, name)
    if name in _BLOCK_OPERATIONS:
        require(s, "-pwww" if name.startswith("memset") else "-ppww")
        block_operation(c, s, name)
        return []
    if name.endswith(".with.overflow") and name[:4] in _OVERFLOWS:
        return _with_overflow(c, s, name[:4])
    if name.startswith("vector.reduce."):
        return _reduce(c, s, name.removeprefix("vector.reduce."))
    if name == "ptrmask" and s.type.bits <= 64:
        require(s, "TTw")
        mask = resize(c.b, c.get(s.operands[1]), s.operands[1].type.bits, s.type.bits, True)
        return [c.b.binary(g.AND, c.one(s.operands[0]), mask[0])]
    if name in _TO_INTEGER:
        require(s, "If")
        type, bits = s.operands[0].type.element, s.type.element.bits
        whole = c.floats.apply(_TO_INTEGER[name], [c.get(s.operands[0])], type, s.flags)
        return [part for x in whole for part in conversions.float_to_int(c.b, x, type, bits, True)]
    if name == "readcyclecounter" or name == "readsteadycounter":
        from wavesmith.lower.clocks import read_clock

        return read_clock(c, s, name)
    if name == "powi":
        from wavesmith.lower.powers import integer_power

        return integer_power(c, s)
    if name == "trap":
        require(s, "-")
        trap(c)
        return []
    raise c.refuse(f"the intrinsic @{s.detail}")


def _columns(c: Context, s: Statement) -> list[list[list[Source]]]:
    """For each element of the first operand, that element of every operand of its shape."""
    count = s.operands[0].type.count
    rows = [c.elements(operand) for operand in s.operands if operand.type.count == count]
    if not s.type.fields and s.type.count != count:
        raise mismatch(s)
    return [[row[index] for row in rows] for index in range(count)]


def _on_integer_elements(c: Context, s: Statement, name: str) -> list[Source]:
    columns = _columns(c, s)
    parts: list[Source] = []
    if s.type.count > 1 and s.type.element.bits == 16:
        parts = in_pairs(c.b, name, [c.get(v) for v in s.operands if v.type is s.type])
    return parts + [part for xs in columns[len(parts) :] for part in _on_integers(c, s, name, xs)]


def _on_integers(c: Context, s: Statement, name: str, xs: list[list[Source]]) -> list[Source]:
    b = c.b
    bits = s.operands[0].type.element.bits
    if name == "fshl" or name == "fshr":
        return integers.funnel(b, name == "fshl", xs[0], xs[1], xs[2], bits)
    if name.endswith(("min", "max")):
        return integers.extreme(b, name, xs[0], xs[1], bits)
    if name == "abs":
        return integers.absolute(b, xs[0], bits)
    if name.startswith("ct"):
        nonzero = name != "ctpop" and c.number(s.operands[1]) != 0
        return integers.count_bits(b, name, xs[0], bits, nonzero)
    if name.endswith(".sat"):
        return integers.saturate(b, name[:4], xs[0], xs[1], bits)
    if name.endswith("cmp"):
        return integers.three_way(b, name[0], xs[0], xs[1], bits, s.type.element.bits)
    return integers.reverse(b, name, xs[0], bits)


def _require_pair(s: Statement) -> Type:
    """The second member's element, in a result of two that are shaped like the first operand."""
    fields, operand = s.type.fields, s.operands[0].type
    if len(fields) != 2 or fields[0] is not operand or fields[1].count != operand.count:
        raise mismatch(s)
    return fields[1].element


def _with_overflow(c: Context, s: Statement, name: str) -> list[Source]:
    require(s, "*ii")
    if _require_pair(s).bits != 1:
        raise mismatch(s)
    bits = s.operands[0].type.element.bits
    pairs = [integers.with_overflow(c.b, name, x, y, bits) for x, y in _columns(c, s)]
    return [part for result, _ in pairs for part in result] + [flag for _, flag in pairs]


def _on_floats(c: Context, s: Statement, name: str) -> list[Source]:
    b = c.b
    type = s.operands[0].type.element
    results: list[Source] = []
    exponents: list[Source] = []
    for xs in _columns(c, s):
        if name.endswith(".sat"):
            bits = s.type.element.bits
            results += conversions.saturate_to_int(b, xs[0][0], type, bits, name == "fptosi.sat")
            continue
        if name == "is.fpclass":
            x = c.floats.operand(xs[0][0], type)
            results.append(c.floats.by_width[x.width].is_class(x, c.number(s.operands[1])))
            continue
        x = conversions.widen_float(b, xs[0][0], type, 32)
        f = c.floats.by_width[x.width]
        if name == "frexp":
            exponents += resize(b, [f.exponent(x)], 32, _require_pair(s).bits, True)
            x = f.mantissa(x)
        elif len(xs) == 2 and s.operands[1].type.element.bits <= 32:
            x = f.call("ldexp", [x, sign_extend(b, xs[1][0], s.operands[1].type.element.bits)])
        else:
            raise c.refuse(f"the intrinsic @{s.detail}")
        results.append(conversions.narrow_float(b, x, type))
    return results + exponents


def _reduce(c: Context, s: Statement, name: str) -> list[Source]:
    has_start = name == "fadd" or name == "fmul"
    require(s, "ffF" if has_start else "fF" if name in _FLOAT_REDUCTIONS else "iI")
    if s.operands[-1].type.element is not s.type:
        raise mismatch(s)
    total, *rest = [element for operand in s.operands for element in c.elements(operand)]
    for element in rest:
        if name in _FLOAT_REDUCTIONS:
            total = c.floats.apply(_FLOAT_REDUCTIONS[name], [total, element], s.type, s.flags)
        elif name in integers.DIRECT:
            total = integers.binary(c.b, name, total, element, s.type.bits)
        elif name in ("smin", "smax", "umin", "umax"):
            total = integers.extreme(c.b, name, total, element, s.type.bits)
        else:
            raise c.refuse(f"the intrinsic @{s.detail}")
    return total
