"""RDNA's stale scalar registers: `sgpr-rewrite` and `mask-rewrite` of `rules.SPECIAL`.

Once a VALU has read a scalar register it is watched, and a value written to a watched register
has to be waited for. Which counter depends on the unit that wrote it.
"""

from __future__ import annotations

from typing import Final

from wavesmith.hazards.flow import ALU_WAIT, State, Tracker, drains, mend
from wavesmith.ir.core import Function, Inst
from wavesmith.ir.op import BRANCH, SALU, VALU
from wavesmith.ir.operands import M0, VCC, Use
from wavesmith.isa.target import Target

# The state has a set of registers under each of these keys.
_FROM_SALU: Final = 0
_FROM_VALU: Final = 1
_VCC_FROM_VALU: Final = 2
_WATCHED: Final = 3
_COUNTERS: Final = ["sa_sdst", "va_sdst", "va_vcc"]

_ALL: Final = (1 << M0) - 1  # M0, null and EXEC are exempt
_LEAVES: Final = ("s_setpc", "s_swappc", "s_call")


def guard_rewritten_sgprs(function: Function, target: Target) -> None:
    entry: State = {} if function.is_kernel else {_WATCHED: _ALL}
    mend(function, _Rewrites(target), entry)


def guard_rewritten_masks(function: Function, target: Target) -> None:
    mend(function, _MaskRewrites(target), {})


class _Rewrites(Tracker):
    """Any read by a VALU watches the aligned pair for good. The wait goes before the next read."""

    def visit(self, insts: list[Inst], state: State) -> State:
        sets = [state.get(key, 0) for key in range(_WATCHED + 1)]
        for position, inst in enumerate(insts):
            flags = inst.op.flags
            if not flags & (SALU | VALU):
                continue
            leaves = flags & BRANCH != 0 and inst.op.name.startswith(_LEAVES)
            read = _ALL if leaves else _scalar_reads(inst)
            for key in range(_WATCHED):
                if sets[key] & read and (key == _FROM_SALU or flags & VALU or leaves):
                    self.wait_for(_COUNTERS[key], position, inst.line)
                    sets[key] = 0
                elif sets[key] and inst.op.name == ALU_WAIT and drains(inst, _COUNTERS[key]):
                    sets[key] = 0
            if leaves:
                sets[_WATCHED] = _ALL
            elif flags & VALU and read & ~sets[_WATCHED]:
                sets[_WATCHED] |= _whole_pairs(read)
            for written in inst.writes():
                if written.reg < M0:
                    stale = _span(written.reg, written.size) & sets[_WATCHED]
                    sets[_writer(flags, written.reg)] |= stale
        return dict(enumerate(sets))


class _MaskRewrites(Tracker):
    """A read as a lane mask watches until the next write. As in LLVM, the wait follows at once."""

    def visit(self, insts: list[Inst], state: State) -> State:
        watched = state.get(_WATCHED, 0)
        for position, inst in enumerate(insts):
            flags = inst.op.flags
            if flags & VALU:
                watched |= _mask_reads(inst)
            for written in inst.writes():
                span = _span(written.reg, written.size)
                if span & watched and flags & (SALU | VALU):
                    counter = _COUNTERS[_writer(flags, written.reg)]
                    if position + 1 == len(insts) or not drains(insts[position + 1], counter):
                        self.wait_for(counter, position + 1, inst.line)
                    watched &= ~span
        return {_WATCHED: watched}


def _writer(flags: int, reg: int) -> int:
    if flags & SALU:
        return _FROM_SALU
    return _VCC_FROM_VALU if VCC <= reg < VCC + 2 else _FROM_VALU


def _span(reg: int, size: int) -> int:
    return (1 << size) - 1 << reg if reg < M0 else 0


def _whole_pairs(registers: int) -> int:
    even = (registers | registers >> 1) & _ALL // 3
    return even | even << 1


def _scalar_reads(inst: Inst) -> int:
    registers = 0
    for use in inst.reads():
        registers |= _span(use.reg, use.size)
    return registers


def _mask_reads(inst: Inst) -> int:
    registers = 0
    for use in inst.op.implicit_reads:
        registers |= _span(use.reg, use.size)
    for index, source in enumerate(inst.srcs):
        if isinstance(source, Use) and inst.op.srcs[index].type == "mask":
            registers |= _span(source.reg, source.size)
    return registers
