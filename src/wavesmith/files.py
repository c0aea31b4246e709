"""Reading input and writing output. `-` is standard input or output."""

from __future__ import annotations

import os
import sys

from wavesmith.errors import InputError

BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")  # plain, and in a wrapper


def read_bytes(path: str) -> bytes:
    if path == "-":
        return sys.stdin.buffer.read()
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise InputError(error.strerror or "cannot be read", 0, path) from None


def read_text(path: str) -> str:
    data = read_bytes(path)
    if data.startswith(BITCODE_MAGIC):
        raise InputError("this is LLVM bitcode; turn it into text with llvm-dis", 0, path)
    return decode_text(data, path)


def decode_text(data: bytes, path: str = "") -> str:
    try:
        return data.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8 text", line, path) from None


def write_bytes(path: str, data: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    if path == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    if os.path.exists(path) and not os.path.isfile(path):  # /dev/null, a pipe
        with open(path, "wb") as file:
            file.write(data)
        return
    real = os.path.realpath(path)
    temporary = f"{real}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        if os.path.exists(real):
            os.chmod(temporary, os.stat(real).st_mode)
        os.replace(temporary, real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)
