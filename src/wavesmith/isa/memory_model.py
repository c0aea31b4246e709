"""The memory model: the cache bits, waits and cache operations that an access or a fence needs.

The tables follow "Memory Model" in LLVM's AMDGPUUsage, without tgsplit. In CU mode a
workgroup shares one first-level cache, but its releases must still wait.

A release writes the cache back and drains the counters before the access. An acquire waits
for the access and then invalidates. The waits are soft, so `waits.insert` drops those that find
nothing pending. Unlike LLVM, we wait for LDS at the one-as scopes too.

Orderings and scopes have the names that LLVM IR gives them, and address spaces its numbers.
"""

from __future__ import annotations

from typing import Final

from wavesmith.errors import InputError, Unsupported
from wavesmith.ir.core import NO_DEFS, NO_MODS, Inst
from wavesmith.ir.generic import FLAT_SPACE, GLOBAL_SPACE, LDS_SPACE, PRIVATE_SPACE
from wavesmith.isa import counters as events
from wavesmith.isa.counters import counters_of
from wavesmith.isa.table import opcodes
from wavesmith.isa.target import Target
from wavesmith.isa.wait_instructions import soft_wait

# The kinds of access.
LOAD: Final = 0
STORE: Final = 1
UPDATE: Final = 2  # a read-modify-write that returns nothing
FETCH_UPDATE: Final = 3  # one that returns the old value

# What a fence orders. "amdgpu-synchronize-as" in its metadata may name only one.
GLOBAL_MEMORY: Final = 1
LOCAL_MEMORY: Final = 2
ALL_MEMORY: Final = GLOBAL_MEMORY | LOCAL_MEMORY

_WAVE: Final = 0
_WORKGROUP: Final = 1
_AGENT: Final = 2
_SYSTEM: Final = 3
_SCOPES: Final = {
    "singlethread": _WAVE,
    "wavefront": _WAVE,
    "workgroup": _WORKGROUP,
    "cluster": _AGENT,  # none of our targets has clusters
    "agent": _AGENT,
    "": _SYSTEM,
}

_ACQUIRES: Final = ("acquire", "acq_rel", "seq_cst")
_RELEASES: Final = ("release", "acq_rel", "seq_cst")
_UNORDERED: Final = ("", "unordered")

_MEMORY_OF_SPACE: Final = {FLAT_SPACE: ALL_MEMORY, LDS_SPACE: LOCAL_MEMORY, PRIVATE_SPACE: 0}

Mods = dict[str, int]
CacheOps = list[tuple[str, Mods]]


class _Model:
    """A target's column. Lists go by scope: wave, workgroup, agent, system."""

    def __init__(self, loads: list[Mods], stores: list[Mods], updates: list[Mods]) -> None:
        self.atomic_bits = [loads, stores, updates, updates]  # by kind of access
        self.write_back: list[CacheOps] = [[], [], [], []]
        self.invalidate: list[CacheOps] = [[], [], [], []]
        self.volatile_bits = [NO_MODS, NO_MODS]  # for a load and for a store
        self.nontemporal_bits = [NO_MODS, NO_MODS]
        # The narrowest scope whose waves may use different first-level caches.
        self.vector_scope = _AGENT
        self.aux_fields: list[tuple[str, int, int]] = []  # name, lowest bit, width


_NO_BITS: Final = [NO_MODS] * 4


def _cdna2() -> _Model:
    glc = {"glc": 1}
    model = _Model([NO_MODS, NO_MODS, glc, glc], _NO_BITS, _NO_BITS)
    model.write_back[_SYSTEM] = [("buffer_wbl2", NO_MODS)]
    model.invalidate[_AGENT] = [("buffer_wbinvl1_vol", NO_MODS)]
    model.invalidate[_SYSTEM] = [("buffer_invl2", NO_MODS), *model.invalidate[_AGENT]]
    model.volatile_bits = [glc, NO_MODS]
    model.nontemporal_bits = [{"glc": 1, "slc": 1}] * 2
    model.aux_fields = [("glc", 0, 1), ("slc", 1, 1)]
    return model


def _cdna3() -> _Model:
    bits = [NO_MODS, {"sc0": 1}, {"sc1": 1}, {"sc0": 1, "sc1": 1}]
    model = _Model(bits, bits, [NO_MODS, NO_MODS, NO_MODS, {"sc1": 1}])
    for scope in (_AGENT, _SYSTEM):
        model.write_back[scope] = [("buffer_wbl2", bits[scope])]
        model.invalidate[scope] = [("buffer_inv", bits[scope])]
    model.volatile_bits = [bits[_SYSTEM]] * 2
    model.nontemporal_bits = [{"nt": 1}] * 2
    model.aux_fields = [("sc0", 0, 1), ("nt", 1, 1), ("sc1", 4, 1)]
    return model


def _rdna3() -> _Model:
    glc = {"glc": 1}
    model = _Model([NO_MODS, glc, glc, glc], _NO_BITS, _NO_BITS)
    model.invalidate[_WORKGROUP] = [("buffer_gl0_inv", NO_MODS)]
    both = [("buffer_gl1_inv", NO_MODS), ("buffer_gl0_inv", NO_MODS)]
    model.invalidate[_AGENT] = model.invalidate[_SYSTEM] = both
    model.volatile_bits = [{"glc": 1, "dlc": 1}, {"dlc": 1}]
    model.nontemporal_bits = [{"slc": 1, "dlc": 1}, {"glc": 1, "slc": 1, "dlc": 1}]
    model.vector_scope = _WORKGROUP
    model.aux_fields = [("glc", 0, 1), ("slc", 1, 1), ("dlc", 2, 1)]
    return model


def _rdna4() -> _Model:
    bits = [NO_MODS, {"scope": 1}, {"scope": 2}, {"scope": 3}]  # CU, SE, DEV, SYS
    model = _Model(bits, bits, bits)
    model.write_back[_SYSTEM] = [("global_wb", bits[_SYSTEM])]
    for scope in (_WORKGROUP, _AGENT, _SYSTEM):
        model.invalidate[scope] = [("global_inv", bits[scope])]
    model.volatile_bits = [bits[_SYSTEM]] * 2
    model.nontemporal_bits = [{"th": 1}] * 2
    model.vector_scope = _WORKGROUP
    model.aux_fields = [("th", 0, 3), ("scope", 3, 2)]
    return model


def _in_cu_mode(model: _Model) -> _Model:
    model.invalidate[_WORKGROUP] = []
    model.atomic_bits = [[NO_MODS, NO_MODS, *bits[_AGENT:]] for bits in model.atomic_bits]
    return model


_CU_MODELS: Final = {"gfx1100": _in_cu_mode(_rdna3()), "gfx1201": _in_cu_mode(_rdna4())}
_MODELS: Final = {
    "gfx90a": _cdna2(),
    "gfx942": _cdna3(),
    "gfx950": _cdna3(),
    "gfx1100": _rdna3(),
    "gfx1201": _rdna4(),
}

_VECTOR_EVENTS: Final = [events.LOAD, events.SAMPLE, events.BVH, events.STORE]
_VOLATILE_BIT: Final = 31  # of a buffer intrinsic's aux


class Sequence:
    """The mods to add to an access, and the instructions to put around it."""

    def __init__(self, mods: Mods) -> None:
        self.mods = mods
        self.before: list[Inst] = []
        self.after: list[Inst] = []


def order_access(
    kind: int,
    space: int,
    target: Target,
    ordering: str = "",
    scope: str = "",
    volatile: bool = False,
    nontemporal: bool = False,
    line: int = 0,
) -> Sequence:
    """What a vector memory or LDS access needs. An empty `ordering` means that it is not atomic.

    For cmpxchg, pass what `stronger` makes of its two orderings. The bit that makes an atomic
    return its old value belongs to the opcode, and is not among the mods.
    """
    if ordering in _UNORDERED:
        return _plain_access(kind, space, target, volatile and not ordering, nontemporal, line)
    _check_ordering(ordering, line)
    touched = _MEMORY_OF_SPACE.get(space, GLOBAL_MEMORY)
    level = _level(scope, line)
    if not touched & GLOBAL_MEMORY:  # no other workgroup sees LDS, and no other lane scratch
        level = min(level, _WORKGROUP if touched else _WAVE)
    ordered = touched if scope.endswith("one-as") else ALL_MEMORY
    model = _model_of(target)
    sequence = Sequence(model.atomic_bits[kind][level] if touched & GLOBAL_MEMORY else NO_MODS)
    if kind != LOAD and ordering in _RELEASES:
        sequence.before = _release(level, ordered, target, line)
    elif ordering == "seq_cst":
        sequence.before = _drain(level, ordered, _VECTOR_EVENTS, target, line, releases=True)
    if kind != STORE and ordering in _ACQUIRES:
        own = [events.STORE if kind == UPDATE else events.LOAD]
        sequence.after = _drain(level, touched, own, target, line)
        sequence.after += _cache_ops(model.invalidate[level], ordered, target, line)
    return sequence


def order_fence(
    ordering: str, scope: str, target: Target, memory: int = ALL_MEMORY, line: int = 0
) -> list[Inst]:
    """The instructions of a fence, which may be none."""
    _check_ordering(ordering, line)
    level = _level(scope, line)
    if ordering in _RELEASES:
        insts = _release(level, memory, target, line)
    else:
        insts = _drain(level, memory, [events.LOAD, events.STORE], target, line)
    if ordering in _ACQUIRES:
        insts += _cache_ops(_model_of(target).invalidate[level], memory, target, line)
    return insts


def order_buffer_access(kind: int, aux: int, target: Target, line: int = 0) -> Sequence:
    """What the aux operand of a buffer or LDS-DMA intrinsic asks for. Swizzling sets no bit."""
    mods: Mods = {}
    for name, low, width in _model_of(target).aux_fields:
        value = aux >> low & (1 << width) - 1
        if low == 0 and kind >= UPDATE:  # that bit means "return the old value"
            value &= ~1
        if value:
            mods[name] = value
    volatile = kind < UPDATE and aux >> _VOLATILE_BIT & 1 != 0
    return _plain_access(kind, GLOBAL_SPACE, target, volatile, False, line, mods)


def stronger(success: str, failure: str) -> str:
    """The one ordering that covers both of a cmpxchg's."""
    if "seq_cst" in (success, failure):
        return "seq_cst"
    if failure != "acquire":
        return success
    return "acq_rel" if success in _RELEASES else "acquire"


def _model_of(target: Target) -> _Model:
    return (_CU_MODELS if target.cu_mode else _MODELS)[target.name]


def _plain_access(
    kind: int,
    space: int,
    target: Target,
    volatile: bool,
    nontemporal: bool,
    line: int,
    mods: Mods = NO_MODS,
) -> Sequence:
    sequence = Sequence(mods)
    if space == LDS_SPACE or kind >= UPDATE:
        return sequence
    model = _model_of(target)
    # Only where the two have fields of their own can an access be both.
    if nontemporal and (not volatile or target.has("scope_cache_bits")):
        sequence.mods = {**sequence.mods, **model.nontemporal_bits[kind]}
    if volatile:
        sequence.mods = {**sequence.mods, **model.volatile_bits[kind]}
        own = _VECTOR_EVENTS[:-1] if kind == LOAD else [events.STORE]
        sequence.after = _drain(_SYSTEM, GLOBAL_MEMORY, own, target, line)
    if kind == STORE and target.has("waits_before_system_stores"):
        if sequence.mods.get("scope") == _SYSTEM:
            earlier = [*_VECTOR_EVENTS, events.SCALAR]
            sequence.before = _drain(_SYSTEM, GLOBAL_MEMORY, earlier, target, line)
    return sequence


def _check_ordering(ordering: str, line: int) -> None:
    if ordering != "monotonic" and ordering not in _ACQUIRES and ordering not in _RELEASES:
        raise InputError(f"'{ordering}' is not an atomic ordering", line)


def _level(scope: str, line: int) -> int:
    name = "" if scope == "one-as" else scope.removesuffix("-one-as")
    if name not in _SCOPES:
        raise Unsupported(f'unknown syncscope("{scope}")', line)
    return _SCOPES[name]


def _release(level: int, memory: int, target: Target, line: int) -> list[Inst]:
    insts = _cache_ops(_model_of(target).write_back[level], memory, target, line)
    return insts + _drain(level, memory, _VECTOR_EVENTS, target, line, releases=True)


def _cache_ops(ops: CacheOps, memory: int, target: Target, line: int) -> list[Inst]:
    if not memory & GLOBAL_MEMORY:
        return []
    return [Inst(opcodes(target)[name], NO_DEFS, [], mods, line) for name, mods in ops]


def _drain(
    level: int, memory: int, vector: list[int], target: Target, line: int, releases: bool = False
) -> list[Inst]:
    """A soft wait for the counters of these vector events, and for LDS, as far as they matter."""
    drained: list[int] = []
    if memory & GLOBAL_MEMORY and level >= _model_of(target).vector_scope:
        drained += vector
    kinds = 0
    if memory & LOCAL_MEMORY and level >= _WORKGROUP:
        drained.append(events.LDS)
        if releases and target.has("lds_dma"):
            kinds = 1 << events.LDS_TRANSFER
    counters = counters_of(target)
    for event in drained:
        if counters.counter_of[event] >= 0:
            kinds |= events.mask_of(counters.counters[counters.counter_of[event]].events)
    return [soft_wait(kinds, target, line)] if kinds else []
