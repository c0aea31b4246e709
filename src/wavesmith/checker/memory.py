"""What each instruction holds, needs and waits for, as far as memory counters go.

The sets are sets of registers, with two additions. Numbers that no register has stand for what an
operation does to memory. And the registers come again at higher positions: for the sources that an
export has yet to read, and for each kind of load (see `checker.loads`).
"""

from __future__ import annotations

from typing import Final

from wavesmith.checker import classes
from wavesmith.checker.flow import Flow, Step
from wavesmith.checker.inflight import Effect, Model, Queue
from wavesmith.checker.loads import (
    WHOLE,
    any_destination,
    destination,
    needs_of_half_store,
    part_moved,
    really_read,
)
from wavesmith.checker.registers import EXEC_PAIR, SCALARS, VECTORS, lowest
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.op import Op
from wavesmith.ir.operands import REGISTERS, SCC, Imm
from wavesmith.isa import counters as events
from wavesmith.isa.counters import ACCEPTED, EMITTED, Counters

# Held by pending operations, and needed or risked by later ones.
UNDRAINED: Final = 1 << 128  # a return must wait for it
WRITEBACK: Final = 1 << 129
IN_GDS: Final = 1 << 130
READS_LDS: Final = 1 << 131
WRITES_LDS: Final = 1 << 132
FILLS_LDS: Final = 1 << 133
_IN_FLAT: Final = 1 << 134
# A wait between two accesses may be half of a fence, unless both are ordinary loads.
_ORDINARY_LOAD: Final = 1 << 135
_LDS_LOAD: Final = 1 << 136
_OTHER_ACCESS: Final = 1 << 137
_ANY_ACCESS: Final = _ORDINARY_LOAD | _LDS_LOAD | _OTHER_ACCESS

SOURCES_AT: Final = REGISTERS
_COHERENT: Final = ["glc", "dlc", "sc0", "sc1", "scope"]
_NOT_SHARED: Final = flags.SCRATCH | flags.LDS_DMA
_STORE_COUNTERS: Final = ("vscnt", "storecnt")
# Scalar instructions that no counter counts, but that a wait before them may be meant for.
_SYNCHRONISING: Final = ("s_barrier", "s_icache_inv", "s_sleep", "s_wakeup", "s_trap", "s_sethalt")


class MemoryModel(Model):
    """A target's counters, each with a queue more for whatever finishes in any order."""

    def __init__(self, table: Counters, strict: Counters) -> None:
        self.table = table
        self.queue_of = [-1] * events.EVENTS
        queues: list[Queue] = []
        entry: list[list[int]] = []
        for number, counter in enumerate(table.counters):
            for listed in [*counter.queues, counter.unordered]:
                for event in listed:
                    self.queue_of[event] = len(queues)
                queues.append(Queue(number, listed is not counter.unordered, counter.maximum))
                entry.append([])
            entry[-1] = [_left_by_caller(counter)]
        super().__init__([counter.name for counter in table.counters], queues)
        stores = [self.counters[queue.counter] in _STORE_COUNTERS for queue in queues]
        self.on_entry = entry
        self.after_call = [entry[index] if stores[index] else [] for index in range(len(queues))]
        self.drained = [0 if each else UNDRAINED for each in stores]
        if strict.queue_of[events.FLAT_LOAD] == events.ANY_ORDER:
            self.doubts = _IN_FLAT


def _left_by_caller(counter: events.Counter) -> int:
    loaded = SCALARS if events.SCALAR in counter.events else 0
    for event in counter.events:
        loaded |= any_destination(event)
    return _OTHER_ACCESS | (loaded | UNDRAINED if loaded else 0)


_MODELS: Final[dict[str, MemoryModel]] = {}
_EVENTS: Final[dict[Op, list[int]]] = {}


def memory_model(name: str) -> MemoryModel:
    if name not in _MODELS:
        _MODELS[name] = MemoryModel(ACCEPTED[name], EMITTED[name])
    return _MODELS[name]


def _events_by_opcode(op: Op) -> list[int]:
    for prefix, listed in events.EVENTS_BY_NAME:
        if op.name.startswith(prefix):
            return listed
    if op.flags & flags.LDS_DMA:
        return [events.LDS_TRANSFER]
    if op.flags & flags.FLAT:
        return [events.FLAT_LOAD if op.defs else events.FLAT_STORE, events.FLAT_LDS]
    if op.flags & flags.VMEM:
        return [events.LOAD if op.defs else events.STORE]
    if op.flags & flags.LDS_DIRECT:
        return [events.LDS_DIRECT]
    if op.flags & flags.DS:
        return [events.LDS]
    return [events.SCALAR] if op.flags & flags.SMEM and "prefetch" not in op.name else []


def events_of(step: Step) -> list[int]:
    op = step.inst.op
    if op.flags & flags.EXPORT:
        goal = step.inst.mods.get("target", 0)  # RDNA3 §14: MRTs, Z and null, then positions
        position = events.EXPORT_POSITION if 12 <= goal <= 16 else events.EXPORT_OTHER
        return [events.EXPORT_COLOR if goal <= 9 else position]
    if op.flags & flags.DS and step.inst.mods.get("gds"):
        return [events.GDS, events.GDS_SOURCE]
    found = _EVENTS.get(op)
    if found is None:
        found = _EVENTS[op] = _events_by_opcode(op)
    return found


def memory_effects(
    flow: Flow, model: MemoryModel, shares_lds: bool, tail_calls: set[Inst]
) -> list[Effect]:
    """`shares_lds` is False if a workgroup is known to be one wave."""
    builder = _Builder(flow, model)
    effects = [builder.effect(step) for step in flow.steps]
    if shares_lds and flow.classes & classes.BARRIER:
        # What other waves do before the next barrier decides what must not be pending at this one.
        for position in _barriers_before(flow, classes.LDS_READ):
            effects[position].risks = WRITES_LDS | FILLS_LDS
        for position in _barriers_before(flow, classes.LDS_WRITE | classes.CALL):
            effects[position].risks = READS_LDS | WRITES_LDS | FILLS_LDS
    for position in flow.having(classes.CALL | classes.JUMP):
        effect = effects[position]
        effect.calls = flow.steps[position].classes & classes.CALL != 0
        if effect.calls or flow.leaves(position):
            effect.plain = False
            effect.orders = _ANY_ACCESS
        if flow.leaves(position) and flow.steps[position].inst not in tail_calls:
            effect.needs |= UNDRAINED
    return effects


def _barriers_before(flow: Flow, wanted: int) -> list[int]:
    """The barriers that can be the last one before a step of these classes."""
    barriers: list[int] = []
    seen = [False] * len(flow.steps)
    work = flow.having(wanted)
    while work:
        for earlier in flow.before(work.pop()):
            if not seen[earlier]:
                seen[earlier] = True
                (barriers if flow.steps[earlier].classes & classes.BARRIER else work).append(
                    earlier
                )
    return barriers


class _Builder:
    """Visits the steps in layout order, in which code turns indexing and skipping on and off."""

    def __init__(self, flow: Flow, model: MemoryModel) -> None:
        self.model = model
        self.keeps_halves = flow.target.has("rdna")
        self.guards_sources = False
        for position in flow.having(classes.MEMORY):
            raised = events_of(flow.steps[position])
            if raised and raised[-1] in events.SOURCE_EVENTS:
                self.guards_sources = True
        self.indexing = False
        self.skipping = False

    def effect(self, step: Step) -> Effect:
        effect = Effect(step.touches)
        if step.waits:
            names = self.model.counters
            effect.plain = False
            effect.waits = [
                (names.index(n), count) for n, count in step.waits.items() if n in names
            ]
        if step.classes & classes.VALU:
            if self.indexing or step.classes & classes.INDEXING:
                self._index(step, effect, VECTORS)
        elif step.inst.op.flags & flags.EFFECTS or not step.classes & classes.SALU:
            self._operate(step, effect)
        if step.classes & classes.SKIPPING:
            first = step.inst.srcs[0]
            self.skipping = not isinstance(first, Imm) or first.bits != 0
        if self.guards_sources:
            effect.needs |= step.writes << SOURCES_AT
        return effect

    def _index(self, step: Step, effect: Effect, file: int) -> None:
        """The index is added to a register's number, so any from the lowest on may be meant."""
        named = (step.sources | step.results) & file
        if named:
            effect.plain = False
            effect.risks = file >> lowest(named) << lowest(named)

    def _operate(self, step: Step, effect: Effect) -> None:
        op = step.inst.op
        if step.classes & classes.INDEXING:
            self._index(step, effect, SCALARS)
            if op.base.startswith("s_set_gpr_idx"):
                self.indexing = op.base == "s_set_gpr_idx_on"
        raised = events_of(step)
        if not raised and step.classes & classes.SALU and not op.base.startswith(_SYNCHRONISING):
            return
        effect.plain = False
        access = _access(step)
        effect.orders = _orders(access)
        if not raised and op.flags & flags.BUFFER:  # an invalidation, which may or may not count
            effect.holds = [(self.model.queue_of[events.LOAD], access)]
            effect.issues = False
        elif raised:
            effect.holds = self._holds(step, raised, access)
            effect.issues = not self.skipping
            self._add_needs(step, raised[0], effect)

    def _holds(self, step: Step, raised: list[int], access: int) -> list[tuple[int, int]]:
        holds: list[tuple[int, int]] = []
        for event in raised:
            queue = self.model.queue_of[event]
            if queue < 0:
                continue
            held = access | self.model.drained[queue]
            if event in events.SOURCE_EVENTS:
                held |= (step.sources & VECTORS | EXEC_PAIR) << SOURCES_AT
            else:
                held |= _held_by(step, event)
            holds.append((queue, held))
        return holds

    def _add_needs(self, step: Step, event: int, effect: Effect) -> None:
        op = step.inst.op
        if step.results and not op.flags & flags.FLAT:
            written = destination(step.inst, event)
            if written.from_lds or (written.may_share and self.model.table.loads_write_in_order):
                effect.needs = really_read(step) | written.clashes
                # LLVM also waits between two LDS loads, although the manuals keep those in order.
                effect.risks = written.overlaps if written.from_lds else 0
            elif written.is_half and self.keeps_halves:
                effect.needs = really_read(step) | written.clashes | written.overlaps
        elif self.keeps_halves and op.flags & flags.STORES and part_moved(op) != WHOLE:
            effect.needs = needs_of_half_store(step)
        if op.flags & flags.VMEM and op.flags & flags.STORES and not op.flags & _NOT_SHARED:
            effect.needs |= WRITEBACK
        if step.classes & (classes.LDS_READ | classes.LDS_WRITE) and not op.flags & flags.LDS_DMA:
            effect.risks |= FILLS_LDS
        if step.classes & classes.GWS:
            effect.needs |= IN_GDS


def _held_by(step: Step, event: int) -> int:
    held = destination(step.inst, event).held if step.results else 0
    if event == events.LDS or event == events.FLAT_LDS:
        held |= READS_LDS if step.classes & classes.LDS_READ else 0
        held |= WRITES_LDS if step.classes & classes.LDS_WRITE else 0
    elif event == events.LDS_TRANSFER:
        held |= FILLS_LDS if step.inst.op.base != "buffer_store_lds_dword" else 0
    elif event == events.GDS:
        held |= IN_GDS
    elif event == events.BARRIER_STATE:
        held |= 1 << SCC
    elif event == events.STORE and not step.inst.op.flags & flags.STORES:
        held |= WRITEBACK
    return held | _IN_FLAT if step.inst.op.flags & flags.FLAT else held


def _access(step: Step) -> int:
    """How an operation counts for the order of memory accesses."""
    found = step.inst.op.flags
    for name in _COHERENT if step.inst.mods else []:
        if step.inst.mods.get(name):
            return _OTHER_ACCESS
    if found & flags.SCRATCH or not found & (flags.LOADS | flags.STORES | flags.EFFECTS):
        return 0  # no other wave can tell
    if found & (flags.STORES | flags.FLAT) or not found & flags.LOADS:
        return _OTHER_ACCESS
    return _LDS_LOAD if found & flags.DS else _ORDINARY_LOAD


def _orders(access: int) -> int:
    if access == _ORDINARY_LOAD:
        return _LDS_LOAD | _OTHER_ACCESS
    if access == _LDS_LOAD:
        return _OTHER_ACCESS
    return _ANY_ACCESS if access else 0
