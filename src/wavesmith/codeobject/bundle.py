"""Find the code objects in a file: a bare one, a clang offload bundle, or a host program.

Libraries and executables keep their bundles in `.hip_fatbin`, one after another with padding
between. The formats are those of clang's documentation, "Clang Offload Bundler".
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator

import zstandard

from wavesmith.codeobject import elf
from wavesmith.codeobject.parser import ELF_FAULTS, SectionTable
from wavesmith.errors import InputError, Unsupported

MAX_BUNDLE_BYTES = 4 << 30  # of one bundle, once decompressed

_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
_COMPRESSED = b"CCOB"
# By format version: the header after its magic, version and method. It ends in a hash.
_COMPRESSED_HEADERS = {1: "<IQ", 2: "<IIQ", 3: "<QQQ"}
_ZLIB = 0
_ZSTD = 1
_CHUNK_BYTES = 1 << 20
_ZSTD_WINDOW_BYTES = 1 << 31


def is_binary(data: bytes) -> bool:
    """Whether this is a kind of file that `find_code_objects` reads."""
    return data.startswith((elf.MAGIC, _BUNDLE, _COMPRESSED))


def find_code_objects(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each code object, whatever its processor, with a label: "" for a bare one.

    A label is the bundle entry's id, such as hipv4-amdgcn-amd-amdhsa--gfx942. From the second
    bundle of a file on, it ends in `#` and the bundle's number. Entries for the host are left out.
    """
    if not is_binary(data):
        raise InputError("not a code object, an offload bundle or a program that holds one")
    try:
        if _is_code_object(data):
            yield "", data
        elif data.startswith(elf.MAGIC):
            yield from _in_host_file(data)
        else:
            yield from _in_bundles(data)
    except (*ELF_FAULTS, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"the file is damaged: {error}") from None


def only_code_object(data: bytes, processor: str = "") -> bytes:
    """The file's one code object, or its one for this processor. A bare one always counts."""
    found = dict(find_code_objects(data))
    labels = [label for label in found if not label or processor in label]
    if len(labels) != 1:
        wanted = f"one code object for {processor}" if processor else "a --target"
        raise InputError(f"this needs {wanted}; the file holds {', '.join(found) or 'none'}")
    return found[labels[0]]


def _is_code_object(data: bytes) -> bool:
    return data.startswith(elf.MAGIC) and data[18:20] == elf.MACHINE_AMDGPU.to_bytes(2, "little")


def _in_host_file(data: bytes) -> Iterator[tuple[str, bytes]]:
    table = SectionTable(data)
    fat = [header for header in table.headers if table.name(header) == ".hip_fatbin"]
    if not fat or fat[0].sh_type == "SHT_NOBITS":
        raise InputError("this ELF file is not for an AMD GPU, and has no code in .hip_fatbin")
    return _in_bundles(table.contents(fat[0]))


def _in_bundles(data: bytes) -> Iterator[tuple[str, bytes]]:
    start, number = 0, 1
    while start < len(data):
        if data.startswith(_COMPRESSED, start):
            bundle, end = _decompress(data, start)
            entries, _ = _entries(bundle, 0)
        else:
            entries, end = _entries(data, start)
        for id, contents in entries:
            if "amdgcn" in id and contents:
                yield id if number == 1 else f"{id}#{number}", bytes(contents)
        start, number = _skip_zeros(data, end), number + 1


def _skip_zeros(data: bytes, start: int) -> int:
    while start < len(data):
        chunk = data[start : start + 4096]
        rest = chunk.lstrip(b"\0")
        start += len(chunk) - len(rest)
        if rest:
            break
    return start


def _entries(data: bytes, start: int) -> tuple[list[tuple[str, memoryview]], int]:
    """The entries of the plain bundle at `start`, and where it ends."""
    if not data.startswith(_BUNDLE, start):
        raise ValueError(f"no offload bundle starts at byte {start}")
    at = start + len(_BUNDLE)
    (count,) = struct.unpack_from("<Q", data, at)
    at += 8
    entries: list[tuple[str, memoryview]] = []
    end = total = 0
    for _ in range(count):
        offset, size, id_bytes = struct.unpack_from("<QQQ", data, at)
        at += 24 + id_bytes
        end = max(end, at, start + offset + size)
        total += size
        if max(end, start + total) > len(data):
            raise ValueError("an offload bundle is cut short")
        id = data[at - id_bytes : at].decode("utf-8", "replace")
        entries.append((id, memoryview(data)[start + offset : start + offset + size]))
    return entries, max(end, at)


def _decompress(data: bytes, start: int) -> tuple[bytes, int]:
    """The bundle inside the compressed one at `start`, and where that ends."""
    version, method = struct.unpack_from("<HH", data, start + len(_COMPRESSED))
    if version not in _COMPRESSED_HEADERS or method not in (_ZLIB, _ZSTD):
        raise Unsupported(f"compressed bundle of version {version}, with method {method}")
    layout = _COMPRESSED_HEADERS[version]
    *total, size, _ = struct.unpack_from(layout, data, start + 8)
    if size > MAX_BUNDLE_BYTES:
        raise Unsupported(f"a bundle of {size} bytes; the limit is {MAX_BUNDLE_BYTES}")
    body = start + 8 + struct.calcsize(layout)
    # Version 1 does not say where it ends, so the next header has to.
    end = start + total[0] if total else data.find(_COMPRESSED + b"\1\0", body) % (len(data) + 1)
    if not body < end <= len(data):
        raise ValueError("a compressed bundle is cut short")
    packed = memoryview(data)[body:end]
    if method == _ZLIB:
        bundle = zlib.decompressobj().decompress(packed, size + 1)
    else:
        bundle = _unzstd(packed, size)
    if len(bundle) != size:
        raise ValueError("a compressed bundle does not have the size that it states")
    return bundle, end


def _unzstd(packed: memoryview, size: int) -> bytes:
    """Reads in pieces, so that memory follows the real size and not the stated one."""
    reader = zstandard.ZstdDecompressor(max_window_size=_ZSTD_WINDOW_BYTES).stream_reader(packed)
    chunks: list[bytes] = []
    while size > 0 and (chunk := reader.read(min(size, _CHUNK_BYTES))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
