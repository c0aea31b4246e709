"""What LLVM's language reference says that each pure operation gives, for one lane."""

import functools
import math
import operator

from . import floats
from .floats import decode, encode, is_nan, sign_bit
from .model import Float, Int, Node, Type, Undefined, Vector, scalar_of


def signed(type: Int, bits: int) -> int:
    return bits - (bits >> type.bits - 1 << type.bits)


def _range(type: Int, is_signed: bool) -> range:
    least = -(1 << type.bits - 1) if is_signed else 0
    return range(least, least + (1 << type.bits))


def _clamp(value, bounds: range):
    return max(bounds[0], min(bounds[-1], value))


def _require(condition, fault: str) -> None:
    if not condition:
        raise Undefined(fault)


def _amount(type: Int, bits: int) -> int:
    _require(bits < type.bits, "a shift by the width or more")
    return bits


def _quotient(type: Int, a: int, b: int) -> int:
    _require(b != 0, "division by zero")
    quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
    _require(b > 0 or quotient in _range(type, True), "division overflows")
    return quotient


def _reversed_digits(type: Int, a: int, digit_bits: int) -> int:
    digits = [a >> at & (1 << digit_bits) - 1 for at in range(0, type.bits, digit_bits)]
    return functools.reduce(lambda total, digit: total << digit_bits | digit, digits)


# Each takes the operands' type and their values, and its result is wrapped to the width.
_UNSIGNED = {
    "add": lambda t, a, b: a + b,
    "sub": lambda t, a, b: a - b,
    "mul": lambda t, a, b: a * b,
    "and": lambda t, a, b: a & b,
    "or": lambda t, a, b: a | b,
    "xor": lambda t, a, b: a ^ b,
    "shl": lambda t, a, b: a << _amount(t, b),
    "lshr": lambda t, a, b: a >> _amount(t, b),
    "ashr": lambda t, a, b: signed(t, a) >> _amount(t, b),
    "udiv": _quotient,
    "urem": lambda t, a, b: a - b * _quotient(t, a, b),
    "zext": lambda t, a: a,
    "trunc": lambda t, a: a,
    "llvm.umin": lambda t, a, b: min(a, b),
    "llvm.umax": lambda t, a, b: max(a, b),
    "llvm.uadd.sat": lambda t, a, b: _clamp(a + b, _range(t, False)),
    "llvm.usub.sat": lambda t, a, b: max(a - b, 0),
    "llvm.ctpop": lambda t, a: a.bit_count(),
    "llvm.ctlz": lambda t, a, _: t.bits - a.bit_length(),
    "llvm.cttz": lambda t, a, _: (a & -a).bit_length() - 1 if a else t.bits,
    "llvm.bswap": lambda t, a: _reversed_digits(t, a, 8),
    "llvm.bitreverse": lambda t, a: _reversed_digits(t, a, 1),
    "llvm.fshl": lambda t, a, b, n: (a << t.bits | b) << n % t.bits >> t.bits,
    "llvm.fshr": lambda t, a, b, n: (a << t.bits | b) >> n % t.bits,
}
_SIGNED = {
    "sdiv": _quotient,
    "srem": _UNSIGNED["urem"],
    "sext": lambda t, a: a,
    "llvm.smin": _UNSIGNED["llvm.umin"],
    "llvm.smax": _UNSIGNED["llvm.umax"],
    "llvm.sadd.sat": lambda t, a, b: _clamp(a + b, _range(t, True)),
    "llvm.ssub.sat": lambda t, a, b: _clamp(a - b, _range(t, True)),
    "llvm.abs": lambda t, a, _: abs(a),
}
# A double is wide enough that rounding its + - * / and sqrt again to a narrower type is exact.
_FLOAT = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": floats.divide,
    "frem": floats.remainder,
    "fpext": float,
    "fptrunc": float,
    "llvm.canonicalize": float,
    "llvm.sqrt": floats.square_root,
    "llvm.fma": floats.fused,
    "llvm.floor": functools.partial(floats.to_integral, math.floor),
    "llvm.ceil": functools.partial(floats.to_integral, math.ceil),
    "llvm.trunc": functools.partial(floats.to_integral, math.trunc),
    "llvm.rint": functools.partial(floats.to_integral, round),
    "llvm.roundeven": functools.partial(floats.to_integral, round),
    "llvm.round": functools.partial(floats.to_integral, floats.round_away),
    "llvm.minimum": functools.partial(floats.choose, min, nan_wins=True),
    "llvm.maximum": functools.partial(floats.choose, max, nan_wins=True),
}


def _exposed(type: Type, bits: int) -> int:
    _require(not (isinstance(type, Float) and is_nan(type, bits)), "a NaN's bits are looked at")
    return bits


def _to_int(is_signed: bool, saturate: bool, result: Int, source: Float, a: int) -> int:
    value, bounds = decode(source, a), _range(result, is_signed)
    if saturate:
        return 0 if value != value else math.trunc(_clamp(value, bounds))
    _require(math.isfinite(value) and math.trunc(value) in bounds, "a conversion overflows")
    return math.trunc(value)


def _number_wins(extreme, type: Float, _, a: int, b: int) -> int:
    _require(not any(floats.is_signalling(type, x) for x in (a, b)), "a signalling NaN is compared")
    return encode(type, floats.choose(extreme, decode(type, a), decode(type, b), nan_wins=False))


def _multiply_add(type: Float, _, *operands: int) -> int:
    a, b, c = (decode(type, bits) for bits in operands)
    result = encode(type, floats.fused(a, b, c))
    _require(result == encode(type, decode(type, encode(type, a * b)) + c), "fusing matters")
    return result


# Each takes the result's type, the first operand's type, and the operands' bits.
_MIXED = {
    "select": lambda t, s, condition, a, b: a if condition else b,
    "settle": lambda t, s, a: encode(t, 1) if is_nan(t, a) else a,
    "fneg": lambda t, s, a: a ^ sign_bit(t),
    "uitofp": lambda t, s, a: encode(t, a),
    "sitofp": lambda t, s, a: encode(t, signed(s, a)),
    "fptoui": functools.partial(_to_int, False, False),
    "fptosi": functools.partial(_to_int, True, False),
    "llvm.fptoui.sat": functools.partial(_to_int, False, True),
    "llvm.fptosi.sat": functools.partial(_to_int, True, True),
    "llvm.fabs": lambda t, s, a: a & ~sign_bit(t),
    "llvm.copysign": lambda t, s, a, b: a & ~sign_bit(t) | _exposed(t, b) & sign_bit(t),
    "llvm.minnum": functools.partial(_number_wins, min),
    "llvm.maxnum": functools.partial(_number_wins, max),
    "llvm.fmuladd": _multiply_add,
    "llvm.ldexp": lambda t, s, a, n: encode(t, floats.scale(decode(t, a), signed(Int(32), n))),
    "llvm.is.fpclass": lambda t, s, a, mask: bool(floats.class_bit(s, a) & mask),
}


def _integer_compare(predicate: str, type: Int, a: int, b: int) -> bool:
    if predicate[0] == "s":
        a, b = signed(type, a), signed(type, b)
    return getattr(operator, predicate[-2:])(a, b)


def _float_compare(predicate: str, type: Float, a: int, b: int) -> bool:
    if is_nan(type, a) or is_nan(type, b):
        return predicate[0] == "u"
    if predicate in ("ord", "uno"):
        return predicate == "ord"
    return getattr(operator, predicate[1:])(decode(type, a), decode(type, b))


def scalar_function(op: str, result: Type, source: Type, predicate=None):
    """The operation on scalars, as a function from bits to bits."""
    mask = (1 << result.bits) - 1
    if op in ("icmp", "fcmp"):
        test = _integer_compare if op == "icmp" else _float_compare
        return lambda a, b: int(test(predicate, source, a, b))
    if op in _UNSIGNED:
        return lambda *args: _UNSIGNED[op](source, *args) & mask
    if op in _SIGNED:
        return lambda *args: _SIGNED[op](source, *(signed(source, a) for a in args)) & mask
    if op in _FLOAT:
        return lambda *args: encode(result, _FLOAT[op](*(decode(source, a) for a in args)))
    return lambda *args: _MIXED[op](result, source, *args) & mask


def per_element(function, *args):
    """Apply a scalar function. Among vectors, a scalar operand serves every element."""
    vector = next((arg for arg in args if isinstance(arg, tuple)), None)
    if vector is None:
        return function(*args)
    return tuple(map(function, *(a if isinstance(a, tuple) else (a,) * len(vector) for a in args)))


def to_bits(type: Type, value) -> int:
    if isinstance(type, Vector):
        element = type.element
        return sum(_exposed(element, x) << i * element.bits for i, x in enumerate(value))
    return _exposed(type, value)


def to_bytes(type: Type, value) -> bytes:
    """The value as an input, where a NaN's bits are known."""
    elements = value if isinstance(type, Vector) else (value,)
    return b"".join(x.to_bytes(scalar_of(type).bits // 8, "little") for x in elements)


def from_bits(type: Type, bits: int):
    if isinstance(type, Vector):
        width = type.element.bits
        return tuple(bits >> at & (1 << width) - 1 for at in range(0, type.bits, width))
    return bits


def _overflows(op: str, type: Int, is_signed: bool, a: int, b: int) -> bool:
    if is_signed:
        a, b = signed(type, a), b if op == "shl" else signed(type, b)
    return _UNSIGNED[op](type, a, b) not in _range(type, is_signed)


def _checked_index(aggregate: tuple, index: int) -> int:
    _require(index < len(aggregate), "an index is past the end of its vector")
    return index


def _replaced(aggregate: tuple, value, index: int) -> tuple:
    return (*aggregate[: _checked_index(aggregate, index)], value, *aggregate[index + 1 :])


def lane_function(node: Node):
    """A pure node as a function from one lane's operands to its result."""
    op, type, detail = node.op, node.type, node.detail
    source = node.args[0].type
    if op in ("copy", "freeze", "seq", "addrspacecast"):
        return lambda *args: args[-1]
    if op == "select" and not isinstance(source, Vector):
        return lambda condition, a, b: a if condition else b
    if op == "build":
        return lambda *args: args
    if op == "bitcast":
        return lambda a: from_bits(type, to_bits(source, a))
    if op == "extractelement":
        return lambda a, index: a[_checked_index(a, index)]
    if op == "insertelement":
        return _replaced
    if op == "extractvalue":
        return operator.itemgetter(detail)
    if op == "insertvalue":
        return functools.partial(_replaced, index=detail)
    if op == "shufflevector":
        return lambda a, b, mask: tuple((a + b)[index] for index in mask)
    if op.startswith("llvm.vector.reduce."):
        name = op.rpartition(".")[2]
        step = scalar_function(name if name in _UNSIGNED else f"llvm.{name}", type, type)
        return functools.partial(functools.reduce, step)
    if op.endswith(".with.overflow"):
        name, is_signed = op[6:9], op[5] == "s"
        wrapped = scalar_function(name, source, source)
        return lambda a, b: (wrapped(a, b), int(_overflows(name, source, is_signed, a, b)))
    function = scalar_function(op, scalar_of(type), scalar_of(source), detail)
    if not isinstance(type, Vector):
        return function
    return functools.partial(per_element, function)


def _flag_holds(node: Node, flag: str, result: int, a: int, b: int = 0) -> bool:
    type, source = scalar_of(node.type), scalar_of(node.args[0].type)
    if flag in ("nnan", "ninf"):
        values = [decode(source, x) for x in (a, b, result if type == source else 0)]
        return not any(map(math.isnan if flag == "nnan" else math.isinf, values))
    if node.op == "trunc":
        return result == a if flag == "nuw" else signed(type, result) == signed(source, a)
    if flag in ("nuw", "nsw"):
        return not _overflows(node.op, type, flag == "nsw", a, b)
    if flag == "exact":
        if node.op in ("lshr", "ashr"):
            return a % (1 << b) == 0
        return a % b == 0 if node.op == "udiv" else signed(type, a) % signed(type, b) == 0
    if flag == "disjoint":
        return not a & b
    return signed(source, a ^ b) >= 0  # nneg, samesign


def flag_holds(node: Node, flag: str, result, *args) -> bool:
    holds = per_element(functools.partial(_flag_holds, node, flag), result, *args)
    return all(holds) if isinstance(holds, tuple) else holds
