"""The wait counters of each target and the events that they count, as data.

A memory instruction raises one or more events when it issues. Each event adds one to a counter
until it finishes. The sources are CDNA2, CDNA3 and CDNA4 §4.4, RDNA3 §5.6 and RDNA4 §5.7.1.
"""

from __future__ import annotations

from typing import Final

from wavesmith.isa.target import Target

NO_WAIT: Final = 255  # in a list of counts: larger than any counter's maximum

# Vector memory. An atomic is a load if it returns a value, and otherwise a store.
LOAD: Final = 0
SAMPLE: Final = 1
BVH: Final = 2
STORE: Final = 3
LDS_TRANSFER: Final = 4  # LDS-DMA: a load whose data goes to LDS
# A flat_* instruction raises FLAT_LDS and one of the other two, whatever its address.
FLAT_LOAD: Final = 5
FLAT_STORE: Final = 6
FLAT_LDS: Final = 7
LDS: Final = 8
GDS: Final = 9  # GWS and ordered-count too
SCALAR: Final = 10  # scalar loads, stores, atomics, cache operations and clock reads
MESSAGE: Final = 11
MESSAGE_RETURN: Final = 12
BARRIER_STATE: Final = 13  # the result of s_barrier_signal_isfirst, in SCC
LDS_DIRECT: Final = 14
# These finish once the instruction has read its vector sources, which may then be overwritten.
GDS_SOURCE: Final = 15
STORE_SOURCE: Final = 16  # the data of a vector memory store or atomic
EXPORT_COLOR: Final = 17
EXPORT_POSITION: Final = 18
EXPORT_OTHER: Final = 19
EVENTS: Final = 20

VECTOR_LOADS: Final = [LOAD, SAMPLE, BVH, FLAT_LOAD]
SOURCE_EVENTS: Final = [GDS_SOURCE, STORE_SOURCE, EXPORT_COLOR, EXPORT_POSITION, EXPORT_OTHER]

ANY_ORDER: Final = -1


def mask_of(events: list[int]) -> int:
    mask = 0
    for event in events:
        mask |= 1 << event
    return mask


class Counter:
    """One hardware counter.

    Each of `queues` lists events that finish in the order of their issue; `unordered` events
    finish in any order. A wait for more than zero proves something only while all that is
    pending belongs to one queue.
    """

    def __init__(
        self, name: str, bits: int, queues: list[list[int]], unordered: list[int] | None = None
    ) -> None:
        self.name = name
        self.maximum = (1 << bits) - 1  # waiting for this value waits for nothing
        self.queues = queues
        self.unordered = unordered or []
        self.events = [event for queue in queues for event in queue] + self.unordered


class Counters:
    """The counters of a target. An event that none of them lists is not counted there."""

    def __init__(
        self, counters: list[Counter], loads_write_in_order: bool, flushes_for_loads: bool = True
    ) -> None:
        self.counters = counters
        self.flushes_for_loads = flushes_for_loads  # the preheader flush, for a loop that loads
        # Whether a LOAD may follow a LOAD into the same register with no wait (likewise SAMPLE
        # and BVH). A flat or LDS load always waits for an earlier load of its destination.
        self.loads_write_in_order = loads_write_in_order
        self.counter_of = [-1] * EVENTS  # by event: an index into `counters`
        self.queue_of = [ANY_ORDER] * EVENTS  # by event: an index into that counter's `queues`
        for index, counter in enumerate(counters):
            for event in counter.unordered:
                self.counter_of[event] = index
            for number, queue in enumerate(counter.queues):
                for event in queue:
                    self.counter_of[event] = index
                    self.queue_of[event] = number


_EXPORTS: Final = [[EXPORT_COLOR], [EXPORT_POSITION], [EXPORT_OTHER], [LDS_DIRECT]]


def _cdna() -> Counters:
    return Counters(
        [
            Counter("vmcnt", 6, [[LOAD, SAMPLE, STORE, LDS_TRANSFER]], [FLAT_LOAD, FLAT_STORE]),
            Counter("lgkmcnt", 4, [[LDS], [GDS], [MESSAGE]], [SCALAR, FLAT_LDS]),
            Counter("expcnt", 3, [[GDS_SOURCE]]),
        ],
        loads_write_in_order=True,
    )


def _rdna3(strict: bool) -> Counters:
    """§11.1.1 advises only zero after FLAT, and §5.6 lets loads write registers out of order.

    LLVM assumes order in both cases.
    """

    def counter(name: str, queues: list[list[int]], unordered: list[int], flat: int) -> Counter:
        if strict:
            return Counter(name, 6, queues, [*unordered, flat])
        return Counter(name, 6, [[*queues[0], flat], *queues[1:]], unordered)

    return Counters(
        [
            counter("vmcnt", [[LOAD, SAMPLE, BVH]], [], FLAT_LOAD),
            counter("lgkmcnt", [[LDS], [GDS], [MESSAGE], [MESSAGE_RETURN]], [SCALAR], FLAT_LDS),
            Counter("expcnt", 3, [*_EXPORTS, [GDS_SOURCE]]),
            counter("vscnt", [[STORE]], [], FLAT_STORE),
        ],
        loads_write_in_order=not strict,
    )


def _rdna4() -> Counters:
    return Counters(
        [
            Counter("loadcnt", 6, [[LOAD, FLAT_LOAD]]),
            Counter("dscnt", 6, [[LDS, FLAT_LDS]]),
            Counter("expcnt", 3, _EXPORTS),
            Counter("storecnt", 6, [[STORE, FLAT_STORE]]),
            Counter("samplecnt", 6, [[SAMPLE]]),
            Counter("bvhcnt", 3, [[BVH]]),
            Counter("kmcnt", 5, [[MESSAGE], [MESSAGE_RETURN], [BARRIER_STATE]], [SCALAR]),
        ],
        loads_write_in_order=False,
        flushes_for_loads=False,
    )


# What we emit: the stricter of the manual and LLVM.
EMITTED: Final = {
    "gfx90a": _cdna(),
    "gfx942": _cdna(),
    "gfx950": _cdna(),
    "gfx1100": _rdna3(strict=True),
    "gfx1201": _rdna4(),
}

# What a checker accepts. It may also take an event as finished once `maximum` younger ones of
# its queue have issued, since a full counter stalls issue (RDNA4 §5.7.1). We emit the wait.
ACCEPTED: Final = {**EMITTED, "gfx1100": _rdna3(strict=False)}

# Events that an opcode's flags do not tell, by a prefix of its name. The first match holds.
EVENTS_BY_NAME: Final[list[tuple[str, list[int]]]] = [
    ("image_bvh", [BVH]),
    ("image_sample", [SAMPLE]),
    ("image_gather", [SAMPLE]),
    ("image_get_lod", [SAMPLE]),
    ("image_msaa_load", [SAMPLE]),
    ("buffer_wbl2", [STORE]),
    ("buffer_inv", []),  # buffer_invl2 too
    ("buffer_wbinvl1", []),
    ("buffer_gl0_inv", []),
    ("buffer_gl1_inv", []),
    ("global_inv", [LOAD]),
    ("global_wb", [STORE]),  # global_wbinv too
    ("ds_gws", [GDS, GDS_SOURCE]),
    ("ds_ordered_count", [GDS, GDS_SOURCE]),
    ("ds_add_gs_reg", [GDS, GDS_SOURCE]),
    ("ds_sub_gs_reg", [GDS, GDS_SOURCE]),
    ("s_sendmsg_rtn", [MESSAGE_RETURN]),
    ("s_sendmsg", [MESSAGE]),
    ("s_memtime", [SCALAR]),
    ("s_memrealtime", [SCALAR]),
    ("s_barrier_signal_isfirst", [BARRIER_STATE]),
    ("s_get_barrier_state", [SCALAR]),
]

# These wait for earlier GDS, and are followed at once by a wait for everything and then by
# something other than s_endpgm (CDNA2 and CDNA3 §11.4, RDNA3 §13.4.1).
ALWAYS_GDS: Final = ("ds_gws", "ds_ordered_count")

# LDS instructions that use the crossbar or a counter, and touch none of the LDS's memory.
NO_LDS_MEMORY: Final = ("ds_swizzle", "ds_permute", "ds_bpermute", "ds_nop", "ds_gws")


def counters_of(target: Target) -> Counters:
    return EMITTED[target.name]
