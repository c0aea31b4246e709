"""Check the types of a call to an intrinsic.

A signature is a letter for the result and one for each operand:

    i f   an integer or a float, or a vector of them; all with that letter have one type
    T     any type; likewise
    I F   an integer or a float, or a vector of them, of any width
    w     an integer of at most 64 bits
    d     any 32-bit scalar
    p     a pointer
    -     void
    *     anything
"""

from __future__ import annotations

from wavesmith.errors import InputError
from wavesmith.reader import types
from wavesmith.reader.syntax import Statement
from wavesmith.reader.types import Type


def require(s: Statement, signature: str) -> None:
    if len(signature) != 1 + len(s.operands):
        raise mismatch(s)
    for place, letter in enumerate(signature):
        type = _type_at(s, place)
        first = signature.find(letter) if letter in ("i", "f", "T") else place
        if not _fits(letter, type) or type is not _type_at(s, first):
            raise mismatch(s)


def _type_at(s: Statement, place: int) -> Type:
    return s.operands[place - 1].type if place else s.type


def mismatch(s: Statement) -> InputError:
    operands = ", ".join([operand.type.name for operand in s.operands])
    return InputError(f"@{s.detail} cannot have the type {s.type.name} ({operands})", s.line)


def _fits(letter: str, type: Type) -> bool:
    if letter == "*":
        return True
    if letter == "-":
        return type.kind == types.VOID
    if letter == "p":
        return type.kind == types.POINTER
    if letter == "w":
        return type.kind == types.INT and type.bits <= 64
    if letter == "d":
        return type.bits == 32 and type.kind != types.VECTOR
    if type.bits == 0:
        return False
    if letter in "iI":
        return type.element.kind == types.INT
    return letter == "T" or type.element.kind in (types.FLOAT, types.BFLOAT)
