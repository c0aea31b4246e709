"""The bytes of ELF's string, symbol and hash tables."""

from __future__ import annotations

from struct import pack
from typing import Final

from wavesmith.codeobject.elf import ElfSymbol, Section

SYMBOL_BYTES: Final = 24
_BLOOM_BITS_PER_SYMBOL: Final = 12
_BLOOM_SHIFT: Final = 26


def name_bytes(name: str) -> bytes:
    """Names are UTF-8. Bytes that are not survive as surrogates."""
    return name.encode("utf-8", "surrogateescape")


class Strings:
    """A string table."""

    def __init__(self, names: list[str]) -> None:
        self.data = bytearray(1)
        self.offsets = {"": 0}
        for name in names:
            if name not in self.offsets:
                self.offsets[name] = len(self.data)
                self.data += name_bytes(name) + b"\0"


def symbol_table(symbols: list[ElfSymbol], strings: Strings, indices: dict[Section, int]) -> bytes:
    entries = [bytes(SYMBOL_BYTES)]
    for symbol in symbols:
        name = strings.offsets[symbol.name]
        info = symbol.binding << 4 | symbol.kind
        index = indices[symbol.section] if symbol.section else 0
        place = (index, symbol.address, symbol.size_bytes)
        entries.append(pack("<IBBHQQ", name, info, symbol.visibility, *place))
    return b"".join(entries)


def sysv_hash_table(symbols: list[ElfSymbol]) -> bytes:
    count = len(symbols) + 1
    buckets = [0] * count
    chains = [0] * count
    for index, symbol in enumerate(symbols, 1):
        bucket = _sysv_hash(symbol.name) % count
        chains[index] = buckets[bucket]
        buckets[bucket] = index
    return pack(f"<{2 + 2 * count}I", count, count, *buckets, *chains)


def gnu_hash_order(symbols: list[ElfSymbol]) -> list[ElfSymbol]:
    """The order that the GNU hash table needs: undefined symbols, then bucket by bucket."""
    defined = [symbol for symbol in symbols if symbol.section]
    buckets: list[list[ElfSymbol]] = [[] for _ in range(_gnu_buckets(len(defined)))]
    for symbol in defined:
        buckets[_gnu_hash(symbol.name) % len(buckets)].append(symbol)
    undefined = [symbol for symbol in symbols if not symbol.section]
    return undefined + [symbol for bucket in buckets for symbol in bucket]


def gnu_hash_table(symbols: list[ElfSymbol]) -> bytes:
    """The table for symbols that are in `gnu_hash_order`."""
    hashes = [_gnu_hash(symbol.name) for symbol in symbols if symbol.section]
    first = 1 + len(symbols) - len(hashes)
    bloom = [0] * (1 << (len(hashes) * _BLOOM_BITS_PER_SYMBOL // 64).bit_length())
    buckets = [0] * _gnu_buckets(len(hashes))
    chain: list[int] = []
    for index, code in enumerate(hashes):
        bloom[code // 64 % len(bloom)] |= 1 << code % 64 | 1 << (code >> _BLOOM_SHIFT) % 64
        bucket = code % len(buckets)
        buckets[bucket] = buckets[bucket] or first + index
        last = index + 1 == len(hashes) or hashes[index + 1] % len(buckets) != bucket
        chain.append(code & ~1 | last)
    layout = f"<4I{len(bloom)}Q{len(buckets) + len(chain)}I"
    return pack(layout, len(buckets), first, len(bloom), _BLOOM_SHIFT, *bloom, *buckets, *chain)


def _gnu_buckets(count: int) -> int:
    return max(count // 4, 1)


def _gnu_hash(name: str) -> int:
    code = 5381
    for byte in name_bytes(name):
        code = (code * 33 + byte) & 0xFFFFFFFF
    return code


def _sysv_hash(name: str) -> int:
    code = 0
    for byte in name_bytes(name):
        code = (code << 4) + byte
        code = (code ^ (code >> 24 & 0xF0)) & 0x0FFFFFFF
    return code
