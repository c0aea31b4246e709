"""Read an input of `compile`, whatever its language, as LLVM IR or assembly text."""

from __future__ import annotations

from wavesmith.files import BITCODE_MAGIC, decode_text, read_bytes
from wavesmith.pipeline.options import Options

_CLANG_LANGUAGES = ("cl", "hip")  # by suffix, which is also clang's name for each


def read_source(path: str, options: Options) -> tuple[str, str]:
    """The text, and its name for messages, whose line numbers count in that text."""
    return source_text(read_bytes(path), path, options)


def source_text(data: bytes, path: str, options: Options) -> tuple[str, str]:
    """The same, of a file that has been read."""
    name = "<stdin>" if path == "-" else path
    suffix = path.lower().rpartition(".")[2]
    if suffix == "bc" or data.startswith(BITCODE_MAGIC):
        from wavesmith.frontends.bitcode import bitcode_to_text

        return bitcode_to_text(data, name), f"<IR of {name}>"
    if suffix in _CLANG_LANGUAGES:
        from wavesmith.frontends.clang import run_clang

        return run_clang(path, suffix, options), f"<IR of {name}>"
    return decode_text(data, name), name
