"""RDNA's waits for an SGPR that is rewritten after a VALU has read it.

Such a write is in flight until an ALU wait, much as a load is until its own. So we only say here
which writes count, and leave the paths to `checker.inflight`.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.flow import Flow, Step
from wavesmith.checker.inflight import Effect, Model, Queue
from wavesmith.checker.registers import VCC_PAIR, between, read_by
from wavesmith.ir.op import BUFFER, IMAGE, SMEM
from wavesmith.ir.operands import M0, REGISTERS

COUNTERS: Final = ["sa_sdst", "va_sdst", "va_vcc"]
MODEL: Final = Model(COUNTERS, [Queue(counter, False, 1) for counter in range(len(COUNTERS))])
_BY_SALU: Final = 0
_BY_VALU: Final = 1
_VCC_BY_VALU: Final = 2

_SGPRS: Final = between(0, M0)
_EVEN: Final = _SGPRS // 3
_FROM_VALU: Final = 2 * REGISTERS  # the shift that sets a VALU's writes apart from a SALU's
_EVERY_WRITE: Final = _SGPRS | _SGPRS << _FROM_VALU


def rewrite_effects(flow: Flow, masks_only: bool) -> list[Effect]:
    """`masks_only` chooses RDNA3's rule over RDNA4's. They differ in which reads count."""
    effects = [Effect(0)] * len(flow.steps)
    arriving = {0: _SGPRS if flow.is_callee and not masks_only else 0}
    work = [0]
    while work:
        position = work.pop()
        tracked = arriving[position]
        while True:
            step = flow.steps[position]
            tracked |= _reads_that_count(step, masks_only)
            effects[position] = _effect(flow, position, tracked, masks_only)
            if masks_only:
                tracked &= ~step.writes
            if step.ends_block:
                break
            position += 1
        for successor in step.successors:
            if successor not in arriving or tracked & ~arriving[successor]:
                arriving[successor] = arriving.get(successor, 0) | tracked
                if successor not in work:
                    work.append(successor)
        work.sort(reverse=True)
    return effects


def _reads_that_count(step: Step, masks_only: bool) -> int:
    if step.classes & classes.CALL and not masks_only:
        return _SGPRS
    if not step.classes & classes.VALU:
        return 0
    if not masks_only:
        halves = step.reads & _SGPRS
        return halves | (halves & _EVEN) << 1 | (halves >> 1) & _EVEN
    masks = step.facts.reads
    for index, slot in enumerate(step.inst.op.srcs):
        if slot.type == "mask":
            masks |= read_by(step.inst.srcs[index])
    return masks & _SGPRS


def _effect(flow: Flow, position: int, tracked: int, masks_only: bool) -> Effect:
    step = flow.steps[position]
    reads, writes = step.reads & _SGPRS, step.writes & _SGPRS
    effect = Effect(0)
    effect.plain = False
    effect.waits = [(n, 0) for n, name in enumerate(COUNTERS) if step.waits.get(name) == 0]
    effect.releases = writes | writes << _FROM_VALU  # only the last value can be read
    if step.classes & classes.VALU:
        effect.needs = reads | reads << _FROM_VALU
        held = [
            (_BY_VALU, writes & tracked & ~VCC_PAIR),
            (_VCC_BY_VALU, writes & tracked & VCC_PAIR),
        ]
        effect.holds = [(queue, registers << _FROM_VALU) for queue, registers in held if registers]
    elif step.classes & classes.SALU:
        effect.needs = reads
        effect.holds = [(_BY_SALU, writes & tracked)] if writes & tracked else []
    if not masks_only:
        effect.waits += _implied_waits(step, reads & tracked)
        if step.classes & classes.CALL or flow.leaves(position):
            effect.needs = _EVERY_WRITE
    return effect


def _implied_waits(step: Step, tracked_reads: int) -> list[tuple[int, int]]:
    """What LLVM lets stand for a wait, although the manual does not."""
    if step.inst.op.flags & (SMEM | BUFFER | IMAGE):
        return [(counter, 0) for counter in range(len(COUNTERS))]
    if not step.classes & classes.SALU:
        return []
    implied = [(_BY_VALU, 0)] if tracked_reads & ~VCC_PAIR else []
    return [*implied, (_VCC_BY_VALU, 0)] if tracked_reads & VCC_PAIR else implied
