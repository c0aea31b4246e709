"""Why a wave issues nothing. After these comes one cause for each resource of the model."""

from __future__ import annotations

from typing import Final

LOADS: Final = 0
STORES: Final = 1
LDS: Final = 2
SCALAR_LOADS: Final = 3
BARRIER: Final = 4
DEPENDENCY: Final = 5
HELD_ALU: Final = 6
NOP: Final = 7
BRANCH: Final = 8
FIRST_RESOURCE: Final = 9

ISSUING: Final = -1  # in a trace: no stall, but the instruction itself

_MEANINGS: Final = {
    "loads": "waiting for a vector memory load",
    "stores": "waiting for a vector memory store",
    "lds": "waiting for LDS",
    "scalar_loads": "waiting for scalar memory",
    "barrier": "waiting at a barrier",
    "dependency": "waiting for an ALU result",
    "held_alu": "waiting for an ALU result with no s_delay_alu, which holds up other waves too",
    "nop": "s_nop or s_sleep",
    "branch": "fetching after a taken branch",
}


def meanings(resources: list[str]) -> dict[str, str]:
    """A phrase for each cause by its name, in the order of their numbers."""
    busy = {f"{name}_busy": f"ready, but {name} is in use" for name in resources}
    return {**_MEANINGS, **busy}
