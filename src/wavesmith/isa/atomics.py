"""Which instruction does each of LLVM's atomic operations."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import generic as g
from wavesmith.isa.table import Table

# Its name for vector memory; then for LDS, with the letter of its type.
_INTEGER: Final = {
    "xchg": ("swap", "wrxchg", "b"),
    "cmpxchg": ("cmpswap", "cmpst", "b"),
    "add": ("add", "add", "u"),
    "sub": ("sub", "sub", "u"),
    "and": ("and", "and", "b"),
    "or": ("or", "or", "b"),
    "xor": ("xor", "xor", "b"),
    "min": ("smin", "min", "i"),
    "max": ("smax", "max", "i"),
    "umin": ("umin", "min", "u"),
    "umax": ("umax", "max", "u"),
    "uinc_wrap": ("inc", "inc", "u"),
    "udec_wrap": ("dec", "dec", "u"),
}
# Its name for vector memory; then for LDS, with its type.
_FLOAT: Final = {
    "fadd float": ("add_f32", "add", "f32"),
    "fadd double": ("add_f64", "add", "f64"),
    "fadd <2 x half>": ("pk_add_f16", "pk_add", "f16"),
    "fadd <2 x bfloat>": ("pk_add_bf16", "pk_add", "bf16"),
    "fmin float": ("fmin", "min", "f32"),
    "fmax float": ("fmax", "max", "f32"),
    "fmin double": ("min_f64", "min", "f64"),
    "fmax double": ("max_f64", "max", "f64"),
}
_PREFIXES: Final = {g.FLAT_SPACE: "flat", g.GLOBAL_SPACE: "global", g.BUFFER_SPACE: "buffer"}


def atomic_name(
    table: Table, space: int, operation: str, size_bytes: int, returns: bool = True
) -> str:
    """The opcode, or "" if the target has none. Outside LDS it lacks its form, `rtn` included."""
    is_integer = operation in _INTEGER
    if not is_integer and operation not in _FLOAT:
        return ""
    vector, lds, type = _INTEGER[operation] if is_integer else _FLOAT[operation]
    if space == g.LDS_SPACE:
        type += str(8 * size_bytes) if is_integer else ""
        if lds == "cmpst" and "ds_cmpstore_b32" in table:
            lds = "cmpstore"
        name = f"ds_{lds}_rtn_{type}" if returns or operation == "xchg" else f"ds_{lds}_{type}"
        return name if name in table else ""
    if space not in _PREFIXES:
        return ""
    name = f"{_PREFIXES[space]}_atomic_{vector}" + ("_x2" if is_integer and size_bytes == 8 else "")
    return name if name + ("_offen_rtn" if space == g.BUFFER_SPACE else "_rtn") in table else ""
