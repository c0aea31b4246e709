"""Which pending loads another load may overwrite.

Vector memory loads of one kind write their registers in order on some targets, and LDS loads on
all. So a load holds its destination twice: as plain registers, for other instructions to run into,
and in a copy of the numbering for its kind, where only loads of the kinds that clash look.
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.registers import VECTORS, span
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import REGISTERS
from wavesmith.isa import counters as events

_FIRST_KIND_AT: Final = 2 * REGISTERS
_VECTOR_EVENTS: Final = [events.LOAD, events.SAMPLE, events.BVH]  # the first kinds
_FROM_LDS: Final = 3
_LOW_HALF: Final = 4  # from LDS too
_HIGH_HALF: Final = 5
_OTHER: Final = 6
_KINDS: Final = 7


class Destination:
    def __init__(self, registers: int, kind: int) -> None:
        self.from_lds = _FROM_LDS <= kind <= _HIGH_HALF
        self.may_share = kind != _OTHER
        self.held = registers | _copy(registers & VECTORS, kind)
        self.clashes = 0
        # LLVM also waits between two LDS loads, although the manuals keep those in order.
        self.doubts = 0
        for other in range(_KINDS):
            if self.from_lds and _FROM_LDS <= other <= _HIGH_HALF:
                opposite = other != kind and other != _FROM_LDS and kind != _FROM_LDS
                self.doubts |= 0 if opposite else _copy(registers, other)
            elif other != kind:
                self.clashes |= _copy(registers, other)


_KNOWN: Final[dict[int, Destination]] = {}


def _copy(registers: int, kind: int) -> int:
    return registers << (_FIRST_KIND_AT + REGISTERS * kind)


def destination(inst: Inst, event: int) -> Destination:
    """For an instruction that has one."""
    kind = _VECTOR_EVENTS.index(event) if event in _VECTOR_EVENTS else _OTHER
    if event == events.FLAT_LOAD:  # the half of it that goes to vector memory
        kind = _VECTOR_EVENTS.index(events.LOAD)
    elif event == events.LDS:
        base = inst.op.base
        kind = _HIGH_HALF if "_d16_hi" in base else _LOW_HALF if "_d16" in base else _FROM_LDS
    written = inst.defs[0]
    key = (written.size * REGISTERS + written.reg) * _KINDS + kind
    found = _KNOWN.get(key)
    if found is None:
        found = _KNOWN[key] = Destination(span(written.reg, written.size), kind)
    return found


def any_destination(event: int) -> int:
    """What an unknown load of the caller's may hold."""
    if event in _VECTOR_EVENTS:
        return VECTORS | _copy(VECTORS, _VECTOR_EVENTS.index(event))
    return VECTORS | _copy(VECTORS, _OTHER) if event in (events.LDS, events.LDS_DIRECT) else 0
