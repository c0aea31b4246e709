"""Describe machine instructions as the planner's steps: their events, and what they await."""

from __future__ import annotations

from typing import Final

from wavesmith.ir import op as flags
from wavesmith.ir.core import NO_DEFS, Inst
from wavesmith.ir.generic import ASYNC, CONSTANT_SPACE, LDS_SPACE, PRIVATE_SPACE
from wavesmith.ir.op import Op
from wavesmith.ir.operands import A0, EXEC, FLAT_SCRATCH, NULL, SCC, V0, Def, Source
from wavesmith.isa import counters as events
from wavesmith.isa import facts
from wavesmith.isa.counters import NO_WAIT, Counters
from wavesmith.isa.target import Target
from wavesmith.isa.wait_instructions import MARK, MARKS_LEFT, SOFT, WaitInstructions
from wavesmith.waits.steps import ASYNC_LOADS, FIRST_EVENT, FIRST_NAME, MARKS, NAMES, NOTHING, Step

# Half of the names are for what LDS-DMA writes, and half for what scalar loads read. Within a
# half, one stands for any object and one for unknown objects; named objects share the rest.
_LDS_NAMES: Final = FIRST_NAME
_SCALAR_NAMES: Final = FIRST_NAME + NAMES // 2
_ANY: Final = 0
_UNKNOWN: Final = 1
_OBJECTS: Final = NAMES // 2 - 2

_EXPORT_POSITIONS: Final = 12  # pos0, the first target that is not a colour or depth
_EXPORT_OTHERS: Final = 20  # prim, and the two for dual-source blending
_READ_EXEC_LATE: Final = [
    FIRST_EVENT + event for event in events.SOURCE_EVENTS if event != events.STORE_SOURCE
]
_INVALIDATES_AFTER_LOADS: Final = ("buffer_wbinvl1", "buffer_gl0_inv", "buffer_gl1_inv")
_NO_SOURCES: Final[list[Source]] = []

_VOCABULARIES: Final[dict[tuple[str, Counters], Vocabulary]] = {}


class Kind:
    """What an opcode means for the counters, whatever its operands."""

    def __init__(self, op: Op, counters: Counters, is_wait: bool) -> None:
        name = op.name
        self.events = _events(op, counters)
        self.is_wait = is_wait
        self.is_call = name.startswith(("s_swappc", "s_call"))
        self.interpolates = "wait_exp" in op.modifiers
        self.awaits = NOTHING
        self.awaits_after = NOTHING  # in the very next instruction
        if name.startswith(_INVALIDATES_AFTER_LOADS):
            self.awaits = _counter_resources(counters, events.LOAD)
        elif name.startswith(events.ALWAYS_GDS):
            self.awaits = [FIRST_EVENT + events.GDS]
            self.awaits_after = [FIRST_EVENT + event for event in range(events.EVENTS)]
        elif name == "buffer_wbl2":
            self.awaits_after = [FIRST_EVENT + events.STORE]
        is_lds = op.flags & flags.DS != 0 and not name.startswith(events.NO_LDS_MEMORY)
        self.may_touch_lds = is_lds or op.flags & flags.FLAT != 0 or "store_lds" in name
        self.is_scalar_access = op.flags & flags.SMEM != 0 and "prefetch" not in name
        # Of the implicit registers, only these can be pending.
        counts_scc = counters.counter_of[events.BARRIER_STATE] >= 0
        exempt = (EXEC, FLAT_SCRATCH) if counts_scc else (EXEC, FLAT_SCRATCH, SCC)
        self.reads: list[Source] = [use for use in op.implicit_reads if use.reg not in exempt]
        self.writes = [written for written in op.implicit_writes if written.reg not in exempt]
        if name.startswith(("v_movrel", "v_swaprel", "s_set_gpr_idx_on")):
            self.writes = [Def(V0, A0 - V0)]  # any of them, for all that we know
        elif name.startswith("s_movrel"):
            self.writes = [Def(0, FLAT_SCRATCH + 4)]
        self.writes_exec = any(written.reg == EXEC for written in op.implicit_writes)
        # A load that keeps half of its destination does not read it.
        is_load = op.flags & flags.VMEM != 0 and not op.flags & flags.ATOMIC
        self.drops_tied = is_load and any(slot.tied >= 0 for slot in op.srcs)
        self.is_plain = not (
            self.events
            or self.awaits
            or self.reads
            or self.writes
            or is_wait
            or self.is_call
            or self.interpolates
        )


class Vocabulary:
    """A target's opcodes, as they are met."""

    def __init__(self, target: Target, counters: Counters) -> None:
        self.counters = counters
        self.waits = WaitInstructions(target, counters)
        self.kinds: dict[Op, Kind] = {}

    def kind(self, op: Op) -> Kind:
        kind = self.kinds.get(op)
        if kind is None:
            kind = self.kinds[op] = Kind(op, self.counters, self.waits.is_wait(op))
        return kind


def vocabulary_of(target: Target, counters: Counters) -> Vocabulary:
    key = (target.key, counters)
    vocabulary = _VOCABULARIES.get(key)
    if vocabulary is None:
        vocabulary = _VOCABULARIES[key] = Vocabulary(target, counters)
    return vocabulary


def _counter_resources(counters: Counters, event: int) -> list[int]:
    """All the kinds of event that share a counter with this one."""
    return [FIRST_EVENT + other for other in counters.counters[counters.counter_of[event]].events]


def _events(op: Op, counters: Counters) -> list[int]:
    for prefix, named in events.EVENTS_BY_NAME:
        if op.name.startswith(prefix):
            return named
    if op.flags & flags.SMEM:
        return [events.SCALAR]
    if op.flags & flags.DS:
        return [events.LDS]
    if op.flags & flags.LDS_DIRECT:
        return [events.LDS_DIRECT]
    if op.flags & flags.EXPORT:
        return [events.EXPORT_COLOR]
    if op.flags & flags.LDS_DMA:
        return [events.LDS_TRANSFER]
    if not op.flags & flags.VMEM:
        return NOTHING
    if op.flags & flags.FLAT:
        raised = [events.FLAT_LOAD if op.defs else events.FLAT_STORE, events.FLAT_LDS]
    else:
        raised = [events.LOAD if op.defs else events.STORE]
    if op.flags & flags.STORES and counters.counter_of[events.STORE_SOURCE] >= 0:
        raised.append(events.STORE_SOURCE)
    return raised


class Describer:
    """Makes the steps of one function, in which it numbers the named objects."""

    def __init__(self, vocabulary: Vocabulary, scalars_are_constant: bool) -> None:
        self.vocabulary = vocabulary
        self.scalars_are_constant = scalars_are_constant
        self.objects: dict[str, int] = {}
        self.raised = 0  # a bit for each kind of event in the function
        self.has_scalar_stores = False
        self.exec_writers: list[Step] = []

    def step(self, inst: Inst, kind: Kind) -> Step:
        step = Step(inst.srcs, inst.defs, kind.events)
        if kind.writes_exec or (inst.defs and EXEC <= inst.defs[0].reg <= EXEC + 1):
            self.exec_writers.append(step)
        if kind.is_plain:
            return step
        step.awaits = kind.awaits
        if kind.drops_tied:
            step.reads = [
                src for index, src in enumerate(inst.srcs) if inst.op.srcs[index].tied < 0
            ]
        if kind.reads:
            step.reads = step.reads + kind.reads
        if kind.writes:
            step.writes = step.writes + kind.writes
        if kind.is_wait:
            self._describe_wait(inst, step)
        elif kind.is_call:
            step.is_call = True
        elif kind.events:
            self._describe_events(inst, step)
            self._describe_memory(inst, kind, step)
        elif kind.interpolates:
            self._describe_interpolation(inst, step)
        return step

    def finish(self) -> None:
        """Exports and GDS read EXEC only when they are granted (RDNA4 §5.7.1.5)."""
        if any(self.raised >> resource - FIRST_EVENT & 1 for resource in _READ_EXEC_LATE):
            for step in self.exec_writers:
                step.awaits = step.awaits + _READ_EXEC_LATE

    def _describe_wait(self, inst: Inst, step: Step) -> None:
        kinds = inst.mods.get(SOFT, -1)
        if kinds < 0:
            step.counts = self.vocabulary.waits.read(inst)
        elif MARK in inst.mods:
            step.is_mark = True
        elif MARKS_LEFT in inst.mods:
            step.awaits = [ASYNC_LOADS + min(1 + inst.mods[MARKS_LEFT], MARKS)]
        else:
            step.awaits = [
                FIRST_EVENT + event for event in range(events.EVENTS) if kinds >> event & 1
            ]

    def _describe_interpolation(self, inst: Inst, step: Step) -> None:
        counters = self.vocabulary.counters
        step.counts = [NO_WAIT] * len(counters.counters)
        step.counts[counters.counter_of[events.LDS_DIRECT]] = inst.mods.get("wait_exp", 0)

    def _describe_events(self, inst: Inst, step: Step) -> None:
        if inst.op.flags & flags.EXPORT:
            destination = inst.mods.get("target", 0)
            if destination >= _EXPORT_POSITIONS:
                is_position = destination < _EXPORT_OTHERS
                step.events = [events.EXPORT_POSITION if is_position else events.EXPORT_OTHER]
        elif inst.mods and inst.mods.get("gds"):
            step.events = [events.GDS, events.GDS_SOURCE]
        last = step.events[-1]
        if last == events.STORE_SOURCE:
            step.holds = facts.stored_data(inst)
        elif last >= events.GDS_SOURCE:
            step.holds = [use for use in inst.reads() if use.reg >= V0]
        if step.writes and step.writes[0].reg == NULL:
            step.writes = NO_DEFS
        self.raised |= 1 << last

    def _describe_memory(self, inst: Inst, kind: Kind, step: Step) -> None:
        """LDS-DMA finishes out of order with LDS accesses, and scalar loads with all stores."""
        op_flags = inst.op.flags
        access = inst.access
        space = -1 if access is None else access.space
        if inst.flags & ASYNC:  # neither LDS accesses nor workgroup fences wait for it
            step.events, step.marks = [events.LOAD], [ASYNC_LOADS]
            return
        if op_flags & flags.LDS_DMA:
            step.marks = self._marks(_LDS_NAMES, self._object(inst, space == LDS_SPACE))
            return
        if kind.may_touch_lds:
            step.awaits = step.awaits + self._conflicts(_LDS_NAMES, self._object(inst, True))
        if op_flags & flags.STORES and not op_flags & (flags.DS | flags.SCRATCH | flags.EXPORT):
            if space not in (LDS_SPACE, PRIVATE_SPACE) and (
                kind.is_scalar_access or op_flags & flags.VMEM
            ):
                step.awaits = step.awaits + self._conflicts(_SCALAR_NAMES, self._object(inst, True))
                self.has_scalar_stores = self.has_scalar_stores or kind.is_scalar_access
        elif kind.is_scalar_access and op_flags & flags.LOADS and space != CONSTANT_SPACE:
            if not (self.scalars_are_constant if access is None else access.invariant):
                step.marks = self._marks(_SCALAR_NAMES, self._object(inst, True))

    def _object(self, inst: Inst, is_relevant: bool) -> int:
        access = inst.access
        if access is None or not access.object or not is_relevant:
            return _UNKNOWN
        return _UNKNOWN + 1 + self.objects.setdefault(access.object, len(self.objects)) % _OBJECTS

    def _marks(self, names: int, number: int) -> list[int]:
        return [names + _ANY, names + number]

    def _conflicts(self, names: int, number: int) -> list[int]:
        return [names + _ANY] if number == _UNKNOWN else [names + _UNKNOWN, names + number]


def idle_step() -> Step:
    return Step(_NO_SOURCES, NO_DEFS)
