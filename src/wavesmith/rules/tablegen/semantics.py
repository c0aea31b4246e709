"""What GlobalISel's generic opcodes compute, with poison as LLVM's language reference has it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NamedTuple

import z3

from wavesmith.errors import Unsupported
from wavesmith.semantics.algebra import FORMATS
from wavesmith.semantics.symbolic import Term, as_float, resized


class Type(NamedTuple):
    lanes: int  # 1 for a scalar
    width: int

    def __str__(self) -> str:
        return f"v{self.lanes}" * (self.lanes > 1) + f"i{self.width}"


class Lane(NamedTuple):
    bits: Term
    poison: Term


Value = list[Lane]
Choose = Callable[[int], Term]  # any bits of this width


def _rotate(x: Term, y: Term, amount: Term, left: bool) -> Term:
    """A funnel shift of x above y."""
    width = x.size()
    size = max(2 * width, amount.size())
    count = resized(z3.URem(resized(amount, size), width), 2 * width)
    both = z3.Concat(x, y)
    return resized(z3.LShR(both << count, width) if left else z3.LShR(both, count), width)


def _high(a: Term, b: Term, signed: bool) -> Term:
    width = a.size()
    product = resized(a, 2 * width, signed) * resized(b, 2 * width, signed)
    return z3.Extract(2 * width - 1, width, product)


def _sign(x: Term) -> Term:
    return z3.BitVecVal(1 << x.size() - 1, x.size())


def _canonical(x: Term) -> Term:
    return z3.If(z3.fpIsNaN(as_float(x)), x | FORMATS[x.size()].quiet, x)


_SHIFTS = {"G_SHL": operator.lshift, "G_LSHR": z3.LShR, "G_ASHR": operator.rshift}
_WRAPPING = {"G_ADD": operator.add, "G_SUB": operator.sub, "G_MUL": operator.mul}
_FLOATS = ("G_FNEG", "G_FABS", "G_FCANONICALIZE")
_RESIZES = ("G_ZEXT", "G_SEXT", "G_ANYEXT", "G_TRUNC")
_PLAIN: dict[str, Callable[..., Term]] = {
    **_WRAPPING,
    **dict.fromkeys(("COPY", "GIReplaceReg", "G_CONSTANT"), lambda x: x),
    "G_PTR_ADD": operator.add,
    "G_AND": operator.and_,
    "G_OR": operator.or_,
    "G_XOR": operator.xor,
    "G_UMULH": lambda a, b: _high(a, b, False),
    "G_SMULH": lambda a, b: _high(a, b, True),
    "G_SMIN": lambda a, b: z3.If(a < b, a, b),
    "G_SMAX": lambda a, b: z3.If(a < b, b, a),
    "G_UMIN": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "G_UMAX": lambda a, b: z3.If(z3.ULT(a, b), b, a),
    "G_ABS": lambda x: z3.If(x < 0, -x, x),
    "G_FSHL": lambda x, y, n: _rotate(x, y, n, True),
    "G_FSHR": lambda x, y, n: _rotate(x, y, n, False),
    "G_ROTL": lambda x, n: _rotate(x, x, n, True),
    "G_ROTR": lambda x, n: _rotate(x, x, n, False),
    "G_BITREVERSE": lambda x: _joined([z3.Extract(i, i, x) for i in range(x.size())][::-1]),
    "G_FNEG": lambda x: x ^ _sign(x),
    "G_FABS": lambda x: x & ~_sign(x),
    "G_FCANONICALIZE": _canonical,
}
_LANEWISE = (*_PLAIN, *_SHIFTS, *_RESIZES, "G_SELECT", "G_FREEZE", "G_IMPLICIT_DEF")
_REGROUPING = ("G_BUILD_VECTOR", "G_MERGE_VALUES", "G_UNMERGE_VALUES", "G_BITCAST")
_INDEXED = ("G_EXTRACT_VECTOR_ELT", "G_INSERT_VECTOR_ELT")
OPCODES = frozenset((*_LANEWISE, *_REGROUPING, *_INDEXED))


def is_valid(opcode: str, results: list[Type], sources: list[Type]) -> bool:
    """What LLVM's machine verifier asks, beyond the equalities in the signature."""
    result = results[0]
    if opcode in _INDEXED:
        element = result if opcode == _INDEXED[0] else sources[1]
        is_index = sources[-1] in (Type(1, 32), Type(1, 64))
        return sources[0].lanes > 1 and element == Type(1, sources[0].width) and is_index
    if opcode in _REGROUPING:
        sizes = [sum(t.lanes * t.width for t in side) for side in (results, sources)]
        is_shaped = {
            "G_BUILD_VECTOR": sources[0].lanes == 1 and result.lanes == len(sources) > 1,
            "G_MERGE_VALUES": sources[0].lanes == result.lanes == 1 < len(sources),
            "G_UNMERGE_VALUES": len(results) > 1,
            "G_BITCAST": result != sources[0],
        }
        return sizes[0] == sizes[1] and is_shaped[opcode]
    if opcode == "G_SELECT":
        return sources[0].width == 1 and sources[0].lanes in (1, result.lanes)
    if any(source.lanes != result.lanes for source in sources):
        return False
    if opcode in _RESIZES:
        wide, narrow = (sources[0], result) if opcode == "G_TRUNC" else (result, sources[0])
        return wide.width > narrow.width
    if opcode in ("GIReplaceReg", "G_CONSTANT", "G_PTR_ADD"):
        return sources[-1] == result
    return opcode not in _FLOATS or result.width in FORMATS


def run(
    opcode: str, flags: tuple[str, ...], results: list[Type], sources: list[Value], choose: Choose
) -> list[Value]:
    result = results[0]
    if opcode in _REGROUPING:
        return _regroup([lane for source in sources for lane in source], results)
    if opcode in _INDEXED:
        return [_indexed(sources[0], sources[1:-1], sources[-1][0])]
    columns = [[source[at % len(source)] for source in sources] for at in range(result.lanes)]
    return [[_lane(opcode, flags, result.width, lanes, choose) for lanes in columns]]


def _joined(parts: list[Term]) -> Term:
    """The first is lowest."""
    return z3.Concat(parts[::-1]) if len(parts) > 1 else parts[0]


def _regroup(lanes: list[Lane], results: list[Type]) -> list[Value]:
    """A lane is poison if any of its bits came from one that is."""
    whole, size, width = (
        _joined([lane.bits for lane in lanes]),
        lanes[0].bits.size(),
        results[0].width,
    )
    pieces = []
    for start in range(0, whole.size(), width):
        origins = lanes[start // size : (start + width - 1) // size + 1]
        poison = z3.Or([lane.poison for lane in origins])
        pieces.append(Lane(z3.Extract(start + width - 1, start, whole), poison))
    count = results[0].lanes
    return [pieces[at : at + count] for at in range(0, len(pieces), count)]


def _either(condition: Term, yes: Lane, no: Lane) -> Lane:
    return Lane(z3.If(condition, yes.bits, no.bits), z3.If(condition, yes.poison, no.poison))


def _indexed(vector: Value, inserted: list[Value], index: Lane) -> Value:
    if inserted:
        lanes = [_either(index.bits == at, inserted[0][0], lane) for at, lane in enumerate(vector)]
    else:
        lanes = vector[:1]
        for at, lane in enumerate(vector):
            lanes = [_either(index.bits == at, lane, lanes[0])]
    outside = index.poison | z3.UGE(index.bits, len(vector))
    return [Lane(lane.bits, lane.poison | outside) for lane in lanes]


def _lane(
    opcode: str, flags: tuple[str, ...], width: int, lanes: list[Lane], choose: Choose
) -> Lane:
    xs = [lane.bits for lane in lanes]
    poison = [lane.poison for lane in lanes]
    if opcode == "G_IMPLICIT_DEF":
        bits = choose(width)
    elif opcode == "G_FREEZE":
        bits, poison = z3.If(poison[0], choose(width), xs[0]), []
    elif opcode == "G_SELECT":
        bits, poison[1:] = z3.If(xs[0] == 1, *xs[1:]), [_either(xs[0] == 1, *lanes[1:]).poison]
    elif opcode == "G_ANYEXT":
        bits = z3.Concat(choose(width - xs[0].size()), xs[0])
    elif opcode in _RESIZES:
        bits = resized(xs[0], width, signed=opcode == "G_SEXT")
    elif opcode in _SHIFTS:
        poison.append(z3.UGE(resized(xs[1], max(xs[1].size(), 32)), width))
        xs[1] = resized(xs[1], width)
        bits = _SHIFTS[opcode](*xs)
    else:
        bits = _PLAIN[opcode](*xs)
    return Lane(bits, z3.Or(False, *poison, *(_breaks(flag, opcode, xs, bits) for flag in flags)))


def _breaks(flag: str, opcode: str, xs: list[Term], result: Term) -> Term:
    signed = flag == "NoSWrap"
    if flag in ("NoSWrap", "NoUWrap"):
        if opcode in _WRAPPING:
            width = 2 * result.size()
            exact = _WRAPPING[opcode](*(resized(x, width, signed) for x in xs))
            return exact != resized(result, width, signed)
        if opcode == "G_SHL":
            return _SHIFTS["G_ASHR" if signed else "G_LSHR"](result, xs[1]) != xs[0]
        if opcode == "G_TRUNC":
            return resized(result, xs[0].size(), signed) != xs[0]
    if flag == "IsExact" and opcode in ("G_LSHR", "G_ASHR"):
        return result << xs[1] != xs[0]
    if flag == "NonNeg" and opcode == "G_ZEXT":
        return xs[0] < 0
    raise Unsupported(f"{flag} on {opcode} has no semantics here")
