"""Lower one kernel, with all that it calls, to generic code.

Ensures: SSA form; one RETURN; no value wider than 64 bits outside TUPLE and SPLIT. Blocks are in
no useful order, and some may be unreachable.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import Unsupported
from wavesmith.ir import generic as g
from wavesmith.ir.core import Matcher
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.lower.arguments import Arguments
from wavesmith.lower.attributes import read_attributes
from wavesmith.lower.body import MAX_VALUES, Lowering
from wavesmith.lower.variables import place_in_lds
from wavesmith.reader.syntax import Definition, Module

MAX_CALL_DEPTH: Final = 64
_KERNELS: Final = ("amdgpu_kernel", "spir_kernel")
_SHADERS: Final = ("vs", "gs", "ps", "cs", "hs", "es", "ls", "cs_chain", "cs_chain_preserve")
_PRINTF: Final = ("printf", "__printf_alloc", "__ockl_printf_begin", "__ockl_fprintf_stderr_begin")


def find_kernels(module: Module) -> list[Definition]:
    for function in module.functions.values():
        if function.convention.removeprefix("amdgpu_") in _SHADERS:
            construct = f"the graphics shader @{function.name} ({function.convention})"
            raise Unsupported(f"{construct} is not supported", function.line)
    return [f for f in module.functions.values() if f.convention in _KERNELS]


def find_references(module: Module, kernel: Definition) -> dict[str, int]:
    """Every global that the kernel names, itself or in a callee. Refuses what we cannot inline."""
    found: dict[str, int] = {}
    _visit(module, [kernel], found, {})
    return found


def _visit(
    module: Module,
    chain: list[Definition],
    found: dict[str, int],
    inlined: dict[str, tuple[int, int]],
) -> None:
    for name, line in chain[-1].references.items():
        if name in _PRINTF:
            raise Unsupported(f"printf (@{name}) is not supported", line)
        callee = module.functions.get(name)
        if callee in chain:
            raise Unsupported(f"recursion (@{name} calls itself) is not supported", line)
        if len(chain) > MAX_CALL_DEPTH:
            raise Unsupported(f"calls nest more than {MAX_CALL_DEPTH} deep", line)
        if name not in found:
            found[name] = line
            if callee is not None:
                _visit(module, [*chain, callee], found, inlined)
            elif name not in module.globals and not name.startswith("llvm."):
                raise Unsupported(f"@{name} is not defined here, and we link nothing in", line)
    _measure_inlined(chain[-1], inlined)


def _measure_inlined(function: Definition, inlined: dict[str, tuple[int, int]]) -> None:
    """Add its instructions and its depth of calls to those of its callees.

    A few lines can ask for more code than memory holds, so this comes before any is made.
    """
    size = depth = 0
    for block in function.blocks:
        size += len(block.statements)
        for s in block.statements:
            if s.opcode == "call" and s.detail in inlined:
                callee_size, callee_depth = inlined[s.detail]
                size, depth = size + callee_size, max(depth, callee_depth + 1)
                if size > MAX_VALUES:
                    raise Unsupported(f"inlining makes more than {MAX_VALUES} values", s.line)
                if depth > MAX_CALL_DEPTH:
                    raise Unsupported(f"calls nest more than {MAX_CALL_DEPTH} deep", s.line)
    inlined[function.name] = size, depth


def lower_kernel(
    module: Module,
    definition: Definition,
    target: Target,
    fp_contract: bool = False,
    matchers: dict[str, Matcher] | None = None,
) -> KernelFunction:
    kernel = read_attributes(module, definition, target)
    kernel.matchers = matchers or {}
    references = find_references(module, definition)
    for dimensions, axis in ((2, "y"), (3, "z")):
        if f"llvm.amdgcn.workitem.id.{axis}" in references:
            kernel.workitem_dimensions = dimensions
    c = Lowering(module, definition, kernel, target, g.CONTRACT if fp_contract else 0)
    variables = [module.globals[name] for name in references if name in module.globals]
    uses_dynamic_lds = place_in_lds(c, [v for v in variables if v.space == g.LDS_SPACE])
    b = c.b
    b.line = definition.line
    b.descend(b.new_block([]))
    arguments = Arguments(c, definition)
    arguments.load()
    c.lower_body()
    b.emit(g.RETURN, [])
    arguments.finish(uses_dynamic_lds)
    return kernel
