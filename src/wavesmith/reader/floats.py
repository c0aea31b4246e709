"""Floating-point literals, in LLVM 22's spellings and the later ones that Triton prints."""

from __future__ import annotations

import struct
from typing import Final

from wavesmith.reader.types import BFLOAT, Type

_FRACTION_BITS: Final = {16: 10, 32: 23, 64: 52}
_FORMATS: Final = {16: "<e", 32: "<f", 64: "<d"}


def float_bits(value: float, width: int) -> int:
    """The nearest half, float or double."""
    return int.from_bytes(struct.pack(_FORMATS[width], value), "little")


def float_value(bits: int, width: int) -> float:
    value: float = struct.unpack(_FORMATS[width], bits.to_bytes(width // 8, "little"))[0]
    return value


def parse_float(token: str, type: Type) -> int:
    """The literal's bits. Raises ValueError or OverflowError if it is not one of this type."""
    width = type.bits
    fraction = 7 if type.kind == BFLOAT else _FRACTION_BITS[width]
    infinity = (1 << width - 1) - (1 << fraction)
    if token.startswith(("f0x", "0xH", "0xR")):
        bits = int(token[3:], 16)
        if bits >> width:
            raise ValueError(token)
        return bits
    sign = 1 << width - 1 if token.startswith("-") else 0
    word, _, payload = token.lstrip("+-").partition("(")
    if word == "inf":
        return sign | infinity
    if word in ("nan", "qnan", "snan"):
        quiet = 0 if word == "snan" else 1 << fraction - 1
        return sign | infinity | quiet | int(payload.rstrip(")") or "0", 0) % (1 << fraction)
    if word.startswith("0x") and "p" not in word.lower():
        double = int(token, 16)  # every type is written as a double's bits
        if double >> 52 & 0x7FF == 0x7FF:
            payload_bits = (double & (1 << 52) - 1) >> 52 - fraction
            return double >> 63 << width - 1 | infinity | payload_bits
        value = float_value(double, 64)
    else:
        value = float.fromhex(token) if word.startswith("0x") else float(token)
    if type.kind == BFLOAT:
        single = float_bits(value, 32)
        return single + 0x7FFF + (single >> 16 & 1) >> 16
    return float_bits(value, width)
