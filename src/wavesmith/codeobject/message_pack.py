"""Write metadata as MessagePack, in the shortest form of each value, as LLVM does.

The `msgpack` package reads it back. To import that would add a tenth to a small compile.
"""

from __future__ import annotations

from struct import pack

from wavesmith.errors import InputError


def pack_metadata(metadata: dict[str, object]) -> bytes:
    pieces: list[bytes] = []
    _add(metadata, pieces)
    return b"".join(pieces)


def _add(value: object, pieces: list[bytes]) -> None:
    if isinstance(value, str):
        text = value.encode("utf-8", "surrogateescape")
        size = len(text)
        pieces += [bytes([0xA0 | size]) if size < 32 else _number(0xD9, size, 1), text]
    elif isinstance(value, bool):
        pieces.append(b"\xc3" if value else b"\xc2")
    elif isinstance(value, int):
        tag = 0xD0 if value < 0 else 0xCC
        pieces.append(bytes([value & 0xFF]) if -32 <= value < 128 else _number(tag, value, 1))
    elif isinstance(value, dict):
        pieces.append(
            bytes([0x80 | len(value)]) if len(value) < 16 else _number(0xDE, len(value), 2)
        )
        for key in sorted(value, key=str):  # LLVM's order
            _add(key, pieces)
            _add(value[key], pieces)
    elif isinstance(value, (list, tuple)):
        pieces.append(
            bytes([0x90 | len(value)]) if len(value) < 16 else _number(0xDC, len(value), 2)
        )
        for item in value:
            _add(item, pieces)
    elif isinstance(value, float):
        pieces.append(pack(">Bd", 0xCB, value))
    elif isinstance(value, bytes):
        pieces += [_number(0xC4, len(value), 1), value]
    elif value is None:
        pieces.append(b"\xc0")
    else:
        raise InputError(f"metadata cannot hold a value of type {type(value).__name__}")


def _number(tag: int, value: int, size_bytes: int) -> bytes:
    """`tag` is for a number of `size_bytes`, and each tag after it for twice as many."""
    bits = (~value).bit_length() + 1 if value < 0 else value.bit_length()
    if bits > 64:
        raise InputError(f"metadata cannot hold the number {value}")
    while bits > 8 * size_bytes:
        tag += 1
        size_bytes *= 2
    return bytes([tag]) + (value % (1 << 8 * size_bytes)).to_bytes(size_bytes, "big")
