"""Reading input and writing output. `-` is standard input or output."""

from __future__ import annotations

import os
import sys

from wavesmith.errors import InputError, Unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import BinaryIO

MAX_FILE_BYTES = 4 << 30  # a ROCm library with code for every processor may have over 1 GiB
MAX_TEXT_BYTES = 512 << 20
_CHUNK_BYTES = 1 << 16
BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")  # plain, and in a wrapper
_BINARY_SUFFIXES = (".hsaco", ".co", ".o", ".so", ".bc")
_TEXT_SUFFIXES = (".ll", ".s", ".asm", ".cl", ".hip")

StrPath = str | os.PathLike[str]


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[str]:
    """One path stands for a list of it, not of its characters."""
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]


def refuse_file_name(text: str) -> None:
    """In the Python API a str is a program's text, but it is easily taken for a file's name."""
    if "\n" not in text and text.lower().endswith(_BINARY_SUFFIXES + _TEXT_SUFFIXES):
        raise InputError(f"a str is read as text; to name a file, pass Path({text!r})")


def refuse_overwrite(output: str, inputs: Iterable[StrPath | None]) -> None:
    files = [os.path.realpath(path) for path in inputs if path and os.fspath(path) != "-"]
    if output != "-" and os.path.realpath(output) in files:
        raise InputError("this output would overwrite an input", 0, output)


def read_bytes(path: str, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path == "-":
            return _read_up_to(sys.stdin.buffer, 0, limit_bytes, "<stdin>")
        with open(path, "rb") as file:
            return _read_up_to(file, os.fstat(file.fileno()).st_size, limit_bytes, path)
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", 0, path) from None


def _read_up_to(file: BinaryIO, stated_bytes: int, limit_bytes: int, path: str) -> bytes:
    """A pipe or a device states no size, and may never end."""
    chunks: list[bytes] = []
    read = 0
    while max(read, stated_bytes) <= limit_bytes:
        chunk = file.read(max(stated_bytes - read, _CHUNK_BYTES))
        if not chunk:
            return b"".join(chunks)
        chunks.append(chunk)
        read += len(chunk)
    raise Unsupported(f"the file has more than {limit_bytes >> 20} MiB", 0, path)


def read_text(path: str, limit_bytes: int = MAX_TEXT_BYTES) -> str:
    data = read_bytes(path, limit_bytes)
    if data.startswith(BITCODE_MAGIC):
        raise InputError("this is LLVM bitcode; turn it into text with llvm-dis", 0, path)
    return decode_text(data, path)


def decode_text(data: bytes, path: str = "") -> str:
    if data.startswith(b"\x7fELF"):
        raise InputError("this is a compiled object, not text; `disasm` prints one", 0, path)
    if not data and path.lower().endswith(_BINARY_SUFFIXES):  # as a failed build leaves it
        raise InputError("the file is empty", 0, path)
    try:
        return data.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8 text", line, path) from None


def write_bytes(path: str, data: bytes) -> None:
    """Replace the file whole, or leave it as it was. An OSError names `path`."""
    try:
        if path == "-":
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif os.path.exists(path) and not os.path.isfile(path):  # /dev/null, a pipe
            with open(path, "wb") as file:
                file.write(data)
        else:
            replace_file(path, lambda file: file.write(data))
    except OSError as error:
        raise OSError(error.errno, error.strerror, "<stdout>" if path == "-" else path) from None


def replace_file(path: str, write: Callable[[BinaryIO], object]) -> None:
    """An ordinary file takes all that `write` writes, or stays as it was."""
    path = os.path.realpath(path)
    # Not the output's name with a suffix: that name may be as long as names can be.
    temporary = os.path.join(os.path.dirname(path), f".wavesmith-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            write(file)
        if os.path.exists(path):
            os.chmod(temporary, os.stat(path).st_mode)
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)
