"""Trace a pointer back to the object that it points into.

An origin is "" if unknown. Pointers with different origins never overlap. Its first letter says
where the object is, even if the pointer has since been made flat.
"""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.lower.context import Context
from wavesmith.reader import syntax
from wavesmith.reader.syntax import Value

ARGUMENTS: Final = "g arguments"  # all that lack noalias
KERNARG: Final = "k"
_READ_ONLY: Final = "r"
_DYNAMIC_LDS: Final = "l dynamic"  # all such arrays begin at one address
_MAX_STEPS: Final = 256
_PASSES_POINTER: Final = ("getelementptr", "addrspacecast", "bitcast", "freeze")


def of_argument(index: int, attributes: dict[str, str], space: int) -> str:
    if space == g.LDS_SPACE:
        return _DYNAMIC_LDS
    if "noalias" not in attributes:
        return ARGUMENTS
    return f"{_READ_ONLY if 'readonly' in attributes else 'g'} argument {index}"


def is_global(origin: str) -> bool:
    return origin.startswith(("g", _READ_ONLY))


def is_read_only(origin: str) -> bool:
    return origin.startswith((_READ_ONLY, KERNARG))


def origin(c: Context, pointer: Value) -> str:
    known = c.frame.origins
    found = known.get(pointer)
    if found is None:
        found = known[pointer] = _trace(c, pointer)
    return found


def _trace(c: Context, pointer: Value) -> str:
    found = ""
    seen = {pointer}
    work = [pointer]
    while work:
        value = work.pop()
        root = c.frame.origins.get(value)
        if root is None and value.kind == syntax.GLOBAL:
            root = _of_variable(c, value.name)
        if root is not None:
            if not root or (found and root != found):
                return ""
            found = root
            continue
        sources = _pointer_sources(value)
        if not sources or len(seen) > _MAX_STEPS:
            return ""
        for source in sources:
            if source not in seen and source.kind != syntax.UNDEFINED:
                seen.add(source)
                work.append(source)
    return found


def _pointer_sources(value: Value) -> list[Value]:
    s = value.statement
    if s is None:
        return []
    if s.opcode in _PASSES_POINTER or s.detail.startswith("llvm.amdgcn.make.buffer.rsrc"):
        return s.operands[:1]
    return s.operands if s.opcode == "phi" else s.operands[1:] if s.opcode == "select" else []


def _of_variable(c: Context, name: str) -> str:
    variable = c.module.globals[name]
    if variable.space == g.LDS_SPACE:
        return _DYNAMIC_LDS if variable.type.size_bytes == 0 else f"l @{name}"
    return f"{_READ_ONLY} @{name}" if variable.constant else ARGUMENTS
