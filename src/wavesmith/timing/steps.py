"""An instruction as the simulation needs it, with the tally of what it cost over all waves."""

from __future__ import annotations

from typing import Final

from wavesmith.checker.classes import facts_of
from wavesmith.checker.flow import Step as Facts
from wavesmith.checker.memory import events_of
from wavesmith.ir import op as flags
from wavesmith.ir.core import Inst
from wavesmith.ir.operands import NULL, V0, Imm, Use
from wavesmith.isa import counters as events
from wavesmith.isa.facts import stored_data
from wavesmith.isa.fields import DELAY_ALU
from wavesmith.isa.target import Target
from wavesmith.model.costs import Cost, Model
from wavesmith.timing import causes

# Kinds of instruction. Up to END they compete for a resource.
VALU: Final = 0
TRANS: Final = 1
SALU: Final = 2
MEMORY: Final = 3
BRANCH: Final = 4
BARRIER: Final = 5
SIGNAL: Final = 6
AWAIT: Final = 7
RELEASE: Final = 8  # of the VGPRs, ahead of the wave's last stores
END: Final = 9
# The wave's own sequencer runs these.
WAIT: Final = 10
PAUSE: Final = 11
DELAY: Final = 12
CLAUSE: Final = 13
PRIORITY: Final = 14

MEMORY_FLAGS: Final = flags.SMEM | flags.DS | flags.VMEM

_KINDS: Final = {
    "s_barrier": BARRIER,
    "s_barrier_signal_imm": SIGNAL,
    "s_barrier_wait": AWAIT,
    "s_endpgm": END,
    "s_nop": PAUSE,
    "s_sleep": PAUSE,
    "s_delay_alu": DELAY,
    "s_clause": CLAUSE,
    "s_setprio": PRIORITY,
}
_DEALLOC_VGPRS: Final = 3  # a message, on RDNA
_SLEEP_CYCLES: Final = 64
_INVALIDATES: Final = ("buffer_inv", "buffer_gl0_inv", "buffer_wbinvl1", "global_inv")
_COHERENT: Final = ("glc", "sc1", "scope")  # a load with one of these goes past the first cache
_CAUSES: Final = {
    events.STORE: causes.STORES,
    events.FLAT_STORE: causes.STORES,
    events.FLAT_LDS: causes.LDS,
    events.LDS: causes.LDS,
    events.SCALAR: causes.SCALAR_LOADS,
}


class Write:
    """One result of an instruction."""

    def __init__(self, cost: Cost, index: int, kind: int, reg: int, size: int) -> None:
        self.cost = cost
        self.index = index  # among the definitions; -1 if implicit
        self.kind = kind
        self.reg = reg
        self.end = reg + size


NO_WRITE: Final = Write(Cost(), -1, END, 0, 0)


class Read:
    """One register that an instruction reads. It remembers the latency from its last producer."""

    def __init__(self, index: int, reg: int) -> None:
        self.index = index  # among the sources; -1 if implicit
        self.reg = reg
        self.producer = NO_WRITE
        self.latency = 0


class Hold:
    def __init__(self, resource: int, cycles: int) -> None:
        self.resource = resource
        self.cycles = cycles


_NO_HOLDS: Final[list[Hold]] = []


class Event:
    """A memory instruction's place in a counter."""

    def __init__(self, event: int, table: events.Counters) -> None:
        self.counter = table.counter_of[event]
        self.limit = table.counters[self.counter].maximum
        self.in_order = table.queue_of[event] != events.ANY_ORDER
        self.cause = _CAUSES.get(event, causes.LOADS)


class Step:
    def __init__(self, inst: Inst, following: int, model: Model, target: Target) -> None:
        self.inst = inst
        self.flags = inst.op.flags
        self.address = inst.offset_bytes
        self.following = following
        self.kind = _kind_of(inst, target)
        self.cost = cost = model.cost(inst)
        self.resource = cost.resource
        self.issue = cost.issue
        self.occupancy = cost.occupancy
        self.latency = cost.latency
        self.also = [Hold(resource, cycles) for resource, cycles in cost.also] or _NO_HOLDS
        self.reads = _reads_of(inst)
        self.writes = _writes_of(inst, cost, self.kind)
        self.writes_scalar = any(write.reg < V0 for write in self.writes)
        self.amount = _amount_of(inst, self.kind, cost)
        self.delay = list(DELAY_ALU.unpack(self.amount).values()) if self.kind == DELAY else []
        self.waits: list[tuple[int, int]] = []  # counter and count
        self.alu_waits: list[tuple[str, int]] = []
        self.events: list[Event] = []
        self.lane_bytes = 0
        self.skips_cache = False
        self.invalidates = False
        if self.kind == WAIT:
            self._describe_wait(target)
        elif self.kind == MEMORY:
            self._describe_memory(target)

        self.executions = 0
        self.queued = 0  # cycles spent waiting for its resources
        self.stalls = [0] * causes.FIRST_RESOURCE

    def stalled(self) -> int:
        return self.queued + sum(self.stalls)

    def _describe_wait(self, target: Target) -> None:
        names = [counter.name for counter in events.counters_of(target).counters]
        for name, count in Facts(self.inst, facts_of(self.inst.op), target).waits.items():
            if name in names:
                self.waits.append((names.index(name), count))
            else:
                self.alu_waits.append((name, count))

    def _describe_memory(self, target: Target) -> None:
        inst, table = self.inst, events.counters_of(target)
        raised = events_of(Facts(inst, facts_of(inst.op), target))
        self.events = [Event(event, table) for event in raised if table.counter_of[event] >= 0]
        sizes = [result.size for result in inst.defs] + [use.size for use in stored_data(inst)]
        self.lane_bytes = 4 * max([1, *sizes])
        is_coherent = any(inst.mods.get(name, 0) != 0 for name in _COHERENT)
        self.skips_cache = is_coherent or self.flags & flags.ATOMIC != 0
        self.invalidates = inst.op.base.startswith(_INVALIDATES)


def _kind_of(inst: Inst, target: Target) -> int:
    op = inst.op
    if op.flags & flags.VALU:
        return TRANS if op.flags & flags.TRANS else VALU
    if op.flags & MEMORY_FLAGS:
        return MEMORY
    if op.base in _KINDS:
        return _KINDS[op.base]
    if op.base.startswith("s_wait"):
        return WAIT
    if op.base == "s_sendmsg" and target.has("rdna") and _immediate(inst) == _DEALLOC_VGPRS:
        return RELEASE
    return BRANCH if op.flags & flags.BRANCH else SALU


def _immediate(inst: Inst) -> int:
    source = inst.srcs[0]
    return source.bits if isinstance(source, Imm) else 0


def _amount_of(inst: Inst, kind: int, cost: Cost) -> int:
    """The cycles of a pause, the length of a clause, a priority, or the fields of a delay."""
    if kind <= WAIT:
        return 0
    bits = _immediate(inst)
    if inst.op.base == "s_nop":
        return cost.issue * ((bits & 15) + 1)
    if kind == PAUSE:
        return cost.issue + _SLEEP_CYCLES * (bits & 127)
    if kind == CLAUSE:
        return (bits & 63) + 1
    return bits & 3 if kind == PRIORITY else bits


def _reads_of(inst: Inst) -> list[Read]:
    reads = [Read(-1, use.reg) for use in inst.op.implicit_reads]
    for index, source in enumerate(inst.srcs):
        if isinstance(source, Use) and source.reg != NULL:
            reads += [Read(index, reg) for reg in range(source.reg, source.reg + source.size)]
    return reads


def _writes_of(inst: Inst, cost: Cost, kind: int) -> list[Write]:
    writes = [Write(cost, -1, kind, each.reg, each.size) for each in inst.op.implicit_writes]
    for index, result in enumerate(inst.defs):
        if result.reg != NULL:
            writes.append(Write(cost, index, kind, result.reg, result.size))
    return writes
