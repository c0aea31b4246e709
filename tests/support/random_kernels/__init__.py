"""Seeded random kernels as LLVM IR, with their right results. Nothing here uses our compiler.

    kernel = generate(seed, wave_size=64)
    case = make_case(kernel)                     # the IR, the launch and the expected memory
    difference = case.run(wavesmith.compile(case.text, target="gfx942"))
    shrink(kernel, still_fails)

`model` is the form that kernels are made in. `generator` makes them, from `control`, `idioms`,
`effects` and `expressions`; `printer` turns them into SSA text; `reference` evaluates them, lane by
lane, with `arithmetic` and `memory`.
"""

from .case import Case, make_case
from .features import FEATURES
from .generator import generate
from .model import Kernel, Undefined
from .shrinker import shrink

__all__ = ["FEATURES", "Case", "Kernel", "Undefined", "generate", "make_case", "shrink"]
