"""LLVM bitcode to text, through llvmlite."""

from __future__ import annotations

from wavesmith.errors import InputError, Unsupported


def bitcode_to_text(data: bytes, file: str) -> str:
    try:
        from llvmlite import binding
    except ImportError:
        remedy = "pip install llvmlite, or turn it into text with llvm-dis"
        raise Unsupported(f"reading bitcode needs llvmlite: {remedy}", 0, file) from None
    try:
        return str(binding.parse_bitcode(data, binding.create_context()))
    except RuntimeError as error:
        reader = f"LLVM {binding.llvm_version_info[0]}"
        reason = " ".join(str(error).split())
        raise InputError(f"{reader} cannot read this as bitcode: {reason}", 0, file) from None
