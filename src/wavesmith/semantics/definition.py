"""The form of an opcode's definition.

A signature such as "b32 b32 scc -> b32 scc" lists the function's arguments and results. Explicit
operands come in the order of the opcode's slots:

    b16 b32 b64   integers
    f16 f32 f64   floats whose denormals the mode may flush; results take clamp and omod
    d16 d32 d64   the same, but denormals are left to the definition
    h2            two 16-bit floats in a register, passed as two arguments
    bit           this lane's bit of a lane mask

The others have no slot:

    scc vcc       those registers; of VCC, this lane's bit
    exec32 exec64 EXEC as an integer
    old32 old64   what the destination held
    lane          the lane's number
    neg op_sel    that modifier as an int, for opcodes that give it a meaning of their own;
                  likewise byte_sel and bitop3
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

Function: TypeAlias = Callable[..., Any]  # takes the algebra, then the arguments


class Definition:
    def __init__(
        self, signature: str, function: Function, saturating: Function | None = None
    ) -> None:
        arguments, results = signature.split("->")
        self.arguments = arguments.split()
        self.results = results.split()
        self.function = function
        self.saturating = saturating  # what an integer opcode computes under `clamp`


Definitions: TypeAlias = dict[str, Definition]  # by Op.base


def uniform(kind: str, count: int) -> str:
    """The signature whose `count` arguments and one result are all of one kind."""
    return f"{kind} " * count + f"-> {kind}"


def swapped(function: Function) -> Function:
    """For the opcodes named `rev`."""
    return lambda m, a, b, *rest: function(m, b, a, *rest)
