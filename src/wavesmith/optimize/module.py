"""Prepare a module for lowering, and find the kernels that no optimiser has seen."""

from __future__ import annotations

from wavesmith.optimize.spaces import infer_spaces
from wavesmith.reader import syntax
from wavesmith.reader.syntax import Definition, Module


def prepare_module(module: Module, kernels: list[Definition]) -> None:
    """Marks the kernels that need `optimize.kernel`.

    Their signs are what LLVM's optimiser never leaves: a flat pointer whose space is plain to see,
    or a parameter that is copied to a variable of its own in memory.
    """
    launched = set(kernels)
    for function in module.functions.values():
        retyped = infer_spaces(module, function, function in launched)
        function.unoptimized = retyped or _stores_a_parameter(function)


def _stores_a_parameter(function: Definition) -> bool:
    entry = function.blocks[0].statements
    for s in entry if entry[0].opcode == "alloca" else []:
        if s.opcode == "store":  # the first
            place, value = s.operands[0].statement, s.operands[1]
            is_parameter = value.kind == syntax.LOCAL and value.statement is None
            is_own = place is not None and place.opcode == "alloca" and place.subject is value.type
            return is_parameter and is_own and "volatile" not in s.words
    return False
