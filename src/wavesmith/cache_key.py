"""The key under which Triton and tinygrad may cache our code.

It covers the version, the package's own files (a checkout changes without its version), the
options, and the contents of any file that an option names.
"""

from __future__ import annotations

import hashlib
import inspect
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import wavesmith
from wavesmith.api import compile
from wavesmith.errors import InputError

_PACKAGE = Path(__file__).parent
_NOT_SOURCE = (".pyc", ".so", ".pyd")  # both builds give the same bytes
_SET_BY_THE_TOOL = ("source", "target", "fp_contract")


def cache_key(options: Mapping[str, object]) -> str:
    """`options` are keywords of `wavesmith.compile`. Raises InputError for any other."""
    known = [name for name in inspect.signature(compile).parameters if name not in _SET_BY_THE_TOOL]
    digest = hashlib.sha256(_package_digest())
    for name, value in sorted(options.items()):
        if name not in known:
            raise InputError(f"there is no option '{name}'; the options are {', '.join(known)}")
        digest.update(repr((name, _contents(value))).encode())
    return f"wavesmith-{wavesmith.__version__}-{digest.hexdigest()[:32]}"


@cache
def _package_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.*")):
        if path.suffix not in _NOT_SOURCE and path.is_file():
            digest.update(path.read_bytes())
    return digest.digest()


def _contents(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_contents(item) for item in value]
    if isinstance(value, str | os.PathLike) and os.path.isfile(value):
        return Path(value).read_bytes()
    return "a function" if callable(value) else value
