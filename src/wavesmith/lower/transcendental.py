"""Exponentials, logarithms and sines of floats, from the hardware's base-2 instructions.

Those are 1 ulp out at most and flush denormals. Other bases multiply by a constant that is split
in two floats, so that the product loses next to nothing.
"""

from __future__ import annotations

import struct
from typing import Final

from wavesmith.ir import generic as g
from wavesmith.ir.operands import Source
from wavesmith.lower.float_builder import Floats

_LOG2_OF_BASE: Final = {"": 1.4426950408889634, "2": 1.0, "10": 3.321928094887362}
_TURNS_PER_RADIAN: Final = 0.15915494309189535
_INFINITY: Final = float("inf")


def _product(f: Floats, x: Source, factor: float) -> tuple[Source, Source]:
    """x * factor, rounded, and what that leaves out."""
    head: float = struct.unpack("f", struct.pack("f", factor))[0]
    high = f.mul(x, f.number(head))
    return high, f.fma(x, f.number(factor - head), f.fma(x, f.number(head), f.neg(high)))


def exponential(f: Floats, base: str, x: Source, flags: int) -> Source:
    b = f.b
    factor = _LOG2_OF_BASE[base]
    if base == "2" or flags & g.AFN:
        if base != "2":
            x = f.mul(x, f.number(factor))
        if f.flushes:
            return f.call("exp", [x])
        tiny = f.is_below(x, -126.0)
        raised = f.add(x, b.select(tiny, f.number(64.0), f.number(0.0)))
        return f.scale_if(tiny, f.call("exp", [raised]), -64)
    high, low = _product(f, x, factor)
    whole = f.call("rndne", [high])
    power = f.call("exp", [f.add(f.sub(high, whole), low)])
    result = f.call("ldexp", [power, b.machine("v_cvt_i32_f32", [whole])])
    # Far out of range, the fraction above is not a number.
    result = b.select(f.is_below(x, -152 / factor), f.number(0.0), result)
    return b.select(f.compare(g.GREATER, x, f.number(129 / factor)), f.number(_INFINITY), result)


def logarithm(f: Floats, base: str, x: Source, flags: int) -> Source:
    b = f.b
    if f.flushes:
        result = f.call("log", [x])
    else:
        tiny = f.is_below(x, 2.0**-126)
        result = f.call("log", [f.scale_if(tiny, x, 32)])
        result = f.sub(result, b.select(tiny, f.number(32.0), f.number(0.0)))
    if base == "2":
        return result
    factor = 1 / _LOG2_OF_BASE[base]
    if flags & g.AFN:
        return f.mul(result, f.number(factor))
    high, low = _product(f, result, factor)
    return b.select(f.is_below(f.abs(result), _INFINITY), f.add(high, low), result)


def sine(f: Floats, name: str, x: Source) -> Source:
    """sin or cos. As in LLVM's back end this is the bare instruction, which takes turns."""
    return f.call(name, [f.mul(x, f.number(_TURNS_PER_RADIAN))])
