"""The functions that llc uses in expressions, to count registers across calls."""

from __future__ import annotations

from functools import reduce
from operator import or_
from typing import Final

from wavesmith.codeobject.elf import align_up
from wavesmith.errors import InputError
from wavesmith.isa.expression import Functions
from wavesmith.isa.target import Target

_CACHE_LINE_BYTES: Final = 128


def builtin_functions(target: Target) -> Functions:
    """See AMDGPUUsage, "Symbols" and "Function Resource Usage"."""
    functions = _Functions(target)
    return {
        "max": max,
        "min": min,
        "or": functions.bitwise_or,
        "alignto": functions.align_to,
        "totalnumvgprs": functions.total_vgprs,
        "extrasgprs": functions.extra_sgprs,
        "instprefsize": functions.prefetch_lines,
    }


class _Functions:
    def __init__(self, target: Target) -> None:
        self.target = target

    def bitwise_or(self, arguments: list[int]) -> int:
        return reduce(or_, arguments)

    def align_to(self, arguments: list[int]) -> int:
        value, unit = _exactly(2, arguments)
        if unit <= 0:
            raise InputError("alignto needs a unit of 1 or more")
        return align_up(value, unit)

    def total_vgprs(self, arguments: list[int]) -> int:
        agprs, vgprs = _exactly(2, arguments)
        return self.target.total_vgprs(vgprs, agprs)

    def extra_sgprs(self, arguments: list[int]) -> int:
        """The third argument says whether XNACK is on, which the target knows."""
        vcc, flat_scratch, _ = _exactly(3, arguments)
        return self.target.extra_sgprs(vcc != 0, flat_scratch != 0)

    def prefetch_lines(self, arguments: list[int]) -> int:
        (size_bytes,) = _exactly(1, arguments)
        most = 255 if self.target.has("rdna4") else 63
        return min(align_up(size_bytes, _CACHE_LINE_BYTES) // _CACHE_LINE_BYTES, most)


def _exactly(count: int, arguments: list[int]) -> list[int]:
    if len(arguments) != count:
        raise InputError(f"the function takes {count} arguments, not {len(arguments)}")
    return arguments
