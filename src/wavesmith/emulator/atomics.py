"""Read-modify-write operations, applied as if the lanes took turns in order."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from wavesmith.emulator.faults import Array, Fault
from wavesmith.emulator.machine import Cohort, restrict
from wavesmith.emulator.memory import Space, pick
from wavesmith.errors import Unsupported
from wavesmith.semantics import bits, floats, packed
from wavesmith.semantics.algebra import Algebra, Bits, Mode
from wavesmith.semantics.concrete import Concrete
from wavesmith.semantics.definition import Function

_NEAREST = Concrete(Mode())
_LDS_NAME = re.compile(r"ds_(\w+?)(?:_rtn)?_([buif]|bf)(16|32|64)")
_LDS_VERBS = {"wrxchg": "swap", "cmpst": "cmpswap", "cmpstore": "cmpswap"}
_FLOAT_NAME = re.compile(r"(add|min|max)_f(?:32|64)")


def _halves(function: Function) -> Function:
    return lambda m, old, x: bits.join(
        m, *(function(m, bits.half(m, old, high), bits.half(m, x, high)) for high in (0, 1))
    )


def _add_bfloat(m: Algebra, a: Bits, b: Bits) -> Bits:
    return packed.to_bfloat(m, m.fadd(packed.from_bfloat(m, a), packed.from_bfloat(m, b)))


def _add_flushing(m: Algebra, a: Bits, b: Bits) -> Bits:
    return floats.flush(m, m.fadd(floats.flush(m, a), floats.flush(m, b)))


def _add(m: Algebra, a: Bits, b: Bits) -> Bits:
    return a + b


_ASSOCIATIVE: dict[str, Function] = {
    **{name: bits.LOGIC[name] for name in ("and", "or", "xor")},
    **dict(zip(("smin", "smax"), bits.extremes(True), strict=True)),
    **dict(zip(("umin", "umax"), bits.extremes(False), strict=True)),
    "add": _add,
    "swap": lambda m, old, x: x,
}
# Each takes the old value and the data, and gives the new value.
_OPERATIONS: dict[str, Function] = {
    **_ASSOCIATIVE,
    "sub": lambda m, old, x: old - x,
    "rsub": lambda m, old, x: x - old,
    **dict.fromkeys(("csub", "sub_clamp"), lambda m, old, x: m.select(old < x, 0, old - x)),
    "cond_sub": lambda m, old, x: m.select(old < x, old, old - x),
    "inc": lambda m, old, x: m.select(old >= x, 0, old + 1),
    "dec": lambda m, old, x: m.select((old == 0) | (old > x), x, old - 1),
    "cmpswap": lambda m, old, x, expected: m.select(old == expected, x, old),
    "mskor": lambda m, old, mask, x: old & ~mask | x,
    "wrap": lambda m, old, x, y: m.select(old >= x, old - x, old + y),
    "fadd": lambda m, old, x: m.fadd(old, x),
    "fmin": floats.minimum,
    "fmax": floats.maximum,
    "fcmpswap": lambda m, old, x, expected: m.select(m.fequal(old, expected), x, old),
    "pk_add_f16": _halves(lambda m, old, x: m.fadd(old, x)),
    "pk_add_bf16": _halves(_add_bfloat),
}


class Atomic:
    """The operation of an opcode."""

    def __init__(self, base: str, mode: Mode) -> None:
        self.size = 8 if base.endswith(("_x2", "64")) else 4
        name = _lds_operation(base) if base.startswith("ds_") else _memory_operation(base)
        if name not in _OPERATIONS:
            raise Unsupported("is not emulated")
        self.update = _OPERATIONS[name]
        # How the data of two lanes add up to one update, if they do.
        self.combine = _add if name == "sub" else _ASSOCIATIVE.get(name)
        self.mode = mode
        self.adds_singles = name == "fadd" and self.size == 4

    def apply(
        self, space: Space, waves: Cohort, mask: Array | None, address: Array, data: list[Array]
    ) -> Array:
        """Returns the values that the lanes found, as [wave, lane]."""
        misaligned = restrict(mask, address & self.size - 1 != 0)
        if misaligned.any():
            raise Fault(f"has an address that is not a multiple of {self.size}", misaligned)
        update = self.update
        if self.adds_singles and space.flushes_singles(self.mode):
            update = _add_flushing
        found = np.zeros(address.shape, data[0].dtype)
        for region, lanes, offsets in space.locate(waves, mask, address, self.size, True):
            cells, indices = region.elements(offsets, self.size)
            values = [pick(np.broadcast_to(x, address.shape), lanes) for x in data]
            old = _take_turns(cells, indices, values, update, self.combine)
            if lanes is None:
                return old.reshape(address.shape)
            found[lanes] = old
        return found


def _lds_operation(base: str) -> str:
    match = _LDS_NAME.fullmatch(base)
    if match is None:
        return ""
    verb, kind = _LDS_VERBS.get(match[1], match[1]), match[2]
    if verb == "pk_add":
        return f"{verb}_{kind}16"
    if kind == "f" or verb in ("min", "max"):
        return {"f": "f", "i": "s", "u": "u"}[kind] + verb
    return verb


def _memory_operation(base: str) -> str:
    name = base.partition("_atomic_")[2].removesuffix("_x2").removesuffix("_u32")
    return f"f{match[1]}" if (match := _FLOAT_NAME.fullmatch(name)) else name


def _take_turns(
    cells: Array, indices: Array, data: list[Array], update: Function, combine: Function | None
) -> Array:
    """Update the cells lane by lane, and return what each lane found."""
    order = np.argsort(indices, kind="stable")
    indices, data = indices[order], [x[order] for x in data]
    position = np.arange(len(indices))
    is_first = np.append(True, indices[1:] != indices[:-1])
    turn = position - np.maximum.accumulate(position * is_first)  # among the lanes of one cell
    old = cells[indices]
    if combine:
        new = update(_NEAREST, old, _scan(data[0], turn, lambda a, b: combine(_NEAREST, a, b)))
        old = np.where(is_first, old, np.roll(new, 1))
        cells[indices] = new
    else:
        by_turn = np.argsort(turn, kind="stable")
        for lanes in np.split(by_turn, np.cumsum(np.bincount(turn))[:-1]):
            old[lanes] = before = cells[indices[lanes]]
            cells[indices[lanes]] = update(_NEAREST, before, *(x[lanes] for x in data))
    found = np.empty_like(old)
    found[order] = old
    return found


def _scan(values: Array, turn: Array, combine: Callable[[Array, Array], Array]) -> Array:
    """Combine each value with all those before it in its run, by doubling."""
    for step in range(int(turn.max()).bit_length()):
        distance = 1 << step
        values = np.where(turn >= distance, combine(np.roll(values, distance), values), values)
    return values
