"""The passes for a kernel whose IR no optimiser has seen. Other kernels skip nearly all.

By now its private objects are in registers and its equal values are shared, as in any kernel. What
is left is loops, addresses and packed arithmetic.

Requires and ensures: `flow.tidy`, no dead code, and no block in a `Loop`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.rebuild import rebuild
from wavesmith.flow.normalize import normalize
from wavesmith.flow.speculate import speculate
from wavesmith.flow.tidy import tidy
from wavesmith.ir.cleanup import remove_dead_code
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.optimize.addresses import regroup_addresses
from wavesmith.optimize.counters import bound_counters
from wavesmith.optimize.hoist import hoist_invariants
from wavesmith.optimize.indexed import unroll_indexing_loops
from wavesmith.optimize.pairs import pack_pairs
from wavesmith.optimize.rotate import rotate_loops
from wavesmith.optimize.unroll import unroll_loops

_UNROLLED_LEVELS: Final = 3  # a loop is one block once the loop inside it is gone


def optimize(kernel: KernelFunction, target: Target) -> None:
    speculate(kernel, target)
    _find_loops(kernel)
    if rotate_loops(kernel, target):
        _find_loops(kernel)
    _improve_arithmetic(kernel, target)
    for _ in range(_UNROLLED_LEVELS):
        if not unroll_loops(kernel, target):
            break
        _find_loops(kernel)
        _renumber(kernel, target)  # the counters' new steps
        _improve_arithmetic(kernel, target)
    _renumber(kernel, target)
    pack_pairs(kernel, target)
    _forget_loops(kernel)


def remove_indexing(kernel: KernelFunction, target: Target) -> None:
    """For any kernel, since LLVM does not know what a variable index costs here."""
    _find_loops(kernel)
    for _ in range(_UNROLLED_LEVELS):
        if not unroll_indexing_loops(kernel, target):
            break
        _find_loops(kernel)
        _renumber(kernel, target)
    _forget_loops(kernel)


def _improve_arithmetic(kernel: KernelFunction, target: Target) -> None:
    bound_counters(kernel)
    _renumber(kernel, target)
    regroup_addresses(kernel, target)
    remove_dead_code(kernel)
    hoist_invariants(kernel)


def _renumber(kernel: KernelFunction, target: Target) -> None:
    rebuild(kernel, target)
    remove_dead_code(kernel)


def _find_loops(kernel: KernelFunction) -> None:
    _forget_loops(kernel)
    normalize(kernel)


def _forget_loops(kernel: KernelFunction) -> None:
    for block in kernel.blocks:
        block.loop = None
    tidy(kernel)
    remove_dead_code(kernel)
