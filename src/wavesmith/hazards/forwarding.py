"""RDNA3's `partial-forwarding` hazard in wave64: see `rules.SPECIAL`.

The state has the VGPRs that each of the last few VALUs wrote, on either side of a SALU write to
EXEC. At a join the two sides may come from different paths, which can only add a wait.
"""

from __future__ import annotations

from typing import Final

from wavesmith.hazards.classes import may_belong, writes_into
from wavesmith.hazards.flow import State, Tracker, drains, mend
from wavesmith.ir.core import Function, Inst
from wavesmith.ir.op import SALU, VALU
from wavesmith.ir.operands import EXEC, V0, Use
from wavesmith.isa.target import Target

_MOST_BETWEEN: Final = 2  # VALUs between the two writes
_MOST_SINCE: Final = 4  # and since the second
_OLDEST: Final = _MOST_BETWEEN + 1 + _MOST_SINCE

# A key is the number of VALUs since the write, plus this for each write to EXEC since, up to one.
_BEFORE_EXEC: Final = 16


def guard_partial_forwarding(function: Function, target: Target) -> None:
    mend(function, _Forwarding(target), {})


class _Forwarding(Tracker):
    def visit(self, insts: list[Inst], state: State) -> State:
        for position, inst in enumerate(insts):
            if inst.op.flags & VALU:
                if _reads_both_sides(inst, state):
                    self.wait_for("va_vdst", position, inst.line)
                    state = {}
                state = {
                    key + 1: mask for key, mask in state.items() if key % _BEFORE_EXEC < _OLDEST
                }
                state[0] = _vgprs([Use(written.reg, written.size) for written in inst.defs])
            elif may_belong(inst.op, "memory") or drains(inst, "va_vdst"):
                state = {}
            elif inst.op.flags & SALU and any(
                writes_into(d, EXEC, EXEC + 2) for d in inst.writes()
            ):
                # Each write keeps its place too: it may be the second of a pair already.
                for key, mask in list(state.items()):
                    state[key | _BEFORE_EXEC] = state.get(key | _BEFORE_EXEC, 0) | mask
        return state


def _reads_both_sides(inst: Inst, state: State) -> bool:
    read = _vgprs(inst.reads())
    for since in range(_MOST_SINCE + 1):
        if state.get(since, 0) & read:
            for earlier in range(since + 1, since + _MOST_BETWEEN + 2):
                if state.get(_BEFORE_EXEC + earlier, 0) & read:
                    return True
    return False


def _vgprs(uses: list[Use]) -> int:
    mask = 0
    for use in uses:
        if use.reg >= V0:
            mask |= (1 << use.size) - 1 << use.reg - V0
    return mask
