"""Prepare a module for lowering, and find the kernels that no optimiser has seen."""

from __future__ import annotations

from wavesmith.optimize.spaces import infer_spaces
from wavesmith.reader import types
from wavesmith.reader.syntax import Definition, Module


def prepare_module(module: Module, kernels: list[Definition]) -> None:
    """Marks the kernels that need `optimize.kernel`.

    Their signs are what LLVM's optimiser never leaves: a flat pointer whose space is plain to see,
    or a scalar variable in memory.
    """
    launched = set(kernels)
    for function in module.functions.values():
        retyped = infer_spaces(module, function, function in launched)
        function.unoptimized = retyped or _starts_with_variable(function)


def _starts_with_variable(function: Definition) -> bool:
    first = function.blocks[0].statements[0]
    return first.opcode == "alloca" and first.subject.kind <= types.POINTER
