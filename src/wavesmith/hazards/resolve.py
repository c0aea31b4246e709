"""Resolve the hazards that no wait counter covers.

The tables are `hazards.rules` and `hazards.matrix`. Remedies that are instructions of their own go
in first; wait states come last, because they depend on the distances between instructions.

Requires: physical registers, final instruction order, all waits in place.
Ensures:  no rule of the target is broken on any path.
"""

from __future__ import annotations

from wavesmith.hazards.errata import move_shift_amounts, refresh_vccz
from wavesmith.hazards.forwarding import guard_partial_forwarding
from wavesmith.hazards.interlocks import insert_interlocks
from wavesmith.hazards.rules import SPECIAL
from wavesmith.hazards.sgprs import guard_rewritten_masks, guard_rewritten_sgprs
from wavesmith.hazards.wait_states import insert_wait_states
from wavesmith.ir.core import Function
from wavesmith.isa.target import Target


def resolve_hazards(function: Function, target: Target, reorder: bool = True) -> None:
    """With `reorder`, independent instructions move up to stand in for nops."""
    if not function.blocks:
        return
    if SPECIAL["shift64-amount"].concerns(target):
        move_shift_amounts(function, target)
    if SPECIAL["stale-vccz"].concerns(target):
        refresh_vccz(function, target)
    insert_interlocks(function, target)
    if SPECIAL["partial-forwarding"].concerns(target):
        guard_partial_forwarding(function, target)
    if SPECIAL["mask-rewrite"].concerns(target):
        guard_rewritten_masks(function, target)
    if SPECIAL["sgpr-rewrite"].concerns(target):
        guard_rewritten_sgprs(function, target)
    # RDNA's remedies count VALUs, which a move would upset.
    insert_wait_states(function, target, fill=reorder and target.has("cdna"))
