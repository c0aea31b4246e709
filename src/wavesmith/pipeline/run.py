"""Run passes on a kernel, with the listings and checks that the options ask for."""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError
from wavesmith.ir.kernel import KernelFunction
from wavesmith.isa.target import Target
from wavesmith.pipeline.options import Options
from wavesmith.pipeline.passes import Pass
from wavesmith.regalloc.allocate import TooFewLanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeVar

    T = TypeVar("T")

LOWER: Final = "lower"  # stands for all that comes before the first pass


def check_pass_names(passes: Sequence[Pass], options: Options) -> None:
    for name in options.print_after:
        names = [LOWER] + [step.name for step in passes]
        if name != "all" and name not in names:
            raise InputError(f"there is no pass '{name}'; the passes are {', '.join(names)}")


def with_enough_lanes(attempt: Callable[[int], T]) -> T:
    """Start again until `attempt` is given enough VGPRs to set aside for scalar spills."""
    lane_vgprs = 0
    while True:
        try:
            return attempt(lane_vgprs)
        except TooFewLanes as shortage:
            lane_vgprs = max(shortage.vgprs, lane_vgprs + 1)


def run_passes(
    passes: Sequence[Pass], kernel: KernelFunction, target: Target, options: Options
) -> None:
    kernel.set_blocks(kernel.blocks)
    if options.eviction is not None:
        kernel.eviction = options.eviction(kernel, target)
    _show(LOWER, kernel, options)
    for step in passes:
        # Hand-written code can take shapes that no test of ours has.
        is_checked = options.validate or (kernel.hand_written and step.allocates)
        if is_checked:
            from wavesmith.pipeline.validate import PassCheck

            check = PassCheck(step, kernel, target)
        step.run(kernel, target)
        _show(step.name, kernel, options)
        if is_checked:
            check.run()


def _show(name: str, kernel: KernelFunction, options: Options) -> None:
    if options.watch is not None:
        options.watch(name, kernel)
    if name in options.print_after or "all" in options.print_after:
        from wavesmith.ir.printer import print_function

        options.show(f"; after {name}\n{print_function(kernel)}")
