"""Float instructions and intrinsics, on the elements of a scalar or a vector."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.kernel import KernelFunction
from wavesmith.ir.op import Op
from wavesmith.ir.operands import Source
from wavesmith.lower import float_division
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.conversions import narrow_float, widen_float
from wavesmith.lower.float_builder import INFINITIES, Floats
from wavesmith.reader import types
from wavesmith.reader.types import Type

# In the order of the outcomes that make each true: LESS + EQUAL + GREATER + UNORDERED.
_PREDICATES: Final = "false olt oeq ole ogt one oge ord uno ult ueq ule ugt une uge true".split()
_PLAIN: Final = {
    "fadd": g.FADD,
    "fmul": g.FMUL,
    "fma": g.FMA,
    "fmuladd": g.FMA,
    "minnum": g.FMIN,
    "maxnum": g.FMAX,
}
_PACKED: Final = {"fadd": g.PK_FADD, "fmul": g.PK_FMUL, "fma": g.PK_FMA, "fmuladd": g.PK_FMA}
_ROUNDINGS: Final = {
    "floor": "floor",
    "ceil": "ceil",
    "trunc": "trunc",
    "rint": "rndne",
    "nearbyint": "rndne",
    "roundeven": "rndne",
}
_ON_BITS: Final = ("fneg", "fabs", "copysign")  # the same for half and bfloat
_TRANSCENDENTAL: Final = ("exp", "exp2", "exp10", "log", "log2", "log10", "sin", "cos")

# The intrinsics whose operands and result have one type, with the number of operands.
INTRINSICS: Final = {
    **dict.fromkeys([*_ROUNDINGS, *_TRANSCENDENTAL, "fabs", "sqrt", "round", "canonicalize"], 1),
    **dict.fromkeys("minnum maxnum minimum maximum minimumnum maximumnum copysign".split(), 2),
    "fma": 3,
    "fmuladd": 3,
}


class FloatLowering:
    def __init__(self, b: FlowBuilder, kernel: KernelFunction, flags: int) -> None:
        self.b = b
        self.flags = flags  # that every operation may assume
        self.by_width = {
            16: Floats(b, 16, kernel.flushes_f16_f64),
            32: Floats(b, 32, kernel.flushes_f32),
            64: Floats(b, 64, kernel.flushes_f16_f64),
        }

    def apply(
        self, name: str, operands: list[list[Source]], type: Type, flags: int, ulps: float = 0.0
    ) -> list[Source]:
        """The operation on each element. `type` is an element's."""
        flags |= self.flags
        if name == "fsub":
            name, operands = "fadd", [operands[0], self.apply("fneg", operands[1:], type, 0)]
        count = len(operands[0])
        results: list[Source] = []
        if count > 1 and name in _PACKED and self._packs(type):
            for index in range(0, count - 1, 2):
                results += self._pair(_PACKED[name], operands, index, type, flags)
        for index in range(len(results), count):
            results.append(self._one(name, [parts[index] for parts in operands], type, flags, ulps))
        return results

    def _packs(self, type: Type) -> bool:
        if type.kind != types.FLOAT:
            return False
        return type.bits == 16 or (type.bits == 32 and self.b.has("packed_fp32"))

    def _pair(
        self, op: Op, operands: list[list[Source]], index: int, type: Type, flags: int
    ) -> list[Source]:
        b = self.b
        if type.bits == 32:
            return b.split(b.make(op, [b.pack(x[index], x[index + 1]) for x in operands], flags))
        pairs = [b.binary(g.PACK16, b.half(x[index]), b.half(x[index + 1])) for x in operands]
        result = b.make(op, pairs, flags)
        return [b.unary(g.LO16, result), b.unary(g.HI16, result)]

    def _one(self, name: str, xs: list[Source], type: Type, flags: int, ulps: float) -> Source:
        b = self.b
        if type.bits == 16:
            is_bfloat = type.kind == types.BFLOAT and name not in _ON_BITS
            if not is_bfloat and (name == "exp2" or name == "log2"):  # these take denormals
                return self.by_width[16].call(name[:-1], [b.half(xs[0])])
            if is_bfloat or name in _TRANSCENDENTAL or name == "frem":
                return self._in_single(name, xs, type, flags)
            xs = [b.half(x) for x in xs]
        op = _PLAIN.get(name)
        if op is not None:
            return b.make(op, xs, flags)
        return _expand(self.by_width[type.bits], name, xs, flags, ulps)

    def _in_single(self, name: str, xs: list[Source], type: Type, flags: int) -> Source:
        """f32 has over twice the digits, so its sum, product or quotient can be rounded again."""
        b = self.b
        if name == "fma":  # but not that of its fma
            wide = [widen_float(b, x, type, 64) for x in xs]
            return narrow_float(b, _fma_to_odd(self.by_width[64], wide), type)
        xs = [widen_float(b, x, type, 32) for x in xs]
        if name in _PLAIN:
            return narrow_float(b, b.make(_PLAIN[name], xs, flags & ~g.CONTRACT), type)
        if type.kind == types.BFLOAT:
            return narrow_float(b, _expand(self.by_width[32], name, xs, flags, 0.0), type)
        return narrow_float(b, _expand(Floats(b, 32, True), name, xs, flags | g.AFN, 0.0), type)

    def compare(self, predicate: str, x: Source, y: Source, type: Type) -> Source:
        if predicate not in _PREDICATES:
            raise InputError(f"'{predicate}' is not a predicate of fcmp", self.b.line)
        x, y = self.operand(x, type), self.operand(y, type)
        return self.by_width[x.width].compare(_PREDICATES.index(predicate), x, y)

    def operand(self, x: Source, type: Type) -> Source:
        """The value in a format that the hardware has."""
        if type.kind == types.BFLOAT:
            return widen_float(self.b, x, type, 32)
        return self.b.half(x) if type.bits == 16 else x


def _fma_to_odd(f: Floats, xs: list[Source]) -> Source:
    """An exact product plus a third value, with an inexact sum made odd (Knuth's two-sum)."""
    b = f.b
    product, addend = f.mul(xs[0], xs[1]), xs[2]
    total = f.add(product, addend)
    part = f.sub(total, product)
    error = f.add(f.sub(product, f.sub(total, part)), f.sub(addend, part))
    toward_zero = b.with_number(g.ASHR, b.binary(g.XOR, b.hi(error), b.hi(total)), 31)
    odd = b.with_number(g.OR, b.binary(g.ADD, total, b.pack(toward_zero, toward_zero)), 1)
    return b.select(f.compare(g.LESS | g.GREATER, error, f.number(0.0)), odd, total)


def _expand(f: Floats, name: str, xs: list[Source], flags: int, ulps: float) -> Source:
    b = f.b
    x = xs[0]
    if name == "fneg":
        return f.neg(x)
    if name == "fabs":
        return f.abs(x)
    if name == "fdiv":
        return float_division.divide(f, x, xs[1], flags, ulps)
    if name == "sqrt":
        return float_division.square_root(f, x, flags, ulps)
    if name in _ROUNDINGS:
        return f.call(_ROUNDINGS[name], [x])
    if name == "copysign":
        return f.copy_sign(x, xs[1])
    if name == "canonicalize":
        return f.canonical(x)
    if name == "round":
        whole = f.call("trunc", [x])
        is_far = f.compare(g.GREATER | g.EQUAL, f.abs(f.sub(x, whole)), f.number(0.5))
        return f.add(whole, f.copy_sign(b.select(is_far, f.number(1.0), f.number(0.0)), x))
    if name == "frem":
        return _remainder(f, x, xs[1])
    if name.startswith(("minimum", "maximum")):
        return _ordered_extreme(f, name, x, xs[1], flags)
    return _transcendental(f, name, x, flags)


def _ordered_extreme(f: Floats, name: str, x: Source, y: Source, flags: int) -> Source:
    op = g.FMIN if name.startswith("min") else g.FMAX
    if flags & g.NNAN or (name.endswith("num") and not f.b.has("ieee_mode")):
        return f.b.binary(op, x, y, flags)
    if name.endswith("num"):  # a signalling NaN must lose too
        return f.b.binary(op, f.canonical(x), f.canonical(y))
    if f.b.has(f"v_{name}_f{f.width}"):
        return f.call(name, [x, y])
    if f.b.has(f"v_{name}3_f{f.width}"):
        return f.call(name + "3", [x, y, y])
    return f.b.select(f.compare(g.UNORDERED, x, y), f.number(float("nan")), f.b.binary(op, x, y))


def _transcendental(f: Floats, name: str, x: Source, flags: int) -> Source:
    from wavesmith.lower import transcendental

    if f.width == 64:
        raise Unsupported(f"llvm.{name} on double needs a library, and is not supported", f.b.line)
    if name.startswith("exp"):
        return transcendental.exponential(f, name[3:], x, flags)
    if name.startswith("log"):
        return transcendental.logarithm(f, name[3:], x, flags)
    return transcendental.sine(f, name, x)


def _remainder(f: Floats, x: Source, y: Source) -> Source:
    """fmod, exactly: take away the largest y * 2**k that fits, until none does."""
    b = f.b
    divisor = f.abs(y)
    is_bad = b.binary(
        g.OR, f.is_class(x, INFINITIES), f.compare(g.EQUAL | g.UNORDERED, y, f.number(0.0))
    )
    rest = b.join(b.begin_loop(b.split(f.abs(x))))
    fits = b.binary(g.AND, f.compare(g.GREATER | g.EQUAL, rest, divisor), b.invert(is_bad))
    apart = b.binary(g.SUB, f.exponent(rest), f.exponent(divisor))
    is_short = f.compare(g.LESS, f.mantissa(rest), f.mantissa(divisor))
    multiple = f.call("ldexp", [divisor, b.binary(g.SUB, apart, b.word(is_short))])
    rest = b.select(fits, f.sub(rest, multiple), rest)
    b.end_loop(fits, b.split(rest))
    return b.select(is_bad, f.number(float("nan")), f.copy_sign(rest, x))
