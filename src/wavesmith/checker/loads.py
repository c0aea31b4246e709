"""Which pending loads another load may overwrite, and which a store may pass.

Vector memory loads of one kind write their registers in order on some targets, and LDS loads on
all. So a load holds its destination twice: as plain registers, for other instructions to run into,
and in a copy of the numbering for its kind, where only accesses of the kinds that clash look.

On RDNA a `d16` load leaves the other half of its register alone (RDNA3 §9.3.1), so that half may be
stored meanwhile, or loaded by the same unit. A VALU must still wait, since on hardware the halves
disturb each other (LLVM pull requests 157795 and 194477).
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker.flow import Step
from wavesmith.checker.registers import VECTORS, read_by, span
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import REGISTERS
from wavesmith.isa import counters as events

# The part of its register that an access moves. Of two opposite halves, the sum is 3.
WHOLE: Final = 0
_LOW: Final = 1
_HIGH: Final = 2
_LOW_HALVES: Final = ("_d16", "_store_byte", "_store_short", "ds_write_b8", "ds_write_b16")
_DATA: Final = ("vdata", "data0")

# The kinds of load. To the first two, the part is added.
_FROM_MEMORY: Final = 0
_FROM_LDS: Final = 3
_SAMPLE: Final = 6
_BVH: Final = 7
_OTHER: Final = 8
_KINDS: Final = 9
_KIND_OF: Final = {
    events.LOAD: _FROM_MEMORY,
    events.FLAT_LOAD: _FROM_MEMORY,  # the side of it that goes to vector memory
    events.LDS: _FROM_LDS,
    events.SAMPLE: _SAMPLE,
    events.BVH: _BVH,
}
_FIRST_KIND_AT: Final = 2 * REGISTERS


def part_moved(op: Op) -> int:
    """For a load or a store. A flat one counts as whole, since either unit may serve it."""
    if op.flags & flags.FLAT:
        return WHOLE
    return (
        _HIGH if op.base.endswith("_d16_hi") else _LOW if op.base.endswith(_LOW_HALVES) else WHOLE
    )


def are_opposite(part: int, other: int) -> bool:
    return part + other == _LOW + _HIGH


def _unit(kind: int) -> int:
    return kind - _part(kind)


def _part(kind: int) -> int:
    return kind % 3 if kind < _SAMPLE else WHOLE


def _copy(registers: int, kind: int) -> int:
    return registers << (_FIRST_KIND_AT + REGISTERS * kind)


class Destination:
    def __init__(self, registers: int, kind: int) -> None:
        self.from_lds = _unit(kind) == _FROM_LDS
        self.may_share = kind != _OTHER
        self.is_half = _part(kind) != WHOLE
        self.held = registers | _copy(registers & VECTORS, kind)
        self.clashes = 0  # loads that may write after this one, on any target
        self.overlaps = 0  # loads by the same unit, of the same bits
        for other in range(_KINDS):
            if _unit(other) != _unit(kind):
                self.clashes |= _copy(registers, other)
            elif not are_opposite(_part(kind), _part(other)):
                self.overlaps |= _copy(registers, other)


_KNOWN: Final[dict[int, Destination]] = {}


def destination(inst: Inst, event: int) -> Destination:
    """For an instruction that has one."""
    kind = _KIND_OF.get(event, _OTHER)
    if kind < _SAMPLE:
        kind += part_moved(inst.op)
    written = inst.defs[0]
    key = (written.size * REGISTERS + written.reg) * _KINDS + kind
    found = _KNOWN.get(key)
    if found is None:
        found = _KNOWN[key] = Destination(span(written.reg, written.size), kind)
    return found


def any_destination(event: int) -> int:
    """What an unknown load of the caller's may hold."""
    if event in (events.LOAD, events.SAMPLE, events.BVH):
        return VECTORS | _copy(VECTORS, _KIND_OF[event])
    return VECTORS | _copy(VECTORS, _OTHER) if event in (events.LDS, events.LDS_DIRECT) else 0


def really_read(step: Step) -> int:
    """A load into half a register has the register as a tied source, but never reads it."""
    inst = step.inst
    if not step.sources & step.results or inst.op.flags & flags.ATOMIC:
        return step.reads
    reads = step.facts.reads
    for index, slot in enumerate(inst.op.srcs):
        reads |= 0 if slot.tied >= 0 else read_by(inst.srcs[index])
    return reads


def read_for_address(step: Step) -> int:
    """All that a store reads besides its data."""
    reads = step.facts.reads
    for index, slot in enumerate(step.inst.op.srcs):
        reads |= 0 if slot.name in _DATA else read_by(step.inst.srcs[index])
    return reads


def needs_of_half_store(step: Step) -> int:
    """Its address, and its data from any load but one of the opposite half."""
    needs, part = read_for_address(step), part_moved(step.inst.op)
    data = step.sources & ~needs
    for kind in range(_KINDS):
        needs |= 0 if are_opposite(part, _part(kind)) else _copy(data, kind)
    return needs
