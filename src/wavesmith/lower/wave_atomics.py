"""Let one lane do an atomic for the whole wave, where each would otherwise loop until it wins.

The lanes' operands are combined one after another. The first lane applies the total, and each
lane then works out what it would have found, had they gone to memory in that order. Sums of floats
depend on their order, so those start from what memory holds, and start again if that changes.
"""

from __future__ import annotations

from typing import Final

from wavesmith.combine.rebuild import is_arithmetic
from wavesmith.ir import generic as g
from wavesmith.ir.core import Inst, Temp
from wavesmith.ir.evaluate import ones
from wavesmith.ir.kernel import WORKITEM_IDS
from wavesmith.ir.operands import Source
from wavesmith.lower import integers, wide
from wavesmith.lower.control import FlowBuilder
from wavesmith.lower.lanes import ballot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

Update: TypeAlias = "Callable[[Source, Source], Source]"

_IDEMPOTENT: Final = ("and", "or", "smin", "smax", "umin", "umax")
ASSOCIATIVE: Final = (*_IDEMPOTENT, "xor")
_MAX_VISITS: Final = 64
_PER_LANE: Final = g.PER_LANE | g.CROSS_LANE


def is_plainly_uniform(value: Source) -> bool:
    """Whether it is a short expression in the kernel's arguments and the workgroup's ids.

    The real analysis needs the whole graph, which is still being made.
    """
    work = [value]
    for _ in range(_MAX_VISITS):
        if not work:
            return True
        source = work.pop()
        if isinstance(source, Temp):
            inst = source.inst
            if is_arithmetic(inst) or _loads_a_constant(inst):
                work += inst.srcs
            elif inst.op is not g.ADDRESS and (inst.op is not g.INPUT or WORKITEM_IDS in inst.mods):
                return False
    return False


def _loads_a_constant(inst: Inst) -> bool:
    access = inst.access
    return inst.op is g.LOAD and access is not None and access.space == g.CONSTANT_SPACE


def combine(b: FlowBuilder, name: str, x: Source, y: Source) -> Source:
    if name in integers.DIRECT:
        return b.binary(integers.DIRECT[name], x, y)
    return integers.extreme(b, name, [x], [y], x.width)[0]


def reduce(b: FlowBuilder, name: str, value: Source) -> tuple[Source, Source]:
    """`scan` of an integer operation, from its identity."""
    start = b.const(_identity(name, value.width), value.width)
    return scan(b, name, start, value, lambda x, y: combine(b, name, x, y))


def scan(
    b: FlowBuilder, name: str, start: Source, value: Source, update: Update
) -> tuple[Source, Source]:
    """`start` as the lanes that go before each leave it; and as all the active lanes leave it.

    Where a value can leave the total as it is, such lanes take no trip, and go last.
    """
    size = value.width // 32
    state = b.begin_loop([*b.split(value), *b.split(start), *b.split(_active(b))])
    lane = _next_lane(b, name, state[2 * size :])
    own: list[Source] = [
        b.machine("v_readlane_b32", [dword, lane], flags=g.CROSS_LANE) for dword in b.split(value)
    ]
    written: list[Source] = [
        b.machine("v_writelane_b32", [state[size + i], lane, state[i]], flags=_PER_LANE)
        for i in range(size)
    ]
    total = update(b.join(state[size : 2 * size]), b.join(own))
    if name in _IDEMPOTENT:
        left = ballot(b, b.binary(g.NE, update(value, total), total))
    else:
        left = b.join(state[2 * size :])
        left = b.binary(g.AND, left, b.with_number(g.ADD, left, -1))
    b.end_loop(b.with_number(g.NE, left, 0), [*written, *b.split(total), *b.split(left)])
    before = b.join(written)
    if name in _IDEMPOTENT:  # a lane that changed the total did not find its own value
        before = b.select(b.binary(g.EQ, before, value), total, before)
    return before, total


def by_one_lane(b: FlowBuilder, dwords: int, work: Callable[[], list[Source]]) -> list[Source]:
    """The first active lane does the work, and all get its result."""
    count = count_lanes_below(b, _active(b))
    depth = len(b.path)
    alone, after = b.new_block([]), b.new_block([32] * dwords)
    b.branch(b.with_number(g.EQ, count, 0), alone, [], after, [b.undef()] * dwords)
    b.descend(alone)
    b.jump(after, work())
    b.ascend(depth)
    return of_first_lane(b, b.descend(after))


def of_first_lane(b: FlowBuilder, dwords: list[Source]) -> list[Source]:
    return [b.machine("v_readfirstlane_b32", [dword], flags=g.CROSS_LANE) for dword in dwords]


def count_lanes_below(b: FlowBuilder, mask: Source) -> Source:
    count: Source = b.const(0)
    for half, dword in zip(("lo", "hi"), b.split(mask), strict=False):
        count = b.machine(f"v_mbcnt_{half}_u32_b32", [dword, count], flags=g.PER_LANE)
    return count


def _active(b: FlowBuilder) -> Source:
    return ballot(b, b.const(1, 1))


def _next_lane(b: FlowBuilder, name: str, left: list[Source]) -> Source:
    """Values more often rise with the lane than fall, so for some the last leaves fewest trips."""
    op = g.CLZ if name in ("smax", "umax", "or") else g.CTZ
    last = 32 * len(left) - 1
    count = wide.count_zeros(b, op, left, last) if len(left) > 1 else b.unary(op, left[0])
    return b.with_number(g.XOR, count, last) if op is g.CLZ else count


def _identity(name: str, width: int) -> int:
    if name == "smin" or name == "smax":
        return ones(width - 1) + (name == "smax")
    return ones(width) if name == "and" or name == "umin" else 0
